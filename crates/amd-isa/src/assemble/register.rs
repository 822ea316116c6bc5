//! Registers: `v1`, `s[2:3]`, `[a0, a1]`, `v1.h`, and those with names.

use super::Parser;
use super::cursor::{Result, flaw};
use super::expression::is_decimal;
use crate::{File, Operand, Register, Special};

/// The half of a vector register that `.l` or `.h` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

impl Parser<'_> {
    /// `None`, with nothing taken, if no register comes next.
    pub fn register(&mut self) -> Result<Option<(Operand, Option<Half>)>> {
        if !self.cursor.eat("[") {
            return self.single_register();
        }
        let mut run: Option<Register> = None;
        loop {
            let at = self.cursor.at;
            let Some((Operand::Register(next), None)) = self.single_register()? else {
                return flaw(at, "expected a register");
            };
            run = Some(match run {
                None => next,
                Some(run) if run.file == next.file && run.range().end == next.range().start => {
                    Register { dwords: run.dwords.saturating_add(next.dwords), ..run }
                }
                Some(_) => return flaw(at, "the registers of a list must be consecutive"),
            });
            if !self.cursor.eat(",") {
                return self.cursor.expect("]").map(|()| run.map(|run| (Operand::Register(run), None)));
            }
        }
    }

    fn single_register(&mut self) -> Result<Option<(Operand, Option<Half>)>> {
        let (at, word) = (self.cursor.at, self.cursor.peek_word());
        if let Some(operand) = self.named_register(word) {
            self.cursor.word();
            return Ok(Some((operand, None)));
        }
        let (name, mut half) = split_half(word);
        let (prefix, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let Some((file, base, count)) = self.bank(prefix) else { return Ok(None) };
        let (first, last) = if is_decimal(digits.as_bytes()) {
            self.cursor.word();
            let index = digits.parse().unwrap_or(i64::MAX);
            (index, index)
        } else if word == prefix
            && self.cursor.attempt(|ahead| (ahead.eat(word) && ahead.eat("[")).then_some(())).is_some()
        {
            let first = self.constant(0..=i32::MAX.into())?;
            let last = if self.cursor.eat(":") { self.constant(first..=first + 31)? } else { first };
            self.cursor.expect("]")?;
            half = self.cursor.choose([(Half::Low, ".l"), (Half::High, ".h")]);
            (first, last)
        } else {
            return Ok(None);
        };
        if last >= count {
            return flaw(at, format!("the last register is {prefix}{}", count - 1));
        }
        let register = Register { file, first: base + first as u8, dwords: (last - first + 1) as u8 };
        Ok(Some((Operand::Register(register), half)))
    }

    /// The file of the registers with this prefix, where they start in it, and how many there are.
    fn bank(&self, prefix: &str) -> Option<(File, u8, i64)> {
        Some(match prefix {
            "v" => (File::Vector, 0, 256),
            "a" | "acc" => (File::Accumulator, 0, 256),
            "s" => (File::Scalar, 0, self.isa.named_pairs().iter().map(|&(first, _)| first).min()?.into()),
            "ttmp" => (File::Scalar, Register::TTMP, (Register::M0 - Register::TTMP).into()),
            _ => return None,
        })
    }

    fn named_register(&self, word: &str) -> Option<Operand> {
        let paired = |&(first, name): &(u8, &str)| match word.strip_prefix(name)? {
            "" => Some(Operand::scalar(first, 2)),
            "_lo" => Some(Operand::scalar(first, 1)),
            "_hi" => Some(Operand::scalar(first + 1, 1)),
            _ => None,
        };
        let special = |&(special, name): &(Special, &str)| {
            let is_named = name == word || name.strip_prefix("src_") == Some(word);
            (is_named && Special::exists_in(special, self.isa.generation())).then_some(Operand::Special(special))
        };
        match word {
            "m0" => Some(Operand::scalar(Register::M0, 1)),
            "null" => Some(Operand::Null),
            "off" => Some(Operand::None),
            _ => self.isa.named_pairs().iter().find_map(paired).or_else(|| Special::NAMES.iter().find_map(special)),
        }
    }
}

fn split_half(word: &str) -> (&str, Option<Half>) {
    match word.rsplit_once('.') {
        Some((name, "l")) => (name, Some(Half::Low)),
        Some((name, "h")) => (name, Some(Half::High)),
        _ => (word, None),
    }
}
