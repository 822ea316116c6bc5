//! Runs a compiled kernel on a simulator.

use warpwave_code_object::CodeObject;
use warpwave_sim::{Failure, Grid, Memory};

use crate::{Error, ErrorKind};

/// An endless loop gets there in seconds.
pub(crate) const DEFAULT_MAX_STEPS: u64 = 100_000_000;

/// Which kernel [`run`](crate::run) starts, and how.
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    pub(crate) kernel: Option<String>,
    pub(crate) grid: Grid,
    pub(crate) max_steps: u64,
    pub(crate) races: bool,
    pub(crate) cycles: bool,
    pub(crate) threads: usize,
}

impl Launch {
    /// `grid` counts blocks, and `block` the threads of each.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        let grid = Grid { blocks: grid, threads: block, shared: 0 };
        Self { kernel: None, grid, max_steps: DEFAULT_MAX_STEPS, races: false, cycles: false, threads: 0 }
    }

    /// The kernel's name. It is needed only if there are several.
    pub fn kernel(self, name: impl Into<String>) -> Self {
        Self { kernel: Some(name.into()), ..self }
    }

    /// The bytes of dynamic shared memory for each block.
    pub fn shared_bytes(self, shared: u32) -> Self {
        Self { grid: Grid { shared, ..self.grid }, ..self }
    }

    /// The most instructions that one warp or wave may issue. The default is 100 million.
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Makes a race in shared memory a fault.
    pub fn races(self, races: bool) -> Self {
        Self { races, ..self }
    }

    /// Estimates [`Outcome::cycles`], which takes longer.
    pub fn cycles(self, cycles: bool) -> Self {
        Self { cycles, ..self }
    }

    /// The most host threads that run blocks. The default, 0, is one for each core. Results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    pub(crate) fn for_simulator<'a>(&self, progress: &'a (dyn Fn(u64) + Sync)) -> warpwave_sim::Launch<'a> {
        let host_threads = match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let Self { grid, max_steps, races, cycles: timed, .. } = *self;
        warpwave_sim::Launch { grid, max_steps, races, timed, host_threads, progress }
    }

    /// The kernel to run, among those of a program.
    pub(crate) fn choose(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<String, Error> {
        let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let problem = match (&self.kernel, names.as_slice()) {
            (_, []) => return Err(Error::new(ErrorKind::Input, "the program has no kernel")),
            (None, [only]) => return Ok(only.clone()),
            (Some(name), _) if names.contains(name) => return Ok(name.clone()),
            (Some(name), _) => format!("there is no kernel `{name}`"),
            (None, _) => "the kernel to run must be named".to_owned(),
        };
        Err(Error::new(ErrorKind::Options, format!("{problem}; the program has:\n  {}", names.join("\n  "))))
    }
}

/// What a kernel gets for one of its parameters.
#[derive(Debug)]
#[non_exhaustive]
pub enum Argument<'a> {
    /// A pointer to memory with these bytes. If the kernel finishes, they are what it left there.
    Buffer(&'a mut [u8]),
    /// The little-endian bytes of a scalar or an aggregate. Eight zeros are a null pointer.
    Value(&'a [u8]),
}

/// What a kernel did, besides writing its buffers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What it printed.
    pub printed: Vec<u8>,
    /// How many instructions its warps or waves issued.
    pub instructions: u64,
    /// A model's estimate, with [`Launch::cycles`].
    pub cycles: Option<u64>,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let kind = if let Failure::Fault(_) = failure { ErrorKind::Fault } else { ErrorKind::Input };
        Self::new(kind, failure.to_string())
    }
}

pub(crate) fn run(code: &[u8], launch: &Launch, arguments: &mut [Argument]) -> Result<Outcome, Error> {
    let mut memory = Memory::default();
    if CodeObject::is_elf(code) {
        let program = warpwave_sim_amd::Program::load(code, &mut memory)?;
        start(&mut program.kernel(&launch.choose(program.kernel_names())?)?, &mut memory, launch, arguments)
    } else {
        // A driver takes PTX with a zero at its end, so callers may have one there.
        let text = String::from_utf8_lossy(code);
        let program = warpwave_sim_ptx::Program::load(&[("<ptx>", text.trim_end_matches('\0'))], &mut memory)?;
        start(&mut program.kernel(&launch.choose(program.kernel_names())?)?, &mut memory, launch, arguments)
    }
}

fn start(
    kernel: &mut dyn warpwave_sim::Kernel,
    memory: &mut Memory,
    launch: &Launch,
    arguments: &mut [Argument],
) -> Result<Outcome, Error> {
    let copy = |argument: &Argument| match argument {
        Argument::Buffer(bytes) => warpwave_sim::Argument::Buffer(bytes.to_vec()),
        Argument::Value(bytes) => warpwave_sim::Argument::Bytes(bytes.to_vec()),
    };
    let mut copies: Vec<_> = arguments.iter().map(copy).collect();
    warpwave_sim::check_arguments(kernel.name(), &kernel.parameters(), &copies)
        .map_err(|misfit| Error::new(ErrorKind::Options, misfit.to_string()))?;
    let outcome = warpwave_sim::launch(kernel, memory, &launch.for_simulator(&|_| {}), &mut copies);
    outcome.result.map_err(|failure| {
        let mut error = Error::from(failure);
        if !outcome.output.is_empty() {
            error.context = format!("\nit had printed:\n{}", String::from_utf8_lossy(&outcome.output).trim_end());
        }
        error
    })?;
    for pair in arguments.iter_mut().zip(&copies) {
        if let (Argument::Buffer(bytes), warpwave_sim::Argument::Buffer(result)) = pair {
            bytes.copy_from_slice(result);
        }
    }
    let (instructions, cycles) = (outcome.stats.instructions(), launch.cycles.then_some(outcome.stats.cycles));
    Ok(Outcome { printed: outcome.output, instructions, cycles })
}
