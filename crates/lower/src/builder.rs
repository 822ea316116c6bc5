//! Appends instructions to a function, folding constants, applying identities and reusing equal values, so that
//! expansions can be written naively and still come out clean.
//!
//! A fold makes only plain integer operations, comparisons, selects and casts, on types that were already there, so
//! legal code stays legal.

use smallvec::SmallVec;
use warpwave_ir::{
    Access, Align, Attachments, Block, Dominators, Flags, FloatPredicate, Function, Inst, IntPredicate, Intrinsic,
    Module, Op, Site, Type, Value,
};

use crate::fold::fold;
use crate::known_bits::{KnownBits, KnownBitsCache};
use crate::numbering::{self, Numbering};

/// How many folds may build on each other, which bounds the stack.
const MAX_NESTED_FOLDS: u32 = 12;

/// More folds, for a pass that knows more than the builder does. They are tried after the builder's own.
pub trait Rules {
    /// A better value for the instruction. Without one, it may still add flags that hold where the builder stands.
    fn improve(&self, builder: &mut Builder, inst: &mut Inst, operands: &[Value]) -> Option<Value>;
}

pub struct Builder<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    /// Given to each new instruction.
    pub site: Site,
    pub rules: Option<&'a dyn Rules>,
    block: Block,
    numbering: Numbering,
    known_bits: KnownBitsCache,
    nested_folds: u32,
    weakenings: u32,
}

macro_rules! binary_operations {
    ($($name:ident $op:ident,)*) => {$(
        pub fn $name(&mut self, left: Value, right: Value) -> Value {
            self.binary(Op::$op, left, right)
        }
    )*};
}

impl<'a> Builder<'a> {
    /// Starts at the end of the entry block, which it adds if there is none.
    pub fn new(module: &'a Module, function: &'a mut Function) -> Self {
        if function.blocks.is_empty() {
            function.add_block();
        }
        let (site, rules, numbering, known_bits, nested_folds, weakenings) = Default::default();
        Self { module, function, site, rules, block: Function::ENTRY, numbering, known_bits, nested_folds, weakenings }
    }

    /// Reuses values across blocks from now on. The control flow must stay as it is.
    pub fn number_globally(&mut self, dominators: Dominators) {
        self.numbering.span(self.function, dominators);
    }

    /// Whether `above` is known to dominate `below`, which takes `number_globally`.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        numbering::dominates(&self.numbering.dominators, above, below)
    }

    /// How often a value has lost flags or metadata by being reused. What was concluded from those no longer holds.
    #[inline]
    pub fn weakenings(&self) -> u32 {
        self.weakenings
    }

    pub fn block(&self) -> Block {
        self.block
    }

    pub fn switch_to(&mut self, block: Block) {
        self.numbering.leave_block();
        self.block = block;
    }

    /// Empties a block that this builder may have built in before, stands in it, and returns what it held.
    pub fn restart(&mut self, block: Block) -> Vec<Value> {
        self.numbering = Numbering::default();
        self.block = block;
        std::mem::take(&mut self.function.blocks[block])
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// A value equal to the instruction: a folded one, an earlier one, or the instruction, newly appended.
    pub fn emit(&mut self, mut inst: Inst, operands: &[Value]) -> Value {
        inst.site = self.site;
        self.fold_or_find(inst, operands, None)
    }

    /// As `emit`, for an instruction that exists and stands in no block.
    pub fn reemit(&mut self, value: Value) -> Value {
        let inst = self.function[value];
        match *self.function.operands(value) {
            [only] => self.fold_or_find(inst, &[only], Some(value)),
            [left, right] => self.fold_or_find(inst, &[left, right], Some(value)),
            ref all => self.fold_or_find(inst, &SmallVec::<[Value; 8]>::from_slice(all), Some(value)),
        }
    }

    /// An earlier value that is this operation and is available here. Its flags may promise more.
    pub fn find(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let inst = Inst::new(op, ty);
        self.numbering.find(self.function, self.block, numbering::hash(&inst, operands), &inst, operands)
    }

    fn fold_or_find(&mut self, mut inst: Inst, operands: &[Value], existing: Option<Value>) -> Value {
        let mut hash = None;
        if self.is_function_of_operands(&inst, operands) {
            if let Some(folded) = self.fold(&mut inst, operands) {
                return folded;
            }
            let hash = *hash.insert(numbering::hash(&inst, operands));
            if let Some(earlier) = self.numbering.find(self.function, self.block, hash, &inst, operands) {
                self.weaken(earlier, &inst);
                return earlier;
            }
        }
        let value = existing.unwrap_or_else(|| self.function.create(inst, operands));
        self.function[value].flags = inst.flags;
        self.place(value);
        if let Some(hash) = hash {
            self.numbering.insert(hash, operands, value, self.block);
        }
        value
    }

    #[inline]
    fn fold(&mut self, inst: &mut Inst, operands: &[Value]) -> Option<Value> {
        if self.nested_folds == MAX_NESTED_FOLDS {
            return None;
        }
        self.nested_folds += 1;
        let folded = fold(self, inst, operands).or_else(|| self.rules?.improve(self, inst, operands));
        self.nested_folds -= 1;
        folded
    }

    /// Leaves `earlier` only the promises that `inst` makes too, so that it can stand for both.
    fn weaken(&mut self, earlier: Value, inst: &Inst) {
        let known = &mut self.function[earlier];
        // `!fpmath` allows an error that the other's users may not, and a call may have a `!range`.
        let has_promise = known.metadata != Attachments::NONE
            && known.metadata != inst.metadata
            && (inst.ty.element().is_float() || matches!(inst.op, Op::Call(_)));
        self.weakenings += u32::from(has_promise || !inst.flags.contains(known.flags));
        known.flags &= inst.flags;
        if has_promise {
            known.metadata = Attachments::NONE;
        }
    }

    #[inline]
    fn is_function_of_operands(&self, inst: &Inst, operands: &[Value]) -> bool {
        !matches!(inst.op, Op::Phi(_) | Op::Alloca(..))
            && inst.ty != Type::VOID
            && inst.ty.tuple_len() == 0
            && self.module.effects_of(self.function, inst, operands).is_empty()
    }

    pub fn known_bits(&mut self, value: Value) -> KnownBits {
        self.known_bits.get(self.module, self.function, value)
    }

    pub fn sign_copies(&mut self, value: Value) -> u32 {
        self.known_bits.sign_copies(self.module, self.function, value)
    }

    /// The left operand and the constant, if `value` is `op` of those.
    #[inline]
    pub fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        match *self.function.operands(value) {
            [left, right] if self.function.op(value) == op => Some((left, self.function.const_bits(right)?)),
            _ => None,
        }
    }

    pub fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty), operands)
    }

    /// Appends an instruction with any number of results; [`Function::parts`] gives them.
    pub fn emit_parts(&mut self, mut inst: Inst, operands: &[Value], results: &[Type]) -> Value {
        inst.site = self.site;
        let value = match results {
            [] => self.function.create(inst.with_type(Type::VOID), operands),
            [only] => self.function.create(inst.with_type(*only), operands),
            _ => self.function.create_tuple(inst, operands, results),
        };
        self.place(value);
        value
    }

    /// Appends a value that exists and stands in no block.
    #[inline]
    pub fn place(&mut self, value: Value) {
        self.function.blocks[self.block].push(value);
    }

    /// A constant with these bits, cut to the type's width or zero-extended to it. A vector has them in every lane.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let width = ty.width();
        self.function.leaf(Op::Const(if (1..64).contains(&width) { bits & ((1 << width) - 1) } else { bits }), ty)
    }

    /// An integer constant of any width, sign-extended.
    pub fn signed(&mut self, ty: Type, number: i64) -> Value {
        if ty.width() <= 64 || number >= 0 {
            return self.constant(ty, number as u64);
        }
        let narrow = self.constant(ty.with_element(Type::I64), number as u64);
        self.cast(Op::SExt, narrow, ty)
    }

    /// A constant of the same type as `model`.
    pub fn constant_like(&mut self, model: Value, bits: u64) -> Value {
        self.constant(self.ty(model), bits)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Type::I1, truth.into())
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.function.leaf(Op::Undef, ty)
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.op(op, self.ty(left), &[left, right])
    }

    binary_operations! {
        add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, ashr AShr,
        fadd FAdd, fsub FSub, fmul FMul,
    }

    /// An integer operation whose right operand is a constant.
    pub fn binary_constant(&mut self, op: Op, left: Value, right: u64) -> Value {
        let right = self.constant_like(left, right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        let ones = self.signed(self.ty(value), -1);
        self.xor(value, ones)
    }

    pub fn neg(&mut self, value: Value) -> Value {
        let zero = self.constant_like(value, 0);
        self.sub(zero, value)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.op(Op::ICmp(predicate), self.ty(left).with_element(Type::I1), &[left, right])
    }

    pub fn icmp_constant(&mut self, predicate: IntPredicate, left: Value, right: u64) -> Value {
        let right = self.constant_like(left, right);
        self.icmp(predicate, left, right)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        self.op(Op::FCmp(predicate), self.ty(left).with_element(Type::I1), &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.op(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// A cast to the value's own type gives the value.
    pub fn cast(&mut self, op: Op, value: Value, to: Type) -> Value {
        if self.ty(value) == to { value } else { self.op(op, to, &[value]) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        let extend = if signed { Op::SExt } else { Op::ZExt };
        self.cast(if to.width() < self.ty(value).width() { Op::Trunc } else { extend }, value, to)
    }

    /// The same bits as another scalar or vector type of the same size, pointers included.
    pub fn reinterpret(&mut self, mut value: Value, to: Type) -> Value {
        let types = &self.module.types;
        let as_int = |pointer: Type| pointer.with_element(Type::int(types.bits(pointer.element())));
        let from = self.ty(value);
        if from == to {
            return value;
        }
        if from.element().is_pointer() {
            value = self.cast(Op::PtrToInt, value, as_int(from));
        }
        if !to.element().is_pointer() {
            return self.cast(Op::Bitcast, value, to);
        }
        let bits = self.cast(Op::Bitcast, value, as_int(to));
        self.cast(Op::IntToPtr, bits, to)
    }

    /// An intrinsic whose result has the type of its first operand.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        self.op(Op::Intrinsic(intrinsic), self.ty(operands[0]), operands)
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.constant(Type::I32, lane.into());
        self.op(Op::ExtractElement, self.ty(vector).element(), &[vector, index])
    }

    pub fn build_vector(&mut self, lanes: &[Value]) -> Value {
        self.op(Op::BuildVector, self.ty(lanes[0]).vector(lanes.len() as u32), lanes)
    }

    pub fn ptr_add(&mut self, base: Value, bytes: Value) -> Value {
        self.op(Op::PtrAdd, self.ty(base), &[base, bytes])
    }

    pub fn offset(&mut self, base: Value, bytes: i64) -> Value {
        self.offset_with(base, bytes, Flags::empty())
    }

    /// As `offset`, where both pointers are in one object.
    pub fn offset_inside(&mut self, base: Value, bytes: i64) -> Value {
        self.offset_with(base, bytes, Flags::INBOUNDS | Flags::NSW)
    }

    pub fn offset_with(&mut self, base: Value, bytes: i64, flags: Flags) -> Value {
        let bytes = self.signed(self.module.types.index_type(self.ty(base)), bytes);
        self.emit(Inst::new(Op::PtrAdd, self.ty(base)).with_flags(flags), &[base, bytes])
    }

    /// Whether a generic pointer is in the 4 GiB through which a space with 32-bit pointers is seen.
    pub fn is_in_window(&mut self, pointer: Value, space: u32) -> Value {
        let start = self.constant(Type::pointer(space), 0);
        let [own, wanted] = [pointer, self.cast(Op::AddrSpaceCast, start, self.ty(pointer))].map(|pointer| {
            let bits = self.cast(Op::PtrToInt, pointer, Type::I64);
            let high = self.binary_constant(Op::LShr, bits, 32);
            self.cast(Op::Trunc, high, Type::I32)
        });
        self.icmp(IntPredicate::Eq, own, wanted)
    }

    pub fn load(&mut self, ty: Type, address: Value, align: Align, flags: Flags) -> Value {
        self.emit(Inst::new(Op::Load(Access::plain(align)), ty).with_flags(flags), &[address])
    }

    pub fn store(&mut self, address: Value, value: Value, align: Align, flags: Flags) {
        self.emit(Inst::new(Op::Store(Access::plain(align)), Type::VOID).with_flags(flags), &[address, value]);
    }

    /// A phi with no entries yet: see [`Function::set_incoming`].
    pub fn phi(&mut self, ty: Type) -> Value {
        let none = self.function.add_block_list(&[]);
        self.op(Op::Phi(none), ty, &[])
    }

    pub fn jump(&mut self, target: Block) {
        self.op(Op::Jump(target), Type::VOID, &[]);
    }

    /// Always keeps both edges, even on a constant.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.op(Op::Branch([if_true, if_false]), Type::VOID, &[condition]);
    }
}
