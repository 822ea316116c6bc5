//! Draws compile time against the size of the module as SVG, with a panel for each vendor and logarithmic axes.

use std::fmt::Write;

use super::Measurement;
use super::peers::Peer;

const PANEL: [f64; 2] = [330.0, 260.0];
const MARGIN: [f64; 2] = [70.0, 55.0];
/// The labels of the powers of ten, and the first power: of instructions, and of seconds.
const SIZES: (&[&str], f64) = (&["10", "100", "1k", "10k", "100k", "1M"], 1.0);
const TIMES: (&[&str], f64) = (&["1 ms", "10 ms", "0.1 s", "1 s", "10 s", "100 s"], -3.0);
const COLOURS: [&str; 4] = ["#0072b2", "#d55e00", "#999999", "#009e73"];

/// From 0 to 1.
fn along((labels, first): (&[&str], f64), number: f64) -> f64 {
    ((number.log10() - first) / (labels.len() - 1) as f64).clamp(0.0, 1.0)
}

fn text(svg: &mut String, [x, y]: [f64; 2], anchor: &str, colour: &str, words: &str) {
    _ = writeln!(svg, r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#);
}

pub(super) fn draw(measurements: &[Measurement], peers: &[Peer]) -> String {
    let (width, height) = (2.0 * (PANEL[0] + MARGIN[0]) + 20.0, PANEL[1] + 2.0 * MARGIN[1]);
    let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" "#);
    svg += "font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n";
    for (panel, title) in ["Compile time: PTX", "Compile time: AMD"].into_iter().enumerate() {
        let left = MARGIN[0] + panel as f64 * (PANEL[0] + MARGIN[0]);
        let at = |x: f64, y: f64| [left + x * PANEL[0], MARGIN[1] + (1.0 - y) * PANEL[1]];
        text(&mut svg, at(0.5, 1.08), "middle", "black", title);
        text(&mut svg, at(0.5, -0.15), "middle", "black", "IR instructions");
        for (step, (size, time)) in SIZES.0.iter().zip(TIMES.0).enumerate() {
            let part = step as f64 / (SIZES.0.len() - 1) as f64;
            let ([x, bottom], [_, y]) = (at(part, 0.0), at(0.0, part));
            let grid = format!("M{x:.0} {bottom:.0}v-{}M{left:.0} {y:.0}h{}", PANEL[1], PANEL[0]);
            _ = writeln!(svg, r##"<path d="{grid}" stroke="#e4e4e4"/>"##);
            text(&mut svg, [x, bottom + 18.0], "middle", "black", size);
            text(&mut svg, [left - 8.0, y + 4.0], "end", "black", time);
        }
        let names = std::iter::once("warpwave").chain(peers.iter().map(|peer| peer.name));
        for (series, (name, colour)) in names.zip(COLOURS).enumerate() {
            text(&mut svg, at(0.03, 0.93 - 0.065 * series as f64), "start", colour, &format!("● {name}"));
            let mut dots = String::new();
            for it in measurements.iter().filter(|it| it.is_amd == (panel == 1)) {
                let Some(run) = series.checked_sub(1).map_or(Some(&it.ours), |peer| it.peers[peer].as_ref()) else {
                    continue;
                };
                let [x, y] = at(along(SIZES, it.instructions), along(TIMES, run.time.as_secs_f64()));
                _ = write!(dots, "M{x:.0} {y:.0}h0");
            }
            let pen = r#"stroke-width="5" stroke-linecap="round" opacity="0.75""#;
            _ = writeln!(svg, r#"<path d="{dots}" stroke="{colour}" {pen}/>"#);
        }
    }
    svg + "</svg>\n"
}
