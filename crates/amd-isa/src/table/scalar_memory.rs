//! Scalar memory instructions.

use super::{bytes, signed};
use crate::{Atomic::*, Shape::*, Type::*};

rows! {
    from super::scalar_float::END;

    s_load_b32 [U32] [None None U64 U32] Load(bytes(4, Plain)) =>
        GFX9 Smem 0 "s_load_dword", GFX10 Smem 0 "s_load_dword", GFX11 Smem 0, GFX12 Smem 0;
    s_load_b64 [U64] [None None U64 U32] Load(bytes(8, Plain)) =>
        GFX9 Smem 1 "s_load_dwordx2", GFX10 Smem 1 "s_load_dwordx2", GFX11 Smem 1, GFX12 Smem 1;
    s_load_b128 [B128] [None None U64 U32] Load(bytes(16, Plain)) =>
        GFX9 Smem 2 "s_load_dwordx4", GFX10 Smem 2 "s_load_dwordx4", GFX11 Smem 2, GFX12 Smem 2;
    s_load_b256 [B256] [None None U64 U32] Load(bytes(32, Plain)) =>
        GFX9 Smem 3 "s_load_dwordx8", GFX10 Smem 3 "s_load_dwordx8", GFX11 Smem 3, GFX12 Smem 3;
    s_load_b512 [B512] [None None U64 U32] Load(bytes(64, Plain)) =>
        GFX9 Smem 4 "s_load_dwordx16", GFX10 Smem 4 "s_load_dwordx16", GFX11 Smem 4, GFX12 Smem 4;
    s_buffer_load_b32 [U32] [None None B128 U32] Load(bytes(4, Plain)) =>
        GFX9 Smem 8 "s_buffer_load_dword", GFX10 Smem 8 "s_buffer_load_dword", GFX11 Smem 8, GFX12 Smem 16;
    s_buffer_load_b64 [U64] [None None B128 U32] Load(bytes(8, Plain)) =>
        GFX9 Smem 9 "s_buffer_load_dwordx2", GFX10 Smem 9 "s_buffer_load_dwordx2", GFX11 Smem 9, GFX12 Smem 17;
    s_buffer_load_b128 [B128] [None None B128 U32] Load(bytes(16, Plain)) =>
        GFX9 Smem 10 "s_buffer_load_dwordx4", GFX10 Smem 10 "s_buffer_load_dwordx4", GFX11 Smem 10, GFX12 Smem 18;
    s_buffer_load_b256 [B256] [None None B128 U32] Load(bytes(32, Plain)) =>
        GFX9 Smem 11 "s_buffer_load_dwordx8", GFX10 Smem 11 "s_buffer_load_dwordx8", GFX11 Smem 11, GFX12 Smem 19;
    s_buffer_load_b512 [B512] [None None B128 U32] Load(bytes(64, Plain)) =>
        GFX9 Smem 12 "s_buffer_load_dwordx16", GFX10 Smem 12 "s_buffer_load_dwordx16", GFX11 Smem 12, GFX12 Smem 20;
    s_gl1_inv [] [] Cache => GFX10 Smem 31, GFX11 Smem 32;
    s_dcache_inv [] [] Cache => GFX9 Smem 32, GFX10 Smem 32, GFX11 Smem 33, GFX12 Smem 33;
    s_atc_probe [] [None Count U64 U32] Other => GFX9 Smem 38, GFX10 Smem 38, GFX11 Smem 34, GFX12 Smem 34;
    s_atc_probe_buffer [] [None Count B128 U32] Other => GFX9 Smem 39, GFX10 Smem 39, GFX11 Smem 35, GFX12 Smem 35;
    s_scratch_load_b32 [U32] [None None U64 U32] Load(bytes(4, Plain)) => GFX9 Smem 5 "s_scratch_load_dword";
    s_scratch_load_b64 [U64] [None None U64 U32] Load(bytes(8, Plain)) => GFX9 Smem 6 "s_scratch_load_dwordx2";
    s_scratch_load_b128 [B128] [None None U64 U32] Load(bytes(16, Plain)) => GFX9 Smem 7 "s_scratch_load_dwordx4";
    s_store_b32 [] [None U32 U64 U32] Store(bytes(4, Plain)) => GFX9 Smem 16 "s_store_dword";
    s_store_b64 [] [None U64 U64 U32] Store(bytes(8, Plain)) => GFX9 Smem 17 "s_store_dwordx2";
    s_store_b128 [] [None B128 U64 U32] Store(bytes(16, Plain)) => GFX9 Smem 18 "s_store_dwordx4";
    s_scratch_store_b32 [] [None U32 U64 U32] Store(bytes(4, Plain)) => GFX9 Smem 21 "s_scratch_store_dword";
    s_scratch_store_b64 [] [None U64 U64 U32] Store(bytes(8, Plain)) => GFX9 Smem 22 "s_scratch_store_dwordx2";
    s_scratch_store_b128 [] [None B128 U64 U32] Store(bytes(16, Plain)) => GFX9 Smem 23 "s_scratch_store_dwordx4";
    s_buffer_store_b32 [] [None U32 B128 U32] Store(bytes(4, Plain)) => GFX9 Smem 24 "s_buffer_store_dword";
    s_buffer_store_b64 [] [None U64 B128 U32] Store(bytes(8, Plain)) => GFX9 Smem 25 "s_buffer_store_dwordx2";
    s_buffer_store_b128 [] [None B128 B128 U32] Store(bytes(16, Plain)) => GFX9 Smem 26 "s_buffer_store_dwordx4";
    s_dcache_wb [] [] Cache => GFX9 Smem 33;
    s_dcache_inv_vol [] [] Cache => GFX9 Smem 34;
    s_dcache_wb_vol [] [] Cache => GFX9 Smem 35;
    s_memtime [U64] [] Other => GFX9 Smem 36, GFX10 Smem 36;
    s_memrealtime [U64] [] Other => GFX9 Smem 37, GFX10 Smem 37;
    s_dcache_discard [] [None None U64 U32] Cache => GFX9 Smem 40;
    s_dcache_discard_x2 [] [None None U64 U32] Cache => GFX9 Smem 41;
    s_buffer_atomic_swap_b32 [U32] [None U32 B128 U32] Atomic(Swap, U32) => GFX9 Smem 64 "s_buffer_atomic_swap";
    s_buffer_atomic_cmpswap_b32 [U32] [None U64 B128 U32] Atomic(CompareSwap, U32) =>
        GFX9 Smem 65 "s_buffer_atomic_cmpswap";
    s_buffer_atomic_add_u32 [U32] [None U32 B128 U32] Atomic(Add, U32) => GFX9 Smem 66 "s_buffer_atomic_add";
    s_buffer_atomic_sub_u32 [U32] [None U32 B128 U32] Atomic(Sub, U32) => GFX9 Smem 67 "s_buffer_atomic_sub";
    s_buffer_atomic_min_i32 [U32] [None U32 B128 U32] Atomic(Min, I32) => GFX9 Smem 68 "s_buffer_atomic_smin";
    s_buffer_atomic_min_u32 [U32] [None U32 B128 U32] Atomic(Min, U32) => GFX9 Smem 69 "s_buffer_atomic_umin";
    s_buffer_atomic_max_i32 [U32] [None U32 B128 U32] Atomic(Max, I32) => GFX9 Smem 70 "s_buffer_atomic_smax";
    s_buffer_atomic_max_u32 [U32] [None U32 B128 U32] Atomic(Max, U32) => GFX9 Smem 71 "s_buffer_atomic_umax";
    s_buffer_atomic_and_b32 [U32] [None U32 B128 U32] Atomic(And, U32) => GFX9 Smem 72 "s_buffer_atomic_and";
    s_buffer_atomic_or_b32 [U32] [None U32 B128 U32] Atomic(Or, U32) => GFX9 Smem 73 "s_buffer_atomic_or";
    s_buffer_atomic_xor_b32 [U32] [None U32 B128 U32] Atomic(Xor, U32) => GFX9 Smem 74 "s_buffer_atomic_xor";
    s_buffer_atomic_inc_u32 [U32] [None U32 B128 U32] Atomic(Inc, U32) => GFX9 Smem 75 "s_buffer_atomic_inc";
    s_buffer_atomic_dec_u32 [U32] [None U32 B128 U32] Atomic(Dec, U32) => GFX9 Smem 76 "s_buffer_atomic_dec";
    s_buffer_atomic_swap_b64 [U64] [None U64 B128 U32] Atomic(Swap, U64) => GFX9 Smem 96 "s_buffer_atomic_swap_x2";
    s_buffer_atomic_cmpswap_b64 [U64] [None B128 B128 U32] Atomic(CompareSwap, U64) =>
        GFX9 Smem 97 "s_buffer_atomic_cmpswap_x2";
    s_buffer_atomic_add_u64 [U64] [None U64 B128 U32] Atomic(Add, U64) => GFX9 Smem 98 "s_buffer_atomic_add_x2";
    s_buffer_atomic_sub_u64 [U64] [None U64 B128 U32] Atomic(Sub, U64) => GFX9 Smem 99 "s_buffer_atomic_sub_x2";
    s_buffer_atomic_min_i64 [U64] [None U64 B128 U32] Atomic(Min, I64) => GFX9 Smem 100 "s_buffer_atomic_smin_x2";
    s_buffer_atomic_min_u64 [U64] [None U64 B128 U32] Atomic(Min, U64) => GFX9 Smem 101 "s_buffer_atomic_umin_x2";
    s_buffer_atomic_max_i64 [U64] [None U64 B128 U32] Atomic(Max, I64) => GFX9 Smem 102 "s_buffer_atomic_smax_x2";
    s_buffer_atomic_max_u64 [U64] [None U64 B128 U32] Atomic(Max, U64) => GFX9 Smem 103 "s_buffer_atomic_umax_x2";
    s_buffer_atomic_and_b64 [U64] [None U64 B128 U32] Atomic(And, U64) => GFX9 Smem 104 "s_buffer_atomic_and_x2";
    s_buffer_atomic_or_b64 [U64] [None U64 B128 U32] Atomic(Or, U64) => GFX9 Smem 105 "s_buffer_atomic_or_x2";
    s_buffer_atomic_xor_b64 [U64] [None U64 B128 U32] Atomic(Xor, U64) => GFX9 Smem 106 "s_buffer_atomic_xor_x2";
    s_buffer_atomic_inc_u64 [U64] [None U64 B128 U32] Atomic(Inc, U64) => GFX9 Smem 107 "s_buffer_atomic_inc_x2";
    s_buffer_atomic_dec_u64 [U64] [None U64 B128 U32] Atomic(Dec, U64) => GFX9 Smem 108 "s_buffer_atomic_dec_x2";
    s_atomic_swap_b32 [U32] [None U32 U64 U32] Atomic(Swap, U32) => GFX9 Smem 128 "s_atomic_swap";
    s_atomic_cmpswap_b32 [U32] [None U64 U64 U32] Atomic(CompareSwap, U32) => GFX9 Smem 129 "s_atomic_cmpswap";
    s_atomic_add_u32 [U32] [None U32 U64 U32] Atomic(Add, U32) => GFX9 Smem 130 "s_atomic_add";
    s_atomic_sub_u32 [U32] [None U32 U64 U32] Atomic(Sub, U32) => GFX9 Smem 131 "s_atomic_sub";
    s_atomic_min_i32 [U32] [None U32 U64 U32] Atomic(Min, I32) => GFX9 Smem 132 "s_atomic_smin";
    s_atomic_min_u32 [U32] [None U32 U64 U32] Atomic(Min, U32) => GFX9 Smem 133 "s_atomic_umin";
    s_atomic_max_i32 [U32] [None U32 U64 U32] Atomic(Max, I32) => GFX9 Smem 134 "s_atomic_smax";
    s_atomic_max_u32 [U32] [None U32 U64 U32] Atomic(Max, U32) => GFX9 Smem 135 "s_atomic_umax";
    s_atomic_and_b32 [U32] [None U32 U64 U32] Atomic(And, U32) => GFX9 Smem 136 "s_atomic_and";
    s_atomic_or_b32 [U32] [None U32 U64 U32] Atomic(Or, U32) => GFX9 Smem 137 "s_atomic_or";
    s_atomic_xor_b32 [U32] [None U32 U64 U32] Atomic(Xor, U32) => GFX9 Smem 138 "s_atomic_xor";
    s_atomic_inc_u32 [U32] [None U32 U64 U32] Atomic(Inc, U32) => GFX9 Smem 139 "s_atomic_inc";
    s_atomic_dec_u32 [U32] [None U32 U64 U32] Atomic(Dec, U32) => GFX9 Smem 140 "s_atomic_dec";
    s_atomic_swap_b64 [U64] [None U64 U64 U32] Atomic(Swap, U64) => GFX9 Smem 160 "s_atomic_swap_x2";
    s_atomic_cmpswap_b64 [U64] [None B128 U64 U32] Atomic(CompareSwap, U64) => GFX9 Smem 161 "s_atomic_cmpswap_x2";
    s_atomic_add_u64 [U64] [None U64 U64 U32] Atomic(Add, U64) => GFX9 Smem 162 "s_atomic_add_x2";
    s_atomic_sub_u64 [U64] [None U64 U64 U32] Atomic(Sub, U64) => GFX9 Smem 163 "s_atomic_sub_x2";
    s_atomic_min_i64 [U64] [None U64 U64 U32] Atomic(Min, I64) => GFX9 Smem 164 "s_atomic_smin_x2";
    s_atomic_min_u64 [U64] [None U64 U64 U32] Atomic(Min, U64) => GFX9 Smem 165 "s_atomic_umin_x2";
    s_atomic_max_i64 [U64] [None U64 U64 U32] Atomic(Max, I64) => GFX9 Smem 166 "s_atomic_smax_x2";
    s_atomic_max_u64 [U64] [None U64 U64 U32] Atomic(Max, U64) => GFX9 Smem 167 "s_atomic_umax_x2";
    s_atomic_and_b64 [U64] [None U64 U64 U32] Atomic(And, U64) => GFX9 Smem 168 "s_atomic_and_x2";
    s_atomic_or_b64 [U64] [None U64 U64 U32] Atomic(Or, U64) => GFX9 Smem 169 "s_atomic_or_x2";
    s_atomic_xor_b64 [U64] [None U64 U64 U32] Atomic(Xor, U64) => GFX9 Smem 170 "s_atomic_xor_x2";
    s_atomic_inc_u64 [U64] [None U64 U64 U32] Atomic(Inc, U64) => GFX9 Smem 171 "s_atomic_inc_x2";
    s_atomic_dec_u64 [U64] [None U64 U64 U32] Atomic(Dec, U64) => GFX9 Smem 172 "s_atomic_dec_x2";

    s_load_b96 [B96] [None None U64 U32] Load(bytes(12, Plain)) => GFX12 Smem 5;
    s_load_i8 [U32] [None None U64 U32] Load(signed(1, Plain)) => GFX12 Smem 8;
    s_load_u8 [U32] [None None U64 U32] Load(bytes(1, Plain)) => GFX12 Smem 9;
    s_load_i16 [U32] [None None U64 U32] Load(signed(2, Plain)) => GFX12 Smem 10;
    s_load_u16 [U32] [None None U64 U32] Load(bytes(2, Plain)) => GFX12 Smem 11;
    s_buffer_load_b96 [B96] [None None B128 U32] Load(bytes(12, Plain)) => GFX12 Smem 21;
    s_buffer_load_i8 [U32] [None None B128 U32] Load(signed(1, Plain)) => GFX12 Smem 24;
    s_buffer_load_u8 [U32] [None None B128 U32] Load(bytes(1, Plain)) => GFX12 Smem 25;
    s_buffer_load_i16 [U32] [None None B128 U32] Load(signed(2, Plain)) => GFX12 Smem 26;
    s_buffer_load_u16 [U32] [None None B128 U32] Load(bytes(2, Plain)) => GFX12 Smem 27;
    s_prefetch_inst [] [None Count U64 U32] Cache => GFX12 Smem 36;
    s_prefetch_data [] [None Count U64 U32] Cache => GFX12 Smem 38;
    s_buffer_prefetch_data [] [None Count B128 U32] Cache => GFX12 Smem 39;
    s_prefetch_inst_pc_rel [] [None Count None U32] Cache => GFX12 Smem 37;
    s_prefetch_data_pc_rel [] [None Count None U32] Cache => GFX12 Smem 40;
}
