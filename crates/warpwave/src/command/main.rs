//! The `warpwave` command.

mod disasm;
mod files;
mod flags;
mod heap;
#[path = "../panics.rs"]
mod panics;
mod parse;
mod report;
mod run;
#[path = "../suggest.rs"]
mod suggest;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use warpwave::{ErrorKind, Options, Output};

use parse::{Action, Command};

#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

const INPUT_IS_WRONG: u8 = 1;
const COMMAND_IS_WRONG: u8 = 2;
const KERNEL_FAULTED: u8 = 3;

/// A diagnostic, and the exit status that goes with it.
struct Failure {
    text: String,
    status: u8,
}

impl Failure {
    fn new(status: u8, message: impl std::fmt::Display) -> Self {
        Self { text: format!("warpwave: error: {message}"), status }
    }

    fn fault(message: impl std::fmt::Display) -> Self {
        Self { text: format!("warpwave: fault: {message}"), status: KERNEL_FAULTED }
    }

    fn usage(message: impl std::fmt::Display) -> Self {
        Self::new(COMMAND_IS_WRONG, message)
    }
}

impl From<warpwave::Error> for Failure {
    fn from(error: warpwave::Error) -> Self {
        let status = if error.kind() == ErrorKind::Options { COMMAND_IS_WRONG } else { INPUT_IS_WRONG };
        Self { text: error.to_string(), status }
    }
}

fn main() -> ExitCode {
    match Command::parse(std::env::args_os().skip(1)).and_then(|command| perform(&command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            tell(&(failure.text + "\n"));
            ExitCode::from(failure.status)
        }
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn perform(command: &Command) -> Result<(), Failure> {
    let text = match command.action {
        Action::Compile => return compile(command),
        Action::Run => return run::run(command),
        Action::Disasm => disasm::disassemble(command.input_path())?,
        Action::Abi => {
            let (input, options) = load(command)?;
            warpwave::abi(&input, &options)?
        }
        Action::Targets => {
            warpwave::targets().map(|cpu| format!("{:8} {}\n", cpu.name(), cpu.features().join(" "))).collect()
        }
        Action::Help => flags::help(),
        Action::RunHelp => run::flags::help(),
        Action::Version => format!("warpwave {}\n", env!("CARGO_PKG_VERSION")),
    };
    let output = command.output.as_deref().filter(|_| matches!(command.action, Action::Abi | Action::Disasm));
    files::write(output.unwrap_or(Path::new(files::STANDARD)), text.as_bytes())
}

fn compile(command: &Command) -> Result<(), Failure> {
    let (input, options) = load(command)?;
    let output = warpwave::compile(&input, &options)?;
    tell_about(&output, command);
    files::write(&command.output_path(), output.bytes())
}

/// Writes what `--print-after` and `--report` ask for.
fn tell_about(output: &Output, command: &Command) {
    tell(output.trace());
    if let Some(format) = command.report {
        tell(&report::render(output, format));
    }
}

/// Reads the input, and the libraries into the options.
fn load(command: &Command) -> Result<(Vec<u8>, Options), Failure> {
    let mut options = command.options.clone().input_name(files::name(command.input_path()));
    let input = files::read(command.input_path())?;
    heap::prepare(input.len(), command.libraries.len());
    for library in &command.libraries {
        options = options.link(files::name(library), files::read(library)?);
    }
    Ok((input, options))
}
