use warpwave_amd_isa::Features;
use warpwave_code_object::{Field, Place, Relocation, RelocationKind, SymbolKind};
use warpwave_sim::Argument;

use crate::harness::{DATA, STORE, TEXT, Test, argument, symbol};

/// Leaves the address of the data segment in `s[4:5]`. The prologue and `s_getpc_b64` take 32 bytes.
fn find_data() -> String {
    format!("s_getpc_b64 s[4:5]; s_add_u32 s4, s4, {}; s_addc_u32 s5, s5, 0", DATA - TEXT - 32)
}

/// Stores `count` SGPRs from `first` on, with one thread.
fn store_scalars(first: u32, count: u32) -> String {
    let store =
        |index| format!("v_mov_b32 v2, s{}; global_store_b32 v3, v2, s[20:21] offset:{};", first + index, 4 * index);
    format!("s_mov_b64 exec, 1; v_mov_b32 v3, 0; {}", (0..count).map(store).collect::<String>())
}

#[test]
fn registers_stack_and_lds_start_as_junk() {
    for read in ["s_nop 0", "v_mov_b32 v2, s9", "scratch_load_b32 v2, v1, off", "ds_load_b32 v2, v1"] {
        for test in Test::each(&format!("{read}; {STORE}")) {
            assert!(test.run().iter().flat_map(|word| word.to_le_bytes()).all(|byte| byte != 0));
        }
    }
}

#[test]
fn the_enabled_work_item_ids_are_packed() {
    let text = "v_and_b32 v2, 3, v0; v_bfe_u32 v3, v0, 10, 10; v_lshrrev_b32 v4, 20, v0; v_mad_u32_u24 v3, v4, 2, v3;
                v_mad_u32_u24 v2, v3, 3, v2; v_lshlrev_b32 v1, 2, v2; global_store_b32 v1, v0, s[20:21]";
    for mut test in Test::each(text).into_iter().filter(|test| test.isa.has(Features::PACKED_IDS)) {
        test.grid.threads = [3, 2, 12];
        let ids = |depth: u32| {
            (0..72).map(
                move |index| {
                    if index < 6 * depth { (index % 3) | (index / 3 % 2) << 10 | (index / 6) << 20 } else { 0 }
                },
            )
        };
        test.buffer = vec![0; 72];
        test.clone().with(&[(Field::WorkitemIds, 2)]).gives(&ids(12).collect::<Vec<_>>());
        test.with(&[(Field::WorkitemIds, 1)]).gives(&ids(1).collect::<Vec<_>>());
    }
}

#[test]
fn system_sgprs_follow_as_many_user_sgprs_as_the_descriptor_counts() {
    let text = format!("s_cmp_lg_u32 s5, 2; s_cbranch_scc1 end; {}; end:", store_scalars(5, 2));
    for test in Test::each(&text).into_iter().filter(|test| !test.is_gfx12()) {
        let waves = 128 / test.isa.wave.lanes();
        let fields = [(Field::UserSgprCount, 5), (Field::WorkgroupIdZ, 1), (Field::WorkgroupInfo, 1)];
        let mut test = test.with(&fields).threads(128).buffer(&[0; 2]);
        test.grid.blocks = [1, 1, 3];
        test.gives(&[2, waves]);
    }
}

#[test]
fn the_packet_and_the_hidden_arguments_describe_the_launch() {
    let loads = "s_load_b256 s[4:11], s[0:1], 0; s_load_b128 s[12:15], s[2:3], 8; s_load_b64 s[20:21], s[2:3], 0";
    for test in Test::each(&format!("{loads}; {}", store_scalars(4, 12))) {
        let mut test = test.with(&[(Field::DispatchPointer, 1), (Field::UserSgprCount, 4)]).buffer(&[0; 12]);
        test.metadata.arguments.extend([
            argument("hidden_block_count_y", 8, 4),
            argument("hidden_group_size_x", 12, 2),
            argument("hidden_grid_dims", 14, 2),
            argument("hidden_dynamic_lds_size", 16, 4),
            argument("hidden_global_offset_x", 20, 4),
        ]);
        (test.grid.blocks, test.grid.shared) = ([2, 3, 1], 100);
        test.gives(&[0x2_0002, 0x1_0004, 1, 8, 3, 1, 64, 1124, 3, 0x2_0004, 100, 0]);
    }
}

#[test]
fn preloaded_arguments_skip_the_prologue() {
    let fields = [(Field::PreloadOffset, 2), (Field::PreloadLength, 2), (Field::UserSgprCount, 4)];
    let mut test = Test::on("gfx942", &store_scalars(2, 2)).with(&fields).buffer(&[0; 2]);
    test.text = format!("s_trap 2; .p2align 8; {}", test.text);
    test.metadata.arguments.push(argument("by_value", 8, 8));
    test.more_arguments.push(Argument::Bytes(vec![5, 0, 0, 0, 6, 0, 0, 0]));
    test.gives(&[5, 6]);
    test.with(&[(Field::UserSgprCount, 3)]).is_refused("asks for 4 user SGPRs");
}

#[test]
fn arrays_among_the_arguments_follow_the_other_lds() {
    let mut test =
        Test::on("gfx1100", &format!("s_load_b32 s4, s[0:1], 8; v_mov_b32 v2, s4; ds_store_b32 v2, v2; {STORE}"));
    test.metadata.arguments.push(argument("dynamic_shared_pointer", 8, 4));
    test.metadata.arguments[1].pointee_align = Some(16);
    test.more_arguments.push(Argument::Bytes(4u32.to_le_bytes().to_vec()));
    test.grid.shared = 1;
    test.gives(&[1040; 4]);
}

#[test]
fn only_a_dynamic_stack_grows() {
    for test in Test::each(&format!(
        "scratch_store_b32 v1, v0, off offset:4000; scratch_load_b32 v2, v1, off offset:4000; {STORE}"
    )) {
        test.faults("outside the stack, which has 64 bytes");
        let test = test.with(&[(Field::DynamicStack, 1)]);
        test.gives(&[0, 1, 2, 3]);
        test.with(&[(Field::PrivateSegment, 0)]).faults("which has 0 bytes");
    }
}

#[test]
fn segments_keep_their_permissions() {
    let text = |offset| {
        format!(
            "{}; global_store_b32 v1, v0, s[4:5] offset:{offset}; global_load_b32 v2, v1, s[4:5]; {STORE}",
            find_data()
        )
    };
    Test::on("gfx942", &text(8)).gives(&[7, 0, 0, 1]);
    Test::on("gfx942", &text(-4)).faults("read-only");
}

#[test]
fn relocations_are_applied() {
    let follow =
        format!("{}; s_load_b64 s[4:5], s[4:5], 8; s_load_b32 s4, s[4:5], 0; v_mov_b32 v2, s4; {STORE}", find_data());
    let relocated = |kind, place: Option<Place>, addend| {
        let symbol = place.map(|place| symbol("table", DATA - 4, SymbolKind::Object, place));
        let mut test = Test::on("gfx1100", &follow);
        test.relocations.push(Relocation { section: None, offset: DATA + 8, kind, symbol, addend });
        test
    };
    relocated(RelocationKind::Relative64, None, DATA as i64).gives(&[7; 4]);
    relocated(RelocationKind::Abs64, Some(Place::Section(1)), 4).gives(&[7; 4]);
    relocated(RelocationKind::Abs64, Some(Place::Undefined), 0).is_refused("the symbol table, which is undefined");
    relocated(RelocationKind::Rel32Low, Some(Place::Section(1)), 0).is_refused("R_AMDGPU_REL32_LO");
}

#[test]
fn a_launch_beyond_the_limits_is_refused() {
    let refused = |change: fn(&mut Test), reason| {
        let mut test = Test::on("gfx942", "").threads(512);
        change(&mut test);
        test.is_refused(reason);
    };
    refused(|test| test.grid.threads[1] = 3, "at most 1024 threads");
    refused(|test| test.metadata.max_workgroup_size = Some(256), "at most 256 threads");
    refused(|test| test.metadata.required_workgroup_size = Some([256, 2, 1]), "requires blocks of [256, 2, 1]");
    refused(|test| test.grid.blocks[0] = 1 << 23, "in each dimension");
    refused(|test| test.grid.shared = 64 << 10, "66560 bytes of LDS");
    refused(|test| test.descriptor.set(Field::VgprGranules, 32), "so many vector registers");
    refused(|test| test.descriptor.set(Field::PrivateSegmentSize, 1 << 20), "bytes of stack");
    refused(|test| test.descriptor.set(Field::Wave32, 1), "waves of 32");
    refused(|test| test.descriptor.set(Field::EntryOffset, TEXT + 4), "points to no instruction");
    refused(|test| test.metadata.kernarg_size = 4, "wrong size for its arguments");
}
