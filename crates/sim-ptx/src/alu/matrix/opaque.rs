//! `wmma`, whose fragments have no documented layout. Here they are laid out like those of `mma`.

use warpwave_float::F16;
use warpwave_sim::{Cause, Class, fault};

use super::fragment::{Element, Fragment, row};
use super::{counted, product, require_flags, shape};
use crate::alu::required;
use crate::decode::Decoder;
use crate::lanes::{Lanes, Source, WARP_SIZE};
use crate::memory::Place;
use crate::op::Op;
use crate::types::{Space, Type};

const SHAPES: &[[usize; 3]] = &[[16, 16, 16], [8, 32, 16], [32, 8, 16], [16, 16, 8], [8, 8, 4]];
const LAYOUTS: &[(&str, bool)] = &[("row", true), ("col", false)];

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    require_flags(decoder, &["sync"])?;
    decoder.ignore(&["aligned"]);
    let shape = shape(decoder)?;
    if !SHAPES.contains(&shape) {
        fault!("this shape is not simulated");
    }
    if decoder.flag("mma") { multiply(decoder, shape) } else { transfer(decoder, shape) }
}

/// An f16 factor always has eight registers, and repeats itself to fill them.
fn factor(element: Element, rows: usize, depth: usize) -> Fragment {
    let fragment = Fragment::factor(element, rows, depth);
    if element == Element::Float(F16) { fragment.repeated_in(8) } else { fragment }
}

fn multiply(decoder: &mut Decoder, [m, n, k]: [usize; 3]) -> Result<Op, Cause> {
    decoder.ignore(&["row", "col", "rn"]);
    let types: Vec<_> = std::iter::from_fn(|| Element::decode(decoder).ok()).collect();
    let [d, a, b, c] = match types[..] {
        [d, c] => [d, Element::Float(F16), Element::Float(F16), c],
        [d, a, b, c] => [d, a, b, c],
        _ => fault!("it needs two or four types"),
    };
    product(decoder, [Fragment::accumulator(d, m, n), factor(a, m, k), factor(b, n, k), Fragment::accumulator(c, m, n)])
}

/// A matrix in memory.
#[derive(Clone, Copy)]
struct Stored {
    fragment: Fragment,
    space: Space,
    address: Source,
    /// Counted in elements.
    stride: Source,
    by_rows: bool,
}

impl Stored {
    /// Visits the elements of a register, each with its lane, its place in memory and its shift in the register.
    fn visit(
        self,
        lanes: &mut Lanes,
        register: usize,
        mut action: impl FnMut(&mut Lanes, usize, Place, u32) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let bits = self.fragment.element.bits();
        (0..self.fragment.element.per_register()).try_for_each(|index| {
            let position = self.fragment.position(register, index);
            lanes.each(|lanes, lane| {
                let (row, column) = position(lane);
                let (line, along) = if self.by_rows { (row, column) } else { (column, row) };
                let offset = (line as u64 * lanes.get(self.stride, lane) + along as u64) * u64::from(bits / 8);
                let place = Place::aligned(self.space, lanes.get(self.address, lane).wrapping_add(offset), bits / 8)?;
                action(lanes, lane, place, index as u32 * bits)
            })
        })
    }
}

fn transfer(decoder: &mut Decoder, [m, n, k]: [usize; 3]) -> Result<Op, Cause> {
    let load = required(decoder, &[("load", true), ("store", false)])?;
    let (by_rows, element, space) = (required(decoder, LAYOUTS)?, Element::decode(decoder)?, decoder.space());
    let (fragment, [rows, columns], by_rows) = match required(decoder, &[("a", 0), ("b", 1), ("c", 2), ("d", 2)])? {
        0 => (factor(element, m, k), [m, k], by_rows),
        1 => (factor(element, n, k), [n, k], !by_rows),
        _ => (Fragment::accumulator(element, m, n), [m, n], by_rows),
    };
    if !fragment.fills_registers() {
        fault!("this shape does not take this type");
    }
    let dense = Source::constant(if by_rows { columns } else { rows } as u64);
    let stride = if decoder.operand_count() == 3 { decoder.source(2, Type::U32)? } else { dense };
    let address = decoder.address(load.into(), space)?;
    let stored = Stored { fragment, space: address.space, address: address.source, stride, by_rows };
    let (class, size) = (if stored.space == Space::Shared { Class::Shared } else { Class::Global }, element.bits() / 8);
    if !load {
        let sources = fragment.sources(decoder, 1)?;
        return Ok(Op::aligned(class, move |lanes| {
            sources.iter().enumerate().try_for_each(|(register, &source)| {
                let words = row(lanes, source);
                stored.visit(lanes, register, |lanes, lane, place, shift| {
                    lanes.store_sized(lane, place, size, false, words[lane] >> shift)
                })
            })
        }));
    }
    let results = counted(decoder.destinations(0)?, fragment.registers)?;
    Ok(Op::aligned(class, move |lanes| {
        let mut loaded = vec![[0; WARP_SIZE]; results.len()];
        for (register, words) in loaded.iter_mut().enumerate() {
            stored.visit(lanes, register, |lanes, lane, place, shift| {
                lanes.load_sized(lane, place, size, false).map(|bits| words[lane] |= bits << shift)
            })?;
        }
        results.iter().zip(loaded).for_each(|(result, words)| lanes.rows[result.0 as usize] = words);
        Ok(())
    }))
}
