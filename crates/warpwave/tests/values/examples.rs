//! The examples compute what their comments say.

use warpwave_sim::Argument;

use crate::{amd_configurations, nvidia_configurations, run, words};

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn scalar(bits: u32) -> Argument {
    Argument::Bytes(bits.to_le_bytes().into())
}

fn ramp(len: u16) -> Argument {
    Argument::Buffer(floats((0..len).map(f32::from)))
}

/// Compares the last buffer.
fn check(ir: &str, shape: [u32; 2], arguments: &[Argument], expected: &[u8]) {
    for options in if ir.contains("amdgcn") { amd_configurations() } else { nvidia_configurations() } {
        assert_eq!(
            words(&run(&[ir], &options, shape, arguments.into()).pop().unwrap()),
            words(expected),
            "{options:?}"
        );
    }
}

#[test]
fn saxpy() {
    let expected = floats((0..100u16).map(|i| f32::from(i) * if i < 90 { 3.5 } else { 1.0 }));
    let arguments = [scalar(90), scalar(2.5f32.to_bits()), ramp(90), ramp(100)];
    check(include_str!("../../../../examples/saxpy.ll"), [2, 64], &arguments, &expected);
    check(include_str!("../../../../examples/saxpy.gfx942.ll"), [2, 64], &arguments, &expected);
}

#[test]
fn reduce() {
    check(include_str!("../../../../examples/reduce.ll"), [2, 256], &[ramp(512), ramp(1)], &floats([511.0 * 256.0]));
}

#[test]
fn calls() {
    for (which, expected) in [(0, 6u32), (1, 420)] {
        let arguments = [scalar(which), scalar(84), scalar(30), ramp(1)];
        check(include_str!("../../../../examples/calls.ll"), [1, 1], &arguments, &expected.to_le_bytes());
    }
}

#[test]
fn logistic() {
    let step = |x: f32, _| (-x).mul_add(x, x) * 3.75;
    let start = |i: u16| f32::from(i + 1) / 1024.0;
    let expected = floats((0..64).map(|i| (0..4 * 25).fold(start(i), step)));
    let arguments = [scalar(25), scalar(3.75f32.to_bits()), Argument::Buffer(floats((0..64).map(start)))];
    check(include_str!("../../../../examples/logistic.ll"), [1, 64], &arguments, &expected);
}
