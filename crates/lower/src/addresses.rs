//! Moves the constants of an address to its end, on legal form: `base + 4 * sext(i + 1)` becomes
//! `(base + 4 * sext(i)) + 4`. Neighbouring accesses then share one base, which value numbering finds, the constants
//! become the instructions' offsets, and the vectoriser sees that the accesses are adjacent.
//!
//! It rides on the sweep of `simplify`.

use warpwave_ir::{Flags, Function, Inst, Module, Op, Result, Type, Value};

use crate::Builder;
use crate::known_bits::sign_extend;
use crate::simplify::{only_input, simplify};

/// How many instructions of one index are searched for constants.
const BUDGET: u32 = 16;

/// Values whose type `is_numbered` are simplified. That must include pointers and their index types. The others are
/// only if a needless phi shows that no optimiser has been here.
pub fn separate_offsets(module: &Module, function: &mut Function, is_numbered: impl Fn(Type) -> bool) -> Result<()> {
    let mut phis = function.blocks.keys().flat_map(|block| function.phis(block));
    let is_naive = phis.any(|&phi| only_input(function, phi).is_some());
    simplify(module, function, |builder, value| match builder.function[value] {
        Inst { ty, .. } if !is_naive && !is_numbered(ty) => {
            builder.place(value);
            Some(value)
        }
        Inst { op: Op::PtrAdd, flags, .. } => match *builder.function.operands(value) {
            [base, bytes] if builder.function.const_bits(bytes).is_none() => address(builder, base, bytes, flags),
            _ => None,
        },
        _ => None,
    })
}

fn address(builder: &mut Builder, base: Value, bytes: Value, flags: Flags) -> Option<Value> {
    let outer = builder.with_constant(base, Op::PtrAdd);
    let exact =
        flags.contains(Flags::INBOUNDS).then(|| exact_sum(builder, outer.unwrap_or((base, 0)), bytes)).flatten();
    let inner = Search { ty: builder.ty(bytes), builder, exact, budget: BUDGET }.split(bytes, Extension::None);
    if outer.is_none() && inner.is_none() {
        return None;
    }
    let ((root, outer), (rest, inner)) = (outer.unwrap_or((base, 0)), inner.unwrap_or((bytes, 0)));
    let (ty, most) = (builder.ty(bytes), builder.known_bits(rest).max);
    // Small steps that all go upward stay inside their object in any order.
    let is_small = |bytes: u64| bytes < 1 << (builder.module.types.bits(ty).clamp(3, 64) - 2);
    let keeps_inside = is_small(inner as u64)
        && (outer == 0 || is_small(outer) && builder.function[base].flags.contains(Flags::INBOUNDS))
        && (rest == bytes && flags.contains(Flags::NUW) || is_small(most));
    let flags = if keeps_inside { flags & (Flags::INBOUNDS | Flags::NSW) } else { Flags::empty() };
    let varying = builder.emit(Inst::new(Op::PtrAdd, builder.ty(root)).with_flags(flags), &[root, rest]);
    Some(builder.offset_with(varying, inner.wrapping_add(outer as i64), flags))
}

/// The `i + constant` in an address `object + start + scale * sext(i + constant)` that stays inside its object. Had the
/// sum wrapped, the address would lie far before the object.
fn exact_sum(builder: &Builder, (mut object, start): (Value, u64), bytes: Value) -> Option<Value> {
    const SMALL: u64 = 1 << 24;
    let function = &*builder.function;
    let shifted = builder.with_constant(bytes, Op::Shl).map(|(index, by)| (index, 1 << by.min(63)));
    let (index, scale) = shifted.or(builder.with_constant(bytes, Op::Mul)).unwrap_or((bytes, 1));
    let (Op::SExt, &[sum]) = (function.op(index), function.operands(index)) else { return None };
    let (_, constant) = builder.with_constant(sum, Op::Add)?;
    if function.op(object) == Op::AddrSpaceCast {
        object = function.operand(object, 0);
    }
    let is_object = match function.op(object) {
        Op::Global(id) => builder.module[id].variable().is_some(),
        op => matches!(op, Op::Alloca(..)),
    };
    let is_word = [sum, bytes].map(|value| function.ty(value)) == [Type::I32, Type::I64];
    (is_object && is_word && start.max(scale).max(constant) < SMALL).then_some(sum)
}

/// The extension through which an integer reaches the address.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extension {
    None,
    Zero,
    Sign,
}

struct Search<'a, 'b> {
    builder: &'a mut Builder<'b>,
    /// The index type.
    ty: Type,
    /// A sum that is known not to wrap as a signed number, though it does not say so.
    exact: Option<Value>,
    budget: u32,
}

impl Search<'_, '_> {
    /// `value`, extended to the index type, as the sum of a new value and a constant, if it holds a constant.
    fn split(&mut self, value: Value, extension: Extension) -> Option<(Value, i64)> {
        let function = &*self.builder.function;
        let Inst { op, ty, flags, .. } = function[value];
        self.budget = self.budget.checked_sub(1).filter(|_| ty.width() >= 16)?;
        match (op, function.operands(value)) {
            (Op::Const(bits), _) => {
                let constant = if extension == Extension::Zero { bits as i64 } else { sign_extend(bits, ty.width()) };
                Some((self.builder.constant(self.ty, 0), constant))
            }
            (Op::SExt, &[narrow]) if extension != Extension::Zero => self.split(narrow, Extension::Sign),
            (Op::ZExt, &[narrow]) => {
                let only_signed = function[narrow].flags & (Flags::NSW | Flags::NUW) == Flags::NSW;
                self.split(
                    narrow,
                    if flags.contains(Flags::NNEG) && only_signed { Extension::Sign } else { Extension::Zero },
                )
            }
            (Op::Mul | Op::Shl, &[left, right]) => {
                function.const_bits(right)?;
                self.distributes(value, extension).then_some(())?;
                let ((rest, constant), right) = (self.split(left, extension)?, self.extend(right, extension));
                let by = self.builder.function.const_signed(right)?;
                let scaled = if op == Op::Mul { constant.wrapping_mul(by) } else { constant.wrapping_shl(by as u32) };
                Some((self.builder.binary(op, rest, right), scaled))
            }
            (Op::Add | Op::Sub | Op::Or, &[left, right]) => {
                self.distributes(value, extension).then_some(())?;
                let (first, second) = (self.split(left, extension), self.split(right, extension));
                first.or(second)?;
                let first = first.unwrap_or_else(|| (self.extend(left, extension), 0));
                let second = second.unwrap_or_else(|| (self.extend(right, extension), 0));
                Some(match op {
                    Op::Sub => (self.builder.sub(first.0, second.0), first.1.wrapping_sub(second.1)),
                    _ => (self.builder.add(first.0, second.0), first.1.wrapping_add(second.1)),
                })
            }
            _ => None,
        }
    }

    fn extend(&mut self, value: Value, extension: Extension) -> Value {
        self.builder.resize(value, self.ty, extension == Extension::Sign)
    }

    /// Whether the extended result is what the same arithmetic gives on extended operands, an `or` counting as a sum.
    fn distributes(&mut self, value: Value, extension: Extension) -> bool {
        let Inst { op, flags, ty, .. } = self.builder.function[value];
        let enough = match (op, extension) {
            (Op::Or, _) => Flags::DISJOINT,
            (_, Extension::None) => Flags::empty(),
            (_, Extension::Zero) => Flags::NUW,
            (_, Extension::Sign) => Flags::NSW,
        };
        if flags.contains(enough) || enough == Flags::NSW && self.exact == Some(value) {
            return true;
        }
        let [left, right] =
            [0, 1].map(|index| self.builder.known_bits(self.builder.function.operand(value, index)).max);
        let bound = match op {
            Op::Or => return left & right == 0,
            Op::Add => left.checked_add(right),
            Op::Mul => left.checked_mul(right),
            Op::Shl if right < 64 => left.checked_mul(1 << right),
            _ => None,
        };
        bound.is_some_and(|bound| bound >> (ty.width() - 1) == 0)
    }
}
