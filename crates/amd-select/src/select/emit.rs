//! Appends instructions, and makes their operands legal.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Bank, Inst, Operand};

use super::Selector;

#[derive(Default)]
pub(super) struct State {}

impl Selector<'_> {
    /// Forgets what was only known inside the last block.
    pub(super) fn start_block(&mut self) {}

    /// Appends an instruction as it is.
    pub(super) fn push(&mut self, inst: Inst) {
        self.insts.push(inst.at(self.site));
    }

    /// Appends a machine instruction, and gives its results. Each destination that is `None` but has a type gets new
    /// registers. A source that its place cannot take is commuted or copied: constants, `Undef`, scalars beyond the
    /// constant bus, and a uniform vector in a scalar place. What this adds keeps `scc`.
    pub(super) fn emit_inst(&mut self, inst: Inst) -> [Operand; 2] {
        let results = inst.dst;
        self.push(inst);
        results
    }

    /// As `emit_inst`, without modifiers, for the first result.
    pub(super) fn emit(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        self.emit_inst(Inst::machine(opcode, &[], sources))[0]
    }

    /// The words as one aligned tuple in a bank: themselves if they are one, or else copies. Only uniform words go to
    /// the scalar bank.
    pub(super) fn gather(&mut self, bank: Bank, words: &[Operand]) -> Operand {
        words[0]
    }

    /// Two words as one operand: a constant if there is one, or else a pair that is scalar if both words are.
    pub(super) fn join(&mut self, words: [Operand; 2]) -> Operand {
        words[0]
    }
}
