//! The one error type of every stage. The `warpwave` crate turns it into a message with the offending line.

use std::fmt;

use crate::{Loc, Origin, Site};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug)]
struct Detail {
    message: String,
    symbol: Option<String>,
    site: Site,
    is_internal: bool,
}

impl Error {
    /// `message` gives the cause, in lower case and without a final full stop.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Detail { message: message.into(), symbol: None, site: Site::default(), is_internal: false }))
    }

    /// A bug of ours, and not a fault of the input.
    pub fn internal(message: String) -> Self {
        Self(Box::new(Detail { is_internal: true, ..*Self::new(message).0 }))
    }

    pub fn is_internal(&self) -> bool {
        self.0.is_internal
    }

    /// Says where the error is, unless a callee has already said so.
    #[must_use]
    pub fn at(mut self, site: Site) -> Self {
        if self.0.site == Site::default() {
            self.0.site = site;
        }
        self
    }

    #[must_use]
    pub fn at_origin(self, origin: Origin) -> Self {
        self.at(Site { origin, loc: Loc::NONE })
    }

    /// Names the function or variable that the error is in, unless a callee has already named one.
    #[must_use]
    pub fn inside(mut self, symbol: &str) -> Self {
        self.0.symbol.get_or_insert_with(|| symbol.to_owned());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn symbol(&self) -> Option<&str> {
        self.0.symbol.as_deref()
    }

    pub fn site(&self) -> Site {
        self.0.site
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.symbol() {
            Some(symbol) => write!(f, "in @{symbol}: {}", self.message()),
            None => f.write_str(self.message()),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::Error::new(format!($($format)*))) };
}
