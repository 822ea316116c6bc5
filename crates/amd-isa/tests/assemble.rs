//! The assembler: what the printer writes, what people write, and what is wrong.

use warpwave_amd_isa::{Assembly, Isa, Reference, Specifier};

fn assemble(processor: &str, text: &str) -> Assembly {
    Isa::named(processor).unwrap().assemble(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn words(assembly: &Assembly) -> Vec<u32> {
    assembly.bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Each line has a way to write an instruction, and after `=>` how it is printed.
const GFX942: &str = r#"
    v_add_f32 v0, 1.0, v1 => v_add_f32_e32 v0, 1.0, v1
    v_add_f32 v0, v1, s2 => v_add_f32_e64 v0, v1, s2
    V_ADD_F32 v0, -abs(v1), neg(v2) mul:2, clamp => v_add_f32_e64 v0, -|v1|, -v2 clamp mul:2
    v_cmp_eq_u32 v0, v1 => v_cmp_eq_u32_e32 vcc, v0, v1
    v_cndmask_b32 v0, v1, v2 => v_cndmask_b32_e32 v0, v1, v2, vcc
    v_mov_b32 v0, v1 row_bcast:15 bound_ctrl:0 => v_mov_b32_dpp v0, v1 row_bcast:15 row_mask:0xf bank_mask:0xf bound_ctrl:1
    v_not_b32 v0, sext(v1) => v_not_b32_sdwa v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:DWORD
    v_mov_b32 v[1+2], 3*4+1<<2|1 => v_mov_b32_e32 v3, 17
    v_mov_b32 v0, 0x3f000000 => v_mov_b32_e32 v0, 0.5
    v_mov_b32 v0, -1.5e0 => v_mov_b32_e32 v0, 0xbfc00000
    v_add_f16 v0, 1.5, v1 => v_add_f16_e32 v0, 0x3e00, v1
    v_ceil_f64 v[0:1], 1.5 => v_ceil_f64_e32 v[0:1], 0x3ff80000
    s_mov_b32 s0, 0xffffffff => s_mov_b32 s0, -1
    s_mov_b64 [s2, s3], 0xffffffff => s_mov_b64 s[2:3], 0xffffffff
    s_add_u32 ttmp1, 017, 0b101 => s_add_u32 ttmp1, 15, 5
    s_mov_b32 vcc_hi, shared_base => s_mov_b32 vcc_hi, src_shared_base
    s_load_dword s0, s[2:3] glc => s_load_dword s0, s[2:3], 0x0 glc
    s_waitcnt vmcnt_sat(99) & lgkmcnt(1), expcnt(2) => s_waitcnt expcnt(2) lgkmcnt(1)
    s_getreg_b32 s0, hwreg(1, 4, 2) => s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 2)
    s_sendmsg sendmsg(2, GS_OP_EMIT, 1) => s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
    ds_read_b32 v0, v1, offset:4*4 => ds_read_b32 v0, v1 offset:16
    ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "pppii") => ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,4)
    ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 8, 3) => ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,3)
    global_load_dword v0 v[2:3] off sc1 nont sc0 => global_load_dword v0, v[2:3], off sc0 sc1
    v_accvgpr_write acc1, 0 => v_accvgpr_write_b32 a1, 0
    v_mfma_f32_4x4x4bf16_1k a[0:3], v[0:1], v[2:3], 0 => v_mfma_f32_4x4x4_16b_bf16 a[0:3], v[0:1], v[2:3], 0
"#;

const GFX1100: &str = "
    v_add_u32 v0, v1, 1000 => v_add_nc_u32_e64 v0, v1, 0x3e8
    v_add_f16 v0, v1.h, v2 => v_add_f16_e32 v0.l, v1.h, v2.l
    v_add_f16 v0.l, v200.l, v2.l => v_add_f16_e64 v0.l, v200.l, v2.l
    v_fma_f16 v0, v1, v2, v3 op_sel:[1,0,0,1] => v_fma_f16 v0.h, v1.h, v2.l, v3.l op_sel:[1,0,0,1]
    v_fma_f32 v0, v1, v2, v3 row_mirror => v_fma_f32_e64_dpp v0, v1, v2, v3 row_mirror row_mask:0xf bank_mask:0xf
    v_pk_add_f16 v0, v1, v2 op_sel_hi:[1,0,1] neg_lo:[1] => v_pk_add_f16 v0, v1, v2 op_sel_hi:[1,0] neg_lo:[1,0]
    v_dual_mov_b32 v0, 99 :: v_dual_and_b32 v1, 99, v2 => v_dual_mov_b32 v0, 0x63 :: v_dual_and_b32 v1, 0x63, v2
    s_andn2_saveexec_b32 s104, s1 => s_and_not1_saveexec_b32 s104, s1
    s_load_dwordx2 s[0:1], s[2:3], 0 => s_load_b64 s[0:1], s[2:3], null
    s_delay_alu instskip(NEXT) | instid0(VALU_DEP_2) => s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT)
    s_waitcnt_depctr depctr_va_vdst(0), depctr_sa_sdst(0) => s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(0)
";

const BRANCHES: &str = "# Counts down.
        top: s_cbranch_scc0 .Lend ; forwards
        1:   s_branch 1f /* over
                            the next */
             s_branch 1b // back
        1:   s_branch top
        .Lend: s_branch .";
const SYMBOLS: &str = "n = 1
        from: s_mov_b32 s[n], n
        .set n, n + 1
        s_mov_b32 s[n], later
        s_mov_b32 s3, (from - to) >> 32
        to: later = 5";
const REFERENCES: &str = "s_add_u32 s0, s0, near@rel32@lo+4\ns_addc_u32 s1, s1, far@gotpcrel32@hi+12\nnear:";
const DIRECTIVES: &str =
    ".byte 1, -1\n.short end - .\n.byte 7\n.p2align 4\n.fill 2, 4, 9\n.quad -2\n.zero 1\n.balign 4, 3\nend:";

#[test]
fn every_sample_assembles_from_its_text() {
    for isa in Isa::distinct() {
        for sample in isa.samples() {
            let text = isa.display(&sample).to_string();
            let assembly = isa.assemble(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(assembly.instructions, [(0, sample)], "{text}");
            assert_eq!(assembly.bytes, isa.encode(&sample).unwrap().bytes(), "{text}");
        }
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (processor, listing) in [("gfx942", GFX942), ("gfx1100", GFX1100)] {
        let isa = Isa::named(processor).unwrap();
        for (written, printed) in listing.lines().filter_map(|line| line.split_once(" => ")) {
            let (instruction, _) = isa.decode(&assemble(processor, written).bytes).unwrap();
            assert_eq!(isa.display(&instruction).to_string(), printed);
        }
    }
}

#[test]
fn branches_reach_labels_in_both_directions() {
    let assembly = assemble("gfx942", BRANCHES);
    assert_eq!(words(&assembly), [0xbf84_0003, 0xbf82_0001, 0xbf82_fffe, 0xbf82_fffc, 0xbf82_ffff]);
    assert_eq!(assembly.labels, [("top".to_owned(), 0), (".Lend".to_owned(), 16)]);
}

#[test]
fn a_symbol_that_is_set_later_stays_a_literal() {
    assert_eq!(words(&assemble("gfx1100", SYMBOLS)), [0xbe81_0081, 0xbe82_00ff, 5, 0xbe83_00ff, u32::MAX]);
}

#[test]
fn references_are_resolved_or_kept() {
    let assembly = assemble("gfx942", REFERENCES);
    assert_eq!(words(&assembly), [0x8000_ff00, 16, 0x8201_ff01, 0]);
    let far = Reference { offset: 12, symbol: "far".to_owned(), specifier: Specifier::GotPcRel32High, addend: 12 };
    assert_eq!(assembly.references, [far]);
}

#[test]
fn directives_add_data_and_padding() {
    let nop = 0xbf80_0000;
    assert_eq!(words(&assemble("gfx942", DIRECTIVES)), [0x0022_ff01, 7, nop, nop, 9, 9, !1, !0, 0x0303_0300]);
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let deep = format!(".long {}1", "(".repeat(100_000));
    for (text, error) in [
        ("s_nop 0\n  v_fly v0", "2:3: `v_fly` is not an instruction"),
        ("s_clause 1", "1:1: gfx942 does not have `s_clause`"),
        ("/* é */ v_mov_b32 v0,", "1:22: expected a number or a symbol, found the end of the line"),
        ("v_mov_b32 v256, 0", "1:11: the last register is v255"),
        ("s_mov_b32 s102, 0", "1:11: the last register is s101"),
        ("s_mov_b64 s[1:2], 0", "1:11: this operand cannot be s[1:2]"),
        ("v_mov_b32 v0, v[2:3]", "1:15: expected an operand of 32 bits, found 64"),
        ("v_add_f32_e32 v0, v1, s2", "1:23: this operand cannot be s2"),
        ("v_add_f32 v0, v1, 1000", "1:19: this operand cannot be a literal"),
        ("v_add_f32 v0, v1, vv2", "1:19: this is neither a register nor a symbol that is set above"),
        ("v_add_f16 v0, 1e9, v1", "1:15: this operand cannot hold 1e9"),
        ("v_add_f16 v0.h, v1, v2", "1:11: this operand cannot be half of a register"),
        ("v_mad_u16 v0, v1, v2, v3 op_sel:[2]", "1:34: 2 is not between 0 and 1"),
        ("v_add_i16 v0, v1, v2 op_sel:[0,0,0,1]", "1:29: the list has more items than the instruction has places"),
        ("v_mov_b32_dpp v0, v1", "1:21: DPP needs a control, such as `row_shr:1`"),
        ("v_and_b32 v0, v1, v2 mul:2", "1:22: the instruction cannot have these modifiers"),
        ("s_add_u32 s0, 100, 200", "1:20: an instruction cannot have two different literals"),
        ("s_mov_b32 s0, 1 << 32", "1:15: 4294967296 is not between -2147483648 and 4294967295"),
        ("s_mov_b32 s0, 1 / 0", "1:17: 1 / 0 has no value"),
        ("s_waitcnt lgkmcnt(16)", "1:19: 16 is not between 0 and 15"),
        ("flat_load_dword v0, v[0:1] glc", "1:28: `glc` is not a modifier of flat_load_dword"),
        ("global_load_dword v0, v[0:1], off offset:4096", "1:35: the offset is out of range"),
        ("s_branch nowhere", "1:10: `nowhere` is not defined"),
        ("s_branch far\n.zero 131072\nfar:", "1:10: the target is out of a branch's reach"),
        ("a:\na:", "2:1: `a` is already defined"),
        (".byte 0\ns_nop 0", "2:1: an instruction must start at a multiple of 4 bytes"),
        (".zero n\nn = 4", "1:7: expected a constant, made of numbers and of symbols that are set above"),
        (".fill 1 << 30, 8", "1:1: the code would be larger than 16 MiB"),
        (".macro m", "1:1: the directive `.macro` is not supported"),
        (&deep, "1:72: the expression is nested too deeply"),
    ] {
        assert_eq!(Isa::named("gfx942").unwrap().assemble(text).unwrap_err().to_string(), error);
    }
}

#[test]
fn damaged_text_is_refused_or_gives_code_that_decodes() {
    let pieces =
        "0 255 256 -1 65536 0x7fffffffffffffff 1e999 - | ( ) [ ] : :: , \" \n é . .h @ /* v s a off null 1f l:";
    let (pieces, mut random): (Vec<_>, _) = (pieces.split(' ').collect(), fastrand::Rng::with_seed(1));
    let written = [GFX942, GFX1100].into_iter().flat_map(str::lines).filter_map(|line| line.split(" => ").next());
    let written = written.chain([BRANCHES, SYMBOLS, REFERENCES, DIRECTIVES].repeat(5));
    for isa in Isa::distinct() {
        let printed = isa.samples().step_by(3).map(|sample| isa.display(&sample).to_string());
        for line in printed.chain(written.clone().map(str::to_owned).cycle().take(4000)) {
            let start = random.usize(..=line.len());
            let end = line.len().min(start + random.usize(..4));
            let text = [&line[..start], pieces[random.usize(..pieces.len())], &line[end..]].concat();
            let Ok(assembly) = isa.assemble(&text) else { continue };
            for (offset, instruction) in assembly.instructions {
                let decoded = isa.decode(&assembly.bytes[offset..]).map(|(decoded, _)| decoded.opcode);
                assert_eq!(decoded, Ok(instruction.opcode), "{text}");
            }
        }
    }
}
