//! Tasks for developers: `cargo xtask bench`, and checks against LLVM's tools.

mod bench;
mod check_drivers;
mod check_intrinsics;
mod check_isa;
mod check_lines;
mod check_memory_model;
mod check_optimizer;
mod corpus;
mod list_intrinsics;
mod matrix_loops;
mod process;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask bench [DIR] [--cpu CPU] [--only TEXT,...] [--optimize] [--chart FILE]
           [--warpwave PROGRAM] [--llc PROGRAM] [--ptxas PROGRAM] [--libnvvm FILE] [--libdevice FILE]
       cargo xtask check-drivers [--cpu CPU] [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-intrinsics [--cpu TEXT] [--only TEXT] [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-isa [--llvm-mc PROGRAM] [CPU]...
       cargo xtask check-lines [DIR] [--warpwave PROGRAM] [--ptxas PROGRAM] [--nvdisasm PROGRAM]
       cargo xtask check-memory-model [--llc PROGRAM] [--warpwave PROGRAM]
       cargo xtask check-optimizer CASES OUT [WARPWAVE]
       cargo xtask list-intrinsics
       cargo xtask matrix-loops DIR [WARPWAVE]
       cargo xtask stress [FLAG]...

bench times the compiler on every .ll and .bc file under DIR (default: examples), beside llc if that is installed.
Then times the simulators. docs/command-line.md describes its flags.

check-drivers compares the settings for PAL and Mesa with llc's (default: llc-22).

check-intrinsics compares the code for each row of the tables of intrinsics with llc's (default: llc-22).
--cpu and --only keep the processors and the calls whose names contain the text.

check-isa compares the AMD instruction table and the assembler with llvm-mc (default: llvm-mc-22).

check-lines reads the line tables of a test module, and of those under DIR, with nvdisasm and LLVM's tools, and
compares them with the input's locations. It also checks that they change no instruction.

check-memory-model compares the code for AMD's atomic operations and fences with llc's (default: llc-22).

check-optimizer compiles the C++ kernels in CASES without clang's passes, into OUT, and compares the instructions that
they execute after --optimize with those after opt -O3 and llc.

list-intrinsics writes docs/intrinsics-list.md from the tables of intrinsics.

matrix-loops compares the MFMA and WMMA loops of the modules under DIR with llc's, using llvm-mca.

stress compares random kernels in the simulators with an interpreter. docs/reliability.md describes its flags.";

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
        Some("bench") => bench::run(arguments),
        Some("check-drivers") => check_drivers::run(arguments),
        Some("check-intrinsics") => check_intrinsics::run(arguments),
        Some("check-isa") => check_isa::run(arguments),
        Some("check-lines") => check_lines::run(arguments),
        Some("check-memory-model") => check_memory_model::run(arguments),
        Some("check-optimizer") => check_optimizer::run(arguments),
        Some("list-intrinsics") => list_intrinsics::run(),
        Some("matrix-loops") => matrix_loops::run(arguments),
        Some("stress") => stress(arguments),
        // The benchmark calls these two.
        Some("nvvm") => bench::compile_with_nvvm(arguments),
        Some("peak-bytes") => process::print_peak_bytes(arguments),
        _ => Err(USAGE.into()),
    }
}

/// The tester holds the whole compiler, so it is a program of its own, and optimised.
fn stress(arguments: impl Iterator<Item = String>) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--profile", "checked", "--package", "warpwave-stress", "--"]).args(arguments);
    if cargo.current_dir(root()).status()?.success() { Ok(()) } else { Err("the stress test failed".into()) }
}

fn geometric_mean(numbers: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.into_iter().fold((0.0, 0.0), |(sum, count), number| (sum + number.ln(), count + 1.0));
    f64::exp(sum / count)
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
