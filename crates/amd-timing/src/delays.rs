//! Adds `s_delay_alu`, last of all. Without it a vector instruction whose source is not ready stalls the ALU for every
//! wave; with it, only its own wave waits.
//!
//! The hint takes a slot itself, so only the longest stalls get one: those for the result of the vector instruction
//! right before, and of a recent transcendental one. One hint serves two instructions that are close together.

use warpwave_amd_isa::immediate::DelayAlu;
use warpwave_amd_isa::{Encoding, Opcode};
use warpwave_amd_mir::{Function, Inst};

use crate::forward::edit;
use crate::hazards::Kinds;
use crate::slots::Span;
use crate::uses::{Roles, Uses, control};

/// Indices into [`DelayAlu::DEPENDENCIES`].
const LAST_VALU: u8 = 1;
const LAST_TRANSCENDENTAL: u8 = 5;
/// How many instructions later the result of a transcendental one is there.
const TRANSCENDENTAL_LATENCY: usize = 8;
/// The same for other vector instructions, less what is not worth a hint.
const VALU_LATENCY: usize = 3;

pub fn add_delays(function: &mut Function) {
    if Opcode::s_delay_alu.row().placement(function.target.isa.processor).is_none() {
        return;
    }
    let (mut uses, mut hints) = (Uses::new(&function.target), Vec::new());
    for block in function.blocks.values_mut() {
        find_hints(&block.insts, &mut uses, &mut hints);
        let hint = |(index, delay): (usize, DelayAlu)| (index, Some(control(Opcode::s_delay_alu, delay.encode())));
        edit(&mut block.insts, hints.drain(..).map(hint));
    }
}

/// The results of an instruction that is under way, and the index of the first instruction that need not wait for them.
#[derive(Default)]
struct Underway {
    results: [Span; 2],
    until: usize,
}

impl Underway {
    fn new(inst: &Inst, until: usize) -> Self {
        let second = match inst.encoding {
            Encoding::Dual(second) => second.dst.register(),
            _ => None,
        };
        let results = [inst.dst[0].fixed(), second].map(|result| result.map(Span::from).unwrap_or_default());
        Self { results, until }
    }
}

fn find_hints(insts: &[Inst], uses: &mut Uses, hints: &mut Vec<(usize, DelayAlu)>) {
    let (mut valu, mut transcendental) = <(Underway, Underway)>::default();
    // Whether the last hint has room for another, and the distance from it is known.
    let mut is_open = false;
    for (index, inst) in insts.iter().enumerate() {
        let kinds = Kinds::of(inst);
        is_open &= inst.opcode().is_some();
        if kinds.contains(Kinds::DRAIN) || inst.opcode().is_none() {
            (valu, transcendental) = Default::default();
        }
        if !kinds.intersects(Kinds::VALU) {
            continue;
        }
        let uses = if index < valu.until.max(transcendental.until) { uses.of(inst) } else { &[] };
        let awaits = |earlier: &mut Underway| {
            let sources = uses.iter().filter(|used| used.roles.contains(Roles::SOURCE));
            let awaits = index < earlier.until
                && sources.flat_map(|used| earlier.results.map(|result| result.overlaps(used.span))).any(|meets| meets);
            earlier.until = if awaits { 0 } else { earlier.until };
            awaits
        };
        let dependency = if awaits(&mut transcendental) {
            Some(LAST_TRANSCENDENTAL)
        } else {
            awaits(&mut valu).then_some(LAST_VALU)
        };
        match (dependency, hints.last_mut()) {
            (None, _) => {}
            (Some(second), Some((at, hint))) if is_open && index - *at < DelayAlu::SKIPS.len() => {
                (hint.skip, hint.second, is_open) = ((index - *at) as u8, second, false);
            }
            (Some(first), _) => {
                hints.push((index, DelayAlu { first, ..DelayAlu::default() }));
                is_open = true;
            }
        }
        if kinds.contains(Kinds::TRANS) {
            transcendental = Underway::new(inst, index + TRANSCENDENTAL_LATENCY);
        } else {
            valu = Underway::new(inst, index + VALU_LATENCY);
        }
    }
}
