//! Decoding, encoding and printing, against instructions whose words follow from the manuals.

use warpwave_amd_isa::{
    DecodeError, EncodeError, Encoding, Instruction, Isa, Modifiers, Opcode, Operand, Options, Switches, WaveSize,
};

fn isa(name: &str) -> Isa {
    Isa::named(name).unwrap()
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn decode(isa: Isa, words: &[u32]) -> Result<Instruction, DecodeError> {
    isa.decode(&bytes(words)).map(|(instruction, _)| instruction)
}

/// Each line has an instruction's words, a bar, and its text.
fn check_listing(isa: Isa, listing: &str) {
    for (words, text) in listing.lines().map(|line| line.split_once('|').unwrap()) {
        let words: Vec<_> = words.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        let instruction = decode(isa, &words).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(isa.display(&instruction).to_string(), text.trim());
        assert_eq!(isa.encode(&instruction).unwrap().words().collect::<Vec<_>>(), words, "{text}");
    }
}

#[test]
fn listings() {
    check_listing(isa("gfx942"), include_str!("gfx942.txt"));
    check_listing(isa("gfx1030"), include_str!("gfx1030.txt"));
    check_listing(isa("gfx1150"), include_str!("gfx1150.txt"));
    check_listing(isa("gfx1100"), include_str!("gfx1100.txt"));
    check_listing(Isa { wave: WaveSize::Wave64, ..isa("gfx1100") }, include_str!("gfx1100-wave64.txt"));
}

#[test]
fn graphics_listing() {
    for (processor, line) in include_str!("graphics.txt").lines().map(|line| line.split_once(' ').unwrap()) {
        check_listing(isa(processor), line);
    }
}

#[test]
fn an_export_ignores_the_fields_of_absent_sources() {
    let decoded = [0x0000_0001, 0x0403_0201].map(|sources| decode(isa("gfx1100"), &[0xf800_0801, sources]).unwrap());
    assert_eq!(decoded[0], decoded[1]);
}

#[test]
fn every_row_has_samples_that_decode_to_themselves() {
    for isa in Isa::distinct() {
        for opcode in Opcode::all() {
            let samples = isa.samples_of(opcode);
            let options = opcode.row().placement(isa.processor).map(|placement| placement.options);
            let lacks_dual =
                options.is_some_and(|options| options.contains(Options::DUAL_ONLY)) && isa.wave == WaveSize::Wave64;
            assert_eq!(samples.is_empty(), opcode.name_on(isa.processor).is_none() || lacks_dual, "{opcode:?}");
            for sample in samples {
                let code = isa.encode(&sample).unwrap();
                assert_eq!(isa.decode(code.bytes()), Ok((sample, code.bytes().len())));
            }
        }
    }
}

#[test]
fn damaged_and_random_words_decode_or_are_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    for isa in Isa::distinct() {
        let (mut accepted, mut refused) = (0, 0);
        for sample in isa.samples() {
            let mut damaged = isa.encode(&sample).unwrap().bytes().to_vec();
            let bit = random.usize(..8 * damaged.len());
            damaged[bit / 8] ^= 1 << (bit % 8);
            for bytes in [&damaged, &random.u128(..).to_le_bytes()[..random.usize(..=16)]] {
                let Ok((instruction, size)) = isa.decode(bytes) else {
                    refused += 1;
                    continue;
                };
                accepted += 1;
                let kept = if instruction.opcode == Opcode::exp { 4 } else { size };
                assert_eq!(isa.encode(&instruction).unwrap().bytes()[..kept], bytes[..kept]);
                assert!(isa.display(&instruction).to_string().contains(['_', ' ']));
            }
        }
        assert!(accepted > 5000 && refused > 5000, "{accepted} accepted, {refused} refused");
    }
}

#[test]
fn implied_operands_are_explicit() {
    let add = decode(isa("gfx942"), &[0x3802_0702]).unwrap();
    let (v, vcc) = (|n| Operand::vector(n, 1), Operand::vcc(WaveSize::Wave64));
    assert_eq!(add, Instruction::new(Opcode::v_add_co_ci_u32, Encoding::E32, &[v(1), vcc], &[v(2), v(3), vcc]));

    // The same instruction on gfx11 has another number, and a mask of one register.
    let vcc = Operand::vcc(WaveSize::Wave32);
    let add = Instruction { dst: [v(1), vcc], src: [v(2), v(3), vcc, Operand::None], ..add };
    assert_eq!(isa("gfx1100").encode(&add).unwrap().bytes(), bytes(&[0x4002_0702]));
}

#[test]
fn bad_words_say_what_is_wrong() {
    let gfx942 = isa("gfx942");
    assert_eq!(gfx942.decode(&[0, 0]), Err(DecodeError::Truncated));
    assert_eq!(decode(gfx942, &[0xbe80_00ff]), Err(DecodeError::Truncated), "no literal");
    assert_eq!(decode(gfx942, &[0xd1cb_0000]), Err(DecodeError::Truncated), "no second word");
    assert_eq!(decode(gfx942, &[u32::MAX; 2]), Err(DecodeError::Unknown(u32::MAX)));
    assert_eq!(decode(gfx942, &[0xbe81_0100]), Err(DecodeError::Malformed(Opcode::s_mov_b64)), "odd pair");
    assert_eq!(decode(gfx942, &[0xd1cb_0000, 0xff, 1]), Err(DecodeError::Malformed(Opcode::v_fma_f32)), "literal");
}

#[test]
fn the_encoder_refuses_what_has_no_encoding() {
    let (gfx942, gfx1100, v) = (isa("gfx942"), isa("gfx1100"), |n| Operand::vector(n, 1));
    let add = Instruction::new(Opcode::v_add_f32, Encoding::E32, &[v(0)], &[v(1), v(2)]);
    let refusal = |isa: Isa, instruction| isa.encode(&instruction).unwrap_err();
    assert_eq!(refusal(gfx942, Instruction { opcode: Opcode::v_xor3_b32, ..add }), EncodeError::Opcode);
    assert_eq!(refusal(gfx942, Instruction { encoding: Encoding::Fixed, ..add }), EncodeError::Encoding);
    let negated = Modifiers { neg: 1, ..add.modifiers };
    assert_eq!(refusal(gfx942, Instruction { modifiers: negated, ..add }), EncodeError::Modifier);
    for second in [Operand::scalar(2, 1), Operand::vector(2, 2), Operand::accumulator(2, 1), Operand::None] {
        let add = Instruction::new(Opcode::v_add_f32, Encoding::E32, &[v(0)], &[v(1), second]);
        assert_eq!(refusal(gfx942, add), EncodeError::Operand(3));
    }

    let half = Instruction::new(Opcode::v_add_f16, Encoding::E32, &[v(128)], &[v(1), v(2)]);
    assert!(gfx942.encode(&half).is_ok());
    assert_eq!(refusal(gfx1100, half), EncodeError::Operand(0));

    let load = Instruction::new(Opcode::global_load_b32, Encoding::Fixed, &[v(0)], &[Operand::vector(2, 2)]);
    let with = |offset, switches| Instruction { modifiers: Modifiers { offset, switches, ..load.modifiers }, ..load };
    assert!(gfx942.encode(&with(-4096, Switches::SC1)).is_ok());
    assert_eq!(refusal(gfx942, with(4096, Switches::empty())), EncodeError::Offset);
    assert_eq!(refusal(gfx1100, with(0, Switches::SC1)), EncodeError::Modifier);
}
