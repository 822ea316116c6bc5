//! What only gfx950 has, but for matrix products.

use warpwave_amd_isa::Opcode as O;

use crate::intrinsics::Recipe::{Plain, SwapLanes};

rows! {
    ROWS:
    "ashr.pk.i8.i32" "i16 = i32 i32 i32" PURE Plain(O::v_ashr_pk_i8_i32);
    "ashr.pk.u8.i32" "i16 = i32 i32 i32" PURE Plain(O::v_ashr_pk_u8_i32);
    "bitop3" "i16 = i16 i16 i16 i32#offset" PURE Plain(O::v_bitop3_b16);
    "bitop3" "i32 = i32 i32 i32 i32#offset" PURE Plain(O::v_bitop3_b32);
    "prng.b32" "i32 = i32" PURE Plain(O::v_prng_b32);
    "fdot2c.f32.bf16" "f32 = v2bf16 v2bf16 f32:tied i1#x" PURE Plain(O::v_dot2acc_f32_bf16);
    "permlane16.swap" "i32 i32 = i32:tied i32 i1#sel0 i1#sel1" EXCHANGE SwapLanes(O::v_permlane16_swap_b32);
    "permlane32.swap" "i32 i32 = i32:tied i32 i1#sel0 i1#sel1" EXCHANGE SwapLanes(O::v_permlane32_swap_b32);

    "ds.read.tr4.b64" "v2i32 = p3:address" JOINT_LOAD Plain(O::ds_read_b64_tr_b4);
    "ds.read.tr6.b96" "v3i32 = p3:address" JOINT_LOAD Plain(O::ds_read_b96_tr_b6);
    "ds.read.tr8.b64" "v2i32 = p3:address" JOINT_LOAD Plain(O::ds_read_b64_tr_b8);
    "ds.read.tr16.b64" "v4i16 = p3:address" JOINT_LOAD Plain(O::ds_read_b64_tr_b16);
    "ds.read.tr16.b64" "v4f16 = p3:address" JOINT_LOAD Plain(O::ds_read_b64_tr_b16);
    "ds.read.tr16.b64" "v4bf16 = p3:address" JOINT_LOAD Plain(O::ds_read_b64_tr_b16);

    "cvt.sr.f16.f32" "v2f16 = v2f16:tied f32 i32 i1#sel3" PURE Plain(O::v_cvt_sr_f16_f32);
    "cvt.sr.bf16.f32" "v2bf16 = v2bf16:tied f32 i32 i1#sel3" PURE Plain(O::v_cvt_sr_bf16_f32);
    "cvt.scalef32.pk.fp8.f32" "v2i16 = v2i16:tied f32 f32 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_fp8_f32);
    "cvt.scalef32.pk.bf8.f32" "v2i16 = v2i16:tied f32 f32 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_bf8_f32);
    "cvt.scalef32.sr.fp8.f32" "i32 = i32:tied f32 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_fp8_f32);
    "cvt.scalef32.sr.bf8.f32" "i32 = i32:tied f32 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_bf8_f32);
    "cvt.scalef32.pk.f32.fp8" "v2f32 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_f32_fp8);
    "cvt.scalef32.pk.f32.bf8" "v2f32 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_f32_bf8);
    "cvt.scalef32.f32.fp8" "f32 = i32 f32 i32#sel0" PURE Plain(O::v_cvt_scalef32_f32_fp8);
    "cvt.scalef32.f32.bf8" "f32 = i32 f32 i32#sel0" PURE Plain(O::v_cvt_scalef32_f32_bf8);
    "cvt.scalef32.pk.fp4.f32" "i32 = i32:tied f32 f32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_pk_fp4_f32);
    "cvt.scalef32.sr.pk.fp4.f32" "i32 = i32:tied v2f32 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_pk_fp4_f32);
    "cvt.scalef32.pk.f32.fp4" "v2f32 = i32 f32 i32#sel0" PURE Plain(O::v_cvt_scalef32_pk_f32_fp4);
    "cvt.scalef32.pk.fp8.f16" "v2i16 = v2i16:tied v2f16 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_fp8_f16);
    "cvt.scalef32.pk.bf8.f16" "v2i16 = v2i16:tied v2f16 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_bf8_f16);
    "cvt.scalef32.sr.fp8.f16" "i32 = i32:tied f16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_fp8_f16);
    "cvt.scalef32.sr.bf8.f16" "i32 = i32:tied f16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_bf8_f16);
    "cvt.scalef32.pk.fp8.bf16" "v2i16 = v2i16:tied v2bf16 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_fp8_bf16);
    "cvt.scalef32.pk.bf8.bf16" "v2i16 = v2i16:tied v2bf16 f32 i1#sel3" PURE Plain(O::v_cvt_scalef32_pk_bf8_bf16);
    "cvt.scalef32.sr.fp8.bf16" "i32 = i32:tied bf16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_fp8_bf16);
    "cvt.scalef32.sr.bf8.bf16" "i32 = i32:tied bf16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_bf8_bf16);
    "cvt.scalef32.pk.f16.fp8" "v2f16 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_f16_fp8);
    "cvt.scalef32.pk.f16.bf8" "v2f16 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_f16_bf8);
    "cvt.scalef32.f16.fp8" "v2f16 = v2f16:tied i32 f32 i32#sel0 i1#sel3" PURE Plain(O::v_cvt_scalef32_f16_fp8);
    "cvt.scalef32.f16.bf8" "v2f16 = v2f16:tied i32 f32 i32#sel0 i1#sel3" PURE Plain(O::v_cvt_scalef32_f16_bf8);
    "cvt.scalef32.pk.fp4.f16" "i32 = i32:tied v2f16 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_pk_fp4_f16);
    "cvt.scalef32.pk.fp4.bf16" "i32 = i32:tied v2bf16 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_pk_fp4_bf16);
    "cvt.scalef32.sr.pk.fp4.f16" "i32 = i32:tied v2f16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_pk_fp4_f16);
    "cvt.scalef32.sr.pk.fp4.bf16" "i32 = i32:tied v2bf16 i32 f32 i32#sel2" PURE Plain(O::v_cvt_scalef32_sr_pk_fp4_bf16);
    "cvt.scalef32.pk.f16.fp4" "v2f16 = i32 f32 i32#sel0" PURE Plain(O::v_cvt_scalef32_pk_f16_fp4);
    "cvt.scalef32.pk.bf16.fp4" "v2bf16 = i32 f32 i32#sel0" PURE Plain(O::v_cvt_scalef32_pk_bf16_fp4);
    "cvt.scalef32.2xpk16.fp6.f32" "v6i32 = v16f32 v16f32 f32" PURE Plain(O::v_cvt_scalef32_2xpk16_fp6_f32);
    "cvt.scalef32.2xpk16.bf6.f32" "v6i32 = v16f32 v16f32 f32" PURE Plain(O::v_cvt_scalef32_2xpk16_bf6_f32);
    "cvt.scalef32.sr.pk32.fp6.f32" "v6i32 = v32f32 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_fp6_f32);
    "cvt.scalef32.sr.pk32.bf6.f32" "v6i32 = v32f32 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_bf6_f32);
    "cvt.scalef32.pk32.f32.fp6" "v32f32 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_f32_fp6);
    "cvt.scalef32.pk32.f32.bf6" "v32f32 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_f32_bf6);
    "cvt.scalef32.pk32.fp6.f16" "v6i32 = v32f16 f32" PURE Plain(O::v_cvt_scalef32_pk32_fp6_f16);
    "cvt.scalef32.pk32.fp6.bf16" "v6i32 = v32bf16 f32" PURE Plain(O::v_cvt_scalef32_pk32_fp6_bf16);
    "cvt.scalef32.pk32.bf6.f16" "v6i32 = v32f16 f32" PURE Plain(O::v_cvt_scalef32_pk32_bf6_f16);
    "cvt.scalef32.pk32.bf6.bf16" "v6i32 = v32bf16 f32" PURE Plain(O::v_cvt_scalef32_pk32_bf6_bf16);
    "cvt.scalef32.sr.pk32.fp6.f16" "v6i32 = v32f16 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_fp6_f16);
    "cvt.scalef32.sr.pk32.fp6.bf16" "v6i32 = v32bf16 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_fp6_bf16);
    "cvt.scalef32.sr.pk32.bf6.f16" "v6i32 = v32f16 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_bf6_f16);
    "cvt.scalef32.sr.pk32.bf6.bf16" "v6i32 = v32bf16 i32 f32" PURE Plain(O::v_cvt_scalef32_sr_pk32_bf6_bf16);
    "cvt.scalef32.pk32.f16.fp6" "v32f16 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_f16_fp6);
    "cvt.scalef32.pk32.bf16.fp6" "v32bf16 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_bf16_fp6);
    "cvt.scalef32.pk32.f16.bf6" "v32f16 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_f16_bf6);
    "cvt.scalef32.pk32.bf16.bf6" "v32bf16 = v6i32 f32" PURE Plain(O::v_cvt_scalef32_pk32_bf16_bf6);
    "cvt.scalef32.pk.bf16.fp8" "v2bf16 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_bf16_fp8);
    "cvt.scalef32.pk.bf16.bf8" "v2bf16 = i32 f32 i1#sel0" PURE Plain(O::v_cvt_scalef32_pk_bf16_bf8);
}
