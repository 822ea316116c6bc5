//! Computes the operand of `strict.wwm` in every lane, and that of `strict.wqm` in whole quads, with all that it depends on
//! back to a `set.inactive`.
//!
//! The allocator lets the inactive lanes of a register hold other values. So these results get registers of their own
//! here, which it never sees, and ordinary users get a copy.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use warpwave_amd_isa::{Encoding, Format, Implicit, Kind, Opcode, Register};
use warpwave_amd_mir::{Bank, BlockId, Function, Inst, Op, Operand, Reg, RegisterSet, Regs, Traits};
use warpwave_ir::{Result, bail};

use super::{run_with, start_of};
use crate::mask_op::WHOLE_QUADS;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Lanes {
    #[default]
    Own,
    Quads,
    All,
}

#[derive(Clone, Copy)]
enum Definer {
    /// An index into all the instructions.
    Inst(usize),
    Phi(BlockId, usize),
}

/// The function's instructions in one list.
struct Code<'a> {
    function: &'a Function,
    insts: Vec<(BlockId, &'a Inst)>,
    definers: SecondaryMap<Reg, Option<Definer>>,
}

pub fn run_in_more_lanes(function: &mut Function) -> Result<()> {
    let code = Code::new(function);
    let lanes = code.mark()?;
    let places = code.place(&lanes)?;
    for &number in places.values().flatten() {
        let register = Register { file: Bank::Vector, first: number, dwords: 1 };
        function.reserved.insert(register);
        function.frame.lane_spills.insert(register);
    }
    let mut lanes = lanes.into_iter();
    for id in function.blocks.keys() {
        let insts = std::mem::take(&mut function.blocks[id].insts);
        function.blocks[id].insts = rewrite_block(function, insts, &mut lanes, &places);
    }
    function.remove_dead();
    Ok(())
}

fn vector_regs(function: &Function, operands: impl Iterator<Item = Operand>) -> impl Iterator<Item = Regs> {
    operands.filter(|&operand| function.is_vector(operand)).filter_map(Operand::regs)
}

impl<'a> Code<'a> {
    fn new(function: &'a Function) -> Self {
        let mut code = Self { function, insts: Vec::new(), definers: SecondaryMap::new() };
        for (id, block) in &function.blocks {
            for (index, phi) in block.phis.iter().enumerate() {
                phi.dst.iter().for_each(|reg| code.definers[reg] = Some(Definer::Phi(id, index)));
            }
            for inst in &block.insts {
                let regs = inst.results().filter_map(Operand::regs).flat_map(Regs::iter);
                regs.for_each(|reg| code.definers[reg] = Some(Definer::Inst(code.insts.len())));
                code.insts.push((id, inst));
            }
        }
        code
    }

    /// The lanes that each instruction needs. What a phi, a call or an effect gives stays as it is in the other lanes.
    fn mark(&self) -> Result<Vec<Lanes>> {
        let (mut lanes, mut pending) = (vec![Lanes::Own; self.insts.len()], Vec::new());
        for (index, (_, inst)) in self.insts.iter().enumerate() {
            let roots = [(Traits::STRICT_QUADS, Lanes::Quads), (Traits::WHOLE_WAVE, Lanes::All)];
            pending.extend(roots.iter().filter(|root| inst.traits.contains(root.0)).map(|root| (index, root.1)));
        }
        for &(index, needed) in pending.iter().filter(|root| self.insts[root.0].1.op != Op::Copy) {
            lanes[index] = needed;
        }
        while let Some((index, needed)) = pending.pop() {
            let inst = self.insts[index].1;
            let followed = if inst.traits.contains(Traits::SETS_INACTIVE) { 1 } else { usize::MAX };
            let regs = inst.operands().take(followed).filter_map(Operand::regs);
            let definers = regs.flat_map(|regs| self.function.group(regs.first()).iter().map(|reg| self.definers[reg]));
            let writes_scc = |&earlier: &usize| self.insts[earlier].1.implicit().contains(Implicit::WRITES_SCC);
            let scc = inst.implicit().contains(Implicit::READS_SCC).then(|| (0..index).rfind(writes_scc)).flatten();
            for definer in definers.flatten().chain(scc.map(Definer::Inst)) {
                match definer {
                    Definer::Inst(index) if lanes[index] < needed && is_repeatable(self.insts[index].1) => {
                        lanes[index] = needed;
                        pending.push((index, needed));
                    }
                    Definer::Phi(block, index) if self.merges_inactive_lanes(block, index) => {
                        bail!("a value from llvm.amdgcn.set.inactive cannot reach whole-wave code through a phi");
                    }
                    _ => {}
                }
            }
        }
        Ok(lanes)
    }

    /// Whether a phi depends on a `set.inactive` whose whole-wave code has not ended.
    fn merges_inactive_lanes(&self, block: BlockId, index: usize) -> bool {
        let mut seen: SecondaryMap<Reg, bool> = SecondaryMap::new();
        let mut pending = vec![self.function.blocks[block].phis[index].dst];
        while let Some(regs) = pending.pop() {
            for reg in regs.iter().filter(|&reg| !std::mem::replace(&mut seen[reg], true)) {
                match self.definers[reg] {
                    Some(Definer::Phi(block, index)) => {
                        let sources = self.function.blocks[block].phis[index].sources.iter().copied();
                        pending.extend(vector_regs(self.function, sources));
                    }
                    Some(Definer::Inst(index)) => match self.insts[index].1 {
                        inst if inst.traits.contains(Traits::SETS_INACTIVE) => return true,
                        inst if inst.traits.contains(Traits::WHOLE_WAVE) => {}
                        inst => pending.extend(vector_regs(self.function, inst.operands())),
                    },
                    None => {}
                }
            }
        }
        false
    }

    /// When each group of the marked results is in use. One that leaves its block always is.
    fn lives(&self, lanes: &[Lanes]) -> Vec<(Regs, Range<usize>)> {
        let (mut lives, mut numbers) = (Vec::new(), SecondaryMap::<Reg, Option<(usize, BlockId)>>::new());
        let takes_part = |&(index, entry): &(usize, &(_, &Inst))| lanes[index] != Lanes::Own || reads_quads(entry.1);
        for (index, &(block, inst)) in self.insts.iter().enumerate().filter(takes_part) {
            for group in vector_regs(self.function, inst.results()).map(|regs| self.function.group(regs.first())) {
                let is_marked = |reg| matches!(self.definers[reg], Some(Definer::Inst(at)) if lanes[at] != Lanes::Own);
                if numbers[group.first()].is_none()
                    && group.iter().all(|reg| is_marked(reg) || self.definers[reg].is_none())
                {
                    numbers[group.first()] = Some((lives.len(), block));
                    lives.push((group, index..index));
                }
            }
            for regs in vector_regs(self.function, inst.operands().chain(inst.results())) {
                if let Some((number, home)) = numbers[self.function.group(regs.first()).first()] {
                    let life = &mut lives[number].1;
                    *life = if home == block { life.start..life.end.max(index + 1) } else { 0..usize::MAX };
                }
            }
        }
        lives.sort_by_key(|entry| entry.1.start);
        lives
    }

    /// The lowest registers that nothing else is bound to.
    fn place(&self, lanes: &[Lanes]) -> Result<SecondaryMap<Reg, Option<u8>>> {
        let function = self.function;
        let mut taken = self
            .insts
            .iter()
            .filter_map(|(_, inst)| inst.extra.as_deref())
            .fold(function.reserved, |set, extra| set | extra.clobbers);
        for reg in function.regs() {
            if let Some(first) = function.pin(reg) {
                taken |= RegisterSet::EMPTY.with(function.bank(reg), first.into(), first.into());
            }
        }
        let limit = function.budget.vgprs.min(256) as usize;
        let mut busy_until: Vec<_> =
            (0..limit).map(|n| if taken.contains(Bank::Vector, n) { usize::MAX } else { 0 }).collect();
        let mut places = SecondaryMap::new();
        for (group, life) in self.lives(lanes) {
            let (dwords, align) =
                (usize::from(group.dwords()), function.target.alignment(Bank::Vector, group.dwords()));
            let is_free = |run: &[usize]| run.iter().all(|&end| end <= life.start);
            let Some((first, _)) =
                busy_until.windows(dwords).enumerate().step_by(align.into()).find(|run| is_free(run.1))
            else {
                bail!("whole-wave code needs more vector registers than the limit of {limit}");
            };
            busy_until[first..][..dwords].fill(life.end);
            group.iter().zip(first..).for_each(|(reg, number)| places[reg] = Some(number as u8));
        }
        Ok(places)
    }
}

/// An interpolation reads the other lanes of its quad, which an ordinary copy would lack.
fn reads_quads(inst: &Inst) -> bool {
    inst.row().is_some_and(|row| row.format() == Format::Vinterp)
}

/// Whether the instruction may run for lanes that the source does not give it.
fn is_repeatable(inst: &Inst) -> bool {
    let is_load = inst.row().is_some_and(|row| matches!(row.kind, Kind::Load(_)));
    !inst.has_effects() || is_load
}

fn rewrite_block(
    function: &mut Function,
    insts: Vec<Inst>,
    lanes: &mut impl Iterator<Item = Lanes>,
    places: &SecondaryMap<Reg, Option<u8>>,
) -> Vec<Inst> {
    let (target, first) = (function.target, start_of(&insts));
    let [own, quads] = [(); 2].map(|()| Operand::from(function.new_regs(Bank::Scalar, target.mask_dwords())));
    let placed = |operand: Operand| match operand.regs().and_then(|regs| places[regs.first()]) {
        Some(first) => Register { file: Bank::Vector, first, dwords: operand.dwords() }.into(),
        None => operand,
    };
    let moves = |to: Operand, from: Operand| {
        (0..to.dwords()).map(move |i| Inst::machine(Opcode::v_mov_b32, &[to.word(i)], &[from.word(i)]))
    };
    let mut code = Vec::with_capacity(insts.len());
    for (mut inst, lanes) in insts.into_iter().zip(lanes) {
        let (result, site) = (inst.dst[0], inst.site);
        let is_vector = function.is_vector(result) || inst.operands().any(|operand| function.is_vector(operand));
        if reads_quads(&inst) {
            inst.operands_mut().for_each(|operand| *operand = placed(*operand));
        }
        // Other lanes of an allocated register are not the instruction's to write.
        if lanes == Lanes::Own || !is_vector || function.is_vector(result) && placed(result) == result {
            code.push(inst);
            continue;
        }
        inst.operands_mut().for_each(|operand| *operand = placed(*operand));
        inst.dst[0] = placed(result);
        let start = code.len();
        let before = if inst.op == Op::Copy { inst.src[0] } else { std::mem::take(&mut inst.tied) };
        if !matches!(before, Operand::None | Operand::Undef) {
            code.extend(moves(inst.dst[0], before).map(|copy| Inst { encoding: Encoding::E32, ..copy }.at(site)));
        }
        inst.src.iter_mut().filter(|source| **source == Operand::Tied).for_each(|source| *source = placed(result));
        code.extend((inst.op != Op::Copy).then_some(inst));
        code[start..]
            .iter_mut()
            .for_each(|inst| run_with(inst, if lanes == Lanes::All { Operand::ONES } else { quads }, own));
        if placed(result) != result {
            code.extend(moves(result, placed(result)).map(|copy| copy.at(site)));
        }
    }
    let widen = WHOLE_QUADS.inst(&target, quads, &[target.exec()]);
    code.splice(first..first, [Inst::copy(own, target.exec()), widen]);
    code
}
