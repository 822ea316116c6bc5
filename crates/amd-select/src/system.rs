//! The software that loads a module, as its triple names it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Hsa,
    Pal,
    Mesa,
    /// The triple names none.
    Unknown,
}

impl System {
    pub const ALL: [Self; 4] = [Self::Hsa, Self::Pal, Self::Mesa, Self::Unknown];

    pub fn name(self) -> &'static str {
        ["amdhsa", "amdpal", "mesa3d", "unknown"][self as usize]
    }

    /// Its number in an ELF header.
    pub fn os_abi(self) -> u8 {
        [64, 65, 66, 0][self as usize]
    }

    /// Gives nothing for a system that is not supported.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let name = triple.split('-').nth(2).filter(|name| !name.is_empty()).unwrap_or("unknown");
        Self::ALL.into_iter().find(|system| system.name() == name)
    }
}
