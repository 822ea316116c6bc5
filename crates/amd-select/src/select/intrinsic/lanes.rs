//! Ballots, and moves between lanes.

use warpwave_amd_isa::{Dpp, DppControl, Encoding, Kind, Opcode};
use warpwave_amd_mir::{Bank, Inst, Operand};
use warpwave_ir::{Result, Type, Value};

use super::dpp::writes_all;
use crate::intrinsics::{Call, Lanes, Role};
use crate::select::{Selector, Words};

/// How far back to look for the instruction that made a mask.
const COMPARE_REACH: usize = 64;

impl Selector<'_> {
    pub(super) fn ballot(&mut self, call: Call) -> Result<()> {
        let (mask, exec) = (self.operand(call.argument(0))?, self.target.exec());
        // A comparison leaves zeros for the inactive lanes.
        let is_compare = |inst: &Inst| inst.row().is_some_and(|row| matches!(row.kind, Kind::Compare(_) | Kind::Class));
        let mask = match mask {
            Operand::ZERO | Operand::Undef => Operand::ZERO,
            Operand::ONES => self.emit(self.target.for_mask(Opcode::s_mov_b32, Opcode::s_mov_b64), &[exec]),
            _ if self.insts.iter().rev().take(COMPARE_REACH).any(|inst| inst.dst[0] == mask && is_compare(inst)) => {
                mask
            }
            _ => self.emit(self.target.for_mask(Opcode::s_and_b32, Opcode::s_and_b64), &[mask, exec]),
        };
        let words = [mask.word(0), self.target.for_mask(Operand::ZERO, mask.word(1))];
        self.bind_parts([call.value].into_iter(), words.into_iter());
        Ok(())
    }

    pub(super) fn inverse_ballot(&mut self, call: Call) -> Result<()> {
        let words = self.words(call.argument(0))?.map(|word| if word.is_none() { Operand::ZERO } else { word });
        let mask = self.gather(Bank::Scalar, &words[..self.target.mask_dwords().into()]);
        self.bind(call.value, mask);
        Ok(())
    }

    pub(super) fn exchange(&mut self, call: Call, kind: Lanes, opcode: Opcode) -> Result<()> {
        let (data, old) = (self.lane_words(call.with_role(Role::Data))?, self.lane_words(call.with_role(Role::Tied))?);
        let dpp = matches!(kind, Lanes::Dpp | Lanes::Dpp8).then(|| self.dpp_of(call, kind)).transpose()?;
        let mut results = Words::new();
        for (index, &word) in data.iter().enumerate() {
            if kind == Lanes::Read && !self.out.is_vector(word) {
                results.push(word);
                continue;
            }
            let old = old.get(index).copied().unwrap_or(if kind == Lanes::Dpp { word } else { Operand::None });
            let mut inst = self.arrange(call, opcode, Some([word, old]))?;
            if let (Lanes::Read | Lanes::Write, Operand::Constant(lane)) = (kind, &mut inst.src[1]) {
                *lane %= self.target.isa.wave.lanes();
            }
            if let Some(mut dpp) = dpp {
                // A lane without a source may as well read zero as keep it.
                dpp.bound_ctrl |= matches!(old, Operand::Undef | Operand::ZERO);
                inst.encoding = Encoding::E32Dpp(dpp);
                inst.tied = if writes_all(dpp) || old == Operand::Undef { Operand::None } else { old };
            }
            results.push(self.emit_inst(inst)[0]);
        }
        self.bind_lane_words(self.function.parts(call.value), &results);
        Ok(())
    }

    fn dpp_of(&self, call: Call, kind: Lanes) -> Result<Dpp> {
        let first = call.definition.params.iter().take_while(|param| !param.is_immediate).count();
        let (code, field) = (call.immediate(first), |index: usize| call.immediate(first + index) as u8 & 0xf);
        let dpp = if kind == Lanes::Dpp8 {
            Some(Dpp::new(DppControl::Dpp8(std::array::from_fn(|lane| (code >> (3 * lane)) as u8 & 7))))
        } else {
            let (row_mask, bank_mask, bound_ctrl) = (field(1), field(2), field(3) != 0);
            DppControl::from_code(code as u16).map(|control| Dpp {
                row_mask,
                bank_mask,
                bound_ctrl,
                ..Dpp::new(control)
            })
        };
        let isa = self.target.isa;
        dpp.filter(|&dpp| isa.has_encoding(Opcode::v_mov_b32, Encoding::E32Dpp(dpp))).ok_or_else(|| {
            call.error(self.module, &format!("has the control {code:#x}, which {} does not have", isa.processor.name))
        })
    }

    /// The words of values, with 0 or 1 in each lane for an `i1`.
    pub(in crate::select) fn lane_words(&mut self, parts: impl Iterator<Item = Value>) -> Result<Words> {
        let mut words = Words::new();
        for part in parts {
            if self.function.ty(part) == Type::I1 {
                let mask = self.operand(part)?;
                words.push(self.emit(Opcode::v_cndmask_b32, &[Operand::ZERO, Operand::Constant(1), mask]));
            } else {
                words.extend(self.words_of(&[part])?);
            }
        }
        Ok(words)
    }

    /// The opposite of `lane_words`.
    pub(in crate::select) fn bind_lane_words(&mut self, parts: impl Iterator<Item = Value>, words: &[Operand]) {
        let mut words = words.iter().copied();
        for part in parts {
            if self.function.ty(part) == Type::I1 {
                let bit = self.emit(Opcode::v_and_b32, &[Operand::Constant(1), words.next().unwrap_or(Operand::ZERO)]);
                let mask = self.emit(Opcode::v_cmp_ne_u32, &[Operand::ZERO, bit]);
                self.bind(part, mask);
            } else {
                self.bind_parts([part].into_iter(), &mut words);
            }
        }
    }
}
