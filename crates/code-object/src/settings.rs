//! Lists what a graphics driver reads from a code object besides its code, field by field.

use std::collections::BTreeMap;

use rmpv::Value;

use crate::{CodeObject, SymbolKind};

/// The owner and the type of the note with PAL's list of registers.
pub const PAL_PAIRS_NOTE: (&[u8], u32) = (b"AMD", 12);
/// Mesa's list of registers.
pub const CONFIGURATION_SECTION: &str = ".AMDGPU.config";
pub const KERNEL_HEADER_BYTES: usize = 256;

impl CodeObject<'_> {
    /// By a path such as `amdpal.pipelines[0].registers[0x2e12]`. Numbers are in hexadecimal.
    pub fn driver_settings(&self) -> BTreeMap<String, String> {
        let mut settings = BTreeMap::new();
        self.metadata.documents.iter().for_each(|document| flatten(&mut settings, String::new(), document));
        let mut add = |path: String, value: u32| _ = settings.insert(path, format!("{value:#x}"));
        add("os_abi".to_owned(), self.os_abi.into());
        add("flags".to_owned(), self.flags);
        self.metadata.pal_pairs.iter().for_each(|&[register, value]| add(format!("registers[{register:#x}]"), value));
        for section in self.sections.iter().filter(|section| section.name == CONFIGURATION_SECTION) {
            for (index, [register, value]) in pairs(section.data).enumerate() {
                add(format!("config[{index:02}][{register:#x}]"), value);
            }
        }
        for symbol in self.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Kernel) {
            let words = self.bytes_from(symbol).unwrap_or_default().as_chunks().0.iter().take(KERNEL_HEADER_BYTES / 4);
            for (index, &word) in words.enumerate().filter(|word| word.1 != &[0; 4]) {
                add(format!("{}+{:03}", symbol.name, 4 * index), u32::from_le_bytes(word));
            }
        }
        settings
    }
}

pub(crate) fn pairs(bytes: &[u8]) -> impl Iterator<Item = [u32; 2]> {
    bytes.as_chunks().0.as_chunks().0.iter().map(|pair| pair.map(u32::from_le_bytes))
}

/// The reader of the metadata limits the depth.
fn flatten(settings: &mut BTreeMap<String, String>, path: String, value: &Value) {
    let text = |value: &Value| match (value.as_u64(), value.as_str()) {
        (Some(number), _) => format!("{number:#x}"),
        (_, text) => text.map_or_else(|| value.to_string(), str::to_owned),
    };
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| flatten(settings, format!("{path}[{index}]"), item));
        }
        Value::Map(entries) => {
            for (key, item) in entries {
                let is_field = key.as_str().is_some_and(|key| key.starts_with('.') || path.is_empty());
                flatten(
                    settings,
                    if is_field { path.clone() + &text(key) } else { format!("{path}[{}]", text(key)) },
                    item,
                );
            }
        }
        _ => _ = settings.insert(path, text(value)),
    }
}
