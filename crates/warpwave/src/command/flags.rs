//! The flags, what each does, and the help that is made from them.

use std::path::PathBuf;

use crate::{FileType, FpContract};

use crate::command::parse::{Action, Command};
use crate::command::report::Format;

/// How a flag gets its value, and what it does with it. `None` means that the value is not valid.
pub enum Takes {
    Value(fn(&mut Command, &str) -> Option<()>),
    Path(fn(&mut Command, PathBuf)),
    /// A value only after `=`.
    Optional(fn(&mut Command, Option<&str>) -> Option<()>),
}

pub struct Flag {
    pub usage: &'static str,
    /// Empty for a flag that the help leaves out.
    pub help: &'static str,
    pub takes: Takes,
}

impl Flag {
    pub fn name(&self) -> &'static str {
        self.usage.trim_start_matches('-').split([' ', '=', '[']).next().unwrap_or_default()
    }
}

pub const fn flag(usage: &'static str, help: &'static str, takes: Takes) -> Flag {
    Flag { usage, help, takes }
}

use Takes::{Optional, Path, Value};

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    flag("-mcpu=CPU", "the processor (default: the functions' target-cpu)", Value(cpu)),
    flag("-o FILE", "the output, or - for standard output (default: INPUT.s, .o or .hsaco)",
        Path(|command, path| command.output = Some(path))),
    flag("-O 0|1|2|3", "0 turns optional optimisations off (default: 2)", Value(opt_level)),
    flag("-filetype=asm|obj|hsaco|llvm", "assembly, an AMD object, a linked one, or LLVM 22 text", Value(file_type)),
    flag("-mtriple=TRIPLE", "replaces the module's target triple",
        Value(|command, triple| command.set(|options| options.triple(triple)))),
    flag("-march=ARCH", "replaces the first part of the triple",
        Value(|command, arch| command.set(|options| options.arch(arch)))),
    flag("-mattr=+FEATURE,..", "such as +ptx88, +wavefrontsize64, +cumode or -xnack", Value(features)),
    flag("-fp-contract=fast|on|off", "when a multiplication and an addition fuse (default: on)", Value(fp_contract)),
    flag("--optimize", "optimises the IR first, in place of opt -O3", Optional(optimize)),
    flag("--link FILE", "takes missing definitions from a library; may be repeated",
        Path(|command, path| command.libraries.push(path))),
    flag("-nvptx-short-ptr", "32-bit pointers to shared, constant and local memory", Optional(short_pointers)),
    flag("-nvptx-mad-wide-opt", "mad.wide for scaled indices, not mul.wide and add", Optional(wide_multiply_add)),
    flag("-nvptx-fma-level=0|1|2", "", Value(fma_level)),
    flag("-nvvm-reflect-add=KEY=N", "makes __nvvm_reflect(KEY) give N", Value(reflect)),
    flag("-amdhsa-code-object-version=N", "4, 5 or 6 (default), unless the module says", Value(code_object_version)),
    flag("-j THREADS", "the most threads (default: one for each core)", Value(threads)),
    flag("--report[=text|json]", "writes what kernels use and stages take to standard error", Optional(report)),
    flag("--print-after=PASS", "writes the IR after a pass, or all, to standard error",
        Value(|command, pass| command.set(|options| options.print_after(pass)))),
    flag("--help", "shows this", Optional(ask_for_help)),
    flag("-h", "", Optional(ask_for_help)),
    flag("--version", "shows the version", Optional(|command, _| act(command, Action::Version))),
];

/// Flags of llc that tune its own passes, mean nothing for a GPU, or only permit a less exact result. With each, whether
/// it needs a value.
pub const IGNORED: &[(&str, bool)] = &[
    ("addrsig", false),
    ("amdgpu-early-inline-all", false),
    ("amdgpu-function-calls", false),
    ("amdgpu-internalize-symbols", false),
    ("amdgpu-kernarg-preload-count", true),
    ("amdgpu-mfma-vgpr-form", false),
    ("amdgpu-prelink", false),
    ("amdgpu-scalarize-global-loads", false),
    ("amdgpu-sched-strategy", true),
    ("amdgpu-spill-vgpr-to-agpr", false),
    ("amdgpu-use-amdgpu-trackers", false),
    ("asm-verbose", false),
    ("code-model", true),
    ("data-sections", false),
    ("debugger-tune", true),
    ("disable-tail-calls", false),
    ("disable-verify", false),
    ("dwarf-directory", false),
    ("dwarf-version", true),
    ("enable-approx-func-fp-math", false),
    ("enable-misched", false),
    ("enable-no-infs-fp-math", false),
    ("enable-no-nans-fp-math", false),
    ("enable-no-signed-zeros-fp-math", false),
    ("enable-no-trapping-fp-math", false),
    ("enable-post-misched", false),
    ("enable-unsafe-fp-math", false),
    ("fast-isel", false),
    ("float-abi", true),
    ("frame-pointer", true),
    ("function-sections", false),
    ("global-isel", false),
    ("mtune", true),
    ("nvptx-approx-log2f32", false),
    ("nvptx-prec-divf32", true),
    ("nvptx-prec-sqrtf32", false),
    ("nvptx-sched4reg", false),
    ("opaque-pointers", false),
    ("relocation-model", true),
    ("verify-machineinstrs", false),
    ("x", true),
];

fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(name, _)| *name == word).map(|&(_, choice)| choice)
}

fn act(command: &mut Command, action: Action) -> Option<()> {
    command.action = action;
    Some(())
}

fn ask_for_help(command: &mut Command, _: Option<&str>) -> Option<()> {
    act(command, if command.runs() { Action::RunHelp } else { Action::Help })
}

fn cpu(command: &mut Command, name: &str) -> Option<()> {
    if name == "help" { act(command, Action::Targets) } else { command.set(|options| options.cpu(name)) }
}

fn features(command: &mut Command, list: &str) -> Option<()> {
    if list == "help" { act(command, Action::Targets) } else { command.set(|options| options.features(list)) }
}

fn opt_level(command: &mut Command, level: &str) -> Option<()> {
    let level = level.parse().ok().filter(|&level| level <= 3)?;
    command.set(|options| options.opt_level(level))
}

fn file_type(command: &mut Command, name: &str) -> Option<()> {
    use FileType::{Assembly, Hsaco, Llvm, Object};
    command.file_type = choose(name, &[("asm", Assembly), ("obj", Object), ("hsaco", Hsaco), ("llvm", Llvm)])?;
    Some(())
}

fn fp_contract(command: &mut Command, mode: &str) -> Option<()> {
    let mode = choose(mode, &[("fast", FpContract::Fast), ("on", FpContract::On), ("off", FpContract::Off)])?;
    command.set(|options| options.fp_contract(mode))
}

fn fma_level(command: &mut Command, level: &str) -> Option<()> {
    fp_contract(command, choose(level, &[("0", "off"), ("1", "fast"), ("2", "fast")])?)
}

pub fn truth(given: Option<&str>) -> Option<bool> {
    let word = given.unwrap_or("true").to_ascii_lowercase();
    choose(&word, &[("true", true), ("1", true), ("false", false), ("0", false)])
}

fn optimize(command: &mut Command, given: Option<&str>) -> Option<()> {
    let truth = truth(given)?;
    command.set(|options| options.optimize(truth))
}

fn short_pointers(command: &mut Command, given: Option<&str>) -> Option<()> {
    let truth = truth(given)?;
    command.set(|options| options.short_pointers(truth))
}

fn wide_multiply_add(command: &mut Command, given: Option<&str>) -> Option<()> {
    let truth = truth(given)?;
    command.set(|options| options.wide_multiply_add(truth))
}

fn reflect(command: &mut Command, pair: &str) -> Option<()> {
    let (key, value) = pair.split_once('=').filter(|(key, _)| !key.is_empty())?;
    let value = value.parse().ok()?;
    command.set(|options| options.reflect(key, value))
}

fn code_object_version(command: &mut Command, version: &str) -> Option<()> {
    let version = version.parse().ok()?;
    command.set(|options| options.code_object_version(version))
}

fn threads(command: &mut Command, count: &str) -> Option<()> {
    let count = count.parse().ok()?;
    command.threads = count;
    command.set(|options| options.threads(count))
}

fn report(command: &mut Command, format: Option<&str>) -> Option<()> {
    command.report = Some(choose(format.unwrap_or("text"), &[("text", Format::Text), ("json", Format::Json)])?);
    command.set(|options| options.measure(true))
}

/// A line of help for each flag that has one.
pub fn listing(flags: &[Flag]) -> String {
    let listed = flags.iter().filter(|flag| !flag.help.is_empty());
    listed.map(|flag| format!("  {:32}{}\n", flag.usage, flag.help)).collect()
}

pub fn help() -> String {
    let flags = listing(FLAGS);
    format!(
        "\
Compiles LLVM IR, as text or bitcode, to PTX or to AMD machine code.

Usage:
  warpwave [INPUT] [FLAG]...        compiles INPUT, or standard input
  warpwave run FILE ...             runs a kernel without a GPU; see `warpwave run --help`
  warpwave disasm FILE              shows an AMD code object as assembly, with its metadata
  warpwave abi INPUT [FLAG]...      shows where each argument and result lives
  warpwave targets                  lists the processors and their features
  warpwave completions SHELL        writes completions for bash, zsh or fish

Flags take one dash or two, and = or a space:
{flags}
Examples:
  warpwave kernel.bc -mcpu=sm_90 -o kernel.ptx
  warpwave kernel.ll -mcpu=sm_80 -mattr=+ptx88 --link libdevice.10.bc -o -
  warpwave kernel.bc -mcpu=gfx942 -filetype=hsaco -o kernel.hsaco
  warpwave naive.ll -mcpu=gfx1100 --optimize --report -o naive.s
  warpwave kernel.bc -filetype=llvm

Exit status: 0 done, 1 the input is wrong or unsupported, 2 the command line is wrong.
"
    )
}
