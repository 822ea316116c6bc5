//! What `--report` writes.

use std::time::Duration;

use warpwave::Output;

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
            format!("{instructions} IR instructions in, {bytes} bytes out\n{heading}\n{rows}")
        }
        Format::Json => {
            let stages = stages.map(|(name, time)| format!("\"{name}\":{time:.1}")).collect::<Vec<_>>().join(",");
            let sizes = format!("\"instructions\":{instructions},\"output_bytes\":{bytes}");
            format!("{{{sizes},\"total_us\":{total:.1},\"stages_us\":{{{stages}}}}}\n")
        }
    }
}
