//! Arithmetic on pairs of words, the low one first.

use warpwave_amd_isa::{Generation, Opcode, Type};
use warpwave_amd_mir::{Bank, Inst, Operand};

use super::words::{Alu, Made};
use crate::select::Selector;
use crate::select::emit::is_inline;

pub(super) type Pair = [Operand; 2];

pub(super) const ZEROS: Pair = [Operand::ZERO; 2];

pub(super) fn halves(operand: Operand) -> Pair {
    [operand.word(0), operand.word(1)]
}

/// What a sum takes in below its lowest bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Carry {
    None,
    Scc,
    Mask(Operand),
}

impl Selector<'_> {
    /// Whether two words can be one operand without any copy.
    pub(super) fn is_whole(&self, pair: Pair) -> bool {
        match pair {
            [Operand::Constant(_), high] => high == pair[0].word(1) && is_inline(pair[0], Type::U64),
            _ => self.out.bank_of(pair[0]).is_some_and(|bank| self.as_tuple(bank, &pair).is_some()),
        }
    }

    /// Whether a pair is a 32-bit number, and then whether a signed one.
    fn extension(&self, pair: Pair) -> Option<bool> {
        if pair[1] == Operand::ZERO { Some(false) } else { self.facts.is_sign_extended(pair).then_some(true) }
    }

    fn emit_wide(&mut self, opcode: Opcode, sources: &[Operand]) -> Pair {
        halves(self.emit(opcode, sources))
    }

    /// Adds or subtracts one or two words with a chain of carries. Gives the words, and the carry out.
    pub(super) fn carry_chain(&mut self, op: Alu, a: &[Operand], b: &[Operand], mut carry: Carry) -> (Operand, Carry) {
        use Opcode as O;
        let is_vector = self.any_vector(a) || self.any_vector(b) || matches!(carry, Carry::Mask(_));
        let result =
            Operand::from(self.out.new_regs(if is_vector { Bank::Vector } else { Bank::Scalar }, a.len() as u8));
        for (index, (&a, &b)) in (0..).zip(a.iter().zip(b)) {
            let (opcodes, mask) = match carry {
                Carry::None if is_vector => ([O::v_add_co_u32, O::v_sub_co_u32], Operand::None),
                Carry::Mask(mask) => ([O::v_add_co_ci_u32, O::v_sub_co_ci_u32], mask),
                Carry::None => ([O::s_add_u32, O::s_sub_u32], Operand::None),
                Carry::Scc => ([O::s_addc_u32, O::s_subb_u32], Operand::None),
            };
            let inst = Inst::machine(opcodes[usize::from(op == Alu::Sub)], &[result.word(index)], &[a, b, mask]);
            let [_, out] = self.emit_inst(inst);
            carry = if is_vector { Carry::Mask(out) } else { Carry::Scc };
        }
        (result, carry)
    }

    pub(in crate::select) fn add_wide(&mut self, a: Pair, b: Pair) -> Pair {
        let (a_bits, b_bits) = (self.facts.bits(a[0]), self.facts.bits(b[0]));
        if a_bits.checked_add(b_bits).is_some() {
            return [0, 1].map(|index| self.alu(Alu::Add, a[index], b[index]));
        }
        if let (Operand::Constant(x), Operand::Constant(y)) = (a[0], b[0]) {
            let high = self.alu(Alu::Add, a[1], b[1]);
            return [Operand::Constant(x.wrapping_add(y)), self.alu_constant(Alu::Add, high, 1)];
        }
        if self.any_vector(&[a[0], a[1], b[0], b[1]]) {
            let one_step = [(b, a), (a, b)].into_iter().find_map(|(offset, base)| self.add_shifted(base, offset, 0));
            if let Some(sum) = one_step {
                return sum;
            }
        }
        self.in_one_scalar_step(Opcode::s_add_nc_u64, a, b)
            .unwrap_or_else(|| halves(self.carry_chain(Alu::Add, &a, &b, Carry::None).0))
    }

    /// A scalar operation on 64 bits, if the processor has it and the operands need no copies.
    fn in_one_scalar_step(&mut self, opcode: Opcode, a: Pair, b: Pair) -> Option<Pair> {
        // Words that were just made for it can be made in its registers.
        let is_new =
            |pair: Pair| pair[0] != pair[1] && pair.iter().all(|&word| self.facts.foldable(word) != Made::Otherwise);
        let is_ready = |pair| {
            self.is_whole(pair) || is_new(pair) || matches!(pair, [Operand::Constant(..0x8000_0000), Operand::ZERO])
        };
        let applies = self.has(opcode) && !self.any_vector(&[a[0], a[1], b[0], b[1]]);
        // A product is worth two copies.
        (applies && (opcode == Opcode::s_mul_u64 || is_ready(a) && is_ready(b))).then(|| {
            let sources = [self.join(a), self.join(b)];
            self.emit_wide(opcode, &sources)
        })
    }

    /// `base + (offset << by)` in vector registers, if one instruction does it.
    pub(super) fn add_shifted(&mut self, base: Pair, offset: Pair, by: u32) -> Option<Pair> {
        let can_shift = by <= 4 && self.has(Opcode::v_lshl_add_u64);
        let is_cheap = by > 0 || self.is_whole(base);
        if let Some(signed) = self.extension(offset)
            && self.out.is_vector(offset[0])
            && (by < 31 && is_cheap && !(can_shift && self.is_whole(offset)))
        {
            let base = self.join(base);
            return Some(self.multiply_add(offset[0], Operand::Constant(1 << by), base, signed));
        }
        // A narrow base is better off as the offset.
        let is_better_swapped = by == 0 && self.extension(base).is_some() && self.out.is_vector(base[0]);
        if !can_shift || is_better_swapped && self.is_whole(offset) && !self.is_whole(base) {
            return None;
        }
        let sources = [self.join(offset), Operand::Constant(by), self.join(base)];
        Some(self.emit_wide(Opcode::v_lshl_add_u64, &sources))
    }

    pub(super) fn subtract_wide(&mut self, a: Pair, b: Pair) -> Pair {
        if b[0] == Operand::ZERO {
            return [a[0], self.alu(Alu::Sub, a[1], b[1])];
        }
        self.in_one_scalar_step(Opcode::s_sub_nc_u64, a, b)
            .unwrap_or_else(|| halves(self.carry_chain(Alu::Sub, &a, &b, Carry::None).0))
    }

    /// The whole product of two words plus a 64-bit operand, in vector registers.
    pub(super) fn multiply_add(&mut self, a: Operand, b: Operand, addend: Operand, signed: bool) -> Pair {
        let opcode = if signed { Opcode::v_mad_i64_i32 } else { Opcode::v_mad_u64_u32 };
        let carry = if self.target.isa.generation() > Generation::Gfx9 { Operand::Null } else { Operand::None };
        halves(self.emit_inst(Inst::machine(opcode, &[Operand::None, carry], &[a, b, addend]))[0])
    }

    fn full_product(&mut self, a: Operand, b: Operand, addend: Pair, signed: bool) -> Pair {
        let fits_word = !signed && self.facts.bits(a).checked_mul(self.facts.bits(b)).is_some();
        if self.any_vector(&[a, b]) && !(fits_word && (addend == ZEROS || a == Operand::ZERO || b == Operand::ZERO)) {
            let addend = self.join(addend);
            return self.multiply_add(a, b, addend, signed);
        }
        let product = [Alu::Mul, if signed { Alu::SMulHigh } else { Alu::UMulHigh }].map(|op| self.alu(op, a, b));
        self.add_wide(product, addend)
    }

    /// `a * b + addend`
    pub(super) fn multiply_wide(&mut self, a: Pair, b: Pair, addend: Pair) -> Pair {
        if (a[1], b[1]) != (Operand::ZERO, Operand::ZERO)
            && [a, b].iter().all(|&pair| self.facts.is_sign_extended(pair))
        {
            return self.full_product(a[0], b[0], addend, true);
        }
        if (a[1], b[1]) != (Operand::ZERO, Operand::ZERO)
            && let Some(product) = self.in_one_scalar_step(Opcode::s_mul_u64, a, b)
        {
            return self.add_wide(product, addend);
        }
        let [low, high] = self.full_product(a[0], b[0], addend, false);
        let crossed = [(a[0], b[1]), (a[1], b[0])].map(|(x, y)| self.alu(Alu::Mul, x, y));
        // Three operands are added at once, which is cheaper than more wide products.
        crossed.iter().for_each(|&word| self.facts.share(word));
        let high = self.alu(Alu::Add, high, crossed[0]);
        [low, self.alu(Alu::Add, high, crossed[1])]
    }

    /// The upper half of the 128-bit product.
    pub(super) fn multiply_high_wide(&mut self, a: Pair, b: Pair, signed: bool) -> Pair {
        let lowest = self.alu(Alu::UMulHigh, a[0], b[0]);
        let first = self.full_product(a[1], b[0], [lowest, Operand::ZERO], false);
        let second = self.full_product(a[0], b[1], [first[0], Operand::ZERO], false);
        let carried = self.add_wide([first[1], Operand::ZERO], [second[1], Operand::ZERO]);
        let mut high = self.full_product(a[1], b[1], carried, false);
        for (negative, other) in [(a, b), (b, a)].into_iter().filter(|_| signed) {
            let sign = self.alu_constant(Alu::AShr, negative[1], 31);
            let excess = other.map(|word| self.alu(Alu::And, sign, word));
            high = self.subtract_wide(high, excess);
        }
        high
    }

    pub(super) fn logic_wide(&mut self, op: Alu, a: Pair, b: Pair) -> Pair {
        let is_trivial = |word: Operand| word == Operand::ZERO || word == Operand::ONES && op != Alu::Xor;
        if self.any_vector(&[a[0], b[0]]) || !self.is_whole(a) || !self.is_whole(b) || is_trivial(b[1]) {
            return [0, 1].map(|index| self.alu(op, a[index], b[index]));
        }
        let opcode = match op {
            Alu::And => Opcode::s_and_b64,
            Alu::Or => Opcode::s_or_b64,
            _ => Opcode::s_xor_b64,
        };
        let sources = [self.join(a), self.join(b)];
        self.emit_wide(opcode, &sources)
    }

    /// With `only_low`, the high word of the result will not be used.
    pub(super) fn shift_wide(&mut self, op: Alu, a: Pair, amount: Operand, only_low: bool) -> Pair {
        let amount = self.shift_amount(amount, 63);
        if let Some(result) = amount.constant().and_then(|by| self.shift_words(op, a, by, only_low)) {
            return result;
        }
        let (scalar, vector) = match op {
            Alu::Shl => (Opcode::s_lshl_b64, Opcode::v_lshlrev_b64),
            Alu::LShr => (Opcode::s_lshr_b64, Opcode::v_lshrrev_b64),
            _ => (Opcode::s_ashr_i64, Opcode::v_ashrrev_i64),
        };
        let whole = self.join(a);
        match self.any_vector(&[whole, amount]) {
            true => self.emit_wide(vector, &[amount, whole]),
            false => self.emit_wide(scalar, &[whole, amount]),
        }
    }

    /// A shift by a constant, if that is no dearer word by word.
    fn shift_words(&mut self, op: Alu, a: Pair, by: u32, only_low: bool) -> Option<Pair> {
        let [low, high] = a;
        Some(match (op, by, self.extension(a)) {
            (_, 0, _) => a,
            (Alu::Shl, 32.., _) => [Operand::ZERO, self.alu_constant(op, low, by - 32)],
            (Alu::LShr, 32.., _) => [self.alu_constant(op, high, by - 32), Operand::ZERO],
            (_, 32.., _) => [by - 32, 31].map(|by| self.alu_constant(op, high, by)),
            (Alu::Shl, _, Some(signed)) => {
                let down = if signed { Alu::AShr } else { Alu::LShr };
                [self.alu_constant(op, low, by), self.alu_constant(down, low, 32 - by)]
            }
            (_, _, Some(false)) => [self.alu_constant(Alu::LShr, low, by), high],
            (Alu::AShr, _, Some(true)) => [self.alu_constant(op, low, by), high],
            (Alu::AShr | Alu::LShr, ..) if low == Operand::ZERO => {
                [self.alu_constant(Alu::Shl, high, 32 - by), self.alu_constant(op, high, by)]
            }
            _ if !self.any_vector(&a) || self.is_whole(a) && !only_low => return None,
            (Alu::Shl, ..) => [self.alu_constant(op, low, by), self.funnel_right(a, Operand::Constant(32 - by))],
            _ => [self.funnel_right(a, Operand::Constant(by)), self.alu_constant(op, high, by)],
        })
    }

    /// The low word of a pair that is shifted right by five bits of `amount`.
    pub(super) fn funnel_right(&mut self, pair: Pair, amount: Operand) -> Operand {
        if self.any_vector(&[pair[0], pair[1], amount]) {
            let amount = self.shift_amount(amount, 31);
            return self.emit(Opcode::v_alignbit_b32, &[pair[1], pair[0], amount]);
        }
        let sources = [self.join(pair), self.alu_constant(Alu::And, amount, 31)];
        self.emit(Opcode::s_lshr_b64, &sources).word(0)
    }
}
