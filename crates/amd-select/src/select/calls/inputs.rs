//! Reads implicit inputs, and passes them on.

use warpwave_amd_isa::{Features, File, Opcode, Register};
use warpwave_amd_mir::{Inst, Operand, Role};
use warpwave_ir::{GlobalId, Result, bail};

use super::Binding;
use crate::Input;
use crate::convention::{Signature, sgprs};
use crate::select::Selector;
use crate::select::integer::Alu;

/// The width of each work-item id where they share a register.
const ID_BITS: u32 = 10;

fn by_register(inputs: &[(Input, Register)]) -> impl Iterator<Item = &[(Input, Register)]> {
    inputs.chunk_by(|before, after| before.1 == after.1)
}

/// Each once.
pub(super) fn registers_of(inputs: &[(Input, Register)]) -> Vec<Register> {
    by_register(inputs).map(|sharing| sharing[0].1).collect()
}

impl Selector<'_> {
    /// Says where the inputs are, given copies of their [registers](registers_of).
    pub(super) fn bind_inputs(&mut self, inputs: &[(Input, Register)], copies: &[Operand]) {
        for (sharing, &copy) in by_register(inputs).zip(copies) {
            sharing.iter().for_each(|row| self.calls.inputs[row.0 as usize] = copy);
        }
    }

    /// The value of an implicit input: one operand of [`Input::dwords`] dwords, or a constant.
    pub(in crate::select) fn input(&mut self, input: Input) -> Result<Operand> {
        if let Some(axis) = Input::WORKITEM_IDS.iter().position(|&id| id == input) {
            return self.workitem_id(axis);
        }
        match (input, self.module[self.id].is_kernel()) {
            (Input::WorkgroupIdX | Input::WorkgroupIdY | Input::WorkgroupIdZ, _)
                if self.target.has(Features::IDS_IN_TTMPS) =>
            {
                Ok(self.id_from_ttmp(input))
            }
            (Input::KernargPointer, false) => Ok(Operand::ZERO),
            (Input::ImplicitArgPointer, true) => self.hidden_arguments(),
            (Input::LdsKernelId, true) => Ok(Operand::Constant(self.lds_kernel_id())),
            _ => self.received(input),
        }
    }

    fn id_from_ttmp(&mut self, input: Input) -> Operand {
        let (x, yz) = (sgprs(Register::GROUP_X, 1).into(), sgprs(Register::GROUP_YZ, 1).into());
        match input {
            Input::WorkgroupIdX => self.emit(Opcode::s_mov_b32, &[x]),
            Input::WorkgroupIdZ => self.emit(Opcode::s_lshr_b32, &[yz, Operand::Constant(16)]),
            // Without z, y may take the whole register.
            _ if self.module[self.id].is_kernel() && !self.unit.kernel_inputs(self.id).has(Input::WorkgroupIdZ) => {
                self.emit(Opcode::s_mov_b32, &[yz])
            }
            _ => self.emit(Opcode::s_and_b32, &[yz, Operand::Constant(0xffff)]),
        }
    }

    fn received(&self, input: Input) -> Result<Operand> {
        match self.calls.inputs[input as usize] {
            // The conventions of graphics have none, and LLVM calls their value poison.
            Operand::None
                if !self.module[self.id].is_kernel()
                    && self
                        .unit
                        .signature(self.id)?
                        .convention
                        .inputs
                        .iter()
                        .all(|row| row.0 == Input::BufferPointer) =>
            {
                Ok(Operand::ZERO)
            }
            Operand::None => bail!("the function does not receive `llvm.amdgcn.{}`", input.name()),
            operand => Ok(operand),
        }
    }

    fn workitem_id(&mut self, axis: usize) -> Result<Operand> {
        let size = self.unit.group_size(self.id);
        if size.extent(axis) == 1 {
            return Ok(Operand::ZERO);
        }
        let ids = self.received(Input::WORKITEM_IDS[axis])?;
        let is_kernel = self.out.role == Role::Kernel;
        let shares = |other: usize| !is_kernel || self.calls.inputs[Input::WORKITEM_IDS[other] as usize] == ids;
        let shift = if (0..axis).all(shares) { ID_BITS * axis as u32 } else { 0 };
        let is_highest = (axis + 1..3).all(|other| size.extent(other) == 1 || !shares(other));
        let shifted = self.alu_constant(Alu::LShr, ids, shift);
        let id = if is_highest && shift == 0 { shifted } else { self.extend(shifted, ID_BITS as u8, false) };
        self.facts.limit(id, u32::MAX >> (size.extent(axis) - 1).leading_zeros());
        Ok(id)
    }

    /// All the work-item ids that arrived, in one register.
    fn packed_workitem_ids(&mut self) -> Operand {
        let mut ids =
            (0..).zip(Input::WORKITEM_IDS.map(|id| self.calls.inputs[id as usize])).filter(|id| !id.1.is_none());
        let first = ids.next().map_or(Operand::Undef, |id| id.1);
        ids.filter(|id| id.1 != first).fold(first, |packed, (axis, id)| {
            self.emit(Opcode::v_lshl_or_b32, &[id, Operand::Constant(ID_BITS * axis), packed])
        })
    }

    fn hidden_arguments(&mut self) -> Result<Operand> {
        let (segment, offset) = (self.received(Input::KernargPointer)?, Operand::Constant(self.calls.hidden_offset));
        if offset == Operand::ZERO {
            return Ok(segment);
        }
        let sum = Operand::from(self.out.new_regs(File::Scalar, 2));
        self.push(Inst::machine(Opcode::s_add_u32, &[sum.word(0)], &[segment.word(0), offset]));
        self.push(Inst::machine(Opcode::s_addc_u32, &[sum.word(1)], &[segment.word(1), Operand::ZERO]));
        Ok(sum)
    }

    /// Our LDS has the same addresses in every kernel, so only IR that LLVM has lowered has such numbers.
    fn lds_kernel_id(&self) -> u32 {
        let metadata = &self.module.metadata;
        let node = metadata.attachment(self.module[self.id].metadata, "llvm.amdgcn.lds.kernel.id");
        node.and_then(|node| self.module.metadata_number((*metadata.items(node).first()?)?)).unwrap_or(0) as u32
    }

    pub(super) fn forward_inputs(
        &mut self,
        signature: &Signature,
        callee: Option<GlobalId>,
        bindings: &mut Vec<Binding>,
    ) -> Result<()> {
        let mut wanted = signature.inputs & self.unit.needs[self.id];
        if let Some(callee) = callee.filter(|&callee| self.module[callee].function().is_some()) {
            wanted = wanted & self.unit.needs[callee];
        }
        if self.target.has(Features::IDS_IN_TTMPS) {
            Input::WORKGROUP_IDS.into_iter().for_each(|id| wanted.set(id, false));
        }
        for &(input, register) in signature.convention.inputs.iter().filter(|row| wanted.has(row.0)) {
            if !Input::WORKITEM_IDS.contains(&input) {
                bindings.push((register, self.input(input)?));
            } else if bindings.last().is_none_or(|last| last.0 != register) {
                bindings.push((register, self.packed_workitem_ids()));
            }
        }
        Ok(())
    }
}
