//! Instructions: the hardware's, and a few that stand for them until a later pass.

use bitflags::bitflags;
use warpwave_amd_isa::{Encoding, Implicit, Modifiers, Opcode, Options, Row};
use warpwave_ir::{GlobalId, Site};

use crate::{Operand, RegisterSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Machine(Opcode),
    /// `dst[0] = src[0]`: one dword, or a pair of scalar ones. It never goes from a vector to a scalar register. The
    /// allocator leaves none, and what it makes of one keeps `scc`.
    Copy,
    /// The function's first instruction. Its extra results are the pinned registers that hold something on entry.
    Entry,
    /// Calls the address in `src[0]`, with pinned registers for its extra operands and results.
    Call,
    /// Ends the frame and jumps to `src[0]`, with pinned registers for its extra operands. It serves for returns and for
    /// tail calls, and is the last instruction of a block with [`Exit::None`](crate::Exit). Without a target, the wave
    /// runs on past the end of the function, into the epilogue that a driver appends to a shader.
    ///
    /// Until the frame is built, a chain call has the new `exec` in `src[1]`. If it first asks for the `src[2]` VGPRs
    /// and fails, `src[3]` and the last extra operand are the `exec` and the target instead.
    Return,
    /// Puts in `dst[0]` the address of the symbol plus the constant `src[0]`, or with `via_table` the address of its entry
    /// in the global offset table. It overwrites `scc`.
    Address {
        symbol: GlobalId,
        via_table: bool,
    },
    /// Waits for all such operations, if any can be outstanding. No access to memory moves across it, unless it is a
    /// [scheduling barrier](Inst::scheduling_barrier).
    Wait(Counters),
    /// The function's inline assembly with this index, whose operands are the extra ones.
    Asm(u32),
}

bitflags! {
    /// What there is to wait for, whichever counters the processor has for it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Counters: u8 {
        const VECTOR_LOADS = 1 << 0;
        const VECTOR_STORES = 1 << 1;
        const LDS = 1 << 2;
        const SCALAR_LOADS = 1 << 3;
    }

    /// What a scheduling barrier can hold on its side.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Classes: u8 {
        /// Any vector ALU instruction that is of no other class.
        const VECTOR = 1 << 0;
        const SCALAR = 1 << 1;
        const MATRIX = 1 << 2;
        const TRANSCENDENTAL = 1 << 3;
        const MEMORY_READ = 1 << 4;
        const MEMORY_WRITE = 1 << 5;
        const LDS_READ = 1 << 6;
        const LDS_WRITE = 1 << 7;
    }

    /// The memories that an access may reach. It is empty for a load of what nothing writes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Memories: u8 {
        const GLOBAL = 1 << 0;
        const LDS = 1 << 1;
        const PRIVATE = 1 << 2;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// Never removed, and keeps its order with its like and with every access that has [`Memories`].
        const ORDERED = 1 << 0;
        /// Never removed, and nothing at all moves across it.
        const BARRIER = 1 << 1;
        /// The results share no register with the sources.
        const EARLY_CLOBBER = 1 << 2;
        /// On an [`Op::Address`]: each of its steps must wait for the one before.
        const STEPWISE = 1 << 3;
        /// In a pixel shader, it reads the other lanes of each quad, so its operands are needed in helper lanes too.
        const QUADS = 1 << 6;
        /// Added by the allocator, or made from a copy: it moves a value, or computes one again.
        const MOVE = 1 << 7;
        /// A copy of a value that is computed in every lane, or in whole quads, whatever the control flow. Any other
        /// instruction with these runs so itself.
        const WHOLE_WAVE = 1 << 15;
        const STRICT_QUADS = 1 << 14;
        /// Chooses its first source for the lanes that are inactive in its block, and its second for the others.
        const SETS_INACTIVE = 1 << 13;
        /// Gives `exec` its first value.
        const FIRST_LANES = 1 << 12;
        /// Its last two extra operands are the lanes that it runs with, and those of its block.
        const OTHER_LANES = 1 << 11;
    }
}

/// Operands beyond those that an instruction word has room for.
#[derive(Clone, Debug, Default)]
pub struct Extra {
    pub results: Vec<Operand>,
    pub operands: Vec<Operand>,
    /// What is overwritten after the operands have been read.
    pub clobbers: RegisterSet,
}

/// The text of inline assembly. It is assembled once its operands have their registers.
#[derive(Clone, Debug, Default)]
pub struct InlineAsm {
    /// The text before each operand, with that operand's index among the extra results and then the extra operands.
    pub pieces: Vec<(String, usize)>,
    pub end: String,
    /// Pairs of a result and the operand whose registers it takes.
    pub ties: Vec<(usize, usize)>,
}

/// The operands of [`Op::Machine`] have the places that they have in [`warpwave_amd_isa::Instruction`]. One that
/// writes its source too has what it leaves there in `dst[1]`.
#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub dst: [Operand; 2],
    pub src: [Operand; 4],
    /// Until allocation, what `dst[0]` must hold beforehand, if the instruction reads it or writes only a part.
    pub tied: Operand,
    pub encoding: Encoding,
    pub modifiers: Modifiers,
    pub memories: Memories,
    pub traits: Traits,
    pub site: Site,
    /// Also a machine instruction's implicit operand, such as the pinned `vcc` of `v_div_fmas_f32`, the scales of a
    /// matrix product, and the parts of an image's address after the first.
    pub extra: Option<Box<Extra>>,
}

impl Inst {
    #[inline]
    pub fn new(op: Op, dst: &[Operand], src: &[Operand]) -> Self {
        Self {
            op,
            dst: std::array::from_fn(|i| dst.get(i).copied().unwrap_or_default()),
            src: std::array::from_fn(|i| src.get(i).copied().unwrap_or_default()),
            tied: Operand::None,
            encoding: Encoding::Fixed,
            modifiers: Modifiers::default(),
            memories: Memories::empty(),
            traits: Traits::empty(),
            site: Site::default(),
            extra: None,
        }
    }

    /// A vector instruction gets its 64-bit encoding if it has one, which takes the most kinds of operand.
    #[inline]
    pub fn machine(opcode: Opcode, dst: &[Operand], src: &[Operand]) -> Self {
        let row = opcode.row();
        let mut inst = Self::new(Op::Machine(opcode), dst, src);
        if row.format().is_vector_alu() {
            let is_short = row.placements[0].options.contains(Options::E32_ONLY);
            inst.encoding = if is_short { Encoding::E32 } else { Encoding::E64 };
            inst.modifiers.op_sel_hi = row.default_op_sel_hi();
        }
        inst
    }

    #[inline]
    pub fn copy(to: impl Into<Operand>, from: impl Into<Operand>) -> Self {
        Self::new(Op::Copy, &[to.into()], &[from.into()])
    }

    /// A place in the code that takes no instruction, and that only those of other classes may cross.
    pub fn scheduling_barrier(held: Classes) -> Self {
        Self::new(Op::Wait(Counters::empty()), &[], &[Operand::Immediate(held.bits().into())])
    }

    #[inline]
    pub fn held_classes(&self) -> Option<Classes> {
        let (Op::Wait(_), Operand::Immediate(bits)) = (self.op, self.src[0]) else { return None };
        Classes::from_bits(bits as u8)
    }

    #[must_use]
    pub fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    #[inline]
    pub fn opcode(&self) -> Option<Opcode> {
        if let Op::Machine(opcode) = self.op { Some(opcode) } else { None }
    }

    #[inline]
    pub fn row(&self) -> Option<&'static Row> {
        self.opcode().map(Opcode::row)
    }

    /// What it reads and writes besides its operands.
    #[inline]
    pub fn implicit(&self) -> Implicit {
        match self.op {
            Op::Machine(opcode) => opcode.row().implicit,
            Op::Address { .. } => Implicit::WRITES_SCC,
            Op::Call | Op::Asm(_) => Implicit::WRITES_SCC | Implicit::WRITES_M0 | Implicit::READS_EXEC,
            Op::Copy | Op::Entry | Op::Return | Op::Wait(_) => Implicit::empty(),
        }
    }

    /// Every place that is written, the empty ones too.
    #[inline]
    pub fn results(&self) -> impl Iterator<Item = Operand> {
        self.dst.iter().chain(self.extra.as_deref().map_or(&[][..], |extra| &extra.results)).copied()
    }

    /// Every place that is read, the empty ones too.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let extra = self.extra.as_deref().map_or(&[][..], |extra| &extra.operands);
        self.src.iter().chain([&self.tied]).chain(extra).copied()
    }

    #[inline]
    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.dst.iter_mut().chain(self.extra.as_deref_mut().map_or(&mut [][..], |extra| &mut extra.results))
    }

    #[inline]
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let extra = self.extra.as_deref_mut().map_or(&mut [][..], |extra| &mut extra.operands);
        self.src.iter_mut().chain([&mut self.tied]).chain(extra)
    }
}
