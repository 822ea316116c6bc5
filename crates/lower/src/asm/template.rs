//! Cuts the text of inline assembly at its `$` escapes.

use warpwave_ir::{InlineAsm, Result, bail};

use super::{Dialect, clobbers};

#[derive(Clone, Copy, Debug)]
pub enum Fragment<'a> {
    Text(&'a str),
    Operand(usize, Modifier),
    /// `${:uid}`: a number that no other call in the module has.
    Unique,
}

/// The letter in `${0:c}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Constant,
    Negated,
    Address,
}

/// Of the variants in `$(first$|second$)`, GPUs take the first.
pub(super) fn parse<'a>(source: &'a InlineAsm, operand_count: usize, dialect: &Dialect) -> Result<Vec<Fragment<'a>>> {
    let (mut text, mut fragments) = (source.text.as_str(), Vec::new());
    let mut variant = None;
    while !text.is_empty() {
        let (fragment, length) = match (text.as_bytes(), variant) {
            ([b'$', b'(', ..], Some(_)) => bail!("inline assembly has one `$(` inside another"),
            ([b'$', marker @ b'(', ..], None) | ([b'$', marker @ (b'|' | b')'), ..], Some(_)) => {
                variant = (*marker != b')').then_some(*marker);
                (Fragment::Text(""), 2)
            }
            ([b'$', b'$' | b'|', ..], _) => (Fragment::Text(&text[1..2]), 2),
            ([b'$', b')', ..], _) => (Fragment::Text("}"), 2),
            ([b'$', b'{', ..], _) => match text.find('}') {
                Some(end) => (escape(&text[2..end], source, operand_count, dialect)?, end + 1),
                None => bail!("inline assembly has a `${{` with no `}}`"),
            },
            ([b'$', rest @ ..], _) => {
                let end = 1 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (escape(&text[1..end], source, operand_count, dialect)?, end)
            }
            _ => {
                let end = text.find('$').unwrap_or(text.len());
                (Fragment::Text(&text[..end]), end)
            }
        };
        if variant != Some(b'|') {
            fragments.push(fragment);
        }
        text = &text[length..];
    }
    if variant.is_some() {
        bail!("inline assembly has a `$(` with no `$)`");
    }
    Ok(fragments)
}

/// What `${inside}` stands for. The registers that are overwritten are numbered after the operands.
fn escape<'a>(inside: &str, source: &'a InlineAsm, operand_count: usize, dialect: &Dialect) -> Result<Fragment<'a>> {
    let (number, modifier) = match inside.split_once(':').unwrap_or((inside, "")) {
        ("", "uid") => return Ok(Fragment::Unique),
        ("", "comment") => return Ok(Fragment::Text(dialect.comment)),
        ("", "private") => return Ok(Fragment::Text(dialect.private)),
        (number, "" | "r") => (number, Modifier::None),
        (number, "c") => (number, Modifier::Constant),
        (number, "n") => (number, Modifier::Negated),
        (number, "a") => (number, Modifier::Address),
        _ => bail!("inline assembly has an unknown modifier in `${{{inside}}}`"),
    };
    match number.parse() {
        Ok(index) if index < operand_count => Ok(Fragment::Operand(index, modifier)),
        Ok(index) if let Some(name) = clobbers(source).filter(|&name| name != "memory").nth(index - operand_count) => {
            Ok(Fragment::Text(name))
        }
        Ok(index) => bail!("inline assembly names operand ${index}, and has {operand_count} operands"),
        Err(_) => bail!("inline assembly has a `$` with no operand number: write `$$` for the sign itself"),
    }
}
