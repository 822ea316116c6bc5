//! Line tables: which source location each run of code has, and the DWARF sections that say so.

mod dwarf;
mod sections;

use std::ops::Range;

use warpwave_ir::{Global, Location, Result, ScopeId, SourceFiles, SourceMap};

use crate::code::Code;
use crate::object::Image;

/// The locations of one function's code.
pub(crate) struct Lines {
    /// The source function.
    function: ScopeId,
    /// Each with its bytes, which are never none. Together they cover the code.
    pub runs: Vec<(Range<u64>, Location)>,
}

impl Lines {
    /// `None` if the function has no place in the source, or no code.
    pub fn new(source: &SourceMap, global: &Global, code: &Code) -> Option<Self> {
        let scope = global.function()?.scope.or_else(|| Some(source.get(code.locs.first()?.1)?.scope))?;
        let changes = code.locs.iter().filter_map(|&(offset, loc)| Some((offset, *source.get(loc)?)));
        let (mut runs, mut start, mut current) = (Vec::with_capacity(code.locs.len() + 1), 0, source.start_of(scope));
        for (end, next) in changes.chain([(code.bytes.len(), current)]) {
            if start < end {
                runs.push((start as u64..end as u64, current));
            }
            (start, current) = (end, next);
        }
        (!runs.is_empty()).then(|| Self { function: source.function_of(scope), runs })
    }
}

/// Adds nothing to a module without locations.
pub(crate) fn add_tables(image: &mut Image) -> Result<()> {
    let source = &image.unit.module.source;
    let has_lines = image.pieces.iter().any(|piece| piece.lines.is_some());
    let Some(files) = has_lines.then(|| SourceFiles::new(source)).flatten() else { return Ok(()) };
    let unit = dwarf::describe(source, &files, &image.pieces);
    image.source_files = Some(files);
    sections::add(image, unit)
}
