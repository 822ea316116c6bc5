//! Internal to warpwave: readers of LLVM text and bitcode.
//!
//! Either reader builds the IR as its input spells it. The upgrades then rewrite the spellings of other LLVM versions,
//! and of libNVVM, into those of LLVM 22.

mod bitcode;
mod normal;
mod text;
mod upgrade;

use warpwave_ir::{DataLayout, Global, Module, Result, bail};

/// Of one input. Ids and positions have 32 bits.
pub const MAX_BYTES: u64 = 1 << 30;

/// Replacements for what the module says about its target. They apply before anything is laid out.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReadOptions<'a> {
    pub triple: Option<&'a str>,
    pub data_layout: Option<&'a str>,
}

impl ReadOptions<'_> {
    /// Gives `module` its triple and data layout. The arguments are the input's own, and empty where it has none.
    fn apply(&self, module: &mut Module, triple: &str, data_layout: &str) -> Result<()> {
        module.triple = self.triple.unwrap_or(triple).to_owned();
        let data_layout = match self.data_layout.unwrap_or(data_layout) {
            "" => default_data_layout(&module.triple),
            written => written,
        };
        module.types.set_data_layout(DataLayout::parse(data_layout)?);
        Ok(())
    }
}

fn default_data_layout(triple: &str) -> &'static str {
    match triple.split('-').next() {
        Some("nvptx64") => DataLayout::NVPTX64,
        Some("nvptx") => "e-p:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
        Some(architecture) if architecture == "amdgcn" || architecture.starts_with("amdgpu") => DataLayout::AMDGCN,
        _ => "",
    }
}

/// Whether the bytes begin as bitcode does, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(bitcode::MAGIC) || bytes.starts_with(bitcode::WRAPPER_MAGIC)
}

/// Reads a module from text or bitcode.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Module> {
    read_wanted(bytes, options, None)
}

/// Reads a library. What the `wanted` symbols do not reach may be left out. Whatever is wanted, a symbol has one id.
pub fn read_library(bytes: &[u8], options: &ReadOptions, wanted: &[&str]) -> Result<Module> {
    read_wanted(bytes, options, Some(wanted))
}

fn read_wanted(bytes: &[u8], options: &ReadOptions, wanted: Option<&[&str]>) -> Result<Module> {
    if bytes.len() as u64 > MAX_BYTES {
        bail!("the input has more than {MAX_BYTES} bytes");
    }
    let (mut module, seen) =
        if is_bitcode(bytes) { bitcode::read(bytes, options, wanted)? } else { text::read(bytes, options)? };
    let replaced = upgrade::upgrade(&mut module, seen)?;
    match wanted {
        // The linker may come back for more, and knows a library's local symbols by their ids.
        Some(_) => replaced.iter().for_each(|id| module.globals[id] = Global::vacant(module[id].space)),
        None if replaced.is_empty() => {}
        None => module.retain_globals(|id| !replaced.contains(id)),
    }
    Ok(module)
}
