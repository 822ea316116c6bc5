//! Calls and invokes, and canonical form's intrinsics as the calls that LLVM has for them.

use rustc_hash::FxHashSet;
use warpwave_ir::{Align, AttributeList, Call, Flags, Intrinsic, Op, Type, Value};

use crate::Printer;
use crate::body::Body;
use crate::spelling::{convention, identifier};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Declaration {
    name: String,
    result: Type,
    params: Vec<Type>,
}

impl Printer<'_> {
    pub fn call(&mut self, body: &Body, value: Value, call: Call) {
        let (module, function) = (self.module, body.function);
        let (inst, attributes, invoke) = (&function[value], &module[call.attributes], body.invoke_targets(value));
        let Some((&callee, arguments)) = function.operands(value).split_first() else { return self.text("call") };
        let (_, params, variadic) = module.types.signature(call.signature).unwrap_or((inst.ty, &[], false));
        if invoke.is_some() {
            self.text("invoke");
        } else {
            call.tail.into_iter().for_each(|tail| put!(self, "{} ", tail.keyword()));
            self.opcode(inst.op, inst.flags, inst.ty);
        }
        put!(self, "{}", convention(call.conv));
        self.attributes(&attributes.result);
        if function.ty(callee).is_pointer() && !matches!(function.op(callee), Op::Asm(_)) {
            self.space_unless(function.ty(callee).space(), module.types.data_layout().program_space);
        }
        self.text(" ");
        if variadic {
            self.ty(call.signature)
        } else {
            self.type_of(body, value)
        }
        self.text(" ");
        self.value(body, callee);
        // The parts of legal form do not line up with the attributes.
        let none = AttributeList::default();
        self.arguments(body, arguments, if variadic || arguments.len() == params.len() { attributes } else { &none });
        self.attribute_group(&attributes.function);
        if let Some([normal, unwind]) = invoke {
            self.text(" to ");
            self.label(body, normal);
            self.text(" unwind ");
            self.label(body, unwind);
        }
    }

    fn arguments(&mut self, body: &Body, arguments: &[Value], attributes: &AttributeList) {
        self.text("(");
        self.list(arguments.iter().enumerate(), |this, (index, &argument)| {
            this.type_of(body, argument);
            this.attributes(attributes.param(index));
            this.text(" ");
            this.value(body, argument);
        });
        self.text(")");
    }

    /// An [`Op::Intrinsic`] or an [`Op::Transfer`].
    pub fn intrinsic(&mut self, body: &Body, value: Value, intrinsic: Intrinsic) {
        let (inst, mut operands) = (&body.function[value], body.function.operands(value));
        let aligns = match inst.op {
            Op::Transfer { to, from, .. } => [Some(to), Some(from)],
            _ if intrinsic.is_masked_access() => {
                [operands.split_off_last().and_then(|&bytes| Align::from_bytes(body.function.const_bits(bytes)?)); 2]
            }
            _ => [None; 2],
        };
        let address_align = |index: usize, ty: Type| match intrinsic {
            Intrinsic::MaskedStore | Intrinsic::MaskedScatter if index == 0 => None,
            _ => aligns.get(index).copied().flatten().filter(|_| ty.element().is_pointer()),
        };
        let mut params: Vec<_> = operands.iter().map(|&operand| body.function.ty(operand)).collect();
        let name = intrinsic.mangled_name(&self.module.types, inst.ty, &params);
        self.text("call");
        self.flags(inst.op, inst.flags, inst.ty);
        self.text(" ");
        self.type_of(body, value);
        put!(self, " @{}(", identifier(&name));
        self.list(operands.iter().enumerate(), |this, (index, &operand)| {
            this.type_of(body, operand);
            if let Some(align) = address_align(index, params[index]) {
                put!(this, " align {}", align.bytes());
            }
            this.text(" ");
            this.value(body, operand);
        });
        if let Op::Transfer { .. } = inst.op {
            put!(self, ", i1 {}", inst.flags.contains(Flags::VOLATILE));
            params.push(Type::I1);
        }
        self.text(")");
        self.declarations.number(Declaration { name, result: inst.ty, params });
    }

    pub fn intrinsic_declarations(&mut self) {
        let declarations = std::mem::take(&mut self.declarations).into_items();
        let intrinsics = self.module.globals.values().filter(|global| global.is_intrinsic());
        let mut declared: FxHashSet<_> = intrinsics.map(|global| global.name.as_str()).collect();
        for declaration in declarations.iter().filter(|declaration| declared.insert(&declaration.name)) {
            self.text("declare ");
            self.ty(declaration.result);
            put!(self, " @{}(", identifier(&declaration.name));
            self.list(declaration.params.iter().copied(), Self::ty);
            self.text(")\n");
        }
    }
}
