//! Folds a move between lanes into the one instruction that uses it, which then reads the other lane itself.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use warpwave_amd_isa::{Dpp, Encoding, Modifiers, Opcode, Type};
use warpwave_amd_mir::{Function, Inst, Op, Operand};

/// These give their second source if the first is zero.
const KEEP_SECOND: [Opcode; 5] =
    [Opcode::v_add_nc_u32, Opcode::v_subrev_nc_u32, Opcode::v_or_b32, Opcode::v_xor_b32, Opcode::v_max_u32];

/// A move that gives zero to the lanes that it leaves out.
#[derive(Clone, Copy)]
struct Move {
    source: Operand,
    dpp: Dpp,
}

pub(super) fn writes_all(dpp: Dpp) -> bool {
    dpp.bound_ctrl && dpp.row_mask & dpp.bank_mask == 0xf
}

/// Needs SSA form without dead code, and leaves it so.
pub(in crate::select) fn combine_dpp(function: &mut Function) {
    let (uses, mut moves) = (count_uses(function), FxHashMap::default());
    let mut has_combined = false;
    for block in function.blocks.keys() {
        let (mut insts, mut zero) = (std::mem::take(&mut function.blocks[block].insts), None);
        moves.clear();
        for inst in &mut insts {
            let has_one_use = || inst.dst[0].regs().is_some_and(|regs| uses[regs.first().index()] == 1);
            match (inst.op, inst.encoding.dpp()) {
                (Op::Copy, _) if inst.src[0] == Operand::ZERO => zero = Some(inst.dst[0]),
                (Op::Machine(Opcode::v_mov_b32), Some(dpp)) => {
                    if dpp.bound_ctrl && (inst.tied.is_none() || zero == Some(inst.tied)) && has_one_use() {
                        moves.insert(inst.dst[0], Move { source: inst.src[0], dpp });
                    }
                }
                _ if moves.is_empty() => {}
                _ => {
                    let attempt = |place: usize| combined(function, inst, place, *moves.get(&inst.src[place])?);
                    if let Some(combined) = (0..2).find_map(attempt) {
                        (*inst, has_combined) = (combined, true);
                    }
                }
            }
        }
        function.blocks[block].insts = insts;
    }
    if has_combined {
        function.remove_dead();
    }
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
fn combined(function: &Function, user: &Inst, place: usize, Move { source, dpp }: Move) -> Option<Inst> {
    let (isa, other) = (function.target.isa, user.src[1 - place]);
    let (row, Modifiers { neg, abs, .. }) = (user.row()?, user.modifiers);
    let is_word = |ty: &Type| matches!(ty, Type::None | Type::I32 | Type::U32 | Type::F32);
    let fits = matches!(user.encoding, Encoding::E32 | Encoding::E64)
        && (other.is_none() || function.is_vector(other))
        && row.dst.iter().chain(&row.src).all(is_word)
        && user.modifiers == Modifiers { neg, abs, ..Modifiers::default() };
    let mut inst = fits.then(|| user.clone())?;
    inst.src[place] = source;
    if place == 1 && !inst.commute(isa) {
        return None;
    }
    if !writes_all(dpp) {
        inst.tied = KEEP_SECOND.contains(&inst.opcode()?).then_some(other)?;
    }
    inst.encoding = Encoding::E32Dpp(dpp);
    isa.has_encoding(inst.opcode()?, inst.encoding).then_some(inst)
}
