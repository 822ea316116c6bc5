//! Puts two 16-bit floats in a word, and takes them out.

use warpwave_amd_isa::{Encoding, Modifiers, Opcode, Options, Sdwa, Select, Unused};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Op, Result, Type, Value};

use super::source::Source;
use crate::lower::float::is_canonical;
use crate::select::Selector;
use crate::select::integer::Alu;

impl Selector<'_> {
    pub(super) fn extract_half(&mut self, pair: Value, lane: Value) -> Result<Operand> {
        let word = self.word(pair)?;
        Ok(if self.function.const_bits(lane) == Some(0) { word } else { self.high_to_low(word) })
    }

    pub(super) fn extend_bfloat(&mut self, short: Value) -> Result<Operand> {
        let half = self.half_source(short)?;
        Ok(self.alone_in_high_half(half))
    }

    /// Leaves zeros in the high half.
    pub(super) fn high_to_low(&mut self, word: Operand) -> Operand {
        self.alu_constant(Alu::LShr, word, 16)
    }

    fn alone_in_high_half(&mut self, half: Source) -> Operand {
        let (op, constant) = if half.high[0] { (Alu::And, 0xffff_0000) } else { (Alu::Shl, 16) };
        self.alu_constant(op, half.operand, constant)
    }

    pub(in crate::select) fn build_pair(&mut self, pair: Value, low_lane: Value, high_lane: Value) -> Result<Operand> {
        if !self.banks.is_scalar(pair)
            && let Some(inst) = self.plan_narrowed_pair([low_lane, high_lane])?
        {
            return Ok(self.emit_inst(inst)[0]);
        }
        let (low, high) = (self.half_source(low_lane)?, self.half_source(high_lane)?);
        let halves = [low.high[0], high.high[0]];
        let is_scalar =
            self.banks.is_scalar(pair) || !self.out.is_vector(low.operand) && !self.out.is_vector(high.operand);
        Ok(match (low.operand, high.operand) {
            (Operand::Constant(low), Operand::Constant(high)) => Operand::Constant(low | high << 16),
            (_, Operand::Undef) => self.word(low_lane)?,
            (Operand::Undef, word) if halves[1] => word,
            (Operand::Undef | Operand::ZERO, _) => self.alone_in_high_half(high),
            (word, Operand::ZERO) if halves[0] => self.high_to_low(word),
            (word, Operand::ZERO) => self.extend(word, 16, false),
            (word, other) if word == other && halves == [false, true] => word,
            (low, high) if is_scalar => self.pack_scalars([low, high], halves),
            (word, _)
                if halves == [false; 2]
                    && self.is_foldable(low_lane)
                    && let Some(both) = self.load_into_high_half(high_lane, word) =>
            {
                both
            }
            (word, _)
                if !halves[0]
                    && let Some(inst) = self.plan_into_high_half(high_lane, word)? =>
            {
                self.emit_inst(inst)[0]
            }
            (low, high) if halves == [true, false] => {
                self.emit(Opcode::v_alignbit_b32, &[high, low, Operand::Constant(16)])
            }
            // `v_pack_b32_f16` needs no constant, but it quiets and flushes.
            _ if self.function.ty(pair) == Type::F16X2
                && [low_lane, high_lane].iter().all(|&lane| is_canonical(self.function, lane)) =>
            {
                let sources = [self.source(low_lane)?, self.source(high_lane)?];
                let inst = self.build(Opcode::v_pack_b32_f16, &sources);
                self.emit_inst(inst)[0]
            }
            (low, high) => {
                let bytes = 0x0504_0100 + 0x0202 * u32::from(halves[0]) + 0x0202_0000 * u32::from(halves[1]);
                self.emit(Opcode::v_perm_b32, &[high, low, Operand::Constant(bytes)])
            }
        })
    }

    fn pack_scalars(&mut self, mut words: [Operand; 2], halves: [bool; 2]) -> Operand {
        let opcode = match halves {
            [false, false] => Opcode::s_pack_ll_b32_b16,
            [false, true] => Opcode::s_pack_lh_b32_b16,
            [true, true] => Opcode::s_pack_hh_b32_b16,
            [true, false] if self.has(Opcode::s_pack_hl_b32_b16) => Opcode::s_pack_hl_b32_b16,
            [true, false] => {
                words[0] = self.high_to_low(words[0]);
                Opcode::s_pack_ll_b32_b16
            }
        };
        self.emit(opcode, &words)
    }

    /// The instruction that computes a `half` straight into the high half of a word.
    fn plan_into_high_half(&mut self, value: Value, word: Operand) -> Result<Option<Inst>> {
        let is_candidate = self.function.ty(value) == Type::F16
            && self.out.is_vector(word)
            && self.is_foldable(value)
            && self.function.op(value) != Op::Bitcast;
        let Some(mut inst) = (if is_candidate { self.plan(value)? } else { None }) else { return Ok(None) };
        let Some(opcode) = inst.opcode() else { return Ok(None) };
        let src = if let Encoding::Sdwa(sdwa) = inst.encoding { sdwa.src } else { Default::default() };
        let sdwa = Encoding::Sdwa(Sdwa { dst: Select::Word1, unused: Unused::Preserve, src });
        if opcode == Opcode::v_fma_mixlo_f16 {
            inst.op = warpwave_amd_mir::Op::Machine(Opcode::v_fma_mixhi_f16);
        } else if !inst.tied.is_none() {
            return Ok(None);
        } else if self.options_of(opcode).contains(Options::OP_SEL) {
            inst.modifiers.op_sel |= Modifiers::DST_HIGH;
        } else if self.target.isa.has_encoding(opcode, sdwa) {
            inst.encoding = sdwa;
        } else {
            return Ok(None);
        }
        inst.tied = word;
        Ok(Some(inst))
    }
}
