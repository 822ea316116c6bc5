//! Functions and their blocks.

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;
use warpwave_amd_isa::Register;
use warpwave_ir::{Align, GlobalId};

use crate::{Bank, InlineAsm, Inst, Operand, Reg, RegisterSet, Regs, Target};

/// Blocks are numbered in the order of the code. In both graphs a block follows its dominators, and each loop is one run
/// of blocks that starts with its header: only back edges lead to a block that is not later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
cranelift_entity::entity_impl!(BlockId, "b");

/// What a conditional jump tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Scc,
    AnyLane,
}

/// The wave edges out of a block. `scc` is never live across one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// The last instruction returns or ends the program, or the end of the block is never reached.
    #[default]
    None,
    Jump(BlockId),
    /// The targets for true and for false, which differ.
    Branch(Test, [BlockId; 2]),
}

impl Exit {
    #[inline]
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::None => &[],
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
        }
    }

    #[inline]
    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::None => &mut [],
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
        }
    }
}

/// One dword, or a pair of scalar ones. It has a source for each predecessor in the graph of its bank: a register of
/// that bank, a constant, `Undef`, or for a vector phi a scalar register that is live at the end of the predecessor.
#[derive(Clone, Debug)]
pub struct Phi {
    pub dst: Regs,
    pub sources: SmallVec<[Operand; 2]>,
}

/// Until allocation, a block that lanes pass through never changes `exec`, and the others use no vector register. So a
/// vector instruction can be added anywhere in the first kind, and a scalar one that keeps `scc` anywhere at all. Edges
/// may be critical in both graphs.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Phi>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub wave_predecessors: SmallVec<[BlockId; 2]>,
    pub lane_predecessors: SmallVec<[BlockId; 2]>,
    pub lane_successors: SmallVec<[BlockId; 2]>,
    pub loop_depth: u32,
}

impl Block {
    /// In the graph along which the bank's registers are live.
    #[inline]
    pub fn predecessors(&self, bank: Bank) -> &[BlockId] {
        if bank == Bank::Scalar { &self.wave_predecessors } else { &self.lane_predecessors }
    }

    #[inline]
    pub fn successors(&self, bank: Bank) -> &[BlockId] {
        if bank == Bank::Scalar { self.exit.targets() } else { &self.lane_successors }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A kernel or a shader. The hardware starts it, so it has nothing to preserve.
    Kernel,
    Callable,
    /// It is jumped to, with an empty stack, and never returns.
    Chained,
}

impl Role {
    /// Where the code before it leaves the descriptor of the stack's buffer.
    pub fn buffer(self) -> Option<Register> {
        [None, Some(Frame::BUFFER), Some(Frame::CHAIN_BUFFER)][self as usize]
    }
}

/// The most registers that a function may use, by its attributes and the size of its work-groups.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Without `vcc`, which can be allocated too.
    pub sgprs: u32,
    /// Vector and accumulation registers together. Neither file has more than 256.
    pub vgprs: u32,
    /// The most waves that can share a SIMD however few registers they use, given their LDS and the attributes.
    pub waves: u32,
}

/// Where the descriptor of the stack's buffer comes from.
#[derive(Clone, Copy, Debug)]
pub enum BufferSource {
    Registers(Register),
    /// It lies in a table. Without a high half, the table's address has that of the code.
    Table {
        low: Register,
        high: Option<u32>,
        offset: u8,
    },
    /// Only its first two dwords are given: in these registers, in the memory that they point to, or by the loader.
    Base(Register),
    BasePointer(Register),
    BaseSymbols,
}

/// What tells a function that is not called where its stack is, if that is reached through a buffer.
#[derive(Clone, Copy, Debug)]
pub struct ScratchInputs {
    /// The descriptor of the scratch of all waves.
    pub buffer: BufferSource,
    /// The address of the same memory, if flat pointers may reach it.
    pub flat_base: Option<Register>,
    /// Where this wave's part starts, unless the descriptor has it already.
    pub wave_offset: Option<Register>,
}

impl ScratchInputs {
    /// Those that setting up the descriptor must not overwrite.
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        let source = match self.buffer {
            BufferSource::Table { low: given, .. } | BufferSource::Base(given) | BufferSource::BasePointer(given) => {
                Some(given)
            }
            BufferSource::Registers(_) | BufferSource::BaseSymbols => None,
        };
        source.into_iter().chain(self.wave_offset)
    }
}

/// A lane's stack memory. It grows upward from the base.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The register that offsets count from. A kernel has none, since its frame starts at zero.
    pub base: Option<Register>,
    pub bytes: u64,
    pub align: Align,
    pub has_calls: bool,
    /// Whether the stack grows by amounts that are known only at run time.
    pub is_dynamic: bool,
    /// Whether an argument arrives in the stack pointer. The entry block then sets that, to a value yet to be filled in.
    pub starts_late: bool,
    /// Whether selection has made accesses through the stack's buffer. Until the frame is built they name no descriptor.
    pub uses_buffer: bool,
    /// Where that descriptor is. Unless a convention says so, the allocator finds it a place when it is needed.
    pub buffer: Option<Register>,
    pub scratch_inputs: Option<ScratchInputs>,
    /// The vector registers whose lanes hold spilled scalars, so that inactive lanes are overwritten too.
    pub lane_spills: RegisterSet,
    /// How many dwords the allocator has spilled, for reports.
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

impl Frame {
    /// Where a call has the descriptor of the stack's buffer.
    pub const BUFFER: Register = Register { file: Bank::Scalar, first: 0, dwords: 4 };
    pub const CHAIN_BUFFER: Register = Register { file: Bank::Scalar, first: 48, dwords: 4 };
    /// Where a call leaves the address to return to.
    pub const RETURN_ADDRESS: Register = Register { file: Bank::Scalar, first: 30, dwords: 2 };
    /// The end of the stack, where a callee's frame starts with the arguments that no register holds.
    pub const STACK_POINTER: Register = Register { file: Bank::Scalar, first: 32, dwords: 1 };
    /// The base of a function that moves the stack pointer, or that needs more alignment than it has.
    pub const FRAME_POINTER: Register = Register { file: Bank::Scalar, first: 33, dwords: 1 };
    /// The caller's stack pointer, in a realigned frame.
    pub const BASE_POINTER: Register = Register { file: Bank::Scalar, first: 34, dwords: 1 };

    /// What the stack pointer is always a multiple of.
    pub fn stack_align() -> Align {
        Align::natural(16)
    }

    pub fn is_realigned(&self) -> bool {
        self.align > Self::stack_align()
    }

    /// The most bytes between the caller's stack pointer and the base.
    pub fn padding(&self) -> u64 {
        self.align.bytes().saturating_sub(Self::stack_align().bytes())
    }

    /// The register that holds the caller's stack pointer.
    pub fn incoming_base(&self) -> Option<Register> {
        self.base.map(|base| if self.is_realigned() { Self::BASE_POINTER } else { base })
    }

    /// The offset of new memory.
    pub fn allocate(&mut self, bytes: u64, align: Align) -> u64 {
        let offset = align.round_up(self.bytes);
        (self.bytes, self.align) = (offset.saturating_add(bytes), self.align.max(align));
        offset
    }
}

#[derive(Clone, Copy, Debug)]
struct RegInfo {
    group: Regs,
    bank: Bank,
    pin: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    pub target: Target,
    pub role: Role,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub budget: Budget,
    pub frame: Frame,
    /// What the allocator leaves alone.
    pub reserved: RegisterSet,
    /// What the caller expects unchanged, so that using it costs a save and a restore.
    pub preserved: RegisterSet,
    pub assemblies: Vec<InlineAsm>,
    /// A scalar pair that the allocator keeps free if the code may be too long for the jump instructions.
    pub far_jump_pair: Option<Register>,
    /// Whether `m0` chooses among the registers of a tuple anywhere.
    pub indexes_registers: bool,
    regs: PrimaryMap<Reg, RegInfo>,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new(id: GlobalId, target: Target, role: Role) -> Self {
        let (blocks, budget, frame, reserved, preserved, assemblies, far_jump_pair, regs) = Default::default();
        let indexes_registers = false;
        Self {
            id,
            target,
            role,
            blocks,
            budget,
            frame,
            reserved,
            preserved,
            assemblies,
            far_jump_pair,
            indexes_registers,
            regs,
        }
    }

    /// A group of at most 32 registers, which get consecutive and aligned places. Different instructions may define them.
    #[inline]
    pub fn new_regs(&mut self, bank: Bank, dwords: u8) -> Regs {
        let group = Regs::new(self.regs.next_key(), dwords);
        (0..dwords).for_each(|_| _ = self.regs.push(RegInfo { group, bank, pin: None }));
        group
    }

    /// A group that must get this place. It is live only between an instruction that needs it there and the copies
    /// right next to that instruction.
    pub fn new_pinned(&mut self, register: Register) -> Regs {
        let group = self.new_regs(register.file, register.dwords);
        group.iter().zip(register.range()).for_each(|(reg, number)| self.regs[reg].pin = Some(number as u8));
        group
    }

    #[inline]
    pub fn reg_count(&self) -> usize {
        self.regs.len()
    }

    pub fn regs(&self) -> impl DoubleEndedIterator<Item = Reg> + use<> {
        (0..self.regs.len()).map(Reg::new)
    }

    #[inline]
    pub fn bank(&self, reg: Reg) -> Bank {
        self.regs[reg].bank
    }

    #[inline]
    pub fn group(&self, reg: Reg) -> Regs {
        self.regs[reg].group
    }

    /// The number of the place that the register is pinned to.
    #[inline]
    pub fn pin(&self, reg: Reg) -> Option<u8> {
        self.regs[reg].pin
    }

    /// The bank of an operand's registers, virtual or not.
    #[inline]
    pub fn bank_of(&self, operand: Operand) -> Option<Bank> {
        match operand {
            Operand::Virtual(regs) => Some(self.bank(regs.first())),
            Operand::Fixed(register) => Some(register.file),
            _ => None,
        }
    }

    /// Whether the operand has a value for each lane.
    #[inline]
    pub fn is_vector(&self, operand: Operand) -> bool {
        self.bank_of(operand).is_some_and(|bank| bank != Bank::Scalar)
    }
}
