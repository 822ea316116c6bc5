//! Atomic operations and fences.
//!
//! From sm_70 on, PTX's memory model has LLVM's orderings, except that a sequentially consistent access is a
//! `fence.sc` and then an acquiring or releasing one. Earlier processors get `membar` around a relaxed access.

use warpwave_ir::{Access, Ordering, Result, RmwOp, SyncScope, Value, bail};

use super::memory::locate;
use super::pointer::qualifier;
use super::registers::pack;
use super::unsupported;
use crate::space::{CONST, LOCAL, PARAM, SHARED};
use crate::syntax::{Address, Braces, Class, Commas, Operand, emit, float_suffix};
use crate::writer::Writer;

/// How an access gets its ordering.
#[derive(Clone, Copy)]
pub struct Order {
    /// Empty before sm_70.
    pub semantics: &'static str,
    pub scope: &'static str,
    before: Option<Fence>,
    after: Option<Fence>,
}

/// An opcode and its scope.
type Fence = (&'static str, &'static str);

fn has_memory_model(w: &Writer) -> bool {
    w.options.has(70, 60)
}

fn scope_qualifier(w: &Writer, scope: SyncScope) -> Result<&'static str> {
    Ok(match w.module.sync_scope_name(scope) {
        "" => ".sys",
        "singlethread" | "block" => ".cta",
        "cluster" if w.options.has(90, 78) => ".cluster",
        "cluster" | "device" => ".gpu",
        other => bail!("PTX has no synchronisation scope \"{other}\""),
    })
}

/// Whether another block may reach this one's shared memory.
fn reaches_cluster(w: &Writer) -> bool {
    w.options.has(90, 78) && (!w.module[w.id].is_kernel() || w.unit.may_use_clusters())
}

fn fence_for(w: &Writer, ordering: Ordering, scope: &'static str) -> Fence {
    match ordering {
        _ if !has_memory_model(w) => ("membar", if scope == ".gpu" { ".gl" } else { scope }),
        Ordering::SeqCst => ("fence.sc", scope),
        _ => ("fence.acq_rel", scope),
    }
}

impl Order {
    pub const NONE: Self = Self { semantics: "", scope: "", before: None, after: None };

    pub fn new(w: &Writer, access: Access, space: u32, reads: bool, writes: bool) -> Result<Self> {
        use Ordering::{AcqRel, Acquire, Release, SeqCst};
        let ordering = if access.scope == SyncScope::SINGLE_THREAD { Ordering::Monotonic } else { access.ordering };
        // Only a block, or its cluster, can see its shared memory, and a wider scope makes fences far dearer.
        let scope = match scope_qualifier(w, access.scope)? {
            ".sys" | ".gpu" | ".cluster" if space == SHARED => {
                if reaches_cluster(w) {
                    ".cluster"
                } else {
                    ".cta"
                }
            }
            scope => scope,
        };
        let acquires = reads && matches!(ordering, Acquire | AcqRel | SeqCst);
        let releases = writes && matches!(ordering, Release | AcqRel | SeqCst);
        let fence = |wanted: bool| wanted.then(|| fence_for(w, ordering, scope));
        if !has_memory_model(w) {
            let scope = if w.options.has(60, 50) { scope } else { "" };
            let before = fence(releases || ordering == SeqCst);
            return Ok(Self { semantics: "", scope, before, after: fence(acquires) });
        }
        let semantics = match (acquires, releases) {
            (true, true) if ordering != SeqCst => ".acq_rel",
            (true, _) => ".acquire",
            (false, true) => ".release",
            (false, false) => ".relaxed",
        };
        Ok(Self { semantics, scope, before: fence(ordering == SeqCst), after: None })
    }

    pub fn write_before(self, w: &mut Writer) {
        self.before.into_iter().for_each(|fence| emit!(w, fence));
    }

    pub fn write_after(self, w: &mut Writer) {
        self.after.into_iter().for_each(|fence| emit!(w, fence));
    }
}

pub fn fence(w: &mut Writer, ordering: Ordering, scope: SyncScope) -> Result<()> {
    if scope != SyncScope::SINGLE_THREAD {
        emit!(w, fence_for(w, ordering, scope_qualifier(w, scope)?));
    }
    Ok(())
}

/// A value of one or two parts as one operand.
fn operand(w: &mut Writer, parts: &[Value]) -> Operand {
    if let &[only] = parts { w.operand(only) } else { pack(w, parts).into() }
}

pub fn modify(w: &mut Writer, value: Value, operation: RmwOp, access: Access) -> Result<()> {
    let parts = &w.function.operands(value)[1..];
    let (class, mut source) = (w.class(parts[0]), operand(w, parts));
    let (signed, unsigned) = (class.integer(true), class.integer(false));
    let opcode = match operation {
        RmwOp::Xchg => (".exch", if parts.len() > 1 { ".b128" } else { class.untyped() }),
        RmwOp::Add => (".add", unsigned),
        RmwOp::Sub => {
            let negated = w.temporary(class);
            emit!(w, "neg", signed; negated, source);
            source = negated.into();
            (".add", unsigned)
        }
        RmwOp::And => (".and", class.untyped()),
        RmwOp::Or => (".or", class.untyped()),
        RmwOp::Xor => (".xor", class.untyped()),
        RmwOp::Max => (".max", signed),
        RmwOp::Min => (".min", signed),
        RmwOp::UMax => (".max", unsigned),
        RmwOp::UMin => (".min", unsigned),
        RmwOp::UIncWrap => (".inc", unsigned),
        RmwOp::UDecWrap => (".dec", unsigned),
        RmwOp::FAdd => {
            let ty = w.function.ty(value);
            (if ty.width() == 16 { ".add.noftz" } else { ".add" }, float_suffix(ty))
        }
        _ => return Err(unsupported(w, value)),
    };
    let place = locate(w, w.function.operand(value, 0));
    write(w, value, access, place, opcode, &[source])
}

pub fn compare_and_swap(w: &mut Writer, value: Value, mut access: Access, on_failure: Ordering) -> Result<()> {
    access.ordering = match (access.ordering, on_failure) {
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        (on_success, _) => on_success.max(on_failure),
    };
    let parts = &w.function.operands(value)[1..];
    let (expected, new) = parts.split_at(parts.len() / 2);
    let (address, space) = locate(w, w.function.operand(value, 0));
    let class = w.class(new[0]);
    if let (LOCAL, &[expected, new]) = (space, parts) {
        let equal = w.temporary(Class::Pred);
        emit!(w, "ld.local", class; value, address);
        emit!(w, "setp.eq", class; equal, value, expected);
        emit!(w, '@', equal, " st.local", class; address, new);
        return Ok(());
    }
    let sources = [operand(w, expected), operand(w, new)];
    write(w, value, access, (address, space), (".cas", if new.len() > 1 { ".b128" } else { class.untyped() }), &sources)
}

fn write(
    w: &mut Writer,
    value: Value,
    access: Access,
    (address, space): (Address, u32),
    opcode: (&str, &str),
    sources: &[Operand],
) -> Result<()> {
    if matches!(space, LOCAL | CONST | PARAM) {
        bail!("PTX has no such `{}` in address space {space}", w.function.op(value).keyword());
    }
    let order = Order::new(w, access, space, true, true)?;
    let qualifiers = (order.semantics, order.scope, qualifier(w, space)?);
    let sources = Commas(sources.iter().copied());
    let reduces =
        !matches!(opcode.0, ".exch" | ".cas") && matches!(access.ordering, Ordering::Monotonic | Ordering::Release);
    order.write_before(w);
    if opcode.1 == ".b128" {
        w.require("an atomic operation on 128 bits", 90, if order.scope == ".sys" { 84 } else { 83 })?;
        let whole = w.temporary(Class::B128);
        emit!(w, "atom", qualifiers, opcode; whole, address, sources);
        emit!(w, "mov.b128"; Braces(w.function.parts(value)), whole);
    } else if reduces && !w.is_used(value) {
        emit!(w, "red", qualifiers, opcode; address, sources);
    } else {
        emit!(w, "atom", qualifiers, opcode; value, address, sources);
    }
    order.write_after(w);
    Ok(())
}
