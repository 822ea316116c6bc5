//! Lanes of a vector that are chosen at run time. With a uniform index the vector is a tuple of registers, of which `m0`
//! picks one. With any other, `flow` has turned the operation into selects.

use warpwave_amd_isa::{Encoding, Opcode};
use warpwave_amd_mir::{self as mir, Bank, Inst, Operand};
use warpwave_ir::{Op, Result, Value};

use super::Selector;
use super::integer::Alu;
use super::intrinsic::M0;

/// Takes an index and the lanes.
pub(crate) const READ_LANE: Op = Op::Machine(Opcode::v_movrels_b32.index() as u16);
/// Takes an index, the new lane and the old lanes, and gives the lanes.
pub(crate) const WRITE_LANE: Op = Op::Machine(Opcode::v_movreld_b32.index() as u16);

/// The bits of `s_set_gpr_idx_on` for the first source and for the destination.
const INDEX_SOURCE: u16 = 1;
const INDEX_RESULT: u16 = 8;

impl Selector<'_> {
    pub(super) fn read_lane(&mut self, value: Value) -> Result<()> {
        let operands = self.function.operands(value);
        let (index, tuple) = (self.word(operands[0])?, self.tuple_of(&operands[1..])?);
        let (dwords, mut words) = (self.dwords(self.function.ty(value)), [Operand::None; 2]);
        for word in 0..dwords {
            self.choose_register(index, dwords, word, tuple);
            words[usize::from(word)] = self.out.new_regs(Bank::Vector, 1).into();
            self.push(relative_move(Opcode::v_movrels_b32, words[usize::from(word)], tuple));
        }
        self.bind_words(value, words);
        Ok(())
    }

    pub(super) fn write_lane(&mut self, value: Value) -> Result<()> {
        let operands = self.function.operands(value);
        let (index, lane) = (self.word(operands[0])?, self.words_of(&operands[1..2])?);
        let mut tuple = self.tuple_of(&operands[2..])?;
        for (word, &new) in (0..).zip(&lane) {
            let new = self.in_bank(Bank::Vector, new, 1);
            self.choose_register(index, lane.len() as u8, word, tuple);
            let result = self.out.new_regs(Bank::Vector, tuple.dwords()).into();
            self.push(Inst { tied: tuple, ..relative_move(Opcode::v_movreld_b32, result, new) });
            tuple = result;
        }
        self.bind_parts(self.function.parts(value), (0..tuple.dwords()).map(|word| tuple.word(word)));
        Ok(())
    }

    fn tuple_of(&mut self, lanes: &[Value]) -> Result<Operand> {
        let words = self.words_of(lanes)?;
        Ok(self.gather(Bank::Vector, &words))
    }

    /// Sets `m0` to a word of a lane. An index past the end only gives poison, so it must not leave the tuple.
    fn choose_register(&mut self, index: Operand, lane_dwords: u8, word: u8, tuple: Operand) {
        let (index, last) = (self.scalar_word(index), u32::from(tuple.dwords()) - 1);
        let first = self.alu_constant(Alu::Mul, index, lane_dwords.into());
        let number = self.alu_constant(Alu::Add, first, word.into());
        let (opcode, number, limit) = match self.made_with_constant(number) {
            Some((Alu::And, whole, mask)) if mask <= last => (Opcode::s_and_b32, whole, mask),
            _ => (Opcode::s_min_u32, number, last),
        };
        self.compute_m0(opcode, [number, Operand::Constant(limit)]);
        self.out.indexes_registers = true;
    }
}

/// The instruction names the first register of its tuple.
fn relative_move(opcode: Opcode, to: Operand, from: Operand) -> Inst {
    Inst { encoding: Encoding::E32, ..Inst::machine(opcode, &[to], &[from]) }
}

/// gfx9 has a mode in place of those moves. It changes every vector instruction, so this runs after all that adds or
/// reorders any.
pub fn switch_indexing(function: &mut mir::Function) {
    if !function.indexes_registers || Opcode::v_movrels_b32.row().placement(function.target.isa.processor).is_some() {
        return;
    }
    for block in function.blocks.values_mut() {
        for inst in std::mem::take(&mut block.insts) {
            let mode = match inst.opcode() {
                Some(Opcode::v_movrels_b32) => INDEX_SOURCE,
                Some(Opcode::v_movreld_b32) => INDEX_RESULT,
                _ => {
                    block.insts.push(inst);
                    continue;
                }
            };
            let on = Inst::machine(Opcode::s_set_gpr_idx_on, &[], &[M0.into(), Operand::Immediate(mode)]).at(inst.site);
            let off = Inst::machine(Opcode::s_set_gpr_idx_off, &[], &[]).at(inst.site);
            block.insts.extend([on, Inst { op: mir::Op::Machine(Opcode::v_mov_b32), ..inst }, off]);
        }
    }
}
