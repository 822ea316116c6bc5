//! Puts words in the registers of a bank, and reuses such copies: within a block, and scalar constants and symbols within a loop.

use std::ops::Range;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{Opcode, Register};
use warpwave_amd_mir::{Bank, Inst, Operand, Regs, Role};
use warpwave_ir::{Block, Function, GlobalId};

use super::Selector;

/// Up to two words, or the four of a descriptor.
type Key = [Operand; 4];

/// Words that have been copied to a bank.
#[derive(Clone, Copy, Default)]
struct Copied {
    words: Key,
    copy: Operand,
    last_use: usize,
}

const REMEMBERED_COPIES: usize = 32;
/// How many constants a nest of loops keeps in scalar registers.
const LOOP_CONSTANTS: usize = 16;

/// For how many instructions after its last use a copy is worth its register.
fn reach(bank: Bank) -> usize {
    if bank == Bank::Scalar { 512 } else { 96 }
}

/// What a loop can keep in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Invariant {
    Words(Key),
    Symbol(GlobalId),
    /// In a vector register, for an address with a scalar base.
    Offset(u32),
}

#[derive(Default)]
pub(super) struct Copies {
    recent: Vec<Copied>,
    /// The block before the outermost loop around the current one, and the constants that it sets.
    preheader: Option<Block>,
    /// The registers that were defined before that loop, but for phis.
    earlier: Range<usize>,
    constants: Vec<(Invariant, Operand)>,
    /// Instructions for the ends of earlier blocks, which jump without a condition.
    pub hoisted: Vec<(Block, Inst)>,
}

impl Selector<'_> {
    pub(super) fn start_copies(&mut self) {
        let (copies, flow, block) = (&mut self.copies, self.flow, self.block);
        copies.recent.clear();
        if block == Function::ENTRY {
            copies.earlier.start = self.out.reg_count();
        }
        // Across calls, a constant would take a register that any but a kernel must save.
        if flow.loop_depth(block) == 0 || self.out.frame.has_calls && self.out.role != Role::Kernel {
            copies.preheader = None;
        } else if let Some(&before) = flow.predecessors(block).iter().find(|&&from| flow.loop_depth(from) == 0)
            && flow.layout.loops.innermost(block) == Some(block)
        {
            copies.preheader = Some(before);
            copies.constants.clear();
            copies.earlier.end = self.out.reg_count();
        }
    }

    /// An operand in registers of a bank. `dwords` is the size of one that is not in registers yet.
    #[inline]
    pub(super) fn in_bank(&mut self, bank: Bank, operand: Operand, dwords: u8) -> Operand {
        let is_there = match operand {
            Operand::Virtual(regs) => self.is_tuple(bank, regs),
            Operand::Fixed(register) => (register.file == Bank::Scalar) == (bank == Bank::Scalar),
            _ => false,
        };
        let dwords = if operand.dwords() == 0 { dwords } else { operand.dwords() };
        if is_there { operand } else { self.gather(bank, &split(operand, dwords, false)) }
    }

    #[inline]
    fn is_tuple(&self, bank: Bank, regs: Regs) -> bool {
        let first = regs.first();
        (self.out.bank(first) == Bank::Scalar) == (bank == Bank::Scalar)
            && (regs.dwords() == 1 || {
                let group = self.out.group(first);
                let start = first.as_u32() - group.first().as_u32();
                start + u32::from(regs.dwords()) <= group.dwords().into()
                    && start.is_multiple_of(self.target.alignment(bank, regs.dwords()).into())
            })
    }

    /// The aligned tuple in a bank that the words are, if they are one.
    pub(super) fn as_tuple(&self, bank: Bank, words: &[Operand]) -> Option<Operand> {
        let whole = words.first()?.slice(0, words.len() as u8);
        let is_there = match whole {
            Operand::Virtual(regs) => self.is_tuple(bank, regs),
            Operand::Fixed(Register { file, first, dwords }) => {
                file == bank && first.is_multiple_of(self.target.alignment(bank, dwords))
            }
            _ => false,
        };
        (is_there && (0..).zip(words).all(|(index, &word)| word == whole.word(index))).then_some(whole)
    }

    /// The words as one aligned tuple in a bank: themselves if they are one, or else copies. Only uniform words go to
    /// the scalar bank.
    pub(super) fn gather(&mut self, bank: Bank, words: &[Operand]) -> Operand {
        if let Some(whole) = self.as_tuple(bank, words).or(words.is_empty().then_some(Operand::None)) {
            return whole;
        }
        let longest = if bank == Bank::Scalar { 4 } else { 2 };
        if words.len() > longest || words.iter().any(|word| word.fixed().is_some()) {
            return self.copy_words(bank, words);
        }
        if bank == Bank::Scalar
            && let Some(constant) = self.loop_invariant(words)
        {
            return constant;
        }
        let found = self.find_copy(bank, key(words));
        let copy = found.map_or(Operand::None, |index| self.copies.recent[index].copy);
        let copy = if copy.is_none() { self.copy_words(bank, words) } else { copy };
        let (copies, entry) = (&mut self.copies.recent, Copied { words: key(words), copy, last_use: self.insts.len() });
        let is_full = copies.len() == REMEMBERED_COPIES;
        match found.or_else(|| is_full.then(|| (0..copies.len()).min_by_key(|&index| copies[index].last_use))?) {
            Some(index) => copies[index] = entry,
            None => copies.push(entry),
        }
        copy
    }

    /// The scalar registers that hold words throughout the loops around this block, if those do not change them.
    fn loop_invariant(&mut self, words: &[Operand]) -> Option<Operand> {
        let is_invariant = |&word: &Operand| match word {
            Operand::Virtual(regs) => self.copies.earlier.contains(&regs.first().index()) && !self.out.is_vector(word),
            _ => word.constant().is_some(),
        };
        words
            .iter()
            .all(is_invariant)
            .then(|| self.before_loops(Invariant::Words(key(words)), |this| this.copy_words(Bank::Scalar, words)))?
    }

    /// What `make` gives, made once before the loops around this block, while there is room for it.
    pub(super) fn before_loops(&mut self, key: Invariant, make: impl FnOnce(&mut Self) -> Operand) -> Option<Operand> {
        let preheader = self.copies.preheader?;
        if let Some(&(_, made)) = self.copies.constants.iter().find(|constant| constant.0 == key) {
            return Some(made);
        }
        (self.copies.constants.len() < LOOP_CONSTANTS).then(|| {
            let (start, scc) = (self.insts.len(), self.scc);
            let made = make(self);
            self.copies.hoisted.extend(self.insts.drain(start..).map(|inst| (preheader, inst)));
            self.copies.constants.push((key, made));
            self.scc = scc;
            made
        })
    }

    pub(super) fn has_copy(&self, bank: Bank, words: &[Operand]) -> bool {
        self.find_copy(bank, key(words)).is_some()
    }

    fn find_copy(&self, bank: Bank, words: Key) -> Option<usize> {
        self.copies.recent.iter().position(|copied| {
            copied.words == words
                && self.out.bank_of(copied.copy) == Some(bank)
                && copied.last_use + reach(bank) >= self.insts.len()
        })
    }

    /// New registers that hold the words.
    pub(super) fn copy_words(&mut self, bank: Bank, words: &[Operand]) -> Operand {
        let regs = self.out.new_regs(bank, words.len() as u8);
        if let (Bank::Scalar, &[Operand::Constant(low), high]) = (bank, words)
            && low as i32 >= -16
            && Operand::Constant(low).word(1) == high
        {
            self.push(Inst::copy(regs, Operand::Constant(low)));
            return regs.into();
        }
        for (reg, &word) in regs.iter().zip(words) {
            if bank == Bank::Scalar && self.out.is_vector(word) {
                self.push(Inst::machine(Opcode::v_readfirstlane_b32, &[reg.into()], &[word]));
            } else {
                self.push(Inst::copy(reg, word));
            }
        }
        regs.into()
    }

    /// Two words as one operand: a constant if there is one, or else a pair that is scalar if both words are.
    pub(super) fn join(&mut self, words: [Operand; 2]) -> Operand {
        let constant = match words {
            [Operand::Undef, Operand::Undef] => Some(Operand::Undef),
            [Operand::Constant(low), Operand::Constant(high)] => {
                Operand::constant64(u64::from(high) << 32 | u64::from(low))
            }
            _ => None,
        };
        let is_vector = words.iter().any(|&word| self.out.is_vector(word));
        constant.unwrap_or_else(|| self.gather(if is_vector { Bank::Vector } else { Bank::Scalar }, &words))
    }
}

fn key(words: &[Operand]) -> Key {
    std::array::from_fn(|index| words.get(index).copied().unwrap_or_default())
}

/// The words of an operand. A constant fills a wider tuple with itself if it `repeats`, and else with its 64 bits.
pub(super) fn split(operand: Operand, dwords: u8, repeats: bool) -> super::Words {
    let period = match operand {
        Operand::Constant(_) if repeats => 1,
        Operand::Constant(_) | Operand::HighHalf(_) => 2,
        _ => u8::MAX,
    };
    (0..dwords).map(|index| operand.word(index % period)).collect()
}
