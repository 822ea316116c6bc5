//! Seeded random expressions at every width. Each thread has its own inputs, and every intermediate value is compared.
//!
//! `WARPWAVE_ROUNDS=N` runs N times as many programs.

mod float;
mod integer;
mod kernel;
mod types;
mod vector;

use fastrand::Rng;

use kernel::Kernel;
use types::{Element, FORMATS, Type};

const STEPS: usize = 16;
const LANES: [usize; 7] = [1, 2, 3, 4, 5, 8, 16];

/// Builds and checks a kernel around each type, out of steps that each add an operation or a few.
fn explore(types: impl Iterator<Item = Type> + Clone, steps: &[fn(&mut Kernel, Type)]) {
    let rounds = std::env::var("WARPWAVE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for (seed, ty) in (0..).zip((0..rounds).flat_map(|_| types.clone())) {
        let mut kernel = Kernel::new(Rng::with_seed(seed));
        for _ in 0..STEPS {
            kernel.choose(steps)(&mut kernel, ty);
        }
        kernel.check();
    }
}

fn scalar(element: Element) -> Type {
    Type { element, lanes: None }
}

fn vectors(element: Element) -> [Type; LANES.len()] {
    LANES.map(|lanes| Type { element, lanes: Some(lanes) })
}

#[test]
fn integers_of_every_width() {
    explore((1..=130).chain([160, 192, 255, 256]).map(Element::Integer).map(scalar), integer::STEPS);
}

#[test]
fn integers_of_the_usual_widths() {
    explore([1, 8, 16, 32, 64, 128].repeat(16).into_iter().map(Element::Integer).map(scalar), integer::STEPS);
}

#[test]
fn floats() {
    explore(FORMATS.repeat(32).into_iter().map(Element::Float).map(scalar), float::STEPS);
}

#[test]
fn vectors_of_integers() {
    let types = [1, 4, 8, 16, 24, 32, 64, 65].map(Element::Integer).into_iter().flat_map(vectors);
    explore(types, &[integer::STEPS, vector::STEPS].concat());
}

#[test]
fn vectors_of_floats() {
    explore(FORMATS.map(Element::Float).into_iter().flat_map(vectors), &[float::STEPS, vector::STEPS].concat());
}
