//! The alternatives that several rows share.

pub const SETS: &[(&str, &str)] = &[
    // Arithmetic.
    ("round", "rn|rz|rm|rp"),
    ("ftz", "|.ftz"),
    ("sat", "|.sat"),
    ("relu", "|.relu"),
    ("satfinite", "|.satfinite"),
    ("float", "f=f32|d=f64"),
    ("half", "f16|f16x2"),
    ("bfloat", "bf16|bf16x2"),
    ("integer", "s=s16|us=u16|i=s32|ui=u32|ll=s64|ull=u64"),
    ("wide", "i=s32|ui=u32|ll=s64|ull=u64"),
    ("sign", "s|u"),
    ("extreme", "min|max"),
    ("nan", "|.nan=.NaN@80:7.0"),
    ("xorsign", "|.xorsign.abs@86:7.2"),
    ("fp8", "e4m3|e5m2"),
    ("fp6", "e2m3|e3m2"),
    ("tiny", "e4m3|e5m2|e2m3|e3m2|e2m1"),
    // Threads and memory.
    ("shuffle", "up|down|bfly|idx"),
    ("scope", "cta|sys"),
    ("shared", "/p0|.shared/p3"),
    ("space", "p0=|p1=.global|p3=.shared"),
    ("map", "p1=global|p3=shared::cta"),
    // The mode and the rank of a copy to a tensor.
    ("store", "tile.1=tile/1|tile.2=tile/2|tile.3=tile/3|tile.4=tile/4|tile.5=tile/5|\
        im2col.3=im2col_no_offs/3|im2col.4=im2col_no_offs/4|im2col.5=im2col_no_offs/5"),
    // Matrices.
    ("layout", "row|col"),
    ("sum", "f16/f16x2*2|f32/f32*4"),
    ("bytes", "s8=s8.s8|u8=u8.u8|s8.u8|u8.s8"),
    ("nibbles", "s4=s4.s4|u4=u4.u4|s4.u4|u4.s4"),
    ("ordered", "|.ordered.metadata=::ordered_metadata@:8.5"),
    // The scaling of blocks, for operands in bytes and for those in four bits.
    ("scale8", "|.scale.1x=.scale_vec::1X"),
    ("scale4", "mxf4.f32.e2m1.e2m1.f32.ue8m0=mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0|\
        mxf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0|\
        mxf4nvf4.scale.2x.f32.e2m1.e2m1.f32.ue8m0=mxf4nvf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.f32.ue8m0|\
        mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3=mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3"),
    // Tensor memory.
    ("group", "cg1=cta_group::1|cg2=cta_group::2"),
    ("sparse", "/p6*0|.sp/p6/, [$5]"),
    ("scale", "/i64*0/3|.scale_d/i64#0..15/1/, $6@100f"),
    ("source", "shared/i64/$1|tensor/p6/[$1]"),
    // How often a shape is repeated, with the type of one, two and four registers for each time.
    ("repeat", "x1/i32|x2/v2i32|x4/v4i32|x8/v8i32|x16/v16i32|x32/v32i32|x64/v64i32|x128/v128i32"),
    ("repeat2", "x1/v2i32|x2/v4i32|x4/v8i32|x8/v16i32|x16/v32i32|x32/v64i32|x64/v128i32"),
    ("repeat4", "x1/v4i32|x2/v8i32|x4/v16i32|x8/v32i32|x16/v64i32|x32/v128i32"),
    // Textures and surfaces. PTX wants vectors of three padded to four.
    ("sampler", "/i64*2@:4.3|.unified/i64*1"),
    ("texel", "f32|s32|u32"),
    // How many layer indices and coordinates there are, what stands between them, their padding, and each gradient's.
    ("flat", "1d/0/1|1d.array=a1d/1/1/, |2d/0/2|2d.array=a2d/1/2/, /, $l3|3d/0/3//, $l3/, $l4/, $l5"),
    ("cube", "cube/0/3//, $l3/, $l4/, $l5|cube.array=acube/1/3/, //, $l4/, $l5"),
    // How many coordinates there are, and their padding in a load and in a store.
    ("surface", "1d/1|1d.array=a1d/2|2d/2|2d.array=a2d/3/, $l2/, $l1|3d/3/, $l2/, $l1"),
    ("element", "i8=b8/i16*1|i16=b16/i16*1|i32=b32/i32*1|i64=b64/i64*1|v2i8=v2.b8/i16*2|v2i16=v2.b16/i16*2|\
        v2i32=v2.b32/i32*2|v2i64=v2.b64/i64*2|v4i8=v4.b8/i16*4|v4i16=v4.b16/i16*4|v4i32=v4.b32/i32*4"),
];
