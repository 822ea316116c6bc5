//! Asynchronous copies. A copy to shared memory reads its source at once and fills its destination with junk. The data
//! arrives only when it is waited for, so code that does not wait gives wrong results.

use warpwave_sim::{Cause, Class, fault};

use super::Decoder;
use super::access::skip_cache_hints;
use crate::lanes::{Lanes, Source};
use crate::memory::Place;
use crate::op::Op;
use crate::syntax::{Operand, Register};
use crate::types::{Space, Type};

/// The data of a `cp.async` on its way.
pub struct Copy {
    group: u64,
    offset: u64,
    size: usize,
    bytes: [u8; 16],
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    if !decoder.flag("async") || ["reduce", "tensor"].iter().any(|name| decoder.flag(name)) {
        fault!("this copy is not simulated");
    }
    if decoder.flag("bulk") {
        bulk(decoder)
    } else if decoder.flag("commit_group") {
        Ok(Op::each(Class::Wait, |lanes, lane| {
            lanes.threads.groups[lane] += 1;
            Ok(())
        }))
    } else if decoder.flag("wait_group") {
        let pending = decoder.integer(0)?;
        Ok(Op::each(Class::Wait, move |lanes, lane| {
            deliver(lanes, lane, lanes.threads.groups[lane].saturating_sub(pending))
        }))
    } else if decoder.flag("wait_all") {
        Ok(Op::each(Class::Wait, |lanes, lane| deliver(lanes, lane, u64::MAX)))
    } else if decoder.flag("mbarrier") {
        decoder.ignore(&["arrive", "b64"]);
        let (arrivals, mbarrier) = (decoder.flag("noinc").into(), decoder.shared_address(0)?);
        Ok(Op::each(Class::Shared, move |lanes, lane| {
            deliver(lanes, lane, u64::MAX)?;
            lanes.arrive(lane, lanes.get(mbarrier, lane), arrivals).map(drop)
        }))
    } else {
        start(decoder)
    }
}

fn start(decoder: &mut Decoder) -> Result<Op, Cause> {
    let (count, to, space) = (skip_cache_hints(decoder)?, decoder.shared_address(0)?, decoder.space());
    let from = decoder.address(1, space)?.source;
    let size @ (4 | 8 | 16) = decoder.integer(2)? as usize else { fault!("the size must be 4, 8 or 16") };
    let (length, ignores) = match decoder.peek(3).filter(|_| count > 3) {
        None => (Source::constant(size as u64), Source::constant(0)),
        Some(Operand::Not(_) | Operand::Register(Register { ty: Type::Pred, .. })) => {
            (Source::constant(size as u64), decoder.source(3, Type::Pred)?)
        }
        Some(_) => (decoder.source(3, Type::U32)?, Source::constant(0)),
    };
    Ok(Op::each(Class::Global, move |lanes, lane| {
        let offset = Place::aligned(Space::Shared, lanes.get(to, lane), size as u32)?.address;
        let length = if lanes.get(ignores, lane) == 0 { lanes.get(length, lane) as usize } else { 0 };
        let mut bytes = [0; 16];
        if length > size {
            fault!("the source has {length} bytes, but the copy only {size}");
        } else if length > 0 {
            let address = Place::aligned(Space::Global, lanes.get(from, lane), size as u32)?.address;
            lanes.block.memory.read(address, &mut bytes[..length])?;
        }
        lanes.threads.copies[lane].push_back(Copy { group: lanes.threads.groups[lane], offset, size, bytes });
        lanes.block.junk.fill(&mut bytes);
        lanes.block.shared.write(lanes.accessor(lane), offset, &bytes[..size])
    }))
}

/// Completes the lane's copies in the groups before this one.
fn deliver(lanes: &mut Lanes, lane: usize, group: u64) -> Result<(), Cause> {
    while let Some(copy) = lanes.threads.copies[lane].pop_front_if(|copy| copy.group < group) {
        lanes.block.shared.write(lanes.accessor(lane), copy.offset, &copy.bytes[..copy.size])?;
    }
    Ok(())
}

/// A bulk copy to global memory is done at once, which leaves nothing to wait for.
fn bulk(decoder: &mut Decoder) -> Result<Op, Cause> {
    skip_cache_hints(decoder)?;
    if decoder.flag("commit_group") {
        return Ok(Op::new(Class::Wait, |_| Ok(())));
    } else if decoder.flag("wait_group") {
        decoder.flag("read");
        return decoder.integer(0).map(|_| Op::new(Class::Wait, |_| Ok(())));
    } else if decoder.flag("prefetch") {
        decoder.ignore(&["L2", "global"]);
        decoder.address(0, Space::Global)?;
        return decoder.source(1, Type::U32).map(|_| Op::new(Class::Wait, |_| Ok(())));
    }
    let spaces = [decoder.space(), decoder.space()];
    let [to, from] = [decoder.address(0, spaces[0])?.source, decoder.address(1, spaces[1])?.source];
    let size = decoder.source(2, Type::U32)?;
    let mbarrier = match spaces {
        [Space::Global, Space::Shared] if decoder.flag("bulk_group") => None,
        [Space::Shared, Space::Global | Space::Shared] if decoder.flag("mbarrier::complete_tx::bytes") => {
            Some(decoder.address(3, Space::Shared)?.source)
        }
        _ => fault!("this copy is not simulated"),
    };
    Ok(Op::each(Class::Global, move |lanes, lane| {
        let [to, from, size] = [to, from, size].map(|source| lanes.get(source, lane));
        if !(to | from | size).is_multiple_of(16) {
            fault!("a bulk copy of {size} bytes from {from:#x} to {to:#x} is misaligned");
        } else if size > lanes.block.shared.size() {
            fault!("a bulk copy of {size} bytes is larger than shared memory");
        }
        let (by, mut bytes) = (lanes.accessor(lane), vec![0; size as usize]);
        match spaces[1] {
            Space::Shared => bytes.copy_from_slice(lanes.block.shared.read(by, from, size as usize)?),
            _ => lanes.block.memory.read(from, &mut bytes)?,
        }
        let Some(mbarrier) = mbarrier else { return lanes.block.memory.write(to, &bytes) };
        let mut junk = bytes.clone();
        lanes.block.junk.fill(&mut junk);
        lanes.block.shared.write(by, to, &junk)?;
        lanes.common.mbarriers.send(lanes.get(mbarrier, lane), by, to, bytes)
    }))
}
