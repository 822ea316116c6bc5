//! The parts of assembly text that only graphics instructions have.

use std::fmt::{self, Formatter};

use super::{Dimension, names};
use crate::print::Text;
use crate::{Format, Generation, Instruction, Switches};

impl Text {
    /// What stands between an export's mnemonic and its operands.
    pub(crate) fn export_target(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, " {}", names::target(self.isa.generation(), self.instruction.modifiers.setting))
    }

    pub(crate) fn scattered_address(&self, f: &mut Formatter) -> fmt::Result {
        let first = self.instruction.src[Instruction::ADDRESS].register();
        let mut separator = "[";
        for part in first.into_iter().chain(self.isa.further_parts(&self.instruction)) {
            write!(f, "{}{}", std::mem::replace(&mut separator, ", "), self.isa.display_register(part))?;
        }
        f.write_str("]")
    }

    pub(crate) fn buffer_format(&self, f: &mut Formatter) -> fmt::Result {
        match self.instruction.modifiers.setting {
            names::DEFAULT_FORMAT => Ok(()),
            format => write!(f, " format:{}", names::format(self.isa.generation(), format)),
        }
    }

    /// Those of an export, an image instruction or a load of a parameter.
    pub(crate) fn graphics_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let (modifiers, generation) = (self.instruction.modifiers, self.isa.generation());
        let Some(image) = self.instruction.row().image() else {
            if self.placement.format == Format::Exp {
                return self.switches(f, names::EXPORT_SWITCHES);
            }
            write!(f, " {}:{}", names::parameter_wait(generation), modifiers.setting)?;
            let passes = u8::from(self.instruction.has(Switches::PASSES_VMEM));
            return if generation < Generation::Gfx12 { Ok(()) } else { write!(f, " wait_vm_vsrc:{passes}") };
        };
        if modifiers.dmask != 0 {
            write!(f, " dmask:{:#x}", modifiers.dmask)?;
        }
        if generation > Generation::Gfx9 && !image.is_ray() {
            let dimension = Dimension::ALL[usize::from(modifiers.setting) % Dimension::ALL.len()];
            write!(f, " dim:{}{}", names::DIMENSION_PREFIX, dimension.name)?;
        }
        let [before, after] = names::IMAGE_SWITCHES;
        self.switches(f, before)?;
        self.cache_policy(f)?;
        self.switches(f, after)
    }
}
