//! MFMA, its sparse form, and WMMA. All of them ignore `exec`, and round to nearest.
//!
//! A lane holds a run of consecutive `k` of one row of A and one column of B. So an element of the result is the sum of
//! the dot products of a few pairs of lanes, and a [`Layout`] only has to name those lanes. Products of f32 and f64 are
//! added one by one, as fused multiply-adds. Narrower ones are added in f64, and rounded once.

use warpwave_amd_isa::{
    Element, Encoding, Generation, Implicit, Instruction, Isa, Kind, Matrix, Modifiers, Opcode, Switches, Type,
};
use warpwave_float::{BF16, F16, F32, F64, Format, Rounding};

use super::element::{decode, power_of_two, read_bits, width, write_bits};
use super::operand::Origin;
use crate::wave::{Wave, slot};

/// The run of A or of B in each lane.
type Runs = [[f64; 32]; 64];

pub struct Product {
    isa: Isa,
    shape: Matrix,
    kind: Kind,
    /// WMMA has no second copy of A and B, and packs 16-bit results, as on gfx12.
    is_compact: bool,
    is_sparse: bool,
    modifiers: Modifiers,
    /// A, B, and C or the indices of a sparse A.
    sources: [Origin; 3],
    /// The slot of D.
    result: usize,
    /// The slots of the scales of A and B.
    scales: Option<[usize; 2]>,
}

/// For the element of D in `item` of `lane`, `by_item[item] + by_lane[lane]` gives the lanes in which its row of A and
/// its column of B start. Both have `runs` runs, `stride` lanes apart.
struct Layout {
    by_item: [[usize; 2]; 32],
    by_lane: [[usize; 2]; 64],
    runs: usize,
    stride: usize,
}

impl Layout {
    /// The rows of D go in groups of four through the items (singly for f64), then through the rest of the lanes, and
    /// then through the items again. Blocks share a register if they are too small to fill one.
    fn mfma(shape: Matrix) -> Self {
        let [m, n, blocks] = [shape.m, shape.n, shape.blocks].map(usize::from);
        let height: usize = if shape.result == Element::F64 { 1 } else { 4 };
        let blocks_across = (64 * height).div_ceil(m * n);
        let rows_across = height * 64 / (n * blocks_across);
        let items_per_block = m / rows_across * height;
        let lanes = |block: usize, row: usize, column: usize| [block * m + row, block * n + column];
        Self {
            by_item: std::array::from_fn(|item| {
                let (block, item) = (item / items_per_block * blocks_across, item % items_per_block);
                lanes(block, item / height * rows_across + item % height, 0)
            }),
            by_lane: std::array::from_fn(|lane| {
                lanes(lane / n % blocks_across, lane / n / blocks_across * height, lane % n)
            }),
            runs: 64 / (m * blocks),
            stride: m * blocks,
        }
    }

    /// Each group of 16 lanes has its own copy of A and B, and the groups take the rows of D in turn.
    fn wmma(lanes: usize) -> Self {
        Self {
            by_item: std::array::from_fn(|item| [item * lanes / 16, 0]),
            by_lane: std::array::from_fn(|lane| [lane / 16 * 16 + lane / 16, lane]),
            runs: 1,
            stride: 0,
        }
    }

    /// The groups of 16 lanes share out A and B in whole registers. The second half of the rows of D is in odd groups.
    fn compact_wmma(shape: Matrix, lanes: usize) -> Self {
        Self {
            by_item: std::array::from_fn(|item| [item, 0]),
            by_lane: std::array::from_fn(|lane| [lane / 16 % 2 * 8 + lane / 32 * 4, lane % 16]),
            runs: (lanes / 16).min(usize::from(shape.k) * width(shape.b) / 32),
            stride: 16,
        }
    }
}

impl Product {
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let row = instruction.row();
        let origin = |index: usize| Origin::new(instruction.src[index], row.constant_type(index), instruction.literal);
        let result = slot(instruction.dst[0].register()?);
        let (shape, mut modifiers) = (isa.matrix(instruction.opcode, &instruction.modifiers)?, instruction.modifiers);
        if row.chooses_elements() {
            (modifiers.cbsz, modifiers.blgp) = (0, 0);
        }
        // The order of the elements in gfx950's sparse products of twice the depth is not known.
        if matches!(row.kind, Kind::Smfmac(_)) && row.src[1] == Type::B256 {
            return None;
        }
        let scales =
            if let Encoding::Scaled(numbers) = instruction.encoding { Some(numbers.map(usize::from)) } else { None };
        // In a wave of 64, this one's A is in other lanes than its B.
        if instruction.opcode == Opcode::v_swmmac_i32_16x16x32_iu4 && isa.wave.lanes() == 64 {
            return None;
        }
        let (is_compact, is_sparse) =
            (isa.generation() >= Generation::Gfx12, row.implicit.contains(Implicit::READS_DST));
        Some(Self {
            isa,
            scales,
            shape,
            kind: row.kind,
            is_compact,
            is_sparse,
            modifiers,
            sources: [0, 1, 2].map(origin),
            result,
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        let Matrix { m, n, k, blocks, result, .. } = self.shape;
        let lanes = wave.lanes();
        let layout = match self.kind {
            Kind::Wmma(shape) if self.is_compact => Layout::compact_wmma(shape, lanes),
            Kind::Wmma(_) => Layout::wmma(lanes),
            _ => Layout::mfma(self.shape),
        };
        let length = usize::from(k) / layout.runs;
        let (a, b) = (self.runs_of_a(wave, length), self.runs(wave, 1, length, |lane| self.lane_of_b(lane)));
        let items = usize::from(m) * usize::from(n) * usize::from(blocks) / lanes;
        let flushes = self.shape.a == Element::F32 && wave.mode.flushes_results(F32);
        // C may overlap D, so all of it is read first.
        let mut sums = [[0; 64]; 32];
        for (item, sums) in sums[..items].iter_mut().enumerate() {
            for (lane, sum) in sums[..lanes].iter_mut().enumerate() {
                let [row, column] = [0, 1].map(|side| layout.by_item[item][side] + layout.by_lane[lane][side]);
                let total = (0..layout.runs).fold(self.addend(wave, item, lane), |total, run| {
                    let offset = run * layout.stride;
                    self.accumulate(total, &a[row + offset][..length], &b[column + offset][..length])
                });
                *sum = if flushes { F32.flush(self.encode(total)) } else { self.encode(total) };
            }
        }
        for (item, sums) in sums[..items].iter().enumerate() {
            let (first_bit, bits) = (self.first_bit(item), width(result));
            for (lane, &sum) in sums[..lanes].iter().enumerate() {
                write_bits(wave, self.result, lane, first_bit, bits, sum);
            }
        }
    }

    #[inline(always)]
    fn accumulate(&self, total: f64, a: &[f64], b: &[f64]) -> f64 {
        let fused = |format: Format| {
            let [a, b, total] = [a[0], b[0], total].map(|value| format.round(value, Rounding::Nearest));
            format.to_f64(format.fma(a, b, total, Rounding::Nearest))
        };
        match self.shape.a {
            Element::F32 => fused(F32),
            Element::F64 => fused(F64),
            _ => a.iter().zip(b).fold(total, |total, (a, b)| total + a * b),
        }
    }

    /// Where in its lane's registers an item of C or D starts. gfx11 gives a 16-bit item a register of its own.
    fn first_bit(&self, item: usize) -> usize {
        match width(self.shape.result) {
            16 if !self.is_compact => 32 * item + 16 * usize::from(self.modifiers.op_sel & 4 != 0),
            bits => bits * item,
        }
    }

    #[inline(always)]
    fn addend(&self, wave: &Wave, item: usize, lane: usize) -> f64 {
        let origin = if self.is_sparse { Origin::Wide(self.result) } else { self.sources[2] };
        let result = self.shape.result;
        let mut bits = read_bits(wave, origin, lane, self.first_bit(item), width(result));
        if result == Element::I32 {
            return decode(self.isa, result, bits, true);
        } else if self.shape.a == Element::F32 && wave.mode.flushes_inputs(F32) {
            bits = F32.flush(bits);
        }
        // For C, `neg_hi` stands for `abs`.
        let value = decode(self.isa, result, bits, true);
        let value = if self.modifiers.neg_hi & 4 != 0 { value.abs() } else { value };
        if self.modifiers.neg & 4 != 0 { -value } else { value }
    }

    #[inline(always)]
    fn encode(&self, total: f64) -> u64 {
        match self.shape.result {
            Element::F64 => F64.round(total, Rounding::Nearest),
            Element::F32 => F32.round(total, Rounding::Nearest),
            Element::F16 => F16.round(total, Rounding::Nearest),
            Element::BF16 => BF16.round(total, Rounding::Nearest),
            _ if self.modifiers.switches.contains(Switches::CLAMP) => total as i32 as u64,
            _ => total as i64 as u64,
        }
    }

    /// Unpacks source 0 or 1.
    fn runs(&self, wave: &Wave, source: usize, length: usize, lane_read: impl Fn(usize) -> usize) -> Runs {
        let element = [self.shape.a, self.shape.b][source];
        let [neg, neg_hi] = [self.modifiers.neg, self.modifiers.neg_hi].map(|mask| mask >> source & 1 != 0);
        let negated = if matches!(element, Element::Iu8 | Element::Iu4) { [false; 2] } else { [neg, neg_hi] };
        let flushes = element == Element::F32 && wave.mode.flushes_inputs(F32);
        let mut runs = [[0.0; 32]; 64];
        for (lane, run) in runs[..wave.lanes()].iter_mut().enumerate() {
            for (index, value) in run[..length].iter_mut().enumerate() {
                let bits =
                    read_bits(wave, self.sources[source], lane_read(lane), index * width(element), width(element));
                let decoded = decode(self.isa, element, if flushes { F32.flush(bits) } else { bits }, neg);
                *value = if negated[index % 2] { -decoded } else { decoded };
            }
        }
        if length == 32 && width(element) == 8 {
            runs = self.in_order(&runs);
        }
        if let Some(slots) = self.scales {
            let byte = self.modifiers.op_sel >> source & 1 | (self.modifiers.op_sel_hi >> source & 1) << 1;
            for (run, scales) in runs.iter_mut().zip(wave.vector[slots[source]]) {
                let scale = power_of_two((scales >> (8 * byte)) as u8);
                run.iter_mut().for_each(|value| *value *= scale);
            }
        }
        runs
    }

    /// Of 32 bytes in a lane, 16 are from each half of the row.
    fn in_order(&self, runs: &Runs) -> Runs {
        let (rows, half) = (usize::from(self.shape.m), usize::from(self.shape.k) / 2);
        let element = |row: usize, k: usize| runs[row + k % half / 16 * rows][k / half * 16 + k % 16];
        std::array::from_fn(|lane| std::array::from_fn(|index| element(lane % rows, lane / rows * 32 + index)))
    }

    fn runs_of_a(&self, wave: &Wave, length: usize) -> Runs {
        let [cbsz, abid] = [self.modifiers.cbsz, self.modifiers.abid].map(usize::from);
        if !self.is_sparse {
            // Block `abid` of each 2^`cbsz` blocks stands in for them all.
            let [m, blocks] = [self.shape.m, self.shape.blocks].map(usize::from);
            let block_bits = ((1 << cbsz).min(blocks) - 1) * m;
            return self.runs(wave, 0, length, |lane| lane & !block_bits | (abid * m) & block_bits);
        }
        // Two of every four elements are stored, each with its place in two bits. `abid` or the key picks a set.
        let set = if self.is_compact { self.modifiers.op_sel.into() } else { abid };
        let first_bit = if cbsz == 0 { set * length % 32 } else { 0 };
        let mut runs = self.runs(wave, 0, length / 2, |lane| lane);
        for (lane, run) in runs.iter_mut().enumerate() {
            let places = read_bits(wave, self.sources[2], lane, first_bit, length) as usize;
            for (index, value) in std::mem::take(run).into_iter().enumerate().take(length / 2) {
                run[index / 2 * 4 + (places >> (2 * index) & 3)] += value;
            }
        }
        runs
    }

    /// `blgp` broadcasts a half or a quarter of the wave, or rotates it.
    fn lane_of_b(&self, lane: usize) -> usize {
        match usize::from(self.modifiers.blgp) {
            0 => lane,
            half @ (1 | 2) => lane % 32 + 32 * (half - 1),
            3 => (lane + 16) % 64,
            quarter => lane % 16 + 16 * (quarter % 4),
        }
    }
}
