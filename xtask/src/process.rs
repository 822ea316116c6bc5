//! Runs a program and measures what it used.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use wait4::Wait4;

use crate::Result;

/// A run is repeated this often, but not once this much time has gone into it.
const MOST_RUNS: usize = 5;
const ENOUGH: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Run {
    /// User and system time.
    pub time: Duration,
    pub peak_bytes: u64,
    pub stderr: String,
}

pub fn once(command: &mut Command) -> Result<Run> {
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut stderr = String::new();
    child.stderr.take().ok_or("there is no pipe")?.read_to_string(&mut stderr)?;
    let used = child.wait4()?;
    if !used.status.success() {
        return Err(stderr.lines().next().map_or(used.status.to_string(), str::to_owned).into());
    }
    Ok(Run { time: used.rusage.utime + used.rusage.stime, peak_bytes: used.rusage.maxrss, stderr })
}

/// The quickest of several runs, as the one that the rest of the machine disturbed least.
pub fn best(command: &mut Command) -> Result<Run> {
    let mut best = once(command)?;
    for done in 1..MOST_RUNS {
        if best.time * done as u32 >= ENOUGH {
            break;
        }
        best = std::cmp::min_by_key(best, once(command)?, |run| run.time);
    }
    Ok(best)
}

/// A child's peak starts at its parent's, so a new, small process is the parent.
pub fn peak_bytes(command: &Command) -> Result<u64> {
    let mut parent = Command::new(std::env::current_exe()?);
    let output = parent.arg("peak-bytes").arg(command.get_program()).args(command.get_args()).output()?;
    String::from_utf8(output.stdout)?.trim().parse().map_err(|_| String::from_utf8_lossy(&output.stderr).trim().into())
}

pub fn print_peak_bytes(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let program = arguments.next().ok_or("there is no program")?;
    once(Command::new(program).args(arguments)).map(|run| println!("{}", run.peak_bytes))
}
