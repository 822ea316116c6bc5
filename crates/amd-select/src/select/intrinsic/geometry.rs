//! What the hardware keeps for graphics and ray tracing: the counters of geometry shaders, the order of overlapping
//! pixels, and the stack of a ray's traversal.

use warpwave_amd_isa::{Instruction, Opcode, Register, Special, Switches};
use warpwave_amd_mir::{Bank, Extra, Inst, Memories, Operand, Traits};
use warpwave_ir::Result;

use crate::intrinsics::{Call, Geometry};
use crate::select::Selector;

impl Selector<'_> {
    pub(super) fn geometry(&mut self, call: Call, recipe: Geometry) -> Result<()> {
        let traits = call.definition.row.behaviour.traits;
        match recipe {
            Geometry::Counter(opcode) => {
                let mut inst = self.arrange(call, opcode, None)?;
                inst.src.swap(Instruction::ADDRESS, Instruction::DATA);
                inst.modifiers.switches = Switches::GDS;
                self.finish(call, inst);
            }
            Geometry::AwaitExport => {
                // The bit that gfx11 sets not to wait has moved, and turned round.
                let event = if self.target.isa.generation().major_version() > 11 { 2 } else { 0 };
                self.push(Inst { traits, ..Inst::machine(Opcode::s_wait_event, &[], &[Operand::Immediate(event)]) });
            }
            Geometry::ExitingWave => {
                let source = Operand::Special(Special::PopsExitingWaveId);
                self.finish(call, Inst { traits, ..Inst::machine(Opcode::s_mov_b32, &[], &[source]) });
            }
            Geometry::RayStack(opcode) => self.ray_stack(call, opcode)?,
        }
        Ok(())
    }

    /// The instruction advances the address in its register, so that is pinned before and after.
    fn ray_stack(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        const ADDRESS: Register = Register { file: Bank::Vector, first: 0, dwords: 1 };
        let mut inst = self.arrange(call, opcode, None)?;
        inst.src[Instruction::ADDRESS] = self.pin(ADDRESS, &[inst.src[Instruction::ADDRESS]]);
        let advanced = Operand::from(self.out.new_pinned(ADDRESS));
        inst.extra = Some(Box::new(Extra { results: vec![advanced], ..Extra::default() }));
        inst.memories = Memories::LDS;
        inst.traits |= Traits::ORDERED;
        let [popped, _] = self.emit_inst(inst);
        let address = self.copy_words(Bank::Vector, &[advanced]);
        let words = (0..popped.dwords()).map(|index| popped.word(index)).chain([address]);
        self.bind_parts(self.function.parts(call.value), words);
        Ok(())
    }
}
