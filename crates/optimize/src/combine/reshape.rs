//! Gives phis the types that their values really have: one phi for each member of a struct that was just put together,
//! `i1` for a boolean kept in a byte, and 32 bits for an extended index or float.
//!
//! It converts naively on the edges and after the phis. The sweep that follows folds those conversions away.

use smallvec::{SmallVec, smallvec};
use warpwave_ir::{Block, Function, Inst, Module, Op, Type, Value};

use super::range::Range;

/// A struct with more members stays whole.
const MOST_MEMBERS: u64 = 16;
/// How many entries of phis that feed each other are looked at.
const MOST_ENTRIES: usize = 32;

pub(super) fn reshape_phis(module: &Module, function: &mut Function) -> bool {
    let mut has_changed = false;
    let (mut phis, mut conversions) = (Vec::new(), Vec::new());
    for block in function.blocks.keys() {
        let count = function.phis(block).len();
        for index in 0..count {
            let phi = function.blocks[block][index];
            let mut reshaper = Reshaper { function, phi, phis: &mut phis, conversions: &mut conversions };
            if reshaper.split(module).or_else(|| reshaper.narrow()).is_none() {
                phis.push(phi);
            }
        }
        if !conversions.is_empty() {
            function.blocks[block].splice(..count, phis.drain(..).chain(conversions.drain(..)));
            has_changed = true;
        }
        phis.clear();
    }
    has_changed
}

struct Reshaper<'a> {
    function: &'a mut Function,
    phi: Value,
    /// The block's new phis, and the instructions that follow them.
    phis: &'a mut Vec<Value>,
    conversions: &'a mut Vec<Value>,
}

impl Reshaper<'_> {
    fn split(&mut self, module: &Module) -> Option<()> {
        let old = self.function[self.phi];
        let count = old.ty.is_compound().then(|| module.types.member_count(old.ty))??;
        let is_built = |&input: &Value| self.function.op(input) == Op::InsertValue;
        ((1..=MOST_MEMBERS).contains(&count) && self.function.operands(self.phi).iter().any(is_built)).then_some(())?;
        let types = (0..count).map(|index| Some(module.types.member(old.ty, index)?.0));
        let mut whole = self.function.leaf(Op::Poison, old.ty);
        for (number, ty) in (0..).zip(types.collect::<Option<Vec<Type>>>()?) {
            let index = self.function.leaf(Op::Const(number), Type::I32);
            let operands = [whole, self.phi_of(Op::ExtractValue, ty, Some(index)), index];
            let insert = self.inst(Op::InsertValue, old.ty);
            if number + 1 == count {
                whole = self.phi;
                self.function.redefine(whole, insert, &operands);
            } else {
                whole = self.function.create(insert, &operands);
            }
            self.conversions.push(whole);
        }
        Some(())
    }

    fn narrow(&mut self) -> Option<()> {
        let wide = self.function.ty(self.phi);
        let (extension, narrow) = match wide {
            Type::I8 if self.is_extended(Op::ZExt, Type::I1) => (Op::ZExt, Type::I1),
            Type::I64 => ([Op::ZExt, Op::SExt].into_iter().find(|&op| self.is_extended(op, Type::I32))?, Type::I32),
            Type::F64 if self.is_extended(Op::FpExt, Type::F32) => (Op::FpExt, Type::F32),
            _ => return None,
        };
        let phi = self.phi_of(if wide.is_float() { Op::FpTrunc } else { Op::Trunc }, narrow, None);
        self.function.redefine(self.phi, self.inst(extension, wide), &[phi]);
        self.conversions.push(self.phi);
        Some(())
    }

    /// Whether all that reaches the phi is a small constant or such an extension.
    fn is_extended(&self, extension: Op, narrow: Type) -> bool {
        let function = &*self.function;
        let fits = |number: i64| match extension {
            Op::ZExt => number >> narrow.width() == 0,
            Op::FpExt => {
                let wide = f64::from_bits(number as u64);
                f64::from(wide as f32) == wide && !(wide as f32).is_subnormal()
            }
            _ => Range::full(narrow.width()).contains(Range::only(number)),
        };
        let is_narrow = |source: Type| source == narrow || source.is_int() && source.width() < narrow.width();
        let mut web: SmallVec<[Value; 8]> = smallvec![self.phi];
        // A float's conversion is dearer than its wide constants.
        let (mut next, mut entries, mut pays) = (0, 0, narrow.is_int());
        while let Some(&member) = web.get(next) {
            (next, entries) = (next + 1, entries + function.operands(member).len());
            for &input in function.operands(member) {
                match function.op(input) {
                    _ if entries > MOST_ENTRIES => return false,
                    Op::Phi(_) if web.contains(&input) => {}
                    Op::Phi(_) => web.push(input),
                    Op::Poison => {}
                    Op::Undef if !narrow.is_float() => {}
                    Op::Const(_) if function.const_signed(input).is_some_and(fits) => {}
                    op if op == extension && is_narrow(function.ty(function.operand(input, 0))) => pays = true,
                    _ => return false,
                }
            }
        }
        pays
    }

    /// A new phi of `op` of each input, which is computed at the end of its predecessor.
    fn phi_of(&mut self, op: Op, ty: Type, index: Option<Value>) -> Value {
        let mut incoming: SmallVec<[(Block, Value); 4]> = self.function.incoming(self.phi).collect();
        for (from, input) in &mut incoming {
            let operands: SmallVec<[Value; 2]> = std::iter::once(*input).chain(index).collect();
            *input = self.function.create(self.inst(op, ty), &operands);
            let values = &mut self.function.blocks[*from];
            values.insert(values.len() - 1, *input);
        }
        let phi = self.function.create(self.inst(Op::Undef, ty), &[]);
        self.function.set_incoming(phi, &incoming);
        self.phis.push(phi);
        phi
    }

    fn inst(&self, op: Op, ty: Type) -> Inst {
        let mut inst = Inst::new(op, ty);
        inst.site = self.function[self.phi].site;
        inst
    }
}
