//! Runs PTX on an NVIDIA GPU through the CUDA driver, which is loaded at run time. Internal to warpwave: no stable
//! interface.
//!
//! This is the only crate with `unsafe` code, as there is no safe way to call a C library. The driver checks the
//! handles and device addresses that it is given, so what each call must get right is the host memory that it points
//! to. Whatever the driver allocates lives until the [`Gpu`] is dropped.

#![expect(unsafe_code)]

mod driver;
mod kernel;
mod program;

pub use driver::Gpu;
pub use kernel::Kernel;
pub use program::Program;

#[derive(Clone, Debug)]
pub enum Error {
    /// There is no driver or GPU, or the driver will not take the program or the launch.
    Refused(String),
    /// The kernel started, and did not finish.
    Fault(String),
}

type Result<T> = std::result::Result<T, Error>;
