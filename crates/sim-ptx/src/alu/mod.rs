//! Arithmetic, logic, comparisons, conversions and matrix instructions.

use warpwave_sim::{Cause, Class};

use crate::decode::Decoder;
use crate::op::Op;

/// Gives `None` for an opcode of another family.
pub fn decode(decoder: &mut Decoder) -> Result<Option<Op>, Cause> {
    Ok(Some(match decoder.opcode {
        "xor" => {
            let ty = decoder.ty()?;
            let sources = [decoder.source(1, ty)?, decoder.source(2, ty)?];
            Op::map(Class::Vector, decoder.destination(0)?, sources, |[a, b]| a ^ b)
        }
        _ => return Ok(None),
    }))
}
