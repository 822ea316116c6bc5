//! Inline assembly, as far as it is the same for every target: its text and constraints, which are read once for the
//! whole module, and which parts of a call in legal form belong to which operand.

mod constraints;
mod template;

use std::ops::Range;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{AsmId, AttributeKind, Call, Compound, Function, InlineAsm, Module, Op, Result, Type, Value, bail};

pub use self::constraints::Constraint;
pub use self::template::{Fragment, Modifier};
use crate::{Part, is_register, parts_of};

pub struct Dialect {
    /// What starts a comment, and the name of a label that is private to the module.
    pub comment: &'static str,
    pub private: &'static str,
    /// Fails for a constraint that the target does not have.
    pub check: fn(&Constraint) -> Result<()>,
}

pub struct Assembly<'a> {
    pub source: &'a InlineAsm,
    pub constraints: Vec<Constraint<'a>>,
    pub fragments: Vec<Fragment<'a>>,
}

impl<'a> Assembly<'a> {
    /// The names of what it overwrites, such as `memory`.
    pub fn clobbers(&self) -> impl Iterator<Item = &'a str> {
        clobbers(self.source)
    }
}

fn clobbers(source: &InlineAsm) -> impl Iterator<Item = &str> {
    source.constraints.split(',').filter_map(|code| code.strip_prefix("~{")?.strip_suffix('}'))
}

/// The inline assembly of a module. A failure is kept until a call needs it.
pub struct Assemblies<'a>(Vec<Result<Assembly<'a>>>);

impl<'a> Assemblies<'a> {
    pub fn new(module: &'a Module, dialect: &Dialect) -> Self {
        let parse = |source: &'a InlineAsm| {
            let constraints = constraints::parse(&source.constraints, dialect)?;
            Ok(Assembly { source, fragments: template::parse(source, constraints.len(), dialect)?, constraints })
        };
        Self(module.inline_asm.values().map(parse).collect())
    }

    pub fn has_tied_operands(&self, id: AsmId) -> bool {
        let ties = |assembly: &Assembly| assembly.constraints.iter().rev().any(|operand| operand.tied_to.is_some());
        self.0[id.index()].as_ref().is_ok_and(ties)
    }

    pub fn of_call(&self, module: &Module, function: &Function, call: Value) -> Result<(&Assembly<'a>, Operands)> {
        let callee = function.operands(call).first().map(|&callee| function.op(callee));
        let (Op::Call(site), Some(Op::Asm(id))) = (function.op(call), callee) else {
            bail!("`{}` is not inline assembly", function.op(call).keyword());
        };
        let assembly = self.0[id.index()].as_ref().map_err(Clone::clone)?;
        Ok((assembly, Operands::of(module, function, call, site, &assembly.constraints)?))
    }
}

/// A part of an operand, and the value that holds it.
pub type Held = (Part, Value);

struct Slot {
    ty: Type,
    /// Its place in [`Operands::parts`].
    parts: Range<usize>,
}

/// The operands of one call, in the order of their constraints.
#[derive(Default)]
pub struct Operands {
    slots: SmallVec<[Slot; 16]>,
    parts: SmallVec<[Held; 16]>,
}

impl Operands {
    /// The type of an operand's value; for an indirect one, of the value in memory.
    pub fn ty(&self, index: usize) -> Type {
        self.slots[index].ty
    }

    pub fn parts(&self, index: usize) -> &[Held] {
        &self.parts[self.slots[index].parts.clone()]
    }

    /// Deals the parts of a call's results and arguments out to its constraints.
    fn of(module: &Module, function: &Function, call: Value, site: Call, constraints: &[Constraint]) -> Result<Self> {
        const MISMATCH: &str = "the constraints of inline assembly do not match its type";
        let types = &module.types;
        let Some((result, params, false)) = types.signature(site.signature) else { bail!("{MISMATCH}") };
        let result_count = constraints.iter().filter(|constraint| constraint.is_result()).count();
        let results = match types.compound(result) {
            Some(Compound::Struct { fields, .. }) if result_count != 1 => fields,
            _ if result == Type::VOID => &[][..],
            _ => std::slice::from_ref(&result),
        };
        if results.len() != result_count || params.len() != constraints.len() - result_count {
            bail!("{MISMATCH}, {}", types.display(site.signature));
        }

        let (mut result_parts, mut argument_parts) =
            (function.parts(call), function.operands(call)[1..].iter().copied());
        let (mut operands, mut parts, mut param) = (Self::default(), Vec::new(), 0);
        for (index, constraint) in constraints.iter().enumerate() {
            let (mut ty, values): (_, &mut dyn Iterator<Item = Value>) = match constraint.is_result() {
                true => (results[index - param], &mut result_parts),
                false => (params[param], &mut argument_parts),
            };
            let start = operands.parts.len();
            if is_register(types, ty) {
                operands
                    .parts
                    .extend(values.next().map(|value| (Part { ty, bit_offset: 0, bits: types.bits(ty) }, value)));
            } else {
                parts_of(types, ty, &mut parts)?;
                operands.parts.extend(parts.drain(..).zip(values));
            }
            if constraint.is_indirect {
                if !ty.is_pointer() {
                    bail!("an indirect operand of inline assembly is not a pointer");
                }
                ty = module[site.attributes].param(param).ty(AttributeKind::ElementType).unwrap_or(Type::VOID);
            }
            param += usize::from(!constraint.is_result());
            operands.slots.push(Slot { ty, parts: start..operands.parts.len() });
        }
        Ok(operands)
    }
}
