//! Restates packed, dual and other compound instructions as plain ones that run at the same time.

use warpwave_amd_isa::{Encoding, Inline, Instruction, Isa, Modifiers, Opcode, Operand, Register, Type, Unused};

use super::operand::{Field, Origin, Source};
use super::part::Part;

/// A packed instruction, and what it does to each element.
const PACKED: [(Opcode, Opcode); 26] = [
    (Opcode::v_pk_add_u16, Opcode::v_add_nc_u16),
    (Opcode::v_pk_add_i16, Opcode::v_add_nc_i16),
    (Opcode::v_pk_sub_u16, Opcode::v_sub_nc_u16),
    (Opcode::v_pk_sub_i16, Opcode::v_sub_nc_i16),
    (Opcode::v_pk_mul_lo_u16, Opcode::v_mul_lo_u16),
    (Opcode::v_pk_mad_u16, Opcode::v_mad_u16),
    (Opcode::v_pk_mad_i16, Opcode::v_mad_i16),
    (Opcode::v_pk_lshlrev_b16, Opcode::v_lshlrev_b16),
    (Opcode::v_pk_lshrrev_b16, Opcode::v_lshrrev_b16),
    (Opcode::v_pk_ashrrev_i16, Opcode::v_ashrrev_i16),
    (Opcode::v_pk_min_u16, Opcode::v_min_u16),
    (Opcode::v_pk_min_i16, Opcode::v_min_i16),
    (Opcode::v_pk_max_u16, Opcode::v_max_u16),
    (Opcode::v_pk_max_i16, Opcode::v_max_i16),
    (Opcode::v_pk_add_f16, Opcode::v_add_f16),
    (Opcode::v_pk_mul_f16, Opcode::v_mul_f16),
    (Opcode::v_pk_fma_f16, Opcode::v_fma_f16),
    (Opcode::v_pk_fmac_f16, Opcode::v_fmac_f16),
    (Opcode::v_pk_min_f16, Opcode::v_min_f16),
    (Opcode::v_pk_max_f16, Opcode::v_max_f16),
    (Opcode::v_pk_minimum_f16, Opcode::v_minimum_f16),
    (Opcode::v_pk_maximum_f16, Opcode::v_maximum_f16),
    (Opcode::v_pk_add_f32, Opcode::v_add_f32),
    (Opcode::v_pk_mul_f32, Opcode::v_mul_f32),
    (Opcode::v_pk_fma_f32, Opcode::v_fma_f32),
    (Opcode::v_pk_mov_b32, Opcode::v_mov_b32),
];

/// At least one part, or `None` if the instruction is not simulated.
pub fn parts(isa: Isa, instruction: &Instruction) -> Option<Box<[Part]>> {
    let all = |plain: &[Instruction]| plain.iter().map(|plain| Part::new(isa, plain)).collect();
    if let Some(second) = instruction.second_half() {
        return all(&[*instruction, second]);
    }
    if let Some(&(_, opcode)) = PACKED.iter().find(|(packed, _)| *packed == instruction.opcode) {
        return all(&[element(instruction, opcode, 0)?, element(instruction, opcode, 1)?]);
    }
    let windows = |opcode| (0..4).map(|window| sum_of_differences(isa, instruction, opcode, window)).collect();
    let (modifiers, straight) = (instruction.modifiers, instruction.row().default_op_sel_hi());
    match instruction.opcode {
        Opcode::v_swap_b16 => all(&swap(instruction, Opcode::v_mov_b16)),
        Opcode::v_swap_b32 => all(&swap(instruction, Opcode::v_mov_b32)),
        Opcode::v_qsad_pk_u16_u8 => windows(Opcode::v_sad_u8),
        Opcode::v_mqsad_pk_u16_u8 | Opcode::v_mqsad_u32_u8 => windows(Opcode::v_msad_u8),
        // What is still packed is a dot product, for which the manuals leave the selection of halves undefined.
        _ if straight != 0 && (modifiers.op_sel & 3, modifiers.op_sel_hi & 3) != (0, 3) => None,
        _ => all(&[*instruction]),
    }
}

/// The plain instruction that computes the low (0) or the high (1) element of a packed one.
fn element(packed: &Instruction, opcode: Opcode, half: u8) -> Option<Instruction> {
    let Modifiers { op_sel, op_sel_hi, neg, neg_hi, .. } = packed.modifiers;
    let (selected, neg) = match packed.opcode {
        _ if matches!(packed.encoding, Encoding::Sdwa(_)) => return None,
        Opcode::v_pk_fmac_f16 => (3 * half, neg),
        Opcode::v_pk_mov_b32 => (op_sel >> half, neg >> half),
        _ if half == 0 => (op_sel, neg),
        _ => (op_sel_hi, neg_hi),
    };
    let mut plain = Instruction { opcode, modifiers: Modifiers { neg, op_sel: 0, ..packed.modifiers }, ..*packed };
    if packed.opcode == Opcode::v_pk_mov_b32 {
        plain.src[0] = packed.src[usize::from(half)];
    }
    if packed.row().dst[0] == Type::PkF32 {
        plain.dst[0] = dword(plain.dst[0], half);
        plain.src = std::array::from_fn(|index| dword(plain.src[index], selected >> index & 1));
    } else {
        plain.modifiers.op_sel = selected & 7 | (half * Modifiers::DST_HIGH);
    }
    Some(plain)
}

/// One register of several. A constant fills only the first.
fn dword(operand: Operand, index: u8) -> Operand {
    match operand {
        Operand::Register(Register { file, first, .. }) => {
            Operand::Register(Register { file, first: first.wrapping_add(index), dwords: 1 })
        }
        _ if index == 0 => operand,
        _ => Operand::Inline(Inline::ZERO),
    }
}

fn swap(instruction: &Instruction, opcode: Opcode) -> [Instruction; 2] {
    let op_sel = instruction.modifiers.op_sel;
    let mut back = Instruction::new(opcode, Encoding::E32, &instruction.src[..1], &instruction.dst[..1]);
    back.modifiers.op_sel = op_sel >> 3 & 1 | (op_sel & 1) << 3;
    [Instruction { opcode, ..*instruction }, back]
}

/// The `qsad` instructions slide a window of four bytes over the first source, and have a sum for each position.
fn sum_of_differences(isa: Isa, instruction: &Instruction, opcode: Opcode, window: u8) -> Option<Part> {
    let narrow = instruction.row().dst[0] == Type::U64;
    let mut plain = Instruction { opcode, ..*instruction };
    plain.dst[0] = dword(plain.dst[0], window >> u8::from(narrow));
    plain.src[2] = dword(plain.src[2], window);
    let mut part = Part::new(isa, &plain)?;
    let slide = |index: usize, step: u32, bits| {
        let origin = Origin::new(instruction.src[index], Type::U64, instruction.literal);
        Some(Source::new(origin, Type::U32, Field { shift: step * u32::from(window), bits }, false))
    };
    part.sources[0] = slide(0, 8, 32);
    if narrow {
        part.sources[2] = slide(2, 16, 16);
        let destination = part.destination.as_mut()?;
        destination.ty = Type::U16;
        (destination.field, destination.rest) = (Field::of(Type::U16, window % 2 == 1), Unused::Preserve);
    }
    Some(part)
}
