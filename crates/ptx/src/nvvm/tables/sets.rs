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
    // Matrices.
    ("layout", "row|col"),
    ("sum", "f16/f16x2*2|f32/f32*4"),
    ("bytes", "s8=s8.s8|u8=u8.u8|s8.u8|u8.s8"),
    ("nibbles", "s4=s4.s4|u4=u4.u4|s4.u4|u4.s4"),
    ("ordered", "|.ordered.metadata=::ordered_metadata@:8.5"),
    ("scaled", "mxf8f6f4|mxf8f6f4.scale.1x=mxf8f6f4/.scale_vec::1X|mxf4|mxf4.scale.2x=mxf4/.scale_vec::2X|\
        mxf4nvf4.scale.2x=mxf4nvf4/.scale_vec::2X|mxf4nvf4.scale.4x=mxf4nvf4/.scale_vec::4X"),
    // Tensor memory.
    ("group", "cg1=cta_group::1|cg2=cta_group::2"),
    ("sparse", "/p6*0|.sp/p6/, [$5]"),
    ("source", "shared/i64/$1|tensor/p6/[$1]"),
    // The data's type for the shapes that fill one, two and four registers.
    ("repeat", "x1/i32/v2i32/v4i32|x2/v2i32/v4i32/v8i32|x4/v4i32/v8i32/v16i32|x8/v8i32/v16i32/v32i32|\
        x16/v16i32/v32i32/v64i32|x32/v32i32/v64i32/v128i32|x64/v64i32/v128i32/none|x128/v128i32/none/none"),
    // Textures and surfaces. PTX wants vectors of three padded to four.
    ("sampler", "/i64*2|.unified/i64*1"),
    ("texel", "f32|s32|u32"),
    // How many layer indices and coordinates there are, what stands between them, their padding, and a gradient's.
    ("geometry", "1d/0/1|1d.array=a1d/1/1/, |2d/0/2|2d.array=a2d/1/2/, /, $l3|3d/0/3//, $l3/, 0f00000000|\
        cube/0/3//, $l3/, 0f00000000|cube.array=acube/1/3/, //, 0f00000000"),
    // How many coordinates there are, and their padding.
    ("surface", "1d/1|1d.array=a1d/2|2d/2|2d.array=a2d/3/, 0|3d/3/, 0"),
    ("element", "i8=b8/i16*1|i16=b16/i16*1|i32=b32/i32*1|i64=b64/i64*1|v2i8=v2.b8/i16*2|v2i16=v2.b16/i16*2|\
        v2i32=v2.b32/i32*2|v2i64=v2.b64/i64*2|v4i8=v4.b8/i16*4|v4i16=v4.b16/i16*4|v4i32=v4.b32/i32*4"),
];
