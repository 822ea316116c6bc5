//! What each of the three forms leaves out. See `docs/architecture.md`.

use warpwave_ir::{Access, ConstId, ConstantKind, Function, Intrinsic, Op, Ordering, Result, Type, TypeKind, Value};

use crate::{Form, Operand, Rules};

fn is_register(ty: Type) -> bool {
    use Type as T;
    ty.is_pointer()
        || matches!(ty, T::I1 | T::I16 | T::I32 | T::I64 | T::F16 | T::BF16 | T::F32 | T::F64 | T::F16X2 | T::BF16X2)
}

/// Whether canonical form has an intrinsic as an [`Op::Intrinsic`].
fn is_operation(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    let is_hint = (Assume..=ConvergenceLoop).contains(&intrinsic) && !matches!(intrinsic, LifetimeStart | LifetimeEnd);
    !is_hint && !(Memcpy..=MemsetInline).contains(&intrinsic)
}

impl Form {
    #[inline]
    fn has(self, op: Op) -> bool {
        use Op::*;
        match op {
            Gep(_) | LandingPad { .. } | Invoked(_) | Resume => self == Self::Source,
            Alloca(content, _) => self == Self::Source || content == Type::I8,
            PtrAdd | BuildVector => self != Self::Source,
            Intrinsic(intrinsic) => self != Self::Source && is_operation(intrinsic),
            Transfer { .. } => self == Self::Canonical,
            Machine(_) => self != Self::Source,
            Freeze | VaArg | ExtractValue | InsertValue | InsertElement | ShuffleVector => self != Self::Legal,
            Load(access) | Store(access) | AtomicRmw(_, access) | CmpXchg(access, _) => {
                self == Self::Legal || access.narrow.is_none()
            }
            _ => true,
        }
    }
}

impl Rules<'_> {
    #[inline]
    pub fn form_has(&self, op: Op, ty: Type) -> Result<()> {
        let allowed = self.form.has(op) && (ty.kind() != TypeKind::Tuple || self.form == Form::Legal);
        require!(allowed, "{} form has no such `{}`", format!("{:?}", self.form).to_lowercase(), op.keyword());
        Ok(())
    }

    /// What canonical or legal form demands of an instruction's operands and results.
    pub fn lowered_operands(&self, function: &Function, value: Value, operands: &[Operand]) -> Result<()> {
        if self.form == Form::Legal {
            return self.legal(function, value, operands);
        }
        operands.iter().try_for_each(|operand| self.canonical_operand(operand))
    }

    fn canonical_operand(&self, operand: &Operand) -> Result<()> {
        let Op::Constant(id) = operand.op else { return Ok(()) };
        require!(!operand.ty.is_vector() && !self.holds_expression(id), "canonical form has no such constant");
        Ok(())
    }

    fn holds_expression(&self, id: ConstId) -> bool {
        let kind = &self.module[id].kind;
        matches!(kind, ConstantKind::Expr { .. }) || kind.operands().iter().any(|&member| self.holds_expression(member))
    }

    fn legal(&self, function: &Function, value: Value, operands: &[Operand]) -> Result<()> {
        let op = function.op(value);
        let results: Vec<_> = function.parts(value).map(|part| function.ty(part)).collect();
        let inputs: Vec<_> = operands.iter().map(|operand| operand.ty).collect();
        for &ty in results.iter().chain(&inputs) {
            let special = matches!(op, Op::Call(_)) && matches!(ty, Type::METADATA | Type::TOKEN);
            require!(
                is_register(ty) || special,
                "`{}` has the type {}, which is no register's",
                op.keyword(),
                self.show(ty)
            );
        }
        require!(
            !operands.iter().any(|operand| matches!(operand.op, Op::Constant(_))),
            "legal form has no such constant"
        );
        match op {
            Op::Load(access) => self.legal_access(access, &results),
            Op::Store(access) => self.legal_access(access, inputs.get(1..).unwrap_or_default()),
            Op::ExtractElement => {
                require!(operands.last().and_then(Operand::bits).is_some(), "legal form takes only constant lanes");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn legal_access(&self, access: Access, values: &[Type]) -> Result<()> {
        require!(matches!(values.len(), 1 | 2 | 4 | 8), "an access moves {} values", values.len());
        let bits = |&ty: &Type| access.narrow.map_or(self.types.bits(ty), |narrow| narrow.bits());
        let fits = |ty: &Type| {
            *ty != Type::I1
                && bits(ty) == bits(&values[0])
                && (access.narrow.is_none() || ty.width() >= bits(ty) && ty.is_int())
        };
        require!(values.iter().all(fits), "an access cannot move {values:?}");
        let size = u64::from(bits(&values[0]) / 8) * values.len() as u64;
        let aligned = access.align.bytes() >= size || access.ordering != Ordering::NotAtomic;
        require!(aligned, "an access of {size} bytes is aligned to only {}", access.align.bytes());
        Ok(())
    }
}
