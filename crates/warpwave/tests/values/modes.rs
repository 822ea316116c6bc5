//! Code that runs with other lanes than its own: whole quads, the whole wave, and pixels that are killed.

use warpwave_sim_amd::ShaderStart;

use crate::shaders::{Gpu, gpus};
use crate::{THREADS, check_amd};

/// The first quad has one pixel, the second none, the third all four.
const PIXELS: u64 = 0xf02;

/// Gives `%name` the value that `%of` has in the next lane of its quad.
fn from_neighbour(name: &str, of: &str) -> String {
    format!("%{name} = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %{of}, i32 57, i32 15, i32 15, i1 true)")
}

fn neighbour(lane: u32) -> u32 {
    lane & !3 | (lane + 1) & 3
}

fn lanes_of(mask: u64) -> impl Iterator<Item = u32> {
    (0..64).filter(move |lane| mask >> lane & 1 != 0)
}

/// Runs a shader whose `body` has its lane's number in `%lane`, and computes `%result`. `%mine` points to a word for each
/// lane. Gives the lanes that return with their results, and the lanes that have stored with their words.
fn shade(gpu: &Gpu, stage: &str, body: &str) -> [Vec<(u32, u32)>; 2] {
    let ir = format!(
        "define amdgpu_{stage} float @main(ptr addrspace(1) inreg %memory, i32 %lane) {{
        entry:
          %mine = getelementptr i32, ptr addrspace(1) %memory, i32 %lane
          {body}
          %returned = bitcast i32 %result to float
          ret float %returned
        }}"
    );
    let mut memory = warpwave_sim::Memory::default();
    let address = memory.allocate("words".to_owned(), 256, 256, true).unwrap();
    let start = gpu.start(&[address as u32, (address >> 32) as u32], &[gpu.lanes(|lane| lane)]);
    let end = gpu.run_in(&mut memory, &ir, &ShaderStart { exec: PIXELS, ..start });
    let mut bytes = [0; 256];
    memory.read(address, &mut bytes).unwrap();
    let stored = (0..).zip(crate::words(&bytes)).filter(|entry| entry.1 != 0).collect();
    [lanes_of(end.exec).map(|lane| (lane, end.vgprs[0][lane as usize])).collect(), stored]
}

fn each(lanes: u64, value: impl Fn(u32) -> u32) -> Vec<(u32, u32)> {
    lanes_of(lanes).map(|lane| (lane, value(lane))).collect()
}

#[test]
fn helpers_compute_and_do_not_store() {
    let body = format!(
        "%odd = trunc i32 %lane to i1
         br i1 %odd, label %store, label %join
       store:
         store i32 7, ptr addrspace(1) %mine
         br label %join
       join:
         %factor = phi i32 [ 3, %store ], [ 5, %entry ]
         %own = mul i32 %lane, %factor
         {}
         %result = call i32 @llvm.amdgcn.wqm.i32(i32 %other)",
        from_neighbour("other", "own")
    );
    let results = each(PIXELS, |lane| neighbour(lane) * if lane % 2 == 0 { 3 } else { 5 });
    for gpu in gpus() {
        assert_eq!(shade(&gpu, "ps", &body), [results.clone(), each(0xa02, |_| 7)], "{gpu:?}");
    }
}

#[test]
fn a_killed_lane_leaves_an_endless_loop() {
    for (survivors, mask) in [("ugt i32 %lane, 9", 0xc00), ("ugt i32 %lane, 99", 0)] {
        let body = format!(
            "%survives = icmp {survivors}
             br label %loop
           loop:
             %count = phi i32 [ 1, %entry ], [ %result, %loop ]
             %early = icmp ult i32 %count, %lane
             %stays = or i1 %early, %survives
             call void @llvm.amdgcn.kill(i1 %stays)
             store i32 %count, ptr addrspace(1) %mine
             %result = add i32 %count, 1
             %late = icmp ugt i32 %count, 20
             %done = and i1 %late, %survives
             br i1 %done, label %end, label %loop
           end:"
        );
        let stored = each(0xf00, |lane| if mask >> lane & 1 != 0 { 21 } else { lane - 1 });
        for gpu in gpus() {
            assert_eq!(shade(&gpu, "ps", &body), [each(mask, |_| 22), stored.clone()], "{gpu:?}");
        }
    }
}

#[test]
fn a_demoted_lane_goes_on_as_a_helper() {
    let body = format!(
        "%stays = icmp eq i32 %lane, 8
         call void @llvm.amdgcn.wqm.demote(i1 %stays)
         store i32 1, ptr addrspace(1) %mine
         %live = call i1 @llvm.amdgcn.live.mask()
         %own = select i1 %live, i32 100, i32 %lane
         {}
         %next = call i32 @llvm.amdgcn.wqm.i32(i32 %other)
         %result = add i32 %own, %next",
        from_neighbour("other", "own")
    );
    for gpu in gpus() {
        assert_eq!(shade(&gpu, "ps", &body), [[(8, 109)], [(8, 1)]], "{gpu:?}");
    }
}

#[test]
fn strict_quads_need_no_pixel_shader() {
    let body = format!(
        "%own = mul i32 %lane, 11
         {}
         %next = call i32 @llvm.amdgcn.strict.wqm.i32(i32 %other)
         %is_nine = icmp eq i32 %lane, 9
         %has_nine = call i1 @llvm.amdgcn.wqm.vote(i1 %is_nine)
         %result = select i1 %has_nine, i32 %own, i32 %next",
        from_neighbour("other", "own")
    );
    let results = each(PIXELS, |lane| 11 * if lane < 8 { neighbour(lane) } else { lane });
    for gpu in gpus() {
        assert_eq!(shade(&gpu, "cs", &body)[0], results, "{gpu:?}");
    }
}

#[test]
fn a_shader_chooses_its_first_lanes() {
    for (gpu, count) in gpus().iter().flat_map(|gpu| [(gpu, 5), (gpu, gpu.wave.lanes())]) {
        let ir = "define amdgpu_gs float @main(i32 inreg %counts, float %a, float %b) {
            %sum = fsub float %b, %a
            call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 8)
            ret float %sum
        }";
        let start = gpu.start(&[0xff_80ff | count << 8], &[1f32, 3.0].map(|value| gpu.lanes(|_| value.to_bits())));
        let end = gpu.run(ir, &ShaderStart { exec: 1, ..start });
        assert_eq!((end.exec, end.vgprs[0][count as usize - 1]), (u64::MAX >> (64 - count), 2f32.to_bits()));
    }
}

/// The lanes that take the other side keep their values, which share no register with the whole wave's.
#[test]
fn whole_wave_code_sees_inactive_lanes_and_spares_them() {
    let body = format!(
        "%kept = mul i32 %t, 1001
         %rest = urem i32 %t, 3
         %takes = icmp eq i32 %rest, 0
         br i1 %takes, label %sum, label %other
       sum:
         %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %t, i32 1000)
         {}
         %pair = add i32 %all, %second
         %third = call i32 @llvm.amdgcn.update.dpp.i32(i32 %all, i32 %pair, i32 78, i32 15, i32 15, i1 false)
         %quad = add i32 %pair, %third
         %total = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %quad)
         ret i32 %total
       other:
         %changed = xor i32 %kept, %rest
         ret i32 %changed",
        from_neighbour("second", "all")
    );
    let term = |t: u32| if t.is_multiple_of(3) && t < THREADS { t } else { 1000 };
    check_amd("", &body, |t| if t % 3 == 0 { (t & !3..).take(4).map(term).sum() } else { (t * 1001) ^ (t % 3) });
}
