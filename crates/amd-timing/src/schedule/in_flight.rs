//! Finds the instructions that must wait for a load of an earlier block, such as a guarded one, so that other work can
//! go first. Loads from memory arrive in order, so a wait for one ends all before it.

use cranelift_entity::EntityRef;
use warpwave_amd_mir::{Block, Function, Inst, Op, Operand};

use super::sink::{is_load, regs_of};

pub struct InFlight {
    /// For each register, the number of the load that fills it, counted from 1.
    loads: Vec<u32>,
    issued: u32,
    arrived: u32,
    /// The numbers of those that were under way when the block began.
    inherited: std::ops::RangeInclusive<u32>,
}

impl InFlight {
    pub fn new(function: &Function) -> Self {
        let loads = if function.blocks.len() > 1 { vec![0; function.reg_count()] } else { Vec::new() };
        Self { loads, issued: 0, arrived: 0, inherited: 0..=0 }
    }

    pub fn start(&mut self, block: &Block) {
        self.inherited = self.arrived + 1..=self.issued;
        for phi in if self.arrived < self.issued { &block.phis[..] } else { &[] } {
            let load = self.latest(&phi.sources);
            phi.dst.iter().for_each(|reg| self.loads[reg.index()] = load);
        }
    }

    /// Whether the next instruction waits for an inherited load.
    #[inline]
    pub fn add(&mut self, inst: &Inst) -> bool {
        let awaited = if self.arrived < self.issued { self.latest(&inst.src) } else { 0 };
        let is_copy = inst.op == Op::Copy;
        self.arrived = self.arrived.max(if is_copy { 0 } else { awaited });
        if !self.loads.is_empty() && (is_copy || is_load(inst)) {
            self.issued += u32::from(!is_copy);
            regs_of(inst.dst[0]).for_each(|reg| self.loads[reg.index()] = if is_copy { awaited } else { self.issued });
        }
        !is_copy && self.inherited.contains(&awaited)
    }

    fn latest(&self, sources: &[Operand]) -> u32 {
        sources.iter().filter_map(|source| source.regs()).map(|regs| self.loads[regs.first().index()]).fold(0, u32::max)
    }
}
