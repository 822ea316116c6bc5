//! Finds where an instruction stands in the source. Loading keeps the DWARF sections, and only a fault reads them.

use addr2line::Context;
use addr2line::gimli::{self, Dwarf, EndianSlice, LittleEndian, SectionId};
use warpwave_code_object::CodeObject;
use warpwave_sim::source_place;

/// Those that line tables of any DWARF version may need.
const SECTIONS: [SectionId; 9] = [
    SectionId::DebugAbbrev,
    SectionId::DebugAddr,
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugLineStr,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugStr,
    SectionId::DebugStrOffsets,
];

pub struct LineTables {
    /// The address that the object's own addresses count from.
    base: u64,
    sections: [(SectionId, Vec<u8>); SECTIONS.len()],
}

impl LineTables {
    pub fn new(object: &CodeObject, base: u64) -> Self {
        let find = |id: SectionId| object.sections.iter().find(|section| section.name == id.name());
        Self { base, sections: SECTIONS.map(|id| (id, find(id).map_or(Vec::new(), |section| section.data.to_vec()))) }
    }

    /// The place of the instruction at this address, then those of the calls that it was inlined into. Damaged tables
    /// give none, since the fault matters more than they do.
    #[cold]
    pub fn find_source(&self, address: u64) -> Vec<String> {
        self.read(address.wrapping_sub(self.base)).unwrap_or_default()
    }

    fn read(&self, address: u64) -> gimli::Result<Vec<String>> {
        let bytes = |id| self.sections.iter().find(|section| section.0 == id).map_or(&[][..], |section| &section.1);
        let dwarf = Dwarf::load(|id| gimli::Result::Ok(EndianSlice::new(bytes(id), LittleEndian)))?;
        let context = Context::from_dwarf(dwarf)?;
        let (mut frames, mut places) = (context.find_frames(address).skip_all_loads()?, Vec::new());
        while let Some(frame) = frames.next()? {
            places.extend(frame.location.map(|location| {
                let [line, column] = [location.line, location.column].map(|number| number.unwrap_or(0).into());
                source_place(location.file.unwrap_or("<unknown>"), line, column)
            }));
        }
        Ok(places)
    }
}
