//! Vector ALU instructions, but for comparisons and matrix products.

use super::Opcode;

rows! {
    from super::scalar_memory::END;

    v_nop [] [] Valu => GFX9 Vop1 0 E32_ONLY, GFX10 Vop1 0 E32_ONLY, GFX11 Vop1 0 E32_ONLY;
    v_mov_b32 [U32] [U32] Valu => GFX9 Vop1 1 DPP SDWA, GFX10 Vop1 1 DPP SDWA, GFX11 Vop1 1 DPP;
    v_readfirstlane_b32 [Sgpr] [Vgpr] Valu => GFX9 Vop1 2 E32_ONLY, GFX10 Vop1 2 E32_ONLY, GFX11 Vop1 2 E32_ONLY;
    v_cvt_i32_f64 [I32] [F64] Double => GFX9 Vop1 3 FLOAT DPP, GFX10 Vop1 3 FLOAT, GFX11 Vop1 3 FLOAT;
    v_cvt_f64_i32 [F64] [I32] Double => GFX9 Vop1 4 CLAMP OMOD DPP, GFX10 Vop1 4 CLAMP OMOD, GFX11 Vop1 4 CLAMP OMOD;
    v_cvt_f32_i32 [F32] [I32] Valu =>
        GFX9 Vop1 5 CLAMP OMOD DPP SDWA, GFX10 Vop1 5 CLAMP OMOD DPP SDWA, GFX11 Vop1 5 CLAMP OMOD DPP;
    v_cvt_f32_u32 [F32] [U32] Valu =>
        GFX9 Vop1 6 CLAMP OMOD DPP SDWA, GFX10 Vop1 6 CLAMP OMOD DPP SDWA, GFX11 Vop1 6 CLAMP OMOD DPP;
    v_cvt_u32_f32 [U32] [F32] Valu => GFX9 Vop1 7 FLOAT DPP SDWA, GFX10 Vop1 7 FLOAT DPP SDWA, GFX11 Vop1 7 FLOAT DPP;
    v_cvt_i32_f32 [I32] [F32] Valu => GFX9 Vop1 8 FLOAT DPP SDWA, GFX10 Vop1 8 FLOAT DPP SDWA, GFX11 Vop1 8 FLOAT DPP;
    v_cvt_f16_f32 [F16] [F32] Valu =>
        GFX9 Vop1 10 FLOAT DPP SDWA, GFX10 Vop1 10 FLOAT DPP SDWA, GFX11 Vop1 10 FLOAT OP_SEL DPP;
    v_cvt_f32_f16 [F32] [F16] Valu =>
        GFX9 Vop1 11 FLOAT DPP SDWA, GFX10 Vop1 11 FLOAT DPP SDWA, GFX11 Vop1 11 FLOAT OP_SEL DPP;
    v_cvt_nearest_i32_f32 [I32] [F32] Valu =>
        GFX9 Vop1 12 "v_cvt_rpi_i32_f32" NEG CLAMP DPP SDWA, GFX10 Vop1 12 "v_cvt_rpi_i32_f32" NEG CLAMP DPP SDWA,
        GFX11 Vop1 12 NEG CLAMP DPP;
    v_cvt_floor_i32_f32 [I32] [F32] Valu =>
        GFX9 Vop1 13 "v_cvt_flr_i32_f32" NEG CLAMP DPP SDWA, GFX10 Vop1 13 "v_cvt_flr_i32_f32" NEG CLAMP DPP SDWA,
        GFX11 Vop1 13 NEG CLAMP DPP;
    v_cvt_off_f32_i4 [F32] [U32] Valu =>
        GFX9 Vop1 14 CLAMP OMOD DPP SDWA, GFX10 Vop1 14 CLAMP OMOD DPP SDWA, GFX11 Vop1 14 CLAMP OMOD DPP;
    v_cvt_f32_f64 [F32] [F64] Double => GFX9 Vop1 15 FLOAT DPP, GFX10 Vop1 15 FLOAT, GFX11 Vop1 15 FLOAT;
    v_cvt_f64_f32 [F64] [F32] Double => GFX9 Vop1 16 FLOAT DPP, GFX10 Vop1 16 FLOAT, GFX11 Vop1 16 FLOAT;
    v_cvt_f32_ubyte0 [F32] [U32] Valu =>
        GFX9 Vop1 17 CLAMP OMOD DPP SDWA, GFX10 Vop1 17 CLAMP OMOD DPP SDWA, GFX11 Vop1 17 CLAMP OMOD DPP;
    v_cvt_f32_ubyte1 [F32] [U32] Valu =>
        GFX9 Vop1 18 CLAMP OMOD DPP SDWA, GFX10 Vop1 18 CLAMP OMOD DPP SDWA, GFX11 Vop1 18 CLAMP OMOD DPP;
    v_cvt_f32_ubyte2 [F32] [U32] Valu =>
        GFX9 Vop1 19 CLAMP OMOD DPP SDWA, GFX10 Vop1 19 CLAMP OMOD DPP SDWA, GFX11 Vop1 19 CLAMP OMOD DPP;
    v_cvt_f32_ubyte3 [F32] [U32] Valu =>
        GFX9 Vop1 20 CLAMP OMOD DPP SDWA, GFX10 Vop1 20 CLAMP OMOD DPP SDWA, GFX11 Vop1 20 CLAMP OMOD DPP;
    v_cvt_u32_f64 [U32] [F64] Double => GFX9 Vop1 21 FLOAT DPP, GFX10 Vop1 21 FLOAT, GFX11 Vop1 21 FLOAT;
    v_cvt_f64_u32 [F64] [U32] Double => GFX9 Vop1 22 CLAMP OMOD DPP, GFX10 Vop1 22 CLAMP OMOD, GFX11 Vop1 22 CLAMP OMOD;
    v_trunc_f64 [F64] [F64] Double => GFX9 Vop1 23 FLOAT DPP, GFX10 Vop1 23 FLOAT, GFX11 Vop1 23 FLOAT;
    v_ceil_f64 [F64] [F64] Double => GFX9 Vop1 24 FLOAT DPP, GFX10 Vop1 24 FLOAT, GFX11 Vop1 24 FLOAT;
    v_rndne_f64 [F64] [F64] Double => GFX9 Vop1 25 FLOAT DPP, GFX10 Vop1 25 FLOAT, GFX11 Vop1 25 FLOAT;
    v_floor_f64 [F64] [F64] Double => GFX9 Vop1 26 FLOAT DPP, GFX10 Vop1 26 FLOAT, GFX11 Vop1 26 FLOAT;
    v_pipeflush [] [] Valu => GFX10 Vop1 27 E32_ONLY, GFX11 Vop1 27 E32_ONLY;
    v_mov_b16 [U16] [U16] Valu => GFX11 Vop1 28 OP_SEL DPP;
    v_fract_f32 [F32] [F32] Valu => GFX9 Vop1 27 FLOAT DPP SDWA, GFX10 Vop1 32 FLOAT DPP SDWA, GFX11 Vop1 32 FLOAT DPP;
    v_trunc_f32 [F32] [F32] Valu => GFX9 Vop1 28 FLOAT DPP SDWA, GFX10 Vop1 33 FLOAT DPP SDWA, GFX11 Vop1 33 FLOAT DPP;
    v_ceil_f32 [F32] [F32] Valu => GFX9 Vop1 29 FLOAT DPP SDWA, GFX10 Vop1 34 FLOAT DPP SDWA, GFX11 Vop1 34 FLOAT DPP;
    v_rndne_f32 [F32] [F32] Valu => GFX9 Vop1 30 FLOAT DPP SDWA, GFX10 Vop1 35 FLOAT DPP SDWA, GFX11 Vop1 35 FLOAT DPP;
    v_floor_f32 [F32] [F32] Valu => GFX9 Vop1 31 FLOAT DPP SDWA, GFX10 Vop1 36 FLOAT DPP SDWA, GFX11 Vop1 36 FLOAT DPP;
    v_exp_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 32 FLOAT DPP SDWA, GFX10 Vop1 37 FLOAT DPP SDWA, GFX11 Vop1 37 FLOAT DPP;
    v_log_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 33 FLOAT DPP SDWA, GFX10 Vop1 39 FLOAT DPP SDWA, GFX11 Vop1 39 FLOAT DPP;
    v_rcp_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 34 FLOAT DPP SDWA, GFX10 Vop1 42 FLOAT DPP SDWA, GFX11 Vop1 42 FLOAT DPP;
    v_rcp_iflag_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 35 FLOAT DPP SDWA, GFX10 Vop1 43 FLOAT DPP SDWA, GFX11 Vop1 43 FLOAT DPP;
    v_rsq_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 36 FLOAT DPP SDWA, GFX10 Vop1 46 FLOAT DPP SDWA, GFX11 Vop1 46 FLOAT DPP;
    v_rcp_f64 [F64] [F64] Transcendental => GFX9 Vop1 37 FLOAT DPP, GFX10 Vop1 47 FLOAT, GFX11 Vop1 47 FLOAT;
    v_rsq_f64 [F64] [F64] Transcendental => GFX9 Vop1 38 FLOAT DPP, GFX10 Vop1 49 FLOAT, GFX11 Vop1 49 FLOAT;
    v_sqrt_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 39 FLOAT DPP SDWA, GFX10 Vop1 51 FLOAT DPP SDWA, GFX11 Vop1 51 FLOAT DPP;
    v_sqrt_f64 [F64] [F64] Transcendental => GFX9 Vop1 40 FLOAT DPP, GFX10 Vop1 52 FLOAT, GFX11 Vop1 52 FLOAT;
    v_sin_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 41 FLOAT DPP SDWA, GFX10 Vop1 53 FLOAT DPP SDWA, GFX11 Vop1 53 FLOAT DPP;
    v_cos_f32 [F32] [F32] Transcendental =>
        GFX9 Vop1 42 FLOAT DPP SDWA, GFX10 Vop1 54 FLOAT DPP SDWA, GFX11 Vop1 54 FLOAT DPP;
    v_not_b32 [U32] [U32] Valu => GFX9 Vop1 43 DPP SDWA, GFX10 Vop1 55 DPP SDWA, GFX11 Vop1 55 DPP;
    v_bfrev_b32 [U32] [U32] Valu => GFX9 Vop1 44 DPP SDWA, GFX10 Vop1 56 DPP SDWA, GFX11 Vop1 56 DPP;
    v_clz_i32_u32 [I32] [U32] Valu =>
        GFX9 Vop1 45 "v_ffbh_u32" DPP SDWA, GFX10 Vop1 57 "v_ffbh_u32" DPP SDWA, GFX11 Vop1 57 DPP;
    v_ctz_i32_b32 [I32] [U32] Valu =>
        GFX9 Vop1 46 "v_ffbl_b32" DPP SDWA, GFX10 Vop1 58 "v_ffbl_b32" DPP SDWA, GFX11 Vop1 58 DPP;
    v_cls_i32 [I32] [I32] Valu =>
        GFX9 Vop1 47 "v_ffbh_i32" DPP SDWA, GFX10 Vop1 59 "v_ffbh_i32" DPP SDWA, GFX11 Vop1 59 DPP;
    v_frexp_exp_i32_f64 [I32] [F64] Double => GFX9 Vop1 48 FLOAT DPP, GFX10 Vop1 60 FLOAT, GFX11 Vop1 60 FLOAT;
    v_frexp_mant_f64 [F64] [F64] Double => GFX9 Vop1 49 FLOAT DPP, GFX10 Vop1 61 FLOAT, GFX11 Vop1 61 FLOAT;
    v_fract_f64 [F64] [F64] Double => GFX9 Vop1 50 FLOAT DPP, GFX10 Vop1 62 FLOAT, GFX11 Vop1 62 FLOAT;
    v_frexp_exp_i32_f32 [I32] [F32] Valu =>
        GFX9 Vop1 51 NEG CLAMP DPP SDWA, GFX10 Vop1 63 NEG CLAMP DPP SDWA, GFX11 Vop1 63 NEG CLAMP DPP;
    v_frexp_mant_f32 [F32] [F32] Valu =>
        GFX9 Vop1 52 FLOAT DPP SDWA, GFX10 Vop1 64 FLOAT DPP SDWA, GFX11 Vop1 64 FLOAT DPP;
    v_movreld_b32 [U32] [U32] Valu {READS_M0} => GFX10 Vop1 66 DPP SDWA, GFX11 Vop1 66 DPP;
    v_movrels_b32 [U32] [Vgpr] Valu {READS_M0} => GFX10 Vop1 67 DPP SDWA, GFX11 Vop1 67 DPP;
    v_movrelsd_b32 [U32] [Vgpr] Valu {READS_M0} => GFX10 Vop1 68 DPP SDWA, GFX11 Vop1 68 DPP;
    v_movrelsd_2_b32 [U32] [Vgpr] Valu {READS_M0} => GFX10 Vop1 72 DPP SDWA, GFX11 Vop1 72 DPP;
    v_cvt_f16_u16 [F16] [U16] Valu =>
        GFX9 Vop1 57 CLAMP OMOD DPP SDWA, GFX10 Vop1 80 CLAMP OMOD DPP SDWA, GFX11 Vop1 80 CLAMP OMOD OP_SEL DPP;
    v_cvt_f16_i16 [F16] [I16] Valu =>
        GFX9 Vop1 58 CLAMP OMOD DPP SDWA, GFX10 Vop1 81 CLAMP OMOD DPP SDWA, GFX11 Vop1 81 CLAMP OMOD OP_SEL DPP;
    v_cvt_u16_f16 [U16] [F16] Valu =>
        GFX9 Vop1 59 FLOAT DPP SDWA, GFX10 Vop1 82 FLOAT DPP SDWA, GFX11 Vop1 82 FLOAT OP_SEL DPP;
    v_cvt_i16_f16 [I16] [F16] Valu =>
        GFX9 Vop1 60 FLOAT DPP SDWA, GFX10 Vop1 83 FLOAT DPP SDWA, GFX11 Vop1 83 FLOAT OP_SEL DPP;
    v_rcp_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 61 FLOAT DPP SDWA, GFX10 Vop1 84 FLOAT DPP SDWA, GFX11 Vop1 84 FLOAT OP_SEL DPP;
    v_sqrt_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 62 FLOAT DPP SDWA, GFX10 Vop1 85 FLOAT DPP SDWA, GFX11 Vop1 85 FLOAT OP_SEL DPP;
    v_rsq_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 63 FLOAT DPP SDWA, GFX10 Vop1 86 FLOAT DPP SDWA, GFX11 Vop1 86 FLOAT OP_SEL DPP;
    v_log_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 64 FLOAT DPP SDWA, GFX10 Vop1 87 FLOAT DPP SDWA, GFX11 Vop1 87 FLOAT OP_SEL DPP;
    v_exp_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 65 FLOAT DPP SDWA, GFX10 Vop1 88 FLOAT DPP SDWA, GFX11 Vop1 88 FLOAT OP_SEL DPP;
    v_frexp_mant_f16 [F16] [F16] Valu =>
        GFX9 Vop1 66 FLOAT DPP SDWA, GFX10 Vop1 89 FLOAT DPP SDWA, GFX11 Vop1 89 FLOAT OP_SEL DPP;
    v_frexp_exp_i16_f16 [I16] [F16] Valu =>
        GFX9 Vop1 67 FLOAT DPP SDWA, GFX10 Vop1 90 FLOAT DPP SDWA, GFX11 Vop1 90 FLOAT OP_SEL DPP;
    v_floor_f16 [F16] [F16] Valu =>
        GFX9 Vop1 68 FLOAT DPP SDWA, GFX10 Vop1 91 FLOAT DPP SDWA, GFX11 Vop1 91 FLOAT OP_SEL DPP;
    v_ceil_f16 [F16] [F16] Valu =>
        GFX9 Vop1 69 FLOAT DPP SDWA, GFX10 Vop1 92 FLOAT DPP SDWA, GFX11 Vop1 92 FLOAT OP_SEL DPP;
    v_trunc_f16 [F16] [F16] Valu =>
        GFX9 Vop1 70 FLOAT DPP SDWA, GFX10 Vop1 93 FLOAT DPP SDWA, GFX11 Vop1 93 FLOAT OP_SEL DPP;
    v_rndne_f16 [F16] [F16] Valu =>
        GFX9 Vop1 71 FLOAT DPP SDWA, GFX10 Vop1 94 FLOAT DPP SDWA, GFX11 Vop1 94 FLOAT OP_SEL DPP;
    v_fract_f16 [F16] [F16] Valu =>
        GFX9 Vop1 72 FLOAT DPP SDWA, GFX10 Vop1 95 FLOAT DPP SDWA, GFX11 Vop1 95 FLOAT OP_SEL DPP;
    v_sin_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 73 FLOAT DPP SDWA, GFX10 Vop1 96 FLOAT DPP SDWA, GFX11 Vop1 96 FLOAT OP_SEL DPP;
    v_cos_f16 [F16] [F16] Transcendental =>
        GFX9 Vop1 74 FLOAT DPP SDWA, GFX10 Vop1 97 FLOAT DPP SDWA, GFX11 Vop1 97 FLOAT OP_SEL DPP;
    v_sat_pk_u8_i16 [U16] [U32] Valu => GFX9 Vop1 79 DPP SDWA, GFX10 Vop1 98 DPP SDWA, GFX11 Vop1 98 OP_SEL DPP;
    v_cvt_norm_i16_f16 [I16] [F16] Valu =>
        GFX9 Vop1 77 FLOAT DPP SDWA, GFX10 Vop1 99 FLOAT DPP SDWA, GFX11 Vop1 99 FLOAT OP_SEL DPP;
    v_cvt_norm_u16_f16 [U16] [F16] Valu =>
        GFX9 Vop1 78 FLOAT DPP SDWA, GFX10 Vop1 100 FLOAT DPP SDWA, GFX11 Vop1 100 FLOAT OP_SEL DPP;
    v_swap_b32 [U32] [Vgpr] Valu {READS_DST WRITES_SRC} =>
        GFX9 Vop1 81 E32_ONLY, GFX10 Vop1 101 E32_ONLY, GFX11 Vop1 101 E32_ONLY;
    v_swap_b16 [U16] [U16] Valu {READS_DST WRITES_SRC} => GFX11 Vop1 102 E32_ONLY;
    v_permlane64_b32 [U32] [Vgpr] Valu => GFX11 Vop1 103 E32_ONLY;
    v_swaprel_b32 [U32] [Vgpr] Valu {READS_DST WRITES_SRC READS_M0} => GFX10 Vop1 104 E32_ONLY, GFX11 Vop1 104 E32_ONLY;
    v_not_b16 [U16] [U16] Valu => GFX11 Vop1 105 OP_SEL DPP;
    v_cvt_i32_i16 [I32] [I16] Valu => GFX11 Vop1 106 OP_SEL DPP;
    v_cvt_u32_u16 [U32] [U16] Valu => GFX11 Vop1 107 OP_SEL DPP;
    v_clrexcp [] [] Valu => GFX9 Vop1 53 E32_ONLY, GFX10 Vop1 65 E32_ONLY;
    v_screen_partition_4se_b32 [U32] [U32] Valu => GFX9 Vop1 55 DPP SDWA;
    v_mov_b64 [U64] [U64] Valu => CDNA3 Vop1 56 DPP;
    v_exp_legacy_f32 [F32] [F32] Transcendental => GFX9 Vop1 75 FLOAT DPP SDWA;
    v_log_legacy_f32 [F32] [F32] Transcendental => GFX9 Vop1 76 FLOAT DPP SDWA;
    v_accvgpr_mov_b32 [Agpr] [Agpr] Valu => CDNA3 Vop1 82 E32_ONLY;
    v_cvt_f32_fp8 [F32] [U32] Valu => CDNA3 Vop1 84 CLAMP OMOD DPP SDWA SOURCE_SDWA;
    v_cvt_f32_bf8 [F32] [U32] Valu => CDNA3 Vop1 85 CLAMP OMOD DPP SDWA SOURCE_SDWA;
    v_cvt_pk_f32_fp8 [PkF32] [U32] Valu => CDNA3 Vop1 86 CLAMP OMOD DPP SDWA SOURCE_SDWA;
    v_cvt_pk_f32_bf8 [PkF32] [U32] Valu => CDNA3 Vop1 87 CLAMP OMOD DPP SDWA SOURCE_SDWA;

    v_cndmask_b32 [U32] [U32 U32 Mask] Valu =>
        GFX9 Vop2 0 NEG_BITS DPP SDWA, GFX10 Vop2 1 NEG_BITS DPP SDWA, GFX11 Vop2 1 NEG_BITS DPP;
    v_dot2acc_f32_f16 [F32] [PkF16 PkF16] Dot {READS_DST} =>
        CDNA3 Vop2 55 "v_dot2c_f32_f16" FLOAT DPP, GFX10 Vop2 2 "v_dot2c_f32_f16" E32_ONLY DPP,
        GFX11 Vop2 2 E32_ONLY DPP;
    v_dot2acc_f32_bf16 [F32] [PkBF16 PkBF16] Dot {READS_DST} => GFX11 Vop2 13 E32_ONLY DUAL_ONLY;
    v_add_f32 [F32] [F32 F32] Valu => GFX9 Vop2 1 FLOAT DPP SDWA, GFX10 Vop2 3 FLOAT DPP SDWA, GFX11 Vop2 3 FLOAT DPP;
    v_sub_f32 [F32] [F32 F32] Valu => GFX9 Vop2 2 FLOAT DPP SDWA, GFX10 Vop2 4 FLOAT DPP SDWA, GFX11 Vop2 4 FLOAT DPP;
    v_subrev_f32 [F32] [F32 F32] Valu =>
        GFX9 Vop2 3 FLOAT DPP SDWA, GFX10 Vop2 5 FLOAT DPP SDWA, GFX11 Vop2 5 FLOAT DPP;
    v_fmac_dx9_zero_f32 [F32] [F32 F32] Valu {READS_DST} => GFX10 Vop2 6 "v_fmac_legacy_f32" FLOAT, GFX11 Vop2 6 FLOAT;
    v_mul_dx9_zero_f32 [F32] [F32 F32] Valu =>
        GFX9 Vop3 673 "v_mul_legacy_f32" FLOAT, GFX10 Vop2 7 "v_mul_legacy_f32" FLOAT DPP SDWA, GFX11 Vop2 7 FLOAT DPP;
    v_mul_f32 [F32] [F32 F32] Valu => GFX9 Vop2 5 FLOAT DPP SDWA, GFX10 Vop2 8 FLOAT DPP SDWA, GFX11 Vop2 8 FLOAT DPP;
    v_mul_i32_i24 [I32] [I32 I32] Valu =>
        GFX9 Vop2 6 CLAMP DPP SDWA, GFX10 Vop2 9 CLAMP DPP SDWA, GFX11 Vop2 9 CLAMP DPP;
    v_mul_hi_i32_i24 [I32] [I32 I32] Valu => GFX9 Vop2 7 DPP SDWA, GFX10 Vop2 10 DPP SDWA, GFX11 Vop2 10 DPP;
    v_mul_u32_u24 [U32] [U32 U32] Valu =>
        GFX9 Vop2 8 CLAMP DPP SDWA, GFX10 Vop2 11 CLAMP DPP SDWA, GFX11 Vop2 11 CLAMP DPP;
    v_mul_hi_u32_u24 [U32] [U32 U32] Valu => GFX9 Vop2 9 DPP SDWA, GFX10 Vop2 12 DPP SDWA, GFX11 Vop2 12 DPP;
    v_min_f32 [F32] [F32 F32] Valu =>
        GFX9 Vop2 10 FLOAT DPP SDWA, GFX10 Vop2 15 FLOAT DPP SDWA, GFX11 Vop2 15 FLOAT DPP;
    v_max_f32 [F32] [F32 F32] Valu =>
        GFX9 Vop2 11 FLOAT DPP SDWA, GFX10 Vop2 16 FLOAT DPP SDWA, GFX11 Vop2 16 FLOAT DPP;
    v_min_i32 [I32] [I32 I32] Valu => GFX9 Vop2 12 DPP SDWA, GFX10 Vop2 17 DPP SDWA, GFX11 Vop2 17 DPP;
    v_max_i32 [I32] [I32 I32] Valu => GFX9 Vop2 13 DPP SDWA, GFX10 Vop2 18 DPP SDWA, GFX11 Vop2 18 DPP;
    v_min_u32 [U32] [U32 U32] Valu => GFX9 Vop2 14 DPP SDWA, GFX10 Vop2 19 DPP SDWA, GFX11 Vop2 19 DPP;
    v_max_u32 [U32] [U32 U32] Valu => GFX9 Vop2 15 DPP SDWA, GFX10 Vop2 20 DPP SDWA, GFX11 Vop2 20 DPP;
    v_lshlrev_b32 [U32] [U32 U32] Valu => GFX9 Vop2 18 DPP SDWA, GFX10 Vop2 26 DPP SDWA, GFX11 Vop2 24 DPP;
    v_lshrrev_b32 [U32] [U32 U32] Valu => GFX9 Vop2 16 DPP SDWA, GFX10 Vop2 22 DPP SDWA, GFX11 Vop2 25 DPP;
    v_ashrrev_i32 [I32] [I32 I32] Valu => GFX9 Vop2 17 DPP SDWA, GFX10 Vop2 24 DPP SDWA, GFX11 Vop2 26 DPP;
    v_and_b32 [U32] [U32 U32] Valu => GFX9 Vop2 19 DPP SDWA, GFX10 Vop2 27 DPP SDWA, GFX11 Vop2 27 DPP;
    v_or_b32 [U32] [U32 U32] Valu => GFX9 Vop2 20 DPP SDWA, GFX10 Vop2 28 DPP SDWA, GFX11 Vop2 28 DPP;
    v_xor_b32 [U32] [U32 U32] Valu => GFX9 Vop2 21 DPP SDWA, GFX10 Vop2 29 DPP SDWA, GFX11 Vop2 29 DPP;
    v_xnor_b32 [U32] [U32 U32] Valu => CDNA3 Vop2 61 DPP SDWA, GFX10 Vop2 30 DPP SDWA, GFX11 Vop2 30 DPP;
    v_add_co_ci_u32 [U32 Mask] [U32 U32 Mask] Valu =>
        GFX9 Vop2 28 "v_addc_co_u32" CLAMP DPP SDWA, GFX10 Vop2 40 CLAMP DPP SDWA, GFX11 Vop2 32 CLAMP DPP;
    v_sub_co_ci_u32 [U32 Mask] [U32 U32 Mask] Valu =>
        GFX9 Vop2 29 "v_subb_co_u32" CLAMP DPP SDWA, GFX10 Vop2 41 CLAMP DPP SDWA, GFX11 Vop2 33 CLAMP DPP;
    v_subrev_co_ci_u32 [U32 Mask] [U32 U32 Mask] Valu =>
        GFX9 Vop2 30 "v_subbrev_co_u32" CLAMP DPP SDWA, GFX10 Vop2 42 CLAMP DPP SDWA, GFX11 Vop2 34 CLAMP DPP;
    v_add_nc_u32 [U32] [U32 U32] Valu =>
        GFX9 Vop2 52 "v_add_u32" CLAMP DPP SDWA, GFX10 Vop2 37 CLAMP DPP SDWA, GFX11 Vop2 37 CLAMP DPP;
    v_sub_nc_u32 [U32] [U32 U32] Valu =>
        GFX9 Vop2 53 "v_sub_u32" CLAMP DPP SDWA, GFX10 Vop2 38 CLAMP DPP SDWA, GFX11 Vop2 38 CLAMP DPP;
    v_subrev_nc_u32 [U32] [U32 U32] Valu =>
        GFX9 Vop2 54 "v_subrev_u32" CLAMP DPP SDWA, GFX10 Vop2 39 CLAMP DPP SDWA, GFX11 Vop2 39 CLAMP DPP;
    v_fmac_f32 [F32] [F32 F32] Valu {READS_DST} =>
        CDNA3 Vop2 59 FLOAT DPP, GFX10 Vop2 43 FLOAT DPP, GFX11 Vop2 43 FLOAT DPP;
    v_fmamk_f32 [F32] [F32 K32 F32] Valu => CDNA3 Vop2 23 E32_ONLY, GFX10 Vop2 44 E32_ONLY, GFX11 Vop2 44 E32_ONLY;
    v_fmaak_f32 [F32] [F32 F32 K32] Valu => CDNA3 Vop2 24 E32_ONLY, GFX10 Vop2 45 E32_ONLY, GFX11 Vop2 45 E32_ONLY;
    v_cvt_pk_rtz_f16_f32 [PkF16] [F32 F32] Valu =>
        GFX9 Vop3 662 "v_cvt_pkrtz_f16_f32" FLOAT, GFX10 Vop2 47 "v_cvt_pkrtz_f16_f32" FLOAT DPP SDWA,
        GFX11 Vop2 47 FLOAT DPP;
    v_add_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 31 FLOAT DPP SDWA, GFX10 Vop2 50 FLOAT DPP SDWA, GFX11 Vop2 50 FLOAT OP_SEL DPP;
    v_sub_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 32 FLOAT DPP SDWA, GFX10 Vop2 51 FLOAT DPP SDWA, GFX11 Vop2 51 FLOAT OP_SEL DPP;
    v_subrev_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 33 FLOAT DPP SDWA, GFX10 Vop2 52 FLOAT DPP SDWA, GFX11 Vop2 52 FLOAT OP_SEL DPP;
    v_mul_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 34 FLOAT DPP SDWA, GFX10 Vop2 53 FLOAT DPP SDWA, GFX11 Vop2 53 FLOAT OP_SEL DPP;
    v_fmac_f16 [F16] [F16 F16] Valu {READS_DST} => GFX10 Vop2 54 FLOAT DPP, GFX11 Vop2 54 FLOAT OP_SEL DPP;
    v_fmamk_f16 [F16] [F16 K16 F16] Valu => GFX10 Vop2 55 E32_ONLY, GFX11 Vop2 55 E32_ONLY;
    v_fmaak_f16 [F16] [F16 F16 K16] Valu => GFX10 Vop2 56 E32_ONLY, GFX11 Vop2 56 E32_ONLY;
    v_max_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 45 FLOAT DPP SDWA, GFX10 Vop2 57 FLOAT DPP SDWA, GFX11 Vop2 57 FLOAT OP_SEL DPP;
    v_min_f16 [F16] [F16 F16] Valu =>
        GFX9 Vop2 46 FLOAT DPP SDWA, GFX10 Vop2 58 FLOAT DPP SDWA, GFX11 Vop2 58 FLOAT OP_SEL DPP;
    v_ldexp_f16 [F16] [F16 I16] Valu =>
        GFX9 Vop2 51 FLOAT DPP SDWA, GFX10 Vop2 59 FLOAT DPP SDWA, GFX11 Vop2 59 FLOAT OP_SEL DPP;
    v_pk_fmac_f16 [PkF16] [PkF16 PkF16] Valu {READS_DST} =>
        CDNA3 Vop2 60 FLOAT DPP, GFX10 Vop2 60 E32_ONLY DPP, GFX11 Vop2 60 E32_ONLY;
    v_fmac_f64 [F64] [F64 F64] Double {READS_DST} => CDNA3 Vop2 4 FLOAT DPP;
    v_add_co_u32 [U32 Mask] [U32 U32] Valu =>
        GFX9 Vop2 25 CLAMP DPP SDWA, GFX10 Vop3 783 CLAMP, GFX11 Vop3 768 CLAMP DPP;
    v_sub_co_u32 [U32 Mask] [U32 U32] Valu =>
        GFX9 Vop2 26 CLAMP DPP SDWA, GFX10 Vop3 784 CLAMP, GFX11 Vop3 769 CLAMP DPP;
    v_subrev_co_u32 [U32 Mask] [U32 U32] Valu =>
        GFX9 Vop2 27 CLAMP DPP SDWA, GFX10 Vop3 793 CLAMP, GFX11 Vop3 770 CLAMP DPP;
    v_mac_f16 [F16] [F16 F16] Valu {READS_DST} => GFX9 Vop2 35 FLOAT DPP;
    v_madmk_f16 [F16] [F16 K16 F16] Valu => GFX9 Vop2 36 E32_ONLY;
    v_madak_f16 [F16] [F16 F16 K16] Valu => GFX9 Vop2 37 E32_ONLY;
    v_add_nc_u16 [U16] [U16 U16] Valu =>
        GFX9 Vop2 38 "v_add_u16" CLAMP DPP SDWA, GFX10 Vop3 771 CLAMP OP_SEL, GFX11 Vop3 771 CLAMP OP_SEL DPP;
    v_sub_nc_u16 [U16] [U16 U16] Valu =>
        GFX9 Vop2 39 "v_sub_u16" CLAMP DPP SDWA, GFX10 Vop3 772 CLAMP OP_SEL, GFX11 Vop3 772 CLAMP OP_SEL DPP;
    v_subrev_nc_u16 [U16] [U16 U16] Valu => GFX9 Vop2 40 "v_subrev_u16" CLAMP DPP SDWA;
    v_mul_lo_u16 [U16] [U16 U16] Valu => GFX9 Vop2 41 DPP SDWA, GFX10 Vop3 773 OP_SEL, GFX11 Vop3 773 OP_SEL DPP;
    v_lshlrev_b16 [U16] [U16 U16] Valu => GFX9 Vop2 42 DPP SDWA, GFX10 Vop3 788 OP_SEL, GFX11 Vop3 824 OP_SEL DPP;
    v_lshrrev_b16 [U16] [U16 U16] Valu => GFX9 Vop2 43 DPP SDWA, GFX10 Vop3 775 OP_SEL, GFX11 Vop3 825 OP_SEL DPP;
    v_ashrrev_i16 [I16] [I16 I16] Valu => GFX9 Vop2 44 DPP SDWA, GFX10 Vop3 776 OP_SEL, GFX11 Vop3 826 OP_SEL DPP;
    v_max_u16 [U16] [U16 U16] Valu => GFX9 Vop2 47 DPP SDWA, GFX10 Vop3 777 OP_SEL, GFX11 Vop3 777 OP_SEL DPP;
    v_max_i16 [I16] [I16 I16] Valu => GFX9 Vop2 48 DPP SDWA, GFX10 Vop3 778 OP_SEL, GFX11 Vop3 778 OP_SEL DPP;
    v_min_u16 [U16] [U16 U16] Valu => GFX9 Vop2 49 DPP SDWA, GFX10 Vop3 779 OP_SEL, GFX11 Vop3 779 OP_SEL DPP;
    v_min_i16 [I16] [I16 I16] Valu => GFX9 Vop2 50 DPP SDWA, GFX10 Vop3 780 OP_SEL, GFX11 Vop3 780 OP_SEL DPP;
    v_dot2c_i32_i16 [I32] [PkI16 PkI16] Dot {READS_DST} => CDNA3 Vop2 56 CLAMP DPP;
    v_dot4c_i32_i8 [I32] [U32 U32] Dot {READS_DST} => CDNA3 Vop2 57 CLAMP DPP, GFX10 Vop2 13 E32_ONLY DPP;
    v_dot8c_i32_i4 [I32] [U32 U32] Dot {READS_DST} => CDNA3 Vop2 58 CLAMP DPP;

    v_fma_dx9_zero_f32 [F32] [F32 F32 F32] Valu => GFX10 Vop3 320 "v_fma_legacy_f32" FLOAT, GFX11 Vop3 521 FLOAT;
    v_mad_i32_i24 [I32] [I32 I32 I32] Valu => GFX9 Vop3 450 CLAMP, GFX10 Vop3 322 CLAMP, GFX11 Vop3 522 CLAMP DPP;
    v_mad_u32_u24 [U32] [U32 U32 U32] Valu => GFX9 Vop3 451 CLAMP, GFX10 Vop3 323 CLAMP, GFX11 Vop3 523 CLAMP DPP;
    v_cubeid_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 452 FLOAT, GFX10 Vop3 324 FLOAT, GFX11 Vop3 524 FLOAT DPP;
    v_cubesc_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 453 FLOAT, GFX10 Vop3 325 FLOAT, GFX11 Vop3 525 FLOAT DPP;
    v_cubetc_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 454 FLOAT, GFX10 Vop3 326 FLOAT, GFX11 Vop3 526 FLOAT DPP;
    v_cubema_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 455 FLOAT, GFX10 Vop3 327 FLOAT, GFX11 Vop3 527 FLOAT DPP;
    v_bfe_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 456, GFX10 Vop3 328, GFX11 Vop3 528 DPP;
    v_bfe_i32 [I32] [I32 I32 I32] Valu => GFX9 Vop3 457, GFX10 Vop3 329, GFX11 Vop3 529 DPP;
    v_bfi_b32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 458, GFX10 Vop3 330, GFX11 Vop3 530 DPP;
    v_fma_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 459 FLOAT, GFX10 Vop3 331 FLOAT, GFX11 Vop3 531 FLOAT DPP;
    v_fma_f64 [F64] [F64 F64 F64] Double => GFX9 Vop3 460 FLOAT, GFX10 Vop3 332 FLOAT, GFX11 Vop3 532 FLOAT;
    v_lerp_u8 [U32] [U32 U32 U32] Valu => GFX9 Vop3 461, GFX10 Vop3 333, GFX11 Vop3 533 DPP;
    v_alignbit_b32 [U32] [U32 U32 U16] Valu =>
        GFX9 Vop3 462 CLAMP OP_SEL, GFX10 Vop3 334 CLAMP OP_SEL, GFX11 Vop3 534 CLAMP OP_SEL DPP;
    v_alignbyte_b32 [U32] [U32 U32 U16] Valu =>
        GFX9 Vop3 463 CLAMP OP_SEL, GFX10 Vop3 335 CLAMP OP_SEL, GFX11 Vop3 535 CLAMP OP_SEL DPP;
    v_mullit_f32 [F32] [F32 F32 F32] Valu => GFX10 Vop3 336 FLOAT, GFX11 Vop3 536 FLOAT DPP;
    v_min3_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 464 FLOAT, GFX10 Vop3 337 FLOAT, GFX11 Vop3 537 FLOAT DPP;
    v_min3_i32 [I32] [I32 I32 I32] Valu => GFX9 Vop3 465, GFX10 Vop3 338, GFX11 Vop3 538 DPP;
    v_min3_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 466, GFX10 Vop3 339, GFX11 Vop3 539 DPP;
    v_max3_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 467 FLOAT, GFX10 Vop3 340 FLOAT, GFX11 Vop3 540 FLOAT DPP;
    v_max3_i32 [I32] [I32 I32 I32] Valu => GFX9 Vop3 468, GFX10 Vop3 341, GFX11 Vop3 541 DPP;
    v_max3_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 469, GFX10 Vop3 342, GFX11 Vop3 542 DPP;
    v_med3_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 470 FLOAT, GFX10 Vop3 343 FLOAT, GFX11 Vop3 543 FLOAT DPP;
    v_med3_i32 [I32] [I32 I32 I32] Valu => GFX9 Vop3 471, GFX10 Vop3 344, GFX11 Vop3 544 DPP;
    v_med3_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 472, GFX10 Vop3 345, GFX11 Vop3 545 DPP;
    v_sad_u8 [U32] [U32 U32 U32] Valu => GFX9 Vop3 473 CLAMP, GFX10 Vop3 346 CLAMP, GFX11 Vop3 546 CLAMP DPP;
    v_sad_hi_u8 [U32] [U32 U32 U32] Valu => GFX9 Vop3 474 CLAMP, GFX10 Vop3 347 CLAMP, GFX11 Vop3 547 CLAMP DPP;
    v_sad_u16 [U32] [U32 U32 U32] Valu => GFX9 Vop3 475 CLAMP, GFX10 Vop3 348 CLAMP, GFX11 Vop3 548 CLAMP DPP;
    v_sad_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 476 CLAMP, GFX10 Vop3 349 CLAMP, GFX11 Vop3 549 CLAMP DPP;
    v_cvt_pk_u8_f32 [U32] [F32 U32 U32] Valu =>
        GFX9 Vop3 477 NEG CLAMP, GFX10 Vop3 350 NEG CLAMP, GFX11 Vop3 550 NEG CLAMP DPP;
    v_div_fixup_f32 [F32] [F32 F32 F32] Valu => GFX9 Vop3 478 FLOAT, GFX10 Vop3 351 FLOAT, GFX11 Vop3 551 FLOAT;
    v_div_fixup_f64 [F64] [F64 F64 F64] Double => GFX9 Vop3 479 FLOAT, GFX10 Vop3 352 FLOAT, GFX11 Vop3 552 FLOAT;
    v_div_fmas_f32 [F32] [F32 F32 F32] Valu {READS_VCC} =>
        GFX9 Vop3 482 FLOAT, GFX10 Vop3 367 FLOAT, GFX11 Vop3 567 FLOAT;
    v_div_fmas_f64 [F64] [F64 F64 F64] Double {READS_VCC} =>
        GFX9 Vop3 483 FLOAT, GFX10 Vop3 368 FLOAT, GFX11 Vop3 568 FLOAT;
    v_msad_u8 [U32] [U32 U32 U32] Valu => GFX9 Vop3 484 CLAMP, GFX10 Vop3 369 CLAMP, GFX11 Vop3 569 CLAMP DPP;
    v_qsad_pk_u16_u8 [U64] [U64 U32 U64] Valu => GFX9 Vop3 485 CLAMP, GFX10 Vop3 370 CLAMP, GFX11 Vop3 570 CLAMP;
    v_mqsad_pk_u16_u8 [U64] [U64 U32 U64] Valu => GFX9 Vop3 486 CLAMP, GFX10 Vop3 371 CLAMP, GFX11 Vop3 571 CLAMP;
    v_mqsad_u32_u8 [B128] [U64 U32 B128] Valu => GFX9 Vop3 487 CLAMP, GFX10 Vop3 373 CLAMP, GFX11 Vop3 573 CLAMP;
    v_xor3_b32 [U32] [U32 U32 U32] Valu => GFX10 Vop3 376, GFX11 Vop3 576 DPP;
    v_mad_u16 [U16] [U16 U16 U16] Valu =>
        GFX9 Vop3 516 CLAMP OP_SEL, GFX10 Vop3 832 CLAMP OP_SEL, GFX11 Vop3 577 CLAMP OP_SEL DPP;
    v_perm_b32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 493, GFX10 Vop3 836, GFX11 Vop3 580 DPP;
    v_xad_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 499, GFX10 Vop3 837, GFX11 Vop3 581 DPP;
    v_lshl_add_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 509, GFX10 Vop3 838, GFX11 Vop3 582 DPP;
    v_add_lshl_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 510, GFX10 Vop3 839, GFX11 Vop3 583 DPP;
    v_fma_f16 [F16] [F16 F16 F16] Valu =>
        GFX9 Vop3 518 FLOAT OP_SEL, GFX10 Vop3 843 FLOAT OP_SEL, GFX11 Vop3 584 FLOAT OP_SEL DPP;
    v_min3_f16 [F16] [F16 F16 F16] Valu =>
        GFX9 Vop3 500 FLOAT OP_SEL, GFX10 Vop3 849 FLOAT OP_SEL, GFX11 Vop3 585 FLOAT OP_SEL DPP;
    v_min3_i16 [I16] [I16 I16 I16] Valu =>
        GFX9 Vop3 501 CLAMP OP_SEL, GFX10 Vop3 850 CLAMP OP_SEL, GFX11 Vop3 586 CLAMP OP_SEL DPP;
    v_min3_u16 [U16] [U16 U16 U16] Valu =>
        GFX9 Vop3 502 CLAMP OP_SEL, GFX10 Vop3 851 CLAMP OP_SEL, GFX11 Vop3 587 CLAMP OP_SEL DPP;
    v_max3_f16 [F16] [F16 F16 F16] Valu =>
        GFX9 Vop3 503 FLOAT OP_SEL, GFX10 Vop3 852 FLOAT OP_SEL, GFX11 Vop3 588 FLOAT OP_SEL DPP;
    v_max3_i16 [I16] [I16 I16 I16] Valu =>
        GFX9 Vop3 504 CLAMP OP_SEL, GFX10 Vop3 853 CLAMP OP_SEL, GFX11 Vop3 589 CLAMP OP_SEL DPP;
    v_max3_u16 [U16] [U16 U16 U16] Valu =>
        GFX9 Vop3 505 CLAMP OP_SEL, GFX10 Vop3 854 CLAMP OP_SEL, GFX11 Vop3 590 CLAMP OP_SEL DPP;
    v_med3_f16 [F16] [F16 F16 F16] Valu =>
        GFX9 Vop3 506 FLOAT OP_SEL, GFX10 Vop3 855 FLOAT OP_SEL, GFX11 Vop3 591 FLOAT OP_SEL DPP;
    v_med3_i16 [I16] [I16 I16 I16] Valu =>
        GFX9 Vop3 507 CLAMP OP_SEL, GFX10 Vop3 856 CLAMP OP_SEL, GFX11 Vop3 592 CLAMP OP_SEL DPP;
    v_med3_u16 [U16] [U16 U16 U16] Valu =>
        GFX9 Vop3 508 CLAMP OP_SEL, GFX10 Vop3 857 CLAMP OP_SEL, GFX11 Vop3 593 CLAMP OP_SEL DPP;
    v_mad_i16 [I16] [I16 I16 I16] Valu =>
        GFX9 Vop3 517 CLAMP OP_SEL, GFX10 Vop3 862 CLAMP OP_SEL, GFX11 Vop3 595 CLAMP OP_SEL DPP;
    v_div_fixup_f16 [F16] [F16 F16 F16] Valu =>
        GFX9 Vop3 519 FLOAT OP_SEL, GFX10 Vop3 863 FLOAT OP_SEL, GFX11 Vop3 596 FLOAT OP_SEL DPP;
    v_add3_u32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 511, GFX10 Vop3 877, GFX11 Vop3 597 DPP;
    v_lshl_or_b32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 512, GFX10 Vop3 879, GFX11 Vop3 598 DPP;
    v_and_or_b32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 513, GFX10 Vop3 881, GFX11 Vop3 599 DPP;
    v_or3_b32 [U32] [U32 U32 U32] Valu => GFX9 Vop3 514, GFX10 Vop3 882, GFX11 Vop3 600 DPP;
    v_mad_u32_u16 [U32] [U16 U16 U32] Valu =>
        GFX9 Vop3 497 CLAMP OP_SEL, GFX10 Vop3 883 CLAMP OP_SEL, GFX11 Vop3 601 CLAMP OP_SEL DPP;
    v_mad_i32_i16 [I32] [I16 I16 I32] Valu =>
        GFX9 Vop3 498 CLAMP OP_SEL, GFX10 Vop3 885 CLAMP OP_SEL, GFX11 Vop3 602 CLAMP OP_SEL DPP;
    v_permlane16_b32 [U32] [Vgpr Sgpr Sgpr] Valu {READS_DST} => GFX10 Vop3 887 OP_SEL, GFX11 Vop3 603 OP_SEL;
    v_permlanex16_b32 [U32] [Vgpr Sgpr Sgpr] Valu {READS_DST} => GFX10 Vop3 888 OP_SEL, GFX11 Vop3 604 OP_SEL;
    v_cndmask_b16 [U16] [U16 U16 Mask] Valu => GFX11 Vop3 605 NEG_BITS OP_SEL DPP;
    v_maxmin_f32 [F32] [F32 F32 F32] Valu => GFX11 Vop3 606 FLOAT DPP;
    v_minmax_f32 [F32] [F32 F32 F32] Valu => GFX11 Vop3 607 FLOAT DPP;
    v_maxmin_f16 [F16] [F16 F16 F16] Valu => GFX11 Vop3 608 FLOAT OP_SEL DPP;
    v_minmax_f16 [F16] [F16 F16 F16] Valu => GFX11 Vop3 609 FLOAT OP_SEL DPP;
    v_maxmin_u32 [U32] [U32 U32 U32] Valu => GFX11 Vop3 610 DPP;
    v_minmax_u32 [U32] [U32 U32 U32] Valu => GFX11 Vop3 611 DPP;
    v_maxmin_i32 [I32] [I32 I32 I32] Valu => GFX11 Vop3 612 DPP;
    v_minmax_i32 [I32] [I32 I32 I32] Valu => GFX11 Vop3 613 DPP;
    v_dot2_f16_f16 [F16] [PkF16 PkF16 F16] Dot => GFX11 Vop3 614 NEG OP_SEL DPP;
    v_dot2_bf16_bf16 [BF16] [PkBF16 PkBF16 BF16] Dot => GFX11 Vop3 615 NEG OP_SEL DPP;
    v_div_scale_f32 [F32 Mask] [F32 F32 F32] Valu => GFX9 Vop3 480 FLOAT, GFX10 Vop3 365 FLOAT, GFX11 Vop3 764 FLOAT;
    v_div_scale_f64 [F64 Mask] [F64 F64 F64] Double => GFX9 Vop3 481 FLOAT, GFX10 Vop3 366 FLOAT, GFX11 Vop3 765 FLOAT;
    v_mad_u64_u32 [U64 Mask] [U32 U32 U64] Valu => GFX9 Vop3 488 CLAMP, GFX10 Vop3 374 CLAMP, GFX11 Vop3 766 CLAMP;
    v_mad_i64_i32 [I64 Mask] [I32 I32 I64] Valu => GFX9 Vop3 489 CLAMP, GFX10 Vop3 375 CLAMP, GFX11 Vop3 767 CLAMP;
    v_cvt_pk_i16_f32 [PkI16] [F32 F32] Valu => GFX11 Vop3 774 NEG CLAMP DPP;
    v_cvt_pk_u16_f32 [PkI16] [F32 F32] Valu => GFX11 Vop3 775 NEG CLAMP DPP;
    v_add_nc_i16 [I16] [I16 I16] Valu =>
        GFX9 Vop3 670 "v_add_i16" CLAMP OP_SEL, GFX10 Vop3 781 CLAMP OP_SEL, GFX11 Vop3 781 CLAMP OP_SEL DPP;
    v_sub_nc_i16 [I16] [I16 I16] Valu =>
        GFX9 Vop3 671 "v_sub_i16" CLAMP OP_SEL, GFX10 Vop3 782 CLAMP OP_SEL, GFX11 Vop3 782 CLAMP OP_SEL DPP;
    v_pack_b32_f16 [PkF16] [F16 F16] Valu =>
        GFX9 Vop3 672 NEG CLAMP OP_SEL, GFX10 Vop3 785 NEG CLAMP OP_SEL, GFX11 Vop3 785 NEG CLAMP OP_SEL DPP;
    v_cvt_pk_norm_i16_f16 [PkI16] [F16 F16] Valu =>
        GFX9 Vop3 665 "v_cvt_pknorm_i16_f16" NEG CLAMP OP_SEL, GFX10 Vop3 786 "v_cvt_pknorm_i16_f16" NEG CLAMP OP_SEL,
        GFX11 Vop3 786 NEG CLAMP OP_SEL DPP;
    v_cvt_pk_norm_u16_f16 [PkI16] [F16 F16] Valu =>
        GFX9 Vop3 666 "v_cvt_pknorm_u16_f16" NEG CLAMP OP_SEL, GFX10 Vop3 787 "v_cvt_pknorm_u16_f16" NEG CLAMP OP_SEL,
        GFX11 Vop3 787 NEG CLAMP OP_SEL DPP;
    v_ldexp_f32 [F32] [F32 I32] Valu => GFX9 Vop3 648 FLOAT, GFX10 Vop3 866 FLOAT, GFX11 Vop3 796 FLOAT DPP;
    v_bfm_b32 [U32] [U32 U32] Valu => GFX9 Vop3 659, GFX10 Vop3 867, GFX11 Vop3 797 DPP;
    v_bcnt_u32_b32 [U32] [U32 U32] Valu => GFX9 Vop3 651, GFX10 Vop3 868, GFX11 Vop3 798 DPP;
    v_mbcnt_lo_u32_b32 [U32] [U32 U32] Valu => GFX9 Vop3 652, GFX10 Vop3 869, GFX11 Vop3 799 DPP;
    v_mbcnt_hi_u32_b32 [U32] [U32 U32] Valu => GFX9 Vop3 653, GFX10 Vop3 870, GFX11 Vop3 800 DPP;
    v_cvt_pk_norm_i16_f32 [PkI16] [F32 F32] Valu =>
        GFX9 Vop3 660 "v_cvt_pknorm_i16_f32" NEG CLAMP, GFX10 Vop3 872 "v_cvt_pknorm_i16_f32" NEG CLAMP,
        GFX11 Vop3 801 NEG CLAMP DPP;
    v_cvt_pk_norm_u16_f32 [PkI16] [F32 F32] Valu =>
        GFX9 Vop3 661 "v_cvt_pknorm_u16_f32" NEG CLAMP, GFX10 Vop3 873 "v_cvt_pknorm_u16_f32" NEG CLAMP,
        GFX11 Vop3 802 NEG CLAMP DPP;
    v_cvt_pk_u16_u32 [PkI16] [U32 U32] Valu => GFX9 Vop3 663, GFX10 Vop3 874, GFX11 Vop3 803 DPP;
    v_cvt_pk_i16_i32 [PkI16] [I32 I32] Valu => GFX9 Vop3 664, GFX10 Vop3 875, GFX11 Vop3 804 DPP;
    v_sub_nc_i32 [I32] [I32 I32] Valu =>
        GFX9 Vop3 669 "v_sub_i32" CLAMP, GFX10 Vop3 886 CLAMP, GFX11 Vop3 805 CLAMP DPP;
    v_add_nc_i32 [I32] [I32 I32] Valu =>
        GFX9 Vop3 668 "v_add_i32" CLAMP, GFX10 Vop3 895 CLAMP, GFX11 Vop3 806 CLAMP DPP;
    v_add_f64 [F64] [F64 F64] Double => GFX9 Vop3 640 FLOAT, GFX10 Vop3 356 FLOAT, GFX11 Vop3 807 FLOAT;
    v_mul_f64 [F64] [F64 F64] Double => GFX9 Vop3 641 FLOAT, GFX10 Vop3 357 FLOAT, GFX11 Vop3 808 FLOAT;
    v_min_f64 [F64] [F64 F64] Double => GFX9 Vop3 642 FLOAT, GFX10 Vop3 358 FLOAT, GFX11 Vop3 809 FLOAT;
    v_max_f64 [F64] [F64 F64] Double => GFX9 Vop3 643 FLOAT, GFX10 Vop3 359 FLOAT, GFX11 Vop3 810 FLOAT;
    v_ldexp_f64 [F64] [F64 I32] Double => GFX9 Vop3 644 FLOAT, GFX10 Vop3 360 FLOAT, GFX11 Vop3 811 FLOAT;
    v_mul_lo_u32 [U32] [U32 U32] Valu => GFX9 Vop3 645, GFX10 Vop3 361, GFX11 Vop3 812;
    v_mul_hi_u32 [U32] [U32 U32] Valu => GFX9 Vop3 646, GFX10 Vop3 362, GFX11 Vop3 813;
    v_mul_hi_i32 [I32] [I32 I32] Valu => GFX9 Vop3 647, GFX10 Vop3 364, GFX11 Vop3 814;
    v_trig_preop_f64 [F64] [F64 I32] Double => GFX9 Vop3 658 FLOAT, GFX10 Vop3 372 FLOAT, GFX11 Vop3 815 FLOAT;
    v_lshlrev_b64 [U64] [U32 U64] Valu => GFX9 Vop3 655, GFX10 Vop3 767, GFX11 Vop3 828;
    v_lshrrev_b64 [U64] [U32 U64] Valu => GFX9 Vop3 656, GFX10 Vop3 768, GFX11 Vop3 829;
    v_ashrrev_i64 [I64] [U32 I64] Valu => GFX9 Vop3 657, GFX10 Vop3 769, GFX11 Vop3 830;
    v_readlane_b32 [Sgpr] [Vgpr Sgpr] Valu {IGNORES_EXEC} => GFX9 Vop3 649, GFX10 Vop3 864, GFX11 Vop3 864;
    v_writelane_b32 [U32] [Sgpr Sgpr] Valu {READS_DST IGNORES_EXEC} => GFX9 Vop3 650, GFX10 Vop3 865, GFX11 Vop3 865;
    v_and_b16 [U16] [U16 U16] Valu => GFX11 Vop3 866 OP_SEL DPP;
    v_or_b16 [U16] [U16 U16] Valu => GFX11 Vop3 867 OP_SEL DPP;
    v_xor_b16 [U16] [U16 U16] Valu => GFX11 Vop3 868 OP_SEL DPP;
    v_mad_legacy_f16 [F16] [F16 F16 F16] Valu => GFX9 Vop3 490 FLOAT;
    v_mad_legacy_u16 [U16] [U16 U16 U16] Valu => GFX9 Vop3 491 CLAMP;
    v_mad_legacy_i16 [I16] [I16 I16 I16] Valu => GFX9 Vop3 492 CLAMP;
    v_fma_legacy_f16 [F16] [F16 F16 F16] Valu => GFX9 Vop3 494 FLOAT;
    v_div_fixup_legacy_f16 [F16] [F16 F16 F16] Valu => GFX9 Vop3 495 FLOAT;
    v_cvt_pkaccum_u8_f32 [U32] [F32 U32] Valu {READS_DST} => GFX9 Vop3 496 NEG CLAMP;
    v_mad_f16 [F16] [F16 F16 F16] Valu => GFX9 Vop3 515 FLOAT OP_SEL;
    v_lshl_add_u64 [U64] [U64 U32 U64] Valu => CDNA3 Vop3 520;
    v_cvt_pk_fp8_f32 [U32] [F32 F32] Valu {READS_DST} => CDNA3 Vop3 674 NEG OP_SEL;
    v_cvt_pk_bf8_f32 [U32] [F32 F32] Valu {READS_DST} => CDNA3 Vop3 675 NEG OP_SEL;
    v_cvt_sr_fp8_f32 [U32] [F32 U32] Valu {READS_DST} => CDNA3 Vop3 676 NEG OP_SEL;
    v_cvt_sr_bf8_f32 [U32] [F32 U32] Valu {READS_DST} => CDNA3 Vop3 677 NEG OP_SEL;

    v_pk_mad_i16 [PkI16] [PkI16 PkI16 PkI16] Valu =>
        GFX9 Vop3p 0 PACKED NEG CLAMP, GFX10 Vop3p 0 PACKED NEG CLAMP, GFX11 Vop3p 0 PACKED NEG CLAMP;
    v_pk_mul_lo_u16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 1 PACKED NEG CLAMP, GFX10 Vop3p 1 PACKED NEG CLAMP, GFX11 Vop3p 1 PACKED NEG CLAMP;
    v_pk_add_i16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 2 PACKED NEG CLAMP, GFX10 Vop3p 2 PACKED NEG CLAMP, GFX11 Vop3p 2 PACKED NEG CLAMP;
    v_pk_sub_i16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 3 PACKED NEG CLAMP, GFX10 Vop3p 3 PACKED NEG CLAMP, GFX11 Vop3p 3 PACKED NEG CLAMP;
    v_pk_lshlrev_b16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 4 PACKED NEG CLAMP, GFX10 Vop3p 4 PACKED NEG CLAMP, GFX11 Vop3p 4 PACKED NEG CLAMP;
    v_pk_lshrrev_b16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 5 PACKED NEG CLAMP, GFX10 Vop3p 5 PACKED NEG CLAMP, GFX11 Vop3p 5 PACKED NEG CLAMP;
    v_pk_ashrrev_i16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 6 PACKED NEG CLAMP, GFX10 Vop3p 6 PACKED NEG CLAMP, GFX11 Vop3p 6 PACKED NEG CLAMP;
    v_pk_max_i16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 7 PACKED NEG CLAMP, GFX10 Vop3p 7 PACKED NEG CLAMP, GFX11 Vop3p 7 PACKED NEG CLAMP;
    v_pk_min_i16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 8 PACKED NEG CLAMP, GFX10 Vop3p 8 PACKED NEG CLAMP, GFX11 Vop3p 8 PACKED NEG CLAMP;
    v_pk_mad_u16 [PkI16] [PkI16 PkI16 PkI16] Valu =>
        GFX9 Vop3p 9 PACKED NEG CLAMP, GFX10 Vop3p 9 PACKED NEG CLAMP, GFX11 Vop3p 9 PACKED NEG CLAMP;
    v_pk_add_u16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 10 PACKED NEG CLAMP, GFX10 Vop3p 10 PACKED NEG CLAMP, GFX11 Vop3p 10 PACKED NEG CLAMP;
    v_pk_sub_u16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 11 PACKED NEG CLAMP, GFX10 Vop3p 11 PACKED NEG CLAMP, GFX11 Vop3p 11 PACKED NEG CLAMP;
    v_pk_max_u16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 12 PACKED NEG CLAMP, GFX10 Vop3p 12 PACKED NEG CLAMP, GFX11 Vop3p 12 PACKED NEG CLAMP;
    v_pk_min_u16 [PkI16] [PkI16 PkI16] Valu =>
        GFX9 Vop3p 13 PACKED NEG CLAMP, GFX10 Vop3p 13 PACKED NEG CLAMP, GFX11 Vop3p 13 PACKED NEG CLAMP;
    v_pk_fma_f16 [PkF16] [PkF16 PkF16 PkF16] Valu =>
        GFX9 Vop3p 14 PACKED NEG CLAMP, GFX10 Vop3p 14 PACKED NEG CLAMP, GFX11 Vop3p 14 PACKED NEG CLAMP;
    v_pk_add_f16 [PkF16] [PkF16 PkF16] Valu =>
        GFX9 Vop3p 15 PACKED NEG CLAMP, GFX10 Vop3p 15 PACKED NEG CLAMP, GFX11 Vop3p 15 PACKED NEG CLAMP;
    v_pk_mul_f16 [PkF16] [PkF16 PkF16] Valu =>
        GFX9 Vop3p 16 PACKED NEG CLAMP, GFX10 Vop3p 16 PACKED NEG CLAMP, GFX11 Vop3p 16 PACKED NEG CLAMP;
    v_pk_min_f16 [PkF16] [PkF16 PkF16] Valu =>
        GFX9 Vop3p 17 PACKED NEG CLAMP, GFX10 Vop3p 17 PACKED NEG CLAMP, GFX11 Vop3p 17 PACKED NEG CLAMP;
    v_pk_max_f16 [PkF16] [PkF16 PkF16] Valu =>
        GFX9 Vop3p 18 PACKED NEG CLAMP, GFX10 Vop3p 18 PACKED NEG CLAMP, GFX11 Vop3p 18 PACKED NEG CLAMP;
    v_dot2_f32_f16 [F32] [PkF16 PkF16 F32] Dot =>
        CDNA3 Vop3p 35 PACKED NEG CLAMP, GFX10 Vop3p 19 PACKED NEG CLAMP, GFX11 Vop3p 19 PACKED NEG CLAMP DPP;
    v_dot4_i32_iu8 [I32] [U32 U32 I32] Dot => GFX11 Vop3p 22 NEG CLAMP;
    v_dot4_u32_u8 [U32] [U32 U32 U32] Dot =>
        CDNA3 Vop3p 41 NEG CLAMP, GFX10 Vop3p 23 NEG CLAMP, GFX11 Vop3p 23 NEG CLAMP;
    v_dot8_i32_iu4 [I32] [U32 U32 I32] Dot => GFX11 Vop3p 24 NEG CLAMP;
    v_dot8_u32_u4 [U32] [U32 U32 U32] Dot =>
        CDNA3 Vop3p 43 NEG CLAMP, GFX10 Vop3p 25 NEG CLAMP, GFX11 Vop3p 25 NEG CLAMP;
    v_dot2_f32_bf16 [F32] [PkBF16 PkBF16 F32] Dot => GFX11 Vop3p 26 PACKED NEG CLAMP DPP;
    v_fma_mix_f32 [F32] [F16 F16 F16] Valu =>
        CDNA3 Vop3p 32 MIX NEG CLAMP, GFX10 Vop3p 32 MIX NEG CLAMP, GFX11 Vop3p 32 MIX NEG CLAMP DPP;
    v_fma_mixlo_f16 [F16] [F16 F16 F16] Valu {READS_DST} =>
        CDNA3 Vop3p 33 MIX NEG CLAMP, GFX10 Vop3p 33 MIX NEG CLAMP, GFX11 Vop3p 33 MIX NEG CLAMP DPP;
    v_fma_mixhi_f16 [F16] [F16 F16 F16] Valu {READS_DST} =>
        CDNA3 Vop3p 34 MIX NEG CLAMP, GFX10 Vop3p 34 MIX NEG CLAMP, GFX11 Vop3p 34 MIX NEG CLAMP DPP;
    v_dot2_i32_i16 [I32] [PkI16 PkI16 I32] Dot => CDNA3 Vop3p 38 PACKED NEG CLAMP, GFX10 Vop3p 20 PACKED NEG CLAMP;
    v_dot2_u32_u16 [U32] [PkI16 PkI16 U32] Dot => CDNA3 Vop3p 39 PACKED NEG CLAMP, GFX10 Vop3p 21 PACKED NEG CLAMP;
    v_dot4_i32_i8 [I32] [U32 U32 I32] Dot => CDNA3 Vop3p 40 NEG CLAMP, GFX10 Vop3p 22 NEG CLAMP;
    v_dot8_i32_i4 [I32] [U32 U32 I32] Dot => CDNA3 Vop3p 42 NEG CLAMP, GFX10 Vop3p 24 NEG CLAMP;
    v_pk_fma_f32 [PkF32] [PkF32 PkF32 PkF32] Valu => CDNA3 Vop3p 48 PACKED NEG CLAMP;
    v_pk_mul_f32 [PkF32] [PkF32 PkF32] Valu => CDNA3 Vop3p 49 PACKED NEG CLAMP;
    v_pk_add_f32 [PkF32] [PkF32 PkF32] Valu => CDNA3 Vop3p 50 PACKED NEG CLAMP;
    v_pk_mov_b32 [PkF32] [PkF32 PkF32] Valu => CDNA3 Vop3p 51 PACKED NEG CLAMP;
    v_accvgpr_read_b32 [U32] [Agpr] Valu => CDNA3 Vop3p 88;
    v_accvgpr_write_b32 [Agpr] [U32] Valu => CDNA3 Vop3p 89;
}

/// What can be a half of a dual instruction, with its number there. Those from 16 can only be the second half.
pub(super) const DUAL: [(Opcode, u8); 17] = [
    (Opcode::v_fmac_f32, 0),
    (Opcode::v_fmaak_f32, 1),
    (Opcode::v_fmamk_f32, 2),
    (Opcode::v_mul_f32, 3),
    (Opcode::v_add_f32, 4),
    (Opcode::v_sub_f32, 5),
    (Opcode::v_subrev_f32, 6),
    (Opcode::v_mul_dx9_zero_f32, 7),
    (Opcode::v_mov_b32, 8),
    (Opcode::v_cndmask_b32, 9),
    (Opcode::v_max_f32, 10),
    (Opcode::v_min_f32, 11),
    (Opcode::v_dot2acc_f32_f16, 12),
    (Opcode::v_dot2acc_f32_bf16, 13),
    (Opcode::v_add_nc_u32, 16),
    (Opcode::v_lshlrev_b32, 17),
    (Opcode::v_and_b32, 18),
];
