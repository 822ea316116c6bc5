//! A call of an outdated intrinsic, and the means by which a rule writes its replacement.

use rustc_hash::{FxHashMap, FxHashSet};
use warpwave_ir::{
    Access, Align, Attribute, AttributeKind, AttributeList, Attributes, Block, Call, CallConv, Compound, Error, Flags,
    Function, FunctionInfo, Global, GlobalId, GlobalKind, Inst, Intrinsic, Module, Op, Ordering, Result, RmwOp, Type,
    Value,
};

use super::intrinsics::{current_name, generic_intrinsic};

/// Writes what replaces a call, and gives the value of its result. For `void` or a token, any value will do.
pub(super) type Rule = fn(&mut OldCall) -> Result<Value>;

/// The intrinsics that the module will have.
#[derive(Default)]
pub(super) struct Declarations {
    by_signature: FxHashMap<(String, Type), GlobalId>,
    taken_names: FxHashSet<String>,
}

impl Declarations {
    pub fn new(module: &Module, stays: impl Fn(GlobalId) -> bool) -> Self {
        let mut declarations = Self::default();
        for (id, global) in module.globals.iter().filter(|&(id, global)| global.name.starts_with("llvm.") && stays(id))
        {
            declarations.by_signature.insert((global.name.clone(), global.value_type), id);
            declarations.taken_names.insert(global.name.clone());
        }
        declarations
    }
}

pub(super) struct OldCall<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub declarations: &'a mut Declarations,
    /// New instructions go at its end.
    pub block: Block,
    pub inst: Inst,
    pub call: Call,
    pub callee: GlobalId,
    /// A rule may edit these two before it calls [`Self::again_as`].
    pub arguments: Vec<Value>,
    pub attributes: AttributeList,
}

impl OldCall<'_> {
    /// The last new instruction takes over the call's value, so that its users need no change.
    pub fn replace(mut self, value: Value, rule: Rule) -> Result<()> {
        let first_new = self.function.blocks[self.block].len();
        let mut result = rule(&mut self)?;
        if self.inst.ty == Type::VOID || self.inst.ty == Type::TOKEN {
            return Ok(());
        }
        if self.ty(result) != self.inst.ty {
            return Err(self.wrong_signature());
        }
        if self.function.blocks[self.block][first_new..].last() != Some(&result) {
            result = self.op(Op::Bitcast, self.inst.ty, &[result]);
        }
        let (inst, operands) = (self.function[result], self.function.operands(result).to_vec());
        self.function.redefine(value, inst, &operands);
        self.function.blocks[self.block].pop();
        self.function.blocks[self.block].push(value);
        Ok(())
    }

    pub fn name(&self) -> String {
        self.module[self.callee].name.clone()
    }

    pub fn wrong_signature(&self) -> Error {
        Error::new(format!("`{}` is called with the wrong types", self.name()))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// All the arguments.
    pub fn exactly<const N: usize>(&self) -> Result<[Value; N]> {
        self.arguments[..].try_into().map_err(|_| self.wrong_signature())
    }

    pub fn argument(&self, index: usize) -> Result<Value> {
        self.arguments.get(index).copied().ok_or_else(|| self.wrong_signature())
    }

    pub fn remove_argument(&mut self, index: usize) -> Result<Value> {
        self.argument(index)?;
        if index < self.attributes.params.len() {
            self.attributes.params.remove(index);
        }
        Ok(self.arguments.remove(index))
    }

    /// Adds arguments that are all zero, until there are `count`.
    pub fn pad_arguments(&mut self, count: usize, ty: Type) {
        let zero = self.constant(ty, 0);
        self.arguments.resize(count.max(self.arguments.len()), zero);
    }

    /// The alignment that an argument gives as a number, in which 0 means `default`.
    pub fn alignment(&self, argument: Value, default: Align) -> Result<Align> {
        let bytes = self.function.const_bits(argument);
        let align = bytes.and_then(|bytes| if bytes == 0 { Some(default) } else { Align::from_bytes(bytes) });
        align.ok_or_else(|| Error::new(format!("the alignment of `{}` must be a constant power of two", self.name())))
    }

    pub fn align_argument(&mut self, index: usize, align: Align) {
        self.attributes.param_mut(index).set(Attribute::Number(AttributeKind::Align, align.bytes()));
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.leaf(Op::Const(bits), ty)
    }

    pub fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let mut inst = Inst::new(op, ty);
        inst.site = self.inst.site;
        self.function.append(self.block, inst, operands)
    }

    pub fn flagged(&mut self, value: Value, flags: Flags) -> Value {
        self.function[value].flags |= flags;
        value
    }

    /// Resizes an unsigned integer, moves a pointer to another space, or else reinterprets the bits.
    pub fn convert(&mut self, value: Value, to: Type) -> Value {
        let op = match self.ty(value) {
            from if from == to => return value,
            from if from.is_int() && to.is_int() => {
                if from.width() < to.width() {
                    Op::ZExt
                } else {
                    Op::Trunc
                }
            }
            from if from.is_pointer() && to.is_pointer() => Op::AddrSpaceCast,
            _ => Op::Bitcast,
        };
        self.op(op, to, &[value])
    }

    pub fn convert_argument(&mut self, index: usize, to: Type) -> Result<()> {
        let converted = self.convert(self.argument(index)?, to);
        if std::mem::replace(&mut self.arguments[index], converted) != converted {
            self.attributes.params.get_mut(index).map(std::mem::take);
        }
        Ok(())
    }

    /// Converts to the type of the old call's result.
    pub fn returning(&mut self, value: Value) -> Result<Value> {
        if self.inst.ty == Type::VOID { Err(self.wrong_signature()) } else { Ok(self.convert(value, self.inst.ty)) }
    }

    pub fn atomic(&mut self, operation: RmwOp, operands: [Value; 2], ordering: Ordering, scope: &str) -> Result<Value> {
        let ty = self.ty(operands[1]);
        let scope = self.module.intern_sync_scope(scope).ok_or_else(|| Error::new("too many sync scopes"))?;
        let access = Access { ordering, scope, ..Access::plain(Align::natural(self.module.types.store_size(ty))) };
        Ok(self.op(Op::AtomicRmw(operation, access), ty, &operands))
    }

    /// Repeats the call under this name, with its attributes and attachments.
    pub fn again_as(&mut self, name: &str) -> Value {
        let attributes = self.module.intern_attributes(self.attributes.clone());
        let call = self.emit_call(name, self.inst.ty, &self.arguments.clone(), attributes);
        self.function[call].metadata = self.inst.metadata;
        call
    }

    /// Calls a generic intrinsic whose result has the type of its first argument.
    pub fn generic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.call(intrinsic.name(), self.ty(arguments[0]), arguments)
    }

    pub fn call(&mut self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let attributes = self.function_attributes(self.call.attributes);
        self.emit_call(name, result, arguments, attributes)
    }

    fn emit_call(&mut self, name: &str, result: Type, arguments: &[Value], attributes: Attributes) -> Value {
        let params: Vec<Type> = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let name = current_name(&self.module.types, name, result, &params);
        let signature = match self.module.types.signature(self.call.signature) {
            Some((.., true)) => self.call.signature,
            _ => self.module.types.intern(Compound::Function { result, params, variadic: false }),
        };
        let callee = self.declare(name, signature);
        let operands = [&[self.function.leaf(Op::Global(callee), Type::PTR)], arguments].concat();
        let call = self.op(Op::Call(Call { signature, attributes, ..self.call }), result, &operands);
        self.flagged(call, if result == self.inst.ty { self.inst.flags } else { Flags::empty() })
    }

    fn function_attributes(&mut self, all: Attributes) -> Attributes {
        let function = self.module[all].function.clone();
        self.module.intern_attributes(AttributeList { function, ..AttributeList::default() })
    }

    /// A new declaration has those of the old one's attributes that still apply.
    fn declare(&mut self, name: String, signature: Type) -> GlobalId {
        let key = (name, signature);
        if let Some(&known) = self.declarations.by_signature.get(&key) {
            return known;
        }
        let mut name = key.0.clone();
        while !self.declarations.taken_names.insert(name.clone()) {
            name = format!("{name}.{}", self.module.globals.len());
        }
        let Global { value_type, origin, .. } = self.module[self.callee];
        let declared = self.module[self.callee].function().map_or(Attributes::NONE, |info| info.attributes);
        let attributes = if value_type == signature { declared } else { self.function_attributes(declared) };
        let info =
            FunctionInfo { intrinsic: generic_intrinsic(&name), ..FunctionInfo::new(CallConv::C, attributes, false) };
        let id =
            self.module.globals.push(Global { origin, ..Global::new(name, GlobalKind::Function(info), signature, 0) });
        self.declarations.by_signature.insert(key, id);
        id
    }
}
