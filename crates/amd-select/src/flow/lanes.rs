//! A lane of a vector whose index differs between threads is read and replaced by selects.

use smallvec::SmallVec;
use warpwave_ir::{Inst, IntPredicate, Op, Value};
use warpwave_lower::{Builder, Rewrite};

/// A tree, with a level for each bit of the index.
pub fn read(b: &mut Builder, value: Value) -> Rewrite {
    let mut lanes = SmallVec::<[Value; 33]>::from_slice(b.function.operands(value));
    let (index, mut bit) = (lanes.remove(0), 1);
    while lanes.len() > 1 {
        let masked = b.binary_constant(Op::And, index, bit);
        let is_odd = b.icmp_constant(IntPredicate::Ne, masked, 0);
        lanes = lanes.chunks(2).map(|pair| b.select(is_odd, pair[pair.len() - 1], pair[0])).collect();
        bit *= 2;
    }
    Rewrite::Replace(lanes[0])
}

/// The results turn into the selects, so that their users stay as they are.
pub fn write(b: &mut Builder, value: Value) -> Rewrite {
    for (number, result) in b.function.parts(value).enumerate() {
        let [index, new, old] = [0, 1, 2 + number].map(|place| b.function.operand(value, place));
        let (is_here, mut select) =
            (b.icmp_constant(IntPredicate::Eq, index, number as u64), Inst::new(Op::Select, b.ty(result)));
        select.site = b.site;
        b.function.redefine(result, select, &[is_here, new, old]);
        b.place(result);
    }
    Rewrite::Remove
}
