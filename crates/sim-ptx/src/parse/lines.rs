//! Finds where an instruction stands in the source. Loading skips `.file` and `.loc`, and a fault reads the text again.

use rustc_hash::FxHashMap;
use warpwave_sim::source_place;

use super::lexer::Lexer;
use crate::syntax::File;

/// A file's number, a line and a column.
type Position = [u64; 3];

struct Loc<'a> {
    position: Position,
    /// The index of the earlier one that it was inlined at.
    call: Option<usize>,
    /// The directive and its comment.
    line: &'a str,
}

/// The place of the instruction at this offset, then those of the calls that it was inlined into.
#[cold]
pub fn find_source(file: File, at: usize) -> Vec<String> {
    let (mut paths, mut locs, mut latest) = (FxHashMap::default(), Vec::new(), FxHashMap::default());
    let (mut lexer, mut current) = (Lexer::new(file), None);
    while !lexer.token.is_empty() {
        let line = || file.text[lexer.at..].lines().next().unwrap_or_default();
        match lexer.token {
            ".file" => paths.extend(numbered_path(line())),
            ".loc" if lexer.at < at => {
                current = positions(Lexer::new(File { text: line(), ..file })).map(|(position, call)| {
                    locs.push(Loc { position, call: call.and_then(|call| latest.get(&call).copied()), line: line() });
                    latest.insert(position, locs.len() - 1);
                    locs.len() - 1
                });
            }
            token => {
                current = current.filter(|_| lexer.at > at || !matches!(token, ".entry" | ".func"));
                lexer.take();
                continue;
            }
        }
        lexer.skip_line();
    }
    let Some(innermost) = current.map(|index| &locs[index]) else { return Vec::new() };
    let place = |&Loc { position: [file, line, column], .. }: &Loc| {
        source_place(paths.get(&file).unwrap_or(&"<unknown>"), line, column)
    };
    let frames = std::iter::successors(Some(innermost), |loc| Some(&locs[loc.call?]));
    frames.map(place).chain(calls_in_comment(innermost.line).filter(|_| innermost.call.is_none())).collect()
}

fn numbered_path(directive: &str) -> Option<(u64, &str)> {
    let (number, rest) = directive.strip_prefix(".file")?.split_once('"')?;
    Some((number.trim().parse().ok()?, rest.rsplit_once('"')?.0))
}

/// A `.loc` directive's own, and that of its `inlined_at`.
fn positions(mut lexer: Lexer) -> Option<(Position, Option<Position>)> {
    let position = |lexer: &mut Lexer| Some([lexer.count().ok()?, lexer.count().ok()?, lexer.count().ok()?]);
    lexer.take();
    let own = position(&mut lexer)?;
    Some((own, lexer.skip_past("inlined_at").ok().and_then(|()| position(&mut lexer))))
}

/// llc has no `inlined_at`, but a comment: `// a.py:1:2 @[ b.py:3:4 @[ c.py:5:6 ] ]`.
fn calls_in_comment(line: &str) -> impl Iterator<Item = String> {
    line.trim_end_matches([' ', ']']).split(" @[ ").skip(1).map(|call| {
        let known = call.trim_end_matches(":0");
        known.replace(char::is_control, "?")
    })
}
