//! Compiles IR, runs the PTX on the simulator, and compares the values with what Rust computes.

mod atomics;
mod calls;
mod control;
mod examples;
mod expressions;
mod memory;
mod warps;

use warpwave::Options;
use warpwave_sim::{Argument, Grid, Launch, Memory};
use warpwave_sim_ptx::Program;

/// Compiles each module by itself, links them, and runs the only kernel, looking for races. Gives the buffers.
fn run(modules: &[&str], options: &Options, [blocks, threads]: [u32; 2], mut arguments: Vec<Argument>) -> Vec<Vec<u8>> {
    let compile = |ir: &&str| warpwave::compile(ir.as_bytes(), options).unwrap_or_else(|error| panic!("{error}\n{ir}"));
    let texts: Vec<_> = modules.iter().map(|ir| String::from_utf8(compile(ir).into_bytes()).unwrap()).collect();
    let grid = Grid { blocks: [blocks, 1, 1], threads: [threads, 1, 1], shared: 0 };
    let launch = Launch { grid, max_steps: 1_000_000, races: true, timed: false, host_threads: 1, progress: &|_| () };
    let (named, mut memory): (Vec<_>, _) =
        (texts.iter().map(|text| ("PTX", text.as_str())).collect(), Memory::default());
    let result = Program::load(&named, &mut memory).and_then(|program| {
        let name = program.kernel_names().into_iter().next().unwrap().to_owned();
        warpwave_sim::launch(&mut program.kernel(&name)?, &mut memory, &launch, &mut arguments).result
    });
    result.unwrap_or_else(|failure| panic!("{failure}\n{options:?}\n{}\n{}", modules.concat(), texts.concat()));
    let buffer = |argument| if let Argument::Buffer(bytes) = argument { Some(bytes) } else { None };
    arguments.into_iter().filter_map(buffer).collect()
}

/// Processors and flags that between them take most of the compiler's paths.
fn configurations() -> [Options; 4] {
    let cpu = |name| Options::new().cpu(name).threads(1);
    [cpu("sm_90"), cpu("sm_90").opt_level(0), cpu("sm_80").short_pointers(true), cpu("sm_52")]
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// One block of them: a whole warp, and part of another.
const THREADS: u32 = 40;

/// Each thread `%t` runs `body` and returns an `i32`, which must be `expected(t)`. `%memory` points to 256 zero bytes
/// of global memory, and `@sync` is a barrier. The first of `modules` has what else the body needs, and the others are
/// compiled separately.
fn check_linked(modules: &[&str], body: &str, expected: impl Fn(u32) -> u32) {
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
    for options in configurations() {
        let arguments = [4 * THREADS as usize, 256].map(|len| Argument::Buffer(vec![0; len]));
        let buffers = run(&[&[first.as_str()], &modules[1..]].concat(), &options, [1, THREADS], arguments.into());
        assert_eq!(words(&buffers[0]), expected, "{options:?}\n{first}");
    }
}

fn check(globals: &str, body: &str, expected: impl Fn(u32) -> u32) {
    check_linked(&[globals], body, expected);
}
