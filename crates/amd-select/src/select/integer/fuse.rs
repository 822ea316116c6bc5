//! Instructions that do the work of two or three operations on words.

use warpwave_amd_isa::{Opcode, Type};
use warpwave_amd_mir::{Inst, Operand};

use super::words::{Alu, Field, Made, low_bits};
use crate::select::Selector;
use crate::select::emit::is_inline;

/// The instruction for `outer(inner(a, b), c)`.
fn three_operand(outer: Alu, inner: Alu) -> Option<Opcode> {
    use Alu::*;
    Some(match (outer, inner) {
        (Add, Add) => Opcode::v_add3_u32,
        (Add, Shl) => Opcode::v_lshl_add_u32,
        (Add, Xor) => Opcode::v_xad_u32,
        (Add, UMul24) => Opcode::v_mad_u32_u24,
        (Add, SMul24) => Opcode::v_mad_i32_i24,
        (Shl, Add) => Opcode::v_add_lshl_u32,
        (Or, Shl) => Opcode::v_lshl_or_b32,
        (Or, And) => Opcode::v_and_or_b32,
        (Or, Or) => Opcode::v_or3_b32,
        (Xor, Xor) => Opcode::v_xor3_b32,
        (UMin, UMin) => Opcode::v_min3_u32,
        (UMax, UMax) => Opcode::v_max3_u32,
        (SMin, SMin) => Opcode::v_min3_i32,
        (SMax, SMax) => Opcode::v_max3_i32,
        (UMin, UMax) => Opcode::v_maxmin_u32,
        (UMax, UMin) => Opcode::v_minmax_u32,
        (SMin, SMax) => Opcode::v_maxmin_i32,
        (SMax, SMin) => Opcode::v_minmax_i32,
        _ => return None,
    })
}

/// The instruction for `outer(inner(x, first), second)`, if that keeps `x` between the constants.
fn median(outer: Alu, inner: Alu, first: u32, second: u32) -> Option<Opcode> {
    match (outer, inner) {
        (Alu::UMin, Alu::UMax) if first <= second => Some(Opcode::v_med3_u32),
        (Alu::UMax, Alu::UMin) if first >= second => Some(Opcode::v_med3_u32),
        (Alu::SMin, Alu::SMax) if first as i32 <= second as i32 => Some(Opcode::v_med3_i32),
        (Alu::SMax, Alu::SMin) if first as i32 >= second as i32 => Some(Opcode::v_med3_i32),
        _ => None,
    }
}

const SHIFT_AND_ADD: [Opcode; 4] =
    [Opcode::s_lshl1_add_u32, Opcode::s_lshl2_add_u32, Opcode::s_lshl3_add_u32, Opcode::s_lshl4_add_u32];

impl Selector<'_> {
    /// An operation together with what made its operands, if one instruction does that.
    pub(super) fn fuse_words(&mut self, op: Alu, a: Operand, b: Operand) -> Option<Operand> {
        if let Some(field) = b.constant().and_then(|constant| self.completed_field(op, a, constant)) {
            return Some(self.take_field(field));
        }
        let orders = &[(a, b), (b, a)][..if op.commutes() { 2 } else { 1 }];
        if !self.any_vector(&[a, b]) {
            return orders.iter().find_map(|&(inner, other)| self.fuse_scalar(op, inner, other));
        }
        if let Some(result) = orders.iter().find_map(|&(inner, other)| self.fuse_both(op, inner, other)) {
            return Some(result);
        }
        if op == Alu::Or
            && let Some(result) = self.permute(a, b)
        {
            return Some(result);
        }
        orders.iter().find_map(|&(inner, other)| self.fuse_vector(op, inner, other))
    }

    /// The field that a mask or a shift completes.
    fn completed_field(&self, op: Alu, a: Operand, constant: u32) -> Option<Field> {
        let field = |word, offset: u32, width: u32| {
            Some(Field { word, offset: offset as u8, width: width as u8, signed: op == Alu::AShr })
        };
        let is_low = |mask: u32| mask != 0 && mask == low_bits(mask.count_ones());
        match (op, self.facts.made(a)) {
            (Alu::And, made) if is_low(constant) && constant.count_ones() <= self.as_field(made)?.width.into() => {
                field(a, 0, constant.count_ones())
            }
            (Alu::LShr | Alu::AShr, Made::Alu(Alu::Shl, word, Operand::Constant(by))) if by <= constant => {
                field(word, constant - by, 32 - constant)
            }
            (Alu::LShr, Made::Alu(Alu::And, word, Operand::Constant(mask))) if is_low(mask >> constant) => {
                field(word, constant, (mask >> constant).count_ones())
            }
            (Alu::LShr, Made::Field(inner)) if !inner.signed && constant < inner.width.into() => {
                field(a, constant, u32::from(inner.width) - constant)
            }
            _ => None,
        }
    }

    fn fuse_scalar(&mut self, op: Alu, inner: Operand, other: Operand) -> Option<Operand> {
        let Made::Alu(made, a, b) = self.facts.foldable(inner) else { return None };
        let (opcode, sources) = match (op, made, b, other) {
            (Alu::Add, Alu::Shl, Operand::Constant(by @ 1..=4), _) => (SHIFT_AND_ADD[by as usize - 1], [a, other]),
            (Alu::And, Alu::Xor, Operand::ONES, _) => (Opcode::s_and_not1_b32, [other, a]),
            (Alu::Or, Alu::Xor, Operand::ONES, _) => (Opcode::s_or_not1_b32, [other, a]),
            (Alu::Xor, Alu::Xor, Operand::ONES, _) => (Opcode::s_xnor_b32, [other, a]),
            (Alu::Xor, Alu::And, _, Operand::ONES) => (Opcode::s_nand_b32, [a, b]),
            (Alu::Xor, Alu::Or, _, Operand::ONES) => (Opcode::s_nor_b32, [a, b]),
            (Alu::Xor, Alu::Xor, _, Operand::ONES) => (Opcode::s_xnor_b32, [a, b]),
            _ => return None,
        };
        Some(self.emit(opcode, &sources))
    }

    /// The patterns that replace three instructions: funnel shifts, and the merging of two words by a mask.
    fn fuse_both(&mut self, op: Alu, left: Operand, right: Operand) -> Option<Operand> {
        let Made::Alu(made, a, b) = self.facts.foldable(left) else { return None };
        match (op, made, self.facts.foldable(right)) {
            (Alu::Or, Alu::Shl, Made::Alu(Alu::LShr, low, Operand::Constant(by)))
                if b == Operand::Constant(32 - by) =>
            {
                self.try_emit(Opcode::v_alignbit_b32, [a, low, Operand::Constant(by)])
            }
            (Alu::Or, Alu::And, Made::Alu(Alu::And, c, d)) => {
                let is_opposite = |mask: Operand, other: Operand| match (mask, other) {
                    (Operand::Constant(mask), Operand::Constant(other)) => mask == !other,
                    _ => self.facts.made(other) == Made::Alu(Alu::Xor, mask, Operand::ONES),
                };
                let choices = [[b, a, d, c], [b, a, c, d], [a, b, d, c], [a, b, c, d]];
                let [mask, set, _, clear] = choices.into_iter().find(|choice| is_opposite(choice[0], choice[2]))?;
                self.try_emit(Opcode::v_bfi_b32, [mask, set, clear])
            }
            (Alu::Xor, Alu::And, _) => {
                let sources = [(a, b), (b, a)].into_iter().find_map(|(both, mask)| match self.facts.made(both) {
                    Made::Alu(Alu::Xor, x, y) if x == right || y == right => {
                        Some([mask, if x == right { y } else { x }, right])
                    }
                    _ => None,
                });
                self.try_emit(Opcode::v_bfi_b32, sources?)
            }
            _ => None,
        }
    }

    fn fuse_vector(&mut self, op: Alu, inner: Operand, other: Operand) -> Option<Operand> {
        if !self.out.is_vector(inner) {
            return None;
        }
        let (made, a, b) = match (op, self.facts.foldable(inner), other) {
            (Alu::Mul, _, Operand::Constant(factor)) if factor.wrapping_sub(1).is_power_of_two() => {
                return self.try_emit(Opcode::v_lshl_add_u32, [inner, Operand::Constant(factor.ilog2()), inner]);
            }
            (Alu::Add, Made::CountOnes(word), _) => return Some(self.emit(Opcode::v_bcnt_u32_b32, &[word, other])),
            (_, Made::Alu(made, a, b), _) => (made, a, b),
            (_, Made::Field(Field { word, offset: 0, width, signed: false }), _) => {
                (Alu::And, word, Operand::Constant(low_bits(width.into())))
            }
            _ => return None,
        };
        let is_disjoint = self.facts.bits(inner) & self.facts.bits(other) == 0;
        match (op, made, b, other) {
            (Alu::And, Alu::Xor, Operand::ONES, _) => self.try_emit(Opcode::v_bfi_b32, [a, Operand::ZERO, other]),
            (Alu::Or, Alu::Xor, Operand::ONES, _) => self.try_emit(Opcode::v_bfi_b32, [a, other, Operand::ONES]),
            (Alu::Xor, Alu::Xor, Operand::ONES, c) | (Alu::Xor, Alu::Xor, c, Operand::ONES) => {
                self.has(Opcode::v_xnor_b32).then(|| self.emit(Opcode::v_xnor_b32, &[a, c]))
            }
            (Alu::Add, Alu::Mul, ..) if self.fits_bus(&[a, b, other]) => {
                let addend = if is_inline(other, Type::U32) { other } else { self.join([other, Operand::Undef]) };
                Some(self.multiply_add(a, b, addend, false)[0])
            }
            (_, _, Operand::Constant(x), Operand::Constant(y)) if let Some(opcode) = median(op, made, x, y) => {
                self.try_emit(opcode, [a, b, other])
            }
            _ => {
                // Without common bits, these three are the same operation.
                let is_sum = is_disjoint && matches!(op, Alu::Add | Alu::Or | Alu::Xor);
                let equals = [op, Alu::Add, Alu::Or];
                let opcode = equals[..if is_sum { 3 } else { 1 }].iter().find_map(|&op| three_operand(op, made));
                let fused = opcode.and_then(|opcode| self.try_emit(opcode, [a, b, other]));
                fused.or_else(|| self.fuse_logic([made, op], [a, b, other]))
            }
        }
    }

    /// Any two bitwise operations, by their truth table.
    fn fuse_logic(&mut self, ops: [Alu; 2], sources: [Operand; 3]) -> Option<Operand> {
        let apply = |table: i32, (op, column): (Alu, i32)| match op {
            Alu::And => Some(table & column),
            Alu::Or => Some(table | column),
            Alu::Xor => Some(table ^ column),
            _ => None,
        };
        let mut inst = Inst::machine(Opcode::v_bitop3_b32, &[], &sources);
        inst.modifiers.offset = ops.into_iter().zip([0xcc, 0xaa]).try_fold(0xf0, apply)?;
        (self.has(Opcode::v_bitop3_b32) && self.fits_bus(&sources)).then(|| self.emit_inst(inst)[0])
    }

    /// Whether one vector instruction can read all these words, with none copied to a vector register.
    pub(super) fn fits_bus(&self, words: &[Operand]) -> bool {
        let is_on_bus = |&(index, &word): &(usize, &Operand)| {
            !self.out.is_vector(word) && !is_inline(word, Type::U32) && !words[..index].contains(&word)
        };
        words.iter().enumerate().filter(is_on_bus).count() <= self.target.hardware.constant_bus as usize
    }

    fn try_emit(&mut self, opcode: Opcode, sources: [Operand; 3]) -> Option<Operand> {
        (self.has(opcode) && self.fits_bus(&sources)).then(|| self.emit(opcode, &sources))
    }
}
