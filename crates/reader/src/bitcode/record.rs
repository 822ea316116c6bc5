//! A record's fields, and checked ways to read them.

use warpwave_ir::{Align, Error, Result, name};

#[cold]
pub fn damaged(cause: &str) -> Error {
    Error::new(format!("the bitcode is damaged: {cause}"))
}

#[cold]
fn unknown(what: &str, number: u64) -> Error {
    damaged(&format!("there is no {what} {number}"))
}

/// The entry of a table that a field names.
#[inline]
pub fn lookup<'t, T>(table: &'t [T], number: u64, what: &str) -> Result<&'t T> {
    usize::try_from(number).ok().and_then(|index| table.get(index)).ok_or_else(|| unknown(what, number))
}

/// As [`lookup`], for a field that counts from 1 and has 0 for none.
#[inline]
pub fn lookup_optional<'t, T>(table: &'t [T], number: u64, what: &str) -> Result<Option<&'t T>> {
    number.checked_sub(1).map(|number| lookup(table, number, what)).transpose()
}

/// Decodes a number that has its sign in its lowest bit.
#[inline]
pub fn signed(field: u64) -> u64 {
    match field {
        1 => 1 << 63,
        _ if field & 1 == 0 => field >> 1,
        _ => (field >> 1).wrapping_neg(),
    }
}

/// Decodes one more than an alignment's logarithm, or 0 for none.
#[inline]
pub fn alignment(field: u64) -> Result<Option<Align>> {
    match field.checked_sub(1) {
        Some(log2) if log2 > Align::MAX.log2().into() => Err(damaged("an alignment is too large")),
        log2 => Ok(log2.map(|log2| Align::from_log2(log2 as u32))),
    }
}

/// Decodes a string that has a byte in each field.
pub fn text(fields: &[u64]) -> String {
    let bytes: Vec<u8> = fields.iter().map(|&field| field as u8).collect();
    match String::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text,
        Ok(text) => name::from_bytes(text.as_bytes()),
        Err(error) => name::from_bytes(error.as_bytes()),
    }
}

/// One buffer serves for all the records of a block.
#[derive(Default)]
pub struct Record<'a> {
    pub code: u64,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    #[inline]
    pub fn reader(&self) -> Fields<'_> {
        Fields(&self.fields)
    }
}

/// The fields that are still to be read.
pub struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// A field that writers leave out when it is zero, or that older ones do not have.
    #[inline]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub fn next(&mut self) -> Result<u64> {
        self.optional().ok_or_else(too_short)
    }

    /// A count or a position. It saturates, so that it stays out of range.
    #[inline]
    pub fn index(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.next()?).unwrap_or(usize::MAX))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&array, rest) = self.0.split_first_chunk().ok_or_else(too_short)?;
        self.0 = rest;
        Ok(array)
    }

    pub fn take(&mut self, len: usize) -> Result<&'r [u64]> {
        self.0.split_off(..len).ok_or_else(too_short)
    }

    /// A string after its length.
    pub fn counted_text(&mut self) -> Result<String> {
        let len = self.index()?;
        self.take(len).map(text)
    }

    /// A string before a zero.
    pub fn terminated_text(&mut self) -> Result<String> {
        let len = self.0.iter().position(|&field| field == 0).ok_or_else(too_short)?;
        Ok(text(&self.take(len + 1)?[..len]))
    }

    /// The bounds of a range of integers, or `None` after stepping over those of a type wider than 64 bits.
    pub fn range(&mut self, bits: u64) -> Result<Option<[u64; 2]>> {
        if (1..=64).contains(&bits) {
            return Ok(Some(self.array()?.map(|bound| signed(bound) & u64::MAX >> (64 - bits))));
        }
        let limbs = self.next()?;
        self.take(limbs as u32 as usize)?;
        self.take((limbs >> 32) as usize)?;
        Ok(None)
    }
}

#[cold]
fn too_short() -> Error {
    damaged("a record is too short")
}
