//! Finds the PTX instructions that do an intrinsic's work, in a form that the names of registers do not change.
//!
//! They are all but those that move parameters and results. A register is known by the place in a parameter that its
//! value comes from.

use std::collections::HashMap;

/// How the opcodes start that only bring a value into the register class where it is wanted.
const CARRIERS: [&str; 9] =
    ["mov.", "and.b", "setp.", "selp.", "cvt.u32.u16", "cvt.u16.u32", "cvt.u16.u8", "cvt.u8.u16", "cvt.u32.u8"];

/// Spellings that are taken for the same, each with the one that is compared. llc leaves out the address space of a
/// scoped atomic.
const SYNONYMS: &[(&str, &str)] = &[
    (".sat.ftz.", ".ftz.sat."),
    ("atom.cta.global.", "atom.cta."),
    ("atom.cta.shared.", "atom.cta."),
    ("atom.sys.global.", "atom.sys."),
    ("atom.sys.shared.", "atom.sys."),
];

#[derive(Clone)]
enum Origin {
    /// An index and an offset.
    Param(String, usize),
    /// A number or a special register.
    Word(String),
}

pub fn difference(ours: &str, theirs: &str) -> Option<String> {
    let (ours, theirs) = (work(ours), work(theirs));
    (ours != theirs).then(|| format!("\n  ours: {}\n  llc:  {}", ours.join("; "), theirs.join("; ")))
}

fn work(assembly: &str) -> Vec<String> {
    let code: Vec<_> = assembly.lines().map(|line| line.split("//").next().unwrap_or_default()).collect();
    let code = code.join(" ");
    let statements = code.split_once('{').unwrap_or_default().1.split(';');
    let statements = statements.map(|text| text.trim_start_matches(['{', '}', ' ', '\t']).trim_end());
    let (mut work, mut origins) = (Vec::new(), HashMap::new());
    for statement in statements.filter(|text| !text.starts_with('.')).take_while(|&text| text != "ret") {
        let (opcode, operands) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let operands = operands.replace(char::is_whitespace, "");
        if opcode.starts_with("st.param") {
            continue;
        }
        let is_copy = opcode.starts_with("ld.param") || CARRIERS.iter().any(|start| opcode.starts_with(start));
        if is_copy && copy(&mut origins, opcode, &operands).is_some() {
            continue;
        }
        let operands = rename(&origins, &operands);
        let text = uniform_load(opcode, &operands).unwrap_or_else(|| format!("{opcode} {operands}"));
        work.push(SYNONYMS.iter().fold(text, |text, (other, compared)| text.replace(other, compared)));
    }
    work
}

fn type_bytes(opcode: &str) -> usize {
    opcode.rsplit(char::is_alphabetic).next().and_then(|bits| bits.parse().ok()).unwrap_or(0) / 8
}

/// An `ldu` by its size, since each compiler divides a vector into registers in its own way.
fn uniform_load(opcode: &str, operands: &str) -> Option<String> {
    let (destinations, address) = operands.rsplit_once(',').filter(|_| opcode.starts_with("ldu.global."))?;
    Some(format!("ldu.global of {} bytes at {address}", destinations.split(',').count() * type_bytes(opcode)))
}

/// Notes where the destinations' values come from. Fails if the source is a special register.
fn copy(origins: &mut HashMap<String, Origin>, opcode: &str, operands: &str) -> Option<()> {
    let (destinations, sources) = operands.split_once(if operands.starts_with('{') { "}," } else { "," })?;
    let destinations: Vec<_> = destinations.trim_start_matches('{').split(',').collect();
    let source = sources.split([',', '}']).next()?.trim_start_matches('{');
    let bytes = type_bytes(opcode);
    let (origin, stride) = match source.strip_suffix(']').and_then(|address| address.split_once("_param_")) {
        Some((_, place)) => {
            let (index, offset) = place.split_once('+').unwrap_or((place, "0"));
            (Origin::Param(index.to_owned(), offset.parse().ok()?), bytes)
        }
        None if is_register(source) => (origin_of(origins, source), bytes / destinations.len()),
        None if source.starts_with('%') => return None,
        None => (Origin::Word(source.to_owned()), 0),
    };
    for (lane, destination) in destinations.into_iter().enumerate() {
        let mut origin = origin.clone();
        if let Origin::Param(_, offset) = &mut origin {
            *offset += lane * stride;
        }
        origins.insert(destination.to_owned(), origin);
    }
    Some(())
}

fn is_register(word: &str) -> bool {
    let class = word.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(class, "%p" | "%rs" | "%r" | "%rd" | "%rq" | "%pair" | "%answer" | "%e2m1x2_in" | "%e2m1x2_out")
        || word.starts_with("%clc_handle")
}

fn origin_of(origins: &HashMap<String, Origin>, register: &str) -> Origin {
    origins.get(register).cloned().unwrap_or_else(|| Origin::Word("result".to_owned()))
}

fn rename(origins: &HashMap<String, Origin>, operands: &str) -> String {
    const PUNCTUATION: [char; 6] = [',', '{', '}', '[', ']', '|'];
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(PUNCTUATION);
        match origin_of(origins, word) {
            _ if !is_register(word) => piece.to_owned(),
            Origin::Param(index, offset) => format!("a{index}+{offset}{}", &piece[word.len()..]),
            Origin::Word(text) => text + &piece[word.len()..],
        }
    };
    operands.split_inclusive(PUNCTUATION).map(rename).collect()
}
