//! Gives the function's instructions their registers, and adds the moves of the [`Program`] between them.

use warpwave_amd_isa::Register;
use warpwave_amd_mir::{Bank, Function, Inst, Op, Operand, Regs};
use warpwave_ir::Site;

use crate::build::is_replaced;
use crate::moves::{Home, Mover};
use crate::program::{Action, Program, single};

/// `place` knows the values of every step but the useless ones.
pub fn rewrite(
    function: &mut Function,
    program: &Program,
    is_useless: &[bool],
    mut mover: Mover,
    place: impl Fn(Regs) -> Register,
    home: impl Fn(Bank, u32) -> Home,
) {
    let parts = |run: Regs, slot: u32| {
        run.iter().map(single).zip(slot..).map(|(part, slot)| (place(part), home(program.bank(part), slot)))
    };
    for (id, block) in &mut function.blocks {
        let positions = program.positions(id);
        mover.start_block(block.insts.len(), block.insts.first().map_or(Site::default(), |inst| inst.site));
        let mut insts = std::mem::take(&mut block.insts).into_iter().filter(|inst| !is_replaced(inst));
        for position in positions.filter(|&position| !is_useless[position as usize]) {
            let (action, defs, uses) = program.step(position);
            match action {
                Action::Enter | Action::Leave => {}
                Action::Copy => mover.copy(place(defs[0]), place(uses[0]).into()),
                Action::Set(source) => mover.copy(place(defs[0]), source),
                Action::Load(slot) => parts(defs[0], slot).for_each(|(to, home)| mover.load(to, home)),
                Action::Store(slot) => parts(uses[0], slot).for_each(|(from, home)| mover.store(from, home)),
                Action::Inst(_) => {
                    let Some(mut inst) = insts.next() else { continue };
                    assign(&mut inst, defs, uses, &place);
                    match (inst.op, inst.dst[0]) {
                        (Op::Copy, Operand::Fixed(to)) => mover.copy(to, inst.src[0]),
                        _ => mover.push(inst),
                    }
                }
            }
        }
        block.insts = mover.finish_block();
    }
}

#[inline]
fn assign(inst: &mut Inst, defs: &[Regs], uses: &[Regs], place: impl Fn(Regs) -> Register) {
    let mut runs = defs.iter().chain(uses);
    let mut assign = |operand: &mut Operand| *operand = runs.next().map_or(*operand, |&run| place(run).into());
    let is_virtual = |operand: &&mut Operand| operand.regs().is_some();
    inst.results_mut().filter(is_virtual).for_each(&mut assign);
    inst.operands_mut().filter(is_virtual).for_each(assign);
    if !inst.tied.is_none() {
        inst.src.iter_mut().filter(|source| **source == Operand::Tied).for_each(|source| *source = inst.dst[0]);
        inst.tied = Operand::None;
    }
}
