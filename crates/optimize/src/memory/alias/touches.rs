//! What each kind of instruction does to memory.
//!
//! Whatever may synchronise with other threads reads and writes all memory that they can see, `noalias` or not:
//! barriers, fences, atomic and volatile accesses, and calls that do not say otherwise.

use warpwave_ir::{
    Attribute, AttributeKind, AttributeSet, Call, Effects, Flags, Function, Intrinsic, Module, Op, Value,
};

use super::classes::argument_has;
use super::{Aliases, Place};

const READ_WRITE: Effects = Effects::READ.union(Effects::WRITE);

#[derive(Clone, Copy)]
pub struct Touch {
    pub by: Value,
    /// Without one, all visible memory.
    pub place: Option<Place>,
    /// `READ`, `WRITE` or both.
    pub effects: Effects,
}

impl Aliases<'_> {
    /// Tells `add` of all that an instruction touches. The end of a function is not included.
    #[inline]
    pub fn touches(&mut self, function: &Function, by: Value, mut add: impl FnMut(Touch)) {
        let effects = self.context.module.effects(function, by);
        if !effects.is_empty() && !function.op(by).is_terminator() {
            self.list(function, by, effects, &mut |place, effects| add(Touch { by, place, effects }));
        }
    }

    fn list(&mut self, function: &Function, by: Value, effects: Effects, add: &mut dyn FnMut(Option<Place>, Effects)) {
        let operands = function.operands(by);
        let elsewhere = match function.op(by) {
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                add(Some(self.accessed_by(function, by)), effects & READ_WRITE);
                effects.contains(Effects::OTHER)
            }
            Op::Transfer { kind, .. } => {
                let bytes = function.const_bits(operands[2]);
                if kind != Intrinsic::Memset {
                    add(Some(self.place(function, operands[1], bytes)), Effects::READ);
                }
                add(Some(self.place(function, operands[0], bytes)), Effects::WRITE);
                function[by].flags.contains(Flags::VOLATILE)
            }
            op if op.marks_lifetime() => return add(Some(self.place(function, operands[0], None)), Effects::WRITE),
            Op::Call(call) => return self.list_call(function, by, call, effects, add),
            _ => true,
        };
        if elsewhere {
            add(None, READ_WRITE);
        }
    }

    fn list_call(
        &mut self,
        function: &Function,
        by: Value,
        call: Call,
        effects: Effects,
        add: &mut dyn FnMut(Option<Place>, Effects),
    ) {
        let module = self.context.module;
        let (through_arguments, mut elsewhere) = call_effects(module, function, by, call, effects);
        for (index, &argument) in function.operands(by)[1..].iter().enumerate() {
            let ty = function.ty(argument);
            if ty.is_pointer() {
                let is_copied = argument_has(module, function, by, index, AttributeKind::ByVal);
                let effects = if is_copied { Effects::READ } else { through_arguments };
                if !effects.is_empty() {
                    add(Some(self.place(function, argument, None)), effects);
                }
            } else if ty.is_compound() || ty.element().is_pointer() {
                elsewhere |= through_arguments;
            }
        }
        if !elsewhere.is_empty() {
            add(None, elsewhere);
        }
    }
}

/// What a call does through its arguments, and to other memory.
fn call_effects(module: &Module, function: &Function, by: Value, call: Call, effects: Effects) -> (Effects, Effects) {
    let stated = |attributes: &AttributeSet| {
        attributes.0.iter().find_map(|attribute| match *attribute {
            Attribute::Memory { arguments, other, .. } => Some((arguments, other)),
            _ => None,
        })
    };
    let callee = function.callee(by);
    let stated =
        stated(&module[call.attributes].function).or_else(|| stated(&module.function_attributes(callee?).function));
    let is_known = callee.and_then(|callee| module[callee].function()?.effects).is_some();
    let (memory, is_observable) = (effects & READ_WRITE, effects.contains(Effects::OTHER));
    let may_synchronise = match stated {
        _ if function[by].flags.contains(Flags::VOLATILE) => true,
        _ if is_known && is_observable && memory.contains(Effects::WRITE) => true,
        Some((arguments, other)) => is_observable && !(arguments | other).is_empty(),
        None => is_observable && effects.contains(Effects::CONVERGENT),
    };
    // Where a call does not return, what was stored before it is seen.
    let at_exit = if is_observable { Effects::READ } else { Effects::empty() };
    match stated {
        _ if may_synchronise => (READ_WRITE, READ_WRITE),
        Some((arguments, other)) if !is_known => (arguments & memory, other & memory | at_exit),
        _ => (memory, memory | at_exit),
    }
}
