//! Moves values between registers and columns, with the modifiers that apply on the way.

use std::ops::Range;

use warpwave_amd_isa::{Features, File, Omod, Operand, Register, Select, Special, Type, Unused, WaveSize};
use warpwave_float::{F16, F32, F64, Format, Rounding};

use super::lanes::{Column, Work};
use crate::wave::{Wave, lanes_of, slot};

/// A run of bits in an operand.
#[derive(Clone, Copy)]
pub struct Field {
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    /// All of a value of this type, or for a 16-bit one the half that `high` names.
    pub fn of(ty: Type, high: bool) -> Self {
        match ty.dwords(WaveSize::Wave64) {
            _ if ty.is_16_bit() => Self { shift: 16 * u32::from(high), bits: 16 },
            1 => Self { shift: 0, bits: 32 },
            _ => Self { shift: 0, bits: 64 },
        }
    }

    pub fn selected(select: Select, ty: Type) -> Self {
        match select {
            Select::Byte0 | Select::Byte1 | Select::Byte2 | Select::Byte3 => Self { shift: 8 * select as u32, bits: 8 },
            Select::Word0 | Select::Word1 => Self::of(Type::U16, select == Select::Word1),
            Select::Dword => Self::of(ty, false),
        }
    }

    /// At the bottom of a word.
    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    fn top_bit(self) -> u64 {
        1 << (self.bits - 1)
    }
}

/// What an instruction does with denormals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Denormals {
    ByMode,
    Flush,
    Keep,
}

impl Denormals {
    fn flushes(self, by_mode: bool) -> bool {
        self == Self::Flush || self == Self::ByMode && by_mode
    }
}

fn format_of(ty: Type) -> Option<Format> {
    match ty {
        Type::F16 | Type::K16 => Some(F16),
        Type::F32 | Type::K32 => Some(F32),
        Type::F64 => Some(F64),
        _ => None,
    }
}

pub fn is_signed(ty: Type) -> bool {
    matches!(ty, Type::I16 | Type::I32 | Type::I64)
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// The slot of one register, or of the first of two.
    Narrow(usize),
    Wide(usize),
    Scalar(Register),
    Special(Special),
    Constant(u64),
}

impl Origin {
    /// A constant has the value that `ty` gives it.
    pub fn new(operand: Operand, ty: Type, literal: u32) -> Self {
        match operand {
            Operand::Register(register) if register.file == File::Scalar => Self::Scalar(register),
            Operand::Register(register) if register.dwords == 1 => Self::Narrow(slot(register)),
            Operand::Register(register) => Self::Wide(slot(register)),
            Operand::Special(special) => Self::Special(special),
            Operand::Inline(inline) => Self::Constant(inline.bits(ty)),
            Operand::Literal => Self::Constant(ty.literal_bits(literal)),
            Operand::None | Operand::Null | Operand::Immediate(_) => Self::Constant(0),
        }
    }

    /// The value of an operand that is the same in all lanes.
    #[inline]
    pub fn uniform(self, wave: &Wave) -> u64 {
        match self {
            Self::Scalar(register) => wave.read_register(register),
            Self::Special(special) => wave.special(special),
            Self::Constant(value) => value,
            Self::Narrow(_) | Self::Wide(_) => 0,
        }
    }
}

/// Selection, extension, `abs` and `neg` are one formula, [`Source::extract`], with different constants.
#[derive(Clone, Copy)]
pub struct Source {
    origin: Origin,
    shift: u32,
    mask: u64,
    flip: u64,
    bias: u64,
    type_mask: u64,
    format: Option<Format>,
    pub denormals: Denormals,
    /// An f16 that the function takes as an f32.
    pub widens: bool,
}

impl Source {
    /// `sign_extend` is for a field narrower than the type.
    pub fn new(origin: Origin, ty: Type, field: Field, sign_extend: bool) -> Self {
        let whole = Field::of(ty, false);
        let signed = if field.bits < whole.bits { sign_extend } else { is_signed(ty) };
        let field = Field { bits: field.bits.min(whole.bits), ..field };
        let sign = if signed { field.top_bit() } else { 0 };
        Self {
            origin,
            shift: field.shift,
            mask: field.mask(),
            flip: sign,
            bias: sign,
            type_mask: if is_signed(ty) { u64::MAX } else { whole.mask() },
            format: format_of(ty),
            denormals: Denormals::ByMode,
            widens: false,
        }
    }

    /// Clears some bits, and then inverts some.
    pub fn with_signs(self, cleared: u64, inverted: u64) -> Self {
        Self { mask: self.mask & !cleared, flip: self.flip ^ inverted, ..self }
    }

    #[inline(always)]
    pub fn extract(&self, raw: u64) -> u64 {
        (raw >> self.shift & self.mask ^ self.flip).wrapping_sub(self.bias) & self.type_mask
    }

    #[inline]
    pub fn read(&self, wave: &Wave, lanes: Range<usize>, column: &mut Column) {
        let column = &mut column[lanes.clone()];
        let register = |slot: usize| &wave.vector[slot][lanes.clone()];
        match self.origin {
            Origin::Narrow(slot) => {
                column.iter_mut().zip(register(slot)).for_each(|(value, &raw)| *value = self.extract(raw.into()));
            }
            Origin::Wide(slot) => {
                for (value, (&low, &high)) in column.iter_mut().zip(register(slot).iter().zip(register(slot + 1))) {
                    *value = self.extract(u64::from(low) | u64::from(high) << 32);
                }
            }
            origin => column.fill(self.extract(origin.uniform(wave))),
        }
        if let Some(format) = self.format
            && self.denormals.flushes(wave.mode.flushes_inputs(format))
        {
            column.iter_mut().for_each(|value| *value = format.flush(*value));
        }
        if self.widens {
            column.iter_mut().for_each(|value| *value = F16.convert(*value, F32, Rounding::Nearest));
        }
    }

    pub fn is_infinite(&self, value: u64) -> bool {
        self.format.is_some_and(|format| if self.widens { F32 } else { format }.is_infinite(value))
    }
}

/// A field of one vector register, or two whole ones.
#[derive(Clone, Copy)]
pub struct Destination {
    pub slot: usize,
    pub ty: Type,
    pub field: Field,
    pub rest: Unused,
    pub omod: Omod,
    pub denormals: Denormals,
}

impl Destination {
    /// Applies `omod`, the denormal mode and `clamp`.
    #[inline]
    pub fn finish(&self, work: &Work, results: &mut Column) {
        let (results, mode, clamp) = (&mut results[work.lanes.clone()], work.mode, work.form.clamp);
        if self.ty == Type::PkF16 {
            let half = |value: u64| self.finish_float(F16, value & 0xffff, work);
            results.iter_mut().for_each(|value| *value = half(*value) | half(*value >> 16) << 16);
        } else if let Some(format) = format_of(self.ty) {
            if clamp || self.omod != Omod::None {
                results.iter_mut().for_each(|value| *value = self.finish_float(format, *value, work));
            } else if self.denormals.flushes(mode.flushes_results(format)) {
                results.iter_mut().for_each(|value| *value = format.flush(*value));
            }
        } else if clamp && matches!(self.ty, Type::U16 | Type::I16 | Type::U32 | Type::I32) {
            let whole = Field::of(self.ty, false);
            let least = if is_signed(self.ty) { -(whole.top_bit() as i64) } else { 0 };
            let most = least + whole.mask() as i64;
            results.iter_mut().for_each(|value| *value = (*value as i64).clamp(least, most) as u64);
        }
    }

    fn finish_float(&self, format: Format, mut value: u64, work: &Work) -> u64 {
        let (mode, clamp) = (work.mode, work.form.clamp);
        let clamps_nans = mode.dx10_clamp() || work.form.features.contains(Features::NO_NAN_MODES);
        if self.denormals.flushes(mode.flushes_results(format)) {
            value = format.flush(value);
            if self.omod != Omod::None && !mode.ieee() {
                let scaled =
                    format.flush(format.scale(value, [0, 1, 2, -1][self.omod as usize], mode.rounding(format)));
                value = if format.is_zero(scaled) { 0 } else { scaled };
            }
        }
        if !clamp || format.is_nan(value) && !clamps_nans {
            value
        } else if format.is_nan(value) || format.is_negative(value) {
            0
        } else {
            value.min(format.one())
        }
    }

    #[inline]
    pub fn write(&self, wave: &mut Wave, results: &Column, writing: u64) {
        let Field { shift, bits } = self.field;
        if bits >= 32 {
            update(wave, self.slot, results, writing, |_, value| value as u32);
            if bits == 64 {
                update(wave, self.slot + 1, results, writing, |_, value| (value >> 32) as u32);
            }
            return;
        }
        let mask = self.field.mask() as u32;
        let sign = if self.rest == Unused::SignExtend { self.field.top_bit() as u32 } else { 0 };
        let kept = if self.rest == Unused::Preserve { !(mask << shift) } else { 0 };
        let place = |old, value| old & kept | (value as u32 & mask ^ sign).wrapping_sub(sign) << shift;
        update(wave, self.slot, results, writing, place);
    }
}

#[inline(always)]
fn update(wave: &mut Wave, slot: usize, results: &Column, writing: u64, place: impl Fn(u32, u64) -> u32) {
    let register = &mut wave.vector[slot];
    let count = writing.trailing_ones();
    if writing.unbounded_shr(count) == 0 {
        register[..count as usize].iter_mut().zip(results).for_each(|(old, &value)| *old = place(*old, value));
    } else {
        lanes_of(writing).for_each(|lane| register[lane] = place(register[lane], results[lane]));
    }
}
