//! Describes a module's code as one DWARF compile unit: its line program, its functions, and the calls inlined in them.
//!
//! The symbol of an address is the index of its section.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, RangeList, Unit, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding};
use rustc_hash::FxHashMap;
use warpwave_ir::{Loc, Location, Position, ScopeId, SourceFiles, SourceMap, name};

use super::Lines;
use crate::code::WORD;
use crate::object::Piece;

/// Version 4 is what llc writes unless it is asked otherwise, so every tool for AMD reads it.
const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// A section, and bytes in it.
type Span = (usize, Range<u64>);

struct Describer<'a> {
    source: &'a SourceMap,
    files: &'a SourceFiles,
    file_ids: Vec<FileId>,
    unit: &'a mut Unit,
    /// For each function that is inlined anywhere, the entry that names it.
    origins: SecondaryMap<ScopeId, Option<UnitEntryId>>,
}

/// What tells the inlined calls of one frame apart: the call, and the function that it calls.
type CallKey = (Loc, ScopeId);

struct InlinedCall {
    key: CallKey,
    entry: UnitEntryId,
    spans: Vec<Span>,
}

pub(super) fn describe(source: &SourceMap, files: &SourceFiles, pieces: &[Piece]) -> DwarfUnit {
    let lines = LineEncoding { minimum_instruction_length: WORD as u8, ..LineEncoding::default() };
    // Paths include their directories, so the unit needs none.
    let nothing = || LineString::String(Vec::new());
    let mut program = LineProgram::new(ENCODING, lines, nothing(), None, nothing(), None);
    let directory = program.default_directory();
    let add_file = |path: &String| program.add_file(LineString::String(name::to_bytes(path).into()), directory, None);
    let file_ids = files.paths.iter().map(add_file).collect();
    let mut dwarf = DwarfUnit::new(ENCODING);
    dwarf.unit.line_program = program;

    let mut describer = Describer { source, files, file_ids, unit: &mut dwarf.unit, origins: SecondaryMap::new() };
    let functions: Vec<_> = pieces.iter().filter_map(|piece| Some((piece, piece.lines.as_ref()?))).collect();
    describer.compile_unit(&functions);
    for (piece, lines) in functions {
        describer.sequence(piece, lines);
        let entry = describer.subprogram(lines.function);
        describer.cover(entry, &[(piece.section, piece.bytes.clone())]);
        describer.inlined_calls(entry, piece, lines);
    }
    dwarf
}

fn address(section: usize, offset: u64) -> Address {
    Address::Symbol { symbol: section, addend: offset as i64 }
}

fn string(text: &str) -> AttributeValue {
    AttributeValue::String(name::to_bytes(text).iter().copied().filter(|&byte| byte != 0).collect())
}

impl Describer<'_> {
    fn file_id(&self, position: Position) -> FileId {
        self.file_ids[position.file as usize - 1]
    }

    fn compile_unit(&mut self, functions: &[(&Piece, &Lines)]) {
        let root = self.unit.root();
        self.unit.get_mut(root).set(gimli::DW_AT_producer, string("warpwave"));
        if let Some((_, first)) = functions.first() {
            let Position { file, .. } = self.files.position(&self.source.start_of(first.function));
            self.unit.get_mut(root).set(gimli::DW_AT_name, string(&self.files.paths[file as usize - 1]));
        }
        let spans: Vec<_> = functions.iter().map(|(piece, _)| (piece.section, piece.bytes.clone())).collect();
        self.cover(root, &spans);
    }

    fn sequence(&mut self, piece: &Piece, lines: &Lines) {
        self.unit.line_program.begin_sequence(Some(address(piece.section, piece.bytes.start)));
        let mut last = None;
        for (bytes, location) in &lines.runs {
            let position = self.files.position(location);
            if last.replace(position) != Some(position) {
                let file = self.file_id(position);
                let row = self.unit.line_program.row();
                (row.address_offset, row.file) = (bytes.start, file);
                (row.line, row.column) = (position.line.into(), position.column.into());
                self.unit.line_program.generate_row();
            }
        }
        self.unit.line_program.end_sequence(piece.bytes.end - piece.bytes.start);
    }

    fn subprogram(&mut self, function: ScopeId) -> UnitEntryId {
        let (scope, start) = (&self.source.scopes[function], self.files.position(&self.source.start_of(function)));
        let (id, file) = (self.unit.add(self.unit.root(), gimli::DW_TAG_subprogram), self.file_id(start));
        let entry = self.unit.get_mut(id);
        entry.set(gimli::DW_AT_name, string(&scope.name));
        if !scope.linkage_name.is_empty() {
            entry.set(gimli::DW_AT_linkage_name, string(&scope.linkage_name));
        }
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(start.line.into()));
        id
    }

    fn origin(&mut self, function: ScopeId) -> UnitEntryId {
        self.origins[function].unwrap_or_else(|| {
            let id = self.subprogram(function);
            self.unit.get_mut(id).set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));
            *self.origins[function].insert(id)
        })
    }

    fn inlined_calls(&mut self, subprogram: UnitEntryId, piece: &Piece, lines: &Lines) {
        let (mut calls, mut indices) = (Vec::<InlinedCall>::new(), FxHashMap::default());
        // The calls that the last run was in, the outermost first.
        let (mut open, mut frames) = (Vec::<usize>::new(), Vec::new());
        for (bytes, location) in &lines.runs {
            let (start, end) = (piece.bytes.start + bytes.start, piece.bytes.start + bytes.end);
            self.source.find_frames(*location, &mut frames);
            open.truncate(frames.len() - 1);
            for (depth, [call, callee]) in frames.array_windows().enumerate() {
                let key = (callee.inlined_at, self.source.function_of(callee.scope));
                if open.get(depth).is_none_or(|&index| calls[index].key != key) {
                    open.truncate(depth);
                    let parent = open.last().map_or(subprogram, |&index| calls[index].entry);
                    let index = *indices.entry((parent, key)).or_insert_with(|| {
                        let entry = self.inlined_subroutine(parent, call, key.1);
                        calls.push(InlinedCall { key, entry, spans: Vec::new() });
                        calls.len() - 1
                    });
                    calls[index].spans.push((piece.section, start..end));
                    open.push(index);
                } else if let Some((_, last)) = calls[open[depth]].spans.last_mut() {
                    last.end = end;
                }
            }
        }
        calls.iter().for_each(|call| self.cover(call.entry, &call.spans));
    }

    fn inlined_subroutine(&mut self, parent: UnitEntryId, call: &Location, callee: ScopeId) -> UnitEntryId {
        let (origin, call) = (self.origin(callee), self.files.position(call));
        let (id, file) = (self.unit.add(parent, gimli::DW_TAG_inlined_subroutine), self.file_id(call));
        let entry = self.unit.get_mut(id);
        entry.set(gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        entry.set(gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_call_line, AttributeValue::Udata(call.line.into()));
        entry.set(gimli::DW_AT_call_column, AttributeValue::Udata(call.column.into()));
        id
    }

    /// Says which code an entry stands for.
    fn cover(&mut self, id: UnitEntryId, spans: &[Span]) {
        if let [(section, bytes)] = spans {
            let entry = self.unit.get_mut(id);
            entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address(*section, bytes.start)));
            entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(bytes.end - bytes.start));
            return;
        }
        // Ranges that count from the start of their section need only one relocation between them.
        let mut list = Vec::with_capacity(spans.len() + 1);
        for run in spans.chunk_by(|first, second| first.0 == second.0) {
            list.push(write::Range::BaseAddress { address: address(run[0].0, 0) });
            list.extend(run.iter().map(|(_, bytes)| write::Range::OffsetPair { begin: bytes.start, end: bytes.end }));
        }
        let list = self.unit.ranges.add(RangeList(list));
        self.unit.get_mut(id).set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }
}
