//! Value numbering: finds an earlier instruction that computes the same as a new one.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use warpwave_ir::{Block, Dominators, Function, Inst, IntPredicate, Intrinsic, Op, Value};

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    value: Value,
    block: Block,
}

#[derive(Default)]
pub(crate) struct Numbering {
    table: HashTable<Entry>,
    /// Without them, only values of the same block are found.
    pub dominators: Option<Dominators>,
}

#[inline]
pub(crate) fn hash(inst: &Inst, operands: &[Value]) -> u32 {
    let mut hasher = FxHasher::default();
    (inst.op, inst.ty).hash(&mut hasher);
    match *operands {
        [left, right] if commutes(inst.op) => (left.min(right), left.max(right)).hash(&mut hasher),
        _ => operands.iter().for_each(|operand| operand.hash(&mut hasher)),
    }
    hasher.finish() as u32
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

/// The table takes its bucket from the low bits and its tag from the high ones.
#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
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
            let known = &function[entry.value];
            entry.hash == hash
                && known.op == inst.op
                && known.ty == inst.ty
                && match (function.operands(entry.value), operands) {
                    (&[a, b], &[c, d]) => (a, b) == (c, d) || (a, b) == (d, c) && commutes(inst.op),
                    (known, _) => known == operands,
                }
        };
        let found = self.table.find_entry(spread(hash), equal).ok()?;
        let Entry { value, block: home, .. } = *found.get();
        if dominates(&self.dominators, home, block) {
            return Some(value);
        }
        found.remove();
        None
    }

    pub fn reserve(&mut self, values: usize) {
        self.table.reserve(values, |entry| spread(entry.hash));
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, value: Value, block: Block) {
        self.table.insert_unique(spread(hash), Entry { hash, value, block }, |entry| spread(entry.hash));
    }

    /// Entries of other blocks are of no use without dominators, and would only slow the table down.
    pub fn leave_block(&mut self) {
        if self.dominators.is_none() && self.table.len() > self.table.capacity() / 4 {
            self.table.clear();
        }
    }
}
