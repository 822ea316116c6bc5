//! A kernel's code and the functions that it may call, decoded once.
//!
//! What cannot run becomes a step that fails when a wave reaches it, so data or an unknown instruction on a path that is
//! never taken does no harm.

use warpwave_amd_isa::Isa;
use warpwave_sim::Cause;

use crate::step::Step;
use crate::wave::Declared;

/// A function, or what lies between two.
pub struct Piece {
    pub name: String,
    pub address: u64,
    pub bytes: Vec<u8>,
}

pub struct Code<'a> {
    pub isa: Isa,
    pub declared: Declared,
    /// After each piece comes an error, so a wave never runs past the last.
    pub steps: Vec<Result<Step, Cause>>,
    /// Of each step, in rising order.
    addresses: Vec<u64>,
    /// With the index of each one's first step.
    pieces: Vec<(usize, &'a Piece)>,
}

impl<'a> Code<'a> {
    pub fn decode(isa: Isa, declared: Declared, pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let mut code = Self { isa, declared, steps: Vec::new(), addresses: Vec::new(), pieces: Vec::new() };
        pieces.for_each(|piece| code.add(piece));
        code
    }

    fn add(&mut self, piece: &'a Piece) {
        self.pieces.push((self.steps.len(), piece));
        let mut offset = 0;
        while offset < piece.bytes.len() {
            self.addresses.push(piece.address + offset as u64);
            let (step, size) = match self.isa.decode(&piece.bytes[offset..]) {
                Ok((instruction, size)) => {
                    let next = piece.address + (offset + size) as u64;
                    let step = Step::new(self.isa, self.declared, instruction, next);
                    step.follow(self.steps.iter_mut().flatten());
                    (Ok(step), size)
                }
                Err(error) => (Err(Cause::new(error.to_string())), 4.min(piece.bytes.len() - offset)),
            };
            self.steps.push(step);
            offset += size;
        }
        self.addresses.push(piece.address + offset as u64);
        self.steps.push(Err(Cause::new("the wave runs past the end of the function")));
    }

    /// The step that starts at `address`.
    #[inline]
    pub fn index_of(&self, address: u64) -> Option<usize> {
        let index = self.addresses.partition_point(|&start| start <= address).checked_sub(1)?;
        (self.addresses[index] == address && self.steps[index].is_ok()).then_some(index)
    }

    /// The same, for the target of a jump.
    #[inline]
    pub fn step_at(&self, address: u64) -> Result<usize, Cause> {
        self.index_of(address).ok_or_else(|| Cause::new(format!("a jump to {address:#x}, where no instruction starts")))
    }

    pub fn address_of(&self, index: usize) -> u64 {
        self.addresses[index]
    }

    /// The function and offset of a step, and its assembly.
    pub fn describe(&self, index: usize) -> (String, String) {
        let (_, piece) = self.pieces[self.pieces.partition_point(|&(first, _)| first <= index) - 1];
        let text = match &self.steps[index] {
            Ok(step) => self.isa.display(&step.instruction).to_string(),
            Err(_) => "no instruction".to_owned(),
        };
        (format!("{}+{:#x}", piece.name, self.addresses[index] - piece.address), text)
    }
}
