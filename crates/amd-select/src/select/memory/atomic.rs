//! `atomicrmw` and `cmpxchg`.

use warpwave_amd_isa::{Atomic, Instruction, Kind, Opcode, Switches};
use warpwave_amd_mir::Bank;
use warpwave_ir::{Op, Result, Value, bail};

use super::Selector;
use super::model::Direction;
use super::opcodes::{self, Path};

impl Selector<'_> {
    pub(super) fn atomic(&mut self, value: Value) -> Result<()> {
        let (function, returns) = (self.function, !self.flow.users(value).is_empty());
        let (operation, access) = match function.op(value) {
            Op::AtomicRmw(operation, access) => (Some(operation), access),
            Op::CmpXchg(access, _) => (None, access),
            op => bail!("`{}` is not an atomic operation", op.keyword()),
        };
        let (pointer, data, ty) = (function.operand(value, 0), &function.operands(value)[1..], function.ty(value));
        let address = self.address(pointer)?;
        let Some(opcode) = opcodes::atomic(&self.target, operation, ty, address.path, returns) else {
            bail!("this atomic operation on {} is not supported", self.module.types.display(ty));
        };
        // Before gfx12, it has no form without a result.
        let returns = returns || opcode == Opcode::global_atomic_csub_u32;
        let mut inst = address.instruction(opcode);
        let data = match *data {
            [expected, new] if !matches!(opcode.row().kind, Kind::Atomic(Atomic::CompareFirstSwap, _)) => {
                &[new, expected]
            }
            _ => data,
        };
        let per_operand = if address.path == Path::Lds { 1 } else { data.len() };
        for (place, values) in (Instruction::DATA..).zip(data.chunks(per_operand)) {
            let words = self.words_of(values)?;
            inst.src[place] = self.gather(Bank::Vector, &words);
        }
        inst.modifiers.switches.set(Switches::GLC, returns && address.path != Path::Lds);
        self.await_scalar_reads(pointer);
        let old = self.emit_access(value, inst, access, Direction::Both { returns })?;
        self.bind(value, old);
        Ok(())
    }
}
