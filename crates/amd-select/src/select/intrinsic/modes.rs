//! The intrinsics that say which lanes run. The [`modes`](crate::modes) pass acts on the marks that they leave.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Bank, Inst, Op, Operand, Role, Traits};
use warpwave_ir::{CallConv, Function, Result, Type, Value};

use crate::intrinsics::{Call, Mode};
use crate::modes::live_lanes;
use crate::select::{Selector, Words};

const MOV: [Opcode; 2] = [Opcode::s_mov_b32, Opcode::s_mov_b64];
const AND: [Opcode; 2] = [Opcode::s_and_b32, Opcode::s_and_b64];
const AND_NOT: [Opcode; 2] = [Opcode::s_and_not1_b32, Opcode::s_and_not1_b64];
const SELECT: [Opcode; 2] = [Opcode::s_cselect_b32, Opcode::s_cselect_b64];
const WHOLE_QUADS: [Opcode; 2] = [Opcode::s_wqm_b32, Opcode::s_wqm_b64];

impl Selector<'_> {
    pub(super) fn set_mode(&mut self, call: Call, mode: Mode) -> Result<()> {
        let exec = self.target.exec();
        let mask = match mode {
            Mode::Mark(traits) => return self.mark(call, traits),
            Mode::SetInactive => return self.set_inactive(call),
            Mode::FirstLanes | Mode::FirstLanesFromInput | Mode::FirstLanesAll => return self.start_lanes(call, mode),
            Mode::Kill | Mode::Demote if self.function.ty(call.value) == Type::VOID => {
                return self.end_without_pixels();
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

    fn emit_mask(
        &mut self,
        [narrow, wide]: [Opcode; 2],
        result: Operand,
        sources: &[Operand],
        traits: Traits,
    ) -> Operand {
        self.emit_inst(Inst { traits, ..Inst::machine(self.target.for_mask(narrow, wide), &[result], sources) })[0]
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
                let opcodes = [Opcode::s_or_saveexec_b32, Opcode::s_or_saveexec_b64];
                let were_active = self.emit_mask(opcodes, Operand::None, &[Operand::ONES], traits);
                self.bind(call.value, were_active);
            }
            Mode::FirstLanesFromInput => {
                const COUNT_BITS: u32 = 7;
                let field = Operand::Constant(COUNT_BITS << 16 | (call.immediate(1) % 32));
                let count = self.emit(Opcode::s_bfe_u32, &[input, field]);
                let some = self.emit_mask(
                    [Opcode::s_bfm_b32, Opcode::s_bfm_b64],
                    Operand::None,
                    &[count, Operand::ZERO],
                    Traits::empty(),
                );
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

    /// The hardware expects an export from every pixel shader.
    fn end_without_pixels(&mut self) -> Result<()> {
        if self.is_pixel_shader() {
            self.emit_mask(MOV, self.target.exec(), &[Operand::ZERO], Traits::BARRIER);
        }
        self.push(Inst { traits: Traits::BARRIER, ..Inst::machine(Opcode::s_endpgm, &[], &[Operand::Immediate(0)]) });
        Ok(())
    }
}
