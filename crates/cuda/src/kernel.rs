//! Launches a kernel, and times it.

use std::ptr::null_mut;
use std::time::Duration;

use warpwave_sim::{Argument, Grid, Parameter, check_arguments};

use crate::driver::{Address, Handle, call};
use crate::{Error, Gpu, Result};

const CUDA_ERROR_INVALID_VALUE: i32 = 1;
const CU_LIMIT_STACK_SIZE: i32 = 0;
const CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: i32 = 8;
/// For each thread that the GPU can hold, so a small one may have room only for the later sizes.
const STACK_BYTES: [usize; 4] = [16 << 10, 8 << 10, 4 << 10, 2 << 10];
const WARM_UP_LAUNCHES: u64 = 5;
/// More than any GPU's L2 cache.
const FLUSH_BYTES: usize = 256 << 20;

pub struct Kernel<'a> {
    gpu: &'a Gpu,
    function: Handle,
    name: String,
    parameters: Vec<Parameter>,
    open_stack: bool,
}

/// The bytes of each parameter, with the sizes that the driver will read, and each buffer's address and length.
struct Placed {
    values: Vec<Vec<u8>>,
    buffers: Vec<(Address, usize)>,
}

impl<'a> Kernel<'a> {
    pub(crate) fn new(gpu: &'a Gpu, function: Handle, name: &str, open_stack: bool) -> Result<Self> {
        let (mut parameters, mut offset, mut size) = (Vec::new(), 0, 0);
        loop {
            // SAFETY: each pointer is to one size.
            match unsafe { (gpu.functions.cuFuncGetParamInfo)(function, parameters.len(), &mut offset, &mut size) } {
                0 => parameters.push(Parameter { size: size as u32, description: format!("at offset {offset}") }),
                CUDA_ERROR_INVALID_VALUE => break,
                status => return Err(Error::Refused(format!("cuFuncGetParamInfo failed: {}", gpu.explain(status)))),
            }
        }
        Ok(Self { gpu, function, name: name.to_owned(), parameters, open_stack })
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Launches once, and leaves the results in the buffers. Then gives the times of `timed` more launches, each from
    /// the buffers' original contents and a cold cache.
    pub fn run(&self, grid: Grid, arguments: &mut [Argument], timed: u32) -> Result<Vec<Duration>> {
        let placed = self.place(arguments)?;
        let originals = if timed > 0 { self.place(arguments)?.buffers } else { Vec::new() };
        self.reserve(grid)?;
        self.launch(grid, &placed)?;
        self.finish()?;
        let results = arguments.iter_mut().filter_map(|argument| match argument {
            Argument::Buffer(bytes) => Some(bytes),
            Argument::Bytes(_) => None,
        });
        results.zip(&placed.buffers).try_for_each(|(bytes, &(address, _))| self.gpu.download(address, bytes))?;
        if timed > 0 { self.measure(grid, &placed, &originals, timed) } else { Ok(Vec::new()) }
    }

    fn place(&self, arguments: &[Argument]) -> Result<Placed> {
        check_arguments(&self.name, &self.parameters, arguments)
            .map_err(|misfit| Error::Refused(misfit.to_string()))?;
        let mut buffers = Vec::new();
        let value = |argument: &Argument| match argument {
            Argument::Bytes(bytes) => Ok(bytes.clone()),
            Argument::Buffer(bytes) => {
                let address = self.gpu.upload(bytes)?;
                buffers.push((address, bytes.len()));
                Ok(address.to_le_bytes().to_vec())
            }
        };
        Ok(Placed { values: arguments.iter().map(value).collect::<Result<_>>()?, buffers })
    }

    /// Asks for more than the default 1 KB of stack and 48 KB of shared memory.
    fn reserve(&self, grid: Grid) -> Result<()> {
        let (gpu, shared) = (self.gpu, i32::try_from(grid.shared).unwrap_or(i32::MAX));
        // SAFETY: no host memory is involved.
        unsafe {
            if self.open_stack {
                STACK_BYTES.into_iter().find(|&bytes| (gpu.functions.cuCtxSetLimit)(CU_LIMIT_STACK_SIZE, bytes) == 0);
            }
            if shared > 0 {
                call!(gpu, cuFuncSetAttribute(self.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared))
                    .map_err(|_| {
                        Error::Refused(format!("the GPU cannot give a block {shared} bytes of shared memory"))
                    })?;
            }
        }
        Ok(())
    }

    fn launch(&self, grid: Grid, placed: &Placed) -> Result<()> {
        let Grid { blocks: [gx, gy, gz], threads: [x, y, z], shared } = grid;
        let pointers: Vec<_> = placed.values.iter().map(|value| value.as_ptr()).collect();
        let values = if pointers.is_empty() { std::ptr::null() } else { pointers.as_ptr() };
        let stream = Handle::default();
        // SAFETY: there is a value of the right size for each parameter, and the driver copies them before it returns.
        unsafe {
            call!(self.gpu, cuLaunchKernel(self.function, gx, gy, gz, x, y, z, shared, stream, values, null_mut()))
        }
    }

    fn finish(&self) -> Result<()> {
        // SAFETY: no host memory is involved.
        match unsafe { (self.gpu.functions.cuCtxSynchronize)() } {
            0 => Ok(()),
            status => Err(Error::Fault(format!("{}\n  in kernel {}, on the GPU", self.gpu.explain(status), self.name))),
        }
    }

    fn measure(
        &self,
        grid: Grid,
        placed: &Placed,
        originals: &[(Address, usize)],
        count: u32,
    ) -> Result<Vec<Duration>> {
        let (gpu, flush, mut times) = (self.gpu, self.gpu.allocate(FLUSH_BYTES)?, Vec::new());
        let ([stream, mut start, mut stop], mut milliseconds) = ([Handle::default(); 3], 0.0);
        // SAFETY: each pointer is to one value of the type that the function writes.
        unsafe {
            call!(gpu, cuEventCreate(&mut start, 0))?;
            call!(gpu, cuEventCreate(&mut stop, 0))?;
            for _ in 0..WARM_UP_LAUNCHES + u64::from(count) {
                for (&(to, len), &(from, _)) in placed.buffers.iter().zip(originals).filter(|((_, len), _)| *len > 0) {
                    call!(gpu, cuMemcpyDtoDAsync_v2(to, from, len, stream))?;
                }
                // This also keeps the GPU busy while the launch is queued, so that the time leaves the host's work out.
                call!(gpu, cuMemsetD8Async(flush, 0, FLUSH_BYTES, stream))?;
                call!(gpu, cuEventRecord(start, stream))?;
                self.launch(grid, placed)?;
                call!(gpu, cuEventRecord(stop, stream))?;
                self.finish()?;
                call!(gpu, cuEventElapsedTime(&mut milliseconds, start, stop))?;
                times.push(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default());
            }
        }
        Ok(times.split_off(WARM_UP_LAUNCHES as usize))
    }
}
