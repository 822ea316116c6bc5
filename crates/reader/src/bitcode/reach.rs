//! Reads only those bodies of a library that the wanted symbols reach.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use warpwave_ir::{ConstantKind, Global, GlobalId, GlobalKind, Op, Result};

use super::Reader;
use super::stream::Block;

impl<'a> Reader<'a> {
    /// The other symbols become vacant, so that no later step spends time on them.
    pub(super) fn read_reached_bodies(&mut self, bodies: &[(GlobalId, Block<'a>)], wanted: &[&str]) -> Result<()> {
        let mut unread = SecondaryMap::with_capacity(self.module.globals.len());
        bodies.iter().for_each(|&(id, block)| unread[id] = Some(block));
        let wanted: FxHashSet<&str> = wanted.iter().copied().collect();
        // An alias must lead to a definition, wanted or not.
        let is_root = |global: &Global| wanted.contains(&*global.name) || matches!(global.kind, GlobalKind::Alias(_));
        let roots = self.module.globals.iter().filter(|(_, global)| is_root(global));
        let mut work: Vec<Op> = roots.map(|(id, _)| Op::Global(id)).collect();
        let (mut seen_globals, mut seen_constants) = (EntitySet::new(), EntitySet::new());
        while let Some(leaf) = work.pop() {
            match leaf {
                Op::Global(id) if seen_globals.insert(id) => {
                    if let Some(block) = unread[id].take() {
                        self.read_body(id, block)?;
                    }
                    self.references(id, &mut work);
                }
                Op::Constant(id) if seen_constants.insert(id) => match &self.module[id].kind {
                    ConstantKind::Global(global) => work.push(Op::Global(*global)),
                    ConstantKind::Aggregate(operands) | ConstantKind::Expr { operands, .. } => {
                        work.extend(operands.iter().copied().map(Op::Constant));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        for (_, global) in self.module.globals.iter_mut().filter(|&(id, _)| !seen_globals.contains(id)) {
            *global = Global::vacant(global.space);
        }
        Ok(())
    }

    fn references(&self, id: GlobalId, leaves: &mut Vec<Op>) {
        let constant = match &self.module[id].kind {
            GlobalKind::Function(info) => info.personality,
            GlobalKind::Variable(variable) => variable.initializer,
            GlobalKind::Alias(aliasee) => Some(*aliasee),
        };
        leaves.extend(constant.map(Op::Constant));
        if let Some(body) = &self.module.bodies[id] {
            let ops = body.values().map(|value| body.op(value));
            leaves.extend(ops.filter(|op| matches!(op, Op::Global(_) | Op::Constant(_))));
        }
    }
}
