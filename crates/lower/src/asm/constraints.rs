//! Reads the constraints of inline assembly: how each operand reaches the text.

use warpwave_ir::{Result, bail};

use super::Dialect;

/// What one operand may be. Its letters are the target's to read.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    /// As it is written.
    pub code: &'a str,
    pub is_output: bool,
    /// The call passes the operand's address.
    pub is_indirect: bool,
    /// The output is written before the last input is read.
    pub is_early_clobber: bool,
    /// The output whose register this input starts in.
    pub tied_to: Option<usize>,
    /// The name between braces.
    pub register: Option<&'a str>,
}

impl Constraint<'_> {
    /// Whether the operand is among the call's results. The others are its arguments.
    pub fn is_result(&self) -> bool {
        self.is_output && !self.is_indirect
    }
}

/// The constraints of the operands, without the clobbers.
pub(super) fn parse<'a>(text: &'a str, dialect: &Dialect) -> Result<Vec<Constraint<'a>>> {
    let mut constraints: Vec<Constraint> = Vec::new();
    let mut has_tie = Vec::new();
    for code in text.split_terminator(',').filter(|code| !code.starts_with('~')) {
        let constraint = parse_one(code);
        (dialect.check)(&constraint)?;
        if let Some(output) = constraint.tied_to {
            if constraint.is_output || constraint.is_indirect || !constraints.get(output).is_some_and(|c| c.is_output) {
                bail!("the constraint '{code}' of inline assembly does not tie an input to an output");
            }
            if std::mem::replace(&mut has_tie[output], true) {
                bail!("two inputs of inline assembly are tied to output {output}");
            }
        }
        constraints.push(constraint);
        has_tie.push(false);
    }
    Ok(constraints)
}

fn parse_one(code: &str) -> Constraint<'_> {
    let (letters, name) = code.split_once('{').unwrap_or((code, ""));
    let number = letters.rsplit(|letter: char| !letter.is_ascii_digit()).find(|digits| !digits.is_empty());
    Constraint {
        code,
        is_output: code.starts_with('='),
        is_indirect: letters.contains('*'),
        is_early_clobber: letters.contains('&'),
        tied_to: number.map(|digits| digits.parse().unwrap_or(usize::MAX)),
        register: name.split_once('}').map(|(name, _)| name),
    }
}
