//! The signature column: the operands of an intrinsic, which its declaration must agree with.
//!
//! It reads `results = parameters`, or only the parameters, with a word for each operand. A word is a type as LLVM's
//! names spell it (`i32`, `v4f32`, `p3`) or as PTX does (`u32`, `f16x2`). `f32*4` is four values that make one operand,
//! `i32#` must be a constant, and `i32#0..3` one from 0 to 3.

use std::ops::{Range, RangeInclusive};

use warpwave_ir::{Compound, Result, Type, Types, bail};
use warpwave_lower::parts_of;

pub struct Operand {
    pub ty: Type,
    pub is_result: bool,
    /// How many values there are, if they are written as a list.
    pub list: Option<usize>,
    /// The values that it may have, if it must be a constant.
    pub constant: Option<RangeInclusive<u64>>,
    /// Its place among the parts of a call's results, or of its arguments.
    pub parts: Range<usize>,
}

/// The operands in a column, the results first.
pub fn parse(column: &str, types: &Types) -> Result<Vec<Operand>> {
    let (results, params) = column.split_once('=').unwrap_or(("", column));
    let (mut operands, mut parts) = (Vec::new(), Vec::new());
    for (words, is_result) in [(results, true), (params, false)] {
        let mut next = 0;
        for word in words.split_ascii_whitespace() {
            let Some(mut operand) = parse_operand(word, is_result) else { bail!("`{word}` is not an operand") };
            parts.clear();
            parts_of(types, operand.ty, &mut parts)?;
            operand.parts = next..next + parts.len() * operand.list.unwrap_or(1);
            next = operand.parts.end;
            operands.push(operand);
        }
    }
    Ok(operands)
}

fn parse_operand(word: &str, is_result: bool) -> Option<Operand> {
    let (ty, list, constant) = if let Some((ty, count)) = word.split_once('*') {
        (ty, Some(count.parse().ok()?), None)
    } else if let Some((ty, range)) = word.split_once('#') {
        let (low, high) = range.split_once("..").unwrap_or(("0", ""));
        (ty, None, Some(low.parse().ok()?..=high.parse().unwrap_or(u64::MAX)))
    } else {
        (word, None, None)
    };
    Some(Operand { ty: parse_type(ty)?, is_result, list, constant, parts: 0..0 })
}

fn parse_type(word: &str) -> Option<Type> {
    match (word, word.split_at_checked(1)?) {
        ("f16x2", _) => Some(Type::F16X2),
        ("bf16x2", _) => Some(Type::BF16X2),
        (_, ("s" | "u" | "b", bits)) if let Ok(bits) = bits.parse() => Some(Type::int(bits)),
        (_, ("v", rest)) => {
            let (lanes, element) = rest.split_at(rest.find(char::is_alphabetic)?);
            Some(parse_type(element)?.vector(lanes.parse().ok()?))
        }
        _ => Type::from_suffix(word),
    }
}

/// Fails unless `declared` is the function type that has these operands.
pub fn check(operands: &[Operand], name: &str, declared: Type, types: &Types) -> Result<()> {
    let values = |is_result: bool| {
        let side = operands.iter().filter(move |operand| operand.is_result == is_result);
        side.flat_map(|operand| std::iter::repeat_n(operand.ty, operand.list.unwrap_or(1)))
    };
    if let Some((result, params, false)) = types.signature(declared) {
        let results = match types.compound(result) {
            Some(Compound::Struct { fields, .. }) if fields.len() > 1 => fields,
            _ if result == Type::VOID => &[][..],
            _ => std::slice::from_ref(&result),
        };
        if values(true).eq(results.iter().copied()) && values(false).eq(params.iter().copied()) {
            return Ok(());
        }
    }
    let list = |is_result| values(is_result).map(|ty| types.display(ty)).collect::<Vec<_>>().join(", ");
    let result = match values(true).count() {
        0 => "void".to_owned(),
        1 => list(true),
        _ => format!("{{ {} }}", list(true)),
    };
    bail!("{name} has the type {result} ({}), but is declared as {}", list(false), types.display(declared))
}
