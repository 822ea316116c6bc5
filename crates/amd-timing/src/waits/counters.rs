//! Each generation's counters of outstanding operations: what they count, in which order, and how to wait for them.

use warpwave_amd_isa::immediate::Waitcnt;
use warpwave_amd_isa::{Format, Generation, Kind, Opcode};
use warpwave_amd_mir::{Inst, Operand};

use crate::uses::{control, immediate};

/// The first three are the fields of `s_waitcnt`. The last three are gfx12's, where `Lgkm` counts LDS alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    Vm,
    Exp,
    Lgkm,
    Vs,
    Km,
    Sample,
    Bvh,
}

pub const COUNTERS: usize = Counter::Bvh as usize + 1;

/// How many operations each counter may still have outstanding after a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts(pub [u8; COUNTERS]);

impl Counts {
    pub const ANY: u8 = u8::MAX;
    pub const NO_WAIT: Self = Self([Self::ANY; COUNTERS]);

    const fn zero(mut counters: &[Counter]) -> Self {
        let mut counts = Self::NO_WAIT;
        while let [counter, rest @ ..] = counters {
            (counts.0[*counter as usize], counters) = (0, rest);
        }
        counts
    }

    pub fn limit(&mut self, counter: Counter, count: u8) {
        self.0[counter as usize] = count.min(self.0[counter as usize]);
    }

    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|counter| self.0[counter].min(other.0[counter])))
    }
}

/// An operation's place in a counter. Those that are in order complete as they were issued, the others at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    pub counter: Counter,
    pub in_order: bool,
}

const fn in_order(counter: Counter) -> Queue {
    Queue { counter, in_order: true }
}

const fn unordered(counter: Counter) -> Queue {
    Queue { counter, in_order: false }
}

/// An export writes no register, but reads its sources and `exec` long after it has issued.
pub const EXPORTS: Queue = unordered(Counter::Exp);

/// What an instruction starts. An atomic is a load if it returns something, and else a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Load,
    Store,
    FlatLoad,
    FlatStore,
    WriteBack,
    Lds,
    ScalarMemory,
    Message,
    /// Loads that gfx12 counts apart.
    Sample,
    Ray,
    /// The rest are counted alike in all generations.
    Export,
    Parameter,
}

impl Event {
    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        let opcode = inst.opcode()?;
        let row = opcode.row();
        let loads = matches!(row.kind, Kind::Load(_)) || !inst.dst[0].is_none();
        Some(match (row.format(), opcode) {
            (Format::Smem, _) => Self::ScalarMemory,
            (Format::Ds, _) => Self::Lds,
            (Format::Exp, _) => Self::Export,
            (Format::Ldsdir, _) => Self::Parameter,
            (Format::Flat, _) if loads => Self::FlatLoad,
            (Format::Flat, _) => Self::FlatStore,
            (_, Opcode::s_sendmsg | Opcode::s_sendmsg_rtn_b32 | Opcode::s_sendmsg_rtn_b64) => Self::Message,
            (_, Opcode::s_get_barrier_state) => Self::Message,
            (_, Opcode::buffer_wbl2 | Opcode::global_wb) => Self::WriteBack,
            (format, _) if !format.is_vector_memory() || row.kind == Kind::Cache => return None,
            _ if row.image().is_some_and(|image| image.is_ray()) => Self::Ray,
            _ if row.image().is_some_and(|image| image.is_sampled()) => Self::Sample,
            _ if loads => Self::Load,
            _ => Self::Store,
        })
    }
}

pub struct Counting {
    generation: Generation,
    /// The count that waits for nothing, which a counter never exceeds.
    pub most: [u8; COUNTERS],
    /// In the order of [`Event`].
    queues: [&'static [Queue]; 8],
    /// The counters that have an instruction to themselves. It is used for those that `s_waitcnt` lacks.
    own_waits: &'static [(Counter, Opcode)],
    /// What a function waits for when it is entered, and before it returns.
    pub at_calls: Counts,
    /// Whether a wave can give up its vector registers while its last stores complete.
    pub can_release_registers: bool,
}

const GFX9: Counting = {
    use Counter::*;
    let (memory, flat): (&[_], &[_]) = (const { &[in_order(Vm)] }, const { &[unordered(Vm), unordered(Lgkm)] });
    let scalar: &[_] = const { &[unordered(Lgkm)] };
    Counting {
        generation: Generation::Gfx9,
        most: [63, 7, 15, 0, 0, 0, 0],
        queues: [memory, memory, flat, flat, &[unordered(Vm)], &[in_order(Lgkm)], scalar, scalar],
        own_waits: &[],
        at_calls: Counts::zero(&[Vm, Exp, Lgkm]),
        can_release_registers: false,
    }
};

const GFX10: Counting = Counting { generation: Generation::Gfx10, can_release_registers: false, ..GFX11 };

const GFX11: Counting = {
    use Counter::*;
    Counting {
        generation: Generation::Gfx11,
        most: [63, 7, 63, 63, 0, 0, 0],
        queues: [
            &[in_order(Vm)],
            &[in_order(Vs)],
            &[in_order(Vm), in_order(Lgkm)],
            &[in_order(Vs), in_order(Lgkm)],
            &[],
            &[in_order(Lgkm)],
            &[unordered(Lgkm)],
            &[unordered(Lgkm)],
        ],
        own_waits: &[
            (Vm, Opcode::s_waitcnt_vmcnt),
            (Exp, Opcode::s_waitcnt_expcnt),
            (Lgkm, Opcode::s_waitcnt_lgkmcnt),
            (Vs, Opcode::s_waitcnt_vscnt),
        ],
        at_calls: Counts::zero(&[Vm, Exp, Lgkm]),
        can_release_registers: true,
    }
};

const GFX12: Counting = {
    use Counter::*;
    let [load, store, flat_load, flat_store, _, lds, ..] = GFX11.queues;
    Counting {
        generation: Generation::Gfx12,
        most: [63, 7, 63, 63, 31, 63, 7],
        queues: [load, store, flat_load, flat_store, store, lds, &[unordered(Km)], &[unordered(Km)]],
        own_waits: &[
            (Vm, Opcode::s_wait_loadcnt),
            (Exp, Opcode::s_wait_expcnt),
            (Lgkm, Opcode::s_wait_dscnt),
            (Vs, Opcode::s_wait_storecnt),
            (Km, Opcode::s_wait_kmcnt),
            (Sample, Opcode::s_wait_samplecnt),
            (Bvh, Opcode::s_wait_bvhcnt),
        ],
        at_calls: Counts::zero(&[Vm, Exp, Lgkm, Km, Sample, Bvh]),
        can_release_registers: true,
    }
};

/// gfx12's waits for LDS and another counter, whose count is in the high byte.
const WITH_LDS: [(Counter, Opcode); 2] =
    [(Counter::Vm, Opcode::s_wait_loadcnt_dscnt), (Counter::Vs, Opcode::s_wait_storecnt_dscnt)];

impl Counting {
    pub fn of(generation: Generation) -> &'static Self {
        match generation {
            Generation::Gfx9 => &GFX9,
            Generation::Gfx10 => &GFX10,
            Generation::Gfx11 => &GFX11,
            Generation::Gfx12 => &GFX12,
        }
    }

    #[inline]
    pub fn queues(&self, event: Event) -> &'static [Queue] {
        match event {
            Event::Export => &[EXPORTS],
            Event::Parameter => const { &[in_order(Counter::Exp)] },
            Event::Sample if self.is_split() => const { &[in_order(Counter::Sample)] },
            Event::Ray if self.is_split() => const { &[in_order(Counter::Bvh)] },
            Event::Sample | Event::Ray => self.queues[Event::Load as usize],
            _ => self.queues[event as usize],
        }
    }

    /// Whether there is no wait for three counters at once.
    fn is_split(&self) -> bool {
        self.generation >= Generation::Gfx12
    }

    /// Whether the operations of a queue write their registers in their order too.
    #[inline]
    pub fn writes_in_order(&self, queue: Queue) -> bool {
        queue.in_order && (!self.is_split() || queue.counter == Counter::Lgkm)
    }

    /// What a wait instruction with constant counts waits for.
    #[inline]
    pub fn decode(&self, inst: &Inst) -> Option<Counts> {
        let opcode = inst.opcode().filter(|opcode| opcode.row().kind == Kind::Control)?;
        let mut counts = Counts::NO_WAIT;
        if self.is_split() {
            let &(counter, _) = self.own_waits.iter().find(|own| own.1 == opcode)?;
            counts.limit(counter, immediate(inst.src[0]) as u8 & self.most[counter as usize]);
        } else if opcode == Opcode::s_waitcnt {
            let Waitcnt { vm, exp, lgkm } = Waitcnt::decode(self.generation, immediate(inst.src[0]));
            counts.0[..3].copy_from_slice(&[vm, exp, lgkm]);
        } else {
            let &(counter, _) = self.own_waits.iter().find(|own| own.1 == opcode && inst.src[0] == Operand::Null)?;
            counts.limit(counter, immediate(inst.src[1]) as u8 & self.most[counter as usize]);
        }
        Some(Counts(std::array::from_fn(|i| if counts.0[i] < self.most[i] { counts.0[i] } else { Counts::ANY })))
    }

    pub fn encode(&self, Counts(mut counts): Counts) -> impl Iterator<Item = Inst> {
        let is_awaited = |counter: Counter| counts[counter as usize] != Counts::ANY;
        let with_lds = WITH_LDS.iter().find(|pair| is_awaited(pair.0) && is_awaited(Counter::Lgkm));
        let mut take = |counter: Counter| std::mem::replace(&mut counts[counter as usize], Counts::ANY);
        let combined = if self.is_split() {
            with_lds.map(|&(other, opcode)| control(opcode, u16::from_le_bytes([take(Counter::Lgkm), take(other)])))
        } else {
            let fields @ [vm, exp, lgkm] = [Counter::Vm, Counter::Exp, Counter::Lgkm].map(take);
            (fields != [Counts::ANY; 3])
                .then(|| control(Opcode::s_waitcnt, Waitcnt { vm, exp, lgkm }.encode(self.generation)))
        };
        let separate = self.own_waits.iter().filter_map(move |&(counter, opcode)| {
            let count = Some(counts[counter as usize]).filter(|&count| count != Counts::ANY)?.into();
            Some(match opcode.row().format() {
                Format::Sopk => Inst::machine(opcode, &[], &[Operand::Null, Operand::Immediate(count)]),
                _ => control(opcode, count),
            })
        });
        combined.into_iter().chain(separate)
    }
}
