//! What assembly calls the targets of exports, the vertices of a primitive and the formats of typed buffers.

use std::fmt::{self, Display};

use crate::{Generation, Switches};

pub const VERTICES: [&str; 3] = ["p10", "p20", "p0"];
pub const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
pub const DIMENSION_PREFIX: &str = "SQ_RSRC_IMG_";
pub const DEFAULT_FORMAT: u8 = 1;

/// In the order of the text. Those of an image before and after its cache policy.
pub const EXPORT_SWITCHES: &[(Switches, &str)] = &[
    (Switches::DONE, "done"),
    (Switches::COMPRESSED, "compr"),
    (Switches::VALID_MASK, "vm"),
    (Switches::ROW, "row_en"),
];
pub const IMAGE_SWITCHES: [&[(Switches, &str)]; 2] = [
    &[(Switches::UNORM, "unorm")],
    &[
        (Switches::R128, "r128"),
        (Switches::A16, "a16"),
        (Switches::TFE, "tfe"),
        (Switches::LWE, "lwe"),
        (Switches::LAYERED, "da"),
        (Switches::D16, "d16"),
    ],
];

pub fn target(generation: Generation, number: u8) -> impl Display {
    fmt::from_fn(move |f| match (number, generation.major_version()) {
        (0..8, _) => write!(f, "mrt{number}"),
        (8, _) => f.write_str("mrtz"),
        (9, ..=10) => f.write_str("null"),
        (12..16, _) | (16, 10..) => write!(f, "pos{}", number - 12),
        (20, 10..) => f.write_str("prim"),
        (21 | 22, 11..) => write!(f, "dual_src_blend{}", number - 21),
        (32.., ..=10) => write!(f, "param{}", number - 32),
        _ => write!(f, "invalid_target_{number}"),
    })
}

/// What a load of a parameter calls its count of vector instructions.
pub fn parameter_wait(generation: Generation) -> &'static str {
    if generation < Generation::Gfx12 { "wait_vdst" } else { "wait_va_vdst" }
}

pub const NUMBER_FORMATS: [&str; 8] = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];

/// The sizes of the channels, with a bit for each number format that they can have on gfx10, and later.
pub const DATA_FORMATS: [(&str, [u8; 2]); 16] = [
    ("INVALID", [0x01; 2]),
    ("8", [0x3f; 2]),
    ("16", [0xbf; 2]),
    ("8_8", [0x3f; 2]),
    ("32", [0xb0; 2]),
    ("16_16", [0xbf; 2]),
    ("10_11_11", [0xbf, 0x80]),
    ("11_11_10", [0xbf, 0x80]),
    ("10_10_10_2", [0x3f, 0x33]),
    ("2_10_10_10", [0x3f; 2]),
    ("8_8_8_8", [0x3f; 2]),
    ("32_32", [0xb0; 2]),
    ("16_16_16_16", [0xbf; 2]),
    ("32_32_32", [0xb0; 2]),
    ("32_32_32_32", [0xb0; 2]),
    ("RESERVED_15", [0; 2]),
];

/// The data format and the number format that a typed access's format stands for. After gfx9 it counts the valid pairs.
pub fn format_pair(generation: Generation, format: u8) -> Option<(usize, usize)> {
    let (format, version) = (usize::from(format), generation.major_version());
    if generation == Generation::Gfx9 {
        return Some((format % 16, format / 16 % 8));
    }
    let pairs = (0..DATA_FORMATS.len()).flat_map(|data| (0..NUMBER_FORMATS.len()).map(move |number| (data, number)));
    pairs.filter(|&(data, number)| DATA_FORMATS[data].1[usize::from(version > 10)] >> number & 1 != 0).nth(format)
}

/// What follows `format:`.
pub fn format(generation: Generation, format: u8) -> impl Display {
    fmt::from_fn(move |f| {
        let Some(pair) = format_pair(generation, format) else { return write!(f, "{format}") };
        let (data, number) = (DATA_FORMATS[pair.0].0, NUMBER_FORMATS[pair.1]);
        match (generation == Generation::Gfx9, pair) {
            (true, (_, 0)) => write!(f, "[BUF_DATA_FORMAT_{data}]"),
            (true, (1, _)) => write!(f, "[BUF_NUM_FORMAT_{number}]"),
            (true, _) => write!(f, "[BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}]"),
            (false, (0, _)) => write!(f, "[BUF_FMT_{data}]"),
            (false, _) => write!(f, "[BUF_FMT_{data}_{number}]"),
        }
    })
}
