//! Copies that happen all at once, as those of one edge do.

use super::webs::Webs;
use crate::syntax::{Move, Operand, Register, emit};
use crate::writer::Writer;

/// What the copies at hand do to a web.
#[derive(Clone, Copy, Default)]
struct Role {
    source: Option<Operand>,
    readers: u32,
}

pub struct Mover {
    pub webs: Webs,
    /// Blank between calls.
    roles: Vec<Role>,
}

impl Mover {
    pub fn new(webs: Webs) -> Self {
        Self { roles: vec![Role::default(); webs.count()], webs }
    }

    /// The same copy between whole webs, unless it has become needless.
    pub fn between_webs(&mut self, Move { target, mut source }: Move) -> Option<Move> {
        let target = self.webs.web(target);
        if let Operand::Register(register) = &mut source {
            *register = self.webs.web(*register);
        }
        (source != target.into()).then_some(Move { target, source })
    }

    pub fn name(&mut self, w: &mut Writer, operand: Operand) -> Operand {
        operand.open_number().map_or(operand, |number| self.webs.name(w, number).into())
    }

    fn role(&mut self, operand: Operand) -> Option<&mut Role> {
        Some(&mut self.roles[operand.open_number()? as usize])
    }

    fn write_one(&mut self, w: &mut Writer, target: Register, source: Operand) {
        emit!(w, "mov", target.class; self.name(w, target.into()), self.name(w, source));
    }

    /// Writes copies between webs, each after those that read its target.
    pub fn write(&mut self, w: &mut Writer, moves: &[Move]) {
        for copy in moves {
            self.role(copy.source).into_iter().for_each(|role| role.readers += 1);
            self.role(copy.target.into()).into_iter().for_each(|role| role.source = Some(copy.source));
        }
        for copy in moves {
            if copy.target.is_open {
                self.write_chain(w, copy.target, None);
            } else {
                self.write_one(w, copy.target, copy.source);
                self.release(copy.source).into_iter().for_each(|next| self.write_chain(w, next, None));
            }
        }
        // Only cycles are left.
        for copy in moves {
            if let Some(role) = self.role(copy.target.into()).filter(|role| role.source.is_some()) {
                role.readers = 0;
                let saved = w.temporary(copy.target.class);
                self.write_one(w, saved, copy.target.into());
                self.write_chain(w, copy.target, Some(saved));
            }
        }
    }

    /// Writes a web that nothing waits to read, then the one that it was copied from, and so on. In a cycle, `saved` has
    /// the first one's old value.
    fn write_chain(&mut self, w: &mut Writer, first: Register, saved: Option<Register>) {
        let mut next = Some(first);
        while let Some(target) = next
            && let Role { source: waiting @ Some(_), readers: 0 } = &mut self.roles[target.number as usize]
            && let Some(source) = waiting.take()
        {
            let source = saved.filter(|_| source == first.into()).map_or(source, Operand::from);
            self.write_one(w, target, source);
            next = self.release(source);
        }
    }

    fn release(&mut self, source: Operand) -> Option<Register> {
        self.role(source)?.readers -= 1;
        if let Operand::Register(register) = source { Some(register) } else { None }
    }

    /// Whether the copies of a branch's one edge may stand before the branch. If so, takes them out of the `others`,
    /// which lead to the block in `position`.
    pub fn hoist(&mut self, moves: &[Move], condition: Register, others: &mut Vec<Move>, position: u32) -> bool {
        others.iter().for_each(|copy| self.roles[copy.target.number as usize].source = Some(copy.source));
        let keeps_values = moves.iter().all(|&Move { target, .. }| {
            self.roles[target.number as usize].source.is_some() || !self.webs.is_live(target, position)
        });
        others.iter().for_each(|copy| self.roles[copy.target.number as usize].source = None);

        moves.iter().for_each(|copy| self.roles[copy.target.number as usize].source = Some(copy.source));
        let written = |operand: Operand| self.roles[operand.open_number()? as usize].source;
        let is_own = |copy: &Move| written(copy.target.into()) != Some(copy.source);
        let is_safe = keeps_values
            && written(condition.into()).is_none()
            && others.iter().all(|copy| !is_own(copy) || written(copy.source).is_none());
        others.retain(|copy| !is_safe || is_own(copy));
        moves.iter().for_each(|copy| self.roles[copy.target.number as usize].source = None);
        is_safe
    }
}
