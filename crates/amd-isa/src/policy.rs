//! gfx12's cache policy, which is a temporal hint and a scope, as [`Switches`] and as text.

use std::fmt;

use crate::{Kind, Switches};

const HINT: [Switches; 3] = [Switches::GLC, Switches::SLC, Switches::DLC];
const SCOPE: [Switches; 2] = [Switches::SCOPE_SE, Switches::SCOPE_DEV];

pub const SCOPE_NAMES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
const SYSTEM: usize = 3;

/// By number. The last is the name that hint 3 has at the system's scope.
const LOAD_HINTS: &[(u8, &str)] = &[
    (0, "TH_LOAD_RT"),
    (1, "TH_LOAD_NT"),
    (2, "TH_LOAD_HT"),
    (3, "TH_LOAD_LU"),
    (4, "TH_LOAD_NT_RT"),
    (5, "TH_LOAD_RT_NT"),
    (6, "TH_LOAD_NT_HT"),
    (3, "TH_LOAD_BYPASS"),
];
const STORE_HINTS: &[(u8, &str)] = &[
    (0, "TH_STORE_RT"),
    (1, "TH_STORE_NT"),
    (2, "TH_STORE_HT"),
    (3, "TH_STORE_WB"),
    (4, "TH_STORE_NT_RT"),
    (5, "TH_STORE_RT_NT"),
    (6, "TH_STORE_NT_HT"),
    (7, "TH_STORE_NT_WB"),
    (3, "TH_STORE_BYPASS"),
];
const ATOMIC_HINTS: &[(u8, &str)] = &[
    (0, "TH_ATOMIC_RT"),
    (1, "TH_ATOMIC_RETURN"),
    (2, "TH_ATOMIC_NT"),
    (3, "TH_ATOMIC_NT_RETURN"),
    (4, "TH_ATOMIC_CASCADE_RT"),
    (6, "TH_ATOMIC_CASCADE_NT"),
];

/// The hints that have names, for an instruction of this kind.
pub fn hint_names(kind: Kind, has_data: bool) -> &'static [(u8, &'static str)] {
    match kind {
        Kind::Atomic(..) => ATOMIC_HINTS,
        _ if has_data => STORE_HINTS,
        _ => LOAD_HINTS,
    }
}

impl Switches {
    pub const SCOPE_SYS: Switches = Switches::SCOPE_SE.union(Switches::SCOPE_DEV);

    /// The temporal hint with this number, from 0 to 7.
    pub fn hint(number: u8) -> Switches {
        Switches::spread(&HINT, number)
    }

    /// The scope with this number, from 0 to 3.
    pub fn scope(number: u8) -> Switches {
        Switches::spread(&SCOPE, number)
    }

    fn spread(bits: &[Switches], number: u8) -> Switches {
        (0..).zip(bits).filter(|(bit, _)| number >> bit & 1 != 0).map(|(_, &switch)| switch).collect()
    }

    fn gather(self, bits: &[Switches]) -> u8 {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | u8::from(self.contains(bit)))
    }

    pub(crate) fn write_policy(self, f: &mut fmt::Formatter, hints: &[(u8, &str)]) -> fmt::Result {
        let (hint, scope) = (self.gather(&HINT), usize::from(self.gather(&SCOPE)));
        let mut names = hints.iter().filter(|entry| entry.0 == hint);
        match if scope == SYSTEM { names.next_back() } else { names.next() } {
            _ if hint == 0 => {}
            Some((_, name)) => write!(f, " th:{name}")?,
            None => write!(f, " th:{hint:#x}")?,
        }
        if scope == 0 { Ok(()) } else { write!(f, " scope:{}", SCOPE_NAMES[scope]) }
    }
}
