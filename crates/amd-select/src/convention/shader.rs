//! The conventions of graphics, and what a shader finds when the hardware starts it.

use warpwave_amd_isa::{Features, File};
use warpwave_amd_mir::{RegisterSet, Role, ScratchInputs};
use warpwave_ir::AttributeKind::{ByVal, InReg, SignExt, ZeroExt};
use warpwave_ir::{CallConv, Global, GlobalId, Module, Op, Result, Type, Types, bail};

use super::{Convention, Extension, PRESERVED_VECTORS, Then, When, sgprs};
use crate::attributes::number;
use crate::{Input, Inputs, Unit};

pub(super) const SHADER: Convention = Convention {
    role: Role::Kernel,
    arguments: &[
        (When::Has(InReg), Then::Registers(File::Scalar, 0, 43)),
        (When::Lacks(InReg), Then::DropPixelInputs),
        (When::Lacks(InReg), Then::Registers(File::Vector, 0, 135)),
    ],
    results: &[
        (When::Has(SignExt), Then::Extend(Extension::Sign, 32)),
        (When::Has(ZeroExt), Then::Extend(Extension::Zero, 32)),
        (When::Always, Then::RegistersByType { last_scalar: 43, last_vector: 135 }),
    ],
    inputs: &[],
    preserved: RegisterSet::EMPTY,
};

pub(super) const MESA_SHADER: Convention = Convention { inputs: &[(Input::BufferPointer, sgprs(0, 2))], ..SHADER };

pub(super) const GRAPHICS_FUNCTION: Convention = Convention {
    role: Role::Callable,
    arguments: &[
        (When::Has(ByVal), Then::CopyToStack),
        (When::Is(Type::I1), Then::Stack),
        (When::Has(SignExt), Then::Extend(Extension::Sign, 16)),
        (When::Has(ZeroExt), Then::Extend(Extension::Zero, 16)),
        (When::Has(InReg), Then::Registers(File::Scalar, 4, 29)),
        (When::Lacks(InReg), Then::Registers(File::Vector, 0, 31)),
        (When::Always, Then::Stack),
    ],
    results: &[
        (When::Has(SignExt), Then::Extend(Extension::Sign, 32)),
        (When::Has(ZeroExt), Then::Extend(Extension::Zero, 32)),
        (When::Always, Then::Registers(File::Vector, 0, 135)),
    ],
    inputs: &[],
    preserved: PRESERVED_VECTORS.with(File::Scalar, 4, 33).with(File::Scalar, 64, 105),
};

/// The part of the hardware that starts a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderStage {
    Local,
    Hull,
    Export,
    Geometry,
    Vertex,
    Pixel,
    Compute,
}

impl ShaderStage {
    pub(super) fn of_convention(conv: CallConv) -> Option<Self> {
        Some(match conv {
            CallConv::AMDGPU_LS => Self::Local,
            CallConv::AMDGPU_HS => Self::Hull,
            CallConv::AMDGPU_ES => Self::Export,
            CallConv::AMDGPU_GS => Self::Geometry,
            CallConv::AMDGPU_VS => Self::Vertex,
            CallConv::AMDGPU_PS => Self::Pixel,
            CallConv::AMDGPU_CS => Self::Compute,
            _ => return None,
        })
    }

    pub fn of(global: &Global) -> Option<Self> {
        Self::of_convention(global.function()?.conv)
    }
}

/// Whether the hardware starts it: a kernel or a shader.
pub fn is_entry(global: &Global) -> bool {
    global.is_kernel() || ShaderStage::of(global).is_some()
}

/// A bit for each of the values that the hardware can give a pixel. They are the first scalars and vectors among a pixel
/// shader's arguments that are not `inreg`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PixelInputs {
    /// Those that have registers.
    pub allocated: u32,
    /// Those that the hardware computes.
    pub enabled: u32,
    /// Those that the shader does not see.
    pub(super) dropped: u32,
}

impl PixelInputs {
    const COUNT: u32 = 16;
    const PERSPECTIVE: u32 = 0xf;
    const BARYCENTRICS: u32 = 0x7f;
    const POSITION_W: u32 = 1 << 11;

    /// Needs the body still in the module.
    pub(crate) fn of(module: &Module, id: GlobalId, is_final: bool) -> Result<Self> {
        let (Some(ShaderStage::Pixel), Some(body)) = (ShaderStage::of(&module[id]), &module.bodies[id]) else {
            return Ok(Self::default());
        };
        let (attributes, mut is_used) = (module.function_attributes(id), vec![false; body.params.len()]);
        for &operand in body.instructions().flat_map(|value| body.operands(value)) {
            if let Op::Param(index) = body.op(operand) {
                is_used[index as usize] = true;
            }
        }
        let (mut enabled, mut next) = (0, 0);
        for (index, &param) in body.params.iter().enumerate().filter(|param| !attributes.param(param.0).has(InReg)) {
            let end = (next + count_inputs(&module.types, body.ty(param))).min(Self::COUNT);
            enabled |= if is_used[index] { (1 << end) - (1 << next) } else { 0 };
            next = end;
        }
        let Some(allocated) = number(&attributes.function, "InitialPSInputAddr", 0).map(|given| given | enabled) else {
            bail!("the attribute \"InitialPSInputAddr\" must be a number");
        };
        let mut inputs = Self { allocated, enabled, dropped: !allocated & ((1 << Self::COUNT) - 1) };
        if Self::would_hang(allocated) {
            (inputs.allocated, inputs.enabled) = (allocated | 1, enabled | 1);
        }
        // Unless the driver adjusts them, the enabled ones must obey the same rule.
        if is_final && Self::would_hang(inputs.enabled) {
            inputs.enabled |= 1 << inputs.allocated.trailing_zeros();
        }
        Ok(inputs)
    }

    /// The hardware needs some barycentric coordinates, and perspective ones for the position's `w`.
    fn would_hang(inputs: u32) -> bool {
        inputs & Self::BARYCENTRICS == 0 || inputs & Self::PERSPECTIVE == 0 && inputs & Self::POSITION_W != 0
    }

    /// Whether the first two VGPRs get coordinates that the shader has not asked for.
    pub(super) fn has_filler(self) -> bool {
        self.allocated & self.dropped != 0
    }
}

fn count_inputs(types: &Types, ty: Type) -> u32 {
    if ty.is_primitive() {
        return 1;
    }
    let members = (0..).map_while(|index| types.member(ty, index).filter(|_| types.size(ty) > 0));
    let counts = members.scan(0, |count, (member, _)| {
        (*count < PixelInputs::COUNT).then(|| *count += count_inputs(types, member)).map(|()| *count)
    });
    counts.last().unwrap_or(0)
}

/// What a function other than a kernel finds when it starts.
#[derive(Clone, Copy, Debug)]
pub struct ShaderLayout {
    /// How many registers hold something.
    pub sgprs: u32,
    pub vgprs: u32,
    /// How many SGPRs come before the arguments.
    pub user_sgprs: u8,
    /// What the hardware must supply besides.
    pub inputs: Inputs,
    pub(crate) scratch: Option<ScratchInputs>,
}

impl Unit<'_> {
    pub fn shader_layout(&self, id: GlobalId) -> Result<ShaderLayout> {
        let (signature, stage) = (self.signature(id)?, ShaderStage::of(&self.module[id]));
        let registers = signature.arguments.registers();
        let count = |file| registers.numbers(file).next_back().map_or(0, |last| last + 1);
        let before = signature.convention.inputs.iter().filter(|_| stage.is_some());
        let user_sgprs = before.map(|input| input.1.dwords).sum();
        let next_sgpr = count(File::Scalar).max(user_sgprs);
        let scratch = self.shader_scratch(id, signature.convention.role, next_sgpr)?;
        let offset = scratch.and_then(|scratch| scratch.wave_offset).map_or(0, |offset| offset.first + 1);
        let (sgprs, filler) = (next_sgpr.max(offset).into(), if self.pixel_inputs(id).has_filler() { 2 } else { 0 });
        let mut inputs = Inputs::default();
        let is_gfx = self.module[id].function().is_some_and(|info| info.conv == CallConv::AMDGPU_GFX);
        if (stage == Some(ShaderStage::Compute) || is_gfx) && self.target.has(Features::IDS_IN_TTMPS) {
            let allowed = Inputs::reserved_by([&self.module.function_attributes(id).function; 2]) | self.needs[id];
            Input::WORKGROUP_IDS.into_iter().for_each(|input| inputs.set(input, allowed.has(input)));
        }
        Ok(ShaderLayout { sgprs, vgprs: count(File::Vector).max(filler).into(), user_sgprs, inputs, scratch })
    }
}
