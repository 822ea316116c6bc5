//! Checks a range of seeds on several threads, and keeps each failure as a small module.

use std::error::Error;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use warpwave_stress::{Peers, Tally, Tester};

const USAGE: &str = "\
usage: cargo xtask stress [--seed FIRST] [--count N] [--cpu TEXT] [--starve] [--keep-going] [--no-shrink] [-j THREADS]
           [--llc PROGRAM --lld PROGRAM] [--out FOLDER]";

#[derive(Default)]
struct Plan {
    first: u64,
    count: u64,
    threads: usize,
    cpu: String,
    starves: bool,
    keeps_going: bool,
    keeps_whole: bool,
    llc: Option<PathBuf>,
    lld: Option<PathBuf>,
    out: PathBuf,
}

#[derive(Default)]
struct Progress {
    started: AtomicU64,
    passed: AtomicU64,
    failed: AtomicU64,
}

fn main() -> ExitCode {
    match Plan::parse(std::env::args().skip(1)).and_then(|plan| plan.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

impl Plan {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, Box<dyn Error>> {
        let threads = std::thread::available_parallelism()?.get();
        let mut plan = Self { count: 1000, threads, out: "target/stress".into(), ..Self::default() };
        while let Some(flag) = arguments.next() {
            let mut value = || arguments.next().ok_or(USAGE);
            match flag.as_str() {
                "--seed" => plan.first = value()?.parse()?,
                "--count" => plan.count = value()?.parse()?,
                "-j" => plan.threads = value()?.parse()?,
                "--cpu" => plan.cpu = value()?,
                "--starve" => plan.starves = true,
                "--keep-going" => plan.keeps_going = true,
                "--no-shrink" => plan.keeps_whole = true,
                "--llc" => plan.llc = Some(value()?.into()),
                "--lld" => plan.lld = Some(value()?.into()),
                "--out" => plan.out = value()?.into(),
                _ => return Err(USAGE.into()),
            }
        }
        if plan.llc.is_some() != plan.lld.is_some() {
            return Err(USAGE.into());
        }
        for program in plan.llc.iter().chain(&plan.lld) {
            Command::new(program)
                .arg("--version")
                .output()
                .map_err(|error| format!("{}: {error}", program.display()))?;
        }
        Ok(plan)
    }

    fn run(&self) -> Result<(), Box<dyn Error>> {
        // The compiler turns its panics into errors, and shrinking would repeat each a thousand times.
        if std::env::var_os("RUST_BACKTRACE").is_none() {
            std::panic::set_hook(Box::new(|_| ()));
        }
        let (progress, mut total) = (&Progress::default(), Tally::default());
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..self.threads).map(|worker| scope.spawn(move || self.work(worker, progress))).collect();
            workers.into_iter().try_for_each(|worker| -> Result<(), Box<dyn Error>> {
                let tally = worker.join().map_err(|_| "the tester panicked; RUST_BACKTRACE=1 shows where")??;
                (total.agreed, total.skipped) = (total.agreed + tally.agreed, total.skipped + tally.skipped);
                Ok(())
            })
        })?;
        let (passed, failed) = (progress.passed.load(Relaxed), progress.failed.load(Relaxed));
        println!("{passed} kernels passed, {failed} failed; {} runs agreed, {} skipped", total.agreed, total.skipped);
        match (failed, total.agreed) {
            (0, 0) => Err("nothing was compared".into()),
            (0, _) => Ok(()),
            _ => Err(format!("the failures are in {}", self.out.display()).into()),
        }
    }

    fn work(&self, worker: usize, progress: &Progress) -> std::io::Result<Tally> {
        let folder = self.out.join(format!("scratch-{}-{worker}", std::process::id()));
        std::fs::create_dir_all(&folder)?;
        let peers = self.llc.clone().zip(self.lld.clone()).map(|(llc, lld)| Peers { llc, lld });
        let tester = Tester { starves: self.starves, cpu: self.cpu.clone(), peers, folder, shrinks: !self.keeps_whole };
        let mut tally = Tally::default();
        while self.keeps_going || progress.failed.load(Relaxed) == 0 {
            let index = progress.started.fetch_add(1, Relaxed);
            if index >= self.count {
                break;
            } else if index > 0 && index.is_multiple_of(1000) {
                eprintln!("{index} of {}", self.count);
            }
            let seed = self.first + index;
            if let Err(failure) = tester.check(seed, &mut tally) {
                progress.failed.fetch_add(1, Relaxed);
                println!("{}", failure.summary.lines().next().unwrap_or_default());
                let comment: String = failure.summary.lines().map(|line| format!("; {line}\n")).collect();
                std::fs::write(self.out.join(format!("{seed}.ll")), comment + &failure.ir)?;
            } else {
                progress.passed.fetch_add(1, Relaxed);
            }
        }
        std::fs::remove_dir_all(&tester.folder).map(|()| tally)
    }
}
