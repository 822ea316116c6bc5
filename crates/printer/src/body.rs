//! A function's blocks, and the names of its values: numbers, as LLVM gives them.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{Block, Function, Op, ScopeId, Type, Value};

use crate::Printer;
use crate::respell::is_constant_vector;
use crate::spelling::quoted;

pub struct Body<'f> {
    pub function: &'f Function,
    pub subprogram: Option<ScopeId>,
    values: SecondaryMap<Value, Option<u32>>,
    blocks: SecondaryMap<Block, Option<u32>>,
    /// How many edges lead from one block to another, for the blocks with several successors.
    edges: FxHashMap<(Block, Block), usize>,
    /// The normal and the unwind target of each call that is an `invoke`.
    invokes: FxHashMap<Value, [Block; 2]>,
}

impl<'f> Body<'f> {
    pub fn new(function: &'f Function, subprogram: Option<ScopeId>) -> Self {
        let (values, blocks, edges, invokes) = Default::default();
        let mut body = Self { function, subprogram, values, blocks, edges, invokes };
        let mut numbers = 0..;
        function.params.iter().for_each(|&param| body.values[param] = numbers.next());
        for (block, values) in function.blocks.iter().filter(|(_, values)| !values.is_empty()) {
            body.blocks[block] = numbers.next();
            for &value in values.iter().filter(|&&value| function.ty(value) != Type::VOID) {
                body.values[value] = numbers.next();
            }
            if let targets @ [_, _, ..] = function.successors(block) {
                targets.iter().for_each(|&target| *body.edges.entry((block, target)).or_default() += 1);
            }
            if let [.., call, last] = values[..]
                && let Op::Invoked(targets) = function.op(last)
            {
                body.invokes.insert(call, targets);
            }
        }
        body
    }

    pub fn invoke_targets(&self, call: Value) -> Option<[Block; 2]> {
        self.invokes.get(&call).copied()
    }
}

impl Printer<'_> {
    pub fn blocks(&mut self, body: &Body) {
        self.text(" {\n");
        for (block, values) in body.function.blocks.iter() {
            let Some(number) = body.blocks[block] else { continue };
            if block != Function::ENTRY {
                put!(self, "\n{number}:\n");
            }
            for &value in values.iter().filter(|&&value| !matches!(body.function.op(value), Op::Invoked(_))) {
                self.text("  ");
                self.instruction_in(body, Some(block), value);
                self.text("\n");
            }
        }
        self.text("}\n");
    }

    /// LLVM has an entry for each edge, where the IR has one for each predecessor.
    pub fn incoming(&mut self, body: &Body, block: Option<Block>, phi: Value) {
        let edges = |from| block.and_then(|block| body.edges.get(&(from, block))).copied().unwrap_or(1);
        let entries = body.function.incoming(phi).flat_map(|entry| std::iter::repeat_n(entry, edges(entry.0)));
        self.list(entries, |this, (from, value)| {
            this.text("[ ");
            this.value(body, value);
            this.text(", ");
            this.block(body, from);
            this.text(" ]");
        });
    }

    fn block(&mut self, body: &Body, block: Block) {
        match body.blocks[block] {
            Some(number) => put!(self, "%{number}"),
            None => put!(self, "%deleted.{block}"),
        }
    }

    pub fn label(&mut self, body: &Body, block: Block) {
        self.text("label ");
        self.block(body, block);
    }

    pub fn type_of(&mut self, body: &Body, value: Value) {
        let function = body.function;
        if function.ty(value).tuple_len() == 0 {
            return self.ty(function.ty(value));
        }
        self.text("{ ");
        self.list(function.parts(value), |this, part| this.ty(function.ty(part)));
        self.text(" }");
    }

    pub fn typed(&mut self, body: &Body, value: Value) {
        self.type_of(body, value);
        self.text(" ");
        self.value(body, value);
    }

    pub fn typed_list(&mut self, body: &Body, values: &[Value]) {
        self.list(values, |this, &value| this.typed(body, value));
    }

    pub fn value(&mut self, body: &Body, value: Value) {
        match body.function.op(value) {
            Op::Const(bits) => self.bits(body.function.ty(value), bits),
            Op::Undef => self.text("undef"),
            Op::Poison => self.text("poison"),
            Op::Global(id) => self.symbol(id),
            Op::Constant(id) => self.constant(id),
            Op::Metadata(id) => self.metadata(id),
            Op::Asm(id) => {
                let asm = &self.module.inline_asm[id];
                self.text("asm ");
                self.text_if(asm.side_effects, "sideeffect ");
                self.text_if(asm.align_stack, "alignstack ");
                put!(self, "{}, {}", quoted(&asm.text), quoted(&asm.constraints));
            }
            Op::Part(index) => {
                self.value(body, body.function.operand(value, 0));
                put!(self, ".{index}");
            }
            _ => match body.values[value] {
                Some(number) => put!(self, "%{number}"),
                None if is_constant_vector(body.function, value) => {
                    self.text("<");
                    self.typed_list(body, body.function.operands(value));
                    self.text(">");
                }
                None => put!(self, "%unplaced.{value}"),
            },
        }
    }
}
