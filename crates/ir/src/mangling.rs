//! The suffixes by which the name of an overloaded intrinsic tells its types.

use crate::{Compound, Intrinsic, Type, TypeKind, Types};

impl Intrinsic {
    /// The name with a suffix for each overloaded type. See [`Intrinsic::signature`].
    pub fn mangled_name(self, types: &Types, result: Type, params: &[Type]) -> String {
        let letters = self.signature().chars().filter(|&letter| letter != ':');
        let (mut name, mut seen) = (self.name().to_owned(), String::new());
        let mut add_suffix = |letter: char, ty: Type| {
            if letter.is_ascii_uppercase() && !seen.contains(letter) {
                seen.push(letter);
                name = format!("{name}.{}", types.mangle(ty));
            }
        };
        for (letter, &ty) in letters.zip([&result].into_iter().chain(params)) {
            match (letter, types.compound(ty)) {
                ('x', Some(Compound::Struct { fields, .. })) => {
                    "FJ".chars().zip(fields).for_each(|(letter, &field)| add_suffix(letter, field));
                }
                _ => add_suffix(letter, ty),
            }
        }
        name
    }
}

impl Types {
    /// The type as a suffix, without the dot.
    pub fn mangle(&self, ty: Type) -> String {
        match (ty.kind(), self.compound(ty)) {
            _ if ty.is_vector() => format!("v{}{}", ty.lanes(), self.mangle(ty.element())),
            (TypeKind::Pointer, _) => format!("p{}", ty.space()),
            (TypeKind::BFloat, _) => "bf16".to_owned(),
            _ if ty.is_float() => format!("f{}", ty.width()),
            (_, Some(Compound::Array { element, len })) => format!("a{len}{}", self.mangle(*element)),
            (_, Some(Compound::Struct { name: Some(name), .. })) => format!("s_{name}s"),
            (_, Some(Compound::Struct { fields, .. })) => {
                format!("sl_{}s", fields.iter().map(|&field| self.mangle(field)).collect::<String>())
            }
            _ => format!("{ty:?}"),
        }
    }
}
