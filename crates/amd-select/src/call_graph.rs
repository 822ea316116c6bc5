//! Who calls whom, in source form.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{ConstId, ConstantKind, Function, GlobalId, GlobalKind, Module, Op};

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The functions of this module that it calls directly, each once.
    pub callees: Vec<GlobalId>,
    /// Likewise those that are only declared, or that another module's definition may replace.
    pub external_callees: Vec<GlobalId>,
    /// The intrinsics that it calls, each once.
    pub intrinsics: Vec<GlobalId>,
    pub calls_indirectly: bool,
    pub has_allocas: bool,
    /// Whether it is used other than as a callee.
    pub is_address_taken: bool,
    /// Whether direct calls can lead back to it.
    pub is_recursive: bool,
}

impl Node {
    /// Whether it calls code that may be outside the module.
    pub fn calls_unknown(&self) -> bool {
        self.calls_indirectly || !self.external_callees.is_empty()
    }
}

#[derive(Debug, Default)]
pub struct CallGraph {
    nodes: SecondaryMap<GlobalId, Node>,
    order: Vec<GlobalId>,
    /// Where each component ends in the order.
    component_ends: Vec<usize>,
}

impl std::ops::Index<GlobalId> for CallGraph {
    type Output = Node;

    fn index(&self, id: GlobalId) -> &Node {
        &self.nodes[id]
    }
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let (mut graph, mut used_constants) = (Self::default(), SecondaryMap::new());
        for (id, body) in module.bodies.iter().filter_map(|(id, body)| Some((id, body.as_deref()?))) {
            graph.scan(module, id, body, &mut used_constants);
        }
        graph.scan_constants(module, used_constants);
        graph.sort(module);
        graph
    }

    /// The defined functions, each after its callees unless they are in a cycle with it.
    pub fn bottom_up(&self) -> &[GlobalId] {
        &self.order
    }

    /// The same order, in runs of functions that all reach each other.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[GlobalId]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.component_ends[before]);
        self.component_ends.iter().enumerate().map(move |(index, &end)| &self.order[start(index)..end])
    }

    fn scan(&mut self, module: &Module, id: GlobalId, body: &Function, constants: &mut SecondaryMap<ConstId, bool>) {
        let mut called = Vec::new();
        for value in body.instructions() {
            let mut operands = body.operands(value);
            self.nodes[id].has_allocas |= matches!(body.op(value), Op::Alloca(..));
            if let Op::Call(_) = body.op(value) {
                match body.op(operands[0]) {
                    Op::Asm(_) => {}
                    Op::Global(callee) if module[callee].function().is_some() => {
                        called.push(callee);
                        operands = &operands[1..];
                    }
                    _ => self.nodes[id].calls_indirectly = true,
                }
            }
            for &operand in operands {
                match body.op(operand) {
                    Op::Global(symbol) => self.nodes[symbol].is_address_taken = true,
                    Op::Constant(constant) => constants[constant] = true,
                    _ => {}
                }
            }
        }
        called.sort_unstable();
        called.dedup();
        let node = &mut self.nodes[id];
        for callee in called {
            let global = &module[callee];
            if global.is_intrinsic() {
                node.intrinsics.push(callee);
                continue;
            }
            if module.bodies[callee].is_some() {
                node.callees.push(callee);
            }
            if module.bodies[callee].is_none() || global.linkage.is_interposable() {
                node.external_callees.push(callee);
            }
        }
    }

    fn scan_constants(&mut self, module: &Module, mut used: SecondaryMap<ConstId, bool>) {
        for global in module.globals.values().filter(|global| !global.name.starts_with("llvm.")) {
            match &global.kind {
                GlobalKind::Variable(variable) => variable.initializer.into_iter().for_each(|id| used[id] = true),
                GlobalKind::Alias(id) => used[*id] = true,
                GlobalKind::Function(_) => {}
            }
        }
        for (id, constant) in module.constants.iter().rev() {
            match &constant.kind {
                _ if !used[id] => {}
                ConstantKind::Global(symbol) => self.nodes[*symbol].is_address_taken = true,
                kind => kind.operands().iter().for_each(|&operand| used[operand] = true),
            }
        }
    }

    /// Tarjan's search for strongly connected components.
    fn sort(&mut self, module: &Module) {
        const UNSEEN: usize = 0;
        const PLACED: usize = usize::MAX;
        // The least depth in `open` that each function is known to reach, counted from one.
        let mut reach = SecondaryMap::<GlobalId, usize>::new();
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in module.globals.keys().filter(|&id| module.bodies[id].is_some()) {
            let mut next = (reach[root] == UNSEEN).then_some(root);
            loop {
                if let Some(id) = next.take() {
                    open.push(id);
                    reach[id] = open.len();
                    path.push((id, open.len(), 0));
                }
                let Some((id, depth, visited)) = path.last_mut() else { break };
                match self.nodes[*id].callees.get(*visited) {
                    Some(&callee) if reach[callee] == UNSEEN => next = Some(callee),
                    Some(&callee) => (reach[*id], *visited) = (reach[*id].min(reach[callee]), *visited + 1),
                    None => {
                        if reach[*id] == *depth {
                            open[*depth - 1..].iter().for_each(|&member| reach[member] = PLACED);
                            self.add_component(&open[*depth - 1..]);
                            open.truncate(*depth - 1);
                        }
                        path.pop();
                    }
                }
            }
        }
    }

    fn add_component(&mut self, members: &[GlobalId]) {
        for &id in members {
            self.nodes[id].is_recursive = members.len() > 1 || self.nodes[id].callees.contains(&id);
        }
        self.order.extend(members);
        self.component_ends.push(self.order.len());
    }
}
