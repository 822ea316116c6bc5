//! Machine code for every opcode number of the formats that the table covers. The layouts are written apart from the
//! encoder's, so that a fault there cannot hide a missing row.

use warpwave_amd_isa::Generation;

/// A format's fixed bits, the lowest bit of its opcode, how many opcodes it has, and the other bits to try with each.
/// Some opcodes only decode with a certain kind of operand or modifier.
type Layout = (u32, u32, u32, &'static [u128]);

/// The word after a DPP instruction: `quad_perm`, and the one control that 64-bit operands can take.
const DPP: u128 = 0xff00_e400;
const DPP_BROADCAST: u128 = 0xff01_5100;
/// The word after an SDWA instruction, with one source and with two.
const SDWA_1: u128 = 0x0006_0600;
const SDWA_2: u128 = 0x0606_0600;

const PLAIN: &[u128] = &[0];
const E32: &[u128] = &[
    0,
    0x100,
    0xfa | DPP << 32,
    0xfa | DPP_BROADCAST << 32,
    0xe9,
    0xf9,
    0xf9 | SDWA_1 << 32,
    0xf9 | SDWA_2 << 32,
    0xf9 | (SDWA_2 & !0xffff) << 32,
];
/// With vector registers in the first source, the first two, or all three.
const fn sources(count: u32) -> u128 {
    (0x0402_0100 & ((1 << (9 * count)) - 1)) << 32
}
const OP_SEL_HI: u128 = 3 << 59 | 1 << 14;
const E64: &[u128] = &[
    0,
    0x7e,
    sources(1),
    sources(2),
    sources(3),
    sources(1) | OP_SEL_HI,
    sources(2) | OP_SEL_HI,
    sources(3) | OP_SEL_HI,
    0xfa << 32 | DPP << 64,
    (0xfa | 0x100 << 9) << 32 | DPP << 64,
    (0xfa | 0x100 << 9) << 32 | DPP << 64 | 0x7e,
];

/// Each segment, with and without a scalar base and a returned value.
const fn flat(segment_shift: u32, no_base: u128, returns: u128) -> [u128; 12] {
    let mut all = [0; 12];
    let mut index = 0;
    while index < all.len() {
        let choice = index as u128;
        all[index] = (choice / 4) << segment_shift | ((choice & 1) * no_base) << 48 | ((choice >> 1 & 1) * returns);
        index += 1;
    }
    all
}

const SHARED: [Layout; 8] = [
    (0x8000_0000, 23, 96, PLAIN),
    (0xb000_0000, 23, 29, PLAIN),
    (0xbe80_0000, 8, 256, PLAIN),
    (0xbf00_0000, 16, 128, PLAIN),
    (0xbf80_0000, 16, 128, PLAIN),
    (0x0000_0000, 25, 62, E32),
    (0x7e00_0000, 9, 256, E32),
    (0x7c00_0000, 17, 256, E32),
];

/// An image instruction with one channel, with two, and as a ray needs them, each in one dimension and with samples.
const fn image(dmask: u32, ray: u128, samples: u128) -> [u128; 4] {
    [1 << dmask, 3 << dmask, 15 << dmask | ray, 1 << dmask | samples]
}

const GFX9: &[Layout] = &[
    (0xc400_0000, 0, 1, PLAIN),
    (0xd400_0000, 16, 4, PLAIN),
    (0xe800_0000, 15, 16, PLAIN),
    (0xf000_0000, 18, 128, &image(8, 0, 0)),
    (0xc000_0000, 18, 256, &[0, 1 << 17]),
    (0xd000_0000, 16, 1024, E64),
    (0xd800_0000, 17, 256, &[0, 1 << 16]),
    (0xdc00_0000, 18, 128, &flat(14, 0x7f, 1 << 16)),
    (0xe000_0000, 18, 128, &[0, 1 << 14, 1 << 16]),
];

const GFX10: &[Layout] = &[
    (0xf800_0000, 0, 1, PLAIN),
    (0xc800_0000, 16, 4, PLAIN),
    (0xe800_0000, 16, 8, &[0, 1 << 53]),
    (0xf000_0000, 18, 128, &image(8, 0, 0)),
    (0xf000_0001, 18, 128, &image(8, 0x9000, 0x30)),
    (0xf400_0000, 18, 256, &[0, 0x7d << 57]),
    (0xd400_0000, 16, 1024, E64),
    (0xcc00_0000, 16, 128, E64),
    (0xd800_0000, 18, 256, &[0, 1 << 17]),
    (0xdc00_0000, 18, 128, &flat(14, 0x7d, 1 << 16)),
    (0xe000_0000, 18, 256, &[0, 1 << 14, 1 << 16]),
];

const GFX11: &[Layout] = &[
    (0xf800_0000, 0, 1, PLAIN),
    (0xcd00_0000, 16, 128, &[sources(3)]),
    (0xce00_0000, 20, 4, PLAIN),
    (0xe800_0000, 15, 16, PLAIN),
    (0xf000_0000, 18, 256, &image(8, 0x8080, 0x18)),
    (0xf400_0000, 18, 256, &[0, 0x7c << 57]),
    (0xd400_0000, 16, 1024, E64),
    (0xcc00_0000, 16, 128, E64),
    (0xc800_0000, 17, 512, &[0x100 | 0x101 << 32]),
    (0xd800_0000, 18, 256, &[0, 1 << 17]),
    (0xdc00_0000, 18, 128, &flat(16, 0x7c, 1 << 14)),
    (0xe000_0000, 18, 256, &[0, 1 << 14]),
];

/// With and without a scalar base and a returned value.
const GFX12_FLAT: &[u128] = &[0, 0x7c, 1 << 52, 0x7c | 1 << 52];

const GFX12: &[Layout] = &[
    (0xf800_0000, 0, 1, PLAIN),
    (0xcd00_0000, 16, 128, &[sources(3)]),
    (0xce00_0000, 20, 4, PLAIN),
    (0xd000_0000, 14, 256, &image(22, 0x10, 6)),
    (0xe400_0000, 14, 256, &image(22, 0x10, 6)),
    (0xf400_0000, 13, 64, &[0, 0x7c << 57]),
    (0xd400_0000, 16, 1024, E64),
    (0xcc00_0000, 16, 128, E64),
    (0xc800_0000, 17, 512, &[0x100 | 0x101 << 32]),
    (0xd800_0000, 18, 256, PLAIN),
    (0xec00_0000, 14, 256, GFX12_FLAT),
    (0xed00_0000, 14, 256, GFX12_FLAT),
    (0xee00_0000, 14, 256, GFX12_FLAT),
    (0xc400_0000, 14, 256, &[1 << 55, 1 << 55 | 1 << 52]),
];

pub fn all(generation: Generation) -> Vec<Vec<u8>> {
    let own = match generation {
        Generation::Gfx9 => GFX9,
        Generation::Gfx10 => GFX10,
        Generation::Gfx11 => GFX11,
        Generation::Gfx12 => GFX12,
    };
    let words = SHARED.iter().chain(own).flat_map(|&(fixed, shift, count, variants)| {
        (0..count).flat_map(move |opcode| variants.iter().map(move |bits| bits | u128::from(fixed | opcode << shift)))
    });
    words.map(|bits| bits.to_le_bytes()[..12].to_vec()).collect()
}
