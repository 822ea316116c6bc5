//! The records of `call` and `invoke`, and their operand bundles.

use warpwave_ir::{Call, CallConv, Op, Result, TailKind, Type, Value, bail};

use super::body::Body;
use super::operations;
use super::record::{Fields, damaged, lookup};
use super::symbols::convention;

// The bits around a call's convention.
const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const EXPLICIT_TYPE: u64 = 1 << 15;
const NO_TAIL: u64 = 1 << 16;
const HAS_FLAGS: u64 = 1 << 17;

impl Body<'_, '_> {
    pub(super) fn call(&mut self, fields: &mut Fields) -> Result<()> {
        let [attributes, bits] = fields.array()?;
        let flags = if bits & HAS_FLAGS != 0 { fields.next()? } else { 0 };
        if bits & EXPLICIT_TYPE == 0 {
            return Err(damaged("a call does not give its type"));
        }
        let kinds = [(NO_TAIL, TailKind::NoTail), (MUST_TAIL, TailKind::MustTail), (TAIL, TailKind::Tail)];
        let tail = kinds.into_iter().find(|(bit, _)| bits & bit != 0).map(|(_, kind)| kind);
        self.add_call(attributes, convention(bits >> 1), tail, flags, fields)
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields) -> Result<()> {
        let ([attributes, conv], targets) = (fields.array()?, [self.target(fields)?, self.target(fields)?]);
        self.add_call(attributes, convention(conv), None, 0, fields)?;
        self.end_with_invoke(targets)
    }

    pub(super) fn operand_bundle(&mut self, fields: &mut Fields) -> Result<()> {
        let tag = fields.next()?;
        if lookup(&self.reader.bundle_tags, tag, "operand bundle")? != "convergencectrl" {
            self.bundle = Some(tag);
        }
        Ok(())
    }

    fn callee_name(&self, callee: Value) -> &str {
        match self.definition(callee).map(|inst| inst.op) {
            Some(Op::Global(id)) => &self.reader.module[id].name,
            _ => "",
        }
    }

    /// `fields` holds the function type, the callee and the arguments.
    fn add_call(
        &mut self,
        attributes: u64,
        conv: CallConv,
        tail: Option<TailKind>,
        flags: u64,
        fields: &mut Fields,
    ) -> Result<()> {
        let signature_id = fields.next()?;
        let (signature, (callee, _)) = (self.reader.types.get(signature_id)?, self.typed_value(fields)?);
        let Some((result, params, _)) = self.reader.module.types.signature(signature) else {
            return Err(damaged("a call does not have a function type"));
        };
        if let Some(tag) = self.bundle.take().filter(|_| self.callee_name(callee) != "llvm.assume") {
            bail!("the operand bundle `{}` is not supported", self.reader.bundle_tags[tag as usize]);
        }
        let (param_count, takes_metadata) = (params.len(), params.contains(&Type::METADATA));
        if takes_metadata && result == Type::VOID && self.callee_name(callee).starts_with("llvm.dbg.") {
            self.drop_instruction();
            return Ok(());
        }
        self.buffers.operands.push(callee);
        for index in 0..param_count {
            let argument = if takes_metadata { self.argument(signature, index, fields)? } else { self.value(fields)? };
            self.buffers.operands.push(argument);
        }
        while !fields.is_empty() {
            let (argument, _) = self.typed_value(fields)?;
            self.buffers.operands.push(argument);
        }
        let mut attributes = self.reader.attribute_list(attributes, signature_id)?;
        if let Some(Op::Asm(asm)) = self.definition(callee).map(|inst| inst.op) {
            attributes = self.reader.with_element_types(attributes, signature_id, asm)?;
        }
        let op = Op::Call(Call { signature, attributes, conv, tail });
        self.add_gathered(op, result, operations::flags(op, flags))
    }

    /// An argument that may be metadata, whose field counts back from the same number as a value's.
    fn argument(&mut self, signature: Type, index: usize, fields: &mut Fields) -> Result<Value> {
        if self.reader.module.types.signature(signature).is_some_and(|(_, params, _)| params[index] != Type::METADATA) {
            return self.value(fields);
        }
        let node = self.reader.metadata_node(self.number(fields.next()?).into())?;
        Ok(self.function.leaf(Op::Metadata(node), Type::METADATA))
    }
}
