//! Tasks for developers: `cargo xtask bench`, and checks against LLVM's tools.

mod bench;
mod check_drivers;
mod check_intrinsics;
mod check_isa;
mod check_memory_model;
mod check_optimizer;
mod corpus;
mod list_intrinsics;
mod process;
mod simulators;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask bench [DIR] [--cpu CPU] [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-drivers [--cpu CPU] [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-intrinsics [--cpu TEXT] [--only TEXT] [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-isa [--llvm-mc PROGRAM] [CPU]...
       cargo xtask check-memory-model [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-optimizer CASES OUT [WARPWAVE]
       cargo xtask list-intrinsics

bench times the compiler on every .ll and .bc file under DIR (default: examples), beside llc if that is installed.
Then times the simulators.

A file's processor and flags come from the columns `cpu` and `flags` of a manifest.tsv beside it. Without one, the
processor comes from its name, as in kernel.sm_80.ll, or else from --cpu (default: sm_90).
--warpwave times that program in place of a fresh release build.

check-drivers compares the settings for PAL and Mesa with llc's (default: llc-22).

check-intrinsics compares the code for each row of the tables of intrinsics with llc's (default: llc-22).
--cpu and --only keep the processors and the calls whose names contain the text.

check-isa compares the AMD instruction table and the assembler with llvm-mc (default: llvm-mc-22).

check-memory-model compares the code for AMD's atomic operations and fences with llc's (default: llc-22).

check-optimizer compiles the C++ kernels in CASES without clang's passes, into OUT, and compares the instructions that
they execute after --optimize with those after opt -O3 and llc.

list-intrinsics writes docs/intrinsics-list.md from the tables of intrinsics.";

fn main() -> ExitCode {
    match run(std::env::args().skip(1)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    match arguments.next().as_deref() {
        Some("bench") => run_bench(arguments),
        Some("check-drivers") => check_drivers::run(arguments),
        Some("check-intrinsics") => check_intrinsics::run(arguments),
        Some("check-isa") => check_isa::run(arguments),
        Some("check-memory-model") => check_memory_model::run(arguments),
        Some("check-optimizer") => check_optimizer::run(arguments),
        Some("list-intrinsics") => list_intrinsics::run(),
        _ => Err(USAGE.into()),
    }
}

fn run_bench(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let root = root();
    let (mut folder, mut cpu, mut llc, mut warpwave) = (root.join("examples"), "sm_90".to_owned(), None, None);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--cpu" => cpu = arguments.next().ok_or(USAGE)?,
            "--llc" => llc = Some(arguments.next().ok_or(USAGE)?.into()),
            "--warpwave" => warpwave = Some(arguments.next().ok_or(USAGE)?.into()),
            flag if flag.starts_with('-') => return Err(USAGE.into()),
            _ => folder = argument.into(),
        }
    }
    let modules = corpus::find(&folder, &cpu).map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let warpwave = warpwave.map_or_else(|| build_release(&root), Ok)?;
    let llc = llc.or_else(|| find_llvm_tool("llc"));
    bench::run(&modules, &warpwave, llc.as_deref())?;
    let scratch = std::env::current_exe()?.with_file_name("bench");
    simulators::run(&warpwave, &scratch)
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn build_release(root: &Path) -> Result<PathBuf> {
    if !Command::new(env!("CARGO")).args(["build", "--release"]).current_dir(root).status()?.success() {
        return Err("the release build failed".into());
    }
    // This program is TARGET/debug/xtask, wherever the target folder is.
    let profile = std::env::current_exe()?.with_file_name("");
    Ok(profile.with_file_name("release").join("warpwave"))
}

fn find_llvm_tool(name: &str) -> Option<PathBuf> {
    let names = [format!("{name}-22"), name.to_owned()];
    names.into_iter().find(|name| Command::new(name).arg("--version").output().is_ok()).map(PathBuf::from)
}
