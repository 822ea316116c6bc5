//! Inline assembly.
//!
//! Constants and symbols go straight into the text. Every other operand becomes a tuple in the bank or at the place
//! that its constraint names, and the text is assembled once those have their registers.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_amd_isa::{Features, Inline, Opcode, Register, Type as Place};
use warpwave_amd_mir::{self as mir, Bank, Extra, InlineAsm, Inst, Memories, Operand, Traits};
use warpwave_ir::{Function, Op, Result, Type, Value, bail};
use warpwave_lower::asm::{Assembly, Constraint, Dialect, Fragment, Held, Modifier, Operands};

use super::{Selector, Words};
use crate::Unit;

pub(crate) const DIALECT: Dialect = Dialect { comment: ";", private: ".L", check };

/// The most dwords in a tuple.
const MAX_DWORDS: usize = 32;

fn check(constraint: &Constraint) -> Result<()> {
    if constraint.is_indirect {
        bail!("inline assembly for AMD GPUs cannot have the indirect operand '{}'", constraint.code);
    }
    Ok(())
}

/// The letters of a constraint that are not a register's name.
fn letters<'a>(constraint: &Constraint<'a>) -> &'a str {
    if constraint.register.is_some() { "" } else { constraint.code }
}

fn bank_of(constraint: &Constraint) -> Option<Bank> {
    let by_letter = letters(constraint).chars().find_map(|letter| match letter {
        's' | 'r' => Some(Bank::Scalar),
        'v' | 'V' | 'X' => Some(Bank::Vector),
        'a' => Some(Bank::Accumulator),
        _ => None,
    });
    let by_name = |name: &str| match name.as_bytes() {
        [b'v', b'0'..=b'9' | b'[', ..] => Bank::Vector,
        [b'a', ..] => Bank::Accumulator,
        _ => Bank::Scalar,
    };
    constraint.register.map(by_name).or(by_letter)
}

/// For one result of inline assembly: the call itself, or a part of it.
pub(crate) fn gives_scalar(unit: &Unit, function: &Function, result: Value) -> bool {
    let call = if matches!(function.op(result), Op::Part(_)) { function.operand(result, 0) } else { result };
    let Ok((assembly, operands)) = unit.assemblies.of_call(unit.module, function, call) else { return false };
    let mut outputs = assembly.constraints.iter().enumerate().filter(|(_, constraint)| constraint.is_result());
    // An `i1` is a mask, with a bit of its own for each lane.
    function.ty(result) != Type::I1
        && outputs
            .find(|&(index, _)| operands.parts(index).iter().any(|held| held.1 == result))
            .is_some_and(|(_, constraint)| bank_of(constraint) == Some(Bank::Scalar))
}

/// What stands for an operand in the text.
#[derive(Clone, Copy)]
enum Binding<'a> {
    /// By its index among the results and then the operands.
    Registers(usize),
    Number(i64, u32),
    Symbol(&'a str),
}

/// Where an operand must be.
#[derive(Clone, Copy)]
enum Home {
    Bank(Bank),
    Pinned(Register),
    /// A register that is never allocated.
    Fixed(Register),
    /// A word that is nonzero where `scc` is set.
    Scc,
}

const SCC: &str = "scc";

impl Home {
    fn binding(self, index: usize) -> Binding<'static> {
        if let Self::Scc = self { Binding::Symbol(SCC) } else { Binding::Registers(index) }
    }
}

impl<'a> Selector<'a> {
    pub(super) fn inline_asm(&mut self, value: Value) -> Result<()> {
        let (assembly, operands) = self.unit.assemblies.of_call(self.module, self.function, value)?;
        let (mut extra, mut text) = (Extra::default(), InlineAsm::default());
        let (mut homes, mut bindings) = (SmallVec::<[Home; 4]>::new(), SmallVec::<[Binding; 8]>::new());
        let mut inputs = SmallVec::<[(Home, Words); 4]>::new();
        for (index, constraint) in assembly.constraints.iter().enumerate() {
            let parts = operands.parts(index);
            if constraint.is_output && index > homes.len() {
                bail!("an output of inline assembly follows an input");
            } else if constraint.is_output {
                let dwords = self.asm_dwords(constraint, parts)?;
                homes.push(self.home(constraint, dwords)?);
                extra.results.push(match homes[index] {
                    Home::Bank(bank) => self.out.new_regs(bank, dwords).into(),
                    Home::Pinned(register) => self.out.new_pinned(register).into(),
                    Home::Fixed(register) => register.into(),
                    Home::Scc => Operand::None,
                });
                bindings.push(homes[index].binding(index));
            } else if let Some(binding) = self.asm_constant(constraint, parts) {
                bindings.push(binding);
            } else {
                let own = constraint.tied_to.map_or(constraint, |output| &assembly.constraints[output]);
                let dwords = match constraint.tied_to {
                    Some(output) => extra.results[output].dwords(),
                    None => self.asm_dwords(own, parts)?,
                };
                let (home, mut words) = (self.home(own, dwords)?, self.asm_words(own, parts)?);
                if let (Some(output), Home::Bank(_)) = (constraint.tied_to, home) {
                    text.ties.push((output, inputs.len()));
                }
                words.resize(dwords.into(), Operand::Undef);
                bindings.push(home.binding(homes.len() + inputs.len()));
                inputs.push((home, words));
            }
        }
        extra.operands = self.place_inputs(&inputs);
        self.write_text(value, assembly, &bindings, &mut text)?;
        let mut results = extra.results.clone();
        let inst = self.asm_inst(assembly, text, extra);
        for (_, words) in inputs.iter().filter(|input| matches!(input.0, Home::Scc)) {
            self.beside_asm(Opcode::s_cmp_lg_u32, &[words[0], Operand::ZERO]);
        }
        self.push(inst);
        for (result, _) in results.iter_mut().zip(&homes).filter(|output| matches!(output.1, Home::Scc)) {
            *result = self.beside_asm(Opcode::s_cselect_b32, &[Operand::Constant(1), Operand::ZERO]);
        }
        self.take_outputs(assembly, &operands, &homes, &results);
        Ok(())
    }

    fn beside_asm(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        self.emit_inst(Inst { traits: Traits::BARRIER, ..Inst::machine(opcode, &[], sources) })[0]
    }

    fn asm_dwords(&self, constraint: &Constraint, parts: &[Held]) -> Result<u8> {
        let is_scalar = bank_of(constraint) == Some(Bank::Scalar);
        if constraint.register == Some(SCC) && parts.iter().any(|held| held.0.ty == Type::I1) {
            bail!("`scc` is an `i32` in inline assembly, since an `i1` has a value for each lane");
        }
        let size = |(part, _): &Held| if part.ty == Type::I1 && !is_scalar { 1 } else { self.dwords(part.ty).into() };
        match parts.iter().map(size).sum() {
            dwords @ 1..=MAX_DWORDS => Ok(dwords as u8),
            dwords => bail!("an operand of inline assembly has {dwords} dwords, where 1 to {MAX_DWORDS} are possible"),
        }
    }

    fn asm_words(&mut self, constraint: &Constraint, parts: &[Held]) -> Result<Words> {
        let values: SmallVec<[Value; 8]> = parts.iter().map(|held| held.1).collect();
        if bank_of(constraint) != Some(Bank::Scalar) {
            return self.lane_words(values.into_iter());
        }
        let mut words = self.words_of(&values)?;
        for word in &mut words {
            if self.out.is_vector(*word) {
                *word = self.emit(Opcode::v_readfirstlane_b32, &[*word]);
            }
        }
        Ok(words)
    }

    fn home(&mut self, constraint: &Constraint, dwords: u8) -> Result<Home> {
        let (code, isa) = (constraint.code, self.target.isa);
        let bank = match bank_of(constraint) {
            Some(Bank::Accumulator) if !self.target.has(Features::AGPRS) => {
                bail!("the constraint '{code}' needs accumulation registers, which {} lacks", isa.processor.name)
            }
            Some(bank) => bank,
            None => bail!("an operand of inline assembly does not suit its constraint '{code}'"),
        };
        let Some(name) = constraint.register else { return Ok(Home::Bank(bank)) };
        if name == SCC && dwords == 1 {
            return Ok(Home::Scc);
        }
        // The name of one register stands for the tuple that starts there.
        let named = isa.register_named(name).filter(|named| named.dwords == 1 || named.dwords >= dwords);
        let register = named.map(|named| Register { dwords, ..named }).filter(|register| {
            let end = if self.is_allocated(*register) { self.file_end(*register) } else { 128 };
            register.range().end <= end && register.first.is_multiple_of(self.target.alignment(bank, dwords))
        });
        match register {
            Some(register) if self.is_allocated(register) => {
                self.stretch_budget(register);
                Ok(Home::Pinned(register))
            }
            Some(register) => Ok(Home::Fixed(register)),
            None => {
                bail!("the constraint '{code}' of inline assembly names no register for a value of {dwords} dwords")
            }
        }
    }

    /// A register that is named is available whatever the budget. Accumulation registers can have half of it.
    fn stretch_budget(&mut self, register: Register) {
        let end = register.range().end as u32;
        let needed = match register.file {
            Bank::Scalar => 0,
            Bank::Vector => end,
            Bank::Accumulator => 2 * end.next_multiple_of(4),
        };
        self.out.budget.vgprs = self.out.budget.vgprs.max(needed);
    }

    /// Where the run of registers that can be allocated ends.
    fn file_end(&self, register: Register) -> usize {
        match register.file {
            Bank::Scalar if register.first >= Register::VCC => Register::TTMP.into(),
            Bank::Scalar => self.target.hardware.sgprs as usize,
            _ => 256,
        }
    }

    /// Whether the allocator may use any of a tuple. Assembly that overwrites the reserved rest is on its own, as in LLVM.
    fn is_allocated(&self, register: Register) -> bool {
        let is_free = |number| !self.out.reserved.contains(Bank::Scalar, number);
        register.file != Bank::Scalar
            || usize::from(register.first) < self.file_end(register) && register.range().any(is_free)
    }

    /// The copies to named registers come last, so that nothing else needs those meanwhile.
    fn place_inputs(&mut self, inputs: &[(Home, Words)]) -> Vec<Operand> {
        let mut operands = vec![Operand::None; inputs.len()];
        for (operand, (home, words)) in operands.iter_mut().zip(inputs) {
            *operand = match *home {
                Home::Bank(Bank::Accumulator) => self.copy_words(Bank::Accumulator, words),
                Home::Bank(bank) => self.gather(bank, words),
                _ => continue,
            };
        }
        for (index, (home, words)) in inputs.iter().enumerate() {
            let is_same =
                |earlier: &(Home, Words)| matches!((earlier.0, *home), (Home::Pinned(a), Home::Pinned(b)) if a == b);
            operands[index] = match *home {
                _ if let Some(earlier) = inputs[..index].iter().position(is_same) => operands[earlier],
                Home::Pinned(register) => self.pin(register, words),
                Home::Fixed(register) => {
                    for (index, &word) in (0..).zip(words) {
                        let mut set = Inst::machine(Opcode::s_mov_b32, &[Operand::from(register).word(index)], &[word]);
                        set.traits = Traits::BARRIER;
                        self.emit_inst(set);
                    }
                    register.into()
                }
                Home::Bank(_) | Home::Scc => continue,
            };
        }
        operands
    }

    fn asm_inst(&mut self, assembly: &Assembly, text: InlineAsm, mut extra: Extra) -> Inst {
        let mut inst = Inst::new(mir::Op::Asm(self.out.assemblies.len() as u32), &[], &[]);
        let mut names =
            assembly.constraints.iter().filter_map(|constraint| constraint.register).chain(assembly.clobbers());
        // Like LLVM, pass over the names that are no register's.
        let tuples = assembly.clobbers().filter_map(|name| self.target.isa.register_named(name));
        let singles =
            |tuple: Register| tuple.range().map(move |number| Register { first: number as u8, dwords: 1, ..tuple });
        for register in tuples.flat_map(singles) {
            // The prologue saves the return address if it must.
            if self.is_allocated(register) || register.overlaps(mir::Frame::RETURN_ADDRESS) {
                extra.clobbers.insert(register);
            }
        }
        let is_ordered = assembly.source.side_effects || assembly.clobbers().any(|name| name == "memory");
        if is_ordered {
            (inst.traits, inst.memories) = (Traits::ORDERED, Memories::all());
        }
        let has_scc = assembly.constraints.iter().any(|constraint| constraint.register == Some(SCC));
        if has_scc || names.any(|name| name.starts_with("exec")) || is_ordered && assembly.source.text.contains("exec")
        {
            inst.traits |= Traits::BARRIER;
        }
        if assembly.constraints.iter().any(|constraint| constraint.is_early_clobber) {
            inst.traits |= Traits::EARLY_CLOBBER;
        }
        self.out.assemblies.push(text);
        Inst { extra: Some(Box::new(extra)), ..inst }
    }

    /// All are copied from where they had to be before anything else is done with them.
    fn take_outputs(&mut self, assembly: &Assembly, operands: &Operands, homes: &[Home], results: &[Operand]) {
        let words_of = |tuple: Operand| (0..tuple.dwords()).map(|index| tuple.word(index)).collect::<Words>();
        let copy = |(&home, &result): (&Home, &Operand)| match home {
            Home::Bank(Bank::Scalar | Bank::Vector) | Home::Scc => result,
            Home::Bank(Bank::Accumulator) => self.copy_words(Bank::Vector, &words_of(result)),
            Home::Pinned(register) => self
                .copy_words(if register.file == Bank::Scalar { Bank::Scalar } else { Bank::Vector }, &words_of(result)),
            Home::Fixed(_) => {
                let copy = Operand::from(self.out.new_regs(Bank::Scalar, result.dwords()));
                for (index, word) in (0..).zip(words_of(result)) {
                    self.push(Inst {
                        traits: Traits::BARRIER,
                        ..Inst::machine(Opcode::s_mov_b32, &[copy.word(index)], &[word])
                    });
                }
                copy
            }
        };
        let tuples: Words = homes.iter().zip(results).map(copy).collect();
        for (index, tuple) in tuples.into_iter().enumerate() {
            let parts = operands.parts(index).iter().map(|held| held.1);
            if bank_of(&assembly.constraints[index]) == Some(Bank::Scalar) {
                self.bind_parts(parts, words_of(tuple).into_iter());
            } else {
                self.bind_lane_words(parts, &words_of(tuple));
            }
        }
    }

    fn asm_constant(&self, constraint: &Constraint, parts: &[Held]) -> Option<Binding<'a>> {
        let &[(part, value)] = parts else { return None };
        let bits = match self.function.op(value) {
            Op::Global(id) if letters(constraint).contains(['i', 'X']) => {
                return Some(Binding::Symbol(&self.module[id].name));
            }
            Op::Const(bits) => bits,
            _ => return None,
        };
        let unused =
            if part.ty == Type::I1 { 0 } else { 64 - self.module.types.bits(part.ty.element()).min(part.bits) };
        let number = (bits << unused) as i64 >> unused;
        let place = match 64 - unused {
            16 => Place::F16,
            64 => Place::F64,
            _ => Place::F32,
        };
        let is_inline_word = |word: u64| Inline::with_bits(word as u32 as u64, Place::F32).is_some();
        let fits = match letters(constraint) {
            "^DA" => is_inline_word(bits) && (unused > 0 || is_inline_word(bits >> 32)),
            "^DB" => true,
            "^VA" => false,
            letters => letters.chars().any(|letter| match letter {
                'i' | 'n' | 'X' => true,
                'I' => Inline::integer(number).is_some(),
                'J' => i16::try_from(number).is_ok(),
                'A' => Inline::with_bits(bits, place).is_some(),
                'B' => i32::try_from(number).is_ok(),
                'C' => u32::try_from(bits).is_ok() || Inline::integer(number).is_some(),
                _ => false,
            }),
        };
        let is_generic = letters(constraint).contains(['i', 'n', 'X', 'J', 'B']) && part.ty.is_int();
        fits.then_some(Binding::Number(number, if is_generic { 0 } else { unused }))
    }

    fn write_text(&self, call: Value, assembly: &Assembly, bindings: &[Binding], text: &mut InlineAsm) -> Result<()> {
        for &fragment in &assembly.fragments {
            let out = &mut text.end;
            _ = match fragment {
                Fragment::Text(piece) => out.write_str(piece),
                Fragment::Unique => write!(out, "{}", call.index() * self.module.globals.len() + self.id.index()),
                Fragment::Operand(index, modifier) => match (bindings[index], modifier) {
                    (Binding::Registers(operand), Modifier::None) => {
                        text.pieces.push((std::mem::take(out), operand));
                        Ok(())
                    }
                    (Binding::Number(number, _), Modifier::Negated) => write!(out, "{}", number.wrapping_neg()),
                    (Binding::Number(number, unused), Modifier::None) if Inline::integer(number).is_none() => {
                        write!(out, "{:#x}", (number as u64) << unused >> unused)
                    }
                    (Binding::Number(number, _), _) => write!(out, "{number}"),
                    (Binding::Symbol(name), Modifier::None | Modifier::Constant) => out.write_str(name),
                    _ => bail!("a modifier in inline assembly does not suit its operand"),
                },
            };
        }
        Ok(())
    }
}
