//! The processors that PTX can name, and what each can do.

use std::fmt;

/// Which instructions a processor has beyond those that all later ones have too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// None: the code runs on every later processor.
    Base,
    /// The `f` suffix: those of its family, such as sm_100 and sm_103.
    Family,
    /// The `a` suffix: those of its family, and those of this one architecture.
    Architecture,
}

/// An NVIDIA processor, as `-mcpu` and `.target` name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    name: &'static str,
    sm: u8,
    variant: Variant,
    ptx_version: u8,
}

/// A row of the table. The number and the variant follow from the name.
const fn row(name: &'static str, ptx_version: u8) -> Processor {
    let (mut sm, mut variant) = (0, Variant::Base);
    let mut at = "sm_".len();
    while at < name.len() {
        match name.as_bytes()[at] {
            b'a' => variant = Variant::Architecture,
            b'f' => variant = Variant::Family,
            digit => sm = sm * 10 + (digit - b'0'),
        }
        at += 1;
    }
    Processor { name, sm, variant, ptx_version }
}

/// What `warpwave targets` lists, each with the first processor that has it.
const FEATURES: &[(&str, u32)] = &[
    ("f16", 53),
    ("scoped-atomics", 60),
    ("dp4a", 61),
    ("memory-ordering", 70),
    ("tensor-cores", 70),
    ("bf16", 80),
    ("async-copy", 80),
    ("fp8", 89),
    ("clusters", 90),
    ("bulk-copy", 90),
];

impl Processor {
    /// Every processor, oldest first.
    #[rustfmt::skip]
    pub const ALL: &[Processor] = &[
        row("sm_50", 40), row("sm_52", 41), row("sm_53", 42),
        row("sm_60", 50), row("sm_61", 50), row("sm_62", 50),
        row("sm_70", 60), row("sm_72", 61), row("sm_75", 63),
        row("sm_80", 70), row("sm_86", 71), row("sm_87", 74), row("sm_88", 90), row("sm_89", 78),
        row("sm_90", 78), row("sm_90a", 80),
        row("sm_100", 86), row("sm_100a", 86), row("sm_100f", 88),
        row("sm_101", 86), row("sm_101a", 86), row("sm_101f", 88),
        row("sm_103", 88), row("sm_103a", 88), row("sm_103f", 88),
        row("sm_110", 90), row("sm_110a", 90), row("sm_110f", 90),
        row("sm_120", 87), row("sm_120a", 87), row("sm_120f", 88),
        row("sm_121", 88), row("sm_121a", 88), row("sm_121f", 88),
    ];

    pub fn from_name(name: &str) -> Option<Processor> {
        Self::ALL.iter().copied().find(|processor| processor.name == name)
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// The number in the name: 90 for sm_90a.
    pub fn sm(self) -> u32 {
        self.sm.into()
    }

    pub fn variant(self) -> Variant {
        self.variant
    }

    /// The first PTX version that knows the processor, in tenths: 78 for 7.8.
    pub fn least_ptx_version(self) -> u32 {
        self.ptx_version.into()
    }

    /// Whether this is the `a` variant of `sm`.
    pub fn is_architecture(self, sm: u32) -> bool {
        self.variant == Variant::Architecture && self.sm() == sm
    }

    /// Whether this has the instructions of the `f` variant of `sm`.
    pub fn is_in_family(self, sm: u32) -> bool {
        // PTX 9.0 renames sm_101 to sm_110, so it is no kin of sm_100.
        let renamed = |sm| if sm == 101 { 110 } else { sm };
        let (own, first) = (renamed(self.sm()), renamed(sm));
        self.variant != Variant::Base && own / 10 == first / 10 && own >= first
    }

    /// The names of its main features.
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        let common = FEATURES.iter().filter(move |&&(_, sm)| self.sm() >= sm).map(|&(name, _)| name);
        let wgmma = self.is_architecture(90).then_some("wgmma");
        let tcgen05 = (self.is_in_family(100) || self.is_in_family(110)).then_some("tcgen05");
        common.chain(wgmma).chain(tcgen05)
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
