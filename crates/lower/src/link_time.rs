//! Evaluates constants to what a linker can compute: a number, or a symbol's address plus a number.

use warpwave_ir::{Compound, ConstId, ConstantKind, GlobalId, GlobalKind, Module, Op, Result, Type, bail};

/// How many constants one evaluation may visit. It bounds the recursion, and ends cycles of aliases.
const BUDGET: u32 = 256;
const GENERIC: u32 = 0;

/// The value of the null pointer in each address space.
pub type NullOf = fn(u32) -> i64;

#[derive(Clone, Copy, Debug, Default)]
pub struct LinkTimeValue {
    /// Never an alias.
    pub symbol: Option<GlobalId>,
    /// The address is the variable's generic one, and not that in its own address space.
    pub generic: bool,
    pub offset: i64,
}

impl LinkTimeValue {
    pub fn of_constant(module: &Module, id: ConstId, null: NullOf) -> Result<Self> {
        Evaluator { module, null, budget: BUDGET }.constant(id)
    }

    pub fn of_symbol(module: &Module, id: GlobalId) -> Result<Self> {
        Evaluator { module, null: |_| 0, budget: BUDGET }.symbol(id)
    }

    /// The function that `id` stands for, if it is an alias of one.
    pub fn aliased_function(module: &Module, id: GlobalId) -> Option<GlobalId> {
        let GlobalKind::Alias(_) = module[id].kind else { return None };
        let value = Self::of_symbol(module, id).ok()?;
        value.symbol.filter(|&target| value.offset == 0 && module[target].function().is_some())
    }

    fn number(offset: i64) -> Self {
        Self { offset, ..Self::default() }
    }

    fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

struct Evaluator<'a> {
    module: &'a Module,
    null: NullOf,
    budget: u32,
}

impl Evaluator<'_> {
    fn symbol(&mut self, id: GlobalId) -> Result<LinkTimeValue> {
        let global = &self.module[id];
        match global.kind {
            GlobalKind::Alias(aliasee) => self.constant(aliasee),
            _ => {
                let generic = global.variable().is_some() && global.space == GENERIC;
                Ok(LinkTimeValue { symbol: Some(id), generic, offset: 0 })
            }
        }
    }

    /// Numbers are sign-extended from their type.
    fn constant(&mut self, id: ConstId) -> Result<LinkTimeValue> {
        let Some(budget) = self.budget.checked_sub(1) else { bail!("a constant expression is too large") };
        self.budget = budget;
        let constant = &self.module[id];
        let bits = self.module.types.bits(constant.ty);
        if !constant.ty.is_scalar() || bits > 64 {
            bail!(
                "an initial value cannot hold a constant expression of type {}",
                self.module.types.display(constant.ty)
            );
        }
        let value = match &constant.kind {
            ConstantKind::Bits(number) => LinkTimeValue::number(*number as i64),
            ConstantKind::Global(symbol) => self.symbol(*symbol)?,
            ConstantKind::Expr { op, operands, .. } => self.expression(*op, constant.ty, operands)?,
            _ => LinkTimeValue::number(0),
        };
        Ok(LinkTimeValue { offset: value.offset << (64 - bits) >> (64 - bits), ..value })
    }

    fn expression(&mut self, op: Op, ty: Type, operands: &[ConstId]) -> Result<LinkTimeValue> {
        let first = self.constant(operands[0])?;
        let first_bits = self.module.types.bits(self.module[operands[0]].ty);
        let widens = self.module.types.bits(ty) > first_bits;
        let is_variable = first.symbol.is_some_and(|id| self.module[id].variable().is_some());
        let own_null = if op == Op::AddrSpaceCast { (self.null)(self.module[operands[0]].ty.space()) } else { 0 };
        Ok(match (op, first.symbol) {
            (Op::Gep(indexed), _) => first.plus(self.index(indexed, &operands[1..])?),
            (Op::AddrSpaceCast, None) if first.offset == own_null => LinkTimeValue::number((self.null)(ty.space())),
            // A space with a null of its own is a window, whose place is known only at run time.
            (Op::AddrSpaceCast, _) if own_null == 0 => {
                LinkTimeValue { generic: is_variable && ty.space() == GENERIC, ..first }
            }
            (Op::ZExt | Op::PtrToInt | Op::IntToPtr, None) if widens => {
                LinkTimeValue::number(first.offset & ((1u64 << first_bits) - 1) as i64)
            }
            (Op::SExt, None) => first,
            (Op::Bitcast | Op::Trunc | Op::PtrToInt | Op::IntToPtr, _) if !widens => first,
            (Op::PtrToInt, Some(_)) if first.offset >= 0 => first,
            _ if op.is_int_binary() => binary(op, first, self.constant(operands[1])?)?,
            _ => bail!("a linker cannot compute this `{}` in an initial value", op.keyword()),
        })
    }

    fn index(&mut self, mut ty: Type, indices: &[ConstId]) -> Result<i64> {
        let types = &self.module.types;
        let mut offset = 0i64;
        for (position, &index) in indices.iter().enumerate() {
            let LinkTimeValue { symbol: None, offset: index, .. } = self.constant(index)? else {
                bail!("a linker cannot index by an address in an initial value");
            };
            let stride = |element| (element, types.size(element).wrapping_mul(index as u64));
            let (member, step) = match types.compound(ty) {
                _ if position == 0 => stride(ty),
                Some(Compound::Array { element, .. }) => stride(*element),
                _ => types.member(ty, index as u64).unwrap_or_else(|| stride(ty.element())),
            };
            (ty, offset) = (member, offset.wrapping_add(step as i64));
        }
        Ok(offset)
    }
}

fn binary(op: Op, left: LinkTimeValue, right: LinkTimeValue) -> Result<LinkTimeValue> {
    let same_base = (left.symbol, left.generic) == (right.symbol, right.generic);
    Ok(match (op, left.symbol, right.symbol) {
        (Op::Add, _, None) => left.plus(right.offset),
        (Op::Add, None, _) => right.plus(left.offset),
        (Op::Sub, _, None) => left.plus(right.offset.wrapping_neg()),
        (Op::Sub, ..) if same_base => LinkTimeValue::number(left.offset.wrapping_sub(right.offset)),
        (Op::Mul, None, None) => LinkTimeValue::number(left.offset.wrapping_mul(right.offset)),
        (Op::Xor, None, None) => LinkTimeValue::number(left.offset ^ right.offset),
        _ => bail!("a linker cannot compute this `{}` in an initial value", op.keyword()),
    })
}
