//! Arithmetic on single words. The scalar unit does it if no operand is in a vector register.
//!
//! Each result is remembered with how it was made and which of its bits can be set. Patterns match on that, so they serve
//! integers of every width, and the halves of wide ones.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Inst, Operand};

use crate::select::Selector;

macro_rules! operations {
    ($($(#[$meta:meta])* $name:ident $scalar:ident $vector:ident,)*) => {
        /// An operation on two words. A shift has its amount second, and reads five bits of it.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(in crate::select) enum Alu { $($(#[$meta])* $name,)* }

        impl Alu {
            fn opcodes(self) -> (Opcode, Opcode) {
                match self { $(Self::$name => (Opcode::$scalar, Opcode::$vector),)* }
            }
        }
    };
}

operations! {
    Add s_add_i32 v_add_nc_u32,
    Sub s_sub_i32 v_sub_nc_u32,
    Mul s_mul_i32 v_mul_lo_u32,
    /// For factors that fit in 24 bits, or when no more than 24 bits of the product matter.
    UMul24 s_mul_i32 v_mul_u32_u24,
    SMul24 s_mul_i32 v_mul_i32_i24,
    UMulHigh s_mul_hi_u32 v_mul_hi_u32,
    SMulHigh s_mul_hi_i32 v_mul_hi_i32,
    And s_and_b32 v_and_b32,
    Or s_or_b32 v_or_b32,
    Xor s_xor_b32 v_xor_b32,
    Shl s_lshl_b32 v_lshlrev_b32,
    LShr s_lshr_b32 v_lshrrev_b32,
    AShr s_ashr_i32 v_ashrrev_i32,
    UMin s_min_u32 v_min_u32,
    UMax s_max_u32 v_max_u32,
    SMin s_min_i32 v_min_i32,
    SMax s_max_i32 v_max_i32,
}

impl Alu {
    pub(super) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    pub(super) fn commutes(self) -> bool {
        self != Self::Sub && !self.is_shift()
    }

    fn evaluate(self, a: u32, b: u32) -> u32 {
        let (x, y) = (a as i32, b as i32);
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul | Self::UMul24 | Self::SMul24 => a.wrapping_mul(b),
            Self::UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Self::SMulHigh => ((i64::from(x) * i64::from(y)) >> 32) as u32,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::LShr => a.wrapping_shr(b),
            Self::AShr => x.wrapping_shr(b) as u32,
            Self::UMin => a.min(b),
            Self::UMax => a.max(b),
            Self::SMin => x.min(y) as u32,
            Self::SMax => x.max(y) as u32,
        }
    }

    /// The bits that the result can have, from those of the operands.
    fn bits(self, a: u32, b: u32, is_constant: bool) -> u32 {
        let up_to = |bound: Option<u32>| bound.map_or(u32::MAX, |bound| low_bits(32 - bound.leading_zeros()));
        match self {
            Self::Add => up_to(a.checked_add(b)) & !low_bits((a | b).trailing_zeros()),
            Self::Mul | Self::UMul24 => up_to(a.checked_mul(b)),
            Self::And => a & b,
            Self::Or | Self::Xor | Self::UMax | Self::SMin | Self::SMax => a | b,
            _ if self.is_shift() && is_constant => self.evaluate(a, b),
            Self::LShr => up_to(Some(a)),
            Self::UMin => up_to(Some(a.min(b))),
            _ => u32::MAX,
        }
    }
}

pub(super) fn low_bits(count: u32) -> u32 {
    u32::MAX.unbounded_shr(32 - count.min(32))
}

/// Some adjacent bits of a word, extended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::select) struct Field {
    pub word: Operand,
    pub offset: u8,
    pub width: u8,
    pub signed: bool,
}

/// How a word was made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Made {
    Otherwise,
    Alu(Alu, Operand, Operand),
    /// The operation on the low halves alone.
    Half(Alu, Operand, Operand),
    Field(Field),
    /// The bytes of one word, by a selector of `v_perm_b32`.
    Bytes(Operand, u32),
    CountOnes(Operand),
    /// A mask of whether a word, in which only one bit can be set, is not zero.
    Bit(Operand),
}

#[derive(Clone, Copy)]
struct Fact {
    made: Made,
    /// The bits that can be set.
    bits: u32,
    is_shared: bool,
}

const UNKNOWN: Fact = Fact { made: Made::Otherwise, bits: u32::MAX, is_shared: false };

pub(in crate::select) struct Facts {
    by_register: Vec<Fact>,
    /// The first register that the current block has made.
    pub block_start: usize,
}

impl Facts {
    pub fn with_capacity(registers: usize) -> Self {
        Self { by_register: Vec::with_capacity(registers), block_start: 0 }
    }

    #[inline]
    fn get(&self, word: Operand) -> &Fact {
        word.regs().and_then(|regs| self.by_register.get(regs.first().index())).unwrap_or(&UNKNOWN)
    }

    #[inline]
    fn get_mut(&mut self, word: Operand) -> Option<&mut Fact> {
        let index = word.regs()?.first().index();
        if index >= self.by_register.len() {
            self.by_register.resize(index + 32, UNKNOWN);
        }
        self.by_register.get_mut(index)
    }

    /// The bits of a word that can be set.
    #[inline]
    pub fn bits(&self, word: Operand) -> u32 {
        word.constant().unwrap_or_else(|| self.get(word).bits)
    }

    /// Records that only these bits of a word can be set.
    #[inline]
    pub fn limit(&mut self, word: Operand, bits: u32) {
        if bits != u32::MAX
            && let Some(fact) = self.get_mut(word)
        {
            fact.bits &= bits;
        }
    }

    #[inline]
    pub(super) fn record(&mut self, word: Operand, made: Made, bits: u32) -> Operand {
        if let Some(fact) = self.get_mut(word) {
            *fact = Fact { made, bits, is_shared: false };
        }
        word
    }

    /// Records that a word is the extension of its lowest bits.
    pub fn extended(&mut self, word: Operand, width: u8, signed: bool) {
        if signed {
            self.record(word, Made::Field(Field { word, offset: 0, width, signed }), u32::MAX);
        } else {
            self.limit(word, low_bits(width.into()));
        }
    }

    /// Records that a word has several users, so that folding it into one saves nothing.
    #[inline]
    pub fn share(&mut self, word: Operand) {
        if self.get(word).made != Made::Otherwise
            && let Some(fact) = self.get_mut(word)
        {
            fact.is_shared = true;
        }
    }

    /// How a word of this block was made. Reading past an earlier one would keep its operands live.
    #[inline]
    pub(super) fn made(&self, word: Operand) -> Made {
        let is_here = word.regs().is_some_and(|regs| regs.first().index() >= self.block_start);
        if is_here { self.get(word).made } else { Made::Otherwise }
    }

    /// As `made`, for a word with no other user.
    #[inline]
    pub(super) fn foldable(&self, word: Operand) -> Made {
        if self.get(word).is_shared { Made::Otherwise } else { self.made(word) }
    }

    /// Whether two words are a signed 32-bit number.
    pub(super) fn is_sign_extended(&self, [low, high]: [Operand; 2]) -> bool {
        match (low, high) {
            (Operand::Constant(_), _) => high == low.word(1),
            (_, Operand::ZERO) => self.bits(low) >> 31 == 0,
            _ => self.get(high).made == Made::Alu(Alu::AShr, low, Operand::Constant(31)),
        }
    }
}

impl Selector<'_> {
    #[inline]
    pub(super) fn any_vector(&self, words: &[Operand]) -> bool {
        words.iter().any(|&word| self.out.is_vector(word))
    }

    /// The cheapest instructions for an operation on words. They may overwrite `scc`.
    pub(in crate::select) fn alu(&mut self, op: Alu, left: Operand, right: Operand) -> Operand {
        let [mut a, mut b] = [left, right].map(|word| if word == Operand::Undef { Operand::ZERO } else { word });
        match (a, b) {
            (Operand::Constant(a), Operand::Constant(b)) => return Operand::Constant(op.evaluate(a, b)),
            (Operand::Constant(_), _) if op.commutes() => (a, b) = (b, a),
            _ if op.is_shift() => b = self.shift_amount(b, 31),
            _ => {}
        }
        let (a_bits, b_bits) = (self.facts.bits(a), self.facts.bits(b));
        let bits = op.bits(a_bits, b_bits, b.constant().is_some());
        let op = match (op, b) {
            _ if bits == 0 => return Operand::ZERO,
            (Alu::Add | Alu::Sub | Alu::Or | Alu::Xor | Alu::Shl | Alu::LShr | Alu::AShr, Operand::ZERO) => return a,
            (Alu::SMul24 | Alu::UMulHigh | Alu::SMulHigh, Operand::ZERO) | (Alu::Or, Operand::ONES) => return b,
            (Alu::And, Operand::Constant(mask)) if a_bits & !mask == 0 => return a,
            (Alu::UMulHigh, _) if a_bits.checked_mul(b_bits).is_some() => return Operand::ZERO,
            (Alu::Mul | Alu::UMul24, Operand::Constant(factor)) if factor.is_power_of_two() => {
                return self.alu_constant(Alu::Shl, a, factor.ilog2());
            }
            (Alu::Mul | Alu::SMul24, Operand::ONES) => return self.alu(Alu::Sub, Operand::ZERO, a),
            (Alu::Mul, _) if (a_bits | b_bits) >> 24 == 0 => Alu::UMul24,
            (Alu::AShr, _) if a_bits >> 31 == 0 => return self.alu(Alu::LShr, a, b),
            _ => op,
        };
        if let Some(result) = self.fuse_words(op, a, b) {
            self.facts.limit(result, bits);
            return result;
        }
        let (scalar, vector) = op.opcodes();
        let is_vector = self.any_vector(&[a, b]);
        let result = match (op, b) {
            (Alu::Xor, Operand::ONES) => self.emit(if is_vector { Opcode::v_not_b32 } else { Opcode::s_not_b32 }, &[a]),
            _ if !is_vector => self.emit(scalar, &[a, b]),
            _ => self.emit_on_fields(Inst::machine(vector, &[], &if op.is_shift() { [b, a] } else { [a, b] })),
        };
        self.facts.record(result, Made::Alu(op, a, b), bits)
    }

    pub(in crate::select) fn alu_constant(&mut self, op: Alu, left: Operand, right: u32) -> Operand {
        self.alu(op, left, Operand::Constant(right))
    }

    /// The word that extends a signed one, made so that wide operations can tell.
    pub(in crate::select) fn sign_word(&mut self, word: Operand) -> Operand {
        self.facts.share(word);
        let sign = self.alu_constant(Alu::AShr, word, 31);
        self.facts.record(sign, Made::Alu(Alu::AShr, word, Operand::Constant(31)), u32::MAX)
    }

    /// A word that has the same bits as `amount` among those that a shift reads.
    pub(super) fn shift_amount(&self, amount: Operand, read: u32) -> Operand {
        match (amount, self.facts.made(amount)) {
            (Operand::Constant(bits), _) => Operand::Constant(bits & read),
            (_, Made::Alu(Alu::And, whole, Operand::Constant(mask))) if mask & read == read => whole,
            _ => amount,
        }
    }

    /// The field that a word is, if one instruction of this block has made it so.
    pub(super) fn as_field(&self, made: Made) -> Option<Field> {
        let field =
            |word, offset: u32, width: u32, signed| Field { word, offset: offset as u8, width: width as u8, signed };
        match made {
            Made::Field(field) => Some(field),
            Made::Alu(op @ (Alu::LShr | Alu::AShr), word, Operand::Constant(by)) => {
                Some(field(word, by, 32 - by, op == Alu::AShr))
            }
            Made::Alu(Alu::And, word, Operand::Constant(mask)) if mask == low_bits(mask.count_ones()) => {
                Some(field(word, 0, mask.count_ones(), false))
            }
            _ => None,
        }
    }

    pub(in crate::select) fn field_of(&self, word: Operand) -> Option<Field> {
        self.as_field(self.facts.made(word))
    }

    /// The operation, the word and the constant, if a word with no other user is made of those.
    pub(in crate::select) fn made_with_constant(&self, word: Operand) -> Option<(Alu, Operand, u32)> {
        let Made::Alu(op, left, Operand::Constant(right)) = self.facts.foldable(word) else { return None };
        Some((op, left, right))
    }

    /// Extends the lowest `width` bits of a word.
    pub(in crate::select) fn extend(&mut self, word: Operand, width: u8, signed: bool) -> Operand {
        self.take_field(Field { word, offset: 0, width, signed })
    }

    pub(super) fn take_field(&mut self, mut field: Field) -> Operand {
        if let Some(inner) = self.as_field(self.facts.made(field.word)) {
            if field.offset == 0 && inner.width <= field.width && inner.signed && field.signed {
                return field.word;
            }
            let is_needed =
                field.offset > 0 || field.signed || self.facts.bits(field.word) > low_bits(field.width.into());
            if is_needed && field.offset + field.width <= inner.width {
                (field.word, field.offset) = (inner.word, inner.offset + field.offset);
            }
        }
        let (word, offset, width) = (field.word, u32::from(field.offset), u32::from(field.width));
        let bits = self.facts.bits(word) >> offset & low_bits(width);
        field.signed &= bits >> (width - 1) != 0;
        let [at, count] = [offset, width].map(Operand::Constant);
        let (opcode, sources): (_, &[Operand]) = match (self.out.is_vector(word), field.signed) {
            (_, signed) if matches!(word, Operand::Constant(_) | Operand::Undef) => {
                let raised = self.alu_constant(Alu::Shl, word, 32 - offset - width);
                return self.alu_constant(if signed { Alu::AShr } else { Alu::LShr }, raised, 32 - width);
            }
            (_, false) if bits == 0 => return Operand::ZERO,
            (_, false) if offset == 0 && bits == self.facts.bits(word) => return word,
            (true, false) if offset == 0 => (Opcode::v_and_b32, &[Operand::Constant(low_bits(width)), word]),
            (true, false) if offset + width == 32 => (Opcode::v_lshrrev_b32, &[at, word]),
            (true, true) if offset + width == 32 => (Opcode::v_ashrrev_i32, &[at, word]),
            (true, false) => (Opcode::v_bfe_u32, &[word, at, count]),
            (true, true) => (Opcode::v_bfe_i32, &[word, at, count]),
            (false, true) if (offset, width) == (0, 8) => (Opcode::s_sext_i32_i8, &[word]),
            (false, true) if (offset, width) == (0, 16) => (Opcode::s_sext_i32_i16, &[word]),
            (false, false) => (Opcode::s_bfe_u32, &[word, Operand::Constant(width << 16 | offset)]),
            (false, true) => (Opcode::s_bfe_i32, &[word, Operand::Constant(width << 16 | offset)]),
        };
        let result = self.emit(opcode, sources);
        self.facts.record(result, Made::Field(field), if field.signed { u32::MAX } else { bits })
    }

    /// An operation on 16-bit values, whose words may hold anything above them.
    pub(super) fn alu_half(&mut self, op: Alu, a: Operand, b: Operand) -> Operand {
        let signed = matches!(op, Alu::AShr | Alu::SMin | Alu::SMax);
        let opcode = match (op, b) {
            (Alu::LShr | Alu::AShr, Operand::Constant(by @ ..16)) => {
                return self.take_field(Field { word: a, offset: by as u8, width: 16 - by as u8, signed });
            }
            (Alu::Mul, _) => return self.alu(Alu::UMul24, a, b),
            (Alu::LShr, _) => Opcode::v_lshrrev_b16,
            (Alu::AShr, _) => Opcode::v_ashrrev_i16,
            (Alu::UMin, _) => Opcode::v_min_u16,
            (Alu::UMax, _) => Opcode::v_max_u16,
            (Alu::SMin, _) => Opcode::v_min_i16,
            (Alu::SMax, _) => Opcode::v_max_i16,
            _ => {
                // A small negative constant is inline only with all its bits.
                let [a, b] = [a, b].map(|word| match word {
                    Operand::Constant(bits @ 0xfff0..) => Operand::Constant(bits as i16 as u32),
                    _ => word,
                });
                return self.alu(op, a, b);
            }
        };
        if !self.any_vector(&[a, b]) || !signed && (self.facts.bits(a) | self.facts.bits(b)) >> 16 == 0 {
            let a = self.extend(a, 16, signed);
            let b = if op.is_shift() { b } else { self.extend(b, 16, signed) };
            return self.alu(op, a, b);
        }
        let result = self.emit(opcode, &if op.is_shift() { [b, a] } else { [a, b] });
        self.facts.record(result, Made::Half(op, a, b), u32::MAX)
    }
}
