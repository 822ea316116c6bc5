//! The tables as a list, for the documentation and for the comparison with llc.

use warpwave_amd_isa::{Opcode, PROCESSORS, Processor, WaveSize};
use warpwave_ir::{Compound, DataLayout, Type, Types};

use super::{Definition, Role, Row, signature, tables};

/// The types that are tried for a capital of a signature, in the rows whose names contain the text. The first entry
/// that applies counts. After a star comes the element of a vector that fills the instruction's result, or for `U` and
/// `V` its first and second source.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("I", "make.buffer.rsrc", "i64"),
    ("I", "", "i32 i64"),
    ("J", "swmmac", "i16"),
    ("J", "", "i16 i32 i64"),
    ("F", "", "f16 f32 f64"),
    ("P", "nonnull", "p3"),
    ("P", "prefetch", "p4"),
    ("P", "", "p1"),
    ("Q", "", "p0"),
    ("R", ".s.buffer.", "v4i32"),
    ("R", "", "v4i32 p8"),
    ("M", "", ""),
    ("TX", "mfma.scale", "v8i32"),
    ("T", "wmma.f32", "*f32"),
    ("T", "wmma.f16", "*f16"),
    ("T", "wmma.bf16", "*i16"),
    ("T", "swmmac.f32", "*f32"),
    ("T", "swmmac.f16", "*f16"),
    ("T", "swmmac.bf16", "*i16"),
    ("UV", "x16.f16", "*f16"),
    ("UV", "x32.f16", "*f16"),
    ("UV", "bf16", "*i16"),
    ("TUV", ".16x16x", "*i32"),
    ("T", ".tr16.", "*i16"),
    ("T", ".tr.b128", "*i16"),
    ("T", "read.tr", "*i32"),
    ("T", "load.tr", "*i32"),
    ("T", "bitop3", "i16 i32"),
    ("T", "buffer.atomic.f", "f32 f64 v2f16 v2bf16"),
    ("T", "buffer.atomic", "i32 i64"),
    ("T", ".format", "f32 v3f32 f16 v4f16"),
    ("A", ".format", "f32 v3f32"),
    ("T", "tbuffer", "f32 v3f32 f16 v4f16"),
    ("T", ".s.buffer.", "i32 v3i32 v8f32"),
    ("T", "buffer", "i8 i16 i32 v2f32 v3f32 v4i32"),
    ("T", "wave.shuffle", "i32"),
    ("DW", "", "f32"),
    ("H", "", "v2f16"),
    ("X", "", "v4f32 v4f16"),
    ("CG", "", "f16 f32"),
    ("K", "", "i16 i32"),
    ("AT", "", "i32 i64"),
];

/// A row of the tables.
pub struct IntrinsicRow {
    /// In full, without suffixes for types.
    pub name: String,
    /// Some of its overloads. A call may still be refused for the size of the wave.
    pub forms: Vec<IntrinsicForm>,
}

pub struct IntrinsicForm {
    pub results: Vec<Type>,
    pub params: Vec<IntrinsicParam>,
    /// The instruction that a call comes down to, if the row names one.
    pub opcode: Option<Opcode>,
    pub processors: Vec<&'static Processor>,
}

pub struct IntrinsicParam {
    pub ty: Type,
    /// As the signature spells it.
    pub role: &'static str,
    pub is_immediate: bool,
    /// It ends up in scalar registers.
    pub is_scalar: bool,
}

impl IntrinsicRow {
    /// Those that have any of its forms.
    pub fn processors(&self) -> impl Iterator<Item = &'static Processor> {
        let has_it = |processor: &&Processor| self.forms.iter().any(|form| form.processors.contains(processor));
        PROCESSORS.iter().filter(has_it)
    }
}

/// Every row, in the order of the tables. Several may have one name.
pub fn intrinsic_rows() -> Vec<IntrinsicRow> {
    let mut types = Types::default();
    types.set_data_layout(DataLayout::parse(DataLayout::AMDGCN).unwrap_or_default());
    let describe = |(prefix, row): (&str, &'static Row)| {
        let name = format!("{prefix}{}", row.name);
        let [mut columns, wide] =
            [WaveSize::Wave32, WaveSize::Wave64].map(|wave| overloads(row, &name, row.signature, wave));
        if wide != columns {
            columns.extend(wide);
        }
        let forms = columns.iter().filter_map(|column| form(row, column, &mut types));
        IntrinsicRow { forms: forms.collect(), name }
    };
    tables::all().map(describe).collect()
}

/// The signature with each choice of types for its capitals.
fn overloads(row: &Row, name: &str, column: &str, wave: WaveSize) -> Vec<String> {
    let Some(capital) = column.chars().find(char::is_ascii_uppercase) else { return vec![column.to_owned()] };
    let entry = SAMPLES.iter().find(|entry| entry.0.contains(capital) && name.contains(entry.1));
    let samples = entry.into_iter().flat_map(|entry| entry.2.split_whitespace());
    let samples = samples.filter_map(|sample| match sample.strip_prefix('*') {
        Some(element) => filling(row.recipe.opcode()?, capital, element, wave),
        None => Some(sample.to_owned()),
    });
    samples.flat_map(|sample| overloads(row, name, &column.replace(capital, &sample), wave)).collect()
}

fn filling(opcode: Opcode, capital: char, element: &str, wave: WaveSize) -> Option<String> {
    let place = "UV".find(capital).map_or(opcode.row().dst[0], |source| opcode.row().src[source]);
    let lanes = 32 * u32::from(place.dwords(wave)) / Type::from_suffix(element)?.width();
    Some(if lanes == 1 { element.to_owned() } else { format!("v{lanes}{element}") })
}

fn form(row: &'static Row, column: &str, types: &mut Types) -> Option<IntrinsicForm> {
    let [results, params] = signature::sides(column)
        .map(|words| words.map(|word| Type::from_suffix(signature::type_and_role(word).0)).collect::<Option<Vec<_>>>());
    let results = results?;
    let result = match results[..] {
        [] => Type::VOID,
        [only] => only,
        _ => types.intern(Compound::Struct { name: None, fields: results.clone(), packed: false }),
    };
    let declared = types.intern(Compound::Function { result, params: params?, variadic: false });
    let (result, params) = signature::fit(row.signature, declared, types)?;
    let definition = Definition { row, result, params, helpers: Vec::new() };
    let processors: Vec<_> = PROCESSORS.iter().filter(|processor| definition.exists_on(processor, types)).collect();
    let [_, words] = signature::sides(row.signature);
    let params = definition.params.iter().zip(words).map(|(param, word)| IntrinsicParam {
        ty: param.ty,
        role: signature::type_and_role(word).1,
        is_immediate: param.is_immediate,
        is_scalar: matches!(param.role, Role::Resource | Role::Sampler | Role::ScalarOffset | Role::M0)
            || signature::type_and_role(word).1 == "scalar",
    });
    let opcode = row.recipe.opcode();
    (!processors.is_empty()).then(|| IntrinsicForm { results, params: params.collect(), opcode, processors })
}
