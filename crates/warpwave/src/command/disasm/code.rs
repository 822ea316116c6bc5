//! Writes the executable sections. Each is decoded from one function symbol to the next, so that data among the
//! instructions cannot put a later function out of step.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{Result, Write};
use std::ops::Range;

use warpwave_amd_isa::{Instruction, Isa, Processor, WaveSize};
use warpwave_code_object::{CodeObject, Field, Place, Relocation, Section, SymbolKind};

use super::{Name, describe};

/// This many equal words in a row are padding, and are written as one line.
const PADDING_WORDS: usize = 8;

/// A section, with what the file says about offsets in it.
struct Code<'a> {
    index: usize,
    section: &'a Section<'a>,
    functions: BTreeMap<usize, Vec<&'a str>>,
    relocations: BTreeMap<usize, Vec<&'a Relocation<'a>>>,
}

struct Line {
    bytes: Range<usize>,
    isa: Isa,
    /// `None` for bytes that are no instruction.
    instruction: Option<Instruction>,
}

pub fn write(out: &mut String, object: &CodeObject, processor: &'static Processor) -> Result {
    let kernels = object.descriptors().filter_map(|(symbol, descriptor)| {
        let wave = if descriptor.has(Field::Wave32) { WaveSize::Wave32 } else { WaveSize::Wave64 };
        Some((symbol.name.strip_suffix(".kd")?, Isa::new(processor, wave)?))
    });
    // Only kernels state their wave size. Other functions are taken to share the first kernel's.
    let kernels: Vec<_> = kernels.collect();
    let usual = kernels.first().map_or(Isa { processor, wave: processor.default_wave() }, |&(_, isa)| isa);
    let kernels: HashMap<_, _> = kernels.into_iter().collect();
    let isa_of = |names: &[&str]| names.iter().find_map(|name| kernels.get(name).copied()).unwrap_or(usual);
    sections(object).into_values().try_for_each(|code| code.write(out, object, &code.decode(isa_of)))
}

fn sections<'a>(object: &'a CodeObject<'a>) -> BTreeMap<usize, Code<'a>> {
    let mut sections = BTreeMap::new();
    for (index, section) in object.sections.iter().enumerate() {
        if section.executable && !section.data.is_empty() {
            let functions = BTreeMap::from([(0, Vec::new())]);
            sections.insert(index, Code { index, section, functions, relocations: BTreeMap::new() });
        }
    }
    for symbol in object.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
        if let Place::Section(index) = symbol.place
            && let Some(code) = sections.get_mut(&index)
            && let Some(offset) = code.offset_of(symbol.value)
        {
            code.functions.entry(offset).or_default().push(symbol.name);
        }
    }
    for relocation in &object.relocations {
        if let Some(code) = relocation.section.and_then(|index| sections.get_mut(&index))
            && let Some(offset) = code.offset_of(relocation.offset)
        {
            code.relocations.entry(offset).or_default().push(relocation);
        }
    }
    sections
}

impl Code<'_> {
    fn offset_of(&self, address: u64) -> Option<usize> {
        let offset = usize::try_from(address.checked_sub(self.section.address)?).ok()?;
        (offset < self.section.data.len()).then_some(offset)
    }

    fn address_of(&self, offset: usize) -> u64 {
        self.section.address.wrapping_add(offset as u64)
    }

    fn decode(&self, isa_of: impl Fn(&[&str]) -> Isa) -> Vec<Line> {
        let mut lines = Vec::new();
        let ends = self.functions.keys().skip(1).copied().chain([self.section.data.len()]);
        for ((&start, names), end) in self.functions.iter().zip(ends) {
            let (mut at, isa) = (start, isa_of(names));
            while at < end {
                let (instruction, size) = match isa.decode(&self.section.data[at..end]) {
                    Ok((instruction, size)) => (Some(instruction), size),
                    Err(_) => (None, if end - at < 4 { 1 } else { 4 }),
                };
                lines.push(Line { bytes: at..at + size, isa, instruction });
                at += size;
            }
        }
        lines
    }

    fn write(&self, out: &mut String, object: &CodeObject, lines: &[Line]) -> Result {
        let starts_line = |offset: &usize| lines.binary_search_by_key(offset, |line| line.bytes.start).is_ok();
        let targets: BTreeSet<usize> = lines.iter().filter_map(Line::target).filter(starts_line).collect();
        let is_filler = |line: &Line| {
            line.bytes.len() == 4 && line.target().is_none() && self.relocations.range(line.bytes.clone()).count() == 0
        };
        let repeats = |first: &Line, second: &Line| {
            let is_labelled = targets.contains(&second.bytes.start) || self.functions.contains_key(&second.bytes.start);
            self.bytes(first) == self.bytes(second) && is_filler(first) && is_filler(second) && !is_labelled
        };
        writeln!(out, "\n\t.section {}", Name(self.section.name))?;
        for run in lines.chunk_by(repeats) {
            self.write_labels(out, run[0].bytes.start, &targets)?;
            if run.len() >= PADDING_WORDS {
                let fill = format!(".fill {}, 4, 0x{}", run.len(), hexadecimal(self.bytes(&run[0])));
                writeln!(out, "\t{fill:63} ; {:06x}: {}", self.address_of(run[0].bytes.start), self.text(&run[0]))?;
            } else {
                run.iter().try_for_each(|line| self.write_line(out, object, line, &targets))?;
            }
        }
        Ok(())
    }

    fn write_labels(&self, out: &mut String, offset: usize, targets: &BTreeSet<usize>) -> Result {
        for name in self.functions.get(&offset).into_iter().flatten() {
            writeln!(out, "\n{}:", Name(name))?;
        }
        if targets.contains(&offset) { writeln!(out, "{}:", self.label(offset)) } else { Ok(()) }
    }

    fn write_line(&self, out: &mut String, object: &CodeObject, line: &Line, targets: &BTreeSet<usize>) -> Result {
        let mut text = self.text(line);
        if let Some(target) = line.target().filter(|target| targets.contains(target))
            && let Some((before_distance, _)) = text.rsplit_once(' ')
        {
            text = format!("{before_distance} {}", self.label(target));
        }
        let words: Vec<_> = self.bytes(line).chunks(4).map(hexadecimal).collect();
        write!(out, "\t{text:63} ; {:06x}: {}", self.address_of(line.bytes.start), words.join(" "))?;
        for relocation in self.relocations.range(line.bytes.clone()).flat_map(|(_, relocations)| relocations) {
            write!(out, " {}", describe(object, relocation))?;
        }
        writeln!(out)
    }

    fn bytes(&self, line: &Line) -> &[u8] {
        &self.section.data[line.bytes.clone()]
    }

    fn text(&self, line: &Line) -> String {
        match (&line.instruction, self.bytes(line)) {
            (Some(instruction), _) => line.isa.display(instruction).to_string(),
            (None, [byte]) => format!(".byte {byte:#04x}"),
            (None, word) => format!(".long 0x{}", hexadecimal(word)),
        }
    }

    fn label(&self, offset: usize) -> String {
        format!(".L{}_{:x}", self.index, self.address_of(offset))
    }
}

impl Line {
    /// The offset that a branch leads to.
    fn target(&self) -> Option<usize> {
        self.bytes.end.checked_add_signed(self.instruction.as_ref()?.jump_distance()?)
    }
}

/// A little-endian number.
fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().rev().map(|byte| format!("{byte:02x}")).collect()
}
