//! The linker: gives a module's undefined symbols their definitions from libraries, and those what they need in turn.
//!
//! It works on verified modules in source form that share a data layout. Whatever it brings in is internal. A
//! definition in the module wins over a library's, and an earlier library's over a later one's. Libraries may need each
//! other, so they are asked in turn until none has a name left that it has not been asked for.

mod import;
mod symbols;

use rustc_hash::FxHashMap;
use warpwave_ir::{Error, Global, GlobalId, Linkage, Module};

use import::Importer;
use symbols::Symbols;

/// Links `library_count` libraries into `module`, and returns the symbols that they defined.
///
/// `read(index, wanted)` gives a library with at least the bodies that `wanted` reaches. An error comes with the
/// index of the library that it concerns.
pub fn link(
    module: &mut Module,
    library_count: usize,
    mut read: impl FnMut(usize, &[&str]) -> Result<Module, Error>,
) -> Result<Vec<GlobalId>, (usize, Error)> {
    let mut symbols = Symbols::new(module, library_count);
    // For each library, how many of the module's symbols it has been asked about.
    let mut asked = vec![0; library_count];
    while let Some(index) = asked.iter().position(|&count| count < module.globals.len()) {
        let needed: Vec<GlobalId> =
            module.globals.keys().skip(asked[index]).filter(|&id| is_needed(module, id)).collect();
        if !needed.is_empty() {
            let wanted: Vec<&str> = needed.iter().map(|&id| module[id].name.as_str()).collect();
            let library = read(index, &wanted).map_err(|error| (index, error))?;
            Importer::new(module, &mut symbols, &library, index).import(&needed).map_err(|error| (index, error))?;
        }
        asked[index] = module.globals.len();
    }
    Ok(symbols.defined)
}

/// Brings in all that another module defines, with the linkage that it has. A strong definition wins over a weak one,
/// and of two weak ones the first.
pub fn merge(module: &mut Module, other: &Module) -> Result<(), Error> {
    let is_shared = |global: &Global| !global.linkage.is_local() && !symbols::is_undefined(global);
    let defined = module.globals.iter().filter(|(_, global)| is_shared(global));
    let defined: FxHashMap<String, GlobalId> = defined.map(|(id, global)| (global.name.clone(), id)).collect();
    // These lists only keep symbols, and all that can be named from outside are kept.
    let is_list_of_used = |global: &Global| matches!(global.name.as_str(), "llvm.used" | "llvm.compiler.used");
    let is_root = |global: &Global| is_shared(global) && !is_list_of_used(global) || global.is_kernel();
    let roots: Vec<GlobalId> = other.globals.keys().filter(|&id| is_root(&other[id])).collect();
    for global in roots.iter().map(|&id| &other[id]).filter(|global| is_shared(global)) {
        let Some(&own) = defined.get(&global.name) else { continue };
        match (module[own].linkage, global.linkage) {
            (Linkage::External, Linkage::External) | (Linkage::Appending, _) | (_, Linkage::Appending) => {
                return Err(Error::new(format!("@{} is defined in two modules", global.name)).at_origin(global.origin));
            }
            (_, Linkage::External) => module.globals[own].linkage = Linkage::AvailableExternally,
            _ => {}
        }
    }
    let mut symbols = Symbols::new(module, 1);
    Importer::new(module, &mut symbols, other, 0).import_whole(&roots)
}

fn is_needed(module: &Module, id: GlobalId) -> bool {
    symbols::is_undefined(&module[id]) && !module[id].is_intrinsic() && !module[id].name.is_empty()
}
