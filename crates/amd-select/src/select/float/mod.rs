//! Floating-point arithmetic, comparisons and conversions, and the operations that `lower_late` has named by opcode.
//!
//! Most values are first *planned*: given one instruction that is not appended yet. A user can then plan its operand
//! again and alter the instruction, to clamp its result or to put it in the high half of a register.

mod arithmetic;
mod convert;
mod extremes;
mod legality;
pub(crate) mod opcodes;
mod packing;
mod pairs;
mod sign;
mod source;
mod uniform;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;
use warpwave_amd_isa::{Format, Implicit, Kind, Opcode, Options, Type as Place};
use warpwave_amd_mir::{Extra, Inst, Operand};
use warpwave_ir::{FloatPredicate, Intrinsic, Op, Result, Type, Value, bail};

pub(crate) use self::legality::action;
use self::opcodes::{CEIL, CLASS, FLOOR, Family, MUL, RINT, TRUNC, comparison};
pub(crate) use self::packing::pack_floats;
use self::source::Source;
pub(super) use self::uniform::scalar_opcode;
use super::Selector;

#[derive(Default)]
pub(super) struct State {
    /// The minima and maxima that do an operand's work too.
    nested: EntitySet<Value>,
}

/// The bits of 1.0 in each element of a type.
fn one(ty: Type) -> u64 {
    match ty.element() {
        Type::F16 => 0x3c00,
        Type::F32 => 1f32.to_bits().into(),
        _ => 1f64.to_bits(),
    }
}

impl Selector<'_> {
    pub(super) fn float(&mut self, value: Value) -> Result<()> {
        let function = self.function;
        let words = match (function.op(value), function.operands(value)) {
            (Op::Machine(index), _) => return self.machine_operation(value, index),
            (Op::FCmp(predicate @ (FloatPredicate::False | FloatPredicate::True)), _) => {
                self.bind(value, if predicate == FloatPredicate::True { Operand::ONES } else { Operand::ZERO });
                return Ok(());
            }
            (Op::FNeg | Op::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign), _) => self.change_sign(value)?,
            (Op::Intrinsic(Intrinsic::ArithmeticFence), &[fenced]) => self.words(fenced)?,
            (Op::BuildVector, &[low, high]) => [self.build_pair(value, low, high)?, Operand::None],
            (Op::ExtractElement, &[pair, lane]) => [self.extract_half(pair, lane)?, Operand::None],
            (Op::FpExt, &[short]) if function.ty(short) == Type::BF16 => [self.extend_bfloat(short)?, Operand::None],
            _ if self.banks.is_scalar(value)
                && let Some(opcode) = scalar_opcode(function, value) =>
            {
                let result = self.scalar_float(value, opcode)?;
                self.bind(value, result);
                return Ok(());
            }
            _ => {
                let Some(inst) = self.plan(value)? else { return self.unsupported_float(value) };
                let [result, _] = self.emit_inst(inst);
                self.bind(value, result);
                return Ok(());
            }
        };
        self.bind_words(value, words);
        Ok(())
    }

    fn unsupported_float<T>(&self, value: Value) -> Result<T> {
        let (name, ty) = (self.function.op(value).keyword(), self.module.types.display(self.function.ty(value)));
        bail!("`{name}` giving {ty} is not supported on this processor")
    }

    /// The one instruction that computes a value, if there is one.
    fn plan(&mut self, value: Value) -> Result<Option<Inst>> {
        use Intrinsic::*;
        match self.function.op(value) {
            Op::FAdd | Op::FSub | Op::FMul | Op::Intrinsic(Fma | FMulAdd) => self.plan_arithmetic(value, false),
            Op::FpExt | Op::FpTrunc | Op::FpToUi | Op::UiToFp | Op::Intrinsic(FpToUiSat) => {
                self.plan_conversion(value, false)
            }
            Op::FpToSi | Op::SiToFp | Op::Intrinsic(FpToSiSat) => self.plan_conversion(value, true),
            Op::Intrinsic(MinNum | MaxNum) => self.plan_extreme(value),
            Op::Intrinsic(Floor) => self.plan_plain(FLOOR, value),
            Op::Intrinsic(Ceil) => self.plan_plain(CEIL, value),
            Op::Intrinsic(Trunc) => self.plan_plain(TRUNC, value),
            Op::Intrinsic(Rint | NearbyInt | RoundEven) => self.plan_plain(RINT, value),
            Op::FCmp(predicate) => {
                let operands = self.function.operands(value);
                self.plan_with(comparison(predicate, self.function.ty(operands[0])), operands)
            }
            Op::Intrinsic(IsFpClass) => self.plan_plain(CLASS, value),
            Op::Intrinsic(Canonicalize) => self.plan_unchanged(self.function.operand(value, 0)),
            Op::Machine(index) => self.plan_machine(value, index).map(Some),
            _ => Ok(None),
        }
    }

    /// An instruction that takes the operands as they come.
    fn plan_plain(&mut self, family: Family, value: Value) -> Result<Option<Inst>> {
        let operands = self.function.operands(value);
        self.plan_with(family.of(self.function.ty(operands[0])), operands)
    }

    fn plan_with(&mut self, opcode: Option<Opcode>, operands: &[Value]) -> Result<Option<Inst>> {
        let Some(opcode) = opcode else { return Ok(None) };
        let mut sources = [Source::default(); 3];
        for (source, &operand) in sources.iter_mut().zip(operands) {
            *source = self.source(operand)?;
        }
        Ok(Some(self.build(opcode, &sources[..operands.len().min(3)])))
    }

    /// Passes a value through the float unit. Unlike a maximum, a product quiets NaNs in every mode.
    fn plan_unchanged(&mut self, value: Value) -> Result<Option<Inst>> {
        let ty = self.function.ty(value);
        let sources = [Source::constant(one(ty), ty), self.source(value)?];
        Ok(MUL.of(ty).map(|opcode| self.build(opcode, &sources)))
    }

    /// An [`Op::Machine`] has a result for each destination, or for the first alone.
    fn machine_operation(&mut self, value: Value, index: u16) -> Result<()> {
        let inst = self.plan_machine(value, index)?;
        let results = self.emit_inst(inst);
        for (part, result) in self.function.parts(value).zip(results) {
            self.bind(part, result);
        }
        Ok(())
    }

    /// An operand after the row's sources is what the destination holds beforehand, or `vcc`, whichever is read.
    fn plan_machine(&mut self, value: Value, index: u16) -> Result<Inst> {
        let Some(opcode) = Opcode::from_index(index) else { return self.unsupported_float(value) };
        let (row, operands) = (opcode.row(), self.function.operands(value));
        let Some(placement) = row.placement(self.target.isa.processor) else {
            bail!("{} has no `{}`", self.target.isa.processor.name, row.name)
        };
        let (listed, further) = operands.split_at(operands.len().min(row.source_mask().count_ones() as usize));
        let mut sources = SmallVec::<[Source; 4]>::new();
        for (&operand, place) in listed.iter().zip(row.src) {
            let has_modifiers = placement.options.contains(Options::NEG)
                && match (place, self.function.ty(operand)) {
                    (Place::F16, Type::F16) | (Place::F32, Type::F32) | (Place::F64, Type::F64) => {
                        placement.format != Format::Vop3p
                    }
                    (Place::PkF16, Type::F16X2) => placement.options.contains(Options::PACKED) && row.kind != Kind::Dot,
                    _ => false,
                };
            let modified = if has_modifiers { Some(self.source(operand)?) } else { None };
            // A second destination is encoded in the place of `abs`.
            sources.push(match modified.filter(|source| !source.abs || row.dst[1] == Place::None) {
                Some(source) => source,
                None => Source::plain(self.operand(operand)?),
            });
        }
        let mut inst = self.build(opcode, &sources);
        let further = further.first().map_or(Ok(Operand::Undef), |&operand| self.operand(operand))?;
        if row.implicit.contains(Implicit::READS_DST) {
            inst.tied = further;
        } else if row.implicit.contains(Implicit::READS_VCC) {
            let vcc = self.out.new_pinned(self.target.vcc());
            self.push(Inst::copy(vcc, further));
            inst.extra = Some(Box::new(Extra { operands: vec![vcc.into()], ..Extra::default() }));
        }
        Ok(inst)
    }
}
