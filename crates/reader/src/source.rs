//! How debug scopes are reduced to the source map, whichever reader meets them.

use warpwave_ir::{Scope, ScopeId, SourceMap};

/// The scope of a lexical block inside `outer`. It has one of its own only if it lies in another file.
pub fn block_scope(source: &mut SourceMap, outer: ScopeId, file: String, directory: String) -> ScopeId {
    let function = source.scopes[outer].parent.unwrap_or(outer);
    let in_file = |&scope: &ScopeId| source.scopes[scope].file == file && source.scopes[scope].directory == directory;
    [outer, function].into_iter().find(in_file).unwrap_or_else(|| {
        source.scopes.push(Scope { file, directory, parent: Some(function), ..source.scopes[function].clone() })
    })
}
