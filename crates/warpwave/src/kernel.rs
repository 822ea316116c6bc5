//! What each kernel uses of the hardware.

use warpwave_amd::{KernelReport, Limit};

/// What a kernel uses, with the functions that it calls.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name in the IR.
    pub name: String,
    /// The shared memory (LDS) of a work-group, without what a launch adds.
    pub shared_bytes: u64,
    /// The stack of a thread. For PTX these are the kernel's own variables, to which ptxas adds calls and spills.
    pub stack_bytes: u64,
    /// `None` for PTX, where ptxas decides.
    pub machine: Option<MachineUse>,
}

/// What is known of a kernel once it is machine code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MachineUse {
    /// Vector registers.
    pub vgprs: u32,
    /// Accumulation registers, which share their file with the vector registers.
    pub agprs: u32,
    /// Scalar registers, with `vcc` and its like.
    pub sgprs: u32,
    /// How many vector registers the kernel's own code spills.
    pub spilled_vgprs: u32,
    /// How many scalar registers the kernel's own code spills.
    pub spilled_sgprs: u32,
    /// Whether the stack may grow beyond [`Kernel::stack_bytes`].
    pub dynamic_stack: bool,
    /// The size of the kernel's own code.
    pub code_bytes: u64,
    /// How many waves fit in a SIMD, in work-groups of the largest size that the kernel allows.
    pub occupancy: u32,
    /// What keeps more out.
    pub limited_by: OccupancyLimit,
}

/// What limits a kernel's occupancy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OccupancyLimit {
    /// A SIMD holds no more waves of any kernel.
    Hardware,
    /// No further work-group fits whole.
    GroupSize,
    /// Shared memory (LDS).
    Shared,
    /// Vector and accumulation registers.
    Vgprs,
    /// Scalar registers.
    Sgprs,
}

impl Kernel {
    pub(crate) fn of_ptx(report: warpwave_ptx::KernelReport) -> Self {
        Self { name: report.name, shared_bytes: report.shared_bytes, stack_bytes: report.stack_bytes, machine: None }
    }

    pub(crate) fn of_amd(report: KernelReport) -> Self {
        let machine = MachineUse {
            vgprs: report.registers.vgprs,
            agprs: report.registers.agprs,
            sgprs: report.total_sgprs,
            spilled_vgprs: report.spilled_vgprs,
            spilled_sgprs: report.spilled_sgprs,
            dynamic_stack: report.has_dynamic_stack,
            code_bytes: report.code_bytes,
            occupancy: report.waves,
            limited_by: match report.limit {
                Limit::Hardware => OccupancyLimit::Hardware,
                Limit::GroupSize => OccupancyLimit::GroupSize,
                Limit::Lds => OccupancyLimit::Shared,
                Limit::Vgprs => OccupancyLimit::Vgprs,
                Limit::Sgprs => OccupancyLimit::Sgprs,
            },
        };
        let (shared_bytes, stack_bytes) = (report.lds_bytes.into(), report.stack_bytes.into());
        Self { name: report.name, shared_bytes, stack_bytes, machine: Some(machine) }
    }
}
