//! Tells where each argument and result of each function lives.

use std::fmt::Write;

use warpwave_ir::{Module, Result};

use crate::address_taken::find_address_taken;
use crate::convention::{Shape, Signature, Slot};
use crate::images::find_images;
use crate::names::Names;

/// A paragraph for each function and kernel, with a line for each argument and for the result.
pub fn describe_abi(module: &Module) -> Result<String> {
    let (names, address_taken, images) = (Names::new(module), find_address_taken(module), find_images(module));
    let mut text = String::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.function().is_some()) {
        if global.is_intrinsic() {
            continue;
        }
        let signature = Signature::of_function(module, id, address_taken[id], &images).map_err(global.blame())?;
        let name = &names[id];
        _ = writeln!(text, "{} {name}", if signature.kernel { "kernel" } else { "function" });
        let fixed = module.types.signature(global.value_type).map_or(0, |(_, params, _)| params.len());
        for (index, (offset, slot)) in signature.offsets().enumerate() {
            let role = if index < fixed { format!("argument {index}") } else { "further arguments".to_owned() };
            describe(&mut text, module, &role, slot, &format!("{name}_param_{index}"));
            _ = if signature.kernel { writeln!(text, ", at offset {offset}") } else { writeln!(text) };
        }
        if signature.result.size > 0 {
            describe(&mut text, module, "result", &signature.result, "func_retval0");
            text.push('\n');
        }
    }
    Ok(text)
}

fn describe(text: &mut String, module: &Module, role: &str, slot: &Slot, name: &str) {
    _ = write!(text, "  {role}: {}{} ", if slot.by_value { "byval " } else { "" }, module.types.display(slot.ty));
    _ = if slot.size > 0 { write!(text, "in {}", slot.declaration(name)) } else { write!(text, "takes no space") };
    if let Shape::Untyped { signed: Some(signed) } = slot.shape {
        text.push_str(if signed { ", sign-extended" } else { ", zero-extended" });
    }
}
