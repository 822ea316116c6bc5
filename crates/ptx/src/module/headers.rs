//! What stands before a function's body: its linkage, its parameters and its directives.

use std::fmt::Write;

use warpwave_ir::{AttributeKind, AttributeSet, GlobalId, Result, bail};

use super::{Text, linkage_directive};
use crate::convention::Signature;
use crate::unit::Unit;

/// The most bytes of parameters that a kernel may have before PTX 8.1.
const SMALL_PARAMETER_SPACE: u64 = 4352;

const LAUNCH_BOUNDS: [(&str, &str); 4] = [
    ("nvvm.reqntid", ".reqntid"),
    ("nvvm.maxntid", ".maxntid"),
    ("nvvm.minctasm", ".minnctapersm"),
    ("nvvm.maxnreg", ".maxnreg"),
];

/// Declares `function` under the name and linkage of `symbol`, which is the function itself or an alias of it.
pub fn declare(unit: &Unit, out: &mut Text, symbol: GlobalId, function: GlobalId) -> Result<Signature> {
    let signature = unit.signature(function)?;
    out.text.push_str(linkage_directive(&unit.module[symbol]));
    out.text.push_str(if signature.kernel { ".entry " } else { ".func " });
    signature.declare(&mut out.text, Some(&unit.names[symbol]));
    let never_returns = unit.module.function_attributes(function).function.has(AttributeKind::NoReturn);
    if never_returns && !signature.kernel && signature.result.size == 0 && unit.options.has(30, 64) {
        out.text.push_str("\n.noreturn");
    }
    Ok(signature)
}

/// Writes a definition as far as its opening brace.
pub fn open_definition(unit: &Unit, out: &mut Text, id: GlobalId) -> Result<()> {
    let signature = declare(unit, out, id, id)?;
    if signature.kernel {
        if signature.offsets().any(|(offset, slot)| offset + slot.size > SMALL_PARAMETER_SPACE) {
            out.require(unit.options, "a kernel with over 4352 bytes of parameters", 70, 81)?;
        }
        let attributes = &unit.module.function_attributes(id).function;
        for (key, name) in LAUNCH_BOUNDS {
            directive(out, name, &numbers(attributes, key)?);
        }
        if unit.options.has(90, 78) {
            cluster_directives(unit, out, attributes)?;
        }
    }
    out.text.push_str("\n{\n");
    Ok(())
}

fn cluster_directives(unit: &Unit, out: &mut Text, attributes: &AttributeSet) -> Result<()> {
    let shape = numbers(attributes, "nvvm.cluster_dim")?;
    let blocks_are_clusters = attributes.text("nvvm.blocksareclusters").is_some();
    if !shape.is_empty() && !blocks_are_clusters {
        out.text.push_str("\n.explicitcluster");
    }
    // Zeros leave the shape to the launch.
    if !shape.contains(&0) {
        directive(out, ".reqnctapercluster", &shape);
    }
    if blocks_are_clusters {
        if shape.is_empty() || attributes.text("nvvm.reqntid").is_none() {
            bail!("nvvm.blocksareclusters needs nvvm.reqntid and nvvm.cluster_dim");
        }
        out.require(unit.options, "nvvm.blocksareclusters", 90, 90)?;
        out.text.push_str("\n.blocksareclusters");
    }
    directive(out, ".maxclusterrank", &numbers(attributes, "nvvm.maxclusterrank")?);
    Ok(())
}

fn numbers(attributes: &AttributeSet, key: &str) -> Result<Vec<u32>> {
    let text = attributes.text(key).unwrap_or_default();
    match text.split_terminator(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<u32>>>() {
        Some(numbers) if numbers.len() <= 3 => Ok(numbers),
        _ => bail!("the attribute {key} must be one to three numbers, and is \"{text}\""),
    }
}

fn directive(out: &mut Text, name: &str, numbers: &[u32]) {
    for (index, number) in numbers.iter().enumerate() {
        _ = if index == 0 { write!(out.text, "\n{name} {number}") } else { write!(out.text, ", {number}") };
    }
}
