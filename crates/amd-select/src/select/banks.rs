//! Decides which uniform values are computed in scalar registers.
//!
//! Every uniform value that the scalar unit could compute starts as scalar. A value in vector registers then takes its
//! users there, and they take theirs, so each use is visited once.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{Features, Opcode};
use warpwave_ir::{Function, Intrinsic, Op, Type, Value};

use super::{Selector, asm, float, intrinsic, memory};
use crate::{Flow, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Vector,
    /// Scalar as long as its operands are.
    LikeOperands,
    Scalar,
}

pub(super) struct Banks(Vec<Home>);

/// Besides the reading of a lane, the conversions that end the float steps of a division, so that the rest is scalar.
const READ_BACK: [Opcode; 5] = [
    Opcode::v_readfirstlane_b32,
    Opcode::v_cvt_u32_f32,
    Opcode::v_cvt_i32_f32,
    Opcode::v_cvt_u32_f64,
    Opcode::v_cvt_i32_f64,
];

fn has_scalar_form(op: Op, ty: Type) -> bool {
    use Intrinsic::*;
    match op {
        Op::Intrinsic(UMin | UMax | SMin | SMax | Abs | UMulHigh | SMulHigh | BitReverse) => true,
        Op::Intrinsic(Ctpop | Ctlz | Cttz | Fshl | Fshr | FAbs) => true,
        Op::Intrinsic(UAddSat | USubSat) => ty == Type::I32,
        Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::IntToPtr | Op::Bitcast | Op::AddrSpaceCast => true,
        Op::Phi(_) | Op::Select | Op::ICmp(_) | Op::PtrAdd | Op::FNeg => true,
        Op::BuildVector | Op::ExtractElement => true,
        _ => op.is_int_binary(),
    }
}

impl Banks {
    pub fn new(unit: &Unit, function: &Function, flow: &Flow, memory: &memory::State) -> Self {
        let has_scalar_floats = unit.target.has(Features::SCALAR_FLOAT);
        let home = |value: Value, result: Value| {
            let is_scalar = match function.op(value) {
                _ if !flow.is_uniform(result) => false,
                op if has_scalar_form(op, function.ty(value)) => return Home::LikeOperands,
                _ if has_scalar_floats && float::scalar_opcode(function, value).is_some() => return Home::LikeOperands,
                // Only the masks that the scalar unit makes are known to be all zeros or all ones.
                _ if function.ty(result) == Type::I1 => false,
                Op::Load(_) => memory.is_scalar_load(value),
                Op::Alloca(..) | Op::Intrinsic(Intrinsic::StackSave) => true,
                Op::Intrinsic(Intrinsic::ReadCycleCounter | Intrinsic::ReadSteadyCounter) => true,
                Op::Machine(index) => READ_BACK.iter().any(|opcode| opcode.index() == usize::from(index)),
                Op::Call(_) => match function.op(function.operand(value, 0)) {
                    Op::Asm(_) => asm::gives_scalar(unit, function, result),
                    Op::Global(id) => unit.module[id].is_intrinsic() && intrinsic::gives_scalar(unit, function, value),
                    _ => false,
                },
                _ => false,
            };
            if is_scalar { Home::Scalar } else { Home::Vector }
        };
        // What stands in no block is a constant or a symbol.
        let mut homes = vec![Home::Scalar; function.value_count()];
        let mut pending = Vec::new();
        let params = function.params.iter().map(|&param| {
            (param, if flow.is_uniform(param) && function.ty(param) != Type::I1 { Home::Scalar } else { Home::Vector })
        });
        let results = function.instructions().flat_map(|value| function.parts(value).map(move |part| (value, part)));
        for (value, home) in params.chain(results.map(|(value, part)| (part, home(value, part)))) {
            homes[value.index()] = home;
            // The users of a value that is not uniform are not uniform either, or do not depend on its bank.
            if home == Home::Vector && flow.is_uniform(value) {
                pending.push(value);
            }
        }
        while let Some(value) = pending.pop() {
            for &user in flow.users(value) {
                // A mask is in scalar registers whichever unit has made it. Floats are bound for the vector unit anyway.
                let ty = function.ty(user);
                let reads_mask = function.ty(value) == Type::I1 && ty != Type::I1 && !ty.element().is_float();
                if homes[user.index()] == Home::LikeOperands && !reads_mask {
                    homes[user.index()] = Home::Vector;
                    pending.push(user);
                }
            }
        }
        Self(homes)
    }

    /// Only a uniform value is. For an `i1`, whether the scalar unit computes it.
    #[inline]
    pub fn is_scalar(&self, value: Value) -> bool {
        self.0[value.index()] != Home::Vector
    }
}

impl Selector<'_> {
    /// Puts the words of a result in scalar registers if its users expect them there, and notes whether it has several.
    pub(super) fn settle(&mut self, value: Value) {
        let (mut words, is_shared) = (self.words[value.index()], self.flow.users(value).len() > 1);
        if self.banks.is_scalar(value) {
            words = words.map(|word| self.scalar_word(word));
            self.bind_words(value, words);
        }
        if is_shared {
            words.into_iter().for_each(|word| self.facts.share(word));
        }
    }
}
