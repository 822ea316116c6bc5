//! The names of symbols in PTX, which allows only letters, digits, `_` and `$`.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Index;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use warpwave_ir::{GlobalId, Module};

/// Words that ptxas knows, and the name of every function's result.
const RESERVED: [&str; 5] = ["A7", "WARP_SZ", "function_name", "inlined_at", "func_retval0"];

pub struct Names<'a>(Vec<Cow<'a, str>>);

impl<'a> Names<'a> {
    /// Legal names stay. The others are spelled as LLVM spells them, with a number added if that name is taken.
    pub fn new(module: &'a Module) -> Self {
        let mut names: Vec<_> = module.globals.values().map(|global| Cow::Borrowed(global.name.as_str())).collect();
        let mut taken: Option<FxHashSet<Cow<str>>> = None;
        let (mut unnamed, mut clashes, functions) = (0, 0, OnceCell::<FxHashSet<&str>>::new());
        // A function's parameter would hide a symbol of its name. Every respelled name has `_$_` or `__unnamed_`.
        let is_parameter = |name: &str| {
            let owner = name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix("_param_");
            let all =
                || module.globals.values().filter(|global| global.function().is_some()).map(|it| it.name.as_str());
            owner.is_some_and(|owner| {
                owner.contains("_$_")
                    || owner.starts_with("__unnamed_")
                    || functions.get_or_init(|| all().collect()).contains(owner)
            })
        };
        for (id, global) in &module.globals {
            if global.is_intrinsic() || is_legal(&global.name) && !is_parameter(&global.name) {
                continue;
            }
            let stem = if global.name.is_empty() {
                unnamed += 1;
                format!("__unnamed_{unnamed}")
            } else {
                respell(&global.name)
            };
            let taken = taken.get_or_insert_with(|| names.iter().cloned().collect());
            let mut name = stem.clone();
            while is_parameter(&name) || !taken.insert(Cow::Owned(name.clone())) {
                clashes += 1;
                name = format!("{stem}_$_{clashes}");
            }
            names[id.index()] = Cow::Owned(name);
        }
        Self(names)
    }
}

impl Index<GlobalId> for Names<'_> {
    type Output = str;

    #[inline]
    fn index(&self, id: GlobalId) -> &str {
        &self.0[id.index()]
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn is_legal(name: &str) -> bool {
    !matches!(name.as_bytes(), [] | [b'_' | b'$'] | [b'0'..=b'9', ..])
        && !RESERVED.contains(&name)
        && !name.starts_with("$L__")
        && name.bytes().all(is_name_byte)
}

fn respell(name: &str) -> String {
    let mut spelled = String::with_capacity(name.len() + 8);
    for &byte in warpwave_ir::name::to_bytes(name).iter() {
        if is_name_byte(byte) { spelled.push(byte.into()) } else { spelled.push_str("_$_") }
    }
    if is_legal(&spelled) { spelled } else { format!("_$_{spelled}") }
}
