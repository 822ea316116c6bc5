//! Gives the addresses that move by the same amount in each pass of an innermost loop counters of their own.
//!
//! An address is taken apart into a sum of counters and invariant values, each extended and scaled. Addresses that
//! differ only by a constant share one pointer. Extensions and products then happen once, before the loop.

use smallvec::SmallVec;
use warpwave_ir::{Flags, Function, Inst, Op, Result, Type, Value};
use warpwave_lower::{Builder, low_bits, sign_extend};

use super::counters::{Counter, Counting};
use super::nest::{Loop, Nest};
use super::trips::{add_counter, before_end};
use crate::Context;

/// How many values of one address are looked at.
const FUEL: u32 = 24;
/// Each pointer takes registers all through the loop, so a loop that would need more keeps its indices.
const MOST_POINTERS: usize = 16;

/// How a narrower integer reaches the address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extension {
    None,
    Zero,
    Sign,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Leaf(Value, Extension);

/// What a value is multiplied by: a constant, and perhaps an invariant value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Scale(u64, Option<Leaf>);

/// An address, but for its constant part. Exactly one of its leaves is a pointer.
type Terms = SmallVec<[(Leaf, Scale); 4]>;

struct Group {
    terms: Terms,
    /// Each address, with its constant part.
    members: SmallVec<[(Value, u64); 4]>,
}

pub fn reduce_strength(context: Context, function: &mut Function) -> Result<bool> {
    if context.target.reduces_strength_later() {
        return Ok(false);
    }
    let Some(nest) = Nest::find(function) else { return Ok(false) };
    let (mut builder, mut has_changed) = (Builder::new(context.module, function), false);
    // All are found first, since the search would take the new pointers for invariant.
    let innermost = nest.loops().filter(|of| of.height == 0);
    let groups = |of| find_groups(context, Counting { function: builder.function, nest: &nest, of });
    let loops: Vec<_> = innermost.filter_map(|of| Some((of, groups(of)?))).collect();
    for (of, groups) in loops {
        groups.iter().for_each(|group| add_pointer(&mut builder, &nest, of, group));
        has_changed |= !groups.is_empty();
    }
    Ok(has_changed)
}

fn find_groups(context: Context, counting: Counting) -> Option<Vec<Group>> {
    let (Counting { function, nest, of }, types) = (counting, &context.module.types);
    let mut groups = Vec::<Group>::new();
    // A pointer moves in every pass, which does not pay for an access that only some make.
    let in_each_pass = nest.blocks(of).iter().filter(|&&block| nest.dominators.dominates(block, of.latch));
    for &access in in_each_pass.flat_map(|&block| &function.blocks[block]) {
        let (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..), &[address, ..]) =
            (function.op(access), function.operands(access))
        else {
            continue;
        };
        let ty = function.ty(address);
        if function.op(address) != Op::PtrAdd
            || !nest.defines(of, address)
            || types.bits(ty) != types.index_type(ty).width()
        {
            continue;
        }
        let mut sum = Sum { counting, terms: Terms::new(), constant: 0, fuel: FUEL, saved: 0 };
        if sum.add(Leaf(address, Extension::None), Scale(1, None)).is_none() || !sum.pays() {
            continue;
        }
        sum.terms.sort_unstable();
        let member = (address, sum.constant & low_bits(types.bits(ty)));
        match groups.iter().position(|group| group.terms == sum.terms) {
            Some(index) => groups[index].members.push(member),
            None if groups.len() == MOST_POINTERS => return None,
            None => groups.push(Group { terms: sum.terms, members: [member].into_iter().collect() }),
        }
    }
    Some(groups)
}

struct Sum<'a> {
    counting: Counting<'a>,
    terms: Terms,
    constant: u64,
    fuel: u32,
    /// How many of the loop's instructions a pointer would replace. Constant offsets are free.
    saved: u32,
}

impl Sum<'_> {
    fn pays(&self) -> bool {
        let Counting { function, nest, of } = self.counting;
        // The back ends keep a private array in registers if they can see its indices.
        let is_private = |&(Leaf(value, _), _): &(Leaf, Scale)| matches!(function.op(value), Op::Alloca(..));
        self.saved > 1 && self.terms.iter().any(|term| nest.defines(of, term.0.0)) && !self.terms.iter().any(is_private)
    }

    fn add(&mut self, leaf @ Leaf(value, extension): Leaf, scale: Scale) -> Option<()> {
        let Counting { function, nest, of } = self.counting;
        let (Inst { op, ty, flags, .. }, is_inside) = (function[value], nest.defines(of, value));
        self.fuel = self.fuel.checked_sub(1).filter(|_| ty.is_pointer() || ty.is_int() && ty.width() <= 64)?;
        let has_constant = function.operands(value).get(1).is_some_and(|&right| function.const_bits(right).is_some());
        let is_sum = matches!(op, Op::Add | Op::PtrAdd | Op::Or) && distributes(function, leaf);
        self.saved += u32::from(is_inside && !matches!(op, Op::Phi(_) | Op::Trunc) && !(is_sum && has_constant));
        match (op, function.operands(value)) {
            (Op::Const(bits), _) if ty.is_int() && scale.1.is_none() => {
                self.constant = self.constant.wrapping_add(extend(bits, ty, extension).wrapping_mul(scale.0));
                Some(())
            }
            (_, &[left, right]) if is_sum && (is_inside || has_constant) => {
                self.add(Leaf(left, extension), scale)?;
                self.add(Leaf(right, extension), scale)
            }
            _ if !is_inside => self.push(leaf, scale),
            (Op::Phi(_), _) => {
                let Counter { next, .. } = self.counting.counter(value)?;
                distributes(function, Leaf(next, extension)).then(|| self.push(leaf, scale))?
            }
            (Op::Trunc, &[wide]) if extension == Extension::None => self.add(Leaf(wide, extension), scale),
            (Op::SExt, &[narrow]) if extension != Extension::Zero => self.add(Leaf(narrow, Extension::Sign), scale),
            (Op::ZExt, &[narrow]) => {
                let as_signed =
                    flags.contains(Flags::NNEG) && distributes(function, Leaf(self.source(narrow), Extension::Sign));
                self.add(Leaf(narrow, if as_signed { Extension::Sign } else { Extension::Zero }), scale)
            }
            (_, &[left, right]) if distributes(function, leaf) => {
                self.arithmetic(op, Leaf(left, extension), right, scale)
            }
            _ => None,
        }
    }

    fn arithmetic(&mut self, op: Op, left @ Leaf(value, extension): Leaf, right: Value, scale: Scale) -> Option<()> {
        let Counting { function, nest, of } = self.counting;
        let times = |factor: u64| Scale(scale.0.wrapping_mul(factor), scale.1);
        let (varying, invariant) = if nest.defines(of, right) { (right, value) } else { (value, right) };
        match (op, function.const_bits(right)) {
            (Op::Sub, _) => self.add(left, scale).and_then(|()| self.add(Leaf(right, extension), times(u64::MAX))),
            (Op::Shl, Some(bits @ ..64)) => self.add(left, times(1 << bits)),
            (Op::Mul, Some(bits)) => self.add(left, times(extend(bits, function.ty(right), extension))),
            (Op::Mul, None) if scale.1.is_none() && !nest.defines(of, invariant) => {
                self.add(Leaf(varying, extension), Scale(scale.0, Some(Leaf(invariant, extension))))
            }
            _ => None,
        }
    }

    fn push(&mut self, leaf: Leaf, scale: Scale) -> Option<()> {
        self.terms.push((leaf, scale));
        Some(())
    }

    /// The instruction whose flags say how a value wraps.
    fn source(&self, value: Value) -> Value {
        self.counting.counter(value).map_or(value, |counter| counter.next)
    }
}

/// Whether the extended result is what the same arithmetic gives on extended operands, an `or` counting as a sum.
fn distributes(function: &Function, Leaf(value, extension): Leaf) -> bool {
    function[value].flags.contains(match extension {
        _ if function.op(value) == Op::Or => Flags::DISJOINT,
        Extension::None => Flags::empty(),
        Extension::Zero => Flags::NUW,
        Extension::Sign => Flags::NSW,
    })
}

fn extend(bits: u64, ty: Type, extension: Extension) -> u64 {
    if extension == Extension::Zero { bits } else { sign_extend(bits, ty.width()) as u64 }
}

fn add_pointer(builder: &mut Builder, nest: &Nest, of: &Loop, group: &Group) {
    let (first, constant) = group.members[0];
    let (index_type, site) = (builder.module.types.index_type(builder.ty(first)), builder.function[first].site);
    let (start, step) = before_end(builder, of.preheader, |builder| {
        let zero = builder.constant(index_type, 0);
        let (mut base, mut offset, mut step) = (first, zero, zero);
        for &(Leaf(value, extension), scale) in &group.terms {
            let counter = Counting { function: builder.function, nest, of }.counter(value);
            let start = counter.map_or(value, |counter| counter.start);
            if builder.ty(value).is_pointer() {
                base = start;
            } else {
                offset = add_product(builder, offset, Leaf(start, extension), scale);
            }
            step = counter.map_or(step, |counter| add_product(builder, step, Leaf(counter.step, extension), scale));
        }
        let varying = builder.ptr_add(base, offset);
        (builder.offset(varying, constant as i64), step)
    });
    let pointer = add_counter(builder.function, of, start, step, site);
    builder.function.blocks[of.header].insert(0, pointer.phi);
    before_end(builder, of.latch, |builder| builder.place(pointer.next));
    for &(address, own) in &group.members {
        let distance = builder.constant(index_type, own.wrapping_sub(constant));
        let inst = builder.function[address].with_flags(Flags::empty());
        builder.function.redefine(address, inst, &[pointer.phi, distance]);
    }
}

fn add_product(builder: &mut Builder, sum: Value, leaf: Leaf, Scale(constant, factor): Scale) -> Value {
    let ty = builder.ty(sum);
    let mut extended = |Leaf(value, extension)| builder.resize(value, ty, extension != Extension::Zero);
    let (value, factor) = (extended(leaf), factor.map(extended));
    let product = factor.map_or(value, |factor| builder.mul(value, factor));
    let scaled = builder.binary_constant(Op::Mul, product, constant);
    builder.add(sum, scaled)
}
