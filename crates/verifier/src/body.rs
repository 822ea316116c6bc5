//! A function's body. One sweep notes where each instruction stands and what precedes each block; a second checks
//! each instruction's operands: that they exist and dominate it, and then their types.

use cranelift_entity::EntityRef;
use rustc_hash::{FxBuildHasher, FxHashSet};
use warpwave_ir::{Block, Cfg, ConstantKind, Dominators, Function, GlobalId, Inst, Op, Result, Type, Value};

use crate::{Form, Operand, Rules};

#[derive(Clone, Copy)]
enum Place {
    /// Also a leaf that has not been checked yet.
    Nowhere,
    Everywhere,
    At(Block, u32),
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    /// The start of this block's list in [`Scratch::edges`].
    last_edge: Option<u32>,
    predecessors: u32,
    /// The block being checked, if this one precedes it.
    precedes: Option<Block>,
    last_phi: Option<Value>,
}

/// Tables that one function leaves to the next.
#[derive(Default)]
pub struct Scratch {
    places: Vec<Place>,
    blocks: Vec<BlockFacts>,
    /// A predecessor, reachable or not, and the entry for the one before.
    edges: Vec<(Block, Option<u32>)>,
    operands: Vec<Operand>,
}

struct Checker<'a> {
    rules: &'a Rules<'a>,
    id: GlobalId,
    function: &'a Function,
    scratch: &'a mut Scratch,
    /// `None` for a single block.
    flow: Option<(Cfg, Dominators)>,
}

impl Rules<'_> {
    pub fn body(&self, id: GlobalId, function: &Function, scratch: &mut Scratch) -> Result<()> {
        let global = &self.module[id];
        let checked = Checker { rules: self, id, function, scratch, flow: None }.run();
        checked.map_err(|error| error.at_origin(global.origin).inside(&global.name))
    }
}

impl Checker<'_> {
    fn run(&mut self) -> Result<()> {
        let function = self.function;
        require!(function.blocks.values().next().is_some_and(|entry| !entry.is_empty()), "a body has no entry block");
        self.scratch.places.clear();
        self.scratch.places.resize(function.value_count(), Place::Nowhere);
        self.scratch.blocks.clear();
        self.scratch.blocks.resize(function.blocks.len(), BlockFacts::default());
        self.scratch.edges.clear();
        self.parameters()?;
        function.blocks.keys().try_for_each(|block| self.note_block(block))?;
        if function.blocks.len() > 1 {
            let cfg = Cfg::new(function);
            let dominators = Dominators::new(&cfg);
            self.flow = Some((cfg, dominators));
        }
        for (block, values) in function.blocks.iter() {
            let is_allowed = self.rules.form == Form::Source || values.is_empty() || self.is_reachable(block);
            require!(is_allowed, "a block is unreachable");
            for (position, &value) in values.iter().enumerate() {
                self.instruction(block, position as u32, value).map_err(|error| error.at(function[value].site))?;
            }
        }
        Ok(())
    }

    fn parameters(&mut self) -> Result<()> {
        let (rules, function) = (self.rules, self.function);
        let (_, declared, _) = rules.signature(rules.module[self.id].value_type)?;
        let types = function.params.iter().map(|&param| function.ty(param));
        require!(
            rules.form == Form::Legal || types.eq(declared.iter().copied()),
            "the parameters are not the declared ones"
        );
        for (index, &param) in (0..).zip(&function.params) {
            require!(function.op(param) == Op::Param(index), "parameter {index} is out of place");
            self.scratch.places[param.index()] = Place::Everywhere;
        }
        Ok(())
    }

    fn note_block(&mut self, block: Block) -> Result<()> {
        let function = self.function;
        let Some(&last) = function.blocks[block].last() else { return Ok(()) };
        for (position, &value) in function.blocks[block].iter().enumerate() {
            let place = std::mem::replace(&mut self.scratch.places[value.index()], Place::At(block, position as u32));
            require!(matches!(place, Place::Nowhere), "an instruction stands in two places");
        }
        self.note_exit(block, last).map_err(|error| error.at(function[last].site))
    }

    fn note_exit(&mut self, block: Block, last: Value) -> Result<()> {
        require!(self.function.op(last).is_terminator(), "a block does not end with a terminator");
        self.function.blocks_of(last).iter().try_for_each(|&target| self.note_edge(block, target))
    }

    fn note_edge(&mut self, from: Block, to: Block) -> Result<()> {
        require!(self.function.blocks.get(to).is_some_and(|values| !values.is_empty()), "a branch leads to no block");
        require!(to != Function::ENTRY, "a branch leads to the entry block");
        let (facts, edges) = (&mut self.scratch.blocks[to.index()], &mut self.scratch.edges);
        if facts.last_edge.is_none_or(|edge| edges[edge as usize].0 != from) {
            edges.push((from, facts.last_edge.replace(edges.len() as u32)));
            facts.predecessors += 1;
        }
        Ok(())
    }

    fn is_reachable(&self, block: Block) -> bool {
        self.flow.as_ref().is_none_or(|(cfg, _)| cfg.reaches(block))
    }

    #[inline]
    fn instruction(&mut self, block: Block, position: u32, value: Value) -> Result<()> {
        let (rules, function) = (self.rules, self.function);
        let Inst { op, ty, .. } = function[value];
        self.scratch.operands.clear();
        if let Op::Phi(_) = op {
            self.phi(block, position, value)?;
        } else {
            for (index, &operand) in function.operands(value).iter().enumerate() {
                self.operand(operand, block, position, index == 0 && matches!(op, Op::Call(_)))?;
            }
        }
        let operands = &self.scratch.operands;
        rules.value_type(ty)?;
        rules.form_has(op, ty)?;
        if rules.form != Form::Source {
            rules.lowered_operands(function, value, operands)?;
        }
        match op {
            Op::Phi(_) => operands.iter().try_for_each(|operand| rules.same_type("an entry of a phi", operand.ty, ty)),
            Op::Call(call) => rules.call(call, ty, operands),
            Op::Intrinsic(intrinsic) => rules.intrinsic(intrinsic, ty, operands),
            Op::Load(_)
            | Op::Store(_)
            | Op::Alloca(..)
            | Op::AtomicRmw(..)
            | Op::CmpXchg(..)
            | Op::Fence(..)
            | Op::VaArg
            | Op::Transfer { .. } => rules.memory_operation(op, ty, operands),
            Op::LandingPad { .. } => {
                require!(
                    position as usize == function.phis(block).len(),
                    "a `landingpad` must be first after the phis"
                );
                rules.sized(ty)
            }
            // Only its target knows its types.
            Op::Machine(_) => Ok(()),
            _ if op.is_terminator() => self.terminator(block, value),
            _ => rules.pure_operation(op, ty, operands),
        }
    }

    /// Checks a use at a position in a block, and adds it to the scratch operands.
    #[inline(always)]
    fn operand(&mut self, value: Value, block: Block, position: u32, is_callee: bool) -> Result<()> {
        require!(value.index() < self.scratch.places.len(), "an operand does not exist");
        let inst = &self.function[value];
        let operand = Operand { op: inst.op, ty: inst.ty };
        self.scratch.operands.push(operand);
        if let Place::Nowhere = self.scratch.places[value.index()] {
            self.scratch.places[value.index()] = self.find_place(value, operand)?;
        }
        match (self.scratch.places[value.index()], operand.op) {
            (Place::At(home, defined_at), _) => {
                let dominates = match &self.flow {
                    Some((_, dominators)) if home != block => dominators.dominates(home, block),
                    _ => defined_at < position,
                };
                require!(
                    dominates || !self.is_reachable(block),
                    "the `{}` that gives an operand does not dominate this use",
                    operand.op.keyword()
                );
                require!(operand.ty != Type::VOID, "an operand has no value");
            }
            (_, Op::Global(id)) if !is_callee => {
                require!(!self.rules.module[id].is_intrinsic(), "an intrinsic has no address");
            }
            (_, Op::Asm(_)) if !is_callee => {
                return Err(crate::complaint(format_args!("inline assembly has no address")));
            }
            _ => {}
        }
        Ok(())
    }

    /// For the first use of a value that stands in no block.
    fn find_place(&self, value: Value, operand: Operand) -> Result<Place> {
        let function = self.function;
        if let (Op::Part(index), &[tuple]) = (operand.op, function.operands(value)) {
            let place = self.scratch.places.get(tuple.index()).copied().unwrap_or(Place::Nowhere);
            let exists = matches!(place, Place::At(..)) && function.parts(tuple).nth(index as usize) == Some(value);
            require!(exists, "an operand is a part of a tuple that stands in no block");
            return Ok(place);
        }
        let is_constant = operand.op.is_leaf() && !matches!(operand.op, Op::Param(_));
        require!(is_constant, "the `{}` that gives an operand is not in the function", operand.op.keyword());
        self.rules.leaf(operand)?;
        if operand.ty != Type::METADATA {
            self.rules.value_type(operand.ty)?;
        }
        Ok(Place::Everywhere)
    }

    fn phi(&mut self, block: Block, position: u32, phi: Value) -> Result<()> {
        let (function, facts) = (self.function, self.scratch.blocks[block.index()]);
        if let Some(earlier) = position.checked_sub(1) {
            let earlier = function.op(function.blocks[block][earlier as usize]);
            require!(matches!(earlier, Op::Phi(_)), "a phi comes after another instruction of its block");
        } else {
            let mut edge = facts.last_edge;
            while let Some((from, earlier)) = edge.map(|edge| self.scratch.edges[edge as usize]) {
                (self.scratch.blocks[from.index()].precedes, edge) = (Some(block), earlier);
            }
        }
        for (from, value) in function.incoming(phi) {
            let from_facts = self.scratch.blocks.get_mut(from.index()).filter(|facts| facts.precedes == Some(block));
            let is_first_entry = from_facts.map(|facts| facts.last_phi.replace(phi) != Some(phi));
            require!(is_first_entry.is_some(), "a phi names a block that is no predecessor");
            require!(is_first_entry == Some(true), "a phi names a predecessor twice");
            self.operand(value, from, u32::MAX, false)?;
        }
        require!(function.operands(phi).len() == facts.predecessors as usize, "a phi lacks an entry for a predecessor");
        self.rules.sized(function.ty(phi))
    }

    fn terminator(&mut self, block: Block, value: Value) -> Result<()> {
        let (rules, function) = (self.rules, self.function);
        let (op, ty, operands) = (function.op(value), function.ty(value), &self.scratch.operands[..]);
        require!(function.terminator(block) == Some(value), "a block goes on after its terminator");
        let valid = match (op, operands) {
            (Op::Return, _) if rules.form == Form::Legal => true,
            (Op::Return, [] | [_]) => {
                let (result, ..) = rules.signature(rules.module[self.id].value_type)?;
                rules.same_type("the returned value", operands.first().map_or(Type::VOID, |value| value.ty), result)?;
                true
            }
            (Op::Jump(_) | Op::Unreachable, []) | (Op::Resume, [_]) => true,
            (Op::Branch(_), [condition]) => condition.ty == Type::I1,
            (Op::Invoked(_), []) => {
                matches!(function.blocks[block][..], [.., call, _] if matches!(function.op(call), Op::Call(_)))
            }
            (Op::Switch(_), [tested, cases @ ..]) => {
                rules.switch_cases(tested.ty, cases)?;
                tested.ty.is_int()
            }
            _ => false,
        };
        if valid && ty == Type::VOID { Ok(()) } else { Err(rules.mismatch(op, ty, operands)) }
    }
}

impl Rules<'_> {
    fn switch_cases(&self, ty: Type, cases: &[Operand]) -> Result<()> {
        let mut seen = FxHashSet::with_capacity_and_hasher(cases.len(), FxBuildHasher);
        for case in cases {
            self.same_type("a case of a switch", case.ty, ty)?;
            let number = match case.op {
                Op::Const(bits) => Some((bits, &[][..])),
                Op::Constant(id) if let ConstantKind::Wide(limbs) = &self.module[id].kind => {
                    Some((limbs[0], &limbs[1..=limbs.iter().rposition(|&limb| limb != 0).unwrap_or(0)]))
                }
                _ => None,
            };
            require!(number.is_some(), "a case of a switch is not a constant integer");
            require!(seen.insert(number), "a switch has the same case twice");
        }
        Ok(())
    }
}
