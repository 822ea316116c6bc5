//! What the table and the types say, apart from encodings.

use std::cmp::Ordering;
use std::collections::HashSet;

use warpwave_amd_isa::immediate::{DelayAlu, Depctr, Hwreg, Swizzle, Waitcnt};
use warpwave_amd_isa::{
    Condition, Generation, Implicit, Inline, Instruction, Kind, Opcode, PROCESSORS, Shape, Type, WaveSize,
};

#[test]
fn mnemonics_are_unique_on_each_processor() {
    for processor in &PROCESSORS {
        let mut seen = HashSet::new();
        for name in Opcode::all().filter_map(|opcode| opcode.name_on(processor)) {
            assert!(seen.insert(name), "{name}");
        }
    }
    assert_eq!(Opcode::ds_load_b32.name_on(&PROCESSORS[0]), Some("ds_read_b32"));
}

#[test]
fn accesses_fill_their_registers() {
    for row in Opcode::all().map(Opcode::row) {
        let Some(access) = row.kind.access().filter(|access| !matches!(access.shape, Shape::ToLds | Shape::Image(_)))
        else {
            continue;
        };
        let (ty, count) = match row.kind {
            Kind::Load(_) => (row.dst[0], 1 + u8::from(row.has_two_offsets())),
            _ => (row.src[Instruction::DATA], 1),
        };
        assert_eq!(ty.dwords(WaveSize::Wave32), access.bytes.div_ceil(4) * count, "{}", row.name);
    }
}

#[test]
fn implicit_effects() {
    let effects = |opcode: Opcode| opcode.row().implicit;
    assert_eq!(effects(Opcode::s_mul_i32), Implicit::empty());
    assert_eq!(effects(Opcode::s_addc_u32), Implicit::READS_SCC | Implicit::WRITES_SCC);
    assert_eq!(effects(Opcode::s_or_saveexec_b64), Implicit::READS_EXEC | Implicit::WRITES_EXEC | Implicit::WRITES_SCC);
    assert_eq!(effects(Opcode::v_div_fmas_f32), Implicit::READS_EXEC | Implicit::READS_VCC);
    assert_eq!(effects(Opcode::global_load_d16_hi_u8), Implicit::READS_EXEC | Implicit::READS_DST);
    assert!(!effects(Opcode::v_readlane_b32).contains(Implicit::READS_EXEC));
}

#[test]
fn conditions() {
    let outcomes = [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
    assert_eq!(outcomes.map(|outcome| Condition::Le.holds(outcome)), [true, true, false, false]);
    assert_eq!(outcomes.map(|outcome| Condition::Neq.holds(outcome)), [true, false, true, true]);
    assert_eq!(Opcode::v_cmp_nlt_f32.row().kind, Kind::Compare(Condition::Nlt));
}

#[test]
fn constants_take_the_width_of_their_operand() {
    let one = Inline::with_bits(1f32.to_bits().into(), Type::F32).unwrap();
    assert_eq!([Type::F16, Type::BF16, Type::F64].map(|ty| one.bits(ty)), [0x3c00, 0x3f80, 1f64.to_bits()]);
    let minus_two = Inline::integer(-2).unwrap();
    assert_eq!([Type::F32, Type::U64].map(|ty| minus_two.bits(ty)), [0xffff_fffe, u64::MAX - 1]);
    assert_eq!(Inline::with_bits(0xfffe, Type::I16), Some(minus_two));
    assert_eq!(Inline::with_bits(0xffff_fffe, Type::U64), None);
    assert_eq!((Inline::integer(65), Inline::integer(-17)), (None, None));
    let literals = [Type::U64, Type::I64, Type::F64].map(|ty| ty.literal_bits(0x8000_0000));
    assert_eq!(literals, [0x8000_0000, 0xffff_ffff_8000_0000, 1 << 63]);
}

#[test]
fn immediates() {
    for (generation, bits) in [(Generation::Gfx9, 0x4374), (Generation::Gfx11, 0x5037)] {
        assert_eq!(Waitcnt { vm: 20, exp: u8::MAX, lgkm: 3 }.encode(generation), bits);
        assert_eq!(Waitcnt::decode(generation, bits), Waitcnt { vm: 20, exp: 7, lgkm: 3 });
    }
    assert_eq!(Depctr::VA_VDST.set(Depctr::NONE, 0), 0x0f9f);
    assert_eq!(DelayAlu { first: 1, skip: 1, second: 9 }.encode(), 0x491);
    assert_eq!(Hwreg { id: Hwreg::MODE, offset: 4, size: 2 }.encode(), 0x901);
    for bits in [0x041f, 0x801b, 0xc420, 0xe003] {
        assert_eq!(Swizzle::decode(bits).map(Swizzle::encode), Some(bits));
    }
}
