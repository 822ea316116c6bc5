//! Compares AMD's matrix loops with llc's, and has `llvm-mca` judge their speed.
//!
//! A kernel's matrix loop is the one with the most matrix instructions, among those that hold no other such loop. The
//! compilers may unroll differently, so cycles and copies are for each matrix instruction.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::corpus::{self, Module};
use crate::{Result, USAGE, build_release, find_llvm_tool, geometric_mean, process, root};

const ITERATIONS: f64 = 10.0;

struct Loop {
    cycles: f64,
    /// Moves to, from and between accumulation registers.
    copies: f64,
    spills: usize,
}

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let folder = PathBuf::from(arguments.next().ok_or(USAGE)?);
    let warpwave = arguments.next().map_or_else(|| build_release(&root()), |path| Ok(path.into()))?;
    let llc = find_llvm_tool("llc").ok_or("there is no llc")?;
    let scratch = std::env::current_exe()?.with_file_name("matrix-loop.s");
    let mut ratios = Vec::new();
    println!("{:44}{:>16}{:>16}{:>12}{:>12}", "ours / llc's", "cycles", "copies", "spills", "waves");
    for module in corpus::find(&folder, "sm_90")?.iter().filter(|module| module.is_amd()) {
        let (ours, report) = assembly(module, &warpwave, &["--report=json"], &scratch)?;
        if !ours.lines().any(is_matrix) {
            continue;
        }
        let Ok((theirs, _)) = assembly(module, &llc, &[], &scratch) else { continue };
        let (report, theirs) = (serde_json::from_str::<Value>(&report)?, functions(&theirs));
        let mut of_module = Vec::new();
        for (name, lines) in functions(&ours) {
            let Some(their_lines) = theirs.get(name) else { continue };
            let (Some(ours), Some(theirs)) = (matrix_loop(&lines), matrix_loop(their_lines)) else { continue };
            let (ours, theirs) = (judge(ours, &module.cpu, &scratch)?, judge(theirs, &module.cpu, &scratch)?);
            let kernel = report["kernels"].as_array().into_iter().flatten().find(|kernel| kernel["name"] == name);
            let waves = kernel.map_or(&Value::Null, |kernel| &kernel["occupancy"]);
            let their_waves = their_lines.iter().find_map(|line| line.strip_prefix("; Occupancy: ")).unwrap_or("-");
            println!(
                "{:44}{:>16}{:>16}{:>12}{:>12}",
                module.name,
                format!("{:.1} / {:.1}", ours.cycles, theirs.cycles),
                format!("{:.2} / {:.2}", ours.copies, theirs.copies),
                format!("{} / {}", ours.spills, theirs.spills),
                format!("{waves} / {their_waves}"),
            );
            of_module.push(ours.cycles / theirs.cycles);
        }
        ratios.extend((!of_module.is_empty()).then(|| geometric_mean(of_module)));
    }
    let (count, worst) = (ratios.len(), ratios.iter().copied().fold(0.0, f64::max));
    println!("cycles: {:.3} of llc's in the mean of {count} modules, and {worst:.2} at worst", geometric_mean(ratios));
    Ok(())
}

/// With what the compiler said.
fn assembly(module: &Module, compiler: &Path, flags: &[&str], scratch: &Path) -> Result<(String, String)> {
    let mut command = Command::new(compiler);
    command
        .arg(&module.path)
        .args(["-O3", "-mcpu", &module.cpu])
        .args(&module.flags)
        .args(flags)
        .arg("-o")
        .arg(scratch);
    let said = process::once(&mut command)?.stderr;
    Ok((std::fs::read_to_string(scratch)?, said))
}

fn is_matrix(line: &str) -> bool {
    ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"].iter().any(|prefix| line.trim_start().starts_with(prefix))
}

/// The lines from each function's `.type` to the next.
fn functions(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let (mut functions, mut name) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in text.lines().map(str::trim) {
        let started = line.strip_prefix(".type").and_then(|rest| rest.strip_suffix("@function"));
        name = started.map_or(name, |name| name.trim_matches([' ', '\t', ',']));
        functions.entry(name).or_default().push(line);
    }
    functions
}

fn matrix_loop<'a>(lines: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let (mut labels, mut loops) = (HashMap::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [label, ..] if label.ends_with(':') => _ = labels.insert(label.trim_end_matches(':'), index),
            [jump, label, ..] if jump.contains("branch") => loops.extend(labels.get(label).map(|&start| start..index)),
            _ => {}
        }
    }
    let count = |range: &std::ops::Range<usize>| lines[range.clone()].iter().filter(|line| is_matrix(line)).count();
    loops.retain(|range| count(range) > 0);
    let is_innermost = |outer: &&std::ops::Range<usize>| {
        !loops.iter().any(|inner| inner != *outer && outer.start <= inner.start && inner.end <= outer.end)
    };
    loops.iter().filter(is_innermost).max_by_key(|range| count(range)).map(|range| &lines[range.clone()])
}

fn judge(lines: &[&str], cpu: &str, scratch: &Path) -> Result<Loop> {
    let is_work = |line: &&str| line.starts_with(char::is_alphabetic) && !line.contains("branch");
    let code: Vec<&str> = lines.iter().copied().filter(is_work).collect();
    std::fs::write(scratch, code.join("\n") + "\n")?;
    let mut mca = Command::new(find_llvm_tool("llvm-mca").ok_or("there is no llvm-mca")?);
    mca.args(["-mtriple=amdgcn", "-all-views=0", "-summary-view", "-mcpu", cpu, &format!("-iterations={ITERATIONS}")]);
    let output = mca.arg(scratch).output()?;
    let summary = String::from_utf8(output.stdout)?;
    let cycles = summary.lines().find_map(|line| line.strip_prefix("Total Cycles:"));
    let cycles: f64 = cycles.ok_or_else(|| String::from_utf8_lossy(&output.stderr))?.trim().parse()?;
    let count = |prefix| code.iter().filter(|line| line.starts_with(prefix)).count();
    let products = code.iter().filter(|line| is_matrix(line)).count() as f64;
    Ok(Loop {
        cycles: cycles / ITERATIONS / products,
        copies: count("v_accvgpr") as f64 / products,
        spills: count("scratch_"),
    })
}
