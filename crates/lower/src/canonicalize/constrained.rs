//! The constrained floating-point intrinsics as plain operations. A GPU raises no exceptions, and rounds to nearest
//! unless its code says otherwise, so only another static rounding would make a difference.

use warpwave_ir::{FloatPredicate, Inst, Intrinsic, Op, Result, Type, Value, bail};

use crate::Builder;

pub(super) const PREFIX: &str = "llvm.experimental.constrained.";

/// `name` is what follows the prefix.
pub(super) fn build(builder: &mut Builder, name: &str, call: Inst, arguments: &[Value]) -> Result<Value> {
    let (module, function) = (builder.module, &*builder.function);
    let word = |&argument: &Value| match function.op(argument) {
        Op::Metadata(id) => module.metadata.string(id),
        _ => None,
    };
    let (values, words) = arguments.split_at(arguments.iter().take_while(|argument| word(argument).is_none()).count());
    let mut roundings = words.iter().filter_map(word).filter(|word| word.starts_with("round."));
    let rounding = roundings.find(|&word| !matches!(word, "round.dynamic" | "round.tonearest"));
    let op = match name.split('.').next().unwrap_or(name) {
        "fcmp" | "fcmps" => words.first().and_then(word).and_then(FloatPredicate::from_keyword).map(Op::FCmp),
        base => Op::from_keyword(base)
            .filter(|&op| op != Op::Trunc)
            .or_else(|| Intrinsic::from_name(&format!("llvm.{base}")).map(Op::Intrinsic)),
    };
    let types: Vec<Type> = values.iter().map(|&value| function.ty(value)).collect();
    match (op.filter(|&op| fits(op, call.ty, &types)), rounding) {
        (Some(op), None) => Ok(builder.emit(call.with_op(op), values)),
        (Some(Op::FpTrunc), Some("round.towardzero")) => Ok(truncate(builder, values[0], call.ty, None)),
        (Some(Op::FpTrunc), Some("round.upward")) => {
            Ok(truncate(builder, values[0], call.ty, Some(FloatPredicate::Ogt)))
        }
        (Some(Op::FpTrunc), Some("round.downward")) => {
            Ok(truncate(builder, values[0], call.ty, Some(FloatPredicate::Olt)))
        }
        (Some(_), Some(rounding)) => bail!("{PREFIX}{name} with \"{rounding}\" is not supported"),
        (None, _) => bail!("{PREFIX}{name} is not supported with these operands"),
    }
}

/// Rounds toward zero, or away from it where the value compares with zero as `outward` says. The nearest number is that
/// one or its neighbour.
fn truncate(b: &mut Builder, value: Value, to: Type, outward: Option<FloatPredicate>) -> Value {
    let (from, integer) = (b.ty(value), to.with_element(Type::int(to.element().width())));
    let nearest = b.cast(Op::FpTrunc, value, to);
    let back = b.cast(Op::FpExt, nearest, from);
    let [rounded, exact] = [back, value].map(|number| b.intrinsic(Intrinsic::FAbs, &[number]));
    let (is_beyond, is_short) =
        (b.fcmp(FloatPredicate::Ogt, rounded, exact), b.fcmp(FloatPredicate::Olt, rounded, exact));
    let mut step = b.cast(Op::SExt, is_beyond, integer);
    if let Some(predicate) = outward {
        let zero = b.constant(from, 0);
        let (goes_out, one_more) = (b.fcmp(predicate, value, zero), b.cast(Op::ZExt, is_short, integer));
        step = b.select(goes_out, one_more, step);
    }
    let bits = b.cast(Op::Bitcast, nearest, integer);
    let bits = b.binary(Op::Add, bits, step);
    b.cast(Op::Bitcast, bits, to)
}

/// The verifier does not know these intrinsics, so their types are checked here.
fn fits(op: Op, result: Type, operands: &[Type]) -> bool {
    let Some(&first) = operands.first() else { return false };
    let (to, from) = (result.element(), first.element());
    if let (Op::Intrinsic(Intrinsic::Ldexp), &[_, exponent]) = (op, operands) {
        return result == first && to.is_float() && exponent.element().is_int() && exponent.with_element(to) == result;
    }
    let same_shape = result == first.with_element(to) && operands.iter().all(|&other| other == first);
    let between_floats = to.is_float() && from.is_float();
    same_shape
        && match (op, operands.len()) {
            (Op::FCmp(_), 2) => from.is_float() && to == Type::I1,
            (Op::FpExt, 1) => between_floats && to.width() > from.width(),
            (Op::FpTrunc, 1) => between_floats && to.width() < from.width(),
            (Op::FpToSi | Op::FpToUi, 1) => from.is_float() && to.is_int(),
            (Op::SiToFp | Op::UiToFp, 1) => from.is_int() && to.is_float(),
            (Op::Intrinsic(Intrinsic::LRint | Intrinsic::LlRint | Intrinsic::LRound | Intrinsic::LlRound), 1) => {
                from.is_float() && to.is_int()
            }
            (Op::Intrinsic(intrinsic), count) => {
                between_floats && to == from && intrinsic.signature() == format!("F:{}", "F".repeat(count))
            }
            (op, count) => op.is_float_binary() && count == 2 && between_floats && to == from,
        }
}
