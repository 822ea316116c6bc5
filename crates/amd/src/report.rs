//! What a kernel uses, and how many of its waves fit in a SIMD.

use warpwave_amd_mir::Target;
use warpwave_amd_select::Unit;
use warpwave_code_object::Registers;
use warpwave_ir::{Result, bail};

use crate::code::Routine;
use crate::usage::Usage;

/// What keeps more waves out of a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// It holds no more of any kernel.
    Hardware,
    GroupSize,
    Lds,
    Vgprs,
    Sgprs,
}

/// Registers and stack include what the kernel calls; the code and the spills are its own.
#[derive(Clone, Debug)]
pub struct KernelReport {
    pub name: String,
    pub registers: Registers,
    /// With `vcc` and its like.
    pub total_sgprs: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
    pub stack_bytes: u32,
    pub has_dynamic_stack: bool,
    pub lds_bytes: u32,
    pub code_bytes: u64,
    pub waves: u32,
    pub limit: Limit,
}

impl KernelReport {
    /// Fails if the hardware cannot run the kernel.
    pub(crate) fn new(unit: &Unit, routine: &Routine, usage: Usage) -> Result<Self> {
        let Routine { id, spilled_sgprs, spilled_vgprs, .. } = *routine;
        let Usage { registers, stack_bytes, has_dynamic_stack } = usage;
        let (target, lds_bytes) = (unit.target_of(id), unit.lds_bytes(id));
        let size = unit.group_size(id);
        // Even the smallest work-group that the kernel allows must fit whole.
        let least_threads = if size.required.is_some() { size.threads().min(size.most) } else { size.least };
        let least_waves = least_threads.div_ceil(target.isa.wave.lanes() * target.simds());
        let limits = [
            ("bytes of stack", stack_bytes, target.hardware.wave_stack_bytes / target.isa.wave.lanes()),
            ("bytes of LDS", lds_bytes.into(), target.hardware.lds_bytes),
            ("vector registers", registers.total_vgprs(target.isa.processor).into(), target.vgprs_for(least_waves)),
        ];
        if let Some((what, need, limit)) = limits.into_iter().find(|&(_, need, limit)| need > limit.into()) {
            bail!("the kernel needs {need} {what}, and the limit is {limit}");
        }
        let (waves, limit) = occupancy(&target, registers, size.threads(), lds_bytes);
        Ok(Self {
            name: unit.module[id].name.clone(),
            registers,
            total_sgprs: registers.sgprs + target.hardware.extra_sgprs,
            spilled_sgprs,
            spilled_vgprs,
            stack_bytes: stack_bytes as u32,
            has_dynamic_stack,
            lds_bytes,
            code_bytes: routine.code.bytes.len() as u64,
            waves,
            limit,
        })
    }
}

/// For work-groups of the largest size. Of equal limits, the one that is hardest to lift is named.
fn occupancy(target: &Target, registers: Registers, threads: u32, lds_bytes: u32) -> (u32, Limit) {
    let (most, group_waves) = (target.hardware.waves, threads.div_ceil(target.isa.wave.lanes()));
    let by_sgprs = (1..=most).rfind(|&waves| target.sgprs_for(waves) >= registers.sgprs).unwrap_or(1);
    let limits = [
        (target.waves_for_groups(group_waves, 0), Limit::GroupSize),
        (target.waves_for_groups(group_waves, lds_bytes), Limit::Lds),
        (target.waves_for(registers.total_vgprs(target.isa.processor)), Limit::Vgprs),
        (by_sgprs, Limit::Sgprs),
    ];
    limits.into_iter().fold((most, Limit::Hardware), |least, next| if next.0 < least.0 { next } else { least })
}
