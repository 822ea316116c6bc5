//! Compares what PAL and Mesa read from our objects with what they read from llc's, field by field.
//!
//! Each function overwrites certain registers, so that both compilers count the same.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use warpwave_amd_isa::{Features, Processor};
use warpwave_code_object::CodeObject;

use crate::{Result, USAGE, build_release, process, root};

const PAL: &str = "amdgcn-amd-amdpal";
const MESA: &str = "amdgcn-mesa-mesa3d";
const NO_SYSTEM: &str = "amdgcn--";

const CPUS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
const CONVENTIONS: [&str; 10] = ["ls", "hs", "es", "gs", "vs", "ps", "cs", "kernel", "gfx", "cs_chain"];

/// Each triple with what a module may bring: nothing, registers in each form, and the versions with named fields.
const SYSTEMS: [(&str, &str); 7] = [
    (MESA, ""),
    (NO_SYSTEM, ""),
    (PAL, ""),
    (PAL, "!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 11275, i32 1107296256, i32 11795, i32 128, i32 268435456, i32 7}"),
    (PAL, r#"!0 = !{!"\81\B0amdpal.pipelines\91\82\A4.api\A6Vulkan\AA.registers\82\CD\2E\13\CC\80\CD\A1\B3\02"}"#),
    (PAL, r#"!0 = !{!"\81\AEamdpal.version\92\03\00"}"#),
    (PAL, r#"!0 = !{!"\81\AEamdpal.version\92\03\06"}"#),
];

const STACK_AND_LDS: &str = "%stack = alloca [69 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %s
  store volatile i32 %s, ptr addrspace(5) %slot
  store volatile i32 %s, ptr addrspace(3) @lds";
const USE_Z: &str = "call void asm sideeffect \"\", \"v\"(float %z)";

/// Attributes, and a body.
const VARIANTS: [(&str, &str); 5] = [
    ("", ""),
    (r#""amdgpu-flat-work-group-size"="256,256""#, STACK_AND_LDS),
    (r#""denormal-fp-math-f32"="preserve-sign" "amdgpu-ieee"="true" "amdgpu-dx10-clamp"="false""#, USE_Z),
    (r#""InitialPSInputAddr"="0x12" "target-features"="+cumode""#, USE_Z),
    (r#""target-features"="+wavefrontsize64" "denormal-fp-math"="preserve-sign""#, ""),
];

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let (mut llc, mut warpwave, mut cpus) = (PathBuf::from("llc-22"), None, CPUS.map(str::to_owned).to_vec());
    while let Some(flag) = arguments.next() {
        let value = arguments.next().ok_or(USAGE)?;
        match flag.as_str() {
            "--cpu" => cpus = vec![value],
            "--llc" => llc = value.into(),
            "--warpwave" => warpwave = Some(value.into()),
            _ => return Err(USAGE.into()),
        }
    }
    let warpwave = warpwave.map_or_else(|| build_release(&root()), Ok)?;
    let (input, mut fields, mut differences) = (std::env::current_exe()?.with_file_name("drivers.ll"), 0, 0);
    for cpu in &cpus {
        let processor = Processor::named(cpu).ok_or_else(|| format!("there is no processor {cpu}"))?;
        for (name, module) in modules(processor) {
            std::fs::write(&input, module)?;
            let [ours, theirs] = [&warpwave, &llc].map(|compiler| settings(compiler, &input, cpu));
            let explain = |error| format!("{cpu} {name}: {error}");
            let (ours, theirs) = (ours.map_err(explain)?, theirs.map_err(explain)?);
            for path in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
                let (ours, theirs) = (ours.get(path), theirs.get(path));
                fields += 1;
                if !agree(path, ours, theirs) {
                    println!("{cpu} {name}: {path} is {ours:?}, and with llc {theirs:?}");
                    differences += 1;
                }
            }
        }
    }
    println!("{differences} of {fields} fields differ");
    if differences == 0 { Ok(()) } else { Err("the settings differ from llc's".into()) }
}

/// We always count the special SGPRs that a wave could use. llc counts those that it does.
fn agree(path: &str, ours: Option<&String>, theirs: Option<&String>) -> bool {
    let number = |text: Option<&String>| u64::from_str_radix(text?.strip_prefix("0x")?, 16).ok();
    let is_pair = |register: u32| path == format!("registers[{register:#x}]");
    let counts_sgprs =
        path.ends_with(".sgpr_count") || path.ends_with("+084") || (0x1000_0028..0x1000_002f).any(is_pair);
    ours == theirs
        || counts_sgprs
            && number(ours).zip(number(theirs)).is_some_and(|(ours, theirs)| (theirs..=theirs + 4).contains(&ours))
}

/// With their names. The variants take turns, so that each meets every convention and every system.
fn modules(processor: &Processor) -> Vec<(String, String)> {
    let mut modules = Vec::new();
    for (row, (triple, given)) in SYSTEMS.into_iter().enumerate() {
        let named = if given.starts_with("!0") { "!amdgpu.pal.metadata.msgpack = !{!0}" } else { "" };
        for (column, convention) in CONVENTIONS.into_iter().enumerate() {
            let is_function = matches!(convention, "gfx" | "cs_chain");
            if convention == "cs_chain" && !processor.has(Features::WAVE32) {
                continue;
            }
            for variant in [row + column, row + column + 2].map(|turn| turn % VARIANTS.len()) {
                let (attributes, body) = VARIANTS[variant];
                let body = if is_function && body == STACK_AND_LDS { "" } else { body };
                let module = format!(
                    "target triple = \"{triple}\"\n{}\n{named}\n{given}",
                    function(convention, attributes, body)
                );
                modules.push((format!("{triple} ({row}) amdgpu_{convention} ({variant})"), module));
            }
        }
    }
    modules
}

/// A kernel rules out the inputs that it does not read, since llc would enable them.
fn function(convention: &str, attributes: &str, body: &str) -> String {
    let inputs = "dispatch-ptr queue-ptr dispatch-id implicitarg-ptr flat-scratch-init workgroup-id-y workgroup-id-z \
        cluster-id-y cluster-id-z workitem-id-y workitem-id-z";
    let unread = inputs
        .split(' ')
        .filter(|&input| convention == "kernel" && (input != "flat-scratch-init" || body != STACK_AND_LDS));
    let unread: String = unread.map(|input| format!("\"amdgpu-no-{input}\" ")).collect();
    let scalar = if convention == "kernel" { "" } else { "inreg" };
    format!(
        "@lds = internal addrspace(3) global [700 x i32] poison
        define amdgpu_{convention} void @main(i32 {scalar} %s, <2 x float> %a, <2 x float> %b, <2 x float> %c,
            <3 x float> %d, <2 x float> %e, <2 x float> %f, <2 x float> %g, float %h, float %x, float %y, float %z)
            {unread}{attributes} {{
          {body}
          call void asm sideeffect \"\", \"~{{v37}},~{{s57}},~{{vcc}}\"()
          ret void
        }}"
    )
}

fn settings(compiler: &Path, input: &Path, cpu: &str) -> Result<BTreeMap<String, String>> {
    let output = input.with_extension("o");
    process::once(
        Command::new(compiler).arg(input).args([&format!("-mcpu={cpu}"), "-filetype=obj", "-o"]).arg(&output),
    )?;
    Ok(CodeObject::parse(&std::fs::read(output)?)?.driver_settings())
}
