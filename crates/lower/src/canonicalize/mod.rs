//! Source form to canonical form, as a new function.
//!
//! One sweep in reverse postorder sends every instruction through the builder. A branch on a constant becomes a jump
//! as it is met, so the code behind a resolved `__nvvm_reflect` is never even looked at, and a block that only one
//! jump reaches joins the block before it.

mod calls;
mod constants;
mod constrained;
mod gep;
mod named;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{Block, Cfg, ConstId, Flags, Function, Inst, Module, Op, Result, Type, Value};

use self::named::Named;
use crate::Builder;

type Operands = SmallVec<[Value; 8]>;

pub fn canonicalize(module: &Module, source: &Function) -> Result<Function> {
    let cfg = Cfg::new(source);
    let mut function = Function::with_capacity(source.value_count() * 5 / 4);
    let mut values = vec![None; source.value_count()];
    for &param in &source.params {
        values[param.index()] = Some(function.add_param(source.ty(param)));
    }
    source.blocks.keys().for_each(|_| _ = function.add_block());
    let mut pass = Canonicalizer {
        source,
        cfg: &cfg,
        builder: Builder::new(module, &mut function),
        values,
        homes: vec![None; source.blocks.len()],
        only_successor: vec![None; source.blocks.len()],
        open_phis: Vec::new(),
        expanded: FxHashMap::default(),
    };
    for &block in cfg.order() {
        pass.block(block)?;
    }
    for (phi, old, block) in std::mem::take(&mut pass.open_phis) {
        let incoming = pass.incoming(old, block)?;
        pass.builder.function.set_incoming(phi, &incoming);
    }
    if pass.only_successor.iter().any(Option::is_some) {
        let cfg = Cfg::new(&function);
        function.prune(&cfg);
    }
    Ok(function)
}

struct Canonicalizer<'a> {
    source: &'a Function,
    cfg: &'a Cfg,
    builder: Builder<'a>,
    /// The new value for each old one.
    values: Vec<Option<Value>>,
    /// The block that each old block's code went to, if it is reached.
    homes: Vec<Option<Block>>,
    /// For each old block that has lost edges, the one that it kept.
    only_successor: Vec<Option<Block>>,
    /// Phis that wait for a back edge: the new one, the old one and the old block.
    open_phis: Vec<(Value, Value, Block)>,
    /// Each constant as it was last built, and in which block.
    expanded: FxHashMap<ConstId, (Block, Value)>,
}

impl Canonicalizer<'_> {
    /// The new block from which the old edge now leaves, if it still exists.
    fn edge_source(&self, from: Block, to: Block) -> Option<Block> {
        self.homes[from.index()].filter(|_| self.only_successor[from.index()].is_none_or(|kept| kept == to))
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let predecessors = self.cfg.predecessors(block);
        let heads_loop = predecessors.last().is_some_and(|&last| self.cfg.position(last) >= self.cfg.position(block));
        let mut entries = predecessors.iter().filter_map(|&from| self.edge_source(from, block));
        let (first, second) = (entries.next(), entries.next());
        if first.is_none() && !heads_loop && block != Function::ENTRY {
            return Ok(());
        }
        let phis = self.source.phis(block);
        for &phi in phis {
            let new = self.phi(phi, block, heads_loop).map_err(|error| error.at(self.source[phi].site))?;
            self.values[phi.index()] = Some(new);
        }
        let function = &mut *self.builder.function;
        let ends_in_jump =
            |from: &Block| matches!(function.terminator(*from).map(|end| function.op(end)), Some(Op::Jump(_)));
        let joined = first.filter(|from| second.is_none() && !heads_loop && ends_in_jump(from));
        if let Some(from) = joined {
            function.blocks[from].pop();
        }
        let home = joined.unwrap_or(block);
        self.homes[block.index()] = Some(home);
        self.builder.switch_to(home);
        for &value in &self.source.blocks[block][phis.len()..] {
            self.builder.site = self.source[value].site;
            self.values[value.index()] = self.instruction(value, block).map_err(|error| error.at(self.builder.site))?;
        }
        Ok(())
    }

    fn phi(&mut self, old: Value, block: Block, heads_loop: bool) -> Result<Value> {
        let incoming = if heads_loop { SmallVec::new() } else { self.incoming(old, block)? };
        if let Some(&(_, only)) = incoming.first().filter(|first| incoming.iter().all(|entry| entry.1 == first.1)) {
            return Ok(only);
        }
        self.builder.switch_to(block);
        self.builder.site = self.source[old].site;
        let phi = self.builder.phi(self.source.ty(old));
        self.builder.function.set_incoming(phi, &incoming);
        if heads_loop {
            self.open_phis.push((phi, old, block));
        }
        Ok(phi)
    }

    fn incoming(&mut self, phi: Value, block: Block) -> Result<SmallVec<[(Block, Value); 4]>> {
        let mut incoming = SmallVec::new();
        for (from, value) in self.source.incoming(phi) {
            let Some(home) = self.edge_source(from, block) else { continue };
            // A constant expression is computed at the end of the predecessor.
            let terminator = self.builder.function.blocks[home].pop();
            self.builder.switch_to(home);
            incoming.push((home, self.operand(value)?));
            self.builder.function.blocks[home].extend(terminator);
        }
        Ok(incoming)
    }

    #[inline]
    fn operand(&mut self, old: Value) -> Result<Value> {
        match self.values[old.index()] {
            Some(new) => Ok(new),
            None => self.leaf(old),
        }
    }

    fn operands(&mut self, old: &[Value]) -> Result<Operands> {
        let mut operands = Operands::with_capacity(old.len());
        for &operand in old {
            operands.push(self.operand(operand)?);
        }
        Ok(operands)
    }

    fn instruction(&mut self, value: Value, block: Block) -> Result<Option<Value>> {
        let inst = self.source[value];
        if let Op::Call(call) = inst.op
            && let Some(callee) = self.source.callee(value)
            && let Some(intrinsic) = self.builder.module[callee].function().and_then(|info| info.intrinsic)
        {
            return self.intrinsic(intrinsic, call, value);
        }
        let operands = self.operands(self.source.operands(value))?;
        Ok(match inst.op {
            Op::Alloca(ty, align) => {
                let index_type = self.builder.module.types.index_type(inst.ty);
                let count = self.builder.resize(operands[0], index_type, false);
                let bytes = self.builder.binary_constant(Op::Mul, count, self.builder.module.types.size(ty));
                Some(self.builder.emit(inst.with_op(Op::Alloca(Type::I8, align)), &[bytes]))
            }
            Op::Call(_)
                if let Some(callee) = self.source.callee(value)
                    && let Some(name) = self.builder.module[callee].name.strip_prefix(constrained::PREFIX) =>
            {
                Some(constrained::build(&mut self.builder, name, inst, &operands[1..])?)
            }
            Op::Call(_)
                if let Some(callee) = self.source.callee(value)
                    && let Some(named) = Named::of(&self.builder.module[callee].name) =>
            {
                named.build(&mut self.builder, inst.ty, &operands[1..])?
            }
            Op::LandingPad { .. } => None,
            op if op.is_terminator() => {
                self.terminator(value, &operands, block);
                None
            }
            _ => Some(self.operation(inst, &operands)?),
        })
    }

    /// An instruction or a constant expression.
    fn operation(&mut self, inst: Inst, operands: &[Value]) -> Result<Value> {
        match inst.op {
            Op::Gep(over) => gep::build(&mut self.builder, over, inst, operands),
            _ => Ok(self.builder.emit(inst, operands)),
        }
    }

    fn terminator(&mut self, old: Value, operands: &[Value], block: Block) {
        let (mut inst, targets) = (self.source[old], self.source.blocks_of(old));
        let function = &mut *self.builder.function;
        let known = operands.first().and_then(|&condition| function.const_bits(condition));
        let only_target = match inst.op {
            Op::Invoked([normal, _]) => Some(normal),
            Op::Branch([if_true, if_false]) if if_true == if_false => Some(if_true),
            Op::Branch(targets) => known.map(|truth| targets[usize::from(truth == 0)]),
            Op::Switch(_) if known.is_some() && function.ty(operands[0]).width() <= 64 => {
                Some(targets[(1..operands.len()).find(|&case| operands[case] == operands[0]).unwrap_or(0)])
            }
            _ => None,
        };
        self.only_successor[block.index()] = only_target;
        match (inst.op, only_target) {
            (_, Some(target)) => self.builder.emit(inst.with_op(Op::Jump(target)).with_flags(Flags::empty()), &[]),
            (Op::Resume, _) => self.builder.op(Op::Unreachable, Type::VOID, &[]),
            (op, _) => {
                if let Op::Switch(_) = op {
                    inst.op = Op::Switch(function.add_block_list(targets));
                }
                self.builder.emit(inst, operands)
            }
        };
    }
}
