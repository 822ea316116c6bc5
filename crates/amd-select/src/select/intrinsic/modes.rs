//! The intrinsics that say which lanes run. The [`modes`](crate::modes) pass acts on the marks that they leave.

use warpwave_amd_isa::{Generation, Opcode, Switches};
use warpwave_amd_mir::{Bank, Inst, Op, Operand, Role, Traits};
use warpwave_ir::{CallConv, Function, Result, Type, Value};

use crate::intrinsics::{Call, Mode};
use crate::mask_op::{AND, AND_NOT, LOWEST, MOV, MaskOp, OR_SAVE, SELECT, WHOLE_QUADS};
use crate::modes::live_lanes;
use crate::select::{Selector, Words};

impl Selector<'_> {
    pub(super) fn set_mode(&mut self, call: Call, mode: Mode) -> Result<()> {
        let exec = self.target.exec();
        let mask = match mode {
            Mode::Mark(traits) => return self.mark(call, traits),
            Mode::SetInactive => return self.set_inactive(call),
            Mode::FirstLanes | Mode::FirstLanesFromInput | Mode::FirstLanesAll => return self.start_lanes(call, mode),
            Mode::Kill | Mode::Demote if self.function.ty(call.value) == Type::VOID => {
                self.end_without_pixels();
                return Ok(());
            }
            Mode::Kill | Mode::Demote => {
                let (stays, live) = (self.operand(call.argument(0))?, self.live_lanes());
                let killed = self.emit_mask(AND_NOT, Operand::None, &[exec, stays], Traits::empty());
                self.emit_mask(AND_NOT, live, &[live, killed], Traits::BARRIER);
                self.emit_mask(SELECT, Operand::None, &[Operand::ZERO, Operand::ONES], Traits::empty())
            }
            Mode::IsLive if self.is_pixel_shader() => {
                let live = self.live_lanes();
                self.emit_mask(MOV, Operand::None, &[live], Traits::BARRIER)
            }
            Mode::IsLive => Operand::ONES,
            Mode::QuadVote => {
                let votes = self.operand(call.argument(0))?;
                let votes = self.emit_mask(AND, Operand::None, &[votes, exec], Traits::empty());
                self.emit_mask(WHOLE_QUADS, Operand::None, &[votes], Traits::empty())
            }
        };
        self.bind(call.value, mask);
        Ok(())
    }

    pub(in crate::select) fn is_in_live_quad(&mut self, value: Value) {
        let live = self.live_lanes();
        let quads = self.emit_mask(WHOLE_QUADS, Operand::None, &[live], Traits::BARRIER | Traits::QUADS);
        self.bind(value, quads);
    }

    fn is_pixel_shader(&self) -> bool {
        self.module[self.id].function().is_some_and(|info| info.conv == CallConv::AMDGPU_PS)
    }

    fn live_lanes(&mut self) -> Operand {
        let live = live_lanes(&self.target);
        self.out.reserved.insert(live);
        live.into()
    }

    fn emit_mask(&mut self, op: MaskOp, result: Operand, sources: &[Operand], traits: Traits) -> Operand {
        self.emit_inst(Inst { traits, ..op.inst(&self.target, result, sources) })[0]
    }

    /// A copy of each word, which no pattern looks past.
    fn mark(&mut self, call: Call, traits: Traits) -> Result<()> {
        let mut words = self.lane_words(call.parts(&call.definition.params[0]).iter().copied())?;
        for word in &mut words {
            let copy = self.out.new_regs(self.out.bank_of(*word).unwrap_or(Bank::Scalar), 1);
            self.push(Inst { traits, ..Inst::copy(copy, std::mem::replace(word, copy.into())) });
        }
        self.bind_lane_words(self.function.parts(call.value), &words);
        Ok(())
    }

    fn set_inactive(&mut self, call: Call) -> Result<()> {
        let active = self.lane_words(call.parts(&call.definition.params[0]).iter().copied())?;
        let inactive = self.lane_words(call.parts(&call.definition.params[1]).iter().copied())?;
        let own = self.emit_mask(MOV, Operand::None, &[self.target.exec()], Traits::empty());
        let mut results = Words::new();
        for (active, inactive) in active.into_iter().zip(inactive) {
            let select = Inst::machine(Opcode::v_cndmask_b32, &[], &[inactive, active, own]);
            results.push(self.emit_inst(Inst { traits: Traits::SETS_INACTIVE, ..select })[0]);
        }
        self.bind_lane_words(self.function.parts(call.value), &results);
        Ok(())
    }

    /// Sets `exec` before any vector instruction, wherever the call stands in the first block.
    fn start_lanes(&mut self, call: Call, mode: Mode) -> Result<()> {
        let (exec, traits) = (self.target.exec(), Traits::BARRIER | Traits::FIRST_LANES);
        let from_input = mode == Mode::FirstLanesFromInput;
        let input = if from_input { self.word(call.argument(0))? } else { Operand::None };
        let is_argument = |inst: &Inst| inst.op == Op::Copy && inst.dst[0] == input && !self.out.is_vector(input);
        if self.block != Function::ENTRY || self.out.role == Role::Callable && mode != Mode::FirstLanesAll {
            return Err(call.error(self.module, "must be in the first block of a shader"));
        }
        let mut moved: Vec<Inst> = self.insts.extract_if(.., |inst| is_argument(inst)).collect();
        if from_input && moved.is_empty() && input.regs().is_some() {
            return Err(call.error(self.module, "needs an `inreg` argument of the shader"));
        }
        let start = self.insts.len();
        match mode {
            Mode::FirstLanesAll => {
                let were_active = self.emit_mask(OR_SAVE, Operand::None, &[Operand::ONES], traits);
                self.bind(call.value, were_active);
            }
            Mode::FirstLanesFromInput => {
                const COUNT_BITS: u32 = 7;
                let field = Operand::Constant(COUNT_BITS << 16 | (call.immediate(1) % 32));
                let count = self.emit(Opcode::s_bfe_u32, &[input, field]);
                let some = self.emit_mask(LOWEST, Operand::None, &[count, Operand::ZERO], Traits::empty());
                self.emit(Opcode::s_cmp_eq_u32, &[count, Operand::Constant(self.target.isa.wave.lanes())]);
                self.emit_mask(SELECT, exec, &[Operand::ONES, some], traits);
            }
            _ => {
                let words = self.words(call.argument(0))?;
                for (index, word) in (0..exec.dwords()).zip(words) {
                    self.push(Inst { traits, ..Inst::machine(Opcode::s_mov_b32, &[exec.word(index)], &[word]) });
                }
            }
        }
        moved.extend(self.insts.drain(start..));
        self.insts.splice(1..1, moved);
        Ok(())
    }

    /// The hardware waits for a last export from a pixel shader, though from gfx10 only if it has any.
    fn end_without_pixels(&mut self) {
        const COLOUR: u8 = 0;
        const DEPTH: u8 = 8;
        const NULL: u8 = 9;
        let (attributes, generation) =
            (&self.module.function_attributes(self.id).function, self.target.isa.generation());
        let has_colour = attributes.text("amdgpu-color-export") != Some("0");
        let has_depth = attributes.text("amdgpu-depth-export").is_some_and(|text| text != "0");
        if self.is_pixel_shader()
            && self.has(Opcode::exp)
            && (has_colour || has_depth || generation == Generation::Gfx9)
        {
            self.emit_mask(MOV, self.target.exec(), &[Operand::ZERO], Traits::BARRIER);
            let mut export = Inst { traits: Traits::BARRIER, ..Inst::machine(Opcode::exp, &[], &[]) };
            (export.modifiers.setting, export.modifiers.switches) = match generation {
                _ if generation < Generation::Gfx11 => (NULL, Switches::DONE | Switches::VALID_MASK),
                _ => (if has_colour { COLOUR } else { DEPTH }, Switches::DONE),
            };
            self.push(export);
        }
        self.push(Inst { traits: Traits::BARRIER, ..Inst::machine(Opcode::s_endpgm, &[], &[Operand::Immediate(0)]) });
    }
}
