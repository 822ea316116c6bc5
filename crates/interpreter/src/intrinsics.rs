//! The generic intrinsics: those with effects, the reductions, and the way to those that work lane by lane.

use warpwave_ir::{Align, Flags, Intrinsic, Op, Type, Value};

use crate::datum::{Datum, Scalar, members, ones};
use crate::machine::{Frame, Machine};
use crate::operations::cannot_run;
use crate::{Fault, Result, float, float_intrinsics, integer};

impl Machine<'_> {
    pub fn intrinsic(
        &mut self,
        frame: &Frame,
        value: Value,
        intrinsic: Intrinsic,
        operands: &[Datum],
    ) -> Result<Datum> {
        use Intrinsic::*;
        let ty = frame.function.ty(value);
        match (intrinsic, operands) {
            (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, _) => {
                self.transfer(intrinsic, [Align::ONE; 2], operands)
            }
            (MaskedLoad | MaskedGather, [addresses, mask, lanes, ..]) => self.masked(false, addresses, mask, lanes),
            (MaskedStore | MaskedScatter, [lanes, addresses, mask, ..]) => self.masked(true, addresses, mask, lanes),
            (StackSave, _) => Ok(self.memory.pointer(ty, self.memory.end()).into()),
            (StackRestore, [saved]) => {
                self.memory.free_from(self.memory.offset(saved.scalar()));
                Ok(Datum::default())
            }
            (VaStart, [list]) => {
                let buffer = frame.further_arguments.as_ref().ok_or_else(|| cannot_run(Op::Intrinsic(intrinsic)))?;
                self.write(Type::PTR, list.scalar(), buffer, Align::ONE).map(|()| Datum::default())
            }
            (VaCopy, [to, from]) => {
                let next = self.read(Type::PTR, from.scalar(), Align::ONE)?;
                self.write(Type::PTR, to.scalar(), &next, Align::ONE).map(|()| Datum::default())
            }
            (Trap | DebugTrap | UbsanTrap, _) => Err(Fault::Trap),
            (Assume, [promise]) if promise.scalar().is_zero() => Err(Fault::Undefined("an assumption that is false")),
            (ReadCycleCounter | ReadSteadyCounter | ObjectSize | IsConstant | InvariantStart, _) => {
                Ok(Scalar::of(self.types, ty, 0_u8).undef().into())
            }
            (
                Expect
                | ExpectWithProbability
                | LaunderInvariantGroup
                | StripInvariantGroup
                | SsaCopy
                | Annotation
                | PtrAnnotation
                | ThreadLocalAddress,
                [first, ..],
            ) => Ok(first.clone()),
            _ if matches!(ty, Type::VOID | Type::TOKEN) => Ok(Datum::default()),
            _ => {
                let result = reduce(intrinsic, frame.function[value].flags, operands);
                result
                    .or_else(|| self.each_lane(frame, value, intrinsic, operands))
                    .ok_or_else(|| cannot_run(Op::Intrinsic(intrinsic)))
            }
        }
    }

    /// Several results come as a struct or a tuple, each with all the lanes.
    fn each_lane(&self, frame: &Frame, value: Value, intrinsic: Intrinsic, operands: &[Datum]) -> Option<Datum> {
        let inst = &frame.function[value];
        let shapes: Vec<_> = if inst.ty.is_compound() {
            members(self.types, inst.ty).map(|(member, _)| member).collect()
        } else {
            frame.function.parts(value).map(|part| frame.function.ty(part)).collect()
        };
        let elements: Vec<_> = shapes.iter().map(|shape| shape.element()).collect();
        let mut results = vec![Vec::new(); shapes.len()];
        for lane in 0..shapes.first()?.lanes() as usize {
            let operands: Vec<_> = operands.iter().map(|operand| operand.lane(lane)).collect();
            let values = match (intrinsic, &operands[..]) {
                (Intrinsic::PtrMask, [pointer, mask]) => vec![mask_pointer(pointer, mask)],
                _ => integer::intrinsic(intrinsic, &operands, elements[0])
                    .or_else(|| float_intrinsics::intrinsic(intrinsic, inst.flags, &operands, &elements))?,
            };
            results.iter_mut().zip(values).for_each(|(lanes, value)| lanes.push(Datum::Scalar(value)));
        }
        let shaped =
            |(lanes, shape): (_, Type)| if shape.is_vector() { Datum::List(lanes) } else { Datum::from_parts(lanes) };
        Some(Datum::from_parts(results.into_iter().zip(shapes).map(shaped).collect()))
    }
}

fn mask_pointer(pointer: &Scalar, mask: &Scalar) -> Scalar {
    let widened = pointer.like(ones(pointer.width) >> mask.width << mask.width | &mask.bits);
    integer::bitwise(Op::And, Flags::empty(), pointer, &widened).tainted_if(!mask.is_defined())
}

/// Combines the lanes in order, after the starting value if there is one. `None` if this is not a reduction.
fn reduce(intrinsic: Intrinsic, flags: Flags, operands: &[Datum]) -> Option<Datum> {
    use Intrinsic::*;
    let step = match intrinsic {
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
    };
    let mut lanes = operands.iter().flat_map(Datum::items).map(Datum::scalar);
    let first = lanes.next()?.clone();
    let result = lanes.try_fold(first, |sum, lane| match step {
        Op::Intrinsic(kind) if lane.ty.is_int() => integer::binary_intrinsic(kind, &sum, lane),
        Op::Intrinsic(kind) => {
            Some(float::apply_flags(float_intrinsics::extreme(kind, &sum, lane), flags, &[&sum, lane]))
        }
        Op::FAdd | Op::FMul => Some(float::binary(step, flags, &sum, lane)),
        _ => integer::binary(step, Flags::empty(), &sum, lane).ok(),
    });
    result.map(Datum::Scalar)
}
