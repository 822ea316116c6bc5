//! Textures and surfaces, which are named by 64-bit handles.

use warpwave_ir::Effects;

use super::{Family, ORDERED, PURE, Row};

pub const FAMILIES: &[Family] = &[(PURE, HANDLES), (Effects::READ, TEXTURES), (ORDERED, SURFACES)];

const HANDLES: &[Row] = &[
    ["texsurf.handle.internal p1", "i64 = p1", "mov.u64 $0, $s1", ""],
    ["istypep.<kind:texture=texref|surface=surfref|sampler=samplerref>", "i1 = i64", "istypep.<kind>", ""],
    ["<op:txq|suq>.<what:width|height|depth|array.size=array_size@:4.1|channel.order=channel_order|channel.data.type=channel_data_type>",
        "i32 = i64", "<op>.<what>.b32 $0, [$1]", ""],
    ["txq.num.<what:samples|mipmap.levels=mipmap_levels>", "i32 = i64", "txq.num_<what>.b32 $0, [$1]", ":4.1"],
];

/// The rows that sample at a point, at a given level of detail, and at the level that gradients give.
macro_rules! sample {
    (point, $geometry:literal, $coordinate:literal) => {
        [concat!("tex<sampler>.<geometry:", $geometry, ">.v4<texel>.<type:", $coordinate, ">"),
            "<texel>*4 = <sampler.1> i32*<geometry.1> <type>*<geometry.2>",
            "tex.<geometry>.v4.<texel>.<type> {$0}, [$1, {$2<geometry.3>$3<geometry.4>}]", ""]
    };
    (level, $geometry:literal) => {
        [concat!("tex<sampler>.<geometry:", $geometry, ">.level.v4<texel>.f32"),
            "<texel>*4 = <sampler.1> i32*<geometry.1> f32*<geometry.2> f32",
            "tex.level.<geometry>.v4.<texel>.f32 {$0}, [$1, {$2<geometry.3>$3<geometry.4>}], $4", ""]
    };
    (gradients, $geometry:literal, $sampler:literal) => {
        [concat!("tex<sampler:", $sampler, ">.<geometry:", $geometry, ">.grad.v4<texel>.f32"),
            "<texel>*4 = <sampler.1> i32*<geometry.1> f32*<geometry.2> f32*<geometry.2> f32*<geometry.2>",
            "tex.grad.<geometry>.v4.<texel>.f32 {$0}, [$1, {$2<geometry.3>$3<geometry.4>}], {$4<geometry.5>}, {$5<geometry.6>}",
            ":4.3"]
    };
}

const TEXTURES: &[Row] = &[
    sample!(point, "flat", "s32|f32"),
    sample!(point, "cube", "f32"),
    sample!(level, "flat"),
    sample!(level, "cube"),
    sample!(gradients, "flat", "sampler"),
    sample!(gradients, "cube", ".unified/i64*1"),
    ["tld4<sampler>.<channel:r|g|b|a>.2d.v4<texel>.f32", "<texel>*4 = <sampler.1> f32*2",
        "tld4.<channel>.2d.v4.<texel>.f32 {$0}, [$1, {$2}]", ""],
];

const SURFACES: &[Row] = &[
    ["suld.<surface>.<element>.<outside:clamp|trap|zero>", "<element.1> = i64 i32*<surface.1>",
        "suld.b.<surface>.<element>.<outside> {$0}, [$1, {$2<surface.2>}]", ""],
    ["sust.b.<surface>.<element>.<outside:clamp|trap|zero>", "i64 i32*<surface.1> <element.1>",
        "sust.b.<surface>.<element>.<outside> [$0, {$1<surface.3>}], {$2}", ""],
    ["sust.p.<surface>.<lanes:/1|v2=.v2/2|v4=.v4/4>i<bits:8/i16|16/i16|32/i32>.trap", "i64 i32*<surface.1> <bits.1>*<lanes.1>",
        "sust.p.<surface><lanes>.b<bits>.trap [$0, {$1<surface.3>}], {$2}", ":4.1"],
];
