//! Where the lanes of a warp are, and which of them run next.
//!
//! Lanes at the same instruction of the same call form a path. The path in the deepest call and at the lowest rank runs
//! first, so it catches up with the others and joins them. A path that seems to wait for others stands back until all
//! have had a turn, which guarantees progress.

use std::cmp::Reverse;

use crate::decode::{Code, Step};

#[derive(Clone, Copy)]
pub struct Path<'k> {
    pub code: &'k Code<'k>,
    /// The index of the next step.
    pub pc: u32,
    /// The first of the call's rows among those of the warp.
    pub base: usize,
    pub mask: u32,
}

impl<'k> Path<'k> {
    pub fn step(&self) -> &'k Step {
        &self.code.steps[self.pc as usize]
    }

    pub fn with(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    pub fn at(self, pc: u32) -> Self {
        Self { pc, ..self }
    }

    pub fn next(self) -> Self {
        self.at(self.pc + 1)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.pc == other.pc && self.base == other.base && std::ptr::eq(self.code, other.code)
    }

    fn priority(&self) -> (Reverse<usize>, u32) {
        (Reverse(self.base), self.step().rank)
    }
}

#[derive(Default)]
pub struct Paths<'k> {
    ready: Vec<Path<'k>>,
    /// Those that stand at an instruction that waits for other threads.
    pub parked: Vec<Path<'k>>,
    /// The lanes that have stood back.
    deferred: u32,
}

/// Gives all lanes that are now where the path is.
fn join<'k>(paths: &mut Vec<Path<'k>>, path: Path<'k>) -> u32 {
    if let Some(other) = paths.iter_mut().find(|other| other.meets(&path)) {
        other.mask |= path.mask;
        return other.mask;
    }
    paths.extend((path.mask != 0).then_some(path));
    path.mask
}

impl<'k> Paths<'k> {
    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    pub fn add(&mut self, path: Path<'k>) {
        join(&mut self.ready, path);
    }

    /// Lets these lanes, and those that they have joined, stand back.
    pub fn defer(&mut self, mask: u32) {
        self.deferred |= self.ready.iter().filter(|path| path.mask & mask != 0).fold(0, |all, path| all | path.mask);
    }

    /// Gives all lanes that wait at this instruction.
    pub fn park(&mut self, path: Path<'k>) -> u32 {
        join(&mut self.parked, path)
    }

    /// Moves parked lanes on by `distance` instructions.
    pub fn wake(&mut self, mask: u32, distance: u32) {
        self.parked.retain_mut(|path| {
            join(&mut self.ready, path.at(path.pc + distance).with(path.mask & mask));
            path.mask &= !mask;
            path.mask != 0
        });
    }

    /// Takes the path that runs next. It must come back when it reaches the rank that is given with it.
    pub fn take(&mut self) -> Option<(Path<'k>, u32)> {
        if self.ready.iter().all(|path| path.mask & !self.deferred == 0) {
            self.deferred = 0;
        }
        let candidates = self.ready.iter().enumerate().filter(|(_, path)| path.mask & !self.deferred != 0);
        let path = self.ready.swap_remove(candidates.min_by_key(|(_, path)| path.priority())?.0);
        self.deferred &= !path.mask;
        let rivals = self.ready.iter().filter(|other| other.base == path.base && std::ptr::eq(other.code, path.code));
        let ahead = rivals.map(|other| other.step().rank).filter(|&rank| rank > path.step().rank);
        Some((path, ahead.min().unwrap_or(u32::MAX)))
    }
}
