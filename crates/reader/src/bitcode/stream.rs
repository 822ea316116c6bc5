//! LLVM's bitstream container: nested blocks of records, packed by abbreviations.
//!
//! A block states its length, so a [`Cursor`] steps over every inner block and hands it out as a [`Block`], which its
//! caller may enter at once, later or never. Reading past the end gives zeros, and is caught once for each record.

use std::rc::Rc;

use warpwave_ir::Result;

use super::record::{Record, damaged};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const MAX_WIDTH: u64 = 32;
/// Literals take no room in a record, so without a limit a small input could stand for any amount of work.
const MAX_ABBREVIATION_LEN: u64 = 64;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How many bits a refill gives, wherever in a byte it starts.
const REFILL: u8 = 56;

/// Its methods are always inlined, so that the loops over a record keep it in registers.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    /// The next `available` bits, which end at the position `end`.
    word: u64,
    available: u8,
    end: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, word: 0, available: 0, end: 0 }
    }

    #[inline(always)]
    fn position(&self) -> usize {
        self.end - usize::from(self.available)
    }

    #[inline(always)]
    fn seek(&mut self, position: usize) {
        (self.end, self.available) = (position, 0);
    }

    #[inline(always)]
    fn refill(&mut self) {
        let (position, start) = (self.position(), self.position() / 8);
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::as_array) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(self.bytes, start),
        };
        (self.word, self.available, self.end) = (word >> (position % 8), REFILL, position + usize::from(REFILL));
    }

    /// Takes `width` bits. Those above them in the result are unspecified.
    #[inline(always)]
    fn unmasked(&mut self, width: u8) -> u64 {
        if self.available < width {
            self.refill();
        }
        let word = self.word;
        (self.word, self.available) = (word >> width, self.available - width);
        word
    }

    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        self.unmasked(width) & ((1 << width) - 1)
    }

    #[inline(always)]
    pub fn variable(&mut self, width: u8) -> u64 {
        Encoding::variable(width).read(self)
    }

    /// The length of a list whose items take at least `width` bits each.
    #[inline(always)]
    fn length(&mut self, width: usize) -> Result<usize> {
        let length = self.variable(6);
        let end = length.saturating_mul(width as u64).saturating_add(self.position() as u64);
        if end > 8 * self.bytes.len() as u64 {
            return Err(damaged("a record is longer than its block"));
        }
        Ok(length as usize)
    }

    #[inline(always)]
    fn align(&mut self) {
        self.seek(self.position().next_multiple_of(32));
    }

    /// Takes bytes that start and end on a 32-bit boundary.
    #[inline(always)]
    fn aligned_bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.align();
        let bytes = self.bytes.get(self.position() / 8..).and_then(|rest| rest.get(..len));
        let bytes = bytes.ok_or_else(|| damaged("it ends in the middle of a block"))?;
        self.seek(self.position() + 8 * len);
        self.align();
        Ok(bytes)
    }

    #[inline(always)]
    pub fn is_overrun(&self) -> bool {
        self.position() > 8 * self.bytes.len()
    }

    fn block(&mut self) -> Result<Block<'a>> {
        let (id, width) = (self.variable(8), self.variable(4));
        self.align();
        let words = self.fixed(32) as usize;
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(damaged("a block's header is not valid"));
        }
        Ok(Block { id, width: width as u8, bytes: self.aligned_bytes(words.saturating_mul(4))? })
    }

    /// The next outermost block. Whatever follows the last one is padding.
    pub fn outer_block(&mut self) -> Result<Option<Block<'a>>> {
        let has_room = self.position() / 8 + 8 < self.bytes.len();
        (has_room && self.fixed(2) == ENTER_BLOCK).then(|| self.block()).transpose()
    }
}

#[cold]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let (mut word, rest) = ([0; 8], bytes.get(start..).unwrap_or_default());
    word[..rest.len()].copy_from_slice(rest);
    u64::from_le_bytes(word)
}

/// How a field is stored. One form serves for literals and for fixed and variable widths, since a branch on the kind
/// would be hard to predict.
#[derive(Clone, Copy)]
struct Encoding {
    literal: u64,
    width: u8,
    /// Which bits of a chunk hold the value, and which one says that another chunk follows.
    payload: u32,
    more: u32,
    is_char6: bool,
}

impl Encoding {
    const CHAR6: Self = Self { is_char6: true, ..Self::fixed(6) };

    const fn literal(literal: u64) -> Self {
        Self { literal, ..Self::fixed(0) }
    }

    const fn fixed(width: u8) -> Self {
        Self { literal: 0, width, payload: ((1u64 << width) - 1) as u32, more: 0, is_char6: false }
    }

    const fn variable(width: u8) -> Self {
        Self { width, more: 1 << (width - 1), ..Self::fixed(width - 1) }
    }

    #[inline(always)]
    fn read(self, bits: &mut Bits) -> u64 {
        let mut chunk = bits.unmasked(self.width) as u32;
        let (mut value, mut shift) = (self.literal | u64::from(chunk & self.payload), 0u8);
        while chunk & self.more != 0 {
            chunk = bits.unmasked(self.width) as u32;
            shift = shift.wrapping_add(self.width - 1);
            value |= u64::from(chunk & self.payload).wrapping_shl(shift.into());
        }
        if self.is_char6 { CHAR6[value as usize % 64].into() } else { value }
    }
}

#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Encoding),
    Blob,
    /// An error only once it is used: Zig defines such abbreviations.
    Invalid,
}

#[derive(Clone)]
struct Abbreviation {
    code: Encoding,
    fields: Vec<Encoding>,
    tail: Tail,
}

impl Abbreviation {
    fn parse(bits: &mut Bits) -> Option<Self> {
        let len = Some(bits.variable(5)).filter(|&len| len <= MAX_ABBREVIATION_LEN)?;
        let (mut fields, mut tail, mut in_array) = (Vec::with_capacity(len as usize), Tail::None, false);
        for _ in 0..len {
            let encoding = match (bits.fixed(1) == 0).then(|| bits.fixed(3)) {
                None => Encoding::literal(bits.variable(8)),
                Some(kind @ (1 | 2)) => match bits.variable(5) {
                    0 => Encoding::literal(0),
                    width @ 1..=MAX_WIDTH if kind == 1 => Encoding::fixed(width as u8),
                    width @ 2..=MAX_WIDTH => Encoding::variable(width as u8),
                    _ => return None,
                },
                Some(4) => Encoding::CHAR6,
                Some(kind @ (3 | 5)) => {
                    let is_first = matches!(tail, Tail::None);
                    in_array = is_first && kind == 3;
                    tail = if is_first && kind == 5 { Tail::Blob } else { Tail::Invalid };
                    continue;
                }
                Some(_) => return None,
            };
            match (tail, std::mem::take(&mut in_array), encoding) {
                (Tail::None, ..) => fields.push(encoding),
                (_, false, _) | (.., Encoding { width: 0, .. }) => tail = Tail::Invalid,
                _ => tail = Tail::Array(encoding),
            }
        }
        let code = (!fields.is_empty()).then(|| fields.remove(0))?;
        Some(Self { code, fields, tail })
    }

    #[inline(always)]
    fn read<'a>(&self, bits: &mut Bits<'a>, record: &mut Record<'a>) -> Result<()> {
        record.code = self.code.read(bits);
        for field in &self.fields {
            record.fields.push(field.read(bits));
        }
        match self.tail {
            Tail::None => {}
            Tail::Invalid => return Err(damaged("an abbreviation has an array or a blob in the wrong place")),
            Tail::Array(element) => {
                for _ in 0..bits.length(1)? {
                    record.fields.push(element.read(bits));
                }
            }
            Tail::Blob => {
                let len = bits.length(8)?;
                record.blob = bits.aligned_bytes(len)?;
            }
        }
        Ok(())
    }
}

/// The abbreviations that every block with a given id starts with.
#[derive(Default)]
pub struct BlockInfo([Option<Rc<Vec<Abbreviation>>>; 32]);

impl BlockInfo {
    pub fn read(block: Block) -> Result<Self> {
        const SET_BLOCK_ID: u64 = 1;
        let (mut info, mut record, mut target) = (Self::default(), Record::default(), usize::MAX);
        let mut cursor = block.enter(&info);
        loop {
            let entry = cursor.next(&mut record)?;
            if let Some(list) = info.0.get_mut(target) {
                Rc::make_mut(list.get_or_insert_default()).append(&mut cursor.own);
            }
            cursor.own.clear();
            match entry {
                Entry::End => return Ok(info),
                Entry::Record if record.code == SET_BLOCK_ID => target = record.reader().index()?,
                _ => {}
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub id: u64,
    width: u8,
    bytes: &'a [u8],
}

impl<'a> Block<'a> {
    pub fn bit_len(self) -> usize {
        8 * self.bytes.len()
    }

    pub fn enter(self, info: &BlockInfo) -> Cursor<'a> {
        let inherited = usize::try_from(self.id).ok().and_then(|id| info.0.get(id)?.clone());
        Cursor { bits: Bits::new(self.bytes), width: self.width, inherited, own: Vec::new() }
    }
}

pub enum Entry<'a> {
    Record,
    Block(Block<'a>),
    End,
}

pub struct Cursor<'a> {
    bits: Bits<'a>,
    width: u8,
    inherited: Option<Rc<Vec<Abbreviation>>>,
    own: Vec<Abbreviation>,
}

impl<'a> Cursor<'a> {
    /// Moves to the next entry. If that is a record, it is left in `record`.
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Entry<'a>> {
        // A copy, so that the position stays in a register.
        let mut bits = self.bits;
        record.fields.clear();
        record.blob = &[];
        let entry = loop {
            match bits.fixed(self.width) {
                END_BLOCK => break Entry::End,
                ENTER_BLOCK => {
                    self.bits = bits;
                    return self.bits.block().map(Entry::Block);
                }
                DEFINE_ABBREVIATION => {
                    self.bits = bits;
                    let abbreviation = Abbreviation::parse(&mut self.bits);
                    self.own.push(abbreviation.ok_or_else(|| damaged("an abbreviation is not valid"))?);
                    bits = self.bits;
                }
                UNABBREVIATED => {
                    record.code = bits.variable(6);
                    for _ in 0..bits.length(6)? {
                        record.fields.push(bits.variable(6));
                    }
                    break Entry::Record;
                }
                id => {
                    self.abbreviation((id - FIRST_ABBREVIATION) as usize)?.read(&mut bits, record)?;
                    break Entry::Record;
                }
            }
        };
        self.bits = bits;
        if bits.is_overrun() { Err(damaged("a block ends in the middle of a record")) } else { Ok(entry) }
    }

    /// Moves to the next record, past any inner blocks. False at the end.
    pub fn next_record(&mut self, record: &mut Record<'a>) -> Result<bool> {
        loop {
            match self.next(record)? {
                Entry::Record => return Ok(true),
                Entry::Block(_) => {}
                Entry::End => return Ok(false),
            }
        }
    }

    #[inline(always)]
    fn abbreviation(&self, index: usize) -> Result<&Abbreviation> {
        let inherited = self.inherited.as_deref().map_or(&[][..], Vec::as_slice);
        let found = inherited.get(index).or_else(|| self.own.get(index - inherited.len()));
        found.ok_or_else(|| damaged("a record uses an abbreviation that is not defined"))
    }
}
