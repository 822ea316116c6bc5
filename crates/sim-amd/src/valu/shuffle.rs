//! Reading the first source from other lanes: DPP and `v_permlane`.

use warpwave_amd_isa::{Dpp, DppControl, File, Instruction, Opcode};

use super::lanes::Column;
use crate::wave::{Wave, lanes_of, slot};

pub struct Shuffle {
    /// The lane that each lane reads, where there is one.
    sources: [Option<u8>; 64],
    /// The lanes that the row and bank masks let write.
    enabled: u64,
    /// A lane with nothing to read gets zero, where it would otherwise write nothing.
    zero_fill: bool,
    reads_inactive: bool,
}

impl Shuffle {
    fn new(source: impl Fn(u8) -> Option<u8>, zero_fill: bool, reads_inactive: bool) -> Self {
        Self { sources: std::array::from_fn(|lane| source(lane as u8)), enabled: u64::MAX, zero_fill, reads_inactive }
    }

    pub fn dpp(dpp: Dpp) -> Self {
        let zero_fill = dpp.bound_ctrl || matches!(dpp.control, DppControl::Dpp8(_));
        let bit = |lane: u32| u64::from(dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1) << lane;
        let shuffle = Self::new(|lane| dpp_source(dpp.control, lane), zero_fill, dpp.fetch_inactive);
        Self { enabled: (0..64).map(bit).sum(), ..shuffle }
    }

    /// `v_permlane16*` or `v_permlanex16*`, whose `op_sel` holds the `fi` and `bound_ctrl` of DPP.
    pub fn permute(instruction: &Instruction, wave: &Wave) -> Self {
        let selector = |lane: u8| match instruction.src[1].register().filter(|own| own.file == File::Vector) {
            Some(register) => wave.vector[slot(register)][usize::from(lane)] as u8,
            None => (wave.read_scalar(instruction, 1 + usize::from(lane & 8 != 0)) >> (lane % 8 * 4)) as u8,
        };
        let crosses = matches!(instruction.opcode, Opcode::v_permlanex16_b32 | Opcode::v_permlanex16_var_b32);
        let source = |lane: u8| Some((lane & !15 ^ (16 * u8::from(crosses))) | selector(lane) & 15);
        Self::new(source, instruction.modifiers.op_sel & 2 != 0, instruction.modifiers.op_sel & 1 != 0)
    }

    /// Exchanges the halves of a wave of 64.
    pub fn halves() -> Self {
        Self::new(|lane| Some(lane ^ 32), false, true)
    }

    /// Rearranges `column`, and returns the lanes that will write. `zero` is a zero with the source's modifiers.
    pub fn apply(&self, column: &mut Column, exec: u64, zero: u64) -> u64 {
        let (before, mut writing) = (*column, exec & self.enabled);
        for lane in lanes_of(writing) {
            match self.sources[lane].filter(|source| self.reads_inactive || exec >> source & 1 != 0) {
                Some(source) => column[lane] = before[usize::from(source)],
                None if self.zero_fill => column[lane] = zero,
                None => writing &= !(1 << lane),
            }
        }
        writing
    }
}

/// A row is 16 lanes. A shift to the left reads from a higher lane.
fn dpp_source(control: DppControl, lane: u8) -> Option<u8> {
    let (row, place) = (lane & !15, lane % 16);
    match control {
        DppControl::QuadPerm(selectors) => Some(lane & !3 | selectors >> (lane % 4 * 2) & 3),
        DppControl::RowShl(count) => (place + count < 16).then_some(lane + count),
        DppControl::RowShr(count) => place.checked_sub(count).map(|place| row + place),
        DppControl::RowRor(count) => Some(row + place.wrapping_sub(count) % 16),
        DppControl::WaveShl => (lane < 63).then_some(lane + 1),
        DppControl::WaveRol => Some((lane + 1) % 64),
        DppControl::WaveShr => lane.checked_sub(1),
        DppControl::WaveRor => Some((lane + 63) % 64),
        DppControl::RowMirror => Some(lane ^ 15),
        DppControl::RowHalfMirror => Some(lane ^ 7),
        DppControl::RowBcast15 => row.checked_sub(1),
        DppControl::RowBcast31 => (lane >= 32).then_some(31),
        DppControl::RowShare(source) => Some(row + source),
        DppControl::RowXmask(mask) => Some(lane ^ mask),
        DppControl::Dpp8(sources) => Some(lane & !7 | sources[usize::from(lane % 8)]),
    }
}

/// The odd runs of lanes of the first register change places with the even ones of the second. `op_sel` is as for
/// [`Shuffle::permute`].
pub fn swap(wave: &mut Wave, slots: [usize; 2], run: usize, op_sel: u8) {
    let (before, exec) = (slots.map(|slot| wave.vector[slot]), wave.exec());
    for lane in lanes_of(exec) {
        let (side, other) = (usize::from(lane & run == 0), lane ^ run);
        if op_sel & 1 != 0 || exec >> other & 1 != 0 {
            wave.vector[slots[side]][lane] = before[1 - side][other];
        } else if op_sel & 2 != 0 {
            wave.vector[slots[side]][lane] = 0;
        }
    }
}
