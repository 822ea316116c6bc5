//! The NVVM intrinsics.
//!
//! They are rows in the `tables`, with four columns: a [`pattern`] for the name, a [`signature`], a [`template`] for the
//! PTX, and what the instruction [`needs`]. Each declared intrinsic is looked up once for its module. A failure is kept
//! until a call is written, so a library may declare what the processor lacks.

mod catalog;
mod needs;
mod pattern;
mod signature;
mod tables;
mod template;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{Attribute, Effects, GlobalId, Intrinsic, Module, Op, Result, Type, Types, Value, bail};

pub use self::catalog::{IntrinsicForm, intrinsic_rows};
use self::pattern::Choices;
use self::signature::Operand;
use crate::Options;
use crate::writer::Writer;

const PREFIX: &str = "llvm.nvvm.";

/// A row, filled in for one name.
struct Definition {
    template: String,
    has_vectors: bool,
    operands: Vec<Operand>,
    effects: Effects,
    version: u32,
}

/// The NVVM intrinsics that a module declares.
#[derive(Default)]
pub struct Intrinsics(FxHashMap<GlobalId, Result<Definition>>);

impl Intrinsics {
    /// Looks up every declared intrinsic, and tells the passes its effects and the range of its result.
    pub fn resolve(module: &mut Module, options: &Options) -> Self {
        let mut definitions = FxHashMap::default();
        for id in module.globals.keys() {
            let global = &module[id];
            if global.function().is_some() && global.name.starts_with(PREFIX) {
                let definition = define(&global.name, global.value_type, &module.types, options);
                if let Ok(definition) = &definition {
                    annotate(module, id, definition.effects);
                }
                definitions.insert(id, definition);
            }
        }
        Self(definitions)
    }
}

/// Writes a call of the intrinsic `callee`.
pub fn write_call(w: &mut Writer, call: Value, callee: GlobalId) -> Result<()> {
    let (function, declaration) = (w.function, &w.module[callee]);
    let name = &declaration.name;
    let definition = match w.unit.intrinsics.0.get(&callee) {
        Some(definition) => definition.as_ref().map_err(Clone::clone)?,
        None => bail!("the intrinsic {name} is not supported for PTX"),
    };
    if !matches!(function.op(call), Op::Call(site) if site.signature == declaration.value_type) {
        bail!("{name} is called with another type than it is declared with");
    }
    w.version = w.version.max(definition.version);
    let results: SmallVec<[Value; 8]> = function.parts(call).collect();
    template::Call { name, definition, results: &results, arguments: &function.operands(call)[1..] }.write(w)
}

fn define(name: &str, declared: Type, types: &Types, options: &Options) -> Result<Definition> {
    let (result, params, _) = types.signature(declared).unwrap_or((Type::VOID, &[], false));
    let suffix = |ty: Type| if ty.is_primitive() { types.mangle(ty) } else { String::new() };
    let [first, result] = [params.first().copied().unwrap_or(Type::VOID), result].map(suffix);
    let subject = [&name[PREFIX.len()..], &first, &result].join(" ");
    let mut choices = Choices::default();
    let may_match = |pattern: &str| pattern.starts_with('<') || pattern.bytes().next() == subject.bytes().next();
    let found = tables::rows().find(|(_, [pattern, ..])| may_match(pattern) && choices.matches(pattern, &subject));
    let Some((effects, &[_, signature, template, needs])) = found.filter(|_| !name.contains(' ')) else {
        bail!("the intrinsic {name} is unknown, or has no form with the type {}", types.display(declared));
    };

    let operands = signature::parse(&choices.fill(signature), types)?;
    signature::check(&operands, name, declared, types)?;
    let needs: SmallVec<[&str; 4]> = choices.needs().chain([needs]).collect();
    let version = needs::check(&needs, name, options)?;
    let mut template = choices.fill(template);
    template::complete(&mut template, &operands);
    Ok(Definition { has_vectors: template.contains('{'), template, operands, effects, version })
}

fn annotate(module: &mut Module, id: GlobalId, effects: Effects) {
    let name = &module[id].name[PREFIX.len()..];
    // Unlike its kin, this square root follows the function's denormal mode, as the generic one does.
    let generic = (name == "sqrt.f").then_some(Intrinsic::Sqrt);
    let range = tables::range(name).filter(|_| module.function_attributes(id).result.range().is_none());
    let attributes = range.map(|range| {
        let mut list = module.function_attributes(id).clone();
        list.result.0.push(Attribute::Range { ty: Type::I32, low: range.start, high: range.end });
        module.intern_attributes(list)
    });
    if let Some(info) = module.globals[id].function_mut() {
        (info.effects, info.intrinsic) = (Some(effects), generic);
        info.attributes = attributes.unwrap_or(info.attributes);
    }
}
