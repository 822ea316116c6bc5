//! Sums, products and their fusion.

use warpwave_amd_isa::{Features, Omod, Opcode, Options, Type as Place};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Contract, Flags, Intrinsic, Op, Result, Type, Value};

use super::one;
use super::opcodes::{ADD, FMA, MUL, SUB};
use super::source::Source;
use crate::select::Selector;
use crate::select::emit::is_inline;

/// The most users that a product or a conversion is folded into.
const MAX_FOLDS: usize = 8;

/// A value, and whether it is negated.
pub(super) type Signed = (Value, bool);

/// `factor * multiplier + addend`, of which either of the last two may be missing.
#[derive(Clone, Copy)]
pub(super) struct Formula {
    pub factor: Signed,
    pub multiplier: Option<Signed>,
    pub addend: Option<Signed>,
}

impl Formula {
    pub fn terms(self) -> impl Iterator<Item = Signed> {
        [Some(self.factor), self.multiplier, self.addend].into_iter().flatten()
    }
}

impl Selector<'_> {
    /// What one instruction computes for a value, if that is a sum or a product.
    pub(super) fn formula(&self, value: Value) -> Option<Formula> {
        let function = self.function;
        let (factor, multiplier, addend) = match (function.op(value), function.operands(value)) {
            (Op::FMul, &[a, b]) => ((a, false), Some((b, false)), None),
            (Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd), &[a, b, c]) => {
                ((a, false), Some((b, false)), Some((c, false)))
            }
            (op @ (Op::FAdd | Op::FSub), &[a, b]) => {
                let (a, b) = ((a, false), (b, op == Op::FSub));
                let fused = self.may_contract(value).then(|| self.fuse(a, b, |value| self.may_contract(value)));
                return fused.flatten().or(Some(Formula { factor: a, multiplier: None, addend: Some(b) }));
            }
            _ => return None,
        };
        Some(Formula { factor, multiplier, addend })
    }

    fn may_contract(&self, value: Value) -> bool {
        match self.target.contract {
            Contract::Fast => true,
            Contract::On => self.function[value].flags.contains(Flags::CONTRACT),
            Contract::Off => false,
        }
    }

    /// A product in a sum is fused if that is the end of it, and `allows` it and all its users.
    fn fuse(&self, first: Signed, second: Signed, allows: impl Fn(Value) -> bool) -> Option<Formula> {
        let fuses = |user| match self.function.op(user) {
            Op::FAdd | Op::FSub => allows(user),
            op => op == Op::FNeg,
        };
        [(first, second), (second, first)].into_iter().find_map(|((term, is_subtracted), addend)| {
            let (product, neg, abs) = self.unsigned(term);
            let (Op::FMul, &[a, b]) = (self.function.op(product), self.function.operands(product)) else { return None };
            (!abs && allows(product) && self.folds_into_all(product, fuses)).then_some(Formula {
                factor: (a, neg ^ is_subtracted),
                multiplier: Some((b, false)),
                addend: Some(addend),
            })
        })
    }

    /// A sum of `float`s as `v_mad_f32`. That rounds its product, so it needs no leave, but it flushes denormals.
    fn rounded_formula(&self, sum: Formula) -> Option<Formula> {
        let addend = sum.addend.filter(|_| sum.multiplier.is_none() && self.has(Opcode::v_mad_f32))?;
        self.unit.float_mode(self.id).f32.are_surely(false).then(|| self.fuse(sum.factor, addend, |_| true))?
    }

    fn folds_into_all(&self, value: Value, takes: impl Fn(Value) -> bool) -> bool {
        let users = self.flow.users(value);
        self.flow.block_of(value) == self.block && users.len() <= MAX_FOLDS && users.iter().all(|&user| takes(user))
    }

    /// Plans a sum or a product, or its negation if that is the same as negating its terms.
    pub(super) fn plan_arithmetic(&mut self, value: Value, negated: bool) -> Result<Option<Inst>> {
        let Some(mut formula) = self.formula(value) else { return Ok(None) };
        let (ty, flags) = (self.function.ty(value), self.function[value].flags);
        if negated && formula.addend.is_some() && !flags.contains(Flags::NO_SIGNED_ZEROS) {
            return Ok(None);
        }
        formula.factor.1 ^= negated;
        formula.addend = formula.addend.map(|(addend, neg)| (addend, neg ^ negated));
        if ty == Type::F32 && self.gains_by_mixing(formula) {
            return self.plan_mixed(Opcode::v_fma_mix_f32, formula).map(Some);
        }
        if !negated && let Some(inst) = self.plan_scaled(value)? {
            return Ok(Some(inst));
        }
        let rounded = if ty == Type::F32 { self.rounded_formula(formula) } else { None };
        let (formula, mut sources) = (rounded.unwrap_or(formula), [Source::default(); 3]);
        for (source, (term, neg)) in sources.iter_mut().zip(formula.terms()) {
            *source = self.source(term)?.negated_if(neg).folded(ty);
        }
        let [mut a, mut b, c] = sources;
        if formula.multiplier.is_none() {
            let (family, sources) = match (a.neg[0], b.neg[0]) {
                (false, true) if SUB.of(ty).is_some() => (SUB, [a, b.negated_if(true)]),
                (true, false) if SUB.of(ty).is_some() => (SUB, [b, a.negated_if(true)]),
                _ => (ADD, [a, b]),
            };
            return Ok(family.of(ty).map(|opcode| self.build(opcode, &sources)));
        }
        if a.neg[0] && (b.neg[0] || b.is_constant()) || b.neg[0] && a.is_constant() {
            [a, b] = [a, b].map(|source| source.negated_if(true).folded(ty));
        }
        Ok(match formula.addend {
            None => MUL.of(ty).map(|opcode| self.build(opcode, &[a, b])),
            Some(_) if rounded.is_some() => Some(self.build(Opcode::v_mad_f32, &[a, b, c])),
            Some(_)
                if ty == Type::F32
                    && let Some(inst) = self.fma_with_literal([a, b, c]) =>
            {
                Some(inst)
            }
            Some(_) => FMA.of(ty).map(|opcode| self.build(opcode, &[a, b, c])),
        })
    }

    /// Where `v_fma_f32` takes no literal, two short forms do.
    fn fma_with_literal(&self, sources: [Source; 3]) -> Option<Inst> {
        if self.target.has(Features::E64_LITERAL)
            || !self.has(Opcode::v_fmaak_f32)
            || sources.iter().any(|source| source.has_sign_modifier())
        {
            return None;
        }
        let is_literal = |operand: Operand| operand.constant().is_some() && !is_inline(operand, Place::F32);
        let [mut a, mut b, c] = sources.map(|source| source.operand);
        if self.out.is_vector(a) {
            (a, b) = (b, a);
        }
        let (opcode, operands) = match (is_literal(a), is_literal(c)) {
            _ if !self.out.is_vector(b) => return None,
            (true, _) if is_literal(c) || self.out.is_vector(c) => (Opcode::v_fmamk_f32, [b, a, c]),
            (false, true) => (Opcode::v_fmaak_f32, [a, b, c]),
            _ => return None,
        };
        Some(Inst::machine(opcode, &[], &operands))
    }

    /// The `half` that a term is extended from, and the extension.
    pub(super) fn extended_half(&self, term: Value) -> Option<(Value, Value)> {
        let extension = self.unsigned(term).0;
        let (Op::FpExt, &[half]) = (self.function.op(extension), self.function.operands(extension)) else {
            return None;
        };
        (self.function.ty(half) == Type::F16).then_some((half, extension))
    }

    /// Whether an instruction that reads `half`s as they are does away with a conversion.
    fn gains_by_mixing(&self, formula: Formula) -> bool {
        let mixes = |user| {
            matches!(
                self.function.op(user),
                Op::FAdd | Op::FSub | Op::FMul | Op::FNeg | Op::Intrinsic(Intrinsic::Fma | Intrinsic::FMulAdd)
            )
        };
        // Where two lanes take one packed instruction, a conversion soon pays for itself.
        let most_users = if self.has(Opcode::v_pk_fma_f32) { 2 } else { MAX_FOLDS };
        let folds = |extension| self.flow.users(extension).len() <= most_users && self.folds_into_all(extension, mixes);
        let mut extensions = formula.terms().filter_map(|(term, _)| self.extended_half(term));
        extensions.any(|(_, extension)| folds(extension)) && self.has(Opcode::v_fma_mix_f32)
    }

    /// One of the `v_fma_mix` instructions. A missing addend is -0, which alone leaves every product as it is.
    pub(super) fn plan_mixed(&mut self, opcode: Opcode, formula: Formula) -> Result<Inst> {
        let single = |source| Source { high: [false; 2], ..source };
        let one = single(Source::constant(one(Type::F32), Type::F32));
        let mut sources = [one, one, single(Source::plain(Operand::ZERO)).negated_if(true)];
        for (source, term) in sources.iter_mut().zip([Some(formula.factor), formula.multiplier, formula.addend]) {
            let Some((term, is_negated)) = term else { continue };
            *source = match self.extended_half(term) {
                Some((half, _)) => {
                    let ((_, neg, abs), half) = (self.unsigned(term), self.source(half)?);
                    if abs { Source { abs, neg: [neg; 2], ..half } } else { half.negated_if(neg) }
                }
                None => single(self.source(term)?),
            }
            .negated_if(is_negated);
        }
        Ok(self.build(opcode, &sources))
    }

    /// A product with 2, 4 or a half as the output modifier of its factor. That works only where denormals are flushed and
    /// IEEE mode is off, and it loses the sign of a zero.
    fn plan_scaled(&mut self, value: Value) -> Result<Option<Inst>> {
        let function = self.function;
        let (Op::FMul, &[factor, scale]) = (function.op(value), function.operands(value)) else { return Ok(None) };
        let omod = match function.const_bits(scale).map(|bits| f32::from_bits(bits as u32)) {
            _ if function.ty(value) != Type::F32 => return Ok(None),
            Some(2.0) => Omod::Mul2,
            Some(4.0) => Omod::Mul4,
            Some(0.5) => Omod::Div2,
            _ => return Ok(None),
        };
        let mode = self.unit.float_mode(self.id);
        let is_exact =
            !mode.ieee && mode.f32.are_surely(false) && function[value].flags.contains(Flags::NO_SIGNED_ZEROS);
        // A factor that is scaled itself would make this recursive.
        let is_scaled = function.op(factor) == Op::FMul && function.const_bits(function.operand(factor, 1)).is_some();
        let is_extreme = matches!(function.op(factor), Op::Intrinsic(Intrinsic::MinNum | Intrinsic::MaxNum));
        let inst =
            if is_exact && !is_scaled && !is_extreme { self.plan_modifiable(factor, Options::OMOD)? } else { None };
        Ok(inst.map(|mut inst| {
            inst.modifiers.omod = omod;
            inst
        }))
    }

    /// Plans a value for its only user, if the instruction can have an output modifier.
    pub(super) fn plan_modifiable(&mut self, value: Value, modifier: Options) -> Result<Option<Inst>> {
        let inst = if self.is_foldable(value) { self.plan(value)? } else { None };
        Ok(inst.filter(|inst| inst.opcode().is_some_and(|opcode| self.options_of(opcode).contains(modifier))))
    }
}
