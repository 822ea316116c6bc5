//! Barrier objects in shared memory. Their state is kept beside the memory, so that one that was never initialised
//! faults.

use std::collections::BTreeMap;

use warpwave_sim::{Accessor, Cause, Class, fault};

use super::Decoder;
use super::access::ordering;
use crate::lanes::{Lanes, Source};
use crate::memory::Place;
use crate::op::Op;
use crate::types::{Space, Type};

const MAX_COUNT: u64 = (1 << 20) - 1;

/// By their offsets.
#[derive(Default)]
pub struct Mbarriers(BTreeMap<u64, Mbarrier>);

#[derive(Default)]
struct Mbarrier {
    phase: u64,
    expected: u64,
    pending: u64,
    /// The bytes that have been announced and have not arrived.
    transactions: i64,
    /// Bulk copies that arrive when the barrier is next tested: who made each, its destination and its data.
    copies: Vec<(Accessor, u64, Vec<u8>)>,
}

impl Mbarrier {
    fn advance(&mut self) {
        if self.pending == 0 && self.transactions == 0 {
            (self.phase, self.pending) = (self.phase + 1, self.expected);
        }
    }
}

impl Mbarriers {
    fn at(&mut self, offset: u64) -> Result<&mut Mbarrier, Cause> {
        self.0.get_mut(&offset).ok_or_else(|| Cause::new(format!("there is no initialised mbarrier at {offset:#x}")))
    }

    pub(super) fn send(&mut self, offset: u64, by: Accessor, to: u64, bytes: Vec<u8>) -> Result<(), Cause> {
        self.at(offset).map(|mbarrier| mbarrier.copies.push((by, to, bytes)))
    }
}

impl Lanes<'_, '_> {
    /// Gives the state before the arrival: the phase, above the pending count.
    pub(super) fn arrive(&mut self, lane: usize, offset: u64, count: u64) -> Result<u64, Cause> {
        self.block.shared.release(self.accessor(lane).thread, offset);
        let mbarrier = self.common.mbarriers.at(offset)?;
        let state = mbarrier.phase << 32 | mbarrier.pending;
        let Some(pending) = mbarrier.pending.checked_sub(count) else {
            fault!("{count} arrivals at an mbarrier that waits for {}", mbarrier.pending)
        };
        mbarrier.pending = pending;
        mbarrier.advance();
        Ok(state)
    }

    /// Whether the phase with this parity is over.
    fn test(&mut self, lane: usize, offset: u64, parity: u64) -> Result<bool, Cause> {
        let thread = self.accessor(lane).thread;
        let mbarrier = self.common.mbarriers.at(offset)?;
        if mbarrier.phase % 2 == parity {
            for (by, to, bytes) in std::mem::take(&mut mbarrier.copies) {
                self.block.shared.write(by, to, &bytes)?;
                self.block.shared.release(by.thread, offset);
                mbarrier.transactions -= bytes.len() as i64;
                mbarrier.advance();
            }
        }
        let over = mbarrier.phase % 2 != parity;
        if over {
            self.block.shared.acquire(thread, offset);
        } else {
            self.threads.polls += 1;
        }
        Ok(over)
    }
}

pub fn decode(decoder: &mut Decoder) -> Result<Op, Cause> {
    ordering(decoder);
    decoder.flag("b64");
    match decoder.modifier(|name| Space::named(name).is_none().then_some(name)).unwrap_or("") {
        "init" => init(decoder),
        "inval" => {
            let offset = decoder.shared_address(0)?;
            Ok(Op::each(Class::Shared, move |lanes, lane| {
                lanes.common.mbarriers.0.remove(&lanes.get(offset, lane));
                Ok(())
            }))
        }
        "expect_tx" => transact(decoder, 1),
        "complete_tx" => transact(decoder, -1),
        "arrive" => arrive(decoder, false),
        "arrive_drop" => arrive(decoder, true),
        "test_wait" | "try_wait" => wait(decoder),
        "pending_count" => {
            let state = [decoder.source(1, Type::B64)?];
            Ok(Op::map(Class::Vector, decoder.destination(0)?, state, |[state]| state & MAX_COUNT))
        }
        _ => fault!("its operation is missing or not simulated"),
    }
}

fn init(decoder: &mut Decoder) -> Result<Op, Cause> {
    let (offset, count) = (decoder.shared_address(0)?, decoder.source(1, Type::U32)?);
    Ok(Op::each(Class::Shared, move |lanes, lane| {
        let (place, count) = (Place::aligned(Space::Shared, lanes.get(offset, lane), 8)?, lanes.get(count, lane));
        if !(1..=MAX_COUNT).contains(&count) {
            fault!("an mbarrier cannot count {count} arrivals");
        }
        let mbarrier = Mbarrier { expected: count, pending: count, ..Mbarrier::default() };
        lanes.common.mbarriers.0.insert(place.address, mbarrier);
        let junk = lanes.block.junk.word();
        lanes.store::<8>(lane, place, true, junk)
    }))
}

fn transact(decoder: &mut Decoder, sign: i64) -> Result<Op, Cause> {
    let operands = [decoder.shared_address(0)?, decoder.source(1, Type::U32)?];
    Ok(Op::each(Class::Shared, move |lanes, lane| {
        let [offset, bytes] = operands.map(|source| lanes.get(source, lane));
        let mbarrier = lanes.common.mbarriers.at(offset)?;
        mbarrier.transactions += sign * bytes as i64;
        mbarrier.advance();
        Ok(())
    }))
}

fn arrive(decoder: &mut Decoder, drops: bool) -> Result<Op, Cause> {
    decoder.flag("noComplete");
    let (state, offset) = (decoder.destination(0)?, decoder.shared_address(1)?);
    let number = if decoder.operand_count() > 2 { decoder.source(2, Type::U32)? } else { Source::constant(1) };
    let announces = decoder.flag("expect_tx");
    Ok(Op::each(Class::Shared, move |lanes, lane| {
        let (offset, number) = (lanes.get(offset, lane), lanes.get(number, lane));
        let (count, bytes) = if announces { (1, number) } else { (number, 0) };
        let mbarrier = lanes.common.mbarriers.at(offset)?;
        mbarrier.transactions += bytes as i64;
        mbarrier.expected = mbarrier.expected.saturating_sub(if drops { count } else { 0 });
        lanes.arrive(lane, offset, count).map(|value| lanes.set(state, lane, value))
    }))
}

fn wait(decoder: &mut Decoder) -> Result<Op, Cause> {
    let (ty, shift) = if decoder.flag("parity") { (Type::B32, 0) } else { (Type::B64, 32) };
    let (done, offset, state) = (decoder.destination(0)?, decoder.shared_address(1)?, decoder.source(2, ty)?);
    if decoder.operand_count() > 3 {
        decoder.source(3, Type::U32)?;
    }
    Ok(Op::each(Class::Shared, move |lanes, lane| {
        let over = lanes.test(lane, lanes.get(offset, lane), lanes.get(state, lane) >> shift & 1)?;
        lanes.set(done, lane, over.into());
        Ok(())
    }))
}
