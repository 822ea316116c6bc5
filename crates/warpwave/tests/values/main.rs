//! Compiles IR, runs the code on the simulator, and compares the values with what Rust computes.

mod amd_cdna;
mod amd_floats;
mod amd_intrinsics;
mod amd_memory;
mod amd_stack;
mod amd_symbols;
mod atomics;
mod calls;
mod control;
mod conventions;
mod drivers;
mod examples;
mod expressions;
mod fat_pointers;
mod fixed_point;
mod graphs;
mod idioms;
mod images;
mod indexing;
mod lines;
mod maths;
mod memory;
mod modes;
mod oddities;
mod ptx_symbols;
mod rdna4;
mod registers;
mod routines;
mod setup;
mod shaders;
mod warps;

use setup::{Setup, amd_configurations, configurations, nvidia_configurations, run};
use warpwave_sim::Argument;

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// One block of them: a whole warp, and part of another.
const THREADS: u32 = 40;

/// Each thread `%t` runs `body` and returns an `i32`, which must be `expected(t)`. `%memory` points to 256 zero bytes
/// of global memory, and `@sync` is a barrier. The first of `modules` has what else the body needs, and the others are
/// linked to it.
fn check_on(setups: &[Setup], modules: &[&str], body: &str, expected: impl Fn(u32) -> u32) {
    let first = format!(
        "{}
        define internal void @sync() alwaysinline convergent {{
          call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
          ret void
        }}
        define internal i32 @body(i32 %t, ptr %memory) alwaysinline convergent {{
        entry:
          {body}
        }}
        define ptx_kernel void @kernel(ptr %results, ptr %memory) {{
          %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          %result = call i32 @body(i32 %t, ptr %memory)
          %slot = getelementptr i32, ptr %results, i32 %t
          store i32 %result, ptr %slot
          ret void
        }}",
        modules[0]
    );
    let expected: Vec<_> = (0..THREADS).map(expected).collect();
    for setup in setups {
        let arguments = [4 * THREADS as usize, 256].map(|len| Argument::Buffer(vec![0; len]));
        let buffers = run(&[&[first.as_str()], &modules[1..]].concat(), setup, [1, THREADS], arguments.into());
        assert_eq!(words(&buffers[0]), expected, "{setup:?}\n{first}");
    }
}

fn check_linked(modules: &[&str], body: &str, expected: impl Fn(u32) -> u32) {
    check_on(&configurations(), modules, body, expected);
}

fn check_amd(globals: &str, body: &str, expected: impl Fn(u32) -> u32) {
    check_on(&amd_configurations(), &[globals], body, expected);
}

fn check_nvidia(globals: &str, body: &str, expected: impl Fn(u32) -> u32) {
    check_on(&nvidia_configurations(), &[globals], body, expected);
}

fn check(globals: &str, body: &str, expected: impl Fn(u32) -> u32) {
    check_linked(&[globals], body, expected);
}
