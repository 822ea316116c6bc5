//! How a function of one lane's values becomes a loop over a wave, and the notation for tables of such functions.

use std::ops::Range;

use warpwave_amd_isa::{Condition, Features};
use warpwave_float::Format;

use crate::mode::Mode;

/// A value for each lane. A signed integer is extended to 64 bits, and anything else has zeros above it.
pub type Column = [u64; 64];

/// Fills in the column of results, and returns a flag for each lane: a carry, or the outcome of a comparison.
pub type Function = fn(&Work, &mut Column) -> u64;

/// What sets apart the instructions that share a function.
#[derive(Clone, Copy)]
pub struct Form {
    /// Those of the processor.
    pub features: Features,
    /// The width of the result.
    pub bits: u32,
    pub clamp: bool,
    pub condition: Condition,
    /// Which factors of a mixed dot product are signed.
    pub signed: [bool; 2],
    pub truth_table: u8,
    /// What the processor means by `fp8` and by `bf8`.
    pub fp8: &'static [Format; 2],
}

pub struct Work {
    pub sources: [Column; 3],
    /// The lane mask that the instruction reads: a selector, or a carry.
    pub flags: u64,
    /// Covers the active lanes.
    pub lanes: Range<usize>,
    pub form: Form,
    pub mode: Mode,
}

/// All that a lane knows besides its sources.
#[derive(Clone, Copy)]
pub struct Lane {
    pub number: usize,
    pub flag: bool,
    pub form: Form,
    pub mode: Mode,
}

impl Work {
    #[inline(always)]
    pub fn each<R: Outcome>(&self, results: &mut Column, function: impl Fn(Lane, [u64; 3]) -> R) -> u64 {
        let Self { sources: [a, b, c], form, mode, .. } = self;
        let mut flags = 0;
        for number in self.lanes.start..self.lanes.end.min(64) {
            let lane = Lane { number, flag: self.flags >> number & 1 != 0, form: *form, mode: *mode };
            let (value, flag) = function(lane, [a[number], b[number], c[number]]).split();
            results[number] = value;
            flags |= u64::from(flag) << number;
        }
        flags
    }
}

/// What a lane gives: a value, a flag, or both.
pub trait Outcome {
    fn split(self) -> (u64, bool);
}

macro_rules! outcomes {
    ($($type:ty: |$outcome:ident| $split:expr;)*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn split(self) -> (u64, bool) {
                let $outcome = self;
                $split
            }
        }
    )*};
}

outcomes! {
    u64: |value| (value, false);
    i64: |value| (value as u64, false);
    u32: |value| (value.into(), false);
    bool: |flag| (0, flag);
    (u64, bool): |both| both;
}

/// The [`Function`] that gives `$body` in each lane, with the sources as `$type` and `$context` made from the [`Lane`].
macro_rules! function {
    ($type:ty, $context:ident = $make:expr, |$($source:tt),*| $body:expr) => {
        (|work, results| {
            work.each(results, |lane, [a, b, c]| {
                #[allow(unused_variables)]
                let $context = $make(lane);
                let [$($source,)* ..] = [a as $type, b as $type, c as $type];
                $body
            })
        }) as $crate::valu::lanes::Function
    };
}

/// Looks an opcode up in rows of the form `names => |sources| result;`. An accumulator is the third source.
macro_rules! table {
    ($opcode:expr, $type:ty, $context:ident = $make:expr; $($($name:ident)+ => |$($source:tt),*| $body:expr;)*) => {
        match $opcode {
            $($(warpwave_amd_isa::Opcode::$name)|+ => {
                Some($crate::valu::lanes::function!($type, $context = $make, |$($source),*| $body))
            })*
            _ => None,
        }
    };
}

pub(super) use {function, table};
