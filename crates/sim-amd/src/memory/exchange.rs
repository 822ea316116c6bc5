//! `ds_permute_b32`, `ds_bpermute_b32` and `ds_swizzle_b32`, which move data between lanes and touch no memory.

use warpwave_amd_isa::{Instruction, Opcode};

use super::slot_of;
use crate::hardware::Hardware;
use crate::wave::{Lanes, Wave, lanes_of};

/// A lane gets zero if its source is inactive, or if no lane sends to it.
pub fn permute(instruction: &Instruction, wave: &Wave) -> Lanes {
    let [first, data] = [0, Instruction::DATA].map(|source| &wave.vector[slot_of(instruction.src[source])]);
    let (exec, offset) = (wave.exec(), instruction.modifiers.offset);
    let group = Hardware::of(wave.isa).permute_lanes - 1;
    let addressed = |lane: usize| lane & !group | (first[lane].wrapping_add_signed(offset) as usize / 4) & group;
    let active = |values: &Lanes, lane: usize| if exec >> lane & 1 != 0 { values[lane] } else { 0 };
    let mut result = [0; 64];
    for lane in lanes_of(exec) {
        match instruction.opcode {
            Opcode::ds_permute_b32 => result[addressed(lane)] = data[lane],
            Opcode::ds_bpermute_b32 => result[lane] = active(data, addressed(lane)),
            Opcode::ds_bpermute_fi_b32 => result[lane] = data[addressed(lane)],
            _ => result[lane] = active(first, lane & 32 | swizzle(offset as u16 as usize, lane & 31) & 31),
        }
    }
    result
}

/// The lane, of 32, that `lane` reads.
fn swizzle(pattern: usize, lane: usize) -> usize {
    let (low, middle, high) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    match pattern {
        // The butterflies of a Fourier transform.
        0xe000.. => usize::from((lane as u8).reverse_bits() >> 3) >> low.count_ones() | lane & low,
        // A rotation of the bits outside a mask.
        0xc000.. => lane & low | (lane + if high & 1 != 0 { 32 - middle } else { middle }) & !low,
        // Any order within each four.
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => (lane & low | middle) ^ high,
    }
}

/// The 64 bits of each of 16 lanes, one after another, are the rows of a matrix of 16 columns. Each lane gets a column.
pub fn transpose([low, high]: [Lanes; 2], bits: usize) -> [Lanes; 2] {
    let count = 64 / bits;
    let element = |lane: usize, row: usize| {
        let place = 16 * row + lane % 16;
        let holder = lane / 16 * 16 + place / count;
        (u64::from(low[holder]) | u64::from(high[holder]) << 32) >> (place % count * bits) & ((1 << bits) - 1)
    };
    let column = |lane| (0..count).fold(0, |all, row| all | element(lane, row) << (row * bits));
    [0, 32].map(|shift| std::array::from_fn(|lane| (column(lane) >> shift) as u32))
}

/// `global_load_tr_*` in a wave of 32: each eight lanes have loaded the rows of a square, and get its columns.
pub fn transpose_squares(rows: &[Lanes; 4], bits: usize) -> [Lanes; 4] {
    let mut columns = [[0; 64]; 4];
    for (lane, index) in (0..32).flat_map(|lane| (0..8).map(move |index| (lane, index))) {
        let (from, to) = (lane % 8 * bits, index * bits);
        let element = rows[from / 32][lane & !7 | index] >> (from % 32) & ((1 << bits) - 1);
        columns[to / 32][lane] |= element << (to % 32);
    }
    columns
}
