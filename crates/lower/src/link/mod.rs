//! The linker: gives a module's undefined symbols their definitions from libraries, and those what they need in turn.
//!
//! It works on verified modules in source form that share a data layout. Whatever it brings in is internal. A
//! definition in the module wins over a library's, and an earlier library's over a later one's. Libraries may need each
//! other, so they are asked in turn until none has a name left that it has not been asked for.

mod import;
mod symbols;

use warpwave_ir::{Error, GlobalId, Module};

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

fn is_needed(module: &Module, id: GlobalId) -> bool {
    symbols::is_undefined(&module[id]) && !module[id].is_intrinsic() && !module[id].name.is_empty()
}
