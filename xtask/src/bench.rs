//! Times whole processes on one thread. llc's start-up is left out of its times, and ours is counted.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::corpus::Module;
use crate::{Result, process};

/// Peak memory must stay under the first, plus the second for each IR instruction.
const BASE_BYTES: f64 = 20e6;
const PTX_BYTES_PER_INSTRUCTION: f64 = 300.0;
const AMD_BYTES_PER_INSTRUCTION: f64 = 1000.0;
/// Below this, llc's time is mostly the noise of its start-up, and stays out of the mean.
const SHORTEST_COMPARED: Duration = Duration::from_millis(30);

struct Measurement {
    instructions: f64,
    ours: Duration,
    /// None if there is no llc, or it fails on the module.
    llc: Option<Duration>,
    peak_bytes: f64,
    bytes_per_instruction: f64,
    /// In microseconds.
    stages: Vec<(String, f64)>,
}

impl Measurement {
    fn speedup(&self) -> Option<f64> {
        Some(self.llc?.div_duration_f64(self.ours))
    }

    fn share_of_memory_limit(&self) -> f64 {
        self.peak_bytes / (BASE_BYTES + self.bytes_per_instruction * self.instructions)
    }
}

pub fn run(modules: &[Module], warpwave: &Path, llc: Option<&Path>) -> Result<()> {
    let targets = String::from_utf8(Command::new(warpwave).arg("targets").output()?.stdout)?;
    let is_supported = |module: &&Module| targets.lines().any(|line| line.split(' ').next() == Some(&module.cpu));
    let (modules, unsupported): (Vec<&Module>, Vec<_>) = modules.iter().partition(is_supported);
    // Standard input is empty, so this compiles an empty module.
    let start_up =
        |llc| process::best(Command::new(llc).arg("-mtriple=nvptx64-nvidia-cuda")).map(|run| (llc, run.time));
    let llc = llc.map(start_up).transpose()?;

    let width = modules.iter().map(|module| module.name.len()).max().unwrap_or(0).max("module".len());
    let headings = ["IR instr.", "ms", "µs/instr.", "llc ms", "speed-up", "peak MB", "% of limit"];
    let print_row =
        |name: &str, cells: [String; 7]| println!("{name:width$}{}", cells.map(|cell| format!("{cell:>11}")).concat());
    print_row("module", headings.map(str::to_owned));
    let mut measurements = Vec::new();
    for module in &modules {
        match measure(module, warpwave, llc) {
            Ok(measurement) => {
                print_row(&module.name, cells(&measurement));
                measurements.push(measurement);
            }
            Err(error) => println!("{:width$} failed: {error}", module.name),
        }
    }
    if !unsupported.is_empty() {
        println!("{} modules for other processors were left out", unsupported.len());
    }
    if measurements.is_empty() {
        return Err("no module was timed".into());
    }
    print_stages(&measurements);
    print_summary(&measurements);
    let too_large = measurements.iter().filter(|measurement| measurement.share_of_memory_limit() > 1.0).count();
    match modules.len() - measurements.len() {
        0 if too_large == 0 => Ok(()),
        failed => Err(format!("{failed} modules failed, and {too_large} went over the memory limit").into()),
    }
}

fn measure(module: &Module, warpwave: &Path, llc: Option<(&Path, Duration)>) -> Result<Measurement> {
    let is_amd = module.cpu.starts_with("gfx");
    let command = |program: &Path| {
        let mut command = Command::new(program);
        command.arg(&module.path).args(["-O3", "-mcpu", &module.cpu, "-o", "-"]).args(&module.flags);
        command.args(is_amd.then_some("-filetype=obj"));
        command
    };
    let ours = process::best(command(warpwave).arg("-j1"))?;
    let report = process::once(command(warpwave).args(["-j1", "--report=json"]))?.stderr;
    let (totals, stages) = report.split_once("\"stages_us\":").ok_or("the report has no stages")?;
    let instructions = numbers(totals).find(|(key, _)| key == "instructions").ok_or("the report has no size")?.1;
    let llc =
        llc.and_then(|(llc, start_up)| Some(process::best(&mut command(llc)).ok()?.time.saturating_sub(start_up)));
    Ok(Measurement {
        instructions,
        ours: ours.time,
        llc,
        peak_bytes: ours.peak_bytes as f64,
        bytes_per_instruction: if is_amd { AMD_BYTES_PER_INSTRUCTION } else { PTX_BYTES_PER_INSTRUCTION },
        stages: numbers(stages).collect(),
    })
}

/// The members of a flat JSON object of numbers.
fn numbers(json: &str) -> impl Iterator<Item = (String, f64)> {
    json.split([',', '{', '}']).filter_map(|member| {
        let (key, number) = member.split_once(':')?;
        Some((key.trim_matches('"').to_owned(), number.parse().ok()?))
    })
}

fn cells(measurement: &Measurement) -> [String; 7] {
    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    let cell =
        |number: Option<f64>, decimals: usize| number.map_or("-".to_owned(), |number| format!("{number:.decimals$}"));
    [
        cell(Some(measurement.instructions), 0),
        cell(Some(milliseconds(measurement.ours)), 2),
        cell(Some(1e3 * milliseconds(measurement.ours) / measurement.instructions.max(1.0)), 2),
        cell(measurement.llc.map(milliseconds), 1),
        cell(measurement.speedup(), 1),
        cell(Some(measurement.peak_bytes / 1e6), 1),
        cell(Some(100.0 * measurement.share_of_memory_limit()), 0),
    ]
}

fn print_stages(measurements: &[Measurement]) {
    let mut stages: Vec<(&str, f64)> = Vec::new();
    for (name, time) in measurements.iter().flat_map(|measurement| &measurement.stages) {
        match stages.iter_mut().find(|(known, _)| known == name) {
            Some((_, total)) => *total += time,
            None => stages.push((name, *time)),
        }
    }
    let total: f64 = stages.iter().map(|(_, time)| time).sum();
    let instructions: f64 = measurements.iter().map(|measurement| measurement.instructions).sum();
    println!("\n{:18}{:>11}{:>11}{:>11}", "stage", "ms", "%", "µs/instr.");
    for (name, time) in stages.into_iter().chain([("total", total)]) {
        println!("{name:18}{:11.2}{:11.1}{:11.3}", time / 1e3, 100.0 * time / total, time / instructions);
    }
}

fn print_summary(measurements: &[Measurement]) {
    let compared =
        measurements.iter().filter(|measurement| measurement.llc.is_some_and(|time| time >= SHORTEST_COMPARED));
    let logarithms: Vec<f64> = compared.filter_map(Measurement::speedup).map(f64::ln).collect();
    match logarithms.len() {
        0 => println!("\nspeed-up: no module took llc {SHORTEST_COMPARED:?}, or there is no llc"),
        count => {
            let mean = (logarithms.iter().sum::<f64>() / count as f64).exp();
            println!(
                "\nspeed-up: {mean:.1}, the geometric mean of the {count} modules that took llc {SHORTEST_COMPARED:?} or more"
            );
        }
    }
    let worst = measurements.iter().map(Measurement::share_of_memory_limit).fold(0.0, f64::max);
    let each = format!("{PTX_BYTES_PER_INSTRUCTION} (PTX) or {AMD_BYTES_PER_INSTRUCTION} (AMD) bytes");
    let limit = format!("{} MB + {each} per instruction", BASE_BYTES / 1e6);
    println!("memory: at most {:.0}% of the limit of {limit}", 100.0 * worst);
}
