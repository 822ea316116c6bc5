//! How large a loop's copies are, and what they gain.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_ir::{AttributeKind, Effects, Function, Module, Op, Type, Value};

use super::counters::Counting;
use super::nest::is_header;

/// How many additions and casts may lie between an access and its object.
const MAX_ADDRESS_DEPTH: usize = 8;
/// The largest private array, in bytes, that could live in registers.
const LARGEST_ARRAY: u64 = 1024;
/// How many arrays of one loop are kept track of.
const MOST_ARRAYS: usize = 16;
/// The address space that a block's threads share, on all targets.
const SHARED_SPACE: u32 = 3;

/// The largest size of a loop that was asked to be unrolled.
pub const HINTED_LIMIT: u64 = 16 * 1024;
/// How many operands may be copied in a function, or for each of its values if that is more.
const FUNCTION_WORK: u64 = 1 << 19;
const WORK_PER_VALUE: u64 = 2;

/// How many more operands a pass may copy.
pub struct Budget(u64);

impl Budget {
    pub fn new(function: &Function) -> Self {
        Self(FUNCTION_WORK.max(WORK_PER_VALUE * function.value_count() as u64))
    }

    pub fn spend(&mut self, work: u64) -> bool {
        self.0.checked_sub(work).inspect(|&left| self.0 = left).is_some()
    }
}

/// About how many machine instructions it takes.
#[inline]
pub fn size(module: &Module, function: &Function, value: Value) -> u64 {
    let count = function.operands(value).len() as u64;
    match function.op(value) {
        op if op.marks_lifetime() => 0,
        Op::Phi(_) | Op::Jump(_) | Op::PtrAdd | Op::Bitcast | Op::Trunc | Op::Freeze => 0,
        Op::PtrToInt | Op::IntToPtr | Op::ExtractValue | Op::InsertValue | Op::Unreachable => 0,
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::FDiv | Op::FRem | Op::Transfer { .. } => 4,
        Op::Call(_) if function.callee(value).is_some_and(|callee| module[callee].is_intrinsic()) => 1,
        Op::Call(_) | Op::Switch(_) => count,
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor if function.ty(value) == Type::I64 => 2,
        _ => 1,
    }
}

pub fn can_copy(module: &Module, function: &Function, value: Value) -> bool {
    let Op::Call(call) = function.op(value) else { return true };
    let declared = function.callee(value).map(|callee| module.function_attributes(callee));
    !declared.into_iter().chain([&module[call.attributes]]).any(|list| list.function.has(AttributeKind::NoDuplicate))
}

/// What one pass of a loop would be if the loop were fully unrolled.
#[derive(Default)]
pub struct Estimate {
    /// Without what folds.
    pub size: u64,
    /// How many operands have to be copied, which bounds the work.
    pub work: u64,
    /// The private arrays that it indexes, and whether all those indices may become constants.
    arrays: SmallVec<[(Value, bool); 4]>,
    /// Loads from a constant table fold.
    pub folds_table: bool,
    /// Addresses in shared memory become constant offsets.
    pub indexes_shared: bool,
}

impl Estimate {
    pub fn frees_array(&self) -> bool {
        self.arrays.iter().any(|array| array.1)
    }

    fn note_array(&mut self, array: Value, is_freed: bool) {
        match self.arrays.iter().position(|known| known.0 == array) {
            Some(index) => self.arrays[index].1 &= is_freed,
            None if self.arrays.len() < MOST_ARRAYS => self.arrays.push((array, is_freed)),
            None => {}
        }
    }
}

/// What a value is in each copy of the loop.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    #[default]
    Other,
    /// It is computed from a constant that changes with the pass, among other things.
    Indexed,
    /// A constant, or an address at a constant distance from a fixed one.
    Constant,
}

pub struct Estimator {
    roles: Vec<Role>,
}

impl Estimator {
    pub fn new(function: &Function) -> Self {
        Self { roles: vec![Role::Other; function.value_count()] }
    }

    /// `None` if the loop cannot be copied.
    pub fn estimate(&mut self, module: &Module, counting: Counting) -> Option<Estimate> {
        let Counting { function, nest, of } = counting;
        let mut estimate = Estimate::default();
        for value in nest.instructions(function, of) {
            can_copy(module, function, value).then_some(())?;
            let mut role = self.role(module, counting, value);
            if let Op::Load(_) | Op::Store(_) = function.op(value) {
                role = self.access(module, counting, value, &mut estimate);
            }
            self.roles[value.index()] = role;
            estimate.work += 1 + function.operands(value).len() as u64;
            estimate.size += if role == Role::Constant { 0 } else { size(module, function, value) };
        }
        nest.instructions(function, of).for_each(|value| self.roles[value.index()] = Role::Other);
        Some(estimate)
    }

    fn role(&self, module: &Module, counting: Counting, value: Value) -> Role {
        let Counting { function, nest, of } = counting;
        if counting.is_header_phi(value) {
            return phi_role(counting, value);
        }
        let operands = function.operands(value);
        if operands.iter().all(|operand| self.roles[operand.index()] == Role::Other) {
            return Role::Other;
        }
        let is_constant = |&operand: &Value| {
            self.roles[operand.index()] == Role::Constant
                || function.const_bits(operand).is_some()
                || function.op(value) == Op::PtrAdd && function.ty(operand).is_pointer() && !nest.defines(of, operand)
        };
        match function.op(value) {
            // An inner loop's counter may become a constant in its turn, but not what a branch chooses.
            Op::Phi(_) if nest.home(value).is_some_and(|block| is_header(&nest.cfg, block)) => Role::Indexed,
            Op::Phi(_) => Role::Other,
            op if !op.is_terminator() && module.effects(function, value) != Effects::empty() => Role::Other,
            _ if operands.iter().all(is_constant) => Role::Constant,
            _ => Role::Indexed,
        }
    }

    /// Notes what an access gains, and gives the role of its result.
    fn access(&self, module: &Module, counting: Counting, access: Value, estimate: &mut Estimate) -> Role {
        let function = counting.function;
        let address = function.operand(access, 0);
        let role = self.roles[address.index()];
        let is_fixed = |value: &Value| !counting.nest.defines(counting.of, *value);
        if is_fixed(&address) || function.op(address) == Op::PtrAdd && function.operands(address).iter().all(is_fixed) {
            return Role::Other;
        }
        let object = object_of(counting, address);
        match function.op(object) {
            Op::Alloca(..) => {
                let bytes = function.const_bits(function.operand(object, 0));
                estimate.note_array(object, role != Role::Other && bytes.is_some_and(|bytes| bytes <= LARGEST_ARRAY));
            }
            Op::Global(id)
                if role == Role::Constant
                    && module[id].variable().is_some_and(|table| table.constant && table.initializer.is_some()) =>
            {
                estimate.folds_table = true;
                return Role::Constant;
            }
            _ => estimate.indexes_shared |= role != Role::Other && function.ty(object) == Type::pointer(SHARED_SPACE),
        }
        Role::Other
    }
}

fn phi_role(counting: Counting, phi: Value) -> Role {
    let function = counting.function;
    let [start, next] = counting.of.inputs(function, phi);
    let steps_by_constant = match *function.operands(next) {
        [left, right] => left == phi && function.const_bits(right).is_some(),
        _ => false,
    };
    match steps_by_constant {
        true if function.const_bits(start).is_some() || function.ty(phi).is_pointer() => Role::Constant,
        true => Role::Indexed,
        false => Role::Other,
    }
}

fn object_of(counting: Counting, address: Value) -> Value {
    let function = counting.function;
    let bases = std::iter::successors(Some(address), |&pointer| match function.op(pointer) {
        Op::PtrAdd | Op::AddrSpaceCast => Some(function.operand(pointer, 0)),
        _ => counting.counter(pointer).map(|counter| counter.start),
    });
    bases.take(MAX_ADDRESS_DEPTH).last().unwrap_or(address)
}
