//! What an intrinsic needs of the target.
//!
//! `80:7.0` is sm_80 or later with PTX 7.0 or later, and either half may be empty. `100f,120a:8.6` lists the families
//! and architectures that will do.

use warpwave_ir::{Result, bail};

use crate::{Options, Processor};

/// Marks the forms of `shfl` and `vote` without a mask, which PTX 6.4 took away from sm_70 and later.
pub const UNSYNCHRONISED: &str = "unsynchronised";

/// Gives the least PTX version that meets all the needs, or says why the intrinsic `name` cannot be used.
pub fn check(needs: &[&str], name: &str, options: &Options) -> Result<u32> {
    let processor = options.processor;
    if !are_met(needs, processor) {
        let advice = if needs.contains(&UNSYNCHRONISED) { ": use its .sync form" } else { "" };
        bail!("{name} needs {}, and the processor is {processor}{advice}", processors(needs));
    }
    if needs.contains(&UNSYNCHRONISED) && options.has(70, 64) {
        bail!("{name} does not exist for {processor} from PTX 6.4 on: use its .sync form");
    }
    options.check(name, 0, version(needs))?;
    Ok(version(needs))
}

pub fn version(needs: &[&str]) -> u32 {
    needs.iter().filter_map(|need| Some(digits(need.split_once(':')?.1))).max().unwrap_or(0)
}

pub fn are_met(needs: &[&str], processor: Processor) -> bool {
    let fits = |wanted: &str| match wanted.as_bytes().last() {
        _ if wanted == UNSYNCHRONISED => !Options::new(processor).has(70, 64),
        Some(b'a') => processor.is_architecture(digits(wanted)),
        Some(b'f') => processor.is_in_family(digits(wanted)),
        _ => processor.sm() >= digits(wanted),
    };
    needs.iter().all(|need| need.split_once(':').map_or(*need, |halves| halves.0).split(',').any(fits))
}

/// The processors that meet the needs, in words.
fn processors(needs: &[&str]) -> String {
    let all = Processor::ALL;
    let able: Vec<_> = all.iter().copied().filter(|&processor| are_met(needs, processor)).collect();
    match &able[..] {
        [first, ..] if all.ends_with(&able) => format!("{first} or later"),
        [.., last] if all.starts_with(&able) => format!("{last} or earlier"),
        [others @ .., last] if !others.is_empty() => {
            format!("{} or {last}", others.iter().map(|other| other.name()).collect::<Vec<_>>().join(", "))
        }
        [only] => only.to_string(),
        _ => "a processor that does not exist".to_owned(),
    }
}

/// The number that the digits in `text` make.
fn digits(text: &str) -> u32 {
    text.chars().filter_map(|digit| digit.to_digit(10)).fold(0, |number, digit| number * 10 + digit)
}
