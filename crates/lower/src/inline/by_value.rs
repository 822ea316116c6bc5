//! The copies that stand for `byval` arguments once a call is gone.

use rustc_hash::FxHashMap;
use warpwave_ir::{
    Align, Attribute, AttributeKind, AttributeList, AttributeSet, Attributes, Call, CallConv, Compound, Function,
    FunctionInfo, Global, GlobalId, GlobalKind, Inst, Intrinsic, Module, Op, Site, Type, Value,
};

use super::stack_pointer;

#[derive(Clone, Copy)]
pub(super) struct ByValue {
    pub ty: Type,
    pub align: Align,
    memcpy: GlobalId,
    /// Those of the call of `memcpy`.
    attributes: Attributes,
}

impl ByValue {
    /// A call that stands in no block yet.
    pub fn copy(self, module: &Module, function: &mut Function, site: Site, to: Value, from: Value) -> Value {
        let operands = [
            function.leaf(Op::Global(self.memcpy), Type::PTR),
            to,
            from,
            function.leaf(Op::Const(module.types.size(self.ty)), Type::I64),
            function.leaf(Op::Const(0), Type::I1),
        ];
        let signature = module[self.memcpy].value_type;
        let call = Call { signature, attributes: self.attributes, conv: CallConv::C, tail: None };
        let mut inst = Inst::new(Op::Call(call), Type::VOID);
        inst.site = site;
        function.create(inst, &operands)
    }
}

/// They are made ahead because the module is frozen during a sweep.
#[derive(Default)]
pub(super) struct ByValueCopies {
    /// By callee and index of the parameter.
    copies: FxHashMap<(GlobalId, usize), ByValue>,
    memcpy: Option<GlobalId>,
}

impl ByValueCopies {
    pub fn prepare(&mut self, module: &mut Module, callee: GlobalId) {
        for index in 0..module.function_attributes(callee).params.len() {
            let param = module.function_attributes(callee).param(index);
            let Some(ty) = param.ty(AttributeKind::ByVal) else { continue };
            let promised = param.align().unwrap_or(Align::ONE);
            let align = promised.max(module.types.align(ty));
            let aligned = |align: Align| AttributeSet(vec![Attribute::Number(AttributeKind::Align, align.bytes())]);
            let list = AttributeList { params: vec![aligned(align), aligned(promised)], ..Default::default() };
            let memcpy = *self.memcpy.get_or_insert_with(|| declare_memcpy(module));
            let attributes = module.intern_attributes(list);
            self.copies.insert((callee, index), ByValue { ty, align, memcpy, attributes });
        }
    }

    pub fn get(&self, callee: GlobalId, index: usize) -> Option<ByValue> {
        self.copies.get(&(callee, index)).copied()
    }
}

fn declare_memcpy(module: &mut Module) -> GlobalId {
    let (pointer, space) = (stack_pointer(module), stack_pointer(module).space());
    let name = format!("llvm.memcpy.p{space}.p{space}.i64");
    module.find_global(&name).unwrap_or_else(|| {
        let params = vec![pointer, pointer, Type::I64, Type::I1];
        let signature = module.types.intern(Compound::Function { result: Type::VOID, params, variadic: false });
        let info = FunctionInfo::new(CallConv::C, Attributes::NONE, false);
        let kind = GlobalKind::Function(FunctionInfo { intrinsic: Some(Intrinsic::Memcpy), ..info });
        module.globals.push(Global::new(name, kind, signature, 0))
    })
}
