//! Goes through the blocks, and selects their phis and branches.

use cranelift_entity::SecondaryMap;
use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{self as mir, Bank, Inst, Operand, Phi, Regs, Role, Traits};
use warpwave_ir::{Block, Function, GlobalId, Op, Result, Type, Value};

use super::Selector;
use crate::flow::READ_FIRST_LANE;
use crate::lower::kill::IN_LIVE_QUAD;
use crate::masks::{Condition, End, Selected, linearize};
use crate::{Flow, Unit};

const SHORT_BLOCK: usize = 16;

type Blocks = SecondaryMap<Block, Selected>;

pub fn select(unit: &Unit, id: GlobalId, function: &Function, flow: &Flow) -> Result<mir::Function> {
    let mut selector = Selector::new(unit, id, function, flow)?;
    let mut blocks = Blocks::with_capacity(function.blocks.len());
    for &block in flow.order() {
        selector.declare_phis(block, &mut blocks[block]);
    }
    for &block in flow.order() {
        selector.select_block(block, &mut blocks)?;
    }
    selector.copies.hoisted.into_iter().for_each(|(block, inst)| blocks[block].insts.push(inst));
    let mut out = selector.out;
    linearize(flow, blocks, &mut out);
    out.remove_dead();
    if selector.has_foldable_dpp {
        super::intrinsic::combine_dpp(&mut out);
    }
    super::float::pack_floats(&mut out);
    Ok(out)
}

impl Selector<'_> {
    fn select_block(&mut self, block: Block, blocks: &mut Blocks) -> Result<()> {
        let function = self.function;
        let Some((&last, values)) = function.blocks[block][function.phis(block).len()..].split_last() else {
            return Ok(());
        };
        self.block = block;
        self.insts.reserve(values.len() * 3 / 2);
        self.start_block();
        if block == Function::ENTRY {
            self.enter()?;
        }
        for &value in values {
            self.site = function[value].site;
            let selected = match function.op(value) {
                Op::Freeze => self.keep_in_lanes(value),
                READ_FIRST_LANE => self.read_first_lane(value),
                IN_LIVE_QUAD => {
                    self.is_in_live_quad(value);
                    Ok(())
                }
                _ => self.instruction(value),
            };
            selected.map_err(|error| error.at(self.site))?;
        }
        self.site = function[last].site;
        for &target in function.successors(block) {
            self.feed_phis(target, &mut blocks[target]).map_err(|error| error.at(self.site))?;
        }
        let end = self.terminator(last).map_err(|error| error.at(self.site))?;
        let selected = &mut blocks[block];
        // A short block gets a list of just its size, as there may be very many.
        let insts = if self.insts.len() < SHORT_BLOCK {
            {
                let mut short = Vec::new();
                short.reserve_exact(self.insts.len());
                short.append(&mut self.insts);
                short
            }
        } else {
            std::mem::take(&mut self.insts)
        };
        (selected.insts, selected.end, selected.site) = (insts, end, self.site);
        Ok(())
    }

    /// A mask has one phi, and any other value one for each word.
    fn declare_phis(&mut self, block: Block, selected: &mut Selected) {
        for &value in self.function.phis(block) {
            let ty = self.function.ty(value);
            let bank = if ty == Type::I1 || self.banks.is_scalar(value) { Bank::Scalar } else { Bank::Vector };
            let regs = self.out.new_regs(bank, self.dwords(ty));
            self.bind(value, regs.into());
            let phi = |dst| Phi { dst, sources: Default::default() };
            match ty {
                Type::I1 => selected.phis.push(phi(regs)),
                _ => selected.phis.extend(regs.iter().map(|reg| phi(Regs::new(reg, 1)))),
            }
        }
    }

    /// Adds this block as the next predecessor of `target`.
    fn feed_phis(&mut self, target: Block, selected: &mut Selected) -> Result<()> {
        let (index, mut phis) = (selected.predecessors.len(), selected.phis.iter_mut());
        selected.predecessors.push(self.block);
        for &value in self.function.phis(target) {
            let source = self.function.operand(value, index);
            let words = match self.function.ty(value) {
                Type::I1 => [self.mask_for_phi(source)?, Operand::None],
                _ => self.words(source)?,
            };
            for (word, phi) in words.into_iter().filter(|word| !word.is_none()).zip(&mut phis) {
                let bank = self.out.bank(phi.dst.first());
                let fits = match word {
                    Operand::Virtual(_) => bank == Bank::Vector || !self.out.is_vector(word),
                    _ => matches!(word, Operand::Constant(_) | Operand::Undef),
                };
                phi.sources.push(if fits { word } else { self.gather(bank, &[word]) });
            }
        }
        Ok(())
    }

    fn mask_for_phi(&mut self, condition: Value) -> Result<Operand> {
        match self.function.op(condition) {
            Op::Undef | Op::Poison => Ok(Operand::Undef),
            _ => self.operand(condition),
        }
    }

    fn terminator(&mut self, last: Value) -> Result<End> {
        Ok(match self.function.op(last) {
            Op::Jump(target) => End::Jump(target),
            Op::Branch(targets) => self.branch(last, targets)?,
            Op::Return => self.leave(last).map(|()| End::None)?,
            _ => {
                // A kernel without code could not be launched at all.
                if self.block == Function::ENTRY && self.out.role == Role::Kernel && !self.has_left() {
                    let end = Inst::machine(Opcode::s_endpgm, &[], &[Operand::Immediate(0)]);
                    self.push(Inst { traits: Traits::BARRIER, ..end });
                }
                End::None
            }
        })
    }

    fn branch(&mut self, branch: Value, [if_true, if_false]: [Block; 2]) -> Result<End> {
        let (condition, layout) = (self.function.operand(branch, 0), &self.flow.layout);
        let ordered = |swap: bool| if swap { [if_false, if_true] } else { [if_true, if_false] };
        if self.flow.is_uniform(branch) {
            return Ok(End::Uniform(ordered(self.test_in_scc(condition)?)));
        }
        let rank = |target| (!layout.is_fatal(self.block, target), layout.position(target));
        let swap = rank(if_false) < rank(if_true);
        let (mask, is_opposite) = self.branch_mask(condition, swap)?;
        let mask = if mask == Operand::Undef { Operand::ZERO } else { mask };
        Ok(End::Divergent(Condition { mask, negated: is_opposite != swap }, ordered(swap)))
    }

    /// For a value that leaves a divergent loop.
    fn keep_in_lanes(&mut self, copy: Value) -> Result<()> {
        let mut words = self.words(self.function.operand(copy, 0))?;
        for word in &mut words {
            if matches!(word, Operand::Virtual(_) | Operand::Fixed(_)) && !self.out.is_vector(*word) {
                *word = self.gather(Bank::Vector, &[*word]);
            }
        }
        self.bind_words(copy, words);
        Ok(())
    }

    fn read_first_lane(&mut self, value: Value) -> Result<()> {
        let word = self.word(self.function.operand(value, 0))?;
        let first = if self.out.is_vector(word) { self.emit(Opcode::v_readfirstlane_b32, &[word]) } else { word };
        self.bind(value, first);
        Ok(())
    }
}
