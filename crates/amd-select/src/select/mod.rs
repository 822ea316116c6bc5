//! Selects the machine instructions of a function in legal form.
//!
//! One sweep forwards gives each value its *words*: an operand for each of its dwords, which may be a constant or be
//! shared with another value. A pattern reads past an operand to what made it, and what nothing then uses is removed
//! afterwards.
//!
//! A 16-bit value is the low half of its word, with unspecified bits above it. An `i1` is a mask in scalar registers, with
//! unspecified bits for inactive lanes.

pub(crate) mod asm;
mod banks;
pub(crate) mod calls;
mod control;
mod copies;
mod emit;
pub(crate) mod float;
mod indexed;
pub(crate) mod integer;
pub(crate) mod intrinsic;
pub(crate) mod memory;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use warpwave_amd_mir::{self as mir, Inst, Operand, Target};
use warpwave_ir::{Block, CallConv, Function, GlobalId, Intrinsic, Module, Op, Result, Site, Type, Value};
use warpwave_lower::{KnownBits, KnownBitsCache};

pub use self::control::select;
pub use self::indexed::switch_indexing;
pub(crate) use self::indexed::{READ_LANE, WRITE_LANE};
use crate::convention::Convention;
use crate::{Flow, Unit};

pub(crate) type Words = SmallVec<[Operand; 8]>;

pub(crate) struct Selector<'a> {
    unit: &'a Unit<'a>,
    module: &'a Module,
    target: Target,
    id: GlobalId,
    function: &'a Function,
    flow: &'a Flow,
    banks: banks::Banks,
    known_bits: KnownBitsCache,
    words: Vec<[Operand; 2]>,
    out: mir::Function,
    /// The block being selected, and its instructions so far.
    block: Block,
    insts: Vec<Inst>,
    /// Given to each new instruction.
    site: Site,
    /// The condition that `scc` holds, and whether as its opposite.
    scc: Option<(Value, bool)>,
    /// Whether a move between lanes may fold into its user.
    has_foldable_dpp: bool,
    copies: copies::Copies,
    facts: integer::Facts,
    calls: calls::State,
    floats: float::State,
    memory: memory::State,
}

impl<'a> Selector<'a> {
    fn new(unit: &'a Unit<'a>, id: GlobalId, function: &'a Function, flow: &'a Flow) -> Result<Self> {
        let (module, target) = (unit.module, unit.target_of(id));
        let role = Convention::of(module[id].function().map_or(CallConv::C, |info| info.conv), unit.system)?.role;
        let memory = memory::State::new(unit, id, function, flow);
        Ok(Self {
            unit,
            module,
            target,
            id,
            function,
            flow,
            banks: banks::Banks::new(unit, function, flow, &memory),
            known_bits: KnownBitsCache::default(),
            words: vec![[Operand::None; 2]; function.value_count()],
            out: mir::Function::new(id, target, role),
            block: Function::ENTRY,
            insts: Vec::new(),
            site: Site::default(),
            scc: None,
            has_foldable_dpp: false,
            copies: copies::Copies::default(),
            facts: integer::Facts::with_capacity(function.value_count()),
            calls: calls::State::default(),
            floats: float::State::default(),
            memory,
        })
    }

    /// Any instruction but a phi or a terminator.
    fn instruction(&mut self, value: Value) -> Result<()> {
        self.dispatch(value)?;
        self.function.parts(value).for_each(|part| self.settle(part));
        Ok(())
    }

    fn dispatch(&mut self, value: Value) -> Result<()> {
        let function = self.function;
        let is_float = |value: Value| function.ty(value).element().is_float();
        match function.op(value) {
            // An earlier instruction has done its work too.
            _ if !self.words[value.index()][0].is_none() => Ok(()),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) => self.access(value),
            Op::AddrSpaceCast => self.cast_space(value),
            Op::Alloca(..) if self.is_fixed_alloca(value) => self.fixed_alloca(value),
            Op::Alloca(..) | Op::Intrinsic(Intrinsic::StackSave | Intrinsic::StackRestore) => self.stack(value),
            Op::Intrinsic(Intrinsic::ReturnAddress | Intrinsic::FrameAddress) => self.stack(value),
            Op::Call(_) => match function.op(function.operand(value, 0)) {
                Op::Asm(_) => self.inline_asm(value),
                Op::Global(callee) if self.module[callee].is_intrinsic() => self.target_intrinsic(value),
                _ => self.call(value),
            },
            Op::Intrinsic(intrinsic) if !intrinsic.effects().is_empty() => self.effect_intrinsic(value),
            READ_LANE => self.read_lane(value),
            WRITE_LANE => self.write_lane(value),
            Op::Machine(_) | Op::BuildVector | Op::ExtractElement => self.float(value),
            Op::Select | Op::Bitcast => self.integer(value),
            _ if is_float(value) || function.operands(value).first().is_some_and(|&first| is_float(first)) => {
                self.float(value)
            }
            _ => self.integer(value),
        }
    }

    fn dwords(&self, ty: Type) -> u8 {
        if ty == Type::I1 { self.target.mask_dwords() } else { self.module.types.bits(ty).div_ceil(32) as u8 }
    }

    /// The words of a value; the second is `None` if it has one. Those of a symbol's address are made on demand.
    #[inline]
    fn words(&mut self, value: Value) -> Result<[Operand; 2]> {
        let known = self.words[value.index()];
        if known[0].is_none() { self.leaf_words(value) } else { Ok(known) }
    }

    fn leaf_words(&mut self, value: Value) -> Result<[Operand; 2]> {
        let ty = self.function.ty(value);
        let words = match self.function.op(value) {
            Op::Global(symbol) => return self.symbol_address(symbol),
            Op::Const(bits) if ty == Type::I1 => [Operand::Constant((bits as u32).wrapping_neg()); 2],
            Op::Const(bits) if ty.is_vector() => [Operand::Constant(bits as u32 * 0x1_0001); 2],
            Op::Const(bits) => [bits as u32, (bits >> 32) as u32].map(Operand::Constant),
            _ => [Operand::Undef; 2],
        };
        Ok([words[0], if self.dwords(ty) == 2 { words[1] } else { Operand::None }])
    }

    /// The lowest word of a value.
    #[inline]
    fn word(&mut self, value: Value) -> Result<Operand> {
        Ok(self.words(value)?[0])
    }

    /// The words of several values, in order.
    fn words_of(&mut self, values: &[Value]) -> Result<Words> {
        let mut words = Words::new();
        for &value in values {
            words.extend(self.words(value)?.into_iter().filter(|word| !word.is_none()));
        }
        Ok(words)
    }

    /// A whole value as one operand.
    #[inline]
    fn operand(&mut self, value: Value) -> Result<Operand> {
        let words = self.words(value)?;
        Ok(if words[1].is_none() { words[0] } else { self.join(words) })
    }

    /// Says that a value is in an operand of as many dwords.
    #[inline]
    fn bind(&mut self, value: Value, operand: Operand) {
        let is_wide = self.dwords(self.function.ty(value)) == 2;
        self.bind_words(value, [operand.word(0), if is_wide { operand.word(1) } else { Operand::None }]);
    }

    #[inline]
    fn bind_words(&mut self, value: Value, words: [Operand; 2]) {
        self.words[value.index()] = words;
    }

    /// Whether it is free to fold a value into its user: it has no other, and stands in this block.
    #[inline]
    fn is_foldable(&self, value: Value) -> bool {
        self.flow.users(value).len() == 1 && self.flow.block_of(value) == self.block
    }

    fn known_bits(&mut self, value: Value) -> KnownBits {
        self.known_bits.get(self.module, self.function, value)
    }
}
