//! `warpwave run`: loads a program, launches one kernel on a simulator or a GPU, and shows what it did.

mod arguments;
mod device;
pub mod flags;
mod npy;
mod progress;
mod source;
mod summary;

use std::fs;
use std::path::Path;

use warpwave_sim::{Class, Kernel, Memory, Stats};

use crate::command::parse::Command;
use crate::command::{Failure, INPUT_IS_WRONG, files};
use crate::{Launch, without_panics};
use arguments::Arguments;
use progress::Progress;
use source::Source;

impl From<warpwave_sim::Failure> for Failure {
    fn from(failure: warpwave_sim::Failure) -> Self {
        match failure {
            warpwave_sim::Failure::Input(message) => Self::new(INPUT_IS_WRONG, message),
            fault => Self::fault(fault),
        }
    }
}

pub fn run(command: &Command) -> Result<(), Failure> {
    let launch = command.run.launch(command.threads)?;
    let source = Source::read(command)?;
    let run = if command.run.device { device::run } else { simulate };
    without_panics(|| Ok(run(command, &source, &launch)))?
}

fn simulate(command: &Command, source: &Source, launch: &Launch) -> Result<(), Failure> {
    let mut memory = Memory::default();
    match source {
        Source::Ptx(modules) => {
            let modules = source::borrowed(modules);
            let program = warpwave_sim_ptx::Program::load(&modules, &mut memory)?;
            let mut kernel = program.kernel(&choose_kernel(launch, program.kernel_names())?)?;
            start(command, &mut kernel, &mut memory, launch)
        }
        Source::CodeObject(bytes) => {
            let program = warpwave_sim_amd::Program::load(bytes, &mut memory)?;
            let mut kernel = program.kernel(&choose_kernel(launch, program.kernel_names())?)?;
            start(command, &mut kernel, &mut memory, launch)
        }
    }
}

fn choose_kernel(launch: &Launch, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<String, Failure> {
    let names: Vec<_> = names.into_iter().collect();
    let hint = if launch.kernel.is_none() && names.len() > 1 { "\n--kernel names one" } else { "" };
    launch.choose(names).map_err(Failure::from).map_err(|failure| Failure { text: failure.text + hint, ..failure })
}

fn start(command: &Command, kernel: &mut dyn Kernel, memory: &mut Memory, launch: &Launch) -> Result<(), Failure> {
    let settings = &command.run;
    let mut arguments = Arguments::read(&settings.arguments, kernel.name(), &kernel.parameters())?;
    let progress = Progress::start(launch.grid.block_count());
    let show = |done| progress.show(done);
    let mut outcome = warpwave_sim::launch(kernel, memory, &launch.for_simulator(&show), &mut arguments.values);
    progress.clear();
    // Whatever follows starts on a line of its own.
    if outcome.output.last().is_some_and(|&last| last != b'\n') {
        outcome.output.push(b'\n');
    }
    print(&outcome.output)?;
    outcome.result?;
    deliver(command, &arguments)?;
    if settings.stats { print(statistics(&outcome.stats).as_bytes()) } else { Ok(()) }
}

/// Saves the buffers if that is wanted, and describes those that changed.
fn deliver(command: &Command, arguments: &Arguments) -> Result<(), Failure> {
    if let Some(folder) = &command.run.save {
        let complain = |error| Failure::new(INPUT_IS_WRONG, format!("cannot create {}: {error}", folder.display()));
        fs::create_dir_all(folder).map_err(complain)?;
        for (index, array, result) in arguments.buffers() {
            files::write(&folder.join(format!("arg{index}.npy")), &array.file_with(result))?;
        }
    }
    let changes = arguments.buffers().filter_map(|(index, array, result)| summary::of_change(index, array, result));
    print(changes.collect::<String>().as_bytes())
}

fn statistics(stats: &Stats) -> String {
    let used = Class::ALL.iter().filter(|&&class| stats.of(class) > 0);
    let classes: String = used.map(|&class| format!("  {}: {}\n", class.name(), stats.of(class))).collect();
    let (instructions, threads, cycles) = (stats.instructions(), stats.thread_instructions, stats.cycles);
    format!("instructions: {instructions}\n{classes}thread-instructions: {threads}\ncycles: {cycles}\n")
}

fn print(bytes: &[u8]) -> Result<(), Failure> {
    files::write(Path::new(files::STANDARD), bytes)
}
