//! Instructions. Each variant of [`Op`] says which operands it takes.

use crate::{
    AsmId, Attachments, Attributes, Block, BlockList, CallConv, ConstId, GlobalId, Intrinsic, MetadataId, Site, Type,
    keywords,
};

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Self = Self(0);
    pub const MAX: Self = Self(32);

    pub fn from_bytes(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= Self::MAX.bytes()).then(|| Self(bytes.trailing_zeros() as u8))
    }

    /// Saturates at [`Align::MAX`].
    #[inline]
    pub fn from_log2(log2: u32) -> Self {
        Self(log2.min(Self::MAX.log2()) as u8)
    }

    /// The least alignment that is no smaller than `size`.
    #[inline]
    pub fn natural(size: u64) -> Self {
        Self::from_log2(size.checked_next_power_of_two().map_or(64, u64::trailing_zeros))
    }

    #[inline]
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    #[inline]
    pub fn log2(self) -> u32 {
        self.0.into()
    }

    /// The alignment at `offset` from an address with this one.
    #[inline]
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::from_log2(offset.trailing_zeros()))
    }

    #[inline]
    pub fn round_up(self, size: u64) -> u64 {
        size.saturating_add(self.bytes() - 1) & !(self.bytes() - 1)
    }
}

keywords! {
    Ordering {
        NotAtomic = "",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

/// A `syncscope`; the module has its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub(crate) u8);

impl SyncScope {
    pub const SINGLE_THREAD: Self = Self(0);
    pub const SYSTEM: Self = Self(1);
}

/// In legal form, a value that is narrower in memory than in its register. Loads extend it; stores truncate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Narrow {
    U8,
    S8,
    U16,
    S16,
}

impl Narrow {
    pub fn bits(self) -> u32 {
        if matches!(self, Self::U8 | Self::S8) { 8 } else { 16 }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub ordering: Ordering,
    pub scope: SyncScope,
    pub narrow: Option<Narrow>,
}

impl Access {
    pub fn plain(align: Align) -> Self {
        Self { align, ordering: Ordering::NotAtomic, scope: SyncScope::SYSTEM, narrow: None }
    }
}

keywords! {
    /// In the order of LLVM's numbers, like the two kinds of predicate.
    RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
    }
}

keywords! {
    IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }

    /// True exactly when this one is false.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub fn unsigned(self) -> Self {
        if self.is_signed() { Self::ALL[self as usize - 4] } else { self }
    }
}

keywords! {
    /// The number's bits say which outcomes are true: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

impl FloatPredicate {
    pub fn inverse(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    pub fn swapped(self) -> Self {
        let bits = self as usize;
        Self::ALL[bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1]
    }
}

keywords! {
    TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function type as written, in every form of the IR.
    pub signature: Type,
    pub attributes: Attributes,
    pub conv: CallConv,
    pub tail: Option<TailKind>,
}

/// When a multiplication and an addition may fuse, and so round once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contract {
    /// Always.
    Fast,
    /// Where both have the `contract` flag, and in `llvm.fmuladd`.
    #[default]
    On,
    /// Only in `llvm.fma`.
    Off,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        /// On addresses, `nusw`.
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAME_SIGN = 1 << 5;
        /// Comes with `NSW`.
        const INBOUNDS = 1 << 6;

        const REASSOC = 1 << 8;
        const NO_NANS = 1 << 9;
        const NO_INFS = 1 << 10;
        const NO_SIGNED_ZEROS = 1 << 11;
        const RECIPROCAL = 1 << 12;
        const CONTRACT = 1 << 13;
        const APPROXIMATE = 1 << 14;
        const FAST = 0x7F << 8;

        const VOLATILE = 1 << 16;
        /// A `cmpxchg` that may fail for no reason.
        const WEAK = 1 << 17;
        /// `!invariant.load`: nothing writes the memory while it can be read.
        const INVARIANT = 1 << 18;
        /// `!nontemporal`.
        const NONTEMPORAL = 1 << 19;
        /// On the branch that closes a loop which a pass has built: it is not worth unrolling.
        const NO_UNROLL = 1 << 20;
        /// On an `atomicrmw`: the memory may be across a bus that carries only the basic atomic operations.
        const FAR_MEMORY = 1 << 21;
        /// On an atomic operation: its generic address may be on the stack, where it would not work.
        const MAY_BE_STACK = 1 << 22;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Leaves: values that stand in no block.
    /// An entry of [`crate::Function::params`].
    Param(u32),
    /// The bits of an integer, float or pointer, zero-extended and with zeros above its width. Every lane of a
    /// vector has them. Any other type takes only 0, its `zeroinitializer` (or `none`).
    Const(u64),
    Undef,
    Poison,
    /// A symbol's address.
    Global(GlobalId),
    /// A wide scalar, an aggregate, a vector or an expression. Canonical form has no expressions among these.
    Constant(ConstId),
    /// The callee of an inline assembly call.
    Asm(AsmId),
    /// A metadata argument.
    Metadata(MetadataId),
    /// One result of its operand, a tuple. It is defined wherever the tuple is. See [`crate::Function::parts`].
    Part(u32),

    // `[left, right]`
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    /// A shift by the width or more is poison.
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),

    // `[value]`
    FNeg,
    Freeze,
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    /// Also `ptrtoaddr`.
    PtrToInt,
    IntToPtr,
    Bitcast,
    AddrSpaceCast,

    /// `[condition, if_true, if_false]`
    Select,
    /// One value for each distinct predecessor, in the order of the list.
    Phi(BlockList),

    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[left, right, mask]`, with a constant mask.
    ShuffleVector,
    /// One operand for each lane. Not in source form.
    BuildVector,
    /// `[aggregate, index...]`, with `i32` constants for indices.
    ExtractValue,
    /// `[aggregate, member, index...]`
    InsertValue,

    /// `[count]`. In canonical form the type is `i8`, so the count is in bytes.
    Alloca(Type, Align),
    /// `[base, index...]` over the given type. In source form only.
    Gep(Type),
    /// `[base, bytes]`, with the pointer's index type for `bytes`. Not in source form.
    PtrAdd,
    /// `[address]`. In legal form it may give a tuple of equally wide values, which lie side by side in memory.
    Load(Access),
    /// `[address, value]`. In legal form several equally wide values may follow the address.
    Store(Access),
    /// `[address, value]`
    AtomicRmw(RmwOp, Access),
    /// `[address, expected, new]`, with the ordering on failure. From `expand` on, it gives the old value alone.
    CmpXchg(Access, Ordering),
    Fence(Ordering, SyncScope),
    /// `[list]`
    VaArg,
    /// `[destination, source or byte, length]`: `Memcpy`, `Memmove` or `Memset`. Not in source form.
    Transfer {
        kind: Intrinsic,
        to: Align,
        from: Align,
    },

    /// `[callee, argument...]`. A target's intrinsics and inline assembly stay calls in every form.
    Call(Call),
    /// A generic intrinsic with its arguments. In source form it is a call.
    Intrinsic(Intrinsic),
    /// An operation that a target numbers and builds for itself, whose result depends on its operands alone.
    Machine(u16),
    /// One operand for each clause: a filter if it is an array, else a catch. In source form only.
    LandingPad {
        cleanup: bool,
    },

    // Terminators.
    /// `[value]` or nothing. In legal form, the value's parts.
    Return,
    Jump(Block),
    /// `[condition]`, then the targets for true and for false.
    Branch([Block; 2]),
    /// `[value, case...]`, with the default and then each case's target in the list.
    Switch(BlockList),
    /// Makes the call just before it an `invoke`, with the normal and the unwind target. In source form only.
    Invoked([Block; 2]),
    /// `[exception]`. In source form only.
    Resume,
    Unreachable,
}

macro_rules! plain_ops {
    ($($variant:ident = $keyword:literal,)*) => {
        impl Op {
            /// The operation, if it is one that its keyword describes in full.
            pub fn from_keyword(text: &str) -> Option<Self> {
                match text { $($keyword => Some(Self::$variant),)* _ => None }
            }

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                    Self::Param(_) => "parameter",
                    Self::Const(_) | Self::Undef | Self::Poison | Self::Global(_) | Self::Constant(_) => "constant",
                    Self::Asm(_) => "asm",
                    Self::Metadata(_) => "metadata",
                    Self::Part(_) => "part",
                    Self::ICmp(_) => "icmp",
                    Self::FCmp(_) => "fcmp",
                    Self::Phi(_) => "phi",
                    Self::BuildVector => "buildvector",
                    Self::Alloca(..) => "alloca",
                    Self::Gep(_) | Self::PtrAdd => "getelementptr",
                    Self::Load(_) => "load",
                    Self::Store(_) => "store",
                    Self::AtomicRmw(..) => "atomicrmw",
                    Self::CmpXchg(..) => "cmpxchg",
                    Self::Fence(..) => "fence",
                    Self::Call(_) => "call",
                    Self::Machine(_) => "machine",
                    Self::Intrinsic(kind) | Self::Transfer { kind, .. } => kind.name(),
                    Self::LandingPad { .. } => "landingpad",
                    Self::Jump(_) | Self::Branch(_) => "br",
                    Self::Switch(_) => "switch",
                    Self::Invoked(_) => "invoke",
                }
            }
        }
    };
}

plain_ops! {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
    Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem", FNeg = "fneg",
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    Freeze = "freeze", Select = "select", VaArg = "va_arg",
    ExtractElement = "extractelement", InsertElement = "insertelement", ShuffleVector = "shufflevector",
    ExtractValue = "extractvalue", InsertValue = "insertvalue",
    Return = "ret", Resume = "resume", Unreachable = "unreachable",
}

impl Op {
    /// A value with no operands that stands in no block.
    #[inline]
    pub fn is_leaf(self) -> bool {
        use Op::*;
        matches!(self, Param(_) | Const(_) | Undef | Poison | Global(_) | Constant(_) | Asm(_) | Metadata(_))
    }

    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Return | Jump(_) | Branch(_) | Switch(_) | Invoked(_) | Resume | Unreachable)
    }

    #[inline]
    pub fn is_int_binary(self) -> bool {
        use Op::*;
        matches!(self, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
    }

    #[inline]
    pub fn is_float_binary(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }

    #[inline]
    pub fn is_cast(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp)
            || matches!(self, PtrToInt | IntToPtr | Bitcast | AddrSpaceCast)
    }

    #[inline]
    pub fn marks_lifetime(self) -> bool {
        matches!(self, Self::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub site: Site,
    pub metadata: Attachments,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

impl Inst {
    /// Whether it has this operation and this type. Constants are most of what is compared, and take a short way.
    #[inline]
    pub fn computes(&self, op: Op, ty: Type) -> bool {
        self.ty == ty && if let (Op::Const(own), Op::Const(bits)) = (self.op, op) { own == bits } else { self.op == op }
    }

    /// It gets its operands when it is added to a function.
    #[inline]
    pub fn new(op: Op, ty: Type) -> Self {
        let (flags, site, metadata) = Default::default();
        Self { op, ty, flags, site, metadata, first_operand: 0, operand_count: 0 }
    }

    #[inline]
    #[must_use]
    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    #[inline]
    #[must_use]
    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    #[inline]
    #[must_use]
    pub fn with_op(self, op: Op) -> Self {
        Self { op, ..self }
    }
}
