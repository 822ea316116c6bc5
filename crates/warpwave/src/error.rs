//! The error that callers get.

use std::fmt;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The module or a library is wrong, or needs something unsupported.
    Input,
    /// The [`Options`](crate::Options) are wrong, or a [`Launch`](crate::Launch) does not fit its kernel.
    Options,
    /// A bug in warpwave.
    Internal,
    /// A kernel that was run did something that the hardware forbids or leaves undefined.
    Fault,
}

/// Why a compilation or a run failed. It displays as a whole diagnostic, with the offending line or instruction.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// The input's name, if the error is in an input.
    pub(crate) file: Option<String>,
    pub(crate) position: Option<(usize, usize)>,
    /// The lines after the message, each with a newline before it.
    pub(crate) context: String,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, position: None, context: String::new() }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause alone, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and the column, both from 1, if the error is at a known place in text.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file.as_deref().unwrap_or("warpwave"))?;
        if let Some((line, column)) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": error: {}{}", self.message, self.context)
    }
}

impl std::error::Error for Error {}
