//! Puts what is known about calls of intrinsics into the source form, where every later pass can use it: the ranges of
//! ids, the results that are constant, and which accesses are volatile.

use rustc_hash::FxHashMap;
use warpwave_amd_isa::Opcode;
use warpwave_ir::{
    Attribute, AttributeList, Attributes, Compound, Flags, Function, InlineAsm, Inst, Module, Op, Type, Value,
};

use super::{Definition, Intrinsics, Recipe, Role};
use crate::attributes::Properties;

/// The bit of a cache policy that makes the access volatile.
const VOLATILE: u64 = 1 << 31;

struct Annotator<'a> {
    module: &'a mut Module,
    intrinsics: &'a Intrinsics,
    /// The attributes that give each upper bound.
    ranges: FxHashMap<u64, Attributes>,
}

impl Intrinsics {
    pub fn annotate(&self, module: &mut Module, properties: &[Properties]) {
        let mut annotator = Annotator { module, intrinsics: self, ranges: FxHashMap::default() };
        for (id, properties) in annotator.module.globals.keys().zip(properties) {
            let Some(mut function) = annotator.module.bodies[id].take() else { continue };
            for value in function.values() {
                if let Some(definition) = self.of(&function, value) {
                    annotator.call(&mut function, value, definition, properties);
                }
            }
            annotator.module.bodies[id] = Some(function);
        }
    }
}

impl Annotator<'_> {
    fn call(&mut self, function: &mut Function, call: Value, definition: &Definition, properties: &Properties) {
        let lanes = u64::from(properties.target.isa.wave.lanes());
        let constant = |function: &mut Function, bits| function.leaf(Op::Const(bits), Type::I32);
        let mut result = None;
        match definition.row.recipe {
            Recipe::WaveSize => result = Some(constant(function, lanes)),
            Recipe::ThreadId(axis) => match properties.group_size.extent(axis) {
                1 => result = Some(constant(function, 0)),
                extent => self.bound(function, call, extent.into()),
            },
            Recipe::Plain(Opcode::v_mbcnt_hi_u32_b32) if lanes == 32 => result = Some(function.operand(call, 2)),
            Recipe::Plain(opcode @ (Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32)) => {
                // The last lane has one fewer below it in its half than the half has lanes.
                let most = if opcode == Opcode::v_mbcnt_lo_u32_b32 && lanes == 64 { 32 } else { 31 };
                if let Some(bound) = self.bound_of(function, function.operand(call, 2)) {
                    self.bound(function, call, bound + most);
                }
            }
            Recipe::NamedRegister | Recipe::NamedConstant => self.name_in_assembly(function, call, definition),
            _ => {
                let policy = definition.params.iter().position(|param| param.role == Role::CachePolicy);
                let policy = policy.and_then(|index| function.const_bits(function.operand(call, 1 + index)));
                if policy.is_some_and(|bits| bits & VOLATILE != 0) {
                    function[call].flags |= Flags::VOLATILE;
                }
            }
        }
        if let Some(result) = result {
            let (zero, site) = (constant(function, 0), function[call].site);
            let mut sum = Inst::new(Op::Add, Type::I32);
            sum.site = site;
            function.redefine(call, sum, &[result, zero]);
        }
    }

    /// A number that the value is less than.
    fn bound_of(&self, function: &Function, value: Value) -> Option<u64> {
        match function.op(value) {
            Op::Const(bits) => Some(bits + 1),
            Op::Call(call) if self.intrinsics.of(function, value).is_some() => {
                self.module[call.attributes].result.range().and_then(|(low, high)| (low < high).then_some(high))
            }
            _ => None,
        }
    }

    /// Says that the call's result is less than `high`, unless more is known already.
    fn bound(&mut self, function: &mut Function, value: Value, high: u64) {
        if high < self.bound_of(function, value).unwrap_or(u32::MAX.into())
            && let Op::Call(call) = &mut function[value].op
        {
            call.attributes = *self.ranges.entry(high).or_insert_with(|| {
                let mut list = AttributeList::default();
                list.result.set(Attribute::Range { ty: Type::I32, low: 0, high });
                self.module.intern_attributes(list)
            });
        }
    }

    /// Makes the call inline assembly that names the register or the symbol, since legal form has no metadata.
    fn name_in_assembly(&mut self, function: &mut Function, value: Value, definition: &Definition) {
        let (mut inst, mut operands) = (function[value], function.operands(value)[1..].to_vec());
        let (Op::Call(call), Op::Metadata(node)) = (&mut inst.op, function.op(operands[0])) else { return };
        let metadata = &self.module.metadata;
        let Some(name) = metadata.items(node).first().and_then(|&item| metadata.string(item?)) else { return };
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
        let (text, constraints) = match definition.row.recipe {
            Recipe::NamedConstant if !name.chars().all(is_plain) => return,
            Recipe::NamedConstant => (format!("s_mov_b32 $0, {}@abs32@lo", name.replace('$', "$$")), "=s".to_owned()),
            _ => (String::new(), format!("{}{{{name}}}", if definition.result == Type::VOID { "" } else { "=" })),
        };
        let asm = InlineAsm { side_effects: text.is_empty(), text, constraints, align_stack: false };
        let params = definition.params[1..].iter().map(|param| param.ty).collect();
        call.signature = self.module.types.intern(Compound::Function { result: inst.ty, params, variadic: false });
        call.attributes = Attributes::NONE;
        operands[0] = function.leaf(Op::Asm(self.module.inline_asm.push(asm)), Type::PTR);
        function.redefine(value, inst, &operands);
    }
}
