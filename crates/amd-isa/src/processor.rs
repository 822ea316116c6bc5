//! The processors, and what sets them apart. Code asks for a generation or a feature, never for a name.

use bitflags::bitflags;

/// A family of processors that share the layout of their instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Generation {
    Gfx9,
    /// RDNA2 alone, gfx103x.
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Generation {
    /// The number after `gfx`, without the last two digits.
    pub const fn major_version(self) -> u8 {
        match self {
            Generation::Gfx9 => 9,
            Generation::Gfx10 => 10,
            Generation::Gfx11 => 11,
            Generation::Gfx12 => 12,
        }
    }
}

macro_rules! features {
    ($($(#[doc = $doc:literal])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }

        bitflags! {
            /// What a processor has. Some are columns of the instruction table.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct Features: u128 { $($(#[doc = $doc])* const $name = 1 << Bit::$name as u32;)* }
        }
    };
}

features! {
    /// The instructions of the gfx9 generation.
    GFX9,
    /// The instructions of gfx900 that gfx90a dropped, and those that gfx942 did.
    GCN,
    EARLY_GFX9,
    /// The instructions that came with gfx906, gfx908, gfx90a, gfx942 and gfx950.
    GFX906,
    CDNA1,
    CDNA2,
    CDNA3,
    CDNA4,
    /// The two kinds of multiply-add with mixed precision of gfx9.
    MAD_MIX,
    FMA_MIX,
    /// The matrix instructions of gfx908 that gfx942 dropped.
    EARLY_MFMA,
    /// What gfx942 has and its generic target lacks.
    CDNA3_FP8,
    XF32,
    /// Error correction of registers is a mode.
    SRAMECC,
    /// The instructions of gfx103x.
    GFX10,
    /// The instructions of the gfx11 generation.
    GFX11,
    /// The instructions of the gfx12 generation.
    GFX12,
    /// The scalar unit computes with `float` and `half`.
    SCALAR_FLOAT,
    /// No processor, but what the members of a family have in common.
    GENERIC,
    WAVE32,
    /// Half as many vector registers again as others of its generation.
    EXTRA_VGPRS,
    /// A wave must lower its priority after its exports.
    EXPORT_PRIORITY,
    /// A transcendental result can be read before it is written.
    TRANSCENDENTAL_HAZARD,
    /// `v_mad_u64_u32` and `v_mad_i64_i32` go wrong if the result overlaps a source.
    WIDE_MAD_BUG,
    /// A privileged wave ignores `s_trap 2`.
    PRIVILEGED_TRAP_BUG,
    /// Accumulation registers.
    AGPRS,
    /// They share a file with the VGPRs, memory instructions can name them, and matrix instructions need not.
    SHARED_AGPRS,
    /// Tuples of vector registers start at an even register.
    ALIGNED_VGPRS,
    SDWA,
    DPP8,
    /// DPP on the 64-bit encodings.
    E64_DPP,
    /// The second source of a 64-bit encoding with DPP can be scalar.
    DPP_SCALAR_SOURCE,
    /// A literal after the 64-bit encodings.
    E64_LITERAL,
    /// 16-bit operands name a half of a vector register, and a 16-bit result keeps the other half.
    TRUE16,
    /// Assembly, as LLVM 22 has it, names no halves: a 16-bit operand is the low one, unless it has an `op_sel`.
    UNNAMED_HALVES,
    /// The cache bits are a temporal hint and a scope.
    TEMPORAL_HINTS,
    /// A kernel's work-group ids arrive in `ttmp9` and `ttmp7`.
    IDS_IN_TTMPS,
    /// There are no IEEE and DX10 modes: minima and maxima pass over any NaN, and clamping takes one to zero.
    NO_NAN_MODES,
    /// A write to an SGPR that the vector unit has read needs a wait before the next read.
    SGPR_HAZARD,
    /// `s_getpc_b64` does not extend the sign of its 48 bits.
    UNSIGNED_PC,
    /// The cache bits are `sc0`, `nt` and `sc1`, not `glc`, `slc` and `dlc`.
    SCOPE_BITS,
    GDS,
    /// Dual instructions, in waves of 32.
    VOPD,
    /// A kernel's first arguments can arrive in SGPRs.
    KERNARG_PRELOAD,
    /// A kernel's work-item ids share `v0`.
    PACKED_IDS,
    /// The hardware tells a wave where its scratch is. Without this, a stack is reached through a buffer.
    ARCHITECTED_SCRATCH,
    /// A wave of 32 starts correctly only if the hardware fills at least 16 SGPRs.
    SIXTEEN_INITIAL_SGPRS,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Processor {
    pub name: &'static str,
    /// The `EF_AMDGPU_MACH` field of an ELF header's flags.
    pub elf_machine: u8,
    pub generation: Generation,
    pub features: Features,
}

macro_rules! processors {
    ($($name:literal $machine:literal $generation:ident $($feature:ident)|+;)*) => {
        pub static PROCESSORS: [Processor; [$($machine),*].len()] = [$(Processor {
            name: $name,
            elf_machine: $machine,
            generation: Generation::$generation,
            features: Features::empty()$(.union(Features::$feature))+,
        }),*];
    };
}

/// Names the features that several processors share.
macro_rules! families {
    ($($name:ident = $($feature:ident)|+;)*) => {
        impl Features {
            $(const $name: Self = Self::empty()$(.union(Self::$feature))+;)*
        }
    };
}

families! {
    VEGA = GFX9 | GCN | EARLY_GFX9 | SDWA | GDS;
    VEGA20 = VEGA | FMA_MIX | GFX906 | SRAMECC;
    MATRIX_CORES = CDNA1 | CDNA2 | AGPRS | SHARED_AGPRS | ALIGNED_VGPRS;
    SINCE_MI200 = GFX9 | SDWA | FMA_MIX | GFX906 | SRAMECC | MATRIX_CORES | KERNARG_PRELOAD | PACKED_IDS;
    SINCE_MI300 = SINCE_MI200 | CDNA3 | SCOPE_BITS | ARCHITECTED_SCRATCH;
    RDNA2 = GFX10 | WAVE32 | SDWA | DPP8 | E64_LITERAL | GDS;
    ANY_GFX11 = GFX11 | WAVE32 | DPP8 | E64_DPP | E64_LITERAL | TRUE16 | GDS | VOPD | PACKED_IDS | ARCHITECTED_SCRATCH;
    RDNA3 = ANY_GFX11 | TRANSCENDENTAL_HAZARD | WIDE_MAD_BUG | PRIVILEGED_TRAP_BUG;
    RDNA3_5 = ANY_GFX11 | EXPORT_PRIORITY | SCALAR_FLOAT | DPP_SCALAR_SOURCE;
    RDNA4 = GFX12 | WAVE32 | DPP8 | E64_DPP | E64_LITERAL | TRUE16 | UNNAMED_HALVES | VOPD | PACKED_IDS | SCALAR_FLOAT
        | ARCHITECTED_SCRATCH | DPP_SCALAR_SOURCE | TEMPORAL_HINTS | IDS_IN_TTMPS | EXTRA_VGPRS | NO_NAN_MODES
        | SGPR_HAZARD | UNSIGNED_PC;
}

// A generic target comes before its members, which run its code.
processors! {
    "gfx9-generic" 0x51 Gfx9 VEGA | GENERIC;
    "gfx900" 0x2c Gfx9 VEGA | MAD_MIX;
    "gfx902" 0x2d Gfx9 VEGA | MAD_MIX;
    "gfx904" 0x2e Gfx9 VEGA | FMA_MIX;
    "gfx906" 0x2f Gfx9 VEGA20;
    "gfx908" 0x30 Gfx9 VEGA20 | CDNA1 | AGPRS | EARLY_MFMA;
    "gfx909" 0x31 Gfx9 VEGA | MAD_MIX;
    "gfx90a" 0x3f Gfx9 SINCE_MI200 | EARLY_GFX9 | EARLY_MFMA;
    "gfx90c" 0x32 Gfx9 VEGA | MAD_MIX;
    "gfx9-4-generic" 0x5f Gfx9 SINCE_MI300 | GENERIC;
    "gfx942" 0x4c Gfx9 SINCE_MI300 | CDNA3_FP8 | XF32;
    "gfx950" 0x4f Gfx9 SINCE_MI300 | CDNA3_FP8 | CDNA4;
    "gfx10-3-generic" 0x53 Gfx10 RDNA2 | GENERIC;
    "gfx1030" 0x36 Gfx10 RDNA2;
    "gfx1031" 0x37 Gfx10 RDNA2;
    "gfx1032" 0x38 Gfx10 RDNA2;
    "gfx1033" 0x39 Gfx10 RDNA2;
    "gfx1034" 0x3e Gfx10 RDNA2;
    "gfx1035" 0x3d Gfx10 RDNA2;
    "gfx1036" 0x45 Gfx10 RDNA2;
    "gfx11-generic" 0x54 Gfx11 RDNA3 | SIXTEEN_INITIAL_SGPRS | GENERIC;
    "gfx1100" 0x41 Gfx11 RDNA3 | SIXTEEN_INITIAL_SGPRS | EXTRA_VGPRS;
    "gfx1101" 0x46 Gfx11 RDNA3 | EXTRA_VGPRS;
    "gfx1102" 0x47 Gfx11 RDNA3 | SIXTEEN_INITIAL_SGPRS;
    "gfx1103" 0x44 Gfx11 RDNA3;
    "gfx1150" 0x43 Gfx11 RDNA3_5;
    "gfx1151" 0x4a Gfx11 RDNA3_5 | EXTRA_VGPRS;
    "gfx1152" 0x55 Gfx11 RDNA3_5;
    "gfx1153" 0x58 Gfx11 RDNA3_5;
    "gfx12-generic" 0x59 Gfx12 RDNA4 | GENERIC;
    "gfx1200" 0x48 Gfx12 RDNA4;
    "gfx1201" 0x4e Gfx12 RDNA4;
}

impl Processor {
    pub fn named(name: &str) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.name == name)
    }

    pub fn with_elf_machine(machine: u8) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.elf_machine == machine)
    }

    pub const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// The top byte of an ELF header's flags, which goes up when a generic target's code has to change.
    pub const fn generic_version(&self) -> u8 {
        self.has(Features::GENERIC) as u8
    }

    /// The wave size that compilers choose unless told otherwise.
    pub fn default_wave(&self) -> WaveSize {
        if self.has(Features::WAVE32) { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32,
    Wave64,
}

impl WaveSize {
    pub const fn lanes(self) -> u32 {
        32 * self.mask_dwords() as u32
    }

    /// The number of registers that hold a bit for each lane.
    pub const fn mask_dwords(self) -> u8 {
        match self {
            WaveSize::Wave32 => 1,
            WaveSize::Wave64 => 2,
        }
    }
}

/// All that the meaning of machine code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    pub processor: &'static Processor,
    pub wave: WaveSize,
}

impl Isa {
    /// `None` if the processor has no waves of that size.
    pub fn new(processor: &'static Processor, wave: WaveSize) -> Option<Isa> {
        (wave == WaveSize::Wave64 || processor.has(Features::WAVE32)).then_some(Isa { processor, wave })
    }

    /// The processor of that name, with its default wave size.
    pub fn named(name: &str) -> Option<Isa> {
        Processor::named(name).map(|processor| Isa { processor, wave: processor.default_wave() })
    }

    /// Every processor with each of its wave sizes.
    pub fn all() -> impl Iterator<Item = Isa> {
        PROCESSORS.iter().flat_map(|p| [WaveSize::Wave32, WaveSize::Wave64].map(|wave| Isa::new(p, wave))).flatten()
    }

    /// As [`Isa::all`], without the processors whose instructions are those of an earlier one.
    pub fn distinct() -> impl Iterator<Item = Isa> {
        let others = Features::GENERIC | Features::EXTRA_VGPRS | Features::SIXTEEN_INITIAL_SGPRS;
        let first_like =
            move |isa: &Isa| PROCESSORS.iter().find(|p| others.contains(p.features ^ isa.processor.features));
        Isa::all().filter(move |isa| first_like(isa) == Some(isa.processor))
    }

    pub fn generation(self) -> Generation {
        self.processor.generation
    }

    pub fn has(self, features: Features) -> bool {
        self.processor.has(features)
    }
}
