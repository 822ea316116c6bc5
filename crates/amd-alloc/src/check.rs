//! Proves an allocation right, by following which values each place holds. Debug builds run it on every function.
//!
//! It trusts nothing of the allocator but that the original instructions keep their order, and that the others have
//! [`Traits::MOVE`]. What scalar places hold flows along wave edges, and what vector places hold along lane edges.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use warpwave_amd_isa::{Instruction, Kind, Opcode, Register, Special};
use warpwave_amd_mir::{Bank, BlockId, Function, Inst, Op, Operand, Reg, Traits};
use warpwave_ir::{Error, Result};

use crate::stack::Stack;

/// A dword, known by where it comes from. Copies share their source's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Name {
    Undefined,
    Result(Reg),
    Constant(u32),
    Special(Special),
    /// One dword of what an instruction without register operands gives, wherever it stands.
    Recipe(u32, u8),
    /// What a register that is not allocated held in a block.
    Snapshot(BlockId, u8),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Register(Bank, u8),
    /// One lane of a vector register.
    Lane(u8, u32),
    Stack(u32),
    StackLane(u32, u32),
}

impl Place {
    fn graph(self) -> Bank {
        let is_scalar = matches!(self, Self::Register(Bank::Scalar, _) | Self::Lane(..) | Self::StackLane(..));
        if is_scalar { Bank::Scalar } else { Bank::Vector }
    }

    /// The parts that can each hold a scalar.
    fn lanes(self) -> impl Iterator<Item = Self> {
        (0..64).map_while(move |lane| match self {
            Self::Register(Bank::Vector, number) => Some(Self::Lane(number, lane)),
            Self::Stack(offset) => Some(Self::StackLane(offset, lane)),
            _ => None,
        })
    }
}

type Names = SmallVec<[Name; 2]>;

#[derive(Clone, Default, PartialEq)]
struct State {
    places: FxHashMap<Place, Names>,
    /// The phis that have had only undefined sources.
    undefined: FxHashSet<Name>,
}

impl State {
    fn held(&self, place: Place) -> Names {
        self.places.get(&place).cloned().unwrap_or_default()
    }

    fn is_undefined(&self, name: Name) -> bool {
        name == Name::Undefined || self.undefined.contains(&name)
    }

    fn holds(&self, place: Place, name: Name) -> bool {
        self.is_undefined(name) || self.places.get(&place).is_some_and(|names| names.contains(&name))
    }

    /// A place can have lanes in use only while it holds nothing as a whole.
    fn set(&mut self, place: Place, names: Names) {
        if self.places.insert(place, names).is_none_or(|old| old.is_empty()) {
            place.lanes().for_each(|lane| _ = self.places.remove(&lane));
        }
    }

    /// For a move that all lanes make, which takes the scalars in them along.
    fn move_whole(&mut self, to: Place, from: Place) {
        self.set(to, self.held(from));
        for (to, from) in to.lanes().zip(from.lanes()) {
            if let Some(names) = self.places.get(&from) {
                self.places.insert(to, names.clone());
            }
        }
    }
}

/// What the added code of a block has prepared for its accesses to the stack.
#[derive(Default)]
struct Access {
    /// The last constant that went into a scalar register, which is where a spill finds an offset too large for it.
    far_offset: u32,
    is_whole_wave: bool,
}

fn places(register: Register) -> impl Iterator<Item = Place> {
    register.range().map(move |number| Place::Register(register.file, number as u8))
}

struct Checker<'a> {
    before: &'a Function,
    after: &'a Function,
    names: Vec<Name>,
    recipes: FxHashMap<String, u32>,
    exits: SecondaryMap<BlockId, Option<State>>,
}

pub fn check(before: &Function, after: &Function) -> Result<()> {
    let names = before.regs().map(Name::Result).collect();
    let mut checker = Checker { before, after, names, recipes: FxHashMap::default(), exits: SecondaryMap::new() };
    checker.name_values();
    let mut verdicts = vec![Ok(()); before.blocks.len()];
    let mut pending: BTreeSet<BlockId> = before.blocks.keys().collect();
    while let Some(block) = pending.pop_first() {
        let mut state = checker.entry_state(block);
        verdicts[block.index()] = checker.run(block, &mut state);
        if checker.exits[block].as_ref() != Some(&state) {
            pending.extend([Bank::Scalar, Bank::Vector].iter().flat_map(|&bank| before.blocks[block].successors(bank)));
            checker.exits[block] = Some(state);
        }
    }
    let verdict: std::result::Result<(), String> = verdicts.into_iter().collect();
    verdict.map_err(|fault| Error::new(format!("internal error: wrong allocation: {fault}")))
}

fn is_move(inst: &Inst) -> bool {
    use Opcode as O;
    let moves = [O::s_mov_b32, O::s_mov_b64, O::v_mov_b32, O::v_mov_b64];
    let accumulator_moves = [O::v_accvgpr_read_b32, O::v_accvgpr_write_b32, O::v_accvgpr_mov_b32];
    let is_plain = inst.encoding.dpp().is_none() && inst.tied.is_none() && inst.modifiers == Default::default();
    inst.op == Op::Copy
        || is_plain && inst.opcode().is_some_and(|op| moves.contains(&op) || accumulator_moves.contains(&op))
}

fn is_allocated(before: &Function, operand: Operand) -> bool {
    operand.fixed().is_some_and(|register| {
        (register.file != Bank::Scalar || register.first < Register::TTMP) && !before.reserved.overlaps(register)
    })
}

/// Whether the allocator may leave out an original instruction, and repeat it elsewhere.
fn is_repeatable(inst: &Inst) -> bool {
    let mut probe = inst.clone();
    probe.dst = probe.dst.map(|result| if result.is_none() { result } else { Operand::Null });
    let reads_state = inst.implicit().contains(warpwave_amd_isa::Implicit::READS_SCC) || !inst.memories.is_empty();
    !probe.has_effects()
        && !reads_state
        && inst.dst[0].dwords() > 0
        && (inst.dst[1].is_none() || inst.dst[1] == Operand::Null)
        && inst.operands().all(|operand| operand.regs().is_none())
}

impl Checker<'_> {
    fn name_values(&mut self) {
        for (id, block) in &self.before.blocks {
            for inst in &block.insts {
                for (index, reg) in (0..).zip(inst.dst[0].regs().into_iter().flat_map(|regs| regs.iter())) {
                    if is_move(inst) {
                        self.names[reg.index()] = self.name(id, inst.src[0].word(index));
                    } else if is_repeatable(inst) {
                        self.names[reg.index()] = Name::Recipe(self.recipe(inst), index);
                    }
                }
            }
        }
    }

    fn recipe(&mut self, inst: &Inst) -> u32 {
        let next = self.recipes.len() as u32;
        *self.recipes.entry(format!("{:?}", (inst.op, inst.src, inst.modifiers))).or_insert(next)
    }

    /// For one word of an operand as it was before allocation.
    fn name(&self, block: BlockId, word: Operand) -> Name {
        match word {
            Operand::Virtual(regs) => self.names[regs.first().index()],
            Operand::Constant(bits) => Name::Constant(bits),
            Operand::Special(source) => Name::Special(source),
            Operand::Fixed(register) if register.first >= Register::VCC => Name::Snapshot(block, register.first),
            Operand::Fixed(register) => Name::Snapshot(Function::ENTRY, register.first),
            _ => Name::Undefined,
        }
    }

    /// A place holds a value if it does on every edge, and a phi if on each edge it holds that edge's source.
    fn entry_state(&self, id: BlockId) -> State {
        let (block, mut state) = (&self.before.blocks[id], State::default());
        for graph in [Bank::Scalar, Bank::Vector] {
            let predecessors = block.predecessors(graph).iter().enumerate();
            let edges: Vec<_> =
                predecessors.filter_map(|(i, &from)| Some((i, from, self.exits[from].as_ref()?))).collect();
            let Some((_, _, first)) = edges.first() else { continue };
            for (&place, names) in first.places.iter().filter(|entry| entry.0.graph() == graph) {
                let everywhere = |&name: &Name| edges.iter().all(|edge| edge.2.holds(place, name));
                state.places.insert(place, names.iter().copied().filter(everywhere).collect());
            }
            // A vector copy shares a scalar phi's name, so either graph brings these. Back edges may be out of date.
            state.undefined.extend(edges.iter().filter(|edge| edge.1 < id).flat_map(|edge| &edge.2.undefined));
            for phi in block.phis.iter().filter(|phi| self.before.is_vector(phi.dst.into()) == (graph == Bank::Vector))
            {
                for (word, reg) in (0..).zip(phi.dst.iter()) {
                    let source =
                        |&(index, from, _): &(usize, BlockId, &State)| self.name(from, phi.sources[index].word(word));
                    let Some(defined) = edges.iter().find(|edge| !edge.2.is_undefined(source(edge))) else {
                        state.undefined.insert(Name::Result(reg));
                        continue;
                    };
                    for &place in defined.2.places.keys().filter(|place| place.graph() == graph) {
                        if edges.iter().all(|edge| edge.2.holds(place, source(edge))) {
                            state.places.entry(place).or_default().push(Name::Result(reg));
                        }
                    }
                }
            }
        }
        state.places.retain(|_, names| !names.is_empty());
        state
    }

    /// Goes on past a fault, which may only be that the states are not final yet.
    fn run(&mut self, id: BlockId, state: &mut State) -> std::result::Result<(), String> {
        let (before, after, mut verdict) = (self.before, self.after, Ok(()));
        let is_followed = |inst: &Inst| inst.traits.contains(Traits::MOVE) || is_move(inst) || is_repeatable(inst);
        let mut originals = before.blocks[id].insts.iter().filter(|inst| !is_followed(inst));
        let (mut access, is_allocated) = (Access::default(), |operand| is_allocated(before, operand));
        for inst in &after.blocks[id].insts {
            let original = match originals.clone().next() {
                _ if inst.traits.contains(Traits::MOVE) || is_move(inst) => None,
                // Allocation has hidden whether an operand was tied, and whether the others were virtual.
                Some(next)
                    if next.tied.regs().is_some()
                        && (next.op, next.encoding, next.modifiers) == (inst.op, inst.encoding, inst.modifiers) =>
                {
                    originals.next()
                }
                Some(next) if next.op == inst.op && (!is_repeatable(inst) || inst.operands().any(is_allocated)) => {
                    originals.next()
                }
                _ => None,
            };
            match original {
                Some(original) => {
                    let fault = self.execute(id, original, inst, state).err();
                    let describe = |word| {
                        let (old, new) = (before.display_inst(original), after.display_inst(inst));
                        format!("in {id}, `{new}` does not read {word} of `{old}`")
                    };
                    verdict = verdict.and(fault.map(describe).map_or(Ok(()), Err));
                }
                None => self.follow(id, inst, state, &mut access),
            }
        }
        let lost = originals.next().map(|lost| format!("in {id}, `{}` is gone", before.display_inst(lost)));
        verdict.and(lost.map_or(Ok(()), Err))
    }

    /// Gives the first virtual register that an original instruction does not find in its place.
    fn execute(&self, id: BlockId, old: &Inst, new: &Inst, state: &mut State) -> std::result::Result<(), Reg> {
        let words = |(old, new): (Operand, Operand)| {
            old.regs().into_iter().flat_map(|regs| regs.iter()).zip(new.fixed().into_iter().flat_map(places))
        };
        let mut tied = new.clone();
        tied.tied = new.dst[0];
        let is_right = |&(reg, place): &(Reg, Place)| {
            let is_pinned_elsewhere =
                self.before.pin(reg).is_some_and(|pin| place != Place::Register(self.before.bank(reg), pin));
            !is_pinned_elsewhere && state.holds(place, self.name(id, reg.into()))
        };
        let fault = old.operands().zip(tied.operands()).flat_map(words).find(|word| !is_right(word));
        if let Some(extra) = &old.extra {
            state.places.retain(|&place, _| match place {
                Place::Register(bank, number) => !extra.clobbers.contains(bank, number.into()),
                Place::Lane(number, _) => !extra.clobbers.contains(Bank::Vector, number.into()),
                Place::Stack(_) | Place::StackLane(..) => true,
            });
        }
        for (reg, place) in old.results().zip(new.results()).flat_map(words) {
            state.set(place, smallvec![self.names[reg.index()]]);
        }
        fault.map_or(Ok(()), |(reg, _)| Err(reg))
    }

    /// For a copy, a spill, a reload or a recipe.
    fn follow(&mut self, id: BlockId, inst: &Inst, state: &mut State, access: &mut Access) {
        let held = |state: &State, word: Operand| {
            let mut names =
                word.fixed().into_iter().flat_map(places).flat_map(|place| state.held(place)).collect::<Names>();
            // Assembly may name a tuple of which only a part is reserved.
            let is_foreign = !is_allocated(self.before, word) || names.is_empty() && !self.after.is_vector(word);
            names.extend(is_foreign.then(|| self.name(id, word)));
            names
        };
        let number = |operand: Operand| operand.fixed().map_or(0, |register| register.first);
        let lane = |register| Place::Lane(number(register), inst.src[1].constant().unwrap_or(u32::MAX));
        let target = &self.after.target;
        let is_far =
            inst.src[Stack::base_place(target)].fixed().is_some_and(|base| Some(base) != self.after.frame.base);
        let start = inst.modifiers.offset as u32 + if is_far { access.far_offset >> target.stack_shift() } else { 0 };
        let (slot, dwords) = (|word: u8| Place::Stack(start + 4 * u32::from(word)), 0..inst.dst[0].dwords());
        let is_added = inst.traits.contains(Traits::MOVE);
        if let Some(Opcode::s_mov_b32 | Opcode::s_addc_u32) = inst.opcode() {
            access.far_offset = inst.src.iter().find_map(|source| source.constant()).unwrap_or(access.far_offset);
        }
        if is_added && inst.dst[0] == target.exec() {
            access.is_whole_wave = inst.src[0] == Operand::ONES;
        }
        let is_whole_wave = access.is_whole_wave && is_added && !inst.memories.is_empty();
        let results: Vec<Names> = match (inst.opcode(), inst.row().map(|row| row.kind)) {
            _ if is_move(inst) => dwords.map(|word| held(state, inst.src[0].word(word))).collect(),
            (Some(Opcode::v_writelane_b32), _) => {
                state.places.remove(&Place::Register(Bank::Vector, number(inst.dst[0])));
                state.places.insert(lane(inst.dst[0]), held(state, inst.src[0]));
                return;
            }
            (Some(Opcode::v_readlane_b32), _) => vec![state.held(lane(inst.src[0]))],
            (_, Some(Kind::Store(_))) if is_whole_wave => {
                let data = inst.src[Instruction::DATA].fixed().into_iter().flat_map(places);
                return data.zip(0..).for_each(|(from, word)| state.move_whole(slot(word), from));
            }
            (_, Some(Kind::Load(_))) if is_whole_wave => {
                let data = inst.dst[0].fixed().into_iter().flat_map(places);
                return data.zip(0..).for_each(|(to, word)| state.move_whole(to, slot(word)));
            }
            (_, Some(Kind::Store(_))) => {
                let data = inst.src[Instruction::DATA];
                return (0..data.dwords()).for_each(|word| state.set(slot(word), held(state, data.word(word))));
            }
            (_, Some(Kind::Load(_))) if is_added && !inst.memories.is_empty() => {
                dwords.map(|word| state.held(slot(word))).collect()
            }
            _ => dwords.map(|word| smallvec![Name::Recipe(self.recipe(inst), word)]).collect(),
        };
        for (place, names) in inst.dst[0].fixed().into_iter().flat_map(places).zip(results) {
            state.set(place, names);
        }
    }
}
