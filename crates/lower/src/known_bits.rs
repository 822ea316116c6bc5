//! Which bits of a scalar integer or pointer are known, found on demand and remembered.
//!
//! Flags such as `nuw` are never consulted, because value numbering may later take them away.

use cranelift_entity::EntityRef;
use warpwave_ir::{Function, Intrinsic, Module, Op, Value};

/// How far one query follows operands. What it finds on the way is remembered, so later queries see further.
const MAX_DEPTH: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that may be 1. Those above the type's width never are.
    pub max: u64,
    /// The bits that must be 1.
    pub min: u64,
}

/// The lowest `bits` bits.
#[inline]
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits.min(64)).unwrap_or(0)
}

#[inline]
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

impl KnownBits {
    const UNKNOWN: Self = Self { max: u64::MAX, min: 0 };

    fn at_most(bound: u64) -> Self {
        Self { max: low_bits(64 - bound.leading_zeros()), min: 0 }
    }

    fn either(self, other: Self) -> Self {
        Self { max: self.max | other.max, min: self.min & other.min }
    }

    fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self { max: change(self.max), min: change(self.min) }
    }

    fn not(self) -> Self {
        Self { max: !self.min, min: !self.max }
    }

    pub(crate) fn add(self, other: Self, carry: u64) -> Self {
        let (most, least) = (
            self.max.wrapping_add(other.max).wrapping_add(carry),
            self.min.wrapping_add(other.min).wrapping_add(carry),
        );
        let unsure_carries = (most ^ self.max ^ other.max) ^ (least ^ self.min ^ other.min);
        let unknown = (self.max ^ self.min) | (other.max ^ other.min) | unsure_carries;
        Self { max: least | unknown, min: least & !unknown }
    }

    fn mul(self, other: Self) -> Self {
        let bound = self.max.checked_mul(other.max).map_or(Self::UNKNOWN, Self::at_most);
        Self { max: bound.max & !low_bits(self.trailing_zeros() + other.trailing_zeros()), min: 0 }
    }

    pub fn constant(self) -> Option<u64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.max.trailing_zeros()
    }

    pub fn is_non_negative(self, width: u32) -> bool {
        width <= 64 && self.max >> (width - 1) == 0
    }
}

#[derive(Default)]
pub struct KnownBitsCache {
    /// For each value, one more than its index in `known`, or 0.
    places: Vec<u32>,
    known: Vec<KnownBits>,
}

impl KnownBitsCache {
    /// For a vector, or anything wider than 64 bits, every bit is unknown.
    pub fn get(&mut self, module: &Module, function: &Function, value: Value) -> KnownBits {
        self.places.resize(function.value_count(), 0);
        Query { module, function, cache: self }.bits(value, 0)
    }

    /// How many bits below the sign are known to equal it, in an integer of at most 64 bits.
    pub fn sign_copies(&mut self, module: &Module, function: &Function, value: Value) -> u32 {
        let width = function.ty(value).width();
        let load = if let Op::Part(_) = function.op(value) { function.operand(value, 0) } else { value };
        match function.op(load) {
            Op::SExt => width - function.ty(function.operand(value, 0)).width(),
            Op::AShr if let Some(amount) = function.const_bits(function.operand(value, 1)) => amount.min(63) as u32,
            Op::Load(access) if let Some(narrow) = access.narrow.filter(|narrow| narrow.is_signed()) => {
                width - narrow.bits()
            }
            _ => {
                let KnownBits { max, min } = self.get(module, function, value);
                (max << (64 - width)).leading_zeros().max((min << (64 - width)).leading_ones()).clamp(1, width) - 1
            }
        }
    }
}

struct Query<'a> {
    module: &'a Module,
    function: &'a Function,
    cache: &'a mut KnownBitsCache,
}

impl Query<'_> {
    fn bits(&mut self, value: Value, depth: u32) -> KnownBits {
        if let Some(index) = self.cache.places[value.index()].checked_sub(1) {
            return self.cache.known[index as usize];
        }
        let ty = self.function.ty(value);
        let width = self.module.types.bits(ty);
        if !(ty.is_int() || ty.is_pointer()) || width > 64 {
            return KnownBits::UNKNOWN;
        }
        let cut = |known: KnownBits| known.map(|bits| bits & low_bits(width));
        if depth > MAX_DEPTH && !self.function.op(value).is_leaf() {
            return cut(KnownBits::UNKNOWN);
        }
        // A cycle of phis finds this.
        let index = self.cache.known.len();
        self.cache.known.push(cut(KnownBits::UNKNOWN));
        self.cache.places[value.index()] = index as u32 + 1;
        let known = cut(self.derive(value, width, depth + 1));
        self.cache.known[index] = known;
        known
    }

    fn derive(&mut self, value: Value, width: u32, depth: u32) -> KnownBits {
        let (module, function) = (self.module, self.function);
        let operands = function.operands(value);
        let mut of = |index: usize| self.bits(operands[index], depth);
        let aligned = |bytes: u64| KnownBits { max: !(bytes - 1), min: 0 };
        let amount = || function.const_bits(operands[1]).filter(|&amount| amount < width.into());
        match function.op(value) {
            Op::Const(bits) => KnownBits { max: bits, min: bits },
            Op::Global(id) if module[id].variable().is_some() => aligned(module[id].align.unwrap_or_default().bytes()),
            Op::Alloca(_, align) => aligned(align.bytes()),
            Op::And => {
                let (left, right) = (of(0), of(1));
                KnownBits { max: left.max & right.max, min: left.min & right.min }
            }
            Op::Or => {
                let (left, right) = (of(0), of(1));
                KnownBits { max: left.max | right.max, min: left.min | right.min }
            }
            Op::Xor => {
                let (left, right) = (of(0), of(1));
                KnownBits {
                    max: (left.max | right.max) & !(left.min & right.min),
                    min: left.min & !right.max | right.min & !left.max,
                }
            }
            Op::Add => of(0).add(of(1), 0),
            Op::PtrAdd if function.ty(operands[1]).width() == width => of(0).add(of(1), 0),
            Op::Sub => of(0).add(of(1).not(), 1),
            Op::Mul => of(0).mul(of(1)),
            Op::Shl => match amount() {
                Some(amount) => of(0).map(|bits| bits << amount),
                None => KnownBits { max: !low_bits(of(0).trailing_zeros()), min: 0 },
            },
            Op::LShr if let Some(amount) = amount() => of(0).map(|bits| bits >> amount),
            Op::AShr if let Some(amount) = amount() => of(0).map(|bits| (sign_extend(bits, width) >> amount) as u64),
            Op::LShr => KnownBits::at_most(of(0).max),
            Op::UDiv => KnownBits::at_most(of(0).max / of(1).min.max(1)),
            Op::URem => KnownBits::at_most(of(0).max.min(of(1).max.saturating_sub(1))),
            Op::Trunc | Op::ZExt | Op::PtrToInt | Op::IntToPtr => of(0),
            Op::SExt => of(0).map(|bits| sign_extend(bits, function.ty(operands[0]).width()) as u64),
            Op::Select => of(1).either(of(2)),
            Op::Phi(_) if (1..=4).contains(&operands.len()) => self.phi(value, depth),
            Op::Intrinsic(Intrinsic::UMin) => KnownBits::at_most(of(0).max.min(of(1).max)),
            Op::Intrinsic(Intrinsic::UMax | Intrinsic::SMin | Intrinsic::SMax) => of(0).either(of(1)),
            Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop) => KnownBits::at_most(width.into()),
            Op::Intrinsic(Intrinsic::UMulHigh) => {
                KnownBits::at_most(((u128::from(of(0).max) * u128::from(of(1).max)) >> width) as u64)
            }
            Op::Load(_) => self.loaded(value),
            Op::Part(_) => self.loaded(operands[0]),
            Op::Call(call) => {
                let declared = function.callee(value).and_then(|id| module.function_attributes(id).result.range());
                let returns_it =
                    module.types.signature(call.signature).is_some_and(|(ty, ..)| ty == function.ty(value));
                match module[call.attributes].result.range().or(declared) {
                    Some((low, high)) if low < high && returns_it => KnownBits::at_most(high - 1),
                    _ => KnownBits::UNKNOWN,
                }
            }
            _ => KnownBits::UNKNOWN,
        }
    }

    fn loaded(&self, load: Value) -> KnownBits {
        match self.function.op(load) {
            Op::Load(access) if let Some(narrow) = access.narrow.filter(|narrow| !narrow.is_signed()) => {
                KnownBits::at_most(low_bits(narrow.bits()))
            }
            _ => KnownBits::UNKNOWN,
        }
    }

    /// A counter keeps the low zeros that its start and its step share.
    fn phi(&mut self, phi: Value, depth: u32) -> KnownBits {
        let function = self.function;
        let each = function.operands(phi).iter().map(|&input| match (function.op(input), function.operands(input)) {
            (Op::Add | Op::PtrAdd, &[counter, step]) if counter == phi => {
                KnownBits { max: !low_bits(self.bits(step, depth).trailing_zeros()), min: 0 }
            }
            _ => self.bits(input, depth),
        });
        let steps = function.operands(phi).iter().any(|&input| function.operands(input).first() == Some(&phi));
        let known = each.reduce(KnownBits::either).unwrap_or(KnownBits::UNKNOWN);
        if steps { KnownBits { max: !low_bits(known.trailing_zeros()), min: 0 } } else { known }
    }
}
