//! The generic intrinsics that count, reverse and funnel bits, or saturate.

use warpwave_amd_isa::{Opcode, Switches};
use warpwave_amd_mir::{Inst, Operand};
use warpwave_ir::{Intrinsic, Result, Value, bail};

use super::wide::Pair;
use super::words::{Alu, Made};
use crate::select::Selector;

const REVERSED_BYTES: u32 = 0x0001_0203;

impl Selector<'_> {
    pub(super) fn integer_intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value], width: u32) -> Result<Pair> {
        use Intrinsic::*;
        let mut words = [[Operand::None; 2]; 3];
        for (pair, &operand) in words.iter_mut().zip(operands) {
            *pair = self.pair(operand)?;
        }
        let [a, b, c] = words;
        let word = match (intrinsic, width) {
            (UMulHigh | SMulHigh, 64) => return Ok(self.multiply_high_wide(a, b, intrinsic == SMulHigh)),
            (Ctpop, 32 | 64) => self.count_ones(a),
            (Ctlz | Cttz, 32 | 64) => {
                let count = self.count_zeros(a, intrinsic == Ctlz);
                if b[0] == Operand::ONES { count } else { self.alu_constant(Alu::UMin, count, width) }
            }
            (Abs, 32) if self.out.is_vector(a[0]) => {
                let negated = self.alu(Alu::Sub, Operand::ZERO, a[0]);
                self.alu(Alu::SMax, a[0], negated)
            }
            (Abs, 32) => self.emit(Opcode::s_abs_i32, &[a[0]]),
            (BitReverse, 32) => self.on_either_unit(Opcode::s_brev_b32, Opcode::v_bfrev_b32, a[0]),
            (ByteSwap, 32) => {
                let swapped = self.emit(Opcode::v_perm_b32, &[a[0], a[0], Operand::Constant(REVERSED_BYTES)]);
                self.facts.record(swapped, Made::Bytes(a[0], REVERSED_BYTES), u32::MAX)
            }
            (Fshr, 32) => self.funnel_right([b[0], a[0]], c[0]),
            (Fshl, 32) => self.funnel_left([b[0], a[0]], c[0]),
            (UAddSat | USubSat | SAddSat | SSubSat, 16 | 32) => self.saturate(intrinsic, a[0], b[0], width),
            _ => bail!("`{}` of i{width} is not supported on this processor", intrinsic.name()),
        };
        Ok([word, if width == 64 { Operand::ZERO } else { Operand::None }])
    }

    fn on_either_unit(&mut self, scalar: Opcode, vector: Opcode, word: Operand) -> Operand {
        self.emit(if self.out.is_vector(word) { vector } else { scalar }, &[word])
    }

    fn count_ones(&mut self, pair: Pair) -> Operand {
        if !self.any_vector(&pair) && self.is_whole(pair) {
            let whole = self.join(pair);
            return self.emit(Opcode::s_bcnt1_i32_b64, &[whole]);
        }
        let [low, high] = pair.map(|word| match word {
            Operand::None | Operand::ZERO => Operand::ZERO,
            _ if self.out.is_vector(word) => {
                let count = self.emit(Opcode::v_bcnt_u32_b32, &[word, Operand::ZERO]);
                self.facts.record(count, Made::CountOnes(word), 63)
            }
            _ => self.emit(Opcode::s_bcnt1_i32_b32, &[word]),
        });
        self.alu(Alu::Add, high, low)
    }

    /// All ones for a zero.
    fn count_zeros(&mut self, pair: Pair, is_leading: bool) -> Operand {
        let (scalar, wide, vector) = match is_leading {
            true => (Opcode::s_clz_i32_u32, Opcode::s_clz_i32_u64, Opcode::v_clz_i32_u32),
            false => (Opcode::s_ctz_i32_b32, Opcode::s_ctz_i32_b64, Opcode::v_ctz_i32_b32),
        };
        if pair[1].is_none() {
            return self.on_either_unit(scalar, vector, pair[0]);
        }
        if !self.any_vector(&pair) {
            let whole = self.join(pair);
            return self.emit(wide, &[whole]);
        }
        let [low, high] = pair.map(|word| self.on_either_unit(scalar, vector, word));
        let (near, far) = if is_leading { (high, low) } else { (low, high) };
        let far = self.alu_constant(Alu::Or, far, 32);
        self.alu(Alu::UMin, near, far)
    }

    /// The high word of a pair that is shifted left by five bits of `amount`.
    fn funnel_left(&mut self, pair: Pair, amount: Operand) -> Operand {
        match self.shift_amount(amount, 31) {
            Operand::ZERO => pair[1],
            Operand::Constant(by) => self.funnel_right(pair, Operand::Constant(32 - by)),
            amount if pair[0] == pair[1] => {
                let rest = self.alu(Alu::Sub, Operand::ZERO, amount);
                self.funnel_right(pair, rest)
            }
            amount => {
                // One step first, since the other shift cannot be by 32.
                let once = [self.funnel_right(pair, Operand::Constant(1)), self.alu_constant(Alu::LShr, pair[1], 1)];
                let rest = self.alu(Alu::Xor, amount, Operand::ONES);
                self.funnel_right(once, rest)
            }
        }
    }

    fn saturate(&mut self, intrinsic: Intrinsic, a: Operand, b: Operand, width: u32) -> Operand {
        let is_scalar = width == 32 && !self.any_vector(&[a, b]);
        let (narrow, wide) = match intrinsic {
            Intrinsic::UAddSat if is_scalar => {
                let room = self.alu(Alu::Xor, b, Operand::ONES);
                let fitting = self.alu(Alu::UMin, a, room);
                return self.alu(Alu::Add, fitting, b);
            }
            Intrinsic::USubSat if is_scalar => {
                let fitting = self.alu(Alu::UMax, a, b);
                return self.alu(Alu::Sub, fitting, b);
            }
            Intrinsic::UAddSat => (Opcode::v_add_nc_u16, Opcode::v_add_nc_u32),
            Intrinsic::USubSat => (Opcode::v_sub_nc_u16, Opcode::v_sub_nc_u32),
            Intrinsic::SAddSat => (Opcode::v_add_nc_i16, Opcode::v_add_nc_i32),
            _ => (Opcode::v_sub_nc_i16, Opcode::v_sub_nc_i32),
        };
        let mut inst = Inst::machine(if width == 16 { narrow } else { wide }, &[], &[a, b]);
        inst.modifiers.switches |= Switches::CLAMP;
        self.emit_inst(inst)[0]
    }
}
