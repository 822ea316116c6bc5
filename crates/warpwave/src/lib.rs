//! A fast GPU compiler back end: LLVM IR in, PTX or AMD code objects out.
//!
//! ```
//! let ir = "
//!     define ptx_kernel void @answer(ptr addrspace(1) %out) {
//!       store i32 42, ptr addrspace(1) %out
//!       ret void
//!     }";
//! let output = warpwave::compile(ir.as_bytes(), &warpwave::Options::new().cpu("sm_90"))?;
//! assert!(String::from_utf8_lossy(output.bytes()).contains(".visible .entry answer"));
//! # Ok::<(), warpwave::Error>(())
//! ```
//!
//! Nothing here touches files or keeps global state, so any number of threads may compile at once.

#![deny(missing_docs)]

mod amd;
mod diagnostic;
mod driver;
mod error;
mod kernel;
mod nvidia;
mod options;
mod output;
mod panics;
mod recorder;
mod suggest;
mod target;

pub use error::{Error, ErrorKind};
pub use kernel::{Kernel, MachineUse, OccupancyLimit};
pub use options::{FileType, FpContract, Options};
pub use output::{Output, Stage};
pub use target::{Target, targets};

use driver::Driver;

/// Compiles a module of LLVM IR. The content decides whether it is text or bitcode.
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    without_panics(|| Driver::new(input, options).compile())
}

/// Describes where each argument and result of each function in a module lives. The text is for people to read, and
/// its form may change.
pub fn abi(input: &[u8], options: &Options) -> Result<String, Error> {
    without_panics(|| Driver::new(input, options).describe_abi())
}

/// A bug in the compiler must not take down the program that embeds it.
fn without_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panics::caught(work).map_err(|message| Error::new(ErrorKind::Internal, message))?
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error() {
        let error = super::without_panics::<()>(|| panic!("lost {}", 7)).unwrap_err();
        assert_eq!((error.kind(), error.message()), (super::ErrorKind::Internal, "internal error: lost 7"));
    }
}
