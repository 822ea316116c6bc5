//! Instructions that pick bytes and halves of words: permutations, packed 16-bit arithmetic, and SDWA.

use warpwave_amd_isa::{Encoding, Features, Opcode, Sdwa, Select, Type};
use warpwave_amd_mir::{Inst, Operand};

use super::words::{Alu, Field, Made, low_bits};
use crate::select::Selector;
use crate::select::emit::is_inline;

/// What selects a zero byte in `v_perm_b32`.
const ZERO: u8 = 0x0c;

/// A word as bytes of another.
#[derive(Clone, Copy)]
struct Bytes {
    source: Operand,
    picks: [u8; 4],
    /// How many instructions are needless if the source is read instead.
    saved: u32,
}

/// The picks that shift a word down by so many bytes, and then keep the bytes of a mask.
fn moved(down: i32, mask: u32) -> Option<[u8; 4]> {
    let mask = mask.to_le_bytes();
    let pick = |index: usize| match index as i32 + down {
        from @ 0..4 if mask[index] != 0 => from as u8,
        _ => ZERO,
    };
    mask.iter().all(|&byte| byte == 0 || byte == 0xff).then(|| std::array::from_fn(pick))
}

fn packed(op: Alu) -> Option<Opcode> {
    Some(match op {
        Alu::Add => Opcode::v_pk_add_u16,
        Alu::Sub => Opcode::v_pk_sub_u16,
        Alu::UMul24 => Opcode::v_pk_mul_lo_u16,
        Alu::LShr => Opcode::v_pk_lshrrev_b16,
        Alu::AShr => Opcode::v_pk_ashrrev_i16,
        Alu::UMin => Opcode::v_pk_min_u16,
        Alu::UMax => Opcode::v_pk_max_u16,
        Alu::SMin => Opcode::v_pk_min_i16,
        Alu::SMax => Opcode::v_pk_max_i16,
        _ => return None,
    })
}

pub(in crate::select) fn sdwa_select(field: Field) -> Option<Select> {
    match (field.width, field.offset % field.width) {
        (8, 0) => Some(Select::NAMES[usize::from(field.offset / 8)].0),
        (16, 0) => Some(if field.offset == 0 { Select::Word0 } else { Select::Word1 }),
        _ => None,
    }
}

impl Selector<'_> {
    /// The operand and the picks of an instruction that only moves and clears bytes.
    fn byte_move(&self, made: Made) -> Option<(Operand, [u8; 4])> {
        match made {
            Made::Bytes(source, picks) => Some((source, picks.to_le_bytes())),
            Made::Alu(Alu::And, source, Operand::Constant(mask)) => Some((source, moved(0, mask)?)),
            Made::Alu(Alu::Shl, source, Operand::Constant(by)) if by % 8 == 0 => {
                Some((source, moved(-(by as i32) / 8, u32::MAX)?))
            }
            _ => {
                let field = self.as_field(made).filter(|field| !field.signed && field.offset % 8 == 0)?;
                Some((field.word, moved(i32::from(field.offset / 8), low_bits(field.width.into()))?))
            }
        }
    }

    fn bytes(&self, word: Operand) -> Bytes {
        let bits = self.facts.bits(word).to_le_bytes();
        let picks = std::array::from_fn(|index| if bits[index] == 0 { ZERO } else { index as u8 });
        let mut bytes = Bytes { source: word, picks, saved: 0 };
        while bytes.saved < 4
            && self.out.is_vector(bytes.source)
            && let Some((source, inner)) = self.byte_move(self.facts.foldable(bytes.source))
        {
            let picks = bytes.picks.map(|pick| inner.get(usize::from(pick)).copied().unwrap_or(ZERO));
            bytes = Bytes { source, picks, saved: bytes.saved + 1 };
        }
        bytes
    }

    /// `a | b` as one instruction, if they have no byte in common and that saves more than another pattern can.
    pub(super) fn permute(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        let (first, second) = (self.bytes(a), self.bytes(b));
        if (0..4).any(|index| first.picks[index] != ZERO && second.picks[index] != ZERO) {
            return None;
        }
        for (low, high) in [(first, second), (second, first)] {
            if (low.picks, high.picks) == ([0, 1, ZERO, ZERO], [ZERO, ZERO, 0, 1])
                && let Some(result) = self.pack_operations(low.source, high.source)
            {
                return Some(result);
            }
        }
        let is_one_source = first.source == second.source;
        let picks = u32::from_le_bytes(std::array::from_fn(|index| match first.picks[index] {
            ZERO => second.picks[index],
            pick => pick + if is_one_source { 0 } else { 4 },
        }));
        let sources = [first.source, second.source, Operand::Constant(picks)];
        if is_one_source && picks == 0x0302_0100 {
            return Some(first.source);
        }
        if first.saved + second.saved < 2 || !self.fits_bus(&sources) {
            return None;
        }
        let result = self.emit(Opcode::v_perm_b32, &sources);
        Some(if is_one_source { self.facts.record(result, Made::Bytes(first.source, picks), u32::MAX) } else { result })
    }

    /// One packed instruction for two 16-bit operations of the same kind, whose results go side by side.
    fn pack_operations(&mut self, low: Operand, high: Operand) -> Option<Operand> {
        let [(op, a_low, b_low), (other, a_high, b_high)] = match [low, high].map(|word| self.facts.foldable(word)) {
            [Made::Half(op, a, b), Made::Half(other, c, d)]
            | [Made::Alu(op @ (Alu::Add | Alu::Sub | Alu::UMul24), a, b), Made::Alu(other, c, d)] => {
                [(op, a, b), (other, c, d)]
            }
            _ => return None,
        };
        let opcode = packed(op).filter(|_| op == other)?;
        let mut sources = [self.halves_of_one(a_low, a_high)?, self.halves_of_one(b_low, b_high)?];
        if op.is_shift() {
            sources.reverse();
        }
        let mut inst = Inst::machine(opcode, &[], &sources.map(|source| source.0));
        inst.modifiers.op_sel = sources[0].1[0] | sources[1].1[0] << 1;
        inst.modifiers.op_sel_hi = sources[0].1[1] | sources[1].1[1] << 1;
        Some(self.emit_inst(inst)[0])
    }

    /// The word that holds two 16-bit values, with the half that each is in.
    fn halves_of_one(&self, low: Operand, high: Operand) -> Option<(Operand, [u8; 2])> {
        if let (Operand::Constant(low), Operand::Constant(high)) = (low, high) {
            return Some((Operand::Constant(high << 16 | low & 0xffff), [0, 1]));
        }
        let [low, high] = [low, high].map(|word| match self.as_field(self.facts.made(word)) {
            Some(Field { word, offset: offset @ (0 | 16), width: 16, .. }) => (word, offset / 16),
            _ => (word, 0),
        });
        (low.0 == high.0).then_some((low.0, [low.1, high.1]))
    }

    /// Emits a vector instruction on two 32-bit integers. With SDWA, it takes bytes and halves out of words itself.
    pub(super) fn emit_on_fields(&mut self, mut inst: Inst) -> Operand {
        if self.target.has(Features::SDWA) {
            let mut sdwa = Sdwa::default();
            let (mut sources, mut sext) = ([inst.src[0], inst.src[1]], 0);
            for (index, source) in sources.iter_mut().enumerate() {
                if let Some(field) = self.as_field(self.facts.foldable(*source))
                    && let Some(select) = sdwa_select(field).filter(|_| self.out.is_vector(field.word))
                {
                    (*source, sdwa.src[index]) = (field.word, select);
                    sext |= u8::from(field.signed) << index;
                }
            }
            if sdwa != Sdwa::default()
                && sources.iter().all(|&source| source.constant().is_none() || is_inline(source, Type::U32))
                && inst.opcode().is_some_and(|opcode| self.target.isa.has_encoding(opcode, Encoding::Sdwa(sdwa)))
            {
                inst.src[..2].copy_from_slice(&sources);
                (inst.encoding, inst.modifiers.sext) = (Encoding::Sdwa(sdwa), sext);
            }
        }
        self.emit_inst(inst)[0]
    }
}
