//! Copies symbols from one library into the module, translating every id that they hold.
//!
//! Symbols and metadata may form cycles, so they get their new ids at once and their content from a work list.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{
    Attachments, Attribute, Attributes, Compound, ConstId, ConstantKind, Error, Function, Global, GlobalId, GlobalKind,
    Inst, Linkage, Loc, Location, Metadata, MetadataId, Module, Op, Origin, Result, Scope, ScopeId, Site, SyncScope,
    Type, Value, Visibility,
};

use super::symbols::{Symbols, is_undefined};
use crate::copy::Copies;

/// An entry of the library, and the entry of the module that is to get its content.
enum Pending {
    Global(GlobalId, GlobalId),
    Metadata(MetadataId, MetadataId),
    Scope(ScopeId, ScopeId),
}

pub(super) struct Importer<'a> {
    module: &'a mut Module,
    symbols: &'a mut Symbols,
    library: &'a Module,
    library_index: usize,
    keeps_linkage: bool,
    pending: Vec<Pending>,
    error: Option<Error>,
    globals: SecondaryMap<GlobalId, Option<GlobalId>>,
    constants: SecondaryMap<ConstId, Option<ConstId>>,
    nodes: SecondaryMap<MetadataId, Option<MetadataId>>,
    scopes: SecondaryMap<ScopeId, Option<ScopeId>>,
    types: FxHashMap<Type, Type>,
    attributes: FxHashMap<Attributes, Attributes>,
    locations: FxHashMap<Loc, Loc>,
    /// The module's named types.
    type_names: FxHashMap<String, Type>,
}

fn type_name(compound: &Compound) -> Option<&String> {
    match compound {
        Compound::Struct { name: Some(name), .. } | Compound::Opaque { name } => Some(name),
        _ => None,
    }
}

impl<'a> Importer<'a> {
    pub fn new(module: &'a mut Module, symbols: &'a mut Symbols, library: &'a Module, library_index: usize) -> Self {
        let named = module.types.iter().filter_map(|(ty, compound)| Some((type_name(compound)?.clone(), ty)));
        Self {
            type_names: named.collect(),
            module,
            symbols,
            library,
            library_index,
            keeps_linkage: false,
            pending: Vec::new(),
            error: None,
            globals: SecondaryMap::new(),
            constants: SecondaryMap::new(),
            nodes: SecondaryMap::new(),
            scopes: SecondaryMap::new(),
            types: FxHashMap::default(),
            attributes: FxHashMap::default(),
            locations: FxHashMap::from_iter([(Loc::NONE, Loc::NONE)]),
        }
    }

    /// Brings in those of the module's symbols `needed` that the library exports.
    pub fn import(mut self, needed: &[GlobalId]) -> Result<()> {
        let exported =
            self.library.globals.iter().filter(|(_, global)| !global.linkage.is_local() && !is_undefined(global));
        let exported: FxHashMap<&str, GlobalId> = exported.map(|(id, global)| (global.name.as_str(), id)).collect();
        for &id in needed {
            if let Some(&definition) = exported.get(self.module[id].name.as_str()) {
                self.global(definition);
            }
        }
        self.finish()
    }

    /// Brings in these symbols of the library as they are, and what is said of them elsewhere.
    pub fn import_whole(mut self, roots: &[GlobalId]) -> Result<()> {
        const ANNOTATIONS: &str = "nvvm.annotations";
        self.keeps_linkage = true;
        roots.iter().for_each(|&id| _ = self.global(id));
        let nodes: Vec<_> = self.library.metadata.named(ANNOTATIONS).iter().map(|&node| self.node(node)).collect();
        match self.module.metadata.named.iter_mut().find(|named| named.0 == ANNOTATIONS) {
            Some((_, own)) => own.extend(nodes),
            None => self.module.metadata.named.push((ANNOTATIONS.to_owned(), nodes)),
        }
        self.finish()
    }

    fn finish(mut self) -> Result<()> {
        if !self.pending.is_empty() && !self.module.asm.contains(&self.library.asm) {
            self.module.asm.push_str(&self.library.asm);
        }
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Global(old, new) => self.fill_global(old, new),
                Pending::Metadata(old, new) => self.fill_node(old, new),
                Pending::Scope(old, new) => self.fill_scope(old, new),
            }
        }
        self.error.map_or(Ok(()), Err)
    }

    fn global(&mut self, old: GlobalId) -> GlobalId {
        if let Some(known) = self.globals[old] {
            return known;
        }
        let global = &self.library[old];
        let (new, is_placeholder) = self.symbols.resolve(self.module, self.library_index, old, global);
        if self.module[new].space != global.space {
            let (name, ours, theirs) = (&global.name, self.module[new].space, global.space);
            let message = format!("@{name} is in address space {theirs} here, and in {ours} in the module");
            self.error.get_or_insert(Error::new(message).at_origin(global.origin));
        } else if is_placeholder || is_undefined(&self.module[new]) && !is_undefined(global) {
            self.pending.push(Pending::Global(old, new));
        }
        self.globals[old] = Some(new);
        new
    }

    fn fill_global(&mut self, old: GlobalId, new: GlobalId) {
        let original = &self.library[old];
        let mut global = Global { comdat: None, origin: Origin::NONE, ..original.clone() };
        global.value_type = self.ty(global.value_type);
        global.metadata = self.attachments(global.metadata);
        match &mut global.kind {
            GlobalKind::Function(info) => {
                info.attributes = self.attributes(info.attributes);
                info.personality = info.personality.map(|id| self.constant(id));
                info.scope = info.scope.map(|id| self.scope(id));
            }
            GlobalKind::Variable(variable) => {
                variable.attributes = self.attributes(variable.attributes);
                variable.initializer = variable.initializer.map(|id| self.constant(id));
            }
            GlobalKind::Alias(target) => *target = self.constant(*target),
        }
        if !is_undefined(original) && !self.keeps_linkage {
            if !global.linkage.is_local() {
                global.linkage = Linkage::Internal;
            }
            (global.visibility, global.dso_local) = (Visibility::Default, true);
            self.symbols.defined.push(new);
        }
        self.module.bodies[new] = self.library.bodies[old].as_deref().map(|body| Box::new(self.body(body)));
        global.name = std::mem::take(&mut self.module.globals[new].name);
        self.module.globals[new] = global;
    }

    fn body(&mut self, original: &Function) -> Function {
        let mut body = Function::with_capacity(original.value_count());
        let params: Vec<Value> =
            original.params.iter().map(|&param| body.add_param(self.ty(original.ty(param)))).collect();
        let entry = body.add_block();
        Copies::new(original, &params).copy_blocks(original, &mut body, entry, |inst| self.instruction(inst));
        body
    }

    fn instruction(&mut self, mut inst: Inst) -> Inst {
        inst.op = self.op(inst.op);
        inst.ty = self.ty(inst.ty);
        inst.site = Site { origin: Origin::NONE, loc: self.location(inst.site.loc) };
        inst.metadata = self.attachments(inst.metadata);
        inst
    }

    fn op(&mut self, mut op: Op) -> Op {
        match &mut op {
            Op::Global(id) => *id = self.global(*id),
            Op::Constant(id) => *id = self.constant(*id),
            Op::Asm(id) => *id = self.module.inline_asm.push(self.library.inline_asm[*id].clone()),
            Op::Metadata(id) => *id = self.node(*id),
            Op::Alloca(ty, _) | Op::Gep(ty) => *ty = self.ty(*ty),
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access, _) => {
                access.scope = self.sync_scope(access.scope);
            }
            Op::Fence(_, scope) => *scope = self.sync_scope(*scope),
            Op::Call(call) => {
                call.signature = self.ty(call.signature);
                call.attributes = self.attributes(call.attributes);
            }
            _ => {}
        }
        op
    }

    fn sync_scope(&mut self, old: SyncScope) -> SyncScope {
        self.module.intern_sync_scope(self.library.sync_scope_name(old)).unwrap_or_else(|| {
            self.error.get_or_insert(Error::new("there are too many synchronisation scopes"));
            SyncScope::SYSTEM
        })
    }

    fn ty(&mut self, old: Type) -> Type {
        let Some(compound) = self.library.types.compound(old) else { return old };
        if let Some(&known) = self.types.get(&old) {
            return known;
        }
        let mut compound = compound.clone();
        match &mut compound {
            Compound::Array { element, .. } => *element = self.ty(*element),
            Compound::Struct { fields, .. } => fields.iter_mut().for_each(|field| *field = self.ty(*field)),
            Compound::Function { result, params, .. } => {
                params.iter_mut().chain([result]).for_each(|member| *member = self.ty(*member));
            }
            Compound::Opaque { .. } => {}
        }
        let new = self.intern_type(compound);
        self.types.insert(old, new);
        new
    }

    /// A named type is the module's own if both name and content agree. If only the name does, it is renamed.
    fn intern_type(&mut self, mut compound: Compound) -> Type {
        while let Some(&namesake) = type_name(&compound).and_then(|name| self.type_names.get(name)) {
            if self.module.types.compound(namesake) == Some(&compound) {
                return namesake;
            }
            if let Compound::Struct { name: Some(name), .. } | Compound::Opaque { name } = &mut compound {
                name.push_str(".linked");
            }
        }
        let name = type_name(&compound).cloned();
        let ty = self.module.types.intern(compound);
        self.type_names.extend(name.map(|name| (name, ty)));
        ty
    }

    fn attributes(&mut self, old: Attributes) -> Attributes {
        if let Some(&known) = self.attributes.get(&old) {
            return known;
        }
        let mut list = self.library[old].clone();
        for attribute in list.params.iter_mut().chain([&mut list.function, &mut list.result]).flat_map(|set| &mut set.0)
        {
            if let Attribute::Typed(_, ty) = attribute {
                *ty = self.ty(*ty);
            }
        }
        let new = self.module.intern_attributes(list);
        self.attributes.insert(old, new);
        new
    }

    /// A constant waits on the stack until its operands are in the module, since they must come before it.
    fn constant(&mut self, root: ConstId) -> ConstId {
        let mut stack = Vec::new();
        loop {
            if let Some(known) = self.constants[root] {
                return known;
            }
            let old = stack.pop().unwrap_or(root);
            if self.constants[old].is_some() {
                continue;
            }
            let mut kind = self.library[old].kind.clone();
            if let ConstantKind::Aggregate(operands) | ConstantKind::Expr { operands, .. } = &mut kind {
                if operands.iter().any(|&operand| self.constants[operand].is_none()) {
                    stack.push(old);
                    stack.extend_from_slice(operands);
                    continue;
                }
                operands.iter_mut().for_each(|operand| *operand = self.constants[*operand].unwrap_or(*operand));
            }
            match &mut kind {
                ConstantKind::Global(id) => *id = self.global(*id),
                ConstantKind::Expr { op, .. } => *op = self.op(*op),
                _ => {}
            }
            let ty = self.ty(self.library[old].ty);
            self.constants[old] = Some(self.module.add_constant(ty, kind));
        }
    }

    fn attachments(&mut self, old: Attachments) -> Attachments {
        let table = &self.library.metadata;
        let translate = |&(kind, node)| (self.module.metadata.intern_kind(table.kind_name(kind)), self.node(node));
        let list: Vec<_> = table.attachments(old).iter().map(translate).collect();
        self.module.metadata.intern_attachments(&list)
    }

    fn node(&mut self, old: MetadataId) -> MetadataId {
        *self.nodes[old].get_or_insert_with(|| {
            let new = self.module.metadata.nodes.push(Metadata::Debug);
            self.pending.push(Pending::Metadata(old, new));
            new
        })
    }

    fn fill_node(&mut self, old: MetadataId, new: MetadataId) {
        let mut node = self.library.metadata.nodes[old].clone();
        match &mut node {
            Metadata::Constant(id) => *id = self.constant(*id),
            Metadata::Tuple { items, .. } => items.iter_mut().flatten().for_each(|item| *item = self.node(*item)),
            Metadata::Location(loc) => *loc = self.location(*loc),
            Metadata::String(_) | Metadata::Debug => {}
        }
        self.module.metadata.nodes[new] = node;
    }

    fn scope(&mut self, old: ScopeId) -> ScopeId {
        *self.scopes[old].get_or_insert_with(|| {
            let new = self.module.source.scopes.push(Scope::default());
            self.pending.push(Pending::Scope(old, new));
            new
        })
    }

    fn fill_scope(&mut self, old: ScopeId, new: ScopeId) {
        let scope = self.library.source.scopes[old].clone();
        self.module.source.scopes[new] = Scope { parent: scope.parent.map(|parent| self.scope(parent)), ..scope };
    }

    fn location(&mut self, mut old: Loc) -> Loc {
        let mut chain = Vec::new();
        while let Some(&location) = self.library.source.get(old).filter(|_| !self.locations.contains_key(&old)) {
            chain.push((old, location));
            old = location.inlined_at;
        }
        chain.into_iter().rfold(self.locations[&old], |inlined_at, (old, location)| {
            let scope = self.scope(location.scope);
            let new = self.module.source.add(Location { scope, inlined_at, ..location });
            self.locations.insert(old, new);
            new
        })
    }
}
