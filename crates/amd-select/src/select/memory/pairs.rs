//! Two accesses to LDS with the same base, in one instruction: at the first of two loads, or the second of two stores.

use warpwave_amd_isa::Instruction;
use warpwave_amd_mir::{Bank, Operand};
use warpwave_ir::{Effects, Function, GlobalId, Op, Result, Value, bail};

use super::address::{Address, lds_terms};
use super::opcodes::{PAIRS, Path};
use super::{Plan, Selector, State, is_plain, moved_bytes, spaces_overlap};
use crate::{Flow, Unit, space};

/// How many accesses wait for a partner at a time.
const WINDOW: usize = 32;

#[derive(Clone, Copy)]
struct Candidate {
    value: Value,
    is_store: bool,
    base: Option<Value>,
    offset: i64,
    bytes: i64,
}

/// How an instruction reaches two offsets.
struct Reach {
    /// What must be added to the base first.
    far: i64,
    is_strided: bool,
    counts: [i64; 2],
}

impl Candidate {
    /// For a plain load or store in LDS.
    fn new(unit: &Unit, id: GlobalId, function: &Function, value: Value) -> Option<Self> {
        let op @ (Op::Load(access) | Op::Store(access)) = function.op(value) else { return None };
        let pointer = function.operand(value, 0);
        (function.ty(pointer).space() == space::LDS && is_plain(function, value, access)).then(|| {
            let ((base, offset), is_store) = (lds_terms(unit, id, function, pointer), matches!(op, Op::Store(_)));
            Self { value, is_store, base, offset, bytes: moved_bytes(unit.module, function, value, access).into() }
        })
    }

    fn may_overlap(&self, other: &Self) -> bool {
        self.base != other.base || (-other.bytes + 1..self.bytes).contains(&(other.offset - self.offset))
    }

    /// What is added to the base is chosen so that other pairs are likely to add the same.
    fn reach(&self, other: &Self) -> Option<Reach> {
        let alike = (self.base, self.bytes, self.is_store) == (other.base, other.bytes, other.is_store);
        if !alike || self.offset == other.offset {
            return None;
        }
        let (offsets, least, stride) = ([self.offset, other.offset], self.offset.min(other.offset), 64 * self.bytes);
        let page = least - least.rem_euclid(256 * self.bytes);
        let ways = [(0, false), (0, true), (least.rem_euclid(stride), true), (page, false)];
        ways.into_iter().find_map(|(far, is_strided)| {
            let unit = if is_strided { stride } else { self.bytes };
            let fits = |offset: &i64| (offset - far) % unit == 0 && (0..256 * unit).contains(&(offset - far));
            offsets.iter().all(fits).then(|| Reach { far, is_strided, counts: offsets.map(|at| (at - far) / unit) })
        })
    }
}

fn is_pairable(function: &Function, access: &Candidate) -> bool {
    let (Op::Load(how) | Op::Store(how)) = function.op(access.value) else { return false };
    matches!(access.bytes, 4 | 8) && how.align.bytes() >= access.bytes as u64
}

/// Whether an instruction that is no plain access to LDS must keep its order with those.
fn is_obstacle(unit: &Unit, function: &Function, value: Value) -> bool {
    match function.op(value) {
        Op::Load(access) | Op::Store(access) if is_plain(function, value, access) => {
            spaces_overlap(function.ty(function.operand(value, 0)).space(), space::LDS)
        }
        _ => unit.module.effects(function, value).intersects(Effects::READ | Effects::WRITE | Effects::OTHER),
    }
}

impl State {
    pub(super) fn plan_pairs(&mut self, unit: &Unit, id: GlobalId, function: &Function, flow: &Flow) {
        let mut waiting: Vec<Candidate> = Vec::new();
        // Each block ends with an obstacle.
        for &value in flow.order().iter().flat_map(|&block| &function.blocks[block]) {
            let Some(access) = Candidate::new(unit, id, function, value) else {
                if !waiting.is_empty() && is_obstacle(unit, function, value) {
                    waiting.clear();
                }
                continue;
            };
            waiting.retain(|earlier| if earlier.is_store { !earlier.may_overlap(&access) } else { !access.is_store });
            if !is_pairable(function, &access) {
                continue;
            }
            if let Some(index) = waiting.iter().position(|earlier| earlier.reach(&access).is_some()) {
                let earlier = waiting.remove(index).value;
                let (leader, other) = if access.is_store { (value, earlier) } else { (earlier, value) };
                (self.plans[leader], self.plans[other]) = (Plan::With(other), Plan::Taken);
            } else {
                waiting.drain(..usize::from(waiting.len() == WINDOW));
                waiting.push(access);
            }
        }
    }
}

impl Selector<'_> {
    pub(super) fn lds_pair(&mut self, values: [Value; 2]) -> Result<()> {
        let mut accesses = values.map(|value| Candidate::new(self.unit, self.id, self.function, value));
        accesses.sort_by_key(|access| access.map(|access| access.offset));
        let [Some(first), Some(second)] = accesses else { bail!("two accesses to LDS cannot be paired") };
        let Some(reach) = first.reach(&second) else { bail!("two accesses to LDS are too far apart") };
        let opcode =
            PAIRS[2 * usize::from(first.is_store) + usize::from(first.bytes == 8)][usize::from(reach.is_strided)];
        let (vector, offset) = (self.lds_base(first.base, reach.far)?, reach.counts[1] << 8 | reach.counts[0]);
        let mut inst = Address { path: Path::Lds, vector, scalar: Operand::None, offset }.instruction(opcode);
        if first.is_store {
            for (place, store) in [(Instruction::DATA, first), (Instruction::DATA2, second)] {
                let words = self.words_of(&self.function.operands(store.value)[1..])?;
                inst.src[place] = self.gather(Bank::Vector, &words);
            }
        }
        let (data, dwords) = (self.emit_inst(inst)[0], first.bytes as u8 / 4);
        self.bind_loaded(first.value, data.slice(0, dwords));
        self.bind_loaded(second.value, data.slice(dwords, dwords));
        Ok(())
    }
}
