//! Exchanges the first two sources of an instruction.

use warpwave_amd_isa::{Encoding, Isa, Kind, Opcode};

use crate::{Inst, Op};

macro_rules! commuted {
    (same: $($same:ident)*; pairs: $($left:ident $right:ident,)*) => {
        fn listed(opcode: Opcode) -> Option<Opcode> {
            match opcode {
                $(Opcode::$same)|* => Some(opcode),
                $(Opcode::$left => Some(Opcode::$right), Opcode::$right => Some(Opcode::$left),)*
                _ => None,
            }
        }
    };
}

// Only what has a 32-bit encoding somewhere gains by it.
commuted! {
    same:
        v_add_f32 v_mul_f32 v_mul_dx9_zero_f32 v_min_f32 v_max_f32 v_fmac_f32 v_fmac_dx9_zero_f32 v_fmaak_f32 v_fma_f32
        v_add_f16 v_mul_f16 v_min_f16 v_max_f16 v_fmac_f16 v_mac_f16 v_fmaak_f16 v_madak_f16 v_fma_f16 v_pk_fmac_f16
        v_add_f64 v_mul_f64 v_min_f64 v_max_f64 v_fmac_f64 v_fma_f64
        v_mul_i32_i24 v_mul_hi_i32_i24 v_mul_u32_u24 v_mul_hi_u32_u24 v_min_i32 v_max_i32 v_min_u32 v_max_u32
        v_and_b32 v_or_b32 v_xor_b32 v_xnor_b32 v_add_nc_u32 v_add_co_u32 v_add_co_ci_u32
        v_add_nc_u16 v_mul_lo_u16 v_min_i16 v_max_i16 v_min_u16 v_max_u16
        v_dot2acc_f32_f16 v_dot2acc_f32_bf16 v_dot2c_i32_i16 v_dot4c_i32_i8 v_dot8c_i32_i4
        s_add_u32 s_add_i32 s_addc_u32 s_mul_i32 s_and_b32 s_or_b32 s_xor_b32;
    pairs:
        v_sub_f32 v_subrev_f32,
        v_sub_f16 v_subrev_f16,
        v_sub_nc_u32 v_subrev_nc_u32,
        v_sub_nc_u16 v_subrev_nc_u16,
        v_sub_co_u32 v_subrev_co_u32,
        v_sub_co_ci_u32 v_subrev_co_ci_u32,
}

/// The table has the comparisons of one type next to each other, so the mirrored one is a few rows away.
fn mirrored(opcode: Opcode) -> Option<Opcode> {
    let condition = |kind| match kind {
        Kind::Compare(condition) | Kind::ScalarCompare(condition) => Some(condition as u8),
        _ => None,
    };
    let row = opcode.row();
    let outcomes = condition(row.kind)?;
    let wanted = outcomes & 0b1010 | (outcomes & 1) << 2 | outcomes >> 2 & 1;
    let nearby = [0, 3, -3, 2, -2].into_iter();
    nearby.filter_map(|step| Opcode::from_index((opcode.index() as u16).wrapping_add_signed(step))).find(|other| {
        let other = other.row();
        condition(other.kind) == Some(wanted)
            && (other.src, other.implicit) == (row.src, row.implicit)
            && row.src[0] == row.src[1]
    })
}

/// The opcode that gives the same result from the first two sources in the other order, if the processor has one.
pub fn commuted(opcode: Opcode, isa: Isa) -> Option<Opcode> {
    listed(opcode).or_else(|| mirrored(opcode)).filter(|other| other.row().placement(isa.processor).is_some())
}

impl Inst {
    /// Exchanges the first two sources with their modifiers, if the result can stay the same. Gives whether it did.
    pub fn commute(&mut self, isa: Isa) -> bool {
        let Some(opcode) = self.opcode().and_then(|opcode| commuted(opcode, isa)) else { return false };
        match &mut self.encoding {
            Encoding::E32Dpp(_) | Encoding::E64Dpp(_) | Encoding::Dual(_) => return false,
            Encoding::Sdwa(sdwa) => sdwa.src.swap(0, 1),
            Encoding::Scaled(_) | Encoding::Scattered(_) | Encoding::Fixed | Encoding::E32 | Encoding::E64 => {}
        }
        self.op = Op::Machine(opcode);
        self.src.swap(0, 1);
        let m = &mut self.modifiers;
        for mask in [&mut m.neg, &mut m.abs, &mut m.sext, &mut m.op_sel, &mut m.op_sel_hi, &mut m.neg_hi] {
            *mask = *mask & !3 | (*mask & 1) << 1 | *mask >> 1 & 1;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::cmp::Ordering::{Equal, Greater, Less};

    use super::*;

    #[test]
    fn every_comparison_of_two_registers_has_its_mirror() {
        for opcode in Opcode::all().filter(|opcode| !opcode.row().src[1].is_immediate()) {
            let (Kind::Compare(condition) | Kind::ScalarCompare(condition)) = opcode.row().kind else { continue };
            let mirror = mirrored(opcode).unwrap_or_else(|| panic!("{opcode:?}"));
            let (Kind::Compare(other) | Kind::ScalarCompare(other)) = mirror.row().kind else { panic!("{mirror:?}") };
            for outcome in [Some(Less), Some(Equal), Some(Greater), None] {
                assert_eq!(condition.holds(outcome), other.holds(outcome.map(|order| order.reverse())), "{opcode:?}");
            }
        }
    }
}
