//! Floating-point arithmetic and comparisons, written once for the three formats.
//!
//! Sources arrive with their modifiers applied and their denormals flushed as the mode says; results get the same on
//! their way out. The instructions that the hardware approximates are correctly rounded here, or very nearly.

use std::f64::consts::TAU;

use warpwave_amd_isa::{Features, Kind, Opcode, Type};
use warpwave_float::{BF16, E4M3, E5M2, F16, F32, F64, Format, Rounding};

use super::lanes::{Function, Lane, function, table};
use super::{division, reduction};

/// The function of an instruction whose first source has the type `ty`.
pub fn function(opcode: Opcode, ty: Type) -> Option<Function> {
    let shared = match ty {
        Type::F16 => in_format::<16>(opcode),
        Type::F32 => in_format::<32>(opcode),
        Type::F64 => in_format::<64>(opcode),
        _ => None,
    };
    shared.or_else(|| in_one_format(opcode))
}

fn in_format<const BITS: u32>(opcode: Opcode) -> Option<Function> {
    match opcode.row().kind {
        Kind::Compare(_) | Kind::ScalarCompare(_) => {
            Some(function!(u64, f = Unit::new::<BITS>, |a, b| f.compare(a, b)))
        }
        Kind::Class => Some(function!(u64, f = Unit::new::<BITS>, |a, b| b >> f.class(a) & 1 != 0)),
        _ => table! { opcode, u64, f = Unit::new::<BITS>;
            v_add_f16 v_add_f32 v_add_f64 s_add_f16 s_add_f32 => |a, b| f.format.add(a, b, f.rounding);
            v_sub_f16 v_sub_f32 s_sub_f16 s_sub_f32 => |a, b| f.format.sub(a, b, f.rounding);
            v_subrev_f16 v_subrev_f32 => |a, b| f.format.sub(b, a, f.rounding);
            v_mul_f16 v_mul_f32 v_mul_f64 s_mul_f16 s_mul_f32 => |a, b| f.format.mul(a, b, f.rounding);
            v_fma_f16 v_fmac_f16 v_fmamk_f16 v_fmaak_f16 v_fma_legacy_f16
            v_fma_f32 v_fmac_f32 v_fmamk_f32 v_fmaak_f32 v_fma_mix_f32
            v_fma_f64 v_fmac_f64
            s_fmac_f16 s_fmac_f32 s_fmamk_f32 s_fmaak_f32 => |a, b, c| f.format.fma(a, b, c, f.rounding);

            v_min_f16 v_min_f32 v_min_f64 s_min_f16 s_min_f32 => |a, b| f.min(a, b);
            v_max_f16 v_max_f32 v_max_f64 s_max_f16 s_max_f32 => |a, b| f.max(a, b);
            v_min3_f16 v_min3_f32 => |a, b, c| f.min(f.min(a, b), c);
            v_max3_f16 v_max3_f32 => |a, b, c| f.max(f.max(a, b), c);
            v_minmax_f16 v_minmax_f32 => |a, b, c| f.max(f.min(a, b), c);
            v_maxmin_f16 v_maxmin_f32 => |a, b, c| f.min(f.max(a, b), c);
            v_med3_f16 v_med3_f32 => |a, b, c| f.median(a, b, c);
            v_minimum_f16 v_minimum_f32 v_minimum_f64 s_minimum_f16 s_minimum_f32 => |a, b| f.minimum(a, b);
            v_maximum_f16 v_maximum_f32 v_maximum_f64 s_maximum_f16 s_maximum_f32 => |a, b| f.maximum(a, b);
            v_minimum3_f16 v_minimum3_f32 => |a, b, c| f.minimum(f.minimum(a, b), c);
            v_maximum3_f16 v_maximum3_f32 => |a, b, c| f.maximum(f.maximum(a, b), c);
            v_minimummaximum_f16 v_minimummaximum_f32 => |a, b, c| f.maximum(f.minimum(a, b), c);
            v_maximumminimum_f16 v_maximumminimum_f32 => |a, b, c| f.minimum(f.maximum(a, b), c);

            v_trunc_f16 v_trunc_f32 v_trunc_f64 s_trunc_f16 s_trunc_f32 =>
                |a| f.format.round_to_integral(a, Rounding::Zero);
            v_ceil_f16 v_ceil_f32 v_ceil_f64 s_ceil_f16 s_ceil_f32 =>
                |a| f.format.round_to_integral(a, Rounding::Up);
            v_floor_f16 v_floor_f32 v_floor_f64 s_floor_f16 s_floor_f32 =>
                |a| f.format.round_to_integral(a, Rounding::Down);
            v_rndne_f16 v_rndne_f32 v_rndne_f64 s_rndne_f16 s_rndne_f32 =>
                |a| f.format.round_to_integral(a, Rounding::Nearest);
            v_fract_f16 v_fract_f32 v_fract_f64 => |a| f.fraction(a);
            v_ldexp_f16 v_ldexp_f32 v_ldexp_f64 => |a, b| f.format.scale(a, b as i32, f.rounding);
            v_frexp_exp_i16_f16 v_frexp_exp_i32_f32 v_frexp_exp_i32_f64 => |a| i64::from(f.exponent(a));
            v_frexp_mant_f16 v_frexp_mant_f32 v_frexp_mant_f64 => |a| f.format.scale(a, -f.exponent(a), f.rounding);

            v_s_rcp_f16 v_s_rcp_f32 v_rcp_f16 v_rcp_f32 v_rcp_iflag_f32 v_rcp_f64 => |a| f.approximate(a, f64::recip);
            v_s_sqrt_f16 v_s_sqrt_f32 v_sqrt_f16 v_sqrt_f32 v_sqrt_f64 => |a| f.approximate(a, f64::sqrt);
            v_s_rsq_f16 v_s_rsq_f32 v_rsq_f16 v_rsq_f32 v_rsq_f64 => |a| f.approximate(a, |a| a.sqrt().recip());
            v_s_exp_f16 v_s_exp_f32 v_exp_f16 v_exp_f32 => |a| f.approximate(a, libm::exp2);
            v_s_log_f16 v_s_log_f32 v_log_f16 v_log_f32 => |a| f.approximate(a, libm::log2);
            v_sin_f16 v_sin_f32 => |a| f.approximate(a, sine_of_turns);
            v_cos_f16 v_cos_f32 => |a| f.approximate(a, |a| sine_of_turns(0.25 - (a - a.round()).abs()));

            v_div_scale_f32 v_div_scale_f64 => |a, b, c| division::scale(f.format, a, b, c);
            v_div_fmas_f32 v_div_fmas_f64 => |a, b, c| division::fmas(f.format, [a, b, c], f.lane.flag, f.rounding);
            v_div_fixup_f16 v_div_fixup_legacy_f16 v_div_fixup_f32 v_div_fixup_f64 =>
                |a, b, c| division::fix_up(f.format, a, b, c, f.rounding);
        },
    }
}

fn in_one_format(opcode: Opcode) -> Option<Function> {
    table! { opcode, u64, f = Unit::new::<32>;
        v_mul_dx9_zero_f32 => |a, b| dx9_product(a, b, f.rounding);
        v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32 =>
            |a, b, c| if F32.is_zero(a) || F32.is_zero(b) { c } else { F32.fma(a, b, c, f.rounding) };
        v_mullit_f32 => |a, b, c| {
            let lit = F32.to_f64(b) > f32::MIN.into() && F32.to_f64(c) > 0.0;
            if lit { dx9_product(a, b, f.rounding) } else { f32::MIN.to_bits().into() }
        };
        v_mad_f16 v_mac_f16 v_madmk_f16 v_madak_f16 v_mad_legacy_f16 => |a, b, c| {
            let rounding = f.lane.mode.rounding(F16);
            F16.add(F16.flush(F16.mul(a, b, rounding)), c, rounding)
        };
        v_mad_f32 v_mac_f32 v_madmk_f32 v_madak_f32 v_mad_mix_f32 => |a, b, c| unfused(a, b, c, f.rounding);
        v_mad_legacy_f32 => |a, b, c| F32.add(F32.flush(dx9_product(a, b, f.rounding)), c, f.rounding);
        v_mad_mixlo_f16 v_mad_mixhi_f16 =>
            |a, b, c| F32.convert(unfused(a, b, c, f.rounding), F16, f.lane.mode.rounding(F16));
        v_fma_mixlo_f16 v_fma_mixhi_f16 =>
            |a, b, c| F32.convert(F32.fma(a, b, c, f.rounding), F16, f.lane.mode.rounding(F16));

        v_dot2_f32_f16 v_dot2acc_f32_f16 => |a, b, c| F32.flush(dot(F16, a, b, F32, F32.flush(c)));
        v_dot2_f32_bf16 v_dot2acc_f32_bf16 => |a, b, c| F32.flush(dot(BF16, a, b, F32, F32.flush(c)));
        v_dot2_f16_f16 => |a, b, c| dot(F16, a, b, F16, c);
        v_dot2_bf16_bf16 => |a, b, c| BF16.flush(dot(BF16, a, b, BF16, BF16.flush(c)));

        v_dot4_f32_fp8_fp8 => |a, b, c| dot4([E4M3, E4M3], [a, b], c);
        v_dot4_f32_fp8_bf8 => |a, b, c| dot4([E4M3, E5M2], [a, b], c);
        v_dot4_f32_bf8_fp8 => |a, b, c| dot4([E5M2, E4M3], [a, b], c);
        v_dot4_f32_bf8_bf8 => |a, b, c| dot4([E5M2, E5M2], [a, b], c);

        v_cubeid_f32 => |x, y, z| cube(x, y, z)[0];
        v_cubesc_f32 => |x, y, z| cube(x, y, z)[1];
        v_cubetc_f32 => |x, y, z| cube(x, y, z)[2];
        v_cubema_f32 => |x, y, z| F32.scale(cube(x, y, z)[3], 1, f.rounding);
        v_trig_preop_f64 => |a, b| reduction::two_over_pi_segment(a, b as u32 & 31);
    }
}

fn unfused(a: u64, b: u64, c: u64, rounding: Rounding) -> u64 {
    F32.add(F32.flush(F32.mul(a, b, rounding)), c, rounding)
}

/// A lane's arithmetic in one format.
#[derive(Clone, Copy)]
struct Unit {
    format: Format,
    rounding: Rounding,
    lane: Lane,
}

impl Unit {
    #[inline(always)]
    fn new<const BITS: u32>(lane: Lane) -> Self {
        let format = const { [F16, F32, F64][BITS as usize / 32] };
        Self { format, rounding: lane.mode.rounding(format), lane }
    }

    #[inline(always)]
    fn compare(self, a: u64, b: u64) -> bool {
        self.lane.form.condition.holds(self.format.to_f64(a).partial_cmp(&self.format.to_f64(b)))
    }

    /// The two kinds of NaN come first, and then the classes from negative infinity to positive infinity.
    #[inline(always)]
    fn class(self, a: u64) -> u32 {
        let format = self.format;
        if format.is_nan(a) {
            return u32::from(!format.is_signalling(a));
        }
        let reaches = |bound| u32::from(format.magnitude(a) >= bound);
        let size = reaches(1) + reaches(format.smallest_normal()) + reaches(format.infinity());
        if format.is_negative(a) { 5 - size } else { 6 + size }
    }

    #[inline(always)]
    fn min(self, a: u64, b: u64) -> u64 {
        self.choose(a, b, self.format.rank(a) < self.format.rank(b))
    }

    #[inline(always)]
    fn max(self, a: u64, b: u64) -> u64 {
        self.choose(a, b, self.format.rank(a) > self.format.rank(b))
    }

    fn unless_nan<const N: usize>(self, sources: [u64; N], result: u64) -> u64 {
        sources.into_iter().find(|&source| self.format.is_nan(source)).map_or(result, |nan| self.format.quiet(nan))
    }

    fn minimum(self, a: u64, b: u64) -> u64 {
        self.unless_nan([a, b], self.min(a, b))
    }

    fn maximum(self, a: u64, b: u64) -> u64 {
        self.unless_nan([a, b], self.max(a, b))
    }

    /// A number wins over a NaN, but for a signalling one in IEEE mode.
    #[inline(always)]
    fn choose(self, a: u64, b: u64, prefers_a: bool) -> u64 {
        let format = self.format;
        if !format.is_nan(a) && !format.is_nan(b) {
            return if prefers_a { a } else { b };
        }
        if self.lane.form.features.contains(Features::NO_NAN_MODES) {
            return [a, b].into_iter().find(|&value| !format.is_nan(value)).unwrap_or(format.quiet(a));
        }
        match [a, b].into_iter().find(|&nan| self.lane.mode.ieee() && format.is_signalling(nan)) {
            Some(nan) => format.quiet(nan),
            None if format.is_nan(b) => a,
            None => b,
        }
    }

    #[inline]
    fn median(self, a: u64, b: u64, c: u64) -> u64 {
        if [a, b, c].into_iter().any(|value| self.format.is_nan(value)) {
            return self.min(self.min(a, b), c);
        }
        self.max(self.min(a, b), self.min(self.max(a, b), c))
    }

    /// Stays below one where the subtraction would round up to it.
    fn fraction(self, a: u64) -> u64 {
        let format = self.format;
        let fraction = format.sub(a, format.round_to_integral(a, Rounding::Down), self.rounding);
        fraction - u64::from(fraction == format.one())
    }

    /// The power of two that leaves a magnitude from a half to one; zero where there is none.
    fn exponent(self, a: u64) -> i32 {
        let format = self.format;
        match format.exponent(a) {
            _ if format.is_zero(a) || !format.is_finite(a) => 0,
            0 => format.fraction(a).ilog2() as i32 + 2 - format.fraction_bits() as i32 - format.bias(),
            biased => biased + 1 - format.bias(),
        }
    }

    /// These ignore the rounding mode, and their own NaN is negative.
    #[inline(always)]
    fn approximate(self, a: u64, function: impl Fn(f64) -> f64) -> u64 {
        let format = self.format;
        match function(format.to_f64(a)) {
            _ if format.is_nan(a) => format.quiet(a),
            result if result.is_nan() => format.with_sign(format.nan(), true),
            result => format.round(result, Rounding::Nearest),
        }
    }
}

/// Zero times anything is zero.
fn dx9_product(a: u64, b: u64, rounding: Rounding) -> u64 {
    if F32.is_zero(a) || F32.is_zero(b) { 0 } else { F32.mul(a, b, rounding) }
}

/// Folds the angle into the quarter turns on each side of zero, where that is exact.
fn sine_of_turns(turns: f64) -> f64 {
    let near = if turns.abs() < 0.5 { turns } else { turns - turns.round() };
    let folded = if near.abs() > 0.25 { 0.5f64.copysign(near) - near } else { near };
    libm::sin(folded * TAU)
}

/// Adds the products of two pairs to `addend`, and rounds to nearest in any mode.
fn dot(element: Format, a: u64, b: u64, result: Format, addend: u64) -> u64 {
    let product = |shift: u32| element.to_f64(a >> shift & 0xffff) * element.to_f64(b >> shift & 0xffff);
    result.round(product(0) + product(16) + result.to_f64(addend), Rounding::Nearest)
}

/// As [`dot`], for four 8-bit floats.
fn dot4([left, right]: [Format; 2], [a, b]: [u64; 2], addend: u64) -> u64 {
    let product = |byte: u32| left.to_f64(a >> (8 * byte) & 0xff) * right.to_f64(b >> (8 * byte) & 0xff);
    F32.round((0..4).map(product).fold(F32.to_f64(addend), |sum, term| sum + term), Rounding::Nearest)
}

/// The face of a cube map that a direction points at, the two coordinates on it, and the major axis.
fn cube(x: u64, y: u64, z: u64) -> [u64; 4] {
    let size = |value| F32.to_f64(value).abs();
    let sign = |value| if F32.to_f64(value) < 0.0 { F32.sign_bit() } else { 0 };
    let negated = |value| value ^ F32.sign_bit();
    let (axis, major, s, t) = if size(z) >= size(x) && size(z) >= size(y) {
        (2, z, x ^ sign(z), negated(y))
    } else if size(y) >= size(x) {
        (1, y, x, z ^ sign(y))
    } else {
        (0, x, negated(z) ^ sign(x), negated(y))
    };
    [F32.round_integer(2 * axis + i128::from(sign(major) != 0), Rounding::Nearest), s, t, major]
}
