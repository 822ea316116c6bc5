//! Where pointers come from: symbols, the frame, and casts between address spaces.

use warpwave_amd_isa::{Instruction, Opcode, Special};
use warpwave_amd_mir::{self as mir, Bank, Inst, Operand};
use warpwave_ir::{Function, Global, GlobalId, Linkage, Op, Result, Value, Visibility, bail};

use super::{Derived, Selector};
use crate::System;
use crate::lds::is_in_lds;
use crate::select::copies::Invariant;
use crate::space;

/// Whether the dynamic linker decides where a symbol is, so that its address comes from the global offset table.
fn is_preemptible(global: &Global) -> bool {
    let is_bound = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
    !(global.dso_local || global.linkage.is_local() || is_bound)
}

impl Selector<'_> {
    pub(in crate::select) fn symbol_address(&mut self, symbol: GlobalId) -> Result<[Operand; 2]> {
        let global = &self.module[symbol];
        if is_in_lds(self.module, symbol) {
            return Ok([Operand::Constant(self.unit.lds_address(self.id, symbol)), Operand::None]);
        }
        if matches!(global.space, space::REGION | space::LDS | space::PRIVATE) {
            bail!("the symbol @{} cannot be in address space {}", global.name, global.space);
        }
        let via_table = is_preemptible(global) && !matches!(self.unit.system, System::Pal | System::Mesa);
        let make = |this: &mut Self| {
            let mut address = Operand::from(this.out.new_regs(Bank::Scalar, 2));
            this.push(Inst::new(mir::Op::Address { symbol, via_table }, &[address], &[Operand::ZERO]));
            if via_table {
                let mut load = Inst::machine(Opcode::s_load_b64, &[], &[]);
                load.src[Instruction::BASE] = address;
                address = this.emit_inst(load)[0];
            }
            address
        };
        let words = self.derive(Derived::Symbol(symbol), |this| {
            let address = this.before_loops(Invariant::Symbol(symbol), make).unwrap_or_else(|| make(this));
            [address.word(0), address.word(1)]
        });
        Ok(if global.space == space::CONSTANT_32 { [words[0], Operand::None] } else { words })
    }

    /// Whether an `alloca` has a place of its own in the frame.
    pub(in crate::select) fn is_fixed_alloca(&self, alloca: Value) -> bool {
        self.flow.block_of(alloca) == Function::ENTRY
            && self.function.const_bits(self.function.operand(alloca, 0)).is_some()
    }

    pub(in crate::select) fn fixed_alloca(&mut self, alloca: Value) -> Result<()> {
        let function = self.function;
        let (Op::Alloca(_, align), Some(bytes)) =
            (function.op(alloca), function.const_bits(function.operand(alloca, 0)))
        else {
            bail!("the size of an `alloca` is not fixed");
        };
        // A frame that is too large for this is reported once its whole size is known.
        let offset = self.out.frame.allocate(bytes, align) as u32;
        self.memory.slots[alloca] = Some(offset);
        let address = match self.out.frame.base {
            Some(base) => self.frame_address(base, offset),
            None => Operand::Constant(offset),
        };
        self.bind(alloca, address);
        Ok(())
    }

    /// Null pointers have been dealt with: see `lower::pointers`.
    pub(in crate::select) fn cast_space(&mut self, cast: Value) -> Result<()> {
        let source = self.function.operand(cast, 0);
        let (from, [low, high]) = (self.function.ty(source).space(), self.words(source)?);
        let high = match from {
            _ if self.dwords(self.function.ty(cast)) == 1 => Operand::None,
            space::LDS => self.aperture(from, Special::SharedBase),
            space::PRIVATE => self.aperture(from, Special::PrivateBase),
            _ if high.is_none() => self.high_address_bits(),
            _ => high,
        };
        self.bind_words(cast, [low, high]);
        Ok(())
    }

    /// The high word of the flat addresses of a space. Read as 32 bits, the source would give the low one.
    fn aperture(&mut self, space: u32, base: Special) -> Operand {
        let read = |this: &mut Self| [this.emit(Opcode::s_mov_b64, &[Operand::Special(base)]).word(1), Operand::None];
        self.derive(Derived::Aperture(space), read)[0]
    }

    /// The high word of the addresses in the 32-bit constant space.
    pub(super) fn high_address_bits(&self) -> Operand {
        let text = self.module.function_attributes(self.id).function.text("amdgpu-32bit-address-high-bits");
        let bits = text.and_then(|text| match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        });
        Operand::Constant(bits.unwrap_or(0))
    }
}
