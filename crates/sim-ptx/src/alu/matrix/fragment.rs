//! How a matrix is spread over the registers of a warp.
//!
//! A matrix is cut into tiles of 8 rows, which follow each other downwards and then to the right. In a tile, four
//! neighbouring lanes share a row, and each holds a run of neighbouring elements. B is seen transposed, as N by K.

use warpwave_float::{BF16, E4M3, E5M2, F16, F32, F64, Format, Rounding, TF32};
use warpwave_sim::Cause;

use super::counted;
use crate::alu::float::canonical_nan;
use crate::alu::{Integer, ones, pack, required};
use crate::decode::Decoder;
use crate::lanes::{Lanes, Row, Source, WARP_SIZE};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Float(Format),
    Signed(u32),
    Unsigned(u32),
}

const ELEMENTS: &[(&str, Element)] = &[
    ("f64", Element::Float(F64)),
    ("f32", Element::Float(F32)),
    ("tf32", Element::Float(TF32)),
    ("f16", Element::Float(F16)),
    ("bf16", Element::Float(BF16)),
    ("e4m3", Element::Float(E4M3)),
    ("e5m2", Element::Float(E5M2)),
    ("s32", Element::Signed(32)),
    ("s8", Element::Signed(8)),
    ("u8", Element::Unsigned(8)),
    ("s4", Element::Signed(4)),
    ("u4", Element::Unsigned(4)),
];

impl Element {
    pub fn decode(decoder: &mut Decoder) -> Result<Self, Cause> {
        required(decoder, ELEMENTS)
    }

    /// The room that it takes.
    pub fn bits(self) -> u32 {
        match self {
            Self::Float(format) => format.bits().next_power_of_two(),
            Self::Signed(bits) | Self::Unsigned(bits) => bits,
        }
    }

    /// Reads one of the elements in `word`, counted from the bottom.
    pub fn value(self, word: u64, index: usize) -> f64 {
        let bits = word >> (index as u32 * self.bits()) & ones(self.bits());
        match self {
            Self::Float(format) => format.to_f64(bits >> (self.bits() - format.bits())),
            Self::Signed(width) => Integer::new(width, true).value(bits) as i64 as f64,
            Self::Unsigned(_) => bits as f64,
        }
    }

    fn round(self, value: f64, saturate: bool) -> u64 {
        match self {
            Self::Float(format) if value.is_nan() => canonical_nan(format),
            Self::Float(format) => format.round(value, Rounding::Nearest),
            _ if saturate => value as i32 as u64,
            _ => value as i64 as u64,
        }
    }

    pub fn per_register(self) -> usize {
        (32 / self.bits()).max(1) as usize
    }
}

pub struct Matrix {
    columns: usize,
    /// Row by row.
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    pub fn set(&mut self, (row, column): (usize, usize), value: f64) {
        self.values[row * self.columns + column] = value;
    }

    /// Adds `a` times the transpose of `b`. Only products of f64 elements are inexact, and need fusing.
    pub fn add_product(&mut self, a: &Self, b: &Self, element: Element) {
        let fused = element == Element::Float(F64);
        for (sums, left) in self.values.chunks_mut(self.columns).zip(a.values.chunks(a.columns)) {
            for (sum, right) in sums.iter_mut().zip(b.values.chunks(b.columns)) {
                for (x, y) in left.iter().zip(right) {
                    *sum = if fused { x.mul_add(*y, *sum) } else { x * y + *sum };
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fragment {
    pub element: Element,
    rows: usize,
    columns: usize,
    /// How many neighbouring elements a lane has in each tile.
    run: usize,
    pub registers: usize,
}

impl Fragment {
    pub fn factor(element: Element, rows: usize, columns: usize) -> Self {
        Self::new(element, rows, columns, element.per_register())
    }

    pub fn accumulator(element: Element, rows: usize, columns: usize) -> Self {
        Self::new(element, rows, columns, 2)
    }

    fn new(element: Element, rows: usize, columns: usize, run: usize) -> Self {
        Self { element, rows, columns, run, registers: rows * columns / WARP_SIZE / element.per_register() }
    }

    pub fn repeated_in(self, registers: usize) -> Self {
        Self { registers, ..self }
    }

    /// Whether it is made of whole tiles, and these of whole registers.
    pub fn fills_registers(self) -> bool {
        let whole_tiles = self.columns > 0 && self.columns.is_multiple_of(4 * self.run);
        whole_tiles && self.run.is_multiple_of(self.element.per_register())
    }

    pub fn sources(self, decoder: &mut Decoder, operand: usize) -> Result<Vec<Source>, Cause> {
        let ty = match self.element {
            Element::Float(F64) => Type::F64,
            Element::Float(F32) => Type::F32,
            _ => Type::B32,
        };
        counted(decoder.sources(operand, ty)?, self.registers)
    }

    /// The row and column of the element with this index in a register.
    pub fn position(self, register: usize, index: usize) -> impl Fn(usize) -> (usize, usize) {
        let index = (register * self.element.per_register() + index) % (self.rows * self.columns / WARP_SIZE);
        let (tile, tiles_down) = (index / self.run, self.rows / 8);
        let (row, column) = (tile % tiles_down * 8, tile / tiles_down * 4 * self.run + index % self.run);
        move |lane| (row + lane / 4, column + lane % 4 * self.run)
    }

    pub fn read(self, lanes: &Lanes, sources: &[Source]) -> Matrix {
        self.gather(sources.iter().map(|&source| row(lanes, source)))
    }

    pub fn gather(self, registers: impl Iterator<Item = Row>) -> Matrix {
        let mut matrix = Matrix::zeros(self.rows, self.columns);
        for (register, words) in registers.enumerate() {
            for index in 0..self.element.per_register() {
                let position = self.position(register, index);
                for (lane, &word) in words.iter().enumerate() {
                    matrix.set(position(lane), self.element.value(word, index));
                }
            }
        }
        matrix
    }

    /// What one of the registers holds of `matrix`.
    pub fn scatter(self, matrix: &Matrix, register: usize, saturate: bool) -> Row {
        let position = self.position(register, 0);
        std::array::from_fn(|lane| {
            let (row, column) = position(lane);
            let run = &matrix.values[row * matrix.columns + column..];
            let element = |index: u32| self.element.round(run[index as usize], saturate);
            pack(self.element.per_register() as u32, self.element.bits(), element)
        })
    }
}

/// An operand's value in every lane.
pub fn row(lanes: &Lanes, source: Source) -> Row {
    std::array::from_fn(|lane| lanes.get(source, lane))
}
