//! Calls against their signatures, and the attributes of calls and functions.

use warpwave_ir::{Align, Attribute, AttributeKind, AttributeSet, Attributes, Call, Error, Op, Result, Type};

use crate::{Form, Operand, Rules};

impl Rules<'_> {
    pub fn signature(&self, ty: Type) -> Result<(Type, &[Type], bool)> {
        self.types.signature(ty).ok_or_else(|| Error::new(format!("{} is not a function type", self.show(ty))))
    }

    /// As in LLVM, the signature need not be the callee's own, unless that is an intrinsic.
    pub fn call(&self, call: Call, ty: Type, operands: &[Operand]) -> Result<()> {
        let (result, params, variadic) = self.signature(call.signature)?;
        require!(operands.first().is_some_and(|callee| callee.ty.is_pointer()), "a callee must be a pointer");
        let (callee, arguments) = (operands[0].op, &operands[1..]);
        let symbol = if let Op::Global(id) = callee { Some(&self.module[id]) } else { None };
        if let Some(global) = symbol.filter(|global| global.is_intrinsic()) {
            self.same_type("a call of an intrinsic", call.signature, global.value_type)?;
            if let Some(intrinsic) = global.function().and_then(|info| info.intrinsic) {
                require!(self.form == Form::Source, "a call of `{}` is left", intrinsic.name());
                self.intrinsic(intrinsic, ty, arguments)?;
            }
        } else {
            let is_special = |ty| matches!(ty, Type::METADATA | Type::TOKEN);
            let special = is_special(ty) || arguments.iter().any(|argument| is_special(argument.ty));
            require!(!special, "only an intrinsic can take or give metadata or a token");
        }
        if self.form == Form::Legal {
            return Ok(());
        }
        let count_fits = arguments.len() == params.len() || variadic && arguments.len() > params.len();
        require!(count_fits, "a call has {} arguments for {} parameters", arguments.len(), params.len());
        arguments
            .iter()
            .zip(params)
            .try_for_each(|(argument, &param)| self.same_type("an argument", argument.ty, param))?;
        self.same_type("the result of a call", ty, result)?;
        self.attributes(call.attributes, result, arguments.iter().map(|argument| argument.ty))
    }

    pub fn attributes(&self, id: Attributes, result: Type, params: impl Iterator<Item = Type>) -> Result<()> {
        let list = &self.module[id];
        self.attribute_set(&list.result, result)?;
        list.params.iter().zip(params).try_for_each(|(set, ty)| self.attribute_set(set, ty))
    }

    fn attribute_set(&self, set: &AttributeSet, ty: Type) -> Result<()> {
        for attribute in &set.0 {
            match *attribute {
                Attribute::Typed(kind, content) => {
                    require!(ty.is_pointer(), "`{}` needs a pointer, not {}", kind.keyword(), self.show(ty));
                    if kind != AttributeKind::ElementType {
                        self.sized(content)?;
                        require!(self.types.size(content) >> 32 == 0, "a `{}` argument is too large", kind.keyword());
                    }
                }
                Attribute::Number(kind @ (AttributeKind::Align | AttributeKind::AlignStack), bytes) => {
                    require!(Align::from_bytes(bytes).is_some(), "`{}` of {bytes} is not an alignment", kind.keyword());
                }
                Attribute::Plain(AttributeKind::SignExt) => {
                    require!(!set.has(AttributeKind::ZeroExt), "`signext` and `zeroext` exclude each other");
                }
                Attribute::Range { ty: range, .. } => self.same_type("a range", range.element(), ty.element())?,
                _ => {}
            }
        }
        Ok(())
    }
}
