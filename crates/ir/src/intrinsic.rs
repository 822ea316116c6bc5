//! The intrinsics that belong to no target, and a few operations of our own that behave like them.

use crate::Effects;

const PURE: Effects = Effects::empty();
const MEMORY: Effects = Effects::READ.union(Effects::WRITE);
const ORDERED: Effects = MEMORY.union(Effects::OTHER);

macro_rules! intrinsics {
    ($($(#[$meta:meta])* $variant:ident $name:literal $signature:literal $effects:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Intrinsic { $($(#[$meta])* $variant,)* }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name without the suffixes of its overloaded types.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// A letter for the result, a colon, and a letter for each parameter.
            ///
            /// A capital is an overloaded type. Each distinct one adds a suffix to the name, in order of appearance.
            /// `I` and `J` are integers, `F` floats and `P` and `Q` pointers, or vectors of them; `V` and `W` are
            /// vectors of integers and of floats; `T` is anything.
            ///
            /// The others are `v` void, `b` i1, `c` i8, `h` i16, `i` i32, `l` i64, `d` double, `p` a pointer, `k` a token,
            /// `n` metadata,
            /// `e` the element of the overloaded vector, `m` an i1 for each lane of the first overloaded type,
            /// `o` the struct of `I` and `m`, `x` the struct of `F` and `J`,
            /// and `s` the struct of two `F`.
            pub fn signature(self) -> &'static str {
                match self { $(Self::$variant => $signature,)* }
            }

            pub fn effects(self) -> Effects {
                match self { $(Self::$variant => $effects,)* }
            }

            fn from_base_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

intrinsics! {
    Abs "llvm.abs" "I:Ib" PURE,
    SMax "llvm.smax" "I:II" PURE,
    SMin "llvm.smin" "I:II" PURE,
    UMax "llvm.umax" "I:II" PURE,
    UMin "llvm.umin" "I:II" PURE,
    SCmp "llvm.scmp" "J:II" PURE,
    UCmp "llvm.ucmp" "J:II" PURE,
    BitReverse "llvm.bitreverse" "I:I" PURE,
    ByteSwap "llvm.bswap" "I:I" PURE,
    Ctpop "llvm.ctpop" "I:I" PURE,
    Ctlz "llvm.ctlz" "I:Ib" PURE,
    Cttz "llvm.cttz" "I:Ib" PURE,
    Fshl "llvm.fshl" "I:III" PURE,
    Fshr "llvm.fshr" "I:III" PURE,
    SAddOverflow "llvm.sadd.with.overflow" "o:II" PURE,
    UAddOverflow "llvm.uadd.with.overflow" "o:II" PURE,
    SSubOverflow "llvm.ssub.with.overflow" "o:II" PURE,
    USubOverflow "llvm.usub.with.overflow" "o:II" PURE,
    SMulOverflow "llvm.smul.with.overflow" "o:II" PURE,
    UMulOverflow "llvm.umul.with.overflow" "o:II" PURE,
    SAddSat "llvm.sadd.sat" "I:II" PURE,
    UAddSat "llvm.uadd.sat" "I:II" PURE,
    SSubSat "llvm.ssub.sat" "I:II" PURE,
    USubSat "llvm.usub.sat" "I:II" PURE,
    SShlSat "llvm.sshl.sat" "I:II" PURE,
    UShlSat "llvm.ushl.sat" "I:II" PURE,
    Clmul "llvm.clmul" "I:II" PURE,
    SMulFix "llvm.smul.fix" "I:IIi" PURE,
    SMulFixSat "llvm.smul.fix.sat" "I:IIi" PURE,
    UMulFix "llvm.umul.fix" "I:IIi" PURE,
    UMulFixSat "llvm.umul.fix.sat" "I:IIi" PURE,
    SDivFix "llvm.sdiv.fix" "I:IIi" PURE,
    SDivFixSat "llvm.sdiv.fix.sat" "I:IIi" PURE,
    UDivFix "llvm.udiv.fix" "I:IIi" PURE,
    UDivFixSat "llvm.udiv.fix.sat" "I:IIi" PURE,

    FAbs "llvm.fabs" "F:F" PURE,
    CopySign "llvm.copysign" "F:FF" PURE,
    Sqrt "llvm.sqrt" "F:F" PURE,
    Fma "llvm.fma" "F:FFF" PURE,
    FMulAdd "llvm.fmuladd" "F:FFF" PURE,
    MinNum "llvm.minnum" "F:FF" PURE,
    MaxNum "llvm.maxnum" "F:FF" PURE,
    Minimum "llvm.minimum" "F:FF" PURE,
    Maximum "llvm.maximum" "F:FF" PURE,
    MinimumNum "llvm.minimumnum" "F:FF" PURE,
    MaximumNum "llvm.maximumnum" "F:FF" PURE,
    Floor "llvm.floor" "F:F" PURE,
    Ceil "llvm.ceil" "F:F" PURE,
    Trunc "llvm.trunc" "F:F" PURE,
    Rint "llvm.rint" "F:F" PURE,
    NearbyInt "llvm.nearbyint" "F:F" PURE,
    Round "llvm.round" "F:F" PURE,
    RoundEven "llvm.roundeven" "F:F" PURE,
    LRound "llvm.lround" "I:F" PURE,
    LlRound "llvm.llround" "I:F" PURE,
    LRint "llvm.lrint" "I:F" PURE,
    LlRint "llvm.llrint" "I:F" PURE,
    FpToSiSat "llvm.fptosi.sat" "I:F" PURE,
    FpToUiSat "llvm.fptoui.sat" "I:F" PURE,
    Canonicalize "llvm.canonicalize" "F:F" PURE,
    ArithmeticFence "llvm.arithmetic.fence" "F:F" PURE,
    IsFpClass "llvm.is.fpclass" "m:Fi" PURE,
    ConvertToFp16 "llvm.convert.to.fp16" "h:F" PURE,
    ConvertFromFp16 "llvm.convert.from.fp16" "F:h" PURE,
    Ldexp "llvm.ldexp" "F:FJ" PURE,
    Frexp "llvm.frexp" "x:F" PURE,
    Modf "llvm.modf" "s:F" PURE,
    PowI "llvm.powi" "F:FJ" PURE,
    Pow "llvm.pow" "F:FF" PURE,
    Exp "llvm.exp" "F:F" PURE,
    Exp2 "llvm.exp2" "F:F" PURE,
    Exp10 "llvm.exp10" "F:F" PURE,
    Log "llvm.log" "F:F" PURE,
    Log2 "llvm.log2" "F:F" PURE,
    Log10 "llvm.log10" "F:F" PURE,
    Sin "llvm.sin" "F:F" PURE,
    Cos "llvm.cos" "F:F" PURE,
    SinCos "llvm.sincos" "s:F" PURE,
    SinCosPi "llvm.sincospi" "s:F" PURE,
    Tan "llvm.tan" "F:F" PURE,
    Asin "llvm.asin" "F:F" PURE,
    Acos "llvm.acos" "F:F" PURE,
    Atan "llvm.atan" "F:F" PURE,
    Atan2 "llvm.atan2" "F:FF" PURE,
    Sinh "llvm.sinh" "F:F" PURE,
    Cosh "llvm.cosh" "F:F" PURE,
    Tanh "llvm.tanh" "F:F" PURE,

    ReduceAdd "llvm.vector.reduce.add" "e:V" PURE,
    ReduceMul "llvm.vector.reduce.mul" "e:V" PURE,
    ReduceAnd "llvm.vector.reduce.and" "e:V" PURE,
    ReduceOr "llvm.vector.reduce.or" "e:V" PURE,
    ReduceXor "llvm.vector.reduce.xor" "e:V" PURE,
    ReduceSMax "llvm.vector.reduce.smax" "e:V" PURE,
    ReduceSMin "llvm.vector.reduce.smin" "e:V" PURE,
    ReduceUMax "llvm.vector.reduce.umax" "e:V" PURE,
    ReduceUMin "llvm.vector.reduce.umin" "e:V" PURE,
    ReduceFAdd "llvm.vector.reduce.fadd" "e:eW" PURE,
    ReduceFMul "llvm.vector.reduce.fmul" "e:eW" PURE,
    ReduceFMax "llvm.vector.reduce.fmax" "e:W" PURE,
    ReduceFMin "llvm.vector.reduce.fmin" "e:W" PURE,
    ReduceFMaximum "llvm.vector.reduce.fmaximum" "e:W" PURE,
    ReduceFMinimum "llvm.vector.reduce.fminimum" "e:W" PURE,

    Memcpy "llvm.memcpy" "v:PQIb" MEMORY,
    MemcpyInline "llvm.memcpy.inline" "v:PQIb" MEMORY,
    Memmove "llvm.memmove" "v:PQIb" MEMORY,
    Memset "llvm.memset" "v:PcIb" MEMORY,
    MemsetInline "llvm.memset.inline" "v:PcIb" MEMORY,
    MemsetPattern "llvm.experimental.memset.pattern" "v:PTIb" MEMORY,
    MaskedLoad "llvm.masked.load" "T:PmT" MEMORY,
    MaskedStore "llvm.masked.store" "v:TPm" MEMORY,
    MaskedGather "llvm.masked.gather" "T:PmT" MEMORY,
    MaskedScatter "llvm.masked.scatter" "v:TPm" MEMORY,
    PtrMask "llvm.ptrmask" "P:PI" PURE,
    StackSave "llvm.stacksave" "P:" ORDERED,
    StackRestore "llvm.stackrestore" "v:P" ORDERED,
    ReturnAddress "llvm.returnaddress" "p:i" PURE,
    FrameAddress "llvm.frameaddress" "P:i" PURE,
    VaStart "llvm.va_start" "v:P" ORDERED,
    VaEnd "llvm.va_end" "v:P" ORDERED,
    VaCopy "llvm.va_copy" "v:PP" ORDERED,
    ThreadLocalAddress "llvm.threadlocal.address" "P:P" PURE,
    Trap "llvm.trap" "v:" ORDERED,
    DebugTrap "llvm.debugtrap" "v:" ORDERED,
    UbsanTrap "llvm.ubsantrap" "v:c" ORDERED,
    ReadCycleCounter "llvm.readcyclecounter" "l:" ORDERED,
    ReadSteadyCounter "llvm.readsteadycounter" "l:" ORDERED,

    // Hints and queries. Canonical form keeps only the lifetime markers.
    Assume "llvm.assume" "v:b" ORDERED,
    Expect "llvm.expect" "I:II" PURE,
    ExpectWithProbability "llvm.expect.with.probability" "I:IId" PURE,
    LifetimeStart "llvm.lifetime.start" "v:P" ORDERED,
    LifetimeEnd "llvm.lifetime.end" "v:P" ORDERED,
    InvariantStart "llvm.invariant.start" "p:lP" ORDERED,
    InvariantEnd "llvm.invariant.end" "v:plP" ORDERED,
    LaunderInvariantGroup "llvm.launder.invariant.group" "P:P" PURE,
    StripInvariantGroup "llvm.strip.invariant.group" "P:P" PURE,
    NoAliasScopeDecl "llvm.experimental.noalias.scope.decl" "v:n" ORDERED,
    Prefetch "llvm.prefetch" "v:Piii" ORDERED,
    DoNothing "llvm.donothing" "v:" PURE,
    SideEffect "llvm.sideeffect" "v:" ORDERED,
    ObjectSize "llvm.objectsize" "I:Pbbb" PURE,
    IsConstant "llvm.is.constant" "b:T" PURE,
    SsaCopy "llvm.ssa.copy" "T:T" PURE,
    Annotation "llvm.annotation" "I:IPPi" ORDERED,
    PtrAnnotation "llvm.ptr.annotation" "P:PQQiQ" ORDERED,
    VarAnnotation "llvm.var.annotation" "v:PQQiQ" ORDERED,
    ConvergenceEntry "llvm.experimental.convergence.entry" "k:" PURE,
    ConvergenceAnchor "llvm.experimental.convergence.anchor" "k:" PURE,
    ConvergenceLoop "llvm.experimental.convergence.loop" "k:" PURE,

    // Our own. No input can name them.
    /// The upper half of the full product.
    SMulHigh "warpwave.smul.high" "I:II" PURE,
    UMulHigh "warpwave.umul.high" "I:II" PURE,
    /// The two results of `llvm.frexp`, for targets that have an instruction for each.
    FrexpFraction "warpwave.frexp.fraction" "F:F" PURE,
    FrexpExponent "warpwave.frexp.exponent" "J:F" PURE,
    /// Whether a generic pointer points into the stack.
    IsOnStack "warpwave.is.on.stack" "b:p" PURE,
}

impl Intrinsic {
    pub fn is_masked_access(self) -> bool {
        matches!(self, Self::MaskedLoad | Self::MaskedStore | Self::MaskedGather | Self::MaskedScatter)
    }

    /// The intrinsic that a function's name stands for, whatever suffixes follow.
    pub fn from_name(mut name: &str) -> Option<Self> {
        if !name.starts_with("llvm.") || name.starts_with("llvm.nvvm.") || name.starts_with("llvm.amdgcn.") {
            return None;
        }
        loop {
            if let Some(intrinsic) = Self::from_base_name(name) {
                return Some(intrinsic);
            }
            name = name.rsplit_once('.')?.0;
        }
    }
}
