//! Buffers, LDS and caches.

use warpwave_amd_isa::Opcode as O;
use warpwave_ir::{RmwOp, Type};

use crate::intrinsics::row::{Behaviour, Buffer::*, Control::*, Early::*, Recipe::*, Row};

rows! {
    ROWS:
    "make.buffer.rsrc" "p8 = P i16 I i32" PURE Early(MakeResource);
    "make.buffer.rsrc" "p7 = P i16 I i32" PURE Early(MakeResource);
    "s.buffer.load" "T = R:resource i32:address i32#policy" PURE Buffer(ScalarLoad);
    "raw.buffer.load.lds" "R:resource p3:m0 i32#size i32:address i32:soffset i32#offset i32#policy"
        UPDATE Buffer(ToLds);
    "struct.buffer.load.lds" "R:resource p3:m0 i32#size i32:index i32:address i32:soffset i32#offset i32#policy"
        UPDATE Buffer(ToLds);
    "raw.tbuffer.load" "T = R:resource i32:address i32:soffset i32#format i32#policy" LOAD Buffer(LoadTyped);
    "raw.tbuffer.store" "T:data R:resource i32:address i32:soffset i32#format i32#policy" STORE Buffer(StoreTyped);
    "struct.tbuffer.load" "T = R:resource i32:index i32:address i32:soffset i32#format i32#policy"
        LOAD Buffer(LoadTyped);
    "struct.tbuffer.store" "T:data R:resource i32:index i32:address i32:soffset i32#format i32#policy"
        STORE Buffer(StoreTyped);
    "global.load.lds" "p1 p3:m0 i32#size i32#offset i32#policy" UPDATE GlobalToLds;
    "load.to.lds" "p1 p3:m0 i32#size i32#offset i32#policy" UPDATE GlobalToLds;
    "load.to.lds" "p7 p3:m0 i32#size i32#offset i32#policy" UPDATE Early(FatToLds);
    // A wait for all loads covers any mark.
    "asyncmark" "" ORDERED Control(Nothing);
    "wait.asyncmark" "i16#" ORDERED Control(AwaitLoads);

    "addrspacecast.nonnull" "P = Q" PURE Layout;
    "is.shared" "i1 = p0" PURE Layout;
    "is.private" "i1 = p0" PURE Layout;
    "groupstaticsize" "i32 =" BY_WAVE Layout;

    "flat.atomic.fmin.num" "f32 = p0 f32" UPDATE Early(Modify(RmwOp::FMin, O::flat_atomic_min_f32));
    "flat.atomic.fmax.num" "f32 = p0 f32" UPDATE Early(Modify(RmwOp::FMax, O::flat_atomic_max_f32));
    "global.atomic.fmin.num" "f32 = p1 f32" UPDATE Early(Modify(RmwOp::FMin, O::global_atomic_min_f32));
    "global.atomic.fmax.num" "f32 = p1 f32" UPDATE Early(Modify(RmwOp::FMax, O::global_atomic_max_f32));
    "ds.append" "i32 = p3:m0 i1#volatile" UPDATE Plain(O::ds_append);
    "ds.consume" "i32 = p3:m0 i1#volatile" UPDATE Plain(O::ds_consume);
    "ds.ordered.add" "i32 = p2:m0 i32 i32#ordering i32#scope i1#volatile i32#counter i1#release i1#done"
        UPDATE Control(OrderedCount { swaps: false });
    "ds.ordered.swap" "i32 = p2:m0 i32 i32#ordering i32#scope i1#volatile i32#counter i1#release i1#done"
        UPDATE Control(OrderedCount { swaps: true });
    "ds.gws.init" "i32 i32:m0" UPDATE Control(WaveSync(O::ds_gws_init));
    "ds.gws.barrier" "i32 i32:m0" UPDATE Control(WaveSync(O::ds_gws_barrier));
    "ds.gws.sema.br" "i32 i32:m0" UPDATE Control(WaveSync(O::ds_gws_sema_br));
    "ds.gws.sema.v" "i32:m0" UPDATE Control(WaveSync(O::ds_gws_sema_v));
    "ds.gws.sema.p" "i32:m0" UPDATE Control(WaveSync(O::ds_gws_sema_p));
    "ds.gws.sema.release.all" "i32:m0" UPDATE Control(WaveSync(O::ds_gws_sema_release_all));

    "buffer.wbinvl1" "" ORDERED Plain(O::buffer_wbinvl1);
    "buffer.wbinvl1.vol" "" ORDERED Plain(O::buffer_wbinvl1_vol);
    "s.dcache.inv" "" ORDERED Plain(O::s_dcache_inv);
    "s.dcache.inv.vol" "" ORDERED Plain(O::s_dcache_inv_vol);
    "s.dcache.wb" "" ORDERED Plain(O::s_dcache_wb);
    "s.dcache.wb.vol" "" ORDERED Plain(O::s_dcache_wb_vol);
}

/// Defines each access twice, with the two ways to say where it is after what the row gives of its signature.
macro_rules! buffers {
    ($($rows:tt)*) => {
        buffer_rows!(RAW " R:resource i32:address i32:soffset i32#policy" $($rows)*);
        buffer_rows!(STRUCTURED " R:resource i32:index i32:address i32:soffset i32#policy" $($rows)*);
    };
}

macro_rules! buffer_rows {
    ($table:ident $place:literal $($name:literal $signature:literal $behaviour:ident $access:expr;)*) => {
        pub(super) const $table: &[Row] = &[$(Row {
            name: $name,
            signature: concat!($signature, $place),
            behaviour: Behaviour::$behaviour,
            recipe: Buffer($access),
        }),*];
    };
}

buffers! {
    "buffer.load" "T =" LOAD Load;
    "buffer.load" "T i32 =" LOAD Load;
    "buffer.load.format" "T =" LOAD LoadFormat;
    "buffer.load.format" "A i32 =" LOAD LoadFormat;
    "atomic.buffer.load" "T =" UPDATE Load;
    "buffer.store" "T:data" STORE Store;
    "buffer.store.format" "T:data" STORE StoreFormat;
    "buffer.atomic.swap" "T = T:data" UPDATE Atomic(&[
        (Type::I32, O::buffer_atomic_swap_b32), (Type::F32, O::buffer_atomic_swap_b32),
        (Type::I64, O::buffer_atomic_swap_b64), (Type::F64, O::buffer_atomic_swap_b64),
    ]);
    "buffer.atomic.add" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_add_u32), (Type::I64, O::buffer_atomic_add_u64)]);
    "buffer.atomic.sub" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_sub_u32), (Type::I64, O::buffer_atomic_sub_u64)]);
    "buffer.atomic.smin" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_min_i32), (Type::I64, O::buffer_atomic_min_i64)]);
    "buffer.atomic.umin" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_min_u32), (Type::I64, O::buffer_atomic_min_u64)]);
    "buffer.atomic.smax" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_max_i32), (Type::I64, O::buffer_atomic_max_i64)]);
    "buffer.atomic.umax" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_max_u32), (Type::I64, O::buffer_atomic_max_u64)]);
    "buffer.atomic.and" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_and_b32), (Type::I64, O::buffer_atomic_and_b64)]);
    "buffer.atomic.or" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_or_b32), (Type::I64, O::buffer_atomic_or_b64)]);
    "buffer.atomic.xor" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_xor_b32), (Type::I64, O::buffer_atomic_xor_b64)]);
    "buffer.atomic.inc" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_inc_u32), (Type::I64, O::buffer_atomic_inc_u64)]);
    "buffer.atomic.dec" "T = T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_dec_u32), (Type::I64, O::buffer_atomic_dec_u64)]);
    "buffer.atomic.sub.clamp.u32" "T = T:data" UPDATE Atomic(&[(Type::I32, O::buffer_atomic_csub_u32)]);
    "buffer.atomic.cond.sub.u32" "T = T:data" UPDATE Atomic(&[(Type::I32, O::buffer_atomic_cond_sub_u32)]);
    "buffer.atomic.cmpswap" "T = T:data T:data" UPDATE
        Atomic(&[(Type::I32, O::buffer_atomic_cmpswap_b32), (Type::I64, O::buffer_atomic_cmpswap_b64)]);
    "buffer.atomic.fadd" "T = T:data" UPDATE Atomic(&[
        (Type::F32, O::buffer_atomic_add_f32), (Type::F64, O::buffer_atomic_add_f64),
        (Type::F16X2, O::buffer_atomic_pk_add_f16), (Type::BF16X2, O::buffer_atomic_pk_add_bf16),
    ]);
    "buffer.atomic.fmin" "T = T:data" UPDATE
        Atomic(&[(Type::F32, O::buffer_atomic_min_f32), (Type::F64, O::buffer_atomic_min_f64)]);
    "buffer.atomic.fmax" "T = T:data" UPDATE
        Atomic(&[(Type::F32, O::buffer_atomic_max_f32), (Type::F64, O::buffer_atomic_max_f64)]);
}
