//! Loads and stores.

use smallvec::SmallVec;
use warpwave_ir::{Access, Flags, Op, Ordering, Result, Value, bail};

use super::atomic::Order;
use super::matching;
use super::pointer::{effective_space, qualifier};
use super::registers::pack;
use crate::space::{CONST, GLOBAL, LOCAL, PARAM};
use crate::syntax::{Address, Base, Braces, Class, Operand, Piece, Register, emit, put};
use crate::writer::Writer;

/// The one operand, or the vector of operands, that an access moves.
pub struct Data<'a, T>(pub &'a [T]);

impl<T: Piece + Copy> Piece for Data<'_, T> {
    fn write(self, w: &mut Writer) {
        match *self.0 {
            [only] => put!(w, only),
            _ => put!(w, Braces(self.0.iter().copied())),
        }
    }
}

/// The end of the opcode of an access of `count` elements. `letter` is `b`, or `s` or `u` for a load that extends.
#[inline]
pub fn shape(count: usize, letter: char, bits: u32) -> impl Piece + Copy {
    ((count > 1).then_some((".v", count)), ('.', letter), bits)
}

/// A pointer as an operand, and the state space that the instruction must name.
pub fn locate(w: &mut Writer, pointer: Value) -> (Address, u32) {
    let (address, space) = (w.address(pointer), w.function.ty(pointer).space());
    (address, if matches!(address.base, Base::Register(_)) { effective_space(w, space) } else { space })
}

/// What a load and a store have in common.
struct Plan {
    address: Address,
    order: Order,
    /// The opcode's qualifiers: of ordering, of scope, and of the state space.
    qualifiers: (&'static str, &'static str, &'static str),
    /// How many values share a register, when they cannot move as a vector.
    group: usize,
}

impl Plan {
    fn new(w: &mut Writer, value: Value, access: Access, values: &[Value], loads: bool) -> Result<Self> {
        let (address, space) = locate(w, w.function.operand(value, 0));
        let flags = w.function[value].flags;
        // No other thread writes these spaces, and their instructions take no ordering.
        let shared = !matches!(space, LOCAL | CONST | PARAM);
        let atomic = shared && access.ordering != Ordering::NotAtomic;
        let order = if atomic { Order::new(w, access, space, loads, !loads)? } else { Order::NONE };
        let volatile = atomic && order.semantics.is_empty() || shared && !atomic && flags.contains(Flags::VOLATILE);
        let qualifiers = match space {
            _ if volatile => (".volatile", "", qualifier(w, space)?),
            GLOBAL if loads && !atomic && (flags.contains(Flags::INVARIANT) || is_constant(w, address)) => {
                ("", "", ".global.nc")
            }
            _ => (order.semantics, order.scope, qualifier(w, space)?),
        };
        let bits = access.narrow.map_or(w.class(values[0]).bits(), |narrow| narrow.bits());
        let group = match values.len() {
            count if atomic && access.narrow.is_none() => count,
            8 if bits == 16 && access.narrow.is_none() => 2,
            _ => 1,
        };
        if group as u32 * bits > 64 {
            w.require("an atomic access of 128 bits", 70, if order.scope == ".sys" { 84 } else { 83 })?;
        }
        Ok(Self { address, order, qualifiers, group })
    }
}

fn is_constant(w: &Writer, address: Address) -> bool {
    matches!(address.base, Base::Symbol(id) if w.module[id].variable().is_some_and(|variable| variable.constant))
}

/// The width in memory, and the most elements of one access: only words come in eights.
fn element(access: Access, class: Class) -> (u32, usize) {
    access.narrow.map_or((class.bits(), 8), |narrow| (narrow.bits(), 4))
}

pub fn load(w: &mut Writer, value: Value, access: Access) -> Result<()> {
    let values: SmallVec<[Value; 8]> = w.function.parts(value).collect();
    let plan = Plan::new(w, value, access, &values, true)?;
    let targets: SmallVec<[Register; 8]> = (values.chunks(plan.group))
        .map(|group| match *group {
            [only] => w.register(only),
            _ => w.temporary(Class::holding(w.class(group[0]).bits() * group.len() as u32)),
        })
        .collect();
    let (bits, most) = element(access, targets[0].class);
    let letter = access.narrow.map_or('b', |narrow| if narrow.is_signed() { 's' } else { 'u' });
    plan.order.write_before(w);
    for (index, targets) in (0..).zip(targets.chunks(most)) {
        let address = plan.address.plus(index * u64::from(bits) / 2);
        emit!(w, "ld", plan.qualifiers, shape(targets.len(), letter, bits); Data(targets), address);
    }
    plan.order.write_after(w);
    for (group, whole) in values.chunks(plan.group).zip(targets).filter(|_| plan.group > 1) {
        emit!(w, "mov", whole.class; Braces(group), whole);
    }
    Ok(())
}

pub fn store(w: &mut Writer, value: Value, access: Access) -> Result<()> {
    let values = &w.function.operands(value)[1..];
    if matches!(w.function.ty(w.function.operand(value, 0)).space(), CONST | PARAM) {
        bail!("constant memory and parameters cannot be stored to");
    }
    let plan = Plan::new(w, value, access, values, false)?;
    let sources: SmallVec<[Operand; 8]> = (values.chunks(plan.group))
        .map(|group| match *group {
            // A store cuts off a wider register by itself.
            [only]
                if values.len() == 1
                    && let Some([wide]) = matching(w, only, Op::Trunc) =>
            {
                w.untyped_operand(wide)
            }
            [only] => w.untyped_operand(only),
            _ => pack(w, group).into(),
        })
        .collect();
    let (bits, most) = element(access, Class::holding(w.class(values[0]).bits() * plan.group as u32));
    plan.order.write_before(w);
    for (index, sources) in (0..).zip(sources.chunks(most)) {
        let address = plan.address.plus(index * u64::from(bits) / 2);
        emit!(w, "st", plan.qualifiers, shape(sources.len(), 'b', bits); address, Data(sources));
    }
    plan.order.write_after(w);
    Ok(())
}
