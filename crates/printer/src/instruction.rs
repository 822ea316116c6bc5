//! Instructions other than calls. Malformed ones print too, since the verifier's messages show them.

use warpwave_ir::{Access, Block, Compound, Flags, Op, Ordering, SyncScope, Type, Value};

use crate::Printer;
use crate::body::Body;
use crate::spelling::quoted;

/// In LLVM's order. A word stands for its flags, which later words then leave out.
const FLAG_WORDS: [(Flags, &str); 17] = [
    (Flags::INBOUNDS, "inbounds"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAME_SIGN, "samesign"),
    (Flags::FAST, "fast"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NO_NANS, "nnan"),
    (Flags::NO_INFS, "ninf"),
    (Flags::NO_SIGNED_ZEROS, "nsz"),
    (Flags::RECIPROCAL, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::APPROXIMATE, "afn"),
    (Flags::WEAK, "weak"),
    (Flags::VOLATILE, "volatile"),
];

impl Printer<'_> {
    pub fn instruction(&mut self, body: &Body, value: Value) {
        self.instruction_in(body, None, value);
    }

    pub fn instruction_in(&mut self, body: &Body, block: Option<Block>, value: Value) {
        let inst = &body.function[value];
        if inst.ty != Type::VOID {
            self.value(body, value);
            self.text(" = ");
        }
        match inst.op {
            Op::Call(call) => self.call(body, value, call),
            Op::Intrinsic(intrinsic) | Op::Transfer { kind: intrinsic, .. } => self.intrinsic(body, value, intrinsic),
            op => {
                self.opcode(op, inst.flags, inst.ty);
                self.text(" ");
                self.operands(body, block, value);
                self.out.truncate(self.out.trim_end_matches(' ').len());
                self.memory_details(op);
            }
        }
        self.debug_attachment(body, value);
        self.flag_attachments(inst.flags & self.allowed_flags(inst.op, inst.ty));
        self.attachments(inst.metadata, ", ");
    }

    /// The keywords before the first type.
    pub fn opcode(&mut self, op: Op, flags: Flags, ty: Type) {
        self.text(op.keyword());
        self.text_if(
            matches!(op, Op::Load(access) | Op::Store(access) if access.ordering != Ordering::NotAtomic),
            " atomic",
        );
        self.flags(op, flags, ty);
        match op {
            Op::ICmp(predicate) => put!(self, " {}", predicate.keyword()),
            Op::FCmp(predicate) => put!(self, " {}", predicate.keyword()),
            Op::AtomicRmw(operation, _) => put!(self, " {}", operation.keyword()),
            Op::Machine(number) => put!(self, " {number}"),
            _ => {}
        }
    }

    pub fn flags(&mut self, op: Op, flags: Flags, ty: Type) {
        let mut left = flags & self.allowed_flags(op, ty);
        if matches!(op, Op::Gep(_) | Op::PtrAdd) {
            self.text_if(left & (Flags::NSW | Flags::INBOUNDS) == Flags::NSW, " nusw");
            left -= Flags::NSW;
        }
        for (flags, word) in FLAG_WORDS {
            if left.contains(flags) {
                left -= flags;
                put!(self, " {word}");
            }
        }
    }

    /// Passes may leave flags that mean nothing on an instruction, and LLVM refuses those.
    fn allowed_flags(&self, op: Op, ty: Type) -> Flags {
        use Op::*;
        match op {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp(_) => Flags::SAME_SIGN,
            Gep(_) | PtrAdd => Flags::INBOUNDS | Flags::NUW | Flags::NSW,
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp(_) | FpTrunc | FpExt => Flags::FAST,
            Select | Phi(_) | Call(_) | Intrinsic(_) if self.holds_floats(ty) => Flags::FAST,
            Load(_) => Flags::VOLATILE | Flags::INVARIANT | Flags::NONTEMPORAL,
            Store(_) | AtomicRmw(..) => Flags::VOLATILE | Flags::NONTEMPORAL,
            CmpXchg(..) => Flags::WEAK | Flags::VOLATILE | Flags::NONTEMPORAL,
            Jump(_) | Branch(_) | Switch(_) => Flags::NO_UNROLL,
            _ => Flags::empty(),
        }
    }

    fn holds_floats(&self, ty: Type) -> bool {
        match self.module.types.compound(ty) {
            Some(Compound::Array { element, .. }) => self.holds_floats(*element),
            Some(Compound::Struct { name: None, fields, .. }) => fields
                .first()
                .is_some_and(|first| first.element().is_float() && fields.iter().all(|field| field == first)),
            _ => ty.element().is_float(),
        }
    }

    fn operands(&mut self, body: &Body, block: Option<Block>, value: Value) {
        let function = body.function;
        let (op, operands) = (function.op(value), function.operands(value));
        match (op, operands) {
            (_, &[left, right])
                if op.is_int_binary() || op.is_float_binary() || matches!(op, Op::ICmp(_) | Op::FCmp(_)) =>
            {
                self.typed(body, left);
                self.text(", ");
                self.value(body, right);
            }
            (_, &[source]) if op.is_cast() || op == Op::VaArg => {
                self.typed(body, source);
                self.text(if op == Op::VaArg { ", " } else { " to " });
                self.type_of(body, value);
            }
            (Op::Phi(_), _) => {
                self.type_of(body, value);
                self.text(" ");
                self.incoming(body, block, value);
            }
            (Op::ExtractValue, [_, indices @ ..]) | (Op::InsertValue, [_, _, indices @ ..]) => {
                self.typed_list(body, &operands[..operands.len() - indices.len()]);
                indices.iter().for_each(|&index| put!(self, ", {}", function.const_bits(index).unwrap_or_default()));
            }
            (Op::Alloca(content, _), &[count]) => self.alloca(body, value, content, count),
            (Op::Gep(_) | Op::PtrAdd, _) => {
                self.ty(if let Op::Gep(pointee) = op { pointee } else { Type::I8 });
                self.text(", ");
                self.typed_list(body, operands);
            }
            (Op::Load(_) | Op::Machine(_), _) => {
                self.type_of(body, value);
                self.text(", ");
                self.typed_list(body, operands);
            }
            (Op::Store(_), [address, stored @ ..]) => {
                self.list(stored.iter().chain([address]), |this, &operand| this.typed(body, operand));
            }
            (Op::LandingPad { cleanup }, _) => self.landing_pad(body, value, cleanup),
            (Op::Return, []) => self.text("void"),
            (Op::Switch(_), [_, ..]) => self.switch(body, value),
            _ => {
                self.typed_list(body, operands);
                let targets = function.blocks_of(value);
                self.text_if(!operands.is_empty() && !targets.is_empty(), ", ");
                self.list(targets, |this, &target| this.label(body, target));
            }
        }
    }

    fn alloca(&mut self, body: &Body, value: Value, content: Type, count: Value) {
        let function = body.function;
        self.ty(content);
        if (function.ty(count), function.op(count)) != (Type::I32, Op::Const(1)) {
            self.text(", ");
            self.typed(body, count);
        }
        if let Op::Alloca(_, align) = function.op(value) {
            put!(self, ", align {}", align.bytes());
        }
        let space = function.ty(value).space();
        if space != 0 {
            put!(self, ", addrspace({space})");
        }
    }

    fn landing_pad(&mut self, body: &Body, value: Value, cleanup: bool) {
        self.type_of(body, value);
        self.text_if(cleanup, " cleanup");
        for &clause in body.function.operands(value) {
            self.text(if body.function.ty(clause).is_compound() { " filter " } else { " catch " });
            self.typed(body, clause);
        }
    }

    fn switch(&mut self, body: &Body, value: Value) {
        for (index, (target, operand)) in body.function.incoming(value).enumerate() {
            self.text_if(index > 0, "\n    ");
            self.typed(body, operand);
            self.text(", ");
            self.label(body, target);
            self.text_if(index == 0, " [");
        }
        self.text("\n  ]");
    }

    /// What follows the operands of an access or a fence.
    fn memory_details(&mut self, op: Op) {
        match op {
            Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) => self.access(access, Ordering::NotAtomic),
            Op::CmpXchg(access, on_failure) => self.access(access, on_failure),
            Op::Fence(ordering, scope) => self.ordering(ordering, scope),
            _ => {}
        }
    }

    fn access(&mut self, access: Access, on_failure: Ordering) {
        self.ordering(access.ordering, access.scope);
        self.ordering(on_failure, SyncScope::SYSTEM);
        put!(self, ", align {}", access.align.bytes());
        if let Some(narrow) = access.narrow {
            put!(self, ", narrow {}{}", if narrow.is_signed() { 's' } else { 'u' }, narrow.bits());
        }
    }

    fn ordering(&mut self, ordering: Ordering, scope: SyncScope) {
        if ordering == Ordering::NotAtomic {
            return;
        }
        if scope != SyncScope::SYSTEM {
            put!(self, " syncscope({})", quoted(self.module.sync_scope_name(scope)));
        }
        put!(self, " {}", ordering.keyword());
    }
}
