//! `wgmma`: four warps multiply matrices in shared memory, and each gets 16 rows of the result.
//!
//! A product is computed as it issues, but held back until a `wgmma.wait_group` covers it. Until then each accumulator
//! holds a ticket: a NaN that names the held result. So arithmetic on an unfinished accumulator shows, while moves,
//! which ptxas coalesces, do no harm.

use warpwave_sim::{Cause, Class, fault};

use super::fragment::{Element, Fragment, Matrix, row};
use super::{ROW_BYTES, counted, little_endian, require_flags, shape};
use crate::decode::Decoder;
use crate::lanes::{Destination, Lanes, Row, Source, WARP_SIZE};
use crate::op::Op;
use crate::types::Type;

const ROWS_PER_WARP: usize = 16;
const WARPS: usize = 4;
/// The extent of both factors along K.
const DEPTH_BYTES: usize = 32;

/// A NaN as an f32 and as two f16. The low byte of lane 0 and of lane 1 together hold a slot's number.
const TICKET: u32 = 0xFFD5_7D00;
/// Far more than a thread has registers.
const MOST_SLOTS: usize = 4096;

/// A warp's results that have not been waited for.
#[derive(Default)]
pub struct Products {
    /// Each with the number of its group.
    slots: Vec<Option<(u64, Row)>>,
    committed: u64,
    fenced: bool,
}

impl Products {
    fn ticket(slot: usize) -> Row {
        std::array::from_fn(|lane| u64::from(TICKET) | (slot >> (lane % 2 * 8) & 0xFF) as u64)
    }

    /// The slot that a register's ticket names, and what it holds.
    fn find(&self, register: &Row) -> Option<(usize, &(u64, Row))> {
        if register[0] as u32 & !0xFF != TICKET {
            return None;
        }
        let slot = (register[0] & 0xFF | (register[1] & 0xFF) << 8) as usize;
        let genuine = register.iter().zip(Self::ticket(slot)).all(|(&word, ticket)| word as u32 == ticket as u32);
        Some((slot, self.slots.get(slot)?.as_ref().filter(|_| genuine)?))
    }

    fn value(&self, register: Row) -> Row {
        self.find(&register).map_or(register, |(_, held)| held.1)
    }

    /// Holds back the new value of `register`, and leaves a ticket there.
    fn hold(&mut self, register: &mut Row, value: Row) -> Result<(), Cause> {
        let own = self.find(register).map(|found| found.0);
        let slot = own.or_else(|| self.slots.iter().position(Option::is_none)).unwrap_or(self.slots.len());
        if slot == MOST_SLOTS {
            fault!("more than {MOST_SLOTS} accumulators have not been waited for");
        }
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.slots[slot] = Some((self.committed, value));
        *register = Self::ticket(slot);
        Ok(())
    }

    /// Delivers all but the latest `unfinished` groups.
    fn wait(&mut self, registers: &mut [Row], unfinished: u64) {
        let finished = self.committed.saturating_sub(unfinished);
        for register in registers {
            if let Some((_, (_, value))) = self.find(register).filter(|(_, held)| held.0 < finished) {
                *register = *value;
            }
        }
        for slot in &mut self.slots {
            slot.take_if(|held| held.0 < finished);
        }
    }
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    require_flags(decoder, &["sync", "aligned"])?;
    fn control(action: impl Fn(&mut Lanes) + Sync + 'static) -> Result<Op, Cause> {
        Ok(Op::aligned(Class::Wait, move |lanes| {
            action(lanes);
            Ok(())
        }))
    }
    if decoder.flag("fence") {
        control(|lanes| lanes.threads.products.fenced = true)
    } else if decoder.flag("commit_group") {
        control(|lanes| lanes.threads.products.committed += 1)
    } else if decoder.flag("wait_group") {
        let unfinished = decoder.integer(0)?;
        control(move |lanes| lanes.threads.products.wait(lanes.rows, unfinished))
    } else {
        let product = Product::decode(decoder)?;
        Ok(Op::aligned(Class::Matrix, move |lanes| product.issue(lanes)))
    }
}

/// A factor in shared memory. It is stored in lines along K, or along M or N if it is transposed.
struct Stored {
    descriptor: Source,
    element: Element,
    transposed: bool,
}

impl Stored {
    /// Reads `count` rows of A or columns of B.
    fn read(&self, lanes: &mut Lanes, first: usize, count: usize) -> Result<Matrix, Cause> {
        let descriptor = lanes.get(self.descriptor, 0);
        if let Some(lane) = (1..WARP_SIZE).find(|&lane| lanes.get(self.descriptor, lane) != descriptor) {
            return Err(Cause::new("the threads give different matrix descriptors").in_lane(lane as u32));
        }
        let (size, by) = (self.element.bits() as usize / 8, lanes.accessor(0));
        let depth = DEPTH_BYTES / size;
        let mut matrix = Matrix::zeros(count, depth);
        let (lines, along) = if self.transposed { (depth, count) } else { (count, depth) };
        for line in 0..lines {
            for start in (0..along).step_by(ROW_BYTES / size) {
                let (row, column) = if self.transposed { (line, first + start) } else { (first + line, start) };
                let bytes = lanes.block.shared.read(by, self.offset(descriptor, row, column * size), ROW_BYTES)?;
                for (index, bytes) in (start..).zip(bytes.chunks(size)) {
                    let position = if self.transposed { (index, line) } else { (line, index) };
                    matrix.set(position, self.element.value(little_endian(bytes), 0));
                }
            }
        }
        Ok(matrix)
    }

    /// Where a byte of a line lies. Lines are cut to the width of the swizzle, and eight such pieces make a block.
    fn offset(&self, descriptor: u64, line: usize, byte: usize) -> u64 {
        let [start, leading, stride] = [0, 16, 32].map(|shift| (descriptor >> shift & 0x3FFF) << 4);
        let (width, phase) = ([16, 128, 64, 32][(descriptor >> 62) as usize], descriptor >> 49 & 7);
        let (down, across) = if self.transposed && width == 16 { (leading, stride) } else { (stride, leading) };
        let (line, byte) = (line as u64, byte as u64);
        let offset = start + line / 8 * down + byte / width * across + line % 8 * width + byte % width;
        offset ^ ((offset >> 7).wrapping_sub(phase) % (width / 16)) << 4
    }
}

enum Left {
    Registers(Fragment, Vec<Source>),
    Stored(Stored),
}

struct Product {
    a: Left,
    b: Stored,
    width: usize,
    sums: Fragment,
    accumulators: Vec<(Destination, Source)>,
    /// Whether the product adds to the accumulators, or replaces them.
    accumulate: Source,
    negate: bool,
    saturate: bool,
}

impl Product {
    fn decode(decoder: &mut Decoder) -> Result<Self, Cause> {
        require_flags(decoder, &["mma_async"])?;
        let ([m, n, k], saturate) = (shape(decoder)?, decoder.flag("satfinite"));
        let sums = Fragment::accumulator(Element::decode(decoder)?, ROWS_PER_WARP, n);
        let (a, b) = (Element::decode(decoder)?, Element::decode(decoder)?);
        let fits = |element: Element| matches!(k, 8 | 16 | 32) && element.bits() as usize * k == 8 * DEPTH_BYTES;
        if m != WARPS * ROWS_PER_WARP || n > 256 || !sums.fills_registers() || !fits(a) || !fits(b) {
            fault!("this shape is not simulated");
        }
        let negative = |decoder: &mut Decoder, index| decoder.integer(index).map(|scale| scale as i32 == -1);
        let negate = matches!(a, Element::Float(_)) && negative(decoder, 4)? != negative(decoder, 5)?;
        // Only 16-bit factors can be transposed. The flag of each stored one follows the scales.
        let stored = |decoder: &mut Decoder, index, element: Element, flag| -> Result<_, Cause> {
            let transposed = element.bits() == 16 && decoder.integer(flag)? != 0;
            Ok(Stored { descriptor: decoder.source(index, Type::B64)?, element, transposed })
        };
        let (a, b) = if decoder.is_list(1) {
            let fragment = Fragment::factor(a, ROWS_PER_WARP, k);
            (Left::Registers(fragment, fragment.sources(decoder, 1)?), stored(decoder, 2, b, 6)?)
        } else {
            (Left::Stored(stored(decoder, 1, a, 6)?), stored(decoder, 2, b, 7)?)
        };
        let results = counted(decoder.destinations(0)?, sums.registers)?;
        let accumulators = results.into_iter().zip(sums.sources(decoder, 0)?).collect();
        Ok(Self { a, b, width: n, sums, accumulators, accumulate: decoder.source(3, Type::Pred)?, negate, saturate })
    }

    fn issue(&self, lanes: &mut Lanes) -> Result<(), Cause> {
        if !lanes.threads.products.fenced {
            fault!("a warp's first wgmma.mma_async needs a wgmma.fence before it");
        }
        let first_row = lanes.first_thread as usize / WARP_SIZE % WARPS * ROWS_PER_WARP;
        let mut a = match &self.a {
            Left::Registers(fragment, sources) => fragment.read(lanes, sources),
            Left::Stored(stored) => stored.read(lanes, first_row, ROWS_PER_WARP)?,
        };
        if self.negate {
            a.values.iter_mut().for_each(|value| *value = -*value);
        }
        let mut sums = if lanes.get(self.accumulate, 0) != 0 {
            self.sums
                .gather(self.accumulators.iter().map(|&(_, source)| lanes.threads.products.value(row(lanes, source))))
        } else {
            Matrix::zeros(ROWS_PER_WARP, self.width)
        };
        sums.add_product(&a, &self.b.read(lanes, 0, self.width)?, self.b.element);
        for (index, (result, _)) in self.accumulators.iter().enumerate() {
            lanes
                .threads
                .products
                .hold(&mut lanes.rows[result.0 as usize], self.sums.scatter(&sums, index, self.saturate))?;
        }
        Ok(())
    }
}
