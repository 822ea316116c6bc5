//! What is worked out once for a module, and read by every function as it compiles.

use std::sync::OnceLock;

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_amd_mir::Target;
use warpwave_ir::{GlobalId, Module, Result};
use warpwave_lower::asm::Assemblies;

use crate::aliases::resolve_aliases;
use crate::attributes::Properties;
use crate::convention::{Signature, expose_chain_calls};
use crate::inputs::find_needs;
use crate::intrinsics::Intrinsics;
use crate::lds::LdsLayout;
use crate::select::asm::DIALECT;
use crate::{CallGraph, Inputs, System};

pub struct Unit<'a> {
    pub module: &'a Module,
    /// What the options ask for. A function's attributes may change its own target.
    pub target: Target,
    pub system: System,
    pub code_object_version: u32,
    pub call_graph: CallGraph,
    /// What each function needs from its caller or from the hardware.
    pub(crate) needs: SecondaryMap<GlobalId, Inputs>,
    pub(crate) intrinsics: Intrinsics,
    pub(crate) assemblies: Assemblies<'a>,
    pub(crate) lds: LdsLayout,
    pub(crate) properties: Vec<Properties>,
    signatures: Vec<OnceLock<Box<Signature>>>,
}

/// Gives calls of intrinsics their effects and ranges, for passes that run before there is a unit.
pub fn describe_intrinsics(module: &mut Module, target: Target) -> Result<()> {
    let system = System::of_triple(&module.triple).unwrap_or(System::Hsa);
    let intrinsics = Intrinsics::resolve(module, target.isa.processor);
    let properties = Properties::of_all(module, target, system)?;
    intrinsics.annotate(module, &properties);
    Ok(())
}

impl<'a> Unit<'a> {
    /// Analyses the module, moves its bodies to `sources`, and freezes it.
    pub fn new(
        module: &'a mut Module,
        target: Target,
        code_object_version: u32,
        sources: &mut Vec<(GlobalId, Box<warpwave_ir::Function>)>,
    ) -> Result<Self> {
        let system = System::of_triple(&module.triple).unwrap_or(System::Hsa);
        resolve_aliases(module);
        expose_chain_calls(module)?;
        let intrinsics = Intrinsics::resolve(module, target.isa.processor);
        let mut properties = Properties::of_all(module, target, system)?;
        intrinsics.annotate(module, &properties);
        let call_graph = CallGraph::new(module);
        Properties::inherit(&mut properties, &call_graph);
        let lds = LdsLayout::new(module, &call_graph)?;
        lds.check(module, target.hardware.lds_bytes)?;
        let needs = find_needs(module, &call_graph);
        sources.extend(module.bodies.iter_mut().filter_map(|(id, body)| Some((id, body.take()?))));
        let assemblies = Assemblies::new(module, &DIALECT);
        Ok(Self {
            module,
            target,
            system,
            code_object_version,
            call_graph,
            needs,
            intrinsics,
            assemblies,
            lds,
            properties,
            signatures: module.globals.keys().map(|_| OnceLock::new()).collect(),
        })
    }

    /// A function's own, which several passes ask for.
    pub(crate) fn signature(&self, id: GlobalId) -> Result<&Signature> {
        let known = &self.signatures[id.index()];
        if let Some(signature) = known.get() {
            return Ok(signature);
        }
        let signature = Signature::of_function(self, id)?;
        Ok(known.get_or_init(|| Box::new(signature)))
    }
}
