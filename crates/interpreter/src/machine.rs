//! The state of one run, and the loop over a function's instructions.

use cranelift_entity::SecondaryMap;
use num_bigint::BigUint;
use warpwave_ir::{
    Align, AttributeList, Block, ConstId, ConstantKind, Function, GlobalId, GlobalKind, Op, RmwOp, Type, Types, Value,
};

use crate::datum::{Datum, Scalar, restart_junk};
use crate::image::{self, Byte};
use crate::memory::Memory;
use crate::operations::cannot_run;
use crate::{Argument, Fault, Interpreter, Outcome, Result};

pub struct Machine<'a> {
    pub setup: &'a Interpreter<'a>,
    pub types: &'a Types,
    pub memory: Memory<'a>,
    pub depth: u32,
    addresses: SecondaryMap<GlobalId, Option<Scalar>>,
    steps: u64,
    /// Whether undefined bits have steered control or picked an address.
    relied_on_undefined: bool,
}

pub struct Frame<'f> {
    pub function: &'f Function,
    /// A pointer to the buffer with a variadic call's further arguments.
    pub further_arguments: Option<Datum>,
    values: SecondaryMap<Value, Option<Datum>>,
}

impl<'f> Frame<'f> {
    pub fn new(function: &'f Function, arguments: Vec<Datum>, further_arguments: Option<Datum>) -> Self {
        let mut values = SecondaryMap::new();
        function.params.iter().zip(arguments).for_each(|(&param, argument)| values[param] = Some(argument));
        Self { function, further_arguments, values }
    }
}

impl<'a> Machine<'a> {
    pub fn new(setup: &'a Interpreter<'a>) -> Result<Self> {
        restart_junk();
        let (module, types) = (setup.module, &setup.module.types);
        let (memory, addresses) = (Memory::new(types), SecondaryMap::new());
        let mut machine = Self { setup, types, memory, depth: 0, addresses, steps: 0, relied_on_undefined: false };
        for (id, global) in module.globals.iter().filter(|(_, global)| !matches!(global.kind, GlobalKind::Alias(_))) {
            let align = global.align.unwrap_or(types.align(global.value_type));
            let address = machine.memory.allocate(Type::pointer(global.space), types.size(global.value_type), align)?;
            machine.memory.object(&address)?.symbol = Some(id);
            machine.addresses[id] = Some(address);
        }
        module.globals.keys().try_for_each(|id| machine.initialise(id))?;
        Ok(machine)
    }

    fn initialise(&mut self, id: GlobalId) -> Result<()> {
        let module = self.setup.module;
        let Some(variable) = module[id].variable() else { return Ok(()) };
        let address = self.address_of(id)?;
        match variable.initializer.map(|initializer| (initializer, &module[initializer].kind)) {
            None | Some((_, ConstantKind::Undef | ConstantKind::Poison)) => {}
            Some((_, ConstantKind::Bits(0))) => self.memory.object(address.scalar())?.bytes.fill(Byte::new(0)),
            Some((initializer, _)) => {
                let value = self.constant(initializer)?;
                self.write(module[initializer].ty, address.scalar(), &value, Align::ONE)?;
            }
        }
        self.memory.object(address.scalar())?.constant = variable.constant;
        Ok(())
    }

    pub fn run(mut self, id: GlobalId, arguments: &[Argument]) -> Result<Outcome> {
        let module = self.setup.module;
        let body = self.setup.body(id).filter(|body| body.params.len() == arguments.len()).ok_or_else(|| {
            Fault::Unsupported(format!("@{} has no body with {} parameters", module[id].name, arguments.len()))
        })?;
        let (mut values, mut buffers, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for (&param, argument) in body.params.iter().zip(arguments) {
            values.push((body.ty(param), self.argument(body.ty(param), argument)?));
        }
        let result = match self.enter(id, body, values.clone(), &AttributeList::default()) {
            Err(Fault::Memory(_) | Fault::Limit(_) | Fault::Trap) if self.relied_on_undefined => {
                Err(Fault::Undefined("undefined bits steer control or pick an address"))
            }
            other => other,
        }?;
        for (argument, (_, value)) in arguments.iter().zip(&values) {
            let is_buffer = matches!(argument, Argument::Buffer(_));
            buffers.push(if is_buffer { self.take_bytes(value)? } else { Vec::new() });
        }
        for (id, global) in module.globals.iter().filter(|(_, global)| global.variable().is_some()) {
            let address = self.address_of(id)?;
            variables.push((global.name.clone(), self.take_bytes(&address)?));
        }
        Ok(Outcome { result, buffers, variables, relied_on_undefined: self.relied_on_undefined })
    }

    fn take_bytes(&mut self, address: &Datum) -> Result<Vec<Byte>> {
        Ok(std::mem::take(&mut self.memory.object(address.scalar())?.bytes))
    }

    fn argument(&mut self, ty: Type, argument: &Argument) -> Result<Datum> {
        match argument {
            Argument::Buffer(bytes) if ty.is_pointer() => {
                let address = self.memory.allocate(ty, bytes.len() as u64, Align::natural(256))?;
                self.memory.object(&address)?.bytes = bytes.iter().copied().map(Byte::new).collect();
                Ok(address.into())
            }
            Argument::Buffer(_) => Err(Fault::Unsupported(format!("a parameter of type {ty:?} takes no buffer"))),
            Argument::Bits(bits) => Ok(self.decode(ty, &bits.to_le_bytes())),
        }
    }

    /// Missing bytes are zero.
    fn decode(&self, ty: Type, bytes: &[u8]) -> Datum {
        let mut bytes: Vec<_> = bytes.iter().copied().map(Byte::new).collect();
        bytes.resize(self.types.store_size(ty) as usize, Byte::new(0));
        image::decode(self.types, ty, &bytes)
    }

    /// Notes a use for which undefined bits are undefined behaviour. The run goes on with the bits as they are.
    pub fn rely_on(&mut self, value: &Scalar) {
        self.relied_on_undefined |= !value.is_defined();
    }

    fn address_of(&mut self, id: GlobalId) -> Result<Datum> {
        match self.setup.module[id].kind {
            GlobalKind::Alias(target) => self.constant(target),
            _ => Ok(self.addresses[id].clone().map(Datum::Scalar).unwrap_or_default()),
        }
    }

    fn constant(&mut self, id: ConstId) -> Result<Datum> {
        let constant = &self.setup.module[id];
        let mut all = |ids: &[ConstId]| ids.iter().map(|&id| self.constant(id)).collect::<Result<Vec<_>>>();
        match &constant.kind {
            ConstantKind::Bits(bits) => self.leaf(Op::Const(*bits), constant.ty),
            ConstantKind::Undef => self.leaf(Op::Undef, constant.ty),
            ConstantKind::Poison => self.leaf(Op::Poison, constant.ty),
            ConstantKind::Global(global) => self.address_of(*global),
            ConstantKind::Data(bytes) => Ok(self.decode(constant.ty, bytes)),
            ConstantKind::Wide(limbs) => {
                let bits = limbs.iter().rev().fold(BigUint::ZERO, |bits, &limb| (bits << 64) + limb);
                Ok(Datum::filled(self.types, constant.ty, &mut |zero| zero.like(bits.clone())))
            }
            ConstantKind::Aggregate(members) => all(members).map(Datum::List),
            ConstantKind::Expr { op, flags, operands } => {
                let operands = all(operands)?;
                self.compute(*op, *flags, constant.ty, &operands)
            }
        }
    }

    fn leaf(&mut self, op: Op, ty: Type) -> Result<Datum> {
        match op {
            Op::Global(id) => self.address_of(id),
            Op::Constant(id) => self.constant(id),
            Op::Const(bits) => Ok(Datum::filled(self.types, ty, &mut |zero| zero.like(bits))),
            Op::Undef | Op::Poison => {
                Ok(Datum::filled(self.types, ty, &mut |zero| zero.undef().tainted_if(op == Op::Poison)))
            }
            Op::Asm(_) | Op::Metadata(_) => Ok(Datum::default()),
            _ => Err(Fault::Unsupported(format!("the result of a `{}` is used before it is computed", op.keyword()))),
        }
    }

    fn value(&mut self, frame: &Frame, value: Value) -> Result<Datum> {
        let inst = &frame.function[value];
        if let Op::Part(index) = inst.op {
            let tuple = self.value(frame, frame.function.operand(value, 0))?;
            return tuple.items().get(index as usize).cloned().ok_or_else(|| cannot_run(inst.op));
        }
        frame.values[value].clone().map_or_else(|| self.leaf(inst.op, inst.ty), Ok)
    }

    fn operands(&mut self, frame: &Frame, value: Value) -> Result<Vec<Datum>> {
        self.steps += 1;
        if self.steps > self.setup.step_limit {
            return Err(Fault::Limit("steps"));
        }
        frame.function.operands(value).iter().map(|&operand| self.value(frame, operand)).collect()
    }

    pub fn execute(&mut self, frame: &mut Frame) -> Result<Datum> {
        let (function, mut block) = (frame.function, Function::ENTRY);
        loop {
            let terminator =
                function.terminator(block).ok_or_else(|| Fault::Unsupported(format!("{block} has no terminator")))?;
            let values = &function.blocks[block];
            for &value in &values[function.phis(block).len()..values.len() - 1] {
                let operands = self.operands(frame, value)?;
                frame.values[value] = Some(match function.op(value) {
                    Op::Call(call) => self.call(frame, value, call, &operands),
                    _ => self.step(frame, value, &operands),
                }?);
            }
            let operands = self.operands(frame, terminator)?;
            if function.op(terminator) == Op::Return {
                return Ok(Datum::from_parts(operands));
            }
            let next = self.successor(function, terminator, &operands)?;
            self.set_phis(frame, block, next)?;
            block = next;
        }
    }

    fn successor(&mut self, function: &Function, terminator: Value, operands: &[Datum]) -> Result<Block> {
        let index = match (function.op(terminator), operands) {
            (Op::Jump(_) | Op::Invoked(_), _) => 0,
            (op @ (Op::Branch(_) | Op::Switch(_)), [tested, cases @ ..]) => {
                let tested = tested.scalar();
                self.rely_on(tested);
                let case = cases.iter().position(|case| case.scalar().bits == tested.bits);
                if let Op::Branch(_) = op { tested.is_zero().into() } else { case.map_or(0, |case| case + 1) }
            }
            _ => return Err(Fault::Undefined("control reaches `unreachable`")),
        };
        Ok(function.blocks_of(terminator)[index])
    }

    /// All phis read their operands before any is set.
    fn set_phis(&mut self, frame: &mut Frame, from: Block, to: Block) -> Result<()> {
        let (function, mut arriving) = (frame.function, Vec::new());
        for &phi in function.phis(to) {
            let (_, value) =
                function.incoming(phi).find(|entry| entry.0 == from).ok_or_else(|| cannot_run(function.op(phi)))?;
            arriving.push((phi, self.value(frame, value)?));
        }
        arriving.into_iter().for_each(|(phi, value)| frame.values[phi] = Some(value));
        Ok(())
    }

    fn step(&mut self, frame: &Frame, value: Value, operands: &[Datum]) -> Result<Datum> {
        let inst = &frame.function[value];
        match (inst.op, operands) {
            (Op::Alloca(content, align), [count]) => {
                self.rely_on(count.scalar());
                let size = self.types.size(content).saturating_mul(count.scalar().to_u64());
                self.memory.allocate(inst.ty, size, align).map(Datum::Scalar)
            }
            (Op::Load(access), [address]) => self.load(frame.function, value, access, address.scalar()),
            (Op::Store(access), _) => self.store(frame.function, value, access, operands),
            (Op::AtomicRmw(RmwOp::Xchg, access) | Op::CmpXchg(access, _), _) if inst.ty == Type::tuple(2) => {
                self.exchange_limbs(access, operands)
            }
            (Op::AtomicRmw(op, access), _) => self.read_modify_write(op, access, inst.ty, operands),
            (Op::CmpXchg(access, _), [address, expected, new]) => {
                let [old, equal] = self.compare_exchange(access, address.scalar(), expected, new)?;
                Ok(if inst.ty.is_scalar() { old } else { Datum::List(vec![old, equal]) })
            }
            (Op::Fence(..), _) => Ok(Datum::default()),
            (Op::VaArg, [list]) => self.next_argument(list.scalar(), inst.ty),
            (Op::Transfer { kind, to, from }, _) => self.transfer(kind, [to, from], operands),
            (Op::Intrinsic(intrinsic), _) => self.intrinsic(frame, value, intrinsic, operands),
            (op, _) => self.compute(op, inst.flags, inst.ty, operands),
        }
    }
}
