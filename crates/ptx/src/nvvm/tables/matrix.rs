//! The matrix instructions that a warp or a group of warps runs together.
//!
//! The fields of a shape count the registers of a thread's fragments, in the order A, B, C.

use warpwave_ir::Effects;

use super::{BARRIER, Family, Row};

pub const FAMILIES: &[Family] = &[
    (Effects::READ.union(Effects::CONVERGENT), LOADS), (BARRIER, STORES), (BARRIER, WARP_GROUP),
    (Effects::CONVERGENT, DENSE), (Effects::CONVERGENT, SPARSE), (Effects::CONVERGENT, WMMA),
];

const BYTE_MATRICES: &str = "100f,110f,120f:8.6";

const DENSE_SCALED: &str = "f32*4 = i32*4 i32*2 f32*4 i32 i16*2 i32 i16*2";
const SPARSE_SCALED: &str = "f32*4 = i32*4 i32*4 f32*4 i32 i32#0..0 i32 i16*2 i32 i16*2";

/// A row that loads a fragment for `wmma`.
macro_rules! load {
    ($shape:literal, $fragment:literal, $type:literal, $registers:literal, $needs:literal) => {
        [
            concat!("wmma.<shape:", $shape, ">.load.<of:", $fragment, ">.<layout><stride:|.stride/i32>.<type:", $type, "> <space>"),
            concat!($registers, " = <space.0> <stride.1>"),
            "wmma.load.<of>.sync.aligned.<layout>.<shape><space>.<type>",
            $needs,
        ]
    };
}

/// A row that stores a fragment from `wmma`.
macro_rules! store {
    ($shape:literal, $type:literal, $needs:literal) => {
        [
            concat!("wmma.<shape:", $shape, ">.store.d.<layout><stride:|.stride/i32>.<type:", $type, "> <space>"),
            "<space.0> <type.1> <stride.1>",
            "wmma.store.d.sync.aligned.<layout>.<shape><space>.<type>",
            $needs,
        ]
    };
}

const LOADS: &[Row] = &[
    ["ldmatrix.sync.aligned.m8n8.x<count:1|2|4><trans:|.trans>.b16 <space:p0=|p3=.shared>", "i32*<count> = <space.0>",
        "ldmatrix.sync.aligned.m8n8.x<count><trans><space>.b16", "75:6.5"],
    ["ldmatrix.sync.aligned.m16n16.x<count:1/2|2/4>.trans.<type:b8|b8x16.b4x16_p64|b8x16.b6x16_p32> <space:p0=|p3=.shared>",
        "i32*<count.1> = <space.0>", "ldmatrix.sync.aligned.m16n16.x<count>.trans<space>.<type>", BYTE_MATRICES],
    ["ldmatrix.sync.aligned.m8n16.x<count:1|2|4>.b8x16.<type:b4x16_p64|b6x16_p32> <space:p0=|p3=.shared>",
        "i32*<count> = <space.0>", "ldmatrix.sync.aligned.m8n16.x<count><space>.b8x16.<type>", BYTE_MATRICES],
    load!("m16n16k16|m32n8k16|m8n32k16", "a|b", "f16", "f16x2*8", "70:6.3"),
    load!("m16n16k16|m32n8k16|m8n32k16", "c", "f16/f16x2*4|f32/f32*8|s32/i32*8@72", "<type.1>", "70:6.3"),
    load!("m16n16k16/2|m32n8k16/4|m8n32k16/1", "a", "s8|u8", "i32*<shape.1>", "72:6.3"),
    load!("m16n16k16/2|m32n8k16/1|m8n32k16/4", "b", "s8|u8", "i32*<shape.1>", "72:6.3"),
    load!("m16n16k16/4|m32n8k16/8|m8n32k16/2", "a", "bf16", "i32*<shape.1>", "80:7.0"),
    load!("m16n16k16/4|m32n8k16/2|m8n32k16/8", "b", "bf16", "i32*<shape.1>", "80:7.0"),
    load!("m16n16k8", "a|b", "tf32", "i32*4", "80:7.0"),
    load!("m16n16k8", "c", "f32", "f32*8", "80:7.0"),
    load!("m8n8k4", "a/1|b/1|c/2", "f64", "f64*<of.1>", "80:7.0"),
    ["wmma.m8n8k32.load.<of:a.row=a/row|b.col=b/col><stride:|.stride/i32>.<sign>4 <space>", "i32*1 = <space.0> <stride.1>",
        "wmma.load.<of>.sync.aligned.<of.1>.m8n8k32<space>.<sign>4", "75:6.3"],
    ["wmma.m8n8k128.load.<of:a.row=a/row|b.col=b/col><stride:|.stride/i32>.b1 <space>", "i32*1 = <space.0> <stride.1>",
        "wmma.load.<of>.sync.aligned.<of.1>.m8n8k128<space>.b1", "75:6.3"],
    load!("m8n8k32|m8n8k128", "c", "s32", "i32*2", "75:6.3"),
];

const STORES: &[Row] = &[
    ["stmatrix.sync.aligned.m8n8.x<count:1|2|4><trans:|.trans>.b16 <space:p0=|p3=.shared>", "<space.0> i32*<count>",
        "stmatrix.sync.aligned.m8n8.x<count><trans><space>.b16", "90:7.8"],
    ["stmatrix.sync.aligned.m16n8.x<count:1|2|4>.trans.b8 <space:p0=|p3=.shared>", "<space.0> i32*<count>",
        "stmatrix.sync.aligned.m16n8.x<count>.trans<space>.b8", BYTE_MATRICES],
    store!("m16n16k16|m32n8k16|m8n32k16", "f16/f16x2*4|f32/f32*8|s32/i32*8@72", "70:6.3"),
    store!("m16n16k8", "f32/f32*8", "80:7.0"),
    store!("m8n8k4", "f64/f64*2", "80:7.0"),
    store!("m8n8k32|m8n8k128", "s32/i32*2", "75:6.3"),
];

const WARP_GROUP: &[Row] = &[
    ["wgmma.<op:fence|commit_group|wait_group/i64#>.sync.aligned", "<op.1>", "wgmma.<op>.sync.aligned", "90a:8.0"],
];

const DENSE: &[Row] = &[
    ["mma.m8n8k4.<a:layout>.<b:layout>.<types:f16.f16/f16/f16/f16x2*4/f16x2*4|f32.f16/f32/f16/f32*8/f16x2*4|\
      f32.f32/f32/f32/f32*8/f32*8>", "<types.3> = f16x2*2 f16x2*2 <types.4>",
        "mma.sync.aligned.m8n8k4.<a>.<b>.<types.1>.f16.f16.<types.2>", "70:6.4"],
    ["mma.<shape:m16n8k8/2/1@75:6.5|m16n8k16/4/2@80:7.0>.row.col.<sum:f16.f16=f16/f16x2*2|f32.f32=f32/f32*4>",
        "<sum.1> = f16x2*<shape.1> f16x2*<shape.2> <sum.1>", "mma.sync.aligned.<shape>.row.col.<sum>.f16.f16.<sum>", ""],
    ["mma.<shape:m16n8k8/2/1|m16n8k16/4/2>.row.col.bf16", "f32*4 = i32*<shape.1> i32*<shape.2> f32*4",
        "mma.sync.aligned.<shape>.row.col.f32.bf16.bf16.f32", "80:7.0"],
    ["mma.<shape:m16n8k4/2/1|m16n8k8/4/2>.row.col.tf32", "f32*4 = i32*<shape.1> i32*<shape.2> f32*4",
        "mma.sync.aligned.<shape>.row.col.f32.tf32.tf32.f32", "80:7.0"],
    ["mma.<shape:m8n8k4/1/1/2|m16n8k4/2/1/4@90:7.8|m16n8k8/4/2/4@90:7.8|m16n8k16/8/4/4@90:7.8>.row.col.f64",
        "f64*<shape.3> = f64*<shape.1> f64*<shape.2> f64*<shape.3>", "mma.sync.aligned.<shape>.row.col.f64.f64.f64.f64", "80:7.0"],
    ["mma.<shape:m8n8k16/1/1/2|m16n8k16/2/1/4@80:7.0|m16n8k32/4/2/4@80:7.0>.row.col<satfinite>.<bytes>",
        "i32*<shape.3> = i32*<shape.1> i32*<shape.2> i32*<shape.3>",
        "mma.sync.aligned.<shape>.row.col<satfinite>.s32.<bytes>.s32", "75:6.5"],
    ["mma.<shape:m8n8k32/1/1/2|m16n8k32/2/1/4@80:7.0|m16n8k64/4/2/4@80:7.0>.row.col<satfinite>.<nibbles>",
        "i32*<shape.3> = i32*<shape.1> i32*<shape.2> i32*<shape.3>",
        "mma.sync.aligned.<shape>.row.col<satfinite>.s32.<nibbles>.s32", "75:6.5"],
    ["mma.<op:xor|and@80:7.1>.popc.<shape:m8n8k128/1/1/2|m16n8k128/2/1/4@80|m16n8k256/4/2/4@80>.row.col.b1",
        "i32*<shape.3> = i32*<shape.1> i32*<shape.2> i32*<shape.3>",
        "mma.sync.aligned.<shape>.row.col.s32.b1.b1.s32.<op>.popc", "75:7.0"],
    ["mma.<shape:m16n8k16/2/1@:8.7|m16n8k32/4/2>.row.col.<sum:f16/f16x2*2@:8.7|f32/f32*4>.<a:fp8>.<b:fp8>.<sum>",
        "<sum.1> = i32*<shape.1> i32*<shape.2> <sum.1>", "mma.sync.aligned.<shape>.row.col.<sum>.<a>.<b>.<sum>", "89:8.4"],
    ["mma.m16n8k32.row.col.kind.f8f6f4.<sum>.<a:tiny>.<b:tiny>.<sum>", "<sum.1> = i32*4 i32*2 <sum.1>",
        "mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.<sum>.<a>.<b>.<sum>", "120f:8.7"],
    ["mma.block.scale.m16n8k32.row.col.mxf8f6f4<size:scale8>.f32.<a:tiny>.<b:tiny>.f32.ue8m0", DENSE_SCALED,
        "mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale<size>.f32.<a>.<b>.f32.ue8m0", "120f:8.7"],
    ["mma.block.scale.m16n8k64.row.col.<kind:scale4>", DENSE_SCALED, "mma.sync.aligned.m16n8k64.row.col.kind::<kind>", "120f:8.7"],
];

/// The last field of a shape is the highest sparsity selector.
const SPARSE: &[Row] = &[
    ["mma.sp<ordered>.<shape:m16n8k16/2/3|m16n8k32/4/1>.row.col.<sum:f16.f16=f16/f16x2*2|f32.f32=f32/f32*4>",
        "<sum.1> = f16x2*<shape.1> f16x2*<shape.1> <sum.1> i32 i32#0..<shape.2>",
        "mma.sp<ordered>.sync.aligned.<shape>.row.col.<sum>.f16.f16.<sum>", "80:7.1"],
    ["mma.sp<ordered>.<shape:m16n8k16/2/3|m16n8k32/4/1>.row.col.bf16", "f32*4 = i32*<shape.1> i32*<shape.1> f32*4 i32 i32#0..<shape.2>",
        "mma.sp<ordered>.sync.aligned.<shape>.row.col.f32.bf16.bf16.f32", "80:7.1"],
    ["mma.sp<ordered>.<shape:m16n8k8/2/3|m16n8k16/4/1>.row.col.tf32", "f32*4 = i32*<shape.1> i32*<shape.1> f32*4 i32 i32#0..<shape.2>",
        "mma.sp<ordered>.sync.aligned.<shape>.row.col.f32.tf32.tf32.f32", "80:7.1"],
    ["mma.sp<ordered>.<shape:m16n8k32/2/1|m16n8k64/4/0>.row.col<satfinite>.<bytes>",
        "i32*4 = i32*<shape.1> i32*<shape.1> i32*4 i32 i32#0..<shape.2>",
        "mma.sp<ordered>.sync.aligned.<shape>.row.col<satfinite>.s32.<bytes>.s32", "80:7.1"],
    ["mma.sp<ordered>.<shape:m16n8k64/2/1|m16n8k128/4/0>.row.col<satfinite>.<nibbles>",
        "i32*4 = i32*<shape.1> i32*<shape.1> i32*4 i32 i32#0..<shape.2>",
        "mma.sp<ordered>.sync.aligned.<shape>.row.col<satfinite>.s32.<nibbles>.s32", "80:7.1"],
    ["mma.sp<ordered>.m16n8k64.row.col.f32.<a:fp8>.<b:fp8>.f32", "f32*4 = i32*4 i32*4 f32*4 i32 i32#0..0",
        "mma.sp<ordered>.sync.aligned.m16n8k64.row.col.f32.<a>.<b>.f32", "89:8.4"],
    ["mma.sp.ordered.metadata.m16n8k64.row.col.kind.f8f6f4.<sum>.<a:tiny>.<b:tiny>.<sum>",
        "<sum.1> = i32*4 i32*4 <sum.1> i32 i32#0..0",
        "mma.sp::ordered_metadata.sync.aligned.m16n8k64.row.col.kind::f8f6f4.<sum>.<a>.<b>.<sum>", "120f:8.7"],
    ["mma.sp.ordered.metadata.block.scale.m16n8k64.row.col.mxf8f6f4<size:scale8>.f32.<a:tiny>.<b:tiny>.f32.ue8m0", SPARSE_SCALED,
        "mma.sp::ordered_metadata.sync.aligned.m16n8k64.row.col.kind::mxf8f6f4.block_scale<size>.f32.<a>.<b>.f32.ue8m0", "120f:8.7"],
    ["mma.sp.ordered.metadata.block.scale.m16n8k128.row.col.<kind:scale4>", SPARSE_SCALED,
        "mma.sp::ordered_metadata.sync.aligned.m16n8k128.row.col.kind::<kind>", "120a,121a:8.7"],
];

const WMMA: &[Row] = &[
    ["wmma.<shape:m16n16k16|m32n8k16|m8n32k16>.mma.<a:layout>.<b:layout>.<d:f16/f16x2*4|f32/f32*8>.<c:f16/f16x2*4|f32/f32*8>\
      <satfinite>", "<d.1> = f16x2*8 f16x2*8 <c.1>", "wmma.mma.sync.aligned.<a>.<b>.<shape>.<d>.<c><satfinite>", "70:6.3"],
    ["wmma.<shape:m16n16k16/2/2|m32n8k16/4/1|m8n32k16/1/4>.mma.<a:layout>.<b:layout>.<sign>8<satfinite>",
        "i32*8 = i32*<shape.1> i32*<shape.2> i32*8",
        "wmma.mma.sync.aligned.<a>.<b>.<shape>.s32.<sign>8.<sign>8.s32<satfinite>", "72:6.3"],
    ["wmma.<shape:m16n16k16/4/4|m32n8k16/8/2|m8n32k16/2/8>.mma.<a:layout>.<b:layout>.bf16",
        "f32*8 = i32*<shape.1> i32*<shape.2> f32*8", "wmma.mma.sync.aligned.<a>.<b>.<shape>.f32.bf16.bf16.f32", "80:7.0"],
    ["wmma.m16n16k8.mma.<a:layout>.<b:layout>.tf32", "f32*8 = i32*4 i32*4 f32*8",
        "wmma.mma.sync.aligned.<a>.<b>.m16n16k8.f32.tf32.tf32.f32", "80:7.0"],
    ["wmma.m8n8k4.mma.<a:layout>.<b:layout><round:|.rn|.rz|.rm|.rp>.f64", "f64*2 = f64*1 f64*1 f64*2",
        "wmma.mma.sync.aligned.<a>.<b>.m8n8k4<round>.f64.f64.f64.f64", "80:7.0"],
    ["wmma.m8n8k32.mma.row.col.<sign>4<satfinite>", "i32*2 = i32*1 i32*1 i32*2",
        "wmma.mma.sync.aligned.row.col.m8n8k32.s32.<sign>4.<sign>4.s32<satfinite>", "75:6.3"],
    ["wmma.m8n8k128.mma.<op:xor|and@80:7.1>.popc.row.col.b1", "i32*2 = i32*1 i32*1 i32*2",
        "wmma.mma.<op>.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32", "75:6.3"],
];
