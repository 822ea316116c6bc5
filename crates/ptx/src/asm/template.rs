//! Cuts the text of inline assembly at its `$` escapes.

use warpwave_ir::{Result, bail};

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

/// Of the dialects in `$(first$|second$)`, PTX is the first.
pub fn parse(mut text: &str, operand_count: usize) -> Result<Vec<Fragment<'_>>> {
    let mut fragments = Vec::new();
    let mut dialect = None;
    while !text.is_empty() {
        let (fragment, length) = match (text.as_bytes(), dialect) {
            ([b'$', b'(', ..], Some(_)) => bail!("inline assembly has one `$(` inside another"),
            ([b'$', marker @ b'(', ..], None) | ([b'$', marker @ (b'|' | b')'), ..], Some(_)) => {
                dialect = (*marker != b')').then_some(*marker);
                (Fragment::Text(""), 2)
            }
            ([b'$', b'$' | b'|', ..], _) => (Fragment::Text(&text[1..2]), 2),
            ([b'$', b')', ..], _) => (Fragment::Text("}"), 2),
            ([b'$', b'{', ..], _) => match text.find('}') {
                Some(end) => (escape(&text[2..end], operand_count)?, end + 1),
                None => bail!("inline assembly has a `${{` with no `}}`"),
            },
            ([b'$', rest @ ..], _) => {
                let end = 1 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (escape(&text[1..end], operand_count)?, end)
            }
            _ => {
                let end = text.find('$').unwrap_or(text.len());
                (Fragment::Text(&text[..end]), end)
            }
        };
        if dialect != Some(b'|') {
            fragments.push(fragment);
        }
        text = &text[length..];
    }
    if dialect.is_some() {
        bail!("inline assembly has a `$(` with no `$)`");
    }
    Ok(fragments)
}

/// What `${inside}` stands for.
fn escape(inside: &str, operand_count: usize) -> Result<Fragment<'static>> {
    let (number, modifier) = match inside.split_once(':').unwrap_or((inside, "")) {
        ("", "uid") => return Ok(Fragment::Unique),
        ("", "comment") => return Ok(Fragment::Text("//")),
        ("", "private") => return Ok(Fragment::Text("$L__")),
        (number, "" | "r") => (number, Modifier::None),
        (number, "c") => (number, Modifier::Constant),
        (number, "n") => (number, Modifier::Negated),
        (number, "a") => (number, Modifier::Address),
        _ => bail!("inline assembly has an unknown modifier in `${{{inside}}}`"),
    };
    match number.parse() {
        Ok(index) if index < operand_count => Ok(Fragment::Operand(index, modifier)),
        Ok(index) => bail!("inline assembly names operand ${index}, and has {operand_count} operands"),
        Err(_) => bail!("inline assembly has a `$` with no operand number: write `$$` for the sign itself"),
    }
}
