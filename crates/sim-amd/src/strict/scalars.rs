//! gfx12's hazard on scalar registers, which is known from LLVM and from Mesa.
//!
//! Once the vector unit has read either register of a pair, a later write to that pair is no longer sure to reach the
//! next reader in an ALU. `s_wait_alu` makes sure, and so does any scalar or buffer access to memory.

use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{File, Format, Isa, Register};
use warpwave_sim::{Cause, fault};

use super::facts::{Facts, Kinds, Roles, drains};
use super::name;

/// Sets of scalar registers.
#[derive(Default)]
pub struct Scalars {
    exposed: u128,
    /// What each unit has written of those, and nothing has waited for.
    by_scalar: u128,
    by_vector: u128,
}

const VCC: u128 = 3 << Register::VCC;
const EVEN: u128 = u128::MAX / 3;

fn set_of(register: Register) -> u128 {
    let counts = register.file == File::Scalar && register.first < Register::TTMP;
    if counts { ((1 << register.dwords) - 1) << register.first } else { 0 }
}

impl Scalars {
    pub fn issue(&mut self, isa: Isa, facts: &Facts) -> Result<(), Cause> {
        let instruction = &facts.instruction;
        if !facts.kinds.intersects(Kinds::SALU | Kinds::VALU) {
            if !matches!(instruction.row().format(), Format::Ds | Format::Flat | Format::Global | Format::Scratch) {
                (self.by_scalar, self.by_vector) = (0, 0);
            }
            return Ok(());
        }
        let drained = |counter, set: u128| if drains(instruction, counter) { set } else { 0 };
        self.by_scalar &= !drained(Depctr::SA_SDST, u128::MAX);
        self.by_vector &= !(drained(Depctr::VA_SDST, !VCC) | drained(Depctr::VA_VCC, VCC));
        let is_vector = facts.kinds.intersects(Kinds::VALU);
        facts.registers(Roles::READS).try_for_each(|register| self.read(isa, register, is_vector))?;
        let written = facts.registers(Roles::WRITES).fold(0, |all, register| all | set_of(register)) & self.exposed;
        if written & VCC != 0 {
            (self.by_scalar, self.by_vector) = (self.by_scalar & !VCC, self.by_vector & !VCC);
        }
        // A jump's own result is ready when its target has been fetched.
        if !facts.kinds.contains(Kinds::JUMP) {
            *(if is_vector { &mut self.by_vector } else { &mut self.by_scalar }) |= written;
        }
        Ok(())
    }

    fn read(&mut self, isa: Isa, register: Register, is_vector: bool) -> Result<(), Cause> {
        let (set, is_vcc) = (set_of(register), set_of(register) & VCC != 0);
        if is_vector {
            self.exposed |= ((set | set >> 1) & EVEN) * 3;
        } else if set != 0 {
            // The scalar unit waits for the vector unit's results by itself.
            self.by_vector &= if is_vcc { !VCC } else { VCC };
        }
        let counter = match () {
            _ if set & self.by_scalar != 0 => Depctr::SA_SDST,
            _ if set & self.by_vector == 0 => return Ok(()),
            _ if is_vcc => Depctr::VA_VCC,
            _ => Depctr::VA_SDST,
        };
        let (register, counter) = (name(isa, register), counter.name);
        fault!(
            "hazard (write of an SGPR that a VALU instruction has read): {register} is read too soon; put s_wait_alu \
             {counter}(0) between"
        )
    }
}
