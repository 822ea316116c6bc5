//! Interpolates a primitive's attributes for its pixels.
//!
//! The low half of `m0` is the address of the parameters in LDS, and its high half has a bit for each quad after the
//! first that starts another primitive. They lie by attribute and then by primitive, in 12 dwords each: `P0` and `P10`
//! for each channel, and then the four `P20`. From gfx11 on they are first loaded to three lanes of each quad.

use warpwave_amd_isa::{File, Instruction, Modifiers, Omod, Opcode, Switches};
use warpwave_float::{F16, F32, Rounding};
use warpwave_sim::{Cause, fault};

use crate::memory::{Ports, Space};
use crate::wave::{Lanes, Wave, lanes_of, slot};

const P0: usize = 0;
const P10: usize = 1;
const P20: usize = 2;

#[derive(Clone, Copy)]
pub enum Operation {
    /// A parameter times a coordinate, plus `P0` or the result so far.
    Step {
        parameter: usize,
        addend: Addend,
        has_halves: bool,
        /// Whether the parameters come in the first source, and not from LDS.
        is_loaded: bool,
        truncates: bool,
    },
    Move,
    LoadParameters,
    LoadDirect,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Addend {
    P0,
    Destination,
    Source,
}

impl Operation {
    /// `None` for the instructions of other units.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        use Opcode as O;
        let (parameter, addend, has_halves, is_loaded) = match instruction.opcode {
            O::v_interp_mov_f32 => return Some(Self::Move),
            O::lds_param_load => return Some(Self::LoadParameters),
            O::lds_direct_load => return Some(Self::LoadDirect),
            O::v_interp_p1_f32 => (P10, Addend::P0, false, false),
            O::v_interp_p2_f32 => (P20, Addend::Destination, false, false),
            O::v_interp_p1ll_f16 => (P10, Addend::P0, true, false),
            O::v_interp_p2_f16 => (P20, Addend::Source, true, false),
            O::v_interp_p10_f32 => (P10, Addend::P0, false, true),
            O::v_interp_p2_inreg_f32 => (P20, Addend::Source, false, true),
            O::v_interp_p10_f16_f32 | O::v_interp_p10_rtz_f16_f32 => (P10, Addend::P0, true, true),
            O::v_interp_p2_f16_f32 | O::v_interp_p2_rtz_f16_f32 => (P20, Addend::Source, true, true),
            _ => return None,
        };
        let truncates = matches!(instruction.opcode, O::v_interp_p10_rtz_f16_f32 | O::v_interp_p2_rtz_f16_f32);
        Some(Self::Step { parameter, addend, has_halves, is_loaded, truncates })
    }

    pub fn execute(self, instruction: &Instruction, wave: &mut Wave, ports: &mut Ports) -> Result<(), Cause> {
        let Some(destination) = instruction.dst[0].register().map(slot) else { fault!("the result has no register") };
        if instruction.modifiers.omod != Omod::None || instruction.has(Switches::CLAMP) {
            fault!("output modifiers of an interpolation are not simulated");
        }
        let (exec, mut results): (_, Lanes) = (wave.exec(), [0; 64]);
        let lanes = match self {
            Self::LoadParameters | Self::LoadDirect => lanes_of(exec).fold(0, |quads, lane| quads | 0xf << (lane & !3)),
            _ => exec,
        };
        for lane in lanes_of(lanes) {
            results[lane] = self.result(&mut Pixel { instruction, wave, ports, lane }, destination)?;
        }
        wave.write_lanes(destination, &results, lanes);
        Ok(())
    }

    fn result(self, pixel: &mut Pixel, destination: usize) -> Result<u32, Cause> {
        let (instruction, lane, old) = (pixel.instruction, pixel.lane, pixel.wave.vector[destination][pixel.lane]);
        let Self::Step { parameter, addend, has_halves, is_loaded, truncates } = self else {
            return match self {
                Self::Move => pixel.parameter([P10, P20, P0][instruction.constant(1).unwrap_or(0) as usize % 3]),
                Self::LoadParameters if lane % 4 > P20 => Ok(0),
                Self::LoadParameters => pixel.parameter(lane % 4),
                _ => pixel.direct(),
            };
        };
        let mut fetch = |place: usize, parameter: usize| -> Result<u64, Cause> {
            let word =
                if is_loaded { pixel.source(place, lane & !3 | parameter) } else { pixel.parameter(parameter)? };
            let is_high = instruction.has(Switches::HIGH) || instruction.modifiers.op_sel >> place & 1 != 0;
            Ok(if has_halves {
                F16.convert(u64::from((word >> (16 * u32::from(is_high))) as u16), F32, Rounding::Nearest)
            } else {
                word.into()
            })
        };
        let factor = fetch(0, parameter)?;
        let sum = match addend {
            Addend::P0 => fetch(2, P0)?,
            Addend::Destination => old.into(),
            Addend::Source => pixel.source(2, lane).into(),
        };
        let mut sources = [factor, pixel.source(1, lane).into(), sum];
        let Modifiers { abs, neg, op_sel, .. } = instruction.modifiers;
        for (place, source) in sources.iter_mut().enumerate() {
            *source = *source & !(u64::from(abs >> place & 1) << 31) ^ u64::from(neg >> place & 1) << 31;
        }
        let rounding = if truncates { Rounding::Zero } else { pixel.wave.mode.rounding(F32) };
        let result = F32.fma(sources[0], sources[1], sources[2], rounding);
        if !has_halves || parameter == P10 {
            return Ok(result as u32);
        }
        let shift = if op_sel & Modifiers::DST_HIGH == 0 { 0 } else { 16 };
        Ok(old & !(0xffff << shift) | (F32.convert(result, F16, rounding) as u32) << shift)
    }
}

struct Pixel<'a, 'p> {
    instruction: &'a Instruction,
    wave: &'a Wave,
    ports: &'a mut Ports<'p>,
    lane: usize,
}

impl Pixel<'_, '_> {
    fn source(&self, place: usize, lane: usize) -> u32 {
        match self.instruction.src[place].register().filter(|register| register.file != File::Scalar) {
            Some(register) => self.wave.vector[slot(register)][lane],
            None => self.wave.read_scalar(self.instruction, place) as u32,
        }
    }

    fn parameter(&mut self, parameter: usize) -> Result<u32, Cause> {
        let (m0, attribute) = (self.wave.m0(), self.instruction.constant(0).unwrap_or(0) as u32);
        let primitive_of = |lane: usize| (m0 >> 16 & ((1 << (lane / 4)) - 1)).count_ones();
        let entry = attribute / 4 * (primitive_of(self.wave.lanes() - 1) + 1) + primitive_of(self.lane);
        let dword = if parameter == P20 { 8 + attribute % 4 } else { 2 * (attribute % 4) + parameter as u32 };
        let address = (m0 & 0xffff) + 4 * (12 * entry + dword);
        self.ports.load(Space::Shared, self.lane, address.into(), 4).map(|word| word as u32)
    }

    /// `m0` has the address, and above it the size and whether the value is signed.
    fn direct(&mut self) -> Result<u32, Cause> {
        let (m0, unused) = (self.wave.m0(), [24, 16, 0, 0][self.wave.m0() as usize >> 16 & 3]);
        let word = self.ports.load(Space::Shared, self.lane, (m0 & 0xffff).into(), 4 - unused / 8)? as u32;
        Ok(if m0 >> 18 & 1 == 0 { word } else { ((word << unused) as i32 >> unused) as u32 })
    }
}
