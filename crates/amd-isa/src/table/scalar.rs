//! Scalar ALU and program control instructions.

use crate::Condition::*;

rows! {
    from 0;

    s_mov_b32 [U32] [U32] Salu => GFX9 Sop1 0, GFX10 Sop1 3, GFX11 Sop1 0, GFX12 Sop1 0;
    s_mov_b64 [U64] [U64] Salu => GFX9 Sop1 1, GFX10 Sop1 4, GFX11 Sop1 1, GFX12 Sop1 1;
    s_cmov_b32 [U32] [U32] Salu {READS_SCC READS_DST} => GFX9 Sop1 2, GFX10 Sop1 5, GFX11 Sop1 2, GFX12 Sop1 2;
    s_cmov_b64 [U64] [U64] Salu {READS_SCC READS_DST} => GFX9 Sop1 3, GFX10 Sop1 6, GFX11 Sop1 3, GFX12 Sop1 3;
    s_brev_b32 [U32] [U32] Salu => GFX9 Sop1 8, GFX10 Sop1 11, GFX11 Sop1 4, GFX12 Sop1 4;
    s_brev_b64 [U64] [U64] Salu => GFX9 Sop1 9, GFX10 Sop1 12, GFX11 Sop1 5, GFX12 Sop1 5;
    s_ctz_i32_b32 [U32] [U32] Salu =>
        GFX9 Sop1 16 "s_ff1_i32_b32", GFX10 Sop1 19 "s_ff1_i32_b32", GFX11 Sop1 8, GFX12 Sop1 8;
    s_ctz_i32_b64 [U32] [U64] Salu =>
        GFX9 Sop1 17 "s_ff1_i32_b64", GFX10 Sop1 20 "s_ff1_i32_b64", GFX11 Sop1 9, GFX12 Sop1 9;
    s_clz_i32_u32 [U32] [U32] Salu =>
        GFX9 Sop1 18 "s_flbit_i32_b32", GFX10 Sop1 21 "s_flbit_i32_b32", GFX11 Sop1 10, GFX12 Sop1 10;
    s_clz_i32_u64 [U32] [U64] Salu =>
        GFX9 Sop1 19 "s_flbit_i32_b64", GFX10 Sop1 22 "s_flbit_i32_b64", GFX11 Sop1 11, GFX12 Sop1 11;
    s_cls_i32 [I32] [I32] Salu => GFX9 Sop1 20 "s_flbit_i32", GFX10 Sop1 23 "s_flbit_i32", GFX11 Sop1 12, GFX12 Sop1 12;
    s_cls_i32_i64 [I32] [I64] Salu =>
        GFX9 Sop1 21 "s_flbit_i32_i64", GFX10 Sop1 24 "s_flbit_i32_i64", GFX11 Sop1 13, GFX12 Sop1 13;
    s_sext_i32_i8 [U32] [U32] Salu => GFX9 Sop1 22, GFX10 Sop1 25, GFX11 Sop1 14, GFX12 Sop1 14;
    s_sext_i32_i16 [I32] [I32] Salu => GFX9 Sop1 23, GFX10 Sop1 26, GFX11 Sop1 15, GFX12 Sop1 15;
    s_bitset0_b32 [U32] [U32] Salu {READS_DST} => GFX9 Sop1 24, GFX10 Sop1 27, GFX11 Sop1 16, GFX12 Sop1 16;
    s_bitset0_b64 [U64] [U32] Salu {READS_DST} => GFX9 Sop1 25, GFX10 Sop1 28, GFX11 Sop1 17, GFX12 Sop1 17;
    s_bitset1_b32 [U32] [U32] Salu {READS_DST} => GFX9 Sop1 26, GFX10 Sop1 29, GFX11 Sop1 18, GFX12 Sop1 18;
    s_bitset1_b64 [U64] [U32] Salu {READS_DST} => GFX9 Sop1 27, GFX10 Sop1 30, GFX11 Sop1 19, GFX12 Sop1 19;
    s_bitreplicate_b64_b32 [U64] [U32] Salu => GFX9 Sop1 55, GFX10 Sop1 59, GFX11 Sop1 20, GFX12 Sop1 20;
    s_abs_i32 [I32] [I32] Salu {WRITES_SCC} => GFX9 Sop1 48, GFX10 Sop1 52, GFX11 Sop1 21, GFX12 Sop1 21;
    s_bcnt0_i32_b32 [U32] [U32] Salu {WRITES_SCC} => GFX9 Sop1 10, GFX10 Sop1 13, GFX11 Sop1 22, GFX12 Sop1 22;
    s_bcnt0_i32_b64 [U32] [U64] Salu {WRITES_SCC} => GFX9 Sop1 11, GFX10 Sop1 14, GFX11 Sop1 23, GFX12 Sop1 23;
    s_bcnt1_i32_b32 [U32] [U32] Salu {WRITES_SCC} => GFX9 Sop1 12, GFX10 Sop1 15, GFX11 Sop1 24, GFX12 Sop1 24;
    s_bcnt1_i32_b64 [U32] [U64] Salu {WRITES_SCC} => GFX9 Sop1 13, GFX10 Sop1 16, GFX11 Sop1 25, GFX12 Sop1 25;
    s_quadmask_b32 [U32] [U32] Salu {WRITES_SCC} => GFX9 Sop1 40, GFX10 Sop1 44, GFX11 Sop1 26, GFX12 Sop1 26;
    s_quadmask_b64 [U64] [U64] Salu {WRITES_SCC} => GFX9 Sop1 41, GFX10 Sop1 45, GFX11 Sop1 27, GFX12 Sop1 27;
    s_wqm_b32 [U32] [U32] Salu {WRITES_SCC} => GFX9 Sop1 6, GFX10 Sop1 9, GFX11 Sop1 28, GFX12 Sop1 28;
    s_wqm_b64 [U64] [U64] Salu {WRITES_SCC} => GFX9 Sop1 7, GFX10 Sop1 10, GFX11 Sop1 29, GFX12 Sop1 29;
    s_not_b32 [U32] [U32] Salu {WRITES_SCC} => GFX9 Sop1 4, GFX10 Sop1 7, GFX11 Sop1 30, GFX12 Sop1 30;
    s_not_b64 [U64] [U64] Salu {WRITES_SCC} => GFX9 Sop1 5, GFX10 Sop1 8, GFX11 Sop1 31, GFX12 Sop1 31;
    s_and_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 60, GFX11 Sop1 32, GFX12 Sop1 32;
    s_and_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 32, GFX10 Sop1 36, GFX11 Sop1 33, GFX12 Sop1 33;
    s_or_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 61, GFX11 Sop1 34, GFX12 Sop1 34;
    s_or_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 33, GFX10 Sop1 37, GFX11 Sop1 35, GFX12 Sop1 35;
    s_xor_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 62, GFX11 Sop1 36, GFX12 Sop1 36;
    s_xor_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 34, GFX10 Sop1 38, GFX11 Sop1 37, GFX12 Sop1 37;
    s_nand_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 65, GFX11 Sop1 38, GFX12 Sop1 38;
    s_nand_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 37, GFX10 Sop1 41, GFX11 Sop1 39, GFX12 Sop1 39;
    s_nor_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 66, GFX11 Sop1 40, GFX12 Sop1 40;
    s_nor_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 38, GFX10 Sop1 42, GFX11 Sop1 41, GFX12 Sop1 41;
    s_xnor_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 67, GFX11 Sop1 42, GFX12 Sop1 42;
    s_xnor_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 39, GFX10 Sop1 43, GFX11 Sop1 43, GFX12 Sop1 43;
    s_and_not0_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 68 "s_andn1_saveexec_b32", GFX11 Sop1 44, GFX12 Sop1 44;
    s_and_not0_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 51 "s_andn1_saveexec_b64", GFX10 Sop1 55 "s_andn1_saveexec_b64", GFX11 Sop1 45, GFX12 Sop1 45;
    s_or_not0_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 69 "s_orn1_saveexec_b32", GFX11 Sop1 46, GFX12 Sop1 46;
    s_or_not0_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 52 "s_orn1_saveexec_b64", GFX10 Sop1 56 "s_orn1_saveexec_b64", GFX11 Sop1 47, GFX12 Sop1 47;
    s_and_not1_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 63 "s_andn2_saveexec_b32", GFX11 Sop1 48, GFX12 Sop1 48;
    s_and_not1_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 35 "s_andn2_saveexec_b64", GFX10 Sop1 39 "s_andn2_saveexec_b64", GFX11 Sop1 49, GFX12 Sop1 49;
    s_or_not1_saveexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 64 "s_orn2_saveexec_b32", GFX11 Sop1 50, GFX12 Sop1 50;
    s_or_not1_saveexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 36 "s_orn2_saveexec_b64", GFX10 Sop1 40 "s_orn2_saveexec_b64", GFX11 Sop1 51, GFX12 Sop1 51;
    s_and_not0_wrexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 70 "s_andn1_wrexec_b32", GFX11 Sop1 52, GFX12 Sop1 52;
    s_and_not0_wrexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 53 "s_andn1_wrexec_b64", GFX10 Sop1 57 "s_andn1_wrexec_b64", GFX11 Sop1 53, GFX12 Sop1 53;
    s_and_not1_wrexec_b32 [U32] [U32] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX10 Sop1 71 "s_andn2_wrexec_b32", GFX11 Sop1 54, GFX12 Sop1 54;
    s_and_not1_wrexec_b64 [U64] [U64] Salu {WRITES_SCC READS_EXEC WRITES_EXEC} =>
        GFX9 Sop1 54 "s_andn2_wrexec_b64", GFX10 Sop1 58 "s_andn2_wrexec_b64", GFX11 Sop1 55, GFX12 Sop1 55;
    s_movrels_b32 [U32] [U32] Salu {READS_M0} => GFX9 Sop1 42, GFX10 Sop1 46, GFX11 Sop1 64, GFX12 Sop1 64;
    s_movrels_b64 [U64] [U64] Salu {READS_M0} => GFX9 Sop1 43, GFX10 Sop1 47, GFX11 Sop1 65, GFX12 Sop1 65;
    s_movreld_b32 [U32] [U32] Salu {READS_M0} => GFX9 Sop1 44, GFX10 Sop1 48, GFX11 Sop1 66, GFX12 Sop1 66;
    s_movreld_b64 [U64] [U64] Salu {READS_M0} => GFX9 Sop1 45, GFX10 Sop1 49, GFX11 Sop1 67, GFX12 Sop1 67;
    s_movrelsd_2_b32 [U32] [U32] Salu {READS_M0} => GFX10 Sop1 73, GFX11 Sop1 68, GFX12 Sop1 68;
    s_getpc_b64 [U64] [] Salu => GFX9 Sop1 28, GFX10 Sop1 31, GFX11 Sop1 71, GFX12 Sop1 71;
    s_setpc_b64 [] [U64] Branch => GFX9 Sop1 29, GFX10 Sop1 32, GFX11 Sop1 72, GFX12 Sop1 72;
    s_swappc_b64 [U64] [U64] Branch => GFX9 Sop1 30, GFX10 Sop1 33, GFX11 Sop1 73, GFX12 Sop1 73;
    s_rfe_b64 [] [U64] Branch => GFX9 Sop1 31, GFX10 Sop1 34, GFX11 Sop1 74, GFX12 Sop1 74;
    s_sendmsg_rtn_b32 [U32] [Sendmsg] Control => GFX11 Sop1 76, GFX12 Sop1 76;
    s_sendmsg_rtn_b64 [U64] [Sendmsg] Control => GFX11 Sop1 77, GFX12 Sop1 77;
    s_ff0_i32_b32 [U32] [U32] Salu => GFX9 Sop1 14, GFX10 Sop1 17;
    s_ff0_i32_b64 [U32] [U64] Salu => GFX9 Sop1 15, GFX10 Sop1 18;
    s_cbranch_join [] [U32] Branch {READS_EXEC WRITES_EXEC} => GFX9 Sop1 46;
    s_set_gpr_idx_idx [] [U32] Control {READS_M0 WRITES_M0} => GFX9 Sop1 50;

    s_add_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 0, GFX10 Sop2 0, GFX11 Sop2 0, GFX12 Sop2 0 "s_add_co_u32";
    s_sub_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 1, GFX10 Sop2 1, GFX11 Sop2 1, GFX12 Sop2 1 "s_sub_co_u32";
    s_add_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 2, GFX10 Sop2 2, GFX11 Sop2 2, GFX12 Sop2 2 "s_add_co_i32";
    s_sub_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 3, GFX10 Sop2 3, GFX11 Sop2 3, GFX12 Sop2 3 "s_sub_co_i32";
    s_addc_u32 [U32] [U32 U32] Salu {READS_SCC WRITES_SCC} =>
        GFX9 Sop2 4, GFX10 Sop2 4, GFX11 Sop2 4, GFX12 Sop2 4 "s_add_co_ci_u32";
    s_subb_u32 [U32] [U32 U32] Salu {READS_SCC WRITES_SCC} =>
        GFX9 Sop2 5, GFX10 Sop2 5, GFX11 Sop2 5, GFX12 Sop2 5 "s_sub_co_ci_u32";
    s_absdiff_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 42, GFX10 Sop2 44, GFX11 Sop2 6, GFX12 Sop2 6;
    s_lshl_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 28, GFX10 Sop2 30, GFX11 Sop2 8, GFX12 Sop2 8;
    s_lshl_b64 [U64] [U64 U32] Salu {WRITES_SCC} => GFX9 Sop2 29, GFX10 Sop2 31, GFX11 Sop2 9, GFX12 Sop2 9;
    s_lshr_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 30, GFX10 Sop2 32, GFX11 Sop2 10, GFX12 Sop2 10;
    s_lshr_b64 [U64] [U64 U32] Salu {WRITES_SCC} => GFX9 Sop2 31, GFX10 Sop2 33, GFX11 Sop2 11, GFX12 Sop2 11;
    s_ashr_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 32, GFX10 Sop2 34, GFX11 Sop2 12, GFX12 Sop2 12;
    s_ashr_i64 [I64] [I64 I32] Salu {WRITES_SCC} => GFX9 Sop2 33, GFX10 Sop2 35, GFX11 Sop2 13, GFX12 Sop2 13;
    s_lshl1_add_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 46, GFX10 Sop2 46, GFX11 Sop2 14, GFX12 Sop2 14;
    s_lshl2_add_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 47, GFX10 Sop2 47, GFX11 Sop2 15, GFX12 Sop2 15;
    s_lshl3_add_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 48, GFX10 Sop2 48, GFX11 Sop2 16, GFX12 Sop2 16;
    s_lshl4_add_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 49, GFX10 Sop2 49, GFX11 Sop2 17, GFX12 Sop2 17;
    s_min_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 6, GFX10 Sop2 6, GFX11 Sop2 18, GFX12 Sop2 18;
    s_min_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 7, GFX10 Sop2 7, GFX11 Sop2 19, GFX12 Sop2 19;
    s_max_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 8, GFX10 Sop2 8, GFX11 Sop2 20, GFX12 Sop2 20;
    s_max_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 9, GFX10 Sop2 9, GFX11 Sop2 21, GFX12 Sop2 21;
    s_and_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 12, GFX10 Sop2 14, GFX11 Sop2 22, GFX12 Sop2 22;
    s_and_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 13, GFX10 Sop2 15, GFX11 Sop2 23, GFX12 Sop2 23;
    s_or_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 14, GFX10 Sop2 16, GFX11 Sop2 24, GFX12 Sop2 24;
    s_or_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 15, GFX10 Sop2 17, GFX11 Sop2 25, GFX12 Sop2 25;
    s_xor_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 16, GFX10 Sop2 18, GFX11 Sop2 26, GFX12 Sop2 26;
    s_xor_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 17, GFX10 Sop2 19, GFX11 Sop2 27, GFX12 Sop2 27;
    s_nand_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 22, GFX10 Sop2 24, GFX11 Sop2 28, GFX12 Sop2 28;
    s_nand_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 23, GFX10 Sop2 25, GFX11 Sop2 29, GFX12 Sop2 29;
    s_nor_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 24, GFX10 Sop2 26, GFX11 Sop2 30, GFX12 Sop2 30;
    s_nor_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 25, GFX10 Sop2 27, GFX11 Sop2 31, GFX12 Sop2 31;
    s_xnor_b32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 26, GFX10 Sop2 28, GFX11 Sop2 32, GFX12 Sop2 32;
    s_xnor_b64 [U64] [U64 U64] Salu {WRITES_SCC} => GFX9 Sop2 27, GFX10 Sop2 29, GFX11 Sop2 33, GFX12 Sop2 33;
    s_and_not1_b32 [U32] [U32 U32] Salu {WRITES_SCC} =>
        GFX9 Sop2 18 "s_andn2_b32", GFX10 Sop2 20 "s_andn2_b32", GFX11 Sop2 34, GFX12 Sop2 34;
    s_and_not1_b64 [U64] [U64 U64] Salu {WRITES_SCC} =>
        GFX9 Sop2 19 "s_andn2_b64", GFX10 Sop2 21 "s_andn2_b64", GFX11 Sop2 35, GFX12 Sop2 35;
    s_or_not1_b32 [U32] [U32 U32] Salu {WRITES_SCC} =>
        GFX9 Sop2 20 "s_orn2_b32", GFX10 Sop2 22 "s_orn2_b32", GFX11 Sop2 36, GFX12 Sop2 36;
    s_or_not1_b64 [U64] [U64 U64] Salu {WRITES_SCC} =>
        GFX9 Sop2 21 "s_orn2_b64", GFX10 Sop2 23 "s_orn2_b64", GFX11 Sop2 37, GFX12 Sop2 37;
    s_bfe_u32 [U32] [U32 U32] Salu {WRITES_SCC} => GFX9 Sop2 37, GFX10 Sop2 39, GFX11 Sop2 38, GFX12 Sop2 38;
    s_bfe_i32 [I32] [I32 I32] Salu {WRITES_SCC} => GFX9 Sop2 38, GFX10 Sop2 40, GFX11 Sop2 39, GFX12 Sop2 39;
    s_bfe_u64 [U64] [U64 U32] Salu {WRITES_SCC} => GFX9 Sop2 39, GFX10 Sop2 41, GFX11 Sop2 40, GFX12 Sop2 40;
    s_bfe_i64 [I64] [I64 I32] Salu {WRITES_SCC} => GFX9 Sop2 40, GFX10 Sop2 42, GFX11 Sop2 41, GFX12 Sop2 41;
    s_bfm_b32 [U32] [U32 U32] Salu => GFX9 Sop2 34, GFX10 Sop2 36, GFX11 Sop2 42, GFX12 Sop2 42;
    s_bfm_b64 [U64] [U32 U32] Salu => GFX9 Sop2 35, GFX10 Sop2 37, GFX11 Sop2 43, GFX12 Sop2 43;
    s_mul_i32 [I32] [I32 I32] Salu => GFX9 Sop2 36, GFX10 Sop2 38, GFX11 Sop2 44, GFX12 Sop2 44;
    s_mul_hi_u32 [U32] [U32 U32] Salu => GFX9 Sop2 44, GFX10 Sop2 53, GFX11 Sop2 45, GFX12 Sop2 45;
    s_mul_hi_i32 [I32] [I32 I32] Salu => GFX9 Sop2 45, GFX10 Sop2 54, GFX11 Sop2 46, GFX12 Sop2 46;
    s_cselect_b32 [U32] [U32 U32] Salu {READS_SCC} => GFX9 Sop2 10, GFX10 Sop2 10, GFX11 Sop2 48, GFX12 Sop2 48;
    s_cselect_b64 [U64] [U64 U64] Salu {READS_SCC} => GFX9 Sop2 11, GFX10 Sop2 11, GFX11 Sop2 49, GFX12 Sop2 49;
    s_pack_ll_b32_b16 [U32] [U32 U32] Salu => GFX9 Sop2 50, GFX10 Sop2 50, GFX11 Sop2 50, GFX12 Sop2 50;
    s_pack_lh_b32_b16 [U32] [U32 U32] Salu => GFX9 Sop2 51, GFX10 Sop2 51, GFX11 Sop2 51, GFX12 Sop2 51;
    s_pack_hh_b32_b16 [U32] [U32 U32] Salu => GFX9 Sop2 52, GFX10 Sop2 52, GFX11 Sop2 52, GFX12 Sop2 52;
    s_pack_hl_b32_b16 [U32] [U32 U32] Salu => GFX11 Sop2 53, GFX12 Sop2 53;
    s_cbranch_g_fork [] [U64 U64] Branch {READS_EXEC WRITES_EXEC} => GFX9 Sop2 41;
    s_rfe_restore_b64 [] [U64 U32] Branch => GFX9 Sop2 43;

    s_movk_i32 [I32] [Hex] Salu => GFX9 Sopk 0, GFX10 Sopk 0, GFX11 Sopk 0, GFX12 Sopk 0;
    s_version [] [Count] Control => GFX10 Sopk 1, GFX11 Sopk 1, GFX12 Sopk 1;
    s_cmovk_i32 [I32] [Hex] Salu {READS_SCC READS_DST} => GFX9 Sopk 1, GFX10 Sopk 2, GFX11 Sopk 2, GFX12 Sopk 2;
    s_cmpk_eq_i32 [] [I32 Hex] ScalarCompare(Eq) => GFX9 Sopk 2, GFX10 Sopk 3, GFX11 Sopk 3;
    s_cmpk_lg_i32 [] [I32 Hex] ScalarCompare(Lg) => GFX9 Sopk 3, GFX10 Sopk 4, GFX11 Sopk 4;
    s_cmpk_gt_i32 [] [I32 Hex] ScalarCompare(Gt) => GFX9 Sopk 4, GFX10 Sopk 5, GFX11 Sopk 5;
    s_cmpk_ge_i32 [] [I32 Hex] ScalarCompare(Ge) => GFX9 Sopk 5, GFX10 Sopk 6, GFX11 Sopk 6;
    s_cmpk_lt_i32 [] [I32 Hex] ScalarCompare(Lt) => GFX9 Sopk 6, GFX10 Sopk 7, GFX11 Sopk 7;
    s_cmpk_le_i32 [] [I32 Hex] ScalarCompare(Le) => GFX9 Sopk 7, GFX10 Sopk 8, GFX11 Sopk 8;
    s_cmpk_eq_u32 [] [U32 Hex] ScalarCompare(Eq) => GFX9 Sopk 8, GFX10 Sopk 9, GFX11 Sopk 9;
    s_cmpk_lg_u32 [] [U32 Hex] ScalarCompare(Lg) => GFX9 Sopk 9, GFX10 Sopk 10, GFX11 Sopk 10;
    s_cmpk_gt_u32 [] [U32 Hex] ScalarCompare(Gt) => GFX9 Sopk 10, GFX10 Sopk 11, GFX11 Sopk 11;
    s_cmpk_ge_u32 [] [U32 Hex] ScalarCompare(Ge) => GFX9 Sopk 11, GFX10 Sopk 12, GFX11 Sopk 12;
    s_cmpk_lt_u32 [] [U32 Hex] ScalarCompare(Lt) => GFX9 Sopk 12, GFX10 Sopk 13, GFX11 Sopk 13;
    s_cmpk_le_u32 [] [U32 Hex] ScalarCompare(Le) => GFX9 Sopk 13, GFX10 Sopk 14, GFX11 Sopk 14;
    s_addk_i32 [I32] [Hex] Salu {WRITES_SCC READS_DST} =>
        GFX9 Sopk 14, GFX10 Sopk 15, GFX11 Sopk 15, GFX12 Sopk 15 "s_addk_co_i32";
    s_mulk_i32 [I32] [Hex] Salu {READS_DST} => GFX9 Sopk 15, GFX10 Sopk 16, GFX11 Sopk 16, GFX12 Sopk 16;
    s_getreg_b32 [U32] [Hwreg] Salu => GFX9 Sopk 17, GFX10 Sopk 18, GFX11 Sopk 17, GFX12 Sopk 17;
    s_setreg_b32 [] [Hwreg U32] Control => GFX9 Sopk 18, GFX10 Sopk 19, GFX11 Sopk 18, GFX12 Sopk 18;
    s_setreg_imm32_b32 [] [Hwreg K32] Control => GFX9 Sopk 20, GFX10 Sopk 21, GFX11 Sopk 19, GFX12 Sopk 19;
    s_call_b64 [U64] [Label] Branch => GFX9 Sopk 21, GFX10 Sopk 22, GFX11 Sopk 20, GFX12 Sopk 20;
    s_subvector_loop_begin [U32] [Label] Branch {READS_EXEC WRITES_EXEC READS_DST} => GFX10 Sopk 27, GFX11 Sopk 22;
    s_subvector_loop_end [U32] [Label] Branch {READS_EXEC WRITES_EXEC READS_DST} => GFX10 Sopk 28, GFX11 Sopk 23;
    s_waitcnt_vscnt [] [U32 Hex] Control => GFX10 Sopk 23, GFX11 Sopk 24;
    s_waitcnt_vmcnt [] [U32 Hex] Control => GFX10 Sopk 24, GFX11 Sopk 25;
    s_waitcnt_expcnt [] [U32 Hex] Control => GFX10 Sopk 25, GFX11 Sopk 26;
    s_waitcnt_lgkmcnt [] [U32 Hex] Control => GFX10 Sopk 26, GFX11 Sopk 27;
    s_cbranch_i_fork [] [U64 Label] Branch {READS_EXEC WRITES_EXEC} => GFX9 Sopk 16;

    s_cmp_eq_i32 [] [I32 I32] ScalarCompare(Eq) => GFX9 Sopc 0, GFX10 Sopc 0, GFX11 Sopc 0, GFX12 Sopc 0;
    s_cmp_lg_i32 [] [I32 I32] ScalarCompare(Lg) => GFX9 Sopc 1, GFX10 Sopc 1, GFX11 Sopc 1, GFX12 Sopc 1;
    s_cmp_gt_i32 [] [I32 I32] ScalarCompare(Gt) => GFX9 Sopc 2, GFX10 Sopc 2, GFX11 Sopc 2, GFX12 Sopc 2;
    s_cmp_ge_i32 [] [I32 I32] ScalarCompare(Ge) => GFX9 Sopc 3, GFX10 Sopc 3, GFX11 Sopc 3, GFX12 Sopc 3;
    s_cmp_lt_i32 [] [I32 I32] ScalarCompare(Lt) => GFX9 Sopc 4, GFX10 Sopc 4, GFX11 Sopc 4, GFX12 Sopc 4;
    s_cmp_le_i32 [] [I32 I32] ScalarCompare(Le) => GFX9 Sopc 5, GFX10 Sopc 5, GFX11 Sopc 5, GFX12 Sopc 5;
    s_cmp_eq_u32 [] [U32 U32] ScalarCompare(Eq) => GFX9 Sopc 6, GFX10 Sopc 6, GFX11 Sopc 6, GFX12 Sopc 6;
    s_cmp_lg_u32 [] [U32 U32] ScalarCompare(Lg) => GFX9 Sopc 7, GFX10 Sopc 7, GFX11 Sopc 7, GFX12 Sopc 7;
    s_cmp_gt_u32 [] [U32 U32] ScalarCompare(Gt) => GFX9 Sopc 8, GFX10 Sopc 8, GFX11 Sopc 8, GFX12 Sopc 8;
    s_cmp_ge_u32 [] [U32 U32] ScalarCompare(Ge) => GFX9 Sopc 9, GFX10 Sopc 9, GFX11 Sopc 9, GFX12 Sopc 9;
    s_cmp_lt_u32 [] [U32 U32] ScalarCompare(Lt) => GFX9 Sopc 10, GFX10 Sopc 10, GFX11 Sopc 10, GFX12 Sopc 10;
    s_cmp_le_u32 [] [U32 U32] ScalarCompare(Le) => GFX9 Sopc 11, GFX10 Sopc 11, GFX11 Sopc 11, GFX12 Sopc 11;
    s_bitcmp0_b32 [] [U32 U32] Salu {WRITES_SCC} => GFX9 Sopc 12, GFX10 Sopc 12, GFX11 Sopc 12, GFX12 Sopc 12;
    s_bitcmp1_b32 [] [U32 U32] Salu {WRITES_SCC} => GFX9 Sopc 13, GFX10 Sopc 13, GFX11 Sopc 13, GFX12 Sopc 13;
    s_bitcmp0_b64 [] [U64 U32] Salu {WRITES_SCC} => GFX9 Sopc 14, GFX10 Sopc 14, GFX11 Sopc 14, GFX12 Sopc 14;
    s_bitcmp1_b64 [] [U64 U32] Salu {WRITES_SCC} => GFX9 Sopc 15, GFX10 Sopc 15, GFX11 Sopc 15, GFX12 Sopc 15;
    s_cmp_eq_u64 [] [U64 U64] ScalarCompare(Eq) => GFX9 Sopc 18, GFX10 Sopc 18, GFX11 Sopc 16, GFX12 Sopc 16;
    s_cmp_lg_u64 [] [U64 U64] ScalarCompare(Lg) => GFX9 Sopc 19, GFX10 Sopc 19, GFX11 Sopc 17, GFX12 Sopc 17;
    s_setvskip [] [U32 U32] Control => GFX9 Sopc 16;
    s_set_gpr_idx_on [] [U32 GprIndex] Control {READS_M0 WRITES_M0} => GFX9 Sopc 17;

    s_nop [] [Count] Control => GFX9 Sopp 0, GFX10 Sopp 0, GFX11 Sopp 0, GFX12 Sopp 0;
    s_setkill [] [Count] Control => GFX9 Sopp 11, GFX10 Sopp 11, GFX11 Sopp 1, GFX12 Sopp 1;
    s_sethalt [] [Count] Control => GFX9 Sopp 13, GFX10 Sopp 13, GFX11 Sopp 2, GFX12 Sopp 2;
    s_sleep [] [Count] Control => GFX9 Sopp 14, GFX10 Sopp 14, GFX11 Sopp 3, GFX12 Sopp 3;
    s_set_inst_prefetch_distance [] [Hex] Control => GFX10 Sopp 32 "s_inst_prefetch", GFX11 Sopp 4;
    s_clause [] [Hex] Control => GFX10 Sopp 33, GFX11 Sopp 5, GFX12 Sopp 5;
    s_delay_alu [] [DelayAlu] Control => GFX11 Sopp 7, GFX12 Sopp 7;
    s_waitcnt_depctr [] [Depctr] Control => GFX10 Sopp 35, GFX11 Sopp 8, GFX12 Sopp 8 "s_wait_alu";
    s_waitcnt [] [Waitcnt] Control => GFX9 Sopp 12, GFX10 Sopp 12, GFX11 Sopp 9, GFX12 Sopp 9;
    s_wait_idle [] [] Control => GFX10 Sopp 34, GFX11 Sopp 10, GFX12 Sopp 10;
    s_wait_event [] [Hex] Control => GFX11 Sopp 11, GFX12 Sopp 11;
    s_trap [] [Count] Control => GFX9 Sopp 18, GFX10 Sopp 18, GFX11 Sopp 16, GFX12 Sopp 16;
    s_round_mode [] [Hex] Control => GFX10 Sopp 36, GFX11 Sopp 17, GFX12 Sopp 17;
    s_denorm_mode [] [Count] Control => GFX10 Sopp 37, GFX11 Sopp 18, GFX12 Sopp 18;
    s_code_end [] [] Control => GFX10 Sopp 31, GFX11 Sopp 31, GFX12 Sopp 31;
    s_branch [] [Label] Branch => GFX9 Sopp 2, GFX10 Sopp 2, GFX11 Sopp 32, GFX12 Sopp 32;
    s_cbranch_scc0 [] [Label] Branch {READS_SCC} => GFX9 Sopp 4, GFX10 Sopp 4, GFX11 Sopp 33, GFX12 Sopp 33;
    s_cbranch_scc1 [] [Label] Branch {READS_SCC} => GFX9 Sopp 5, GFX10 Sopp 5, GFX11 Sopp 34, GFX12 Sopp 34;
    s_cbranch_vccz [] [Label] Branch {READS_VCC} => GFX9 Sopp 6, GFX10 Sopp 6, GFX11 Sopp 35, GFX12 Sopp 35;
    s_cbranch_vccnz [] [Label] Branch {READS_VCC} => GFX9 Sopp 7, GFX10 Sopp 7, GFX11 Sopp 36, GFX12 Sopp 36;
    s_cbranch_execz [] [Label] Branch {READS_EXEC} => GFX9 Sopp 8, GFX10 Sopp 8, GFX11 Sopp 37, GFX12 Sopp 37;
    s_cbranch_execnz [] [Label] Branch {READS_EXEC} => GFX9 Sopp 9, GFX10 Sopp 9, GFX11 Sopp 38, GFX12 Sopp 38;
    s_cbranch_cdbgsys [] [Label] Branch => GFX9 Sopp 23, GFX10 Sopp 23, GFX11 Sopp 39;
    s_cbranch_cdbguser [] [Label] Branch => GFX9 Sopp 24, GFX10 Sopp 24, GFX11 Sopp 40;
    s_cbranch_cdbgsys_or_user [] [Label] Branch => GFX9 Sopp 25, GFX10 Sopp 25, GFX11 Sopp 41;
    s_cbranch_cdbgsys_and_user [] [Label] Branch => GFX9 Sopp 26, GFX10 Sopp 26, GFX11 Sopp 42;
    s_endpgm [] [Optional] Control => GFX9 Sopp 1, GFX10 Sopp 1, GFX11 Sopp 48, GFX12 Sopp 48;
    s_endpgm_saved [] [] Control => GFX9 Sopp 27, GFX10 Sopp 27, GFX11 Sopp 49, GFX12 Sopp 49;
    s_endpgm_ordered_ps_done [] [] Control => GFX9 Sopp 30, GFX10 Sopp 30, GFX11 Sopp 50;
    s_wakeup [] [] Control => GFX9 Sopp 3, GFX10 Sopp 3, GFX11 Sopp 52, GFX12 Sopp 52;
    s_setprio [] [Count] Control => GFX9 Sopp 15, GFX10 Sopp 15, GFX11 Sopp 53, GFX12 Sopp 53;
    s_sendmsg [] [Sendmsg] Control {READS_M0} => GFX9 Sopp 16, GFX10 Sopp 16, GFX11 Sopp 54, GFX12 Sopp 54;
    s_sendmsghalt [] [Sendmsg] Control {READS_M0} => GFX9 Sopp 17, GFX10 Sopp 17, GFX11 Sopp 55, GFX12 Sopp 55;
    s_incperflevel [] [Count] Control => GFX9 Sopp 20, GFX10 Sopp 20, GFX11 Sopp 56, GFX12 Sopp 56;
    s_decperflevel [] [Count] Control => GFX9 Sopp 21, GFX10 Sopp 21, GFX11 Sopp 57, GFX12 Sopp 57;
    s_ttracedata [] [] Control {READS_M0} => GFX9 Sopp 22, GFX10 Sopp 22, GFX11 Sopp 58, GFX12 Sopp 58;
    s_ttracedata_imm [] [Hex] Control => GFX10 Sopp 40, GFX11 Sopp 59, GFX12 Sopp 59;
    s_icache_inv [] [] Control => GFX9 Sopp 19, GFX10 Sopp 19, GFX11 Sopp 60, GFX12 Sopp 60;
    s_barrier [] [] Control => GFX9 Sopp 10, GFX10 Sopp 10, GFX11 Sopp 61;
    s_set_gpr_idx_off [] [] Control => GFX9 Sopp 28;
    s_set_gpr_idx_mode [] [GprIndex] Control {READS_M0 WRITES_M0} => GFX9 Sopp 29;

    s_add_nc_u64 [U64] [U64 U64] Salu => GFX12 Sop2 83;
    s_sub_nc_u64 [U64] [U64 U64] Salu => GFX12 Sop2 84;
    s_mul_u64 [U64] [U64 U64] Salu => GFX12 Sop2 85;
    s_minimum_f32 [F32] [F32 F32] Salu => GFX12 Sop2 79;
    s_maximum_f32 [F32] [F32 F32] Salu => GFX12 Sop2 80;
    s_minimum_f16 [F16] [F16 F16] Salu => GFX12 Sop2 81;
    s_maximum_f16 [F16] [F16 F16] Salu => GFX12 Sop2 82;
    s_barrier_signal [] [U32] Control => GFX12 Sop1 78;
    s_barrier_init [] [U32] Control => GFX12 Sop1 81;
    s_barrier_join [] [U32] Control => GFX12 Sop1 82;
    s_sleep_var [] [U32] Control => GFX12 Sop1 88;
    s_barrier_signal_isfirst [] [U32] Control {WRITES_SCC} => GFX12 Sop1 79;
    s_alloc_vgpr [] [U32] Control {WRITES_SCC} => GFX12 Sop1 83;
    s_get_barrier_state [U32] [U32] Control => GFX12 Sop1 80;
    s_barrier_wait [] [Signed] Control => GFX12 Sopp 20;
    s_barrier_leave [] [] Control {WRITES_SCC} => GFX12 Sopp 21;
    s_wait_loadcnt [] [Hex] Control => GFX12 Sopp 64;
    s_wait_storecnt [] [Hex] Control => GFX12 Sopp 65;
    s_wait_samplecnt [] [Hex] Control => GFX12 Sopp 66;
    s_wait_bvhcnt [] [Hex] Control => GFX12 Sopp 67;
    s_wait_expcnt [] [Hex] Control => GFX12 Sopp 68;
    s_wait_dscnt [] [Hex] Control => GFX12 Sopp 70;
    s_wait_kmcnt [] [Hex] Control => GFX12 Sopp 71;
    s_wait_loadcnt_dscnt [] [Hex] Control => GFX12 Sopp 72;
    s_wait_storecnt_dscnt [] [Hex] Control => GFX12 Sopp 73;
}
