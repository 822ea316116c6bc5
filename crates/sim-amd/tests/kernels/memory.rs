use warpwave_amd_isa::{Features, Generation};

use crate::harness::{STORE, Test};

/// Leaves the flat address of each thread's word of the buffer in `v[4:5]`.
const FLAT: &str = "v_or_b32 v4, s20, v1; v_mov_b32 v5, s21";

/// Leaves a descriptor of the buffer in `s[20:23]`, with `high` above the address.
fn descriptor(high: u32, records: u32, word3: u32) -> String {
    format!("s_or_b32 s21, s21, {high}; s_mov_b32 s22, {records}; s_mov_b32 s23, {word3}")
}

/// A valid format on both generations, and gfx11's check of a raw buffer.
const RAW: u32 = 0x3002_0000;
const STRUCTURED: u32 = 0x1002_0000;

#[test]
fn narrow_loads_extend_or_fill_a_half() {
    for (load, kept, cleared) in [
        ("u8", 0x81, 0x81),
        ("i8", 0xffff_ff81, 0xffff_ff81),
        ("i16", 0xffff_9281, 0xffff_9281),
        ("b32", 0x4433_9281, 0x4433_9281),
        ("d16_i8", 0x5555_ff81, 0xff81),
        ("d16_hi_u8", 0x0081_5555, 0x0081_0000),
        ("d16_hi_b16", 0x9281_5555, 0x9281_0000),
    ] {
        for test in
            Test::each(&format!("v_mov_b32 v2, 0x55555555; global_load_{load} v2, v1, s[20:21] offset:1; {STORE}"))
        {
            let loaded = if test.isa.has(Features::SRAMECC) { cleared } else { kept };
            test.threads(1).buffer(&[0x3392_8100, 0x44]).gives(&[loaded, 0x44]);
        }
    }
}

#[test]
fn a_load_may_overwrite_its_address() {
    for test in
        Test::each(&format!("{FLAT}; flat_load_b128 v[4:7], v[4:5] offset:4; global_store_b128 v1, v[4:7], s[20:21]"))
    {
        test.threads(1).buffer(&[1, 2, 3, 4, 5]).gives(&[2, 3, 4, 5, 5]);
    }
}

#[test]
fn the_stack_is_private_and_takes_any_alignment() {
    let text = format!(
        "s_mov_b32 s4, 4; v_mov_b32 v2, -1; v_mov_b32 v3, -1; scratch_store_b64 off, v[2:3], s4 offset:3;
         v_lshlrev_b32 v2, 16, v0; scratch_store_d16_hi_b8 off, v2, s4 offset:8;
         scratch_load_b32 v2, off, s4 offset:7; {STORE}"
    );
    for test in Test::each(&text) {
        test.gives(&[0xffff_00ff, 0xffff_01ff, 0xffff_02ff, 0xffff_03ff]);
    }
}

#[test]
fn each_lane_of_a_flat_access_finds_its_own_memory() {
    let text = format!(
        "{FLAT}; v_mov_b32 v2, 20; ds_store_b32 v1, v2; v_mov_b32 v2, 30; scratch_store_b32 v1, v2, off;
         s_mov_b64 s[4:5], src_shared_base; s_mov_b64 s[6:7], src_private_base;
         s_mov_b32 exec_lo, 6; v_mov_b32 v4, v1; v_mov_b32 v5, s5; s_mov_b32 exec_lo, 4; v_mov_b32 v5, s7;
         s_mov_b32 exec_lo, 15; flat_load_b32 v2, v[4:5]; {STORE}"
    );
    for test in Test::each(&text) {
        test.buffer(&[1, 2, 3, 4]).gives(&[1, 20, 30, 4]);
    }
}

#[test]
fn a_bad_access_names_its_lane() {
    for (text, thread, cause) in [
        ("global_load_b32 v2, v1, s[20:21] offset:8", 2, "offset 16 is outside argument 0"),
        ("global_store_b8 v1, v2, s[20:21] offset:-1", 0, "offset -1 is outside argument 0"),
        ("global_store_b32 v1, v2, s[0:1]", 0, "read-only"),
        ("v_mov_b32 v2, 0; v_mov_b32 v3, 0; flat_load_b32 v2, v[2:3]", 0, "in no buffer"),
        ("scratch_load_b64 v[2:3], v1, off offset:48", 3, "outside the stack"),
        ("v_mov_b32 v2, -4; scratch_load_b32 v2, v2, off offset:8", 0, "outside the stack"),
        ("ds_store_b32 v1, v2 offset:1020", 1, "outside shared memory"),
        ("global_atomic_add_u32 v0, v2, s[20:21]", 1, "misaligned"),
        ("ds_add_u64 v1, v[2:3]", 1, "misaligned"),
        ("s_load_b32 s4, s[20:21], 2", 0, "misaligned"),
        ("s_load_b256 s[4:11], s[20:21], 0", 0, "outside argument 0"),
    ] {
        for test in Test::each(text).into_iter().filter(|test| !(test.is_gfx12() && text.contains("v2, -4"))) {
            assert_eq!(test.faults(cause).thread, [thread, 0, 0], "{text}");
        }
    }
}

#[test]
fn a_scalar_load_may_be_widened_past_the_end() {
    for test in Test::each(&format!("s_load_b128 s[4:7], s[20:21], 0; v_mov_b32 v2, s6; {STORE}")) {
        test.threads(3).buffer(&[1, 2, 3]).gives(&[3; 3]);
    }
}

#[test]
fn atomics_apply_lane_after_lane() {
    let [one, nan] = [1f32, f32::NAN].map(f32::to_bits);
    for (atomic, old, data, new) in [
        ("add_u32", 1, 5, 21),
        ("sub_u32", 1, 1, -3i32 as u32),
        ("csub_u32", 7, 2, 0),
        ("min_i32", 1, u32::MAX, u32::MAX),
        ("min_u32", 1, u32::MAX, 1),
        ("inc_u32", 1, 2, 2),
        ("dec_u32", 1, 5, 3),
        ("add_f32", one, one, 5f32.to_bits()),
        ("max_f32", nan, one, one),
        ("pk_add_f16", 0, 0x4000_3c00, 0x4800_4400),
    ] {
        let returns = if atomic == "csub_u32" { ("v4, ", " glc") } else { ("", "") };
        let text = format!(
            "v_mov_b32 v3, 0; v_mov_b32 v2, {data}; global_atomic_{atomic} {}v3, v2, s[20:21]{}",
            returns.0, returns.1
        );
        Test::each(&text).into_iter().for_each(|test| test.buffer(&[old]).gives(&[new]));
    }
    let swap = format!(
        "v_mov_b32 v2, 9; v_mov_b32 v3, 2; global_atomic_cmpswap_b32 v2, v1, v[2:3], s[20:21] glc; {STORE} offset:8"
    );
    Test::on("gfx1100", &swap).threads(2).buffer(&[1, 2, 0, 0]).gives(&[1, 9, 1, 2]);
}

#[test]
fn blocks_with_atomics_lose_no_update() {
    for mut test in Test::each("v_mov_b32 v3, 0; global_atomic_add_u32 v3, v0, s[20:21]") {
        test.grid.blocks = [200, 1, 1];
        test.buffer(&[0]).gives(&[1200]);
    }
}

#[test]
fn a_raw_buffer_checks_each_dword() {
    let access = "buffer_load_b64 v[2:3], v1, s[20:23], 0 offen; buffer_store_b32 v3, v1, s[20:23], 0 offen";
    for (records, word3, result) in [(12, RAW, [2, 3, 0, 4]), (0, RAW, [1, 2, 3, 4]), (12, 0, [1, 2, 3, 4])] {
        for test in Test::each(&format!("{}; {access}", descriptor(0, records, word3))) {
            test.buffer(&[1, 2, 3, 4]).gives(&result);
        }
    }
    for test in Test::each(&format!("{}; {access}", descriptor(0, 100, RAW))) {
        test.faults("outside argument 0");
    }
    let scalar = "s_buffer_load_b64 s[4:5], s[20:23], 8; s_add_u32 s4, s4, s5; v_mov_b32 v2, s4";
    for test in Test::each(&format!("{}; {scalar}; {STORE}", descriptor(0, 12, RAW))) {
        test.buffer(&[1, 2, 3, 4]).gives(&[3; 4]);
    }
}

#[test]
fn a_structured_buffer_strides_and_swizzles() {
    let store = "buffer_store_b32 v1, v0, s[20:23], 0 idxen offset:4";
    for test in Test::each(&format!("{}; {store}", descriptor(8 << 16, 3, STRUCTURED))) {
        test.clone().buffer(&[1; 8]).gives(&[1, 0, 1, 4, 1, 8, 1, 1]);
        let swizzle = if test.isa.generation() < Generation::Gfx11 { 1 << 31 } else { 1 << 30 };
        let swizzled =
            Test::on(test.isa.processor.name, &format!("{}; {store}", descriptor(swizzle | 8 << 16, 3, STRUCTURED)));
        swizzled.buffer(&[1; 12]).gives(&[1, 1, 1, 1, 1, 1, 1, 1, 0, 4, 8, 1]);
    }
}

#[test]
fn loads_can_go_to_lds() {
    let read = format!("ds_load_b32 v2, v1 offset:68; {STORE}");
    for (load, last) in
        [("global_load_lds_b32 v1, s[20:21] offset:4", 5), ("buffer_load_b32 v1, s[20:23], 0 offen offset:4 lds", 0)]
    {
        let test = Test::on("gfx942", &format!("{}; s_mov_b32 m0, 64; {load}; {read}", descriptor(0, 16, RAW)));
        test.buffer(&[1, 2, 3, 4, 5]).gives(&[2, 3, 4, last, 5]);
    }
}
