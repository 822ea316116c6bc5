//! Flat, global and scratch memory instructions. The sources are the address, the data and the scalar base.

use super::{bytes, signed};
use crate::{Atomic::*, Shape::*, Type::*};

rows! {
    from super::lds::END;

    flat_load_u8 [U32] [U64] Load(bytes(1, Plain)) =>
        GFX9 Flat 16 "flat_load_ubyte", GFX10 Flat 8 "flat_load_ubyte", GFX11 Flat 16, GFX12 Flat 16;
    flat_load_i8 [U32] [U64] Load(signed(1, Plain)) =>
        GFX9 Flat 17 "flat_load_sbyte", GFX10 Flat 9 "flat_load_sbyte", GFX11 Flat 17, GFX12 Flat 17;
    flat_load_u16 [U32] [U64] Load(bytes(2, Plain)) =>
        GFX9 Flat 18 "flat_load_ushort", GFX10 Flat 10 "flat_load_ushort", GFX11 Flat 18, GFX12 Flat 18;
    flat_load_i16 [U32] [U64] Load(signed(2, Plain)) =>
        GFX9 Flat 19 "flat_load_sshort", GFX10 Flat 11 "flat_load_sshort", GFX11 Flat 19, GFX12 Flat 19;
    flat_load_b32 [U32] [U64] Load(bytes(4, Plain)) =>
        GFX9 Flat 20 "flat_load_dword", GFX10 Flat 12 "flat_load_dword", GFX11 Flat 20, GFX12 Flat 20;
    flat_load_b64 [U64] [U64] Load(bytes(8, Plain)) =>
        GFX9 Flat 21 "flat_load_dwordx2", GFX10 Flat 13 "flat_load_dwordx2", GFX11 Flat 21, GFX12 Flat 21;
    flat_load_b96 [B96] [U64] Load(bytes(12, Plain)) =>
        GFX9 Flat 22 "flat_load_dwordx3", GFX10 Flat 15 "flat_load_dwordx3", GFX11 Flat 22, GFX12 Flat 22;
    flat_load_b128 [B128] [U64] Load(bytes(16, Plain)) =>
        GFX9 Flat 23 "flat_load_dwordx4", GFX10 Flat 14 "flat_load_dwordx4", GFX11 Flat 23, GFX12 Flat 23;
    flat_store_b8 [] [U64 U32] Store(bytes(1, Plain)) =>
        GFX9 Flat 24 "flat_store_byte", GFX10 Flat 24 "flat_store_byte", GFX11 Flat 24, GFX12 Flat 24;
    flat_store_b16 [] [U64 U32] Store(bytes(2, Plain)) =>
        GFX9 Flat 26 "flat_store_short", GFX10 Flat 26 "flat_store_short", GFX11 Flat 25, GFX12 Flat 25;
    flat_store_b32 [] [U64 U32] Store(bytes(4, Plain)) =>
        GFX9 Flat 28 "flat_store_dword", GFX10 Flat 28 "flat_store_dword", GFX11 Flat 26, GFX12 Flat 26;
    flat_store_b64 [] [U64 U64] Store(bytes(8, Plain)) =>
        GFX9 Flat 29 "flat_store_dwordx2", GFX10 Flat 29 "flat_store_dwordx2", GFX11 Flat 27, GFX12 Flat 27;
    flat_store_b96 [] [U64 B96] Store(bytes(12, Plain)) =>
        GFX9 Flat 30 "flat_store_dwordx3", GFX10 Flat 31 "flat_store_dwordx3", GFX11 Flat 28, GFX12 Flat 28;
    flat_store_b128 [] [U64 B128] Store(bytes(16, Plain)) =>
        GFX9 Flat 31 "flat_store_dwordx4", GFX10 Flat 30 "flat_store_dwordx4", GFX11 Flat 29, GFX12 Flat 29;
    flat_load_d16_u8 [U32] [U64] Load(bytes(1, Low)) =>
        GFX9 Flat 32 "flat_load_ubyte_d16", GFX10 Flat 32 "flat_load_ubyte_d16", GFX11 Flat 30, GFX12 Flat 30;
    flat_load_d16_i8 [U32] [U64] Load(signed(1, Low)) =>
        GFX9 Flat 34 "flat_load_sbyte_d16", GFX10 Flat 34 "flat_load_sbyte_d16", GFX11 Flat 31, GFX12 Flat 31;
    flat_load_d16_b16 [U32] [U64] Load(bytes(2, Low)) =>
        GFX9 Flat 36 "flat_load_short_d16", GFX10 Flat 36 "flat_load_short_d16", GFX11 Flat 32, GFX12 Flat 32;
    flat_load_d16_hi_u8 [U32] [U64] Load(bytes(1, High)) =>
        GFX9 Flat 33 "flat_load_ubyte_d16_hi", GFX10 Flat 33 "flat_load_ubyte_d16_hi", GFX11 Flat 33, GFX12 Flat 33;
    flat_load_d16_hi_i8 [U32] [U64] Load(signed(1, High)) =>
        GFX9 Flat 35 "flat_load_sbyte_d16_hi", GFX10 Flat 35 "flat_load_sbyte_d16_hi", GFX11 Flat 34, GFX12 Flat 34;
    flat_load_d16_hi_b16 [U32] [U64] Load(bytes(2, High)) =>
        GFX9 Flat 37 "flat_load_short_d16_hi", GFX10 Flat 37 "flat_load_short_d16_hi", GFX11 Flat 35, GFX12 Flat 35;
    flat_store_d16_hi_b8 [] [U64 U32] Store(bytes(1, High)) =>
        GFX9 Flat 25 "flat_store_byte_d16_hi", GFX10 Flat 25 "flat_store_byte_d16_hi", GFX11 Flat 36, GFX12 Flat 36;
    flat_store_d16_hi_b16 [] [U64 U32] Store(bytes(2, High)) =>
        GFX9 Flat 27 "flat_store_short_d16_hi", GFX10 Flat 27 "flat_store_short_d16_hi", GFX11 Flat 37, GFX12 Flat 37;
    flat_atomic_swap_b32 [U32] [U64 U32] Atomic(Swap, U32) =>
        GFX9 Flat 64 "flat_atomic_swap", GFX10 Flat 48 "flat_atomic_swap", GFX11 Flat 51, GFX12 Flat 51;
    flat_atomic_cmpswap_b32 [U32] [U64 U64] Atomic(CompareSwap, U32) =>
        GFX9 Flat 65 "flat_atomic_cmpswap", GFX10 Flat 49 "flat_atomic_cmpswap", GFX11 Flat 52, GFX12 Flat 52;
    flat_atomic_add_u32 [U32] [U64 U32] Atomic(Add, U32) =>
        GFX9 Flat 66 "flat_atomic_add", GFX10 Flat 50 "flat_atomic_add", GFX11 Flat 53, GFX12 Flat 53;
    flat_atomic_sub_u32 [U32] [U64 U32] Atomic(Sub, U32) =>
        GFX9 Flat 67 "flat_atomic_sub", GFX10 Flat 51 "flat_atomic_sub", GFX11 Flat 54, GFX12 Flat 54;
    flat_atomic_min_i32 [U32] [U64 U32] Atomic(Min, I32) =>
        GFX9 Flat 68 "flat_atomic_smin", GFX10 Flat 53 "flat_atomic_smin", GFX11 Flat 56, GFX12 Flat 56;
    flat_atomic_min_u32 [U32] [U64 U32] Atomic(Min, U32) =>
        GFX9 Flat 69 "flat_atomic_umin", GFX10 Flat 54 "flat_atomic_umin", GFX11 Flat 57, GFX12 Flat 57;
    flat_atomic_max_i32 [U32] [U64 U32] Atomic(Max, I32) =>
        GFX9 Flat 70 "flat_atomic_smax", GFX10 Flat 55 "flat_atomic_smax", GFX11 Flat 58, GFX12 Flat 58;
    flat_atomic_max_u32 [U32] [U64 U32] Atomic(Max, U32) =>
        GFX9 Flat 71 "flat_atomic_umax", GFX10 Flat 56 "flat_atomic_umax", GFX11 Flat 59, GFX12 Flat 59;
    flat_atomic_and_b32 [U32] [U64 U32] Atomic(And, U32) =>
        GFX9 Flat 72 "flat_atomic_and", GFX10 Flat 57 "flat_atomic_and", GFX11 Flat 60, GFX12 Flat 60;
    flat_atomic_or_b32 [U32] [U64 U32] Atomic(Or, U32) =>
        GFX9 Flat 73 "flat_atomic_or", GFX10 Flat 58 "flat_atomic_or", GFX11 Flat 61, GFX12 Flat 61;
    flat_atomic_xor_b32 [U32] [U64 U32] Atomic(Xor, U32) =>
        GFX9 Flat 74 "flat_atomic_xor", GFX10 Flat 59 "flat_atomic_xor", GFX11 Flat 62, GFX12 Flat 62;
    flat_atomic_inc_u32 [U32] [U64 U32] Atomic(Inc, U32) =>
        GFX9 Flat 75 "flat_atomic_inc", GFX10 Flat 60 "flat_atomic_inc", GFX11 Flat 63, GFX12 Flat 63;
    flat_atomic_dec_u32 [U32] [U64 U32] Atomic(Dec, U32) =>
        GFX9 Flat 76 "flat_atomic_dec", GFX10 Flat 61 "flat_atomic_dec", GFX11 Flat 64, GFX12 Flat 64;
    flat_atomic_swap_b64 [U64] [U64 U64] Atomic(Swap, U64) =>
        GFX9 Flat 96 "flat_atomic_swap_x2", GFX10 Flat 80 "flat_atomic_swap_x2", GFX11 Flat 65, GFX12 Flat 65;
    flat_atomic_cmpswap_b64 [U64] [U64 B128] Atomic(CompareSwap, U64) =>
        GFX9 Flat 97 "flat_atomic_cmpswap_x2", GFX10 Flat 81 "flat_atomic_cmpswap_x2", GFX11 Flat 66, GFX12 Flat 66;
    flat_atomic_add_u64 [U64] [U64 U64] Atomic(Add, U64) =>
        GFX9 Flat 98 "flat_atomic_add_x2", GFX10 Flat 82 "flat_atomic_add_x2", GFX11 Flat 67, GFX12 Flat 67;
    flat_atomic_sub_u64 [U64] [U64 U64] Atomic(Sub, U64) =>
        GFX9 Flat 99 "flat_atomic_sub_x2", GFX10 Flat 83 "flat_atomic_sub_x2", GFX11 Flat 68, GFX12 Flat 68;
    flat_atomic_min_i64 [U64] [U64 U64] Atomic(Min, I64) =>
        GFX9 Flat 100 "flat_atomic_smin_x2", GFX10 Flat 85 "flat_atomic_smin_x2", GFX11 Flat 69, GFX12 Flat 69;
    flat_atomic_min_u64 [U64] [U64 U64] Atomic(Min, U64) =>
        GFX9 Flat 101 "flat_atomic_umin_x2", GFX10 Flat 86 "flat_atomic_umin_x2", GFX11 Flat 70, GFX12 Flat 70;
    flat_atomic_max_i64 [U64] [U64 U64] Atomic(Max, I64) =>
        GFX9 Flat 102 "flat_atomic_smax_x2", GFX10 Flat 87 "flat_atomic_smax_x2", GFX11 Flat 71, GFX12 Flat 71;
    flat_atomic_max_u64 [U64] [U64 U64] Atomic(Max, U64) =>
        GFX9 Flat 103 "flat_atomic_umax_x2", GFX10 Flat 88 "flat_atomic_umax_x2", GFX11 Flat 72, GFX12 Flat 72;
    flat_atomic_and_b64 [U64] [U64 U64] Atomic(And, U64) =>
        GFX9 Flat 104 "flat_atomic_and_x2", GFX10 Flat 89 "flat_atomic_and_x2", GFX11 Flat 73, GFX12 Flat 73;
    flat_atomic_or_b64 [U64] [U64 U64] Atomic(Or, U64) =>
        GFX9 Flat 105 "flat_atomic_or_x2", GFX10 Flat 90 "flat_atomic_or_x2", GFX11 Flat 74, GFX12 Flat 74;
    flat_atomic_xor_b64 [U64] [U64 U64] Atomic(Xor, U64) =>
        GFX9 Flat 106 "flat_atomic_xor_x2", GFX10 Flat 91 "flat_atomic_xor_x2", GFX11 Flat 75, GFX12 Flat 75;
    flat_atomic_inc_u64 [U64] [U64 U64] Atomic(Inc, U64) =>
        GFX9 Flat 107 "flat_atomic_inc_x2", GFX10 Flat 92 "flat_atomic_inc_x2", GFX11 Flat 76, GFX12 Flat 76;
    flat_atomic_dec_u64 [U64] [U64 U64] Atomic(Dec, U64) =>
        GFX9 Flat 108 "flat_atomic_dec_x2", GFX10 Flat 93 "flat_atomic_dec_x2", GFX11 Flat 77, GFX12 Flat 77;
    flat_atomic_cmpswap_f32 [U32] [U64 U64] Atomic(CompareSwap, F32) =>
        GFX10 Flat 62 "flat_atomic_fcmpswap", GFX11 Flat 80;
    flat_atomic_min_f32 [U32] [U64 U32] Atomic(Min, F32) =>
        GFX10 Flat 63 "flat_atomic_fmin", GFX11 Flat 81, GFX12 Flat 81 "flat_atomic_min_num_f32";
    flat_atomic_max_f32 [U32] [U64 U32] Atomic(Max, F32) =>
        GFX10 Flat 64 "flat_atomic_fmax", GFX11 Flat 82, GFX12 Flat 82 "flat_atomic_max_num_f32";
    flat_atomic_add_f32 [U32] [U64 U32] Atomic(Add, F32) => CDNA3 Flat 77, GFX11 Flat 86, GFX12 Flat 86;
    flat_atomic_pk_add_f16 [U32] [U64 U32] Atomic(Add, PkF16) => CDNA3 Flat 78, GFX12 Flat 89;
    flat_atomic_add_f64 [U64] [U64 U64] Atomic(Add, F64) => CDNA2 Flat 79;
    flat_atomic_cmpswap_f64 [U64] [U64 B128] Atomic(CompareSwap, F64) => GFX10 Flat 94 "flat_atomic_fcmpswap_x2";
    flat_atomic_min_f64 [U64] [U64 U64] Atomic(Min, F64) => CDNA2 Flat 80, GFX10 Flat 95 "flat_atomic_fmin_x2";
    flat_atomic_max_f64 [U64] [U64 U64] Atomic(Max, F64) => CDNA2 Flat 81, GFX10 Flat 96 "flat_atomic_fmax_x2";
    flat_atomic_pk_add_bf16 [U32] [U64 U32] Atomic(Add, PkBF16) => CDNA3 Flat 82, GFX12 Flat 90;

    global_load_u8 [U32] [U64 None U64] Load(bytes(1, Plain)) =>
        GFX9 Global 16 "global_load_ubyte" LDS, GFX10 Global 8 "global_load_ubyte" LDS, GFX11 Global 16,
        GFX12 Global 16;
    global_load_i8 [U32] [U64 None U64] Load(signed(1, Plain)) =>
        GFX9 Global 17 "global_load_sbyte" LDS, GFX10 Global 9 "global_load_sbyte" LDS, GFX11 Global 17,
        GFX12 Global 17;
    global_load_u16 [U32] [U64 None U64] Load(bytes(2, Plain)) =>
        GFX9 Global 18 "global_load_ushort" LDS, GFX10 Global 10 "global_load_ushort" LDS, GFX11 Global 18,
        GFX12 Global 18;
    global_load_i16 [U32] [U64 None U64] Load(signed(2, Plain)) =>
        GFX9 Global 19 "global_load_sshort" LDS, GFX10 Global 11 "global_load_sshort" LDS, GFX11 Global 19,
        GFX12 Global 19;
    global_load_b32 [U32] [U64 None U64] Load(bytes(4, Plain)) =>
        GFX9 Global 20 "global_load_dword" LDS, GFX10 Global 12 "global_load_dword" LDS, GFX11 Global 20,
        GFX12 Global 20;
    global_load_b64 [U64] [U64 None U64] Load(bytes(8, Plain)) =>
        GFX9 Global 21 "global_load_dwordx2", GFX10 Global 13 "global_load_dwordx2", GFX11 Global 21, GFX12 Global 21;
    global_load_b96 [B96] [U64 None U64] Load(bytes(12, Plain)) =>
        GFX9 Global 22 "global_load_dwordx3", GFX10 Global 15 "global_load_dwordx3", GFX11 Global 22, GFX12 Global 22;
    global_load_b128 [B128] [U64 None U64] Load(bytes(16, Plain)) =>
        GFX9 Global 23 "global_load_dwordx4", GFX10 Global 14 "global_load_dwordx4", GFX11 Global 23, GFX12 Global 23;
    global_store_b8 [] [U64 U32 U64] Store(bytes(1, Plain)) =>
        GFX9 Global 24 "global_store_byte", GFX10 Global 24 "global_store_byte", GFX11 Global 24, GFX12 Global 24;
    global_store_b16 [] [U64 U32 U64] Store(bytes(2, Plain)) =>
        GFX9 Global 26 "global_store_short", GFX10 Global 26 "global_store_short", GFX11 Global 25, GFX12 Global 25;
    global_store_b32 [] [U64 U32 U64] Store(bytes(4, Plain)) =>
        GFX9 Global 28 "global_store_dword", GFX10 Global 28 "global_store_dword", GFX11 Global 26, GFX12 Global 26;
    global_store_b64 [] [U64 U64 U64] Store(bytes(8, Plain)) =>
        GFX9 Global 29 "global_store_dwordx2", GFX10 Global 29 "global_store_dwordx2", GFX11 Global 27, GFX12 Global 27;
    global_store_b96 [] [U64 B96 U64] Store(bytes(12, Plain)) =>
        GFX9 Global 30 "global_store_dwordx3", GFX10 Global 31 "global_store_dwordx3", GFX11 Global 28, GFX12 Global 28;
    global_store_b128 [] [U64 B128 U64] Store(bytes(16, Plain)) =>
        GFX9 Global 31 "global_store_dwordx4", GFX10 Global 30 "global_store_dwordx4", GFX11 Global 29, GFX12 Global 29;
    global_load_d16_u8 [U32] [U64 None U64] Load(bytes(1, Low)) =>
        GFX9 Global 32 "global_load_ubyte_d16", GFX10 Global 32 "global_load_ubyte_d16", GFX11 Global 30,
        GFX12 Global 30;
    global_load_d16_i8 [U32] [U64 None U64] Load(signed(1, Low)) =>
        GFX9 Global 34 "global_load_sbyte_d16", GFX10 Global 34 "global_load_sbyte_d16", GFX11 Global 31,
        GFX12 Global 31;
    global_load_d16_b16 [U32] [U64 None U64] Load(bytes(2, Low)) =>
        GFX9 Global 36 "global_load_short_d16", GFX10 Global 36 "global_load_short_d16", GFX11 Global 32,
        GFX12 Global 32;
    global_load_d16_hi_u8 [U32] [U64 None U64] Load(bytes(1, High)) =>
        GFX9 Global 33 "global_load_ubyte_d16_hi", GFX10 Global 33 "global_load_ubyte_d16_hi", GFX11 Global 33,
        GFX12 Global 33;
    global_load_d16_hi_i8 [U32] [U64 None U64] Load(signed(1, High)) =>
        GFX9 Global 35 "global_load_sbyte_d16_hi", GFX10 Global 35 "global_load_sbyte_d16_hi", GFX11 Global 34,
        GFX12 Global 34;
    global_load_d16_hi_b16 [U32] [U64 None U64] Load(bytes(2, High)) =>
        GFX9 Global 37 "global_load_short_d16_hi", GFX10 Global 37 "global_load_short_d16_hi", GFX11 Global 35,
        GFX12 Global 35;
    global_store_d16_hi_b8 [] [U64 U32 U64] Store(bytes(1, High)) =>
        GFX9 Global 25 "global_store_byte_d16_hi", GFX10 Global 25 "global_store_byte_d16_hi", GFX11 Global 36,
        GFX12 Global 36;
    global_store_d16_hi_b16 [] [U64 U32 U64] Store(bytes(2, High)) =>
        GFX9 Global 27 "global_store_short_d16_hi", GFX10 Global 27 "global_store_short_d16_hi", GFX11 Global 37,
        GFX12 Global 37;
    global_load_addtid_b32 [U32] [None None U64] Load(bytes(4, ByLane)) =>
        GFX10 Global 22 "global_load_dword_addtid", GFX11 Global 40, GFX12 Global 40;
    global_store_addtid_b32 [] [None U32 U64] Store(bytes(4, ByLane)) =>
        GFX10 Global 23 "global_store_dword_addtid", GFX11 Global 41, GFX12 Global 41;
    global_atomic_swap_b32 [U32] [U64 U32 U64] Atomic(Swap, U32) =>
        GFX9 Global 64 "global_atomic_swap", GFX10 Global 48 "global_atomic_swap", GFX11 Global 51, GFX12 Global 51;
    global_atomic_cmpswap_b32 [U32] [U64 U64 U64] Atomic(CompareSwap, U32) =>
        GFX9 Global 65 "global_atomic_cmpswap", GFX10 Global 49 "global_atomic_cmpswap", GFX11 Global 52,
        GFX12 Global 52;
    global_atomic_add_u32 [U32] [U64 U32 U64] Atomic(Add, U32) =>
        GFX9 Global 66 "global_atomic_add", GFX10 Global 50 "global_atomic_add", GFX11 Global 53, GFX12 Global 53;
    global_atomic_sub_u32 [U32] [U64 U32 U64] Atomic(Sub, U32) =>
        GFX9 Global 67 "global_atomic_sub", GFX10 Global 51 "global_atomic_sub", GFX11 Global 54, GFX12 Global 54;
    global_atomic_csub_u32 [U32] [U64 U32 U64] Atomic(ClampedSub, U32) =>
        GFX10 Global 52 "global_atomic_csub", GFX11 Global 55, GFX12 Global 55 "global_atomic_sub_clamp_u32";
    global_atomic_min_i32 [U32] [U64 U32 U64] Atomic(Min, I32) =>
        GFX9 Global 68 "global_atomic_smin", GFX10 Global 53 "global_atomic_smin", GFX11 Global 56, GFX12 Global 56;
    global_atomic_min_u32 [U32] [U64 U32 U64] Atomic(Min, U32) =>
        GFX9 Global 69 "global_atomic_umin", GFX10 Global 54 "global_atomic_umin", GFX11 Global 57, GFX12 Global 57;
    global_atomic_max_i32 [U32] [U64 U32 U64] Atomic(Max, I32) =>
        GFX9 Global 70 "global_atomic_smax", GFX10 Global 55 "global_atomic_smax", GFX11 Global 58, GFX12 Global 58;
    global_atomic_max_u32 [U32] [U64 U32 U64] Atomic(Max, U32) =>
        GFX9 Global 71 "global_atomic_umax", GFX10 Global 56 "global_atomic_umax", GFX11 Global 59, GFX12 Global 59;
    global_atomic_and_b32 [U32] [U64 U32 U64] Atomic(And, U32) =>
        GFX9 Global 72 "global_atomic_and", GFX10 Global 57 "global_atomic_and", GFX11 Global 60, GFX12 Global 60;
    global_atomic_or_b32 [U32] [U64 U32 U64] Atomic(Or, U32) =>
        GFX9 Global 73 "global_atomic_or", GFX10 Global 58 "global_atomic_or", GFX11 Global 61, GFX12 Global 61;
    global_atomic_xor_b32 [U32] [U64 U32 U64] Atomic(Xor, U32) =>
        GFX9 Global 74 "global_atomic_xor", GFX10 Global 59 "global_atomic_xor", GFX11 Global 62, GFX12 Global 62;
    global_atomic_inc_u32 [U32] [U64 U32 U64] Atomic(Inc, U32) =>
        GFX9 Global 75 "global_atomic_inc", GFX10 Global 60 "global_atomic_inc", GFX11 Global 63, GFX12 Global 63;
    global_atomic_dec_u32 [U32] [U64 U32 U64] Atomic(Dec, U32) =>
        GFX9 Global 76 "global_atomic_dec", GFX10 Global 61 "global_atomic_dec", GFX11 Global 64, GFX12 Global 64;
    global_atomic_swap_b64 [U64] [U64 U64 U64] Atomic(Swap, U64) =>
        GFX9 Global 96 "global_atomic_swap_x2", GFX10 Global 80 "global_atomic_swap_x2", GFX11 Global 65,
        GFX12 Global 65;
    global_atomic_cmpswap_b64 [U64] [U64 B128 U64] Atomic(CompareSwap, U64) =>
        GFX9 Global 97 "global_atomic_cmpswap_x2", GFX10 Global 81 "global_atomic_cmpswap_x2", GFX11 Global 66,
        GFX12 Global 66;
    global_atomic_add_u64 [U64] [U64 U64 U64] Atomic(Add, U64) =>
        GFX9 Global 98 "global_atomic_add_x2", GFX10 Global 82 "global_atomic_add_x2", GFX11 Global 67, GFX12 Global 67;
    global_atomic_sub_u64 [U64] [U64 U64 U64] Atomic(Sub, U64) =>
        GFX9 Global 99 "global_atomic_sub_x2", GFX10 Global 83 "global_atomic_sub_x2", GFX11 Global 68, GFX12 Global 68;
    global_atomic_min_i64 [U64] [U64 U64 U64] Atomic(Min, I64) =>
        GFX9 Global 100 "global_atomic_smin_x2", GFX10 Global 85 "global_atomic_smin_x2", GFX11 Global 69,
        GFX12 Global 69;
    global_atomic_min_u64 [U64] [U64 U64 U64] Atomic(Min, U64) =>
        GFX9 Global 101 "global_atomic_umin_x2", GFX10 Global 86 "global_atomic_umin_x2", GFX11 Global 70,
        GFX12 Global 70;
    global_atomic_max_i64 [U64] [U64 U64 U64] Atomic(Max, I64) =>
        GFX9 Global 102 "global_atomic_smax_x2", GFX10 Global 87 "global_atomic_smax_x2", GFX11 Global 71,
        GFX12 Global 71;
    global_atomic_max_u64 [U64] [U64 U64 U64] Atomic(Max, U64) =>
        GFX9 Global 103 "global_atomic_umax_x2", GFX10 Global 88 "global_atomic_umax_x2", GFX11 Global 72,
        GFX12 Global 72;
    global_atomic_and_b64 [U64] [U64 U64 U64] Atomic(And, U64) =>
        GFX9 Global 104 "global_atomic_and_x2", GFX10 Global 89 "global_atomic_and_x2", GFX11 Global 73,
        GFX12 Global 73;
    global_atomic_or_b64 [U64] [U64 U64 U64] Atomic(Or, U64) =>
        GFX9 Global 105 "global_atomic_or_x2", GFX10 Global 90 "global_atomic_or_x2", GFX11 Global 74, GFX12 Global 74;
    global_atomic_xor_b64 [U64] [U64 U64 U64] Atomic(Xor, U64) =>
        GFX9 Global 106 "global_atomic_xor_x2", GFX10 Global 91 "global_atomic_xor_x2", GFX11 Global 75,
        GFX12 Global 75;
    global_atomic_inc_u64 [U64] [U64 U64 U64] Atomic(Inc, U64) =>
        GFX9 Global 107 "global_atomic_inc_x2", GFX10 Global 92 "global_atomic_inc_x2", GFX11 Global 76,
        GFX12 Global 76;
    global_atomic_dec_u64 [U64] [U64 U64 U64] Atomic(Dec, U64) =>
        GFX9 Global 108 "global_atomic_dec_x2", GFX10 Global 93 "global_atomic_dec_x2", GFX11 Global 77,
        GFX12 Global 77;
    global_atomic_cmpswap_f32 [U32] [U64 U64 U64] Atomic(CompareSwap, F32) =>
        GFX10 Global 62 "global_atomic_fcmpswap", GFX11 Global 80;
    global_atomic_min_f32 [U32] [U64 U32 U64] Atomic(Min, F32) =>
        GFX10 Global 63 "global_atomic_fmin", GFX11 Global 81, GFX12 Global 81 "global_atomic_min_num_f32";
    global_atomic_max_f32 [U32] [U64 U32 U64] Atomic(Max, F32) =>
        GFX10 Global 64 "global_atomic_fmax", GFX11 Global 82, GFX12 Global 82 "global_atomic_max_num_f32";
    global_atomic_add_f32 [U32] [U64 U32 U64] Atomic(Add, F32) =>
        CDNA2 Global 77, CDNA1 Global 77 NO_RETURN, GFX11 Global 86, GFX12 Global 86;
    global_load_lds_u8 [] [U64 None U64] Load(bytes(1, ToLds)) => CDNA3 Global 38 "global_load_lds_ubyte";
    global_load_lds_i8 [] [U64 None U64] Load(signed(1, ToLds)) => CDNA3 Global 39 "global_load_lds_sbyte";
    global_load_lds_u16 [] [U64 None U64] Load(bytes(2, ToLds)) => CDNA3 Global 40 "global_load_lds_ushort";
    global_load_lds_i16 [] [U64 None U64] Load(signed(2, ToLds)) => CDNA3 Global 41 "global_load_lds_sshort";
    global_load_lds_b32 [] [U64 None U64] Load(bytes(4, ToLds)) => CDNA3 Global 42 "global_load_lds_dword";
    global_atomic_pk_add_f16 [U32] [U64 U32 U64] Atomic(Add, PkF16) =>
        CDNA2 Global 78, CDNA1 Global 78 NO_RETURN, GFX12 Global 89;
    global_atomic_add_f64 [U64] [U64 U64 U64] Atomic(Add, F64) => CDNA2 Global 79;
    global_atomic_cmpswap_f64 [U64] [U64 B128 U64] Atomic(CompareSwap, F64) =>
        GFX10 Global 94 "global_atomic_fcmpswap_x2";
    global_atomic_min_f64 [U64] [U64 U64 U64] Atomic(Min, F64) =>
        CDNA2 Global 80, GFX10 Global 95 "global_atomic_fmin_x2";
    global_atomic_max_f64 [U64] [U64 U64 U64] Atomic(Max, F64) =>
        CDNA2 Global 81, GFX10 Global 96 "global_atomic_fmax_x2";
    global_atomic_pk_add_bf16 [U32] [U64 U32 U64] Atomic(Add, PkBF16) => CDNA3 Global 82, GFX12 Global 90;

    scratch_load_u8 [U32] [U32 None U32] Load(bytes(1, Plain)) =>
        GFX9 Scratch 16 "scratch_load_ubyte" LDS, GFX10 Scratch 8 "scratch_load_ubyte" LDS, GFX11 Scratch 16,
        GFX12 Scratch 16;
    scratch_load_i8 [U32] [U32 None U32] Load(signed(1, Plain)) =>
        GFX9 Scratch 17 "scratch_load_sbyte" LDS, GFX10 Scratch 9 "scratch_load_sbyte" LDS, GFX11 Scratch 17,
        GFX12 Scratch 17;
    scratch_load_u16 [U32] [U32 None U32] Load(bytes(2, Plain)) =>
        GFX9 Scratch 18 "scratch_load_ushort" LDS, GFX10 Scratch 10 "scratch_load_ushort" LDS, GFX11 Scratch 18,
        GFX12 Scratch 18;
    scratch_load_i16 [U32] [U32 None U32] Load(signed(2, Plain)) =>
        GFX9 Scratch 19 "scratch_load_sshort" LDS, GFX10 Scratch 11 "scratch_load_sshort" LDS, GFX11 Scratch 19,
        GFX12 Scratch 19;
    scratch_load_b32 [U32] [U32 None U32] Load(bytes(4, Plain)) =>
        GFX9 Scratch 20 "scratch_load_dword" LDS, GFX10 Scratch 12 "scratch_load_dword" LDS, GFX11 Scratch 20,
        GFX12 Scratch 20;
    scratch_load_b64 [U64] [U32 None U32] Load(bytes(8, Plain)) =>
        GFX9 Scratch 21 "scratch_load_dwordx2", GFX10 Scratch 13 "scratch_load_dwordx2", GFX11 Scratch 21,
        GFX12 Scratch 21;
    scratch_load_b96 [B96] [U32 None U32] Load(bytes(12, Plain)) =>
        GFX9 Scratch 22 "scratch_load_dwordx3", GFX10 Scratch 15 "scratch_load_dwordx3", GFX11 Scratch 22,
        GFX12 Scratch 22;
    scratch_load_b128 [B128] [U32 None U32] Load(bytes(16, Plain)) =>
        GFX9 Scratch 23 "scratch_load_dwordx4", GFX10 Scratch 14 "scratch_load_dwordx4", GFX11 Scratch 23,
        GFX12 Scratch 23;
    scratch_store_b8 [] [U32 U32 U32] Store(bytes(1, Plain)) =>
        GFX9 Scratch 24 "scratch_store_byte", GFX10 Scratch 24 "scratch_store_byte", GFX11 Scratch 24, GFX12 Scratch 24;
    scratch_store_b16 [] [U32 U32 U32] Store(bytes(2, Plain)) =>
        GFX9 Scratch 26 "scratch_store_short", GFX10 Scratch 26 "scratch_store_short", GFX11 Scratch 25,
        GFX12 Scratch 25;
    scratch_store_b32 [] [U32 U32 U32] Store(bytes(4, Plain)) =>
        GFX9 Scratch 28 "scratch_store_dword", GFX10 Scratch 28 "scratch_store_dword", GFX11 Scratch 26,
        GFX12 Scratch 26;
    scratch_store_b64 [] [U32 U64 U32] Store(bytes(8, Plain)) =>
        GFX9 Scratch 29 "scratch_store_dwordx2", GFX10 Scratch 29 "scratch_store_dwordx2", GFX11 Scratch 27,
        GFX12 Scratch 27;
    scratch_store_b96 [] [U32 B96 U32] Store(bytes(12, Plain)) =>
        GFX9 Scratch 30 "scratch_store_dwordx3", GFX10 Scratch 31 "scratch_store_dwordx3", GFX11 Scratch 28,
        GFX12 Scratch 28;
    scratch_store_b128 [] [U32 B128 U32] Store(bytes(16, Plain)) =>
        GFX9 Scratch 31 "scratch_store_dwordx4", GFX10 Scratch 30 "scratch_store_dwordx4", GFX11 Scratch 29,
        GFX12 Scratch 29;
    scratch_load_d16_u8 [U32] [U32 None U32] Load(bytes(1, Low)) =>
        GFX9 Scratch 32 "scratch_load_ubyte_d16", GFX10 Scratch 32 "scratch_load_ubyte_d16", GFX11 Scratch 30,
        GFX12 Scratch 30;
    scratch_load_d16_i8 [U32] [U32 None U32] Load(signed(1, Low)) =>
        GFX9 Scratch 34 "scratch_load_sbyte_d16", GFX10 Scratch 34 "scratch_load_sbyte_d16", GFX11 Scratch 31,
        GFX12 Scratch 31;
    scratch_load_d16_b16 [U32] [U32 None U32] Load(bytes(2, Low)) =>
        GFX9 Scratch 36 "scratch_load_short_d16", GFX10 Scratch 36 "scratch_load_short_d16", GFX11 Scratch 32,
        GFX12 Scratch 32;
    scratch_load_d16_hi_u8 [U32] [U32 None U32] Load(bytes(1, High)) =>
        GFX9 Scratch 33 "scratch_load_ubyte_d16_hi", GFX10 Scratch 33 "scratch_load_ubyte_d16_hi", GFX11 Scratch 33,
        GFX12 Scratch 33;
    scratch_load_d16_hi_i8 [U32] [U32 None U32] Load(signed(1, High)) =>
        GFX9 Scratch 35 "scratch_load_sbyte_d16_hi", GFX10 Scratch 35 "scratch_load_sbyte_d16_hi", GFX11 Scratch 34,
        GFX12 Scratch 34;
    scratch_load_d16_hi_b16 [U32] [U32 None U32] Load(bytes(2, High)) =>
        GFX9 Scratch 37 "scratch_load_short_d16_hi", GFX10 Scratch 37 "scratch_load_short_d16_hi", GFX11 Scratch 35,
        GFX12 Scratch 35;
    scratch_store_d16_hi_b8 [] [U32 U32 U32] Store(bytes(1, High)) =>
        GFX9 Scratch 25 "scratch_store_byte_d16_hi", GFX10 Scratch 25 "scratch_store_byte_d16_hi", GFX11 Scratch 36,
        GFX12 Scratch 36;
    scratch_store_d16_hi_b16 [] [U32 U32 U32] Store(bytes(2, High)) =>
        GFX9 Scratch 27 "scratch_store_short_d16_hi", GFX10 Scratch 27 "scratch_store_short_d16_hi", GFX11 Scratch 37,
        GFX12 Scratch 37;
    scratch_load_lds_u8 [] [U32 None U32] Load(bytes(1, ToLds)) => CDNA3 Scratch 38 "scratch_load_lds_ubyte";
    scratch_load_lds_i8 [] [U32 None U32] Load(signed(1, ToLds)) => CDNA3 Scratch 39 "scratch_load_lds_sbyte";
    scratch_load_lds_u16 [] [U32 None U32] Load(bytes(2, ToLds)) => CDNA3 Scratch 40 "scratch_load_lds_ushort";
    scratch_load_lds_i16 [] [U32 None U32] Load(signed(2, ToLds)) => CDNA3 Scratch 41 "scratch_load_lds_sshort";
    scratch_load_lds_b32 [] [U32 None U32] Load(bytes(4, ToLds)) => CDNA3 Scratch 42 "scratch_load_lds_dword";
    global_load_lds_b96 [] [U64 None U64] Load(bytes(12, ToLds)) => CDNA4 Global 126 "global_load_lds_dwordx3";
    global_load_lds_b128 [] [U64 None U64] Load(bytes(16, ToLds)) => CDNA4 Global 125 "global_load_lds_dwordx4";

    flat_atomic_sub_clamp_u32 [U32] [U64 U32] Atomic(ClampedSub, U32) => GFX12 Flat 55;
    flat_atomic_cond_sub_u32 [U32] [U64 U32] Atomic(ConditionalSub, U32) => GFX12 Flat 80;
    global_atomic_cond_sub_u32 [U32] [U64 U32 U64] Atomic(ConditionalSub, U32) => GFX12 Global 80;
    global_atomic_ordered_add_b64 [U64] [U64 U64 U64] Atomic(OrderedAdd, U64) => GFX12 Global 115;
    global_load_tr_b128 [HalfTile] [U64 None U64] Load(bytes(16, Transposed(16))) => GFX12 Global 87;
    global_load_tr_b64 [QuarterTile] [U64 None U64] Load(bytes(8, Transposed(8))) => GFX12 Global 88;
    global_inv [] [] Cache => GFX12 Global 43;
    global_wb [] [] Cache => GFX12 Global 44;
    global_wbinv [] [] Cache => GFX12 Global 79;
    global_load_block [B1024] [U64 None U64] Other {READS_M0} => GFX12 Global 83;
    global_store_block [] [U64 B1024 U64] Other {READS_M0} => GFX12 Global 84;
    scratch_load_block [B1024] [U32 None U32] Other {READS_M0} => GFX12 Scratch 83;
    scratch_store_block [] [U32 B1024 U32] Other {READS_M0} => GFX12 Scratch 84;
}
