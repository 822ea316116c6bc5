//! Reads the constraints of inline assembly: how each operand reaches the text.

use warpwave_ir::{Result, bail};

use crate::syntax::Class;

/// What one operand may be. A constraint with several letters or alternatives allows all that they do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Constraint {
    pub is_output: bool,
    /// The call passes the operand's address.
    pub is_indirect: bool,
    /// The output whose register this input starts in.
    pub tied_to: Option<usize>,
    pub class: Option<Class>,
    pub allows_any_register: bool,
    pub allows_number: bool,
    pub allows_symbol: bool,
    pub allows_memory: bool,
}

impl Constraint {
    /// Whether the operand is among the call's results. The others are its arguments.
    pub fn is_result(&self) -> bool {
        self.is_output && !self.is_indirect
    }

    pub fn allows_register(&self) -> bool {
        self.class.is_some() || self.allows_any_register
    }
}

/// The constraints of the operands. Clobbers mean nothing where every value has a register of its own, and nor do early
/// clobbers.
pub fn parse(text: &str) -> Result<Vec<Constraint>> {
    let mut constraints: Vec<Constraint> = Vec::new();
    let mut has_tie = Vec::new();
    for code in text.split_terminator(',').filter(|code| !code.starts_with('~')) {
        let constraint = parse_one(code)?;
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

fn parse_one(code: &str) -> Result<Constraint> {
    let mut constraint = Constraint { is_output: code.starts_with('='), ..Constraint::default() };
    let mut letters = &code[usize::from(constraint.is_output)..];
    if letters.contains(['{', '!', '^', '@']) {
        bail!("PTX has no inline assembly constraint '{code}'");
    }
    while let Some(letter) = letters.chars().next() {
        let digits = letters.bytes().take_while(u8::is_ascii_digit).count();
        match letter {
            '0'..='9' => constraint.tied_to = Some(letters[..digits].parse().unwrap_or(usize::MAX)),
            '*' => constraint.is_indirect = true,
            'n' | 'E' | 'F' => constraint.allows_number = true,
            's' => constraint.allows_symbol = true,
            'i' => (constraint.allows_number, constraint.allows_symbol) = (true, true),
            'm' | 'o' | 'V' => constraint.allows_memory = true,
            'X' => (constraint.allows_number, constraint.allows_any_register) = (true, true),
            // Like LLVM, pass over `&`, `%`, `+`, `|` and the letters of other targets, as long as one letter serves.
            _ => constraint.class = constraint.class.or(class_of(letter)),
        }
        letters = &letters[digits.max(letter.len_utf8())..];
    }
    let is_constant = constraint.allows_number || constraint.allows_symbol;
    let usable = match (constraint.is_output, constraint.is_indirect) {
        (true, false) => constraint.allows_register(),
        (true, true) => constraint.allows_register() || constraint.allows_memory,
        (false, true) => constraint.allows_memory,
        (false, false) => constraint.allows_register() || constraint.allows_memory || is_constant,
    };
    if !usable && constraint.tied_to.is_none() {
        bail!("PTX has no inline assembly constraint '{code}'");
    }
    Ok(constraint)
}

fn class_of(letter: char) -> Option<Class> {
    Some(match letter {
        'b' => Class::Pred,
        'c' | 'h' => Class::B16,
        'r' | 'f' => Class::B32,
        'l' | 'N' | 'd' => Class::B64,
        'q' => Class::B128,
        _ => return None,
    })
}
