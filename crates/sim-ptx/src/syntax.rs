//! Parsed PTX. The registers and variables that a function declares are already resolved; labels and the module's
//! symbols, which may be used before they are defined, are still names.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warpwave_sim::Failure;

use crate::lanes::FRAME_ROW;
use crate::special::Special;
use crate::types::{Space, Type};

/// The text of a module.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl File<'_> {
    /// `name:line` of a byte offset.
    pub fn place(&self, at: usize) -> String {
        format!("{}:{}", self.name, self.text[..at].matches('\n').count() + 1)
    }

    /// An error that shows the line, with a caret under the byte at `at`.
    #[cold]
    pub fn error(&self, at: usize, message: impl std::fmt::Display) -> Failure {
        const CONTEXT: usize = 100;
        let shown = |character: char| if character.is_control() { ' ' } else { character };
        let before: Vec<char> = self.text[..at].rsplit('\n').next().unwrap_or("").chars().map(shown).collect();
        let column = before.len() + 1;
        let before = &before[before.len().saturating_sub(CONTEXT)..];
        let after = self.text[at..].lines().next().unwrap_or("").chars().take(CONTEXT).map(shown);
        let line: String = before.iter().copied().chain(after).collect();
        Failure::Input(format!("{}:{column}: {message}\n{line}\n{}^", self.place(at), " ".repeat(before.len())))
    }
}

/// The functions and variables of all modules.
#[derive(Default)]
pub struct Definitions<'a> {
    pub functions: Vec<Function<'a>>,
    pub variables: Vec<Variable<'a>>,
}

/// An index into [`Definitions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(usize),
    Variable(usize),
}

/// Of two definitions, the one with the later linkage wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    Internal,
    Extern,
    Weak,
    Common,
    Visible,
}

pub struct Declaration {
    pub at: usize,
    pub linkage: Linkage,
    pub definition: Option<Symbol>,
}

pub struct Module<'a> {
    pub file: File<'a>,
    pub declarations: FxHashMap<&'a str, Declaration>,
}

pub struct Variable<'a> {
    pub module: usize,
    pub name: &'a str,
    /// Where its declaration stands in the text.
    pub span: Range<usize>,
    pub space: Space,
    /// `None` for an array without a length.
    pub size: Option<u64>,
    pub align: u64,
    /// Its first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation<'a>>,
}

/// An address in an initialiser: `size` bytes of it, from bit `shift` on, go to `offset`.
pub struct Relocation<'a> {
    pub offset: usize,
    pub size: usize,
    pub shift: u32,
    pub name: &'a str,
    pub generic: bool,
    pub addend: u64,
}

pub struct Function<'a> {
    pub module: usize,
    pub name: &'a str,
    pub is_kernel: bool,
    pub results: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    pub bounds: Bounds,
    pub body: Body<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub most_threads: Option<[u32; 3]>,
    pub required_threads: Option<[u32; 3]>,
    pub cluster: Option<[u32; 3]>,
}

#[derive(Default)]
pub struct Body<'a> {
    /// The last one is a `ret` that stands for the closing brace.
    pub instructions: Vec<Instruction<'a>>,
    pub rows: u32,
    /// The special registers that it reads, each of which has a row.
    pub specials: Vec<(Special, u32)>,
    pub frame_size: u64,
    pub frame_align: u64,
    /// By scope and name.
    pub labels: FxHashMap<(usize, &'a str), Label<'a>>,
    /// For each scope, the one that encloses it.
    pub parents: Vec<Option<usize>>,
}

impl<'a> Body<'a> {
    pub fn label(&self, scope: usize, name: &'a str) -> Option<&Label<'a>> {
        std::iter::successors(Some(scope), |&scope| self.parents[scope])
            .find_map(|scope| self.labels.get(&(scope, name)))
    }
}

pub enum Label<'a> {
    Instruction(usize),
    BranchTargets(Vec<&'a str>),
    /// `.callprototype` or `.calltargets`.
    Callees,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Integer(u64),
    Single(f32),
    Double(f64),
}

impl Literal {
    /// Its bits as a value of this type, if it can be one.
    pub fn bits(self, ty: Type) -> Option<u64> {
        match (self, ty) {
            (Self::Integer(value), Type::Pred) => Some((value != 0).into()),
            (Self::Integer(value), Type::F32) => Some((value as i64 as f32).to_bits().into()),
            (Self::Integer(value), Type::F64) => Some((value as i64 as f64).to_bits()),
            (Self::Integer(value), _) => Some(value & ty.mask()),
            (Self::Single(value), Type::F64) => Some(f64::from(value).to_bits()),
            (Self::Single(value), _) => (ty.bits() == 32).then_some(value.to_bits().into()),
            (Self::Double(value), Type::F32) => Some((value as f32).to_bits().into()),
            (Self::Double(value), _) => (ty.bits() == 64).then_some(value.to_bits()),
        }
    }
}

/// A `.b128` register has the next row too.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub row: u32,
    pub ty: Type,
}

/// A `.local` or `.param` variable, which lies `offset` bytes after the address in a row.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub space: Space,
    pub row: u32,
    pub offset: u32,
    pub size: Option<u32>,
}

impl Slot {
    /// Whether the body declares it, rather than the function's header.
    pub fn is_in_frame(self) -> bool {
        self.row == FRAME_ROW
    }

    /// How many bytes may be accessed. Calls pass whole 32-bit registers, and llc relies on that for `<4 x i1>`.
    pub fn extent(self) -> Option<u64> {
        self.size.map(|size| u64::from(size).next_multiple_of(if self.space == Space::Param { 4 } else { 1 }))
    }
}

#[derive(Clone, Debug)]
pub enum Operand<'a> {
    Register(Register),
    Literal(Literal),
    Slot(Slot),
    /// A variable that the function declares, but that does not live on the stack.
    Variable(usize),
    /// A label, or a symbol of the module.
    Name(&'a str),
    /// `_`
    Sink,
    /// `!p`
    Not(Box<Self>),
    /// `p|q`
    Pair(Box<[Self; 2]>),
    /// `a+4`
    Sum(Box<Self>, u64),
    /// `[a]`
    Address(Box<Self>),
    /// `{a, b}`, or `(a, b)` in a call.
    List(Vec<Self>),
}

pub struct Instruction<'a> {
    pub span: Range<usize>,
    pub scope: usize,
    pub guard: Option<Operand<'a>>,
    /// The opcode with its modifiers: `add.rn.f32`.
    pub mnemonic: &'a str,
    pub operands: Vec<Operand<'a>>,
}
