//! Times whole processes on one thread. The peers' start-up is left out of their times, and ours is counted.

mod chart;
mod nvvm;
mod peers;
mod simulators;
mod tables;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use warpwave_ir::ConstantKind;

pub use self::nvvm::compile as compile_with_nvvm;
use self::peers::Peer;
use crate::corpus::{self, Module};
use crate::process::{self, Run};
use crate::{Result, USAGE, build_release, find_llvm_tool, root};

/// Peak memory must stay under the first, plus the others for each IR instruction and each byte of a constant table.
const BASE_BYTES: f64 = 20e6;
const PTX_BYTES_PER_INSTRUCTION: f64 = 300.0;
const AMD_BYTES_PER_INSTRUCTION: f64 = 1000.0;
const BYTES_PER_TABLE_BYTE: f64 = 8.0;
/// Two threads are timed on modules with so many kernels and instructions.
const MANY_KERNELS: usize = 8;
const MANY_INSTRUCTIONS: f64 = 50e3;

#[derive(Default)]
struct Settings {
    folder: Option<PathBuf>,
    cpu: Option<String>,
    only: String,
    optimize: bool,
    warpwave: PathBuf,
    llc: Option<PathBuf>,
    libdevice: Option<PathBuf>,
    libnvvm: Option<PathBuf>,
    ptxas: Option<PathBuf>,
    chart: Option<PathBuf>,
    scratch: PathBuf,
}

struct Measurement {
    name: String,
    is_amd: bool,
    instructions: f64,
    ours: Run,
    memory_limit: f64,
    /// In microseconds.
    stages: Vec<(String, f64)>,
    /// For each peer, unless it fails on the module.
    peers: Vec<Option<Run>>,
    /// The time of ptxas on our output, and on the first peer's.
    ptxas: Option<[Duration; 2]>,
    /// The elapsed time on one thread over that on two.
    gain_of_two_threads: Option<f64>,
}

impl Settings {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let (mut settings, mut warpwave) = (Self::default(), None);
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(USAGE);
            match argument.as_str() {
                "--cpu" => settings.cpu = Some(value()?),
                "--only" => settings.only = value()?,
                "--optimize" => settings.optimize = true,
                "--warpwave" => warpwave = Some(value()?.into()),
                "--llc" => settings.llc = Some(value()?.into()),
                "--libdevice" => settings.libdevice = Some(value()?.into()),
                "--libnvvm" => settings.libnvvm = Some(value()?.into()),
                "--ptxas" => settings.ptxas = Some(value()?.into()),
                "--chart" => settings.chart = Some(value()?.into()),
                flag if flag.starts_with('-') => return Err(USAGE.into()),
                _ => settings.folder = Some(argument.into()),
            }
        }
        settings.warpwave = warpwave.map_or_else(|| build_release(&root()), Ok)?;
        settings.llc = settings.llc.or_else(|| find_llvm_tool("llc"));
        settings.scratch = std::env::current_exe()?.with_file_name("bench");
        std::fs::create_dir_all(&settings.scratch)?;
        Ok(settings)
    }

    /// The library to link, for a module that needs it and is to be optimised.
    fn library(&self, module: &Module) -> Option<&Path> {
        self.libdevice.as_deref().filter(|_| self.optimize && module.needs_libdevice)
    }
}

pub fn run(arguments: impl Iterator<Item = String>) -> Result<()> {
    let settings = Settings::parse(arguments)?;
    let folder = settings.folder.clone().unwrap_or_else(|| root().join("examples"));
    let mut modules = corpus::find(&folder, settings.cpu.as_deref().unwrap_or("sm_90"))
        .map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    modules.retain(|module| settings.only.split(',').any(|text| module.name.contains(text)));
    let peers = Peer::all(&settings)?;
    let width = modules.iter().map(|module| module.name.len()).fold("module".len(), usize::max);
    tables::print_heading(width, &peers);
    let mut measurements = Vec::new();
    for module in &modules {
        match measure(&settings, module, &peers) {
            Ok(measurement) => {
                tables::print_row(width, &measurement);
                measurements.push(measurement);
            }
            Err(error) => println!("{:width$} failed: {error}", module.name),
        }
    }
    if measurements.is_empty() {
        return Err("no module was timed".into());
    }
    tables::print_summary(&measurements, &peers, settings.only.is_empty());
    if let Some(path) = &settings.chart {
        std::fs::write(path, chart::draw(&measurements, &peers))?;
    }
    simulators::run(&settings.warpwave, &settings.scratch)?;
    let too_large = measurements.iter().filter(|it| it.ours.peak_bytes as f64 > it.memory_limit).count();
    match modules.len() - measurements.len() {
        0 if too_large == 0 => Ok(()),
        failed => Err(format!("{failed} modules failed, and {too_large} went over the memory limit").into()),
    }
}

fn measure(settings: &Settings, module: &Module, peers: &[Peer]) -> Result<Measurement> {
    let outputs = ["ours", "theirs"].map(|name| settings.scratch.join(name));
    let command = |threads: &str| {
        let mut command = module.command(&settings.warpwave, &module.path, "-O3", &outputs[0]);
        command.arg(threads).args(settings.optimize.then_some("--optimize"));
        command.args(settings.library(module).into_iter().flat_map(|library| [Path::new("--link"), library]));
        command
    };
    let ours = Run { peak_bytes: process::peak_bytes(&command("-j1"))?, ..process::best(&mut command("-j1"))? };
    let report: Value = serde_json::from_str(&process::once(command("-j1").arg("--report=json"))?.stderr)?;
    let instructions = report["instructions"].as_f64().ok_or("the report has no size")?;
    let stages = report["stages_us"].as_object().ok_or("the report has no stages")?;
    let each = if module.is_amd() { AMD_BYTES_PER_INSTRUCTION } else { PTX_BYTES_PER_INSTRUCTION };
    let mut memory_limit = BASE_BYTES + each * instructions;
    if ours.peak_bytes as f64 > memory_limit {
        memory_limit += BYTES_PER_TABLE_BYTE * table_bytes(&module.path)? as f64;
    }
    // The first peer runs last, so that its output stays.
    let mut peers: Vec<_> = peers.iter().rev().map(|peer| peer.time(settings, module, &outputs[1])).collect();
    peers.reverse();
    let ptxas = settings.ptxas.as_ref().filter(|_| !module.is_amd() && matches!(peers[..], [Some(_), ..]));
    let ptxas = ptxas.and_then(|ptxas| {
        let [ours, theirs] = outputs.each_ref().map(|ptx| assemble(ptxas, ptx, &module.cpu).ok());
        Some([ours?, theirs?])
    });
    let is_large =
        report["kernels"].as_array().map_or(0, Vec::len) >= MANY_KERNELS && instructions >= MANY_INSTRUCTIONS;
    Ok(Measurement {
        name: module.name.clone(),
        is_amd: module.is_amd(),
        instructions,
        ours,
        memory_limit,
        stages: stages.iter().map(|(name, time)| (name.clone(), time.as_f64().unwrap_or(0.0))).collect(),
        peers,
        ptxas,
        gain_of_two_threads: is_large.then(|| gain(["-j1", "-j2"].map(command))).transpose()?,
    })
}

fn table_bytes(path: &Path) -> Result<usize> {
    let bytes = std::fs::read(path)?;
    let module = warpwave_reader::read(&bytes, &Default::default()).map_err(|error| error.message().to_owned())?;
    let size = |kind: &ConstantKind| if let ConstantKind::Data(bytes) = kind { bytes.len() } else { 0 };
    Ok(module.constants.values().map(|constant| size(&constant.kind)).sum())
}

fn assemble(ptxas: &Path, ptx: &Path, cpu: &str) -> Result<Duration> {
    // With this flag, which llc writes for line tables, ptxas would not optimise.
    std::fs::write(ptx, std::fs::read_to_string(ptx)?.replacen(", debug\n", "\n", 1))?;
    let mut command = Command::new(ptxas);
    command.arg(ptx).args(["-arch", cpu, "-o"]).arg(ptx.with_extension("cubin"));
    // A module that calls functions of others can only be assembled for linking.
    Ok(process::best(&mut command).or_else(|_| process::best(command.arg("-c")))?.time)
}

/// The two take turns, so that the machine's moods fall on both.
fn gain(mut commands: [Command; 2]) -> Result<f64> {
    let mut best = [Duration::MAX; 2];
    for turn in 0..30 {
        let start = Instant::now();
        process::once(&mut commands[turn % 2])?;
        best[turn % 2] = best[turn % 2].min(start.elapsed());
    }
    Ok(best[0].div_duration_f64(best[1]))
}
