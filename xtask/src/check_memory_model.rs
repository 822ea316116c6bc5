//! Compares our cache bits, waits, write-backs and invalidations with llc's, which no simulation can do.
//!
//! Each case is a function that starts a load, a store and a load from LDS, does the operation, and then stores a byte.
//! What both compilers put between the load from LDS and that store must be the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, USAGE, build_release, root};

const TARGETS: [(&str, &str); 12] = [
    ("gfx900", "-xnack"),
    ("gfx90a", "-tgsplit"),
    ("gfx90a", "+tgsplit"),
    ("gfx950", "-tgsplit"),
    ("gfx942", "-tgsplit"),
    ("gfx942", "+tgsplit"),
    ("gfx1030", "-cumode"),
    ("gfx1030", "+cumode"),
    ("gfx1100", "-cumode"),
    ("gfx1100", "+cumode"),
    ("gfx1201", "-cumode"),
    ("gfx1201", "+cumode"),
];
const SCOPES: [&str; 6] = ["singlethread", "wavefront", "workgroup", "cluster", "agent", ""];
const CACHE_BITS: [&str; 6] = ["glc", "slc", "dlc", "sc0", "sc1", "nt"];
const ORDERINGS: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const METADATA: &str = r#"
!0 = !{}
!1 = !{i32 1}
!2 = !{!"amdgpu-synchronize-as", !"local"}
!3 = !{!"amdgpu-synchronize-as", !"global"}
!4 = !{!2, !3}
"#;

struct Case {
    space: u32,
    /// It may define `%result`, which is then used.
    operation: String,
}

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let (mut llc, mut warpwave) = (PathBuf::from("llc-22"), None);
    while let Some(flag) = arguments.next() {
        let program = PathBuf::from(arguments.next().ok_or(USAGE)?);
        match flag.as_str() {
            "--llc" => llc = program,
            "--warpwave" => warpwave = Some(program),
            _ => return Err(USAGE.into()),
        }
    }
    let warpwave = warpwave.map_or_else(|| build_release(&root()), Ok)?;
    let (cases, input) = (cases(), std::env::current_exe()?.with_file_name("memory-model.ll"));
    let functions: String = cases.iter().enumerate().map(|(index, case)| function(index, case)).collect();
    std::fs::write(&input, format!("target triple = \"amdgcn-amd-amdhsa\"\n{functions}{METADATA}"))?;
    let mut differences = 0;
    for target in TARGETS {
        let (ours, theirs) = (sequences(&warpwave, &input, target)?, sequences(&llc, &input, target)?);
        if ours.len() != cases.len() || theirs.len() != cases.len() {
            return Err(format!("{target:?}: some functions are missing from the assembly").into());
        }
        for (case, (ours, theirs)) in cases.iter().zip(ours.iter().zip(&theirs)).filter(|(_, (a, b))| a != b) {
            println!("{target:?}: {}\n  ours: {}\n  llc:  {}", case.operation, ours.join("; "), theirs.join("; "));
            differences += 1;
        }
    }
    println!("{} sequences compared, {differences} differ", cases.len() * TARGETS.len());
    if differences == 0 { Ok(()) } else { Err("the memory model differs from llc's".into()) }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for scope in SCOPES.iter().flat_map(|scope| [scope.to_string(), format!("{scope}-one-as")]) {
        let scope = format!("syncscope(\"{}\")", scope.trim_start_matches('-'));
        for space in [0, 1, 3] {
            cases.extend(atomics(space, &scope).into_iter().map(|operation| Case { space, operation }));
        }
        for ordering in &ORDERINGS[1..] {
            let fence = |tags| Case { space: 1, operation: format!("fence {scope} {ordering}{tags}") };
            cases.extend(["", ", !mmra !2", ", !mmra !3", ", !mmra !4"].map(fence));
        }
    }
    for space in [0, 1, 3, 5] {
        for (volatile, hint) in [("volatile", ""), ("", ", !nontemporal !1"), ("volatile", ", !nontemporal !1")] {
            let rest = format!("ptr addrspace({space}) %p, align 4{hint}");
            let both = [format!("%result = load {volatile} i32, {rest}"), format!("store {volatile} i32 %v, {rest}")];
            cases.extend(both.map(|operation| Case { space, operation }));
        }
    }
    cases
}

fn atomics(space: u32, scope: &str) -> Vec<String> {
    let (pointer, mut all) = (format!("ptr addrspace({space}) %p"), Vec::new());
    for (load, store) in
        [("unordered", "unordered"), ("monotonic", "monotonic"), ("acquire", "release"), ("seq_cst", "seq_cst")]
    {
        all.push(format!("%result = load atomic i32, {pointer} {scope} {load}, align 4"));
        all.push(format!("store atomic i32 %v, {pointer} {scope} {store}, align 4"));
    }
    for ordering in ORDERINGS {
        let modify = format!("atomicrmw and {pointer}, i32 %v {scope} {ordering}, !amdgpu.no.fine.grained.memory !0");
        all.extend([format!("%result = {modify}"), format!("%unused = {modify}")]);
        for failure in ["monotonic", "acquire", "seq_cst"] {
            let exchange = format!("%pair = cmpxchg {pointer}, i32 %w, i32 %v {scope} {ordering} {failure}");
            all.extend([format!("{exchange} %result = extractvalue {{ i32, i1 }} %pair, 0"), exchange]);
        }
    }
    all
}

/// The accesses around the operation are atomic within a wave, which keeps them in order and adds nothing.
fn function(index: usize, Case { space, operation }: &Case) -> String {
    const KEPT: &str = "syncscope(\"wavefront\") monotonic, align 4";
    let result = if operation.contains("%result") { "%result" } else { "%v" };
    format!(
        "define void @case{index}(ptr addrspace(1) %global, i32 %v, i32 %w, ptr addrspace({space}) %p,
                                  ptr addrspace(3) %lds) {{
          %first = load atomic i32, ptr addrspace(1) %global {KEPT}
          store atomic i32 %v, ptr addrspace(1) %global {KEPT}
          %second = load atomic i32, ptr addrspace(3) %lds {KEPT}
          {operation}
          store atomic i8 0, ptr addrspace(3) %lds {KEPT}
          store atomic i32 %first, ptr addrspace(3) %lds {KEPT}
          store atomic i32 %second, ptr addrspace(3) %lds {KEPT}
          store atomic i32 {result}, ptr addrspace(3) %lds {KEPT}
          ret void
        }}\n"
    )
}

fn sequences(compiler: &Path, input: &Path, (cpu, features): (&str, &str)) -> Result<Vec<Vec<String>>> {
    let flags = [format!("-mcpu={cpu}"), format!("-mattr={features}"), "-filetype=asm".to_owned()];
    let output = Command::new(compiler).arg(input).args(flags).args(["-o", "-"]).output();
    let output = output.map_err(|error| format!("cannot run {}: {error}", compiler.display()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned().into());
    }
    // A work-group that may be split has no LDS, so waits for that mean nothing.
    let ignored = if features == "+tgsplit" { "lgkmcnt(0)" } else { "" };
    Ok(String::from_utf8(output.stdout)?.split("\ncase").skip(1).map(|text| sequence(text, ignored)).collect())
}

/// The memory instructions with their cache bits, and between them the counters that must reach zero.
fn sequence(function: &str, ignored: &str) -> Vec<String> {
    let lines = function.lines().map(str::trim).skip_while(|line| !line.starts_with("ds_")).skip(1);
    let (mut steps, mut waits) = (Vec::new(), BTreeSet::new());
    for line in lines {
        let mut words = line.split_whitespace();
        match words.next().unwrap_or_default() {
            "s_waitcnt" => waits.extend(words.filter(|&word| word.ends_with("(0)") && word != ignored)),
            name if let Some(counters) = name.strip_prefix("s_wait_") => {
                waits.extend(split_waits(counters, words.next().unwrap_or_default()))
            }
            "s_waitcnt_vscnt" => _ = waits.insert("vscnt(0)"),
            name if ["ds_", "flat_", "global_", "scratch_", "buffer_"].iter().any(|kind| name.starts_with(kind)) => {
                steps.extend(std::mem::take(&mut waits).into_iter().map(str::to_owned));
                if name.ends_with("_b8") {
                    break;
                }
                let bits = words
                    .filter(|word| CACHE_BITS.contains(word) || word.starts_with("th:") || word.starts_with("scope:"));
                steps.push([name].into_iter().chain(bits).collect::<Vec<_>>().join(" "));
            }
            _ => {}
        }
    }
    steps
}

/// Those of the counters in the name of a wait of gfx12 that must reach zero. The last has the low byte of `counts`.
fn split_waits<'a>(counters: &'a str, counts: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let counts = u16::from_str_radix(counts.trim_start_matches("0x"), 16).unwrap_or(u16::MAX);
    counters.rsplit('_').zip(counts.to_le_bytes()).filter(|entry| entry.1 == 0).map(|entry| entry.0)
}
