//! Loads, stores, fences and hints to the caches.

use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use super::decoder::Address;
use crate::lanes::{Destination, Source};
use crate::memory::Place;
use crate::op::Op;
use crate::state::Ordering;
use crate::syntax::Operand;
use crate::types::{Kind, Space, Type};

const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];

#[rustfmt::skip]
const CACHE_HINTS: &[&str] = &[
    "ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc", "L1::evict_normal", "L1::evict_unchanged", "L1::evict_first",
    "L1::evict_last", "L1::no_allocate", "L2::evict_normal", "L2::evict_unchanged", "L2::evict_first", "L2::evict_last",
    "L2::64B", "L2::128B", "L2::256B",
];

/// Takes the hints, and the policy that `.L2::cache_hint` adds as the last operand. Gives how many operands are left.
pub fn skip_cache_hints(decoder: &mut Decoder) -> Result<usize, Cause> {
    decoder.ignore(CACHE_HINTS);
    let last = decoder.operand_count().saturating_sub(1);
    if decoder.flag("L2::cache_hint") { decoder.source(last, Type::B64).map(|_| last) } else { Ok(last + 1) }
}

/// Takes the semantics and the scope. Gives `None` for a weak access.
pub fn ordering(decoder: &mut Decoder) -> Option<Ordering> {
    decoder.ignore(SCOPES);
    decoder.ignore(&["weak", "mmio"]);
    decoder.modifier(|name| {
        let (acquires, releases) = match name {
            "relaxed" | "volatile" => (false, false),
            "acquire" => (true, false),
            "release" => (false, true),
            "acq_rel" | "sc" => (true, true),
            _ => return None,
        };
        Some(Ordering { acquires, releases })
    })
}

/// What loads, stores and atomic operations have in common.
#[derive(Clone, Copy)]
pub struct Access {
    pub class: Class,
    pub space: Space,
    pub address: Source,
    pub ty: Type,
    /// The bytes of all elements.
    pub size: u32,
    pub ordering: Option<Ordering>,
}

impl Access {
    pub fn decode(decoder: &mut Decoder, address_index: usize) -> Result<Self, Cause> {
        skip_cache_hints(decoder)?;
        let count = decoder.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1);
        let (ordering, space, ty) = (ordering(decoder), decoder.space(), decoder.ty()?);
        let Address { space, source: address, slot } = decoder.address(address_index, space)?;
        let class = match (space, slot) {
            // A call's parameters end up in registers.
            (Space::Param, Some((slot, _))) if !decoder.context.function.is_kernel || slot.is_in_frame() => {
                Class::Vector
            }
            (Space::Param | Space::Const, _) => Class::Constant,
            (Space::Shared, _) => Class::Shared,
            (Space::Local, _) => Class::Stack,
            (Space::Global | Space::Generic, _) => Class::Global,
        };
        decoder.needs_order |= ordering.is_some() && class == Class::Global;
        Ok(Self { class, space, address, ty, size: ty.bytes() * count, ordering })
    }

    /// The bytes that each register's row holds.
    pub fn element_size(&self) -> u32 {
        self.ty.bytes().min(8)
    }

    pub fn check_count<T>(&self, elements: Vec<T>) -> Result<Vec<T>, Cause> {
        if elements.len() != (self.size / self.element_size()) as usize {
            fault!("it has the wrong number of elements");
        }
        Ok(elements)
    }

    /// If the address names a variable and the access leaves it, an operation that faults.
    fn overrun(&self, decoder: &mut Decoder, address_index: usize) -> Result<Option<Op>, Cause> {
        let (size, slot) = (self.size, decoder.address(address_index, self.space)?.slot);
        let Some((length, offset)) = slot.and_then(|(slot, offset)| Some((slot.extent()?, offset))) else {
            return Ok(None);
        };
        Ok((offset.saturating_add(size.into()) > length).then(|| {
            Op::new(self.class, move |_| {
                let offset = offset as i64;
                fault!("an access of {size} bytes at offset {offset} is outside the variable, which has {length} bytes")
            })
        }))
    }
}

pub fn load(decoder: &mut Decoder) -> Result<Op, Cause> {
    let access = Access::decode(decoder, 1)?;
    let destinations = access.check_count(decoder.destinations(0)?)?;
    let load = [load_of::<1>, load_of::<2>, load_of::<4>, load_of::<8>][access.element_size().ilog2() as usize];
    let atomic = access.ordering.is_some() || decoder.precedes_swap();
    Ok(access.overrun(decoder, 1)?.unwrap_or_else(|| load(access, destinations, atomic)))
}

fn load_of<const N: usize>(access: Access, destinations: Vec<Destination>, atomic: bool) -> Op {
    let Access { class, space, address, ty, size, ordering } = access;
    let sign = if ty.kind() == Kind::Signed { 1 << (8 * N - 1) } else { 0 };
    Op::new(class, move |lanes| {
        lanes.threads.polls += u32::from(ordering.is_some());
        lanes.each(|lanes, lane| {
            let place = Place::aligned(space, lanes.get(address, lane), size)?;
            for (index, &destination) in destinations.iter().enumerate() {
                let bits = lanes.load::<N>(lane, place.plus((index * N) as u64), atomic)?;
                lanes.set(destination, lane, (bits ^ sign).wrapping_sub(sign));
            }
            if let Some(ordering) = ordering {
                lanes.after_atomic_load(lane, place, ordering);
            }
            Ok(())
        })
    })
}

pub fn store(decoder: &mut Decoder) -> Result<Op, Cause> {
    let access = Access::decode(decoder, 0)?;
    let sources = access.check_count(decoder.sources(1, access.ty)?)?;
    let store = [store_of::<1>, store_of::<2>, store_of::<4>, store_of::<8>][access.element_size().ilog2() as usize];
    Ok(access.overrun(decoder, 0)?.unwrap_or_else(|| store(access, sources)))
}

fn store_of<const N: usize>(Access { class, space, address, size, ordering, .. }: Access, sources: Vec<Source>) -> Op {
    Op::each(class, move |lanes, lane| {
        let place = Place::aligned(space, lanes.get(address, lane), size)?;
        for (index, &source) in sources.iter().enumerate() {
            lanes.store::<N>(lane, place.plus((index * N) as u64), ordering.is_some(), lanes.get(source, lane))?;
        }
        if let Some(ordering) = ordering {
            lanes.after_atomic_store(lane, place, ordering);
        }
        Ok(())
    })
}

/// Every access takes effect at once, so a fence matters only to the detection of races.
pub fn fence(decoder: &mut Decoder) -> Result<Op, Cause> {
    ordering(decoder);
    decoder.space();
    decoder.ignore(&["gl", "proxy", "alias", "async", "async::generic", "mbarrier_init"]);
    decoder.ignore(&["sync_restrict::shared::cta", "sync_restrict::shared::cluster"]);
    Ok(Op::new(Class::Wait, |lanes| {
        lanes.fence();
        Ok(())
    }))
}

pub fn cache_hint(decoder: &mut Decoder) -> Result<Op, Cause> {
    decoder.ignore(CACHE_HINTS);
    decoder.ignore(&["L1", "L2", "tensormap", "fractional", "range", "cvt", "b64"]);
    let (space, mut destination) = (decoder.space(), Destination::SINK);
    for index in 0..decoder.operand_count() {
        match decoder.operand(index)? {
            Operand::Address(_) => _ = decoder.address(index, space)?,
            _ if index == 0 => destination = decoder.destination(0)?,
            _ => {}
        }
    }
    Ok(Op::map(Class::Wait, destination, [], |[]| 0))
}
