//! Turns each ARG of the command line into a kernel's argument.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use warpwave_float::{F16, F32, F64, Format, Rounding};
use warpwave_sim::{Argument, Memory, Parameter, check_arguments, list_parameters};

use super::npy::Array;
use crate::command::{Failure, INPUT_IS_WRONG, files};

pub struct Arguments {
    pub values: Vec<Argument>,
    /// For each buffer, what it held at the start.
    arrays: Vec<Option<Array>>,
}

impl Arguments {
    /// Every error lists the parameters.
    pub fn read(words: &[OsString], kernel: &str, parameters: &[Parameter]) -> Result<Self, Failure> {
        let listed = |failure: Failure| Failure { text: failure.text + &list_parameters(parameters), ..failure };
        let (values, arrays): (Vec<_>, _) =
            words.iter().map(|word| read(word)).collect::<Result<_, _>>().map_err(listed)?;
        check_arguments(kernel, parameters, &values).map_err(Failure::usage)?;
        Ok(Self { values, arrays })
    }

    /// Each buffer's position among the arguments, what it held at the start, and what it holds now.
    pub fn buffers(&self) -> impl Iterator<Item = (usize, &Array, &[u8])> {
        self.arrays.iter().zip(&self.values).enumerate().filter_map(|(index, pair)| match pair {
            (Some(array), Argument::Buffer(bytes)) => Some((index, array, bytes.as_slice())),
            _ => None,
        })
    }
}

fn read(word: &OsStr) -> Result<(Argument, Option<Array>), Failure> {
    if word.as_encoded_bytes().ends_with(b".npy") {
        let complain = |cause| Failure::new(INPUT_IS_WRONG, format!("cannot read {}: {cause}", word.display()));
        let array = Array::parse(&files::read_up_to(Path::new(word), Memory::MAX_ALLOCATION)?).map_err(complain)?;
        return Ok((Argument::Buffer(array.data.clone()), Some(array)));
    }
    let complain = |cause| Failure::usage(format!("argument `{}` {cause}", word.display()));
    Ok((Argument::Bytes(literal(&word.to_string_lossy()).map_err(complain)?), None))
}

const OUT_OF_RANGE: &str = "is out of its type's range";

fn literal(word: &str) -> Result<Vec<u8>, &'static str> {
    let (kind, value) = word.split_once(':').unwrap_or((word, ""));
    match kind {
        _ if word == "null" => Ok(vec![0; 8]),
        "bytes" => hexadecimal(value).ok_or("needs two hexadecimal digits for each byte"),
        "i8" | "u8" => integer(value, 8, kind),
        "i16" | "u16" => integer(value, 16, kind),
        "i32" | "u32" => integer(value, 32, kind),
        "i64" | "u64" => integer(value, 64, kind),
        "f16" => float(value, F16),
        "f32" => float(value, F32),
        "f64" => float(value, F64),
        _ => Err("is not X.npy, TYPE:VALUE (i8..i64, u8..u64, f16, f32, f64), bytes:HEX or null"),
    }
}

fn hexadecimal(digits: &str) -> Option<Vec<u8>> {
    let digit = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    digits.as_bytes().chunks(2).map(|pair| Some(digit(pair[0])? << 4 | digit(*pair.get(1)?)?)).collect()
}

/// As in LLVM, `i32` has no sign of its own, and so takes the values of both signed and unsigned integers.
fn integer(text: &str, bits: usize, kind: &str) -> Result<Vec<u8>, &'static str> {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    let magnitude = u128::from_str_radix(digits, radix).map_err(|_| "has no valid integer")?;
    let most = match negative {
        false => (1 << bits) - 1,
        true if kind.starts_with('u') => 0,
        true => 1 << (bits - 1),
    };
    let value = if negative { magnitude.wrapping_neg() } else { magnitude };
    if magnitude > most { Err(OUT_OF_RANGE) } else { Ok(value.to_le_bytes()[..bits / 8].to_vec()) }
}

/// Rounds to a double first, as Python and C do with a literal.
fn float(text: &str, format: Format) -> Result<Vec<u8>, &'static str> {
    let bits = format.round(text.parse().map_err(|_| "has no valid number")?, Rounding::Nearest);
    let overflows = format.is_infinite(bits) && text.contains(|letter: char| letter.is_ascii_digit());
    if overflows { Err(OUT_OF_RANGE) } else { Ok(bits.to_le_bytes()[..format.bits() as usize / 8].to_vec()) }
}

#[cfg(test)]
mod tests {
    use super::literal;

    #[test]
    fn literals_give_their_bytes() {
        let cases: [(&str, &[u8]); 10] = [
            ("null", &[0; 8]),
            ("bytes:01aBff", &[1, 0xab, 0xff]),
            ("i8:-128", &[0x80]),
            ("i8:255", &[0xff]),
            ("i16:-0x2", &[0xfe, 0xff]),
            ("u64:18446744073709551615", &[0xff; 8]),
            ("f16:65504", &[0xff, 0x7b]),
            ("f16:-inf", &[0, 0xfc]),
            ("f32:0.1", &0.1f32.to_le_bytes()),
            ("f64:-0", &(-0f64).to_le_bytes()),
        ];
        cases.into_iter().for_each(|(word, bytes)| assert_eq!(literal(word).as_deref(), Ok(bytes), "{word}"));
    }

    #[test]
    fn wrong_literals_are_refused() {
        let words = "5 i32 i32: i7:1 i8:256 i8:-129 u8:-1 i32:1.5 f16:65520 f64:1e999 f32:x bytes:123 bytes:é null:0";
        words.split(' ').for_each(|word| assert!(literal(word).is_err(), "{word}"));
    }
}
