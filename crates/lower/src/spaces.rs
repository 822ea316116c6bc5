//! Finds the address space that generic pointers point into, on canonical form.
//!
//! A pointer's space is known where it comes from a cast or an `alloca`, and flows through additions, selects and phis.
//! Such pointers are retyped in place. Memory operations then use them as they are, and every other user gets a cast
//! back to a generic pointer just before it.

use cranelift_entity::EntityRef;
use warpwave_ir::{Cfg, Function, Module, Op, Type, Value};

use crate::{Builder, Target};

/// Each round carries what is known across one more back edge. After these, loops count as generic.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    /// Nothing says yet, as for `undef`.
    Any,
    Known(u32),
    Generic,
}

impl Space {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, only) | (only, Self::Any) => only,
            _ if self == other => self,
            _ => Self::Generic,
        }
    }
}

pub fn infer_spaces(module: &Module, target: &dyn Target, function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut pointers = Vec::with_capacity(function.value_count());
    for &block in cfg.order() {
        pointers.extend(function.blocks[block].iter().filter(|&&value| function.ty(value) == Type::PTR));
    }
    if !pointers.iter().any(|&pointer| matches!(function.op(pointer), Op::AddrSpaceCast | Op::Alloca(..))) {
        return;
    }
    let spaces = solve(function, target, &pointers);
    let mut pass = Retyper { builder: Builder::new(module, function), spaces };
    let (mut phis, mut old) = (Vec::new(), Vec::new());
    for &block in cfg.order() {
        pass.builder.switch_to(block);
        old.append(&mut pass.builder.function.blocks[block]);
        for value in old.drain(..) {
            match pass.builder.function.op(value) {
                Op::Phi(_) if pass.builder.ty(value) == Type::PTR => {
                    pass.retype(value);
                    phis.push(value);
                }
                Op::Phi(_) => {}
                _ if pass.is_affected(value) => pass.instruction(value),
                _ => {}
            }
            pass.builder.place(value);
        }
    }
    phis.into_iter().for_each(|phi| pass.phi(phi));
}

fn solve(function: &Function, target: &dyn Target, pointers: &[Value]) -> Vec<Space> {
    let undefined = |value: Value| matches!(function.op(value), Op::Undef | Op::Poison);
    let mut spaces: Vec<_> =
        function.values().map(|value| if undefined(value) { Space::Any } else { Space::Generic }).collect();
    pointers.iter().for_each(|pointer| spaces[pointer.index()] = Space::Any);
    let sweep = |spaces: &mut [Space]| {
        let mut changed = false;
        for &pointer in pointers {
            let operands = function.operands(pointer);
            let meet =
                |inputs: &[Value]| inputs.iter().fold(Space::Any, |space, input| space.meet(spaces[input.index()]));
            let space = match function.op(pointer) {
                Op::AddrSpaceCast => Space::Known(function.ty(operands[0]).space()),
                Op::Alloca(..) => Space::Known(target.stack_space()),
                Op::PtrAdd => meet(&operands[..1]),
                Op::Select => meet(&operands[1..]),
                Op::Phi(_) => meet(operands),
                _ => Space::Generic,
            };
            let space = space.meet(spaces[pointer.index()]);
            changed |= std::mem::replace(&mut spaces[pointer.index()], space) != space;
        }
        changed
    };
    if !pointers.iter().any(|&pointer| matches!(function.op(pointer), Op::Phi(_))) {
        sweep(&mut spaces);
    } else if (0..MAX_ROUNDS).all(|_| sweep(&mut spaces)) {
        let phis = pointers.iter().filter(|&&pointer| matches!(function.op(pointer), Op::Phi(_)));
        phis.for_each(|phi| spaces[phi.index()] = Space::Generic);
        sweep(&mut spaces);
    }
    spaces
}

struct Retyper<'a> {
    builder: Builder<'a>,
    spaces: Vec<Space>,
}

impl Retyper<'_> {
    #[inline]
    fn space(&self, value: Value) -> Option<u32> {
        if let Space::Known(space) = self.spaces.get(value.index())? { Some(*space) } else { None }
    }

    #[inline]
    fn is_affected(&self, value: Value) -> bool {
        self.space(value).is_some() || self.builder.function.operands(value).iter().any(|&it| self.space(it).is_some())
    }

    fn retype(&mut self, value: Value) {
        if let Some(space) = self.space(value) {
            self.builder.function[value].ty = Type::pointer(space);
        }
    }

    /// An operand that was a generic pointer, as a pointer into `space`.
    fn specific(&mut self, value: Value, space: u32) -> Value {
        match self.space(value) {
            None => self.builder.undef(Type::pointer(space)),
            Some(_) => self.builder.cast(Op::AddrSpaceCast, value, Type::pointer(space)),
        }
    }

    /// An operand with the type that it had.
    fn generic(&mut self, value: Value) -> Value {
        if self.space(value).is_none() {
            return value;
        }
        let function = &*self.builder.function;
        match (function.op(value), function.operands(value)) {
            (Op::AddrSpaceCast, &[source])
                if function.op(source) == Op::AddrSpaceCast
                    && function.ty(function.operand(source, 0)) == Type::PTR =>
            {
                function.operand(source, 0)
            }
            _ => self.builder.cast(Op::AddrSpaceCast, value, Type::PTR),
        }
    }

    fn instruction(&mut self, value: Value) {
        self.builder.site = self.builder.function[value].site;
        let (op, own) = (self.builder.function.op(value), self.space(value));
        let space_of = |pass: &Self, index: usize| pass.space(pass.builder.function.operand(value, index));
        let compared = matches!(op, Op::ICmp(_)) && space_of(self, 0) == space_of(self, 1);
        for index in 0..self.builder.function.operands(value).len() {
            let operand = self.builder.function.operand(value, index);
            if self.space(operand).is_none() && self.builder.ty(operand) != Type::PTR {
                continue;
            }
            let wanted = match (op, index) {
                (Op::PtrAdd, 0) | (Op::Select, 1 | 2) => own,
                (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), 0) | (Op::Transfer { .. }, _) => {
                    self.space(operand)
                }
                _ => self.space(operand).filter(|_| compared),
            };
            let new = match wanted {
                Some(space) => self.specific(operand, space),
                None => self.generic(operand),
            };
            self.builder.function.operands_mut(value)[index] = new;
        }
        if let Some(space) = own.filter(|_| op != Op::AddrSpaceCast) {
            self.retype(value);
            let index = match op {
                Op::PtrAdd => 1,
                Op::Alloca(..) => 0,
                _ => return,
            };
            let index_type = self.builder.module.types.index_type(Type::pointer(space));
            let bytes = self.builder.resize(self.builder.function.operand(value, index), index_type, true);
            self.builder.function.operands_mut(value)[index] = bytes;
        }
    }

    fn phi(&mut self, phi: Value) {
        self.builder.site = self.builder.function[phi].site;
        for index in 0..self.builder.function.operands(phi).len() {
            let (from, input) =
                (self.builder.function.blocks_of(phi)[index], self.builder.function.operand(phi, index));
            let terminator = self.builder.function.blocks[from].pop();
            self.builder.switch_to(from);
            let new = match self.space(phi) {
                Some(space) => self.specific(input, space),
                None => self.generic(input),
            };
            self.builder.function.operands_mut(phi)[index] = new;
            self.builder.function.blocks[from].extend(terminator);
        }
    }
}
