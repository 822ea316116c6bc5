//! Arithmetic and conversions.

use super::{Family, PURE, Row};

pub const FAMILIES: &[Family] = &[(PURE, FLOAT), (PURE, INTEGER), (PURE, CONVERSIONS), (PURE, TINY_FLOATS)];

const FLOAT: &[Row] = &[
    ["fma.<round><ftz><sat>.f", "f32 = f32 f32 f32", "fma.<round><ftz><sat>.f32", ""],
    ["fma.<round>.d", "f64 = f64 f64 f64", "fma.<round>.f64", ""],
    ["fma.rn<ftz><clamp:|.sat|.relu@80:7.0>.<half>", "<half> = <half> <half> <half>", "fma.rn<ftz><clamp>.<half>", "53:4.2"],
    ["fma.rn<relu>.<bfloat>", "<bfloat> = <bfloat> <bfloat> <bfloat>", "fma.rn<relu>.<bfloat>", "80:7.0"],
    ["add.<round><ftz><sat>.f", "f32 = f32 f32", "add.<round><ftz><sat>.f32", ""],
    ["<op:mul|div>.<round><ftz>.f", "f32 = f32 f32", "<op>.<round><ftz>.f32", ""],
    ["<op:add|mul|div>.<round>.d", "f64 = f64 f64", "<op>.<round>.f64", ""],
    ["div.approx<ftz>.f", "f32 = f32 f32", "div.approx<ftz>.f32", ""],
    ["div.full<ftz>", "f32 = f32 f32", "div.full<ftz>.f32", ""],
    ["<op:rcp|sqrt>.<round><ftz>.f", "f32 = f32", "<op>.<round><ftz>.f32", ""],
    ["<op:rcp|sqrt>.<round>.d", "f64 = f64", "<op>.<round>.f64", ""],
    ["sqrt.f", "f32 = f32", "sqrt.rn.f32", ""],
    ["<op:sqrt|rsqrt|sin|cos|lg2>.approx<ftz>.f", "f32 = f32", "<op>.approx<ftz>.f32", ""],
    ["rsqrt.approx<ftz>.d", "f64 = f64", "rsqrt.approx<ftz>.f64", ""],
    ["rcp.approx.ftz.<float>", "<float> = <float>", "rcp.approx.ftz.<float>", ""],
    ["ex2.approx<ftz> f32", "f32 = f32", "ex2.approx<ftz>.f32", ""],
    ["ex2.approx <type:f16|v2f16=f16x2>", "<type> = <type>", "ex2.approx.<type>", "75:7.0"],
    ["ex2.approx.ftz <type:bf16|v2bf16=bf16x2>", "<type> = <type>", "ex2.approx.ftz.<type>", "90:7.8"],
    ["fabs<ftz> <type:f32|f16@53:6.5|v2f16=f16x2@53:6.5>", "<type> = <type>", "abs<ftz>.<type>", ""],
    ["fabs <type:f64|bf16@80:7.0|v2bf16=bf16x2@80:7.0>", "<type> = <type>", "abs.<type>", ""],
    ["neg.<bfloat>", "<bfloat> = <bfloat>", "neg.<bfloat>", "80:7.0"],
    ["f<extreme><ftz><nan><xorsign>.<type:f=f32|f16@80:7.0|f16x2@80:7.0>", "<type> = <type> <type>",
        "<extreme><ftz><nan><xorsign>.<type>", ""],
    ["f<extreme><nan><xorsign>.<bfloat>", "<bfloat> = <bfloat> <bfloat>", "<extreme><nan><xorsign>.<bfloat>", "80:7.0"],
    ["f<extreme>.d", "f64 = f64 f64", "<extreme>.f64", ""],
    ["<op:floor=rmi|ceil=rpi|trunc=rzi|round=rni><ftz>.f", "f32 = f32", "cvt.<op><ftz>.f32.f32", ""],
    ["<op:floor=rmi|ceil=rpi|trunc=rzi|round=rni|saturate=sat>.d", "f64 = f64", "cvt.<op>.f64.f64", ""],
    ["saturate<ftz>.f", "f32 = f32", "cvt<ftz>.sat.f32.f32", ""],
];

const INTEGER: &[Row] = &[
    ["mulhi.<integer>", "<integer> = <integer> <integer>", "mul.hi.<integer>", ""],
    ["mul24.<type:i=s32|ui=u32>", "i32 = i32 i32", "mul24.lo.<type>", ""],
    ["sad.<integer>", "<integer> = <integer> <integer> <integer>", "sad.<integer>", ""],
    ["prmt<mode:|.f4e|.b4e>", "i32 = i32 i32 i32", "prmt.b32<mode>", ""],
    ["prmt.<mode:rc8|rc16|ecl|ecr>", "i32 = i32 i32", "prmt.b32.<mode> $0, $1, 0, $2", ""],
    ["idp4a.<a:sign>.<b:sign>", "i32 = i32 i32 i32", "dp4a.<a>32.<b>32", "61:5.0"],
    ["idp2a.<a:sign>.<b:sign>", "i32 = i32 i32 i1# i32", "dp2a.(3?lo|hi).<a>32.<b>32 $0, $1, $2, $4", "61:5.0"],
    ["fns", "i32 = i32 i32 i32", "fns.b32", ":6.0"],
    ["flo.<sign> i<bits:32|64>", "i32 = i<bits> i1#", "bfind(2?|.shiftamt).<sign><bits> $0, $1", ""],
    ["fsh<way:l|r>.clamp i32", "i32 = i32 i32 i32", "shf.<way>.clamp.b32 $0, $2, $1, $3", ""],
    ["bmsk.<mode:clamp|wrap>", "i32 = i32 i32", "bmsk.<mode>.b32", "70:7.6"],
    ["<type:sext=s32|zext=u32>.<mode:clamp|wrap>", "i32 = i32 i32", "szext.<mode>.<type>", "70:7.6"],
    ["move.<type:i16=b16|i32=b32|i64=b64|float=f32|double=f64>", "<type> = <type>", "mov.<type>", ""],
    ["move.ptr <type:p0|p1|p3|p4|p5>", "<type> = <type>", "mov$u0 $0, $1", ""],
];

const CONVERSIONS: &[Row] = &[
    ["f2<wide>.<round><ftz>", "<wide> = f32", "cvt.<round>i<ftz>.<wide>.f32", ""],
    ["d2<wide>.<round>", "<wide> = f64", "cvt.<round>i.<wide>.f64", ""],
    ["<wide>2<float>.<round>", "<float> = <wide>", "cvt.<round>.<float>.<wide>", ""],
    ["d2f.<round><ftz>", "f32 = f64", "cvt.<round><ftz>.f32.f64", ""],
    ["d2i.lo", "i32 = f64", "{ .reg .b32 %high; mov.b64 {$0, %high}, $1; }", ""],
    ["d2i.hi", "i32 = f64", "{ .reg .b32 %low; mov.b64 {%low, $0}, $1; }", ""],
    ["lohi.i2d", "f64 = i32*2", "mov.b64", ""],
    ["f2h.rn<ftz>", "i16 = f32", "cvt.rn<ftz>.f16.f32", ""],
    ["f2<type:f16|bf16@80:7.0>.<round:rn|rz><relu:|.relu@80:7.0><finite:|.satfinite@:8.1>", "<type> = f32",
        "cvt.<round><relu><finite>.<type>.f32", ""],
    ["ff2<type:f16x2|bf16x2>.<round:rn|rz><relu><finite:|.satfinite@:8.1>", "<type> = f32 f32",
        "cvt.<round><relu><finite>.<type>.f32", "80:7.0"],
    ["ff2<type:f16x2|bf16x2>.rs<relu><satfinite>", "<type> = f32*2 i32*1",
        "cvt.rs<relu><satfinite>.<type>.f32 $0, $1, $2", "100a,103a:8.7"],
    ["f2tf32.rna<finite:|.satfinite@:8.1>", "i32 = f32", "cvt.rna<finite>.tf32.f32", "80:7.0"],
    ["f2tf32.<round:rn|rz><relu><finite:|.satfinite@100:8.6>", "i32 = f32", "cvt.<round><relu><finite>.tf32.f32", "90:7.8"],
];

/// The conversions to and from the formats with fewer than 8 bits, and `ue8m0`.
const MICROSCALING: &str = "100f,110f,120f:8.6";

const TINY_FLOATS: &[Row] = &[
    ["ff.to.<fp8>x2.rn<relu>", "i16 = f32 f32", "cvt.rn.satfinite<relu>.<fp8>x2.f32", "89:8.1"],
    ["f16x2.to.<fp8>x2.rn<relu>", "i16 = f16x2", "cvt.rn.satfinite<relu>.<fp8>x2.f16x2", "89:8.1"],
    ["<fp8>x2.to.f16x2.rn<relu>", "f16x2 = i16", "cvt.rn<relu>.f16x2.<fp8>x2", "89:8.1"],
    ["ff.to.<fp6>x2.rn<relu>.satfinite", "i16 = f32 f32", "cvt.rn.satfinite<relu>.<fp6>x2.f32", MICROSCALING],
    ["<fp6>x2.to.f16x2.rn<relu>", "f16x2 = i16", "cvt.rn<relu>.f16x2.<fp6>x2", MICROSCALING],
    ["ff.to.e2m1x2.rn<relu>.satfinite", "i16 = f32 f32",
        "{ .reg .b8 %pair; cvt.rn.satfinite<relu>.e2m1x2.f32 %pair, $1, $2; cvt.u16.u8 $0, %pair; }", MICROSCALING],
    ["e2m1x2.to.f16x2.rn<relu>", "f16x2 = i16",
        "{ .reg .b8 %pair; cvt.u8.u16 %pair, $1; cvt.rn<relu>.f16x2.e2m1x2 $0, %pair; }", MICROSCALING],
    ["<from:ff=f32/f32|bf16x2>.to.ue8m0x2.<round:rz|rp><satfinite>", "i16 = <from> <from.1>",
        "cvt.<round><satfinite>.ue8m0x2.<from>", MICROSCALING],
    ["ue8m0x2.to.bf16x2", "bf16x2 = i16", "cvt.rn.bf16x2.ue8m0x2", MICROSCALING],
    ["f32x4.to.<type:e4m3/v4i8|e5m2/v4i8|e2m3/v4i8|e3m2/v4i8|e2m1/i16>x4.rs<relu>.satfinite", "<type.1> = v4f32*1 i32",
        "cvt.rs<relu>.satfinite.<type>x4.f32", "100a,103a:8.7"],
];
