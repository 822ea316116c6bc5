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

impl Type {
    /// The scalar or vector type that a suffix such as `v4f32` or `p3` stands for.
    pub fn from_suffix(word: &str) -> Option<Self> {
        let number =
            |digits: &str, range: std::ops::RangeInclusive<u32>| digits.parse().ok().filter(|n| range.contains(n));
        Some(match (word, word.split_at_checked(1)?) {
            ("f16", _) => Self::F16,
            ("bf16", _) => Self::BF16,
            ("f32", _) => Self::F32,
            ("f64", _) => Self::F64,
            (_, ("i", bits)) => Self::int(number(bits, 1..=Self::MAX_INT_BITS)?),
            (_, ("p", space)) => Self::pointer(number(space, 0..=Self::MAX_ADDRESS_SPACE)?),
            (_, ("v", rest)) => {
                let (lanes, element) = rest.split_at(rest.find(['i', 'f', 'b', 'p'])?);
                Self::from_suffix(element)?.vector(number(lanes, 1..=Self::MAX_LANES)?)
            }
            _ => return None,
        })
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
