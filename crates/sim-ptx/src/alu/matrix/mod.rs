//! The instructions with which a warp loads, stores and multiplies matrices.
//!
//! A product gathers its operands from their fragments into plain matrices of f64, which hold every element type
//! exactly, and rounds each sum once. Tensor cores add in an unspecified order with fewer bits, so their last bits differ.

mod fragment;
pub mod opaque;
pub mod warpgroup;

use warpwave_sim::{Cause, Class, fault};

use self::fragment::{Element, Fragment};
use super::required;
use crate::decode::Decoder;
use crate::lanes::{Row, WARP_SIZE};
use crate::op::Op;
use crate::types::Type;

/// An 8 by 8 matrix of 16-bit elements is spread over one register, with each row in four neighbouring lanes.
const ROW_BYTES: usize = 16;

fn require_flags(decoder: &mut Decoder, flags: &[&str]) -> Result<(), Cause> {
    flags.iter().try_for_each(|&flag| required(decoder, &[(flag, ())]))
}

fn transposed(matrix: &Row) -> Row {
    let element = |row: usize, column: usize| matrix[4 * row + column / 2] >> (column % 2 * 16) & 0xFFFF;
    std::array::from_fn(|lane| element(lane % 4 * 2, lane / 4) | element(lane % 4 * 2 + 1, lane / 4) << 16)
}

/// `movmatrix`.
pub fn transpose(decoder: &mut Decoder) -> Result<Op, Cause> {
    require_flags(decoder, &["sync", "aligned", "m8n8", "trans", "b16"])?;
    let (result, source) = (decoder.destination(0)?, decoder.source(1, Type::B32)?);
    Ok(Op::aligned(Class::Vector, move |lanes| {
        lanes.rows[result.0 as usize] = transposed(&fragment::row(lanes, source));
        Ok(())
    }))
}

/// `ldmatrix` and `stmatrix`. Each of the first lanes gives the address of one row.
pub fn transfer(decoder: &mut Decoder) -> Result<Op, Cause> {
    require_flags(decoder, &["sync", "aligned", "m8n8", "b16"])?;
    let count = required(decoder, &[("x1", 1), ("x2", 2), ("x4", 4)])?;
    let arrange = if decoder.flag("trans") { transposed } else { Row::clone };
    let load = decoder.opcode == "ldmatrix";
    let address = decoder.shared_address(load.into())?;
    let place = move |offsets: &Row, matrix: usize, lane: usize| {
        let owner = 8 * matrix + lane / 4;
        if !offsets[owner].is_multiple_of(ROW_BYTES as u64) {
            let text = format!("a matrix row at offset {} is misaligned: it needs {ROW_BYTES} bytes", offsets[owner]);
            return Err(Cause::new(text).in_lane(owner as u32));
        }
        Ok((offsets[owner] + lane as u64 % 4 * 4, owner as u32))
    };
    if load {
        let results = counted(decoder.destinations(0)?, count)?;
        return Ok(Op::aligned(Class::Shared, move |lanes| {
            let offsets = fragment::row(lanes, address);
            for (index, result) in results.iter().enumerate() {
                let mut matrix = [0; WARP_SIZE];
                for (lane, word) in matrix.iter_mut().enumerate() {
                    let ((offset, owner), by) = (place(&offsets, index, lane)?, lanes.accessor(lane));
                    *word =
                        little_endian(lanes.block.shared.read(by, offset, 4).map_err(|cause| cause.in_lane(owner))?);
                }
                lanes.rows[result.0 as usize] = arrange(&matrix);
            }
            Ok(())
        }));
    }
    let sources = counted(decoder.sources(1, Type::B32)?, count)?;
    Ok(Op::aligned(Class::Shared, move |lanes| {
        let offsets = fragment::row(lanes, address);
        for (index, &source) in sources.iter().enumerate() {
            for (lane, word) in arrange(&fragment::row(lanes, source)).into_iter().enumerate() {
                let ((offset, owner), by) = (place(&offsets, index, lane)?, lanes.accessor(lane));
                lanes.block.shared.write(by, offset, &word.to_le_bytes()[..4]).map_err(|cause| cause.in_lane(owner))?;
            }
        }
        Ok(())
    }))
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn counted<T>(registers: Vec<T>, count: usize) -> Result<Vec<T>, Cause> {
    if registers.len() != count {
        fault!("one of its matrices needs {count} registers, not {}", registers.len());
    }
    Ok(registers)
}

/// Takes a modifier such as `.m16n8k16`.
fn shape(decoder: &mut Decoder) -> Result<[usize; 3], Cause> {
    let read = |name: &str| {
        let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some([m.parse::<u16>().ok()?, n.parse().ok()?, k.parse().ok()?].map(usize::from))
    };
    decoder.modifier(read).ok_or_else(|| Cause::new("its shape is missing"))
}

/// `mma`.
pub fn multiply(decoder: &mut Decoder) -> Result<Op, Cause> {
    require_flags(decoder, &["sync", "aligned"])?;
    let layouts = [(); 2].map(|()| decoder.modifier(|name| matches!(name, "row" | "col").then_some(name)));
    let [m, n, k] = shape(decoder)?;
    if layouts != [Some("row"), Some("col")] || !matches!((m, n, k), (8 | 16, 8, ..=64)) {
        fault!("this shape and layout are not simulated");
    }
    let [d, a, b, c] = [(); 4].map(|()| Element::decode(decoder));
    let (d, c) = (Fragment::accumulator(d?, m, n), Fragment::accumulator(c?, m, n));
    product(decoder, [d, Fragment::factor(a?, m, k), Fragment::factor(b?, n, k), c])
}

/// `d = a * b + c`.
fn product(decoder: &mut Decoder, [d, a, b, c]: [Fragment; 4]) -> Result<Op, Cause> {
    if ![a, b, c, d].iter().all(|fragment| fragment.fills_registers()) {
        fault!("this shape is not simulated for these types");
    }
    let (results, saturate) = (counted(decoder.destinations(0)?, d.registers)?, decoder.flag("satfinite"));
    let (left, right, addend) = (a.sources(decoder, 1)?, b.sources(decoder, 2)?, c.sources(decoder, 3)?);
    Ok(Op::aligned(Class::Matrix, move |lanes| {
        let mut sums = c.read(lanes, &addend);
        sums.add_product(&a.read(lanes, &left), &b.read(lanes, &right), a.element);
        for (index, result) in results.iter().enumerate() {
            lanes.rows[result.0 as usize] = d.scatter(&sums, index, saturate);
        }
        Ok(())
    }))
}
