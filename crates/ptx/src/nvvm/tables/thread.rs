//! Special registers, barriers, exchanges within a warp, and the control of threads and clusters.

use std::ops::Range;

use super::{BARRIER, COLLECTIVE, Family, ORDERED, PURE, Row, VOLATILE};
use crate::nvvm::needs::UNSYNCHRONISED;

pub const FAMILIES: &[Family] = &[
    (PURE, REGISTERS), (VOLATILE, COUNTERS), (BARRIER, BARRIERS), (COLLECTIVE, WARP), (BARRIER, CONTROL),
    (PURE, CLUSTER_QUERIES), (ORDERED, CLUSTER_LAUNCH),
];

/// The values that a special register can have on any launch.
pub fn range(name: &str) -> Option<Range<u64>> {
    Some(match name.strip_prefix("read.ptx.sreg.")?.trim_start_matches("cluster.") {
        "tid.x" | "tid.y" => 0..1024,
        "tid.z" => 0..64,
        "ntid.x" | "ntid.y" => 1..1025,
        "ntid.z" => 1..65,
        "ctaid.x" | "clusterid.x" => 0..0x7FFF_FFFF,
        "ctaid.y" | "ctaid.z" | "clusterid.y" | "clusterid.z" => 0..0xFFFF,
        "nctaid.x" | "nclusterid.x" => 1..0x8000_0000,
        "nctaid.y" | "nctaid.z" | "nclusterid.y" | "nclusterid.z" => 1..0x1_0000,
        "laneid" => 0..32,
        "warpsize" => 32..33,
        _ => return None,
    })
}

const REGISTERS: &[Row] = &[
    ["read.ptx.sreg.<name:tid|ntid|ctaid|nctaid>.<axis:x|y|z|w>", "i32 =", "mov.u32 $0, %<name>.<axis>", ""],
    ["read.ptx.sreg.<name:laneid|warpid|nwarpid|smid|nsmid|gridid>", "i32 =", "mov.u32 $0, %<name>", ""],
    ["read.ptx.sreg.warpsize", "i32 =", "mov.u32 $0, WARP_SZ", ""],
    ["read.ptx.sreg.lanemask.<test:eq|le|lt|ge|gt>", "i32 =", "mov.u32 $0, %lanemask_<test>", ""],
    ["read.ptx.sreg.<name:clusterid|nclusterid|cluster.ctaid=cluster_ctaid|cluster.nctaid=cluster_nctaid>.<axis:x|y|z|w>",
        "i32 =", "mov.u32 $0, %<name>.<axis>", "90:7.8"],
    ["read.ptx.sreg.cluster.<name:ctarank|nctarank>", "i32 =", "mov.u32 $0, %cluster_<name>", "90:7.8"],
    ["read.ptx.sreg.<name:total@:4.1|dynamic@:4.1|aggr@90:8.1>_smem_size", "i32 =", "mov.u32 $0, %<name>_smem_size", ""],
    ["read.ptx.sreg.envreg<tens:|1|2><ones:0|1|2|3|4|5|6|7|8|9>", "i32 =", "mov.b32 $0, %envreg<tens><ones>", ""],
    ["read.ptx.sreg.envreg<number:30|31>", "i32 =", "mov.b32 $0, %envreg<number>", ""],
    ["is_explicit_cluster", "i1 =", "mov.pred $0, %is_explicit_cluster", "90:7.8"],
];

const COUNTERS: &[Row] = &[
    ["read.ptx.sreg.<name:clock|globaltimer.lo=globaltimer_lo|pm0|pm1|pm2|pm3>", "i32 =", "mov.u32 $0, %<name>", ""],
    ["read.ptx.sreg.<name:clock64|globaltimer>", "i64 =", "mov.u64 $0, %<name>", ""],
    ["pm.event.mask", "i16#", "pmevent.mask", ""],
];

const BARRIERS: &[Row] = &[
    ["barrier.cta.sync<op:.aligned=bar|=barrier@:6.0>.<threads:all|count/i32>", "i32 <threads.1>", "<op>.sync", ""],
    ["barrier.cta.arrive<op:.aligned=bar|=barrier@:6.0>.count", "i32 i32", "<op>.arrive", ""],
    ["barrier.cta.red.<test:and=and.pred/i1|or=or.pred/i1|popc=popc.u32/i32><op:.aligned=bar|=barrier@:6.0>.<threads:all|count/i32>",
        "<test.1> = i32 <threads.1> i1", "<op>.red.<test>", ""],
    ["bar.warp.sync", "i32", "bar.warp.sync", ":6.0"],
    ["barrier.cluster.<op:arrive|arrive.relaxed@:8.0|wait><aligned:|.aligned>", "", "barrier.cluster.<op><aligned>", "90:7.8"],
];

const WARP: &[Row] = &[
    ["shfl.sync.<shuffle>.<type:i32|f32>", "<type> = i32 <type> i32 i32", "shfl.sync.<shuffle>.b32 $0, $2, $3, $4, $1", ":6.0"],
    ["shfl.sync.<shuffle>.<type:i32|f32>p", "<type> i1 = i32 <type> i32 i32", "shfl.sync.<shuffle>.b32 $0|$1, $3, $4, $5, $2", ":6.0"],
    ["shfl.<shuffle>.<type:i32|f32>", "<type> = <type> i32 i32", "shfl.<shuffle>.b32", UNSYNCHRONISED],
    ["shfl.<shuffle>.<type:i32|f32>p", "<type> i1 = <type> i32 i32", "shfl.<shuffle>.b32 $0|$1, $2, $3, $4", UNSYNCHRONISED],
    ["vote.<mode:all|any|uni>.sync", "i1 = i32 i1", "vote.sync.<mode>.pred $0, $2, $1", ":6.0"],
    ["vote.ballot.sync", "i32 = i32 i1", "vote.sync.ballot.b32 $0, $2, $1", ":6.0"],
    ["vote.<mode:all|any|uni>", "i1 = i1", "vote.<mode>.pred", UNSYNCHRONISED],
    ["vote.ballot", "i32 = i1", "vote.ballot.b32", UNSYNCHRONISED],
    ["match.any.sync.i<bits:32|64>", "i32 = i32 i<bits>", "match.any.sync.b<bits> $0, $2, $1", "70:6.0"],
    ["match.all.sync.i<bits:32|64>p", "i32 i1 = i32 i<bits>", "match.all.sync.b<bits> $0|$1, $3, $2", "70:6.0"],
    ["redux.sync.<op:add|min|max>", "i32 = i32 i32", "redux.sync.<op>.s32", "80:7.0"],
    ["redux.sync.u<extreme>", "i32 = i32 i32", "redux.sync.<extreme>.u32", "80:7.0"],
    ["redux.sync.<op:and|or|xor>", "i32 = i32 i32", "redux.sync.<op>.b32", "80:7.0"],
    ["redux.sync.f<extreme><abs:|.abs><nan:|.NaN>", "f32 = f32 i32", "redux.sync.<extreme><abs><nan>.f32", "100f:8.6"],
    ["elect.sync", "i32 i1 = i32", "elect.sync $0|$1, $2", "90:8.0"],
    ["activemask", "i32 =", "activemask.b32", ":6.2"],
];

const CONTROL: &[Row] = &[
    ["exit", "", "exit", ""],
    ["nanosleep", "i32", "nanosleep.u32", "70:6.3"],
    ["griddepcontrol.<op:wait|launch.dependents=launch_dependents>", "", "griddepcontrol.<op>", "90:7.8"],
    ["setmaxnreg.<op:inc|dec>.sync.aligned.u32", "i32#24..256", "setmaxnreg.<op>.sync.aligned.u32", "90a,100f,110f,120f:8.0"],
];

const CLUSTER_QUERIES: &[Row] = &[
    ["mapa", "p0 = p0 i32", "mapa$u1 $0, $1, $2", "90:7.8"],
    ["mapa.shared.cluster", "p7 = p3 i32", "mapa.shared::cluster$u1 $0, $1, $2", "90:7.8"],
    ["getctarank<space:/p0|.shared.cluster=.shared::cluster/p3>", "i32 = <space.1>", "getctarank<space>$u1 $0, $1", "90:7.8"],
    ["clusterlaunchcontrol.query_cancel.is_canceled", "i1 = i128",
        "{ .reg .b128 %answer; mov.b128 %answer, {$1}; clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 $0, %answer; }",
        "100:8.6"],
    ["clusterlaunchcontrol.query_cancel.get_first_ctaid.<axis:x|y|z>", "i32 = i128",
        "{ .reg .b128 %answer; mov.b128 %answer, {$1}; \
         clusterlaunchcontrol.query_cancel.get_first_ctaid::<axis>.b32.b128 $0, %answer; }",
        "100:8.6"],
];

const CLUSTER_LAUNCH: &[Row] = &[
    ["clusterlaunchcontrol.try_cancel.async<all:|.multicast=.multicast::cluster::all@100f,110f,120f>.shared", "p3 p3",
        "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes<all>.b128", "100:8.6"],
];
