//! Turns a stage's error into the caller's, with the place in the input that it names.

use cranelift_entity::EntityRef;
use warpwave_ir::{Module, Value};
use warpwave_printer::print_instruction;
use warpwave_reader::{ReadOptions, is_bitcode, read};

use crate::{Error, ErrorKind};

/// The most bytes of a line that are shown on either side of the caret.
const REACH: usize = 80;

/// The module or a library, and how it is read.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub options: ReadOptions<'a>,
}

impl Input<'_> {
    pub fn explain(&self, cause: warpwave_ir::Error) -> Error {
        let kind = if cause.is_internal() { ErrorKind::Internal } else { ErrorKind::Input };
        let mut error = Error::new(kind, cause.message());
        error.file = Some(self.name.to_owned());
        let origin = cause.site().origin.position();
        match (origin, cause.symbol()) {
            (Some(offset), _) if !is_bitcode(self.bytes) => {
                (error.position, error.context) = excerpt(self.bytes, offset)
            }
            (_, Some(symbol)) => {
                // Passes have changed the module, or used it up, so the instruction comes from a second reading.
                let instruction =
                    origin.and_then(|index| describe(&read(self.bytes, &self.options).ok()?, symbol, index));
                error.context = format!("\n  in @{symbol}{}", instruction.unwrap_or_default());
            }
            _ => {}
        }
        error
    }
}

/// The line and column of `offset`, and that line with a caret under it.
fn excerpt(text: &[u8], offset: usize) -> (Option<(usize, usize)>, String) {
    let (above, below) = text.split_at(offset.min(text.len()));
    let line = 1 + above.iter().filter(|&&byte| byte == b'\n').count();
    let before = above.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
    let after = below.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let column = 1 + String::from_utf8_lossy(before).chars().count();
    let ellipsis = |side: &[u8]| if side.len() > REACH { "..." } else { "" };
    let left = ellipsis(before).to_owned() + &printable(&before[before.len().saturating_sub(REACH)..]);
    let right = printable(&after[..after.len().min(REACH)]) + ellipsis(after);
    let (right, indent) = (right.trim_end(), " ".repeat(left.chars().count()));
    (Some((line, column)), format!("\n{left}{right}\n{indent}^"))
}

/// One column for each character, and nothing that a terminal would obey.
fn printable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .chars()
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}

/// An instruction of a function, and the source lines that it comes from.
fn describe(module: &Module, symbol: &str, index: usize) -> Option<String> {
    // Numbered functions all have the empty name.
    let id = module.find_global(symbol).filter(|_| !symbol.is_empty())?;
    let body = module.bodies[id].as_deref().filter(|body| index < body.value_count())?;
    let value = Value::new(index);
    let mut text = format!(": {}", print_instruction(module, body, value).trim());
    let innermost = module.source.get(body[value].site.loc);
    let chain = std::iter::successors(innermost, |location| module.source.get(location.inlined_at));
    for (depth, location) in chain.enumerate() {
        let (relation, file) =
            (if depth == 0 { "from" } else { "inlined at" }, &module.source.scopes[location.scope].file);
        text += &format!("\n  {relation} {file}:{}:{}", location.line, location.column);
    }
    Some(text)
}
