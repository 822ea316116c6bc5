//! `v_cvt_scalef32_*`. A narrow float stands for its value times the scale, of which only the exponent counts.

use warpwave_amd_isa::{Conversion, Instruction, Isa, Modifiers, Type};
use warpwave_float::{F32, F64, Format, Rounding};

use super::element::{format, power_of_two, read_bits, write_bits};
use super::operand::Origin;
use crate::wave::{Wave, lanes_of, slot};

pub struct Scaling {
    count: usize,
    from: Format,
    to: Format,
    /// Two sources give the elements in turn.
    sources: Vec<Origin>,
    scale: Origin,
    result: usize,
    /// Where `op_sel` puts the first element of the source and of the result.
    first_bits: [usize; 2],
    modifiers: Modifiers,
}

impl Scaling {
    /// `None` for stochastic rounding.
    pub fn new(isa: Isa, instruction: &Instruction, conversion: Conversion) -> Option<Self> {
        let (types, modifiers) = (instruction.row().src, instruction.modifiers);
        let present = instruction.src.into_iter().zip(types).filter(|place| place.1 != Type::None);
        let mut sources: Vec<_> = present.map(|(operand, ty)| Origin::new(operand, ty, instruction.literal)).collect();
        let (count, from, to) = (conversion.count.into(), format(isa, conversion.from)?, format(isa, conversion.to)?);
        let place = |format: Format, selector: u8| match count * format.bits() as usize {
            8 => 8 * usize::from(selector & 3),
            16 if format.bits() == 8 && from.bits() == 8 => 16 * usize::from(selector & 1),
            16 => 16 * usize::from(selector >> 1 & 1),
            _ => 0,
        };
        let first_bits = [place(from, modifiers.op_sel), place(to, modifiers.op_sel >> 2)];
        let (scale, result) = (sources.pop()?, slot(instruction.dst[0].register()?));
        (!conversion.is_stochastic).then_some(Self { count, from, to, sources, scale, result, first_bits, modifiers })
    }

    pub fn run(&self, wave: &mut Wave) {
        let bits = self.to.bits() as usize;
        for lane in lanes_of(wave.exec()) {
            let scale = power_of_two((read_bits(wave, self.scale, lane, 0, 32) >> F32.fraction_bits()) as u8);
            let factor = if self.to.bits() < self.from.bits() { scale.recip() } else { scale };
            let mut results = [0; 32];
            for (index, result) in results[..self.count].iter_mut().enumerate() {
                *result = self.round(self.element(wave, lane, index) * factor, wave.mode.fp16_overflow());
            }
            for (index, &result) in results[..self.count].iter().enumerate() {
                write_bits(wave, self.result, lane, self.first_bits[1] + index * bits, bits, result);
            }
        }
    }

    fn element(&self, wave: &Wave, lane: usize, index: usize) -> f64 {
        let (source, bits) = (index % self.sources.len(), self.from.bits() as usize);
        let (origin, first_bit) = (self.sources[source], self.first_bits[0] + index / self.sources.len() * bits);
        let raw = match origin {
            Origin::Narrow(_) | Origin::Wide(_) => read_bits(wave, origin, lane, first_bit, bits),
            _ => origin.uniform(wave) >> first_bit & ((1 << bits) - 1),
        };
        let value = self.from.to_f64(raw);
        let value = if self.modifiers.abs >> source & 1 != 0 { value.abs() } else { value };
        if self.modifiers.neg >> source & 1 != 0 { -value } else { value }
    }

    /// The formats of fewer than 8 bits have nothing but numbers.
    fn round(&self, value: f64, saturates: bool) -> u64 {
        if self.to.bits() < 8 || saturates && self.to.bits() == 8 && value.is_finite() {
            F64.convert_saturating(value.to_bits(), self.to, Rounding::Nearest)
        } else {
            F64.convert(value.to_bits(), self.to, Rounding::Nearest)
        }
    }
}
