//! What `--report` writes.

use std::time::Duration;

use crate::{Kernel, MachineUse, OccupancyLimit, Output};

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

pub fn render(output: &Output, format: Format) -> String {
    let (instructions, bytes) = (output.input_instructions(), output.bytes().len());
    let micros = |time: Duration| time.as_secs_f64() * 1e6;
    let total = micros(output.stages().iter().map(|stage| stage.time).sum());
    let stages = output.stages().iter().map(|stage| (stage.name, micros(stage.time)));
    match format {
        Format::Text => {
            let row = |(name, time): (&str, f64)| {
                let (share, each) = (100.0 * time / total, time / instructions.max(1) as f64);
                format!("{name:18}{time:10.0}{share:7.1}{each:16.3}\n")
            };
            let rows: String = stages.chain([("total", total)]).map(row).collect();
            let heading = format!("{:18}{:>10}{:>7}{:>16}", "stage", "µs", "%", "µs/instruction");
            let kernels: String = output.kernels().iter().map(kernel_text).collect();
            format!("{instructions} IR instructions in, {bytes} bytes out\n{heading}\n{rows}{kernels}")
        }
        Format::Json => {
            let stages = stages.map(|(name, time)| format!("\"{name}\":{time:.1}")).collect::<Vec<_>>().join(",");
            let sizes = format!("\"instructions\":{instructions},\"output_bytes\":{bytes}");
            let kernels = output.kernels().iter().map(kernel_json).collect::<Vec<_>>().join(",");
            format!("{{{sizes},\"total_us\":{total:.1},\"stages_us\":{{{stages}}},\"kernels\":[{kernels}]}}\n")
        }
    }
}

/// Its name in JSON, and its description.
fn limit_words(limit: OccupancyLimit) -> (&'static str, &'static str) {
    match limit {
        OccupancyLimit::GroupSize => ("group_size", "the size of its work-groups"),
        OccupancyLimit::Shared => ("shared", "LDS"),
        OccupancyLimit::Vgprs => ("vgprs", "vector registers"),
        OccupancyLimit::Sgprs => ("sgprs", "scalar registers"),
        _ => ("hardware", "the hardware"),
    }
}

fn kernel_text(kernel: &Kernel) -> String {
    let Kernel { shared_bytes, stack_bytes, .. } = kernel;
    let rows = match &kernel.machine {
        None => vec![
            ("shared", format!("{shared_bytes} bytes")),
            ("stack", format!("{stack_bytes} bytes, before ptxas adds calls and spills")),
        ],
        Some(own) => vec![
            ("registers", format!("{} VGPRs, {} AGPRs, {} SGPRs", own.vgprs, own.agprs, own.sgprs)),
            ("spills", format!("{} VGPRs, {} SGPRs", own.spilled_vgprs, own.spilled_sgprs)),
            ("stack", format!("{stack_bytes} bytes{}", if own.dynamic_stack { ", and more at run time" } else { "" })),
            ("LDS", format!("{shared_bytes} bytes")),
            ("code", format!("{} bytes", own.code_bytes)),
            ("occupancy", format!("{} waves a SIMD, limited by {}", own.occupancy, limit_words(own.limited_by).1)),
        ],
    };
    let rows: String = rows.iter().map(|(title, text)| format!("  {title:11}{text}\n")).collect();
    format!("\nkernel {}\n{rows}", kernel.name.escape_debug())
}

fn kernel_json(kernel: &Kernel) -> String {
    let escaped = kernel.name.chars().map(|character| match character {
        '"' | '\\' | ..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    });
    let (name, Kernel { shared_bytes, stack_bytes, .. }) = (escaped.collect::<String>(), kernel);
    let machine = kernel.machine.as_ref().map(machine_json).unwrap_or_default();
    format!("{{\"name\":\"{name}\",\"shared_bytes\":{shared_bytes},\"stack_bytes\":{stack_bytes}{machine}}}")
}

/// Each member has a comma before it.
fn machine_json(own: &MachineUse) -> String {
    let members: [(&str, &dyn std::fmt::Display); 9] = [
        ("dynamic_stack", &own.dynamic_stack),
        ("vgprs", &own.vgprs),
        ("agprs", &own.agprs),
        ("sgprs", &own.sgprs),
        ("spilled_vgprs", &own.spilled_vgprs),
        ("spilled_sgprs", &own.spilled_sgprs),
        ("code_bytes", &own.code_bytes),
        ("occupancy", &own.occupancy),
        ("limited_by", &format!("\"{}\"", limit_words(own.limited_by).0)),
    ];
    members.iter().map(|(key, value)| format!(",\"{key}\":{value}")).collect()
}
