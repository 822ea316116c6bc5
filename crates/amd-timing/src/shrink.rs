//! Gives each instruction its shortest encoding, after allocation, and drops comparisons that `scc` already answers.

use warpwave_amd_isa::{Encoding, Features, File, Implicit, Inline, Isa, Modifiers, Opcode, Register, Row, Type};
use warpwave_amd_mir::{Block, Exit, Function, Inst, Op, Operand, Target, Test};

/// An instruction that adds its third source; then its forms that add to the destination, that add a literal, and that
/// multiply by a literal.
const ACCUMULATING: [(Opcode, Opcode, Option<[Opcode; 2]>); 8] = [
    (Opcode::v_mad_f32, Opcode::v_mac_f32, Some([Opcode::v_madak_f32, Opcode::v_madmk_f32])),
    (Opcode::v_fma_f32, Opcode::v_fmac_f32, Some([Opcode::v_fmaak_f32, Opcode::v_fmamk_f32])),
    (Opcode::v_fma_f16, Opcode::v_fmac_f16, Some([Opcode::v_fmaak_f16, Opcode::v_fmamk_f16])),
    (Opcode::v_fma_f64, Opcode::v_fmac_f64, None),
    (Opcode::v_dot2_f32_f16, Opcode::v_dot2acc_f32_f16, None),
    (Opcode::v_dot2_i32_i16, Opcode::v_dot2c_i32_i16, None),
    (Opcode::v_dot4_i32_i8, Opcode::v_dot4c_i32_i8, None),
    (Opcode::v_dot8_i32_i4, Opcode::v_dot8c_i32_i4, None),
];

pub fn shrink(function: &mut Function) {
    let target = function.target;
    for block in function.blocks.values_mut() {
        drop_zero_tests(block);
        for inst in &mut block.insts {
            let Some(opcode) = inst.opcode() else { continue };
            if inst.encoding.is_e64() {
                accumulate(inst, &target);
                shorten(inst, &target);
            }
            if opcode.row().format().is_scalar_alu() {
                shrink_scalar(inst, opcode, target.isa);
            }
        }
    }
}

pub fn is_vgpr(operand: Operand) -> bool {
    operand.fixed().is_some_and(|register| register.file == File::Vector)
}

/// The bits of a constant that takes the literal, in a place of 16 or 32 bits.
pub fn literal(operand: Operand, ty: Type) -> Option<u32> {
    let bits = operand.constant().filter(|_| !ty.is_64_bit() && !ty.is_immediate())?;
    let bits = if ty.is_16_bit() { bits & 0xffff } else { bits };
    (matches!(ty, Type::K16 | Type::K32) || Inline::with_bits(bits.into(), ty).is_none()).then_some(bits)
}

/// Goes to the 32-bit encoding if the operands allow it, commuting them if need be. Gives whether it did.
fn shorten(inst: &mut Inst, target: &Target) -> bool {
    let (Some(opcode), isa) = (inst.opcode(), target.isa) else { return false };
    let short = match inst.encoding {
        Encoding::E64 => Encoding::E32,
        Encoding::E64Dpp(dpp) => Encoding::E32Dpp(dpp),
        _ => return false,
    };
    let row = opcode.row();
    let needs_vgpr = !matches!(row.src[1], Type::None | Type::K16 | Type::K32) && !is_vgpr(inst.src[1]);
    let fits = inst.modifiers == Modifiers::default()
        && isa.has_encoding(opcode, short)
        && has_short_operands(inst, row, target)
        && (!needs_vgpr || is_vgpr(inst.src[0]) && inst.commute(isa));
    if fits {
        inst.encoding = short;
    }
    fits
}

/// The 32-bit encodings have no field for a mask, and spend a bit of a 16-bit operand's field on its half.
fn has_short_operands(inst: &Inst, row: &Row, target: &Target) -> bool {
    let mut places = inst.dst.iter().zip(row.dst).chain(inst.src.iter().zip(row.src));
    places.all(|(&operand, ty)| match operand {
        _ if ty == Type::Mask => operand.is_none() || operand == target.vcc().into(),
        Operand::Fixed(register) if ty.is_16_bit() && target.has(Features::TRUE16) => register.first < 128,
        _ => true,
    })
}

/// Turns a multiply-add into a form with a 32-bit encoding, if there is one for its operands.
fn accumulate(inst: &mut Inst, target: &Target) {
    let Some(&(opcode, in_place, with_literal)) = ACCUMULATING.iter().find(|entry| inst.op == Op::Machine(entry.0))
    else {
        return;
    };
    let (row, [a, b, c, _]) = (opcode.row(), inst.src);
    if inst.modifiers != (Modifiers { op_sel_hi: row.default_op_sel_hi(), ..Modifiers::default() }) {
        return;
    }
    let is_literal = |operand| literal(operand, row.src[0]).is_some();
    let (opcode, src) = match with_literal {
        // A constant would mean something else to a packed operand of the short form.
        _ if c == inst.dst[0] && (with_literal.is_some() || a.fixed().and(b.fixed()).is_some()) => {
            (in_place, [a, b, Operand::None])
        }
        Some([added, _]) if is_literal(c) => (added, [a, b, c]),
        Some([_, multiplied]) if is_literal(b) && is_vgpr(c) => (multiplied, [a, b, c]),
        Some([_, multiplied]) if is_literal(a) && is_vgpr(c) => (multiplied, [b, a, c]),
        _ => return,
    };
    let mut short =
        Inst { encoding: inst.encoding, traits: inst.traits, ..Inst::new(Op::Machine(opcode), &inst.dst, &src) };
    if shorten(&mut short, target) {
        *inst = short.at(inst.site);
    }
}

/// The form of a comparison that holds 16 bits of its second source, and whether it extends their sign.
fn with_immediate(opcode: Opcode) -> Option<(Opcode, bool)> {
    let step = opcode.index().checked_sub(Opcode::s_cmp_eq_i32.index()).filter(|_| opcode <= Opcode::s_cmp_le_u32)?;
    Some((Opcode::from_index((Opcode::s_cmpk_eq_i32.index() + step) as u16)?, opcode.row().src[0] == Type::I32))
}

/// Avoids the literal of a scalar instruction.
fn shrink_scalar(inst: &mut Inst, mut opcode: Opcode, isa: Isa) {
    let is_literal = |operand| literal(operand, Type::U32).is_some();
    if is_literal(inst.src[0]) && inst.src[1].fixed().is_some() && inst.commute(isa) {
        opcode = inst.opcode().unwrap_or(opcode);
    }
    let place = usize::from(opcode != Opcode::s_mov_b32);
    let Some(bits) = literal(inst.src[place], Type::U32) else { return };
    let (short, is_signed_short) = (Operand::Immediate(bits as u16), bits as i32 == i32::from(bits as i16));
    let is_in_place = is_signed_short && inst.dst[0] == inst.src[0];
    let (opcode, src) = match (opcode, with_immediate(opcode)) {
        (Opcode::s_mov_b32, _) if is_signed_short => (Opcode::s_movk_i32, [short, Operand::None]),
        (Opcode::s_mov_b32, _) if !is_literal(Operand::Constant(bits.reverse_bits())) => {
            (Opcode::s_brev_b32, [Operand::Constant(bits.reverse_bits()), Operand::None])
        }
        (Opcode::s_add_i32, _) if is_in_place => (Opcode::s_addk_i32, [short, Operand::None]),
        (Opcode::s_mul_i32, _) if is_in_place => (Opcode::s_mulk_i32, [short, Operand::None]),
        (_, Some((opcode, is_signed)))
            if inst.src[0].fixed().is_some() && if is_signed { is_signed_short } else { bits <= 0xffff } =>
        {
            (opcode, [inst.src[0], short])
        }
        _ => return,
    };
    if opcode.row().placement(isa.processor).is_some() {
        inst.op = Op::Machine(opcode);
        inst.src[..2].copy_from_slice(&src);
    }
}

/// The result of which `scc` tells, after this instruction, whether it is other than zero.
fn tested_result(inst: &Inst) -> Option<Register> {
    use Opcode as O;
    let is_tested = match inst.opcode()? {
        O::s_cselect_b32 | O::s_cselect_b64 => {
            inst.src[0].constant().is_some_and(|bits| bits != 0) && inst.src[1] == Operand::ZERO
        }
        O::s_and_b32 | O::s_or_b32 | O::s_xor_b32 | O::s_nand_b32 | O::s_nor_b32 | O::s_xnor_b32 | O::s_not_b32 => true,
        O::s_and_b64 | O::s_or_b64 | O::s_xor_b64 | O::s_nand_b64 | O::s_nor_b64 | O::s_xnor_b64 | O::s_not_b64 => true,
        O::s_and_not1_b32 | O::s_and_not1_b64 | O::s_or_not1_b32 | O::s_or_not1_b64 | O::s_abs_i32 => true,
        O::s_lshl_b32 | O::s_lshr_b32 | O::s_ashr_i32 | O::s_lshl_b64 | O::s_lshr_b64 | O::s_ashr_i64 => true,
        O::s_bfe_u32 | O::s_bfe_i32 | O::s_bfe_u64 | O::s_bfe_i64 | O::s_bcnt1_i32_b32 | O::s_bcnt1_i32_b64 => true,
        _ => false,
    };
    inst.dst[0].fixed().filter(|result| is_tested && result.first < Register::TTMP)
}

/// Makes the readers of `scc`, from this instruction on, take it the other way round, if they all can.
fn invert_readers(insts: &mut [Inst], exit: &mut Exit) -> bool {
    let next_write = insts.iter().position(|inst| inst.implicit().contains(Implicit::WRITES_SCC));
    let end = next_write.map_or(insts.len(), |index| index + 1);
    let reads = |inst: &Inst| inst.implicit().contains(Implicit::READS_SCC);
    let selects = |inst: &Inst| matches!(inst.op, Op::Machine(Opcode::s_cselect_b32 | Opcode::s_cselect_b64));
    if !insts[..end].iter().filter(|inst| reads(inst)).all(selects) {
        return false;
    }
    insts[..end].iter_mut().filter(|inst| reads(inst)).for_each(|select| select.src.swap(0, 1));
    if let (None, Exit::Branch(Test::Scc, targets)) = (next_write, exit) {
        targets.reverse();
    }
    true
}

fn drop_zero_tests(block: &mut Block) {
    let (mut tested, mut kept): (Option<Register>, _) = (None, 0);
    for index in 0..block.insts.len() {
        let (inst, rest) = block.insts[index..].split_at_mut(1);
        let inst = &inst[0];
        let is_known = tested.is_some_and(|register| inst.src[..2] == [register.into(), Operand::ZERO]);
        let is_redundant = is_known
            && match inst.opcode() {
                Some(Opcode::s_cmp_lg_u32 | Opcode::s_cmp_lg_i32 | Opcode::s_cmp_lg_u64) => true,
                Some(Opcode::s_cmp_eq_u32 | Opcode::s_cmp_eq_i32 | Opcode::s_cmp_eq_u64) => {
                    invert_readers(rest, &mut block.exit)
                }
                _ => false,
            };
        if is_redundant {
            continue;
        }
        let keeps = |register: &Register| {
            !inst.implicit().contains(Implicit::WRITES_SCC)
                && !inst.results().filter_map(Operand::fixed).any(|result| result.overlaps(*register))
        };
        tested = tested_result(inst).or_else(|| tested.filter(keeps));
        if kept != index {
            block.insts.swap(kept, index);
        }
        kept += 1;
    }
    block.insts.truncate(kept);
}
