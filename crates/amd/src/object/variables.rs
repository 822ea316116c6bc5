//! Puts variables in their sections. Those in LDS have no bytes and no symbol: their addresses are numbers in the code.

use warpwave_amd_select::space;
use warpwave_code_object::write::{Content, Relocation};
use warpwave_code_object::{RelocationKind, SymbolKind};
use warpwave_ir::{Global, GlobalId, Result, Variable, bail};
use warpwave_lower::Image as InitialValue;

use super::{Form, Image, checked_align};

/// A larger constant that is all zeros is not worth its room in the file.
const MAX_CONSTANT_ZEROS: u64 = 1 << 20;
/// Virtual addresses have 48 bits.
const MAX_MEMORY_BYTES: u64 = 1 << 47;

impl Image<'_> {
    pub(super) fn add_variables(&mut self) -> Result<()> {
        let (mut in_file, mut in_memory) = (0u64, 0u64);
        for (id, global) in &self.unit.module.globals {
            let is_directive = global.name.starts_with("llvm.") || global.section.as_deref() == Some("llvm.metadata");
            if let Some(variable) = global.variable().filter(|_| !is_directive && !is_on_chip(global)) {
                self.add_variable(id, variable, &mut in_file, &mut in_memory).map_err(global.blame())?;
            }
        }
        Ok(())
    }

    /// The last two count the bytes of all variables so far.
    fn add_variable(
        &mut self,
        id: GlobalId,
        variable: &Variable,
        in_file: &mut u64,
        in_memory: &mut u64,
    ) -> Result<()> {
        let (module, global) = (self.unit.module, &self.unit.module[id]);
        let Some(initializer) = variable.initializer else { return Ok(()) };
        if variable.thread_local {
            bail!("AMD GPUs have no thread-local storage");
        }
        let (value, size) = (InitialValue::new(module, initializer, null)?, module.types.size(global.value_type));
        let align = checked_align(Some(global.align.unwrap_or_default().max(module.types.align(global.value_type))))?;
        let (name, content) = home(global, variable, &value, size);
        let (total, limit) =
            if content == Content::Zeros { (in_memory, MAX_MEMORY_BYTES) } else { (in_file, InitialValue::MAX_BYTES) };
        *total = total.saturating_add(size).saturating_add(align);
        if *total > limit {
            bail!("the module's variables need {total} bytes, and the limit is {limit}");
        }

        let (section, symbol) = (self.section(name, content)?, self.symbol(id));
        // Even an empty variable has an address of its own.
        let start = self.add_piece(section, Form::Data, align, &value.bytes, size.max(1));
        self.name_piece(symbol, SymbolKind::Object, size);
        for address in value.addresses {
            let Some(target) = address.value.symbol else { continue };
            let kind = match address.size {
                _ if is_on_chip(&module[target]) => {
                    bail!("an initial value cannot hold the address of `{}`, which is in LDS", module[target].name)
                }
                4 => RelocationKind::Abs32,
                8.. => RelocationKind::Abs64,
                bytes => bail!("an initial value cannot hold {bytes} bytes of an address"),
            };
            let (offset, symbol) = (start + address.offset as u64, self.symbol(target));
            let relocation = Relocation { offset, kind, symbol, addend: address.value.offset };
            self.object.sections[section].relocations.push(relocation);
        }
        Ok(())
    }
}

fn is_on_chip(global: &Global) -> bool {
    matches!(global.space, space::LDS | space::REGION)
}

fn null(space: u32) -> i64 {
    -i64::from(matches!(space, space::LDS | space::REGION | space::PRIVATE))
}

/// What holds addresses is writable, since the loader fills them in.
fn home<'a>(global: &'a Global, variable: &Variable, value: &InitialValue, size: u64) -> (&'a str, Content) {
    let is_constant = variable.constant && !variable.externally_initialized;
    let (is_zero, is_fixed) = (value.bytes.is_empty(), is_constant && value.addresses.is_empty());
    match global.section.as_deref() {
        Some(name) if is_zero && (name == ".bss" || name.starts_with(".bss.")) => (name, Content::Zeros),
        Some(name) => {
            (name, if is_fixed && !name.starts_with(".data") { Content::ReadOnly } else { Content::Writable })
        }
        None if is_zero && (!is_constant || size > MAX_CONSTANT_ZEROS) => (".bss", Content::Zeros),
        None if is_fixed => (".rodata", Content::ReadOnly),
        None => (if is_constant { ".data.rel.ro" } else { ".data" }, Content::Writable),
    }
}
