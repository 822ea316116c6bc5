//! Calls of intrinsics, by the recipes in their table.

mod buffer;
mod control;
mod dpp;
mod geometry;
mod graphics;
mod image;
mod lanes;
mod matrix;
mod modes;
mod rdna4;

use warpwave_amd_isa::{
    Encoding, Features, Format, Implicit, Kind, Opcode, Register, Sdwa, Select, Switches, Type as Place,
};
use warpwave_amd_mir::{Bank, Extra, Inst, Memories, Operand};
use warpwave_ir::{Flags, Function, Op, Result, Type, Value};

pub(super) use self::buffer::MAX_SCALAR_OFFSET;
pub(super) use self::dpp::combine_dpp;
use super::Selector;
use crate::Unit;
use crate::flow::Uniformity;
use crate::inputs::Input;
use crate::intrinsics::{Buffer, Call, Recipe, Role};

pub(super) const M0: Register = Register { file: Bank::Scalar, first: Register::M0, dwords: 1 };
/// For how many instructions a value in `m0` is used again. The scheduler keeps them together.
const M0_REACH: usize = 64;

/// For a call of a target's intrinsic.
pub(crate) fn uniformity(unit: &Unit, function: &Function, call: Value) -> Uniformity {
    unit.intrinsics.of(function, call).map_or(Uniformity::Never, |definition| definition.row.behaviour.uniformity)
}

/// Whether a call of a target's intrinsic leaves a uniform result in scalar registers.
pub(crate) fn gives_scalar(unit: &Unit, function: &Function, call: Value) -> bool {
    unit.intrinsics.of(function, call).is_some_and(|definition| {
        definition.row.behaviour.uniformity == Uniformity::Always && definition.result.element() != Type::I1
            || matches!(definition.row.recipe, Recipe::Buffer(Buffer::ScalarLoad))
    })
}

/// The operands of such a call that must be uniform, such as a buffer's descriptor, by their index. Where one is not,
/// the call is repeated for each of its values.
pub(crate) fn scalar_operands(unit: &Unit, function: &Function, call: Value) -> impl Iterator<Item = usize> {
    let params = unit.intrinsics.of(function, call).into_iter().flat_map(|definition| &definition.params);
    let scalar = params.filter(|param| matches!(param.role, Role::Resource | Role::Sampler | Role::ScalarOffset));
    scalar.flat_map(|param| param.parts.clone())
}

impl Selector<'_> {
    pub(super) fn target_intrinsic(&mut self, value: Value) -> Result<()> {
        let call = self.unit.intrinsics.call(self.module, self.function, value)?;
        let row = call.definition.row;
        match row.recipe {
            Recipe::Plain(opcode) => {
                let inst = self.arrange(call, opcode, None)?;
                self.finish(call, inst);
            }
            Recipe::Signed(opcode) => {
                let mut inst = self.arrange(call, opcode, None)?;
                inst.modifiers.neg = 0b11;
                self.finish(call, inst);
            }
            Recipe::SwapLanes(opcode) => {
                let mut inst = self.arrange(call, opcode, None)?;
                inst.dst[1] = self.out.new_regs(Bank::Vector, 1).into();
                self.finish(call, inst);
            }
            Recipe::DivideScale(opcode) => {
                let (numerator, denominator) = (self.operand(call.argument(0))?, self.operand(call.argument(1))?);
                let scaled = if call.immediate(2) == 1 { numerator } else { denominator };
                self.finish(call, Inst::machine(opcode, &[], &[scaled, denominator, numerator]));
            }
            Recipe::Matrix(opcode) => self.matrix_product(call, opcode)?,
            Recipe::Lanes(kind, opcode) => self.exchange(call, kind, opcode)?,
            Recipe::Mode(mode) => self.set_mode(call, mode)?,
            Recipe::Rdna4(recipe, opcode) => self.rdna4_intrinsic(call, recipe, opcode)?,
            Recipe::Ballot => self.ballot(call)?,
            Recipe::InverseBallot => self.inverse_ballot(call)?,
            Recipe::Buffer(Buffer::ScalarLoad) if self.memory.is_scalar_load(value) => self.access(value)?,
            Recipe::Buffer(access) => self.buffer_access(call, access)?,
            Recipe::GlobalToLds => self.global_to_lds(call)?,
            Recipe::Geometry(recipe) => self.geometry(call, recipe)?,
            Recipe::Graphics(recipe, opcode) => self.graphics(call, recipe, opcode)?,
            Recipe::Control(control) => self.control_wave(call, control)?,
            _ => {
                let Some(input) = Input::named(row.name) else {
                    return Err(call.error(self.module, "cannot be used in this way"));
                };
                let operand = self.input(input)?;
                self.bind(value, operand);
            }
        }
        Ok(())
    }

    /// The instruction with each argument where its role puts it. What is exchanged between lanes is `data`, a word of
    /// it and a word of what the result holds beforehand.
    fn arrange(&mut self, call: Call, opcode: Opcode, data: Option<[Operand; 2]>) -> Result<Inst> {
        let (mut inst, mut next) = (Inst::machine(opcode, &[], &[]), 0);
        inst.traits = call.definition.row.behaviour.traits;
        for param in &call.definition.params {
            let parts = call.parts(param);
            let number = self.function.const_bits(parts[0]).unwrap_or(0) as u32;
            let modifiers = &mut inst.modifiers;
            let mut source = Operand::None;
            match (param.role, data) {
                (Role::Data, Some([word, _])) => source = word,
                (Role::Tied, Some([_, word])) => inst.tied = word,
                (Role::Source, _) if param.is_immediate => source = Operand::Immediate(number as u16),
                (Role::Source, _) => source = self.tuple(parts)?,
                (Role::Address, _) => (source, modifiers.offset) = self.with_offset(parts[0], u16::MAX.into())?,
                (Role::Tied, _) => inst.tied = self.tuple(parts)?,
                (Role::M0, _) => self.set_m0(parts[0])?,
                (Role::Vcc, _) => {
                    let mask = self.operand(parts[0])?;
                    let vcc = self.pin(self.target.vcc(), &[mask.word(0), mask.word(1)]);
                    inst.extra = Some(Box::new(Extra { operands: vec![vcc], ..Extra::default() }));
                }
                (Role::Clamp, _) => modifiers.switches.set(Switches::CLAMP, number != 0),
                (Role::Sign(index), _) => modifiers.neg |= (number as u8) << index,
                (Role::OpSel(bit), _) => modifiers.op_sel |= (number as u8 & 3) << bit,
                (Role::Byte, _) if !self.target.has(Features::SDWA) => {
                    modifiers.op_sel = opcode.row().byte_selections()[number as usize % 4]
                }
                (Role::Word, _) if !self.target.has(Features::SDWA) => modifiers.op_sel = number as u8 & 1,
                (Role::Byte | Role::Word, _) if number != 0 => {
                    let select =
                        if param.role == Role::Word { Select::Word1 } else { Select::NAMES[number as usize % 4].0 };
                    inst.encoding = Encoding::Sdwa(Sdwa { src: [select, Select::Dword], ..Sdwa::default() });
                }
                (Role::Cbsz, _) => modifiers.cbsz = number as u8 & 7,
                (Role::Abid, _) => modifiers.abid = number as u8 & 15,
                (Role::Blgp, _) => modifiers.blgp = number as u8 & 7,
                (Role::Offset, _) => modifiers.offset = (number as u16).into(),
                _ => {}
            }
            if !source.is_none() {
                (inst.src[next], next) = (source, next + 1);
            }
        }
        let row = opcode.row();
        if row.src[0] == Place::Optional {
            inst.src[0] = Operand::Immediate(0);
        }
        if row.format() == Format::Ds && row.kind != Kind::Permute {
            inst.memories = Memories::LDS;
        }
        Ok(inst)
    }

    /// Appends the instruction that gives the call's results.
    fn finish(&mut self, call: Call, inst: Inst) {
        let results = self.emit_inst(inst);
        let words = results.into_iter().flat_map(|result| (0..result.dwords()).map(move |index| result.word(index)));
        self.bind_parts(self.function.parts(call.value), words);
    }

    /// Deals words out to values.
    pub(super) fn bind_parts(&mut self, parts: impl Iterator<Item = Value>, mut words: impl Iterator<Item = Operand>) {
        for part in parts {
            let dwords = self.dwords(self.function.ty(part));
            self.bind_words(part, [0, 1].map(|i| if i < dwords { words.next() } else { None }.unwrap_or_default()));
        }
    }

    /// The parts of an argument as one operand.
    fn tuple(&mut self, parts: &[Value]) -> Result<Operand> {
        if let [only] = *parts {
            return self.operand(only);
        }
        let words = self.words_of(parts)?;
        Ok(self.gather(Bank::Vector, &words))
    }

    /// A 32-bit value as the sum of a word and a constant of no more than `limit`, which is one below a power of two.
    fn with_offset(&mut self, value: Value, limit: u32) -> Result<(Operand, i32)> {
        let function = self.function;
        let is_sum = function.op(value) == Op::Add || function[value].flags.contains(Flags::DISJOINT);
        match (function.const_bits(value), function.operands(value)) {
            (Some(bits), _) => Ok((Operand::Constant(bits as u32 & !limit), (bits as u32 & limit) as i32)),
            (_, &[base, term])
                if let Some(bits) = function.const_bits(term).filter(|&bits| bits <= limit.into())
                    && (is_sum || function.op(value) == Op::Or && self.known_bits(base).max & bits == 0) =>
            {
                Ok((self.word(base)?, bits as i32))
            }
            _ => Ok((self.word(value)?, 0)),
        }
    }

    fn set_m0(&mut self, value: Value) -> Result<()> {
        let word = self.word(value)?;
        self.compute_m0(Opcode::s_mov_b32, [word, Operand::None]);
        Ok(())
    }

    /// Unless it holds that result still.
    pub(super) fn compute_m0(&mut self, opcode: Opcode, sources: [Operand; 2]) {
        let writes_m0 = |inst: &&Inst| inst.dst[0] == M0.into() || inst.implicit().contains(Implicit::WRITES_M0);
        let latest = self.insts.iter().rev().take(M0_REACH).find(writes_m0);
        if !latest.is_some_and(|inst| inst.opcode() == Some(opcode) && inst.src[..2] == sources) {
            self.emit_inst(Inst::machine(opcode, &[M0.into()], &sources));
        }
    }

    /// Copies words to the registers that the next instruction needs them in.
    pub(super) fn pin(&mut self, register: Register, words: &[Operand]) -> Operand {
        let pinned = self.out.new_pinned(register);
        pinned.iter().zip(words).for_each(|(reg, &word)| self.push(Inst::copy(reg, word)));
        pinned.into()
    }
}
