//! The C interface. `include/warpwave.h` is made from it.
//!
//! The safety of each function rests on its caller: a pointer is null or valid, and a buffer is as long as it is said
//! to be. The compiler catches its own panics, and nothing here has any.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod compile;
mod error;
mod run;

use std::ffi::{CStr, c_char};

use crate::error::Error;

/// The version of warpwave, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

unsafe fn slice<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T], Error> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Error::null(name)),
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

unsafe fn text(start: *const c_char) -> Option<String> {
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned())
}

/// Runs the body of a function that can fail.
fn attempt(body: impl FnOnce() -> Result<(), Error>) -> Option<Box<Error>> {
    body().err().map(Box::new)
}
