//! gfx12's hazard on scalar registers, which is known from LLVM.
//!
//! Once the vector unit has read either register of a pair, the pair is exposed: a later write to it needs an
//! `s_wait_alu` before an ALU reads it again. A function does not know what its callers and callees have exposed, and
//! leaves no such write behind when it jumps to them.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::immediate::Depctr;
use warpwave_amd_isa::{Format, Opcode, Register};
use warpwave_amd_mir::{BlockId, Function, Inst, Op, Role, Traits};

use super::Kinds;
use crate::forward::{Edits, Problem, solve};
use crate::uses::{Roles, Use, Uses, control};

/// A bit for each SGPR and each half of `vcc`.
type Set = u128;

const ALL: Set = (1 << Register::TTMP) - 1;
const VCC: Set = 3 << Register::VCC;

pub fn await_writes(function: &mut Function) {
    let mut uses = Uses::new(&function.target);
    let exposed = exposed_on_entry(function, &mut uses);
    solve(function, &mut Scalars { function, uses, exposed }).apply(function);
}

fn with_roles(uses: &[Use], roles: Roles) -> Set {
    uses.iter().filter(|used| used.roles.intersects(roles)).fold(0, |set, used| set | used.span.scalars()) & ALL
}

fn exposed_by(inst: &Inst, kinds: Kinds, uses: &[Use]) -> Set {
    match inst.op {
        Op::Call | Op::Asm(_) => ALL,
        _ if !kinds.intersects(Kinds::VALU) => 0,
        _ => {
            let read = with_roles(uses, Roles::READ);
            ((read | read >> 1) & (Set::MAX / 3)) * 3
        }
    }
}

/// For each block, what the blocks before it expose, and those after it from which the wave can come back.
fn exposed_on_entry(function: &Function, uses: &mut Uses) -> Vec<Set> {
    let mut before = vec![if function.role == Role::Callable { ALL } else { 0 }];
    let mut loop_ends = vec![0; function.blocks.len()];
    for (id, block) in &function.blocks {
        let exposed = |inst: &Inst| exposed_by(inst, Kinds::of(inst), uses.of(inst));
        let so_far = before[id.index()];
        before.push(if so_far == ALL {
            ALL
        } else {
            block.insts.iter().map(exposed).fold(so_far, |all, set| all | set)
        });
        block
            .exit
            .targets()
            .iter()
            .filter(|&&target| target <= id)
            .for_each(|header| loop_ends[header.index()] = id.index() + 1);
    }
    let mut start = 0;
    while start < loop_ends.len() {
        let (mut end, mut next) = (loop_ends[start], start + 1);
        while next < end {
            (end, next) = (end.max(loop_ends[next]), next + 1);
        }
        if end > start {
            let in_loop = before[end];
            before[start..end].fill(in_loop);
        }
        start = next;
    }
    before
}

/// The exposed registers that each unit has written since the last wait for it.
#[derive(Default)]
struct Pending {
    by_scalar: Set,
    by_vector: Set,
}

impl Pending {
    /// The wait that makes it safe to read these, if they need one.
    fn wait_for(&mut self, read: Set) -> Option<Inst> {
        let mut counts = Depctr::NONE;
        let mut drain = |counter: Depctr, pending: &mut Set, covered: Set| {
            if *pending & covered & read != 0 {
                (counts, *pending) = (counter.set(counts, 0), *pending & !covered);
            }
        };
        drain(Depctr::SA_SDST, &mut self.by_scalar, ALL);
        drain(Depctr::VA_SDST, &mut self.by_vector, !VCC);
        drain(Depctr::VA_VCC, &mut self.by_vector, VCC);
        (counts != Depctr::NONE).then(|| control(Opcode::s_waitcnt_depctr, counts))
    }

    /// The scalar unit waits for the vector unit's results by itself.
    fn read_by_scalar_unit(&mut self, read: Set) {
        for part in [VCC, !VCC].into_iter().filter(|part| read & part != 0) {
            self.by_vector &= !part;
        }
    }
}

struct Scalars<'a> {
    function: &'a Function,
    uses: Uses,
    exposed: Vec<Set>,
}

impl Problem for Scalars<'_> {
    /// A pending register, and whether the vector unit wrote it.
    type Fact = (u8, bool);

    fn is_about_the_same(a: &Self::Fact, b: &Self::Fact) -> bool {
        a == b
    }

    fn visit(&mut self, id: BlockId, facts: &mut Vec<Self::Fact>, settle: bool, edits: &mut Edits) {
        let (insts, mut exposed, mut pending) =
            (&self.function.blocks[id].insts, self.exposed[id.index()], Pending::default());
        for (register, is_vector) in facts.drain(..) {
            *(if is_vector { &mut pending.by_vector } else { &mut pending.by_scalar }) |= 1 << register;
        }
        for (index, inst) in insts.iter().enumerate() {
            exposed |= self.step(index, inst, exposed, &mut pending, edits);
        }
        if let Some(wait) = pending.wait_for(if settle { ALL } else { 0 }) {
            edits.insert(insts.len(), wait);
        }
        for (mut set, is_vector) in [(pending.by_scalar, false), (pending.by_vector, true)] {
            while set != 0 {
                facts.push((set.trailing_zeros() as u8, is_vector));
                set &= set - 1;
            }
        }
    }
}

impl Scalars<'_> {
    /// Adds what an instruction needs, and gives what it exposes.
    #[inline]
    fn step(&mut self, index: usize, inst: &Inst, exposed: Set, pending: &mut Pending, edits: &mut Edits) -> Set {
        let kinds = Kinds::of(inst);
        if let Some(format) =
            inst.row().map(|row| row.format()).filter(|_| !kinds.intersects(Kinds::SALU | Kinds::VALU))
        {
            if matches!(format, Format::Smem | Format::Mubuf | Format::Mimg) {
                *pending = Pending::default();
            }
            return 0;
        }
        let uses = self.uses.of(inst);
        let read = match inst.op {
            Op::Call | Op::Return | Op::Asm(_) => ALL,
            _ => with_roles(uses, Roles::READ) & exposed,
        };
        if inst.opcode().is_some() && kinds.contains(Kinds::SALU) {
            pending.read_by_scalar_unit(read);
        }
        if let Some(wait) = pending.wait_for(read) {
            edits.insert(index, wait);
        }
        let exposes = exposed_by(inst, kinds, uses);
        let written = with_roles(uses, Roles::SCALAR_RESULT) & (exposed | exposes);
        match inst.op {
            Op::Call => {}
            Op::Asm(_) => *pending = Pending { by_scalar: written, by_vector: written },
            _ if kinds.intersects(Kinds::VALU) => pending.by_vector |= written,
            _ => pending.by_scalar |= written,
        }
        if matches!(inst.op, Op::Address { .. }) && written != 0 {
            edits.insert(index, Inst { traits: inst.traits | Traits::STEPWISE, ..inst.clone() });
            edits.remove(index);
        }
        exposes
    }
}
