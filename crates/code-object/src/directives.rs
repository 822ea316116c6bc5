//! A kernel's registers as its descriptor counts them, and the descriptor as `.amdhsa_` directives.

use std::fmt::{self, Write};

use warpwave_amd_isa::{Features, Generation, Processor};

use crate::{Descriptor, Field};

const SGPR_GRANULE: u32 = 8;
const ACCUM_GRANULE: u32 = 4;

/// The assembler refuses these where the processor or the version has no use for them, even as zero.
const ONLY_IF_SET: [Field; 5] = [
    Field::PrivateSegmentBuffer,
    Field::FlatScratchInit,
    Field::PreloadLength,
    Field::PreloadOffset,
    Field::DynamicStack,
];

/// How many registers a wave needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// The numbered ones.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
}

impl Registers {
    /// The most that the descriptor has room for.
    pub fn granted(descriptor: &Descriptor, processor: &Processor) -> Self {
        let count = |field, granule| (descriptor.get(field) as u32 + 1) * granule;
        let total = count(Field::VgprGranules, vgpr_granule(descriptor, processor));
        let vgprs =
            if processor.has(Features::SHARED_AGPRS) { count(Field::AccumGranules, ACCUM_GRANULE) } else { total };
        let sgprs = count(Field::SgprGranules, SGPR_GRANULE) - special_sgprs(processor);
        Self { sgprs, vgprs, agprs: total.saturating_sub(vgprs) }
    }

    #[must_use]
    pub fn max(self, other: Self) -> Self {
        Self {
            sgprs: self.sgprs.max(other.sgprs),
            vgprs: self.vgprs.max(other.vgprs),
            agprs: self.agprs.max(other.agprs),
        }
    }

    /// Where the accumulation registers start in the file that they share with the vector registers.
    fn accum_offset(self) -> u32 {
        self.vgprs.max(1).next_multiple_of(ACCUM_GRANULE)
    }

    pub fn total_vgprs(self, processor: &Processor) -> u32 {
        let are_shared = self.agprs > 0 && processor.has(Features::SHARED_AGPRS);
        if are_shared { self.accum_offset() + self.agprs } else { self.vgprs.max(self.agprs) }
    }

    fn total_sgprs(self, processor: &Processor) -> u32 {
        self.sgprs + special_sgprs(processor)
    }
}

/// On gfx9, `vcc`, `xnack_mask` and `flat_scratch` follow the numbered registers. Later, every wave gets all there are.
fn special_sgprs(processor: &Processor) -> u32 {
    if processor.generation == Generation::Gfx9 { 6 } else { 0 }
}

fn vgpr_granule(descriptor: &Descriptor, processor: &Processor) -> u32 {
    if descriptor.has(Field::Wave32) || processor.has(Features::SHARED_AGPRS) { 8 } else { 4 }
}

impl Descriptor {
    /// Sets a field if the processor has it.
    pub fn set_for(&mut self, processor: &Processor, field: Field, value: u64) {
        if field.versions().contains(&processor.generation.major_version()) {
            self.set(field, value);
        }
    }

    /// The size of the waves must be set already.
    pub fn set_registers(&mut self, processor: &Processor, registers: Registers) {
        let granules = |count: u32, granule| u64::from(count.max(1).div_ceil(granule) - 1);
        self.set(Field::VgprGranules, granules(registers.total_vgprs(processor), vgpr_granule(self, processor)));
        self.set_for(processor, Field::SgprGranules, granules(registers.total_sgprs(processor), SGPR_GRANULE));
        if processor.has(Features::SHARED_AGPRS) {
            self.set(Field::AccumGranules, granules(registers.vgprs, ACCUM_GRANULE));
        }
    }

    pub fn write_directives(
        &self,
        out: &mut String,
        kernel: &str,
        processor: &Processor,
        registers: Registers,
    ) -> fmt::Result {
        let version = processor.generation.major_version();
        writeln!(out, "\n\t.amdhsa_kernel {}", Name(kernel))?;
        writeln!(out, "\t\t.amdhsa_next_free_vgpr {}", registers.total_vgprs(processor))?;
        writeln!(out, "\t\t.amdhsa_next_free_sgpr {}", registers.sgprs)?;
        for &field in Field::ALL.iter().filter(|field| field.versions().contains(&version)) {
            match field {
                // The assembler computes these.
                Field::EntryOffset | Field::VgprGranules | Field::SgprGranules => {}
                Field::AccumGranules | Field::ThreadGroupSplit if !processor.has(Features::CDNA2) => {}
                _ if ONLY_IF_SET.contains(&field) && !self.has(field) => {}
                Field::AccumGranules => writeln!(out, "\t\t.amdhsa_accum_offset {}", registers.accum_offset())?,
                Field::PrivateSegment if !processor.has(Features::ARCHITECTED_SCRATCH) => {
                    writeln!(out, "\t\t.amdhsa_system_sgpr_private_segment_wavefront_offset {}", self.get(field))?;
                }
                _ => writeln!(out, "\t\t.amdhsa_{} {}", field.name(), self.get(field))?,
            }
        }
        writeln!(out, "\t.end_amdhsa_kernel")
    }
}

/// The name of a symbol or a section in assembly: in quotes unless it is a single word.
pub struct Name<'a>(pub &'a str);

impl Name<'_> {
    /// In an operand, a plain word might be taken for a register or a modifier.
    pub fn in_operand(&self) -> impl fmt::Display {
        fmt::from_fn(|f| if self.0.starts_with('_') { fmt::Display::fmt(self, f) } else { self.quoted(f) })
    }

    fn quoted(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|character| match character {
            '"' | '\\' => write!(f, "\\{character}"),
            _ if character.is_control() => write!(f, "{}", character.escape_debug()),
            _ => f.write_char(character),
        })?;
        f.write_char('"')
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_word = self.0.trim_start_matches('.').starts_with(|first: char| first.is_alphabetic() || first == '_')
            && self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
        if is_word { f.write_str(self.0) } else { self.quoted(f) }
    }
}
