//! Runs a kernel on a simulator.

use std::ffi::{c_char, c_void};
use std::io::Write;

use crate::error::Error;
use crate::{attempt, slice, text};

/// Which kernel to run, and how.
#[repr(C)]
pub struct Launch {
    /// NULL for the only one.
    pub kernel: *const c_char,
    /// In blocks.
    pub grid: [u32; 3],
    /// In threads.
    pub block: [u32; 3],
    /// Of dynamic shared memory, for each block.
    pub shared_bytes: u32,
    /// Makes a race in shared memory a fault.
    pub races: bool,
    /// The most instructions that one warp or wave may issue, or 0 for 100 million.
    pub max_steps: u64,
}

/// What a kernel gets for one of its parameters.
#[repr(C)]
pub struct Argument {
    pub bytes: *mut c_void,
    pub size: usize,
    /// If true, the kernel gets a pointer to a copy of the bytes, and what it changes there is copied back once it has
    /// finished. If false, the bytes are a scalar or an aggregate.
    pub is_buffer: bool,
}

/// Runs a kernel of PTX or of a linked AMD code object, without a GPU. What it prints goes to standard output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpwave_run(
    code: *const c_void,
    size: usize,
    launch: Option<&Launch>,
    arguments: *const Argument,
    count: usize,
) -> Option<Box<Error>> {
    attempt(|| {
        let given = launch.ok_or_else(|| Error::null("launch"))?;
        let mut launch =
            compiler::Launch::new(given.grid, given.block).shared_bytes(given.shared_bytes).races(given.races);
        if let Some(name) = unsafe { text(given.kernel) } {
            launch = launch.kernel(name);
        }
        if given.max_steps > 0 {
            launch = launch.max_steps(given.max_steps);
        }
        // The caller's buffers may overlap, so none is borrowed for writing.
        let arguments = unsafe { slice(arguments, count, "arguments") }?;
        let read =
            |argument: &Argument| Ok(unsafe { slice(argument.bytes.cast::<u8>(), argument.size, "bytes") }?.to_vec());
        let before = arguments.iter().map(read).collect::<Result<Vec<_>, Error>>()?;
        let mut after = before.clone();
        let mut passed: Vec<_> = (after.iter_mut().zip(arguments))
            .map(
                |(bytes, it)| {
                    if it.is_buffer { compiler::Argument::Buffer(bytes) } else { compiler::Argument::Value(bytes) }
                },
            )
            .collect();
        let outcome = compiler::run(unsafe { slice(code.cast(), size, "code") }?, &launch, &mut passed)?;
        for ((argument, before), after) in arguments.iter().zip(&before).zip(&after) {
            for index in (0..after.len()).filter(|&index| before[index] != after[index]) {
                unsafe { argument.bytes.cast::<u8>().add(index).write(after[index]) };
            }
        }
        _ = std::io::stdout().write_all(&outcome.printed).and_then(|()| std::io::stdout().flush());
        Ok(())
    })
}
