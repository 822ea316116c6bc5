//! The pieces that a line of PTX is made of, and the macros that join them without going through `core::fmt`.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, GlobalId, Type, TypeKind, Value};

use crate::writer::Writer;

/// Appends pieces to the text, with nothing between them.
macro_rules! put {
    ($writer:expr, $($piece:expr),+ $(,)?) => {{
        $(let piece = $piece; $crate::syntax::Piece::write(piece, $writer);)+
    }};
}
pub(crate) use put;

/// Writes one instruction: the pieces of its opcode, a semicolon, and its operands.
///
/// `emit!(w, "add", ".s32"; sum, left, 1)` gives `add.s32 %r3, %r1, 1;`. Each piece is evaluated when the line has
/// got that far, so it may make a temporary but must not write an instruction.
macro_rules! emit {
    ($writer:expr, $($opcode:expr),+ $(; $first:expr $(, $operand:expr)*)?) => {{
        $crate::syntax::put!($writer, '\t', $($opcode,)+ $(' ', $first, $(", ", $operand,)*)? ";\n");
    }};
}
pub(crate) use emit;

pub trait Piece {
    fn write(self, w: &mut Writer);
}

/// Up to eight bytes of text, the first lowest. One store writes them, where a string would take a call of `memcpy`.
#[derive(Clone, Copy)]
pub struct Short {
    bytes: u64,
    len: usize,
}

impl Short {
    /// The numbers below this have eight digits at most.
    const NUMBERS: u32 = 100_000_000;

    const fn new(text: &str) -> Self {
        let mut bytes = [0; 8];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self { bytes: u64::from_le_bytes(bytes), len: text.len() }
    }

    #[inline]
    fn decimal(mut number: u32) -> Self {
        let mut digits = Self { bytes: 0, len: 0 };
        loop {
            digits = Self { bytes: digits.bytes << 8 | u64::from(b'0' + (number % 10) as u8), len: digits.len + 1 };
            number /= 10;
            if number == 0 {
                return digits;
            }
        }
    }
}

impl Piece for Short {
    #[inline]
    fn write(self, w: &mut Writer) {
        let end = w.text.len() + self.len;
        w.text.extend_from_slice(&self.bytes.to_le_bytes());
        w.text.truncate(end);
    }
}

/// A kind of register. All but predicates are untyped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pred,
    B16,
    B32,
    B64,
    B128,
}

impl Class {
    pub const ALL: [Self; 5] = [Self::Pred, Self::B16, Self::B32, Self::B64, Self::B128];

    /// The smallest that holds so many bits.
    #[inline]
    pub fn holding(bits: u32) -> Self {
        match bits {
            0..=1 => Self::Pred,
            2..=16 => Self::B16,
            17..=32 => Self::B32,
            33..=64 => Self::B64,
            _ => Self::B128,
        }
    }

    pub fn bits(self) -> u32 {
        [1, 16, 32, 64, 128][self as usize]
    }

    #[inline]
    pub fn prefix(self) -> Short {
        const PREFIXES: [Short; 5] =
            [Short::new("%p"), Short::new("%rs"), Short::new("%r"), Short::new("%rd"), Short::new("%rq")];
        PREFIXES[self as usize]
    }

    /// `.b32` and so on, which is also how a class is written as a piece.
    #[inline]
    pub fn untyped(self) -> &'static str {
        [".pred", ".b16", ".b32", ".b64", ".b128"][self as usize]
    }

    /// `.s32` or `.u32`, and so on.
    #[inline]
    pub fn integer(self, signed: bool) -> &'static str {
        [[".pred"; 2], [".u16", ".s16"], [".u32", ".s32"], [".u64", ".s64"], [".b128"; 2]][self as usize]
            [usize::from(signed)]
    }
}

/// `.f32`, `.bf16x2` and so on.
#[inline]
pub fn float_suffix(ty: Type) -> &'static str {
    match (ty.kind(), ty.is_vector()) {
        (TypeKind::Half, false) => ".f16",
        (TypeKind::Half, true) => ".f16x2",
        (TypeKind::BFloat, false) => ".bf16",
        (TypeKind::BFloat, true) => ".bf16x2",
        (TypeKind::Float, _) => ".f32",
        _ => ".f64",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub class: Class,
    pub number: u32,
    /// It may yet become one with others, so the text gets a hole in its place. Open registers have their own numbers.
    pub is_open: bool,
}

/// A copy between registers of one class, or of a constant's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move {
    pub target: Register,
    pub source: Operand,
}

/// What an instruction can read. A [`Value`] is written as [`Writer::operand`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Int(i64),
    F32(u32),
    F64(u64),
}

impl Operand {
    #[inline]
    pub fn open_number(self) -> Option<u32> {
        if let Self::Register(Register { number, is_open: true, .. }) = self { Some(number) } else { None }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// `[base+offset]`, from [`Writer::address`].
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Base,
    pub offset: i32,
}

impl Address {
    #[must_use]
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

impl From<Base> for Address {
    fn from(base: Base) -> Self {
        Self { base, offset: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Base {
    Register(Register),
    Symbol(GlobalId),
    /// A parameter of the function being written, by its place in the signature.
    Param(u32),
    /// The variable for an `alloca`.
    Stack(Value),
    /// The result of the function being written.
    Result,
    /// An argument of the call being written, by its place in the signature.
    CallArgument(u32),
    CallResult,
}

/// Pieces with commas between them.
pub struct Commas<I>(pub I);

/// A vector operand: `{a, b}`.
pub struct Braces<I>(pub I);

macro_rules! pieces {
    ($($($ty:ty),+ => |$piece:ident, $w:ident| $body:expr;)*) => {$($(
        impl Piece for $ty {
            #[inline]
            fn write(self, $w: &mut Writer) {
                let $piece = self;
                $body
            }
        }
    )+)*};
}

pieces! {
    &str => |text, w| put!(w, text.as_bytes());
    &[u8] => |bytes, w| w.text.extend_from_slice(bytes);
    char => |character, w| w.text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    u32, u64, usize, i32, i64 => |number, w| decimal(w, number);
    Class => |class, w| put!(w, class.untyped());
    Register => |register, w| w.write_register(register);
    Value => |value, w| put!(w, w.operand(value));
    &Value => |value, w| put!(w, *value);
    Block => |block, w| put!(w, "$L__BB", block.index());
    GlobalId => |id, w| put!(w, w.symbol(id));
    Operand => |operand, w| match operand {
        Operand::Register(register) => put!(w, register),
        Operand::Int(number) => put!(w, number),
        Operand::F32(bits) => put!(w, "0f", hexadecimal(bits)),
        Operand::F64(bits) => put!(w, "0d", hexadecimal((bits >> 32) as u32), hexadecimal(bits as u32)),
    };
    Base => |base, w| match base {
        Base::Register(register) => put!(w, register),
        Base::Symbol(id) => put!(w, id),
        Base::Param(index) => put!(w, &w.unit.names[w.id], "_param_", index),
        Base::Stack(alloca) => put!(w, "%stack", alloca.index()),
        Base::Result => put!(w, "func_retval0"),
        Base::CallArgument(index) => put!(w, "%argument", index),
        Base::CallResult => put!(w, "%result"),
    };
    Address => |address, w| put!(w, '[', address.base, (address.offset != 0).then_some(('+', address.offset)), ']');
}

#[inline]
fn decimal(w: &mut Writer, number: impl itoa::Integer + TryInto<u32>) {
    match number.try_into() {
        Ok(small @ ..Short::NUMBERS) => put!(w, Short::decimal(small)),
        _ => w.text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
    }
}

fn hexadecimal(word: u32) -> Short {
    let digit = |index: usize| b"0123456789ABCDEF"[(word >> (28 - 4 * index)) as usize & 15];
    Short { bytes: u64::from_le_bytes(std::array::from_fn(digit)), len: 8 }
}

impl<P: Piece> Piece for Option<P> {
    #[inline]
    fn write(self, w: &mut Writer) {
        if let Some(piece) = self {
            piece.write(w);
        }
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    #[inline]
    fn write(self, w: &mut Writer) {
        put!(w, self.0, self.1);
    }
}

impl<A: Piece, B: Piece, C: Piece> Piece for (A, B, C) {
    #[inline]
    fn write(self, w: &mut Writer) {
        put!(w, self.0, self.1, self.2);
    }
}

impl<I: IntoIterator<Item: Piece>> Piece for Commas<I> {
    fn write(self, w: &mut Writer) {
        for (index, piece) in self.0.into_iter().enumerate() {
            put!(w, (index > 0).then_some(", "), piece);
        }
    }
}

impl<I: IntoIterator<Item: Piece>> Piece for Braces<I> {
    fn write(self, w: &mut Writer) {
        put!(w, '{', Commas(self.0), '}');
    }
}
