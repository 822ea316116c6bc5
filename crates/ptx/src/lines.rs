//! Line tables: `.loc` in the bodies, and after them the files and the names of inlined functions.
//!
//! `inlined_at` names a call by its position alone. ptxas takes that for the latest `.loc` with this position, and
//! demands that there is one, so the calls around a location are written before it, the outermost first.

use std::fmt::Write;

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_ir::{Loc, Location, Module, Position, ScopeId, SourceFiles, name};

use crate::select::Body;
use crate::syntax::{Piece, put};
use crate::unit::Unit;
use crate::writer::Writer;

/// The PTX version that `function_name` and `inlined_at` need.
const INLINING_VERSION: u32 = 72;
const NAME_LABEL: &str = "$L__name";

/// ptxas knows no escapes, and takes only ASCII. So what it would refuse is written as in a URL.
pub fn source_files(module: &Module) -> Option<SourceFiles> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"';
    let mut files = SourceFiles::new(&module.source)?;
    for path in files.paths.iter_mut().filter(|path| !path.bytes().all(is_plain)) {
        let spell = |&byte: &u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
        *path = name::to_bytes(path).iter().map(spell).collect();
    }
    Some(files)
}

/// Writes the `.loc` directives of one function.
#[derive(Default)]
pub struct Locator {
    current: Loc,
    /// The outer frames of the current location that `inlined_at` can still name.
    nameable: Vec<Location>,
    frames: Vec<Location>,
    /// The functions whose names the text refers to, perhaps repeatedly.
    pub inlined: Vec<ScopeId>,
}

impl Locator {
    pub fn start_function(&mut self, w: &mut Writer) {
        if let Some(scope) = w.module[w.id].function().and_then(|function| function.scope) {
            self.write(w, w.module.source.start_of(scope));
        }
    }

    /// Code without a location goes with the code before it.
    #[inline]
    pub fn move_to(&mut self, w: &mut Writer, loc: Loc) {
        if loc != self.current
            && let Some(&location) = w.module.source.get(loc)
        {
            self.current = loc;
            self.write(w, location);
        }
    }

    fn write(&mut self, w: &mut Writer, location: Location) {
        let Some(files) = &w.unit.source_files else { return };
        w.module.source.find_frames(location, &mut self.frames);
        if w.options.has(0, INLINING_VERSION) {
            return self.write_frames(w, files);
        }
        // The calls go in a comment, as llc has them, where the simulator finds them.
        put!(w, "\t.loc ", files.position(&location), (self.frames.len() > 1).then_some(" //"));
        for Position { file, line, column } in self.frames.iter().rev().skip(1).map(|call| files.position(call)) {
            put!(w, " @[ ", files.paths[file as usize - 1].as_str(), ':', line, ':', u32::from(column));
        }
        self.frames[1..].iter().for_each(|_| put!(w, " ]"));
        put!(w, '\n');
    }

    fn write_frames(&mut self, w: &mut Writer, files: &SourceFiles) {
        let calls = &self.frames[..self.frames.len() - 1];
        let written = calls.iter().zip(&self.nameable).take_while(|(call, written)| call == written).count();
        let mut nameable = self.frames.len();
        for (depth, frame) in self.frames.iter().enumerate().skip(written) {
            let (position, calls) = (files.position(frame), &self.frames[..depth]);
            put!(w, "\t.loc ", position);
            if let Some(call) = calls.last() {
                let function = w.module.source.function_of(frame.scope);
                put!(w, ", function_name ", NAME_LABEL, function.index(), ", inlined_at ", files.position(call));
                self.inlined.push(function);
            }
            put!(w, '\n');
            // In a recursion a frame hides the outer one with the same position.
            let hidden = calls.iter().position(|call| files.position(call) == position);
            nameable = nameable.min(hidden.unwrap_or(nameable));
        }
        std::mem::swap(&mut self.nameable, &mut self.frames);
        self.nameable.truncate(nameable);
    }
}

impl Piece for Position {
    #[inline]
    fn write(self, w: &mut Writer) {
        put!(w, self.file, ' ', self.line, ' ', u32::from(self.column));
    }
}

/// What the `.loc` directives of these bodies refer to.
pub fn tables(unit: &Unit, bodies: &[Body]) -> String {
    let Some(files) = &unit.source_files else { return String::new() };
    let mut text = "\n".to_owned();
    (1..).zip(&files.paths).for_each(|(number, path)| _ = writeln!(text, ".file {number} \"{path}\""));
    let mut is_named = SecondaryMap::<ScopeId, bool>::new();
    bodies.iter().flat_map(|body| &body.inlined).for_each(|&function| is_named[function] = true);
    if is_named.is_empty() {
        return text;
    }
    text.push_str(".section .debug_str\n{\n");
    for (id, scope) in unit.module.source.scopes.iter().filter(|&(id, _)| is_named[id]) {
        _ = write!(text, "{NAME_LABEL}{}:\n\t.b8 ", id.index());
        let name = if scope.linkage_name.is_empty() { &scope.name } else { &scope.linkage_name };
        name::to_bytes(name).iter().for_each(|&byte| text.extend([itoa::Buffer::new().format(byte), ","]));
        text.push_str("0\n");
    }
    text + "}\n"
}
