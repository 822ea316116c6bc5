use super::{gfx942, gfx1100, gfx1100_wave64};
use crate::strict::Checks;

#[test]
fn gfx942_refuses_what_it_can_encode_but_not_execute() {
    let mfma = |result, addend| format!("v_mfma_f32_32x32x8_f16 {result}, v[40:41], v[42:43], {addend}");
    for (wrong, right, cause) in [
        ("v_add_f32 v0, s0, s1", "v_add_f32 v0, s0, s0", "constant bus carries 1"),
        ("v_cndmask_b32 v0, s0, v1, vcc", "v_cndmask_b32 v0, 64, v1, vcc", "constant bus"),
        ("v_fmaak_f32 v0, s0, v1, 0x1234", "v_fmaak_f32 v0, v2, v1, 0x1234", "constant bus"),
        ("v_div_fmas_f32 v0, s0, v1, v2", "v_div_fmas_f32 v0, 1.0, v1, v2", "constant bus"),
        ("v_writelane_b32 v0, s0, s1", "v_writelane_b32 v0, s0, m0", "constant bus"),
        ("v_mov_b64 v[1:2], 0", "v_mov_b64 v[2:3], 0", "v[1:2] is misaligned"),
        ("ds_read_b96 a[3:5], v0", "ds_read_b96 a[2:4], v0", "a[3:5] is misaligned"),
        ("s_load_dwordx2 exec, s[0:1], 0", "s_load_dwordx2 vcc, s[0:1], 0", "cannot write exec"),
        (&mfma("v[0:15]", "v[8:23]"), &mfma("v[0:15]", "v[16:31]"), "the same or disjoint"),
        ("v_qsad_pk_u16_u8 v[0:1], v[2:3], v1, 0", "v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, 0", "disjoint"),
    ] {
        gfx942().refuses(wrong, cause);
        gfx942().accepts(right);
    }
}

#[test]
fn gfx1100_refuses_what_it_can_encode_but_not_execute() {
    let wmma = |result, addend| format!("v_wmma_f32_16x16x16_f16 {result}, v[16:23], v[24:31], {addend}");
    for (wrong, right, cause) in [
        ("v_fma_f32 v0, s0, s1, 0x1234", "v_fma_f32 v0, s0, 0x1234, 0x1234", "constant bus carries 2"),
        ("v_mad_u64_u32 v[0:1], null, s1, s4, s[0:1]", "v_mad_u64_u32 v[1:2], null, s0, s4, s[0:1]", "reads 3"),
        ("v_lshlrev_b64 v[0:1], s0, s[2:3]", "v_lshlrev_b64 v[0:1], 3, s[2:3]", "constant bus carries 1"),
        (&wmma("v[16:23]", "v[0:7]"), &wmma("v[8:15]", "v[0:7]"), "must be disjoint"),
        (&wmma("v[4:11]", "v[0:7]"), &wmma("v[0:7]", "v[0:7]"), "the same or disjoint"),
    ] {
        gfx1100().refuses(wrong, cause);
        gfx1100().accepts(right);
    }
}

#[test]
fn the_halves_of_a_dual_instruction_use_different_banks() {
    for (first, wrong, right, cause) in [
        ("add_f32 v0, v2, v3", "add_f32 v1, v6, v4", "add_f32 v1, v4, v4", "first sources v2 and v6"),
        ("add_f32 v0, v2, v3", "add_f32 v1, v4, v7", "add_f32 v1, v7, v6", "second sources v3 and v7"),
        ("fmac_f32 v0, v2, v3", "fmamk_f32 v1, v4, 0x1234, v6", "fmamk_f32 v1, v4, 0x1234, v7", "third sources"),
        ("cndmask_b32 v0, s0, v3", "mov_b32 v1, s1", "mov_b32 v1, s0", "constant bus"),
    ] {
        gfx1100().refuses(&format!("v_dual_{first} :: v_dual_{wrong}"), cause);
        gfx1100().accepts(&format!("v_dual_{first} :: v_dual_{right}"));
    }
}

#[test]
fn dual_instructions_need_a_wave_of_32() {
    let dual = gfx1100().prepare("v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0").ok().unwrap().remove(0);
    let checks = Checks::new(gfx1100_wave64().isa, super::DECLARED, &dual.facts.instruction, dual.class);
    assert!(checks.is_err_and(|cause| cause.to_string().contains("wave of 32")));
}

#[test]
fn registers_end_where_the_descriptor_says() {
    gfx942().accepts("s_mov_b64 s[40:41], vcc; v_mov_b64 v[94:95], 0; v_accvgpr_write_b32 a63, 0; s_mov_b32 m0, 0");
    gfx942().refuses("s_load_dwordx4 s[40:43], s[0:1], 0", "s[40:43] is beyond the 42 SGPRs");
    gfx942().refuses("v_mov_b32 v0, v96", "v96 is beyond the 96 VGPRs");
    gfx942().refuses("v_accvgpr_read_b32 v0, a64", "a64 is beyond the 64 AGPRs");
    gfx1100().refuses("v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v97, 0", "v97");
}
