//! Value numbering: finds an earlier instruction that computes the same as a new one.

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use warpwave_ir::hashing::{operation_hash, spread};
use warpwave_ir::{Block, Dominators, Function, Inst, IntPredicate, Intrinsic, Op, Value};

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    value: Value,
    block: Block,
}

#[derive(Default)]
pub(crate) struct Numbering {
    /// For each value, the first instruction whose newest operand it is. Most have no second, so a whole function is
    /// numbered with few visits to a table that outgrows the cache.
    first_users: Vec<Option<Entry>>,
    table: HashTable<Entry>,
    /// Without them, only values of the same block are found.
    pub dominators: Option<Dominators>,
}

#[inline]
pub(crate) fn hash(inst: &Inst, operands: &[Value]) -> u32 {
    let pair = |high: Value, low: Value| u64::from(high.as_u32()) << 32 | u64::from(low.as_u32());
    let operands = match *operands {
        [left, right] if commutes(inst.op) => pair(left.min(right), left.max(right)),
        [left, right] => pair(left, right),
        _ => operands.iter().fold(0, |hash: u64, operand| hash.wrapping_mul(0x0100_0193) ^ u64::from(operand.as_u32())),
    };
    operation_hash(inst.op, inst.ty, operands)
}

#[inline]
fn newest(operands: &[Value]) -> usize {
    operands.iter().max().map_or(0, |operand| operand.index())
}

#[inline]
fn commutes(op: Op) -> bool {
    use Intrinsic::{SMax, SMin, SMulHigh, UMax, UMin, UMulHigh};
    op.is_commutative()
        || matches!(op, Op::ICmp(IntPredicate::Eq | IntPredicate::Ne))
        || matches!(op, Op::Intrinsic(SMax | SMin | UMax | UMin | SMulHigh | UMulHigh))
}

#[inline]
pub(crate) fn dominates(tree: &Option<Dominators>, above: Block, below: Block) -> bool {
    above == below || tree.as_ref().is_some_and(|tree| tree.dominates(above, below))
}

impl Numbering {
    /// An equal value that is available in `block`. An equal one that is not available is forgotten.
    #[inline]
    pub fn find(
        &mut self,
        function: &Function,
        block: Block,
        hash: u32,
        inst: &Inst,
        operands: &[Value],
    ) -> Option<Value> {
        let equal = |entry: &Entry| {
            entry.hash == hash
                && function[entry.value].computes(inst.op, inst.ty)
                && match (function.operands(entry.value), operands) {
                    (&[a, b], &[c, d]) => (a, b) == (c, d) || (a, b) == (d, c) && commutes(inst.op),
                    (known, _) => known == operands,
                }
        };
        match self.first_users.get(newest(operands)) {
            Some(None) => return None,
            Some(Some(first)) if equal(first) => {
                return dominates(&self.dominators, first.block, block).then_some(first.value);
            }
            _ => {}
        }
        let found = self.table.find_entry(spread(hash), equal).ok()?;
        let Entry { value, block: home, .. } = *found.get();
        if dominates(&self.dominators, home, block) {
            return Some(value);
        }
        found.remove();
        None
    }

    pub fn span(&mut self, function: &Function, dominators: Dominators) {
        // What is in the table already would be hidden.
        if self.table.is_empty() {
            self.first_users.resize(function.value_count(), None);
        }
        self.table.reserve(function.value_count() / 8, |entry| spread(entry.hash));
        self.dominators = Some(dominators);
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, operands: &[Value], value: Value, block: Block) {
        let entry = Entry { hash, value, block };
        match self.first_users.get_mut(newest(operands)) {
            Some(first) if first.is_none_or(|first| first.hash == hash) => *first = Some(entry),
            _ => _ = self.table.insert_unique(spread(hash), entry, |entry| spread(entry.hash)),
        }
    }

    /// Entries of other blocks are of no use without dominators, and would only slow the table down.
    pub fn leave_block(&mut self) {
        if self.dominators.is_none() && self.table.len() > self.table.capacity() / 4 {
            self.table.clear();
        }
    }
}
