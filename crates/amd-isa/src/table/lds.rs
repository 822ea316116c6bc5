//! Instructions of the local data share. The sources are the address and two data operands.

use super::{bytes, signed};
use crate::{Atomic::*, Shape::*, Type::*};

rows! {
    from super::matrix::END;

    ds_add_u32 [] [U32 U32] Atomic(Add, U32) => GFX9 Ds 0, GFX10 Ds 0, GFX11 Ds 0, GFX12 Ds 0;
    ds_sub_u32 [] [U32 U32] Atomic(Sub, U32) => GFX9 Ds 1, GFX10 Ds 1, GFX11 Ds 1, GFX12 Ds 1;
    ds_rsub_u32 [] [U32 U32] Atomic(ReverseSub, U32) => GFX9 Ds 2, GFX10 Ds 2, GFX11 Ds 2, GFX12 Ds 2;
    ds_inc_u32 [] [U32 U32] Atomic(Inc, U32) => GFX9 Ds 3, GFX10 Ds 3, GFX11 Ds 3, GFX12 Ds 3;
    ds_dec_u32 [] [U32 U32] Atomic(Dec, U32) => GFX9 Ds 4, GFX10 Ds 4, GFX11 Ds 4, GFX12 Ds 4;
    ds_min_i32 [] [U32 U32] Atomic(Min, I32) => GFX9 Ds 5, GFX10 Ds 5, GFX11 Ds 5, GFX12 Ds 5;
    ds_max_i32 [] [U32 U32] Atomic(Max, I32) => GFX9 Ds 6, GFX10 Ds 6, GFX11 Ds 6, GFX12 Ds 6;
    ds_min_u32 [] [U32 U32] Atomic(Min, U32) => GFX9 Ds 7, GFX10 Ds 7, GFX11 Ds 7, GFX12 Ds 7;
    ds_max_u32 [] [U32 U32] Atomic(Max, U32) => GFX9 Ds 8, GFX10 Ds 8, GFX11 Ds 8, GFX12 Ds 8;
    ds_and_b32 [] [U32 U32] Atomic(And, U32) => GFX9 Ds 9, GFX10 Ds 9, GFX11 Ds 9, GFX12 Ds 9;
    ds_or_b32 [] [U32 U32] Atomic(Or, U32) => GFX9 Ds 10, GFX10 Ds 10, GFX11 Ds 10, GFX12 Ds 10;
    ds_xor_b32 [] [U32 U32] Atomic(Xor, U32) => GFX9 Ds 11, GFX10 Ds 11, GFX11 Ds 11, GFX12 Ds 11;
    ds_mskor_b32 [] [U32 U32 U32] Atomic(MaskOr, U32) => GFX9 Ds 12, GFX10 Ds 12, GFX11 Ds 12, GFX12 Ds 12;
    ds_store_b32 [] [U32 U32] Store(bytes(4, Plain)) =>
        GFX9 Ds 13 "ds_write_b32", GFX10 Ds 13 "ds_write_b32", GFX11 Ds 13, GFX12 Ds 13;
    ds_store_2addr_b32 [] [U32 U32 U32] Store(bytes(4, Pair)) =>
        GFX9 Ds 14 "ds_write2_b32", GFX10 Ds 14 "ds_write2_b32", GFX11 Ds 14, GFX12 Ds 14;
    ds_store_2addr_stride64_b32 [] [U32 U32 U32] Store(bytes(4, Pair64)) =>
        GFX9 Ds 15 "ds_write2st64_b32", GFX10 Ds 15 "ds_write2st64_b32", GFX11 Ds 15, GFX12 Ds 15;
    ds_cmpstore_b32 [] [U32 U32 U32] Atomic(CompareSwap, U32) => GFX11 Ds 16, GFX12 Ds 16;
    ds_cmpstore_f32 [] [U32 U32 U32] Atomic(CompareSwap, F32) => GFX11 Ds 17;
    ds_min_f32 [] [U32 U32] Atomic(Min, F32) => GFX9 Ds 18, GFX10 Ds 18, GFX11 Ds 18, GFX12 Ds 18 "ds_min_num_f32";
    ds_max_f32 [] [U32 U32] Atomic(Max, F32) => GFX9 Ds 19, GFX10 Ds 19, GFX11 Ds 19, GFX12 Ds 19 "ds_max_num_f32";
    ds_nop [] [] Other => GFX9 Ds 20, GFX10 Ds 20, GFX11 Ds 20, GFX12 Ds 20;
    ds_add_f32 [] [U32 U32] Atomic(Add, F32) => GFX9 Ds 21, GFX10 Ds 21, GFX11 Ds 21, GFX12 Ds 21;
    ds_gws_sema_release_all [] [] Other {READS_M0} => GFX9 Ds 152 GDS_ONLY, GFX10 Ds 24 GDS_ONLY, GFX11 Ds 24 GDS_ONLY;
    ds_gws_init [] [U32] Other {READS_M0} => GFX9 Ds 153 GDS_ONLY, GFX10 Ds 25 GDS_ONLY, GFX11 Ds 25 GDS_ONLY;
    ds_gws_sema_v [] [] Other {READS_M0} => GFX9 Ds 154 GDS_ONLY, GFX10 Ds 26 GDS_ONLY, GFX11 Ds 26 GDS_ONLY;
    ds_gws_sema_br [] [U32] Other {READS_M0} => GFX9 Ds 155 GDS_ONLY, GFX10 Ds 27 GDS_ONLY, GFX11 Ds 27 GDS_ONLY;
    ds_gws_sema_p [] [] Other {READS_M0} => GFX9 Ds 156 GDS_ONLY, GFX10 Ds 28 GDS_ONLY, GFX11 Ds 28 GDS_ONLY;
    ds_gws_barrier [] [U32] Other {READS_M0} => GFX9 Ds 157 GDS_ONLY, GFX10 Ds 29 GDS_ONLY, GFX11 Ds 29 GDS_ONLY;
    ds_store_b8 [] [U32 U32] Store(bytes(1, Plain)) =>
        GFX9 Ds 30 "ds_write_b8", GFX10 Ds 30 "ds_write_b8", GFX11 Ds 30, GFX12 Ds 30;
    ds_store_b16 [] [U32 U32] Store(bytes(2, Plain)) =>
        GFX9 Ds 31 "ds_write_b16", GFX10 Ds 31 "ds_write_b16", GFX11 Ds 31, GFX12 Ds 31;
    ds_add_rtn_u32 [U32] [U32 U32] Atomic(Add, U32) => GFX9 Ds 32, GFX10 Ds 32, GFX11 Ds 32, GFX12 Ds 32;
    ds_sub_rtn_u32 [U32] [U32 U32] Atomic(Sub, U32) => GFX9 Ds 33, GFX10 Ds 33, GFX11 Ds 33, GFX12 Ds 33;
    ds_rsub_rtn_u32 [U32] [U32 U32] Atomic(ReverseSub, U32) => GFX9 Ds 34, GFX10 Ds 34, GFX11 Ds 34, GFX12 Ds 34;
    ds_inc_rtn_u32 [U32] [U32 U32] Atomic(Inc, U32) => GFX9 Ds 35, GFX10 Ds 35, GFX11 Ds 35, GFX12 Ds 35;
    ds_dec_rtn_u32 [U32] [U32 U32] Atomic(Dec, U32) => GFX9 Ds 36, GFX10 Ds 36, GFX11 Ds 36, GFX12 Ds 36;
    ds_min_rtn_i32 [U32] [U32 U32] Atomic(Min, I32) => GFX9 Ds 37, GFX10 Ds 37, GFX11 Ds 37, GFX12 Ds 37;
    ds_max_rtn_i32 [U32] [U32 U32] Atomic(Max, I32) => GFX9 Ds 38, GFX10 Ds 38, GFX11 Ds 38, GFX12 Ds 38;
    ds_min_rtn_u32 [U32] [U32 U32] Atomic(Min, U32) => GFX9 Ds 39, GFX10 Ds 39, GFX11 Ds 39, GFX12 Ds 39;
    ds_max_rtn_u32 [U32] [U32 U32] Atomic(Max, U32) => GFX9 Ds 40, GFX10 Ds 40, GFX11 Ds 40, GFX12 Ds 40;
    ds_and_rtn_b32 [U32] [U32 U32] Atomic(And, U32) => GFX9 Ds 41, GFX10 Ds 41, GFX11 Ds 41, GFX12 Ds 41;
    ds_or_rtn_b32 [U32] [U32 U32] Atomic(Or, U32) => GFX9 Ds 42, GFX10 Ds 42, GFX11 Ds 42, GFX12 Ds 42;
    ds_xor_rtn_b32 [U32] [U32 U32] Atomic(Xor, U32) => GFX9 Ds 43, GFX10 Ds 43, GFX11 Ds 43, GFX12 Ds 43;
    ds_mskor_rtn_b32 [U32] [U32 U32 U32] Atomic(MaskOr, U32) => GFX9 Ds 44, GFX10 Ds 44, GFX11 Ds 44, GFX12 Ds 44;
    ds_storexchg_rtn_b32 [U32] [U32 U32] Atomic(Swap, U32) =>
        GFX9 Ds 45 "ds_wrxchg_rtn_b32", GFX10 Ds 45 "ds_wrxchg_rtn_b32", GFX11 Ds 45, GFX12 Ds 45;
    ds_storexchg_2addr_rtn_b32 [U64] [U32 U32 U32] Atomic(SwapPair, U32) =>
        GFX9 Ds 46 "ds_wrxchg2_rtn_b32", GFX10 Ds 46 "ds_wrxchg2_rtn_b32", GFX11 Ds 46, GFX12 Ds 46;
    ds_storexchg_2addr_stride64_rtn_b32 [U64] [U32 U32 U32] Atomic(SwapPair64, U32) =>
        GFX9 Ds 47 "ds_wrxchg2st64_rtn_b32", GFX10 Ds 47 "ds_wrxchg2st64_rtn_b32", GFX11 Ds 47, GFX12 Ds 47;
    ds_cmpstore_rtn_b32 [U32] [U32 U32 U32] Atomic(CompareSwap, U32) => GFX11 Ds 48, GFX12 Ds 48;
    ds_cmpstore_rtn_f32 [U32] [U32 U32 U32] Atomic(CompareSwap, F32) => GFX11 Ds 49;
    ds_min_rtn_f32 [U32] [U32 U32] Atomic(Min, F32) =>
        GFX9 Ds 50, GFX10 Ds 50, GFX11 Ds 50, GFX12 Ds 50 "ds_min_num_rtn_f32";
    ds_max_rtn_f32 [U32] [U32 U32] Atomic(Max, F32) =>
        GFX9 Ds 51, GFX10 Ds 51, GFX11 Ds 51, GFX12 Ds 51 "ds_max_num_rtn_f32";
    ds_wrap_rtn_b32 [U32] [U32 U32 U32] Atomic(Wrap, U32) => GFX9 Ds 52, GFX10 Ds 52, GFX11 Ds 52;
    ds_swizzle_b32 [U32] [U32] Permute => GFX9 Ds 61, GFX10 Ds 53, GFX11 Ds 53, GFX12 Ds 53;
    ds_load_b32 [U32] [U32] Load(bytes(4, Plain)) =>
        GFX9 Ds 54 "ds_read_b32", GFX10 Ds 54 "ds_read_b32", GFX11 Ds 54, GFX12 Ds 54;
    ds_load_2addr_b32 [U64] [U32] Load(bytes(4, Pair)) =>
        GFX9 Ds 55 "ds_read2_b32", GFX10 Ds 55 "ds_read2_b32", GFX11 Ds 55, GFX12 Ds 55;
    ds_load_2addr_stride64_b32 [U64] [U32] Load(bytes(4, Pair64)) =>
        GFX9 Ds 56 "ds_read2st64_b32", GFX10 Ds 56 "ds_read2st64_b32", GFX11 Ds 56, GFX12 Ds 56;
    ds_load_i8 [U32] [U32] Load(signed(1, Plain)) =>
        GFX9 Ds 57 "ds_read_i8", GFX10 Ds 57 "ds_read_i8", GFX11 Ds 57, GFX12 Ds 57;
    ds_load_u8 [U32] [U32] Load(bytes(1, Plain)) =>
        GFX9 Ds 58 "ds_read_u8", GFX10 Ds 58 "ds_read_u8", GFX11 Ds 58, GFX12 Ds 58;
    ds_load_i16 [U32] [U32] Load(signed(2, Plain)) =>
        GFX9 Ds 59 "ds_read_i16", GFX10 Ds 59 "ds_read_i16", GFX11 Ds 59, GFX12 Ds 59;
    ds_load_u16 [U32] [U32] Load(bytes(2, Plain)) =>
        GFX9 Ds 60 "ds_read_u16", GFX10 Ds 60 "ds_read_u16", GFX11 Ds 60, GFX12 Ds 60;
    ds_consume [U32] [] Other {READS_M0} => GFX9 Ds 189, GFX10 Ds 61, GFX11 Ds 61, GFX12 Ds 61;
    ds_append [U32] [] Other {READS_M0} => GFX9 Ds 190, GFX10 Ds 62, GFX11 Ds 62, GFX12 Ds 62;
    ds_ordered_count [U32] [U32] Other {READS_M0} => GCN Ds 191 GDS_ONLY, GFX10 Ds 63 GDS_ONLY, GFX11 Ds 63 GDS_ONLY;
    ds_add_u64 [] [U32 U64] Atomic(Add, U64) => GFX9 Ds 64, GFX10 Ds 64, GFX11 Ds 64, GFX12 Ds 64;
    ds_sub_u64 [] [U32 U64] Atomic(Sub, U64) => GFX9 Ds 65, GFX10 Ds 65, GFX11 Ds 65, GFX12 Ds 65;
    ds_rsub_u64 [] [U32 U64] Atomic(ReverseSub, U64) => GFX9 Ds 66, GFX10 Ds 66, GFX11 Ds 66, GFX12 Ds 66;
    ds_inc_u64 [] [U32 U64] Atomic(Inc, U64) => GFX9 Ds 67, GFX10 Ds 67, GFX11 Ds 67, GFX12 Ds 67;
    ds_dec_u64 [] [U32 U64] Atomic(Dec, U64) => GFX9 Ds 68, GFX10 Ds 68, GFX11 Ds 68, GFX12 Ds 68;
    ds_min_i64 [] [U32 U64] Atomic(Min, I64) => GFX9 Ds 69, GFX10 Ds 69, GFX11 Ds 69, GFX12 Ds 69;
    ds_max_i64 [] [U32 U64] Atomic(Max, I64) => GFX9 Ds 70, GFX10 Ds 70, GFX11 Ds 70, GFX12 Ds 70;
    ds_min_u64 [] [U32 U64] Atomic(Min, U64) => GFX9 Ds 71, GFX10 Ds 71, GFX11 Ds 71, GFX12 Ds 71;
    ds_max_u64 [] [U32 U64] Atomic(Max, U64) => GFX9 Ds 72, GFX10 Ds 72, GFX11 Ds 72, GFX12 Ds 72;
    ds_and_b64 [] [U32 U64] Atomic(And, U64) => GFX9 Ds 73, GFX10 Ds 73, GFX11 Ds 73, GFX12 Ds 73;
    ds_or_b64 [] [U32 U64] Atomic(Or, U64) => GFX9 Ds 74, GFX10 Ds 74, GFX11 Ds 74, GFX12 Ds 74;
    ds_xor_b64 [] [U32 U64] Atomic(Xor, U64) => GFX9 Ds 75, GFX10 Ds 75, GFX11 Ds 75, GFX12 Ds 75;
    ds_mskor_b64 [] [U32 U64 U64] Atomic(MaskOr, U64) => GFX9 Ds 76, GFX10 Ds 76, GFX11 Ds 76, GFX12 Ds 76;
    ds_store_b64 [] [U32 U64] Store(bytes(8, Plain)) =>
        GFX9 Ds 77 "ds_write_b64", GFX10 Ds 77 "ds_write_b64", GFX11 Ds 77, GFX12 Ds 77;
    ds_store_2addr_b64 [] [U32 U64 U64] Store(bytes(8, Pair)) =>
        GFX9 Ds 78 "ds_write2_b64", GFX10 Ds 78 "ds_write2_b64", GFX11 Ds 78, GFX12 Ds 78;
    ds_store_2addr_stride64_b64 [] [U32 U64 U64] Store(bytes(8, Pair64)) =>
        GFX9 Ds 79 "ds_write2st64_b64", GFX10 Ds 79 "ds_write2st64_b64", GFX11 Ds 79, GFX12 Ds 79;
    ds_cmpstore_b64 [] [U32 U64 U64] Atomic(CompareSwap, U64) => GFX11 Ds 80, GFX12 Ds 80;
    ds_cmpstore_f64 [] [U32 U64 U64] Atomic(CompareSwap, F64) => GFX11 Ds 81;
    ds_min_f64 [] [U32 U64] Atomic(Min, F64) => GFX9 Ds 82, GFX10 Ds 82, GFX11 Ds 82, GFX12 Ds 82 "ds_min_num_f64";
    ds_max_f64 [] [U32 U64] Atomic(Max, F64) => GFX9 Ds 83, GFX10 Ds 83, GFX11 Ds 83, GFX12 Ds 83 "ds_max_num_f64";
    ds_add_rtn_u64 [U64] [U32 U64] Atomic(Add, U64) => GFX9 Ds 96, GFX10 Ds 96, GFX11 Ds 96, GFX12 Ds 96;
    ds_sub_rtn_u64 [U64] [U32 U64] Atomic(Sub, U64) => GFX9 Ds 97, GFX10 Ds 97, GFX11 Ds 97, GFX12 Ds 97;
    ds_rsub_rtn_u64 [U64] [U32 U64] Atomic(ReverseSub, U64) => GFX9 Ds 98, GFX10 Ds 98, GFX11 Ds 98, GFX12 Ds 98;
    ds_inc_rtn_u64 [U64] [U32 U64] Atomic(Inc, U64) => GFX9 Ds 99, GFX10 Ds 99, GFX11 Ds 99, GFX12 Ds 99;
    ds_dec_rtn_u64 [U64] [U32 U64] Atomic(Dec, U64) => GFX9 Ds 100, GFX10 Ds 100, GFX11 Ds 100, GFX12 Ds 100;
    ds_min_rtn_i64 [U64] [U32 U64] Atomic(Min, I64) => GFX9 Ds 101, GFX10 Ds 101, GFX11 Ds 101, GFX12 Ds 101;
    ds_max_rtn_i64 [U64] [U32 U64] Atomic(Max, I64) => GFX9 Ds 102, GFX10 Ds 102, GFX11 Ds 102, GFX12 Ds 102;
    ds_min_rtn_u64 [U64] [U32 U64] Atomic(Min, U64) => GFX9 Ds 103, GFX10 Ds 103, GFX11 Ds 103, GFX12 Ds 103;
    ds_max_rtn_u64 [U64] [U32 U64] Atomic(Max, U64) => GFX9 Ds 104, GFX10 Ds 104, GFX11 Ds 104, GFX12 Ds 104;
    ds_and_rtn_b64 [U64] [U32 U64] Atomic(And, U64) => GFX9 Ds 105, GFX10 Ds 105, GFX11 Ds 105, GFX12 Ds 105;
    ds_or_rtn_b64 [U64] [U32 U64] Atomic(Or, U64) => GFX9 Ds 106, GFX10 Ds 106, GFX11 Ds 106, GFX12 Ds 106;
    ds_xor_rtn_b64 [U64] [U32 U64] Atomic(Xor, U64) => GFX9 Ds 107, GFX10 Ds 107, GFX11 Ds 107, GFX12 Ds 107;
    ds_mskor_rtn_b64 [U64] [U32 U64 U64] Atomic(MaskOr, U64) => GFX9 Ds 108, GFX10 Ds 108, GFX11 Ds 108, GFX12 Ds 108;
    ds_storexchg_rtn_b64 [U64] [U32 U64] Atomic(Swap, U64) =>
        GFX9 Ds 109 "ds_wrxchg_rtn_b64", GFX10 Ds 109 "ds_wrxchg_rtn_b64", GFX11 Ds 109, GFX12 Ds 109;
    ds_storexchg_2addr_rtn_b64 [B128] [U32 U64 U64] Atomic(SwapPair, U64) =>
        GFX9 Ds 110 "ds_wrxchg2_rtn_b64", GFX10 Ds 110 "ds_wrxchg2_rtn_b64", GFX11 Ds 110, GFX12 Ds 110;
    ds_storexchg_2addr_stride64_rtn_b64 [B128] [U32 U64 U64] Atomic(SwapPair64, U64) =>
        GFX9 Ds 111 "ds_wrxchg2st64_rtn_b64", GFX10 Ds 111 "ds_wrxchg2st64_rtn_b64", GFX11 Ds 111, GFX12 Ds 111;
    ds_cmpstore_rtn_b64 [U64] [U32 U64 U64] Atomic(CompareSwap, U64) => GFX11 Ds 112, GFX12 Ds 112;
    ds_cmpstore_rtn_f64 [U64] [U32 U64 U64] Atomic(CompareSwap, F64) => GFX11 Ds 113;
    ds_min_rtn_f64 [U64] [U32 U64] Atomic(Min, F64) =>
        GFX9 Ds 114, GFX10 Ds 114, GFX11 Ds 114, GFX12 Ds 114 "ds_min_num_rtn_f64";
    ds_max_rtn_f64 [U64] [U32 U64] Atomic(Max, F64) =>
        GFX9 Ds 115, GFX10 Ds 115, GFX11 Ds 115, GFX12 Ds 115 "ds_max_num_rtn_f64";
    ds_load_b64 [U64] [U32] Load(bytes(8, Plain)) =>
        GFX9 Ds 118 "ds_read_b64", GFX10 Ds 118 "ds_read_b64", GFX11 Ds 118, GFX12 Ds 118;
    ds_load_2addr_b64 [B128] [U32] Load(bytes(8, Pair)) =>
        GFX9 Ds 119 "ds_read2_b64", GFX10 Ds 119 "ds_read2_b64", GFX11 Ds 119, GFX12 Ds 119;
    ds_load_2addr_stride64_b64 [B128] [U32] Load(bytes(8, Pair64)) =>
        GFX9 Ds 120 "ds_read2st64_b64", GFX10 Ds 120 "ds_read2st64_b64", GFX11 Ds 120, GFX12 Ds 120;
    ds_add_rtn_f32 [U32] [U32 U32] Atomic(Add, F32) => GFX9 Ds 53, GFX10 Ds 85, GFX11 Ds 121, GFX12 Ds 121;
    ds_add_gs_reg_rtn [U64] [None U32] Other => GFX11 Ds 122 GDS_ONLY;
    ds_sub_gs_reg_rtn [U64] [None U32] Other => GFX11 Ds 123 GDS_ONLY;
    ds_condxchg32_rtn_b64 [U64] [U32 U64] Other => GFX9 Ds 126, GFX10 Ds 126, GFX11 Ds 126, GFX12 Ds 126;
    ds_store_b8_d16_hi [] [U32 U32] Store(bytes(1, High)) =>
        GFX9 Ds 84 "ds_write_b8_d16_hi", GFX10 Ds 160 "ds_write_b8_d16_hi", GFX11 Ds 160, GFX12 Ds 160;
    ds_store_b16_d16_hi [] [U32 U32] Store(bytes(2, High)) =>
        GFX9 Ds 85 "ds_write_b16_d16_hi", GFX10 Ds 161 "ds_write_b16_d16_hi", GFX11 Ds 161, GFX12 Ds 161;
    ds_load_u8_d16 [U32] [U32] Load(bytes(1, Low)) =>
        GFX9 Ds 86 "ds_read_u8_d16", GFX10 Ds 162 "ds_read_u8_d16", GFX11 Ds 162, GFX12 Ds 162;
    ds_load_u8_d16_hi [U32] [U32] Load(bytes(1, High)) =>
        GFX9 Ds 87 "ds_read_u8_d16_hi", GFX10 Ds 163 "ds_read_u8_d16_hi", GFX11 Ds 163, GFX12 Ds 163;
    ds_load_i8_d16 [U32] [U32] Load(signed(1, Low)) =>
        GFX9 Ds 88 "ds_read_i8_d16", GFX10 Ds 164 "ds_read_i8_d16", GFX11 Ds 164, GFX12 Ds 164;
    ds_load_i8_d16_hi [U32] [U32] Load(signed(1, High)) =>
        GFX9 Ds 89 "ds_read_i8_d16_hi", GFX10 Ds 165 "ds_read_i8_d16_hi", GFX11 Ds 165, GFX12 Ds 165;
    ds_load_u16_d16 [U32] [U32] Load(bytes(2, Low)) =>
        GFX9 Ds 90 "ds_read_u16_d16", GFX10 Ds 166 "ds_read_u16_d16", GFX11 Ds 166, GFX12 Ds 166;
    ds_load_u16_d16_hi [U32] [U32] Load(bytes(2, High)) =>
        GFX9 Ds 91 "ds_read_u16_d16_hi", GFX10 Ds 167 "ds_read_u16_d16_hi", GFX11 Ds 167, GFX12 Ds 167;
    ds_bvh_stack_rtn_b32 [U32] [U32 U32 B128] Other => GFX11 Ds 173, GFX12 Ds 224 "ds_bvh_stack_push4_pop1_rtn_b32";
    ds_store_addtid_b32 [] [None U32] Store(bytes(4, ByLane)) {READS_M0} =>
        GFX9 Ds 29 "ds_write_addtid_b32", GFX10 Ds 176 "ds_write_addtid_b32", GFX11 Ds 176, GFX12 Ds 176;
    ds_load_addtid_b32 [U32] [] Load(bytes(4, ByLane)) {READS_M0} =>
        GFX9 Ds 182 "ds_read_addtid_b32", GFX10 Ds 177 "ds_read_addtid_b32", GFX11 Ds 177, GFX12 Ds 177;
    ds_permute_b32 [U32] [U32 U32] Permute => GFX9 Ds 62, GFX10 Ds 178, GFX11 Ds 178, GFX12 Ds 178;
    ds_bpermute_b32 [U32] [U32 U32] Permute => GFX9 Ds 63, GFX10 Ds 179, GFX11 Ds 179, GFX12 Ds 179;
    ds_store_b96 [] [U32 B96] Store(bytes(12, Plain)) =>
        GFX9 Ds 222 "ds_write_b96", GFX10 Ds 222 "ds_write_b96", GFX11 Ds 222, GFX12 Ds 222;
    ds_store_b128 [] [U32 B128] Store(bytes(16, Plain)) =>
        GFX9 Ds 223 "ds_write_b128", GFX10 Ds 223 "ds_write_b128", GFX11 Ds 223, GFX12 Ds 223;
    ds_load_b96 [B96] [U32] Load(bytes(12, Plain)) =>
        GFX9 Ds 254 "ds_read_b96", GFX10 Ds 254 "ds_read_b96", GFX11 Ds 254, GFX12 Ds 254;
    ds_load_b128 [B128] [U32] Load(bytes(16, Plain)) =>
        GFX9 Ds 255 "ds_read_b128", GFX10 Ds 255 "ds_read_b128", GFX11 Ds 255, GFX12 Ds 255;
    ds_cmpst_b32 [] [U32 U32 U32] Atomic(CompareFirstSwap, U32) => GFX9 Ds 16, GFX10 Ds 16;
    ds_cmpst_f32 [] [U32 U32 U32] Atomic(CompareFirstSwap, F32) => GFX9 Ds 17, GFX10 Ds 17;
    ds_pk_add_f16 [] [U32 U32] Atomic(Add, PkF16) => CDNA3 Ds 23, GFX12 Ds 154;
    ds_pk_add_bf16 [] [U32 U32] Atomic(Add, PkBF16) => CDNA3 Ds 24, GFX12 Ds 155;
    ds_cmpst_rtn_b32 [U32] [U32 U32 U32] Atomic(CompareFirstSwap, U32) => GFX9 Ds 48, GFX10 Ds 48;
    ds_cmpst_rtn_f32 [U32] [U32 U32 U32] Atomic(CompareFirstSwap, F32) => GFX9 Ds 49, GFX10 Ds 49;
    ds_cmpst_b64 [] [U32 U64 U64] Atomic(CompareFirstSwap, U64) => GFX9 Ds 80, GFX10 Ds 80;
    ds_cmpst_f64 [] [U32 U64 U64] Atomic(CompareFirstSwap, F64) => GFX9 Ds 81, GFX10 Ds 81;
    ds_add_f64 [] [U32 U64] Atomic(Add, F64) => CDNA2 Ds 92;
    ds_cmpst_rtn_b64 [U64] [U32 U64 U64] Atomic(CompareFirstSwap, U64) => GFX9 Ds 112, GFX10 Ds 112;
    ds_cmpst_rtn_f64 [U64] [U32 U64 U64] Atomic(CompareFirstSwap, F64) => GFX9 Ds 113, GFX10 Ds 113;
    ds_add_rtn_f64 [U64] [U32 U64] Atomic(Add, F64) => CDNA2 Ds 124;
    ds_pk_add_rtn_f16 [U32] [U32 U32] Atomic(Add, PkF16) => CDNA3 Ds 183, GFX12 Ds 170;
    ds_pk_add_rtn_bf16 [U32] [U32 U32] Atomic(Add, PkBF16) => CDNA3 Ds 184, GFX12 Ds 171;
    ds_read_b64_tr_b4 [U64] [U32] Load(bytes(8, Transposed(4))) => CDNA4 Ds 224;
    ds_read_b96_tr_b6 [B96] [U32] Load(bytes(12, Transposed(6))) => CDNA4 Ds 225;
    ds_read_b64_tr_b8 [U64] [U32] Load(bytes(8, Transposed(8))) => CDNA4 Ds 226;
    ds_read_b64_tr_b16 [U64] [U32] Load(bytes(8, Transposed(16))) => CDNA4 Ds 227;

    ds_cond_sub_u32 [] [U32 U32] Atomic(ConditionalSub, U32) => GFX12 Ds 152;
    ds_cond_sub_rtn_u32 [U32] [U32 U32] Atomic(ConditionalSub, U32) => GFX12 Ds 168;
    ds_sub_clamp_u32 [] [U32 U32] Atomic(ClampedSub, U32) => GFX12 Ds 153;
    ds_sub_clamp_rtn_u32 [U32] [U32 U32] Atomic(ClampedSub, U32) => GFX12 Ds 169;
    ds_bpermute_fi_b32 [U32] [U32 U32] Permute => GFX12 Ds 205;
    ds_bvh_stack_push8_pop1_rtn_b32 [U32] [U32 U32 B256] Other => GFX12 Ds 225;
    ds_bvh_stack_push8_pop2_rtn_b64 [U64] [U32 U32 B256] Other => GFX12 Ds 226;
}
