//! Loads, stores, atomic operations and fences.
//!
//! Before selection, `unwritten` finds the loads that the scalar unit may do, and `scalar` and `pairs` the accesses
//! that share an instruction. Each access then gets its operands from `address`, and its cache bits and waits from
//! `model`.

mod address;
mod atomic;
mod legality;
mod model;
mod opcodes;
mod pairs;
mod pointer;
mod scalar;
mod unwritten;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_amd_isa::{Features, Instruction, Register};
use warpwave_amd_mir::{self as mir, Bank, Memories, Operand};
use warpwave_ir::{Access, Block, Flags, Function, GlobalId, Module, Narrow, Op, Ordering, Result, Type, Value};

pub(crate) use self::legality::{access_bytes, action, spaces_overlap};
use self::model::Direction;
use self::opcodes::{HIGH_LOADS, Path, Width};
use super::Selector;
use crate::{Flow, Unit, space};

/// Whom an access shares its instruction with.
#[derive(Clone, Copy, Default)]
enum Plan {
    #[default]
    Alone,
    /// A member of this one of the runs of scalar loads.
    Scalar(u32),
    /// It does this other access to LDS too.
    With(Value),
    /// A load of 16 bits that has become this instruction of its block.
    Short(u32, Path),
    /// Another access does it.
    Taken,
}

/// What is made on demand, and at most once in a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Derived {
    Symbol(GlobalId),
    Aperture(u32),
    Sum([Operand; 2], i64),
}

#[derive(Default)]
pub(super) struct State {
    plans: SecondaryMap<Value, Plan>,
    runs: scalar::Runs,
    /// The offset in the frame of each fixed `alloca`.
    slots: SecondaryMap<Value, Option<u32>>,
    /// The addresses that scalar loads read and that may be written later.
    read_early: SecondaryMap<Value, bool>,
    derived: FxHashMap<Derived, (Block, [Operand; 2])>,
}

impl State {
    pub fn new(unit: &Unit, id: GlobalId, function: &Function, flow: &Flow) -> Self {
        let mut state = Self::default();
        let unwritten = unwritten::Unwritten::find(unit.module, id, function, flow);
        state.plan_scalar_loads(unit, id, function, flow, &unwritten);
        if unit.target_of(id).optimize {
            state.plan_pairs(unit, id, function, flow);
        }
        state
    }

    /// Some may count from the stack pointer.
    pub fn forget_addresses(&mut self) {
        self.derived = FxHashMap::default();
    }

    /// Whether a load is uniform, and the scalar unit may do it.
    pub fn is_scalar_load(&self, load: Value) -> bool {
        matches!(self.plans[load], Plan::Scalar(_))
    }
}

/// The bytes that a load or store moves.
fn moved_bytes(module: &Module, function: &Function, value: Value, access: Access) -> u32 {
    let (element, count) = match function.operands(value) {
        [_, data @ ..] if !data.is_empty() => (data[0], data.len()),
        _ => (function.parts(value).next().unwrap_or(value), function.parts(value).len()),
    };
    access.narrow.map_or(module.types.bits(function.ty(element)), Narrow::bits) / 8 * count as u32
}

fn is_plain(function: &Function, value: Value, access: Access) -> bool {
    access.ordering == Ordering::NotAtomic && !function[value].flags.contains(Flags::VOLATILE)
}

/// Whether nothing writes what a load reads.
fn is_invariant(function: &Function, load: Value) -> bool {
    let space = function.ty(function.operand(load, 0)).space();
    function[load].flags.contains(Flags::INVARIANT) || matches!(space, space::CONSTANT | space::CONSTANT_32)
}

impl Selector<'_> {
    pub(super) fn access(&mut self, value: Value) -> Result<()> {
        match (self.function.op(value), self.memory.plans[value]) {
            (_, Plan::Taken) => Ok(()),
            (_, Plan::With(other)) => self.lds_pair([value, other]),
            (_, Plan::Scalar(run)) => self.scalar_run(run),
            (Op::Load(access), _) => self.load(value, access),
            (Op::Store(access), _) => self.store(value, access),
            (Op::Fence(ordering, scope), _) => self.fence(value, ordering, scope),
            _ => self.atomic(value),
        }
    }

    fn load(&mut self, load: Value, access: Access) -> Result<()> {
        let (function, bytes) = (self.function, moved_bytes(self.module, self.function, load, access));
        let is_signed = access.narrow.is_some_and(Narrow::is_signed) || bytes < 4 && self.is_sign_extended(load, bytes);
        let address = self.address(function.operand(load, 0))?;
        let data = self.out.new_regs(Bank::Vector, bytes.div_ceil(4) as u8).into();
        for mut inst in address.loads(bytes, is_signed, data)? {
            if is_plain(function, load, access) && is_invariant(function, load) {
                inst.memories = Memories::empty();
            }
            self.emit_access(load, inst, access, Direction::Load)?;
        }
        self.bind_loaded(load, data);
        if bytes < 4 {
            self.bind_extensions(load, data, bytes, is_signed);
        }
        if bytes == 2 && is_plain(function, load, access) {
            self.memory.plans[load] = Plan::Short(self.insts.len() as u32 - 1, address.path);
        }
        Ok(())
    }

    /// Lets a load of 16 bits that has no other user put them beside an earlier word's low half. Registers with ECC
    /// are only written whole.
    pub(super) fn load_into_high_half(&mut self, load: Value, low: Operand) -> Option<Operand> {
        let Plan::Short(index, path) = self.memory.plans[load] else { return None };
        if self.target.has(Features::SRAMECC) || !self.is_foldable(load) || !self.out.is_vector(low) {
            return None;
        }
        // Registers are numbered in the order of their definitions.
        let inst = &mut self.insts[index as usize];
        (low.regs()?.first() < inst.dst[0].regs()?.first()).then(|| {
            (inst.op, inst.tied) = (mir::Op::Machine(HIGH_LOADS[path as usize]), low);
            inst.dst[0] = self.out.new_regs(Bank::Vector, 1).into();
            inst.dst[0]
        })
    }

    fn bind_loaded(&mut self, load: Value, data: Operand) {
        self.bind_parts(self.function.parts(load), (0..data.dwords()).map(|index| data.word(index)));
    }

    /// Whether a shift of a word goes as far as a narrow value is from its top.
    fn is_shift(&self, value: Value, op: Op, bytes: u32) -> bool {
        let function = self.function;
        (function.op(value), function.ty(value)) == (op, Type::I32)
            && function.const_bits(function.operand(value, 1)) == Some((32 - 8 * bytes).into())
    }

    /// Whether a narrow load is wanted with its sign, and nothing counts on zeros above it.
    fn is_sign_extended(&self, load: Value, bytes: u32) -> bool {
        match (self.function.ty(load), self.flow.users(load)) {
            (Type::I16, users) => bytes == 2 && users.iter().any(|&user| self.function.op(user) == Op::SExt),
            (_, &[user]) => self.is_shift(user, Op::Shl, bytes),
            _ => false,
        }
    }

    /// Gives their words to the extensions that the load has done already.
    fn bind_extensions(&mut self, load: Value, word: Operand, bytes: u32, is_signed: bool) {
        let (function, flow) = (self.function, self.flow);
        for &user in flow.users(load) {
            match (function.op(user), function.ty(load), function.ty(user)) {
                (Op::SExt, Type::I16, Type::I32) if is_signed => self.bind(user, word),
                (Op::ZExt, Type::I16, Type::I32) if !is_signed => self.bind(user, word),
                _ if is_signed && self.is_shift(user, Op::Shl, bytes) => {
                    for &back in flow.users(user) {
                        if self.is_shift(back, Op::AShr, bytes) {
                            self.bind(back, word);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn store(&mut self, store: Value, access: Access) -> Result<()> {
        let (pointer, data) = (self.function.operand(store, 0), &self.function.operands(store)[1..]);
        let bytes = moved_bytes(self.module, self.function, store, access);
        let address = self.address(pointer)?;
        let step = address.path.dwords();
        let (width, words) = match self.high_half(data[0]).filter(|_| bytes < 4) {
            Some(whole) => (Width::high(bytes), self.words_of(&[whole])?),
            None => (Width::of(bytes.min(4 * step as u32), false)?, self.words_of(data)?),
        };
        for (index, words) in words.chunks(step).enumerate() {
            let mut inst = address.after(index * step).instruction(width.store(address.path));
            inst.src[Instruction::DATA] = self.gather(Bank::Vector, words);
            self.await_scalar_reads(pointer);
            self.emit_access(store, inst, access, Direction::Store)?;
        }
        Ok(())
    }

    /// Loads up to 16 bytes of arguments from above a register of the frame.
    pub(super) fn load_stack(&mut self, base: Option<Register>, offset: u32, bytes: u32) -> Result<Operand> {
        let address = self.stack_address(base, Operand::None, offset.into());
        let data = self.out.new_regs(Bank::Vector, bytes.div_ceil(4) as u8).into();
        address.loads(bytes, false, data)?.for_each(|inst| _ = self.emit_inst(inst));
        Ok(data)
    }

    pub(super) fn store_stack(&mut self, base: Option<Register>, offset: u32, words: &[Operand]) -> Result<()> {
        let address = self.stack_address(base, Operand::None, offset.into());
        for (index, words) in words.chunks(address.path.dwords()).enumerate() {
            let opcode = Width::of(4 * words.len() as u32, false)?.store(address.path);
            let mut inst = address.after(index * words.len()).instruction(opcode);
            inst.src[Instruction::DATA] = self.gather(Bank::Vector, words);
            self.emit_inst(inst);
        }
        Ok(())
    }

    /// The word whose high half holds a value's low 16 bits.
    fn high_half(&self, mut value: Value) -> Option<Value> {
        let function = self.function;
        while matches!(function.op(value), Op::Trunc | Op::Bitcast)
            && !function.ty(function.operand(value, 0)).is_vector()
        {
            value = function.operand(value, 0);
        }
        match (function.op(value), function.operands(value)) {
            (Op::ExtractElement, &[pair, lane]) => (function.const_bits(lane) == Some(1)).then_some(pair),
            (_, &[word, _]) if self.is_shift(value, Op::LShr, 2) || self.is_shift(value, Op::AShr, 2) => Some(word),
            _ => None,
        }
    }

    /// `make`'s words, unless this block has them already.
    fn derive(&mut self, key: Derived, make: impl FnOnce(&mut Self) -> [Operand; 2]) -> [Operand; 2] {
        if let Some(&(_, words)) = self.memory.derived.get(&key).filter(|known| known.0 == self.block) {
            return words;
        }
        let words = make(self);
        self.memory.derived.insert(key, (self.block, words));
        words
    }
}
