//! Rewrites a copy of a function so that each instruction and operand is one that LLVM 22 has.
//!
//! That concerns the constant expressions that LLVM has dropped, `BuildVector`, our own intrinsics, a `cmpxchg`
//! that gives the old value alone, and a generic `alloca` where the stack has an address space of its own.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{Block, ConstId, ConstantKind, Function, Inst, Intrinsic, Module, Op, Site, Type, Value};

pub struct Respeller<'a> {
    module: &'a Module,
    /// The constants that are, or contain, an expression that LLVM has dropped.
    obsolete: SecondaryMap<ConstId, bool>,
}

fn is_still_an_expression(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Sub | Xor | Trunc | PtrToInt | IntToPtr | Bitcast | AddrSpaceCast | Gep(_))
        || matches!(op, ExtractElement | InsertElement | ShuffleVector)
}

/// It is printed where it is used, which a shuffle's mask must be.
pub fn is_constant_vector(function: &Function, value: Value) -> bool {
    let is_constant = |&lane: &Value| function.op(lane).is_leaf() && !matches!(function.op(lane), Op::Param(_));
    function.op(value) == Op::BuildVector && function.operands(value).iter().all(is_constant)
}

impl<'a> Respeller<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut obsolete = SecondaryMap::new();
        for (id, constant) in module.constants.iter() {
            obsolete[id] = matches!(constant.kind, ConstantKind::Expr { op, .. } if !is_still_an_expression(op))
                || constant.kind.operands().iter().any(|&operand| obsolete[operand]);
        }
        Self { module, obsolete }
    }

    fn stack_pointer(&self) -> Type {
        Type::pointer(self.module.types.data_layout().stack_space)
    }

    fn llvm_lacks(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::BuildVector | Op::Intrinsic(Intrinsic::SMulHigh | Intrinsic::UMulHigh) => true,
            Op::CmpXchg(..) => inst.ty.is_scalar(),
            Op::Alloca(..) => inst.ty == Type::PTR && self.stack_pointer() != Type::PTR,
            _ => false,
        }
    }

    fn obsolete_constant(&self, op: Op) -> Option<ConstId> {
        if let Op::Constant(id) = op { self.obsolete[id].then_some(id) } else { None }
    }

    pub fn respell<'f>(&self, function: &'f Function) -> Cow<'f, Function> {
        let is_foreign = |inst: &Inst| self.llvm_lacks(inst) || self.obsolete_constant(inst.op).is_some();
        if !function.values().any(|value| is_foreign(&function[value])) {
            return Cow::Borrowed(function);
        }
        let mut copy = function.clone();
        let mut leaving: SecondaryMap<Block, Vec<(Value, usize)>> = SecondaryMap::new();
        for &phi in function.blocks.keys().flat_map(|block| function.phis(block)) {
            function.blocks_of(phi).iter().enumerate().for_each(|(index, &from)| leaving[from].push((phi, index)));
        }
        for (block, values) in function.blocks.iter() {
            copy.blocks[block].clear();
            let (site, computed) = Default::default();
            BlockRewriter { respeller: self, function: &mut copy, block, site, computed }.run(values, &leaving[block]);
        }
        Cow::Owned(copy)
    }
}

struct BlockRewriter<'a> {
    respeller: &'a Respeller<'a>,
    function: &'a mut Function,
    block: Block,
    site: Site,
    computed: FxHashMap<ConstId, Value>,
}

impl BlockRewriter<'_> {
    /// `leaving` has the entries of phis for the edges out of this block.
    fn run(&mut self, values: &[Value], leaving: &[(Value, usize)]) {
        let invokes = values.last().is_some_and(|&last| matches!(self.function.op(last), Op::Invoked(_)));
        let exit = values.len().saturating_sub(1 + usize::from(invokes));
        for (position, &value) in values.iter().enumerate() {
            let op = self.function.op(value);
            self.site = self.function[value].site;
            if position == exit {
                leaving.iter().for_each(|&(phi, index)| self.compute_operand(phi, index));
            }
            if !matches!(op, Op::Phi(_) | Op::LandingPad { .. }) {
                (0..self.function.operands(value).len()).for_each(|index| self.compute_operand(value, index));
            }
            if is_constant_vector(self.function, value) {
                continue;
            }
            if self.respeller.llvm_lacks(&self.function[value]) {
                self.spell_out(value);
            }
            self.function.blocks[self.block].push(value);
        }
    }

    fn emit(&mut self, mut inst: Inst, operands: &[Value]) -> Value {
        inst.site = self.site;
        self.function.append(self.block, inst, operands)
    }

    fn redefine(&mut self, value: Value, op: Op, operands: &[Value]) {
        let mut inst = Inst::new(op, self.function.ty(value));
        inst.site = self.site;
        self.function.redefine(value, inst, operands);
    }

    fn compute_operand(&mut self, user: Value, index: usize) {
        let operand = self.function.op(self.function.operand(user, index));
        let Some(root) = self.respeller.obsolete_constant(operand) else { return };
        let mut pending = vec![(root, false)];
        while let Some((id, operands_done)) = pending.pop() {
            if operands_done {
                let value = self.compute(id);
                self.computed.insert(id, value);
            } else if self.respeller.obsolete[id] && !self.computed.contains_key(&id) {
                pending.push((id, true));
                let operands = self.respeller.module[id].kind.operands();
                pending.extend(operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        self.function.operands_mut(user)[index] = self.computed[&root];
    }

    /// Its obsolete operands have been computed.
    fn compute(&mut self, id: ConstId) -> Value {
        let module = self.respeller.module;
        let value_of =
            |id: &ConstId| self.computed.get(id).copied().unwrap_or_else(|| self.function.constant(module, *id));
        let operands: Vec<_> = module[id].kind.operands().iter().map(value_of).collect();
        match module[id].kind {
            ConstantKind::Expr { op, flags, .. } => {
                self.emit(Inst::new(op, module[id].ty).with_flags(flags), &operands)
            }
            _ => self.insert_members(module[id].ty, &operands),
        }
    }

    fn insert_members(&mut self, ty: Type, members: &[Value]) -> Value {
        let inst = Inst::new(if ty.is_vector() { Op::InsertElement } else { Op::InsertValue }, ty);
        let mut whole = self.function.leaf(Op::Poison, ty);
        for (index, &member) in (0..).zip(members) {
            let index = self.function.leaf(Op::Const(index), Type::I32);
            whole = self.emit(inst, &[whole, member, index]);
        }
        whole
    }

    /// Emits all but the last instruction of the sequence, and makes `value` that one.
    fn spell_out(&mut self, value: Value) {
        let (inst, operands) = (self.function[value], self.function.operands(value).to_vec());
        match (inst.op, &operands[..]) {
            (Op::BuildVector, [others @ .., last]) => {
                let rest = self.insert_members(inst.ty, others);
                let index = self.function.leaf(Op::Const(others.len() as u64), Type::I32);
                self.redefine(value, Op::InsertElement, &[rest, *last, index]);
            }
            (Op::Intrinsic(intrinsic), &[left, right]) if 2 * inst.ty.width() <= Type::MAX_INT_BITS => {
                let wide = inst.ty.with_element(Type::int(2 * inst.ty.width()));
                let extend = Inst::new(if intrinsic == Intrinsic::SMulHigh { Op::SExt } else { Op::ZExt }, wide);
                let factors = [left, right].map(|factor| self.emit(extend, &[factor]));
                let product = self.emit(Inst::new(Op::Mul, wide), &factors);
                let width = self.function.leaf(Op::Const(inst.ty.width().into()), wide);
                let high = self.emit(Inst::new(Op::LShr, wide), &[product, width]);
                self.redefine(value, Op::Trunc, &[high]);
            }
            (Op::CmpXchg(..), _) => {
                // The module may lack the struct type, but a tuple prints like one.
                let pair = self.function.create_tuple(inst, &operands, &[inst.ty, Type::I1]);
                self.function.blocks[self.block].push(pair);
                let index = self.function.leaf(Op::Const(0), Type::I32);
                self.redefine(value, Op::ExtractValue, &[pair, index]);
            }
            (Op::Alloca(..), _) => {
                let slot = self.emit(inst.with_type(self.respeller.stack_pointer()), &operands);
                self.redefine(value, Op::AddrSpaceCast, &[slot]);
            }
            _ => {}
        }
    }
}
