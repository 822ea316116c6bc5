//! The `warpwave` command. It is in the library for the Python package, and is no part of the interface.

mod completions;
mod disasm;
mod files;
mod flags;
mod llc;
mod parse;
pub(crate) mod report;
mod run;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use crate::{Error, ErrorKind, Options, Output};

use parse::{Action, Command};

/// Is told the size of the input and the number of libraries, before a compilation.
pub type PrepareHeap = fn(usize, usize);

const ERROR: &str = "warpwave: error: ";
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
        Self { text: format!("{ERROR}{message}"), status }
    }

    fn fault(message: impl std::fmt::Display) -> Self {
        Self { text: format!("warpwave: fault: {message}"), status: KERNEL_FAULTED }
    }

    fn usage(message: impl std::fmt::Display) -> Self {
        Self::new(COMMAND_IS_WRONG, message)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = if error.kind() == ErrorKind::Options { COMMAND_IS_WRONG } else { INPUT_IS_WRONG };
        Self { text: error.to_string(), status }
    }
}

/// Takes the program's name and its arguments, and gives the exit status.
pub fn main(mut arguments: impl Iterator<Item = OsString>, prepare_heap: PrepareHeap) -> u8 {
    let mut command = Command::default();
    command.options.stands_in_for_llc = arguments.next().is_some_and(|program| llc::is_its_name(program.as_ref()));
    match command.parse(arguments).and_then(|command| perform(&command, prepare_heap)) {
        Ok(()) => 0,
        Err(failure) => {
            tell(&(failure.text + "\n"));
            failure.status
        }
    }
}

/// Applies one of the compiler's flags, unless it is about the command's files or what it writes.
pub(crate) fn apply_flag(options: Options, flag: &str) -> Result<Options, Error> {
    let refuse = |message: &str| Error::new(ErrorKind::Options, message.trim_start_matches(ERROR));
    let mut command = Command::default();
    (command.file_type, command.options) = (options.file_type, options);
    let command = command.parse(std::iter::once(flag.into())).map_err(|failure| refuse(&failure.text))?;
    let names_file =
        !flag.starts_with('-') || flag.len() < 2 || command.output.is_some() || !command.libraries.is_empty();
    if names_file || command.action != Action::Compile {
        return Err(refuse(&format!("`{flag}` is only for the command line")));
    }
    Ok(command.options)
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn tell(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn perform(command: &Command, prepare_heap: PrepareHeap) -> Result<(), Failure> {
    let text = match command.action {
        Action::Compile => return compile(command, prepare_heap),
        Action::Run => return run::run(command),
        Action::Disasm => disasm::disassemble(command.input_path())?,
        Action::Abi => {
            let (input, options) = load(command, prepare_heap)?;
            crate::abi(&input, &options)?
        }
        Action::Targets => {
            crate::targets().map(|cpu| format!("{:8} {}\n", cpu.name(), cpu.features().join(" "))).collect()
        }
        Action::Completions => completions::script(&command.input_path().to_string_lossy())?,
        Action::Help => flags::help(),
        Action::RunHelp => run::flags::help(),
        Action::Version if command.options.stands_in_for_llc => llc::version(),
        Action::Version => format!("warpwave {}\n", crate::VERSION),
    };
    let output = command.output.as_deref().filter(|_| matches!(command.action, Action::Abi | Action::Disasm));
    files::write(output.unwrap_or(Path::new(files::STANDARD)), text.as_bytes())
}

fn compile(command: &Command, prepare_heap: PrepareHeap) -> Result<(), Failure> {
    let (input, options) = load(command, prepare_heap)?;
    let output = crate::compile(&input, &options)?;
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
fn load(command: &Command, prepare_heap: PrepareHeap) -> Result<(Vec<u8>, Options), Failure> {
    let mut options = command.options.clone().input_name(files::name(command.input_path()));
    let input = files::read(command.input_path())?;
    prepare_heap(input.len(), command.libraries.len());
    for library in &command.libraries {
        options = options.link(files::name(library), files::read(library)?);
    }
    Ok((input, options))
}
