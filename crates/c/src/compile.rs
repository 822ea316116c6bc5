//! Options, compiling, and what that gives.

use std::ffi::{CString, c_char, c_void};

use crate::error::{Error, terminated};
use crate::{attempt, slice, text};

/// How to compile. The defaults are llc's.
pub struct Options(compiler::Options);

/// The result of a compilation.
pub struct Output {
    /// With a zero at the end.
    bytes: Vec<u8>,
    report: CString,
}

#[unsafe(no_mangle)]
pub extern "C" fn warpwave_options_new() -> Box<Options> {
    Box::new(Options(compiler::Options::new()))
}

/// Applies one flag of the command line, with its value in the same word: "-mcpu=gfx942", "-filetype=hsaco",
/// "--optimize". A flag that is refused changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpwave_options_flag(
    options: Option<&mut Options>,
    flag: *const c_char,
) -> Option<Box<Error>> {
    attempt(|| {
        let options = options.ok_or_else(|| Error::null("options"))?;
        options.0 = options.0.clone().flag(&unsafe { text(flag) }.ok_or_else(|| Error::null("flag"))?)?;
        Ok(())
    })
}

/// Adds a copy of a library of text or bitcode, such as libdevice, from which a module takes the definitions that it
/// lacks. `name` is for messages, and may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpwave_options_link(
    options: Option<&mut Options>,
    name: *const c_char,
    library: *const c_void,
    size: usize,
) -> Option<Box<Error>> {
    attempt(|| {
        let options = options.ok_or_else(|| Error::null("options"))?;
        let library = unsafe { slice(library.cast::<u8>(), size, "library") }?.to_vec();
        options.0 = std::mem::take(&mut options.0).link(unsafe { text(name) }.unwrap_or("<library>".into()), library);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn warpwave_options_free(options: Option<Box<Options>>) {
    drop(options);
}

/// Compiles a module of text or bitcode. `name` is for messages, and may be NULL. `*output` becomes the result, which
/// the caller must free, or NULL after an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpwave_compile(
    options: Option<&Options>,
    name: *const c_char,
    input: *const c_void,
    size: usize,
    output: *mut *mut Output,
) -> Option<Box<Error>> {
    attempt(|| {
        if output.is_null() {
            return Err(Error::null("output"));
        }
        unsafe { output.write(std::ptr::null_mut()) };
        let options = options.ok_or_else(|| Error::null("options"))?.0.clone();
        let options = options.input_name(unsafe { text(name) }.unwrap_or("<input>".into()));
        let compiled = compiler::compile(unsafe { slice(input.cast(), size, "input") }?, &options)?;
        let (report, mut bytes) = (terminated(compiled.report_json().trim_end()), compiled.into_bytes());
        bytes.push(0);
        unsafe { output.write(Box::into_raw(Box::new(Output { bytes, report }))) };
        Ok(())
    })
}

/// The PTX, assembly or code object. A zero follows it, so text is a C string.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_output_bytes(output: Option<&Output>) -> *const c_char {
    output.map_or(std::ptr::null(), |output| output.bytes.as_ptr().cast())
}

/// How many bytes there are, without that zero.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_output_size(output: Option<&Output>) -> usize {
    output.map_or(0, |output| output.bytes.len() - 1)
}

/// What each kernel uses, in the JSON of "--report=json". With that flag it has the stages' times too.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_output_report(output: Option<&Output>) -> *const c_char {
    output.map_or(std::ptr::null(), |output| output.report.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn warpwave_output_free(output: Option<Box<Output>>) {
    drop(output);
}
