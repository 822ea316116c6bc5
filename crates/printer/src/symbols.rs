//! The module's outline, and its symbols up to a function's body.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{
    AttributeList, ConstId, Function, Global, GlobalId, GlobalKind, Linkage, Module, Type, Variable, Visibility,
};

use crate::Printer;
use crate::body::Body;
use crate::debug::DebugNode;
use crate::metadata::Node;
use crate::numbering::Numbering;
use crate::respell::Respeller;
use crate::spelling::{convention, identifier, quoted};

/// Variables, then aliases, then functions.
fn in_printed_order(module: &Module) -> Vec<GlobalId> {
    let mut ids: Vec<_> = module.globals.keys().filter(|&id| !module[id].is_dropped).collect();
    ids.sort_by_key(|&id| match module[id].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::Function(_) => 2,
    });
    ids
}

pub fn number_unnamed(module: &Module) -> SecondaryMap<GlobalId, u32> {
    let mut numbers = SecondaryMap::new();
    let unnamed = in_printed_order(module).into_iter().filter(|&id| module[id].name.is_empty());
    unnamed.zip(0..).for_each(|(id, number)| numbers[id] = number);
    numbers
}

impl Printer<'_> {
    pub fn whole_module(&mut self) {
        let order = in_printed_order(self.module);
        // The types come first in the text, but only the rest tells which are used.
        let rest = self.capture(|this| {
            this.symbols(&order);
            this.paragraph(Self::intrinsic_declarations);
            this.paragraph(Self::attribute_group_definitions);
            this.paragraph(Self::named_metadata);
            this.paragraph(Self::node_definitions);
        });
        self.header();
        self.paragraph(Self::type_definitions);
        self.paragraph(|this| this.comdats(&order));
        self.paragraph(|this| this.text(&rest));
    }

    fn header(&mut self) {
        let module = self.module;
        let entries = [
            ("source_filename", module.source_filename.as_str()),
            ("target datalayout", module.types.data_layout().text()),
            ("target triple", &module.triple),
        ];
        for (key, value) in entries.into_iter().filter(|entry| !entry.1.is_empty()) {
            put!(self, "{key} = {}\n", quoted(value));
        }
        for line in module.asm.split_terminator('\n') {
            put!(self, "module asm {}\n", quoted(line));
        }
    }

    fn comdats(&mut self, order: &[GlobalId]) {
        let mut comdats = Numbering::default();
        for global in order.iter().map(|&id| &self.module[id]).filter(|global| !global.is_declaration()) {
            if let Some(comdat) = &global.comdat {
                comdats.number((&comdat.name, comdat.kind));
            }
        }
        for (name, kind) in comdats.into_items() {
            put!(self, "${} = comdat {}\n", identifier(name), kind.keyword());
        }
    }

    fn symbols(&mut self, order: &[GlobalId]) {
        let module = self.module;
        let respeller = Respeller::new(module);
        for &id in order {
            match (&module[id].kind, &module.bodies[id]) {
                (GlobalKind::Variable(variable), _) => self.variable(id, variable),
                (GlobalKind::Alias(target), _) => self.alias(id, *target),
                (_, Some(function)) => self.paragraph(|this| this.definition(id, &respeller.respell(function))),
                (_, None) => self.paragraph(|this| this.declaration(id)),
            }
        }
    }

    pub fn symbol(&mut self, id: GlobalId) {
        match self.module[id].name.as_str() {
            "" => put!(self, "@{}", self.symbol_numbers[id]),
            name => put!(self, "@{}", identifier(name)),
        }
    }

    fn linkage(&mut self, global: &Global) {
        let external_variable = global.variable().is_some() && global.is_declaration();
        if global.linkage != Linkage::External || external_variable {
            put!(self, " {}", global.linkage.keyword());
        }
        let has_visibility = global.visibility != Visibility::Default;
        let implied = global.linkage.is_local() || has_visibility && global.linkage != Linkage::ExternWeak;
        self.text_if(global.dso_local && !implied, " dso_local");
        if has_visibility && !global.linkage.is_local() {
            put!(self, " {}", global.visibility.keyword());
        }
    }

    fn unnamed_addr(&mut self, global: &Global) {
        if let Some(unnamed_addr) = global.unnamed_addr {
            put!(self, " {}", unnamed_addr.keyword());
        }
    }

    pub fn space_unless(&mut self, space: u32, default: u32) {
        if space != default {
            put!(self, " addrspace({space})");
        }
    }

    /// Prints `separator` before each of the section, the comdat and the alignment.
    fn placement(&mut self, global: &Global, separator: &str) {
        if let Some(section) = &global.section {
            put!(self, "{separator}section {}", quoted(section));
        }
        match global.comdat.as_ref().filter(|_| !global.is_declaration()) {
            Some(comdat) if comdat.name == global.name => put!(self, "{separator}comdat"),
            Some(comdat) => put!(self, "{separator}comdat(${})", identifier(&comdat.name)),
            None => {}
        }
        if let Some(align) = global.align {
            put!(self, "{separator}align {}", align.bytes());
        }
    }

    fn variable(&mut self, id: GlobalId, variable: &Variable) {
        let global = &self.module[id];
        self.symbol(id);
        self.text(" =");
        self.linkage(global);
        self.text_if(variable.thread_local, " thread_local");
        self.unnamed_addr(global);
        self.space_unless(global.space, 0);
        self.text_if(variable.externally_initialized, " externally_initialized");
        self.text(if variable.constant { " constant " } else { " global " });
        match variable.initializer {
            Some(initializer) => self.typed_constant(initializer),
            None => self.ty(global.value_type),
        }
        self.placement(global, ", ");
        self.attachments(global.metadata, ", ");
        self.attribute_group(&self.module[variable.attributes].function);
        self.text("\n");
    }

    fn alias(&mut self, id: GlobalId, target: ConstId) {
        let global = &self.module[id];
        self.symbol(id);
        self.text(" =");
        self.linkage(global);
        self.unnamed_addr(global);
        self.text(" alias ");
        self.ty(global.value_type);
        self.text(", ");
        self.typed_constant(target);
        self.text("\n");
    }

    fn declaration(&mut self, id: GlobalId) {
        self.text("declare");
        self.attachments(self.module[id].metadata, " ");
        self.prototype(id, None);
        self.text("\n");
    }

    pub fn definition(&mut self, id: GlobalId, function: &Function) {
        let global = &self.module[id];
        let body = Body::new(function, self.debug.subprogram(self.module, id));
        self.text("define");
        self.prototype(id, Some(function));
        if let Some(personality) = global.function().and_then(|info| info.personality) {
            self.text(" personality ");
            self.typed_constant(personality);
        }
        if let Some(subprogram) = body.subprogram {
            self.text(" !dbg ");
            self.node(Node::Debug(DebugNode::Scope(subprogram)));
        }
        self.attachments(global.metadata, " ");
        self.blocks(&body);
    }

    fn prototype(&mut self, id: GlobalId, function: Option<&Function>) {
        let module = self.module;
        let (global, attributes) = (&module[id], module.function_attributes(id));
        let (result, declared, variadic) =
            module.types.signature(global.value_type).unwrap_or((Type::VOID, &[], false));
        self.linkage(global);
        put!(self, "{}", convention(global.function().map(|info| info.conv).unwrap_or_default()));
        self.attributes(&attributes.result);
        self.text(" ");
        self.ty(result);
        self.text(" ");
        self.symbol(id);
        self.text("(");
        let params =
            function.map_or(declared.to_vec(), |body| body.params.iter().map(|&param| body.ty(param)).collect());
        // The parts of legal form do not line up with the attributes.
        let none = AttributeList::default();
        let param_attributes = if params.len() == declared.len() { attributes } else { &none };
        self.list(params.iter().enumerate(), |this, (index, &ty)| {
            this.ty(ty);
            this.attributes(param_attributes.param(index));
            if function.is_some() {
                put!(this, " %{index}");
            }
        });
        self.close_parameters(params.len(), variadic);
        self.unnamed_addr(global);
        self.space_unless(global.space, module.types.data_layout().program_space);
        self.attribute_group(&attributes.function);
        self.placement(global, " ");
    }
}
