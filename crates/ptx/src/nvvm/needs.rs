//! What an intrinsic needs of the target.
//!
//! `80:7.0` is sm_80 or later with PTX 7.0 or later, and either half may be empty. `100f,120a:8.6` lists the families
//! and architectures that will do.

use warpwave_ir::{Result, bail};

use crate::Options;

/// Marks the forms of `shfl` and `vote` without a mask, which PTX 6.4 took away from sm_70 and later.
pub const UNSYNCHRONISED: &str = "unsynchronised";

/// Gives the least PTX version, or says why the intrinsic `name` cannot be used.
pub fn check(needs: &str, name: &str, options: &Options) -> Result<u32> {
    let processor = options.processor;
    if needs == UNSYNCHRONISED {
        if options.has(70, 64) {
            bail!("{name} does not exist for {processor} from PTX 6.4 on: use its .sync form");
        }
        return Ok(0);
    }
    let (processors, version) = needs.split_once(':').unwrap_or((needs, ""));
    let is_special = processors.ends_with(['a', 'f']);
    let fits = |wanted: &str| match wanted.strip_suffix('a') {
        Some(sm) => processor.is_architecture(digits(sm)),
        None => processor.is_in_family(digits(wanted)),
    };
    if is_special && !processors.split(',').any(fits) {
        bail!("{name} needs sm_{}, and the processor is {processor}", processors.replace(',', " or sm_"));
    }
    options.check(name, if is_special { 0 } else { digits(processors) }, digits(version))?;
    Ok(digits(version))
}

/// The number that the digits in `text` make.
fn digits(text: &str) -> u32 {
    text.chars().filter_map(|digit| digit.to_digit(10)).fold(0, |number, digit| number * 10 + digit)
}
