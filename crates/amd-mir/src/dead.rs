//! Removes the instructions and phis of a function in SSA form that nothing observable depends on.

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{Implicit, Kind};

use crate::{Exit, Function, Inst, Op, Operand, Phi, Test};

const NONE: u32 = u32::MAX;

enum Node<'a> {
    Phi(&'a Phi),
    /// With the node that set the `scc` that it reads.
    Inst(&'a Inst, u32),
}

impl Inst {
    /// Whether it does more than give its virtual results and `scc`.
    pub fn has_effects(&self) -> bool {
        let acts = match self.op {
            Op::Machine(opcode) => match opcode.row().kind {
                Kind::Branch | Kind::Control | Kind::Store(_) | Kind::Atomic(..) | Kind::Cache | Kind::Other => true,
                Kind::ScalarCompare(_) => false,
                Kind::Salu if self.dst[0].is_none() => false,
                _ => self.dst[0].is_none() || self.implicit().intersects(Implicit::WRITES_EXEC | Implicit::WRITES_M0),
            },
            Op::Copy | Op::Address { .. } => false,
            Op::Entry | Op::Call | Op::Return | Op::Wait(_) | Op::Asm(_) => true,
        };
        acts || self.traits.intersects(crate::Traits::ORDERED | crate::Traits::BARRIER)
            || self.dst.iter().any(|result| result.fixed().is_some())
    }
}

impl Function {
    pub fn remove_dead(&mut self) {
        let mut is_live = self.find_live().into_iter();
        for block in self.blocks.values_mut() {
            block.phis.retain(|_| is_live.next() == Some(true));
            block.insts.retain(|_| is_live.next() == Some(true));
            block.insts.shrink_to_fit();
        }
    }

    /// For each phi and instruction, in order.
    fn find_live(&self) -> Vec<bool> {
        let (mut nodes, mut pending) = (Vec::with_capacity(self.reg_count()), Vec::new());
        let mut definers = vec![NONE; self.reg_count()];
        for block in self.blocks.values() {
            for phi in &block.phis {
                phi.dst.iter().for_each(|reg| definers[reg.index()] = nodes.len() as u32);
                nodes.push(Node::Phi(phi));
            }
            let mut scc_writer = NONE;
            for inst in &block.insts {
                let (node, implicit) = (nodes.len() as u32, inst.implicit());
                for regs in inst.results().filter_map(Operand::regs) {
                    regs.iter().for_each(|reg| definers[reg.index()] = node);
                }
                nodes.push(Node::Inst(inst, if implicit.contains(Implicit::READS_SCC) { scc_writer } else { NONE }));
                if implicit.contains(Implicit::WRITES_SCC) {
                    scc_writer = node;
                }
                pending.extend(inst.has_effects().then_some(node));
            }
            pending.extend(matches!(block.exit, Exit::Branch(Test::Scc, _)).then_some(scc_writer));
        }
        let mut is_live = vec![false; nodes.len()];
        while let Some(node) = pending.pop() {
            if node == NONE || std::mem::replace(&mut is_live[node as usize], true) {
                continue;
            }
            let mut need = |operand: Operand| {
                pending
                    .extend(operand.regs().into_iter().flat_map(|regs| regs.iter().map(|reg| definers[reg.index()])));
            };
            match nodes[node as usize] {
                Node::Phi(phi) => phi.sources.iter().copied().for_each(need),
                Node::Inst(inst, scc_writer) => {
                    inst.operands().for_each(&mut need);
                    pending.push(scc_writer);
                }
            }
        }
        is_live
    }
}
