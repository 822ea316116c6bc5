//! Numbers, symbols and integer expressions, with the precedences of the GNU assembler.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::Parser;
use super::cursor::{Result, flaw};

const MAX_DEPTH: usize = 64;

/// When a value is known. Only constants may decide the size of anything, so both passes lay the code out alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    Constant,
    /// It depends on a label, or on a symbol that is set further down.
    Late,
    /// The first pass has not reached a definition yet.
    NotYet,
}

#[derive(Clone, Copy)]
pub struct Value {
    pub number: i64,
    /// The labels added less those subtracted: 1 for an address, 0 for a number.
    pub labels: i64,
    pub known: Known,
}

impl Value {
    pub fn constant(number: i64) -> Value {
        Value { number, labels: 0, known: Known::Constant }
    }

    pub fn address(offset: usize) -> Value {
        Value { number: offset as i64, labels: 1, known: Known::Late }
    }
}

#[derive(Default)]
pub struct Symbols<'a> {
    pub named: HashMap<&'a str, Value>,
    /// The offsets of each label such as `1:`, which can be defined many times.
    pub numbered: HashMap<&'a str, Vec<usize>>,
}

/// An operator, its precedence, and its result if it has one. Longer spellings come before their prefixes.
type Operator = (&'static str, u8, fn(i64, i64) -> Option<i64>);

const OPERATORS: [Operator; 18] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("|", 5, |a, b| Some(a | b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Value> {
        self.operation(0, 0)
    }

    /// An expression that stops before any operator, such as the closing bar of `|1|`.
    pub fn term(&mut self) -> Result<Value> {
        self.primary(0)
    }

    /// A number in the range, which must not depend on a label or a later definition.
    pub fn constant(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        let (at, value) = (self.cursor.at, self.expression()?);
        if value.known != Known::Constant {
            return flaw(at, "expected a constant, made of numbers and of symbols that are set above");
        }
        within(at, value.number, range)
    }

    pub fn float(&mut self) -> Option<f64> {
        self.cursor.attempt(|cursor| {
            let sign = if cursor.eat("-") { -1.0 } else { 1.0 };
            let (word, rest) = (cursor.peek_word(), cursor.rest());
            let mut length = word.len();
            if word.ends_with(['e', 'E']) && rest[length..].starts_with(['+', '-']) {
                length += 1 + rest[length + 1..].bytes().take_while(u8::is_ascii_digit).count();
            }
            let is_float = word.starts_with(|c: char| c.is_ascii_digit() || c == '.') && word.contains(['.', 'e', 'E']);
            let value: f64 = rest[..length].parse().ok().filter(|_| is_float)?;
            cursor.advance(length);
            Some(sign * value)
        })
    }

    /// Takes the operators that bind more tightly than `loosest`.
    fn operation(&mut self, loosest: u8, depth: usize) -> Result<Value> {
        let mut left = self.primary(depth)?;
        loop {
            let next = OPERATORS.iter().find(|(spelling, ..)| self.cursor.sees(spelling));
            let Some(&(spelling, precedence, apply)) = next.filter(|next| next.1 > loosest) else { return Ok(left) };
            let at = self.cursor.at;
            self.cursor.advance(spelling.len());
            let right = self.operation(precedence, depth + 1)?;
            let known = left.known.max(right.known);
            if known == Known::NotYet {
                left.known = known;
                continue;
            }
            let labels = match spelling {
                "+" => left.labels.saturating_add(right.labels),
                "-" => left.labels.saturating_sub(right.labels),
                _ if left.labels == 0 && right.labels == 0 => 0,
                _ => return flaw(at, format!("`{spelling}` cannot be applied to an address")),
            };
            let Some(number) = apply(left.number, right.number) else {
                return flaw(at, format!("{} {spelling} {} has no value", left.number, right.number));
            };
            left = Value { number, labels, known };
        }
    }

    fn primary(&mut self, depth: usize) -> Result<Value> {
        let at = self.cursor.at;
        if depth > MAX_DEPTH {
            return flaw(at, "the expression is nested too deeply");
        }
        if self.cursor.eat("(") {
            let value = self.operation(0, depth + 1)?;
            return self.cursor.expect(")").map(|()| value);
        }
        if let Some(sign) = ["-", "+", "~", "!"].into_iter().find(|sign| self.cursor.eat(sign)) {
            let value = self.primary(depth + 1)?;
            let number = match sign {
                "+" => value.number,
                _ if value.labels != 0 => return flaw(at, format!("`{sign}` cannot be applied to an address")),
                "-" => value.number.wrapping_neg(),
                "~" => !value.number,
                _ => (value.number == 0).into(),
            };
            return Ok(Value { number, ..value });
        }
        let Some(word) = self.cursor.symbol() else { return self.cursor.expected("a number or a symbol") };
        match word.as_bytes() {
            b"." => Ok(Value::address(self.output.bytes.len())),
            [digits @ .., direction @ (b'b' | b'f')] if is_decimal(digits) => {
                let found = self.numbered_label(&word[..digits.len()], *direction == b'f');
                self.defined(found, word, at)
            }
            [b'0'..=b'9', ..] => match integer(word) {
                Some(number) => Ok(Value::constant(number as i64)),
                None => flaw(at, format!("`{word}` is not an integer of at most 64 bits")),
            },
            _ => self.defined(self.named_symbol(word), word, at),
        }
    }

    pub fn named_symbol(&self, name: &str) -> Option<Value> {
        self.symbols.named.get(name).copied().or_else(|| {
            let later = self.first_pass.as_ref()?.named.get(name).filter(|value| value.known != Known::NotYet)?;
            Some(Value { known: Known::Late, ..*later })
        })
    }

    fn numbered_label(&self, name: &str, forward: bool) -> Option<Value> {
        let above = self.symbols.numbered.get(name).map_or(&[][..], Vec::as_slice);
        let offset =
            if forward { self.first_pass.as_ref()?.numbered.get(name)?.get(above.len()) } else { above.last() };
        offset.copied().map(Value::address)
    }

    fn defined(&mut self, found: Option<Value>, name: &str, at: usize) -> Result<Value> {
        match found {
            Some(value) => Ok(value),
            None if self.first_pass.is_some() => flaw(at, format!("`{name}` is not defined")),
            None => {
                self.looked_ahead = true;
                Ok(Value { known: Known::NotYet, ..Value::constant(0) })
            }
        }
    }
}

pub fn within(at: usize, number: i64, range: RangeInclusive<i64>) -> Result<i64> {
    if range.contains(&number) {
        return Ok(number);
    }
    flaw(at, format!("{number} is not between {} and {}", range.start(), range.end()))
}

/// The numbers that fit in so many bits, at most 32, as signed or as unsigned.
pub fn either_sign(bits: u32) -> RangeInclusive<i64> {
    -1 << (bits - 1)..=(1 << bits) - 1
}

pub fn is_decimal(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

fn integer(word: &str) -> Option<u64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
