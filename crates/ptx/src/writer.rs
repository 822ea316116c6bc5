//! The state of one function as its PTX is written: the text, the registers, and what the text needs of its module.
//!
//! Selection runs from a function's last instruction to its first. Writing a value as an operand marks it as used, so
//! an instruction that all its users have folded away is never written. The lines of one instruction are written in
//! their own order.

use cranelift_entity::EntityRef;
use warpwave_ir::{Function, GlobalId, Module, Op, Result, Type, TypeKind, Value};

use crate::syntax::{Address, Base, Class, Operand, Register};
use crate::unit::Unit;
use crate::{Options, space};

/// How far [`Writer::address`] looks for constant offsets, which keeps long chains linear.
const ADDRESS_DEPTH: usize = 6;

#[derive(Clone, Copy, Default)]
struct Slot {
    register: Option<Register>,
    used: bool,
}

pub struct Writer<'a> {
    pub unit: &'a Unit<'a>,
    pub module: &'a Module,
    pub options: &'a Options,
    pub id: GlobalId,
    /// In legal form.
    pub function: &'a Function,
    pub text: String,
    /// The PTX version that the text needs.
    pub version: u32,
    /// The symbols that the text names, perhaps repeatedly.
    pub symbols: Vec<GlobalId>,
    /// The constants and symbols that need a register, which the function's entry fills.
    pub leaves: Vec<Value>,
    /// How many registers of each class there are.
    pub register_counts: [u32; Class::ALL.len()],
    slots: Vec<Slot>,
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a Unit<'a>, id: GlobalId, function: &'a Function) -> Self {
        Self {
            unit,
            module: unit.module,
            options: unit.options,
            id,
            function,
            text: String::with_capacity(24 * function.value_count()),
            version: 0,
            symbols: Vec::new(),
            leaves: Vec::new(),
            register_counts: Default::default(),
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
        Register { class, number: *count }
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

    /// An immediate for a constant integer, pointer, `float` or `double`; a register for anything else.
    #[inline]
    pub fn operand(&mut self, value: Value) -> Operand {
        let inst = &self.function[value];
        let bits = match inst.op {
            Op::Const(bits) => bits,
            Op::Undef | Op::Poison => 0,
            _ => return self.register(value).into(),
        };
        match inst.ty.kind() {
            TypeKind::Float => Operand::F32(bits as u32),
            TypeKind::Double => Operand::F64(bits),
            TypeKind::Int | TypeKind::Pointer if inst.ty != Type::I1 => {
                let unused = 64 - self.module.types.bits(inst.ty).min(64);
                Operand::Int((bits << unused) as i64 >> unused)
            }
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
        let base = match self.function.op(base) {
            Op::Global(id) if self.function.ty(base).space() != space::GENERIC => Base::Symbol(id),
            _ => Base::Register(self.register(base)),
        };
        Address { base, offset }
    }

    pub fn base_and_offset(&self, pointer: Value) -> (Value, i32) {
        let (mut base, mut offset) = (pointer, 0i32);
        for _ in 0..ADDRESS_DEPTH {
            let (Op::PtrAdd, &[inner, step]) = (self.function.op(base), self.function.operands(base)) else { break };
            let step = self.function.const_signed(step).and_then(|step| i32::try_from(step).ok());
            let Some(sum) = step.and_then(|step| offset.checked_add(step)) else { break };
            (base, offset) = (inner, sum);
        }
        (base, offset)
    }
}
