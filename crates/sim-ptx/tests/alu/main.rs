//! Runs arithmetic and matrix instructions as PTX text.

mod matrix;
mod scalar;

use warpwave_sim::{Argument, Failure, Grid, Launch, Memory, launch};
use warpwave_sim_ptx::Program;

/// Runs `body` in one block, and gives what it leaves in a buffer that starts as `data`, at the address `%data`.
fn run(body: &str, threads: u32, data: Vec<u8>) -> Result<Vec<u8>, Failure> {
    let text = format!(
        ".version 8.8\n.target sm_90a\n.address_size 64\n.visible .entry test(.param .u64 data) {{
        .reg .b64 %data;\nld.param.u64 %data, [data];\n{body}\nret;\n}}"
    );
    let mut memory = Memory::default();
    let program = Program::load(&[("test.ptx", &text)], &mut memory)?;
    let grid = Grid { blocks: [1; 3], threads: [threads, 1, 1], shared: 0 };
    let how = Launch { grid, max_steps: 1 << 20, races: true, timed: false, host_threads: 1, progress: &|_| {} };
    let mut arguments = [Argument::Buffer(data)];
    launch(&mut program.kernel("test")?, &mut memory, &how, &mut arguments).result?;
    let [Argument::Buffer(data) | Argument::Bytes(data)] = arguments;
    Ok(data)
}
