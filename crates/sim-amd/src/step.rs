//! One instruction, made ready for the unit that executes it.

use warpwave_amd_isa::{Atomic, Format, Instruction, Isa, Kind, Opcode, Switches};
use warpwave_sim::{Cause, Class};

use crate::control::{self, Flow};
use crate::memory::{self, Ports};
use crate::strict::{Checks, Monitor};
use crate::wave::{Declared, Wave};
use crate::{interpolate, scalar, valu};

pub struct Step {
    pub instruction: Instruction,
    pub class: Class,
    /// Whether the next step that touches memory is a compare-and-swap.
    precedes_swap: bool,
    checks: Result<Checks, Cause>,
    /// `None` if the instruction is not simulated.
    unit: Option<Unit>,
}

enum Unit {
    Scalar(scalar::Operation),
    Control(control::Operation),
    Vector(valu::Operation),
    Memory(memory::Operation),
    Interpolation(interpolate::Operation),
}

impl Step {
    /// `next` is the address after the instruction.
    pub fn new(isa: Isa, declared: Declared, instruction: Instruction, next: u64) -> Self {
        let (format, class) = (instruction.row().format(), class(&instruction));
        let unit = match control::Operation::new(isa, &instruction, next) {
            Some(operation) => Some(Unit::Control(operation)),
            None if let Some(operation) = interpolate::Operation::new(&instruction) => {
                Some(Unit::Interpolation(operation))
            }
            None if format.is_scalar_alu() => scalar::Operation::new(isa, &instruction).map(Unit::Scalar),
            None if format.is_vector_alu() => valu::Operation::new(isa, &instruction).map(Unit::Vector),
            None => memory::Operation::new(&instruction).map(Unit::Memory),
        };
        Self { instruction, class, precedes_swap: false, checks: Checks::new(isa, declared, &instruction, class), unit }
    }

    /// `time` is how many instructions the wave has issued.
    #[inline]
    pub fn issue<'a>(
        &'a self,
        wave: &mut Wave,
        monitor: &mut Monitor<'a>,
        ports: &mut Ports,
        time: u64,
    ) -> Result<Flow, Cause> {
        let instruction = &self.instruction;
        let Some(unit) = &self.unit else { return Ok(Flow::NotSimulated) };
        let checks = self.checks.as_ref().map_err(Cause::clone)?;
        monitor.issue(checks)?;
        match unit {
            Unit::Control(operation) => return operation.execute(instruction, wave, time),
            Unit::Scalar(operation) => operation.execute(instruction, wave)?,
            Unit::Vector(operation) => operation.execute(instruction, wave)?,
            Unit::Interpolation(operation) => operation.execute(instruction, wave, ports)?,
            Unit::Memory(operation) => {
                ports.guessing = self.precedes_swap;
                monitor.before_access(checks, &mut ports.accesses);
                operation.execute(instruction, wave, ports)?;
                monitor.after_access(checks, &mut ports.accesses)?;
            }
        }
        Ok(Flow::Next)
    }

    /// If this is a compare-and-swap, marks the last of the `earlier` steps that touches memory or waits for others.
    pub fn follow<'a>(&self, earlier: impl DoubleEndedIterator<Item = &'a mut Self>) {
        if let Kind::Atomic(Atomic::CompareSwap | Atomic::CompareFirstSwap, _) = self.instruction.row().kind
            && let Some(step) =
                earlier.rev().find(|step| matches!(step.class, Class::Shared | Class::Global | Class::Barrier))
        {
            step.precedes_swap = true;
        }
    }

    /// Whether blocks may talk to each other through it: an atomic outside LDS, or a fence wider than a block.
    pub fn reaches_other_blocks(&self) -> bool {
        let row = self.instruction.row();
        matches!(row.kind, Kind::Atomic(..)) && row.format() != Format::Ds
            || matches!(self.instruction.opcode, Opcode::buffer_wbl2 | Opcode::buffer_inv | Opcode::buffer_gl1_inv)
            || row.kind == Kind::Cache && self.instruction.has(Switches::SCOPE_DEV)
    }
}

pub fn class(instruction: &Instruction) -> Class {
    let row = instruction.row();
    match (row.kind, row.format()) {
        (Kind::Branch, _) => Class::Branch,
        (Kind::Control, _) if matches!(instruction.opcode, Opcode::s_barrier | Opcode::s_barrier_wait) => {
            Class::Barrier
        }
        (Kind::Control, _) if instruction.opcode == Opcode::s_endpgm => Class::Branch,
        (Kind::Control | Kind::Cache, _) => Class::Wait,
        (Kind::Transcendental, _) => Class::Special,
        (Kind::Double, _) => Class::Double,
        (Kind::Mfma(_) | Kind::Smfmac(_) | Kind::Wmma(_), _) => Class::Matrix,
        (_, Format::Smem) => Class::Constant,
        (_, Format::Ds) => Class::Shared,
        (_, Format::Scratch) => Class::Stack,
        (_, format) if format.is_vector_memory() => Class::Global,
        (_, format) if format.is_scalar_alu() => Class::Scalar,
        _ => Class::Vector,
    }
}
