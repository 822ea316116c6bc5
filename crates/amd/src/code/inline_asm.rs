//! Assembles text: inline assembly once its operands have their registers, and the module's own.

use std::fmt::Write;

use warpwave_amd_isa::{Inline, Isa, Specifier};
use warpwave_amd_mir::{InlineAsm, Inst, Operand};
use warpwave_code_object::RelocationKind;
use warpwave_ir::{Error, Result, bail};

use super::{Code, Reference, Referent, WORD};

/// A short text can fill megabytes, and a function may have any number of them.
const MAX_BYTES: usize = 1 << 26;

impl Code {
    pub(super) fn inline_assembly(&mut self, assembly: &InlineAsm, inst: &Inst) -> Result<()> {
        let (results, operands) = inst.extra.as_ref().map_or((&[][..], &[][..]), |own| (&own.results, &own.operands));
        let mut text = String::new();
        for (before, index) in &assembly.pieces {
            text.push_str(before);
            let operand = results.iter().chain(operands).nth(*index).copied().unwrap_or_default();
            write_operand(&mut text, self.isa, operand)?;
        }
        text.push_str(&assembly.end);
        self.assemble(&text).map(drop)
    }

    /// Gives the text's labels, with their offsets in it.
    pub fn assemble(&mut self, text: &str) -> Result<Vec<(String, usize)>> {
        let assembly = self.isa.assemble(text).map_err(|error| {
            let line = text.lines().nth(error.line - 1).unwrap_or_default().trim();
            Error::new(format!("in the assembly `{line}`: {}", error.message))
        })?;
        if !assembly.bytes.len().is_multiple_of(WORD) {
            bail!("the assembly makes {} bytes, and code is whole words of {WORD}", assembly.bytes.len());
        }
        if self.bytes.len() + assembly.bytes.len() > MAX_BYTES {
            bail!("a function with assembly may have at most {} MiB of code", MAX_BYTES >> 20);
        }
        assembly.instructions.iter().for_each(|(_, instruction)| self.count_operands(instruction));
        self.references.extend(assembly.references.into_iter().map(|reference| Reference {
            offset: self.bytes.len() + reference.offset,
            kind: relocation_kind(reference.specifier),
            referent: Referent::Named(reference.symbol),
            addend: reference.addend,
        }));
        self.bytes.extend(assembly.bytes);
        Ok(assembly.labels)
    }
}

fn write_operand(text: &mut String, isa: Isa, operand: Operand) -> Result<()> {
    _ = match operand {
        Operand::Fixed(register) => write!(text, "{}", isa.display_register(register)),
        Operand::Constant(bits) if Inline::integer((bits as i32).into()).is_some() => write!(text, "{}", bits as i32),
        Operand::Constant(bits) => write!(text, "{bits:#x}"),
        Operand::HighHalf(bits) => write!(text, "{:#x}", u64::from(bits) << 32),
        Operand::Immediate(number) => write!(text, "{number}"),
        _ => bail!("cannot write {operand:?} in assembly"),
    };
    Ok(())
}

fn relocation_kind(specifier: Specifier) -> RelocationKind {
    match specifier {
        Specifier::Abs32Low => RelocationKind::Abs32Low,
        Specifier::Abs32High => RelocationKind::Abs32High,
        Specifier::Rel32Low => RelocationKind::Rel32Low,
        Specifier::Rel32High => RelocationKind::Rel32High,
        Specifier::GotPcRel32Low => RelocationKind::GotPcRel32Low,
        Specifier::GotPcRel32High => RelocationKind::GotPcRel32High,
    }
}
