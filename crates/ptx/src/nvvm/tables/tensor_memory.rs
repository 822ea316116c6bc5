//! The `tcgen05` instructions, which work on tensor memory: address space 6.

use super::{BARRIER, Family, Row};

pub const FAMILIES: &[Family] = &[(BARRIER, MANAGEMENT), (BARRIER, TRANSFERS), (BARRIER, PRODUCTS)];

const TCGEN05: &str = "100f,110f:8.6";

const MANAGEMENT: &[Row] = &[
    ["tcgen05.alloc<space:/p0|.shared=.shared::cta/p3>.<group>", "<space.1> i32", "tcgen05.alloc.<group>.sync.aligned<space>.b32", TCGEN05],
    ["tcgen05.dealloc.<group>", "p6 i32", "tcgen05.dealloc.<group>.sync.aligned.b32 $0, $1", TCGEN05],
    ["tcgen05.relinq.alloc.permit.<group>", "", "tcgen05.relinquish_alloc_permit.<group>.sync.aligned", TCGEN05],
    ["tcgen05.commit<all:|.mc=.multicast::cluster/i16><shared>.<group>", "<shared.1> <all.1>",
        "tcgen05.commit.<group>.mbarrier::arrive::one.shared::cluster<all>.b64", TCGEN05],
    ["tcgen05.wait.<op:ld|st>", "", "tcgen05.wait::<op>.sync.aligned", TCGEN05],
    ["tcgen05.fence.<when:before|after>.thread.sync", "", "tcgen05.fence::<when>_thread_sync", TCGEN05],
];

const TRANSFERS: &[Row] = &[
    ["tcgen05.ld.<shape:16x64b|32x32b>.<repeat>", "<repeat.1> = p6 i1#",
        "tcgen05.ld.sync.aligned.<shape>.<repeat>(2?|.pack::16b).b32 {$0}, [$1]", TCGEN05],
    ["tcgen05.ld.16x128b.<repeat:repeat2>", "<repeat.1> = p6 i1#", "tcgen05.ld.sync.aligned.16x128b.<repeat>(2?|.pack::16b).b32 {$0}, [$1]", TCGEN05],
    ["tcgen05.ld.16x256b.<repeat:repeat4>", "<repeat.1> = p6 i1#", "tcgen05.ld.sync.aligned.16x256b.<repeat>(2?|.pack::16b).b32 {$0}, [$1]", TCGEN05],
    ["tcgen05.ld.16x32bx2.<repeat>", "<repeat.1> = p6 i64# i1#",
        "tcgen05.ld.sync.aligned.16x32bx2.<repeat>(3?|.pack::16b).b32 {$0}, [$1], $2", TCGEN05],
    ["tcgen05.st.<shape:16x64b|32x32b>.<repeat>", "p6 <repeat.1> i1#",
        "tcgen05.st.sync.aligned.<shape>.<repeat>(2?|.unpack::16b).b32 [$0], {$1}", TCGEN05],
    ["tcgen05.st.16x128b.<repeat:repeat2>", "p6 <repeat.1> i1#", "tcgen05.st.sync.aligned.16x128b.<repeat>(2?|.unpack::16b).b32 [$0], {$1}", TCGEN05],
    ["tcgen05.st.16x256b.<repeat:repeat4>", "p6 <repeat.1> i1#", "tcgen05.st.sync.aligned.16x256b.<repeat>(2?|.unpack::16b).b32 [$0], {$1}", TCGEN05],
    ["tcgen05.st.16x32bx2.<repeat>", "p6 i64# <repeat.1> i1#",
        "tcgen05.st.sync.aligned.16x32bx2.<repeat>(3?|.unpack::16b).b32 [$0], $1, {$2}", TCGEN05],
    ["tcgen05.cp.<shape:128x256b|4x256b|128x128b|32x128b_warpx4=32x128b.warpx4|64x128b_warpx2_01_23=64x128b.warpx2::01_23|\
      64x128b_warpx2_02_13=64x128b.warpx2::02_13><format:|.b4x16_p64=.b8x16.b4x16_p64|.b6x16_p32=.b8x16.b6x16_p32>.<group>",
        "p6 i64", "tcgen05.cp.<group>.<shape><format>", TCGEN05],
    ["tcgen05.shift.down.<group>", "p6", "tcgen05.shift.<group>.down", "100a,101a,103a,110a:8.6"],
];

/// The rows for products whose A comes from `$source`, with or without a mask of output lanes. Only an A in tensor
/// memory can be shifted, which leaves fewer uses of the collector.
macro_rules! product {
    (whole, $source:literal, $shift:literal) => {
        [concat!("tcgen05.mma<sparse>.<a:", $source, "><scale><shift:", $shift, ">"),
            "p6 <a.1> i64 i32 i1 <sparse.1> <scale.1> i32#0..<scale.2> i32#1..2 i32#0..<shift.1>",
            "tcgen05.mma<sparse>.cta_group::$8.kind::(7?f16|tf32|f8f6f4|i8@100a,101a,110a@)\
             .collector::a::(9?discard|lastuse|fill|use)<shift> [$0], <a.2>, $2<sparse.2>, $3, $4<scale.3>", TCGEN05]
    };
    (masked, $source:literal, $shift:literal) => {
        [concat!("tcgen05.mma<sparse>.<a:", $source, "><scale>.disable_output_lane.cg<group:1/v4i32|2/v8i32><shift:", $shift, ">"),
            "p6 <a.1> i64 i32 i1 <sparse.1> <scale.1> <group.1> i32#0..<scale.2> i32#0..<shift.1>",
            "tcgen05.mma<sparse>.cta_group::<group>.kind::(8?f16|tf32|f8f6f4|i8@100a,101a,110a@)<shift>\
             .collector::a::(9?discard|lastuse|fill|use) [$0], <a.2>, $2<sparse.2>, $3, {$7}, $4<scale.3>", TCGEN05]
    };
}

/// Operands that a form lacks are empty lists, so that the others keep their numbers.
const PRODUCTS: &[Row] = &[
    product!(whole, "source", "/3"),
    product!(whole, "tensor/p6/[$1]", ".ashift/1"),
    product!(masked, "source", "/3"),
    product!(masked, "tensor/p6/[$1]", ".ashift/1"),
    ["tcgen05.mma<sparse>.<a:source>.<kind:mxf8f6f4.block_scale|mxf8f6f4.block_scale.block32|mxf4.block_scale|\
      mxf4.block_scale.block32|mxf4nvf4.block_scale.block16|mxf4nvf4.block_scale.block32>",
        "p6 <a.1> i64 i32 i1 <sparse.1> p6 p6 i32#1..2 i32#0..3",
        "tcgen05.mma<sparse>.cta_group::$8.kind::<kind>.collector::a::(9?discard|lastuse|fill|use) \
         [$0], <a.2>, $2<sparse.2>, $3, [$6], [$7], $4", "100f,110f:8.8"],
    ["tcgen05.mma.ws<sparse>.<a:source><mask:/i64*0|.zero_col_mask/i64/, $6>", "p6 <a.1> i64 i32 i1 <sparse.1> <mask.1> i32#0..3 i32#0..3 i32#0..3",
        "tcgen05.mma.ws<sparse>.cta_group::1.kind::(7?f16|tf32|f8f6f4|i8@100a,101a,110a@)\
         .collector::b$8::(9?discard|lastuse|fill|use) [$0], <a.2>, $2<sparse.2>, $3, $4<mask.2>", TCGEN05],
];
