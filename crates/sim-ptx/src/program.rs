//! Links modules, and places their global and constant variables.

use rustc_hash::FxHashMap;
use warpwave_sim::{Cause, Failure, Memory, fault};

use crate::kernel::Kernel;
use crate::memory::{Bank, function_address};
use crate::parse::parse;
use crate::syntax::{Definitions, File, Function, Linkage, Module, Symbol, Variable};
use crate::types::Space;

/// Linked modules of PTX.
pub struct Program<'a> {
    modules: Vec<Module<'a>>,
    pub(crate) functions: Vec<Function<'a>>,
    pub(crate) variables: Vec<Variable<'a>>,
    exported: FxHashMap<&'a str, (Linkage, Symbol)>,
    /// Of each variable in its own space. Shared variables are placed for each kernel.
    pub(crate) addresses: Vec<u64>,
    pub(crate) constants: Bank,
}

impl<'a> Program<'a> {
    /// Takes the name and the text of each module.
    pub fn load(texts: &[(&'a str, &'a str)], memory: &mut Memory) -> Result<Self, Failure> {
        let (mut definitions, mut modules) = (Definitions::default(), Vec::new());
        for (index, &(name, text)) in texts.iter().enumerate() {
            modules.push(parse(File { name, text }, index, &mut definitions)?);
        }
        let Definitions { functions, variables } = definitions;
        let (exported, constants) = (FxHashMap::default(), Bank::new(Space::Const));
        let mut program = Self { modules, functions, variables, exported, addresses: Vec::new(), constants };
        program.link()?;
        for step in [Self::allocate, Self::initialize] {
            for index in 0..program.variables.len() {
                step(&mut program, index, memory).map_err(|cause| program.variable_error(index, cause))?;
            }
        }
        Ok(program)
    }

    pub fn kernel_names(&self) -> Vec<&'a str> {
        self.kernels().map(|index| self.functions[index].name).collect()
    }

    /// Decodes the kernel and all that it can reach.
    pub fn kernel(&self, name: &str) -> Result<impl warpwave_sim::Kernel + use<'_, 'a>, Failure> {
        let index = self.kernels().find(|&index| self.functions[index].name == name);
        Kernel::new(self, index.ok_or_else(|| Failure::Input(format!("there is no kernel named {name}")))?)
    }

    fn kernels(&self) -> impl Iterator<Item = usize> {
        (0..self.functions.len()).filter(|&index| {
            let Function { module, name, is_kernel, .. } = self.functions[index];
            is_kernel && self.resolve(module, name) == Some(Symbol::Function(index))
        })
    }

    pub(crate) fn file(&self, module: usize) -> File<'a> {
        self.modules[module].file
    }

    pub(crate) fn variable_error(&self, index: usize, message: impl std::fmt::Display) -> Failure {
        let variable = &self.variables[index];
        self.file(variable.module).error(variable.span.start, message)
    }

    /// The definition that a name has in a module.
    pub(crate) fn resolve(&self, module: usize, name: &str) -> Option<Symbol> {
        let declaration = self.modules[module].declarations.get(name)?;
        match declaration.linkage {
            Linkage::Internal => declaration.definition,
            _ => self.exported.get(name).map(|&(_, symbol)| symbol),
        }
    }

    fn link(&mut self) -> Result<(), Failure> {
        let strength = |(linkage, symbol)| match (linkage, symbol) {
            (Linkage::Common, Symbol::Variable(index)) => (linkage, self.variables[index].size),
            _ => (linkage, None),
        };
        for module in &self.modules {
            for (&name, declaration) in &module.declarations {
                let Some(symbol) = declaration.definition.filter(|_| declaration.linkage != Linkage::Internal) else {
                    continue;
                };
                let new = (declaration.linkage, symbol);
                let old = self.exported.entry(name).or_insert(new);
                if *old != new && old.0 == Linkage::Visible && new.0 == Linkage::Visible {
                    return Err(module.file.error(declaration.at, format_args!("another module defines {name} too")));
                } else if strength(new) > strength(*old) {
                    *old = new;
                }
            }
        }
        Ok(())
    }

    fn allocate(&mut self, index: usize, memory: &mut Memory) -> Result<(), Cause> {
        let Variable { name, space, size, align, .. } = self.variables[index];
        let (name, size) = (format!("variable {name}"), size.unwrap_or(0));
        self.addresses.push(match space {
            Space::Global => memory.allocate_for_program(name, size, align, true)?,
            Space::Const => self.constants.allocate(name, size, align)?,
            _ => 0,
        });
        Ok(())
    }

    fn initialize(&mut self, index: usize, memory: &mut Memory) -> Result<(), Cause> {
        let mut bytes = std::mem::take(&mut self.variables[index].bytes);
        let variable = &self.variables[index];
        for relocation in &variable.relocations {
            let address = match self.resolve(variable.module, relocation.name) {
                // It is an error only for a kernel that reaches this variable.
                None => continue,
                Some(Symbol::Function(target)) => function_address(target),
                Some(Symbol::Variable(target)) => match self.variables[target].space {
                    space @ (Space::Global | Space::Const) => {
                        self.addresses[target] + if relocation.generic { space.window() } else { 0 }
                    }
                    _ => fault!("the address of {} cannot be in an initialiser", relocation.name),
                },
            };
            let value = (address.wrapping_add(relocation.addend) >> relocation.shift).to_le_bytes();
            bytes[relocation.offset..][..relocation.size].copy_from_slice(&value[..relocation.size]);
        }
        match variable.space {
            Space::Global => memory.initialize(self.addresses[index], &bytes),
            Space::Const => self.constants.initialize(self.addresses[index], &bytes),
            _ => Ok(()),
        }
    }
}
