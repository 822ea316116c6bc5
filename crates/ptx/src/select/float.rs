//! Floating-point arithmetic and comparisons.

use warpwave_ir::{Flags, FloatPredicate, Intrinsic, Op, Result, Type, TypeKind, Value};

use super::{cast, matching, operands, unsupported};
use crate::Contract;
use crate::syntax::{Commas, Register, emit, float_suffix};
use crate::writer::Writer;

const BFLOAT_ONE: u32 = 0x3F80;
const BFLOAT_SIGN: u32 = 0x8000;

/// `.ftz` where an instruction on this type must flush denormal numbers.
#[inline]
pub fn ftz(w: &Writer, ty: Type) -> &'static str {
    if w.flushes && ty == Type::F32 { ".ftz" } else { "" }
}

/// The end of an opcode that gives `value`.
#[inline]
fn typed(w: &Writer, value: Value) -> (&'static str, &'static str) {
    let ty = w.function.ty(value);
    (ftz(w, ty), float_suffix(ty))
}

fn may_fuse(w: &Writer, value: Value) -> bool {
    match w.options.contract {
        Contract::Fast => true,
        Contract::On => w.function[value].flags.contains(Flags::CONTRACT),
        Contract::Off => false,
    }
}

fn may_approximate(w: &Writer, value: Value) -> bool {
    w.function[value].flags.contains(Flags::APPROXIMATE)
}

/// An explicit rounding keeps ptxas from fusing an instruction.
pub fn arithmetic(w: &mut Writer, value: Value) {
    let (op, [left, right]) = (w.function.op(value), operands(w, value));
    let fuses = may_fuse(w, value);
    if fuses && op != Op::FMul && multiply_add(w, value, op == Op::FSub).is_some() {
        return;
    }
    if w.function.ty(value).kind() == TypeKind::BFloat && !w.options.has(90, 78) {
        return bfloat_arithmetic(w, value);
    }
    emit!(w, &op.keyword()[1..], if fuses { "" } else { ".rn" }, typed(w, value); value, left, right);
}

fn multiply_add(w: &mut Writer, value: Value, subtracts: bool) -> Option<()> {
    let [left, right] = operands(w, value);
    let factors = |product| matching(w, product, Op::FMul).filter(|_| may_fuse(w, product) && w.has_one_user(product));
    let (product_first, [x, y]) = factors(left).map(|it| (true, it)).or_else(|| Some((false, factors(right)?)))?;
    let addend = if product_first { right } else { left };
    let [x, addend] = [(x, !product_first), (addend, product_first)].map(|(operand, is_subtracted)| {
        if subtracts && is_subtracted {
            let negated = w.temporary(w.class(value));
            set_sign(w, negated, operand, false);
            negated.into()
        } else {
            w.operand(operand)
        }
    });
    emit!(w, "fma.rn", typed(w, value); value, x, y, addend);
    Some(())
}

/// `x * 1 + y`, `y * -1 + x` and `x * y + -0` are exact.
fn bfloat_arithmetic(w: &mut Writer, value: Value) {
    let [left, right] = operands(w, value).map(|operand| w.register(operand));
    let constant = w.temporary(left.class);
    let (bits, [x, y, z]) = match w.function.op(value) {
        Op::FAdd => (BFLOAT_ONE, [left, constant, right]),
        Op::FSub => (BFLOAT_ONE | BFLOAT_SIGN, [right, constant, left]),
        _ => (BFLOAT_SIGN, [left, right, constant]),
    };
    emit!(w, "mov", constant.class; constant, in_each_lane(w.function.ty(value), bits));
    emit!(w, "fma.rn", typed(w, value); value, x, y, z);
}

fn in_each_lane(ty: Type, bits: u32) -> u32 {
    if ty.is_vector() { bits << 16 | bits } else { bits }
}

pub fn divide(w: &mut Writer, value: Value) {
    let [dividend, divisor] = operands(w, value);
    let single = w.function.ty(value) == Type::F32;
    let one = if single { 1f32.to_bits().into() } else { 1f64.to_bits() };
    let is_reciprocal = w.function.const_bits(dividend) == Some(one);
    let rounding = match single && w.options.approximates_division {
        _ if single && may_approximate(w, value) => ".approx",
        true if is_reciprocal => ".approx",
        true => ".full",
        false => ".rn",
    };
    if !is_reciprocal {
        return emit!(w, "div", rounding, typed(w, value); value, dividend, divisor);
    }
    match matching(w, divisor, Op::Intrinsic(Intrinsic::Sqrt)) {
        Some([square]) if may_approximate(w, value) && may_approximate(w, divisor) => {
            emit!(w, "rsqrt.approx", typed(w, value); value, square);
        }
        _ => emit!(w, "rcp", rounding, typed(w, value); value, divisor),
    }
}

/// `fneg`, or `fabs` if it `clears` the sign.
pub fn change_sign(w: &mut Writer, value: Value, clears: bool) {
    let target = w.register(value);
    set_sign(w, target, w.function.operand(value, 0), clears);
}

fn set_sign(w: &mut Writer, target: Register, source: Value, clears: bool) {
    let ty = w.function.ty(source);
    let native = match ty.kind() {
        TypeKind::Half => w.options.has(53, if clears { 65 } else { 60 }),
        TypeKind::BFloat => w.options.has(80, 70),
        _ => true,
    };
    if native {
        emit!(w, if clears { "abs" } else { "neg" }, float_suffix(ty); target, source);
    } else {
        let (opcode, mask) = if clears { ("and", 0x7FFF) } else { ("xor", 0x8000) };
        emit!(w, opcode, target.class; target, source, in_each_lane(ty, mask));
    }
}

fn copy_sign(w: &mut Writer, value: Value) {
    let (ty, class, [magnitude, sign]) = (w.function.ty(value), w.class(value), operands(w, value));
    if ty.width() > 16 {
        return emit!(w, "copysign", float_suffix(ty); value, sign, magnitude);
    }
    let [low, high] = [(); 2].map(|()| w.temporary(class));
    emit!(w, "and", class; low, magnitude, in_each_lane(ty, 0x7FFF));
    emit!(w, "and", class; high, sign, in_each_lane(ty, 0x8000));
    emit!(w, "or", class; value, low, high);
}

pub fn compare(w: &mut Writer, value: Value, predicate: FloatPredicate) {
    const RELATIONS: [&str; 16] =
        ["", "eq", "gt", "ge", "lt", "le", "ne", "num", "nan", "equ", "gtu", "geu", "ltu", "leu", "neu", ""];
    let [left, right] = operands(w, value);
    match RELATIONS[predicate as usize] {
        "" => emit!(w, "mov.pred"; value, i32::from(predicate == FloatPredicate::True)),
        relation => emit!(w, "setp.", relation, typed(w, left); value, left, right),
    }
}

pub fn intrinsic(w: &mut Writer, value: Value, intrinsic: Intrinsic) -> Result<()> {
    use Intrinsic::*;
    match intrinsic {
        FAbs => change_sign(w, value, true),
        CopySign => copy_sign(w, value),
        LRint | LlRint => cast::float_to_integer(w, value, ".rni", true),
        FpToSiSat | FpToUiSat => cast::saturate(w, value, intrinsic == FpToSiSat),
        _ => single_instruction(w, value, intrinsic)?,
    }
    Ok(())
}

fn single_instruction(w: &mut Writer, value: Value, intrinsic: Intrinsic) -> Result<()> {
    use Intrinsic::*;
    let (ty, arguments) = (w.function.ty(value), w.function.operands(value));
    let to_integer = |rounding| (rounding, ftz(w, ty), (float_suffix(ty), float_suffix(ty)));
    let plain = |opcode| (opcode, ftz(w, ty), (float_suffix(ty), ""));
    let opcode = match intrinsic {
        Fma | FMulAdd => plain("fma.rn"),
        Sqrt if ty == Type::F32 && may_approximate(w, value) => plain("sqrt.approx"),
        Sqrt => plain("sqrt.rn"),
        MinNum | MinimumNum => plain("min"),
        MaxNum | MaximumNum => plain("max"),
        Minimum => plain("min.NaN"),
        Maximum => plain("max.NaN"),
        Floor => to_integer("cvt.rmi"),
        Ceil => to_integer("cvt.rpi"),
        Trunc => to_integer("cvt.rzi"),
        Rint | NearbyInt | RoundEven => to_integer("cvt.rni"),
        Exp2 => plain("ex2.approx"),
        Log2 => plain("lg2.approx"),
        Sin => plain("sin.approx"),
        Cos => plain("cos.approx"),
        Tanh => {
            w.require("tanh.approx", 75, 70)?;
            ("tanh.approx", "", (float_suffix(ty), ""))
        }
        ArithmeticFence => ("mov", "", (w.class(value).untyped(), "")),
        _ => return Err(unsupported(w, value)),
    };
    emit!(w, opcode; value, Commas(arguments));
    Ok(())
}
