//! The memory model: the cache bits, waits, write-backs and invalidations that make an access or a fence mean what its
//! ordering and scope say. `cargo xtask check-memory-model` compares them with llc's.

use warpwave_amd_isa::{Features, Generation, Opcode, Switches};
use warpwave_amd_mir::{self as mir, Counters, Inst, Memories, Operand, Target, Traits};
use warpwave_ir::{Access, Flags, MetadataId, Op, Ordering, Result, SyncScope, Value, bail};

use super::Selector;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// Also a single thread. The hardware keeps a wave's accesses in order.
    Wave,
    /// A work-group whose waves share their nearest cache.
    Unit,
    /// A work-group that is spread over compute units.
    Group,
    Agent,
    System,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Load,
    Store,
    Both { returns: bool },
}

type CacheOperations = &'static [(Opcode, Switches)];

/// Its arrays of five have an entry for each scope, and those of two for a load and for a store.
struct Model {
    load: [Switches; 5],
    store: [Switches; 5],
    modify: [Switches; 5],
    write_back: [CacheOperations; 5],
    invalidate: [CacheOperations; 5],
    volatile: [Switches; 2],
    nontemporal: [Switches; 2],
    /// Whether a release must wait for vector memory even among waves that share their cache.
    reorders_in_unit: bool,
}

const NONE: Switches = Switches::empty();

const GFX900: Model = {
    const GLC: Switches = Switches::GLC;
    const NEAREST: CacheOperations = &[(Opcode::buffer_wbinvl1_vol, NONE)];
    Model {
        load: [NONE, NONE, GLC, GLC, GLC],
        store: [NONE; 5],
        modify: [NONE; 5],
        write_back: [&[]; 5],
        invalidate: [&[], &[], NEAREST, NEAREST, NEAREST],
        volatile: [GLC, NONE],
        nontemporal: [GLC.union(Switches::SLC); 2],
        ..GFX942
    }
};

const GFX90A: Model = {
    let mut model = GFX900;
    model.write_back[Scope::System as usize] = &[(Opcode::buffer_wbl2, NONE)];
    model.invalidate[Scope::System as usize] = &[(Opcode::buffer_inv, NONE), (Opcode::buffer_wbinvl1_vol, NONE)];
    model
};

const GFX942: Model = {
    const SC0: Switches = Switches::GLC;
    const SC1: Switches = Switches::SC1;
    const BOTH: Switches = SC0.union(SC1);
    Model {
        load: [NONE, SC0, SC0, SC1, BOTH],
        store: [NONE, SC0, SC0, SC1, BOTH],
        modify: [NONE, NONE, NONE, NONE, SC1],
        write_back: [&[], &[], &[], &[(Opcode::buffer_wbl2, SC1)], &[(Opcode::buffer_wbl2, BOTH)]],
        invalidate: [
            &[],
            &[],
            &[(Opcode::buffer_inv, SC0)],
            &[(Opcode::buffer_inv, SC1)],
            &[(Opcode::buffer_inv, BOTH)],
        ],
        volatile: [BOTH; 2],
        nontemporal: [Switches::SLC; 2],
        reorders_in_unit: false,
    }
};

const GFX10: Model = {
    const GLC: Switches = Switches::GLC;
    const BOTH: Switches = GLC.union(Switches::DLC);
    Model {
        load: [NONE, NONE, GLC, BOTH, BOTH],
        volatile: [BOTH, NONE],
        nontemporal: [Switches::SLC, Switches::SLC.union(GLC)],
        ..GFX11
    }
};

const GFX11: Model = {
    const GLC: Switches = Switches::GLC;
    const STREAM: Switches = Switches::SLC.union(Switches::DLC);
    const BOTH: CacheOperations = &[(Opcode::buffer_gl1_inv, NONE), (Opcode::buffer_gl0_inv, NONE)];
    Model {
        load: [NONE, NONE, GLC, GLC, GLC],
        store: [NONE; 5],
        modify: [NONE; 5],
        write_back: [&[]; 5],
        invalidate: [&[], &[], &[(Opcode::buffer_gl0_inv, NONE)], BOTH, BOTH],
        volatile: [GLC.union(Switches::DLC), Switches::DLC],
        nontemporal: [STREAM, STREAM.union(GLC)],
        reorders_in_unit: true,
    }
};

const GFX12: Model = {
    const SCOPES: [Switches; 5] = [NONE, NONE, Switches::SCOPE_SE, Switches::SCOPE_DEV, Switches::SCOPE_SYS];
    Model {
        load: SCOPES,
        store: SCOPES,
        modify: SCOPES,
        write_back: [&[], &[], &[], &[], &[(Opcode::global_wb, Switches::SCOPE_SYS)]],
        invalidate: [
            &[],
            &[],
            &[(Opcode::global_inv, Switches::SCOPE_SE)],
            &[(Opcode::global_inv, Switches::SCOPE_DEV)],
            &[(Opcode::global_inv, Switches::SCOPE_SYS)],
        ],
        volatile: [Switches::SCOPE_SYS; 2],
        nontemporal: [Switches::GLC; 2],
        ..GFX11
    }
};

fn model(target: &Target) -> &'static Model {
    match target.isa.generation() {
        Generation::Gfx9 if target.has(Features::CDNA3) => &GFX942,
        Generation::Gfx9 if target.has(Features::CDNA2) => &GFX90A,
        Generation::Gfx9 => &GFX900,
        Generation::Gfx10 => &GFX10,
        Generation::Gfx11 => &GFX11,
        Generation::Gfx12 => &GFX12,
    }
}

const VECTOR: Counters = Counters::VECTOR_LOADS.union(Counters::VECTOR_STORES);

/// What an atomic access or a fence orders, and for whom.
#[derive(Clone, Copy)]
struct Order {
    ordering: Ordering,
    scope: Scope,
    memories: Memories,
    /// Whether it orders accesses to one memory with those to another.
    crosses: bool,
}

impl Order {
    fn acquires(self) -> bool {
        matches!(self.ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
    }

    fn releases(self) -> bool {
        self.ordering >= Ordering::Release
    }
}

impl Direction {
    /// What tells that the access is done.
    fn counter(self) -> Counters {
        let returns = matches!(self, Self::Load | Self::Both { returns: true });
        if returns { Counters::VECTOR_LOADS } else { Counters::VECTOR_STORES }
    }
}

impl Selector<'_> {
    /// Appends a vector memory instruction with all that its ordering and flags need, and gives its result.
    pub(super) fn emit_access(
        &mut self,
        value: Value,
        mut inst: Inst,
        access: Access,
        way: Direction,
    ) -> Result<Operand> {
        if access.ordering == Ordering::NotAtomic {
            return Ok(self.emit_with_flags(inst, self.function[value].flags, way == Direction::Store));
        }
        let (model, own) = (model(&self.target), inst.memories);
        let ordering = match self.function.op(value) {
            Op::CmpXchg(_, failure) => merge(access.ordering, failure),
            _ => access.ordering,
        };
        let order = self.order(ordering, access.scope, own)?;
        if own.contains(Memories::GLOBAL) && order.ordering > Ordering::Unordered {
            let bits = match way {
                Direction::Load => &model.load,
                Direction::Store => &model.store,
                Direction::Both { .. } => &model.modify,
            };
            inst.modifiers.switches |= bits[order.scope as usize];
        }
        inst.traits |= Traits::ORDERED;
        match way {
            _ if !order.releases() => {}
            Direction::Load => self.wait(order, order.memories, VECTOR),
            _ => self.release(order),
        }
        let result = self.emit_inst(inst)[0];
        if order.acquires() && way != Direction::Store {
            self.wait(Order { ordering: access.ordering, ..order }, own, way.counter());
            self.control_caches(order, &model.invalidate);
        }
        Ok(result)
    }

    /// Appends a load or store that is not atomic, but may be volatile or nontemporal.
    pub(in crate::select) fn emit_with_flags(&mut self, mut inst: Inst, flags: Flags, is_store: bool) -> Operand {
        let (model, is_volatile) = (model(&self.target), flags.contains(Flags::VOLATILE));
        let is_cached = inst.memories != Memories::LDS;
        let is_hinted =
            flags.contains(Flags::NONTEMPORAL) && (!is_volatile || self.target.has(Features::TEMPORAL_HINTS));
        for (applies, bits) in [(is_volatile, model.volatile), (is_hinted, model.nontemporal)] {
            inst.modifiers.switches |= if is_cached && applies { bits[usize::from(is_store)] } else { NONE };
        }
        // gfx12 needs all that came before to be done when a plain store goes out to the system.
        if is_store && inst.modifiers.switches.contains(Switches::SCOPE_SYS) {
            self.wait_for(VECTOR | Counters::SCALAR_LOADS);
        }
        inst.traits.set(Traits::ORDERED, is_volatile);
        let result = self.emit_inst(inst)[0];
        if is_cached && is_volatile {
            self.wait_for(if is_store { Direction::Store } else { Direction::Load }.counter());
        }
        result
    }

    pub(super) fn fence(&mut self, fence: Value, ordering: Ordering, scope: SyncScope) -> Result<()> {
        let mut order = self.order(ordering, scope, Memories::all())?;
        let tags = self.module.metadata.attachment(self.function[fence].metadata, "mmra");
        order.memories =
            tags.map(|tags| self.tagged_memories(tags)).filter(|set| !set.is_empty()).unwrap_or(order.memories);
        if order.releases() {
            self.release(order);
        } else {
            self.wait(order, order.memories, VECTOR);
        }
        if order.acquires() {
            self.control_caches(order, &model(&self.target).invalidate);
        }
        Ok(())
    }

    /// The memories that a fence is limited to by one tag, or by a list of them.
    fn tagged_memories(&self, tags: MetadataId) -> Memories {
        let metadata = &self.module.metadata;
        let named = |tag: MetadataId| match *metadata.items(tag) {
            [Some(prefix), Some(name)] => match (metadata.string(prefix), metadata.string(name)) {
                (Some("amdgpu-synchronize-as"), Some("global")) => Memories::GLOBAL,
                (Some("amdgpu-synchronize-as"), Some("local")) => Memories::LDS,
                _ => Memories::empty(),
            },
            _ => Memories::empty(),
        };
        metadata.items(tags).iter().flatten().fold(named(tags), |all, &tag| all | named(tag))
    }

    /// For an operation on the memories `own`.
    fn order(&self, ordering: Ordering, scope: SyncScope, own: Memories) -> Result<Order> {
        let name = self.module.sync_scope_name(scope);
        let alone = if name == "one-as" { Some("") } else { name.strip_suffix("-one-as") };
        let group = if self.target.cu_mode && !self.target.split_groups { Scope::Unit } else { Scope::Group };
        let scope = match alone.unwrap_or(name) {
            "singlethread" | "wavefront" => Scope::Wave,
            "workgroup" => group,
            "cluster" | "agent" => Scope::Agent,
            "" => Scope::System,
            _ => bail!("the synchronization scope \"{name}\" is not one of this target's"),
        };
        // Only the work-group can see an access to LDS.
        let scope = if own.contains(Memories::GLOBAL) { scope } else { scope.min(group) };
        let crosses = alone.is_none();
        Ok(Order { ordering, scope, memories: if crosses { Memories::all() } else { own }, crosses })
    }

    fn release(&mut self, order: Order) {
        self.control_caches(order, &model(&self.target).write_back);
        self.wait(order, order.memories, VECTOR);
    }

    /// Waits until the scope can see the accesses to some memories. Those to LDS are in order among themselves.
    fn wait(&mut self, order: Order, memories: Memories, vector: Counters) {
        let in_unit = order.scope == Scope::Unit && order.releases() && model(&self.target).reorders_in_unit;
        let mut counters = Counters::empty();
        counters.set(vector, memories.contains(Memories::GLOBAL) && (order.scope > Scope::Unit || in_unit));
        counters.set(Counters::LDS, memories.contains(Memories::LDS) && order.scope > Scope::Wave && order.crosses);
        self.wait_for(counters);
    }

    /// Even with nothing to wait for, this keeps accesses on their side.
    pub(super) fn wait_for(&mut self, counters: Counters) {
        self.push(Inst::new(mir::Op::Wait(counters), &[], &[]));
    }

    fn control_caches(&mut self, order: Order, operations: &[CacheOperations; 5]) {
        for &(opcode, switches) in operations[order.scope as usize] {
            if order.memories.contains(Memories::GLOBAL) {
                // A load that is under way could fill the cache again.
                if opcode == Opcode::buffer_wbinvl1_vol {
                    self.wait_for(VECTOR);
                }
                let mut inst = Inst::machine(opcode, &[], &[]);
                (inst.modifiers.switches, inst.traits, inst.memories) = (switches, Traits::ORDERED, Memories::all());
                self.push(inst);
            }
        }
    }
}

/// The ordering that covers both outcomes of a `cmpxchg`.
fn merge(success: Ordering, failure: Ordering) -> Ordering {
    if (success, failure) == (Ordering::Release, Ordering::Acquire) { Ordering::AcqRel } else { success.max(failure) }
}
