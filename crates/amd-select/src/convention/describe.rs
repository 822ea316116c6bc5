//! Tells where each argument and result of each function lives.

use std::fmt::Write;

use warpwave_amd_isa::{File, Register};
use warpwave_ir::{GlobalId, Result, Types};

use super::assign::Argument;
use super::{Assignment, Extension, Piece, Place, is_entry};
use crate::{Input, Unit};

/// A paragraph for each function and kernel, with a line for each argument, for the result and for each implicit input.
pub fn describe_abi(unit: &Unit) -> Result<String> {
    let mut text = String::new();
    for (id, global) in unit.module.globals.iter() {
        if global.function().is_some() && !global.is_intrinsic() {
            let kind = if global.is_kernel() {
                "kernel"
            } else if is_entry(global) {
                "shader"
            } else {
                "function"
            };
            _ = writeln!(text, "{kind} {}", global.name);
            let describe = if global.is_kernel() { describe_kernel } else { describe_function };
            describe(&mut text, unit, id).map_err(|error| error.inside(&global.name).at_origin(global.origin))?;
        }
    }
    Ok(text)
}

fn describe_kernel(text: &mut String, unit: &Unit, id: GlobalId) -> Result<()> {
    let layout = unit.kernel_layout(id)?;
    for (index, argument) in layout.arguments.iter().enumerate() {
        let (kind, ty) = (if argument.by_reference { "byref " } else { "" }, unit.module.types.display(argument.ty));
        _ = write!(text, "  argument {index}: {kind}{ty} at offset {}", argument.offset);
        let (first, end) = (argument.offset / 4, (argument.offset + argument.size).div_ceil(4));
        if let Some(all) = layout.preloaded.filter(|all| first < end && end <= all.dwords.into()) {
            let own = Register { first: all.first + first as u8, dwords: (end - first) as u8, ..all };
            _ = write!(text, ", preloaded in {}", name(own));
        }
        text.push('\n');
    }
    for argument in &layout.hidden_arguments {
        _ = writeln!(text, "  {}: at offset {}", argument.kind, argument.offset);
    }
    describe_inputs(text, Input::ALL.into_iter().filter_map(|input| Some((input, layout.register(input)?))));
    Ok(())
}

fn describe_function(text: &mut String, unit: &Unit, id: GlobalId) -> Result<()> {
    let (signature, types) = (unit.signature(id)?, &unit.module.types);
    let arguments = &signature.arguments.arguments;
    for (index, argument) in arguments.iter().enumerate() {
        let role = match index.checked_sub(signature.hidden_arguments()) {
            None => "address of the result".to_owned(),
            Some(_) if signature.is_variadic && index + 1 == arguments.len() => "further arguments".to_owned(),
            Some(declared) => format!("argument {declared}"),
        };
        _ = writeln!(text, "  {role}: {}", describe_value(types, &signature.arguments, argument));
    }
    for result in signature.results.arguments.iter().filter(|result| !result.pieces.is_empty()) {
        _ = writeln!(text, "  result: {}", describe_value(types, &signature.results, result));
    }
    if let Some(ty) = signature.result_in_memory {
        _ = writeln!(text, "  result: {} in memory", types.display(ty));
    }
    describe_inputs(text, signature.convention.inputs.iter().copied().filter(|row| unit.needs[id].has(row.0)));
    Ok(())
}

fn describe_inputs(text: &mut String, inputs: impl Iterator<Item = (Input, Register)>) {
    inputs.for_each(|(input, register)| _ = writeln!(text, "  {}: in {}", input.name(), name(register)));
}

fn describe_value(types: &Types, assignment: &Assignment, argument: &Argument) -> String {
    if let Some(slot) = argument.slot {
        return format!("byval {} on the stack at offset {}", types.display(slot.ty), slot.offset);
    }
    let pieces = &assignment.pieces[argument.pieces.clone()];
    let follows = |before: &Piece, after: &Piece| match (before.place, after.place) {
        (Place::Register(before), Place::Register(after)) => after == Register { first: before.first + 1, ..before },
        (before, _) => matches!(before, Place::Stack(_)),
    };
    let runs = pieces.chunk_by(follows).map(|run| match run[0].place {
        Place::Register(first) => format!("in {}", name(Register { dwords: run.len() as u8, ..first })),
        Place::Stack(offset) => format!("on the stack at offset {offset}"),
    });
    let places = if pieces.is_empty() { "takes no space".to_owned() } else { runs.collect::<Vec<_>>().join(", then ") };
    let extension = match pieces.last().and_then(|last| last.extension) {
        Some(Extension::Sign) => ", sign-extended",
        Some(Extension::Zero) => ", zero-extended",
        None => "",
    };
    format!("{} {places}{extension}", types.display(argument.ty))
}

fn name(Register { file, first, dwords }: Register) -> String {
    let letter = if file == File::Scalar { 's' } else { 'v' };
    if dwords == 1 { format!("{letter}{first}") } else { format!("{letter}[{first}:{}]", first + dwords - 1) }
}
