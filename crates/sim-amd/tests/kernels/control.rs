use warpwave_amd_isa::{Isa, Opcode, WaveSize};
use warpwave_code_object::Field;
use warpwave_sim::Class;

use crate::harness::{STORE, Test};

/// Goes to the label in every wave but the first.
fn unless_first_wave(label: &str) -> String {
    format!("v_readfirstlane_b32 s4, v0; s_cmp_lg_u32 s4, 0; s_cbranch_scc1 {label}")
}

#[test]
fn a_loop_calls_a_function() {
    let text = format!(
        "s_mov_b32 s4, 0; s_mov_b32 s5, 5; again:; s_call_b64 s[30:31], add; s_sub_u32 s5, s5, 1; s_cmp_lg_u32 s5, 0;
         s_cbranch_scc1 again; v_mov_b32 v2, s4; {STORE}; s_endpgm; add:; s_add_u32 s4, s4, s5; s_setpc_b64 s[30:31]"
    );
    for test in Test::each(&text) {
        test.gives(&[15; 4]);
        let stats = test.launch().unwrap().1;
        assert_eq!([Class::Branch, Class::Constant, Class::Global].map(|class| stats.of(class)), [16, 1, 1]);
        assert_eq!(stats.thread_instructions, 4 * stats.instructions());
    }
}

#[test]
fn a_barrier_orders_the_waves() {
    let text =
        |barrier| format!("ds_store_b32 v1, v0; {barrier}; v_xor_b32 v3, 0x1fc, v1; ds_load_b32 v2, v3; {STORE}");
    for test in Test::each(&text("s_barrier")) {
        test.threads(128).gives(&(0..128).rev().collect::<Vec<_>>());
    }
    for test in Test::each(&text("s_nop 0")) {
        test.threads(128).faults("race");
    }
}

#[test]
fn a_barrier_does_not_wait_for_waves_that_have_ended() {
    for test in Test::each(&format!("{}; s_barrier; v_mov_b32 v2, 1; {STORE}; end:", unless_first_wave("end"))) {
        let lanes = test.isa.wave.lanes();
        assert_eq!(test.threads(128).run().iter().sum::<u32>(), lanes);
    }
}

#[test]
fn a_wave_that_spins_lets_the_others_run() {
    let text = |before_flag| {
        format!(
            "v_mov_b32 v3, 0; {}; spin:; global_load_b32 v2, v3, s[20:21]; v_readfirstlane_b32 s4, v2;
             s_cmp_eq_u32 s4, 0; s_cbranch_scc1 spin; {STORE}; s_endpgm;
             flag:; {before_flag}; v_mov_b32 v2, 7; global_store_b32 v3, v2, s[20:21]",
            unless_first_wave("flag")
        )
    };
    for test in Test::each(&text("s_nop 0")) {
        assert_eq!(test.threads(128).run()[31], 7);
    }
    for test in Test::each(&text("s_barrier")) {
        test.threads(128).faults("the barrier that other waves wait at cannot complete");
    }
}

#[test]
fn a_trap_names_its_block_thread_and_instruction() {
    for mut test in
        Test::each("s_cmp_lt_u32 s2, 2; s_cbranch_scc1 end; s_mov_b32 exec_lo, 12; s_trap 2; end:; s_trap 3")
    {
        if test.is_gfx12() {
            test.text = test.text.replace("s2, 2", "ttmp9, 2");
        }
        let mut test = test.with(&[(Field::WorkgroupIdX, 1)]);
        test.grid.blocks = [4, 1, 1];
        let fault = test.faults("traps");
        assert_eq!((fault.kernel.as_str(), fault.block, fault.thread), ("k", [2, 0, 0], [2, 0, 0]));
        assert_eq!((fault.place.as_str(), fault.instruction.as_str()), ("k+0x40", "s_trap 2"));
    }
}

#[test]
fn a_wave_that_goes_astray_faults() {
    for (text, cause) in [
        ("again:; s_branch again", "has not ended after 20000 instructions"),
        ("s_sethalt 1", "halts"),
        (".long 0xffffffff", "no known instruction starts with 0xffffffff"),
        ("s_setpc_b64 s[20:21]", "where no instruction starts"),
        ("s_branch 3; s_mov_b32 s4, 0xbf800001", "where no instruction starts"),
    ] {
        Test::each(text).iter().for_each(|test| _ = test.faults(cause));
    }
    let mut endless = Test::on("gfx942", "");
    endless.text = "s_nop 0".to_owned();
    endless.faults("runs past the end");
}

#[test]
fn what_is_not_simulated_is_refused_only_when_it_is_reached() {
    Test::on("gfx1100", "s_rfe_b64 s[4:5]").is_refused("`s_rfe_b64 s[4:5]` at k+0x1c is not simulated");
    Test::on("gfx1100", "s_endpgm; s_rfe_b64 s[4:5]; .long 0xffffffff").gives(&[0; 4]);
}

#[test]
fn a_wave_of_32_ignores_the_upper_halves_of_its_masks() {
    for test in Test::each(&format!("s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 1; s_cbranch_vccz end; {STORE}; end:")) {
        assert_eq!(test.run()[0] == 0, test.isa.wave == WaveSize::Wave32);
    }
}

#[test]
fn time_passes() {
    for clock in ["s_memtime {}", "s_sendmsg_rtn_b64 {}, sendmsg(MSG_RTN_GET_REALTIME)"] {
        let [first, second] = ["s[4:5]", "s[6:7]"].map(|pair| clock.replace("{}", pair));
        for test in Test::each(&format!("{first}; {second}; s_sub_u32 s4, s6, s4; v_mov_b32 v2, s4; {STORE}")) {
            test.gives(&[3; 4]);
        }
    }
}

#[test]
fn no_scalar_or_memory_instruction_panics_on_junk() {
    for isa in Isa::distinct().filter(|isa| isa.wave == isa.processor.default_wave()) {
        for opcode in Opcode::all().filter(|opcode| !opcode.row().format().is_vector_alu()) {
            let samples = isa.samples_of(opcode);
            for instruction in [samples.first(), samples.last()].into_iter().flatten() {
                let mut test = Test::new(isa, "").with(&[(Field::SgprGranules, 13)]);
                let words = isa.encode(instruction).unwrap();
                test.text = words.words().map(|word| format!(".long {word};")).collect();
                assert!(test.launch().is_ok() == (opcode == Opcode::s_endpgm), "{opcode:?} on {isa:?}");
            }
        }
    }
}
