//! Each generation's wait counters: what they count, in which order it completes, and how a wait names them.
//!
//! `expcnt` is not among them. It counts exports, parameter loads and GDS, none of which a kernel can use here.

use warpwave_amd_isa::immediate::Waitcnt;
use warpwave_amd_isa::{Format, Generation, Instruction, Isa, Kind, Opcode};

/// An index into a generation's [`Counter`]s.
pub type CounterId = usize;
pub const COUNTERS: usize = 4;
const VM: CounterId = 0;
const LGKM: CounterId = 1;
const VS: CounterId = 2;
const KM: CounterId = 3;

pub struct Counter {
    pub name: &'static str,
    /// The highest count. An instruction that would go beyond it stalls.
    pub most: u8,
    /// Its part of the operand of `s_waitcnt`.
    field: Option<fn(Waitcnt) -> u8>,
    /// The instruction that waits for this counter alone.
    own_wait: Option<Opcode>,
}

/// The place of an instruction in one counter. Those that are in order complete in the order of their issue; the
/// others at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Queue {
    pub counter: CounterId,
    pub in_order: bool,
}

const fn in_order(counter: CounterId) -> Queue {
    Queue { counter, in_order: true }
}

const fn any_order(counter: CounterId) -> Queue {
    Queue { counter, in_order: false }
}

type Queues = &'static [Queue];

pub struct Counting {
    pub counters: &'static [Counter],
    /// Buffer, global and scratch instructions. Atomics are loads if they return something, and else stores.
    load: Queues,
    store: Queues,
    /// Flat instructions go both to memory and to LDS.
    flat_load: Queues,
    flat_store: Queues,
    /// Invalidations and write-backs of the vector caches.
    cache: Queues,
    lds: Queues,
    /// Scalar memory instructions and messages.
    scalar: Queues,
    /// Each counter has its own wait, and loads from memory write their registers in any order.
    is_split: bool,
}

const GFX9: Counting = Counting {
    counters: &[
        Counter { name: "vmcnt", most: 63, field: Some(|wait| wait.vm), own_wait: None },
        Counter { name: "lgkmcnt", most: 15, field: Some(|wait| wait.lgkm), own_wait: None },
    ],
    load: &[in_order(VM)],
    store: &[in_order(VM)],
    flat_load: &[any_order(VM), any_order(LGKM)],
    flat_store: &[any_order(VM), any_order(LGKM)],
    cache: &[in_order(VM)],
    lds: &[in_order(LGKM)],
    scalar: &[any_order(LGKM)],
    is_split: false,
};

const GFX11: Counting = Counting {
    counters: &[
        Counter { name: "vmcnt", most: 63, field: Some(|wait| wait.vm), own_wait: Some(Opcode::s_waitcnt_vmcnt) },
        Counter { name: "lgkmcnt", most: 63, field: Some(|wait| wait.lgkm), own_wait: Some(Opcode::s_waitcnt_lgkmcnt) },
        Counter { name: "vscnt", most: 63, field: None, own_wait: Some(Opcode::s_waitcnt_vscnt) },
    ],
    load: &[in_order(VM)],
    store: &[in_order(VS)],
    flat_load: &[in_order(VM), in_order(LGKM)],
    flat_store: &[in_order(VS), in_order(LGKM)],
    cache: &[],
    lds: &[in_order(LGKM)],
    scalar: &[any_order(LGKM)],
    is_split: false,
};

const GFX12: Counting = Counting {
    counters: &[
        Counter { name: "loadcnt", most: 63, field: None, own_wait: Some(Opcode::s_wait_loadcnt) },
        Counter { name: "dscnt", most: 63, field: None, own_wait: Some(Opcode::s_wait_dscnt) },
        Counter { name: "storecnt", most: 63, field: None, own_wait: Some(Opcode::s_wait_storecnt) },
        Counter { name: "kmcnt", most: 31, field: None, own_wait: Some(Opcode::s_wait_kmcnt) },
    ],
    scalar: &[any_order(KM)],
    is_split: true,
    ..GFX11
};

/// What an instruction does to the counters.
#[derive(Clone, Copy)]
pub enum Traffic {
    None,
    Joins(Queues),
    /// Waits until each counter is at most this.
    Waits([u8; COUNTERS]),
}

impl Traffic {
    pub fn of(isa: Isa, instruction: &Instruction) -> Self {
        let (counting, mut counts) = (Counting::of(isa), [u8::MAX; COUNTERS]);
        for (count, counter) in counts.iter_mut().zip(counting.counters) {
            *count = counter.awaited(isa, instruction).unwrap_or(u8::MAX);
        }
        match counting.queues(instruction) {
            [] if counts == [u8::MAX; COUNTERS] => Self::None,
            [] => Self::Waits(counts),
            queues => Self::Joins(queues),
        }
    }
}

impl Counting {
    pub fn of(isa: Isa) -> &'static Self {
        match isa.generation() {
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 | Generation::Gfx11 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }

    /// Whether a load that is in order may overwrite the destination of an earlier one.
    pub fn writes_in_order(&self, counter: CounterId) -> bool {
        !self.is_split || counter != VM
    }

    /// The text of the wait for these counts.
    pub fn wait_text(&self, counts: impl Iterator<Item = (CounterId, usize)>) -> String {
        let named = counts.map(|(counter, count)| (self.counters[counter].name, count));
        if self.is_split {
            return named.map(|(name, count)| format!("s_wait_{name} {count}")).collect::<Vec<_>>().join(" and ");
        }
        named.fold("s_waitcnt".to_owned(), |text, (name, count)| format!("{text} {name}({count})"))
    }

    fn queues(&self, instruction: &Instruction) -> Queues {
        const MESSAGES: [Opcode; 3] = [Opcode::s_sendmsg, Opcode::s_sendmsg_rtn_b32, Opcode::s_sendmsg_rtn_b64];
        let row = instruction.row();
        let loads = matches!(row.kind, Kind::Load(_)) || !instruction.dst[0].is_none();
        match row.format() {
            Format::Smem => self.scalar,
            Format::Ds => self.lds,
            Format::Flat if loads => self.flat_load,
            Format::Flat => self.flat_store,
            _ if MESSAGES.contains(&instruction.opcode) => self.scalar,
            format if !format.is_vector_memory() => &[],
            _ if row.kind == Kind::Cache => self.cache,
            _ if loads => self.load,
            _ => self.store,
        }
    }
}

impl Counter {
    fn awaited(&self, isa: Isa, instruction: &Instruction) -> Option<u8> {
        let count = |source, shift: u32| Some((instruction.constant(source)? >> shift) as u8 & self.most);
        match (instruction.opcode, self.own_wait) {
            (Opcode::s_wait_idle, _) => Some(0),
            (Opcode::s_waitcnt, _) if Counting::of(isa).is_split => Some(0),
            (Opcode::s_waitcnt, _) => {
                Some(self.field?(Waitcnt::decode(isa.generation(), instruction.constant(0)? as u16)))
            }
            (Opcode::s_wait_loadcnt_dscnt, Some(Opcode::s_wait_loadcnt))
            | (Opcode::s_wait_storecnt_dscnt, Some(Opcode::s_wait_storecnt)) => count(0, 8),
            (Opcode::s_wait_loadcnt_dscnt | Opcode::s_wait_storecnt_dscnt, Some(Opcode::s_wait_dscnt)) => count(0, 0),
            (opcode, own) if Some(opcode) == own => count(usize::from(opcode.row().format() == Format::Sopk), 0),
            _ => None,
        }
    }
}
