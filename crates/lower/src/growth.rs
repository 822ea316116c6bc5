//! Bounds what a short input can make the compiler build, and with that its memory and time.

use std::sync::atomic::{AtomicUsize, Ordering};

use warpwave_ir::{Result, bail};

/// Each value may become so many. The next two are what a pass over one function, and a whole module, may add to that.
const FACTOR: usize = 128;
pub(crate) const FUNCTION_EXCESS: usize = 1 << 19;
const MODULE_EXCESS: usize = 1 << 23;
/// What a pass may add to a function of any size.
const MOST_ADDED: usize = 1 << 21;

/// Whether a pass may take a function from one number of values to the other.
#[inline]
pub(crate) fn check_growth(before: usize, after: usize) -> Result<()> {
    if after > before + MOST_ADDED.min(FUNCTION_EXCESS + FACTOR * before) {
        bail!("the function's vectors, aggregates and wide integers need too many instructions");
    }
    Ok(())
}

/// The excess of a module's functions so far. Which of them meets the limit may depend on the threads, but not whether
/// one does.
#[derive(Default)]
pub struct Growth(AtomicUsize);

impl Growth {
    /// Notes that a function with `before` values has come to `after` instructions.
    pub fn add(&self, before: usize, after: usize) -> Result<()> {
        let excess = after.saturating_sub(FACTOR * before);
        if excess > 0 && self.0.fetch_add(excess, Ordering::Relaxed) + excess > MODULE_EXCESS {
            bail!("the module's code would be over {FACTOR} times as long as its IR, by {MODULE_EXCESS} instructions");
        }
        Ok(())
    }
}
