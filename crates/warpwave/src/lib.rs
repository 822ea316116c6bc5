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
mod archive;
#[doc(hidden)]
pub mod command;
mod diagnostic;
mod driver;
mod error;
mod kernel;
mod launch;
mod nvidia;
#[doc(hidden)]
pub mod nvvm;
mod options;
mod output;
mod recorder;
mod suggest;
mod target;

pub use error::{Error, ErrorKind};
pub use kernel::{Kernel, MachineUse, OccupancyLimit};
pub use launch::{Argument, Launch, Outcome};
pub use options::{FileType, FpContract, Options};
pub use output::{Output, Stage};
pub use target::{Target, targets};

use driver::Driver;

/// The version of warpwave, such as `0.1.0`.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Compiles a module of LLVM IR. The content decides whether it is text or bitcode.
///
/// The output says what each kernel uses, and an error says where it is:
///
/// ```
/// use warpwave::{ErrorKind, FileType, Options, compile};
///
/// let options = Options::new().cpu("gfx942").file_type(FileType::Hsaco).input_name("k.ll");
/// let output = compile(b"define amdgpu_kernel void @k() { ret void }", &options)?;
/// assert_eq!(output.kernels()[0].machine.as_ref().map(|used| used.occupancy), Some(8));
///
/// let error = compile(b"define i32 @f() {\n  ret i32 %x\n}", &options).unwrap_err();
/// assert_eq!((error.kind(), error.position()), (ErrorKind::Input, Some((2, 11))));
/// assert!(error.to_string().starts_with("k.ll:2:11: error: "));
/// # Ok::<(), warpwave::Error>(())
/// ```
pub fn compile(input: &[u8], options: &Options) -> Result<Output, Error> {
    without_panics(|| Driver::new(input, options).compile())
}

/// Runs a kernel of PTX or of a linked AMD code object on a simulator, which is stricter than the hardware.
///
/// ```
/// use warpwave::{Argument, ErrorKind, FileType, Launch, Options};
///
/// let ir = "
///     define amdgpu_kernel void @fill(ptr addrspace(1) %out, i8 %byte) {
///       %thread = call i32 @llvm.amdgcn.workitem.id.x()
///       %own = getelementptr i8, ptr addrspace(1) %out, i32 %thread
///       store i8 %byte, ptr addrspace(1) %own
///       ret void
///     }";
/// let code = warpwave::compile(ir.as_bytes(), &Options::new().cpu("gfx1100").file_type(FileType::Loadable))?;
/// let mut bytes = [0; 4];
/// let mut fill = |threads| {
///     let launch = Launch::new([1, 1, 1], [threads, 1, 1]);
///     warpwave::run(code.bytes(), &launch, &mut [Argument::Buffer(&mut bytes), Argument::Value(&[7])])
/// };
/// fill(3)?;
/// assert_eq!(fill(5).unwrap_err().kind(), ErrorKind::Fault);
/// assert_eq!(bytes, [7, 7, 7, 0]);
/// # Ok::<(), warpwave::Error>(())
/// ```
pub fn run(code: &[u8], launch: &Launch, arguments: &mut [Argument]) -> Result<Outcome, Error> {
    without_panics(|| launch::run(code, launch, arguments))
}

/// Describes where each argument and result of each function in a module lives. The text is for people to read, and
/// its form may change.
pub fn abi(input: &[u8], options: &Options) -> Result<String, Error> {
    without_panics(|| Driver::new(input, options).describe_abi())
}

/// A bug in the compiler must not take down the program that embeds it.
fn without_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    warpwave_lower::guarded(None, || Ok(work())).map_err(|bug| Error::new(ErrorKind::Internal, bug.message()))?
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error() {
        let error = super::without_panics::<()>(|| panic!("lost {}", 7)).unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (super::ErrorKind::Internal, "internal error in the first stage: lost 7")
        );
    }
}
