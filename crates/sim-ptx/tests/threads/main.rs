//! Runs hand-written PTX: its syntax, linking, memory, calls, the ways in which threads meet, and each kind of fault.

mod calls;
mod loading;
mod meetings;
mod memory;

use warpwave_sim::{Argument, Failure, Grid, Launch, Memory, Outcome, Stats, launch};
use warpwave_sim_ptx::Program;

const HEADER: &str = ".version 8.8\n.target sm_90a\n.address_size 64\n";

/// A module whose kernel runs `body` with its thread's index in `%t`, then stores `%r0` at `%out + 4 * %t`.
fn module(items: &str, body: &str) -> String {
    format!(
        "{HEADER}{items}
        .visible .entry test(.param .u64 .ptr .global .align 4 out) {{
            .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %t, %r<8>; .reg .b64 %out, %d<4>;
            ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mov.u32 %r0, 0;
            {body}
            mad.wide.u32 %d0, %t, 4, %out; st.global.u32 [%d0], %r0;
        }}"
    )
}

/// Runs one block with 64 bytes of dynamic shared memory. The buffer has a word for each thread, and at least 16.
fn launch_modules(texts: &[&str], threads: u32) -> (Outcome, Vec<u32>) {
    let named: Vec<_> = ["a.ptx", "b.ptx", "c.ptx"].into_iter().zip(texts.iter().copied()).collect();
    let grid = Grid { blocks: [1; 3], threads: [threads, 1, 1], shared: 64 };
    let how = Launch { grid, max_steps: 1 << 19, races: true, timed: true, host_threads: 1, progress: &|_| {} };
    let (mut memory, mut arguments) = (Memory::default(), [Argument::Buffer(vec![0; 4 * threads.max(16) as usize])]);
    let outcome = Program::load(&named, &mut memory)
        .and_then(|program| Ok(launch(&mut program.kernel("test")?, &mut memory, &how, &mut arguments)))
        .unwrap_or_else(|failure| Outcome { stats: Stats::default(), output: Vec::new(), result: Err(failure) });
    let [Argument::Buffer(bytes) | Argument::Bytes(bytes)] = arguments;
    (outcome, bytes.as_chunks().0.iter().take(threads as usize).copied().map(u32::from_le_bytes).collect())
}

#[track_caller]
fn check(items: &str, body: &str, threads: u32, expected: impl Fn(u32) -> u32) {
    let (outcome, words) = launch_modules(&[&module(items, body)], threads);
    outcome.result.unwrap_or_else(|failure| panic!("{failure}"));
    assert_eq!(words, (0..threads).map(expected).collect::<Vec<_>>(), "{body}");
}

/// Each row has a body, and a part of the message.
#[track_caller]
fn check_faults(items: &str, threads: u32, rows: &[(&str, &str)]) {
    for (body, expected) in rows {
        match launch_modules(&[&module(items, body)], threads).0.result {
            Err(fault @ Failure::Fault(_)) if fault.to_string().contains(expected) => {}
            other => panic!("{body}: {other:?}"),
        }
    }
}

#[track_caller]
fn check_refused(texts: &[&str], threads: u32, expected: &str) {
    match launch_modules(texts, threads).0.result {
        Err(Failure::Input(message)) => assert!(message.contains(expected), "{message}"),
        other => panic!("{texts:?}: {other:?}"),
    }
}
