//! The conversions that the hardware lacks: to `bfloat`, from `i1`, and to and from `i64`.

use warpwave_amd_isa::Opcode;
use warpwave_ir::{Flags, FloatPredicate, Intrinsic, Op, Type};

use super::power_of_two;
use super::term::Term;

pub(super) fn conversion<'t, 'f>(op: Op, x: Term<'t, 'f>, to: Type, flags: Flags) -> Option<Term<'t, 'f>> {
    let signed = matches!(op, Op::SiToFp | Op::FpToSi);
    Some(match (x.ty(), to) {
        (Type::F32, Type::BF16) => to_bfloat(x, flags),
        (Type::I1, _) => x.select(x.constant(to, 0).number(if signed { -1.0 } else { 1.0 }), 0.0),
        (Type::I64, _) => from_long(x, to, signed),
        (_, Type::I64) => to_long(x, signed),
        _ => return None,
    })
}

fn to_bfloat<'t, 'f>(x: Term<'t, 'f>, flags: Flags) -> Term<'t, 'f> {
    let bits = x.bits();
    let mut rounded = bits + (bits >> 16 & 1) + 0x7fff;
    if !flags.contains(Flags::NO_NANS) {
        // The carry could leave a NaN's fraction, and all ones is a constant that needs no register.
        rounded = x.compare(FloatPredicate::Ord, x).select(rounded, -1);
    }
    (rounded >> 16).cast(Op::Trunc, Type::I16).cast(Op::Bitcast, Type::BF16)
}

fn halves<'t, 'f>(long: Term<'t, 'f>) -> [Term<'t, 'f>; 2] {
    [long, long >> 32].map(|half| half.cast(Op::Trunc, Type::I32))
}

fn from_long<'t, 'f>(long: Term<'t, 'f>, to: Type, signed: bool) -> Term<'t, 'f> {
    let most = long.builder.borrow_mut().known_bits(long.value).max;
    let convert = if signed && most >> 63 != 0 { Op::SiToFp } else { Op::UiToFp };
    let [low, high] = halves(long);
    if most >> 32 == 0 || signed && long.inst().op == Op::SExt {
        return low.cast(convert, to);
    }
    if to == Type::F64 {
        return high.cast(convert, to).ldexp(low.int(32)) + low.cast(Op::UiToFp, to);
    }
    // The number is shifted up to fill the high word. Of the low one, rounding needs only whether it is zero.
    let least = |a: Term<'t, 'f>, b| a.call(Intrinsic::UMin, &[b]);
    let shift = if convert == Op::SiToFp {
        // If the high word is all sign, the low one's top bit decides whether it can go all the way.
        least(high.machine(Opcode::v_cls_i32, Type::I32, &[]) - 1, (low ^ high).ashr(31) + 32)
    } else {
        high.call(Intrinsic::Ctlz, &[high.constant(Type::I1, 0)])
    };
    let [low, high] = halves(long << shift.cast(Op::ZExt, Type::I64));
    (high | least(low, low.int(1))).cast(convert, to).ldexp(shift.number(32) - shift)
}

fn to_long<'t, 'f>(x: Term<'t, 'f>, signed: bool) -> Term<'t, 'f> {
    // The low word of a negative `float` would need more bits than it has.
    let by_magnitude = signed && x.ty() == Type::F32;
    let whole = x.call(Intrinsic::Trunc, &[]);
    let whole = if by_magnitude { whole.abs() } else { whole };
    let high = whole.ldexp(x.int(-32)).call(Intrinsic::Floor, &[]);
    let low = high.fma(-power_of_two(32), whole).cast(Op::FpToUi, Type::I32);
    let high = high.cast(if signed && !by_magnitude { Op::FpToSi } else { Op::FpToUi }, Type::I32);
    let join =
        |low: Term<'t, 'f>, high: Term<'t, 'f>| high.cast(Op::ZExt, Type::I64) << 32 | low.cast(Op::ZExt, Type::I64);
    if !by_magnitude {
        return join(low, high);
    }
    let sign = x.bits().ashr(31);
    join(low ^ sign, high ^ sign) - join(sign, sign)
}
