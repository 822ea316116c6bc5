//! Calls: of bodies, with their `byval` copies and further arguments, and of what the hook answers.

use warpwave_ir::{Align, AttributeKind, AttributeList, Call, Function, GlobalId, Op, Type, Value};

use crate::datum::{Datum, Scalar};
use crate::machine::{Frame, Machine};
use crate::{Fault, Result};

const MAX_CALL_DEPTH: u32 = 200;

impl Machine<'_> {
    pub fn call(&mut self, frame: &Frame, value: Value, call: Call, operands: &[Datum]) -> Result<Datum> {
        let (module, function, arguments) = (self.setup.module, frame.function, &operands[1..]);
        if let Op::Asm(id) = function.op(function.operand(value, 0)) {
            return self.ask_hook(&module.inline_asm[id].text, function, value, arguments);
        }
        let callee = operands[0].scalar();
        self.rely_on(callee);
        let id = self.memory.object(callee)?.symbol.filter(|&id| module[id].function().is_some());
        let id = id.ok_or_else(|| Fault::Memory(format!("no function is at {:#x}", callee.bits)))?;
        if let Some(intrinsic) = module[id].function().and_then(|info| info.intrinsic) {
            return self.intrinsic(frame, value, intrinsic, arguments);
        }
        let Some(body) = self.setup.body(id) else {
            return self.ask_hook(&module[id].name, function, value, arguments);
        };
        let types = function.operands(value)[1..].iter().map(|&argument| function.ty(argument));
        self.enter(id, body, types.zip(arguments.iter().cloned()).collect(), &module[call.attributes])
    }

    fn ask_hook(&self, name: &str, function: &Function, call: Value, arguments: &[Datum]) -> Result<Datum> {
        let scalars: Vec<_> = arguments.iter().flat_map(Datum::scalars).collect();
        let bits: Vec<_> = scalars.iter().map(|scalar| scalar.to_u128()).collect();
        let answer = self.setup.hook.and_then(|hook| hook(name, &bits));
        let mut answer =
            answer.ok_or_else(|| Fault::Unsupported(format!("nothing answers a call of `{name}`")))?.into_iter();
        let mut next = |zero: Scalar| answer.next().map_or_else(|| zero.undef(), |bits| zero.like(bits));
        let parts = function.parts(call).map(|part| Datum::filled(self.types, function.ty(part), &mut next));
        Ok(Datum::from_parts(parts.collect()).tainted_if(!scalars.iter().all(|scalar| scalar.is_defined())))
    }

    /// Runs a body, and frees what it allocated. `at_call` has the attributes of the further arguments.
    pub fn enter(
        &mut self,
        id: GlobalId,
        body: &Function,
        arguments: Vec<(Type, Datum)>,
        at_call: &AttributeList,
    ) -> Result<Datum> {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Fault::Limit("nested calls"));
        }
        let stack = self.memory.end();
        let mut frame = self.bind(id, body, arguments, at_call)?;
        self.depth += 1;
        let result = self.execute(&mut frame)?;
        self.depth -= 1;
        self.memory.free_from(stack);
        Ok(result)
    }

    fn bind<'f>(
        &mut self,
        id: GlobalId,
        body: &'f Function,
        mut arguments: Vec<(Type, Datum)>,
        at_call: &AttributeList,
    ) -> Result<Frame<'f>> {
        let global = &self.setup.module[id];
        let (_, declared, variadic) = self.types.signature(global.value_type).unwrap_or((Type::VOID, &[], false));
        let params = || body.params.iter().map(|&param| body.ty(param));
        let further = arguments.split_off(body.params.len().min(arguments.len()));
        if !params().eq(arguments.iter().map(|argument| argument.0)) || !variadic && !further.is_empty() {
            return Err(Fault::Unsupported(format!("the arguments do not match the parameters of @{}", global.name)));
        }
        let mut arguments: Vec<_> = arguments.into_iter().map(|argument| argument.1).collect();
        self.copy_by_value(id, declared, &mut arguments)?;
        let further_arguments = match variadic {
            true if params().eq(declared.iter().copied()) => Some(self.pack(further, at_call, declared.len())?.into()),
            true => arguments.last().cloned(),
            false => None,
        };
        Ok(Frame::new(body, arguments, further_arguments))
    }

    /// Parts and parameters do not line up in legal form, but the pointers among them come in the same order.
    fn copy_by_value(&mut self, id: GlobalId, declared: &[Type], arguments: &mut [Datum]) -> Result<()> {
        let pointers_in = |datum: &Datum| datum.scalars().iter().filter(|scalar| scalar.ty.is_pointer()).count();
        let attributes = self.setup.module.function_attributes(id);
        for (index, set) in attributes.params.iter().enumerate() {
            let Some(ty) = set.ty(AttributeKind::ByVal) else { continue };
            let earlier =
                declared[..index].iter().map(|&ty| pointers_in(&Datum::filled(self.types, ty, &mut |zero| zero)));
            let (wanted, mut seen) = (earlier.sum::<usize>() + 1, 0);
            let Some(argument) = arguments.iter_mut().find(|argument| {
                seen += pointers_in(argument);
                seen == wanted
            }) else {
                continue;
            };
            let (original, size) = (argument.scalar(), self.types.size(ty));
            let bytes = self.memory.read(original, size, Align::ONE)?;
            let copy = self.memory.allocate(original.ty, size, set.align().unwrap_or(self.types.align(ty)))?;
            self.memory.write(&copy, &bytes, Align::ONE)?;
            *argument = copy.into();
        }
        Ok(())
    }

    /// A buffer with the further arguments, each at its type's alignment. `first` is the index of the first.
    fn pack(&mut self, arguments: Vec<(Type, Datum)>, at_call: &AttributeList, first: usize) -> Result<Scalar> {
        let (mut slots, mut size) = (Vec::new(), 0);
        for (index, (mut ty, mut value)) in (first..).zip(arguments) {
            if let Some(content) = at_call.param(index).ty(AttributeKind::ByVal) {
                (ty, value) = (content, self.read(content, value.scalar(), Align::ONE)?);
            }
            let offset = self.types.align(ty).round_up(size);
            size = offset + self.types.size(ty);
            slots.push((ty, value, offset));
        }
        let align = slots.iter().map(|slot| self.types.align(slot.0)).max().unwrap_or_default();
        let buffer = self.memory.allocate(Type::PTR, size, align)?;
        for (ty, value, offset) in slots {
            self.write(ty, &buffer.like(&buffer.bits + offset), &value, Align::ONE)?;
        }
        Ok(buffer)
    }

    /// A list is a pointer to what is left of the buffer.
    pub fn next_argument(&mut self, list: &Scalar, ty: Type) -> Result<Datum> {
        let next = self.read(Type::PTR, list, Align::ONE)?;
        let (next, align) = (next.scalar(), self.types.align(ty));
        let address = align.round_up(next.to_u64());
        self.write(Type::PTR, list, &next.like(address.saturating_add(self.types.size(ty))).into(), Align::ONE)?;
        self.read(ty, &next.like(address), align)
    }
}
