//! The intrinsics, a file for each family. A row reads `"name" "signature" BEHAVIOUR recipe;`.

use std::borrow::Cow;

use super::Row;

macro_rules! rows {
    ($table:ident: $($name:literal $signature:literal $behaviour:ident $recipe:expr;)*) => {
        pub(super) const $table: &[crate::intrinsics::Row] = &[$(crate::intrinsics::Row {
            name: $name,
            signature: $signature,
            behaviour: crate::intrinsics::row::Behaviour::$behaviour,
            recipe: $recipe,
        }),*];
    };
}

mod arithmetic;
mod cdna4;
mod graphics;
mod image;
mod matrix;
mod memory;
mod modes;
mod rdna4;
mod refused;
mod wave;

pub(super) use self::refused::reason as reason_to_refuse;

/// The tables, with what the names in each leave out.
const TABLES: &[(&str, &[Row])] = &[
    ("llvm.amdgcn.", wave::ROWS),
    ("llvm.amdgcn.", modes::ROWS),
    ("llvm.amdgcn.", arithmetic::ROWS),
    ("llvm.amdgcn.", memory::ROWS),
    ("llvm.amdgcn.", matrix::ROWS),
    ("llvm.amdgcn.", cdna4::ROWS),
    ("llvm.amdgcn.", rdna4::ROWS),
    ("llvm.amdgcn.", graphics::ROWS),
    ("llvm.amdgcn.raw.", memory::RAW),
    ("llvm.amdgcn.struct.", memory::STRUCTURED),
    ("llvm.", wave::GENERIC),
];

/// Each row, with what its name leaves out.
pub(super) fn all() -> impl Iterator<Item = (&'static str, &'static Row)> {
    let listed = TABLES.iter().copied().flat_map(|(prefix, rows)| rows.iter().map(move |row| (prefix, row)));
    listed.chain(image::all().map(|row| ("llvm.amdgcn.", row)))
}

/// The rows for the longest known name that is `name` without some of its suffixes.
pub(super) fn named(name: &str) -> Vec<&'static Row> {
    let name = plain_name(name);
    let (mut stem, mut rows) = (&name[..], Vec::new());
    loop {
        for &(prefix, table) in TABLES {
            if let Some(rest) = stem.strip_prefix(prefix) {
                rows.extend(table.iter().filter(|row| row.name == rest));
            }
        }
        rows.extend(stem.strip_prefix("llvm.amdgcn.").map_or(Vec::new(), image::named));
        match stem.rsplit_once('.') {
            Some((shorter, suffix)) if rows.is_empty() && is_suffix(suffix) => stem = shorter,
            _ => return rows,
        }
    }
}

/// Without the words that make no difference here.
fn plain_name(name: &str) -> Cow<'_, str> {
    // A descriptor is a pointer or a vector, to the same effect.
    let name: Cow<str> = if name.contains("ptr.") && name.contains("buffer.") {
        name.replacen(".ptr.", ".", 1).into()
    } else {
        name.into()
    };
    // Every load into LDS is waited for where that is needed, so one that promises less is no different.
    if !name.contains(".async.") {
        return name;
    }
    name.replacen(".async.lds", ".lds", 1).replacen("amdgcn.load.async.to.", "amdgcn.load.to.", 1).into()
}

/// A type, or the number that tells two declarations of one name apart.
fn is_suffix(word: &str) -> bool {
    let is_type = |word| warpwave_ir::Type::from_suffix(word).is_some();
    is_type(word)
        // Older releases wrote a result with its status as `v4f32i32`.
        || word.strip_suffix("i32").is_some_and(is_type)
        || word.starts_with("sl_")
        || word.starts_with("s_")
        || word.parse::<u32>().is_ok()
}
