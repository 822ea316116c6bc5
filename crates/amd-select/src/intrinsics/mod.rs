//! The `llvm.amdgcn.*` intrinsics, and those of no target that only this one knows.
//!
//! Each is a [`Row`] in the `tables`. A declaration is looked up once for its module, by its name without the suffixes
//! and by its type, since front ends spell the suffixes in several ways. A failure is kept until a call is selected, so
//! a library may declare what the processor lacks.

mod annotate;
mod catalog;
mod fat;
mod lanes;
mod lower;
mod row;
mod signature;
mod tables;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{PROCESSORS, Processor};
use warpwave_ir::{
    Attributes, CallConv, Compound, Error, Function, FunctionInfo, Global, GlobalId, GlobalKind, Module, Result, Type,
    Value, bail,
};

pub use self::catalog::{IntrinsicForm, IntrinsicParam, IntrinsicRow, intrinsic_rows};
use self::fat::Accessors;
pub(crate) use self::fat::{has_buffer_atomic, lower_fat_access};
pub(crate) use self::lower::{lower_call, lower_early};
use self::row::Early;
pub(crate) use self::row::{Buffer, Control, Geometry, Graphics, Lanes, Mode, Rdna4, Recipe, Row};
pub(crate) use self::signature::{Param, Role};
use crate::space;

/// A row, filled in for one declaration.
pub(crate) struct Definition {
    pub row: &'static Row,
    pub result: Type,
    pub params: Vec<Param>,
    /// The intrinsics that it is built from, if it is, in the order of [`declare_helpers`].
    helpers: Vec<GlobalId>,
}

pub(crate) struct Intrinsics {
    /// An entry for each symbol.
    definitions: Vec<Option<Result<Definition>>>,
    has_early_recipes: bool,
    accessors: Accessors,
}

impl Intrinsics {
    /// Finds each declared intrinsic's row, tells the module its effects, and declares those that it is built from.
    pub fn resolve(module: &mut Module, processor: &Processor) -> Self {
        let accessors = Accessors::declare(module);
        let mut definitions = Vec::with_capacity(module.globals.len());
        while definitions.len() < module.globals.len() {
            let id = GlobalId::new(definitions.len());
            let is_ours =
                module[id].is_intrinsic() && module[id].function().is_some_and(|info| info.intrinsic.is_none());
            let mut definition = is_ours.then(|| define(module, id, processor));
            if let (Some(Ok(definition)), Some(info)) = (&mut definition, module.globals[id].function_mut()) {
                info.effects = Some(definition.row.behaviour.effects);
                definition.helpers = declare_helpers(module, definition);
            }
            definitions.push(definition);
        }
        let is_early = |definition: &Definition| matches!(definition.row.recipe, Recipe::Early(_));
        Self { has_early_recipes: definitions.iter().flatten().flatten().any(is_early), definitions, accessors }
    }

    /// The definition of what `call` calls, if that is one of these intrinsics and the processor has it.
    #[inline]
    pub fn of(&self, function: &Function, call: Value) -> Option<&Definition> {
        self.definitions[function.callee(call)?.index()].as_ref()?.as_ref().ok()
    }

    /// For a call in legal form. Fails unless it can be selected.
    pub fn call<'a>(&'a self, module: &Module, function: &'a Function, value: Value) -> Result<Call<'a>> {
        let Some((callee, Some(definition))) = function.callee(value).map(|id| (id, &self.definitions[id.index()]))
        else {
            bail!("the call of an intrinsic has no meaning on AMD GPUs");
        };
        let call = Call { value, definition: definition.as_ref().map_err(Clone::clone)?, function };
        let is_constant = |param| call.parts(param).iter().all(|&part| function.const_bits(part).is_some());
        match call.definition.params.iter().position(|param| param.is_immediate && !is_constant(param)) {
            Some(index) => bail!("argument {index} of {} must be a constant", module[callee].name),
            None => Ok(call),
        }
    }
}

/// A call in legal form whose immediates are constants.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub value: Value,
    pub definition: &'a Definition,
    function: &'a Function,
}

impl<'a> Call<'a> {
    pub fn parts(&self, param: &Param) -> &'a [Value] {
        self.function.operands(self.value).get(param.parts.clone()).unwrap_or_default()
    }

    /// The first part of an argument.
    pub fn argument(&self, index: usize) -> Value {
        self.parts(&self.definition.params[index])[0]
    }

    pub fn immediate(&self, index: usize) -> u32 {
        self.function.const_bits(self.argument(index)).unwrap_or(0) as u32
    }

    /// The parts of the arguments that have a role.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = Value> {
        let params = self.definition.params.iter().filter(move |param| param.role == role);
        params.flat_map(|param| self.parts(param)).copied()
    }

    /// Zero if no argument has the role.
    pub fn immediate_for(&self, role: Role) -> u32 {
        self.with_role(role).find_map(|part| self.function.const_bits(part)).unwrap_or(0) as u32
    }

    #[cold]
    pub fn error(&self, module: &Module, cause: &str) -> Error {
        let name = self.function.callee(self.value).map_or("", |id| &module[id].name);
        Error::new(format!("{name} {cause}"))
    }
}

fn define(module: &Module, id: GlobalId, processor: &Processor) -> Result<Definition> {
    let (types, Global { name, value_type, .. }) = (&module.types, &module[id]);
    let rows = tables::named(name);
    let Some(first) = rows.first() else {
        match tables::reason_to_refuse(name) {
            Some(reason) => bail!("the intrinsic {name} {reason}"),
            None => bail!("the intrinsic {name} is not supported for {}", processor.name),
        }
    };
    let mut fitting = Vec::new();
    for &row in &rows {
        if let Some((result, params)) = signature::fit(row.signature, *value_type, types) {
            let definition = Definition { row, result, params, helpers: Vec::new() };
            if definition.exists_on(processor, types) {
                return Ok(definition);
            }
            fitting.push(definition);
        }
    }
    let has_it = |other: &&Processor| fitting.iter().any(|definition| definition.exists_on(other, types));
    let others: Vec<_> = PROCESSORS.iter().filter(has_it).map(|other| other.name).collect();
    if others.is_empty() {
        let (declared, model) = (types.display(*value_type), signature::describe(first.signature));
        bail!("{name} has no form with the type {declared}; one of its forms is {model}");
    }
    bail!("{} does not have the intrinsic {name}, which needs {}", processor.name, others.join(" or "))
}

/// An intrinsic, with the suffix for one overloaded type.
fn declare(module: &mut Module, name: &str, overload: Type, result: Type, params: &[Type]) -> GlobalId {
    let name = format!("llvm.amdgcn.{name}.{}", module.types.mangle(overload));
    let ty = module.types.intern(Compound::Function { result, params: params.into(), variadic: false });
    let known = module.find_global(&name).filter(|&id| module[id].value_type == ty && module[id].is_intrinsic());
    let kind = GlobalKind::Function(FunctionInfo::new(CallConv::C, Attributes::NONE, false));
    known.unwrap_or_else(|| module.globals.push(Global::new(name, kind, ty, 0)))
}

fn declare_helpers(module: &mut Module, definition: &Definition) -> Vec<GlobalId> {
    let mut declare = |name: &str, result: Type, params: &[Type]| declare(module, name, result, result, params);
    let result = definition.result;
    match definition.row.recipe {
        Recipe::Early(Early::Compare) => vec![declare("ballot", result, &[Type::I1])],
        Recipe::Early(Early::Reduce(..)) => vec![
            declare("ballot", Type::I64, &[Type::I1]),
            declare("readlane", result, &[result, Type::I32]),
            declare("set.inactive", result, &[result; 2]),
            declare("update.dpp", result, &[result, result, Type::I32, Type::I32, Type::I32, Type::I1]),
            declare("strict.wwm", result, &[result]),
        ],
        Recipe::Early(Early::Shuffle) => vec![
            declare("ballot", Type::I64, &[Type::I1]),
            declare("readlane", result, &[result, Type::I32]),
            declare("ds.bpermute", Type::I32, &[Type::I32; 2]),
        ],
        Recipe::Early(Early::FatToLds) => {
            let params = [[Type::I32.vector(4), Type::pointer(space::LDS)].as_slice(), &[Type::I32; 5]].concat();
            vec![self::declare(module, "raw.buffer.load.lds", params[0], Type::VOID, &params)]
        }
        _ => Vec::new(),
    }
}
