//! Writes a kernel descriptor as `.amdhsa_` directives.

use std::fmt::{Result, Write};

use warpwave_amd_isa::{Features, Generation, Processor};
use warpwave_code_object::{Descriptor, Field, Symbol};

use super::Name;

pub fn write(out: &mut String, symbol: &Symbol, descriptor: &Descriptor, processor: &Processor) -> Result {
    let version = match processor.generation {
        Generation::Gfx9 => 9,
        Generation::Gfx11 => 11,
    };
    let vgpr_granule = if descriptor.has(Field::Wave32) || processor.has(Features::AGPRS) { 8 } else { 4 };
    writeln!(out, "\n\t.amdhsa_kernel {}", Name(symbol.name.strip_suffix(".kd").unwrap_or(symbol.name)))?;
    for &field in Field::ALL.iter().filter(|field| field.versions().contains(&version)) {
        let value = descriptor.get(field);
        let (name, value) = match field {
            // The assembler computes this one.
            Field::EntryOffset => continue,
            Field::VgprGranules => ("next_free_vgpr", (value + 1) * vgpr_granule),
            Field::SgprGranules => ("next_free_sgpr", (value + 1) * 8),
            Field::AccumGranules => ("accum_offset", (value + 1) * 4),
            _ => (field.name(), value),
        };
        writeln!(out, "\t\t.amdhsa_{name} {value}")?;
    }
    writeln!(out, "\t.end_amdhsa_kernel")
}
