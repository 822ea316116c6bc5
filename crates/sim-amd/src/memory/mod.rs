//! Loads, stores and atomics of every format, and the exchanges between lanes that go through LDS.
//!
//! A vector access is cut into parts of up to 8 bytes. For each part, `address` says where every lane goes and `ports`
//! moves the bits. What comes back is gathered first and written to the registers last, since those may hold the
//! address.

mod address;
mod atomic;
mod buffer;
mod exchange;
mod ports;
mod scalar;
pub mod scratch;
mod stack;

use warpwave_amd_isa::{Access, Atomic, Format, Instruction, Kind, Opcode, Operand, Shape, Switches, Type};
use warpwave_sim::Cause;

use self::address::locate;
use self::atomic::Update;
pub use self::ports::{Ports, Space};
pub use self::stack::Stack;
use crate::hardware::Hardware;
use crate::wave::{Lanes, Wave, lanes_of, slot};

pub enum Operation {
    ScalarLoad,
    Load(Access, Vec<Part>),
    Store(Access, Vec<Part>),
    Atomic(Update, Vec<Part>),
    Permute,
    /// Adds this to a counter in LDS for each active lane.
    Count(i64),
}

#[derive(Clone, Copy)]
pub struct Part {
    /// From the address in the registers, the instruction's offset included.
    offset: i32,
    size: u32,
    /// Which register of the destination it starts in.
    dword: usize,
    /// The slot of the register that it is stored from.
    data: usize,
}

/// The registers that a load or an atomic fills.
type Results = [Lanes; 4];

impl Operation {
    /// `None` if the instruction is not simulated.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        if instruction.modifiers.switches.intersects(Switches::GDS | Switches::TFE) {
            return None;
        }
        let row = instruction.row();
        Some(match (row.kind, instruction.opcode) {
            (Kind::Load(_), Opcode::s_scratch_load_b32 | Opcode::s_scratch_load_b64 | Opcode::s_scratch_load_b128) => {
                return None;
            }
            (Kind::Load(_), _) if row.format() == Format::Smem => Self::ScalarLoad,
            _ if row.format() == Format::Smem || instruction.opcode.is_graphics() => return None,
            (Kind::Load(access) | Kind::Store(access), _) if access.shape == Shape::Formatted => return None,
            // Which lanes exchange elements of 6 bits is not known.
            (_, Opcode::ds_read_b96_tr_b6) => return None,
            (Kind::Load(mut access), _) => {
                if instruction.has(Switches::LDS) {
                    access.shape = Shape::ToLds;
                }
                Self::Load(access, parts(instruction, access.bytes.into(), access.shape))
            }
            (Kind::Store(access), _) => Self::Store(access, parts(instruction, access.bytes.into(), access.shape)),
            (Kind::Atomic(atomic, ty), _) => {
                let shape = match atomic {
                    Atomic::SwapPair => Shape::Pair,
                    Atomic::SwapPair64 => Shape::Pair64,
                    _ => Shape::Plain,
                };
                let update = Update { atomic, ty };
                Self::Atomic(update, parts(instruction, update.size(), shape))
            }
            (Kind::Permute, _) => Self::Permute,
            (_, Opcode::ds_append) => Self::Count(1),
            (_, Opcode::ds_consume) => Self::Count(-1),
            _ => return None,
        })
    }

    pub fn execute(&self, instruction: &Instruction, wave: &mut Wave, ports: &mut Ports) -> Result<(), Cause> {
        match self {
            Self::ScalarLoad => scalar::load(instruction, wave, ports.global),
            _ if wave.exec() == 0 => Ok(()),
            Self::Load(access, parts) => load(instruction, *access, parts, wave, ports),
            Self::Store(access, parts) => store(instruction, *access, parts, wave, ports),
            Self::Atomic(update, parts) => atomic(instruction, *update, parts, wave, ports),
            Self::Permute => {
                deliver(instruction, &[exchange::permute(instruction, wave)], wave);
                Ok(())
            }
            Self::Count(step) => {
                let address = u64::from(wave.m0() as u16) + instruction.modifiers.offset as u64;
                let change = (step * i64::from(wave.exec().count_ones())) as u64;
                let lane = wave.exec().trailing_zeros() as usize;
                let old = ports.update(Space::Shared, lane, address, 4, |old| old.wrapping_add(change))?;
                deliver(instruction, &[[old as u32; 64]], wave);
                Ok(())
            }
        }
    }
}

fn slot_of(operand: Operand) -> usize {
    operand.register().map_or(0, slot)
}

fn parts(instruction: &Instruction, bytes: u32, shape: Shape) -> Vec<Part> {
    let (offset, row) = (instruction.modifiers.offset, instruction.row());
    let data = [Instruction::DATA, Instruction::DATA2].map(|source| slot_of(instruction.src[source]));
    if let Shape::Pair | Shape::Pair64 = shape {
        let stride = bytes as i32 * if shape == Shape::Pair64 { 64 } else { 1 };
        let part = |index: usize| {
            let offset = (offset >> (8 * index) & 0xff) * stride;
            Part { offset, size: bytes, dword: index * bytes as usize / 4, data: data[index] }
        };
        return vec![part(0), part(1)];
    }
    // A buffer checks and swizzles each dword on its own.
    let most = if row.format() == Format::Mubuf && row.kind.access().is_some() { 4 } else { 8 };
    let part = |start: u32| {
        let dword = start as usize / 4;
        Part { offset: offset + start as i32, size: (bytes - start).min(most), dword, data: data[0] + dword }
    };
    (0..bytes).step_by(most as usize).map(part).collect()
}

/// The register at `slot` of one lane, with the next one above it if `size` needs that.
#[inline]
fn lane_bits(wave: &Wave, slot: usize, lane: usize, size: u32) -> u64 {
    let high = if size == 8 { wave.vector[slot + 1][lane] } else { 0 };
    u64::from(wave.vector[slot][lane]) | u64::from(high) << 32
}

#[inline]
fn gather(results: &mut Results, part: &Part, lane: usize, bits: u64) {
    results[part.dword][lane] = bits as u32;
    if part.size == 8 {
        results[part.dword + 1][lane] = (bits >> 32) as u32;
    }
}

fn deliver(instruction: &Instruction, results: &[Lanes], wave: &mut Wave) {
    if let Some(register) = instruction.dst[0].register() {
        for (index, values) in results.iter().take(register.dwords.into()).enumerate() {
            wave.write_lanes(slot(register) + index, values, wave.exec());
        }
    }
}

fn load(
    instruction: &Instruction,
    access: Access,
    parts: &[Part],
    wave: &mut Wave,
    ports: &mut Ports,
) -> Result<(), Cause> {
    let mut results = [[0; 64]; _];
    for part in parts {
        locate(instruction, part, wave)?.visit(|space, lane, address| {
            gather(&mut results, part, lane, ports.load(space, lane, address, part.size)?);
            Ok(())
        })?;
    }
    if access.signed {
        let above = 32 - 8 * u32::from(access.bytes);
        results[0].iter_mut().for_each(|value| *value = ((*value << above) as i32 >> above) as u32);
    }
    match access.shape {
        Shape::Low | Shape::High => {
            let shift = if access.shape == Shape::High { 16 } else { 0 };
            let kept = if Hardware::of(wave.isa).d16_clears { 0 } else { !(0xffff << shift) };
            for (value, old) in results[0].iter_mut().zip(&wave.vector[slot_of(instruction.dst[0])]) {
                *value = (*value & 0xffff) << shift | old & kept;
            }
        }
        Shape::Transposed(bits) if instruction.row().format() == Format::Global => {
            if wave.exec() != u32::MAX.into() || wave.lanes() != 32 {
                return Err(Cause::new("a transposing load is simulated only for a whole wave of 32"));
            }
            results = exchange::transpose_squares(&results, bits.into());
        }
        Shape::ToLds => {
            let base = (wave.m0() & 0x3_ffff).wrapping_add_signed(instruction.modifiers.offset);
            let (dwords, stride) = (access.bytes.div_ceil(4).into(), if access.bytes > 4 { 16 } else { 4 });
            return lanes_of(wave.exec()).try_for_each(|lane| {
                let addresses = (u64::from(base) + stride * lane as u64..).step_by(4);
                let mut words = results.iter().take(dwords).zip(addresses);
                let stored =
                    words.try_for_each(|(word, at)| ports.store(Space::Shared, lane, at, 4, word[lane].into()));
                stored.map_err(|cause| cause.in_lane(lane as u32))
            });
        }
        Shape::Transposed(_) if wave.exec() != wave.all_lanes() => {
            return Err(Cause::new("a transposing load needs all lanes to be active"));
        }
        Shape::Transposed(bits) => {
            [results[0], results[1]] = exchange::transpose([results[0], results[1]], bits.into())
        }
        _ => {}
    }
    deliver(instruction, &results, wave);
    Ok(())
}

fn store(
    instruction: &Instruction,
    access: Access,
    parts: &[Part],
    wave: &Wave,
    ports: &mut Ports,
) -> Result<(), Cause> {
    let shift = if access.shape == Shape::High { 16 } else { 0 };
    parts.iter().try_for_each(|part| {
        locate(instruction, part, wave)?.visit(|space, lane, address| {
            ports.store(space, lane, address, part.size, lane_bits(wave, part.data, lane, part.size) >> shift)
        })
    })
}

fn atomic(
    instruction: &Instruction,
    update: Update,
    parts: &[Part],
    wave: &mut Wave,
    ports: &mut Ports,
) -> Result<(), Cause> {
    let mut results = [[0; 64]; _];
    for part in parts {
        let second = match instruction.row().format() {
            Format::Ds => slot_of(instruction.src[Instruction::DATA2]),
            _ => part.data + part.size as usize / 4,
        };
        locate(instruction, part, wave)?.visit(|space, lane, address| {
            let data = [part.data, second].map(|slot| lane_bits(wave, slot, lane, part.size));
            // Only LDS follows the wave's mode, and only for f32.
            let mode = (space == Space::Shared && update.ty == Type::F32).then_some(wave.mode);
            let old = ports.update(space, lane, address, part.size, |old| update.apply(old, data, mode))?;
            gather(&mut results, part, lane, old);
            Ok(())
        })?;
    }
    deliver(instruction, &results, wave);
    Ok(())
}
