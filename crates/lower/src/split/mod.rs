//! The type legaliser. It needs a canonical function that `expand` has been over, and builds a new one in legal form
//! with the same blocks.
//!
//! One sweep in reverse postorder maps each old value to its parts. Aggregates only rearrange that map. An operation on
//! vectors is taken apart into scalar ones, a scalar one into operations on registers, and those that the target lacks
//! are widened or halved. Phis get their entries last.
//!
//! Every target is taken to have plain arithmetic, shifts, comparisons and selects on `i32` and `i64`, logic on `i1`, and
//! casts between integer registers, so the expansions use these without asking.

mod aggregates;
mod calls;
mod constants;
mod fat;
mod floats;
mod image;
mod integers;
mod limbs;
mod memory;
mod scalars;
mod vectors;

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warpwave_ir::{
    Cfg, Error, Flags, Function, GlobalId, Inst, Intrinsic, Module, Op, Result, Type, Types, Value, bail,
};

use self::image::Piece;
use self::scalars::is_scalar_register;
use crate::parts::{is_descriptor, is_fat};
use crate::{Builder, Part, Target, is_register, parts_of};

/// Values of the new function.
type Values = SmallVec<[Value; 4]>;

/// Where an old value's parts are in the pool.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

struct Splitter<'a> {
    b: Builder<'a>,
    old: &'a Function,
    types: &'a Types,
    target: &'a dyn Target,
    spans: Vec<Option<Span>>,
    pool: Vec<Value>,
    layouts: FxHashMap<Type, Rc<[Part]>>,
    /// The smaller pieces that an old value's parts were packed from, so that its users need not unpack them.
    origins: FxHashMap<Value, Rc<[Piece]>>,
    /// How often each old value is used. Empty until it is needed.
    use_counts: Vec<u32>,
    /// Instructions for the start of the entry block.
    prologue: Vec<Value>,
    /// The new values that stand for the result of a `freeze`.
    frozen: Vec<Value>,
    /// The parameter that points to a variadic function's further arguments.
    further_arguments: Option<Value>,
    /// The alloca that all variadic calls share.
    argument_buffer: Option<Value>,
}

/// Gives the body of function `id` in legal form.
pub fn split(module: &Module, target: &dyn Target, id: GlobalId, old: &Function) -> Result<Function> {
    let mut new = Function::with_capacity(old.value_count());
    for values in old.blocks.values() {
        new.blocks.push(Vec::with_capacity(values.len()));
    }
    let mut splitter = Splitter {
        b: Builder::new(module, &mut new),
        old,
        types: &module.types,
        target,
        spans: vec![None; old.value_count()],
        pool: Vec::with_capacity(old.value_count()),
        layouts: FxHashMap::default(),
        origins: FxHashMap::default(),
        use_counts: Vec::new(),
        prologue: Vec::new(),
        frozen: Vec::new(),
        further_arguments: None,
        argument_buffer: None,
    };
    splitter.parameters(module[id].value_type).map_err(|error| error.at_origin(module[id].origin))?;
    splitter.sweep()?;
    Ok(new)
}

impl Splitter<'_> {
    fn sweep(&mut self) -> Result<()> {
        let (old, cfg) = (self.old, Cfg::new(self.old));
        for &block in cfg.order() {
            self.b.switch_to(block);
            for &value in &old.blocks[block] {
                self.b.site = old[value].site;
                self.instruction(value)
                    .and_then(|()| self.check_growth())
                    .map_err(|error| error.at(old[value].site))?;
            }
        }
        for &phi in cfg.order().iter().flat_map(|&block| old.phis(block)) {
            self.complete_phi(phi, &cfg).map_err(|error| error.at(old[phi].site))?;
        }
        self.b.function.blocks[Function::ENTRY].splice(0..0, self.prologue.drain(..));
        self.settle_frozen();
        Ok(())
    }

    fn instruction(&mut self, value: Value) -> Result<()> {
        let (inst, operands) = (&self.old[value], self.old.operands(value));
        let parts = match inst.op {
            Op::Jump(_) | Op::Branch(_) | Op::Return | Op::Unreachable | Op::Fence(..) => {
                let operands = self.flatten(operands)?;
                self.copy(*inst, &operands);
                return Ok(());
            }
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::PtrAdd | Op::AddrSpaceCast
                if is_descriptor(self.old.ty(operands[0]).element())
                    && !(inst.op == Op::AddrSpaceCast && is_fat(self.types, inst.ty.element()))
                    || inst.op == Op::AddrSpaceCast && is_descriptor(inst.ty.element()) =>
            {
                let pointer = Some(inst.ty.element()).filter(|&ty| inst.op == Op::AddrSpaceCast && is_descriptor(ty));
                let space = pointer.unwrap_or(self.old.ty(operands[0])).space();
                bail!("`{}` cannot use a pointer of address space {space} as an address", inst.op.keyword())
            }
            Op::Phi(_) if is_register(self.types, inst.ty) => Values::from_elem(self.b.phi(inst.ty), 1),
            Op::Phi(_) => self.layout(inst.ty)?.iter().map(|part| self.b.phi(part.ty)).collect(),
            Op::Freeze => self.freeze(operands[0])?,
            Op::Select if !is_scalar_register(self.types, inst.ty) && !self.old.ty(operands[0]).is_vector() => {
                self.select_whole(inst, operands)?
            }
            Op::Bitcast => return self.bitcast(value, operands[0]),
            Op::ExtractValue => return self.extract_value(value, operands),
            Op::InsertValue => return self.insert_value(value, operands),
            Op::ExtractElement => self.extract_element(operands[0], operands[1])?,
            Op::InsertElement => return self.insert_element(value, operands),
            Op::ShuffleVector => return self.shuffle(value, operands),
            Op::BuildVector => return self.build_vector(value, operands),
            Op::Alloca(..) => self.alloca(inst, operands[0])?,
            Op::Load(access) => return self.load(value, access),
            Op::Store(access) => return self.store(value, access),
            Op::AtomicRmw(..) | Op::CmpXchg(..) => self.read_modify_write(inst, operands)?,
            Op::Call(call) => self.call(inst, call, operands)?,
            Op::VaArg => return self.next_argument(value, operands[0]),
            Op::Intrinsic(kind @ (Intrinsic::VaStart | Intrinsic::VaCopy | Intrinsic::VaEnd)) => {
                return self.update_argument_list(kind, operands);
            }
            Op::Switch(_) => {
                let (targets, operands) =
                    (self.b.function.add_block_list(self.old.blocks_of(value)), self.flatten(operands)?);
                self.copy(inst.with_op(Op::Switch(targets)), &operands);
                return Ok(());
            }
            Op::Transfer { .. } | Op::Gep(_) | Op::Invoked(_) | Op::LandingPad { .. } | Op::Resume => {
                bail!("`{}` has no legal form", inst.op.keyword())
            }
            _ if inst.ty.is_vector() => return self.lanewise(value),
            _ => self.scalar_instruction(inst, operands)?,
        };
        self.define(value, &parts);
        Ok(())
    }

    /// Appends an instruction that is legal as it stands, without looking for a simpler form.
    #[inline]
    fn copy(&mut self, inst: Inst, operands: &[Value]) -> Value {
        self.b.function.append(self.b.block(), inst, operands)
    }

    fn complete_phi(&mut self, phi: Value, cfg: &Cfg) -> Result<()> {
        let mut sources = SmallVec::<[_; 4]>::new();
        for (from, value) in self.old.incoming(phi).filter(|entry| cfg.reaches(entry.0)) {
            sources.push((from, self.span(value)?.start as usize));
        }
        let span = self.span(phi)?;
        if sources.len() * span.len as usize > crate::growth::FUNCTION_EXCESS {
            bail!("a phi of type {} has too many entries", self.types.display(self.old.ty(phi)));
        }
        for (index, slot) in span.range().enumerate() {
            let incoming: SmallVec<[_; 4]> =
                sources.iter().map(|&(from, start)| (from, self.pool[start + index])).collect();
            self.b.function.set_incoming(self.pool[slot], &incoming);
        }
        Ok(())
    }

    fn freeze(&mut self, operand: Value) -> Result<Values> {
        let parts: Values = self.parts(operand)?.into_iter().map(|part| self.zero_if_undefined(part)).collect();
        self.frozen.extend_from_slice(&parts);
        Ok(parts)
    }

    /// Makes every `undef` that a frozen value is computed from zero, and drops the flags that could make it poison, so
    /// that all its users see the same bits.
    fn settle_frozen(&mut self) {
        let mut seen = vec![false; if self.frozen.is_empty() { 0 } else { self.b.function.value_count() }];
        while let Some(value) = self.frozen.pop() {
            let op = self.b.function.op(value);
            if op.is_leaf() || matches!(op, Op::Load(_)) || std::mem::replace(&mut seen[value.index()], true) {
                continue;
            }
            self.b.function[value].flags -= Flags::NUW | Flags::NSW | Flags::EXACT | Flags::DISJOINT | Flags::NNEG;
            for index in 0..self.b.function.operands(value).len() {
                let operand = self.zero_if_undefined(self.b.function.operand(value, index));
                self.b.function.operands_mut(value)[index] = operand;
                self.frozen.push(operand);
            }
        }
    }

    fn is_undefined(&self, value: Value) -> bool {
        matches!(self.b.function.op(value), Op::Undef | Op::Poison)
    }

    fn zero_if_undefined(&mut self, value: Value) -> Value {
        if self.is_undefined(value) { self.b.constant_like(value, 0) } else { value }
    }

    #[inline]
    fn check_growth(&self) -> Result<()> {
        // An entry of the pool takes about an eighth of a value's memory.
        crate::growth::check_growth(self.spans.len(), self.b.function.value_count() + self.pool.len() / 8)
    }

    #[inline]
    fn define(&mut self, old: Value, parts: &[Value]) -> Span {
        let span = Span { start: self.pool.len() as u32, len: parts.len() as u32 };
        self.pool.extend(parts.iter().copied());
        self.spans[old.index()] = Some(span);
        span
    }

    #[inline]
    fn span(&mut self, old: Value) -> Result<Span> {
        self.spans[old.index()].map_or_else(|| self.define_leaf(old), Ok)
    }

    fn parts(&mut self, old: Value) -> Result<Values> {
        let span = self.span(old)?;
        Ok(Values::from_slice(&self.pool[span.range()]))
    }

    /// The lowest part of a scalar.
    #[inline]
    fn first_part(&mut self, old: Value) -> Result<Value> {
        let span = self.span(old)?;
        self.pool[span.range()].first().copied().ok_or_else(|| Error::new("an operand has no value"))
    }

    /// The parts of each value in turn.
    fn flatten(&mut self, old: &[Value]) -> Result<Values> {
        let mut parts = Values::new();
        for &value in old {
            let span = self.span(value)?;
            parts.extend(self.pool[span.range()].iter().copied());
        }
        Ok(parts)
    }

    fn layout(&mut self, ty: Type) -> Result<Rc<[Part]>> {
        if let Some(known) = self.layouts.get(&ty) {
            return Ok(known.clone());
        }
        let mut parts = Vec::new();
        parts_of(self.types, ty, &mut parts)?;
        if let Some(part) = parts.iter().find(|part| part.ty.is_pointer() && !matches!(part.bits, 32 | 64)) {
            bail!("pointers of {} bits are not supported", part.bits);
        }
        Ok(self.layouts.entry(ty).or_insert(parts.into()).clone())
    }

    /// Appends an instruction that gives the parts of a value of its old type.
    fn emit_for_parts(&mut self, inst: Inst, operands: &[Value], ty: Type) -> Result<Values> {
        let value = if ty == Type::VOID || is_register(self.types, ty) {
            self.copy(inst.with_type(ty), operands)
        } else {
            let results: SmallVec<[Type; 8]> = self.layout(ty)?.iter().map(|part| part.ty).collect();
            self.b.emit_parts(self.without_range(inst), operands, &results)
        };
        Ok(self.b.function.parts(value).collect())
    }

    /// For an instruction whose type changes, since a `range` speaks of the old one.
    fn without_range(&self, mut inst: Inst) -> Inst {
        if self.b.module.metadata.attachment(inst.metadata, "range").is_some() {
            inst.metadata = Default::default();
        }
        inst
    }

    #[cold]
    fn unsupported(&self, op: Op, result: Type, operand: Type) -> Error {
        let (name, result, operand) = (op.keyword(), self.types.display(result), self.types.display(operand));
        Error::new(match (result.as_str(), operand.as_str()) {
            ("void", "void") => format!("the target does not support `{name}`"),
            (ty, "void") | ("void", ty) => format!("the target does not support `{name}` of type {ty}"),
            _ if result == operand => format!("the target does not support `{name}` of type {result}"),
            _ => format!("the target does not support `{name}` from {operand} to {result}"),
        })
    }
}
