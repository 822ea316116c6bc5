//! A stand-in for the CUDA driver, which the command's tests build as `libcuda.so.1`. Device memory is host memory.
//!
//! Every program has one kernel, `add(ptr, i32)`. It adds its second argument, the z sizes of the grid and the block,
//! and the number of linked modules to the buffer's first word. It faults on a null pointer, and takes as many
//! microseconds as that word held before, plus one for each launch so far.

#![allow(non_snake_case, unsafe_op_in_unsafe_fn)]

use std::ffi::{CStr, c_char};

const INVALID_VALUE: i32 = 1;
const INVALID_PTX: i32 = 218;
const ILLEGAL_ADDRESS: i32 = 700;
const ERROR_LOG: i32 = 5;

static mut LOG: *mut u8 = std::ptr::null_mut();
static mut LINKED: u32 = 0;
static mut SHARED_LIMIT: u32 = 48 << 10;
static mut LAUNCHES: u32 = 0;
static mut MICROSECONDS: u32 = 0;
static mut FAULT: i32 = 0;

/// Each function succeeds unless it returns early. Parameters that it ignores may be left off the end.
macro_rules! export {
    ($($name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> i32 {
            $body;
            0
        }
    )*};
}

macro_rules! require {
    ($condition:expr, $status:expr) => {
        if !$condition {
            return $status;
        }
    };
}

unsafe fn take_log(count: u32, keys: *const i32, values: *const *mut u8) {
    (0..count as usize).filter(|&index| *keys.add(index) == ERROR_LOG).for_each(|index| LOG = *values.add(index));
}

unsafe fn compiles(text: *const c_char) -> bool {
    LOG.copy_from(c"line 1: bad PTX".as_ptr().cast(), 16);
    !CStr::from_ptr(text).to_string_lossy().contains("bad")
}

export! {
    cuInit() {}
    cuDeviceGet() {}
    cuDevicePrimaryCtxRetain() {}
    cuDevicePrimaryCtxRelease_v2() {}
    cuCtxSetCurrent() {}
    cuCtxSetLimit() {}
    cuLinkDestroy() {}
    cuModuleEnumerateFunctions() {}
    cuModuleGetFunction() {}
    cuMemsetD8Async() {}
    cuEventCreate() {}
    cuEventRecord() {}
    cuGetErrorString(status: i32, text: *mut *const u8) { *text = format!("mock error {status}\0").leak().as_ptr() }
    cuDeviceGetName(name: *mut u8) { name.copy_from(c"Mock".as_ptr().cast(), 5) }
    cuCtxSynchronize() { require!(FAULT == 0, FAULT) }
    cuLinkCreate_v2(count: u32, keys: *const i32, values: *const *mut u8) { take_log(count, keys, values) }
    cuLinkAddData_v2(_: usize, _: i32, text: *const c_char) {
        require!(compiles(text), INVALID_PTX);
        LINKED += 1
    }
    cuLinkComplete(_: usize, image: *mut *const c_char) { *image = c"image".as_ptr() }
    cuModuleLoadDataEx(_: usize, image: *const c_char, count: u32, keys: *const i32, values: *const *mut u8) {
        take_log(count, keys, values);
        require!(compiles(image), INVALID_PTX)
    }
    cuModuleGetFunctionCount(count: *mut u32) { *count = 1 }
    cuFuncGetName(name: *mut *const c_char) { *name = c"add".as_ptr() }
    cuFuncGetParamInfo(_: usize, index: usize, offset: *mut usize, size: *mut usize) {
        require!(index < 2, INVALID_VALUE);
        (*offset, *size) = [(0, 8), (8, 4)][index]
    }
    cuFuncSetAttribute(_: usize, attribute: i32, bytes: u32) {
        require!(attribute == 8 && bytes <= 227 << 10, INVALID_VALUE);
        SHARED_LIMIT = bytes
    }
    cuMemAlloc_v2(address: *mut *mut u32, len: usize) { *address = vec![0; len.div_ceil(4)].leak().as_mut_ptr() }
    cuMemcpyHtoD_v2(to: *mut u8, from: *const u8, len: usize) { to.copy_from(from, len) }
    cuMemcpyDtoH_v2(to: *mut u8, from: *const u8, len: usize) { to.copy_from(from, len) }
    cuMemcpyDtoDAsync_v2(to: *mut u8, from: *const u8, len: usize) { to.copy_from(from, len) }
    cuLaunchKernel(
        _: usize, _: u32, _: u32, blocks: u32, _: u32, _: u32, threads: u32, shared: u32,
        _: usize, values: *const [*const u8; 2]
    ) {
        require!(shared <= SHARED_LIMIT, INVALID_VALUE);
        let (word, addend) = ((*values)[0].cast::<*mut u32>().read(), (*values)[1].cast::<u32>().read());
        FAULT = if word.is_null() { ILLEGAL_ADDRESS } else { 0 };
        require!(FAULT == 0, 0);
        (MICROSECONDS, LAUNCHES) = (*word + LAUNCHES, LAUNCHES + 1);
        *word += addend + blocks + threads + LINKED
    }
    cuEventElapsedTime(milliseconds: *mut f32) { *milliseconds = MICROSECONDS as f32 / 1e3 }
}
