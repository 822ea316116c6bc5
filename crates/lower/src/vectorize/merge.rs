//! Builds the one access that stands for a run. More than four small elements travel packed in 32-bit words, and on
//! some targets any number.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Access, Inst, Narrow, Op, Type, Value};

use super::{Candidate, Run};
use crate::known_bits::low_bits;
use crate::{Builder, Target};

type Values = SmallVec<[Value; 16]>;

const MAX_SMALL_ELEMENTS: usize = 4;

fn must_pack(target: &dyn Target, elements: &[Value]) -> bool {
    elements.len() > MAX_SMALL_ELEMENTS || !target.spreads_narrow_values()
}

/// Two packed bytes fill only half of their word.
fn part_of_word(elements: &[Value], bits: u32) -> Option<Narrow> {
    (elements.len() as u32 * bits == 16).then_some(Narrow::U16)
}

pub(super) fn narrow_of(builder: &Builder, member: &Candidate) -> Option<Narrow> {
    match builder.function.op(member.value) {
        Op::Load(access) | Op::Store(access) => access.narrow,
        _ => None,
    }
}

/// The run's address, and its instruction.
fn start(builder: &mut Builder, run: &Run, op: fn(Access) -> Op, narrow: Option<Narrow>) -> (Value, Inst) {
    let first = &run.members[0];
    let inst = Inst::new(op(Access { narrow, ..Access::plain(run.align) }), Type::VOID);
    let flags = builder.function[builder.function.operand(first.value, 0)].flags;
    (
        builder.offset_with(first.extent.base, first.extent.offset, flags),
        inst.with_flags(builder.function[first.value].flags),
    )
}

/// The type of a word that holds these elements: a pair of 16-bit floats, or else an integer.
fn word_type(builder: &Builder, elements: &[Value]) -> Type {
    let ty = builder.ty(elements[0]);
    if ty.is_float() && elements.iter().all(|&element| builder.ty(element) == ty) { ty.vector(2) } else { Type::I32 }
}

pub(super) fn loads(builder: &mut Builder, target: &dyn Target, run: &Run, forward: &mut [Value]) {
    let (mut elements, mut narrows) = (Values::new(), SmallVec::<[Option<Narrow>; 16]>::new());
    for member in &run.members {
        elements.extend(builder.function.parts(member.value));
        narrows.resize(elements.len(), narrow_of(builder, member));
    }
    let bits = run.members[0].kind.element_bytes * 8;
    let packed = bits < 32 && must_pack(target, &elements);
    let per_register = if packed { 32 / bits as usize } else { 1 };
    let register_type = |lanes: &[Value]| if packed { word_type(builder, lanes) } else { builder.ty(lanes[0]) };
    let types: SmallVec<[Type; 8]> = elements.chunks(per_register).map(register_type).collect();
    let narrow = if packed { part_of_word(&elements, bits) } else { narrows[0] };
    let (address, inst) = start(builder, run, Op::Load, narrow);
    let load = builder.emit_parts(inst, &[address], &types);
    let registers: Values = builder.function.parts(load).collect();
    for (index, &old) in elements.iter().enumerate() {
        let (register, lane) = (registers[index / per_register], (index % per_register) as u32);
        forward[old.index()] = if !packed && narrows[index] == narrow {
            register
        } else {
            field(builder, register, lane, bits, narrows[index].is_some_and(Narrow::is_signed), builder.ty(old))
        };
    }
}

fn field(builder: &mut Builder, register: Value, lane: u32, bits: u32, signed: bool, ty: Type) -> Value {
    if builder.ty(register).is_vector() {
        return builder.extract_lane(register, lane);
    }
    let extended = if signed {
        let width = builder.ty(register).width();
        let at_top = builder.binary_constant(Op::Shl, register, (width - (lane + 1) * bits).into());
        builder.binary_constant(Op::AShr, at_top, (width - bits).into())
    } else {
        let at_bottom = builder.binary_constant(Op::LShr, register, (lane * bits).into());
        builder.binary_constant(Op::And, at_bottom, low_bits(bits))
    };
    let integer = builder.resize(extended, Type::int(ty.width()), signed);
    builder.reinterpret(integer, ty)
}

pub(super) fn stores(builder: &mut Builder, target: &dyn Target, run: &Run) {
    let elements: Values =
        run.members.iter().flat_map(|member| &builder.function.operands(member.value)[1..]).copied().collect();
    let bits = run.members[0].kind.element_bytes * 8;
    let all_constant = elements.iter().all(|&element| builder.function.const_bits(element).is_some());
    let packed = bits < 32 && (must_pack(target, &elements) || all_constant && elements.len() as u32 * bits >= 32);
    let narrow = if packed { part_of_word(&elements, bits) } else { narrow_of(builder, &run.members[0]) };
    let (address, inst) = start(builder, run, Op::Store, narrow);
    let mut operands = Values::from_slice(&[address]);
    if packed {
        operands.extend(elements.chunks(32 / bits as usize).map(|lanes| word(builder, lanes, bits)));
    } else {
        operands.extend(elements);
    }
    builder.emit(inst, &operands);
}

fn word(builder: &mut Builder, lanes: &[Value], bits: u32) -> Value {
    if word_type(builder, lanes).is_vector() {
        return builder.build_vector(lanes);
    }
    let zero = builder.constant(Type::I32, 0);
    (0..).zip(lanes).fold(zero, |word, (lane, &element)| {
        let integer = builder.reinterpret(element, Type::int(builder.ty(element).width()));
        let integer = builder.resize(integer, Type::I32, false);
        let masked = builder.binary_constant(Op::And, integer, low_bits(bits));
        let placed = builder.binary_constant(Op::Shl, masked, lane * u64::from(bits));
        builder.or(word, placed)
    })
}
