//! What the lanes of each bundle would like, if it costs no register.
//!
//! A lane may like the place of a partner, which saves a move or shortens an instruction. And where a page fault replays
//! a clause of accesses to memory, no result of it may overwrite a source of it, or else a nop has to end the clause.

use cranelift_entity::EntityRef;
use warpwave_amd_mir::{Function, Reg, Regs};

use crate::coalesce::Bundles;
use crate::program::{Action, Program, dwords};

#[derive(Clone, Copy)]
enum Wish {
    Partner(Reg),
    /// To avoid the other side of a clause, whose number differs in the lowest bit.
    Side(u32),
}

pub struct Wishes {
    /// With the first lane of the bundle, in whose order they are, and the index of the lane.
    all: Vec<(Reg, u8, Wish)>,
    /// Where those of each bundle start.
    starts: Vec<u32>,
    /// Twice the number of clauses.
    pub sides: usize,
}

impl Wishes {
    pub fn new(function: &Function, program: &Program, bundles: &Bundles) -> Self {
        let mut wishes = Self { all: Vec::new(), starts: vec![0; bundles.lanes.len()], sides: 0 };
        for &(a, b) in &bundles.hints {
            wishes.add(bundles, a, Wish::Partner(bundles.lanes[b]));
            wishes.add(bundles, b, Wish::Partner(bundles.lanes[a]));
        }
        if function.target.xnack.may_be_on() {
            wishes.add_clauses(program, bundles);
        }
        wishes.all.sort_by_key(|entry| entry.0);
        for (index, entry) in wishes.all.iter().enumerate().rev() {
            wishes.starts[entry.0.index()] = index as u32;
        }
        wishes
    }

    fn add(&mut self, bundles: &Bundles, value: Reg, wish: Wish) {
        let (bundle, index) = bundles.locate(bundles.lanes[value]);
        self.all.push((bundle.first(), index, wish));
    }

    fn add_clauses(&mut self, program: &Program, bundles: &Bundles) {
        let (mut kind, mut members) = (None, Vec::new());
        for position in 0..program.position() {
            let replays = match program.step(position) {
                (Action::Copy, &[to], &[from]) if bundles.lanes[to.first()] == bundles.lanes[from.first()] => continue,
                (Action::Inst(demands), ..) => demands.replays,
                _ => None,
            };
            if replays != kind {
                if let Some(bank) = kind.filter(|_| members.len() > 1) {
                    for (_, defs, uses) in members.iter().map(|&member| program.step(member)) {
                        for (side, runs) in (self.sides as u32..).zip([defs, uses]) {
                            let own = dwords(runs).filter(|&reg| program.values[reg].bank == bank);
                            own.for_each(|reg| self.add(bundles, reg, Wish::Side(side)));
                        }
                    }
                    self.sides += 2;
                }
                members.clear();
            }
            kind = replays;
            members.extend(replays.map(|_| position));
        }
    }

    fn of(&self, bundle: Regs) -> impl Iterator<Item = (u8, Wish)> {
        let own = &self.all[self.starts[bundle.first().index()] as usize..];
        own.iter().take_while(move |entry| entry.0 == bundle.first()).map(|&(_, index, wish)| (index, wish))
    }

    pub fn has_none(&self, bundle: Regs) -> bool {
        self.of(bundle).next().is_none()
    }

    /// The indices of lanes with their partners, the most valuable first.
    pub fn partners(&self, bundle: Regs) -> impl Iterator<Item = (u8, Reg)> {
        self.of(bundle)
            .filter_map(|(index, wish)| if let Wish::Partner(lane) = wish { Some((index, lane)) } else { None })
    }

    /// The indices of lanes with the sides that they are on.
    pub fn clauses(&self, bundle: Regs) -> impl Iterator<Item = (u8, usize)> {
        self.of(bundle)
            .filter_map(|(index, wish)| if let Wish::Side(side) = wish { Some((index, side as usize)) } else { None })
    }
}
