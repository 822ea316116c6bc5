//! The order that scheduling barriers impose: each holds some classes of instruction on their side.

use warpwave_amd_isa::{Format, Kind};
use warpwave_amd_mir::{Classes, Inst};

const COUNT: usize = Classes::all().bits().count_ones() as usize;

/// None for a scalar load, which crosses every such barrier, and for a copy, which is likely to vanish.
fn classes_of(inst: &Inst) -> Classes {
    let Some(row) = inst.row() else { return Classes::empty() };
    let access = |read, write| match row.kind {
        Kind::Load(_) if !inst.dst[0].is_none() => read,
        Kind::Permute => read,
        Kind::Store(_) => write,
        _ => read | write,
    };
    match (row.format(), row.kind) {
        (_, Kind::Transcendental) => Classes::TRANSCENDENTAL,
        (_, kind) if kind.matrix().is_some() => Classes::MATRIX,
        (format, _) if format.is_vector_alu() => Classes::VECTOR,
        (format, _) if format.is_scalar_alu() => Classes::SCALAR,
        (Format::Smem, _) => Classes::empty(),
        (Format::Ds, _) => access(Classes::LDS_READ, Classes::LDS_WRITE),
        _ => access(Classes::MEMORY_READ, Classes::MEMORY_WRITE),
    }
}

/// For one block at a time.
#[derive(Default)]
pub struct Barriers {
    are_present: bool,
    /// For each class, the last barrier that holds it, and its nodes since then.
    classes: [(Option<u32>, Vec<u32>); COUNT],
    last: Option<u32>,
}

impl Barriers {
    pub fn start(&mut self, insts: &[Inst]) {
        if self.are_present {
            *self = Self::default();
        }
        self.are_present = insts.iter().any(|inst| inst.held_classes().is_some());
    }

    /// Adds an instruction of a node, and names the nodes that it must follow.
    #[inline]
    pub fn add(&mut self, node: u32, inst: &Inst, mut follow: impl FnMut(u32)) {
        if !self.are_present {
            return;
        }
        let held = inst.held_classes();
        if held.is_some() {
            self.last.replace(node).into_iter().for_each(&mut follow);
        }
        for class in held.unwrap_or_else(|| classes_of(inst)) {
            let (barrier, members) = &mut self.classes[class.bits().ilog2() as usize];
            if held.is_some() {
                members.drain(..).for_each(&mut follow);
                *barrier = Some(node);
            } else {
                barrier.iter().copied().for_each(&mut follow);
                members.push(node);
            }
        }
    }
}
