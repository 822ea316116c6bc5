//! Exports and interpolation.

use warpwave_amd_isa::immediate::Hwreg;
use warpwave_amd_isa::{Encoding, Format, Generation, Opcode, Switches, Type as Place};
use warpwave_amd_mir::{Bank, Inst, Memories, Operand, Traits};
use warpwave_ir::{Function, Result};

use crate::intrinsics::{Call, Graphics, Role};
use crate::select::Selector;

/// How doubles and halves are rounded, and the mode that interpolating halves in LDS needs.
const HALF_ROUNDING: Hwreg = Hwreg { id: Hwreg::MODE, offset: 2, size: 2 };
const TOWARD_ZERO: u32 = 3;
/// The `wait_exp` that waits for nothing.
const NO_WAIT: u8 = 7;

impl Selector<'_> {
    pub(super) fn graphics(&mut self, call: Call, recipe: Graphics, opcode: Opcode) -> Result<()> {
        match recipe {
            Graphics::Export | Graphics::CompressedExport | Graphics::RowExport => self.export(call, recipe),
            Graphics::Interpolate => self.interpolate(call, opcode),
            Graphics::Image { dimension } => self.image_access(call, opcode, dimension),
            Graphics::Ray => self.intersect_ray(call, opcode),
        }
    }

    /// An immediate that must fit a field.
    pub(super) fn bounded(&self, call: Call, role: Role, most: u8, what: &str) -> Result<u8> {
        let number = u8::try_from(call.immediate_for(role)).ok().filter(|&number| number <= most);
        number.ok_or_else(|| call.error(self.module, &format!("cannot have {what} above {most}")))
    }

    fn export(&mut self, call: Call, recipe: Graphics) -> Result<()> {
        let (mut inst, enabled) = (Inst::machine(Opcode::exp, &[], &[]), call.immediate_for(Role::Mask));
        let (words, is_compressed) = (self.words_with_role(call, Role::Source)?, recipe == Graphics::CompressedExport);
        for index in (0..4).filter(|index| enabled >> index & 1 != 0) {
            inst.src[index] = match words[index >> u8::from(is_compressed)] {
                Operand::Undef => Operand::Undef,
                word => self.in_bank(Bank::Vector, word, 1),
            };
        }
        // Any register will do for what is undefined.
        if inst.src.contains(&Operand::Undef) {
            let other = inst.src.into_iter().find(|source| source.regs().is_some());
            let other = other.unwrap_or_else(|| self.in_bank(Bank::Vector, Operand::ZERO, 1));
            inst.src.iter_mut().filter(|source| **source == Operand::Undef).for_each(|source| *source = other);
        }
        inst.modifiers.setting = self.bounded(call, Role::Setting, 63, "a target")?;
        let has_valid_mask = self.target.isa.generation() < Generation::Gfx11;
        let switches = &mut inst.modifiers.switches;
        switches.set(Switches::DONE, call.immediate_for(Role::Done) != 0);
        switches.set(Switches::VALID_MASK, has_valid_mask && call.immediate_for(Role::ValidMask) != 0);
        switches.set(Switches::COMPRESSED, is_compressed);
        switches.set(Switches::ROW, recipe == Graphics::RowExport);
        inst.traits = call.definition.row.behaviour.traits;
        if let Some(row) = call.with_role(Role::M0).next() {
            self.set_m0(row)?;
        }
        self.push(inst);
        Ok(())
    }

    fn interpolate(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let (row, is_high) = (opcode.row(), call.immediate_for(Role::High) != 0);
        let is_half_in_lds = row.format() == Format::Vop3;
        if is_half_in_lds {
            self.set_register(HALF_ROUNDING, Operand::Constant(TOWARD_ZERO));
        }
        let mut inst = self.arrange(call, opcode, None)?;
        if row.src[0] == Place::Attribute {
            let attribute = self.bounded(call, Role::Attribute, 63, "an attribute")?;
            let channel = self.bounded(call, Role::Channel, 3, "a channel")?;
            let [first, second, ..] = inst.src;
            let [weight, sum] = if second.is_none() { [first, second] } else { [second, first] };
            inst.src = [Operand::Immediate((4 * attribute + channel).into()), weight, sum, Operand::None];
        }
        match row.format() {
            Format::Vintrp if matches!(inst.src[1], Operand::Immediate(3..)) => {
                return Err(call.error(self.module, "cannot have a parameter above 2"));
            }
            Format::Vintrp => inst.encoding = Encoding::E32,
            Format::Vinterp => {
                inst.modifiers.setting = NO_WAIT;
                inst.modifiers.op_sel = if is_high { row.sources_where(Place::is_16_bit) } else { 0 };
            }
            Format::Ldsdir => inst.memories.set(Memories::LDS, opcode == Opcode::lds_direct_load),
            _ => inst.modifiers.switches.set(Switches::HIGH, is_high),
        }
        // It writes whole quads, and its users read them, so where lanes may have parted it needs its own register.
        let mut places = self.flow.users(call.value).iter().map(|&user| self.flow.block_of(user)).chain([self.block]);
        if row.format() == Format::Ldsdir && places.any(|block| block != Function::ENTRY) {
            inst.traits |= Traits::STRICT_QUADS;
        }
        // A constant's half would be picked twice.
        if is_high {
            for source in inst.src.iter_mut().filter(|source| source.constant().is_some()) {
                *source = self.in_bank(Bank::Vector, *source, 1);
            }
        }
        self.finish(call, inst);
        if is_half_in_lds {
            self.set_register(HALF_ROUNDING, Operand::ZERO);
        }
        Ok(())
    }
}
