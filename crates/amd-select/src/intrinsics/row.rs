//! What the tables say about an intrinsic.

use warpwave_amd_isa::{Features, Generation, Kind, Opcode, Options, Processor, Shape, Special};
use warpwave_amd_mir::Traits;
use warpwave_ir::{Effects, Op, RmwOp, Type, Types};

use super::{Definition, Role};
use crate::flow::Uniformity;

/// Of several rows with one name, the first that suits the declaration and the processor counts.
pub(crate) struct Row {
    pub name: &'static str,
    /// See [`signature`](super::signature).
    pub signature: &'static str,
    pub behaviour: Behaviour,
    pub recipe: Recipe,
}

#[derive(Clone, Copy)]
pub(crate) struct Behaviour {
    pub effects: Effects,
    pub uniformity: Uniformity,
    /// Those of its machine instructions.
    pub traits: Traits,
}

impl Behaviour {
    const MEMORY: Effects = Effects::READ.union(Effects::WRITE);
    const TOGETHER: Effects = Effects::OTHER.union(Effects::CONVERGENT);

    pub const PURE: Self = Self::new(Effects::empty(), Uniformity::LikeOperands, Traits::empty());
    /// Depends on which lane asks.
    pub const BY_LANE: Self = Self::new(Effects::empty(), Uniformity::Never, Traits::empty());
    /// Is the same for the whole wave, at all times.
    pub const BY_WAVE: Self = Self::new(Effects::empty(), Uniformity::Always, Traits::empty());
    /// Gives each lane something of the others.
    pub const EXCHANGE: Self = Self::new(Effects::CONVERGENT, Uniformity::Never, Traits::empty());
    /// Gives each lane its own value, for which the others have to run too.
    pub const ACROSS_LANES: Self = Self::new(Effects::CONVERGENT, Uniformity::LikeOperands, Traits::empty());
    /// No access to memory passes it.
    pub const KILL: Self = Self::new(Self::MEMORY.union(Self::TOGETHER), Uniformity::Always, Traits::ORDERED);
    /// Gives one result for all active lanes.
    pub const VOTE: Self = Self::new(Effects::CONVERGENT, Uniformity::Always, Traits::empty());
    pub const LOAD: Self = Self::new(Effects::READ, Uniformity::Never, Traits::empty());
    /// Needs all lanes of each quad to run it.
    pub const PARAMETER: Self = Self::new(Effects::CONVERGENT, Uniformity::Never, Traits::QUADS);
    pub const QUAD_LOAD: Self = Self::new(Effects::READ.union(Effects::CONVERGENT), Uniformity::Never, Traits::QUADS);
    /// The lanes exchange what they load.
    pub const JOINT_LOAD: Self =
        Self::new(Effects::READ.union(Effects::CONVERGENT), Uniformity::Never, Traits::empty());
    pub const STORE: Self = Self::new(Effects::WRITE, Uniformity::Never, Traits::empty());
    pub const UPDATE: Self = Self::new(Self::MEMORY.union(Self::TOGETHER), Uniformity::Never, Traits::ORDERED);
    /// Acts on the wave, in order with accesses to memory.
    pub const ORDERED: Self = Self::new(Self::TOGETHER, Uniformity::Always, Traits::ORDERED);
    /// Acts on the wave, in order with everything.
    pub const IN_PLACE: Self = Self::new(Self::TOGETHER, Uniformity::Always, Traits::ORDERED.union(Traits::BARRIER));

    const fn new(effects: Effects, uniformity: Uniformity, traits: Traits) -> Self {
        Self { effects, uniformity, traits }
    }
}

/// What a call becomes. An intrinsic needs whatever its instruction needs.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    /// Neutral operations, before types are made legal.
    Early(Early),
    /// An [`Op::Machine`] with the same operands.
    Machine(Opcode),
    /// Neutral operations around this [`Op::Machine`].
    Late(Late, Opcode),
    /// One instruction, with each argument where its role puts it.
    Plain(Opcode),
    /// The same, with the first two sources taken as signed.
    Signed(Opcode),
    Matrix(Opcode),
    DivideScale(Opcode),
    /// Its second result is what becomes of its source.
    SwapLanes(Opcode),
    /// The same instruction for each dword of a value.
    Lanes(Lanes, Opcode),
    Ballot,
    InverseBallot,
    Buffer(Buffer),
    Graphics(Graphics, Opcode),
    GlobalToLds,
    Control(Control),
    Rdna4(Rdna4, Opcode),
    Geometry(Geometry),
    Mode(Mode),
    /// Something that the calling convention supplies.
    Input,
    /// The work-item's number along an axis, which is an input too.
    ThreadId(usize),
    WaveSize,
    /// Reads or writes a register by its name.
    NamedRegister,
    /// The value that the linker gives a symbol.
    NamedConstant,
    /// Depends on the layout of memory, and is lowered with it.
    Layout,
}

#[derive(Clone, Copy)]
pub(crate) enum Early {
    /// A comparison by the number of its predicate, and then a ballot.
    Compare,
    /// Combines the active lanes' values by an operation, starting from its identity.
    Reduce(Op, Identity),
    MakeResource,
    /// Reads the lane that each lane names.
    Shuffle,
    /// A load into LDS through a fat pointer.
    FatToLds,
    Undefined,
    /// An `atomicrmw` that orders nothing, and is always this instruction.
    Modify(RmwOp, Opcode),
    /// The whole product of the low 24 bits, after this shift has extended them.
    Multiply24(Op),
}

#[derive(Clone, Copy)]
pub(crate) enum Identity {
    Zero,
    Ones,
    /// Also a float's negative zero.
    SignBit,
    /// Also a quiet NaN.
    AllButSign,
}

#[derive(Clone, Copy)]
pub(crate) enum Late {
    FastDivide,
    /// Limits the result to the finite numbers.
    Finite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lanes {
    /// Gives a scalar.
    Read,
    Write,
    Dpp,
    Dpp8,
    Permute,
}

#[derive(Clone, Copy)]
pub(crate) enum Buffer {
    Load,
    Store,
    LoadFormat,
    StoreFormat,
    /// The instruction says the format.
    LoadTyped,
    StoreTyped,
    /// The instruction for each type that the value may have.
    Atomic(&'static [(Type, Opcode)]),
    ToLds,
    /// Through the scalar cache, if the offset is uniform.
    ScalarLoad,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Graphics {
    Export,
    CompressedExport,
    RowExport,
    Interpolate,
    Image { dimension: u8 },
    Ray,
}

#[derive(Clone, Copy)]
pub(crate) enum Control {
    Nothing,
    Barrier,
    /// Keeps accesses to memory on their side, without an instruction.
    WaveBarrier,
    ScheduleBarrier,
    /// Waits for every load from global memory, those into LDS too.
    AwaitLoads,
    SetRegister,
    WaveSync(Opcode),
    OrderedCount {
        swaps: bool,
    },
    GetRounding,
    SetRounding,
    GetMode,
    GetEnvironment,
    SetEnvironment,
}

#[derive(Clone, Copy)]
pub(crate) enum Geometry {
    Counter(Opcode),
    AwaitExport,
    ExitingWave,
    RayStack(Opcode),
}

#[derive(Clone, Copy)]
pub(crate) enum Rdna4 {
    /// Signals a barrier, or waits for it.
    HalfBarrier,
    SignalFirst,
    BarrierState,
    WaveId,
    /// An access to the global memory that the first argument points to.
    Access,
    Prefetch,
}

impl Recipe {
    /// The instruction at its core, if it names one.
    pub(super) fn opcode(self) -> Option<Opcode> {
        use Recipe::*;
        match self {
            Machine(opcode) | Plain(opcode) | Signed(opcode) | Matrix(opcode) | DivideScale(opcode) => Some(opcode),
            SwapLanes(opcode) | Rdna4(_, opcode) => Some(opcode),
            Graphics(_, opcode) | Late(_, opcode) | Lanes(_, opcode) | Control(self::Control::WaveSync(opcode)) => {
                Some(opcode)
            }
            Control(self::Control::OrderedCount { .. }) => Some(Opcode::ds_ordered_count),
            Geometry(self::Geometry::Counter(opcode) | self::Geometry::RayStack(opcode)) => Some(opcode),
            Early(self::Early::Modify(_, opcode)) => Some(opcode),
            Geometry(self::Geometry::AwaitExport) => Some(Opcode::s_wait_event),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Gives its operand, which is computed in the lanes that the traits say.
    Mark(Traits),
    SetInactive,
    QuadVote,
    Kill,
    Demote,
    IsLive,
    FirstLanes,
    FirstLanesFromInput,
    FirstLanesAll,
}

impl Buffer {
    /// The instruction that moves a value of this type, if the type alone decides.
    pub fn opcode(self, ty: Type, types: &Types) -> Option<Opcode> {
        use Opcode as O;
        const PLAIN: [(u32, [Opcode; 2]); 6] = [
            (8, [O::buffer_load_u8, O::buffer_store_b8]),
            (16, [O::buffer_load_u16, O::buffer_store_b16]),
            (32, [O::buffer_load_b32, O::buffer_store_b32]),
            (64, [O::buffer_load_b64, O::buffer_store_b64]),
            (96, [O::buffer_load_b96, O::buffer_store_b96]),
            (128, [O::buffer_load_b128, O::buffer_store_b128]),
        ];
        const FORMATTED: [([u32; 2], [Opcode; 2], [Opcode; 2]); 8] = [
            (
                [32, 1],
                [O::buffer_load_format_x, O::buffer_store_format_x],
                [O::tbuffer_load_format_x, O::tbuffer_store_format_x],
            ),
            (
                [32, 2],
                [O::buffer_load_format_xy, O::buffer_store_format_xy],
                [O::tbuffer_load_format_xy, O::tbuffer_store_format_xy],
            ),
            (
                [32, 3],
                [O::buffer_load_format_xyz, O::buffer_store_format_xyz],
                [O::tbuffer_load_format_xyz, O::tbuffer_store_format_xyz],
            ),
            (
                [32, 4],
                [O::buffer_load_format_xyzw, O::buffer_store_format_xyzw],
                [O::tbuffer_load_format_xyzw, O::tbuffer_store_format_xyzw],
            ),
            (
                [16, 1],
                [O::buffer_load_d16_format_x, O::buffer_store_d16_format_x],
                [O::tbuffer_load_d16_format_x, O::tbuffer_store_d16_format_x],
            ),
            (
                [16, 2],
                [O::buffer_load_d16_format_xy, O::buffer_store_d16_format_xy],
                [O::tbuffer_load_d16_format_xy, O::tbuffer_store_d16_format_xy],
            ),
            (
                [16, 3],
                [O::buffer_load_d16_format_xyz, O::buffer_store_d16_format_xyz],
                [O::tbuffer_load_d16_format_xyz, O::tbuffer_store_d16_format_xyz],
            ),
            (
                [16, 4],
                [O::buffer_load_d16_format_xyzw, O::buffer_store_d16_format_xyzw],
                [O::tbuffer_load_d16_format_xyzw, O::tbuffer_store_d16_format_xyzw],
            ),
        ];
        let (lane_bits, side) =
            (types.bits(ty.element()), usize::from(matches!(self, Self::Store | Self::StoreFormat | Self::StoreTyped)));
        match self {
            // The parts of such a vector are not its image in memory.
            _ if ty.is_vector() && !matches!(lane_bits, 8 | 16 | 32 | 64) => None,
            Self::Load | Self::Store => PLAIN.iter().find(|entry| entry.0 == types.bits(ty)).map(|entry| entry.1[side]),
            Self::LoadFormat | Self::StoreFormat => {
                FORMATTED.iter().find(|entry| entry.0 == [lane_bits, ty.lanes()]).map(|entry| entry.1[side])
            }
            Self::LoadTyped | Self::StoreTyped => {
                FORMATTED.iter().find(|entry| entry.0 == [lane_bits, ty.lanes()]).map(|entry| entry.2[side])
            }
            Self::Atomic(opcodes) => opcodes.iter().find(|entry| entry.0 == ty).map(|entry| entry.1),
            Self::ToLds | Self::ScalarLoad => Some(O::buffer_load_b32),
        }
    }
}

impl Definition {
    /// The type of what is stored, or else of the first result.
    pub fn data_type(&self, types: &Types) -> Type {
        let result = types.member(self.result, 0).map_or(self.result, |first| first.0);
        self.params.iter().find(|param| param.role == Role::Data).map_or(result, |param| param.ty)
    }

    pub(super) fn exists_on(&self, processor: &Processor, types: &Types) -> bool {
        use Recipe::*;
        let opcode = match self.row.recipe {
            Graphics(self::Graphics::CompressedExport, _) if processor.generation >= Generation::Gfx11 => None,
            Graphics(self::Graphics::RowExport, _) if processor.generation < Generation::Gfx11 => None,
            Rdna4(self::Rdna4::WaveId, _) => return processor.has(Features::IDS_IN_TTMPS),
            // Samples without a result came with gfx10.
            recipe if let Some(opcode) = recipe.opcode() => {
                let is_image_load =
                    matches!(opcode.row().kind, Kind::Load(access) if matches!(access.shape, Shape::Image(_)));
                let is_too_old = is_image_load && self.result == Type::VOID && processor.generation == Generation::Gfx9;
                (!is_too_old).then_some(opcode)
            }
            GlobalToLds | Buffer(self::Buffer::ToLds) | Early(self::Early::FatToLds) => {
                let load = Opcode::buffer_load_b32.row().placement(processor);
                return load.is_some_and(|load| load.options.contains(Options::LDS));
            }
            // The bit that asks for a status is the one that names AGPRs on these.
            Buffer(_) if self.result.is_compound() && processor.has(Features::ALIGNED_VGPRS) => None,
            Buffer(access) => access.opcode(self.data_type(types), types),
            Geometry(self::Geometry::ExitingWave) => return Special::PopsExitingWaveId.exists_in(processor.generation),
            _ => return true,
        };
        opcode.is_some_and(|opcode| opcode.row().placement(processor).is_some())
    }
}
