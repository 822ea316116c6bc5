//! The functions of NVIDIA's `nvvm.h`.
//!
//! The safety of each rests on what that header asks of its callers: a pointer is null or valid, a buffer is as long as
//! it is said to be, and one thread at a time uses a program. `Program` catches every panic.

#![allow(unsafe_code, non_snake_case, clippy::missing_safety_doc)]

use std::ffi::{CStr, c_char, c_int};

use warpwave::nvvm::{IR_VERSION, Program, VERSION};
use warpwave::{Error, ErrorKind};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Success = 0,
    InvalidInput = 4,
    InvalidProgram = 5,
    InvalidIr = 6,
    InvalidOption = 7,
    NoModule = 8,
    Compilation = 9,
}

const STATUS_NAMES: [&CStr; 11] = [
    c"NVVM_SUCCESS",
    c"NVVM_ERROR_OUT_OF_MEMORY",
    c"NVVM_ERROR_PROGRAM_CREATION_FAILURE",
    c"NVVM_ERROR_IR_VERSION_MISMATCH",
    c"NVVM_ERROR_INVALID_INPUT",
    c"NVVM_ERROR_INVALID_PROGRAM",
    c"NVVM_ERROR_INVALID_IR",
    c"NVVM_ERROR_INVALID_OPTION",
    c"NVVM_ERROR_NO_MODULE_IN_PROGRAM",
    c"NVVM_ERROR_COMPILATION",
    c"NVVM_ERROR_CANCELLED",
];
/// The version of LLVM whose typed pointers every client can write.
const LLVM_VERSION: c_int = 7;

#[derive(Default)]
pub struct Handle {
    program: Program,
    /// Both without their final zeros.
    result: Vec<u8>,
    log: Vec<u8>,
}

#[unsafe(no_mangle)]
pub extern "C" fn nvvmGetErrorString(status: c_int) -> *const c_char {
    STATUS_NAMES.get(status as usize).unwrap_or(&c"NVVM_ERROR_UNKNOWN").as_ptr()
}

type Number<'a> = Option<&'a mut c_int>;

fn tell<const N: usize>(places: [Number; N], numbers: [c_int; N]) -> Status {
    places.into_iter().zip(numbers).for_each(|(place, number)| place.into_iter().for_each(|place| *place = number));
    Status::Success
}

#[unsafe(no_mangle)]
pub extern "C" fn nvvmVersion(major: Number, minor: Number) -> Status {
    tell([major, minor], VERSION)
}

#[unsafe(no_mangle)]
pub extern "C" fn nvvmIRVersion(major: Number, minor: Number, debug_major: Number, debug_minor: Number) -> Status {
    tell([major, minor, debug_major, debug_minor], IR_VERSION)
}

#[unsafe(no_mangle)]
pub extern "C" fn nvvmLLVMVersion(_arch: *const c_char, major: Number) -> Status {
    tell([major], [LLVM_VERSION])
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmCreateProgram(place: *mut *mut Handle) -> Status {
    if place.is_null() {
        return Status::InvalidProgram;
    }
    unsafe { place.write(Box::into_raw(Box::default())) };
    Status::Success
}

#[unsafe(no_mangle)]
pub extern "C" fn nvvmDestroyProgram(place: Option<&mut Option<Box<Handle>>>) -> Status {
    place.and_then(Option::take).map_or(Status::InvalidProgram, |_| Status::Success)
}

unsafe fn add(handle: Option<&mut Handle>, start: *const u8, size: usize, name: *const c_char, lazy: bool) -> Status {
    let Some(handle) = handle else { return Status::InvalidProgram };
    if start.is_null() {
        return Status::InvalidInput;
    }
    let name = if name.is_null() { c"" } else { unsafe { CStr::from_ptr(name) } };
    handle.program.add(&name.to_string_lossy(), unsafe { std::slice::from_raw_parts(start, size) }.to_vec(), lazy);
    Status::Success
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmAddModuleToProgram(
    handle: Option<&mut Handle>,
    start: *const u8,
    size: usize,
    name: *const c_char,
) -> Status {
    unsafe { add(handle, start, size, name, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmLazyAddModuleToProgram(
    handle: Option<&mut Handle>,
    start: *const u8,
    size: usize,
    name: *const c_char,
) -> Status {
    unsafe { add(handle, start, size, name, true) }
}

/// `failure` is the status for any error that is not the options' fault.
unsafe fn perform(
    handle: Option<&mut Handle>,
    (count, options): (c_int, *const *const c_char),
    failure: Status,
    work: impl FnOnce(&mut Handle, &[&str]) -> Result<(), Error>,
) -> Status {
    let Some(handle) = handle else { return Status::InvalidProgram };
    let pointers = match usize::try_from(count) {
        Ok(0) => &[],
        Ok(count) if !options.is_null() => unsafe { std::slice::from_raw_parts(options, count) },
        _ => return Status::InvalidInput,
    };
    let word = |&word: &*const c_char| (!word.is_null()).then(|| unsafe { CStr::from_ptr(word) })?.to_str().ok();
    let Some(words) = pointers.iter().map(word).collect::<Option<Vec<_>>>() else { return Status::InvalidOption };
    handle.log.clear();
    if handle.program.is_empty() {
        return Status::NoModule;
    }
    let Err(error) = work(handle, &words) else { return Status::Success };
    handle.log = format!("{error}\n").into_bytes();
    if error.kind() == ErrorKind::Options { Status::InvalidOption } else { failure }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmVerifyProgram(
    handle: Option<&mut Handle>,
    count: c_int,
    options: *const *const c_char,
) -> Status {
    unsafe { perform(handle, (count, options), Status::InvalidIr, |handle, words| handle.program.verify(words)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmCompileProgram(
    handle: Option<&mut Handle>,
    count: c_int,
    options: *const *const c_char,
) -> Status {
    let compile = |handle: &mut Handle, words: &[&str]| {
        handle.result.clear();
        handle.program.compile(words).map(|ptx| handle.result = ptx)
    };
    unsafe { perform(handle, (count, options), Status::Compilation, compile) }
}

unsafe fn measure(text: Option<&Vec<u8>>, size: *mut usize) -> Status {
    let Some(text) = text else { return Status::InvalidProgram };
    if size.is_null() {
        return Status::InvalidInput;
    }
    unsafe { size.write(text.len() + 1) };
    Status::Success
}

unsafe fn copy(text: Option<&Vec<u8>>, buffer: *mut u8) -> Status {
    let Some(text) = text else { return Status::InvalidProgram };
    if buffer.is_null() {
        return Status::InvalidInput;
    }
    unsafe {
        buffer.copy_from_nonoverlapping(text.as_ptr(), text.len());
        buffer.add(text.len()).write(0);
    }
    Status::Success
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetCompiledResultSize(handle: Option<&Handle>, size: *mut usize) -> Status {
    unsafe { measure(handle.map(|handle| &handle.result), size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetCompiledResult(handle: Option<&Handle>, buffer: *mut u8) -> Status {
    unsafe { copy(handle.map(|handle| &handle.result), buffer) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetProgramLogSize(handle: Option<&Handle>, size: *mut usize) -> Status {
    unsafe { measure(handle.map(|handle| &handle.log), size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nvvmGetProgramLog(handle: Option<&Handle>, buffer: *mut u8) -> Status {
    unsafe { copy(handle.map(|handle| &handle.log), buffer) }
}
