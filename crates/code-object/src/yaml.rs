//! Writes metadata as YAML in block style.

use std::fmt::{Result, Write};

use rmpv::Value;

/// Words that YAML would not read as strings.
const RESERVED: [&str; 14] =
    ["inf", "infinity", "nan", "true", "false", "null", "y", "n", "yes", "no", "on", "off", ".inf", ".nan"];

/// With the directives around it that the assembler wants.
pub fn write_metadata(out: &mut String, directive: &str, document: &Value) -> Result {
    write!(out, "\n\t.{directive}\n---\n")?;
    block(out, document, 0)?;
    write!(out, "...\n\t.end_{directive}\n")
}

/// Writes a value whose first line is already indented. The reader of the metadata limits the depth.
fn block(out: &mut String, value: &Value, indent: usize) -> Result {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if is_block(value) => items.iter().enumerate().try_for_each(|(index, item)| {
            write!(out, "{}- ", margin(index))?;
            block(out, item, indent + 2)
        }),
        Value::Map(entries) if is_block(value) => entries.iter().enumerate().try_for_each(|(index, (key, item))| {
            let gap = if is_block(item) { format!("\n{}", " ".repeat(indent + 2)) } else { " ".to_owned() };
            write!(out, "{}{}:{gap}", margin(index), scalar(key))?;
            block(out, item, indent + 2)
        }),
        _ => writeln!(out, "{}", scalar(value)),
    }
}

fn is_block(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty()) || value.as_map().is_some_and(|map| !map.is_empty())
}

fn scalar(value: &Value) -> String {
    match value {
        Value::Nil => "null".to_owned(),
        Value::String(text) => string(&String::from_utf8_lossy(text.as_bytes())),
        _ => value.to_string().escape_debug().to_string(),
    }
}

fn string(text: &str) -> String {
    let is_plain = text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    // Quotes do not stop the assembler from taking a number or a truth value for one.
    let may_be_typed = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" +-._".contains(&byte));
    format!("{}\"{}\"", if may_be_typed { "!str " } else { "" }, escaped.collect::<String>())
}
