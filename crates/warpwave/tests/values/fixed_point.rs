//! Fixed-point and carry-less arithmetic, and conversions that round in a stated direction.

use warpwave_float::{F16, F32, F64, Rounding};

use crate::{Setup, check_on};

fn setups() -> [Setup; 2] {
    [Setup::new("sm_80"), Setup::new("gfx942")]
}

/// `%a` and `%b` in each thread, of which the second is odd.
const OPERANDS: &str = "%a = mul i32 %t, 2654435761
    %shifted = ashr i32 -1403630843, %t31
    %b = or i32 %shifted, 1";

fn check_operands(rest: &str, expected: impl Fn(u32, u32) -> u32) {
    let body = format!("%t31 = urem i32 %t, 31\n{OPERANDS}\n{rest}\nret i32 %r");
    check_on(&setups(), &[""], &body, |t| expected(t.wrapping_mul(2654435761), (-1403630843 >> (t % 31)) as u32 | 1));
}

#[test]
fn products_and_quotients_round_down_and_may_saturate() {
    for (sign, range) in [('s', i32::MIN.into()..=i32::MAX.into()), ('u', 0..=i128::from(u32::MAX))] {
        let read = |bits: u32| if sign == 's' { i128::from(bits as i32) } else { bits.into() };
        let clamp = |exact: i128| exact.clamp(*range.start(), *range.end()) as u32;
        let quotient = |a: u32, b: u32| ((read(a) << 7) * read(b).signum()).div_euclid(read(b).abs());
        let call = |name: &str| format!("%r = call i32 @llvm.{sign}{name}(i32 %a, i32 %b, i32 7)");
        check_operands(&call("mul.fix"), |a, b| ((read(a) * read(b)) >> 7) as u32);
        check_operands(&call("mul.fix.sat"), |a, b| clamp((read(a) * read(b)) >> 7));
        check_operands(&call("div.fix"), |a, b| quotient(a, b) as u32);
        check_operands(&call("div.fix.sat"), |a, b| clamp(quotient(a, b)));
    }
}

#[test]
fn a_product_without_carries() {
    check_operands("%r = call i32 @llvm.clmul(i32 %a, i32 %b)", |a, b| {
        (0..32).filter(|bit| b >> bit & 1 == 1).fold(0, |sum, bit| sum ^ a << bit)
    });
}

#[test]
fn a_truncation_rounds_as_it_is_told() {
    let modes = [
        ("towardzero", Rounding::Zero),
        ("upward", Rounding::Up),
        ("downward", Rounding::Down),
        ("tonearest", Rounding::Nearest),
    ];
    for (name, rounding) in modes {
        let to_half = format!(
            "%small = and i32 %a, -1207959553
             %x = bitcast i32 %small to float
             %y = call half @llvm.fptrunc.round(float %x, metadata !\"round.{name}\")
             %bits = bitcast half %y to i16
             %r = zext i16 %bits to i32"
        );
        check_operands(&to_half, |a, _| F16.round(F32.to_f64((a & !0x4800_0000).into()), rounding) as u32);
        let to_float = format!(
            "%wide = sext i32 %a to i64
             %spread = mul i64 %wide, 4294967311
             %x = bitcast i64 %spread to double
             %y = call float @llvm.fptrunc.round(double %x, metadata !\"round.{name}\")
             %r = bitcast float %y to i32"
        );
        let spread = |a: u32| i64::from(a as i32).wrapping_mul(4294967311) as u64;
        check_operands(&to_float, |a, _| F32.round(F64.to_f64(spread(a)), rounding) as u32);
    }
}
