//! Errors, as C sees them.

use std::ffi::{CString, c_char};

/// Whose fault an error is. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ErrorKind {
    /// There is no error.
    None = 0,
    /// The module, a library or the code to run is wrong, or needs something unsupported.
    Input = 1,
    /// The options, the launch or the call itself is wrong.
    Options = 2,
    /// The kernel did something that the hardware forbids or leaves undefined.
    Fault = 3,
    /// A bug in warpwave.
    Internal = 4,
}

/// Why a call failed.
pub struct Error {
    kind: ErrorKind,
    text: CString,
    position: (usize, usize),
}

impl Error {
    pub fn null(name: &str) -> Self {
        Self {
            kind: ErrorKind::Options,
            text: terminated(&format!("warpwave: error: `{name}` is null")),
            position: (0, 0),
        }
    }
}

pub fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl From<compiler::Error> for Error {
    fn from(error: compiler::Error) -> Self {
        let kind = match error.kind() {
            compiler::ErrorKind::Input => ErrorKind::Input,
            compiler::ErrorKind::Options => ErrorKind::Options,
            compiler::ErrorKind::Fault => ErrorKind::Fault,
            _ => ErrorKind::Internal,
        };
        Self { kind, text: terminated(&error.to_string()), position: error.position().unwrap_or_default() }
    }
}

/// Whose fault it is.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_error_kind(error: Option<&Error>) -> ErrorKind {
    error.map_or(ErrorKind::None, |error| error.kind)
}

/// The whole diagnostic: the place, the cause, and the line or instruction at fault.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_error_text(error: Option<&Error>) -> *const c_char {
    error.map_or(std::ptr::null(), |error| error.text.as_ptr())
}

/// The line in the input's text, from 1, or 0 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_error_line(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.position.0)
}

/// The column in that line, from 1, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn warpwave_error_column(error: Option<&Error>) -> usize {
    error.map_or(0, |error| error.position.1)
}

#[unsafe(no_mangle)]
pub extern "C" fn warpwave_error_free(error: Option<Box<Error>>) {
    drop(error);
}
