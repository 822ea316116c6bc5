//! Which registers the values may have, and which are set aside for spills and long jumps.

use warpwave_amd_isa::{Features, Register};
use warpwave_amd_mir::{Bank, Function};
use warpwave_ir::{Align, Result, bail};

use crate::moves::{Home, Window};
use crate::occupancy::Places;
use crate::program::{BANKS, ByBank, Program, Purpose};
use crate::spill::Spills;
use crate::stack::Stack;

/// Accumulation registers start at a multiple of this among the vector ones.
const ACCUMULATOR_ALIGNMENT: u32 = 4;

/// Work-groups of any size can have so many. A smaller budget is a wish, and may hold no register that calls preserve.
const LEAST_VGPRS: u32 = 64;

/// How many SGPRs at a time are added to a budget that cannot be met.
const STRETCH: usize = 4;

/// So many steps may, with their waits, come to more code than a jump can span.
const LONG_CODE_STEPS: usize = (128 << 10) / 24;

/// Registers that no value may have. The highest are held back, and the lowest that are still free are taken in the end.
#[derive(Clone, Copy, Default)]
struct Reservation {
    candidates: Places,
    held: Places,
}

#[derive(Clone, Default)]
pub struct Files {
    budget: u32,
    /// Within the budget, and not reserved.
    usable: ByBank<Places>,
    /// Not reserved, not pinned, and never overwritten by a call or by assembly.
    untouched: ByBank<Places>,
    pinned: ByBank<Places>,
    far_jump: Reservation,
    spare: Reservation,
    lanes: Reservation,
    /// Whether those leave the whole budget to the values.
    pub lanes_yield: bool,
    /// What moves to and from separate accumulation registers go through.
    bridge: Reservation,
    are_separate: bool,
    /// For the descriptor of the stack's buffer.
    buffer: Places,
    /// Holds `exec` while scalars go to and from the stack.
    saved_exec: Places,
    pub used: ByBank<Places>,
}

/// Where the slots are.
pub struct Homes {
    lanes: Vec<Register>,
    wave_lanes: u32,
    accumulators: Vec<Register>,
    offsets: ByBank<u64>,
    pub stack: Stack,
    pub bridge: Option<Register>,
    pub window: Option<Window>,
}

fn register(file: Bank) -> impl Fn(u8) -> Register {
    move |first| Register { file, first, dwords: 1 }
}

/// The first registers of the aligned pairs.
fn pairs(free: Places) -> Places {
    free & (free >> 1) & Places::aligned(0, 2)
}

/// So many registers from the last of `starts` on.
fn highest(starts: Places, dwords: u8) -> Places {
    starts.numbers().next_back().into_iter().flat_map(|first| first..=first + (dwords - 1)).collect()
}

impl Files {
    pub fn new(function: &Function, program: &Program) -> Self {
        let (budget, are_separate) = (function.budget.vgprs, function.target.has_separate_agprs());
        let mut files = Self { budget, are_separate, ..Self::default() };
        for value in program.values.values() {
            if let Purpose::Pinned(number) = value.purpose {
                files.pinned[value.bank] |= Places::one(number);
            }
        }
        let accumulators = if function.target.has(Features::AGPRS) { files.budget } else { 0 };
        for (bank, count) in BANKS.into_iter().zip([function.budget.sgprs, accumulators, files.budget]) {
            files.usable[bank] = Places::below(count) & !Places::of(&function.reserved, bank);
            // A return "overwrites" what the caller expects, after the last use of any slot.
            let clobbers = program.clobbers.iter().filter(|&set| *set != function.preserved);
            let touched = clobbers.fold(files.pinned[bank], |touched, set| touched | Places::of(set, bank));
            files.untouched[bank] = !(touched | Places::of(&function.reserved, bank));
        }
        if program.steps.len() > LONG_CODE_STEPS || !function.assemblies.is_empty() {
            files.reserve_far_jump(function);
        }
        if are_separate && program.values.values().any(|value| value.bank == Bank::Accumulator) {
            let kept = files.pinned[Bank::Vector] | Places::of(&function.preserved, Bank::Vector);
            let candidates = files.available(Bank::Vector) & !kept;
            files.bridge = Reservation { candidates, held: highest(candidates, 1) };
        }
        files
    }

    /// The scalar registers that can be overwritten at any time, if no value has them.
    fn scratch_scalars(&self, function: &Function) -> Places {
        self.available(Bank::Scalar) & !(self.pinned[Bank::Scalar] | Places::of(&function.preserved, Bank::Scalar))
    }

    /// A scalar budget is only a wish, since work-groups of any size can have all. Tells whether there were more.
    pub fn stretch_scalars(&mut self, function: &Function) -> bool {
        let beyond = Places::below(function.target.sgprs_for(1)) & !Places::below(self.usable[Bank::Scalar].top());
        let more: Places = (beyond & !Places::of(&function.reserved, Bank::Scalar)).numbers().take(STRETCH).collect();
        self.usable[Bank::Scalar] |= more;
        more.count() > 0
    }

    /// The first registers of the places that `find` sees, within the budget if there are any.
    fn seek(&mut self, function: &Function, purpose: &str, find: impl Fn(&Self) -> Places) -> Result<Places> {
        while find(self).count() == 0 {
            if !self.stretch_scalars(function) {
                bail!("no SGPRs are left for {purpose}");
            }
        }
        Ok(find(self))
    }

    /// Finding no pair is no error yet, since the code may need no such jump.
    fn reserve_far_jump(&mut self, function: &Function) {
        if self.far_jump.held.count() == 0 {
            let find = |files: &Self| pairs(files.scratch_scalars(function));
            let candidates = self.seek(function, "a long jump", find).unwrap_or_default();
            self.far_jump = Reservation { candidates, held: highest(candidates, 2) };
        }
    }

    /// Finds a place for the descriptor of the stack's buffer, if it needs one.
    pub fn reserve_buffer(&mut self, function: &Function) -> Result<()> {
        if function.target.has_stack_buffer() && function.frame.buffer.is_none() && self.buffer.count() == 0 {
            let inputs = function.frame.scratch_inputs.iter().flat_map(|inputs| inputs.registers());
            let inputs: Places = inputs.flat_map(|register| register.range().map(|number| number as u8)).collect();
            let quads = self.seek(function, "the descriptor of the stack", |files| {
                let pairs = pairs(files.untouched[Bank::Scalar] & files.available(Bank::Scalar) & !inputs);
                pairs & (pairs >> 2) & Places::aligned(0, 4)
            })?;
            self.buffer = quads.lowest().into_iter().flat_map(|first| first..first + 4).collect();
        }
        Ok(())
    }

    /// How many dwords of each lane's stack the scalars take that got no register's lanes, with one for the [`Window`].
    fn scalar_dwords(&self, function: &Function, spills: &ByBank<Spills>) -> u32 {
        let pages = spills[Bank::Scalar].slots.div_ceil(function.target.isa.wave.lanes()) - self.lanes.held.count();
        pages + u32::from(pages > 0)
    }

    /// Sets aside the scalar registers that the spill code needs. Tells whether any is new.
    pub fn reserve_scalars(&mut self, function: &Function, program: &Program, spills: &ByBank<Spills>) -> Result<bool> {
        let (before, scalar_dwords) = (self.held_scalars(), self.scalar_dwords(function, spills));
        let bytes = 4 * u64::from(scalar_dwords + spills[Bank::Vector].slots + spills[Bank::Accumulator].slots);
        let end = function.frame.bytes.saturating_add(bytes);
        if bytes > 0 && !Stack::is_near(&function.target, end) && self.spare.held.count() == 0 {
            let candidates = self.seek(function, "addresses on the stack", |files| files.scratch_scalars(function))?;
            self.spare = Reservation { candidates, held: highest(candidates, 1) };
        }
        if bytes > 0 {
            self.reserve_buffer(function)?;
        }
        if program.steps.len() > LONG_CODE_STEPS || scalar_dwords > 0 {
            self.reserve_far_jump(function);
        }
        if scalar_dwords > 0 && self.saved_exec.count() == 0 {
            let free = |files: &Self| pairs(files.available(Bank::Scalar) & !files.pinned[Bank::Scalar]);
            self.saved_exec = highest(self.seek(function, "spills to the stack", free)?, 2);
        }
        Ok(self.held_scalars() != before)
    }

    fn held_scalars(&self) -> Places {
        self.far_jump.held | self.spare.held | self.buffer | self.saved_exec
    }

    /// Sets aside vector registers whose lanes hold so many scalars, or as many as there are.
    pub fn reserve_lanes(&mut self, function: &Function, slots: u32) {
        let count = slots.div_ceil(function.target.isa.wave.lanes());
        self.lanes = Reservation::default();
        if count > 0 {
            let (untouched, within) = (self.untouched[Bank::Vector], self.available(Bank::Vector));
            let mut candidates = untouched & within;
            if candidates.count() < count || self.lanes_yield {
                candidates |= untouched & Places::below(LEAST_VGPRS);
            }
            let offered = if self.lanes_yield { candidates & !within } else { candidates };
            self.lanes = Reservation { candidates, held: offered.numbers().rev().take(count as usize).collect() };
        }
    }

    /// How many accumulation registers there can be at no cost in vector ones.
    pub fn extra_accumulators(&self) -> u32 {
        self.budget.saturating_sub(Places::COUNT)
    }

    /// How many vector values can be spilled to accumulation registers.
    pub fn quick_slots(&self) -> u32 {
        let room = if self.are_separate { self.budget } else { self.extra_accumulators() };
        (self.untouched[Bank::Accumulator]
            & self.usable[Bank::Accumulator]
            & Places::below(room)
            & !self.used[Bank::Accumulator])
            .count()
    }

    /// For vector registers, that depends on the accumulation registers in use.
    pub fn available(&self, bank: Bank) -> Places {
        let allowed = match bank {
            Bank::Scalar => !self.held_scalars(),
            Bank::Accumulator if self.are_separate => Places::below(self.budget),
            Bank::Vector if self.are_separate => !(self.lanes.held | self.bridge.held),
            Bank::Accumulator => Places::below((self.budget / 2).max(self.extra_accumulators())),
            Bank::Vector => {
                let accumulators = self.used[Bank::Accumulator].top();
                let alignment = if accumulators > 0 { ACCUMULATOR_ALIGNMENT } else { 1 };
                Places::below(self.budget.saturating_sub(accumulators) / alignment * alignment) & !self.lanes.held
            }
        };
        self.usable[bank] & allowed
    }

    /// Takes the registers that were set aside, and the memory for the slots.
    pub fn settle(mut self, function: &mut Function, spills: &ByBank<Spills>) -> Homes {
        self.used[Bank::Scalar] |= self.buffer | self.saved_exec;
        let buffer = self.buffer.lowest().map(|first| Register { file: Bank::Scalar, first, dwords: 4 });
        function.frame.buffer = function.frame.buffer.or(buffer);
        let taken = self.used[Bank::Scalar] | self.spare.held;
        let pair = (self.far_jump.candidates & !(taken | taken >> 1)).lowest();
        function.far_jump_pair = pair.map(|first| Register { file: Bank::Scalar, first, dwords: 2 });
        let taken = self.used[Bank::Scalar] | pair.into_iter().flat_map(|first| first..first + 2).collect();
        let spare = register(Bank::Scalar)((self.spare.candidates & !taken).lowest().unwrap_or_default());

        let free = self.lanes.candidates & !self.used[Bank::Vector];
        let lanes: Vec<_> = free.numbers().take(self.lanes.held.count() as usize).map(register(Bank::Vector)).collect();
        for &lane in &lanes {
            function.frame.lane_spills.insert(lane);
            self.used[Bank::Vector] |= Places::one(lane.first);
        }
        let room = self.budget.saturating_sub(self.used[Bank::Vector].top().next_multiple_of(ACCUMULATOR_ALIGNMENT));
        let room = if self.are_separate { self.budget } else { room };
        let bridge = (self.bridge.candidates & !self.used[Bank::Vector]).lowest().map(register(Bank::Vector));
        let free = self.untouched[Bank::Accumulator] & self.usable[Bank::Accumulator] & Places::below(room);
        let free = free & !self.used[Bank::Accumulator];
        let slots = spills[Bank::Vector].slots;
        let accumulators: Vec<_> = free.numbers().take(slots as usize).map(register(Bank::Accumulator)).collect();

        let mut offsets = ByBank::default();
        let scalar_dwords = self.scalar_dwords(function, spills);
        let in_memory = [
            (Bank::Scalar, scalar_dwords),
            (Bank::Vector, slots - accumulators.len() as u32),
            (Bank::Accumulator, spills[Bank::Accumulator].slots),
        ];
        for (bank, slots) in in_memory.into_iter().filter(|entry| entry.1 > 0) {
            offsets[bank] = function.frame.allocate(4 * u64::from(slots), Align::natural(4));
        }
        function.frame.spilled_sgprs = spills[Bank::Scalar].values;
        function.frame.spilled_vgprs = spills[Bank::Vector].values + spills[Bank::Accumulator].values;
        let stack = Stack { target: function.target, base: function.frame.base, spare };
        let window = self.saved_exec.lowest().filter(|_| scalar_dwords > 0).map(|first| Window {
            saved_exec: Register { file: Bank::Scalar, first, dwords: function.target.mask_dwords() },
            parking: offsets[Bank::Scalar] + 4 * u64::from(scalar_dwords - 1),
        });
        Homes { lanes, wave_lanes: function.target.isa.wave.lanes(), accumulators, offsets, stack, bridge, window }
    }
}

impl Homes {
    pub fn of(&self, bank: Bank, slot: u32) -> Home {
        let offset = |index: u32| self.offsets[bank] + 4 * u64::from(index);
        let (page, lane) = (slot / self.wave_lanes, slot % self.wave_lanes);
        match bank {
            Bank::Scalar => match page.checked_sub(self.lanes.len() as u32) {
                Some(index) => Home::MemoryLane(offset(index), lane),
                None => Home::Lane(self.lanes[page as usize], lane),
            },
            Bank::Accumulator => Home::Memory(offset(slot)),
            Bank::Vector => match slot.checked_sub(self.accumulators.len() as u32) {
                Some(index) => Home::Memory(offset(index)),
                None => Home::Register(self.accumulators[slot as usize]),
            },
        }
    }
}
