//! The hazards of each generation: pairs of instructions that the hardware does not keep apart by itself.
//!
//! They are from the ISA manuals, but for those marked as known from LLVM.

use warpwave_amd_isa::{Features, Generation, Isa, Opcode, WaveSize};

use self::Cure::{Drain, Move, Nops, SettleMask, VectorNop};
use self::Distance::{Between, ByProducer, States};
use super::kinds::Kinds;
use super::{Consumer, Threat, matrix};
use crate::uses::Roles;

pub struct Rule {
    /// What the processors have that it applies to.
    needs: Features,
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
    ByProducer(fn(Isa, &Threat) -> u8),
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
        Self::having(Features::empty(), list)
    }

    const fn having(features: Features, list: &'static [Rule]) -> Self {
        let (mut producers, mut follow_masks, mut pair) = ([0; 32], false, 0);
        while pair < list.len() * 32 {
            let (rule, kind) = (pair / 32, pair % 32);
            if features.contains(list[rule].needs) {
                producers[kind] |= (list[rule].producer.0.bits() >> kind & 1) << rule;
            }
            follow_masks |= matches!(list[rule].cure, SettleMask);
            pair += 1;
        }
        Self { list, producers, follow_masks }
    }

    pub fn of(isa: Isa) -> &'static Self {
        match (isa.generation(), isa.wave) {
            (Generation::Gfx9, _) if isa.has(Features::CDNA3) => {
                &const { Self::having(Features::CDNA2.union(Features::CDNA3), GFX9) }
            }
            (Generation::Gfx9, _) if isa.has(Features::CDNA2) => {
                &const { Self::having(Features::CDNA2.union(Features::EARLY_MFMA), GFX9) }
            }
            (Generation::Gfx9, _) if isa.has(Features::CDNA1) => {
                &const { Self::having(Features::CDNA1.union(Features::GCN), GFX9) }
            }
            (Generation::Gfx9, _) => &const { Self::new(GFX9) },
            (Generation::Gfx10, _) => &const { Self::new(&[]) },
            (Generation::Gfx12, _) => &const { Self::new(RDNA3_5.split_at(2).0) },
            (Generation::Gfx11, wave) => match (isa.has(Features::TRANSCENDENTAL_HAZARD), wave) {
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

/// A row reads `name if features: producer's kinds [roles] => consumer's kinds [roles], distance, cure, excuse;`.
macro_rules! rules {
    ($($name:literal $(if $($needs:ident)+)?: $($first:ident)|+ [$($gives:ident)*] => $($second:ident)|+ [$($takes:ident)*],
        $distance:expr, $cure:expr $(, $excuse:expr)?;)*) => {
        &[$(Rule {
            needs: Features::empty()$($(.union(Features::$needs))+)?,
            producer: Side(Kinds::empty()$(.union(Kinds::$first))+, Roles::empty()$(.union(Roles::$gives))*),
            consumer: Side(Kinds::empty()$(.union(Kinds::$second))+, Roles::empty()$(.union(Roles::$takes))*),
            distance: $distance,
            cure: $cure,
            excuse: [$(Some($excuse as fn(&Threat, &Consumer) -> u8),)? None][0],
        }),*]
    };
}

const GFX9: &[Rule] = rules! {
    "hardware register": SETREG [HARDWARE] => SETREG | GETREG [HARDWARE], States(2), Nops;
    "vskip": SETS_VSKIP [] => VALU | MEMORY [], States(2), Nops;
    "implicit m0": SALU [SCALAR_RESULT] => SALU | PLAIN | MEMORY [M0], States(1), Nops;
    "scalar for memory": VALU [SCALAR_RESULT] => VMEM [SCALAR M0 EXEC], States(5), Nops;
    "scalar for the vector ALU": VALU [SCALAR_RESULT] => VALU [SCALAR LANE VCC ZERO_TEST EXEC], States(5), Nops,
        scalar_excuse;
    "data of a wide store": VMEM [LATE_DATA] => VALU [VECTOR_RESULT],
        ByProducer(|isa, _| 1 + u8::from(isa.has(Features::CDNA3))), Nops;
    "result for other lanes": SIMPLE [VECTOR_RESULT] => DPP | ONE_LANE | PERMLANE | MFMA [VECTOR_READ], States(2), Nops,
        lane_read_excuse;
    "partial result" if CDNA3: PARTIAL [VECTOR_RESULT] => VALU [VECTOR_READ VECTOR_RESULT], States(1), Nops;
    "transcendental result" if CDNA3: TRANS [VECTOR_RESULT] => PLAIN | DOT | MFMA [VECTOR_READ], States(1), Nops;
    "dot product" if CDNA2: DOT [VECTOR_RESULT] => VALU | MEMORY [VECTOR_READ VECTOR_RESULT], States(3), Nops,
        dot_excuse;
    "MFMA result": MFMA [VECTOR_RESULT] => VALU | MEMORY [VECTOR_READ VECTOR_RESULT],
        ByProducer(matrix::longest), Nops, matrix::excuse;
    "MFMA addend": XDL | SGEMM [ADDEND] => SIMPLE | MEMORY [VECTOR_RESULT], ByProducer(matrix::until_read), Nops;
    "move between the files" if CDNA1 GCN: SIMPLE [VECTOR_RESULT] => VALU | MEMORY [VECTOR_READ], States(3), Nops,
        matrix::move_excuse;
    // Known from LLVM.
    "memory after a move between the files" if CDNA1 GCN: PLAIN [] => MEMORY [],
        ByProducer(|_, first| matrix::changes_file(first.opcode).into()), Nops;
    "memory after the f64 unit" if EARLY_MFMA: DGEMM [] => MEMORY [], States(2), Nops;
    "f64 unit": DGEMM [] => FMA_F64 [], States(2), Nops;
};

const ALL: u8 = u8::MAX;

/// A carry is forwarded, and so is `exec` to an instruction whose lanes are independent. Before gfx942, the next
/// instruction waits for a plain source by itself.
fn scalar_excuse(_: &Threat, Consumer { isa, opcode, kinds, used, .. }: &Consumer) -> u8 {
    let overlaps = isa.has(Features::CDNA3);
    let needed = match used.roles {
        roles if roles.contains(Roles::ZERO_TEST) => 5,
        roles if roles.intersects(Roles::LANE | Roles::VCC) => 4,
        roles if roles.contains(Roles::SCALAR) => 2 * u8::from(overlaps),
        _ if kinds.contains(Kinds::DPP) => 5,
        _ if kinds.intersects(Kinds::MFMA | Kinds::PERMLANE) || kinds.contains(Kinds::ONE_LANE) && overlaps => 4,
        _ if *opcode == Some(Opcode::v_accvgpr_write_b32) && isa.has(Features::GCN) => 4,
        _ => 0,
    };
    5 - needed
}

fn lane_read_excuse(_: &Threat, consumer: &Consumer) -> u8 {
    match consumer.opcode {
        Some(Opcode::v_writelane_b32) => ALL,
        Some(Opcode::v_readlane_b32 | Opcode::v_readfirstlane_b32) => 2 - u8::from(consumer.isa.has(Features::CDNA3)),
        _ => 0,
    }
}

/// A chain of the same instruction accumulates without a gap.
fn dot_excuse(dot: &Threat, next: &Consumer) -> u8 {
    if next.opcode == Some(dot.opcode) && !next.used.roles.contains(Roles::SOURCE) { ALL } else { 0 }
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
