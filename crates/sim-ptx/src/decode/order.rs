//! Ranks instructions so that lanes which diverge meet again early, wherever the compiler has put their blocks.
//!
//! The order is topological, apart from the edges back to a loop's head, and a whole loop comes before what follows
//! it. It is found by splitting the graph into strongly connected components, and each of those again without its head.

use super::Step;
use crate::op::Effect;

/// Loops that nest more deeply are not looked into, which keeps the work linear.
const MAX_NESTING: u32 = 16;
/// The number of an instruction that is outside the part being searched, or done with.
const CLOSED: u32 = u32::MAX;

pub fn rank(steps: &mut [Step]) {
    let mut search = Search { steps, numbers: vec![CLOSED; steps.len()] };
    let mut order = Vec::with_capacity(steps.len());
    search.order(&(0..steps.len() as u32).collect::<Vec<_>>(), 0, &mut order);
    for (rank, index) in order.into_iter().rev().enumerate() {
        steps[index as usize].rank = rank as u32;
    }
}

struct Search<'a> {
    steps: &'a [Step],
    /// Each instruction's position on the stack of open ones, from 1; 0 before it is visited.
    numbers: Vec<u32>,
}

impl Search<'_> {
    fn successor(&self, index: u32, nth: usize) -> Option<u32> {
        let step = &self.steps[index as usize];
        let (targets, continues) = match &step.effect {
            Effect::Branch(target) => (std::slice::from_ref(target), false),
            Effect::Switch(_, targets) => (&**targets, false),
            Effect::Return | Effect::Exit => (&[][..], false),
            _ => (&[][..], true),
        };
        let next = (nth == targets.len() && (continues || step.guard.is_some())).then_some(index + 1);
        targets.get(nth).copied().or(next)
    }

    /// Appends the instructions of `part`, last first.
    fn order(&mut self, part: &[u32], nesting: u32, order: &mut Vec<u32>) {
        part.iter().for_each(|&index| self.numbers[index as usize] = 0);
        let mut components = Vec::new();
        for &root in part {
            if self.numbers[root as usize] == 0 {
                self.find_components(root, &mut components);
            }
        }
        for component in components {
            match &component[1..] {
                [] => {}
                body if nesting < MAX_NESTING => self.order(body, nesting + 1, order),
                body => order.extend(body.iter().rev()),
            }
            order.push(component[0]);
        }
    }

    /// Tarjan's algorithm. A component comes after those that it leads to, and begins with its head.
    fn find_components(&mut self, root: u32, components: &mut Vec<Vec<u32>>) {
        // Each instruction on the path, how many of its successors are done, and the lowest number that it reaches.
        let (mut open, mut path) = (vec![root], vec![(root, 0, 1)]);
        self.numbers[root as usize] = 1;
        while let Some((index, done, lowest)) = path.last_mut() {
            if let Some(next) = self.successor(*index, *done) {
                *done += 1;
                if self.numbers[next as usize] == 0 {
                    open.push(next);
                    self.numbers[next as usize] = open.len() as u32;
                    path.push((next, 0, open.len() as u32));
                } else {
                    *lowest = self.numbers[next as usize].min(*lowest);
                }
                continue;
            }
            let (number, lowest) = (self.numbers[*index as usize], *lowest);
            path.pop();
            if lowest == number {
                let component = open.split_off(number as usize - 1);
                component.iter().for_each(|&member| self.numbers[member as usize] = CLOSED);
                components.push(component);
            } else if let Some(parent) = path.last_mut() {
                parent.2 = parent.2.min(lowest);
            }
        }
    }
}
