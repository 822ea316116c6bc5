//! The flags that only `warpwave run` has, and its help.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use warpwave_sim::Grid;

use crate::Launch;
use crate::command::Failure;
use crate::command::flags::Takes::{Optional, Path, Value};
use crate::command::flags::{Flag, flag, listing, truth};
use crate::launch::DEFAULT_MAX_STEPS;

/// The compiler's flags that are about its output, which a run does not write.
pub const REFUSED: &[&str] = &["o", "filetype"];

#[derive(Default)]
pub struct Settings {
    pub kernel: Option<String>,
    blocks: Option<[u32; 3]>,
    threads: Option<[u32; 3]>,
    shared: u32,
    pub save: Option<PathBuf>,
    pub stats: bool,
    pub races: bool,
    pub max_steps: Option<u64>,
    pub device: bool,
    pub timed_launches: Option<NonZero<u32>>,
    pub arguments: Vec<OsString>,
}

impl Settings {
    /// Also refuses flags that do not go together.
    pub fn launch(&self, host_threads: usize) -> Result<Launch, Failure> {
        Err(Failure::usage(match (self.blocks, self.threads) {
            _ if self.device && (self.stats || self.races || self.max_steps.is_some()) => {
                "--stats, --races and --max-steps are for the simulator, and do not go with --device"
            }
            _ if !self.device && self.timed_launches.is_some() => {
                "--time needs --device; --stats gives the simulator's cycles"
            }
            (Some(blocks), Some(threads)) => {
                return Ok(Launch {
                    kernel: self.kernel.clone(),
                    grid: Grid { blocks, threads, shared: self.shared },
                    max_steps: self.max_steps.unwrap_or(DEFAULT_MAX_STEPS),
                    races: self.races,
                    cycles: self.stats,
                    threads: host_threads,
                });
            }
            _ => "a run needs --grid and --block; `warpwave run --help` explains them",
        }))
    }
}

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    flag("--kernel NAME", "the kernel (default: the only one)",
        Value(|command, name| set(&mut command.run.kernel, Some(Some(name.to_owned()))))),
    flag("--grid X[,Y,Z]", "how many blocks there are",
        Value(|command, sizes| set(&mut command.run.blocks, extent(sizes).map(Some)))),
    flag("--block X[,Y,Z]", "how many threads each block has",
        Value(|command, sizes| set(&mut command.run.threads, extent(sizes).map(Some)))),
    flag("--shared BYTES", "dynamic shared memory for each block",
        Value(|command, bytes| set(&mut command.run.shared, bytes.parse().ok()))),
    flag("--link FILE", "another module of PTX, or a library for IR; may be repeated",
        Path(|command, path| command.libraries.push(path))),
    flag("--save DIR", "writes buffer argument N to DIR/argN.npy", Path(|command, path| command.run.save = Some(path))),
    flag("--stats", "counts instructions and estimates cycles",
        Optional(|command, given| set(&mut command.run.stats, truth(given)))),
    flag("--races", "makes a race in shared memory a fault",
        Optional(|command, given| set(&mut command.run.races, truth(given)))),
    flag("--max-steps N", "the most instructions for one warp or wave (default: 100000000)",
        Value(|command, steps| set(&mut command.run.max_steps, steps.parse().ok().map(Some)))),
    flag("--device", "runs PTX on the first NVIDIA GPU instead",
        Optional(|command, given| set(&mut command.run.device, truth(given)))),
    flag("--time N", "with --device, gives the median time of N more launches",
        Value(|command, count| set(&mut command.run.timed_launches, count.parse().ok().map(Some)))),
];

fn set<T>(setting: &mut T, value: Option<T>) -> Option<()> {
    value.map(|value| *setting = value)
}

fn extent(text: &str) -> Option<[u32; 3]> {
    let mut sizes = [1; 3];
    for (axis, size) in text.split(',').enumerate() {
        *sizes.get_mut(axis)? = size.parse::<NonZero<u32>>().ok()?.get();
    }
    Some(sizes)
}

pub fn help() -> String {
    format!(
        "\
Runs one kernel on a simulator that is stricter than the hardware.

Usage:
  warpwave run FILE --grid X[,Y,Z] --block X[,Y,Z] [FLAG]... [ARG]...

FILE is PTX, an AMD code object, or LLVM IR. IR is compiled first, with -mcpu and the other flags of `warpwave --help`.

There is one ARG for each of the kernel's parameters:
  X.npy                     a buffer, which starts with the contents of this NumPy file
  TYPE:VALUE                a scalar of i8..i64, u8..u64, f16, f32 or f64, such as i32:-5 or u64:0xff
  bytes:HEX                 an aggregate, with its bytes in the order of their addresses
  null                      a null pointer

Flags:
{}  -j THREADS                the most threads that run blocks (default: one for each core)

Examples:
  warpwave run saxpy.ll -mcpu=sm_90 --grid 4 --block 256 --save out i32:1000 f32:2 x.npy y.npy
  warpwave run kernels.hsaco --kernel reduce --grid 1 --block 256 --races --stats in.npy out.npy

Exit status: 0 done, 1 the input is wrong or unsupported, 2 the command line is wrong, 3 the kernel faulted.
",
        listing(FLAGS)
    )
}
