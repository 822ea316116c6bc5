//! Names, strings and numbers as LLVM's lexer wants them.

use std::fmt::{self, Display, Formatter, Write};

use warpwave_ir::{CallConv, Type, TypeKind, name};

fn is_plain(index: usize, byte: u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'-' | b'$' | b'.' | b'_') || index > 0 && byte.is_ascii_digit()
}

fn escape(f: &mut Formatter, bytes: &[u8], keep: impl Fn(usize, u8) -> bool) -> fmt::Result {
    let mut bytes = bytes.iter().enumerate();
    bytes.try_for_each(
        |(index, &byte)| if keep(index, byte) { f.write_char(byte.into()) } else { write!(f, "\\{byte:02X}") },
    )
}

pub fn quoted_bytes(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        escape(f, bytes, |_, byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'))?;
        f.write_char('"')
    })
}

pub fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |f| quoted_bytes(&name::to_bytes(text)).fmt(f))
}

/// What follows `@`, `%` or `$`.
pub fn identifier(text: &str) -> impl Display {
    let plain = !text.is_empty() && text.bytes().enumerate().all(|(index, byte)| is_plain(index, byte));
    fmt::from_fn(move |f| if plain { f.write_str(text) } else { quoted(text).fmt(f) })
}

/// What follows `!`, where quotes would make it a string.
pub fn metadata_name(text: &str) -> impl Display {
    fmt::from_fn(move |f| escape(f, &name::to_bytes(text), is_plain))
}

/// With a space before it, and nothing at all for the default.
pub fn convention(conv: CallConv) -> impl Display {
    fmt::from_fn(move |f| match conv.keyword() {
        _ if conv == CallConv::C => Ok(()),
        Some(keyword) => write!(f, " {keyword}"),
        None => write!(f, " cc {}", conv.0),
    })
}

/// An integer or a float from its limbs, the lowest first. Missing limbs are zero.
pub fn number(ty: Type, limbs: &[u64]) -> impl Display {
    let limb = move |index: usize| limbs.get(index).copied().unwrap_or(0);
    fmt::from_fn(move |f| match ty.kind() {
        TypeKind::Half => write!(f, "0xH{:04X}", limb(0)),
        TypeKind::BFloat => write!(f, "0xR{:04X}", limb(0)),
        TypeKind::Float => double(f, widen(limb(0) as u32)),
        TypeKind::Double => double(f, limb(0)),
        TypeKind::Fp128 => write!(f, "0xL{:016X}{:016X}", limb(0), limb(1)),
        _ if ty == Type::I1 => (limb(0) != 0).fmt(f),
        _ => integer(f, ty.width(), limbs),
    })
}

/// A `float` is written as the equal `double`. A cast would quieten a signalling NaN.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7FF << 52 | u64::from(bits & 0x7F_FFFF) << 29
    } else {
        f64::from(value).to_bits()
    }
}

/// Decimal if seven digits give the value back, else its bits.
fn double(f: &mut Formatter, bits: u64) -> fmt::Result {
    let decimal = format!("{:.6e}", f64::from_bits(bits));
    if let Some((digits, exponent)) = decimal.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && decimal.parse().map(f64::to_bits) == Ok(bits)
    {
        return write!(f, "{digits}e{exponent:+03}");
    }
    write!(f, "0x{bits:016X}")
}

/// Signed decimal.
fn integer(f: &mut Formatter, width: u32, limbs: &[u64]) -> fmt::Result {
    const GROUP: u128 = 10_u128.pow(19);
    let (top, unused) = (width.saturating_sub(1) as usize / 64, width.wrapping_neg() % 64);
    let signed_top = (limbs.get(top).copied().unwrap_or(0) << unused) as i64 >> unused;
    if top == 0 {
        return signed_top.fmt(f);
    }
    let mut magnitude = limbs.to_vec();
    if signed_top < 0 {
        f.write_char('-')?;
        magnitude[top] = signed_top as u64;
        let mut carry = true;
        magnitude.iter_mut().for_each(|limb| (*limb, carry) = (!*limb).overflowing_add(carry.into()));
    }
    let mut groups = Vec::new();
    while magnitude.iter().any(|&limb| limb != 0) {
        groups.push(magnitude.iter_mut().rev().fold(0, |remainder, limb| {
            let dividend = remainder << 64 | u128::from(*limb);
            *limb = (dividend / GROUP) as u64;
            dividend % GROUP
        }));
    }
    groups.pop().unwrap_or(0).fmt(f)?;
    groups.iter().rev().try_for_each(|group| write!(f, "{group:019}"))
}
