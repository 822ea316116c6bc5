//! Checks a launch against its kernel, places the arguments and runs the blocks.
//!
//! Blocks run on several host threads unless the kernel says that their order matters. Either way the outcome is the
//! same, and so is the fault: that of the first block that has one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

use crate::{Cause, Failure, Fault, Junk, Memory, SharedMemory, Stats};

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Counted in blocks.
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    /// Bytes of dynamic shared memory.
    pub shared: u32,
}

impl Grid {
    pub fn block_count(&self) -> u64 {
        self.blocks.iter().fold(1, |count, &size| count.saturating_mul(size.into()))
    }

    pub fn threads_per_block(&self) -> u32 {
        self.threads.iter().fold(1, |count, &size| count.saturating_mul(size))
    }

    /// The position in its block of the thread with this index.
    pub fn thread_position(&self, index: u32) -> [u32; 3] {
        position(index.into(), self.threads)
    }
}

fn position(index: u64, sizes: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = sizes.map(u64::from);
    [index % x, index / x % y, index / x / y].map(|coordinate| coordinate as u32)
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// The kernel gets a pointer to a copy of these bytes.
    Buffer(Vec<u8>),
    /// A scalar or an aggregate.
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub size: u32,
    /// As the program declares it, for messages.
    pub description: String,
}

pub struct Launch<'a> {
    pub grid: Grid,
    /// The most instructions that one warp or wave may issue.
    pub max_steps: u64,
    pub races: bool,
    /// Whether anyone will read `cycles`. A simulator may save the work if not.
    pub timed: bool,
    pub host_threads: usize,
    /// Told how many blocks are done, from any thread.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

/// A kernel of a loaded program.
pub trait Kernel: Sync {
    fn name(&self) -> &str;

    fn parameters(&self) -> Vec<Parameter>;

    /// Refuses a grid that the kernel or the hardware would, and takes the bytes of each argument, whose sizes are
    /// right. Gives the bytes of shared memory that each block has, static and dynamic.
    fn prepare(&mut self, grid: &Grid, arguments: &[Vec<u8>], memory: &mut Memory) -> Result<u32, Failure>;

    /// How many neighbouring threads run in lockstep, and so never race.
    fn lockstep(&self) -> u32;

    /// Whether the result may depend on the order of the blocks, as with atomic operations on global memory. Blocks
    /// then run one after another, so those operations need only load and store.
    fn needs_order(&self) -> bool;

    fn run_block(&self, block: &mut Block) -> Result<(), Failure>;
}

/// What one block runs with, and what it leaves.
pub struct Block<'a> {
    pub position: [u32; 3],
    pub launch: &'a Launch<'a>,
    pub memory: &'a Memory,
    pub shared: SharedMemory,
    pub junk: Junk,
    pub stats: &'a mut Stats,
    /// What the block prints.
    pub output: &'a mut Vec<u8>,
    kernel: &'a str,
}

impl Block<'_> {
    /// `thread` is the index in the block of the thread to blame.
    #[cold]
    pub fn fault(
        &self,
        thread: u32,
        place: String,
        instruction: String,
        source: Vec<String>,
        cause: &Cause,
    ) -> Failure {
        let (kernel, thread) = (self.kernel.to_owned(), self.launch.grid.thread_position(thread));
        Failure::Fault(Box::new(Fault {
            kernel,
            block: self.position,
            thread,
            instruction,
            place,
            source,
            cause: cause.to_string(),
        }))
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub stats: Stats,
    /// What the kernel printed, up to its fault if it had one.
    pub output: Vec<u8>,
    pub result: Result<(), Failure>,
}

/// Runs the kernel. If it finishes, each buffer among the arguments holds what the kernel left in it.
pub fn launch(kernel: &mut dyn Kernel, memory: &mut Memory, launch: &Launch, arguments: &mut [Argument]) -> Outcome {
    let (mut stats, mut output) = (Stats::default(), Vec::new());
    let mut run = || {
        check_arguments(kernel.name(), &kernel.parameters(), arguments)?;
        if launch.grid.block_count() == 0 || launch.grid.threads_per_block() == 0 {
            return Err(Failure::Input("a grid and a block need at least 1 in each dimension".to_owned()));
        }
        let values = place(memory, arguments).map_err(|cause| Failure::Input(cause.to_string()))?;
        let shared = kernel.prepare(&launch.grid, &values, memory)?;
        Blocks { kernel, memory, launch, shared, next: 0.into(), done: 0.into() }.run(&mut stats, &mut output)?;
        for (argument, value) in arguments.iter_mut().zip(&values) {
            if let (Argument::Buffer(bytes), Some(&address)) = (argument, value.first_chunk()) {
                memory.read(u64::from_le_bytes(address), bytes).map_err(|cause| Failure::Input(cause.to_string()))?;
            }
        }
        Ok(())
    };
    let result = run();
    Outcome { stats, output, result }
}

pub fn check_arguments(kernel: &str, parameters: &[Parameter], arguments: &[Argument]) -> Result<(), Failure> {
    let size = |argument: &Argument| if let Argument::Bytes(bytes) = argument { bytes.len() } else { 8 };
    let misfit = parameters.iter().zip(arguments).position(|(parameter, given)| parameter.size as usize != size(given));
    let message = match misfit {
        _ if parameters.len() != arguments.len() => {
            format!("kernel {kernel} takes {} arguments, not {}", parameters.len(), arguments.len())
        }
        Some(index) => {
            format!(
                "argument {index} of {kernel} has {} bytes, not {}",
                size(&arguments[index]),
                parameters[index].size
            )
        }
        None => return Ok(()),
    };
    Err(Failure::Input(message + &list_parameters(parameters)))
}

/// Lines to put after a message.
pub fn list_parameters(parameters: &[Parameter]) -> String {
    let line = |(index, Parameter { size, description }): (usize, &Parameter)| {
        format!("\n  parameter {index}: {description} ({size} bytes)")
    };
    parameters.iter().enumerate().map(line).collect()
}

/// The bytes that the kernel receives for each argument.
fn place(memory: &mut Memory, arguments: &[Argument]) -> Result<Vec<Vec<u8>>, Cause> {
    let value = |(index, argument): (usize, &Argument)| match argument {
        Argument::Bytes(bytes) => Ok(bytes.clone()),
        Argument::Buffer(bytes) => {
            let address = memory.allocate(format!("argument {index}"), bytes.len() as u64, 256, true)?;
            memory.initialize(address, bytes).map(|()| address.to_le_bytes().to_vec())
        }
    };
    arguments.iter().enumerate().map(value).collect()
}

struct Blocks<'a> {
    kernel: &'a dyn Kernel,
    memory: &'a Memory,
    launch: &'a Launch<'a>,
    shared: u32,
    next: AtomicU64,
    done: AtomicU64,
}

/// What one host thread has gathered.
#[derive(Default)]
struct Share {
    stats: Stats,
    printed: Vec<(u64, Vec<u8>)>,
    failure: Option<(u64, Failure)>,
}

impl Blocks<'_> {
    fn run(&self, stats: &mut Stats, output: &mut Vec<u8>) -> Result<(), Failure> {
        let wanted = if self.kernel.needs_order() { 1 } else { self.launch.host_threads as u64 };
        let shares = thread::scope(|scope| {
            // If a thread cannot start, the others do its share.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || self.work()).ok();
            let others: Vec<_> = (1..wanted.min(self.launch.grid.block_count())).filter_map(spawn).collect();
            let mut shares = vec![self.work()];
            shares.extend(
                others.into_iter().map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
            shares
        });
        shares.iter().for_each(|share| stats.add(&share.stats));
        let failure = shares.iter().filter_map(|share| share.failure.as_ref()).min_by_key(|failure| failure.0);
        let mut printed: Vec<_> = shares.iter().flat_map(|share| &share.printed).collect();
        printed.retain(|(block, _)| failure.is_none_or(|failure| *block <= failure.0));
        printed.sort_by_key(|(block, _)| block);
        output.extend(printed.into_iter().flat_map(|(_, text)| text));
        failure.map_or(Ok(()), |(_, failure)| Err(failure.clone()))
    }

    fn work(&self) -> Share {
        let (grid, mut share) = (&self.launch.grid, Share::default());
        while let Ok(index) =
            self.next.fetch_update(Relaxed, Relaxed, |next| (next < grid.block_count()).then(|| next + 1))
        {
            let (mut junk, mut output) = (Junk::new(index), Vec::new());
            let (threads, lockstep) = (grid.threads_per_block(), self.kernel.lockstep());
            let result = self.kernel.run_block(&mut Block {
                position: position(index, grid.blocks),
                launch: self.launch,
                memory: self.memory,
                shared: SharedMemory::new(self.shared as usize, &mut junk, threads, lockstep, self.launch.races),
                junk,
                stats: &mut share.stats,
                output: &mut output,
                kernel: self.kernel.name(),
            });
            share.printed.extend((!output.is_empty()).then_some((index, output)));
            if let Err(failure) = result {
                self.next.store(u64::MAX, Relaxed);
                share.failure = Some((index, failure));
            }
            (self.launch.progress)(self.done.fetch_add(1, Relaxed) + 1);
        }
        share
    }
}
