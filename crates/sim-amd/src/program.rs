//! Loads a code object: places its segments, applies its relocations and finds its kernels.

use std::ops::Range;

use warpwave_amd_isa::{Isa, PROCESSORS, Processor, WaveSize};
use warpwave_code_object::{
    CodeObject, Descriptor, Field, KernelMetadata, Place, Relocation, RelocationKind, Segment, SymbolKind,
};
use warpwave_sim::{Cause, Failure, Kernel, Memory, fault};

use crate::block::Runner;
use crate::code::{Code, Piece};
use crate::hardware::Hardware;
use crate::lines::LineTables;

/// Code that preloads arguments starts with a prologue for firmware that cannot, which other firmware skips.
const PRELOAD_PROLOGUE: u64 = 256;

pub struct Program {
    pub(crate) processor: &'static Processor,
    pub(crate) xnack: bool,
    pub(crate) pieces: Vec<Piece>,
    /// With their addresses.
    pub(crate) functions: Vec<(String, Range<u64>)>,
    pub(crate) lines: LineTables,
    kernels: Vec<Entry>,
}

/// What the code object says about one kernel.
pub(crate) struct Entry {
    pub metadata: KernelMetadata,
    pub descriptor: Descriptor,
    pub descriptor_address: u64,
    pub xnack: bool,
}

impl Entry {
    fn code_address(&self) -> u64 {
        self.descriptor_address.wrapping_add(self.descriptor.get(Field::EntryOffset))
    }
}

pub(crate) fn input_error(error: impl ToString) -> Failure {
    Failure::Input(error.to_string())
}

impl Program {
    pub fn load(file: &[u8], memory: &mut Memory) -> Result<Self, Failure> {
        Self::load_object(&CodeObject::parse(file).map_err(input_error)?, memory).map_err(input_error)
    }

    /// As [`Program::load`], for an object that has been read already or made in memory.
    pub fn load_object(object: &CodeObject, memory: &mut Memory) -> Result<Self, Cause> {
        let Some(processor) = Processor::with_elf_machine(object.machine()) else {
            let known: Vec<_> = PROCESSORS.iter().map(|processor| processor.name).collect();
            fault!("the code object is for processor {:#x}; only {} are simulated", object.machine(), known.join(", "));
        };
        if !object.linked {
            fault!("the code object is relocatable; link it first, as with `ld.lld -shared`");
        }
        let base = place_segments(&object.segments, memory)?;
        for relocation in object.relocations.iter().filter(|relocation| relocation.section.is_none()) {
            relocate(relocation, base, memory)?;
        }
        let functions = object.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function).map(|symbol| {
            let start = base.wrapping_add(symbol.value);
            (symbol.name.to_owned(), start..start.wrapping_add(symbol.size))
        });
        let (functions, xnack, lines) = (functions.collect(), object.allows_xnack(), LineTables::new(object, base));
        Ok(Self { processor, xnack, functions, lines, pieces: pieces(object, base), kernels: entries(object, base)? })
    }

    pub fn kernel_names(&self) -> Vec<&str> {
        self.kernels.iter().map(|entry| entry.metadata.name.as_str()).collect()
    }

    pub fn kernel<'a>(&'a self, name: &str) -> Result<impl Kernel + use<'a>, Failure> {
        let entry = self.kernels.iter().find(|entry| entry.metadata.name == name);
        let entry = entry.ok_or_else(|| input_error(format!("there is no kernel {name}")))?;
        let wave = if entry.descriptor.has(Field::Wave32) { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let isa = Isa::new(self.processor, wave).ok_or_else(|| {
            input_error(format!("kernel {name} has waves of 32, which {} lacks", self.processor.name))
        })?;
        // Kernels cannot be called, so the others need no decoding.
        let mut others: Vec<_> = self.kernels.iter().map(Entry::code_address).collect();
        others.retain(|&address| address != entry.code_address());
        others.sort_unstable();
        let pieces = self.pieces.iter().filter(|piece| others.binary_search(&piece.address).is_err());
        let code = Code::decode(isa, Hardware::of(isa).declared(isa, &entry.descriptor), pieces);
        let skipped = if entry.descriptor.has(Field::PreloadLength) { PRELOAD_PROLOGUE } else { 0 };
        let start = code.index_of(entry.code_address().wrapping_add(skipped));
        let start = start.ok_or_else(|| input_error(format!("the descriptor of {name} points to no instruction")))?;
        Ok(Runner::new(entry, code, &self.lines, start))
    }
}

/// Gives the address that the object's own addresses count from. The segments share an allocation, since code reaches
/// data by its distance, and linkers put the writable ones last.
fn place_segments(segments: &[Segment], memory: &mut Memory) -> Result<u64, Cause> {
    let size = segments.iter().map(|segment| segment.address + segment.size).max().unwrap_or(0);
    let align = segments.iter().map(|segment| segment.align).filter(|align| align.is_power_of_two()).max();
    if segments.windows(2).any(|pair| pair[0].address + pair[0].size > pair[1].address) {
        fault!("the segments of the code object overlap or are out of order");
    }
    let base = memory.allocate_for_program("the code object".to_owned(), size, align.unwrap_or(0).max(256), false)?;
    for segment in segments {
        memory.initialize(base + segment.address, segment.data)?;
    }
    if let Some(first) = segments.iter().find(|segment| segment.writable) {
        memory.allow_stores_from(base + first.address);
    }
    Ok(base)
}

fn relocate(relocation: &Relocation, base: u64, memory: &mut Memory) -> Result<(), Cause> {
    let symbol = match relocation.symbol {
        None => 0,
        Some(symbol) => match symbol.place {
            Place::Section(_) => base.wrapping_add(symbol.value),
            Place::Absolute => symbol.value,
            Place::Undefined if symbol.weak => 0,
            Place::Undefined => fault!("the code object needs the symbol {}, which is undefined", symbol.name),
        },
    };
    let value = symbol.wrapping_add_signed(relocation.addend);
    let (value, size) = match relocation.kind {
        RelocationKind::None => return Ok(()),
        RelocationKind::Abs32 | RelocationKind::Abs32Low => (value, 4),
        RelocationKind::Abs32High => (value >> 32, 4),
        RelocationKind::Abs64 => (value, 8),
        RelocationKind::Relative64 => (base.wrapping_add_signed(relocation.addend), 8),
        kind => fault!("the runtime does not apply relocations of type {}", kind.name()),
    };
    let written = memory.initialize(base.wrapping_add(relocation.offset), &value.to_le_bytes()[..size]);
    written.map_err(|_| Cause::new(format!("a relocation at {:#x} is outside the code object", relocation.offset)))
}

/// Cuts the executable segments where a function starts or ends.
fn pieces(object: &CodeObject, base: u64) -> Vec<Piece> {
    let mut functions: Vec<_> = object.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function).collect();
    functions.sort_by_key(|function| function.value);
    let bounds = functions.iter().flat_map(|function| [function.value, function.value.saturating_add(function.size)]);
    let mut cuts: Vec<_> = bounds.collect();
    cuts.sort_unstable();
    let mut pieces = Vec::new();
    for segment in object.segments.iter().filter(|segment| segment.executable) {
        let (mut address, mut rest) = (segment.address, segment.data);
        while !rest.is_empty() {
            let next = cuts.get(cuts.partition_point(|&cut| cut <= address)).unwrap_or(&u64::MAX);
            let (bytes, after) = rest.split_at((next - address).min(rest.len() as u64) as usize);
            let name = match functions.binary_search_by_key(&address, |function| function.value) {
                Ok(index) => functions[index].name.to_owned(),
                Err(_) => format!("{address:#x}"),
            };
            pieces.push(Piece { name, address: base + address, bytes: bytes.to_vec() });
            (address, rest) = (address + bytes.len() as u64, after);
        }
    }
    pieces
}

fn entries(object: &CodeObject, base: u64) -> Result<Vec<Entry>, Cause> {
    let mut descriptors: Vec<_> = object.descriptors().collect();
    descriptors.sort_by_key(|(symbol, _)| symbol.name);
    let entry = |metadata: &KernelMetadata| {
        let Ok(index) = descriptors.binary_search_by_key(&metadata.symbol.as_str(), |(symbol, _)| symbol.name) else {
            fault!("kernel {} has no descriptor {}", metadata.name, metadata.symbol);
        };
        let (symbol, descriptor) = descriptors[index];
        let descriptor_address = base.wrapping_add(symbol.value);
        Ok(Entry { metadata: metadata.clone(), descriptor, descriptor_address, xnack: object.allows_xnack() })
    };
    object.metadata.kernels.iter().map(entry).collect()
}
