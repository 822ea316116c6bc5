//! Writes the PTX for a call of an intrinsic, from the template column.
//!
//! Operands count from 0, the results first, as in inline assembly.
//!
//! | In a template | Stands for |
//! |---|---|
//! | `$1` | the operand; for a list or a vector, its registers with commas between them |
//! | `[$1]` | an address, with its symbol and constant offset folded in |
//! | `$l1` | the last register of a list |
//! | `$s1` | a pointer, by name if it is a symbol |
//! | `$u1` | `.u32` or `.u64`, by the operand's width |
//! | `(1?a\|b)` | `a` if the constant operand is 0, and `b` if it is 1 |
//! | `@80:7.0@` | nothing, but the alternative that it stands in needs this |
//!
//! A template with no `$` is an opcode. It takes every operand in order, with pointers as addresses and lists in braces.

use std::fmt::Write;

use warpwave_ir::{Op, Result, Value, bail};

use super::signature::Operand;
use super::{Definition, needs};
use crate::syntax::put;
use crate::writer::Writer;

/// Adds the operands to a template that is only an opcode.
pub fn complete(template: &mut String, operands: &[Operand]) {
    if template.contains('$') {
        return;
    }
    for (index, operand) in operands.iter().enumerate() {
        let (open, close) = match operand.list {
            Some(_) => ("{", "}"),
            None if operand.ty.is_pointer() && !operand.is_result => ("[", "]"),
            None => ("", ""),
        };
        let _ = write!(template, "{} {open}${index}{close}", if index == 0 { "" } else { "," });
    }
}

/// One call of an intrinsic.
pub struct Call<'a> {
    pub name: &'a str,
    pub definition: &'a Definition,
    pub results: &'a [Value],
    pub arguments: &'a [Value],
}

impl Call<'_> {
    pub fn write(&self, w: &mut Writer) -> Result<()> {
        self.check_constants(w)?;
        let template = &self.definition.template;
        put!(w, '\t');
        self.expand(w, template)?;
        put!(w, if template.ends_with("; }") { "\n" } else { ";\n" });
        Ok(())
    }

    fn check_constants(&self, w: &Writer) -> Result<()> {
        for (index, operand) in self.definition.operands.iter().enumerate() {
            let Some(allowed) = &operand.constant else { continue };
            let (name, low, high) = (self.name, allowed.start(), allowed.end());
            match w.function.const_bits(self.values(index)[0]) {
                Some(number) if allowed.contains(&number) => {}
                Some(number) => bail!("{name} takes a constant from {low} to {high}, not {number}"),
                None => bail!("{name} takes a constant where it is given a variable"),
            }
        }
        Ok(())
    }

    fn values(&self, index: usize) -> &[Value] {
        let operand = &self.definition.operands[index];
        &(if operand.is_result { self.results } else { self.arguments })[operand.parts.clone()]
    }

    fn expand(&self, w: &mut Writer, mut template: &str) -> Result<()> {
        while let Some(at) = template.bytes().position(|byte| matches!(byte, b'$' | b'(' | b'@')) {
            let (text, marker, rest) = (&template[..at], template.as_bytes()[at], &template[at + 1..]);
            put!(w, text);
            template = match marker {
                b'$' => self.write_operand(w, text.ends_with('['), rest),
                b'(' => self.write_alternative(w, rest)?,
                _ => {
                    let (needs, rest) = rest.split_once('@').unwrap_or((rest, ""));
                    w.version = w.version.max(needs::check(&[needs], self.name, w.options)?);
                    rest
                }
            };
        }
        put!(w, template);
        Ok(())
    }

    /// Writes the operand that `template` starts with, and gives the rest.
    fn write_operand<'t>(&self, w: &mut Writer, after_bracket: bool, template: &'t str) -> &'t str {
        let (index, rest) = leading_number(template.trim_start_matches(char::is_alphabetic));
        let operand = &self.definition.operands[index];
        match *self.values(index) {
            [.., last] if template.starts_with('l') => put!(w, last),
            [value] if template.starts_with('u') => put!(w, w.class(value).integer(false)),
            [pointer]
                if template.starts_with('s')
                    && let Op::Global(id) = w.function.op(pointer) =>
            {
                put!(w, id)
            }
            [pointer] if after_bracket && rest.starts_with(']') && operand.ty.is_pointer() => {
                let address = w.address(pointer);
                put!(w, address.base, (address.offset != 0).then_some(('+', address.offset)));
            }
            [value] if operand.constant.is_some() => put!(w, w.function.const_bits(value)),
            [value] if !after_bracket && self.takes_immediate(operand) => put!(w, value),
            ref values => {
                for (index, &value) in values.iter().enumerate() {
                    put!(w, (index > 0).then_some(", "), w.register(value));
                }
            }
        }
        rest
    }

    /// ptxas refuses immediates for many 16-bit operands, and for most in instructions that have vectors.
    fn takes_immediate(&self, operand: &Operand) -> bool {
        operand.ty.width() >= 32 && operand.list.is_none() && !self.definition.has_vectors
    }

    /// Writes the chosen alternative of the choice that `template` starts with, and gives the rest.
    fn write_alternative<'t>(&self, w: &mut Writer, template: &'t str) -> Result<&'t str> {
        let (index, rest) = leading_number(template);
        let (alternatives, rest) = rest[1..].split_once(')').unwrap_or((rest, ""));
        let number = w.function.const_bits(self.values(index)[0]).unwrap_or(u64::MAX);
        match alternatives.split('|').nth(number as usize) {
            Some(alternative) => self.expand(w, alternative)?,
            None => bail!("{} has no form for the constant {number}", self.name),
        }
        Ok(rest)
    }
}

fn leading_number(text: &str) -> (usize, &str) {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (digits.bytes().fold(0, |number, digit| number * 10 + usize::from(digit - b'0')), rest)
}
