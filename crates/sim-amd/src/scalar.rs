//! The scalar ALU.
//!
//! Sources are extended to 64 bits as their types say and results are cut to their destination, so one function serves
//! both widths of an instruction, and often both signs.

use warpwave_amd_isa::{Condition, Implicit, Instruction, Isa, Kind, Opcode as Op, Operand, Register, Type};
use warpwave_sim::{Cause, fault};

use crate::valu::Part;
use crate::wave::Wave;

#[derive(Clone, Copy)]
pub struct Inputs {
    a: u64,
    b: u64,
    /// What the destination holds.
    old: u64,
    scc: bool,
    /// The width of the first source.
    bits: u32,
}

pub enum Operation {
    /// If the instruction writes `scc`, that says whether the result is not zero.
    Value(fn(Inputs) -> u64),
    /// Gives `scc` too.
    Flagged(fn(Inputs) -> (u64, bool)),
    Compare(Condition),
    Float(Box<Part>),
    /// Makes a new `exec` from the source and the old one. The destination gets the old one if it `saves`, else the new.
    Exec {
        combine: fn(u64, u64) -> u64,
        saves: bool,
    },
    /// Moves between registers whose numbers are offset by parts of `m0`: the source's, then the destination's.
    Relative(fn(u32) -> [u32; 2]),
}

impl Operation {
    /// `None` if the instruction is not simulated.
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let opcode = instruction.opcode;
        if opcode.row().src[0].is_float() || opcode.row().dst[0].is_float() {
            return Some(Self::Float(Box::new(Part::new(isa, instruction)?)));
        }
        if let Kind::ScalarCompare(condition) = opcode.row().kind {
            return Some(Self::Compare(condition));
        }
        let other = || exec(opcode).or_else(|| relative(opcode).map(Self::Relative));
        value(opcode).map(Self::Value).or_else(|| flagged(opcode).map(Self::Flagged)).or_else(other)
    }

    #[inline]
    pub fn execute(&self, instruction: &Instruction, wave: &mut Wave) -> Result<(), Cause> {
        let (row, destination) = (instruction.row(), instruction.dst[0]);
        let inputs = Inputs::read(instruction, wave);
        let mask = if row.dst[0].is_64_bit() { u64::MAX } else { u32::MAX.into() };
        let (result, scc) = match *self {
            Self::Value(function) => {
                let result = function(inputs) & mask;
                (result, result != 0)
            }
            Self::Flagged(function) => function(inputs),
            Self::Float(ref part) => part.compute_once(wave),
            // Only equality is asked of 64 bits.
            Self::Compare(condition) => (0, condition.holds(Some((inputs.a as i64).cmp(&(inputs.b as i64))))),
            Self::Exec { combine, saves } => {
                let old = wave.pair(Register::EXEC) & mask;
                let new = combine(inputs.a, old) & mask;
                wave.write_scalar(Operand::scalar(Register::EXEC, (inputs.bits / 32) as u8), new);
                (if saves { old } else { new }, new != 0)
            }
            Self::Relative(offsets) => return move_relative(instruction, wave, offsets(wave.m0())),
        };
        wave.write_scalar(destination, result);
        if row.implicit.contains(Implicit::WRITES_SCC) {
            wave.scc = scc;
        }
        Ok(())
    }
}

impl Inputs {
    #[inline]
    fn read(instruction: &Instruction, wave: &Wave) -> Self {
        let row = instruction.row();
        let extend = |bits: u64, ty| match ty {
            Type::I32 => bits as i32 as u64,
            Type::Hex if row.src[0] != Type::U32 => bits as i16 as u64,
            _ => bits,
        };
        let source = |index| extend(wave.read_scalar(instruction, index), row.src[index]);
        let old = instruction.dst[0].register().map_or(0, |register| wave.read_register(register));
        let bits = if row.src[0].is_64_bit() { 64 } else { 32 };
        Self { a: source(0), b: source(1), old: extend(old, row.dst[0]), scc: wave.scc, bits }
    }

    fn shift(self) -> u32 {
        self.b as u32 & (self.bits - 1)
    }

    /// The field of the first source whose offset and width the second gives.
    fn field(self, signed: bool) -> u64 {
        let Some(above) = 64u32.checked_sub((self.b as u32 >> 16 & 0x7f).min(self.bits)).filter(|&above| above < 64)
        else {
            return 0;
        };
        if signed {
            ((self.a as i64 >> self.shift()) << above >> above) as u64
        } else {
            self.a >> self.shift() << above >> above
        }
    }

    /// `count` of the first source's leading or trailing bits, or -1 if that is all of them.
    fn position(self, count: u32) -> u64 {
        if count >= self.bits { u64::MAX } else { count.into() }
    }

    fn leading_zeros(self, value: u64) -> u64 {
        self.position(value.leading_zeros() - (64 - self.bits))
    }
}

/// Gathers a bit, or `width` equal bits, for each group of four.
fn quads(mask: u64, width: u32) -> u64 {
    (0..16).filter(|quad| mask >> (4 * quad) & 15 != 0).fold(0, |all, quad| all | ((1 << width) - 1) << (width * quad))
}

fn value(opcode: Op) -> Option<fn(Inputs) -> u64> {
    Some(match opcode {
        Op::s_mov_b32 | Op::s_mov_b64 | Op::s_movk_i32 => |x| x.a,
        Op::s_cmov_b32 | Op::s_cmov_b64 | Op::s_cmovk_i32 => |x| if x.scc { x.a } else { x.old },
        Op::s_cselect_b32 | Op::s_cselect_b64 => |x| if x.scc { x.a } else { x.b },
        Op::s_not_b32 | Op::s_not_b64 => |x| !x.a,
        Op::s_and_b32 | Op::s_and_b64 => |x| x.a & x.b,
        Op::s_or_b32 | Op::s_or_b64 => |x| x.a | x.b,
        Op::s_xor_b32 | Op::s_xor_b64 => |x| x.a ^ x.b,
        Op::s_nand_b32 | Op::s_nand_b64 => |x| !(x.a & x.b),
        Op::s_nor_b32 | Op::s_nor_b64 => |x| !(x.a | x.b),
        Op::s_xnor_b32 | Op::s_xnor_b64 => |x| !(x.a ^ x.b),
        Op::s_and_not1_b32 | Op::s_and_not1_b64 => |x| x.a & !x.b,
        Op::s_or_not1_b32 | Op::s_or_not1_b64 => |x| x.a | !x.b,
        Op::s_lshl_b32 | Op::s_lshl_b64 => |x| x.a << x.shift(),
        Op::s_lshr_b32 | Op::s_lshr_b64 => |x| x.a >> x.shift(),
        Op::s_ashr_i32 | Op::s_ashr_i64 => |x| (x.a as i64 >> x.shift()) as u64,
        Op::s_bfe_u32 | Op::s_bfe_u64 => |x| x.field(false),
        Op::s_bfe_i32 | Op::s_bfe_i64 => |x| x.field(true),
        Op::s_bfm_b32 => |x| ((1 << (x.a & 31)) - 1) << (x.b & 31),
        Op::s_bfm_b64 => |x| ((1 << (x.a & 63)) - 1) << (x.b & 63),
        Op::s_bitset0_b32 => |x| x.old & !(1 << (x.a & 31)),
        Op::s_bitset0_b64 => |x| x.old & !(1 << (x.a & 63)),
        Op::s_bitset1_b32 => |x| x.old | 1 << (x.a & 31),
        Op::s_bitset1_b64 => |x| x.old | 1 << (x.a & 63),
        Op::s_bitcmp0_b32 | Op::s_bitcmp0_b64 => |x| !x.a >> x.shift() & 1,
        Op::s_bitcmp1_b32 | Op::s_bitcmp1_b64 => |x| x.a >> x.shift() & 1,
        Op::s_brev_b32 | Op::s_brev_b64 => |x| x.a.reverse_bits() >> (64 - x.bits),
        Op::s_bcnt0_i32_b32 | Op::s_bcnt0_i32_b64 => |x| (x.bits - x.a.count_ones()).into(),
        Op::s_bcnt1_i32_b32 | Op::s_bcnt1_i32_b64 => |x| x.a.count_ones().into(),
        Op::s_ff0_i32_b32 | Op::s_ff0_i32_b64 => |x| x.position(x.a.trailing_ones()),
        Op::s_ctz_i32_b32 | Op::s_ctz_i32_b64 => |x| x.position(x.a.trailing_zeros()),
        Op::s_clz_i32_u32 | Op::s_clz_i32_u64 => |x| x.leading_zeros(x.a),
        Op::s_cls_i32 | Op::s_cls_i32_i64 => |x| x.leading_zeros(x.a ^ (x.a as i64 >> 63) as u64),
        Op::s_sext_i32_i8 => |x| x.a as i8 as u64,
        Op::s_sext_i32_i16 => |x| x.a as i16 as u64,
        Op::s_bitreplicate_b64_b32 => |x| (0..32).fold(0, |all, bit| all | ((x.a >> bit & 1) * 3) << (2 * bit)),
        Op::s_quadmask_b32 | Op::s_quadmask_b64 => |x| quads(x.a, 1),
        Op::s_wqm_b32 | Op::s_wqm_b64 => |x| quads(x.a, 4),
        Op::s_abs_i32 => |x| (x.a as i32).unsigned_abs().into(),
        Op::s_absdiff_i32 => |x| (x.a.wrapping_sub(x.b) as i32).unsigned_abs().into(),
        Op::s_add_nc_u64 => |x| x.a.wrapping_add(x.b),
        Op::s_sub_nc_u64 => |x| x.a.wrapping_sub(x.b),
        Op::s_mul_i32 | Op::s_mul_u64 => |x| x.a.wrapping_mul(x.b),
        Op::s_mulk_i32 => |x| x.old.wrapping_mul(x.a),
        Op::s_mul_hi_u32 | Op::s_mul_hi_i32 => |x| x.a.wrapping_mul(x.b) >> 32,
        Op::s_pack_ll_b32_b16 => |x| x.a & 0xffff | x.b << 16,
        Op::s_pack_lh_b32_b16 => |x| x.a & 0xffff | x.b & !0xffff,
        Op::s_pack_hl_b32_b16 => |x| x.a >> 16 | x.b << 16,
        Op::s_pack_hh_b32_b16 => |x| x.a >> 16 | x.b & !0xffff,
        _ => return None,
    })
}

fn flagged(opcode: Op) -> Option<fn(Inputs) -> (u64, bool)> {
    fn carry(exact: u64) -> (u64, bool) {
        (exact, exact > u32::MAX.into())
    }
    fn overflow(exact: u64) -> (u64, bool) {
        (exact, exact != exact as i32 as u64)
    }
    fn first_if(x: Inputs, first: bool) -> (u64, bool) {
        (if first { x.a } else { x.b }, first)
    }
    Some(match opcode {
        Op::s_add_u32 => |x| carry(x.a + x.b),
        Op::s_addc_u32 => |x| carry(x.a + x.b + u64::from(x.scc)),
        Op::s_sub_u32 => |x| carry(x.a.wrapping_sub(x.b)),
        Op::s_subb_u32 => |x| carry(x.a.wrapping_sub(x.b + u64::from(x.scc))),
        Op::s_lshl1_add_u32 => |x| carry((x.a << 1) + x.b),
        Op::s_lshl2_add_u32 => |x| carry((x.a << 2) + x.b),
        Op::s_lshl3_add_u32 => |x| carry((x.a << 3) + x.b),
        Op::s_lshl4_add_u32 => |x| carry((x.a << 4) + x.b),
        Op::s_add_i32 => |x| overflow(x.a.wrapping_add(x.b)),
        Op::s_addk_i32 => |x| overflow(x.old.wrapping_add(x.a)),
        Op::s_sub_i32 => |x| overflow(x.a.wrapping_sub(x.b)),
        Op::s_min_i32 | Op::s_min_u32 => |x| first_if(x, (x.a as i64) < x.b as i64),
        Op::s_max_i32 | Op::s_max_u32 => |x| first_if(x, x.a as i64 >= x.b as i64),
        _ => return None,
    })
}

fn exec(opcode: Op) -> Option<Operation> {
    let (combine, saves): (fn(u64, u64) -> u64, _) = match opcode {
        Op::s_and_saveexec_b32 | Op::s_and_saveexec_b64 => (|a, exec| a & exec, true),
        Op::s_or_saveexec_b32 | Op::s_or_saveexec_b64 => (|a, exec| a | exec, true),
        Op::s_xor_saveexec_b32 | Op::s_xor_saveexec_b64 => (|a, exec| a ^ exec, true),
        Op::s_nand_saveexec_b32 | Op::s_nand_saveexec_b64 => (|a, exec| !(a & exec), true),
        Op::s_nor_saveexec_b32 | Op::s_nor_saveexec_b64 => (|a, exec| !(a | exec), true),
        Op::s_xnor_saveexec_b32 | Op::s_xnor_saveexec_b64 => (|a, exec| !(a ^ exec), true),
        Op::s_and_not0_saveexec_b32 | Op::s_and_not0_saveexec_b64 => (|a, exec| !a & exec, true),
        Op::s_or_not0_saveexec_b32 | Op::s_or_not0_saveexec_b64 => (|a, exec| !a | exec, true),
        Op::s_and_not1_saveexec_b32 | Op::s_and_not1_saveexec_b64 => (|a, exec| a & !exec, true),
        Op::s_or_not1_saveexec_b32 | Op::s_or_not1_saveexec_b64 => (|a, exec| a | !exec, true),
        Op::s_and_not0_wrexec_b32 | Op::s_and_not0_wrexec_b64 => (|a, exec| !a & exec, false),
        Op::s_and_not1_wrexec_b32 | Op::s_and_not1_wrexec_b64 => (|a, exec| a & !exec, false),
        _ => return None,
    };
    Some(Operation::Exec { combine, saves })
}

fn relative(opcode: Op) -> Option<fn(u32) -> [u32; 2]> {
    Some(match opcode {
        Op::s_movrels_b32 | Op::s_movrels_b64 => |m0| [m0, 0],
        Op::s_movreld_b32 | Op::s_movreld_b64 => |m0| [0, m0],
        Op::s_movrelsd_2_b32 => |m0| [m0 & 0x3ff, m0 >> 16 & 0x3ff],
        _ => return None,
    })
}

fn move_relative(instruction: &Instruction, wave: &mut Wave, [from, to]: [u32; 2]) -> Result<(), Cause> {
    let shifted = |operand: Operand, offset: u32| {
        let Some(Register { first, dwords, .. }) = operand.register().filter(|_| offset != 0) else {
            return Ok(operand);
        };
        let (first, declared) = (offset.wrapping_add(first.into()), wave.declared.sgprs);
        if first.saturating_add(dwords.into()) > declared.into() {
            fault!("m0 selects s{first}, and the descriptor declares {declared} SGPRs");
        }
        Ok::<_, Cause>(Operand::scalar(first as u8, dwords))
    };
    let mut moved = *instruction;
    (moved.src[0], moved.dst[0]) = (shifted(moved.src[0], from)?, shifted(moved.dst[0], to)?);
    wave.write_scalar(moved.dst[0], wave.read_scalar(&moved, 0));
    Ok(())
}
