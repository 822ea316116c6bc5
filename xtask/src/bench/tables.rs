//! What the benchmark prints.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Measurement;
use super::peers::Peer;
use crate::geometric_mean;

/// Below this, the first peer's time is mostly the noise of its start-up, and the module stays out of the means.
const SHORTEST_COMPARED: Duration = Duration::from_millis(30);

fn print_cells(width: usize, name: &str, cells: impl IntoIterator<Item = String>) {
    println!("{name:width$}{}", cells.into_iter().map(|cell| format!("{cell:>12}")).collect::<String>());
}

pub(super) fn print_heading(width: usize, peers: &[Peer]) {
    let ours = ["IR instr.", "ms", "µs/instr.", "peak MB", "% of limit"].map(str::to_owned);
    print_cells(width, "module", ours.into_iter().chain(peers.iter().map(|peer| format!("{} ms", peer.name))));
}

pub(super) fn print_row(width: usize, it: &Measurement) {
    let (milliseconds, bytes) = (it.ours.time.as_secs_f64() * 1e3, it.ours.peak_bytes as f64);
    let ours = [
        format!("{:.0}", it.instructions),
        format!("{milliseconds:.2}"),
        format!("{:.2}", 1e3 * milliseconds / it.instructions.max(1.0)),
        format!("{:.1}", bytes / 1e6),
        format!("{:.0}", 100.0 * bytes / it.memory_limit),
    ];
    let theirs = it.peers.iter().map(|run| run.as_ref().map(|run| format!("{:.1}", run.time.as_secs_f64() * 1e3)));
    print_cells(width, &it.name, ours.into_iter().chain(theirs.map(|cell| cell.unwrap_or("-".to_owned()))));
}

/// Small modules count only where they were asked for by name.
pub(super) fn print_summary(measurements: &[Measurement], peers: &[Peer], skips_small: bool) {
    for (vendor, is_amd) in [("PTX", false), ("AMD", true)] {
        let all: Vec<_> = measurements.iter().filter(|it| it.is_amd == is_amd).collect();
        if !all.is_empty() {
            println!("\n{vendor}");
            print_stages(&all);
            print_ratios(&all, peers, if skips_small { SHORTEST_COMPARED } else { Duration::ZERO });
        }
    }
}

fn print_stages(all: &[&Measurement]) {
    let mut stages = BTreeMap::<&str, f64>::new();
    all.iter().flat_map(|it| &it.stages).for_each(|(name, time)| *stages.entry(name).or_default() += time);
    let mut stages: Vec<_> = stages.into_iter().collect();
    stages.sort_by(|first, second| second.1.total_cmp(&first.1));
    let total: f64 = stages.iter().map(|(_, time)| time).sum();
    let instructions: f64 = all.iter().map(|it| it.instructions).sum();
    println!("{:18}{:>11}{:>11}{:>11}", "stage", "ms", "%", "µs/instr.");
    for (name, time) in stages.into_iter().chain([("total", total)]) {
        println!("{name:18}{:11.2}{:11.1}{:11.3}", time / 1e3, 100.0 * time / total, time / instructions);
    }
}

fn print_ratios(all: &[&Measurement], peers: &[Peer], shortest: Duration) {
    let is_timed = |it: &&&Measurement| matches!(&it.peers[..], [Some(run), ..] if run.time >= shortest);
    for (index, peer) in peers.iter().enumerate() {
        let pairs: Vec<_> =
            all.iter().filter(is_timed).filter_map(|it| Some((&it.ours, it.peers[index].as_ref()?))).collect();
        let speedups = pairs.iter().map(|(ours, theirs)| theirs.time.div_duration_f64(ours.time));
        let memory =
            geometric_mean(pairs.iter().map(|(ours, theirs)| theirs.peak_bytes as f64 / ours.peak_bytes as f64));
        if !pairs.is_empty() {
            let (mean, least) = (geometric_mean(speedups.clone()), speedups.fold(f64::MAX, f64::min));
            let (name, count) = (peer.name, pairs.len());
            println!(
                "{name}: {mean:.1} times our time (least {least:.1}), {memory:.1} times our memory, on {count} modules"
            );
        }
    }
    let to_cubin = |it: &&Measurement| {
        let ([ours, theirs], peer) = (it.ptxas?, it.peers[0].as_ref()?);
        Some(((peer.time + theirs).div_duration_f64(it.ours.time + ours), ours.div_duration_f64(it.ours.time + ours)))
    };
    let (gains, shares): (Vec<_>, Vec<_>) = all.iter().filter(is_timed).filter_map(to_cubin).unzip();
    if !gains.is_empty() {
        let (count, gain, share) = (gains.len(), geometric_mean(gains), 100.0 * geometric_mean(shares));
        println!("with ptxas: {gain:.2} times our time, of which ptxas takes {share:.0}%, on {count} modules");
    }
    for (name, gain) in all.iter().filter_map(|it| Some((&it.name, it.gain_of_two_threads?))) {
        println!("two threads: {gain:.2} times as fast on {name}");
    }
    let worst = all.iter().map(|it| it.ours.peak_bytes as f64 / it.memory_limit).fold(0.0, f64::max);
    println!("memory: at most {:.0}% of the limit", 100.0 * worst);
}
