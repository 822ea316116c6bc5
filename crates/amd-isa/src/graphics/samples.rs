//! Samples of the settings that graphics instructions have.

use super::{Arguments, ImageOperation};
use crate::{Atomic, Encoding, Format, Generation, Instruction, Isa, Kind, Modifiers, Operand, Switches, Type};

impl Isa {
    /// The least that makes a sample valid.
    pub(crate) fn needed_settings(self, sample: &mut Instruction) {
        let (row, modifiers) = (sample.row(), &mut sample.modifiers);
        let Some(image) = row.image().filter(|image| !image.is_ray()) else { return };
        modifiers.dmask = if matches!(row.kind, Kind::Atomic(Atomic::CompareSwap, _)) { 3 } else { 1 };
        if image.operation == ImageOperation::Fragments || row.name.starts_with("image_msaa") {
            modifiers.setting = 6;
        }
    }

    /// Scatters the address where it cannot be whole, and for some dimensions where it can.
    pub(crate) fn choose_scattering(self, sample: &mut Instruction) {
        let Some(image) = sample.row().image() else { return };
        let further = self.address_parts(sample).count() - 1;
        let is_chosen = sample.modifiers.setting % 2 == 1 || sample.has(Switches::A16) && image.is_ray();
        let numbers = std::array::from_fn(|index| if index < further { 80 + 4 * index as u8 } else { 0 });
        let scatters = further > 0 && (is_chosen || !self.has_whole_addresses());
        sample.encoding = if scatters { Encoding::Scattered(numbers) } else { Encoding::Fixed };
    }

    pub(crate) fn setting_variants(self, plain: &Instruction) -> Vec<Modifiers> {
        let (row, base) = (plain.row(), plain.modifiers);
        let settings = match (row.format(), row.image()) {
            (Format::Exp, _) => (0..64)
                .filter(|&n| !super::names::target(self.generation(), n).to_string().starts_with("invalid"))
                .collect(),
            (Format::Vinterp | Format::Ldsdir, _) => vec![5],
            (Format::Mubuf, _) if row.name.ends_with("load_format_x") && plain.opcode.is_graphics() => {
                (0..128).collect()
            }
            (_, Some(image)) if self.generation() == Generation::Gfx9 || image.is_ray() => Vec::new(),
            (_, Some(_)) if base.setting != 0 => vec![7],
            (_, Some(image)) if image.is_sampled() || image.arguments.contains(Arguments::LEVEL) => (1..6).collect(),
            (_, Some(_)) => (1..8).collect(),
            _ => Vec::new(),
        };
        let mut all: Vec<_> = settings.into_iter().map(|setting| Modifiers { setting, ..base }).collect();
        if let Some(image) = row.image().filter(|image| !image.is_ray()) {
            let dmask = match row.kind {
                Kind::Atomic(..) => base.dmask * (base.dmask + 2),
                _ if image.gathers() => 4,
                _ => 0b1101,
            };
            let wide = Modifiers { dmask, setting: all.get(1).map_or(base.setting, |other| other.setting), ..base };
            all.extend(
                [Switches::empty(), Switches::D16, Switches::A16].map(|switches| Modifiers { switches, ..wide }),
            );
        }
        all
    }

    /// Other operands than those that ALU and memory instructions try.
    pub(crate) fn graphics_variants(self, plain: &Instruction) -> Vec<Instruction> {
        let mut variant = *plain;
        match plain.row().format() {
            Format::Exp => {
                let [first, _, third, _] = plain.src;
                variant.modifiers.switches = Switches::COMPRESSED;
                let sparse = Instruction { src: [Operand::None, first, Operand::None, third], ..*plain };
                vec![sparse, Instruction { src: [first, first, third, third], ..variant }]
            }
            _ if plain.row().src[0] == Type::Attribute => {
                variant.src[0] = Operand::Immediate(0x4e);
                vec![variant]
            }
            _ => Vec::new(),
        }
    }
}
