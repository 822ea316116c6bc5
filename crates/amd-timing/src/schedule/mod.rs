//! Orders the instructions of each block, before allocation.
//!
//! First the blocks that decide how many registers the function needs get a [`frugal`] order, if that needs fewer than
//! the source's. The peak that remains sets the occupancy. Then [`eager`] starts loads early and fills stalls, which
//! also fills the slots of hazards, with the registers that this occupancy leaves.

mod barriers;
mod cost;
mod eager;
mod frugal;
mod graph;
mod in_flight;
mod memory;
mod progress;
mod sink;

use std::cmp::Reverse;

use warpwave_amd_mir::Function;

use self::eager::{Eager, Limits};
use self::frugal::Frugal;
use self::graph::{Graph, Pressure, SCALAR, VECTOR, widen};
use self::progress::{Progress, higher};

/// Vector registers are handed out in at least so many.
const FREE_VGPRS: i32 = 8;
/// Early loads may take so many, however few the function needs.
const LOAD_VGPRS: i32 = 56;
/// What the allocator may need beyond the pressure, for alignment and for reserved registers.
const MARGIN: Pressure = [4, 16];

/// The nodes of each region in some order, and the pressure after each.
#[derive(Default)]
struct Orders {
    nodes: Vec<u32>,
    pressures: Vec<Pressure>,
}

pub fn schedule(function: &mut Function) {
    sink::sink_past_loads(function);
    let graph = Graph::new(function);
    let mut progress = Progress::new(&graph, function.reg_count());
    let mut orders =
        Orders { nodes: (0..graph.nodes.len() as u32).collect(), pressures: vec![[0; 2]; graph.nodes.len()] };
    let sgprs = function.budget.sgprs as i32 - MARGIN[SCALAR];
    let vgprs = lower_pressure(&mut progress, &mut orders, sgprs);
    let limits = limits(function, vgprs, sgprs);

    let (mut eager, mut order, mut indices) = (Eager::default(), Vec::new(), Vec::new());
    for (block, region) in function.blocks.values_mut().zip(&graph.regions).filter(|(_, region)| region.nodes.len() > 1)
    {
        eager.run(&mut progress, region, &orders, limits, &mut order);
        if !order.is_sorted() {
            indices.clear();
            order.iter().for_each(|&node| indices.extend(widen(&graph.nodes[node as usize].insts)));
            permute(&mut block.insts, &mut indices);
        }
    }
}

/// Gives each place the item with its index, one cycle at a time.
fn permute<T>(items: &mut [T], indices: &mut [usize]) {
    for start in 0..items.len() {
        let mut place = start;
        while let from = std::mem::replace(&mut indices[place], place)
            && from != start
            && from != place
        {
            items.swap(place, from);
            place = from;
        }
    }
}

/// Reorders the blocks with the highest pressure, and gives the most vector registers that are then live.
fn lower_pressure(progress: &mut Progress, orders: &mut Orders, sgprs: i32) -> i32 {
    let regions = progress.graph.regions.iter();
    let mut peaks: Vec<_> =
        regions.map(|region| (progress.trace(region, &mut orders.pressures[region.nodes.clone()]), region)).collect();
    peaks.sort_unstable_by_key(|(peak, region)| (Reverse(peak[VECTOR]), region.nodes.start));
    let (mut frugal, mut free) = (Frugal::default(), [FREE_VGPRS, sgprs]);
    for (mut peak, region) in peaks {
        // A scalar register too many costs a lane of a vector one, and two instructions.
        let excess = |peak: Pressure| {
            let peak = higher(peak, free);
            4 * (peak[VECTOR] - free[VECTOR]) + peak[SCALAR] - free[SCALAR]
        };
        if excess(peak) > excess(region.entry) {
            let lowered = frugal.run(progress, region);
            if excess(lowered) < excess(peak) {
                peak = lowered;
                orders.nodes[region.nodes.clone()].copy_from_slice(&frugal.order.nodes);
                orders.pressures[region.nodes.clone()].copy_from_slice(&frugal.order.pressures);
            }
        }
        free[VECTOR] = free[VECTOR].max(peak[VECTOR]);
    }
    free[VECTOR]
}

/// Early loads may take half as many registers again as the function needs, or [`LOAD_VGPRS`], but never so many that
/// fewer waves fit.
fn limits(function: &Function, vgprs: i32, sgprs: i32) -> Limits {
    let (target, budget) = (&function.target, function.budget);
    let waves = target.waves_for(vgprs as u32).min(budget.waves);
    let file = if vgprs <= 256 { 256 } else { u32::MAX };
    let room = target.vgprs_for(waves).min(budget.vgprs).min(file) as i32 - MARGIN[VECTOR];
    let within_room = |wanted: i32| wanted.min(room).max(vgprs.min(budget.vgprs as i32));
    Limits {
        loads: [within_room((vgprs + vgprs / 2 + 4).max(LOAD_VGPRS)), sgprs],
        others: [within_room(vgprs + 2), sgprs / 2],
        room: room + MARGIN[VECTOR],
    }
}
