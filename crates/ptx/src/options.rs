//! What the caller chooses, and what follows from it about the instructions at hand.

use warpwave_ir::{Contract, Result, bail};

use crate::Processor;

/// The widths of pointers are not here: they come from the module's data layout.
#[derive(Clone, Debug)]
pub struct Options {
    pub processor: Processor,
    /// In tenths: 88 for 8.8. Without it, the lowest that the processor and the instructions need.
    pub ptx_version: Option<u32>,
    pub contract: Contract,
    /// Whether to write `mad.wide` even for a power of two.
    pub wide_multiply_add: bool,
    /// Whether any division of `float` may be wrong by 2 units in the last place.
    pub approximates_division: bool,
    /// False at `-O0`.
    pub optimize: bool,
    /// The most threads that compile functions.
    pub threads: usize,
}

impl Options {
    pub fn new(processor: Processor) -> Self {
        Self {
            processor,
            ptx_version: None,
            contract: Contract::On,
            wide_multiply_add: false,
            approximates_division: false,
            optimize: true,
            threads: 1,
        }
    }

    /// The version that the output has at the least.
    pub(crate) fn base_version(&self) -> u32 {
        self.ptx_version.unwrap_or(self.processor.least_ptx_version())
    }

    /// Whether an instruction of this processor and PTX version can be used without raising the output's version.
    pub(crate) fn has(&self, sm: u32, version: u32) -> bool {
        self.processor.sm() >= sm && self.base_version() >= version
    }

    /// Whether it can be used at all.
    pub(crate) fn permits(&self, sm: u32, version: u32) -> bool {
        self.processor.sm() >= sm && self.ptx_version.is_none_or(|given| given >= version)
    }

    /// Says why `what` cannot be used, if it cannot.
    pub(crate) fn check(&self, what: &str, sm: u32, version: u32) -> Result<()> {
        if self.processor.sm() < sm {
            bail!("{what} needs sm_{sm} or later, and the processor is {}", self.processor);
        }
        match self.ptx_version {
            Some(given) if given < version => {
                bail!("{what} needs PTX {} or later, and -mattr asks for {}", dotted(version), dotted(given))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn dotted(version: u32) -> String {
    format!("{}.{}", version / 10, version % 10)
}
