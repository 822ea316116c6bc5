//! Operations that go through a vector lane by lane: reductions and masked accesses.

use smallvec::SmallVec;
use warpwave_ir::{Align, Flags, Inst, Intrinsic, Op};

use super::{Expander, Term};

/// The operation with which a reduction joins two lanes.
pub fn reduction_step(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    Some(match intrinsic {
        ReduceAdd => Op::Add,
        ReduceMul => Op::Mul,
        ReduceAnd => Op::And,
        ReduceOr => Op::Or,
        ReduceXor => Op::Xor,
        ReduceFAdd => Op::FAdd,
        ReduceFMul => Op::FMul,
        ReduceSMax => Op::Intrinsic(SMax),
        ReduceSMin => Op::Intrinsic(SMin),
        ReduceUMax => Op::Intrinsic(UMax),
        ReduceUMin => Op::Intrinsic(UMin),
        ReduceFMax => Op::Intrinsic(MaxNum),
        ReduceFMin => Op::Intrinsic(MinNum),
        ReduceFMaximum => Op::Intrinsic(Maximum),
        ReduceFMinimum => Op::Intrinsic(Minimum),
        _ => return None,
    })
}

impl<'e, 'f> Expander<'e, 'f> {
    pub fn lane_by_lane(&'e self, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        self.vector((0..inst.ty.lanes()).map(|lane| {
            let scalars: SmallVec<[Term; 4]> = operands.iter().map(|operand| operand.lane(lane)).collect();
            self.build(inst.with_type(inst.ty.element()), &scalars)
        }))
    }

    /// Sums and products of floats have a start value, and keep their order unless they may be reassociated.
    pub fn reduce(&'e self, step: Op, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let Some((vector, start)) = operands.split_last() else { return self.unsupported(inst, operands) };
        let join = |left, right| self.build(inst.with_op(step), &[left, right]);
        let mut lanes: SmallVec<[Term; 16]> = (0..vector.ty().lanes()).map(|lane| vector.lane(lane)).collect();
        while lanes.len() > 1 && (start.is_empty() || inst.flags.contains(Flags::REASSOC)) {
            lanes = lanes
                .chunks(2)
                .map(|pair| if let &[left, right] = pair { join(left, right) } else { pair[0] })
                .collect();
        }
        start.iter().copied().chain(lanes).reduce(join).unwrap_or(*vector)
    }

    /// Each lane is accessed under a branch of its own.
    pub fn masked(&'e self, intrinsic: Intrinsic, inst: Inst, operands: &[Term<'e, 'f>]) -> Term<'e, 'f> {
        let loads = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedGather);
        let (address, mask, values, align) = match *operands {
            [address, mask, values, align] if loads => (address, mask, values, align),
            [values, address, mask, align] => (address, mask, values, align),
            _ => return self.unsupported(inst, operands),
        };
        let align = align.const_bits().and_then(Align::from_bytes).unwrap_or(Align::ONE);
        let (ty, is_contiguous) = (values.ty(), !address.ty().is_vector());
        let bits = self.module.types.bits(ty.element());
        if is_contiguous && !bits.is_multiple_of(8) {
            return self.unsupported(inst, &[values]);
        }
        let place = |lane: u32| {
            let offset = u64::from(lane * (bits / 8));
            if is_contiguous { (address.offset(offset), align.at_offset(offset)) } else { (address.lane(lane), align) }
        };
        let load = |(address, align): (Term<'e, 'f>, Align)| [address.load(ty.element(), align, inst.flags)];
        let store = |(address, align): (Term<'e, 'f>, Align), value| address.store(value, align, inst.flags);
        let lanes = 0..ty.lanes();
        if loads {
            return self
                .vector(lanes.map(|lane| mask.lane(lane).branch(|| load(place(lane)), || [values.lane(lane)])[0]));
        }
        lanes.for_each(|lane| mask.lane(lane).either(|| store(place(lane), values.lane(lane)), || {}));
        self.undef(inst.ty)
    }
}
