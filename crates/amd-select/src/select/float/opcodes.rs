//! The instructions that do one thing in several formats.

use warpwave_amd_isa::Opcode;
use warpwave_ir::{FloatPredicate, Type};

/// The opcodes for `half`, `float`, `double` and a pair of `half`, as far as there are any.
#[derive(Clone, Copy)]
pub(crate) struct Family(&'static [Opcode]);

impl Family {
    pub fn of(self, ty: Type) -> Option<Opcode> {
        let column = [Type::F16, Type::F32, Type::F64, Type::F16X2].iter().position(|&known| known == ty)?;
        self.0.get(column).copied()
    }
}

macro_rules! families {
    ($($name:ident: $($opcode:ident)+;)*) => {
        $(pub(crate) const $name: Family = Family(&[$(Opcode::$opcode),+]);)*
    };
}

families! {
    ADD: v_add_f16 v_add_f32 v_add_f64 v_pk_add_f16;
    SUB: v_sub_f16 v_sub_f32;
    MUL: v_mul_f16 v_mul_f32 v_mul_f64 v_pk_mul_f16;
    FMA: v_fma_f16 v_fma_f32 v_fma_f64 v_pk_fma_f16;
    MIN: v_min_f16 v_min_f32 v_min_f64 v_pk_min_f16;
    MAX: v_max_f16 v_max_f32 v_max_f64 v_pk_max_f16;
    MIN3: v_min3_f16 v_min3_f32;
    MAX3: v_max3_f16 v_max3_f32;
    MED3: v_med3_f16 v_med3_f32;
    MIN_THEN_MAX: v_minmax_f16 v_minmax_f32;
    MAX_THEN_MIN: v_maxmin_f16 v_maxmin_f32;
    FLOOR: v_floor_f16 v_floor_f32 v_floor_f64;
    CEIL: v_ceil_f16 v_ceil_f32 v_ceil_f64;
    TRUNC: v_trunc_f16 v_trunc_f32 v_trunc_f64;
    RINT: v_rndne_f16 v_rndne_f32 v_rndne_f64;
    FRACT: v_fract_f16 v_fract_f32 v_fract_f64;
    LDEXP: v_ldexp_f16 v_ldexp_f32 v_ldexp_f64;
    FREXP_FRACTION: v_frexp_mant_f16 v_frexp_mant_f32 v_frexp_mant_f64;
    FREXP_EXPONENT: v_frexp_exp_i16_f16 v_frexp_exp_i32_f32 v_frexp_exp_i32_f64;
    MINIMUM: v_minimum_f16 v_minimum_f32 v_minimum_f64;
    MAXIMUM: v_maximum_f16 v_maximum_f32 v_maximum_f64;
    CLASS: v_cmp_class_f16 v_cmp_class_f32 v_cmp_class_f64;
    RCP: v_rcp_f16 v_rcp_f32 v_rcp_f64;
    RSQ: v_rsq_f16 v_rsq_f32 v_rsq_f64;
    SQRT: v_sqrt_f16 v_sqrt_f32 v_sqrt_f64;
    EXP2: v_exp_f16 v_exp_f32;
    LOG2: v_log_f16 v_log_f32;
    SIN: v_sin_f16 v_sin_f32;
    COS: v_cos_f16 v_cos_f32;
    DIV_FIXUP: v_div_fixup_f16 v_div_fixup_f32 v_div_fixup_f64;
    NEVER: v_cmp_f_f16 v_cmp_f_f32 v_cmp_f_f64;
}

/// Those of the scalar unit.
pub(super) mod scalar {
    use super::{Family, Opcode};

    families! {
        ADD: s_add_f16 s_add_f32;
        SUB: s_sub_f16 s_sub_f32;
        MUL: s_mul_f16 s_mul_f32;
        FMAC: s_fmac_f16 s_fmac_f32;
        MIN: s_min_f16 s_min_f32;
        MAX: s_max_f16 s_max_f32;
        FLOOR: s_floor_f16 s_floor_f32;
        CEIL: s_ceil_f16 s_ceil_f32;
        TRUNC: s_trunc_f16 s_trunc_f32;
        RINT: s_rndne_f16 s_rndne_f32;
        LESS: s_cmp_lt_f16 s_cmp_lt_f32;
    }
}

/// The table has each format's comparisons in the order of their conditions, whose bits are less, equal, greater and
/// unordered.
fn condition(predicate: FloatPredicate) -> u16 {
    let bits = predicate as u16;
    bits >> 2 & 1 | (bits & 3) << 1 | bits & 8
}

pub(super) fn comparison(predicate: FloatPredicate, ty: Type) -> Option<Opcode> {
    Opcode::from_index(NEVER.of(ty)?.index() as u16 + condition(predicate))
}

/// Not for the predicates that always or never hold.
pub(super) fn scalar_comparison(predicate: FloatPredicate, ty: Type) -> Option<Opcode> {
    Opcode::from_index(scalar::LESS.of(ty)?.index() as u16 + condition(predicate) - 1)
}

pub(super) fn scalar_conversion(from: Type, to: Type, signed: bool) -> Option<Opcode> {
    let opcodes = match (from, to) {
        (Type::F16, Type::F32) => [Opcode::s_cvt_f32_f16; 2],
        (Type::F32, Type::F16) => [Opcode::s_cvt_f16_f32; 2],
        (Type::I32, Type::F32) => [Opcode::s_cvt_f32_u32, Opcode::s_cvt_f32_i32],
        (Type::F32, Type::I32) => [Opcode::s_cvt_u32_f32, Opcode::s_cvt_i32_f32],
        _ => return None,
    };
    Some(opcodes[usize::from(signed)])
}

/// The hardware's conversions to integers saturate, and take a NaN to zero.
pub(super) fn conversion(from: Type, to: Type, signed: bool) -> Option<Opcode> {
    let opcodes = match (from, to) {
        (Type::F16, Type::F32) => [Opcode::v_cvt_f32_f16; 2],
        (Type::F32, Type::F16) => [Opcode::v_cvt_f16_f32; 2],
        (Type::F32, Type::F64) => [Opcode::v_cvt_f64_f32; 2],
        (Type::F64, Type::F32) => [Opcode::v_cvt_f32_f64; 2],
        (Type::I16, Type::F16) => [Opcode::v_cvt_f16_u16, Opcode::v_cvt_f16_i16],
        (Type::I32, Type::F32) => [Opcode::v_cvt_f32_u32, Opcode::v_cvt_f32_i32],
        (Type::I32, Type::F64) => [Opcode::v_cvt_f64_u32, Opcode::v_cvt_f64_i32],
        (Type::F16, Type::I16) => [Opcode::v_cvt_u16_f16, Opcode::v_cvt_i16_f16],
        (Type::F32, Type::I32) => [Opcode::v_cvt_u32_f32, Opcode::v_cvt_i32_f32],
        (Type::F64, Type::I32) => [Opcode::v_cvt_u32_f64, Opcode::v_cvt_i32_f64],
        _ => return None,
    };
    Some(opcodes[usize::from(signed)])
}
