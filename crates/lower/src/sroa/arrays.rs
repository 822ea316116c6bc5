//! Prepares small arrays with variable indices for `sroa`, on canonical form.
//!
//! A load at a variable offset becomes a choice among loads at each offset that it may have, and a store becomes a
//! conditional change of each. Many places at even distances are chosen among as the lanes of a vector. That is done only for an alloca that has no other use than `sroa` understands.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use warpwave_ir::{Align, Cfg, Flags, Function, IntPredicate, Module, Op, Result, Type, Value};

use crate::{Builder, KnownBits, KnownBitsCache, Rewrite, remove_dead, rewrite};

/// How many places one access may choose among, and all those of one array together.
const MOST_PLACES: usize = 32;
const MOST_CHOICES: usize = 2048;
/// From so many places on, a vector is better than a select for each.
const FEWEST_LANES: usize = 8;
/// How many additions may lie between an alloca and an access.
const MAX_STEPS: u8 = 16;

#[derive(Clone, Copy)]
struct Pointer {
    array: usize,
    /// What is known about its offset.
    offset: KnownBits,
    steps: u8,
}

struct Array {
    alloca: Value,
    size: u64,
    align: Align,
    /// How many places its variable accesses have in all, if it qualifies.
    choices: Option<usize>,
}

struct Arrays {
    arrays: Vec<Array>,
    pointers: SecondaryMap<Value, Option<Pointer>>,
}

/// Takes arrays of up to `largest` bytes, and `budget` bytes in all. Returns whether there were any.
pub fn index_arrays(module: &Module, function: &mut Function, largest: u64, mut budget: u64) -> Result<bool> {
    let mut found = Arrays { arrays: Vec::new(), pointers: SecondaryMap::new() };
    for &alloca in &function.blocks[Function::ENTRY] {
        if let Op::Alloca(_, align) = function.op(alloca)
            && let Some(size) = function.const_bits(function.operand(alloca, 0)).filter(|&size| size <= largest)
        {
            found.pointers[alloca] =
                Some(Pointer { array: found.arrays.len(), offset: KnownBits::default(), steps: 0 });
            found.arrays.push(Array { alloca, size, align, choices: Some(0) });
        }
    }
    if found.arrays.is_empty() {
        return Ok(false);
    }
    found.follow(module, function);
    for array in &mut found.arrays {
        array.choices = array.choices.filter(|choices| (1..=MOST_CHOICES).contains(choices) && array.size <= budget);
        budget -= array.choices.map_or(0, |_| array.size);
    }
    let any = found.arrays.iter().any(|array| array.choices.is_some());
    if any {
        rewrite(module, function, |builder, value| Ok(found.visit(builder, value)))?;
        remove_dead(module, function);
    }
    Ok(any)
}

impl Arrays {
    fn follow(&mut self, module: &Module, function: &Function) {
        let (cfg, mut known_bits) = (Cfg::new(function), KnownBitsCache::default());
        let in_order = cfg.order().iter().flat_map(|&block| &function.blocks[block]);
        // What a phi takes along a back edge is known only after the sweep.
        for &value in in_order.chain(cfg.order().iter().flat_map(|&block| function.phis(block))) {
            for (index, &operand) in function.operands(value).iter().enumerate() {
                let Some(pointer) = self.pointers[operand] else { continue };
                let added = match (function.op(value), index) {
                    (Op::PtrAdd | Op::AddrSpaceCast, 0)
                        if pointer.steps < MAX_STEPS && function.ty(value).is_pointer() =>
                    {
                        let bytes = function.operands(value).get(1);
                        let bytes =
                            bytes.map_or(KnownBits::default(), |&bytes| known_bits.get(module, function, bytes));
                        let offset = pointer.offset.add(bytes, 0);
                        self.pointers[value] = Some(Pointer { offset, steps: pointer.steps + 1, ..pointer });
                        Some(0)
                    }
                    _ => self.choices(module, function, value, index, pointer),
                };
                let choices = &mut self.arrays[pointer.array].choices;
                *choices = choices.zip(added).map(|(choices, added)| choices + added);
            }
        }
    }

    /// What a use of a pointer costs, if it is allowed.
    fn choices(&self, module: &Module, function: &Function, user: Value, index: usize, at: Pointer) -> Option<usize> {
        let is_fixed = at.offset.constant().is_some();
        match function.op(user) {
            _ if function[user].flags.contains(Flags::VOLATILE) => None,
            Op::Load(_) | Op::Store(_) if index == 0 && is_fixed => Some(0),
            Op::Load(_) | Op::Store(_) if index == 0 => {
                let (places, ty) = (self.places(module, function, user, at), moved_type(function, user));
                // Places that overlap would cut the array into bytes.
                let are_apart = places.windows(2).all(|pair| pair[1] - pair[0] >= module.types.store_size(ty));
                Some(places.len()).filter(|count| are_apart && (1..=MOST_PLACES).contains(count))
            }
            Op::Transfer { .. } if is_fixed => function.const_bits(function.operand(user, 2)).map(|_| 0),
            op => op.marks_lifetime().then_some(0),
        }
    }

    /// The offsets that an access may have.
    fn places(&self, module: &Module, function: &Function, access: Value, at: Pointer) -> SmallVec<[u64; MOST_PLACES]> {
        let (array, ty) = (&self.arrays[at.array], moved_type(function, access));
        let (Op::Load(how) | Op::Store(how)) = function.op(access) else { return SmallVec::new() };
        let ends = (array.size + 1).saturating_sub(module.types.store_size(ty));
        let aligned = (0..ends).step_by(how.align.min(array.align).bytes() as usize);
        let is_possible = |offset: &u64| offset & !at.offset.max == 0 && at.offset.min as u32 as u64 & !offset == 0;
        aligned.filter(is_possible).collect()
    }

    fn visit(&self, builder: &mut Builder, value: Value) -> Rewrite {
        let function = &*builder.function;
        let Some(at) = function.operands(value).first().and_then(|&address| self.pointers[address]) else {
            return Rewrite::Keep;
        };
        let array = &self.arrays[at.array];
        if array.choices.is_none() || at.offset.constant().is_some() {
            return Rewrite::Keep;
        }
        let (places, address) = (self.places(builder.module, function, value, at), function.operand(value, 0));
        let (stored, ty) = (function.operands(value).get(1).copied(), moved_type(function, value));
        if places.is_empty() {
            return Rewrite::Keep;
        }
        let (offset, mut chosen) = (offset_of(builder, array.alloca, address), None);
        if let Some(stride) = lane_stride(ty, &places) {
            let distance = builder.binary_constant(Op::Sub, offset, places[0]);
            let index = builder.binary_constant(Op::LShr, distance, stride.ilog2().into());
            return array.access_lane(builder, &places, ty, index, stored);
        }
        for place in places {
            let (address, align) = (builder.offset(array.alloca, place as i64), array.align.at_offset(place));
            let is_here = builder.icmp_constant(IntPredicate::Eq, offset, place);
            let old = builder.load(ty, address, align, Flags::empty());
            if let Some(stored) = stored {
                let new = builder.select(is_here, stored, old);
                builder.store(address, new, align, Flags::empty());
            } else {
                chosen = Some(chosen.map_or(old, |otherwise| builder.select(is_here, old, otherwise)));
            }
        }
        chosen.map_or(Rewrite::Remove, Rewrite::Replace)
    }
}

impl Array {
    /// Reads or changes one of the places as a lane of a vector of all.
    fn access_lane(&self, b: &mut Builder, places: &[u64], ty: Type, index: Value, stored: Option<Value>) -> Rewrite {
        let locate = |b: &mut Builder, place: u64| (b.offset(self.alloca, place as i64), self.align.at_offset(place));
        let load = |&place: &u64| {
            let (address, align) = locate(b, place);
            b.load(ty, address, align, Flags::empty())
        };
        let lanes: SmallVec<[Value; MOST_PLACES]> = places.iter().map(load).collect();
        let old = b.build_vector(&lanes);
        let Some(stored) = stored else { return Rewrite::Replace(b.op(Op::ExtractElement, ty, &[old, index])) };
        let new = b.op(Op::InsertElement, b.ty(old), &[old, stored, index]);
        for (lane, &place) in (0..).zip(places) {
            let ((address, align), value) = (locate(b, place), b.extract_lane(new, lane));
            b.store(address, value, align, Flags::empty());
        }
        Rewrite::Remove
    }
}

/// The distance between the places, if they can be the lanes of a vector.
fn lane_stride(ty: Type, places: &[u64]) -> Option<u64> {
    let stride = (places.len() >= FEWEST_LANES).then(|| places[1] - places[0])?;
    let is_even = stride.is_power_of_two() && places.windows(2).all(|pair| pair[1] - pair[0] == stride);
    (is_even && matches!(ty, Type::I32 | Type::F32 | Type::I64 | Type::F64)).then_some(stride)
}

fn moved_type(function: &Function, access: Value) -> Type {
    function.ty(*function.operands(access).get(1).unwrap_or(&access))
}

fn offset_of(builder: &mut Builder, alloca: Value, mut pointer: Value) -> Value {
    let mut sum = builder.constant(Type::I32, 0);
    while pointer != alloca {
        if let &[_, bytes] = builder.function.operands(pointer) {
            let bytes = builder.resize(bytes, Type::I32, true);
            sum = builder.add(bytes, sum);
        }
        pointer = builder.function.operand(pointer, 0);
    }
    sum
}
