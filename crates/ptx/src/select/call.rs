//! Calls. Each declares its arguments and its result in a scope of its own.

use std::io::Write;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Align, AttributeKind, Call, GlobalId, Op, Result, Value, bail};
use warpwave_lower::LinkTimeValue;

use super::memory::{Data, locate, shape};
use super::params::{WIDEST, bind};
use super::pointer::qualifier;
use crate::convention::{Signature, Slot};
use crate::space::{GENERIC, PARAM};
use crate::syntax::{Address, Base, Class, Commas, Register, emit, put};
use crate::writer::Writer;
use crate::{asm, nvvm};

pub fn call(w: &mut Writer, value: Value, site: Call) -> Result<()> {
    match w.function.op(w.function.operand(value, 0)) {
        Op::Asm(_) => asm::write_call(w, value),
        Op::Global(id) if w.module[id].is_intrinsic() => nvvm::write_call(w, value, id),
        Op::Global(id) => {
            let id = LinkTimeValue::aliased_function(w.module, id).unwrap_or(id);
            if w.module[id].is_kernel() {
                bail!("the kernel `{}` cannot be called, as its body is not in this module", w.module[id].name);
            }
            // ptxas refuses a direct call whose arguments differ from the callee's parameters.
            let direct = w.module[id].function().is_some() && w.module[id].value_type == site.signature;
            function_call(w, value, site, direct.then_some(id))
        }
        _ => function_call(w, value, site, None),
    }
}

fn function_call(w: &mut Writer, value: Value, site: Call, direct: Option<GlobalId>) -> Result<()> {
    let signature = match direct {
        Some(id) => w.unit.signature(id)?,
        None => Signature::of_call(w.module, site, w.function[value].metadata)?,
    };
    let results: SmallVec<[Value; 4]> = w.function.parts(value).collect();
    let result = bind(w, std::slice::from_ref(&signature.result), &results)?;
    let arguments = bind(w, &signature.params, &w.function.operands(value)[1..])?;
    let passed = || (0..).zip(&arguments).filter(|(_, argument)| argument.slot.size > 0);
    let returns = signature.result.size > 0;

    put!(w, "\t{\n");
    for (index, argument) in passed() {
        _ = writeln!(w.text, "\t{};", argument.slot.declaration(format_args!("%argument{index}")));
    }
    if returns {
        _ = writeln!(w.text, "\t{};", signature.result.declaration("%result"));
    }
    for (index, argument) in passed() {
        if argument.slot.by_value {
            let attributes = w.module[site.attributes].param(index as usize);
            let align = attributes.align().unwrap_or(w.module.types.align(argument.slot.ty));
            copy_argument(w, Base::CallArgument(index), argument.slot, argument.values[0], align)?;
        } else {
            argument.store(w, Base::CallArgument(index));
        }
    }
    let outputs = returns.then_some(('(', Base::CallResult, "), "));
    let inputs = ('(', Commas(passed().map(|(index, _)| Base::CallArgument(index))), ')');
    match direct {
        Some(id) => emit!(w, "call.uni"; (outputs, id), inputs),
        None => {
            let prototype = ("%prototype", value.index());
            let mut declaration = String::new();
            signature.declare(&mut declaration, None);
            put!(w, '\t', prototype, ": .callprototype ", declaration.as_str());
            let never_returns = w.module[site.attributes].function.has(AttributeKind::NoReturn);
            put!(w, (never_returns && !returns && w.options.has(30, 64)).then_some(" .noreturn"), ";\n");
            emit!(w, "call"; (outputs, w.register(w.function.operand(value, 0))), inputs, prototype);
        }
    }
    result[0].load(w, Base::CallResult);
    put!(w, "\t}\n");
    Ok(())
}

/// Copies a `byval` argument from `pointer`, which has the alignment `align`.
fn copy_argument(w: &mut Writer, to: Base, slot: &Slot, pointer: Value, align: Align) -> Result<()> {
    let is_widened = w.function.op(pointer) == Op::AddrSpaceCast && w.function.ty(pointer).space() == GENERIC;
    let (from, space) = match w.named_base(pointer, PARAM) {
        Some(param) => (param.into(), PARAM),
        None => locate(w, if is_widened { w.function.operand(pointer, 0) } else { pointer }),
    };
    let space = qualifier(w, space)?;
    let widest = align.min(slot.align).bytes().min(WIDEST);
    let mut offset = 0;
    while offset < slot.size {
        let bytes = widest.min(1 << (slot.size - offset).ilog2());
        let bits = 8 * bytes.min(4) as u32;
        let words: SmallVec<[Register; 4]> =
            (0..bytes.div_ceil(4)).map(|_| w.temporary(Class::holding(bits))).collect();
        emit!(w, "ld", space, shape(words.len(), 'b', bits); Data(&words), from.plus(offset));
        emit!(w, "st.param", shape(words.len(), 'b', bits); Address::from(to).plus(offset), Data(&words));
        offset += bytes;
    }
    Ok(())
}
