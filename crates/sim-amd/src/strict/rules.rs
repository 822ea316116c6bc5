//! The hazards of each generation: pairs of instructions that the hardware does not keep apart by itself.
//!
//! A rule names a producer and a later consumer, each by its [`Kinds`] and by the [`Roles`] of a register that they
//! share, and says what has to stand between them. Unless a row says otherwise, it is from the generation's ISA manual.

use warpwave_amd_isa::immediate::Hwreg;
use warpwave_amd_isa::{Features, Generation, Isa};

use self::Cure::{Between, States, StatesFor};
use super::facts::{Facts, Kinds, Roles};
use super::matrix;

pub struct Rule {
    pub name: &'static str,
    /// What the processors have that it applies to.
    pub needs: Features,
    pub producer: Side,
    pub consumer: Side,
    pub cure: Cure,
}

/// An instruction of any of these kinds, with a register in any of these roles. Sides without roles share no register.
pub struct Side(pub Kinds, pub Roles);

pub enum Cure {
    /// Each instruction is one wait state, and `s_nop N` is N + 1.
    States(u8),
    /// As many wait states as this gives for the producer and the consumer, at most [`MOST_STATES`].
    StatesFor(fn(&Facts, &Facts) -> u8),
    /// So many instructions of any one of these sets of kinds; then the same in words.
    Between(&'static [(Kinds, u8)], &'static str),
}

pub const MOST_STATES: u8 = 20;

pub fn of(isa: Isa) -> &'static [Rule] {
    match isa.generation() {
        Generation::Gfx9 => GFX9,
        Generation::Gfx10 => &[],
        Generation::Gfx11 if isa.has(Features::TRANSCENDENTAL_HAZARD) => RDNA3,
        Generation::Gfx11 | Generation::Gfx12 => &RDNA3[..2],
    }
}

/// A row reads `name if features: producer's kinds [roles] => consumer's kinds [roles], cure;`.
macro_rules! rules {
    ($($name:literal $(if $($needs:ident)+)?: $($first:ident)|+ [$($gives:ident)*] => $($second:ident)|+ [$($takes:ident)*], $cure:expr;)*) => {
        &[$(Rule {
            name: $name,
            needs: Features::empty()$($(.union(Features::$needs))+)?,
            producer: Side(Kinds::empty()$(.union(Kinds::$first))+, Roles::empty()$(.union(Roles::$gives))*),
            consumer: Side(Kinds::empty()$(.union(Kinds::$second))+, Roles::empty()$(.union(Roles::$takes))*),
            cure: $cure,
        }),*]
    };
}

/// The manual for MI300, sections 4.5 and 7.5, and from LLVM what differs on the others.
/// A carry needs no wait states, though llc gives it two.
const GFX9: &[Rule] = rules! {
    "s_setreg before another access to its register": SETREG [] => SETREG | GETREG [],
        StatesFor(|set, next| if set.hardware_register().id == next.hardware_register().id { 2 } else { 0 });
    "s_setvskip before a read of MODE": SETVSKIP [] => GETREG [],
        StatesFor(|_, get| if get.hardware_register().id == Hwreg::MODE { 2 } else { 0 });
    "a write of MODE.vskip before a vector instruction": SETREG [] => VALU | VECTOR_MEMORY [],
        StatesFor(|set, _| if has_vskip(set.hardware_register()) { 2 } else { 0 });
    "SALU write of m0 before its implicit use": SALU [WRITES_SCALAR] => SALU | VECTOR_MEMORY [M0], States(1);

    "VALU write of an SGPR before a memory instruction": VALU [WRITES_SCALAR] => VMEM [CONSTANT M0], States(5);
    "VALU write of an SGPR before a VALU read" if CDNA3: VALU [WRITES_SCALAR] => VALU [CONSTANT], States(2);
    "VALU write of a lane select": VALU [WRITES_SCALAR] => READLANE | WRITELANE [LANE_SELECT], States(4);
    "VALU write of vcc before v_div_fmas": VALU [WRITES_SCALAR] => VALU [VCC], States(4);
    "VALU write of vcc or exec before vccz or execz": VALU [WRITES_SCALAR] => VALU [ZERO_FLAG], States(5);
    "VALU write of exec before DPP": VALU [WRITES_SCALAR] => DPP [EXEC], States(5);
    "VALU write of exec before a lane access" if CDNA3: VALU [WRITES_SCALAR] => READLANE | WRITELANE [EXEC], States(4);
    "VALU write of exec before MFMA": VALU [WRITES_SCALAR] => MFMA [EXEC], States(4);

    "VALU write of a wide store's data": VMEM [WIDE_DATA] => VALU [WRITES_VECTOR],
        StatesFor(|store, _| 1 + u8::from(store.isa.has(Features::CDNA3)));
    "VALU result before DPP": VALU [WRITES_VECTOR] => DPP [READS_VECTOR], States(2);
    "VALU result before a lane read" if CDNA3: VALU [WRITES_VECTOR] => READLANE [SOURCE], States(1);
    "forwarding of a partial result" if CDNA3: SHIFTS_RESULT [WRITES_VECTOR] => VALU [READS_VECTOR MERGED], States(1);
    "forwarding of a transcendental result" if CDNA3: TRANSCENDENTAL [WRITES_VECTOR] => PLAIN | DOT | MFMA [READS_VECTOR],
        States(1);

    "dot product before a read" if CDNA2: DOT [WRITES_VECTOR] => VALU | VECTOR_MEMORY [SOURCE], States(3);
    "dot product before another opcode" if CDNA2: DOT [WRITES_VECTOR] => VALU [ADDEND WRITES_VECTOR],
        StatesFor(|dot, next| if dot.instruction.opcode == next.instruction.opcode { 0 } else { 3 });

    "VALU result before a swap of lanes" if CDNA4: VALU [WRITES_VECTOR] => PERMLANE [SOURCE], States(2);
    "v_cmpx before a swap of lanes" if CDNA4: CMPX [] => PERMLANE [], States(4);

    "VALU result before MFMA": PLAIN | TRANSCENDENTAL [WRITES_VECTOR] => MFMA [SOURCE],
        StatesFor(|first, _| 2 + u8::from(matrix::fills_separate_agpr(first)));
    "VALU result before MFMA": PLAIN | TRANSCENDENTAL [WRITES_VECTOR] => MFMA [ADDEND],
        StatesFor(|first, _| 2 - u8::from(matrix::fills_separate_agpr(first)));
    "move between the register files" if CDNA1 GCN: PLAIN | TRANSCENDENTAL [WRITES_VECTOR] => PLAIN | VECTOR_MEMORY [SOURCE],
        StatesFor(matrix::around_move);
    "MFMA result as an accumulator": MFMA [WRITES_VECTOR] => MFMA [ADDEND], StatesFor(matrix::before_accumulating);
    "MFMA result as a factor": MFMA [WRITES_VECTOR] => MFMA [SOURCE], StatesFor(matrix::before_reading);
    "MFMA result before a VALU instruction": MFMA [WRITES_VECTOR] => PLAIN | TRANSCENDENTAL | DOT [READS_VECTOR],
        StatesFor(matrix::before_reading);
    "MFMA result before a VALU instruction": MFMA [WRITES_VECTOR] => PLAIN | TRANSCENDENTAL | DOT [WRITES_VECTOR],
        StatesFor(matrix::before_overwriting);
    "MFMA result before a memory instruction": MFMA [WRITES_VECTOR] => VECTOR_MEMORY [SOURCE],
        StatesFor(matrix::before_reading);
    "VALU write of what MFMA accumulates": XDL | SGEMM [ADDEND] => PLAIN | TRANSCENDENTAL | DOT [WRITES_VECTOR],
        StatesFor(matrix::before_overwriting_addend);
    // Known from LLVM.
    "f64 MFMA before an f64 fma": DGEMM [] => FMA_F64 [], States(2);
};

fn has_vskip(Hwreg { id, offset, size }: Hwreg) -> bool {
    const VSKIP: u8 = 28;
    id == Hwreg::MODE && (offset..offset + size).contains(&VSKIP)
}

/// The manual for RDNA3 has only the first, in section 7.9. The others are known from LLVM and from Mesa.
const RDNA3: &[Rule] = rules! {
    "WMMA result as a factor": WMMA [WRITES_VECTOR] => WMMA [SOURCE],
        Between(&[(Kinds::VALU, 1)], "v_nop or another VALU instruction");
    "v_cmpx before v_permlane": CMPX [] => PERMLANE [],
        Between(&[(Kinds::VALU.difference(Kinds::V_NOP), 1)], "a VALU instruction other than v_nop");
    "use of a transcendental result": TRANSCENDENTAL [WRITES_VECTOR] => VALU [READS_VECTOR],
        Between(
            &[(Kinds::VALU, 6), (Kinds::TRANSCENDENTAL, 2), (Kinds::DRAINS_VALU, 1)],
            "s_waitcnt_depctr depctr_va_vdst(0), six VALU instructions or two transcendental ones",
        );
};
