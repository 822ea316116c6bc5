//! `--device`: the same launch on a real NVIDIA GPU.

use std::time::Duration;

use warpwave_cuda::{Error, Gpu, Program};

use super::{Arguments, Source, choose_kernel, deliver, print};
use crate::Launch;
use crate::command::parse::Command;
use crate::command::{Failure, INPUT_IS_WRONG};

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(message) => Self::new(INPUT_IS_WRONG, message),
            Error::Fault(message) => Self::fault(message),
        }
    }
}

pub fn run(command: &Command, source: &Source, launch: &Launch) -> Result<(), Failure> {
    let Source::Ptx(modules) = source else {
        return Err(Failure::new(INPUT_IS_WRONG, "--device runs only PTX"));
    };
    let gpu = Gpu::open()?;
    let program = Program::load(&gpu, &super::source::borrowed(modules))?;
    let name = choose_kernel(launch, program.kernel_names()?)?;
    let kernel = program.kernel(&name)?;
    let mut arguments = Arguments::read(&command.run.arguments, &name, kernel.parameters())?;
    let mut times = kernel.run(launch.grid, &mut arguments.values, command.run.timed_launches.map_or(0, u32::from))?;
    deliver(command, &arguments)?;
    if times.is_empty() {
        return Ok(());
    }
    times.sort_unstable();
    let (count, last) = (times.len(), times.len() - 1);
    let micros = |time: Duration| format!("{:.2}", time.as_secs_f64() * 1e6);
    let [median, min, max] = [(times[last / 2] + times[count / 2]) / 2, times[0], times[last]].map(micros);
    print(format!("median {median} us (min {min}, max {max}, {count} launches, {})\n", gpu.name()?).as_bytes())
}
