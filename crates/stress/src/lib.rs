//! Internal to warpwave: the differential tester behind `cargo xtask stress`.
//!
//! A seed gives a kernel, its inputs, and a processor with flags for each family. The interpreter says what the kernel
//! must write, and the simulators run what the compiler makes of it.

mod compare;
mod generate;
mod llc;
mod program;
mod setup;
mod shrink;

use std::path::PathBuf;

use warpwave::FileType;

use compare::{Kind, Result, compile, interpret, simulate};
use generate::{Subject, generate};
pub use llc::Peers;
use program::Inputs;
use setup::Setup;

#[derive(Default)]
pub struct Tester {
    /// Gives every AMD function few registers.
    pub starves: bool,
    /// Keeps the processors whose names contain it.
    pub cpu: String,
    /// With these, kernels only pass values, to callees that the other compiler has built.
    pub peers: Option<Peers>,
    /// For the peers' files.
    pub folder: PathBuf,
    pub shrinks: bool,
}

#[derive(Debug)]
pub struct Failure {
    /// The flags and what went wrong.
    pub summary: String,
    pub ir: String,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub agreed: u64,
    /// Runs left out because llc disagrees with the interpreter all by itself.
    pub skipped: u64,
}

impl Tester {
    pub fn check(&self, seed: u64, tally: &mut Tally) -> std::result::Result<(), Failure> {
        let program = generate(seed, if self.peers.is_some() { Subject::Signatures } else { Subject::Everything });
        let (text, inputs) = (program.text(), &program.inputs);
        let fail = |text: &str, setup: &Setup, compare::Disagreement { kind, message }| Failure {
            summary: format!("seed {seed}, {setup}: {kind:?}: {message}"),
            ir: setup.spell(text),
        };
        let setups = Setup::for_each_family(seed, self.starves);
        let setups = if self.peers.is_some() { setups.map(Setup::with_all_registers) } else { setups };
        let expected = interpret(&text, inputs).map_err(|invalid| fail(&text, &setups[0], invalid))?;
        for setup in setups.iter().filter(|setup| setup.cpu.contains(&self.cpu)) {
            let Err(first) = self.compare(&text, setup, inputs, &expected) else {
                tally.agreed += 1;
                continue;
            };
            if first.kind == Kind::Invalid {
                eprintln!("seed {seed}, {setup}: skipped: {}", first.message.lines().next().unwrap_or_default());
                tally.skipped += 1;
                continue;
            }
            let again = |text: &str| {
                interpret(text, inputs).and_then(|expected| self.compare(text, setup, inputs, &expected)).err()
            };
            let fails = |text: &str| again(text).is_some_and(|other| other.is_like(&first));
            let small = if self.shrinks { shrink::shrink(program.clone(), &fails) } else { text };
            return Err(fail(&small, setup, again(&small).unwrap_or(first)));
        }
        Ok(())
    }

    fn compare(
        &self,
        text: &str,
        setup: &Setup,
        inputs: &Inputs,
        expected: &[warpwave_interpreter::Outcome],
    ) -> Result<()> {
        let Some(peers) = &self.peers else {
            return simulate(&[compile(text, setup, FileType::Loadable)?], setup, inputs, expected);
        };
        let run = |ours| simulate(&peers.build(text, setup, ours, &self.folder)?, setup, inputs, expected);
        run([true, false]).and_then(|()| run([false, true])).or_else(|disagreement| {
            run([false, false]).map_err(|alone| Kind::Invalid.because(alone.message))?;
            Err(disagreement)
        })
    }
}
