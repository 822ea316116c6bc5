//! What the table says about an instruction.

use bitflags::bitflags;

use crate::{Features, Image, Processor, Type};

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// gfx11's name for the instruction, or else that of the newest generation that has it.
    pub name: &'static str,
    pub kind: Kind,
    /// The types of [`Instruction::dst`](crate::Instruction) and `src`, place by place. Addresses have their widest.
    pub dst: [Type; 2],
    pub src: [Type; 4],
    pub implicit: Implicit,
    pub placements: &'static [Placement],
}

impl Row {
    /// Where the processor has the instruction, if it does.
    pub const fn placement(&self, processor: &Processor) -> Option<&'static Placement> {
        let mut rest = self.placements;
        while let [placement, others @ ..] = rest {
            if processor.has(placement.needs) {
                return Some(placement);
            }
            rest = others;
        }
        None
    }

    /// The format in the first column. The memory that an instruction addresses is the same in all.
    pub const fn format(&self) -> Format {
        self.placements[0].format
    }

    /// A bit for each source.
    pub fn source_mask(&self) -> u8 {
        self.sources_where(|ty| ty != Type::None)
    }

    /// A bit for each source whose type passes the test.
    pub fn sources_where(&self, test: impl Fn(Type) -> bool) -> u8 {
        self.src.iter().rev().fold(0, |mask, &ty| mask << 1 | u8::from(test(ty)))
    }

    /// The type that decides the value of a constant in source `index`. It fills each element of an accumulator.
    pub fn constant_type(&self, index: usize) -> Type {
        let Some(matrix) = self.kind.matrix() else { return self.src[index] };
        match (index, matrix.result) {
            (_, Element::F64) => Type::F64,
            (2, Element::F16) => Type::F16,
            (2, Element::BF16) => Type::BF16,
            _ => Type::F32,
        }
    }

    /// Whether `cbsz` and `blgp` choose the types of the matrices' elements. Such an instruction can be scaled.
    pub fn chooses_elements(&self) -> bool {
        matches!(self.kind, Kind::Mfma(Matrix { a: Element::Chosen, .. }))
    }

    pub fn has_truth_table(&self) -> bool {
        self.placements[0].options.contains(Options::TRUTH_TABLE)
    }

    /// The `op_sel_hi` that assembly leaves unwritten.
    pub fn default_op_sel_hi(&self) -> u8 {
        if self.placements[0].options.contains(Options::PACKED) { self.source_mask() } else { 0 }
    }
}

/// Where the processors with some features have an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub needs: Features,
    pub format: Format,
    pub number: u16,
    /// The mnemonic, without the suffix of an encoding.
    pub name: &'static str,
    pub options: Options,
}

/// The layout of an instruction's shortest encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Ds,
    Flat,
    Scratch,
    Global,
    Mubuf,
    Exp,
    Vintrp,
    Vinterp,
    /// Also gfx12's VDSDIR.
    Ldsdir,
    /// Also gfx12's VIMAGE.
    Mimg,
    /// These two are in code alone. The table has their instructions under `Mubuf` and `Mimg`.
    Mtbuf,
    Vsample,
}

impl Format {
    /// Of those before the graphics formats.
    pub(crate) const COUNT: usize = Format::Mubuf as usize + 1;

    pub const fn is_scalar_alu(self) -> bool {
        matches!(self, Format::Sop1 | Format::Sop2 | Format::Sopk | Format::Sopc | Format::Sopp)
    }

    pub const fn is_vector_alu(self) -> bool {
        self.is_e32() || matches!(self, Format::Vop3 | Format::Vop3p | Format::Vinterp)
    }

    pub const fn is_e32(self) -> bool {
        matches!(self, Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vintrp)
    }

    pub const fn is_vector_memory(self) -> bool {
        matches!(self, Format::Flat | Format::Scratch | Format::Global | Format::Mubuf | Format::Mimg)
    }
}

bitflags! {
    /// The encodings and modifiers that an instruction takes, where the processor has them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Options: u32 {
        /// A VOP1, VOP2 or VOPC instruction without a VOP3 form.
        const E32_ONLY = 1 << 0;
        const DPP = 1 << 1;
        const SDWA = 1 << 2;
        /// `neg` and `abs` on the float sources of the VOP3, DPP and SDWA forms.
        const NEG = 1 << 3;
        const CLAMP = 1 << 4;
        const OMOD = 1 << 5;
        const OP_SEL = 1 << 6;
        /// `op_sel` and `op_sel_hi` pick the elements for the two halves of the result.
        const PACKED = 1 << 7;
        /// `op_sel_hi` makes a source an f16, and `op_sel` picks its half.
        const MIX = 1 << 8;
        /// Works on the global data share alone.
        const GDS_ONLY = 1 << 9;
        /// A buffer load that can write to LDS.
        const LDS = 1 << 10;
        /// `neg` and `abs` on sources that are plain bits.
        const NEG_BITS = 1 << 11;
        /// Exists only as a half of a dual instruction.
        const DUAL_ONLY = 1 << 12;
        /// SDWA selects from the source alone.
        const SOURCE_SDWA = 1 << 13;
        /// An atomic that cannot return the old value.
        const NO_RETURN = 1 << 24;
        /// `offset` is the truth table of the three sources.
        const TRUTH_TABLE = 1 << 25;
        /// `op_sel` picks a byte, and is written `byte_sel`.
        const BYTE_SEL = 1 << 20;
        const FLOAT = Self::NEG.bits() | Self::CLAMP.bits() | Self::OMOD.bits();
    }
}

bitflags! {
    /// What an instruction reads and writes besides its operands.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Implicit: u16 {
        const READS_SCC = 1 << 0;
        const WRITES_SCC = 1 << 1;
        const READS_VCC = 1 << 2;
        /// Set for all vector instructions but `v_readlane_b32` and `v_writelane_b32`.
        const READS_EXEC = 1 << 3;
        const WRITES_EXEC = 1 << 4;
        const READS_M0 = 1 << 5;
        const WRITES_M0 = 1 << 6;
        /// `dst[0]` is accumulated into, or written in part.
        const READS_DST = 1 << 7;
        /// `src[0]` is written too.
        const WRITES_SRC = 1 << 8;
        const IGNORES_EXEC = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Salu,
    /// Sets `scc` by comparing the two sources as their types say. An immediate is extended as the first source is.
    ScalarCompare(Condition),
    /// Changes the program counter, or may.
    Branch,
    /// Waits, messages, barriers, modes, and the end of the program.
    Control,
    Valu,
    Transcendental,
    /// Computes in f64, or converts to or from it.
    Double,
    Dot,
    Scale(Conversion),
    /// `v_cmp_*`, and with [`Implicit::WRITES_EXEC`] `v_cmpx_*`, which has no `dst[0]` after gfx9.
    Compare(Condition),
    /// `v_cmp_class_*` and `v_cmpx_class_*`.
    Class,
    Mfma(Matrix),
    /// Sparse: accumulates into the destination, and the third source holds the indices.
    Smfmac(Matrix),
    /// With [`Implicit::READS_DST`] it is sparse, as `Smfmac` is.
    Wmma(Matrix),
    /// The row's format tells which memory.
    Load(Access),
    Store(Access),
    /// The type is that of the value in memory.
    Atomic(Atomic, Type),
    /// Invalidates or writes back a cache.
    Cache,
    /// Moves data between lanes through the LDS hardware.
    Permute,
    /// Loads what a quad shares from LDS, apart from the other LDS instructions.
    Parameter,
    /// Any other instruction of a memory format.
    Other,
}

impl Kind {
    pub const fn matrix(self) -> Option<Matrix> {
        if let Kind::Mfma(matrix) | Kind::Smfmac(matrix) | Kind::Wmma(matrix) = self { Some(matrix) } else { None }
    }

    pub const fn access(self) -> Option<Access> {
        if let Kind::Load(access) | Kind::Store(access) = self { Some(access) } else { None }
    }
}

/// A comparison. The discriminant has a bit for each outcome that passes: less, equal, greater, unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    False,
    Lt,
    Eq,
    Le,
    Gt,
    /// Also "not equal" for integers.
    Lg,
    Ge,
    Ordered,
    Unordered,
    Nge,
    Nlg,
    Ngt,
    Nle,
    Neq,
    Nlt,
    True,
}

impl Condition {
    pub const fn holds(self, ordering: Option<std::cmp::Ordering>) -> bool {
        let bit = match ordering {
            Some(ordering) => ordering as i8 + 1,
            None => 3,
        };
        self as u8 >> bit & 1 != 0
    }
}

/// What a load or store moves for each lane and address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub bytes: u8,
    pub signed: bool,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Whole registers; a narrow load is extended to 32 bits.
    Plain,
    /// The low half of the register (`d16`).
    Low,
    /// The high half of the register (`d16_hi`).
    High,
    /// Two addresses, whose offsets count elements.
    Pair,
    /// Two addresses, whose offsets count 64 elements.
    Pair64,
    /// The address is made from the lane's number (`addtid`).
    ByLane,
    /// Loads into LDS.
    ToLds,
    /// The lanes exchange what they load, in elements of so many bits.
    Transposed(u8),
    /// Converted as the buffer's descriptor says. `bytes` is the size in registers.
    Formatted,
    /// `dmask` and the switches decide the size.
    Image(Image),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Swap,
    /// The new value comes first, then the one to compare with: in `DATA`, or for DS in `DATA` and `DATA2`.
    CompareSwap,
    /// `ds_cmpst_*`: `DATA` is compared with, and `DATA2` is the new value.
    CompareFirstSwap,
    Add,
    Sub,
    /// `data - old`.
    ReverseSub,
    /// `old - data`, or zero if that would be negative.
    ClampedSub,
    /// `old - data`, or `old` if that would be negative.
    ConditionalSub,
    /// If the low dwords are equal, counts the low one up and adds the high ones.
    OrderedAdd,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// `if old >= data { 0 } else { old + 1 }`.
    Inc,
    /// `if old == 0 || old > data { data } else { old - 1 }`.
    Dec,
    /// `old & !data | data2`.
    MaskOr,
    /// `if old >= data { old - data } else { old + data2 }`.
    Wrap,
    /// Swaps at two addresses, as [`Shape::Pair`] and [`Shape::Pair64`] find them.
    SwapPair,
    SwapPair64,
}

/// `blocks` products of an `m` by `k` and a `k` by `n` matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub m: u8,
    pub n: u8,
    pub k: u8,
    pub blocks: u8,
    pub a: Element,
    pub b: Element,
    pub result: Element,
    /// How long the matrix unit is busy, in passes of four cycles.
    pub passes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F64,
    F32,
    Xf32,
    F16,
    BF16,
    Fp8,
    Bf8,
    Fp6,
    Bf6,
    Fp4,
    /// One of [`Element::CHOICES`], by `cbsz` for the first matrix and `blgp` for the second.
    Chosen,
    I32,
    I8,
    /// Signed if the source has its `neg` bit.
    Iu8,
    Iu4,
}

impl Element {
    pub const CHOICES: [Element; 5] = [Element::Fp8, Element::Bf8, Element::Fp6, Element::Bf6, Element::Fp4];
}

/// Converts `count` floats. The narrow ones stand for their value times a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub count: u8,
    pub from: Element,
    pub to: Element,
    /// The source before the scale has random bits to round with.
    pub is_stochastic: bool,
}
