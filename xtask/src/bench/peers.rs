//! The compilers that ours is timed beside.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Settings;
use crate::corpus::Module;
use crate::process::{self, Run};
use crate::{Result, find_llvm_tool};

pub struct Peer {
    pub name: &'static str,
    program: Program,
    /// Of one process.
    start_up: Duration,
}

enum Program {
    Llc(PathBuf, &'static str),
    Nvvm(PathBuf),
}

impl Peer {
    pub fn all(settings: &Settings) -> Result<Vec<Self>> {
        let mut peers = Vec::new();
        if let Some(llc) = &settings.llc {
            // Standard input is empty, so this compiles an empty module.
            let start_up = process::best(Command::new(llc).arg("-mtriple=nvptx64-nvidia-cuda"))?.time;
            let levels: &[_] =
                if settings.optimize { &[("opt+llc", "-O3")] } else { &[("llc -O3", "-O3"), ("llc -O0", "-O0")] };
            let peer = |&(name, level)| Self { name, program: Program::Llc(llc.clone(), level), start_up };
            peers.extend(levels.iter().map(peer));
        }
        if let Some(library) = &settings.libnvvm {
            let start_up = process::best(&mut nvvm(library)?)?.time;
            peers.push(Self { name: "libNVVM", program: Program::Nvvm(library.clone()), start_up });
        }
        Ok(peers)
    }

    /// None if it fails on the module.
    pub fn time(&self, settings: &Settings, module: &Module, output: &Path) -> Option<Run> {
        let mut total = Run::default();
        for mut step in self.steps(settings, module, output)? {
            let run = process::best(&mut step).ok()?;
            total.time += run.time.saturating_sub(self.start_up);
            total.peak_bytes = total.peak_bytes.max(run.peak_bytes);
        }
        Some(total)
    }

    fn steps(&self, settings: &Settings, module: &Module, output: &Path) -> Option<Vec<Command>> {
        let (mut steps, mut input) = (Vec::new(), module.path.clone());
        match &self.program {
            Program::Nvvm(library) => {
                steps.push(nvvm(library).ok()?);
                steps[0].arg(module.cpu.strip_prefix("sm_")?).arg(input).args(settings.library(module));
            }
            Program::Llc(llc, level) => {
                let mut prepare = |tool: &str, flags: &[&str], library: Option<&Path>| {
                    let (mut step, next) = (Command::new(find_llvm_tool(tool)?), settings.scratch.join(tool));
                    step.args(flags).arg(&input).args(library).arg("-o").arg(&next);
                    steps.push(step);
                    input = next;
                    Some(())
                };
                if let Some(library) = settings.library(module) {
                    prepare("llvm-link", &["--only-needed", "--internalize"], Some(library))?;
                }
                if settings.optimize {
                    let target = module.flags.iter().map(String::as_str).filter(|flag| flag.starts_with("-m"));
                    prepare("opt", &["-O3", "-mcpu", &module.cpu].into_iter().chain(target).collect::<Vec<_>>(), None)?;
                }
                steps.push(module.command(llc, &input, level, output));
            }
        }
        Some(steps)
    }
}

fn nvvm(library: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("nvvm").arg(library);
    Ok(command)
}
