//! What gfx12 alone has.

use warpwave_sim::Argument;

use crate::setup::{Setup, run};

/// The word that each thread leaves in `%result`. It has its number in `%id`.
fn results(lanes: u32, threads: u32, body: &str) -> Vec<u32> {
    let ir = format!(
        "define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           {body}
           %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
           store i32 %result, ptr addrspace(1) %place
           ret void
         }}"
    );
    let setup = Setup::new("gfx1201").with(|options| options.features(&format!("+wavefrontsize{lanes}")));
    let buffers = run(&[&ir], &setup, [1, threads], vec![Argument::Buffer(vec![0; 4 * threads as usize])]);
    buffers[0].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn for_each_thread(threads: u32, value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..threads).map(value).collect()
}

/// `%bytes` has the row's or column's number in each byte, and `%pair` twice that many.
const NUMBERED_BYTES: &str = "%line = and i32 %id, 15
    %bytes = mul i32 %line, u0x01010101
    %half = insertelement <2 x i32> poison, i32 %bytes, i32 0
    %pair = insertelement <2 x i32> %half, i32 %bytes, i32 1";

#[test]
fn a_matrix_product_leaves_each_row_in_its_lanes() {
    for (lanes, factor, sum) in [(32, "<2 x i32> %pair", "<8 x i32>"), (64, "i32 %bytes", "<4 x i32>")] {
        let body = format!(
            "{NUMBERED_BYTES}
             %d = call {sum} @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 0, {factor}, i1 0, {factor}, {sum} splat (i32 7), i1 0)
             %result = extractelement {sum} %d, i32 3"
        );
        let row = |lane: u32| lane / 16 % 2 * 8 + lane / 32 * 4 + 3;
        assert_eq!(results(lanes, lanes, &body), for_each_thread(lanes, |lane| 16 * row(lane) * (lane % 16) + 7));
    }
}

#[test]
fn a_sparse_product_takes_the_elements_that_its_indices_name() {
    // Of each four elements of B, which are 1, 2, 4 and 8, the indices name the second and the last.
    let body = format!(
        "{NUMBERED_BYTES}
         %d = call <8 x i32> @llvm.amdgcn.swmmac.i32.16x16x32.iu8(i1 0, <2 x i32> %pair, i1 0,
             <4 x i32> splat (i32 u0x08040201), <8 x i32> splat (i32 5), i16 u0xdddd, i1 0)
         %result = extractelement <8 x i32> %d, i32 2"
    );
    assert_eq!(results(32, 32, &body), for_each_thread(32, |lane| 8 * 10 * (lane / 16 * 8 + 2) + 5));
}

#[test]
fn one_wave_is_the_first_at_a_barrier_and_each_has_its_number() {
    let body = "%first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
        call void @llvm.amdgcn.s.barrier.wait(i16 -1)
        %wave = call i32 @llvm.amdgcn.wave.id()
        %result = select i1 %first, i32 100, i32 %wave";
    for lanes in [32, 64] {
        assert_eq!(results(lanes, 192, body), for_each_thread(192, |id| if id < lanes { 100 } else { id / lanes }));
    }
}

#[test]
fn each_lane_chooses_its_source() {
    let body = "%choice = mul i32 %id, 3
        %result = call i32 @llvm.amdgcn.permlanex16.var(i32 0, i32 %id, i32 %choice, i1 0, i1 0)";
    assert_eq!(results(64, 64, body), for_each_thread(64, |lane| (lane & !15 ^ 16) | (lane * 3) & 15));
}

#[test]
fn eight_bit_floats_are_converted_and_multiplied() {
    // The bytes are 1, 2, 4 and 8.
    let body = "%third = call float @llvm.amdgcn.cvt.f32.fp8(i32 u0x50484038, i32 2)
        %dot = call float @llvm.amdgcn.dot4.f32.fp8.fp8(i32 u0x50484038, i32 u0x50484038, float %third)
        %result = fptoui float %dot to i32";
    assert_eq!(results(32, 1, body), [1 + 4 + 16 + 64 + 4]);
}
