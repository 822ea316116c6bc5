//! Which of the module's symbols stands for each symbol of a library.

use rustc_hash::FxHashMap;
use warpwave_ir::{Global, GlobalId, Linkage, Module};

/// Another module is to define it. An `available_externally` body is only a preview of that definition.
pub(super) fn is_undefined(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

#[derive(Clone, Copy)]
struct Symbol {
    id: GlobalId,
    /// Other modules can name it. That stays so for a library's definitions, although they become internal.
    shared: bool,
}

pub(super) struct Symbols {
    by_name: FxHashMap<String, Symbol>,
    /// For each library, its local symbols that were brought in, so that a second visit does not duplicate them.
    locals: Vec<FxHashMap<GlobalId, GlobalId>>,
    renamed: usize,
    /// What the libraries have defined.
    pub defined: Vec<GlobalId>,
}

impl Symbols {
    pub fn new(module: &Module, library_count: usize) -> Self {
        let named = module.globals.iter().filter(|(_, global)| !global.name.is_empty());
        let entry =
            |(id, global): (_, &Global)| (global.name.clone(), Symbol { id, shared: !global.linkage.is_local() });
        let locals = vec![FxHashMap::default(); library_count];
        Self { by_name: named.map(entry).collect(), locals, renamed: 0, defined: Vec::new() }
    }

    /// The module's symbol for the symbol `id` of a library. If it is new, it is a placeholder with only a name and an
    /// address space, and `true` comes with it.
    pub fn resolve(&mut self, module: &mut Module, library: usize, id: GlobalId, global: &Global) -> (GlobalId, bool) {
        let shared = !global.linkage.is_local() && !global.name.is_empty();
        let mut name = global.name.clone();
        match self.by_name.get(&name).copied() {
            _ if !shared && let Some(&known) = self.locals[library].get(&id) => return (known, false),
            Some(holder) if shared && holder.shared => return (holder.id, false),
            // Of two symbols with one name, a local one gives way.
            Some(holder) if shared => {
                module.globals[holder.id].name = self.fresh_name(&name);
                self.by_name.insert(module[holder.id].name.clone(), holder);
            }
            Some(_) => name = self.fresh_name(&name),
            None => {}
        }
        let placeholder = Global { name: name.clone(), ..Global::vacant(global.space) };
        let new = module.globals.push(placeholder);
        if !name.is_empty() {
            self.by_name.insert(name, Symbol { id: new, shared });
        }
        if !shared {
            self.locals[library].insert(id, new);
        }
        (new, true)
    }

    fn fresh_name(&mut self, stem: &str) -> String {
        loop {
            self.renamed += 1;
            let name = format!("{stem}.{}", self.renamed);
            if !self.by_name.contains_key(&name) {
                return name;
            }
        }
    }
}
