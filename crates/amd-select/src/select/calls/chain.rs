//! The jump to a chain function. Its arguments are followed by what controls it, and the frame's pass completes it.

use warpwave_amd_isa::{File, Opcode};
use warpwave_amd_mir::{Memories, Op as MachineOp, Operand};
use warpwave_ir::{Result, Value, bail};

use crate::convention::Signature;
use crate::select::Selector;

impl Selector<'_> {
    pub(super) fn chain(&mut self, callee: Value, operands: &[Value], signature: &Signature) -> Result<()> {
        let (arguments, controls) = operands.split_at(signature.arguments.parts.len().min(operands.len()));
        let (mask, function) = (self.target.mask_dwords(), self.function);
        let controls = [&[callee], controls].concat();
        let sizes: Vec<u8> = controls.iter().map(|&value| self.dwords(function.ty(value))).collect();
        let can_allocate = mask == 1 && Opcode::s_alloc_vgpr.row().placement(self.target.isa.processor).is_some();
        if sizes.len() > 2 && !can_allocate {
            bail!("llvm.amdgcn.cs.chain can ask for VGPRs only in waves of 32 on gfx12");
        }
        if sizes != [2, mask] && sizes != [2, mask, 1, mask, 2] {
            bail!("llvm.amdgcn.cs.chain needs addresses of 64 bits, and masks with a bit for each lane");
        }
        let bindings = self.send(&signature.arguments, arguments, None)?;
        let mut sources = Vec::new();
        for (&control, &dwords) in controls.iter().zip(&sizes) {
            let operand = self.operand(control)?;
            let is_all = control != callee && function.const_signed(control) == Some(-1);
            sources.push(if is_all { Operand::ONES } else { self.in_bank(File::Scalar, operand, dwords) });
        }
        // The epilogue, which comes before they are read, leaves these alone.
        let mut taken = signature.arguments.registers() | self.out.reserved;
        for (source, dwords) in sources.iter_mut().zip(sizes).filter(|source| *source.0 != Operand::ONES) {
            let register = self.spare_sgprs(&mut taken, dwords)?;
            *source = self.pin_whole(register, *source);
        }
        let mut jump = self.after_pinning(MachineOp::Return, Operand::None, &bindings);
        jump.extra.get_or_insert_default().operands.extend(sources.get(jump.src.len()));
        jump.src.iter_mut().zip(sources).for_each(|(place, source)| *place = source);
        jump.memories = Memories::all();
        self.push(jump);
        Ok(())
    }
}
