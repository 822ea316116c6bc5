//! The state of one function as its PTX is written: the text, the registers, and what the text needs of its module.
//!
//! Selection runs from a function's last instruction to its first. Writing a value as an operand marks it as used, so
//! an instruction that all its users have folded away is never written. The lines of one instruction are written in
//! their own order.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{Function, GlobalId, Module, Op, Result, Type, TypeKind, Value};

use crate::syntax::{Address, Base, Class, Move, Operand, Register, put};
use crate::unit::Unit;
use crate::{Options, space};

/// How far [`Writer::address`] looks for constant offsets, which keeps long chains linear.
const ADDRESS_DEPTH: usize = 6;
/// Leaves room to add an offset inside an argument.
const MAX_OFFSET: i64 = 1 << 30;

#[derive(Clone, Copy, Default)]
struct Slot {
    register: Option<Register>,
    used: bool,
    /// Several instructions use the value, or one in another block does.
    shared: bool,
}

/// What can only be written once it is known which values share registers.
pub enum Hole {
    /// The number of an open register.
    Register(u32),
    /// Copies that happen all at once.
    Moves(Box<[Move]>),
}

pub struct Writer<'a> {
    pub unit: &'a Unit<'a>,
    pub module: &'a Module,
    pub options: &'a Options,
    pub id: GlobalId,
    /// In legal form.
    pub function: &'a Function,
    /// UTF-8.
    pub text: Vec<u8>,
    /// Each with its place in the text.
    pub holes: Vec<(usize, Hole)>,
    /// The PTX version that the text needs.
    pub version: u32,
    /// The symbols that the text names, perhaps repeatedly.
    pub symbols: Vec<GlobalId>,
    /// The constants and symbols that need a register, which the function's entry fills.
    pub leaves: Vec<Value>,
    /// How many registers of each class there are.
    pub register_counts: [u32; Class::ALL.len()],
    /// Whether `float` arithmetic flushes denormal numbers to zero.
    pub flushes: bool,
    /// The addresses of the `byval` parameters, each with its place in the signature.
    pub by_value: SmallVec<[(Value, u32); 4]>,
    /// The `alloca`s that are variables of the function, sorted.
    pub stack_slots: Vec<Value>,
    slots: Vec<Slot>,
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a Unit<'a>, id: GlobalId, function: &'a Function) -> Self {
        let attributes = &unit.module.function_attributes(id).function;
        let denormals = attributes.text("denormal-fp-math-f32").or(attributes.text("denormal-fp-math"));
        Self {
            unit,
            module: unit.module,
            options: unit.options,
            id,
            function,
            text: Vec::with_capacity(32 * function.value_count()),
            holes: Vec::new(),
            version: 0,
            symbols: Vec::new(),
            leaves: Vec::new(),
            register_counts: Default::default(),
            flushes: denormals.is_some_and(|mode| mode.starts_with("preserve-sign")),
            by_value: SmallVec::new(),
            stack_slots: Vec::new(),
            slots: vec![Slot::default(); function.value_count()],
        }
    }

    /// Notes that the text needs this processor and PTX version (in tenths), or fails with a message about `what`.
    pub fn require(&mut self, what: &str, sm: u32, version: u32) -> Result<()> {
        self.version = self.version.max(version);
        self.options.check(what, sm, version)
    }

    #[inline]
    pub fn class_of(&self, ty: Type) -> Class {
        Class::holding(self.module.types.bits(ty))
    }

    #[inline]
    pub fn class(&self, value: Value) -> Class {
        self.class_of(self.function.ty(value))
    }

    #[inline]
    pub fn temporary(&mut self, class: Class) -> Register {
        let count = &mut self.register_counts[class as usize];
        *count += 1;
        Register { class, number: *count, is_open: false }
    }

    /// A value's register, without marking the value as used.
    #[inline]
    pub fn assign(&mut self, value: Value) -> Register {
        if let Some(register) = self.slots[value.index()].register {
            return register;
        }
        let register = self.temporary(self.class(value));
        self.slots[value.index()].register = Some(register);
        let op = self.function.op(value);
        if op.is_leaf() && !matches!(op, Op::Param(_)) {
            self.leaves.push(value);
        }
        register
    }

    /// Gives `value` the register of `source`, whose bits it has.
    pub fn share_register(&mut self, value: Value, source: Value) {
        self.slots[value.index()].register = Some(self.assign(source));
    }

    pub fn set_register(&mut self, value: Value, register: Register) {
        self.slots[value.index()].register = Some(register);
    }

    /// The text so far, which leaves none.
    pub fn take_text(&mut self) -> String {
        String::from_utf8(std::mem::take(&mut self.text)).unwrap_or_default()
    }

    fn leave_hole(&mut self, hole: Hole) {
        self.holes.push((self.text.len(), hole));
    }

    pub fn write_register(&mut self, register: Register) {
        if register.is_open {
            self.leave_hole(Hole::Register(register.number));
        } else {
            put!(self, register.class.prefix(), register.number);
        }
    }

    /// The register that holds a value, even a constant.
    #[inline]
    pub fn register(&mut self, value: Value) -> Register {
        self.slots[value.index()].used = true;
        self.assign(value)
    }

    /// Whether a later instruction reads the value. Ask before writing it as a result.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.slots[value.index()].used
    }

    /// The register of a value that the next instruction writes in its place.
    pub fn take_over(&mut self, value: Value) -> Register {
        self.slots[value.index()].used = false;
        self.assign(value)
    }

    pub fn mark_shared(&mut self, value: Value) {
        self.slots[value.index()].shared = true;
    }

    /// Whether the value has one user, in its own block, so that folding it into that user computes nothing twice.
    #[inline]
    pub fn has_one_user(&self, value: Value) -> bool {
        !self.slots[value.index()].shared
    }

    /// The bits of a constant, as a signed immediate; a register for anything else.
    pub fn untyped_operand(&mut self, value: Value) -> Operand {
        self.immediate(value).map_or_else(|| self.register(value).into(), Operand::Int)
    }

    /// The bits of a constant, sign-extended. Undefined values are zero.
    #[inline]
    pub fn immediate(&self, value: Value) -> Option<i64> {
        let inst = &self.function[value];
        let bits = match inst.op {
            Op::Const(lane) if inst.ty.is_vector() => lane << 16 | lane,
            Op::Const(bits) => bits,
            Op::Undef | Op::Poison => 0,
            _ => return None,
        };
        let unused = 64 - self.module.types.bits(inst.ty).clamp(1, 64);
        Some((bits << unused) as i64 >> unused)
    }

    /// An immediate for a constant integer, pointer, `float` or `double`; a register for anything else.
    #[inline]
    pub fn operand(&mut self, value: Value) -> Operand {
        let ty = self.function.ty(value);
        match (self.immediate(value), ty.kind()) {
            (Some(bits), TypeKind::Float) => Operand::F32(bits as u32),
            (Some(bits), TypeKind::Double) => Operand::F64(bits as u64),
            (Some(bits), TypeKind::Int | TypeKind::Pointer) if ty != Type::I1 => Operand::Int(bits),
            _ => self.register(value).into(),
        }
    }

    /// A symbol's name, which the module will then declare.
    pub fn symbol(&mut self, id: GlobalId) -> &'a str {
        self.symbols.push(id);
        &self.unit.names[id]
    }

    /// A pointer as the operand of an instruction on its own address space.
    pub fn address(&mut self, pointer: Value) -> Address {
        let (base, offset) = self.base_and_offset(pointer);
        let named = self.named_base(base, self.function.ty(base).space());
        Address { base: named.unwrap_or_else(|| Base::Register(self.register(base))), offset }
    }

    /// The variable, stack slot or parameter that a pointer points to, if it is one that lies in `space`.
    pub fn named_base(&self, mut pointer: Value, space: u32) -> Option<Base> {
        if self.function.op(pointer) == Op::AddrSpaceCast {
            pointer = self.function.operand(pointer, 0);
        }
        match self.function.op(pointer) {
            Op::Global(id) if self.module[id].variable().is_some() && space == space::home(&self.module[id]) => {
                Some(Base::Symbol(id))
            }
            Op::Alloca(..) if space == space::LOCAL && self.stack_slots.binary_search(&pointer).is_ok() => {
                Some(Base::Stack(pointer))
            }
            Op::Param(_) if space == space::PARAM => {
                self.by_value.iter().find(|entry| entry.0 == pointer).map(|entry| Base::Param(entry.1))
            }
            _ => None,
        }
    }

    pub fn base_and_offset(&self, pointer: Value) -> (Value, i32) {
        let (mut base, mut offset) = (pointer, 0);
        for _ in 0..ADDRESS_DEPTH {
            let (Op::PtrAdd, &[inner, step]) = (self.function.op(base), self.function.operands(base)) else { break };
            let sum = self.function.const_signed(step).map(|step| step.saturating_add(offset));
            let Some(sum) = sum.filter(|sum| (-MAX_OFFSET..MAX_OFFSET).contains(sum)) else { break };
            (base, offset) = (inner, sum);
        }
        (base, offset as i32)
    }
}
