//! Calls of generic intrinsics become operations, and hints and queries their plain values.

use warpwave_ir::{Align, Call, Flags, Function, Intrinsic, Op, Result, Type, Value};

use super::Canonicalizer;

impl Canonicalizer<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: Call, old: Value) -> Result<Option<Value>> {
        use Intrinsic::*;
        if matches!(intrinsic, Assume | NoAliasScopeDecl | Prefetch | DoNothing | SideEffect | VarAnnotation)
            || matches!(intrinsic, InvariantStart | InvariantEnd)
            || matches!(intrinsic, ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop)
        {
            return Ok(None);
        }
        let inst = self.source[old];
        let mut arguments = self.operands(&self.source.operands(old)[1..])?;
        let builder = &mut self.builder;
        let attributes = &builder.module[call.attributes];
        let align = |index: usize| attributes.param(index).align().unwrap_or(Align::ONE);
        let is_set = |value: Value| builder.function.const_bits(value) == Some(1);
        Ok(Some(match intrinsic {
            Expect | ExpectWithProbability | SsaCopy | Annotation | PtrAnnotation => arguments[0],
            LaunderInvariantGroup | StripInvariantGroup => arguments[0],
            LifetimeStart | LifetimeEnd => {
                builder.op(Op::Intrinsic(intrinsic), Type::VOID, &[object(builder.function, arguments[0])])
            }
            IsConstant => builder.boolean(builder.function.const_bits(arguments[0]).is_some()),
            ObjectSize => builder.signed(inst.ty, if is_set(arguments[1]) { 0 } else { -1 }),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                let kind = match intrinsic {
                    MemcpyInline => Memcpy,
                    MemsetInline => Memset,
                    _ => intrinsic,
                };
                let flags = if is_set(arguments[3]) { Flags::VOLATILE } else { Flags::empty() };
                let op = Op::Transfer { kind, to: align(0), from: align(1) };
                builder.emit(inst.with_op(op).with_flags(flags), &arguments[..3])
            }
            _ => {
                if let MaskedLoad | MaskedGather | MaskedStore | MaskedScatter = intrinsic {
                    let address = usize::from(matches!(intrinsic, MaskedStore | MaskedScatter));
                    arguments.push(builder.constant(Type::I64, align(address).bytes()));
                }
                builder.emit(inst.with_op(Op::Intrinsic(intrinsic)), &arguments)
            }
        }))
    }
}

/// Older IR marks the lifetime of an alloca through a cast.
fn object(function: &Function, pointer: Value) -> Value {
    if function.op(pointer) == Op::AddrSpaceCast { function.operand(pointer, 0) } else { pointer }
}
