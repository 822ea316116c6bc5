//! The one form that attributes, constants and debug scopes take, whichever reader meets them.

use warpwave_ir::{
    Attribute, AttributeSet, Compound, ConstId, Constant, ConstantKind, Effects, Module, Op, Scope, ScopeId, SourceMap,
    Type, Types,
};

pub const NONE: Effects = Effects::empty();
pub const ANY: Effects = Effects::READ.union(Effects::WRITE);

/// The function attributes that `memory` replaced in LLVM 16.
pub fn old_memory_attribute(word: &str) -> Option<Attribute> {
    let [arguments, inaccessible, other] = match word {
        "readnone" => [NONE; 3],
        "readonly" => [Effects::READ; 3],
        "writeonly" => [Effects::WRITE; 3],
        "argmemonly" => [ANY, NONE, NONE],
        "inaccessiblememonly" => [NONE, ANY, NONE],
        "inaccessiblemem_or_argmemonly" => [ANY, ANY, NONE],
        _ => return None,
    };
    Some(Attribute::Memory { arguments, inaccessible, other })
}

/// The denormal modes in the order of their numbers: as `denormal_fpenv` spells them, and as LLVM 22's strings do.
pub const DENORMAL_MODES: [(&str, &str); 4] =
    [("ieee", "ieee"), ("preservesign", "preserve-sign"), ("positivezero", "positive-zero"), ("dynamic", "dynamic")];

/// LLVM 23's `denormal_fpenv`, as the strings that LLVM 22 has. Each pair is the mode of outputs and that of inputs.
pub fn denormal_attributes(general: [usize; 2], float: [usize; 2]) -> impl Iterator<Item = Attribute> {
    let strings = [("denormal-fp-math", general, [0; 2]), ("denormal-fp-math-f32", float, general)];
    strings
        .into_iter()
        .filter(|(_, modes, implied)| modes != implied)
        .map(|(key, modes, _)| Attribute::Text(key.to_owned(), modes.map(|mode| DENORMAL_MODES[mode].1).join(",")))
}

/// A string attribute that has no value, with the one that LLVM 22 needs where later versions write the key alone.
pub fn bare_key(key: String) -> Attribute {
    let value = if key == "uniform-work-group-size" { "true" } else { "" };
    Attribute::Text(key, value.to_owned())
}

/// LLVM 22's name for a kind of attachment.
pub fn metadata_kind(name: &str) -> &str {
    if name == "atomic.ignore.denormal.mode" { "amdgpu.ignore.denormal.mode" } else { name }
}

/// Sorts a set. Of two attributes of one kind the later wins, except that limits on memory both hold.
pub fn normalize(set: &mut AttributeSet) {
    set.0.sort_by(|left, right| left.key().cmp(&right.key()));
    set.0.dedup_by(|later, kept| {
        let same_kind = later.key() == kept.key();
        match (&*later, &mut *kept) {
            (
                Attribute::Memory { arguments: a, inaccessible: i, other: o },
                Attribute::Memory { arguments, inaccessible, other },
            ) => {
                (*arguments, *inaccessible, *other) = (*arguments & *a, *inaccessible & *i, *other & *o);
            }
            _ if same_kind => std::mem::swap(later, kept),
            _ => {}
        }
        same_kind
    });
}

/// The form of a struct, array or vector that is more compact than the list of its members, if it has one.
pub fn compact<'c>(
    types: &Types,
    ty: Type,
    members: impl ExactSizeIterator<Item = &'c Constant> + Clone,
) -> Option<ConstantKind> {
    let Some(first) = members.clone().next() else { return Some(ConstantKind::Bits(0)) };
    let stands_for_all = match first.kind {
        ConstantKind::Bits(bits) => bits == 0 || ty.is_vector(),
        ConstantKind::Undef | ConstantKind::Poison => true,
        _ => false,
    };
    if stands_for_all && members.clone().all(|member| member.kind == first.kind) {
        return Some(first.kind.clone());
    }
    let (size, _) = data_shape(types, ty)?;
    let mut bytes = Vec::with_capacity(members.len() * size);
    for member in members {
        let ConstantKind::Bits(bits) = member.kind else { return None };
        bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
    }
    Some(ConstantKind::Data(bytes.into()))
}

/// The size and the number of the elements, if [`ConstantKind::Data`] can have this type.
pub fn data_shape(types: &Types, ty: Type) -> Option<(usize, u64)> {
    let (element, len) = match types.compound(ty) {
        Some(&Compound::Array { element, len }) if element.is_scalar() => (element, len),
        _ if ty.is_vector() => (ty.element(), ty.lanes().into()),
        _ => return None,
    };
    matches!(element.width(), 8 | 16 | 32 | 64).then(|| (element.width() as usize / 8, len))
}

/// Whether an expression only repeats its first operand. Typed pointers leave many such, which would hide a symbol
/// from a call or an annotation.
pub fn is_first_operand(module: &Module, op: Op, ty: Type, operands: &[ConstId]) -> bool {
    let (Op::Bitcast | Op::Gep(_), [first, indices @ ..]) = (op, operands) else { return false };
    module[*first].ty == ty && indices.iter().all(|&index| module[index].kind == ConstantKind::Bits(0))
}

/// The scope of a lexical block that lies inside `outer`, but in another file.
pub fn block_scope(source: &SourceMap, outer: ScopeId) -> Scope {
    let function = source.scopes[outer].parent.unwrap_or(outer);
    Scope { parent: Some(function), ..source.scopes[function].clone() }
}
