//! Generic intrinsics that no later pass knows: checks that are always allowed, `fptrunc.round`, and those that only
//! move lanes.

use warpwave_ir::{Inst, Op, Result, Type, Value, bail};

use crate::Builder;

#[derive(Clone, Copy)]
pub(super) enum Named {
    /// It only keeps a value alive for a debugger.
    FakeUse,
    AllowCheck,
    RoundedTruncation,
    StepVector,
    Extract,
    Insert,
    Reverse,
    Splice,
    Interleave,
}

/// After `llvm.`, and before the suffixes of the types.
const NAMES: [(&str, Named); 10] = [
    ("fptrunc.round", Named::RoundedTruncation),
    ("fake.use", Named::FakeUse),
    ("allow.runtime.check", Named::AllowCheck),
    ("allow.ubsan.check", Named::AllowCheck),
    ("stepvector.v", Named::StepVector),
    ("vector.extract.v", Named::Extract),
    ("vector.insert.v", Named::Insert),
    ("vector.reverse.v", Named::Reverse),
    ("vector.splice.v", Named::Splice),
    ("vector.interleave", Named::Interleave),
];

impl Named {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        NAMES.iter().find(|entry| name.starts_with(entry.0)).map(|entry| entry.1)
    }

    /// The verifier does not know these intrinsics, so their types are checked here.
    pub fn build(self, b: &mut Builder, ty: Type, arguments: &[Value]) -> Result<Option<Value>> {
        Ok(Some(match self {
            Self::FakeUse if ty == Type::VOID => return Ok(None),
            Self::AllowCheck if ty == Type::I1 => b.boolean(true),
            Self::RoundedTruncation => super::constrained::build(b, "fptrunc", Inst::new(Op::FpTrunc, ty), arguments)?,
            Self::StepVector if ty.is_vector() && ty.element().is_int() => {
                let lanes: Vec<_> = (0..ty.lanes()).map(|lane| b.constant(ty.element(), lane.into())).collect();
                b.build_vector(&lanes)
            }
            _ if ty.is_vector()
                && let Some(lanes) =
                    (0..ty.lanes()).map(|lane| self.lane(b, ty, arguments, lane)).collect::<Option<Vec<_>>>() =>
            {
                b.build_vector(&lanes)
            }
            _ => bail!("the intrinsic does not take such operands, or give such a result"),
        }))
    }

    /// One lane of a result of type `ty`.
    fn lane(self, b: &mut Builder, ty: Type, arguments: &[Value], lane: u32) -> Option<Value> {
        let (lane, count) = (i64::from(lane), i64::from(ty.lanes()));
        let index = arguments
            .last()
            .and_then(|&last| b.function.const_signed(last))
            .filter(|index| index.unsigned_abs() < 1 << 16);
        let (source, lane) = match (self, arguments) {
            (Self::Extract, &[whole, _]) => (whole, index? + lane),
            (Self::Insert, &[_, part, _]) if (0..b.ty(part).lanes().into()).contains(&(lane - index?)) => {
                (part, lane - index?)
            }
            (Self::Insert, &[whole, _, _]) => (whole, lane),
            (Self::Reverse, &[whole]) => (whole, count - 1 - lane),
            (Self::Splice, &[first, second, _]) => match index?.rem_euclid(count) + lane {
                place if place < count => (first, place),
                place => (second, place - count),
            },
            (Self::Interleave, [_, ..]) => (arguments[lane as usize % arguments.len()], lane / arguments.len() as i64),
            _ => return None,
        };
        let own = b.ty(source);
        let is_there = own.is_vector() && own.element() == ty.element() && (0..own.lanes().into()).contains(&lane);
        is_there.then(|| b.extract_lane(source, lane as u32))
    }
}
