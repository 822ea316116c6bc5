//! The elementary functions of a `float` or a `double`, from additions, fused multiplications and divisions.
//!
//! Each reduces its argument without loss to a small interval, and sums Taylor's series there. The leading terms are
//! carried as [`pair::Pair`]s, so that the last rounding is most of the error.

mod angles;
mod exponential;
mod logarithm;
mod pair;
mod reduction;

use warpwave_ir::Intrinsic;

pub use self::angles::sin_cos_pi;
use super::Term;

pub fn evaluate<'e, 'f>(function: Intrinsic, operands: &[Term<'e, 'f>]) -> Option<Term<'e, 'f>> {
    use Intrinsic::*;
    Some(match (function, operands) {
        (Exp | Exp2 | Exp10, &[x]) => exponential::exp(function, x),
        (Sinh | Cosh | Tanh, &[x]) => exponential::hyperbolic(function, x),
        (Log | Log2 | Log10, &[x]) => logarithm::log(function, x),
        (Pow, &[x, y]) => logarithm::pow(x, y),
        (Sin | Cos | Tan, &[x]) => angles::circular(function, x),
        (Asin | Acos, &[x]) => angles::inverse_sine(x, function == Acos),
        (Atan, &[x]) => angles::angle(x.exactly(), x.number(1.0).exactly()),
        (Atan2, &[y, x]) => angles::angle(y.exactly(), x.exactly()),
        _ => return None,
    })
}

fn factorial(number: u32) -> f64 {
    (1..=number).map(f64::from).product()
}

/// -1 to a power.
fn sign(power: u32) -> f64 {
    if power.is_multiple_of(2) { 1.0 } else { -1.0 }
}
