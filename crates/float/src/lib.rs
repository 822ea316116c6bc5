//! Correctly rounded arithmetic on the bit patterns of the floating-point formats that GPUs have.
//!
//! A value is a `u64` with its bits at the bottom and zeros above them. The operations are methods of its [`Format`],
//! as in `F32.add(a, b, Rounding::Nearest)`. With a constant format, rounding to nearest inlines to the host's own
//! instructions; the other modes work on integers.
//!
//! No result depends on the host. A NaN result is the first NaN operand made quiet, or else [`Format::nan`].
//! Denormals are kept: a caller that does not want them applies [`Format::flush`].

mod arithmetic;
mod convert;
mod exact;
mod format;

pub use format::{BF16, E2M1, E2M3, E3M2, E4M3, E4M3_FNUZ, E5M2, E5M2_FNUZ, F16, F32, F64, Format, TF32};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Ties go to the even neighbour.
    Nearest,
    /// Ties go away from zero.
    NearestAway,
    Zero,
    Down,
    Up,
}
