//! The hazards of each generation: pairs of instructions that the hardware does not keep apart by itself.
//!
//! They are from the ISA manuals, but for those marked as known from LLVM.

use warpwave_amd_isa::{Element, Features, Generation, Isa, Kind, Opcode, WaveSize};

use self::Cure::{Drain, Move, Nops, SettleMask, VectorNop};
use self::Distance::{Between, ByOpcode, States};
use super::kinds::Kinds;
use super::{Consumer, Threat};
use crate::uses::Roles;

pub struct Rule {
    pub producer: Side,
    pub consumer: Side,
    pub distance: Distance,
    pub cure: Cure,
    /// How much of the distance this pair can do without.
    pub excuse: Option<fn(&Threat, &Consumer) -> u8>,
}

/// An instruction of any of these kinds, with a register in any of these roles. Sides without roles share no register.
pub struct Side(pub Kinds, pub Roles);

pub enum Distance {
    /// In wait states: each instruction is one, and `s_nop N` is N + 1.
    States(u8),
    /// The wait states depend on the producer.
    ByOpcode(fn(Opcode) -> u8),
    /// So many instructions of any one of these sets.
    Between(&'static [(Kinds, u8)]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cure {
    Nops,
    VectorNop,
    /// A move of the consumer's first source to itself, since a `v_nop` may be skipped.
    Move,
    /// A wait for all vector ALU results.
    Drain,
    /// After the consumer, a wait for its scalar result.
    SettleMask,
}

/// A bit for each rule of a [`Rules`].
pub type RuleSet = u32;

pub struct Rules {
    pub list: &'static [Rule],
    /// For each of the [`Kinds`], the rules whose producer it can be.
    producers: [RuleSet; 32],
    /// Whether some rule names [`Kinds::TAKES_SCALAR`].
    pub follow_masks: bool,
}

impl Rules {
    const fn new(list: &'static [Rule]) -> Self {
        let (mut producers, mut follow_masks, mut pair) = ([0; 32], false, 0);
        while pair < list.len() * 32 {
            let (rule, kind) = (pair / 32, pair % 32);
            producers[kind] |= (list[rule].producer.0.bits() >> kind & 1) << rule;
            follow_masks |= matches!(list[rule].cure, SettleMask);
            pair += 1;
        }
        Self { list, producers, follow_masks }
    }

    pub fn of(isa: Isa) -> &'static Self {
        match (isa.generation(), isa.wave) {
            (Generation::Gfx9, _) => &const { Self::new(CDNA3) },
            (Generation::Gfx10, _) => &const { Self::new(&[]) },
            (Generation::Gfx11 | Generation::Gfx12, wave) => match (isa.has(Features::TRANSCENDENTAL_HAZARD), wave) {
                (true, WaveSize::Wave32) => &const { Self::new(RDNA3.split_at(RDNA3.len() - 2).0) },
                (true, WaveSize::Wave64) => &const { Self::new(RDNA3) },
                (false, WaveSize::Wave32) => &const { Self::new(RDNA3_5.split_at(RDNA3_5.len() - 2).0) },
                (false, WaveSize::Wave64) => &const { Self::new(RDNA3_5) },
            },
        }
    }

    #[inline]
    pub fn produced_by(&self, kinds: Kinds) -> RuleSet {
        members(kinds.bits()).fold(0, |set, kind| set | self.producers[kind])
    }
}

/// The numbers of the bits that are set.
#[inline]
pub fn members(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A row reads `name: producer's kinds [roles] => consumer's kinds [roles], distance, cure, excuse;`.
macro_rules! rules {
    ($($name:literal: $($first:ident)|+ [$($gives:ident)*] => $($second:ident)|+ [$($takes:ident)*],
        $distance:expr, $cure:expr $(, $excuse:expr)?;)*) => {
        &[$(Rule {
            producer: Side(Kinds::empty()$(.union(Kinds::$first))+, Roles::empty()$(.union(Roles::$gives))*),
            consumer: Side(Kinds::empty()$(.union(Kinds::$second))+, Roles::empty()$(.union(Roles::$takes))*),
            distance: $distance,
            cure: $cure,
            excuse: [$(Some($excuse as fn(&Threat, &Consumer) -> u8),)? None][0],
        }),*]
    };
}

const CDNA3: &[Rule] = rules! {
    "hardware register": SETREG [HARDWARE] => SETREG | GETREG [HARDWARE], States(2), Nops;
    "vskip": SETS_VSKIP [] => VALU | MEMORY [], States(2), Nops;
    "implicit m0": SALU [SCALAR_RESULT] => SALU | PLAIN | MEMORY [M0], States(1), Nops;
    "scalar for memory": VALU [SCALAR_RESULT] => VMEM [SCALAR M0 EXEC], States(5), Nops;
    "scalar for the vector ALU": VALU [SCALAR_RESULT] => VALU [SCALAR LANE VCC ZERO_TEST EXEC], States(5), Nops,
        scalar_excuse;
    "data of a wide store": VMEM [LATE_DATA] => VALU [VECTOR_RESULT], States(2), Nops;
    "result for other lanes": SIMPLE [VECTOR_RESULT] => DPP | ONE_LANE | MFMA [VECTOR_READ], States(2), Nops,
        lane_read_excuse;
    "partial result": PARTIAL [VECTOR_RESULT] => VALU [VECTOR_READ VECTOR_RESULT], States(1), Nops;
    "transcendental result": TRANS [VECTOR_RESULT] => PLAIN | DOT | MFMA [VECTOR_READ], States(1), Nops;
    "dot product": DOT [VECTOR_RESULT] => VALU | MEMORY [VECTOR_READ VECTOR_RESULT], States(3), Nops, dot_excuse;
    "MFMA result": MFMA [VECTOR_RESULT] => VALU | MEMORY [VECTOR_READ VECTOR_RESULT], ByOpcode(until_stored), Nops,
        mfma_excuse;
    "MFMA addend": XDL [ADDEND] => SIMPLE | MEMORY [VECTOR_RESULT], ByOpcode(|mfma| passes(mfma) - 1), Nops;
    // Known from LLVM.
    "f64 unit": DGEMM [] => FMA_F64 [], States(2), Nops;
};

const ALL: u8 = u8::MAX;

/// A carry is forwarded, and so is `exec` to an instruction whose lanes are independent.
fn scalar_excuse(_: &Threat, Consumer { kinds, used, .. }: &Consumer) -> u8 {
    let needed = match used.roles {
        roles if roles.contains(Roles::ZERO_TEST) => 5,
        roles if roles.intersects(Roles::LANE | Roles::VCC) => 4,
        roles if roles.contains(Roles::SCALAR) => 2,
        _ if kinds.contains(Kinds::DPP) => 5,
        _ if kinds.intersects(Kinds::ONE_LANE | Kinds::MFMA) => 4,
        _ => 0,
    };
    5 - needed
}

fn lane_read_excuse(_: &Threat, consumer: &Consumer) -> u8 {
    match consumer.opcode {
        Some(Opcode::v_writelane_b32) => ALL,
        Some(Opcode::v_readlane_b32 | Opcode::v_readfirstlane_b32) => 1,
        _ => 0,
    }
}

/// A chain of the same instruction accumulates without a gap.
fn dot_excuse(dot: &Threat, next: &Consumer) -> u8 {
    if next.opcode == Some(dot.opcode) && !next.used.roles.contains(Roles::SOURCE) { ALL } else { 0 }
}

fn passes(opcode: Opcode) -> u8 {
    opcode.row().kind.matrix().map_or(1, |matrix| matrix.passes)
}

fn element(opcode: Opcode) -> Option<Element> {
    if let Kind::Mfma(matrix) = opcode.row().kind { Some(matrix.a) } else { None }
}

/// The wait states until the vector ALU can use an MFMA's result.
fn until_written(mfma: Opcode) -> u8 {
    match (element(mfma), passes(mfma)) {
        (Some(Element::F32), passes) | (Some(Element::F64), passes @ ..=4) => passes + 2,
        (_, passes) => passes + 3,
    }
}

/// The wait states until a memory instruction can read it, which are the most that anything needs.
fn until_stored(mfma: Opcode) -> u8 {
    if element(mfma) == Some(Element::F64) { passes(mfma) / 4 * 9 } else { until_written(mfma) }
}

/// The wait states until another MFMA can add to it. It is forwarded to one as long that takes just those registers.
fn until_added(first: &Threat, second: &Consumer) -> u8 {
    let length = passes(first.opcode);
    let is_forwarded = second.opcode.map(passes) == Some(length) && second.used.span == first.span;
    match element(first.opcode) {
        Some(Element::F64) if second.kinds.contains(Kinds::XDL) => 0,
        Some(Element::F64) if length == 4 => 4,
        _ if is_forwarded && length > 2 => 0,
        _ if is_forwarded => 2,
        Some(Element::F32) => length,
        _ => length + 1,
    }
}

fn mfma_excuse(mfma: &Threat, next: &Consumer) -> u8 {
    let (is_read, is_mfma) =
        (next.used.roles.contains(Roles::SOURCE), next.opcode.is_some() && next.kinds.intersects(Kinds::MFMA));
    let needed = match () {
        _ if is_read && next.kinds.intersects(Kinds::MEMORY) => return 0,
        _ if is_read || !is_mfma => until_written(mfma.opcode),
        _ if next.used.roles.contains(Roles::ADDEND) => until_added(mfma, next),
        _ => 0,
    };
    until_stored(mfma.opcode) - needed
}

/// How many vector ALU instructions later a result can still be forwarded.
pub const FORWARDING_REACH: u8 = 8;

/// The last two are for waves of 64, which run in two halves. All but WMMA's are known from LLVM.
const RDNA3: &[Rule] = rules! {
    "transcendental result": TRANS [VECTOR_RESULT] => VALU [VECTOR_READ],
        Between(&[(Kinds::VALU, 6), (Kinds::TRANS, 2), (Kinds::DRAIN, 1)]), Drain;
    "WMMA result as a factor": WMMA [VECTOR_RESULT] => WMMA [SOURCE], Between(&[(Kinds::VALU, 1)]), VectorNop;
    "exec for a permutation": CMPX [] => PERMLANE [], Between(&[(Kinds::COMPUTING, 1)]), Move;
    "forwarding across a write of exec": COMPUTING [VECTOR_RESULT] => VALU [VECTOR_READ],
        Between(&[(Kinds::VALU, FORWARDING_REACH), (Kinds::DRAIN, 1)]), Drain, forwarding_excuse;
    "overwritten lane mask": VALU [MASK] => SALU | VALU [SCALAR_RESULT],
        Between(&[(Kinds::TAKES_SCALAR, 1)]), SettleMask;
};

const RDNA3_5: &[Rule] = RDNA3.split_at(1).1;

/// It takes a second source, written at most four instructions ago and at most two after the first, with a scalar write
/// of `exec` between the two.
fn forwarding_excuse(older: &Threat, consumer: &Consumer) -> u8 {
    if !older.precedes_exec {
        return ALL;
    }
    let is_second = |newer: &Threat| {
        newer.rule == older.rule
            && newer.left[0] + 4 >= FORWARDING_REACH
            && (older.left[0] + 1..=older.left[0] + 3).contains(&newer.left[0])
            && consumer
                .uses
                .iter()
                .any(|used| used.roles.intersects(Roles::VECTOR_READ) && used.span.overlaps(newer.span))
    };
    if consumer.threats.iter().any(is_second) { 0 } else { ALL }
}
