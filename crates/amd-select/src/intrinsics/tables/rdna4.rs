//! What came with gfx12. The sizes of a matrix product's operands depend on that of the wave.

use warpwave_amd_isa::Opcode as O;

use crate::intrinsics::row::{Rdna4::*, Recipe::*};

rows! {
    ROWS:
    "s.barrier.signal" "i32#" ORDERED Rdna4(HalfBarrier, O::s_barrier_signal);
    "s.barrier.wait" "i16#" ORDERED Rdna4(HalfBarrier, O::s_barrier_wait);
    "s.barrier.signal.isfirst" "i1 = i32#" IN_PLACE Rdna4(SignalFirst, O::s_barrier_signal_isfirst);
    "s.get.barrier.state" "i32 = i32" IN_PLACE Rdna4(BarrierState, O::s_get_barrier_state);
    "s.wait.loadcnt" "i16#" ORDERED Plain(O::s_wait_loadcnt);
    "s.wait.storecnt" "i16#" ORDERED Plain(O::s_wait_storecnt);
    "s.wait.samplecnt" "i16#" ORDERED Plain(O::s_wait_samplecnt);
    "s.wait.bvhcnt" "i16#" ORDERED Plain(O::s_wait_bvhcnt);
    "s.wait.expcnt" "i16#" ORDERED Plain(O::s_wait_expcnt);
    "s.wait.dscnt" "i16#" ORDERED Plain(O::s_wait_dscnt);
    "s.wait.kmcnt" "i16#" ORDERED Plain(O::s_wait_kmcnt);
    "s.sleep.var" "i32" ORDERED Plain(O::s_sleep_var);
    "wave.id" "i32 =" BY_WAVE Rdna4(WaveId, O::s_bfe_u32);

    "permlane16.var" "i32 = i32:tied i32 i32 i1#sel0 i1#sel1" EXCHANGE Plain(O::v_permlane16_var_b32);
    "permlanex16.var" "i32 = i32:tied i32 i32 i1#sel0 i1#sel1" EXCHANGE Plain(O::v_permlanex16_var_b32);
    "ds.bpermute.fi.b32" "i32 = i32:address i32" EXCHANGE Plain(O::ds_bpermute_fi_b32);
    "global.load.tr.b64" "T = p1" UPDATE Rdna4(Access, O::global_load_tr_b64);
    "global.load.tr.b128" "T = p1" UPDATE Rdna4(Access, O::global_load_tr_b128);
    "global.atomic.ordered.add.b64" "i64 = p1 i64:data" UPDATE Rdna4(Access, O::global_atomic_ordered_add_b64);
    "s.prefetch.data" "P i32" ORDERED Rdna4(Prefetch, O::s_prefetch_data);
    "s.buffer.prefetch.data" "p8 i32#offset i32" ORDERED Rdna4(Prefetch, O::s_buffer_prefetch_data);

    "dot4.f32.fp8.fp8" "f32 = i32 i32 f32" PURE Plain(O::v_dot4_f32_fp8_fp8);
    "dot4.f32.fp8.bf8" "f32 = i32 i32 f32" PURE Plain(O::v_dot4_f32_fp8_bf8);
    "dot4.f32.bf8.fp8" "f32 = i32 i32 f32" PURE Plain(O::v_dot4_f32_bf8_fp8);
    "dot4.f32.bf8.bf8" "f32 = i32 i32 f32" PURE Plain(O::v_dot4_f32_bf8_bf8);

    "wmma.f32.16x16x16.f16" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_f16_compact);
    "wmma.f32.16x16x16.bf16" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_bf16_compact);
    "wmma.f16.16x16x16.f16" "T = U U T:sum i1#sel2" EXCHANGE Matrix(O::v_wmma_f16_16x16x16_f16_compact);
    "wmma.bf16.16x16x16.bf16" "T = U U T:sum i1#sel2" EXCHANGE Matrix(O::v_wmma_bf16_16x16x16_bf16_compact);
    "wmma.i32.16x16x16.iu8" "T = i1#sign0 U i1#sign1 U T:sum i1#clamp"
        EXCHANGE Matrix(O::v_wmma_i32_16x16x16_iu8_compact);
    "wmma.i32.16x16x16.iu4" "T = i1#sign0 U i1#sign1 U T:sum i1#clamp"
        EXCHANGE Matrix(O::v_wmma_i32_16x16x16_iu4_compact);
    "wmma.i32.16x16x32.iu4" "T = i1#sign0 U i1#sign1 U T:sum i1#clamp" EXCHANGE Matrix(O::v_wmma_i32_16x16x32_iu4);
    "wmma.f32.16x16x16.fp8.fp8" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_fp8_fp8);
    "wmma.f32.16x16x16.fp8.bf8" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_fp8_bf8);
    "wmma.f32.16x16x16.bf8.fp8" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_bf8_fp8);
    "wmma.f32.16x16x16.bf8.bf8" "T = U U T:sum" EXCHANGE Matrix(O::v_wmma_f32_16x16x16_bf8_bf8);
    "swmmac.f32.16x16x32.f16" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_f16);
    "swmmac.f32.16x16x32.bf16" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_bf16);
    "swmmac.f16.16x16x32.f16" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f16_16x16x32_f16);
    "swmmac.bf16.16x16x32.bf16" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_bf16_16x16x32_bf16);
    "swmmac.f32.16x16x32.fp8.fp8" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_fp8_fp8);
    "swmmac.f32.16x16x32.fp8.bf8" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_fp8_bf8);
    "swmmac.f32.16x16x32.bf8.fp8" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_bf8_fp8);
    "swmmac.f32.16x16x32.bf8.bf8" "T = U V T:tied J" EXCHANGE Matrix(O::v_swmmac_f32_16x16x32_bf8_bf8);
    "swmmac.i32.16x16x32.iu8" "T = i1#sign0 U i1#sign1 V T:tied J i1#clamp"
        EXCHANGE Matrix(O::v_swmmac_i32_16x16x32_iu8);
    "swmmac.i32.16x16x32.iu4" "T = i1#sign0 U i1#sign1 V T:tied J i1#clamp"
        EXCHANGE Matrix(O::v_swmmac_i32_16x16x32_iu4);
    "swmmac.i32.16x16x64.iu4" "T = i1#sign0 U i1#sign1 V T:tied J i1#clamp"
        EXCHANGE Matrix(O::v_swmmac_i32_16x16x64_iu4);
}
