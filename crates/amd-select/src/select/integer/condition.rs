//! Conditions: comparisons, logic on masks, and selects.
//!
//! A condition that the scalar unit computes has a mask of all zeros or all ones. A comparison of that kind is made
//! again for each user that wants it in `scc`, so its mask is mostly dead.

use warpwave_amd_isa::{Encoding, Implicit, Kind, Opcode};
use warpwave_amd_mir::{self as mir, Inst, Operand};
use warpwave_ir::{IntPredicate, Op, Result, Type, Value};

use super::wide::{Carry, Pair, halves};
use super::words::{Alu, Made};
use crate::select::{Selector, float};

/// How far back the comparison that made a mask is looked for.
const WINDOW: usize = 24;

macro_rules! comparisons {
    ($($($opcode:ident)*,)*) => { [$([$(Opcode::$opcode),*]),*] };
}

/// For each predicate: the scalar comparison, and the vector ones of 16, 32 and 64 bits.
const COMPARISONS: [[Opcode; 4]; 10] = comparisons! {
    s_cmp_eq_u32 v_cmp_eq_u16 v_cmp_eq_u32 v_cmp_eq_u64,
    s_cmp_lg_u32 v_cmp_ne_u16 v_cmp_ne_u32 v_cmp_ne_u64,
    s_cmp_gt_u32 v_cmp_gt_u16 v_cmp_gt_u32 v_cmp_gt_u64,
    s_cmp_ge_u32 v_cmp_ge_u16 v_cmp_ge_u32 v_cmp_ge_u64,
    s_cmp_lt_u32 v_cmp_lt_u16 v_cmp_lt_u32 v_cmp_lt_u64,
    s_cmp_le_u32 v_cmp_le_u16 v_cmp_le_u32 v_cmp_le_u64,
    s_cmp_gt_i32 v_cmp_gt_i16 v_cmp_gt_i32 v_cmp_gt_i64,
    s_cmp_ge_i32 v_cmp_ge_i16 v_cmp_ge_i32 v_cmp_ge_i64,
    s_cmp_lt_i32 v_cmp_lt_i16 v_cmp_lt_i32 v_cmp_lt_i64,
    s_cmp_le_i32 v_cmp_le_i16 v_cmp_le_i32 v_cmp_le_i64,
};

/// A comparison of as few bits as decide it.
#[derive(Clone, Copy)]
enum Test {
    Halves(IntPredicate, Operand, Operand),
    Words(IntPredicate, Operand, Operand),
    Pairs(IntPredicate, Pair, Pair),
    /// With the scalar unit's instruction.
    Floats(Opcode, Operand, Operand),
}

impl Selector<'_> {
    /// For a comparison, or a truncation to `i1`.
    fn test(&mut self, condition: Value) -> Result<Test> {
        let (function, left) = (self.function, self.function.operand(condition, 0));
        if let Some(opcode) = float::scalar_opcode(function, condition) {
            return Ok(Test::Floats(opcode, self.word(left)?, self.word(function.operand(condition, 1))?));
        }
        let Op::ICmp(predicate) = function.op(condition) else {
            let word = self.word(left)?;
            return Ok(Test::Words(IntPredicate::Ne, self.alu_constant(Alu::And, word, 1), Operand::ZERO));
        };
        let right = function.operand(condition, 1);
        Ok(match self.width(left)? {
            16 => Test::Halves(predicate, self.word(left)?, self.word(right)?),
            32 => Test::Words(predicate, self.word(left)?, self.word(right)?),
            _ => {
                let (a, b) = (self.pair(left)?, self.pair(right)?);
                self.narrow_test(predicate, a, b)
            }
        })
    }

    fn narrow_test(&self, predicate: IntPredicate, a: Pair, b: Pair) -> Test {
        use IntPredicate::*;
        match (predicate.unsigned(), b[0]) {
            _ if a[1] == b[1] => Test::Words(predicate.unsigned(), a[0], b[0]),
            _ if self.facts.is_sign_extended(a) && self.facts.is_sign_extended(b) => Test::Words(predicate, a[0], b[0]),
            (Ult | Uge, Operand::ZERO) | (Ugt | Ule, Operand::ONES) => Test::Words(predicate, a[1], b[1]),
            _ if a[0] == b[0] => Test::Words(predicate, a[1], b[1]),
            _ if (self.facts.bits(a[1]) | self.facts.bits(b[1])) >> 31 == 0 => Test::Pairs(predicate.unsigned(), a, b),
            _ => Test::Pairs(predicate, a, b),
        }
    }

    /// The mask of a comparison, or of a truncation to `i1`.
    pub(in crate::select) fn compare(&mut self, condition: Value) -> Result<Operand> {
        let test = self.test(condition)?;
        let in_lanes = !self.banks.is_scalar(condition);
        Ok(match test {
            Test::Halves(predicate, a, b) if in_lanes => self.emit(COMPARISONS[predicate as usize][1], &[a, b]),
            Test::Words(IntPredicate::Ne, word, Operand::ZERO) if in_lanes => self.nonzero_lanes(word),
            Test::Words(predicate, a, b) if in_lanes => {
                self.emit_on_fields(Inst::machine(COMPARISONS[predicate as usize][2], &[], &[a, b]))
            }
            Test::Pairs(predicate, a, b) if in_lanes => {
                let sources = [self.join(a), self.join(b)];
                self.emit(COMPARISONS[predicate as usize][3], &sources)
            }
            _ => {
                let is_opposite = self.scalar_test(test);
                self.scc = Some((condition, is_opposite));
                self.select_mask(is_opposite, [Operand::ONES, Operand::ZERO])
            }
        })
    }

    pub(in crate::select) fn nonzero_lanes(&mut self, word: Operand) -> Operand {
        let mask = self.emit_on_fields(Inst::machine(Opcode::v_cmp_ne_u32, &[], &[word, Operand::ZERO]));
        if self.facts.bits(word).is_power_of_two() {
            self.facts.record(mask, Made::Bit(word), u32::MAX);
        }
        mask
    }

    /// A condition as 0 or 1, if its mask was made from a single bit.
    pub(in crate::select) fn tested_bit(&mut self, condition: Value) -> Result<Option<Operand>> {
        let mask = self.word(condition)?;
        let Made::Bit(word) = self.facts.made(mask) else { return Ok(None) };
        Ok(Some(self.alu_constant(Alu::LShr, word, self.facts.bits(word).trailing_zeros())))
    }

    /// Sets `scc`, and gives whether to the opposite.
    fn scalar_test(&mut self, test: Test) -> bool {
        use IntPredicate::*;
        match test {
            Test::Halves(predicate, a, b) => {
                let [a, b] = [a, b].map(|word| self.extend(word, 16, predicate.is_signed()));
                return self.scalar_test(Test::Words(predicate, a, b));
            }
            Test::Words(predicate @ (Eq | Ne), a, Operand::ZERO) if self.test_nonzero(a) => return predicate == Eq,
            Test::Words(predicate, a, b) => _ = self.emit(COMPARISONS[predicate as usize][0], &[a, b]),
            Test::Floats(opcode, a, b) => _ = self.emit(opcode, &[a, b]),
            Test::Pairs(predicate @ (Eq | Ne), a, b) => {
                let sources = [self.join(a), self.join(b)];
                self.emit(if predicate == Eq { Opcode::s_cmp_eq_u64 } else { Opcode::s_cmp_lg_u64 }, &sources);
            }
            Test::Pairs(predicate, mut a, mut b) => {
                // The borrow of a subtraction says "less". Flipping the signs orders signed numbers as unsigned ones.
                if predicate.is_signed() {
                    [a[1], b[1]] = [a[1], b[1]].map(|high| self.alu_constant(Alu::Xor, high, 1 << 31));
                }
                let [a, b] = if matches!(predicate.unsigned(), Ult | Uge) { [a, b] } else { [b, a] };
                let [a, b] = [a, b].map(|pair| pair.map(|word| self.scalar_word(word)));
                self.carry_chain(Alu::Sub, &a, &b, Carry::None);
                return matches!(predicate.unsigned(), Uge | Ule);
            }
        }
        false
    }

    /// A uniform word that is not in a vector register.
    pub(in crate::select) fn scalar_word(&mut self, word: Operand) -> Operand {
        if self.out.is_vector(word) { self.gather(mir::Bank::Scalar, &[word]) } else { word }
    }

    /// Sets `scc` to whether a word is not zero, if there is a better way than to compare it.
    fn test_nonzero(&mut self, word: Operand) -> bool {
        use Opcode as O;
        let has_set_scc = |last: &Inst| {
            last.dst[0] == word
                && matches!(last.opcode(), Some(O::s_and_b32 | O::s_or_b32 | O::s_xor_b32 | O::s_bfe_u32))
        };
        if self.insts.last().is_some_and(has_set_scc) {
            return true;
        }
        let Made::Alu(Alu::And, whole, Operand::Constant(bit)) = self.facts.foldable(word) else { return false };
        if bit.is_power_of_two() {
            self.emit(O::s_bitcmp1_b32, &[whole, Operand::Constant(bit.ilog2())]);
        }
        bit.is_power_of_two()
    }

    /// Picks the first of two masks if the condition in `scc` holds.
    fn select_mask(&mut self, is_opposite: bool, mut masks: [Operand; 2]) -> Operand {
        if is_opposite {
            masks.reverse();
        }
        self.emit(self.target.for_mask(Opcode::s_cselect_b32, Opcode::s_cselect_b64), &masks)
    }

    /// The condition under any negation of it, and whether there was one.
    fn without_not(&self, condition: Value) -> (Value, bool) {
        match (self.function.op(condition), self.function.operands(condition)) {
            (Op::Xor, &[inner, ones]) if self.function.const_bits(ones) == Some(1) => (inner, true),
            _ => (condition, false),
        }
    }

    /// Sets `scc` by a uniform condition. Gives whether `scc` is then its opposite.
    pub(in crate::select) fn test_in_scc(&mut self, whole: Value) -> Result<bool> {
        let (condition, is_negated) = self.without_not(whole);
        match self.scc {
            Some((held, is_opposite)) if held == whole => return Ok(is_opposite),
            Some((held, is_opposite)) if held == condition => return Ok(is_opposite != is_negated),
            _ => {}
        }
        let is_scalar = self.banks.is_scalar(condition);
        let is_test = matches!(self.function.op(condition), Op::ICmp(_) | Op::FCmp(_) | Op::Trunc);
        let is_opposite = if is_scalar && is_test && self.is_worth_redoing(condition) {
            let test = self.test(condition)?;
            self.scalar_test(test)
        } else {
            let mask = self.operand(condition)?;
            match is_scalar {
                true => self.emit(Opcode::s_cmp_lg_u32, &[mask.word(0), Operand::ZERO]),
                false => self.on_masks(Alu::And, mask, self.target.exec(), false),
            };
            false
        };
        self.scc = Some((condition, is_opposite));
        Ok(is_opposite != is_negated)
    }

    /// A mask takes one instruction to make and one to test.
    fn is_worth_redoing(&self, condition: Value) -> bool {
        let is_one_step = self.function.op(condition) == Op::Trunc
            || self.module.types.bits(self.function.ty(self.function.operand(condition, 0))) == 32;
        self.is_foldable(condition) || is_one_step
    }

    /// The mask of a condition, or with `negated` of its opposite, if that needs no instruction more: else the mask as
    /// it is. Gives the mask, and whether it is the opposite.
    pub(in crate::select) fn branch_mask(&mut self, condition: Value, negated: bool) -> Result<(Operand, bool)> {
        let (inner, is_negation) = self.without_not(condition);
        if negated && is_negation {
            return Ok((self.operand(inner)?, true));
        }
        let mask = self.operand(condition)?;
        let opposite = if negated && self.is_foldable(condition) { self.opposite_mask(mask) } else { None };
        Ok((opposite.unwrap_or(mask), opposite.is_some()))
    }

    /// Repeats the recent instruction that made a mask, with the opposite result.
    fn opposite_mask(&mut self, mask: Operand) -> Option<Operand> {
        use Opcode as O;
        let maker = self.insts.iter().rev().take(WINDOW).find(|inst| inst.dst[0] == mask)?;
        let (opcode, row) = (maker.opcode()?, maker.row()?);
        let opposite = match (opcode, row.kind) {
            (O::s_and_b32 | O::s_and_b64, _) => self.target.for_mask(O::s_nand_b32, O::s_nand_b64),
            (O::s_or_b32 | O::s_or_b64, _) => self.target.for_mask(O::s_nor_b32, O::s_nor_b64),
            (O::s_xor_b32 | O::s_xor_b64, _) => self.target.for_mask(O::s_xnor_b32, O::s_xnor_b64),
            // The table has the comparisons of one type in the order of their conditions.
            (_, Kind::Compare(condition)) if !row.implicit.contains(Implicit::WRITES_EXEC) => {
                let (number, all) = (condition as u16, if row.src[0].is_float() { 15 } else { 7 });
                let other = Opcode::from_index(opcode.index() as u16 - number + (number ^ all))?;
                let is_opposite = matches!(other.row().kind, Kind::Compare(other) if other as u16 == number ^ all);
                (is_opposite && other.row().src == row.src).then_some(other)?
            }
            _ => return None,
        };
        let is_plain = maker.src.iter().all(|source| source.fixed().is_none()) && maker.encoding != Encoding::E32;
        let inst = Inst { op: mir::Op::Machine(opposite), dst: [Operand::None; 2], ..maker.clone() };
        is_plain.then(|| self.emit_inst(inst)[0])
    }

    /// With `negates`, the second mask counts as its opposite. `scc` is left as whether any bit is set.
    fn on_masks(&mut self, op: Alu, a: Operand, b: Operand, negates: bool) -> Operand {
        use Opcode as O;
        let (narrow, wide) = match (op, negates) {
            (Alu::And, false) => (O::s_and_b32, O::s_and_b64),
            (Alu::And, true) => (O::s_and_not1_b32, O::s_and_not1_b64),
            (Alu::Or, false) => (O::s_or_b32, O::s_or_b64),
            (Alu::Or, true) => (O::s_or_not1_b32, O::s_or_not1_b64),
            (_, false) => (O::s_xor_b32, O::s_xor_b64),
            (_, true) => (O::s_xnor_b32, O::s_xnor_b64),
        };
        self.emit(self.target.for_mask(narrow, wide), &[a, b])
    }

    /// `And`, `Or` or `Xor` of two conditions.
    pub(super) fn mask_logic(&mut self, value: Value, op: Alu, left: Value, right: Value) -> Result<Operand> {
        if op == Alu::Xor
            && self.function.const_bits(right) == Some(1)
            && self.is_foldable(left)
            && let mask = self.operand(left)?
            && let Some(opposite) = self.opposite_mask(mask)
        {
            return Ok(opposite);
        }
        let (left, right) = if self.without_not(left).1 { (right, left) } else { (left, right) };
        let (right, negates) = self.without_not(right);
        let (a, b) = (self.operand(left)?, self.operand(right)?);
        let mask = self.on_masks(op, a, b, negates);
        if self.banks.is_scalar(value) {
            self.scc = Some((value, false));
        }
        Ok(mask)
    }

    pub(super) fn select_condition(
        &mut self,
        value: Value,
        [condition, if_true, if_false]: [Value; 3],
    ) -> Result<Operand> {
        match [if_true, if_false].map(|arm| self.function.const_bits(arm)) {
            [_, Some(0)] => return self.mask_logic(value, Alu::And, condition, if_true),
            [Some(1), _] => return self.mask_logic(value, Alu::Or, condition, if_false),
            _ => {}
        }
        let (taken, not_taken) = (self.operand(if_true)?, self.operand(if_false)?);
        if self.banks.is_scalar(condition) {
            let is_opposite = self.test_in_scc(condition)?;
            return Ok(self.select_mask(is_opposite, [taken, not_taken]));
        }
        let mask = self.operand(condition)?;
        if not_taken == Operand::ONES {
            return Ok(self.on_masks(Alu::Or, taken, mask, true));
        }
        let not_taken = self.on_masks(Alu::And, not_taken, mask, true);
        if taken == Operand::ZERO {
            return Ok(not_taken);
        }
        let taken = self.on_masks(Alu::And, taken, mask, false);
        Ok(self.on_masks(Alu::Or, taken, not_taken, false))
    }

    /// Selects between values of one or two words, by the first operand of `value`.
    pub(super) fn select_words(&mut self, value: Value, if_true: Pair, if_false: Pair) -> Result<Pair> {
        let condition = self.function.operand(value, 0);
        let is_scalar = self.banks.is_scalar(condition) || self.banks.is_scalar(value);
        if is_scalar
            && !self.any_vector(&[if_true[0], if_false[0]])
            && (0..2).all(|index| if_true[index] != if_false[index])
            && self.is_whole(if_true)
            && self.is_whole(if_false)
        {
            let arms = [self.join(if_true), self.join(if_false)];
            return Ok(halves(self.scalar_select(Opcode::s_cselect_b64, condition, arms)?));
        }
        let mut result = if_true;
        for (index, arms) in [[if_true[0], if_false[0]], [if_true[1], if_false[1]]].into_iter().enumerate() {
            result[index] = match arms {
                [a, b] if a == b => a,
                [Operand::Undef, only] | [only, Operand::Undef] => only,
                [a, b] if index == 1 && [a, b] == [if_true[0], if_false[0]] => result[0],
                [a, b] => {
                    let word = if is_scalar && !self.any_vector(&arms) {
                        self.scalar_select(Opcode::s_cselect_b32, condition, arms)?
                    } else {
                        let mask = self.operand(condition)?;
                        self.select_in_lanes(mask, a, b)
                    };
                    self.facts.limit(word, self.facts.bits(a) | self.facts.bits(b));
                    word
                }
            };
        }
        Ok(result)
    }

    fn scalar_select(&mut self, opcode: Opcode, condition: Value, mut arms: [Operand; 2]) -> Result<Operand> {
        if self.test_in_scc(condition)? {
            arms.reverse();
        }
        Ok(self.emit(opcode, &arms))
    }

    /// The condition that a value of this block extends, with whether it gives -1 for true.
    pub(super) fn extended_condition(&self, value: Value) -> Option<(Value, bool)> {
        let (op, &condition) = (self.function.op(value), self.function.operands(value).first()?);
        (matches!(op, Op::ZExt | Op::SExt) && self.function.ty(condition) == Type::I1 && self.is_foldable(value))
            .then_some((condition, op == Op::SExt))
    }
}
