//! Integer arithmetic, logic and comparisons. A function that matches a pattern writes nothing if it gives `None`.

use warpwave_ir::{Flags, IntPredicate, Intrinsic, Op, Result, Type, Value};

use super::registers::{pack_into, resize, resize_into};
use super::{matching, operands, unsupported, with_constant};
use crate::syntax::{Braces, Class, Commas, Operand, Register, emit};
use crate::writer::Writer;

pub fn binary(w: &mut Writer, value: Value, op: Op) {
    let [left, right] = operands(w, value);
    let class = w.class(value);
    let folded = match op {
        _ if class == Class::Pred => return logic(w, value, op),
        Op::Add => add_with_carry(w, value, op).or_else(|| multiply_add(w, value)),
        Op::Sub => add_with_carry(w, value, op),
        Op::Mul | Op::Shl => wide_product(w, value).map(|product| product.write(w, value, None)),
        Op::And => unsigned_field(w, value),
        Op::AShr => signed_field(w, value),
        Op::Or => join_halves(w, value, left, right).or_else(|| join_halves(w, value, right, left)),
        _ => None,
    };
    if folded.is_some() {
        return;
    }
    let (signed, unsigned) = (class.integer(true), class.integer(false));
    let (opcode, ty) = match op {
        Op::Xor if w.immediate(right) == Some(-1) => return emit!(w, "not", class; value, left),
        Op::Add => ("add", signed),
        Op::Sub if w.immediate(left) == Some(0) => return emit!(w, "neg", signed; value, right),
        Op::Sub => ("sub", signed),
        Op::Mul => ("mul.lo", signed),
        Op::UDiv => ("div", unsigned),
        Op::SDiv => ("div", signed),
        Op::URem => ("rem", unsigned),
        Op::SRem => ("rem", signed),
        Op::Shl => ("shl", class.untyped()),
        Op::LShr => ("shr", unsigned),
        Op::AShr => ("shr", signed),
        _ => (op.keyword(), class.untyped()),
    };
    let right = if matches!(op, Op::Shl | Op::LShr | Op::AShr) { shift_amount(w, right) } else { w.operand(right) };
    emit!(w, opcode, ty; value, left, right);
}

/// On one bit, the only defined divisor is 1 and the only defined shift is by 0.
fn logic(w: &mut Writer, value: Value, op: Op) {
    let [left, right] = operands(w, value);
    match op {
        Op::Xor if w.immediate(right) == Some(-1) => emit!(w, "not.pred"; value, left),
        Op::Xor | Op::Add | Op::Sub => emit!(w, "xor.pred"; value, left, right),
        Op::And | Op::Mul => emit!(w, "and.pred"; value, left, right),
        Op::Or => emit!(w, "or.pred"; value, left, right),
        Op::URem | Op::SRem => emit!(w, "mov.pred"; value, 0),
        _ => emit!(w, "mov.pred"; value, left),
    }
}

/// Shifts of every width count in 32 bits.
fn shift_amount(w: &mut Writer, amount: Value) -> Operand {
    if let Some(constant) = w.immediate(amount) {
        return Operand::Int(constant & 0xFF);
    }
    let narrow = matching(w, amount, Op::ZExt).map_or(amount, |[source]| source);
    let register = w.register(narrow);
    resize(w, register, Class::B32, false).into()
}

/// A 64-bit product of numbers of at most 32 bits.
struct WideProduct {
    signed: bool,
    left: Value,
    /// A value, or else a constant.
    right: std::result::Result<Value, i64>,
}

impl WideProduct {
    fn write(self, w: &mut Writer, value: Value, addend: Option<Value>) {
        let mut word = |factor| {
            let register = w.register(factor);
            Operand::from(resize(w, register, Class::B32, self.signed))
        };
        let factors = (word(self.left), ", ", self.right.map_or_else(Operand::Int, word));
        match addend {
            Some(addend) => emit!(w, "mad.wide", Class::B32.integer(self.signed); value, factors, addend),
            None => emit!(w, "mul.wide", Class::B32.integer(self.signed); value, factors),
        }
    }
}

fn wide_product(w: &Writer, value: Value) -> Option<WideProduct> {
    let function = w.function;
    let op = function.op(value);
    match op {
        _ if function.ty(value) != Type::I64 => return None,
        Op::SExt | Op::ZExt => return exact_product(w, function.operand(value, 0), op == Op::SExt),
        Op::Mul | Op::Shl => {}
        _ => return None,
    }
    let [left, right] = operands(w, value);
    let extension = Some(function.op(left)).filter(|op| matches!(op, Op::SExt | Op::ZExt))?;
    let narrow = |wide| matching(w, wide, extension).map(|[x]| x).filter(|&x| function.ty(x) != Type::I1);
    let (signed, left) = (extension == Op::SExt, narrow(left)?);
    let constant = match (op, w.immediate(right)) {
        (Op::Mul, None) => return Some(WideProduct { signed, left, right: Ok(narrow(right)?) }),
        (Op::Mul, Some(factor)) => factor,
        (_, Some(amount @ 0..32)) => 1 << amount,
        _ => return None,
    };
    let fits = if signed { i32::try_from(constant).is_ok() } else { u32::try_from(constant).is_ok() };
    fits.then_some(WideProduct { signed, left, right: Err(constant) })
}

/// A 32-bit product that does not wrap, and whose one user extends it.
fn exact_product(w: &Writer, product: Value, signed: bool) -> Option<WideProduct> {
    let [left, right] = matching(w, product, Op::Mul).filter(|_| w.has_one_user(product))?;
    let inst = &w.function[product];
    let is_exact = inst.ty == Type::I32 && inst.flags.contains(if signed { Flags::NSW } else { Flags::NUW });
    is_exact.then_some(WideProduct { signed, left, right: w.immediate(right).map_or(Ok(right), Err) })
}

/// Writes an extension, if it is that of such a product.
pub fn extend_product(w: &mut Writer, value: Value) -> Option<()> {
    wide_product(w, value).map(|product| product.write(w, value, None))
}

fn multiply_add(w: &mut Writer, value: Value) -> Option<()> {
    let [left, right] = operands(w, value);
    let mut terms = [(right, left), (left, right)].into_iter();
    terms.find_map(|(product, addend)| {
        w.has_one_user(product).then_some(())?;
        match wide_product(w, product) {
            // ptxas makes two instructions of a `mad.wide` by a power of two, and one of the pair.
            Some(WideProduct { right: Err(factor), .. })
                if factor.count_ones() == 1 && !w.options.wide_multiply_add =>
            {
                return None;
            }
            Some(product) => product.write(w, value, Some(addend)),
            None => {
                let [x, y] = matching(w, product, Op::Mul)?;
                emit!(w, "mad.lo", w.class(value).integer(true); value, x, y, addend);
            }
        }
        Some(())
    })
}

/// Matches `high + zext(x + y < x)` and `high - zext(x - y > x)`: the upper limb of a sum or a difference.
fn add_with_carry(w: &mut Writer, value: Value, op: Op) -> Option<()> {
    let [high, carry] = operands(w, value);
    let [wrapped] = matching(w, carry, Op::ZExt)?;
    let wraps = if op == Op::Add { IntPredicate::Ult } else { IntPredicate::Ugt };
    let [low, first] = matching(w, wrapped, Op::ICmp(wraps))?;
    let [x, y] = matching(w, low, op)?;
    let class = w.class(value);
    if first != x && (op, first) != (Op::Add, y) || w.class(low) != class || class == Class::B16 {
        return None;
    }
    w.options.has(20, 43).then_some(())?;
    let ty = class.integer(false);
    emit!(w, op.keyword(), ".cc", ty; w.temporary(class), x, y);
    match matching(w, high, op).filter(|_| w.has_one_user(high)) {
        Some([x, y]) => emit!(w, op.keyword(), 'c', ty; value, x, y),
        None => emit!(w, op.keyword(), 'c', ty; value, high, 0),
    }
    Some(())
}

/// Matches `x >> start & mask`.
fn unsigned_field(w: &mut Writer, value: Value) -> Option<()> {
    let (shifted, mask) = with_constant(w, value, Op::And)?;
    let (source, start) = with_constant(w, shifted, Op::LShr)?;
    let is_field = mask.wrapping_add(1).is_power_of_two() && start < 32;
    (is_field && w.class(value) == Class::B32 && w.has_one_user(shifted))
        .then(|| emit!(w, "bfe.u32"; value, source, start, mask.count_ones()))
}

/// Matches `x << up >> down`.
fn signed_field(w: &mut Writer, value: Value) -> Option<()> {
    let (shifted, down) = with_constant(w, value, Op::AShr)?;
    let (source, up) = with_constant(w, shifted, Op::Shl)?;
    let class = w.class(value);
    let (ty, length) = (class.integer(true), u64::from(class.bits()).checked_sub(down)?);
    match (down.checked_sub(up)?, length) {
        (0, 8 | 16 | 32) => emit!(w, "cvt", ty, ".s", length; value, w.register(source)),
        (start, _) if class != Class::B16 && w.has_one_user(shifted) || class == Class::B32 => {
            emit!(w, "bfe", ty; value, source, start, length)
        }
        _ => return None,
    }
    Some(())
}

/// Matches `zext(low) | extend(high) << half`.
fn join_halves(w: &mut Writer, value: Value, low: Value, high: Value) -> Option<()> {
    let half = w.class(value).bits() / 2;
    let [low] = matching(w, low, Op::ZExt)?;
    let (high, shift) = with_constant(w, high, Op::Shl)?;
    let [high] = matching(w, high, Op::ZExt).or(matching(w, high, Op::SExt))?;
    (shift == half.into() && w.class(low).bits() == half && w.class(high).bits() == half).then(|| {
        let whole = w.register(value);
        pack_into(w, whole, &[low, high]);
    })
}

pub fn compare(w: &mut Writer, value: Value, predicate: IntPredicate) {
    let signed = predicate.is_signed();
    let relation = &predicate.keyword()[predicate.keyword().len() - 2..];
    let [left, right] = operands(w, value);
    let class = w.class(left);
    if class != Class::Pred {
        return emit!(w, "setp.", relation, class.integer(signed); value, left, right);
    }
    let [left, right] = [left, right].map(|bit| {
        let bit = w.register(bit);
        resize(w, bit, Class::B32, signed)
    });
    emit!(w, "setp.", relation, Class::B32.integer(signed); value, left, right);
}

pub fn intrinsic(w: &mut Writer, value: Value, intrinsic: Intrinsic) -> Result<()> {
    use Intrinsic::*;
    let class = w.class(value);
    let mut plain = |opcode: &str, ty: &str| emit!(w, opcode, ty; value, Commas(w.function.operands(value)));
    match intrinsic {
        SMax | UMax => plain("max", class.integer(intrinsic == SMax)),
        SMin | UMin => plain("min", class.integer(intrinsic == SMin)),
        SMulHigh | UMulHigh => plain("mul.hi", class.integer(intrinsic == SMulHigh)),
        SAddSat => plain("add.sat", class.integer(true)),
        SSubSat => plain("sub.sat", class.integer(true)),
        BitReverse => plain("brev", class.untyped()),
        Abs => emit!(w, "abs", class.integer(true); value, w.function.operand(value, 0)),
        Ctpop | Ctlz | Cttz => count_bits(w, value, intrinsic),
        ByteSwap => swap_bytes(w, value),
        Fshl | Fshr => funnel_shift(w, value, intrinsic == Fshl),
        _ => return Err(unsupported(w, value)),
    }
    Ok(())
}

fn count_bits(w: &mut Writer, value: Value, intrinsic: Intrinsic) {
    let (target, mut source) = (w.register(value), w.register(w.function.operand(value, 0)));
    if intrinsic == Intrinsic::Cttz {
        let reversed = w.temporary(source.class);
        emit!(w, "brev", source.class; reversed, source);
        source = reversed;
    }
    let count = if target.class == Class::B32 { target } else { w.temporary(Class::B32) };
    emit!(w, if intrinsic == Intrinsic::Ctpop { "popc" } else { "clz" }, source.class; count, source);
    if count != target {
        resize_into(w, target, count, false);
    }
}

/// The words of a 64-bit value, the lower first.
fn words(w: &mut Writer, value: Value) -> [Register; 2] {
    let words = [(); 2].map(|()| w.temporary(Class::B32));
    emit!(w, "mov.b64"; Braces(words), w.register(value));
    words
}

fn swap_bytes(w: &mut Writer, value: Value) {
    const REVERSED: &str = "0x0123";
    let [source] = operands(w, value);
    if w.class(value) == Class::B32 {
        return emit!(w, "prmt.b32"; value, source, 0, REVERSED);
    }
    let [high, low] = words(w, source).map(|word| {
        let swapped = w.temporary(Class::B32);
        emit!(w, "prmt.b32"; swapped, word, 0, REVERSED);
        swapped
    });
    emit!(w, "mov.b64"; value, Braces([low, high]));
}

/// On 64 bits, bit 5 of the amount picks three of the four words, and each neighbouring pair gives a word.
fn funnel_shift(w: &mut Writer, value: Value, left: bool) {
    let opcode = if left { "shf.l.wrap.b32" } else { "shf.r.wrap.b32" };
    let [high, low, amount] = operands(w, value);
    if w.class(value) == Class::B32 {
        return emit!(w, opcode; value, low, high, amount);
    }
    let amount = shift_amount(w, amount);
    let [a, b] = words(w, low);
    let [c, d] = if high == low { [a, b] } else { words(w, high) };
    let (near, far) = if left { ([b, c, d], [a, b, c]) } else { ([a, b, c], [b, c, d]) };
    let window = match amount {
        Operand::Int(amount) if amount & 32 == 0 => near,
        Operand::Int(_) => far,
        _ => {
            let (bit, is_near) = (w.temporary(Class::B32), w.temporary(Class::Pred));
            emit!(w, "and.b32"; bit, amount, 32);
            emit!(w, "setp.eq.b32"; is_near, bit, 0);
            let mut choose = |index: usize| {
                let word = w.temporary(Class::B32);
                emit!(w, "selp.b32"; word, near[index], far[index], is_near);
                word
            };
            let [first, second] = [0, 1].map(&mut choose);
            [first, second, if high == low { first } else { choose(2) }]
        }
    };
    let amount = if let Operand::Int(amount) = amount { Operand::Int(amount & 31) } else { amount };
    let halves = [0, 1].map(|index| {
        let half = w.temporary(Class::B32);
        emit!(w, opcode; half, window[index], window[index + 1], amount);
        half
    });
    emit!(w, "mov.b64"; value, Braces(halves));
}
