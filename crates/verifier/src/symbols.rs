//! Functions, variables and aliases, apart from bodies.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use warpwave_ir::{
    CallConv, Compound, ConstId, ConstantKind, Error, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Result,
    Type, Variable,
};

use crate::Rules;

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Open,
    Closed,
}

impl Rules<'_> {
    pub fn symbols(&self) -> Result<()> {
        let mut names = FxHashSet::with_capacity_and_hasher(self.module.globals.len(), FxBuildHasher);
        let mut visits = SecondaryMap::new();
        self.module.globals.iter().try_for_each(|(id, global)| {
            let is_new = global.name.is_empty() || names.insert(global.name.as_str());
            let checked =
                if is_new { self.symbol(id, &mut visits) } else { Err(Error::new("two symbols have this name")) };
            checked.map_err(|error| error.at_origin(global.origin).inside(&global.name))
        })
    }

    fn symbol(&self, id: GlobalId, visits: &mut SecondaryMap<ConstId, Visit>) -> Result<()> {
        let global = &self.module[id];
        let linkage_fits = match global.linkage {
            Linkage::External => true,
            Linkage::ExternWeak => global.is_declaration(),
            _ if global.is_declaration() => false,
            Linkage::Common | Linkage::Appending => global.variable().is_some(),
            _ => true,
        };
        let role = if global.is_declaration() { "declaration" } else { "definition" };
        require!(linkage_fits, "this {role} cannot have {} linkage", global.linkage.keyword());
        let has_body = self.module.bodies[id].is_some();
        require!(has_body == global.function().is_some_and(|info| info.defined), "this {role} does not match its body");
        match &global.kind {
            GlobalKind::Function(info) => self.function(global, info),
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Alias(target) => {
                self.same_type("the alias's target", self.constant_type(*target)?, Type::pointer(global.space))?;
                self.alias_target(*target, visits)
            }
        }
    }

    fn constant_type(&self, id: ConstId) -> Result<Type> {
        self.module.constants.get(id).map(|constant| constant.ty).ok_or_else(|| Error::new("a constant is missing"))
    }

    fn function(&self, global: &Global, info: &FunctionInfo) -> Result<()> {
        let (result, params, variadic) = self.signature(global.value_type)?;
        require!(!(info.defined && global.is_intrinsic()), "an intrinsic cannot be defined");
        if info.conv.is_kernel() {
            // LLVM lets a PTX kernel have a result, which is dropped.
            require!(result == Type::VOID || info.conv == CallConv::PTX_KERNEL, "a kernel must return void");
            require!(!variadic, "a kernel cannot be variadic");
        }
        if info.defined {
            params.iter().try_for_each(|&param| self.sized(param))?;
            self.value_type(result)?;
        }
        info.personality.map(|personality| self.constant_type(personality)).transpose()?;
        self.attributes(info.attributes, result, params.iter().copied())
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Result<()> {
        let ty = global.value_type;
        require!(self.is_data(ty), "a variable cannot have type {}", self.show(ty));
        if self.types.is_sized(ty) || variable.initializer.is_some() {
            self.sized(ty)?;
        }
        let Some(initializer) = variable.initializer else { return Ok(()) };
        self.same_type("the initialiser", self.constant_type(initializer)?, ty)?;
        if global.linkage == Linkage::Common {
            let is_zero = self.module[initializer].kind == ConstantKind::Bits(0);
            require!(is_zero && !variable.constant, "a common variable must start as zero and not be constant");
        }
        let is_array = matches!(self.types.compound(ty), Some(Compound::Array { .. }));
        require!(is_array || global.linkage != Linkage::Appending, "only an array can have appending linkage");
        Ok(())
    }

    /// Searches depth first through expressions and other aliases, each once for the whole module.
    fn alias_target(&self, target: ConstId, visits: &mut SecondaryMap<ConstId, Visit>) -> Result<()> {
        let mut pending = vec![(target, Visit::Open)];
        while let Some((id, visit)) = pending.pop() {
            require!(visit == Visit::Closed || visits[id] != Visit::Open, "aliases form a cycle");
            if visits[id] == Visit::Closed {
                continue;
            }
            visits[id] = visit;
            if visit == Visit::Open {
                pending.push((id, Visit::Closed));
                pending.extend(self.aliased_by(id)?.iter().map(|&next| (next, Visit::Open)));
            }
        }
        Ok(())
    }

    fn aliased_by(&self, id: ConstId) -> Result<&[ConstId]> {
        let kind = &self.module[id].kind;
        let ConstantKind::Global(symbol) = *kind else { return Ok(kind.operands()) };
        let global = &self.module[symbol];
        require!(!global.is_declaration(), "an alias must lead to a definition, which @{} is not", global.name);
        let GlobalKind::Alias(target) = &global.kind else { return Ok(&[]) };
        self.constant_type(*target).map(|_| std::slice::from_ref(target))
    }
}
