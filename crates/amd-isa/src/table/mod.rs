//! The instruction table, a file for each family. A row reads
//!
//! ```text
//! name  [destinations] [sources]  kind  {what it implicitly reads and writes}  => column, column;
//! ```
//!
//! and a column is `FEATURE format number "name if it differs" OPTIONS`. A processor takes the first column whose
//! feature it has. The words are those of [`Type`], [`Kind`], [`Implicit`] and [`Options`](crate::Options).

use std::fmt;
use std::sync::OnceLock;

use crate::{Access, Element, Format, Implicit, Kind, Matrix, PROCESSORS, Processor, Row, Shape, Type};

/// Defines a family's `ROWS`, and a constant of [`Opcode`] for each, numbered from `$first`.
macro_rules! rows {
    (from $first:expr; $(
        $name:ident [$($dst:ident)*] [$($src:ident)*] $kind:ident $(($($argument:expr),*))? $({$($implicit:ident)*})? =>
        $($needs:ident $format:ident $number:literal $($alias:literal)? $($option:ident)*),+;
    )*) => {
        #[allow(non_camel_case_types)]
        enum Place { $($name),* }

        #[allow(non_upper_case_globals)]
        impl super::Opcode {
            $(pub const $name: Self = Self($first + Place::$name as u16);)*
        }

        pub(super) const END: u16 = $first + ROWS.len() as u16;

        pub(super) const ROWS: &[crate::Row] = &[$(super::complete(crate::Row {
            name: stringify!($name),
            kind: crate::Kind::$kind $(($($argument),*))?,
            dst: super::padded(&[$(crate::Type::$dst),*]),
            src: super::padded(&[$(crate::Type::$src),*]),
            implicit: crate::Implicit::from_bits_retain(0 $($(| crate::Implicit::$implicit.bits())*)?),
            placements: &[$(crate::Placement {
                needs: crate::Features::$needs,
                format: crate::Format::$format,
                number: $number,
                name: [$($alias,)? stringify!($name)][0],
                options: crate::Options::from_bits_retain(0 $(| crate::Options::$option.bits())*),
            }),+],
        })),*];
    };
}

mod buffer;
mod compare;
mod flat;
mod graphics;
mod image;
mod lds;
mod matrix;
mod scalar;
mod scalar_float;
mod scalar_memory;
mod scaled;
mod vector;

/// In the order of their opcodes.
const FAMILIES: [&[Row]; 12] = [
    scalar::ROWS,
    scalar_float::ROWS,
    scalar_memory::ROWS,
    vector::ROWS,
    scaled::ROWS,
    compare::ROWS,
    matrix::ROWS,
    lds::ROWS,
    flat::ROWS,
    buffer::ROWS,
    graphics::ROWS,
    image::ROWS,
];

static ROWS: [Row; Opcode::COUNT] = {
    let mut rows = [FAMILIES[0][0]; Opcode::COUNT];
    let (mut family, mut next) = (0, 0);
    while family < FAMILIES.len() {
        let count = FAMILIES[family].len();
        rows.split_at_mut(next).1.split_at_mut(count).0.copy_from_slice(FAMILIES[family]);
        (family, next) = (family + 1, next + count);
    }
    rows
};

/// Room for 256 numbers of each format, and then for the 1024 of VOP3.
const KEYS: usize = key(Format::Vop3, 1024);

const fn key(format: Format, number: u16) -> usize {
    let page = if matches!(format, Format::Vop3) { Format::Mimg as usize + 1 } else { format as usize };
    page * 256 + number as usize
}

/// For each processor that has decoded anything, the opcode with each format and number.
static NUMBERED: [OnceLock<Vec<Option<Opcode>>>; PROCESSORS.len()] = [const { OnceLock::new() }; PROCESSORS.len()];

fn number_opcodes(processor: &Processor) -> Vec<Option<Opcode>> {
    let mut index = vec![None; KEYS];
    for opcode in Opcode::all() {
        if let Some(placement) = opcode.row().placement(processor) {
            let other = index[key(placement.format, placement.number)].replace(opcode);
            debug_assert!(other.is_none(), "{opcode:?} has the number of {other:?} on {}", processor.name);
        }
    }
    index
}

/// An instruction, whatever its generation and encoding. The constants, which can be patterns, are named as
/// [`Row::name`] is: `Opcode::ds_load_b32` is also gfx9's `ds_read_b32`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(u16);

impl Opcode {
    pub const COUNT: usize = image::END as usize;

    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..image::END).map(Opcode)
    }

    /// A dense number below [`Opcode::COUNT`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The opcode with this [`Opcode::index`].
    pub const fn from_index(index: u16) -> Option<Opcode> {
        if index < image::END { Some(Opcode(index)) } else { None }
    }

    pub const fn row(self) -> &'static Row {
        &ROWS[self.index()]
    }

    pub(crate) fn numbered(processor: &Processor, format: Format, number: u16) -> Option<Opcode> {
        let index = PROCESSORS.iter().position(|known| known.elf_machine == processor.elf_machine)?;
        NUMBERED[index].get_or_init(|| number_opcodes(processor))[key(format, number)]
    }

    /// The number in a dual instruction. Those from 16 can only be the second half.
    pub fn dual_number(self) -> Option<u8> {
        vector::DUAL.iter().find(|entry| entry.0 == self).map(|entry| entry.1)
    }

    pub(crate) fn with_dual_number(number: u8) -> Option<Opcode> {
        vector::DUAL.iter().find(|entry| entry.1 == number).map(|entry| entry.0)
    }

    /// The mnemonic on a processor that has the instruction.
    pub fn name_on(self, processor: &Processor) -> Option<&'static str> {
        self.row().placement(processor).map(|placement| placement.name)
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.row().name)
    }
}

const fn padded<const N: usize>(types: &[Type]) -> [Type; N] {
    let mut all = [Type::None; N];
    all.split_at_mut(types.len()).0.copy_from_slice(types);
    all
}

/// Adds what follows from a row's format and kind.
const fn complete(mut row: Row) -> Row {
    let scalar = row.format().is_scalar_alu() || matches!(row.format(), Format::Smem);
    if !scalar && !row.implicit.contains(Implicit::IGNORES_EXEC) {
        row.implicit = row.implicit.union(Implicit::READS_EXEC);
    }
    row.implicit = row.implicit.union(match row.kind {
        Kind::ScalarCompare(_) => Implicit::WRITES_SCC,
        Kind::Smfmac(_) | Kind::Load(Access { shape: Shape::Low | Shape::High, .. }) => Implicit::READS_DST,
        Kind::Load(Access { shape: Shape::ToLds, .. }) => Implicit::READS_M0,
        _ => Implicit::empty(),
    });
    row
}

const fn bytes(bytes: u8, shape: Shape) -> Access {
    Access { bytes, signed: false, shape }
}

const fn signed(bytes: u8, shape: Shape) -> Access {
    Access { bytes, signed: true, shape }
}

const fn product([m, n, k, blocks]: [u8; 4], [a, b, result]: [Element; 3], passes: u8) -> Matrix {
    Matrix { m, n, k, blocks, a, b, result, passes }
}
