//! Takes addresses apart into a root, a sum of scaled variables and a constant.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use warpwave_ir::{Flags, Function, Op, Value};
use warpwave_lower::sign_extend;

/// How many operations of an index to look through.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy)]
pub struct Line {
    /// Is equal where the root and the variables are.
    pub id: u32,
    pub root: Value,
    /// The last one on the way from the root that is not generic.
    pub space: u32,
    /// The variables add a multiple of this power of two.
    pub stride: u8,
}

impl Line {
    /// Offsets wrap around here in the smallest address spaces.
    pub const MAX_STRIDE: u8 = 32;
    /// The other ids are those of roots.
    const HAS_VARIABLES: u32 = 1 << 31;

    #[inline]
    pub fn is_fixed(self) -> bool {
        self.id < Self::HAS_VARIABLES
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    variable: Value,
    /// `NSW` if the variable is extended with its sign, `NUW` if with zeros.
    extension: Flags,
    scale: i64,
}

pub struct Lines {
    /// For each pointer, its index in `addresses` plus one.
    known: Vec<u32>,
    addresses: Vec<(Line, i64)>,
    ids: FxHashMap<(u32, Term), u32>,
    path: Vec<Value>,
}

impl Lines {
    pub fn new(function: &Function) -> Self {
        Self {
            known: vec![0; function.value_count()],
            addresses: Vec::new(),
            ids: FxHashMap::default(),
            path: Vec::new(),
        }
    }

    #[inline]
    pub fn forget(&mut self, value: Value) {
        if let Some(known) = self.known.get_mut(value.index()) {
            *known = 0;
        }
    }

    /// The line of a pointer, and its offset there.
    pub fn locate(&mut self, function: &Function, mut pointer: Value) -> (Line, i64) {
        self.known.resize(function.value_count(), 0);
        while self.known[pointer.index()] == 0 && matches!(function.op(pointer), Op::PtrAdd | Op::AddrSpaceCast) {
            self.path.push(pointer);
            pointer = function.operand(pointer, 0);
        }
        let space = function.ty(pointer).space();
        let (mut line, mut offset) = match self.known[pointer.index()] {
            0 => (Line { id: pointer.index() as u32, root: pointer, space, stride: Line::MAX_STRIDE }, 0),
            number => self.addresses[number as usize - 1],
        };
        while let Some(step) = self.path.pop() {
            if let &[_, bytes] = function.operands(step) {
                let (term, constant) = split_index(function, bytes);
                offset = sign_extend(offset.wrapping_add(constant) as u64, function.ty(bytes).width().min(64));
                if let Some(term) = term {
                    let next = Line::HAS_VARIABLES | self.ids.len() as u32;
                    line.id = *self.ids.entry((line.id, term)).or_insert(next);
                    line.stride = line.stride.min(term.scale.trailing_zeros() as u8);
                }
            } else if function.ty(step).space() != 0 {
                line.space = function.ty(step).space();
            }
            self.addresses.push((line, offset));
            self.known[step.index()] = self.addresses.len() as u32;
        }
        (line, offset)
    }
}

/// An index as a term and a constant. Under an extension, only what does not wrap is looked through.
fn split_index(function: &Function, index: Value) -> (Option<Term>, i64) {
    if let Some(constant) = function.const_signed(index) {
        return (None, constant);
    }
    let (mut term, mut constant) = (Term { variable: index, extension: Flags::empty(), scale: 1 }, 0i64);
    for _ in 0..if function.ty(index).width() <= 64 { MAX_STEPS } else { 0 } {
        let (inst, operands) = (&function[term.variable], function.operands(term.variable));
        let right = operands.get(1).filter(|_| inst.flags.contains(term.extension) || inst.op == Op::Or);
        let right = right.and_then(|&right| match term.extension {
            Flags::NUW => function.const_bits(right).map(|bits| bits as i64),
            _ => function.const_signed(right),
        });
        match (inst.op, right) {
            (Op::SExt, _) if term.extension != Flags::NUW => term.extension = Flags::NSW,
            (Op::ZExt, _) => term.extension = if inst.flags.contains(Flags::NNEG) { Flags::NSW } else { Flags::NUW },
            (Op::Add | Op::Or, Some(right)) if inst.op == Op::Add || inst.flags.contains(Flags::DISJOINT) => {
                constant = constant.wrapping_add(right.wrapping_mul(term.scale));
            }
            (Op::Mul, Some(right)) => term.scale = term.scale.wrapping_mul(right),
            (Op::Shl, Some(right @ 0..64)) => term.scale <<= right,
            _ => break,
        }
        term.variable = operands[0];
    }
    (Some(term), constant)
}
