//! Untyped buffer instructions. The sources are the address, the data, the descriptor and the scalar offset.

use super::{bytes, signed};
use crate::{Atomic::*, Shape::*, Type::*};

rows! {
    from super::flat::END;

    buffer_load_format_x [U32] [U64 None B128 U32] Load(bytes(4, Formatted)) =>
        GFX9 Mubuf 0 LDS, GFX10 Mubuf 0 LDS, GFX11 Mubuf 0, GFX12 Mubuf 0;
    buffer_load_format_xy [U64] [U64 None B128 U32] Load(bytes(8, Formatted)) =>
        GFX9 Mubuf 1, GFX10 Mubuf 1, GFX11 Mubuf 1, GFX12 Mubuf 1;
    buffer_load_format_xyz [B96] [U64 None B128 U32] Load(bytes(12, Formatted)) =>
        GFX9 Mubuf 2, GFX10 Mubuf 2, GFX11 Mubuf 2, GFX12 Mubuf 2;
    buffer_load_format_xyzw [B128] [U64 None B128 U32] Load(bytes(16, Formatted)) =>
        GFX9 Mubuf 3, GFX10 Mubuf 3, GFX11 Mubuf 3, GFX12 Mubuf 3;
    buffer_store_format_x [] [U64 U32 B128 U32] Store(bytes(4, Formatted)) =>
        GFX9 Mubuf 4, GFX10 Mubuf 4, GFX11 Mubuf 4, GFX12 Mubuf 4;
    buffer_store_format_xy [] [U64 U64 B128 U32] Store(bytes(8, Formatted)) =>
        GFX9 Mubuf 5, GFX10 Mubuf 5, GFX11 Mubuf 5, GFX12 Mubuf 5;
    buffer_store_format_xyz [] [U64 B96 B128 U32] Store(bytes(12, Formatted)) =>
        GFX9 Mubuf 6, GFX10 Mubuf 6, GFX11 Mubuf 6, GFX12 Mubuf 6;
    buffer_store_format_xyzw [] [U64 B128 B128 U32] Store(bytes(16, Formatted)) =>
        GFX9 Mubuf 7, GFX10 Mubuf 7, GFX11 Mubuf 7, GFX12 Mubuf 7;
    buffer_load_d16_format_x [U32] [U64 None B128 U32] Load(bytes(2, Formatted)) {READS_DST} =>
        GFX9 Mubuf 8 "buffer_load_format_d16_x", GFX10 Mubuf 128 "buffer_load_format_d16_x", GFX11 Mubuf 8,
        GFX12 Mubuf 8;
    buffer_load_d16_format_xy [U32] [U64 None B128 U32] Load(bytes(4, Formatted)) {READS_DST} =>
        GFX9 Mubuf 9 "buffer_load_format_d16_xy", GFX10 Mubuf 129 "buffer_load_format_d16_xy", GFX11 Mubuf 9,
        GFX12 Mubuf 9;
    buffer_load_d16_format_xyz [U64] [U64 None B128 U32] Load(bytes(6, Formatted)) {READS_DST} =>
        GFX9 Mubuf 10 "buffer_load_format_d16_xyz", GFX10 Mubuf 130 "buffer_load_format_d16_xyz", GFX11 Mubuf 10,
        GFX12 Mubuf 10;
    buffer_load_d16_format_xyzw [U64] [U64 None B128 U32] Load(bytes(8, Formatted)) {READS_DST} =>
        GFX9 Mubuf 11 "buffer_load_format_d16_xyzw", GFX10 Mubuf 131 "buffer_load_format_d16_xyzw", GFX11 Mubuf 11,
        GFX12 Mubuf 11;
    buffer_store_d16_format_x [] [U64 U32 B128 U32] Store(bytes(2, Formatted)) =>
        GFX9 Mubuf 12 "buffer_store_format_d16_x", GFX10 Mubuf 132 "buffer_store_format_d16_x", GFX11 Mubuf 12,
        GFX12 Mubuf 12;
    buffer_store_d16_format_xy [] [U64 U32 B128 U32] Store(bytes(4, Formatted)) =>
        GFX9 Mubuf 13 "buffer_store_format_d16_xy", GFX10 Mubuf 133 "buffer_store_format_d16_xy", GFX11 Mubuf 13,
        GFX12 Mubuf 13;
    buffer_store_d16_format_xyz [] [U64 U64 B128 U32] Store(bytes(6, Formatted)) =>
        GFX9 Mubuf 14 "buffer_store_format_d16_xyz", GFX10 Mubuf 134 "buffer_store_format_d16_xyz", GFX11 Mubuf 14,
        GFX12 Mubuf 14;
    buffer_store_d16_format_xyzw [] [U64 U64 B128 U32] Store(bytes(8, Formatted)) =>
        GFX9 Mubuf 15 "buffer_store_format_d16_xyzw", GFX10 Mubuf 135 "buffer_store_format_d16_xyzw", GFX11 Mubuf 15,
        GFX12 Mubuf 15;
    buffer_load_u8 [U32] [U64 None B128 U32] Load(bytes(1, Plain)) =>
        GFX9 Mubuf 16 "buffer_load_ubyte" LDS, GFX10 Mubuf 8 "buffer_load_ubyte" LDS, GFX11 Mubuf 16, GFX12 Mubuf 16;
    buffer_load_i8 [U32] [U64 None B128 U32] Load(signed(1, Plain)) =>
        GFX9 Mubuf 17 "buffer_load_sbyte" LDS, GFX10 Mubuf 9 "buffer_load_sbyte" LDS, GFX11 Mubuf 17, GFX12 Mubuf 17;
    buffer_load_u16 [U32] [U64 None B128 U32] Load(bytes(2, Plain)) =>
        GFX9 Mubuf 18 "buffer_load_ushort" LDS, GFX10 Mubuf 10 "buffer_load_ushort" LDS, GFX11 Mubuf 18, GFX12 Mubuf 18;
    buffer_load_i16 [U32] [U64 None B128 U32] Load(signed(2, Plain)) =>
        GFX9 Mubuf 19 "buffer_load_sshort" LDS, GFX10 Mubuf 11 "buffer_load_sshort" LDS, GFX11 Mubuf 19, GFX12 Mubuf 19;
    buffer_load_b32 [U32] [U64 None B128 U32] Load(bytes(4, Plain)) =>
        GFX9 Mubuf 20 "buffer_load_dword" LDS, GFX10 Mubuf 12 "buffer_load_dword" LDS, GFX11 Mubuf 20, GFX12 Mubuf 20;
    buffer_load_b64 [U64] [U64 None B128 U32] Load(bytes(8, Plain)) =>
        GFX9 Mubuf 21 "buffer_load_dwordx2", GFX10 Mubuf 13 "buffer_load_dwordx2", GFX11 Mubuf 21, GFX12 Mubuf 21;
    buffer_load_b96 [B96] [U64 None B128 U32] Load(bytes(12, Plain)) =>
        CDNA4 Mubuf 22 "buffer_load_dwordx3" LDS, GFX9 Mubuf 22 "buffer_load_dwordx3",
        GFX10 Mubuf 15 "buffer_load_dwordx3", GFX11 Mubuf 22, GFX12 Mubuf 22;
    buffer_load_b128 [B128] [U64 None B128 U32] Load(bytes(16, Plain)) =>
        CDNA4 Mubuf 23 "buffer_load_dwordx4" LDS, GFX9 Mubuf 23 "buffer_load_dwordx4",
        GFX10 Mubuf 14 "buffer_load_dwordx4", GFX11 Mubuf 23, GFX12 Mubuf 23;
    buffer_store_b8 [] [U64 U32 B128 U32] Store(bytes(1, Plain)) =>
        GFX9 Mubuf 24 "buffer_store_byte", GFX10 Mubuf 24 "buffer_store_byte", GFX11 Mubuf 24, GFX12 Mubuf 24;
    buffer_store_b16 [] [U64 U32 B128 U32] Store(bytes(2, Plain)) =>
        GFX9 Mubuf 26 "buffer_store_short", GFX10 Mubuf 26 "buffer_store_short", GFX11 Mubuf 25, GFX12 Mubuf 25;
    buffer_store_b32 [] [U64 U32 B128 U32] Store(bytes(4, Plain)) =>
        GFX9 Mubuf 28 "buffer_store_dword", GFX10 Mubuf 28 "buffer_store_dword", GFX11 Mubuf 26, GFX12 Mubuf 26;
    buffer_store_b64 [] [U64 U64 B128 U32] Store(bytes(8, Plain)) =>
        GFX9 Mubuf 29 "buffer_store_dwordx2", GFX10 Mubuf 29 "buffer_store_dwordx2", GFX11 Mubuf 27, GFX12 Mubuf 27;
    buffer_store_b96 [] [U64 B96 B128 U32] Store(bytes(12, Plain)) =>
        GFX9 Mubuf 30 "buffer_store_dwordx3", GFX10 Mubuf 31 "buffer_store_dwordx3", GFX11 Mubuf 28, GFX12 Mubuf 28;
    buffer_store_b128 [] [U64 B128 B128 U32] Store(bytes(16, Plain)) =>
        GFX9 Mubuf 31 "buffer_store_dwordx4", GFX10 Mubuf 30 "buffer_store_dwordx4", GFX11 Mubuf 29, GFX12 Mubuf 29;
    buffer_load_d16_u8 [U32] [U64 None B128 U32] Load(bytes(1, Low)) =>
        GFX9 Mubuf 32 "buffer_load_ubyte_d16", GFX10 Mubuf 32 "buffer_load_ubyte_d16", GFX11 Mubuf 30, GFX12 Mubuf 30;
    buffer_load_d16_i8 [U32] [U64 None B128 U32] Load(signed(1, Low)) =>
        GFX9 Mubuf 34 "buffer_load_sbyte_d16", GFX10 Mubuf 34 "buffer_load_sbyte_d16", GFX11 Mubuf 31, GFX12 Mubuf 31;
    buffer_load_d16_b16 [U32] [U64 None B128 U32] Load(bytes(2, Low)) =>
        GFX9 Mubuf 36 "buffer_load_short_d16", GFX10 Mubuf 36 "buffer_load_short_d16", GFX11 Mubuf 32, GFX12 Mubuf 32;
    buffer_load_d16_hi_u8 [U32] [U64 None B128 U32] Load(bytes(1, High)) =>
        GFX9 Mubuf 33 "buffer_load_ubyte_d16_hi", GFX10 Mubuf 33 "buffer_load_ubyte_d16_hi", GFX11 Mubuf 33,
        GFX12 Mubuf 33;
    buffer_load_d16_hi_i8 [U32] [U64 None B128 U32] Load(signed(1, High)) =>
        GFX9 Mubuf 35 "buffer_load_sbyte_d16_hi", GFX10 Mubuf 35 "buffer_load_sbyte_d16_hi", GFX11 Mubuf 34,
        GFX12 Mubuf 34;
    buffer_load_d16_hi_b16 [U32] [U64 None B128 U32] Load(bytes(2, High)) =>
        GFX9 Mubuf 37 "buffer_load_short_d16_hi", GFX10 Mubuf 37 "buffer_load_short_d16_hi", GFX11 Mubuf 35,
        GFX12 Mubuf 35;
    buffer_store_d16_hi_b8 [] [U64 U32 B128 U32] Store(bytes(1, High)) =>
        GFX9 Mubuf 25 "buffer_store_byte_d16_hi", GFX10 Mubuf 25 "buffer_store_byte_d16_hi", GFX11 Mubuf 36,
        GFX12 Mubuf 36;
    buffer_store_d16_hi_b16 [] [U64 U32 B128 U32] Store(bytes(2, High)) =>
        GFX9 Mubuf 27 "buffer_store_short_d16_hi", GFX10 Mubuf 27 "buffer_store_short_d16_hi", GFX11 Mubuf 37,
        GFX12 Mubuf 37;
    buffer_load_d16_hi_format_x [U32] [U64 None B128 U32] Load(bytes(2, Formatted)) {READS_DST} =>
        GFX9 Mubuf 38 "buffer_load_format_d16_hi_x", GFX10 Mubuf 38 "buffer_load_format_d16_hi_x", GFX11 Mubuf 38,
        GFX12 Mubuf 38;
    buffer_store_d16_hi_format_x [] [U64 U32 B128 U32] Store(bytes(2, Formatted)) =>
        GFX9 Mubuf 39 "buffer_store_format_d16_hi_x", GFX10 Mubuf 39 "buffer_store_format_d16_hi_x", GFX11 Mubuf 39,
        GFX12 Mubuf 39;
    buffer_gl0_inv [] [] Cache => GFX10 Mubuf 113, GFX11 Mubuf 43;
    buffer_gl1_inv [] [] Cache => GFX10 Mubuf 114, GFX11 Mubuf 44;
    buffer_atomic_swap_b32 [U32] [U64 U32 B128 U32] Atomic(Swap, U32) =>
        GFX9 Mubuf 64 "buffer_atomic_swap", GFX10 Mubuf 48 "buffer_atomic_swap", GFX11 Mubuf 51, GFX12 Mubuf 51;
    buffer_atomic_cmpswap_b32 [U32] [U64 U64 B128 U32] Atomic(CompareSwap, U32) =>
        GFX9 Mubuf 65 "buffer_atomic_cmpswap", GFX10 Mubuf 49 "buffer_atomic_cmpswap", GFX11 Mubuf 52, GFX12 Mubuf 52;
    buffer_atomic_add_u32 [U32] [U64 U32 B128 U32] Atomic(Add, U32) =>
        GFX9 Mubuf 66 "buffer_atomic_add", GFX10 Mubuf 50 "buffer_atomic_add", GFX11 Mubuf 53, GFX12 Mubuf 53;
    buffer_atomic_sub_u32 [U32] [U64 U32 B128 U32] Atomic(Sub, U32) =>
        GFX9 Mubuf 67 "buffer_atomic_sub", GFX10 Mubuf 51 "buffer_atomic_sub", GFX11 Mubuf 54, GFX12 Mubuf 54;
    buffer_atomic_csub_u32 [U32] [U64 U32 B128 U32] Atomic(ClampedSub, U32) =>
        GFX10 Mubuf 52 "buffer_atomic_csub", GFX11 Mubuf 55, GFX12 Mubuf 55 "buffer_atomic_sub_clamp_u32";
    buffer_atomic_min_i32 [U32] [U64 U32 B128 U32] Atomic(Min, I32) =>
        GFX9 Mubuf 68 "buffer_atomic_smin", GFX10 Mubuf 53 "buffer_atomic_smin", GFX11 Mubuf 56, GFX12 Mubuf 56;
    buffer_atomic_min_u32 [U32] [U64 U32 B128 U32] Atomic(Min, U32) =>
        GFX9 Mubuf 69 "buffer_atomic_umin", GFX10 Mubuf 54 "buffer_atomic_umin", GFX11 Mubuf 57, GFX12 Mubuf 57;
    buffer_atomic_max_i32 [U32] [U64 U32 B128 U32] Atomic(Max, I32) =>
        GFX9 Mubuf 70 "buffer_atomic_smax", GFX10 Mubuf 55 "buffer_atomic_smax", GFX11 Mubuf 58, GFX12 Mubuf 58;
    buffer_atomic_max_u32 [U32] [U64 U32 B128 U32] Atomic(Max, U32) =>
        GFX9 Mubuf 71 "buffer_atomic_umax", GFX10 Mubuf 56 "buffer_atomic_umax", GFX11 Mubuf 59, GFX12 Mubuf 59;
    buffer_atomic_and_b32 [U32] [U64 U32 B128 U32] Atomic(And, U32) =>
        GFX9 Mubuf 72 "buffer_atomic_and", GFX10 Mubuf 57 "buffer_atomic_and", GFX11 Mubuf 60, GFX12 Mubuf 60;
    buffer_atomic_or_b32 [U32] [U64 U32 B128 U32] Atomic(Or, U32) =>
        GFX9 Mubuf 73 "buffer_atomic_or", GFX10 Mubuf 58 "buffer_atomic_or", GFX11 Mubuf 61, GFX12 Mubuf 61;
    buffer_atomic_xor_b32 [U32] [U64 U32 B128 U32] Atomic(Xor, U32) =>
        GFX9 Mubuf 74 "buffer_atomic_xor", GFX10 Mubuf 59 "buffer_atomic_xor", GFX11 Mubuf 62, GFX12 Mubuf 62;
    buffer_atomic_inc_u32 [U32] [U64 U32 B128 U32] Atomic(Inc, U32) =>
        GFX9 Mubuf 75 "buffer_atomic_inc", GFX10 Mubuf 60 "buffer_atomic_inc", GFX11 Mubuf 63, GFX12 Mubuf 63;
    buffer_atomic_dec_u32 [U32] [U64 U32 B128 U32] Atomic(Dec, U32) =>
        GFX9 Mubuf 76 "buffer_atomic_dec", GFX10 Mubuf 61 "buffer_atomic_dec", GFX11 Mubuf 64, GFX12 Mubuf 64;
    buffer_atomic_swap_b64 [U64] [U64 U64 B128 U32] Atomic(Swap, U64) =>
        GFX9 Mubuf 96 "buffer_atomic_swap_x2", GFX10 Mubuf 80 "buffer_atomic_swap_x2", GFX11 Mubuf 65, GFX12 Mubuf 65;
    buffer_atomic_cmpswap_b64 [U64] [U64 B128 B128 U32] Atomic(CompareSwap, U64) =>
        GFX9 Mubuf 97 "buffer_atomic_cmpswap_x2", GFX10 Mubuf 81 "buffer_atomic_cmpswap_x2", GFX11 Mubuf 66,
        GFX12 Mubuf 66;
    buffer_atomic_add_u64 [U64] [U64 U64 B128 U32] Atomic(Add, U64) =>
        GFX9 Mubuf 98 "buffer_atomic_add_x2", GFX10 Mubuf 82 "buffer_atomic_add_x2", GFX11 Mubuf 67, GFX12 Mubuf 67;
    buffer_atomic_sub_u64 [U64] [U64 U64 B128 U32] Atomic(Sub, U64) =>
        GFX9 Mubuf 99 "buffer_atomic_sub_x2", GFX10 Mubuf 83 "buffer_atomic_sub_x2", GFX11 Mubuf 68, GFX12 Mubuf 68;
    buffer_atomic_min_i64 [U64] [U64 U64 B128 U32] Atomic(Min, I64) =>
        GFX9 Mubuf 100 "buffer_atomic_smin_x2", GFX10 Mubuf 85 "buffer_atomic_smin_x2", GFX11 Mubuf 69, GFX12 Mubuf 69;
    buffer_atomic_min_u64 [U64] [U64 U64 B128 U32] Atomic(Min, U64) =>
        GFX9 Mubuf 101 "buffer_atomic_umin_x2", GFX10 Mubuf 86 "buffer_atomic_umin_x2", GFX11 Mubuf 70, GFX12 Mubuf 70;
    buffer_atomic_max_i64 [U64] [U64 U64 B128 U32] Atomic(Max, I64) =>
        GFX9 Mubuf 102 "buffer_atomic_smax_x2", GFX10 Mubuf 87 "buffer_atomic_smax_x2", GFX11 Mubuf 71, GFX12 Mubuf 71;
    buffer_atomic_max_u64 [U64] [U64 U64 B128 U32] Atomic(Max, U64) =>
        GFX9 Mubuf 103 "buffer_atomic_umax_x2", GFX10 Mubuf 88 "buffer_atomic_umax_x2", GFX11 Mubuf 72, GFX12 Mubuf 72;
    buffer_atomic_and_b64 [U64] [U64 U64 B128 U32] Atomic(And, U64) =>
        GFX9 Mubuf 104 "buffer_atomic_and_x2", GFX10 Mubuf 89 "buffer_atomic_and_x2", GFX11 Mubuf 73, GFX12 Mubuf 73;
    buffer_atomic_or_b64 [U64] [U64 U64 B128 U32] Atomic(Or, U64) =>
        GFX9 Mubuf 105 "buffer_atomic_or_x2", GFX10 Mubuf 90 "buffer_atomic_or_x2", GFX11 Mubuf 74, GFX12 Mubuf 74;
    buffer_atomic_xor_b64 [U64] [U64 U64 B128 U32] Atomic(Xor, U64) =>
        GFX9 Mubuf 106 "buffer_atomic_xor_x2", GFX10 Mubuf 91 "buffer_atomic_xor_x2", GFX11 Mubuf 75, GFX12 Mubuf 75;
    buffer_atomic_inc_u64 [U64] [U64 U64 B128 U32] Atomic(Inc, U64) =>
        GFX9 Mubuf 107 "buffer_atomic_inc_x2", GFX10 Mubuf 92 "buffer_atomic_inc_x2", GFX11 Mubuf 76, GFX12 Mubuf 76;
    buffer_atomic_dec_u64 [U64] [U64 U64 B128 U32] Atomic(Dec, U64) =>
        GFX9 Mubuf 108 "buffer_atomic_dec_x2", GFX10 Mubuf 93 "buffer_atomic_dec_x2", GFX11 Mubuf 77, GFX12 Mubuf 77;
    buffer_atomic_cmpswap_f32 [U32] [U64 U64 B128 U32] Atomic(CompareSwap, F32) =>
        GFX10 Mubuf 62 "buffer_atomic_fcmpswap", GFX11 Mubuf 80;
    buffer_atomic_min_f32 [U32] [U64 U32 B128 U32] Atomic(Min, F32) =>
        GFX10 Mubuf 63 "buffer_atomic_fmin", GFX11 Mubuf 81, GFX12 Mubuf 81 "buffer_atomic_min_num_f32";
    buffer_atomic_max_f32 [U32] [U64 U32 B128 U32] Atomic(Max, F32) =>
        GFX10 Mubuf 64 "buffer_atomic_fmax", GFX11 Mubuf 82, GFX12 Mubuf 82 "buffer_atomic_max_num_f32";
    buffer_atomic_add_f32 [U32] [U64 U32 B128 U32] Atomic(Add, F32) =>
        CDNA2 Mubuf 77, CDNA1 Mubuf 77 NO_RETURN, GFX11 Mubuf 86, GFX12 Mubuf 86;
    buffer_wbl2 [] [] Cache => CDNA2 Mubuf 40;
    buffer_inv [] [] Cache => CDNA3 Mubuf 41, CDNA2 Mubuf 41 "buffer_invl2";
    buffer_atomic_pk_add_f16 [U32] [U64 U32 B128 U32] Atomic(Add, PkF16) =>
        CDNA2 Mubuf 78, CDNA1 Mubuf 78 NO_RETURN, GFX12 Mubuf 89;
    buffer_atomic_add_f64 [U64] [U64 U64 B128 U32] Atomic(Add, F64) => CDNA2 Mubuf 79;
    buffer_atomic_cmpswap_f64 [U64] [U64 B128 B128 U32] Atomic(CompareSwap, F64) =>
        GFX10 Mubuf 94 "buffer_atomic_fcmpswap_x2";
    buffer_atomic_min_f64 [U64] [U64 U64 B128 U32] Atomic(Min, F64) =>
        CDNA2 Mubuf 80, GFX10 Mubuf 95 "buffer_atomic_fmin_x2";
    buffer_atomic_max_f64 [U64] [U64 U64 B128 U32] Atomic(Max, F64) =>
        CDNA2 Mubuf 81, GFX10 Mubuf 96 "buffer_atomic_fmax_x2";
    buffer_atomic_pk_add_bf16 [U32] [U64 U32 B128 U32] Atomic(Add, PkBF16) => CDNA4 Mubuf 82, GFX12 Mubuf 90;
    buffer_wbinvl1 [] [] Cache => EARLY_GFX9 Mubuf 62;
    buffer_wbinvl1_vol [] [] Cache => EARLY_GFX9 Mubuf 63;

    buffer_atomic_cond_sub_u32 [U32] [U64 U32 B128 U32] Atomic(ConditionalSub, U32) => GFX12 Mubuf 80;
}
