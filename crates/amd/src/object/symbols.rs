//! The symbols of a code object: their names, who can see them, and what is wrong when one cannot be linked.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_code_object::write::{self, Binding, LinkError, Symbol};
use warpwave_code_object::{RelocationKind, SymbolKind};
use warpwave_ir::{Error, GlobalId, GlobalKind, Linkage, Result, Visibility, name};
use warpwave_lower::LinkTimeValue;

use super::Image;

/// A symbol is made when it is first defined or used.
#[derive(Default)]
pub(super) struct Symbols<'a> {
    of_globals: SecondaryMap<GlobalId, Option<usize>>,
    /// Those that only assembly text names.
    of_names: FxHashMap<String, usize>,
    /// Made when it is first needed.
    globals_by_name: Option<FxHashMap<&'a str, GlobalId>>,
    /// How many symbols have been numbered for lack of a name.
    unnamed: usize,
}

impl Image<'_> {
    pub fn add_symbol(&mut self, symbol: Symbol) -> usize {
        self.object.symbols.push(symbol);
        self.object.symbols.len() - 1
    }

    pub fn symbol(&mut self, id: GlobalId) -> usize {
        if let Some(known) = self.symbols.of_globals[id] {
            return known;
        }
        let global = &self.unit.module[id];
        // A first byte of 1 tells code generators to take the rest as it is.
        let name = match global.name.strip_prefix('\x01').unwrap_or(&global.name) {
            "" => {
                self.symbols.unnamed += 1;
                format!("__unnamed_{}", self.symbols.unnamed).into_bytes()
            }
            name => name::to_bytes(name).into_owned(),
        };
        let binding = match global.linkage {
            Linkage::External | Linkage::Appending => Binding::Global,
            Linkage::Internal | Linkage::Private => Binding::Local,
            _ => Binding::Weak,
        };
        let visibility = match global.visibility {
            Visibility::Default => write::Visibility::Default,
            Visibility::Hidden => write::Visibility::Hidden,
            Visibility::Protected => write::Visibility::Protected,
        };
        let symbol = self.add_symbol(Symbol { binding, visibility, ..Symbol::undefined(name) });
        *self.symbols.of_globals[id].insert(symbol)
    }

    pub fn global_named(&mut self, name: &str) -> Option<GlobalId> {
        let globals = &self.unit.module.globals;
        let all = || globals.iter().map(|(id, global)| (global.name.as_str(), id)).collect();
        self.symbols.globals_by_name.get_or_insert_with(all).get(name).copied()
    }

    pub(super) fn named_symbol(&mut self, name: &str) -> usize {
        if let Some(id) = self.global_named(name) {
            return self.symbol(id);
        }
        let next = self.object.symbols.len();
        let symbol = *self.symbols.of_names.entry(name.to_owned()).or_insert(next);
        if symbol == next { self.add_symbol(Symbol::undefined(name.into())) } else { symbol }
    }

    pub(super) fn add_aliases(&mut self) -> Result<()> {
        let module = self.unit.module;
        for (id, global) in module.globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Alias(_))) {
            let value = LinkTimeValue::of_symbol(module, id).map_err(global.blame())?;
            let base = value.symbol.and_then(|base| self.symbols.of_globals[base]);
            let Some(base) = base.map(|base| self.object.symbols[base].clone()) else { continue };
            let size = if base.kind == SymbolKind::Function { base.size } else { module.types.size(global.value_type) };
            let symbol = self.symbol(id);
            let own = &mut self.object.symbols[symbol];
            (own.section, own.kind, own.size) = (base.section, base.kind, size);
            own.offset = base.offset.wrapping_add_signed(value.offset);
        }
        Ok(())
    }

    /// A linker refuses the distance to a symbol that the loader may replace. Code asks for that when the module
    /// promises that it will not, so it gets a local symbol for the same place.
    pub(super) fn bind_direct_references(&mut self) {
        let (symbols, mut stand_ins) = (&mut self.object.symbols, FxHashMap::default());
        for relocation in self.object.sections.iter_mut().flat_map(|section| &mut section.relocations) {
            let is_direct = matches!(relocation.kind, RelocationKind::Rel32Low | RelocationKind::Rel32High);
            let own = &symbols[relocation.symbol];
            if is_direct && own.is_preemptible() && own.section.is_some() {
                let name = [&own.name, &b"$local"[..]].concat();
                let local = Symbol { name, binding: Binding::Local, kind: SymbolKind::Other, size: 0, ..*own };
                relocation.symbol = *stand_ins.entry(relocation.symbol).or_insert_with(|| {
                    symbols.push(local);
                    symbols.len() - 1
                });
            }
        }
    }

    pub fn link(&self) -> Result<Vec<u8>> {
        self.object.to_linked().map_err(|error| self.explain(error))
    }

    fn explain(&self, LinkError { section, relocation, is_undefined }: LinkError) -> Error {
        let name = String::from_utf8_lossy(&self.object.symbols[relocation.symbol].name);
        let piece =
            self.pieces.iter().find(|piece| piece.section == section && piece.bytes.contains(&relocation.offset));
        let user = piece.and_then(|piece| piece.symbol);
        let user = self.symbols.of_globals.iter().find(|&(_, &symbol)| symbol.is_some() && symbol == user);
        let user = user.map(|(id, _)| &self.unit.module[id]);
        let who = user.map_or("the module's assembly".to_owned(), |user| format!("`{}`", user.name));
        let error = Error::new(if is_undefined {
            format!("{who} uses `{name}`, which is undefined; --link adds a library, and -filetype=obj leaves it open")
        } else {
            format!("{who} holds a part of the address of `{name}`, and the loader can supply only whole ones")
        });
        user.into_iter().fold(error, |error, user| user.blame()(error))
    }
}
