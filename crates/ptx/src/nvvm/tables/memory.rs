//! Loads, atomics, fences, cache hints, asynchronous copies and their barriers.

use warpwave_ir::Effects;

use super::{BARRIER, Family, ORDERED, PURE, Row};

pub const FAMILIES: &[Family] = &[
    (PURE, QUERIES), (Effects::READ, UNIFORM_LOADS), (ORDERED, ATOMICS), (ORDERED, FENCES), (ORDERED, CACHE),
    (ORDERED, COPIES), (BARRIER, BULK_COPIES), (BARRIER, TENSOR_COPIES), (ORDERED, TENSOR_MAPS), (BARRIER, MBARRIERS),
];

const QUERIES: &[Row] = &[
    ["isspacep.<space:global|shared|local|const|shared.cluster=shared::cluster@90:7.8>", "i1 = p0", "isspacep.<space> $0, $1", ""],
    ["mbarrier.pending.count", "i32 = i64", "mbarrier.pending_count.b64", "80:7.0"],
];

const UNIFORM_LOADS: &[Row] = &[
    ["ldu.global.i <space:p0|p1> <type:i8=b8|v2i8=b16|i16=b16|i32=b32|v4i8=b32|v2i16=b32|i64=b64>",
        "<type.0> = <space> i32", "ldu.global.<type> $0, [$1]", ""],
    ["ldu.global.f <space:p0|p1> <type:f16=b16|bf16=b16|f32=b32|v2f16=b32|v2bf16=b32|f64=b64>",
        "<type.0> = <space> i32", "ldu.global.<type> $0, [$1]", ""],
    ["ldu.global.i <space:p0|p1> <type:v2i32=v2.b32|v4i16=v2.b32|v4i32=v4.b32|v8i16=v4.b32|v2i64=v2.b64>",
        "<type.0> = <space> i32", "ldu.global.<type> {$0}, [$1]", ""],
    ["ldu.global.f <space:p0|p1> <type:v2f32=v2.b32|v4f16=v2.b32|v4bf16=v2.b32|v4f32=v4.b32|v8f16=v4.b32|v8bf16=v4.b32|v2f64=v2.b64>",
        "<type.0> = <space> i32", "ldu.global.<type> {$0}, [$1]", ""],
    ["ldu.global.p <space:p0|p1> <type:p0|p1|p3|p4|p5>", "<type> = <space> i32", "ldu.global$u0 $0, [$1]", ""],
];

const ATOMICS: &[Row] = &[
    ["atomic.add.gen.i.<scope> <space> <type:i32=s32|i64=u64>", "<type> = <space.0> <type>", "atom.<scope><space>.add.<type>", "60:5.0"],
    ["atomic.add.gen.f.<scope> <space> <type:f32|f64>", "<type> = <space.0> <type>", "atom.<scope><space>.add.<type>", "60:5.0"],
    ["atomic.<op:min=min.s|max=max.s|and=and.b|or=or.b|xor=xor.b|exch=exch.b>.gen.i.<scope> <space> i<bits:32|64>",
        "i<bits> = <space.0> i<bits>", "atom.<scope><space>.<op><bits>", "60:5.0"],
    ["atomic.<op:inc|dec>.gen.i.<scope> <space>", "i32 = <space.0> i32", "atom.<scope><space>.<op>.u32", "60:5.0"],
    ["atomic.cas.gen.i.<scope> <space> i<bits:16@70:6.3|32|64>", "i<bits> = <space.0> i<bits> i<bits>",
        "atom.<scope><space>.cas.b<bits>", "60:5.0"],
];

const FENCES: &[Row] = &[
    ["membar.<level:cta|gl|sys>", "", "membar.<level>", ""],
    ["fence.<kind:sc@:7.8|mbarrier_init.release@:8.0>.cluster", "", "fence.<kind>.cluster", "90"],
    ["fence.proxy.alias", "", "fence.proxy.alias", "70:7.5"],
    ["fence.proxy.async<space:|.global|.shared_cta=.shared::cta|.shared_cluster=.shared::cluster>", "",
        "fence.proxy.async<space>", "90:8.0"],
    ["fence<proxy:|.proxy.async_generic=.proxy.async::generic>.<order:acquire.sync_restrict.space.cluster/acquire/cluster|\
      release.sync_restrict.space.cta/release/cta>.scope.cluster", "",
        "fence<proxy>.<order.1>.sync_restrict::shared::<order.2>.cluster", "90:8.6"],
    ["fence.proxy.tensormap_generic.<order:release|acquire/p0 i32#128..128>.<scope:cta|cluster|gpu|sys>", "<order.1>",
        "fence.proxy.tensormap::generic.<order>.<scope>", "90:8.3"],
];

const CACHE: &[Row] = &[
    ["prefetch<space:/p0|.global/p1|.local/p5>.<level:L1|L2>", "<space.1>", "prefetch<space>.<level>", ""],
    ["prefetch.global.L2.evict.<when:last|normal>", "p1", "prefetch.global.L2::evict_<when>", "80:7.4"],
    ["prefetch.tensormap <space:p0=|p4=.const|p101=.param>", "<space.0>", "prefetch<space>.tensormap", "90:8.0"],
    ["prefetchu.L1", "p0", "prefetchu.L1", ""],
    ["applypriority<space:/p0|.global/p1>.L2.evict.normal", "<space.1> i64#128..128", "applypriority<space>.L2::evict_normal", "80:7.4"],
    ["discard<space:/p0|.global/p1>.L2", "<space.1> i64#128..128", "discard<space>.L2", "80:7.4"],
];

const COPIES: &[Row] = &[
    ["cp.async.<form:ca.shared.global.4/ca/4|ca.shared.global.8/ca/8|ca.shared.global.16/ca/16|cg.shared.global.16/cg/16>\
      <size:|.s/i32/, $2>", "p3 p1 <size.1>", "cp.async.<form.1>.shared.global [$0], [$1], <form.2><size.2>", "80:7.0"],
    ["cp.async.<op:commit.group=commit_group|wait.group=wait_group/i32#|wait.all=wait_all>", "<op.1>", "cp.async.<op>", "80:7.0"],
    ["cp.async.mbarrier.arrive<noinc:|.noinc><shared>", "<shared.1>", "cp.async.mbarrier.arrive<noinc><shared>.b64", "80:7.0"],
    ["st.bulk<space:/p0|.shared.cta=.shared::cta/p3>", "<space.1> i64 i64#0..0", "st.bulk<space>", "100:8.6"],
];

const BULK_COPIES: &[Row] = &[
    ["cp.async.bulk.commit.group", "", "cp.async.bulk.commit_group", "90:8.0"],
    ["cp.async.bulk.wait.group<read:|.read>", "i32#", "cp.async.bulk.wait_group<read>", "90:8.0"],
    ["cp.async.bulk.global.to.shared.cluster", "p7 p3 p1 i32 i16 i64 i1# i1#",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes(6?|.multicast::cluster)(7?|.L2::cache_hint) \
         [$0], [$2], $3, [$1](6?|, $4)(7?|, $5)", "90:8.0"],
    ["cp.async.bulk.global.to.shared.cta", "p3 p3 p1 i32 i64 i1#",
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes(5?|.L2::cache_hint) [$0], [$2], $3, [$1](5?|, $4)", "90:8.6"],
    ["cp.async.bulk.shared.cta.to.cluster", "p7 p3 p3 i32",
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [$0], [$2], $3, [$1]", "90:8.0"],
    ["cp.async.bulk.shared.cta.to.global<mask:|.bytemask=.cp_mask/i16/, $5@100:8.6>", "p1 p3 i32 i64 i1# <mask.1>",
        "cp.async.bulk.global.shared::cta.bulk_group(4?|.L2::cache_hint)<mask> [$0], [$1], $2(4?|, $3)<mask.2>", "90:8.0"],
    ["cp.async.bulk.prefetch.L2", "p1 i32 i64 i1#", "cp.async.bulk.prefetch.L2.global(3?|.L2::cache_hint) [$0], $1(3?|, $2)", "90:8.0"],
];

/// A row for copies from a tensor. A mode gives the rank, how many coordinates and offsets there are, and the text
/// before and after the offsets. `$newer` is what gathers and wide columns need.
macro_rules! from_tensor {
    ($name:literal, $newer:literal, $($column:literal),*) => {
        [concat!($name, ".<mode:\
            tile.1d=tile/1d/1/0|tile.2d=tile/2d/2/0|tile.3d=tile/3d/3/0|tile.4d=tile/4d/4/0|tile.5d=tile/5d/5/0|\
            tile.gather4.2d=tile::gather4/2d/5/0@", $newer, "|\
            im2col.3d=im2col/3d/3/1/, {/}|im2col.4d=im2col/4d/4/2/, {/}|im2col.5d=im2col/5d/5/3/, {/}|\
            im2col.w.3d=im2col::w/3d/3/2/, {/}@", $newer, "|\
            im2col.w.4d=im2col::w/4d/4/2/, {/}@", $newer, "|\
            im2col.w.5d=im2col::w/5d/5/2/, {/}@", $newer, "|\
            im2col.w.128.3d=im2col::w::128/3d/3/2/, {/}@100f,110f:8.6|\
            im2col.w.128.4d=im2col::w::128/4d/4/2/, {/}@100f,110f:8.6|\
            im2col.w.128.5d=im2col::w::128/5d/5/2/, {/}@100f,110f:8.6>"), $($column),*]
    };
}

const TENSOR_COPIES: &[Row] = &[
    from_tensor!("cp.async.bulk.tensor.g2s", "100f,110f:8.6", "p7 p3 p0 i32*<mode.2> i16*<mode.3> i16 i64 i1# i1# i32#0..2",
        "cp.async.bulk.tensor.<mode.1>.shared::cluster.global.<mode>.mbarrier::complete_tx::bytes(7?|.multicast::cluster)\
         (8?|.L2::cache_hint)(9?|.cta_group::1@100f,110f:8.6@|.cta_group::2@100f,110f:8.6@) \
         [$0], [$2, {$3}], [$1]<mode.4>$4<mode.5>(7?|, $5)(8?|, $6)", "90:8.0"),
    from_tensor!("cp.async.bulk.tensor.g2s.cta", "100:8.6", "p3 p3 p0 i32*<mode.2> i16*<mode.3> i64 i1#",
        "cp.async.bulk.tensor.<mode.1>.shared::cta.global.<mode>.mbarrier::complete_tx::bytes(6?|.L2::cache_hint) \
         [$0], [$2, {$3}], [$1]<mode.4>$4<mode.5>(6?|, $5)", "90:8.6"),
    from_tensor!("cp.async.bulk.tensor.prefetch", "100f,110f:8.6", "p0 i32*<mode.2> i16*<mode.3> i64 i1#",
        "cp.async.bulk.prefetch.tensor.<mode.1>.L2.global.<mode>(4?|.L2::cache_hint) \
         [$0, {$1}]<mode.4>$2<mode.5>(4?|, $3)", "90:8.0"),
    ["cp.async.bulk.tensor.s2g.<mode:store>d", "p3 p0 i32*<mode.1> i64 i1#",
        "cp.async.bulk.tensor.<mode.1>d.global.shared::cta.<mode>.bulk_group(4?|.L2::cache_hint) [$1, {$2}], [$0](4?|, $3)", "90:8.0"],
    ["cp.async.bulk.tensor.s2g.tile.scatter4.2d", "p3 p0 i32*5 i64 i1#",
        "cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group(4?|.L2::cache_hint) [$1, {$2}], [$0](4?|, $3)",
        "100f,110f:8.6"],
    ["cp.async.bulk.tensor.reduce.<op:add|min|max|inc|dec|and|or|xor>.<mode:store>d", "p3 p0 i32*<mode.1> i64 i1#",
        "cp.reduce.async.bulk.tensor.<mode.1>d.global.shared::cta.<op>.<mode>.bulk_group(4?|.L2::cache_hint) \
         [$1, {$2}], [$0](4?|, $3)", "90:8.0"],
];

const TENSOR_MAP: &str = "90a,100f,110f,120f:8.3";

const TENSOR_MAPS: &[Row] = &[
    ["tensormap.replace.<field:global.address=global_address/64/i64|rank/32/i32|\
      box.dim=box_dim/32/i32#0..4 i32|global.dim=global_dim/32/i32#0..4 i32|\
      global.stride=global_stride/64/i32#0..4 i64|element.stride=element_stride/32/i32#0..4 i32|\
      interleave.layout=interleave_layout/32/i32#0..2|\
      swizzle.atomicity=swizzle_atomicity/32/i32#0..3@100f,110f,120f:8.7|fill.mode=fill_mode/32/i32#0..1> <space:map>",
        "<space.0> <field.2>", "tensormap.replace.tile.<field>.<space>.b1024.b<field.1>", TENSOR_MAP],
    ["tensormap.replace.elemtype <space:map>", "<space.0> i32#0..15", "tensormap.replace.tile.elemtype.<space>.b1024.b32 [$0], $1\
        (1?|||||||||||||@100f,110f,120f:8.7@|@100f,110f,120f:8.7@|@100f,110f,120f:8.7@)", TENSOR_MAP],
    ["tensormap.replace.swizzle.mode <space:map>", "<space.0> i32#0..4",
        "tensormap.replace.tile.swizzle_mode.<space>.b1024.b32 [$0], $1(1?||||@103a:8.8@)", TENSOR_MAP],
];

const MBARRIERS: &[Row] = &[
    ["mbarrier.<op:init/i32|inval><shared>", "<shared.1> <op.1>", "mbarrier.<op><shared>.b64", "80:7.0"],
    ["mbarrier.arrive<drop:|.drop=_drop><count:|.noComplete/i32><shared>", "i64 = <shared.1> <count.1>",
        "mbarrier.arrive<drop><count><shared>.b64", "80:7.0"],
    ["mbarrier.test.wait<shared>", "i1 = <shared.1> i64", "mbarrier.test_wait<shared>.b64", "80:7.0"],
    ["mbarrier.<op:expect|complete>.tx.scope.<scope:cta|cluster>.space.<space:cta=shared/p3|cluster=shared::cluster/p7>",
        "<space.1> i32", "mbarrier.<op>_tx.relaxed.<scope>.<space>.b64", "90:8.0"],
    // Without qualifiers, an arrival releases and a wait acquires within the block. Older targets know no qualifiers.
    ["mbarrier.arrive<drop:|.drop=_drop><tx:|.expect.tx=.expect_tx@:8.0><order:.scope.cta=|.scope.cluster=.release.cluster@:8.0|\
      .relaxed.scope.cta=.relaxed.cta@:8.6|.relaxed.scope.cluster=.relaxed.cluster@:8.6>\
      .space.<space:cta=shared/i64/p3/$0, [$1], $2|cluster=shared::cluster//p7/_, [$0], $1@:8.0>",
        "<space.1> = <space.2> i32", "mbarrier.arrive<drop><tx><order>.<space>.b64 <space.3>", "90:7.8"],
    ["mbarrier.<op:test.wait=test_wait/i64|test.wait.parity=test_wait.parity/i32@:7.1|try.wait=try_wait/i64@90:7.8|\
      try.wait.tl=try_wait/i64 i32@90:7.8|try.wait.parity=try_wait.parity/i32@90:7.8|\
      try.wait.parity.tl=try_wait.parity/i32 i32@90:7.8><order:.scope.cta=|.scope.cluster=.acquire.cluster@90:8.0|\
      .relaxed.scope.cta=.relaxed.cta@90:8.6|.relaxed.scope.cluster=.relaxed.cluster@90:8.6>.space.cta",
        "i1 = p3 <op.1>", "mbarrier.<op><order>.shared.b64", "80:7.0"],
];
