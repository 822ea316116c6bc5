//! Between the parts of legal form and the dwords of a convention, in registers or on the stack.

use warpwave_amd_isa::{File, Opcode, Register};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Result, Type, Value, bail};

use super::Binding;
use crate::convention::{Assignment, Extension, Piece, Place};
use crate::select::Selector;
use crate::select::integer::Alu;

const WIDEST_ACCESS: usize = 4;

/// Groups words on the stack into those that one access can move.
fn runs<T>(words: &[(u32, T)], joins: impl Fn(&T) -> bool) -> impl Iterator<Item = &[(u32, T)]> {
    let adjacent = words.chunk_by(move |before, after| before.0 + 4 == after.0 && joins(&before.1) && joins(&after.1));
    adjacent.flat_map(|run| run.chunks(WIDEST_ACCESS))
}

impl Selector<'_> {
    /// Stores the pieces that go to the stack above `stack`, and gives the others.
    pub(super) fn send(
        &mut self,
        assignment: &Assignment,
        parts: &[Value],
        stack: Option<Register>,
    ) -> Result<Vec<Binding>> {
        let (mut bindings, mut stored) = (Vec::new(), Vec::new());
        for piece in &assignment.pieces {
            let Some(&part) = parts.get(piece.part) else { bail!("the result does not match the function's type") };
            let word = self.word_of_piece(part, piece)?;
            match piece.place {
                Place::Register(register) if register.file == File::Scalar && self.out.is_vector(word) => {
                    bindings.push((register, self.gather(File::Scalar, &[word])));
                }
                Place::Register(register) => bindings.push((register, word)),
                Place::Stack(offset) if word != Operand::Undef => stored.push((offset, word)),
                Place::Stack(_) => {}
            }
        }
        for run in runs(&stored, |_| true) {
            let words: Vec<Operand> = run.iter().map(|entry| entry.1).collect();
            self.store_stack(stack, run[0].0, &words)?;
        }
        Ok(bindings)
    }

    /// Appends an entry or a call, and binds the parts that it brings. Gives copies of the `others` that it fills.
    pub(super) fn receive(
        &mut self,
        inst: Inst,
        others: &[Register],
        assignment: &Assignment,
        parts: &[Value],
    ) -> Result<Vec<Operand>> {
        if parts.len() != assignment.parts.len() {
            bail!("the result does not match the function's type");
        }
        let is_used = |piece: &&Piece| !self.flow.users(parts[piece.part]).is_empty();
        let pieces: Vec<Piece> = assignment.pieces.iter().filter(is_used).copied().collect();
        let mut registers: Vec<(Register, bool)> = others.iter().map(|&register| (register, false)).collect();
        let mut stored = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let high = pieces.get(index + 1).filter(|next| next.shift == 32).map(|next| next.place);
            match piece.place {
                Place::Register(register) => {
                    registers
                        .push((register, matches!(high, Some(Place::Register(high)) if high.file == register.file)));
                }
                Place::Stack(offset) => stored.push((offset, piece)),
            }
        }
        let mut copies = self.push_defining(inst, &registers);
        let (mut in_registers, mut loaded) = (copies.split_off(others.len()).into_iter(), Vec::new());
        for run in runs(&stored, |piece| piece.fills_slot()) {
            let bytes = if run[0].1.fills_slot() { 4 * run.len() as u32 } else { 2 };
            let words = self.load_stack(self.out.frame.incoming_base(), run[0].0, bytes)?;
            loaded.extend((0..run.len() as u8).map(|index| words.word(index)));
        }
        let mut loaded = loaded.into_iter();
        for of_part in pieces.chunk_by(|before, after| before.part == after.part) {
            let next =
                |piece: &Piece| if let Place::Stack(_) = piece.place { loaded.next() } else { in_registers.next() };
            let words: Vec<Operand> = of_part.iter().filter_map(next).collect();
            self.bind_pieces(parts[of_part[0].part], of_part, words)?;
        }
        Ok(copies)
    }

    fn word_of_piece(&mut self, part: Value, piece: &Piece) -> Result<Operand> {
        let is_signed = piece.extension == Some(Extension::Sign);
        if self.function.ty(part) == Type::I1 {
            if !is_signed && let Some(bit) = self.tested_bit(part)? {
                return Ok(bit);
            }
            let truth = if is_signed { Operand::ONES } else { Operand::Constant(1) };
            return Ok(match self.operand(part)? {
                mask @ (Operand::ZERO | Operand::Undef) => mask,
                Operand::ONES => truth,
                mask => self.emit(Opcode::v_cndmask_b32, &[Operand::ZERO, truth, mask]),
            });
        }
        self.blank_words(part)?;
        let word = self.words(part)?[piece.shift as usize / 32];
        Ok(match piece.extension {
            _ if word == Operand::Undef => word,
            Some(_) => self.extend(word, piece.bits as u8, is_signed),
            None => self.alu_constant(Alu::LShr, word, piece.shift % 32),
        })
    }

    /// `Undef` for each word of a part.
    pub(super) fn blank_words(&self, part: Value) -> Result<[Operand; 2]> {
        match self.dwords(self.function.ty(part)) {
            1 => Ok([Operand::Undef, Operand::None]),
            2 => Ok([Operand::Undef; 2]),
            _ => bail!("a value of type {:?} cannot be passed", self.function.ty(part)),
        }
    }

    fn bind_pieces(&mut self, part: Value, pieces: &[Piece], mut received: Vec<Operand>) -> Result<()> {
        if self.function.ty(part) == Type::I1 {
            if pieces[0].extension == Some(Extension::Zero) {
                self.facts.limit(received[0], 1);
            }
            let mask = self.mask_from_bit(received[0], pieces[0].extension.is_some());
            self.bind(part, mask);
            return Ok(());
        }
        // The scalar registers may have run out within the part.
        if received.iter().any(|&word| self.out.is_vector(word)) {
            received.iter_mut().for_each(|word| *word = self.in_bank(File::Vector, *word, 1));
        }
        let mut words = self.blank_words(part)?;
        for (piece, word) in pieces.iter().zip(received) {
            if let Some(extension) = piece.extension {
                self.facts.extended(word, piece.bits as u8, extension == Extension::Sign);
            }
            let index = piece.shift as usize / 32;
            words[index] = if piece.shift % 32 == 0 { word } else { self.append_byte(words[index], word, piece.shift) };
        }
        self.bind_words(part, words);
        Ok(())
    }

    /// The low `shift` bits of `low`, with the low byte of `byte` above them.
    fn append_byte(&mut self, low: Operand, byte: Operand, shift: u32) -> Operand {
        let (low, high) = (self.extend(low, shift as u8, false), self.alu_constant(Alu::Shl, byte, shift));
        self.alu(Alu::Or, low, high)
    }

    /// The mask of the lanes in which a word's lowest bit is set.
    pub(super) fn mask_from_bit(&mut self, word: Operand, is_extended: bool) -> Operand {
        if self.out.is_vector(word) {
            let bit = if is_extended { word } else { self.extend(word, 1, false) };
            return self.nonzero_lanes(bit);
        }
        self.emit(Opcode::s_bitcmp1_b32, &[word, Operand::ZERO]);
        self.emit(self.target.for_mask(Opcode::s_cselect_b32, Opcode::s_cselect_b64), &[Operand::ONES, Operand::ZERO])
    }
}
