//! The signature column: an intrinsic's type, which its declaration must agree with, and what each argument is for.
//!
//! It reads `results = parameters`, or only the parameters, with a word for each. A word is a type as LLVM's names
//! spell it (`i32`, `v4f32`, `p3`), then `:role`, or `#role` for a constant. Without a role, an argument is the
//! instruction's next source.
//!
//! A capital stands for one type throughout: `T` to `V` are any scalar or vector, `I` is `i32` or `i64`, `J` an
//! integer, `F` a float, `P` and `Q` pointers, `A` anything, `R` a buffer's descriptor, and `M` metadata.
//!
//! For graphics, `W` is `i32` or `f32`, `H` two halves, `X` a texel, `D` 32 or 64 bits, `C` and `G` are `f16` or `f32`,
//! and `K` is `i16` or `i32`.

use std::ops::Range;

use warpwave_ir::{Compound, Type, Types};
use warpwave_lower::parts_of;

use crate::space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Source,
    /// A source, with a constant term of it in the offset field.
    Address,
    /// What the result's registers hold beforehand.
    Tied,
    /// What a matrix product is added to.
    Sum,
    M0,
    Vcc,
    Clamp,
    /// Says whether the source with this index is signed.
    Sign(u8),
    /// The bits of `op_sel` from this one on.
    OpSel(u8),
    /// Picks a part of the first source.
    Byte,
    Word,
    Cbsz,
    Abid,
    Blgp,
    /// The offset field.
    Offset,
    Data,
    Resource,
    Index,
    ScalarOffset,
    Size,
    CachePolicy,
    /// An export's target, or a typed access's format.
    Setting,
    /// The channels of an export or an image.
    Mask,
    Done,
    ValidMask,
    Attribute,
    Channel,
    High,
    Gradient,
    Coordinate,
    Sampler,
    Unnormalized,
    /// The bits of `tfe` and `lwe`.
    TexFail,
    /// Only the recipe knows.
    Other,
}

const ROLES: [(&str, Role); 39] = [
    ("", Role::Source),
    ("address", Role::Address),
    ("tied", Role::Tied),
    ("sum", Role::Sum),
    ("m0", Role::M0),
    ("vcc", Role::Vcc),
    ("clamp", Role::Clamp),
    ("sign0", Role::Sign(0)),
    ("sign1", Role::Sign(1)),
    ("sel0", Role::OpSel(0)),
    ("sel1", Role::OpSel(1)),
    ("sel2", Role::OpSel(2)),
    ("sel3", Role::OpSel(3)),
    ("byte", Role::Byte),
    ("word", Role::Word),
    ("cbsz", Role::Cbsz),
    ("abid", Role::Abid),
    ("blgp", Role::Blgp),
    ("offset", Role::Offset),
    ("data", Role::Data),
    ("resource", Role::Resource),
    ("index", Role::Index),
    ("soffset", Role::ScalarOffset),
    ("size", Role::Size),
    ("policy", Role::CachePolicy),
    ("target", Role::Setting),
    ("format", Role::Setting),
    ("enable", Role::Mask),
    ("dmask", Role::Mask),
    ("done", Role::Done),
    ("vm", Role::ValidMask),
    ("attribute", Role::Attribute),
    ("channel", Role::Channel),
    ("high", Role::High),
    ("gradient", Role::Gradient),
    ("coordinate", Role::Coordinate),
    ("sampler", Role::Sampler),
    ("unorm", Role::Unnormalized),
    ("texfail", Role::TexFail),
];

pub(crate) struct Param {
    pub ty: Type,
    pub role: Role,
    pub is_immediate: bool,
    /// Its place among the operands of a call in legal form.
    pub parts: Range<usize>,
}

pub(super) fn sides(column: &str) -> [impl Iterator<Item = &str> + Clone; 2] {
    let (results, params) = column.split_once('=').unwrap_or(("", column));
    [results, params].map(str::split_ascii_whitespace)
}

pub(super) fn type_and_role(word: &str) -> (&str, &str) {
    word.split_once([':', '#']).unwrap_or((word, ""))
}

/// The result and the parameters of a declaration, if the column describes it.
pub(super) fn fit(column: &str, declared: Type, types: &Types) -> Option<(Type, Vec<Param>)> {
    let (result, params, false) = types.signature(declared)? else { return None };
    let results = match types.compound(result) {
        Some(Compound::Struct { fields, .. }) if fields.len() > 1 => fields,
        _ if result == Type::VOID => &[][..],
        _ => std::slice::from_ref(&result),
    };
    let mut overloads = [None; 26];
    let fits = sides(column).into_iter().zip([results, params]).all(|(words, side)| {
        let has_type = |(word, &ty)| stands_for(type_and_role(word).0, ty, &mut overloads);
        words.clone().count() == side.len() && words.zip(side).all(has_type)
    });
    let ([_, words], mut parts) = (fits.then(|| sides(column))?, Vec::new());
    let param = |(word, &ty): (&str, _)| {
        let (start, name) = (1 + parts.len(), type_and_role(word).1);
        parts_of(types, ty, &mut parts).ok()?;
        let role = ROLES.iter().find(|entry| entry.0 == name).map_or(Role::Other, |entry| entry.1);
        Some(Param { ty, role, is_immediate: word.contains('#'), parts: start..1 + parts.len() })
    };
    Some((result, words.zip(params).map(param).collect::<Option<_>>()?))
}

fn stands_for(word: &str, ty: Type, overloads: &mut [Option<Type>; 26]) -> bool {
    let is_of_kind = match word {
        "T" | "U" | "V" | "X" => ty.is_scalar() || ty.is_vector(),
        "I" => matches!(ty, Type::I32 | Type::I64),
        "J" => ty.is_int(),
        "F" => ty.is_float(),
        "A" => true,
        "P" | "Q" => ty.is_pointer(),
        "R" => ty == Type::I32.vector(4) || ty == Type::pointer(space::BUFFER_RESOURCE),
        "W" => matches!(ty, Type::I32 | Type::F32),
        "H" => ty == Type::F16X2 || ty == Type::I16.vector(2),
        "D" => (ty.is_scalar() || ty.is_vector()) && matches!(ty.element().width() * ty.lanes(), 32 | 64),
        "C" | "G" => matches!(ty, Type::F16 | Type::F32),
        "K" => matches!(ty, Type::I16 | Type::I32),
        "M" => ty == Type::METADATA,
        _ => return Type::from_suffix(word) == Some(ty),
    };
    is_of_kind && *overloads[usize::from(word.as_bytes()[0] - b'A')].get_or_insert(ty) == ty
}

/// The types in a column, for a message.
pub(super) fn describe(column: &str) -> String {
    let [results, params] = sides(column).map(|words| words.map(|word| type_and_role(word).0).collect::<Vec<_>>());
    match results[..] {
        [] => format!("void ({})", params.join(", ")),
        [only] => format!("{only} ({})", params.join(", ")),
        _ => format!("{{ {} }} ({})", results.join(", "), params.join(", ")),
    }
}
