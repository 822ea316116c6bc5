//! Where all the arguments and results of a function or of a call are.

use warpwave_amd_mir::{Frame, RegisterSet, Role};
use warpwave_ir::{AttributeKind, AttributeList, Attributes as ListId, Call, GlobalId, Result, Type, Value, bail};

use super::assign::Attributes;
use super::{Assignment, Convention, PixelInputs, ShaderStage, is_chain, is_entry};
use crate::{Inputs, System, Unit, space};

pub(crate) struct Signature {
    pub convention: &'static Convention,
    /// The result's address if there is one, the declared arguments, and the address of any further ones.
    pub arguments: Assignment,
    /// Empty if the result goes through memory.
    pub results: Assignment,
    /// The type of a result that goes through memory.
    pub result_in_memory: Option<Type>,
    pub is_variadic: bool,
    /// The inputs whose registers no argument takes.
    pub inputs: Inputs,
}

impl Signature {
    pub const RESULT_ADDRESS: Type = Type::pointer(space::PRIVATE);

    pub fn of_function(unit: &Unit, id: GlobalId) -> Result<Self> {
        let global = &unit.module[id];
        let Some(info) = global.function() else { bail!("@{} is not a function", global.name) };
        let call = Call { signature: global.value_type, attributes: ListId::NONE, conv: info.conv, tail: None };
        let signature = Self::new(unit, call, Some(id), usize::MAX)?;
        if global.is_kernel() {
            if signature.result_in_memory.is_some() || signature.is_variadic {
                bail!("a kernel can have neither a result nor variadic arguments");
            }
            if unit.module[info.attributes].params.iter().any(|param| param.has(AttributeKind::ByVal)) {
                bail!("a kernel for AMD processors takes an object as `byref`, not as `byval`");
            }
        } else if signature.convention.role != Role::Callable {
            if signature.result_in_memory.is_some() && is_chain(info.conv) {
                bail!("a chain function cannot have a result");
            }
            if signature.result_in_memory.is_some() {
                bail!("the shader's result needs too many registers: it has s0 to s43, and v0 to v135 for floats");
            }
            if signature.is_variadic {
                bail!("a shader cannot have variadic arguments");
            }
            if unit.system == System::Hsa && is_entry(global) {
                bail!(
                    "a shader cannot run under amdhsa; -mtriple=amdgcn-amd-amdpal or amdgcn-mesa-mesa3d replaces that"
                );
            }
        }
        Ok(signature)
    }

    /// `callee` is the symbol that the call names, if any.
    pub fn of_call(unit: &Unit, call: Call, callee: Option<GlobalId>) -> Result<Self> {
        if call.conv.is_kernel() || callee.is_some_and(|id| unit.module[id].is_kernel()) {
            bail!("a kernel cannot be called");
        }
        if ShaderStage::of_convention(call.conv).is_some() || callee.is_some_and(|id| is_entry(&unit.module[id])) {
            bail!("a shader cannot be called");
        }
        // What follows the two arguments of a chain call controls the jump.
        if is_chain(call.conv) {
            return Self::new(unit, call, None, 2);
        }
        Self::new(unit, call, callee.filter(|&id| unit.module[id].value_type == call.signature), usize::MAX)
    }

    fn new(unit: &Unit, call: Call, callee: Option<GlobalId>, most_params: usize) -> Result<Self> {
        let (module, convention) = (unit.module, Convention::of(call.conv, unit.system)?);
        let types = &module.types;
        let Some((result, params, is_variadic)) = types.signature(call.signature) else {
            bail!("{} is not the type of a function", types.display(call.signature));
        };
        let site = &module[call.attributes];
        let lists: [&AttributeList; 2] = [site, callee.map_or(site, |id| module.function_attributes(id))];
        let none = Attributes([&module[ListId::NONE].result; 2]);

        let mut results = Assignment::default();
        let fits = results.assign(types, convention.results, result, Attributes(lists.map(|list| &list.result)))?;
        let result_in_memory = (!fits).then_some(result);

        let mut inputs = Inputs::reserved_by(lists.map(|list| &list.function));
        if let Some(id) = callee.filter(|&id| !module[id].is_declaration()) {
            inputs = inputs | unit.needs[id];
        }
        let mut taken = RegisterSet::EMPTY;
        if let Some(buffer) = convention.role.buffer().filter(|_| unit.target.has_stack_buffer()) {
            taken.insert(buffer);
        }
        convention.inputs.iter().filter(|row| inputs.has(row.0)).for_each(|row| taken.insert(row.1));

        let mut arguments =
            Assignment::avoiding(taken, callee.map_or(PixelInputs::default(), |id| unit.pixel_inputs(id)));
        let declared = (0..)
            .zip(params)
            .take(most_params)
            .map(|(index, &ty)| (ty, Attributes(lists.map(|list| list.param(index)))));
        let first = result_in_memory.map(|_| (Self::RESULT_ADDRESS, none));
        for (ty, attributes) in first.into_iter().chain(declared).chain(is_variadic.then_some((Type::PTR, none))) {
            if !arguments.assign(types, convention.arguments, ty, attributes)? {
                let (index, ty) = (arguments.arguments.len() - 1, types.display(ty));
                bail!("the arguments need too many registers: none is left for argument {index}, of type {ty}");
            }
        }
        let results = if fits { results } else { Assignment::default() };
        Ok(Self { convention, arguments, results, result_in_memory, is_variadic, inputs })
    }

    /// What the function keeps unchanged. Some conventions let it change the base pointer, which its caller may need.
    pub fn preserved(&self) -> RegisterSet {
        let mut preserved = self.convention.preserved & !self.results.registers();
        if self.convention.role == Role::Callable {
            preserved.insert(Frame::BASE_POINTER);
        }
        preserved
    }

    /// How many arguments come before the declared ones.
    pub fn hidden_arguments(&self) -> usize {
        self.result_in_memory.is_some().into()
    }

    /// Puts parameters or arguments in the order of the assignment. In the IR, the result's address follows the
    /// declared ones, so that those keep their numbers.
    pub fn reorder(&self, mut parts: Vec<Value>) -> Result<Vec<Value>> {
        if parts.len() != self.arguments.parts.len() {
            bail!("the arguments do not match the function's type");
        }
        let end = parts.len() - usize::from(self.is_variadic);
        parts[..end].rotate_right(self.hidden_arguments());
        Ok(parts)
    }
}
