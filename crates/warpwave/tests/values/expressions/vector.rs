//! Operations that move values between the lanes of a vector.

use super::integer::{ASSOCIATIVE, below};
use super::kernel::{Kernel, Value};
use super::types::{Element, Type};
use super::{LANES, scalar};

pub const STEPS: &[fn(&mut Kernel, Type)] = &[shuffle, extract, insert, reduce, bitcast];

fn shuffle(kernel: &mut Kernel, ty: Type) {
    let from = Type { lanes: Some(if kernel.rng.bool() { ty.count() } else { kernel.choose(&LANES) }), ..ty };
    let [a, b] = kernel.operands(from);
    let mask: Vec<_> = (0..ty.count()).map(|_| kernel.rng.usize(..2 * from.count())).collect();
    let indices: Vec<_> = mask.iter().map(|index| format!("i32 {index}")).collect();
    let instruction = format!("shufflevector {a}, {b}, <{} x i32> <{}>", ty.count(), indices.join(", "));
    kernel.add(ty, &instruction, |thread, lane| {
        a.of_thread(thread).iter().chain(b.of_thread(thread)).nth(mask[lane])?.clone()
    });
}

fn index_in(index: &Value, thread: usize) -> Option<usize> {
    index.packed(thread)?.try_into().ok()
}

fn extract(kernel: &mut Kernel, ty: Type) {
    let (vector, index) = (kernel.operand(ty), below(kernel, scalar(Element::Integer(32)), ty.count()));
    kernel.add(scalar(ty.element), &format!("extractelement {vector}, {index}"), |thread, _| {
        vector.of_thread(thread)[index_in(&index, thread)?].clone()
    });
}

fn insert(kernel: &mut Kernel, ty: Type) {
    let (vector, element) = (kernel.operand(ty), kernel.operand(scalar(ty.element)));
    let index = below(kernel, scalar(Element::Integer(32)), ty.count());
    kernel.add(ty, &format!("insertelement {vector}, {element}, {index}"), |thread, lane| {
        if lane == index_in(&index, thread)? { element.packed(thread) } else { vector.of_thread(thread)[lane].clone() }
    });
}

fn reduce(kernel: &mut Kernel, ty: Type) {
    let element @ Element::Integer(_) = ty.element else { return };
    let ((name, model), vector, result) = (kernel.choose(&ASSOCIATIVE), kernel.operand(ty), scalar(element));
    let call =
        format!("call {result} @llvm.vector.reduce.{}.{}({vector})", name.trim_start_matches("llvm."), ty.suffix());
    kernel.add(result, &call, |thread, _| {
        vector.of_thread(thread).iter().cloned().reduce(|a, b| Some(element.wrap(model(element, &a?, &b?))))?
    });
}

/// To integers of another size, and back. The bits of a NaN are not specified.
fn bitcast(kernel: &mut Kernel, ty: Type) {
    let splits = LANES.into_iter().filter(|&lanes| ty.bits().is_multiple_of(lanes));
    let lanes = kernel.choose(&splits.collect::<Vec<_>>());
    let other = Type { element: Element::Integer((ty.bits() / lanes) as u32), lanes: (lanes > 1).then_some(lanes) };
    for (from, to) in [(ty, other), (other, ty)] {
        let operand = kernel.operand(from);
        kernel.add(to, &format!("bitcast {operand} to {to}"), |thread, lane| {
            let has_nan = operand.of_thread(thread).iter().flatten().any(|bits| from.element.is_nan(bits));
            Some(to.lane(&operand.packed(thread)?, lane)).filter(|bits| !has_nan && !to.element.is_nan(bits))
        });
    }
}
