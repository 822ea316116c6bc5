//! Directives that set symbols, add data or align.

use super::Parser;
use super::cursor::{Result, flaw};
use super::expression::{Known, either_sign, within};

/// A short text must not ask for any amount of memory.
const MAX_FILLED_BYTES: usize = 16 << 20;
const MAX_ALIGNMENT_LOG: i64 = 16;
/// `s_nop 0`, in every generation.
const NOP: i64 = 0xbf80_0000;

impl Parser<'_> {
    pub fn directive(&mut self, name: &str, at: usize) -> Result<()> {
        match name {
            ".text" => Ok(()),
            ".set" | ".equ" => {
                let at = self.cursor.at;
                let Some(symbol) = self.cursor.symbol() else { return self.cursor.expected("a symbol") };
                self.cursor.expect(",")?;
                self.assign(symbol, at)
            }
            ".byte" => self.data(1),
            ".short" | ".2byte" => self.data(2),
            ".long" | ".int" | ".4byte" => self.data(4),
            ".quad" | ".8byte" => self.data(8),
            ".zero" | ".space" | ".skip" => {
                let count = self.constant(0..=i32::MAX.into())?;
                let byte = self.argument(either_sign(8))?.unwrap_or(0);
                self.fill(count as usize, 1, byte, at)
            }
            ".fill" => {
                let count = self.constant(0..=i32::MAX.into())?;
                let size = self.argument(1..=8)?.unwrap_or(1);
                let value = self.argument(either_sign(32))?.unwrap_or(0);
                self.fill(count as usize, size as usize, i64::from(value as u32), at)
            }
            ".p2align" | ".p2alignl" => {
                let log = self.constant(0..=MAX_ALIGNMENT_LOG)?;
                self.align(1 << log, if name == ".p2align" { 1 } else { 4 }, at)
            }
            ".align" | ".balign" => match self.constant(1..=1 << MAX_ALIGNMENT_LOG)? as usize {
                alignment if alignment.is_power_of_two() => self.align(alignment, 1, at),
                alignment => flaw(at, format!("the alignment {alignment} is not a power of two")),
            },
            _ => flaw(at, format!("the directive `{name}` is not supported")),
        }
    }

    fn argument(&mut self, range: std::ops::RangeInclusive<i64>) -> Result<Option<i64>> {
        self.cursor.eat(",").then(|| self.constant(range)).transpose()
    }

    fn data(&mut self, size: usize) -> Result<()> {
        loop {
            let (at, value) = (self.cursor.at, self.plain_number()?);
            if size < 8 && value.known != Known::NotYet {
                within(at, value.number, either_sign(8 * size as u32))?;
            }
            self.output.bytes.extend(&value.number.to_le_bytes()[..size]);
            if !self.cursor.eat(",") {
                return Ok(());
            }
        }
    }

    /// Pads with the given value, of `size` bytes, or else with no-ops. Zeros come first where those do not fit.
    fn align(&mut self, alignment: usize, size: usize, at: usize) -> Result<()> {
        let (size, value) = match self.argument(either_sign(8 * size as u32))? {
            Some(value) if value != 0 => (size, value),
            _ => (4, NOP),
        };
        let gap = self.output.bytes.len().wrapping_neg() % alignment;
        self.fill(gap % size, 1, 0, at)?;
        self.fill(gap / size, size, value, at)
    }

    fn fill(&mut self, count: usize, size: usize, value: i64, at: usize) -> Result<()> {
        let length = count.saturating_mul(size);
        if length > MAX_FILLED_BYTES.saturating_sub(self.output.bytes.len()) {
            return flaw(at, format!("the code would be larger than {} MiB", MAX_FILLED_BYTES >> 20));
        }
        self.output.bytes.extend(value.to_le_bytes()[..size].repeat(count));
        Ok(())
    }
}
