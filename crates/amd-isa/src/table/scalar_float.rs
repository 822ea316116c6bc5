//! Float instructions of the scalar unit. They have no modifiers, and a 16-bit result clears the high half.

use crate::Condition::*;

rows! {
    from super::scalar::END;

    s_ceil_f32 [F32] [F32] Salu => SCALAR_FLOAT Sop1 96;
    s_floor_f32 [F32] [F32] Salu => SCALAR_FLOAT Sop1 97;
    s_trunc_f32 [F32] [F32] Salu => SCALAR_FLOAT Sop1 98;
    s_rndne_f32 [F32] [F32] Salu => SCALAR_FLOAT Sop1 99;
    s_cvt_f32_i32 [F32] [I32] Salu => SCALAR_FLOAT Sop1 100;
    s_cvt_f32_u32 [F32] [U32] Salu => SCALAR_FLOAT Sop1 101;
    s_cvt_i32_f32 [I32] [F32] Salu => SCALAR_FLOAT Sop1 102;
    s_cvt_u32_f32 [U32] [F32] Salu => SCALAR_FLOAT Sop1 103;
    s_cvt_f16_f32 [F16] [F32] Salu => SCALAR_FLOAT Sop1 104;
    s_cvt_f32_f16 [F32] [F16] Salu => SCALAR_FLOAT Sop1 105;
    s_cvt_hi_f32_f16 [F32] [U32] Salu => SCALAR_FLOAT Sop1 106;
    s_ceil_f16 [F16] [F16] Salu => SCALAR_FLOAT Sop1 107;
    s_floor_f16 [F16] [F16] Salu => SCALAR_FLOAT Sop1 108;
    s_trunc_f16 [F16] [F16] Salu => SCALAR_FLOAT Sop1 109;
    s_rndne_f16 [F16] [F16] Salu => SCALAR_FLOAT Sop1 110;

    s_add_f32 [F32] [F32 F32] Salu => SCALAR_FLOAT Sop2 64;
    s_sub_f32 [F32] [F32 F32] Salu => SCALAR_FLOAT Sop2 65;
    s_min_f32 [F32] [F32 F32] Salu => GFX12 Sop2 66 "s_min_num_f32", SCALAR_FLOAT Sop2 66;
    s_max_f32 [F32] [F32 F32] Salu => GFX12 Sop2 67 "s_max_num_f32", SCALAR_FLOAT Sop2 67;
    s_mul_f32 [F32] [F32 F32] Salu => SCALAR_FLOAT Sop2 68;
    s_fmaak_f32 [F32] [F32 F32 K32] Salu => SCALAR_FLOAT Sop2 69;
    s_fmamk_f32 [F32] [F32 K32 F32] Salu => SCALAR_FLOAT Sop2 70;
    s_fmac_f32 [F32] [F32 F32] Salu {READS_DST} => SCALAR_FLOAT Sop2 71;
    s_cvt_pk_rtz_f16_f32 [PkF16] [F32 F32] Salu => SCALAR_FLOAT Sop2 72;
    s_add_f16 [F16] [F16 F16] Salu => SCALAR_FLOAT Sop2 73;
    s_sub_f16 [F16] [F16 F16] Salu => SCALAR_FLOAT Sop2 74;
    s_min_f16 [F16] [F16 F16] Salu => GFX12 Sop2 75 "s_min_num_f16", SCALAR_FLOAT Sop2 75;
    s_max_f16 [F16] [F16 F16] Salu => GFX12 Sop2 76 "s_max_num_f16", SCALAR_FLOAT Sop2 76;
    s_mul_f16 [F16] [F16 F16] Salu => SCALAR_FLOAT Sop2 77;
    s_fmac_f16 [F16] [F16 F16] Salu {READS_DST} => SCALAR_FLOAT Sop2 78;

    s_cmp_lt_f32 [] [F32 F32] ScalarCompare(Lt) => SCALAR_FLOAT Sopc 65;
    s_cmp_eq_f32 [] [F32 F32] ScalarCompare(Eq) => SCALAR_FLOAT Sopc 66;
    s_cmp_le_f32 [] [F32 F32] ScalarCompare(Le) => SCALAR_FLOAT Sopc 67;
    s_cmp_gt_f32 [] [F32 F32] ScalarCompare(Gt) => SCALAR_FLOAT Sopc 68;
    s_cmp_lg_f32 [] [F32 F32] ScalarCompare(Lg) => SCALAR_FLOAT Sopc 69;
    s_cmp_ge_f32 [] [F32 F32] ScalarCompare(Ge) => SCALAR_FLOAT Sopc 70;
    s_cmp_o_f32 [] [F32 F32] ScalarCompare(Ordered) => SCALAR_FLOAT Sopc 71;
    s_cmp_u_f32 [] [F32 F32] ScalarCompare(Unordered) => SCALAR_FLOAT Sopc 72;
    s_cmp_nge_f32 [] [F32 F32] ScalarCompare(Nge) => SCALAR_FLOAT Sopc 73;
    s_cmp_nlg_f32 [] [F32 F32] ScalarCompare(Nlg) => SCALAR_FLOAT Sopc 74;
    s_cmp_ngt_f32 [] [F32 F32] ScalarCompare(Ngt) => SCALAR_FLOAT Sopc 75;
    s_cmp_nle_f32 [] [F32 F32] ScalarCompare(Nle) => SCALAR_FLOAT Sopc 76;
    s_cmp_neq_f32 [] [F32 F32] ScalarCompare(Neq) => SCALAR_FLOAT Sopc 77;
    s_cmp_nlt_f32 [] [F32 F32] ScalarCompare(Nlt) => SCALAR_FLOAT Sopc 78;
    s_cmp_lt_f16 [] [F16 F16] ScalarCompare(Lt) => SCALAR_FLOAT Sopc 81;
    s_cmp_eq_f16 [] [F16 F16] ScalarCompare(Eq) => SCALAR_FLOAT Sopc 82;
    s_cmp_le_f16 [] [F16 F16] ScalarCompare(Le) => SCALAR_FLOAT Sopc 83;
    s_cmp_gt_f16 [] [F16 F16] ScalarCompare(Gt) => SCALAR_FLOAT Sopc 84;
    s_cmp_lg_f16 [] [F16 F16] ScalarCompare(Lg) => SCALAR_FLOAT Sopc 85;
    s_cmp_ge_f16 [] [F16 F16] ScalarCompare(Ge) => SCALAR_FLOAT Sopc 86;
    s_cmp_o_f16 [] [F16 F16] ScalarCompare(Ordered) => SCALAR_FLOAT Sopc 87;
    s_cmp_u_f16 [] [F16 F16] ScalarCompare(Unordered) => SCALAR_FLOAT Sopc 88;
    s_cmp_nge_f16 [] [F16 F16] ScalarCompare(Nge) => SCALAR_FLOAT Sopc 89;
    s_cmp_nlg_f16 [] [F16 F16] ScalarCompare(Nlg) => SCALAR_FLOAT Sopc 90;
    s_cmp_ngt_f16 [] [F16 F16] ScalarCompare(Ngt) => SCALAR_FLOAT Sopc 91;
    s_cmp_nle_f16 [] [F16 F16] ScalarCompare(Nle) => SCALAR_FLOAT Sopc 92;
    s_cmp_neq_f16 [] [F16 F16] ScalarCompare(Neq) => SCALAR_FLOAT Sopc 93;
    s_cmp_nlt_f16 [] [F16 F16] ScalarCompare(Nlt) => SCALAR_FLOAT Sopc 94;
}
