//! `vprintf`: C's formats, with the arguments in a buffer, each at its natural alignment.

use std::iter::repeat_n;

use warpwave_sim::{Cause, fault};

use super::string;
use crate::lanes::Lanes;
use crate::memory::Place;
use crate::types::Space;

/// Widths and precisions are cut to this.
const MAX_WIDTH: usize = 4096;

/// Gives the number of arguments, as the driver's does.
pub fn print(lanes: &mut Lanes, lane: usize, format: u64, arguments: u64) -> Result<u64, Cause> {
    let format = string(lanes, lane, format, usize::MAX)?;
    let mut printer = Printer { lanes, lane, format: &format, arguments, count: 0 };
    while let Some(byte) = printer.take(|_| true) {
        if byte != b'%' || printer.eat(b'%') {
            printer.lanes.block.output.push(byte);
        } else {
            printer.convert()?;
        }
    }
    Ok(printer.count)
}

struct Printer<'p, 'a, 'b> {
    lanes: &'p mut Lanes<'a, 'b>,
    lane: usize,
    format: &'p [u8],
    arguments: u64,
    count: u64,
}

/// What stands between a `%` and its conversion.
#[derive(Default)]
struct Specification {
    left: bool,
    zeros: bool,
    alternate: bool,
    /// What a number that is not negative begins with.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    bits: u32,
}

impl Printer<'_, '_, '_> {
    fn take(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let (&byte, rest) = self.format.split_first().filter(|(byte, _)| wanted(**byte))?;
        self.format = rest;
        Some(byte)
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.take(|byte| byte == wanted).is_some()
    }

    fn argument(&mut self, size: u32) -> Result<u64, Cause> {
        let address = self.arguments.checked_next_multiple_of(size.into()).unwrap_or(0);
        (self.arguments, self.count) = (address.wrapping_add(size.into()), self.count + 1);
        self.lanes.load_sized(self.lane, Place::new(Space::Generic, address), size, false)
    }

    fn number(&mut self) -> Result<isize, Cause> {
        let mut value = if self.eat(b'*') { self.argument(4)? as i32 as isize } else { 0 };
        while let Some(digit) = self.take(|byte| byte.is_ascii_digit()) {
            value = value.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        Ok(value.clamp(-(MAX_WIDTH as isize), MAX_WIDTH as isize))
    }

    fn specification(&mut self) -> Result<Specification, Cause> {
        let mut specification = Specification { bits: 32, ..Specification::default() };
        while let Some(flag) = self.take(|byte| b"-0#+ ".contains(&byte)) {
            match flag {
                b'-' => specification.left = true,
                b'0' => specification.zeros = true,
                b'#' => specification.alternate = true,
                b' ' if specification.plus != "+" => specification.plus = " ",
                _ => specification.plus = "+",
            }
        }
        let width = self.number()?;
        specification.left |= width < 0;
        specification.width = width.unsigned_abs();
        if self.eat(b'.') {
            specification.precision = self.number()?.try_into().ok();
        }
        while let Some(length) = self.take(|byte| b"hlzjt".contains(&byte)) {
            specification.bits = if length == b'h' { (specification.bits / 2).max(8) } else { 64 };
        }
        Ok(specification)
    }

    fn convert(&mut self) -> Result<(), Cause> {
        let mut specification = self.specification()?;
        let Some(conversion) = self.take(|_| true) else { fault!("the format ends in the middle of a conversion") };
        let (mut prefix, mut body) = match conversion {
            b'c' => (String::new(), vec![self.argument(4)? as u8]),
            b's' => {
                let address = self.argument(8)?;
                (String::new(), string(self.lanes, self.lane, address, specification.precision.unwrap_or(usize::MAX))?)
            }
            b'p' => (String::new(), format!("{:#x}", self.argument(8)?).into()),
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                specification.zeros &= specification.precision.is_none();
                specification.integer(conversion, self.argument(specification.bits.max(32) / 8)?)
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => {
                let value = f64::from_bits(self.argument(8)?);
                specification.zeros &= value.is_finite();
                specification.float(conversion.to_ascii_lowercase(), value)
            }
            _ => fault!("the format has an unknown conversion, %{}", conversion.escape_ascii()),
        };
        if conversion.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        let padding = specification.width.saturating_sub(prefix.len() + body.len());
        let [before, zeros, after] = match specification {
            Specification { left: true, .. } => [0, 0, padding],
            Specification { zeros: true, .. } => [0, padding, 0],
            _ => [padding, 0, 0],
        };
        let start = repeat_n(b' ', before).chain(prefix.bytes()).chain(repeat_n(b'0', zeros));
        self.lanes.block.output.extend(start.chain(body).chain(repeat_n(b' ', after)));
        Ok(())
    }
}

/// Each conversion gives what comes before padding with zeros, and what comes after it.
impl Specification {
    fn integer(&self, conversion: u8, bits: u64) -> (String, Vec<u8>) {
        let unused = 64 - self.bits;
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let marked = self.alternate && unsigned != 0;
        let (prefix, digits) = match conversion {
            b'd' | b'i' => (if signed < 0 { "-" } else { self.plus }, signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{}{unsigned:o}", if marked { "0" } else { "" })),
            _ => (if marked { "0x" } else { "" }, format!("{unsigned:x}")),
        };
        let (digits, precision) = (if unsigned == 0 { "" } else { &digits }, self.precision.unwrap_or(1));
        (prefix.to_owned(), format!("{digits:0>precision$}").into())
    }

    fn float(&self, conversion: u8, value: f64) -> (String, Vec<u8>) {
        let mut prefix = if value.is_sign_negative() { "-" } else { self.plus }.to_owned();
        let (value, precision) = (value.abs(), self.precision.unwrap_or(6));
        if !value.is_finite() {
            return (prefix, if value.is_nan() { "nan" } else { "inf" }.into());
        }
        let with_exponent = |(digits, exponent): (String, i32)| (digits, format!("e{exponent:+03}"));
        let (mut digits, exponent) = match conversion {
            b'f' => (format!("{value:.precision$}"), String::new()),
            b'e' => with_exponent(scientific(value, precision)),
            b'g' => match scientific(value, precision.max(1) - 1) {
                (_, exponent) if (-4..precision.max(1) as i32).contains(&exponent) => {
                    (format!("{value:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), String::new())
                }
                parts => with_exponent(parts),
            },
            _ => {
                prefix += "0x";
                hexadecimal(value, self.precision.unwrap_or(13))
            }
        };
        if !digits.contains('.') {
            digits.push('.');
        }
        if conversion == b'g' && !self.alternate || conversion == b'a' && self.precision.is_none() {
            digits.truncate(digits.trim_end_matches('0').len());
        }
        let digits = if self.alternate { &digits } else { digits.trim_end_matches('.') };
        (prefix, format!("{digits}{exponent}").into())
    }
}

fn scientific(value: f64, precision: usize) -> (String, i32) {
    let text = format!("{value:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

fn hexadecimal(value: f64, precision: usize) -> (String, String) {
    let exponent = if value == 0.0 { 0 } else { (value.to_bits() >> 52).max(1) as i32 - 1023 };
    let kept = precision.min(13);
    let scaled = (value / 2f64.powi(exponent) * 16f64.powi(kept as i32)).round_ties_even() as u64;
    let digits = format!("{scaled:0width$x}", width = kept + 1);
    (format!("{}.{:0<precision$}", &digits[..1], &digits[1..]), format!("p{exponent:+}"))
}
