//! Types, and the definitions of the named ones.

use rustc_hash::FxHashSet;
use warpwave_ir::{Compound, Type};

use crate::Printer;
use crate::spelling::identifier;

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) {
        match self.module.types.compound(ty) {
            None => put!(self, "{ty:?}"),
            Some(Compound::Struct { name: Some(name), .. } | Compound::Opaque { name }) => {
                self.named_types.number(ty);
                put!(self, "%{}", identifier(name));
            }
            Some(compound) => self.structure(compound),
        }
    }

    fn structure(&mut self, compound: &Compound) {
        match compound {
            Compound::Opaque { .. } => self.text("opaque"),
            Compound::Array { element, len } => {
                put!(self, "[{len} x ");
                self.ty(*element);
                self.text("]");
            }
            Compound::Struct { fields, packed, .. } => {
                let (open, close) = struct_brackets(*packed, fields.is_empty());
                self.text(open);
                self.list(fields.iter().copied(), Self::ty);
                self.text(close);
            }
            Compound::Function { result, params, variadic } => {
                self.ty(*result);
                self.text(" (");
                self.list(params.iter().copied(), Self::ty);
                self.close_parameters(params.len(), *variadic);
            }
        }
    }

    pub fn close_parameters(&mut self, count: usize, variadic: bool) {
        self.text_if(variadic, if count == 0 { "..." } else { ", ..." });
        self.text(")");
    }

    /// Defines the named types that have appeared, each after those that it contains.
    pub fn type_definitions(&mut self) {
        let mut visited = FxHashSet::default();
        for ty in std::mem::take(&mut self.named_types).into_items() {
            self.define_types_in(ty, &mut visited);
        }
    }

    fn define_types_in(&mut self, ty: Type, visited: &mut FxHashSet<Type>) {
        let Some(compound) = self.module.types.compound(ty).filter(|_| visited.insert(ty)) else { return };
        match compound {
            Compound::Array { element, .. } => self.define_types_in(*element, visited),
            Compound::Struct { fields, .. } => fields.iter().for_each(|&field| self.define_types_in(field, visited)),
            Compound::Opaque { .. } | Compound::Function { .. } => {}
        }
        if let Compound::Struct { name: Some(name), .. } | Compound::Opaque { name } = compound {
            put!(self, "%{} = type ", identifier(name));
            self.structure(compound);
            self.text("\n");
        }
    }
}

pub fn struct_brackets(packed: bool, empty: bool) -> (&'static str, &'static str) {
    match (packed, empty) {
        (false, false) => ("{ ", " }"),
        (false, true) => ("{", "}"),
        (true, false) => ("<{ ", " }>"),
        (true, true) => ("<{", "}>"),
    }
}
