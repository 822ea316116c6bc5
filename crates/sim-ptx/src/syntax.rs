//! A parsed module. Names that a function declares are already resolved, so its scopes are gone.

use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(u64),
    Single(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub row: u32,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Register(Register),
    Literal(Literal),
    /// `_`
    Sink,
    /// `!p`
    Not(Register),
    /// `p|q`
    Pair(Box<[Operand; 2]>),
    /// `{a, b}`, or `(a, b)` in a call.
    List(Vec<Operand>),
}

#[derive(Debug)]
pub struct Instruction<'a> {
    /// The opcode with its modifiers: `add.rn.f32`.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand>,
}
