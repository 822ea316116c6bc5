//! A short run of the tester. `cargo xtask stress` makes long ones.

use warpwave_stress::{Tally, Tester};

fn check(tester: &Tester, seeds: std::ops::Range<u64>) {
    let (mut tally, count) = (Tally::default(), seeds.end - seeds.start);
    for seed in seeds {
        tester.check(seed, &mut tally).unwrap_or_else(|failure| panic!("{}\n{}", failure.summary, failure.ir));
    }
    assert_eq!((tally.agreed, tally.skipped), (6 * count, 0));
}

#[test]
fn kernels_agree_on_every_family() {
    check(&Tester::default(), 0..30);
}

#[test]
fn kernels_agree_with_few_registers() {
    check(&Tester { starves: true, ..Tester::default() }, 30..50);
}
