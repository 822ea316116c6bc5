//! Moves the accumulators of matrix products to accumulation registers, when the vector registers do not suffice.
//!
//! A *web* is the values that hold one accumulator: the results and addends of its products, and the copies and mailboxes
//! between them. A web moves whole. An instruction that cannot name its new registers gets a copy before or after it.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use smallvec::SmallVec;
use warpwave_amd_mir::{Bank, Reg, Regs};

use crate::build::is_settable;
use crate::program::{Accepts, Action, Program, Purpose, Value, dwords, representative};
use crate::ranges::Ranges;

/// How many registers more than the excess are moved, for the copies and for fragmentation.
const MARGIN: u32 = 32;

/// Frees at least `excess` vector registers where most are live, as far as there are webs and `room` for them.
pub fn move_accumulators(program: &Program, ranges: &Ranges, excess: u32, room: u32) -> Option<Program> {
    let (webs, mut accumulators) = find_webs(program, ranges);
    let pressures = ranges.pressures(program, Bank::Vector);
    let peak = (0..program.position()).min_by_key(|&gap| -pressures[gap as usize])?;
    let mut widths = SecondaryMap::<Reg, u32>::new();
    webs.iter().filter(|&(reg, _)| ranges.covers(reg, peak)).for_each(|(_, &web)| widths[web] += 1);

    accumulators.dedup();
    let (mut is_moved, mut moved) = (SecondaryMap::<Reg, bool>::new(), 0);
    for web in accumulators {
        if !is_moved[web] && widths[web] > 0 && moved < excess + MARGIN && moved + widths[web] <= room {
            (is_moved[web], moved) = (true, moved + widths[web]);
        }
    }
    (moved > 0).then(|| rebank(program, |reg| is_moved[webs[reg]]))
}

/// For a processor whose products can accumulate nowhere else.
pub fn move_all_accumulators(program: &Program, ranges: &Ranges) -> Program {
    let (webs, accumulators) = find_webs(program, ranges);
    let mut is_moved = EntitySet::new();
    is_moved.extend(accumulators);
    rebank(program, |reg| is_moved.contains(webs[reg]))
}

/// The value that stands for each value's web, and those that stand for accumulators.
fn find_webs(program: &Program, ranges: &Ranges) -> (PrimaryMap<Reg, Reg>, Vec<Reg>) {
    let mut webs: PrimaryMap<Reg, Reg> = ranges.lives.values().map(|life| life.cluster.first()).collect();
    let unite = |webs: &mut PrimaryMap<Reg, Reg>, a: Regs, b: Regs| {
        let (a, b) = (representative(webs, a.first()), representative(webs, b.first()));
        webs[a.max(b)] = a.min(b);
    };
    let (mut is_passed_on, mut accumulators) = (SecondaryMap::<Reg, bool>::new(), Vec::new());
    for position in 0..program.position() {
        let (action, defs, uses) = program.step(position);
        match action {
            Action::Enter => {}
            Action::Copy if is_passed_on[uses[0].first()] && program.bank(defs[0]) == program.bank(uses[0]) => {
                unite(&mut webs, defs[0], uses[0]);
            }
            Action::Copy => {}
            Action::Inst(demands) if demands.accepts == Accepts::All && program.bank(defs[0]) == Bank::Vector => {
                accumulators.push(defs[0].first());
                let addend = uses.iter().rev().nth(demands.scales.into());
                addend.filter(|_| demands.accumulates).inspect(|&&addend| unite(&mut webs, defs[0], addend));
            }
            _ => continue,
        }
        dwords(defs).for_each(|reg| is_passed_on[reg] = true);
    }
    program.values.keys().for_each(|reg| webs[reg] = representative(&mut webs, reg));
    (accumulators.iter_mut()).for_each(|reg| *reg = webs[*reg]);
    (webs, accumulators)
}

fn rebank(old: &Program, is_chosen: impl Fn(Reg) -> bool) -> Program {
    let is_moved = |reg: Reg| is_chosen(reg) && matches!(old.values[reg].purpose, Purpose::Plain | Purpose::Mailbox);
    let mut new = old.without_steps();
    new.values.iter_mut().filter(|entry| is_moved(entry.0)).for_each(|(_, value)| value.bank = Bank::Accumulator);
    let mut stand_ins = SecondaryMap::<Reg, Option<Regs>>::new();
    for position in 0..old.position() {
        let (action, defs, uses) = old.step(position);
        let accepts = |is_def: bool, index: usize| match action {
            Action::Inst(demands) => match demands.accepts {
                Accepts::None => false,
                Accepts::Result => is_def,
                Accepts::Use(data) => !is_def && index == usize::from(data),
                Accepts::All => is_def || index + usize::from(demands.scales) < uses.len(),
            },
            Action::Set(source) => (0..defs[0].dwords()).all(|word| is_settable(Bank::Accumulator, source.word(word))),
            _ => true,
        };
        let mut stand_in = |runs: &[Regs], is_def: bool| -> SmallVec<[Regs; 4]> {
            let vector = Value::new(Bank::Vector, Purpose::Plain);
            let replace = |(index, &run): (usize, &Regs)| {
                if is_moved(run.first()) && !accepts(is_def, index) { new.new_run(vector, run.dwords()) } else { run }
            };
            runs.iter().enumerate().map(replace).collect()
        };
        let (new_defs, new_uses) = (stand_in(defs, true), stand_in(uses, false));
        for (&to, &from) in new_uses.iter().zip(uses).filter(|pair| pair.0 != pair.1) {
            new.push(Action::Copy, [to], [from]);
        }
        new.push(action, new_defs.iter().copied(), new_uses);
        for (&to, from) in defs.iter().zip(new_defs).filter(|pair| *pair.0 != pair.1) {
            new.push(Action::Copy, [to], [from]);
            stand_ins[to.first()] = Some(from);
        }
    }
    new.ties.iter_mut().for_each(|(result, _)| *result = stand_ins[result.first()].unwrap_or(*result));
    new
}
