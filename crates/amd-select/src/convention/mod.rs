//! The calling conventions, as LLVM 22 has them. Each is a table of rules, which `assign` tries in order on each
//! argument until all of it has a place. Callers, callees, returns and `warpwave abi` all read its answer.

mod assign;
mod chain;
mod describe;
mod kernel;
mod scratch;
mod shader;
mod signature;

use warpwave_amd_isa::{File, Register};
use warpwave_amd_mir::{Frame, RegisterSet, Role};
use warpwave_ir::AttributeKind::{self, ByRef, ByVal, InReg, SignExt, ZeroExt};
use warpwave_ir::{CallConv, Result, Type, bail};

pub(crate) use self::assign::{Assignment, Extension, Piece, Place};
pub(crate) use self::chain::{expose_chain_calls, is_chain};
pub use self::describe::describe_abi;
pub use self::kernel::{KernelArgument, KernelLayout};
pub use self::shader::{PixelInputs, ShaderLayout, ShaderStage, is_entry};
pub(crate) use self::signature::Signature;
use crate::{Input, System};

#[derive(Clone, Copy)]
enum When {
    Always,
    Has(AttributeKind),
    Lacks(AttributeKind),
    Is(Type),
}

#[derive(Clone, Copy)]
enum Then {
    /// An integer with fewer bits than this in its last dword fills that. Otherwise the bits above it are unspecified.
    Extend(Extension, u32),
    /// Each dword takes the first free register from one number to another.
    Registers(File, u8, u8),
    /// Floats take the first free VGPRs, and all else the first free SGPRs.
    RegistersByType { last_scalar: u8, last_vector: u8 },
    /// A pixel shader's input that is not allocated takes no place.
    DropPixelInputs,
    /// Each dword takes the next four bytes of the stack.
    Stack,
    /// What the pointer points to is copied to the stack, with its alignment.
    CopyToStack,
    /// What the pointer points to lies in the kernel's segment.
    ReferToSegment,
    /// The hardware may load it from the segment, if it does so for all before it.
    Preload,
    /// It lies in the kernel's segment as it would in any memory.
    Segment,
}

type Rule = (When, Then);

pub(crate) struct Convention {
    pub role: Role,
    arguments: &'static [Rule],
    /// If these leave a dword over, the caller passes the result's address before the arguments.
    results: &'static [Rule],
    /// Where implicit inputs arrive. One that attributes rule out leaves its scalar registers to the arguments.
    pub inputs: &'static [(Input, Register)],
    pub preserved: RegisterSet,
}

const KERNEL: Convention = Convention {
    role: Role::Kernel,
    arguments: &[
        (When::Has(ByRef), Then::ReferToSegment),
        (When::Has(InReg), Then::Preload),
        (When::Always, Then::Segment),
    ],
    results: &[],
    inputs: &[],
    preserved: RegisterSet::EMPTY,
};

const FUNCTION: Convention = Convention {
    role: Role::Callable,
    arguments: &[
        (When::Has(ByVal), Then::CopyToStack),
        (When::Has(SignExt), Then::Extend(Extension::Sign, 32)),
        (When::Has(ZeroExt), Then::Extend(Extension::Zero, 32)),
        (When::Has(InReg), Then::Registers(File::Scalar, 0, 29)),
        (When::Always, Then::Registers(File::Vector, 0, 30)),
        (When::Always, Then::Stack),
    ],
    results: &[
        (When::Has(SignExt), Then::Extend(Extension::Sign, 32)),
        (When::Has(ZeroExt), Then::Extend(Extension::Zero, 32)),
        (When::Always, Then::Registers(File::Vector, 0, 31)),
    ],
    inputs: &[
        (Input::DispatchPointer, sgprs(4, 2)),
        (Input::QueuePointer, sgprs(6, 2)),
        (Input::ImplicitArgPointer, sgprs(8, 2)),
        (Input::DispatchId, sgprs(10, 2)),
        (Input::WorkgroupIdX, sgprs(12, 1)),
        (Input::WorkgroupIdY, sgprs(13, 1)),
        (Input::WorkgroupIdZ, sgprs(14, 1)),
        (Input::LdsKernelId, sgprs(15, 1)),
        (Input::WorkitemIdX, vgpr(31)),
        (Input::WorkitemIdY, vgpr(31)),
        (Input::WorkitemIdZ, vgpr(31)),
    ],
    preserved: PRESERVED_VECTORS
        .with(File::Scalar, 30, 39)
        .with(File::Scalar, 48, 55)
        .with(File::Scalar, 64, 71)
        .with(File::Scalar, 80, 87)
        .with(File::Scalar, 96, 105),
};

/// Every other run of eight from `v40`, and all accumulation registers but the first 32.
const PRESERVED_VECTORS: RegisterSet = {
    let (mut set, mut first) = (RegisterSet::EMPTY.with(File::Accumulator, 32, 255), 40);
    while first < 256 {
        set = set.with(File::Vector, first, first + 7);
        first += 16;
    }
    set
};

const CONVENTIONS: [(CallConv, &Convention); 6] = [
    (CallConv::C, &FUNCTION),
    (CallConv::FAST, &FUNCTION),
    (CallConv::COLD, &FUNCTION),
    (CallConv::AMDGPU_GFX, &shader::GRAPHICS_FUNCTION),
    (CallConv::AMDGPU_CS_CHAIN, &chain::CHAIN),
    (CallConv::AMDGPU_CS_CHAIN_PRESERVE, &chain::PRESERVING_CHAIN),
];

impl Convention {
    pub fn of(conv: CallConv, system: System) -> Result<&'static Self> {
        match (CONVENTIONS.iter().find(|row| row.0 == conv), conv.keyword()) {
            (Some(row), _) => Ok(row.1),
            _ if conv.is_kernel() => Ok(&KERNEL),
            _ if ShaderStage::of_convention(conv).is_some() => {
                Ok(if system == System::Mesa { &shader::MESA_SHADER } else { &shader::SHADER })
            }
            (_, Some(keyword)) => bail!("the calling convention `{keyword}` is not supported on AMD processors"),
            (_, None) => bail!("the calling convention `cc {}` is not supported on AMD processors", conv.0),
        }
    }

    /// What a call may overwrite.
    pub fn clobbers(&self) -> RegisterSet {
        let nameable = !RegisterSet::EMPTY.with(File::Scalar, Register::TTMP as usize, 255);
        let mut clobbers = nameable & !self.preserved;
        clobbers.insert(Frame::RETURN_ADDRESS);
        clobbers
    }
}

pub(crate) const fn sgprs(first: u8, dwords: u8) -> Register {
    Register { file: File::Scalar, first, dwords }
}

pub(crate) const fn vgpr(first: u8) -> Register {
    Register { file: File::Vector, first, dwords: 1 }
}
