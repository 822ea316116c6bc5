//! What each atomic operation leaves in memory.

use warpwave_amd_isa::{Atomic, Type};
use warpwave_float::{BF16, F16, F32, F64, Format, Rounding};

use crate::mode::Mode;

#[derive(Clone, Copy)]
pub struct Update {
    pub atomic: Atomic,
    pub ty: Type,
}

impl Update {
    pub fn size(self) -> u32 {
        if self.ty.is_64_bit() { 8 } else { 4 }
    }

    /// Bits above the size may be anything. Denormals are kept, unless there is a `mode` that flushes them.
    pub fn apply(self, old: u64, [data, data2]: [u64; 2], mode: Option<Mode>) -> u64 {
        let halves = |format: Format| {
            let half = |shift: u32| format.add(old >> shift & 0xffff, data >> shift & 0xffff, Rounding::Nearest);
            half(0) | half(16) << 16
        };
        match self.ty {
            Type::PkF16 => halves(F16),
            Type::PkBF16 => halves(BF16),
            Type::F32 => self.on_floats(F32, [old, data, data2], mode),
            Type::F64 => self.on_floats(F64, [old, data, data2], mode),
            _ => self.on_integers(old, data, data2),
        }
    }

    fn on_integers(self, old: u64, data: u64, data2: u64) -> u64 {
        let rank = |&value: &u64| match self.ty {
            Type::I32 => i128::from(value as i32),
            Type::I64 => i128::from(value as i64),
            _ => i128::from(value),
        };
        match self.atomic {
            Atomic::Swap | Atomic::SwapPair | Atomic::SwapPair64 => data,
            Atomic::CompareSwap if old == data2 => data,
            Atomic::CompareFirstSwap if old == data => data2,
            Atomic::CompareSwap | Atomic::CompareFirstSwap => old,
            Atomic::Add => old.wrapping_add(data),
            Atomic::Sub => old.wrapping_sub(data),
            Atomic::ReverseSub => data.wrapping_sub(old),
            Atomic::ClampedSub => old.saturating_sub(data),
            Atomic::ConditionalSub => old.checked_sub(data).unwrap_or(old),
            Atomic::OrderedAdd if old as u32 != data as u32 => old,
            Atomic::OrderedAdd => (old >> 32).wrapping_add(data >> 32) << 32 | u64::from((old as u32).wrapping_add(1)),
            Atomic::Min => std::cmp::min_by_key(old, data, rank),
            Atomic::Max => std::cmp::max_by_key(old, data, rank),
            Atomic::And => old & data,
            Atomic::Or => old | data,
            Atomic::Xor => old ^ data,
            Atomic::Inc if old >= data => 0,
            Atomic::Inc => old + 1,
            Atomic::Dec if old == 0 || old > data => data,
            Atomic::Dec => old - 1,
            Atomic::MaskOr => old & !data | data2,
            Atomic::Wrap => old.checked_sub(data).unwrap_or(old.wrapping_add(data2)),
        }
    }

    fn on_floats(self, format: Format, [old, data, data2]: [u64; 3], mode: Option<Mode>) -> u64 {
        let flushed = |value, flushes: fn(Mode, Format) -> bool| match mode {
            Some(mode) if flushes(mode, format) => format.flush(value),
            _ => value,
        };
        let input = |value| flushed(value, Mode::flushes_inputs);
        let equals_old = |value| format.to_f64(input(value)) == format.to_f64(input(old));
        let rank = |&value: &u64| format.rank(input(value));
        match self.atomic {
            Atomic::Add => flushed(format.add(input(old), input(data), Rounding::Nearest), Mode::flushes_results),
            Atomic::CompareSwap if equals_old(data2) => data,
            Atomic::CompareFirstSwap if equals_old(data) => data2,
            Atomic::Min | Atomic::Max if format.is_nan(old) => data,
            Atomic::Min if !format.is_nan(data) => std::cmp::min_by_key(old, data, rank),
            Atomic::Max if !format.is_nan(data) => std::cmp::max_by_key(old, data, rank),
            _ => old,
        }
    }
}
