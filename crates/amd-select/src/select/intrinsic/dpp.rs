//! Folds a move between lanes into the one instruction that uses it, which then reads the other lane itself.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use warpwave_amd_isa::{Dpp, Encoding, Isa, Modifiers, Opcode, Type};
use warpwave_amd_mir::{Function, Inst, Operand, Reg};

/// The result of a move that writes every lane, and its control.
fn whole_move(inst: &Inst) -> Option<(Reg, Dpp)> {
    let dpp = inst.encoding.dpp().filter(|&dpp| inst.opcode() == Some(Opcode::v_mov_b32) && writes_all(dpp))?;
    Some((inst.dst[0].regs()?.first(), dpp))
}

pub(super) fn writes_all(dpp: Dpp) -> bool {
    dpp.bound_ctrl && dpp.row_mask & dpp.bank_mask == 0xf
}

/// Needs SSA form without dead code, and leaves it so.
pub(in crate::select) fn combine_dpp(function: &mut Function) {
    if !function.blocks.values().flat_map(|block| &block.insts).any(|inst| whole_move(inst).is_some()) {
        return;
    }
    let uses = count_uses(function);
    let mut moves = FxHashMap::<Operand, _>::default();
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        moves.clear();
        for index in 0..insts.len() {
            if let Some((result, dpp)) = whole_move(&insts[index]) {
                moves.extend((uses[result.index()] == 1).then_some((result.into(), (index, dpp))));
            } else if !moves.is_empty()
                && let Some((place, &(from, dpp))) =
                    (0..2).find_map(|place| Some((place, moves.get(&insts[index].src[place])?)))
                && function.is_vector(insts[index].src[1 - place]) != insts[index].src[1 - place].is_none()
                && let Some(combined) = combined(function.target.isa, &insts[index], place, insts[from].src[0], dpp)
            {
                insts[index] = combined;
            }
        }
        function.blocks[block].insts = insts;
    }
    function.remove_dead();
}

fn count_uses(function: &Function) -> Vec<u8> {
    let mut uses = vec![0u8; function.reg_count()];
    for block in function.blocks.values() {
        let sources = block.phis.iter().flat_map(|phi| phi.sources.iter().copied());
        for regs in sources.chain(block.insts.iter().flat_map(Inst::operands)).filter_map(Operand::regs) {
            for reg in regs.iter() {
                uses[reg.index()] = uses[reg.index()].saturating_add(1);
            }
        }
    }
    uses
}

/// The user with the move's source in its first place, if its 32-bit encoding can say all that it does.
fn combined(isa: Isa, user: &Inst, place: usize, source: Operand, dpp: Dpp) -> Option<Inst> {
    let (row, Modifiers { neg, abs, .. }) = (user.row()?, user.modifiers);
    let is_word = |ty: &Type| matches!(ty, Type::None | Type::I32 | Type::U32 | Type::F32);
    let fits = matches!(user.encoding, Encoding::E32 | Encoding::E64)
        && row.dst.iter().chain(&row.src).all(is_word)
        && user.modifiers == Modifiers { neg, abs, ..Modifiers::default() };
    let mut inst = fits.then(|| user.clone())?;
    inst.src[place] = source;
    if place == 1 && !inst.commute(isa) {
        return None;
    }
    inst.encoding = Encoding::E32Dpp(dpp);
    isa.has_encoding(inst.opcode()?, inst.encoding).then_some(inst)
}
