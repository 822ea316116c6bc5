//! A kernel as steps that read and set variables, so that leaving one out still gives a program, and its text in SSA form.
//!
//! In a step's text, `$3` is the present value of variable 3. Words in capitals stand for what differs between vendors.

use std::collections::BTreeSet;
use std::fmt::Write;

/// Marks a line that gives each thread its own memory. The interpreter runs one thread, and would not miss it.
pub const FIXED: &str = " ; fixed";

#[derive(Clone, Default)]
pub struct Program {
    pub globals: String,
    /// The kernel is the last.
    pub functions: Vec<Function>,
    pub inputs: Inputs,
}

/// The kernel's parameters are a buffer with a row for each thread, a constant buffer, and values.
#[derive(Clone, Default)]
pub struct Inputs {
    /// A few, which the threads share out, so that the interpreter need run only once for each.
    pub rows: Vec<Vec<u8>>,
    /// Each thread's index into `rows`.
    pub threads: Vec<usize>,
    pub common: Vec<u8>,
    pub values: Vec<Vec<u8>>,
}

#[derive(Clone, Default)]
pub struct Function {
    pub header: String,
    pub variables: Vec<Variable>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub struct Variable {
    pub ty: String,
    /// Its value until a step sets it.
    pub initial: String,
}

#[derive(Clone, Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub terminator: String,
    /// One for each edge. The label of block 3 is `b3`.
    pub targets: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Step {
    pub text: String,
    /// All are read before any is set.
    pub sets: Vec<(usize, String)>,
}

impl Block {
    pub fn jump_to(&mut self, target: usize) {
        (self.terminator, self.targets) = (format!("br label %b{target}"), vec![target]);
    }
}

impl Program {
    pub fn text(&self) -> String {
        self.functions.iter().fold(self.globals.clone(), |text, function| text + &function.text())
    }
}

/// Where a block gets a variable's value.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Initial,
    EndOf(usize),
    PhiIn(usize),
}

/// Only the phis that something reads are written.
struct Renderer<'a> {
    function: &'a Function,
    /// By block and variable, as is `set`.
    sources: Vec<Vec<Option<Source>>>,
    set: Vec<Vec<Option<String>>>,
    phis: BTreeSet<(usize, usize)>,
    unwritten_phis: Vec<(usize, usize)>,
}

impl Function {
    pub fn text(&self) -> String {
        let (order, count) = (self.reachable(), self.blocks.len());
        let (sources, set) = (self.sources(&order), vec![vec![None; self.variables.len()]; count]);
        let mut renderer = Renderer { function: self, sources, set, phis: BTreeSet::new(), unwritten_phis: Vec::new() };
        let (mut heads, mut bodies) = (vec![String::new(); count], vec![String::new(); count]);
        for &block in &order {
            (heads[block], bodies[block]) = (format!("b{block}:\n"), renderer.body(block));
        }
        while let Some((block, variable)) = renderer.unwritten_phis.pop() {
            let edges = order.iter().flat_map(|&from| self.blocks[from].targets.iter().map(move |&to| (from, to)));
            let entry = |(from, _)| format!("[ {}, %b{from} ]", renderer.read(from, variable));
            let entries: Vec<_> = edges.filter(|&(_, to)| to == block).map(entry).collect();
            let ty = &self.variables[variable].ty;
            _ = writeln!(heads[block], "  %v{variable}.{block} = phi {ty} {}", entries.join(", "));
        }
        let blocks: String = heads.into_iter().zip(bodies).map(|(head, body)| head + &body).collect();
        format!("\n{} {{\n{blocks}}}\n", self.header)
    }

    /// Each comes after its dominators.
    fn reachable(&self) -> Vec<usize> {
        let (mut order, mut next) = (vec![0], 0);
        while let Some(&block) = order.get(next) {
            for &target in &self.blocks[block].targets {
                if !order.contains(&target) {
                    order.push(target);
                }
            }
            next += 1;
        }
        order
    }

    fn sources(&self, order: &[usize]) -> Vec<Vec<Option<Source>>> {
        let mut sources = vec![vec![None; self.variables.len()]; self.blocks.len()];
        sources[0].fill(Some(Source::Initial));
        loop {
            let before = sources.clone();
            for &block in order {
                let mut leaving = sources[block].clone();
                for &(variable, _) in self.blocks[block].steps.iter().flat_map(|step| &step.sets) {
                    leaving[variable] = Some(Source::EndOf(block));
                }
                for &target in &self.blocks[block].targets {
                    for (source, &new) in sources[target].iter_mut().zip(&leaving) {
                        *source = if source.is_none() || *source == new { new } else { Some(Source::PhiIn(target)) };
                    }
                }
            }
            if sources == before {
                return sources;
            }
        }
    }
}

impl Renderer<'_> {
    fn body(&mut self, block: usize) -> String {
        let (mut text, content) = (String::new(), &self.function.blocks[block]);
        for step in &content.steps {
            text += &self.substitute(block, &step.text);
            let values: Vec<_> = step.sets.iter().map(|(_, value)| self.substitute(block, value)).collect();
            for (&(variable, _), value) in step.sets.iter().zip(values) {
                self.set[block][variable] = Some(value);
            }
        }
        format!("{text}  {}\n", self.substitute(block, &content.terminator))
    }

    fn substitute(&mut self, block: usize, text: &str) -> String {
        let mut pieces = text.split('$');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let variable = piece[..piece.len() - rest.len()].parse().expect("a number follows `$`");
            text + &self.read(block, variable) + rest
        })
    }

    /// The value after the steps of `block` that have been written.
    fn read(&mut self, block: usize, variable: usize) -> String {
        match (&self.set[block][variable], self.sources[block][variable]) {
            (Some(value), _) => value.clone(),
            (None, Some(Source::EndOf(earlier))) => self.read(earlier, variable),
            (None, Some(Source::PhiIn(join))) => {
                if self.phis.insert((join, variable)) {
                    self.unwritten_phis.push((join, variable));
                }
                format!("%v{variable}.{join}")
            }
            (None, _) => self.function.variables[variable].initial.clone(),
        }
    }
}
