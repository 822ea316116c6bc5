//! LLVM 23 and 24 state an AMD processor and its modes in new places. LLVM 22 has them in each function's `target-cpu`
//! and `target-features`.

use warpwave_ir::{Attribute, GlobalKind, Module};

/// Module flags that turn a feature on or off. Without its flag, code must suit both.
const MODE_FLAGS: [(&str, &str); 2] = [("amdgpu.sramecc", "sramecc"), ("amdgpu.xnack", "xnack")];
const SPLIT_GROUPS: &str = "amdgpu-tg-split";

pub(super) fn move_to_attributes(module: &mut Module) {
    let processor = take_processor(&mut module.triple);
    let mode = |(flag, feature)| {
        let sign = if module.metadata_number(module.flag(flag)?)? == 0 { '-' } else { '+' };
        Some(format!("{sign}{feature}"))
    };
    let modes: Vec<String> = MODE_FLAGS.into_iter().filter_map(mode).collect();
    for id in module.globals.keys() {
        let Some(info) = module[id].function().filter(|info| info.defined) else { continue };
        let old = &module[info.attributes];
        let splits_groups = old.function.text(SPLIT_GROUPS).is_some();
        if processor.is_none() && modes.is_empty() && !splits_groups {
            continue;
        }
        let mut new = old.clone();
        if let Some(processor) = processor.as_ref().filter(|_| old.function.text("target-cpu").is_none()) {
            new.function.set(Attribute::Text("target-cpu".to_owned(), processor.clone()));
        }
        let mut features: Vec<_> =
            old.function.text("target-features").unwrap_or_default().split_terminator(',').collect();
        for feature in modes.iter().map(String::as_str).chain(splits_groups.then_some("+tgsplit")) {
            if !features.contains(&feature) {
                features.push(feature);
            }
        }
        if !features.is_empty() {
            new.function.set(Attribute::Text("target-features".to_owned(), features.join(",")));
        }
        let attributes = module.intern_attributes(new);
        if let GlobalKind::Function(info) = &mut module.globals[id].kind {
            info.attributes = attributes;
        }
    }
}

/// Makes `amdgpu9.42-amd-amdhsa` into `amdgcn-amd-amdhsa` and `gfx942`. A shorter version stands for a family.
fn take_processor(triple: &mut String) -> Option<String> {
    let architecture = triple.split('-').next()?;
    let version = architecture.strip_prefix("amdgpu")?;
    let processor = match version.split_once('.') {
        _ if version.is_empty() => None,
        Some((major, rest)) if rest.len() > 1 => Some(format!("gfx{major}{rest}")),
        _ => Some(format!("gfx{}-generic", version.replace('.', "-"))),
    };
    triple.replace_range(..architecture.len(), "amdgcn");
    processor
}
