//! The order that accesses to memory must keep within a block.

use warpwave_amd_isa::{Access, Format, Instruction, Kind, Opcode, Shape, Switches};
use warpwave_amd_mir::{Inst, Memories, Op, Operand, Traits};

/// How many accesses to one memory are told apart. The next is ordered after them all.
const TOLD_APART: usize = 32;

/// Bytes at constant offsets from an address in registers.
#[derive(Clone, Copy)]
struct Extent {
    base: (Format, Switches, [Operand; 3]),
    start: i64,
    end: i64,
}

impl Extent {
    fn of(inst: &Inst) -> Option<Self> {
        let row = inst.row()?;
        let (Access { bytes, shape, .. }, offset) = (row.kind.access()?, i64::from(inst.modifiers.offset));
        let (bytes, [low, high]) = (i64::from(bytes), [offset & 0xff, offset >> 8 & 0xff]);
        let (first, last) = match shape {
            _ if inst.modifiers.switches.contains(Switches::LDS) => return None,
            Shape::Transposed(_) | Shape::Plain | Shape::Low | Shape::High => (offset, offset),
            Shape::Pair => (low.min(high) * bytes, low.max(high) * bytes),
            Shape::Pair64 => (low.min(high) * bytes * 64, low.max(high) * bytes * 64),
            Shape::ByLane | Shape::ToLds | Shape::Formatted | Shape::Image(_) => return None,
        };
        let mut registers = [Instruction::ADDRESS, Instruction::BASE, Instruction::SCALAR_OFFSET].map(|i| inst.src[i]);
        if row.format() == Format::Ds {
            registers[1] = Operand::None;
        }
        let switches = inst.modifiers.switches & (Switches::OFFEN | Switches::IDXEN | Switches::GDS);
        Some(Self { base: (row.format(), switches, registers), start: first, end: last + bytes })
    }

    fn is_apart(a: &Option<Self>, b: &Option<Self>) -> bool {
        matches!((a, b), (Some(a), Some(b)) if (a.end <= b.start || b.end <= a.start) && a.base == b.base)
    }
}

#[derive(Default)]
struct History {
    /// The node that everything before it precedes.
    fence: Option<u32>,
    loads: Vec<(u32, Option<Extent>)>,
    stores: Vec<(u32, Option<Extent>)>,
}

/// A history for each of the [`Memories`].
#[derive(Default)]
pub struct MemoryOrder([History; 3]);

impl MemoryOrder {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|history| history.restart(None));
    }

    /// Adds an instruction of a node, and names the nodes that it must follow.
    #[inline]
    pub fn add(&mut self, node: u32, inst: &Inst, mut follow: impl FnMut(u32)) {
        let kind = inst.row().map(|row| row.kind);
        let is_ordered = inst.traits.contains(Traits::ORDERED)
            || matches!(
                inst.op,
                Op::Wait(_) | Op::Machine(Opcode::s_barrier | Opcode::s_barrier_signal | Opcode::s_barrier_wait)
            ) && inst.held_classes().is_none()
            || matches!(kind, Some(Kind::Cache | Kind::Other))
            || inst.memories.is_empty() && matches!(kind, Some(Kind::Store(_) | Kind::Atomic(..)));
        let memories = if is_ordered { Memories::all() } else { inst.memories };
        if memories.is_empty() {
            return;
        }
        let only_reads = !is_ordered && matches!(kind, Some(Kind::Load(_))) && !inst.dst[0].is_none();
        let extent = Extent::of(inst).filter(|_| !is_ordered);
        for (_, history) in self.0.iter_mut().enumerate().filter(|(bit, _)| memories.bits() >> bit & 1 != 0) {
            history.add(node, only_reads, extent, &mut follow);
        }
    }
}

impl History {
    fn restart(&mut self, fence: Option<u32>) {
        self.fence = fence;
        self.loads.clear();
        self.stores.clear();
    }

    fn add(&mut self, node: u32, only_reads: bool, extent: Option<Extent>, follow: &mut impl FnMut(u32)) {
        self.fence.into_iter().for_each(&mut *follow);
        let is_fence =
            self.stores.len() >= TOLD_APART || !only_reads && (extent.is_none() || self.loads.len() > TOLD_APART);
        let loads = if only_reads && !is_fence { &[][..] } else { &self.loads };
        let earlier = self.stores.iter().chain(loads);
        earlier
            .filter(|(_, other)| is_fence || !Extent::is_apart(&extent, other))
            .for_each(|&(other, _)| follow(other));
        match (is_fence, only_reads) {
            (true, _) => self.restart(Some(node)),
            (_, true) => self.loads.push((node, extent)),
            _ => self.stores.push((node, extent)),
        }
    }
}
