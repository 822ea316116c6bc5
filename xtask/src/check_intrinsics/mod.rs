//! Compares the code for each row of the tables of intrinsics with llc's.
//!
//! A [`Probe`] is a function that makes one call. A vendor's module turns its tables into a [`Suite`] of probes for each
//! processor, and says when two pieces of assembly agree. Probes are compiled many at a time, and a batch that fails is
//! halved until the causes stand alone.

mod amd;
mod amd_code;
mod nvvm;
mod ptx_code;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Result, USAGE, build_release, root};

const BATCH: usize = 64;

/// Says how our assembly for a function differs from llc's, if it does.
type Comparison = Box<dyn Fn(&str, &str) -> Option<String> + Sync>;

struct Probe {
    /// What reports call it, and `--only` looks in.
    label: String,
    /// A function named `@probe`. Both compilers declare intrinsics by themselves.
    function: String,
    /// Whether we may refuse it, since its types or constants are guesses.
    is_guess: bool,
    compare: Comparison,
}

struct Suite {
    /// What reports call it, and `--cpu` looks in.
    label: String,
    /// For both compilers.
    flags: Vec<String>,
    llc_flags: &'static [&'static str],
    probes: Vec<Probe>,
}

/// A function's assembly, or the reason why there is none.
type Outcome = std::result::Result<String, String>;

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let (mut llc, mut warpwave, mut cpu, mut only) = (PathBuf::from("llc-22"), None, String::new(), String::new());
    while let Some(flag) = arguments.next() {
        let value = arguments.next().ok_or(USAGE)?;
        match flag.as_str() {
            "--llc" => llc = value.into(),
            "--warpwave" => warpwave = Some(value.into()),
            "--cpu" => cpu = value,
            "--only" => only = value,
            _ => return Err(USAGE.into()),
        }
    }
    let warpwave: PathBuf = warpwave.map_or_else(|| build_release(&root()), Ok)?;
    let (mut compared, mut faults) = (0, 0);
    for suite in amd::suites().chain(nvvm::suites()?).filter(|suite| suite.label.contains(&cpu)) {
        let probes: Vec<_> = suite.probes.iter().filter(|probe| probe.label.contains(&only)).collect();
        let verdicts = check(&suite, &probes, &warpwave, &llc)?;
        compared += verdicts.len();
        for (probe, fault) in verdicts.iter().filter_map(|(probe, fault)| Some((probe, fault.as_ref()?))) {
            println!("{}: {}: {fault}", suite.label, probe.label);
            faults += 1;
        }
    }
    println!("{compared} calls compared, {faults} differ");
    if faults == 0 { Ok(()) } else { Err("the intrinsics differ from llc's".into()) }
}

/// A call of the intrinsic `name`, and a function around it that returns the results.
fn call_in_function(name: &str, results: &[String], params: &[String], arguments: &[String]) -> (String, String) {
    let (result, binding, value) = match results {
        [] => ("void".to_owned(), "", ""),
        [only] => (only.clone(), "%result =", "%result"),
        _ => (format!("{{ {} }}", results.join(", ")), "%result =", "%result"),
    };
    let (call, params) = (format!("{result} @{name}({})", arguments.join(", ")), params.join(", "));
    let function = format!("define {result} @probe({params}) {{\n  {binding} call {call}\n  ret {result} {value}\n}}");
    (call, function)
}

/// Each probe that counts, with what is wrong.
fn check<'a>(
    suite: &Suite,
    probes: &[&'a Probe],
    warpwave: &Path,
    llc: &Path,
) -> Result<Vec<(&'a Probe, Option<String>)>> {
    let flags: Vec<_> = suite.flags.iter().map(String::as_str).collect();
    let (mut verdicts, mut accepted, mut ours) = (Vec::new(), Vec::new(), Vec::new());
    for (&probe, outcome) in probes.iter().zip(compile_all(warpwave, &flags, probes)?) {
        match outcome {
            Ok(code) => {
                accepted.push(probe);
                ours.push(code);
            }
            Err(cause) if probe.is_guess && !cause.contains("internal error") => {}
            Err(cause) => verdicts.push((probe, Some(format!("we refuse it: {cause}")))),
        }
    }
    let theirs = compile_all(llc, &[&flags, suite.llc_flags, &["--disable-symbolication"]].concat(), &accepted)?;
    verdicts.extend(accepted.into_iter().zip(ours).zip(theirs).map(|((probe, ours), theirs)| match theirs {
        Ok(theirs) => (probe, (probe.compare)(&ours, &theirs)),
        Err(cause) => (probe, Some(format!("llc refuses it: {cause}"))),
    }));
    Ok(verdicts)
}

/// Each core takes a share.
fn compile_all(compiler: &Path, flags: &[&str], probes: &[&Probe]) -> Result<Vec<Outcome>> {
    let share = probes.len().div_ceil(std::thread::available_parallelism()?.get()).max(BATCH);
    let work = |share| compile_in_batches(compiler, flags, share).map_err(|error| error.to_string());
    std::thread::scope(|scope| {
        let threads: Vec<_> = probes.chunks(share).map(|share| scope.spawn(move || work(share))).collect();
        let mut outcomes = Vec::new();
        for thread in threads {
            outcomes.extend(thread.join().map_err(|_| "a thread has panicked")??);
        }
        Ok(outcomes)
    })
}

fn compile_in_batches(compiler: &Path, flags: &[&str], probes: &[&Probe]) -> Result<Vec<Outcome>> {
    let (mut outcomes, mut batches) = (Vec::new(), probes.chunks(BATCH).rev().collect::<Vec<_>>());
    while let Some(batch) = batches.pop() {
        let numbered = |(index, probe): (_, &&Probe)| probe.function.replace("@probe", &format!("@{}", name(index)));
        let module: Vec<_> = batch.iter().enumerate().map(numbered).collect();
        match compile(compiler, flags, &module.join("\n"))? {
            Ok(assembly) => outcomes.extend(functions(&assembly, batch.len())),
            Err(cause) if batch.len() == 1 => outcomes.push(Err(cause)),
            Err(_) => batches.extend(batch.chunks(batch.len().div_ceil(2)).rev()),
        }
    }
    Ok(outcomes)
}

fn name(index: usize) -> String {
    format!("probe{index}x")
}

/// A function's assembly lasts from the first mention of its name to that of another.
fn functions(assembly: &str, count: usize) -> Vec<Outcome> {
    let starts: Vec<_> = (0..count).map(|index| assembly.find(&name(index))).collect();
    let end = |start| starts.iter().flatten().copied().filter(|&other| other > start).min().unwrap_or(assembly.len());
    let text = |start: &Option<usize>| start.map(|start| assembly[start..end(start)].to_owned());
    starts.iter().map(|start| text(start).ok_or_else(|| "the function is missing".to_owned())).collect()
}

fn compile(compiler: &Path, flags: &[&str], module: &str) -> Result<Outcome> {
    let mut command = Command::new(compiler);
    command.args(flags).args(["-filetype=asm", "-o", "-", "-"]);
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| format!("cannot run {}: {error}", compiler.display()))?;
    child.stdin.take().ok_or("there is no pipe")?.write_all(module.as_bytes())?;
    let output = child.wait_with_output()?;
    if output.status.success() {
        return Ok(Ok(String::from_utf8(output.stdout)?));
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    Ok(Err(errors.lines().next().unwrap_or_default().chars().take(200).collect()))
}
