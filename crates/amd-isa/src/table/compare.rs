//! Vector comparisons.

use crate::Condition::*;

rows! {
    from super::scaled::END;

    v_cmp_f_f16 [Mask] [F16 F16] Compare(False) =>
        GFX9 Vopc 32 NEG CLAMP SDWA, GFX10 Vopc 200 NEG CLAMP SDWA, GFX11 Vopc 0 NEG CLAMP OP_SEL DPP;
    v_cmp_lt_f16 [Mask] [F16 F16] Compare(Lt) =>
        GFX9 Vopc 33 NEG CLAMP SDWA, GFX10 Vopc 201 NEG CLAMP SDWA, GFX11 Vopc 1 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 1 NEG CLAMP DPP;
    v_cmp_eq_f16 [Mask] [F16 F16] Compare(Eq) =>
        GFX9 Vopc 34 NEG CLAMP SDWA, GFX10 Vopc 202 NEG CLAMP SDWA, GFX11 Vopc 2 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 2 NEG CLAMP DPP;
    v_cmp_le_f16 [Mask] [F16 F16] Compare(Le) =>
        GFX9 Vopc 35 NEG CLAMP SDWA, GFX10 Vopc 203 NEG CLAMP SDWA, GFX11 Vopc 3 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 3 NEG CLAMP DPP;
    v_cmp_gt_f16 [Mask] [F16 F16] Compare(Gt) =>
        GFX9 Vopc 36 NEG CLAMP SDWA, GFX10 Vopc 204 NEG CLAMP SDWA, GFX11 Vopc 4 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 4 NEG CLAMP DPP;
    v_cmp_lg_f16 [Mask] [F16 F16] Compare(Lg) =>
        GFX9 Vopc 37 NEG CLAMP SDWA, GFX10 Vopc 205 NEG CLAMP SDWA, GFX11 Vopc 5 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 5 NEG CLAMP DPP;
    v_cmp_ge_f16 [Mask] [F16 F16] Compare(Ge) =>
        GFX9 Vopc 38 NEG CLAMP SDWA, GFX10 Vopc 206 NEG CLAMP SDWA, GFX11 Vopc 6 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 6 NEG CLAMP DPP;
    v_cmp_o_f16 [Mask] [F16 F16] Compare(Ordered) =>
        GFX9 Vopc 39 NEG CLAMP SDWA, GFX10 Vopc 207 NEG CLAMP SDWA, GFX11 Vopc 7 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 7 NEG CLAMP DPP;
    v_cmp_u_f16 [Mask] [F16 F16] Compare(Unordered) =>
        GFX9 Vopc 40 NEG CLAMP SDWA, GFX10 Vopc 232 NEG CLAMP SDWA, GFX11 Vopc 8 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 8 NEG CLAMP DPP;
    v_cmp_nge_f16 [Mask] [F16 F16] Compare(Nge) =>
        GFX9 Vopc 41 NEG CLAMP SDWA, GFX10 Vopc 233 NEG CLAMP SDWA, GFX11 Vopc 9 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 9 NEG CLAMP DPP;
    v_cmp_nlg_f16 [Mask] [F16 F16] Compare(Nlg) =>
        GFX9 Vopc 42 NEG CLAMP SDWA, GFX10 Vopc 234 NEG CLAMP SDWA, GFX11 Vopc 10 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 10 NEG CLAMP DPP;
    v_cmp_ngt_f16 [Mask] [F16 F16] Compare(Ngt) =>
        GFX9 Vopc 43 NEG CLAMP SDWA, GFX10 Vopc 235 NEG CLAMP SDWA, GFX11 Vopc 11 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 11 NEG CLAMP DPP;
    v_cmp_nle_f16 [Mask] [F16 F16] Compare(Nle) =>
        GFX9 Vopc 44 NEG CLAMP SDWA, GFX10 Vopc 236 NEG CLAMP SDWA, GFX11 Vopc 12 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 12 NEG CLAMP DPP;
    v_cmp_neq_f16 [Mask] [F16 F16] Compare(Neq) =>
        GFX9 Vopc 45 NEG CLAMP SDWA, GFX10 Vopc 237 NEG CLAMP SDWA, GFX11 Vopc 13 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 13 NEG CLAMP DPP;
    v_cmp_nlt_f16 [Mask] [F16 F16] Compare(Nlt) =>
        GFX9 Vopc 46 NEG CLAMP SDWA, GFX10 Vopc 238 NEG CLAMP SDWA, GFX11 Vopc 14 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 14 NEG CLAMP DPP;
    v_cmp_t_f16 [Mask] [F16 F16] Compare(True) =>
        GFX9 Vopc 47 "v_cmp_tru_f16" NEG CLAMP SDWA, GFX10 Vopc 239 "v_cmp_tru_f16" NEG CLAMP SDWA,
        GFX11 Vopc 15 NEG CLAMP OP_SEL DPP;
    v_cmp_f_f32 [Mask] [F32 F32] Compare(False) =>
        GFX9 Vopc 64 NEG CLAMP SDWA, GFX10 Vopc 0 NEG CLAMP SDWA, GFX11 Vopc 16 NEG CLAMP DPP;
    v_cmp_lt_f32 [Mask] [F32 F32] Compare(Lt) =>
        GFX9 Vopc 65 NEG CLAMP SDWA, GFX10 Vopc 1 NEG CLAMP SDWA, GFX11 Vopc 17 NEG CLAMP DPP,
        GFX12 Vopc 17 NEG CLAMP DPP;
    v_cmp_eq_f32 [Mask] [F32 F32] Compare(Eq) =>
        GFX9 Vopc 66 NEG CLAMP SDWA, GFX10 Vopc 2 NEG CLAMP SDWA, GFX11 Vopc 18 NEG CLAMP DPP,
        GFX12 Vopc 18 NEG CLAMP DPP;
    v_cmp_le_f32 [Mask] [F32 F32] Compare(Le) =>
        GFX9 Vopc 67 NEG CLAMP SDWA, GFX10 Vopc 3 NEG CLAMP SDWA, GFX11 Vopc 19 NEG CLAMP DPP,
        GFX12 Vopc 19 NEG CLAMP DPP;
    v_cmp_gt_f32 [Mask] [F32 F32] Compare(Gt) =>
        GFX9 Vopc 68 NEG CLAMP SDWA, GFX10 Vopc 4 NEG CLAMP SDWA, GFX11 Vopc 20 NEG CLAMP DPP,
        GFX12 Vopc 20 NEG CLAMP DPP;
    v_cmp_lg_f32 [Mask] [F32 F32] Compare(Lg) =>
        GFX9 Vopc 69 NEG CLAMP SDWA, GFX10 Vopc 5 NEG CLAMP SDWA, GFX11 Vopc 21 NEG CLAMP DPP,
        GFX12 Vopc 21 NEG CLAMP DPP;
    v_cmp_ge_f32 [Mask] [F32 F32] Compare(Ge) =>
        GFX9 Vopc 70 NEG CLAMP SDWA, GFX10 Vopc 6 NEG CLAMP SDWA, GFX11 Vopc 22 NEG CLAMP DPP,
        GFX12 Vopc 22 NEG CLAMP DPP;
    v_cmp_o_f32 [Mask] [F32 F32] Compare(Ordered) =>
        GFX9 Vopc 71 NEG CLAMP SDWA, GFX10 Vopc 7 NEG CLAMP SDWA, GFX11 Vopc 23 NEG CLAMP DPP,
        GFX12 Vopc 23 NEG CLAMP DPP;
    v_cmp_u_f32 [Mask] [F32 F32] Compare(Unordered) =>
        GFX9 Vopc 72 NEG CLAMP SDWA, GFX10 Vopc 8 NEG CLAMP SDWA, GFX11 Vopc 24 NEG CLAMP DPP,
        GFX12 Vopc 24 NEG CLAMP DPP;
    v_cmp_nge_f32 [Mask] [F32 F32] Compare(Nge) =>
        GFX9 Vopc 73 NEG CLAMP SDWA, GFX10 Vopc 9 NEG CLAMP SDWA, GFX11 Vopc 25 NEG CLAMP DPP,
        GFX12 Vopc 25 NEG CLAMP DPP;
    v_cmp_nlg_f32 [Mask] [F32 F32] Compare(Nlg) =>
        GFX9 Vopc 74 NEG CLAMP SDWA, GFX10 Vopc 10 NEG CLAMP SDWA, GFX11 Vopc 26 NEG CLAMP DPP,
        GFX12 Vopc 26 NEG CLAMP DPP;
    v_cmp_ngt_f32 [Mask] [F32 F32] Compare(Ngt) =>
        GFX9 Vopc 75 NEG CLAMP SDWA, GFX10 Vopc 11 NEG CLAMP SDWA, GFX11 Vopc 27 NEG CLAMP DPP,
        GFX12 Vopc 27 NEG CLAMP DPP;
    v_cmp_nle_f32 [Mask] [F32 F32] Compare(Nle) =>
        GFX9 Vopc 76 NEG CLAMP SDWA, GFX10 Vopc 12 NEG CLAMP SDWA, GFX11 Vopc 28 NEG CLAMP DPP,
        GFX12 Vopc 28 NEG CLAMP DPP;
    v_cmp_neq_f32 [Mask] [F32 F32] Compare(Neq) =>
        GFX9 Vopc 77 NEG CLAMP SDWA, GFX10 Vopc 13 NEG CLAMP SDWA, GFX11 Vopc 29 NEG CLAMP DPP,
        GFX12 Vopc 29 NEG CLAMP DPP;
    v_cmp_nlt_f32 [Mask] [F32 F32] Compare(Nlt) =>
        GFX9 Vopc 78 NEG CLAMP SDWA, GFX10 Vopc 14 NEG CLAMP SDWA, GFX11 Vopc 30 NEG CLAMP DPP,
        GFX12 Vopc 30 NEG CLAMP DPP;
    v_cmp_t_f32 [Mask] [F32 F32] Compare(True) =>
        GFX9 Vopc 79 "v_cmp_tru_f32" NEG CLAMP SDWA, GFX10 Vopc 15 "v_cmp_tru_f32" NEG CLAMP SDWA,
        GFX11 Vopc 31 NEG CLAMP DPP;
    v_cmp_f_f64 [Mask] [F64 F64] Compare(False) =>
        GFX9 Vopc 96 NEG CLAMP, GFX10 Vopc 32 NEG CLAMP, GFX11 Vopc 32 NEG CLAMP;
    v_cmp_lt_f64 [Mask] [F64 F64] Compare(Lt) =>
        GFX9 Vopc 97 NEG CLAMP, GFX10 Vopc 33 NEG CLAMP, GFX11 Vopc 33 NEG CLAMP, GFX12 Vopc 33 NEG CLAMP;
    v_cmp_eq_f64 [Mask] [F64 F64] Compare(Eq) =>
        GFX9 Vopc 98 NEG CLAMP, GFX10 Vopc 34 NEG CLAMP, GFX11 Vopc 34 NEG CLAMP, GFX12 Vopc 34 NEG CLAMP;
    v_cmp_le_f64 [Mask] [F64 F64] Compare(Le) =>
        GFX9 Vopc 99 NEG CLAMP, GFX10 Vopc 35 NEG CLAMP, GFX11 Vopc 35 NEG CLAMP, GFX12 Vopc 35 NEG CLAMP;
    v_cmp_gt_f64 [Mask] [F64 F64] Compare(Gt) =>
        GFX9 Vopc 100 NEG CLAMP, GFX10 Vopc 36 NEG CLAMP, GFX11 Vopc 36 NEG CLAMP, GFX12 Vopc 36 NEG CLAMP;
    v_cmp_lg_f64 [Mask] [F64 F64] Compare(Lg) =>
        GFX9 Vopc 101 NEG CLAMP, GFX10 Vopc 37 NEG CLAMP, GFX11 Vopc 37 NEG CLAMP, GFX12 Vopc 37 NEG CLAMP;
    v_cmp_ge_f64 [Mask] [F64 F64] Compare(Ge) =>
        GFX9 Vopc 102 NEG CLAMP, GFX10 Vopc 38 NEG CLAMP, GFX11 Vopc 38 NEG CLAMP, GFX12 Vopc 38 NEG CLAMP;
    v_cmp_o_f64 [Mask] [F64 F64] Compare(Ordered) =>
        GFX9 Vopc 103 NEG CLAMP, GFX10 Vopc 39 NEG CLAMP, GFX11 Vopc 39 NEG CLAMP, GFX12 Vopc 39 NEG CLAMP;
    v_cmp_u_f64 [Mask] [F64 F64] Compare(Unordered) =>
        GFX9 Vopc 104 NEG CLAMP, GFX10 Vopc 40 NEG CLAMP, GFX11 Vopc 40 NEG CLAMP, GFX12 Vopc 40 NEG CLAMP;
    v_cmp_nge_f64 [Mask] [F64 F64] Compare(Nge) =>
        GFX9 Vopc 105 NEG CLAMP, GFX10 Vopc 41 NEG CLAMP, GFX11 Vopc 41 NEG CLAMP, GFX12 Vopc 41 NEG CLAMP;
    v_cmp_nlg_f64 [Mask] [F64 F64] Compare(Nlg) =>
        GFX9 Vopc 106 NEG CLAMP, GFX10 Vopc 42 NEG CLAMP, GFX11 Vopc 42 NEG CLAMP, GFX12 Vopc 42 NEG CLAMP;
    v_cmp_ngt_f64 [Mask] [F64 F64] Compare(Ngt) =>
        GFX9 Vopc 107 NEG CLAMP, GFX10 Vopc 43 NEG CLAMP, GFX11 Vopc 43 NEG CLAMP, GFX12 Vopc 43 NEG CLAMP;
    v_cmp_nle_f64 [Mask] [F64 F64] Compare(Nle) =>
        GFX9 Vopc 108 NEG CLAMP, GFX10 Vopc 44 NEG CLAMP, GFX11 Vopc 44 NEG CLAMP, GFX12 Vopc 44 NEG CLAMP;
    v_cmp_neq_f64 [Mask] [F64 F64] Compare(Neq) =>
        GFX9 Vopc 109 NEG CLAMP, GFX10 Vopc 45 NEG CLAMP, GFX11 Vopc 45 NEG CLAMP, GFX12 Vopc 45 NEG CLAMP;
    v_cmp_nlt_f64 [Mask] [F64 F64] Compare(Nlt) =>
        GFX9 Vopc 110 NEG CLAMP, GFX10 Vopc 46 NEG CLAMP, GFX11 Vopc 46 NEG CLAMP, GFX12 Vopc 46 NEG CLAMP;
    v_cmp_t_f64 [Mask] [F64 F64] Compare(True) =>
        GFX9 Vopc 111 "v_cmp_tru_f64" NEG CLAMP, GFX10 Vopc 47 "v_cmp_tru_f64" NEG CLAMP, GFX11 Vopc 47 NEG CLAMP;
    v_cmp_lt_i16 [Mask] [I16 I16] Compare(Lt) =>
        GFX9 Vopc 161 SDWA, GFX10 Vopc 137 SDWA, GFX11 Vopc 49 OP_SEL DPP, GFX12 Vopc 49 DPP;
    v_cmp_eq_i16 [Mask] [I16 I16] Compare(Eq) =>
        GFX9 Vopc 162 SDWA, GFX10 Vopc 138 SDWA, GFX11 Vopc 50 OP_SEL DPP, GFX12 Vopc 50 DPP;
    v_cmp_le_i16 [Mask] [I16 I16] Compare(Le) =>
        GFX9 Vopc 163 SDWA, GFX10 Vopc 139 SDWA, GFX11 Vopc 51 OP_SEL DPP, GFX12 Vopc 51 DPP;
    v_cmp_gt_i16 [Mask] [I16 I16] Compare(Gt) =>
        GFX9 Vopc 164 SDWA, GFX10 Vopc 140 SDWA, GFX11 Vopc 52 OP_SEL DPP, GFX12 Vopc 52 DPP;
    v_cmp_ne_i16 [Mask] [I16 I16] Compare(Lg) =>
        GFX9 Vopc 165 SDWA, GFX10 Vopc 141 SDWA, GFX11 Vopc 53 OP_SEL DPP, GFX12 Vopc 53 DPP;
    v_cmp_ge_i16 [Mask] [I16 I16] Compare(Ge) =>
        GFX9 Vopc 166 SDWA, GFX10 Vopc 142 SDWA, GFX11 Vopc 54 OP_SEL DPP, GFX12 Vopc 54 DPP;
    v_cmp_lt_u16 [Mask] [U16 U16] Compare(Lt) =>
        GFX9 Vopc 169 SDWA, GFX10 Vopc 169 SDWA, GFX11 Vopc 57 OP_SEL DPP, GFX12 Vopc 57 DPP;
    v_cmp_eq_u16 [Mask] [U16 U16] Compare(Eq) =>
        GFX9 Vopc 170 SDWA, GFX10 Vopc 170 SDWA, GFX11 Vopc 58 OP_SEL DPP, GFX12 Vopc 58 DPP;
    v_cmp_le_u16 [Mask] [U16 U16] Compare(Le) =>
        GFX9 Vopc 171 SDWA, GFX10 Vopc 171 SDWA, GFX11 Vopc 59 OP_SEL DPP, GFX12 Vopc 59 DPP;
    v_cmp_gt_u16 [Mask] [U16 U16] Compare(Gt) =>
        GFX9 Vopc 172 SDWA, GFX10 Vopc 172 SDWA, GFX11 Vopc 60 OP_SEL DPP, GFX12 Vopc 60 DPP;
    v_cmp_ne_u16 [Mask] [U16 U16] Compare(Lg) =>
        GFX9 Vopc 173 SDWA, GFX10 Vopc 173 SDWA, GFX11 Vopc 61 OP_SEL DPP, GFX12 Vopc 61 DPP;
    v_cmp_ge_u16 [Mask] [U16 U16] Compare(Ge) =>
        GFX9 Vopc 174 SDWA, GFX10 Vopc 174 SDWA, GFX11 Vopc 62 OP_SEL DPP, GFX12 Vopc 62 DPP;
    v_cmp_f_i32 [Mask] [I32 I32] Compare(False) => GFX9 Vopc 192 SDWA, GFX10 Vopc 128 SDWA, GFX11 Vopc 64 DPP;
    v_cmp_lt_i32 [Mask] [I32 I32] Compare(Lt) =>
        GFX9 Vopc 193 SDWA, GFX10 Vopc 129 SDWA, GFX11 Vopc 65 DPP, GFX12 Vopc 65 DPP;
    v_cmp_eq_i32 [Mask] [I32 I32] Compare(Eq) =>
        GFX9 Vopc 194 SDWA, GFX10 Vopc 130 SDWA, GFX11 Vopc 66 DPP, GFX12 Vopc 66 DPP;
    v_cmp_le_i32 [Mask] [I32 I32] Compare(Le) =>
        GFX9 Vopc 195 SDWA, GFX10 Vopc 131 SDWA, GFX11 Vopc 67 DPP, GFX12 Vopc 67 DPP;
    v_cmp_gt_i32 [Mask] [I32 I32] Compare(Gt) =>
        GFX9 Vopc 196 SDWA, GFX10 Vopc 132 SDWA, GFX11 Vopc 68 DPP, GFX12 Vopc 68 DPP;
    v_cmp_ne_i32 [Mask] [I32 I32] Compare(Lg) =>
        GFX9 Vopc 197 SDWA, GFX10 Vopc 133 SDWA, GFX11 Vopc 69 DPP, GFX12 Vopc 69 DPP;
    v_cmp_ge_i32 [Mask] [I32 I32] Compare(Ge) =>
        GFX9 Vopc 198 SDWA, GFX10 Vopc 134 SDWA, GFX11 Vopc 70 DPP, GFX12 Vopc 70 DPP;
    v_cmp_t_i32 [Mask] [I32 I32] Compare(True) => GFX9 Vopc 199 SDWA, GFX10 Vopc 135 SDWA, GFX11 Vopc 71 DPP;
    v_cmp_f_u32 [Mask] [U32 U32] Compare(False) => GFX9 Vopc 200 SDWA, GFX10 Vopc 192 SDWA, GFX11 Vopc 72 DPP;
    v_cmp_lt_u32 [Mask] [U32 U32] Compare(Lt) =>
        GFX9 Vopc 201 SDWA, GFX10 Vopc 193 SDWA, GFX11 Vopc 73 DPP, GFX12 Vopc 73 DPP;
    v_cmp_eq_u32 [Mask] [U32 U32] Compare(Eq) =>
        GFX9 Vopc 202 SDWA, GFX10 Vopc 194 SDWA, GFX11 Vopc 74 DPP, GFX12 Vopc 74 DPP;
    v_cmp_le_u32 [Mask] [U32 U32] Compare(Le) =>
        GFX9 Vopc 203 SDWA, GFX10 Vopc 195 SDWA, GFX11 Vopc 75 DPP, GFX12 Vopc 75 DPP;
    v_cmp_gt_u32 [Mask] [U32 U32] Compare(Gt) =>
        GFX9 Vopc 204 SDWA, GFX10 Vopc 196 SDWA, GFX11 Vopc 76 DPP, GFX12 Vopc 76 DPP;
    v_cmp_ne_u32 [Mask] [U32 U32] Compare(Lg) =>
        GFX9 Vopc 205 SDWA, GFX10 Vopc 197 SDWA, GFX11 Vopc 77 DPP, GFX12 Vopc 77 DPP;
    v_cmp_ge_u32 [Mask] [U32 U32] Compare(Ge) =>
        GFX9 Vopc 206 SDWA, GFX10 Vopc 198 SDWA, GFX11 Vopc 78 DPP, GFX12 Vopc 78 DPP;
    v_cmp_t_u32 [Mask] [U32 U32] Compare(True) => GFX9 Vopc 207 SDWA, GFX10 Vopc 199 SDWA, GFX11 Vopc 79 DPP;
    v_cmp_f_i64 [Mask] [I64 I64] Compare(False) => GFX9 Vopc 224, GFX10 Vopc 160, GFX11 Vopc 80;
    v_cmp_lt_i64 [Mask] [I64 I64] Compare(Lt) => GFX9 Vopc 225, GFX10 Vopc 161, GFX11 Vopc 81, GFX12 Vopc 81;
    v_cmp_eq_i64 [Mask] [I64 I64] Compare(Eq) => GFX9 Vopc 226, GFX10 Vopc 162, GFX11 Vopc 82, GFX12 Vopc 82;
    v_cmp_le_i64 [Mask] [I64 I64] Compare(Le) => GFX9 Vopc 227, GFX10 Vopc 163, GFX11 Vopc 83, GFX12 Vopc 83;
    v_cmp_gt_i64 [Mask] [I64 I64] Compare(Gt) => GFX9 Vopc 228, GFX10 Vopc 164, GFX11 Vopc 84, GFX12 Vopc 84;
    v_cmp_ne_i64 [Mask] [I64 I64] Compare(Lg) => GFX9 Vopc 229, GFX10 Vopc 165, GFX11 Vopc 85, GFX12 Vopc 85;
    v_cmp_ge_i64 [Mask] [I64 I64] Compare(Ge) => GFX9 Vopc 230, GFX10 Vopc 166, GFX11 Vopc 86, GFX12 Vopc 86;
    v_cmp_t_i64 [Mask] [I64 I64] Compare(True) => GFX9 Vopc 231, GFX10 Vopc 167, GFX11 Vopc 87;
    v_cmp_f_u64 [Mask] [U64 U64] Compare(False) => GFX9 Vopc 232, GFX10 Vopc 224, GFX11 Vopc 88;
    v_cmp_lt_u64 [Mask] [U64 U64] Compare(Lt) => GFX9 Vopc 233, GFX10 Vopc 225, GFX11 Vopc 89, GFX12 Vopc 89;
    v_cmp_eq_u64 [Mask] [U64 U64] Compare(Eq) => GFX9 Vopc 234, GFX10 Vopc 226, GFX11 Vopc 90, GFX12 Vopc 90;
    v_cmp_le_u64 [Mask] [U64 U64] Compare(Le) => GFX9 Vopc 235, GFX10 Vopc 227, GFX11 Vopc 91, GFX12 Vopc 91;
    v_cmp_gt_u64 [Mask] [U64 U64] Compare(Gt) => GFX9 Vopc 236, GFX10 Vopc 228, GFX11 Vopc 92, GFX12 Vopc 92;
    v_cmp_ne_u64 [Mask] [U64 U64] Compare(Lg) => GFX9 Vopc 237, GFX10 Vopc 229, GFX11 Vopc 93, GFX12 Vopc 93;
    v_cmp_ge_u64 [Mask] [U64 U64] Compare(Ge) => GFX9 Vopc 238, GFX10 Vopc 230, GFX11 Vopc 94, GFX12 Vopc 94;
    v_cmp_t_u64 [Mask] [U64 U64] Compare(True) => GFX9 Vopc 239, GFX10 Vopc 231, GFX11 Vopc 95;
    v_cmp_class_f16 [Mask] [F16 U16] Class =>
        GFX9 Vopc 20 NEG SDWA, GFX10 Vopc 143 NEG SDWA, GFX11 Vopc 125 NEG OP_SEL DPP, GFX12 Vopc 125 NEG DPP;
    v_cmp_class_f32 [Mask] [F32 U32] Class =>
        GFX9 Vopc 16 NEG SDWA, GFX10 Vopc 136 NEG SDWA, GFX11 Vopc 126 NEG DPP, GFX12 Vopc 126 NEG DPP;
    v_cmp_class_f64 [Mask] [F64 U32] Class =>
        GFX9 Vopc 18 NEG, GFX10 Vopc 168 NEG, GFX11 Vopc 127 NEG, GFX12 Vopc 127 NEG;
    v_cmpx_f_f16 [Mask] [F16 F16] Compare(False) {WRITES_EXEC} =>
        GFX9 Vopc 48 NEG CLAMP SDWA, GFX10 Vopc 216 NEG CLAMP SDWA, GFX11 Vopc 128 NEG CLAMP OP_SEL DPP;
    v_cmpx_lt_f16 [Mask] [F16 F16] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 49 NEG CLAMP SDWA, GFX10 Vopc 217 NEG CLAMP SDWA, GFX11 Vopc 129 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 129 NEG CLAMP DPP;
    v_cmpx_eq_f16 [Mask] [F16 F16] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 50 NEG CLAMP SDWA, GFX10 Vopc 218 NEG CLAMP SDWA, GFX11 Vopc 130 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 130 NEG CLAMP DPP;
    v_cmpx_le_f16 [Mask] [F16 F16] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 51 NEG CLAMP SDWA, GFX10 Vopc 219 NEG CLAMP SDWA, GFX11 Vopc 131 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 131 NEG CLAMP DPP;
    v_cmpx_gt_f16 [Mask] [F16 F16] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 52 NEG CLAMP SDWA, GFX10 Vopc 220 NEG CLAMP SDWA, GFX11 Vopc 132 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 132 NEG CLAMP DPP;
    v_cmpx_lg_f16 [Mask] [F16 F16] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 53 NEG CLAMP SDWA, GFX10 Vopc 221 NEG CLAMP SDWA, GFX11 Vopc 133 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 133 NEG CLAMP DPP;
    v_cmpx_ge_f16 [Mask] [F16 F16] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 54 NEG CLAMP SDWA, GFX10 Vopc 222 NEG CLAMP SDWA, GFX11 Vopc 134 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 134 NEG CLAMP DPP;
    v_cmpx_o_f16 [Mask] [F16 F16] Compare(Ordered) {WRITES_EXEC} =>
        GFX9 Vopc 55 NEG CLAMP SDWA, GFX10 Vopc 223 NEG CLAMP SDWA, GFX11 Vopc 135 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 135 NEG CLAMP DPP;
    v_cmpx_u_f16 [Mask] [F16 F16] Compare(Unordered) {WRITES_EXEC} =>
        GFX9 Vopc 56 NEG CLAMP SDWA, GFX10 Vopc 248 NEG CLAMP SDWA, GFX11 Vopc 136 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 136 NEG CLAMP DPP;
    v_cmpx_nge_f16 [Mask] [F16 F16] Compare(Nge) {WRITES_EXEC} =>
        GFX9 Vopc 57 NEG CLAMP SDWA, GFX10 Vopc 249 NEG CLAMP SDWA, GFX11 Vopc 137 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 137 NEG CLAMP DPP;
    v_cmpx_nlg_f16 [Mask] [F16 F16] Compare(Nlg) {WRITES_EXEC} =>
        GFX9 Vopc 58 NEG CLAMP SDWA, GFX10 Vopc 250 NEG CLAMP SDWA, GFX11 Vopc 138 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 138 NEG CLAMP DPP;
    v_cmpx_ngt_f16 [Mask] [F16 F16] Compare(Ngt) {WRITES_EXEC} =>
        GFX9 Vopc 59 NEG CLAMP SDWA, GFX10 Vopc 251 NEG CLAMP SDWA, GFX11 Vopc 139 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 139 NEG CLAMP DPP;
    v_cmpx_nle_f16 [Mask] [F16 F16] Compare(Nle) {WRITES_EXEC} =>
        GFX9 Vopc 60 NEG CLAMP SDWA, GFX10 Vopc 252 NEG CLAMP SDWA, GFX11 Vopc 140 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 140 NEG CLAMP DPP;
    v_cmpx_neq_f16 [Mask] [F16 F16] Compare(Neq) {WRITES_EXEC} =>
        GFX9 Vopc 61 NEG CLAMP SDWA, GFX10 Vopc 253 NEG CLAMP SDWA, GFX11 Vopc 141 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 141 NEG CLAMP DPP;
    v_cmpx_nlt_f16 [Mask] [F16 F16] Compare(Nlt) {WRITES_EXEC} =>
        GFX9 Vopc 62 NEG CLAMP SDWA, GFX10 Vopc 254 NEG CLAMP SDWA, GFX11 Vopc 142 NEG CLAMP OP_SEL DPP,
        GFX12 Vopc 142 NEG CLAMP DPP;
    v_cmpx_t_f16 [Mask] [F16 F16] Compare(True) {WRITES_EXEC} =>
        GFX9 Vopc 63 "v_cmpx_tru_f16" NEG CLAMP SDWA, GFX10 Vopc 255 "v_cmpx_tru_f16" NEG CLAMP SDWA,
        GFX11 Vopc 143 NEG CLAMP OP_SEL DPP;
    v_cmpx_f_f32 [Mask] [F32 F32] Compare(False) {WRITES_EXEC} =>
        GFX9 Vopc 80 NEG CLAMP SDWA, GFX10 Vopc 16 NEG CLAMP SDWA, GFX11 Vopc 144 NEG CLAMP DPP;
    v_cmpx_lt_f32 [Mask] [F32 F32] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 81 NEG CLAMP SDWA, GFX10 Vopc 17 NEG CLAMP SDWA, GFX11 Vopc 145 NEG CLAMP DPP,
        GFX12 Vopc 145 NEG CLAMP DPP;
    v_cmpx_eq_f32 [Mask] [F32 F32] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 82 NEG CLAMP SDWA, GFX10 Vopc 18 NEG CLAMP SDWA, GFX11 Vopc 146 NEG CLAMP DPP,
        GFX12 Vopc 146 NEG CLAMP DPP;
    v_cmpx_le_f32 [Mask] [F32 F32] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 83 NEG CLAMP SDWA, GFX10 Vopc 19 NEG CLAMP SDWA, GFX11 Vopc 147 NEG CLAMP DPP,
        GFX12 Vopc 147 NEG CLAMP DPP;
    v_cmpx_gt_f32 [Mask] [F32 F32] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 84 NEG CLAMP SDWA, GFX10 Vopc 20 NEG CLAMP SDWA, GFX11 Vopc 148 NEG CLAMP DPP,
        GFX12 Vopc 148 NEG CLAMP DPP;
    v_cmpx_lg_f32 [Mask] [F32 F32] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 85 NEG CLAMP SDWA, GFX10 Vopc 21 NEG CLAMP SDWA, GFX11 Vopc 149 NEG CLAMP DPP,
        GFX12 Vopc 149 NEG CLAMP DPP;
    v_cmpx_ge_f32 [Mask] [F32 F32] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 86 NEG CLAMP SDWA, GFX10 Vopc 22 NEG CLAMP SDWA, GFX11 Vopc 150 NEG CLAMP DPP,
        GFX12 Vopc 150 NEG CLAMP DPP;
    v_cmpx_o_f32 [Mask] [F32 F32] Compare(Ordered) {WRITES_EXEC} =>
        GFX9 Vopc 87 NEG CLAMP SDWA, GFX10 Vopc 23 NEG CLAMP SDWA, GFX11 Vopc 151 NEG CLAMP DPP,
        GFX12 Vopc 151 NEG CLAMP DPP;
    v_cmpx_u_f32 [Mask] [F32 F32] Compare(Unordered) {WRITES_EXEC} =>
        GFX9 Vopc 88 NEG CLAMP SDWA, GFX10 Vopc 24 NEG CLAMP SDWA, GFX11 Vopc 152 NEG CLAMP DPP,
        GFX12 Vopc 152 NEG CLAMP DPP;
    v_cmpx_nge_f32 [Mask] [F32 F32] Compare(Nge) {WRITES_EXEC} =>
        GFX9 Vopc 89 NEG CLAMP SDWA, GFX10 Vopc 25 NEG CLAMP SDWA, GFX11 Vopc 153 NEG CLAMP DPP,
        GFX12 Vopc 153 NEG CLAMP DPP;
    v_cmpx_nlg_f32 [Mask] [F32 F32] Compare(Nlg) {WRITES_EXEC} =>
        GFX9 Vopc 90 NEG CLAMP SDWA, GFX10 Vopc 26 NEG CLAMP SDWA, GFX11 Vopc 154 NEG CLAMP DPP,
        GFX12 Vopc 154 NEG CLAMP DPP;
    v_cmpx_ngt_f32 [Mask] [F32 F32] Compare(Ngt) {WRITES_EXEC} =>
        GFX9 Vopc 91 NEG CLAMP SDWA, GFX10 Vopc 27 NEG CLAMP SDWA, GFX11 Vopc 155 NEG CLAMP DPP,
        GFX12 Vopc 155 NEG CLAMP DPP;
    v_cmpx_nle_f32 [Mask] [F32 F32] Compare(Nle) {WRITES_EXEC} =>
        GFX9 Vopc 92 NEG CLAMP SDWA, GFX10 Vopc 28 NEG CLAMP SDWA, GFX11 Vopc 156 NEG CLAMP DPP,
        GFX12 Vopc 156 NEG CLAMP DPP;
    v_cmpx_neq_f32 [Mask] [F32 F32] Compare(Neq) {WRITES_EXEC} =>
        GFX9 Vopc 93 NEG CLAMP SDWA, GFX10 Vopc 29 NEG CLAMP SDWA, GFX11 Vopc 157 NEG CLAMP DPP,
        GFX12 Vopc 157 NEG CLAMP DPP;
    v_cmpx_nlt_f32 [Mask] [F32 F32] Compare(Nlt) {WRITES_EXEC} =>
        GFX9 Vopc 94 NEG CLAMP SDWA, GFX10 Vopc 30 NEG CLAMP SDWA, GFX11 Vopc 158 NEG CLAMP DPP,
        GFX12 Vopc 158 NEG CLAMP DPP;
    v_cmpx_t_f32 [Mask] [F32 F32] Compare(True) {WRITES_EXEC} =>
        GFX9 Vopc 95 "v_cmpx_tru_f32" NEG CLAMP SDWA, GFX10 Vopc 31 "v_cmpx_tru_f32" NEG CLAMP SDWA,
        GFX11 Vopc 159 NEG CLAMP DPP;
    v_cmpx_f_f64 [Mask] [F64 F64] Compare(False) {WRITES_EXEC} =>
        GFX9 Vopc 112 NEG CLAMP, GFX10 Vopc 48 NEG CLAMP, GFX11 Vopc 160 NEG CLAMP;
    v_cmpx_lt_f64 [Mask] [F64 F64] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 113 NEG CLAMP, GFX10 Vopc 49 NEG CLAMP, GFX11 Vopc 161 NEG CLAMP, GFX12 Vopc 161 NEG CLAMP;
    v_cmpx_eq_f64 [Mask] [F64 F64] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 114 NEG CLAMP, GFX10 Vopc 50 NEG CLAMP, GFX11 Vopc 162 NEG CLAMP, GFX12 Vopc 162 NEG CLAMP;
    v_cmpx_le_f64 [Mask] [F64 F64] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 115 NEG CLAMP, GFX10 Vopc 51 NEG CLAMP, GFX11 Vopc 163 NEG CLAMP, GFX12 Vopc 163 NEG CLAMP;
    v_cmpx_gt_f64 [Mask] [F64 F64] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 116 NEG CLAMP, GFX10 Vopc 52 NEG CLAMP, GFX11 Vopc 164 NEG CLAMP, GFX12 Vopc 164 NEG CLAMP;
    v_cmpx_lg_f64 [Mask] [F64 F64] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 117 NEG CLAMP, GFX10 Vopc 53 NEG CLAMP, GFX11 Vopc 165 NEG CLAMP, GFX12 Vopc 165 NEG CLAMP;
    v_cmpx_ge_f64 [Mask] [F64 F64] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 118 NEG CLAMP, GFX10 Vopc 54 NEG CLAMP, GFX11 Vopc 166 NEG CLAMP, GFX12 Vopc 166 NEG CLAMP;
    v_cmpx_o_f64 [Mask] [F64 F64] Compare(Ordered) {WRITES_EXEC} =>
        GFX9 Vopc 119 NEG CLAMP, GFX10 Vopc 55 NEG CLAMP, GFX11 Vopc 167 NEG CLAMP, GFX12 Vopc 167 NEG CLAMP;
    v_cmpx_u_f64 [Mask] [F64 F64] Compare(Unordered) {WRITES_EXEC} =>
        GFX9 Vopc 120 NEG CLAMP, GFX10 Vopc 56 NEG CLAMP, GFX11 Vopc 168 NEG CLAMP, GFX12 Vopc 168 NEG CLAMP;
    v_cmpx_nge_f64 [Mask] [F64 F64] Compare(Nge) {WRITES_EXEC} =>
        GFX9 Vopc 121 NEG CLAMP, GFX10 Vopc 57 NEG CLAMP, GFX11 Vopc 169 NEG CLAMP, GFX12 Vopc 169 NEG CLAMP;
    v_cmpx_nlg_f64 [Mask] [F64 F64] Compare(Nlg) {WRITES_EXEC} =>
        GFX9 Vopc 122 NEG CLAMP, GFX10 Vopc 58 NEG CLAMP, GFX11 Vopc 170 NEG CLAMP, GFX12 Vopc 170 NEG CLAMP;
    v_cmpx_ngt_f64 [Mask] [F64 F64] Compare(Ngt) {WRITES_EXEC} =>
        GFX9 Vopc 123 NEG CLAMP, GFX10 Vopc 59 NEG CLAMP, GFX11 Vopc 171 NEG CLAMP, GFX12 Vopc 171 NEG CLAMP;
    v_cmpx_nle_f64 [Mask] [F64 F64] Compare(Nle) {WRITES_EXEC} =>
        GFX9 Vopc 124 NEG CLAMP, GFX10 Vopc 60 NEG CLAMP, GFX11 Vopc 172 NEG CLAMP, GFX12 Vopc 172 NEG CLAMP;
    v_cmpx_neq_f64 [Mask] [F64 F64] Compare(Neq) {WRITES_EXEC} =>
        GFX9 Vopc 125 NEG CLAMP, GFX10 Vopc 61 NEG CLAMP, GFX11 Vopc 173 NEG CLAMP, GFX12 Vopc 173 NEG CLAMP;
    v_cmpx_nlt_f64 [Mask] [F64 F64] Compare(Nlt) {WRITES_EXEC} =>
        GFX9 Vopc 126 NEG CLAMP, GFX10 Vopc 62 NEG CLAMP, GFX11 Vopc 174 NEG CLAMP, GFX12 Vopc 174 NEG CLAMP;
    v_cmpx_t_f64 [Mask] [F64 F64] Compare(True) {WRITES_EXEC} =>
        GFX9 Vopc 127 "v_cmpx_tru_f64" NEG CLAMP, GFX10 Vopc 63 "v_cmpx_tru_f64" NEG CLAMP, GFX11 Vopc 175 NEG CLAMP;
    v_cmpx_lt_i16 [Mask] [I16 I16] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 177 SDWA, GFX10 Vopc 153 SDWA, GFX11 Vopc 177 OP_SEL DPP, GFX12 Vopc 177 DPP;
    v_cmpx_eq_i16 [Mask] [I16 I16] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 178 SDWA, GFX10 Vopc 154 SDWA, GFX11 Vopc 178 OP_SEL DPP, GFX12 Vopc 178 DPP;
    v_cmpx_le_i16 [Mask] [I16 I16] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 179 SDWA, GFX10 Vopc 155 SDWA, GFX11 Vopc 179 OP_SEL DPP, GFX12 Vopc 179 DPP;
    v_cmpx_gt_i16 [Mask] [I16 I16] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 180 SDWA, GFX10 Vopc 156 SDWA, GFX11 Vopc 180 OP_SEL DPP, GFX12 Vopc 180 DPP;
    v_cmpx_ne_i16 [Mask] [I16 I16] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 181 SDWA, GFX10 Vopc 157 SDWA, GFX11 Vopc 181 OP_SEL DPP, GFX12 Vopc 181 DPP;
    v_cmpx_ge_i16 [Mask] [I16 I16] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 182 SDWA, GFX10 Vopc 158 SDWA, GFX11 Vopc 182 OP_SEL DPP, GFX12 Vopc 182 DPP;
    v_cmpx_lt_u16 [Mask] [U16 U16] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 185 SDWA, GFX10 Vopc 185 SDWA, GFX11 Vopc 185 OP_SEL DPP, GFX12 Vopc 185 DPP;
    v_cmpx_eq_u16 [Mask] [U16 U16] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 186 SDWA, GFX10 Vopc 186 SDWA, GFX11 Vopc 186 OP_SEL DPP, GFX12 Vopc 186 DPP;
    v_cmpx_le_u16 [Mask] [U16 U16] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 187 SDWA, GFX10 Vopc 187 SDWA, GFX11 Vopc 187 OP_SEL DPP, GFX12 Vopc 187 DPP;
    v_cmpx_gt_u16 [Mask] [U16 U16] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 188 SDWA, GFX10 Vopc 188 SDWA, GFX11 Vopc 188 OP_SEL DPP, GFX12 Vopc 188 DPP;
    v_cmpx_ne_u16 [Mask] [U16 U16] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 189 SDWA, GFX10 Vopc 189 SDWA, GFX11 Vopc 189 OP_SEL DPP, GFX12 Vopc 189 DPP;
    v_cmpx_ge_u16 [Mask] [U16 U16] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 190 SDWA, GFX10 Vopc 190 SDWA, GFX11 Vopc 190 OP_SEL DPP, GFX12 Vopc 190 DPP;
    v_cmpx_f_i32 [Mask] [I32 I32] Compare(False) {WRITES_EXEC} =>
        GFX9 Vopc 208 SDWA, GFX10 Vopc 144 SDWA, GFX11 Vopc 192 DPP;
    v_cmpx_lt_i32 [Mask] [I32 I32] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 209 SDWA, GFX10 Vopc 145 SDWA, GFX11 Vopc 193 DPP, GFX12 Vopc 193 DPP;
    v_cmpx_eq_i32 [Mask] [I32 I32] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 210 SDWA, GFX10 Vopc 146 SDWA, GFX11 Vopc 194 DPP, GFX12 Vopc 194 DPP;
    v_cmpx_le_i32 [Mask] [I32 I32] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 211 SDWA, GFX10 Vopc 147 SDWA, GFX11 Vopc 195 DPP, GFX12 Vopc 195 DPP;
    v_cmpx_gt_i32 [Mask] [I32 I32] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 212 SDWA, GFX10 Vopc 148 SDWA, GFX11 Vopc 196 DPP, GFX12 Vopc 196 DPP;
    v_cmpx_ne_i32 [Mask] [I32 I32] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 213 SDWA, GFX10 Vopc 149 SDWA, GFX11 Vopc 197 DPP, GFX12 Vopc 197 DPP;
    v_cmpx_ge_i32 [Mask] [I32 I32] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 214 SDWA, GFX10 Vopc 150 SDWA, GFX11 Vopc 198 DPP, GFX12 Vopc 198 DPP;
    v_cmpx_t_i32 [Mask] [I32 I32] Compare(True) {WRITES_EXEC} =>
        GFX9 Vopc 215 SDWA, GFX10 Vopc 151 SDWA, GFX11 Vopc 199 DPP;
    v_cmpx_f_u32 [Mask] [U32 U32] Compare(False) {WRITES_EXEC} =>
        GFX9 Vopc 216 SDWA, GFX10 Vopc 208 SDWA, GFX11 Vopc 200 DPP;
    v_cmpx_lt_u32 [Mask] [U32 U32] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 217 SDWA, GFX10 Vopc 209 SDWA, GFX11 Vopc 201 DPP, GFX12 Vopc 201 DPP;
    v_cmpx_eq_u32 [Mask] [U32 U32] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 218 SDWA, GFX10 Vopc 210 SDWA, GFX11 Vopc 202 DPP, GFX12 Vopc 202 DPP;
    v_cmpx_le_u32 [Mask] [U32 U32] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 219 SDWA, GFX10 Vopc 211 SDWA, GFX11 Vopc 203 DPP, GFX12 Vopc 203 DPP;
    v_cmpx_gt_u32 [Mask] [U32 U32] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 220 SDWA, GFX10 Vopc 212 SDWA, GFX11 Vopc 204 DPP, GFX12 Vopc 204 DPP;
    v_cmpx_ne_u32 [Mask] [U32 U32] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 221 SDWA, GFX10 Vopc 213 SDWA, GFX11 Vopc 205 DPP, GFX12 Vopc 205 DPP;
    v_cmpx_ge_u32 [Mask] [U32 U32] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 222 SDWA, GFX10 Vopc 214 SDWA, GFX11 Vopc 206 DPP, GFX12 Vopc 206 DPP;
    v_cmpx_t_u32 [Mask] [U32 U32] Compare(True) {WRITES_EXEC} =>
        GFX9 Vopc 223 SDWA, GFX10 Vopc 215 SDWA, GFX11 Vopc 207 DPP;
    v_cmpx_f_i64 [Mask] [I64 I64] Compare(False) {WRITES_EXEC} => GFX9 Vopc 240, GFX10 Vopc 176, GFX11 Vopc 208;
    v_cmpx_lt_i64 [Mask] [I64 I64] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 241, GFX10 Vopc 177, GFX11 Vopc 209, GFX12 Vopc 209;
    v_cmpx_eq_i64 [Mask] [I64 I64] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 242, GFX10 Vopc 178, GFX11 Vopc 210, GFX12 Vopc 210;
    v_cmpx_le_i64 [Mask] [I64 I64] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 243, GFX10 Vopc 179, GFX11 Vopc 211, GFX12 Vopc 211;
    v_cmpx_gt_i64 [Mask] [I64 I64] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 244, GFX10 Vopc 180, GFX11 Vopc 212, GFX12 Vopc 212;
    v_cmpx_ne_i64 [Mask] [I64 I64] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 245, GFX10 Vopc 181, GFX11 Vopc 213, GFX12 Vopc 213;
    v_cmpx_ge_i64 [Mask] [I64 I64] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 246, GFX10 Vopc 182, GFX11 Vopc 214, GFX12 Vopc 214;
    v_cmpx_t_i64 [Mask] [I64 I64] Compare(True) {WRITES_EXEC} => GFX9 Vopc 247, GFX10 Vopc 183, GFX11 Vopc 215;
    v_cmpx_f_u64 [Mask] [U64 U64] Compare(False) {WRITES_EXEC} => GFX9 Vopc 248, GFX10 Vopc 240, GFX11 Vopc 216;
    v_cmpx_lt_u64 [Mask] [U64 U64] Compare(Lt) {WRITES_EXEC} =>
        GFX9 Vopc 249, GFX10 Vopc 241, GFX11 Vopc 217, GFX12 Vopc 217;
    v_cmpx_eq_u64 [Mask] [U64 U64] Compare(Eq) {WRITES_EXEC} =>
        GFX9 Vopc 250, GFX10 Vopc 242, GFX11 Vopc 218, GFX12 Vopc 218;
    v_cmpx_le_u64 [Mask] [U64 U64] Compare(Le) {WRITES_EXEC} =>
        GFX9 Vopc 251, GFX10 Vopc 243, GFX11 Vopc 219, GFX12 Vopc 219;
    v_cmpx_gt_u64 [Mask] [U64 U64] Compare(Gt) {WRITES_EXEC} =>
        GFX9 Vopc 252, GFX10 Vopc 244, GFX11 Vopc 220, GFX12 Vopc 220;
    v_cmpx_ne_u64 [Mask] [U64 U64] Compare(Lg) {WRITES_EXEC} =>
        GFX9 Vopc 253, GFX10 Vopc 245, GFX11 Vopc 221, GFX12 Vopc 221;
    v_cmpx_ge_u64 [Mask] [U64 U64] Compare(Ge) {WRITES_EXEC} =>
        GFX9 Vopc 254, GFX10 Vopc 246, GFX11 Vopc 222, GFX12 Vopc 222;
    v_cmpx_t_u64 [Mask] [U64 U64] Compare(True) {WRITES_EXEC} => GFX9 Vopc 255, GFX10 Vopc 247, GFX11 Vopc 223;
    v_cmpx_class_f16 [Mask] [F16 U16] Class {WRITES_EXEC} =>
        GFX9 Vopc 21 NEG SDWA, GFX10 Vopc 159 NEG SDWA, GFX11 Vopc 253 NEG OP_SEL DPP, GFX12 Vopc 253 NEG DPP;
    v_cmpx_class_f32 [Mask] [F32 U32] Class {WRITES_EXEC} =>
        GFX9 Vopc 17 NEG SDWA, GFX10 Vopc 152 NEG SDWA, GFX11 Vopc 254 NEG DPP, GFX12 Vopc 254 NEG DPP;
    v_cmpx_class_f64 [Mask] [F64 U32] Class {WRITES_EXEC} =>
        GFX9 Vopc 19 NEG, GFX10 Vopc 184 NEG, GFX11 Vopc 255 NEG, GFX12 Vopc 255 NEG;
    v_cmp_f_i16 [Mask] [I16 I16] Compare(False) => GFX9 Vopc 160 SDWA;
    v_cmp_t_i16 [Mask] [I16 I16] Compare(True) => GFX9 Vopc 167 SDWA;
    v_cmp_f_u16 [Mask] [U16 U16] Compare(False) => GFX9 Vopc 168 SDWA;
    v_cmp_t_u16 [Mask] [U16 U16] Compare(True) => GFX9 Vopc 175 SDWA;
    v_cmpx_f_i16 [Mask] [I16 I16] Compare(False) {WRITES_EXEC} => GFX9 Vopc 176 SDWA;
    v_cmpx_t_i16 [Mask] [I16 I16] Compare(True) {WRITES_EXEC} => GFX9 Vopc 183 SDWA;
    v_cmpx_f_u16 [Mask] [U16 U16] Compare(False) {WRITES_EXEC} => GFX9 Vopc 184 SDWA;
    v_cmpx_t_u16 [Mask] [U16 U16] Compare(True) {WRITES_EXEC} => GFX9 Vopc 191 SDWA;
}
