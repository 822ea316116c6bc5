//! The functions that the driver provides.

mod printf;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use warpwave_sim::{Cause, Class, Memory, fault};

use crate::lanes::{Lanes, Source};
use crate::memory::Place;
use crate::op::Op;
use crate::types::Space;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Routine {
    Print,
    AssertFail,
    Malloc,
    Free,
}

impl Routine {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "vprintf" => Self::Print,
            "__assertfail" => Self::AssertFail,
            "malloc" => Self::Malloc,
            "free" => Self::Free,
            _ => return None,
        })
    }

    pub fn uses_heap(self) -> bool {
        matches!(self, Self::Malloc | Self::Free)
    }

    /// `variables` has the address and the size of each result, then of each argument.
    pub fn call(self, result_count: usize, variables: Vec<(Source, Option<u32>)>) -> Result<Op, Cause> {
        let (results, parameters): (&[u32], &[u32]) = match self {
            Self::Print => (&[4], &[8, 8]),
            Self::AssertFail => (&[], &[8, 8, 4, 8, 8]),
            Self::Malloc => (&[8], &[8]),
            Self::Free => (&[], &[8]),
        };
        let expected = results.iter().take(result_count).chain(parameters).map(|&size| Some(size));
        if result_count > results.len() || !expected.eq(variables.iter().map(|variable| variable.1)) {
            fault!("the function takes arguments of {parameters:?} bytes, and gives results of {results:?}");
        }
        Ok(Op::each(Class::Branch, move |lanes, lane| {
            let place = |lanes: &Lanes, index: usize| Place::new(Space::Param, lanes.get(variables[index].0, lane));
            let mut arguments = [0; 5];
            for (index, &size) in parameters.iter().enumerate() {
                arguments[index] = lanes.load_sized(lane, place(lanes, result_count + index), size, false)?;
            }
            let result = self.run(lanes, lane, arguments)?;
            if result_count == 0 { Ok(()) } else { lanes.store_sized(lane, place(lanes, 0), results[0], false, result) }
        }))
    }

    fn run(self, lanes: &mut Lanes, lane: usize, [first, second, third, fourth, _]: [u64; 5]) -> Result<u64, Cause> {
        match self {
            Self::Print => printf::print(lanes, lane, first, second),
            Self::AssertFail => {
                let mut text = |address| {
                    string(lanes, lane, address, usize::MAX).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
                };
                fault!("assertion `{}` failed at {}:{third}, in {}", text(first)?, text(second)?, text(fourth)?)
            }
            Self::Malloc => Ok(lanes.common.heap.allocate(first)),
            Self::Free => lanes.common.heap.free(first).map(|()| 0),
        }
    }
}

/// The bytes at a generic address, up to a zero or up to `limit` of them.
fn string(lanes: &mut Lanes, lane: usize, address: u64, limit: usize) -> Result<Vec<u8>, Cause> {
    if address == 0 {
        return Ok(b"(null)".to_vec());
    }
    let (place, mut bytes) = (Place::new(Space::Generic, address), Vec::new());
    while bytes.len() < limit
        && let byte @ 1.. = lanes.load::<1>(lane, place.plus(bytes.len() as u64), false)?
    {
        bytes.push(byte as u8);
    }
    Ok(bytes)
}

/// The memory behind `malloc`.
#[derive(Default)]
pub struct Heap {
    start: u64,
    /// The end of each allocation, by its start.
    allocations: Mutex<BTreeMap<u64, u64>>,
}

impl Heap {
    /// The driver's default.
    const SIZE: u64 = 8 << 20;

    pub fn new(memory: &mut Memory) -> Result<Self, Cause> {
        Ok(Self { start: memory.allocate("the heap".to_owned(), Self::SIZE, 16, true)?, ..Self::default() })
    }

    /// Takes what follows the last allocation, or else the first gap that fits. Gives 0 if there is none.
    fn allocate(&self, size: u64) -> u64 {
        let mut allocations = self.allocations.lock().unwrap_or_else(PoisonError::into_inner);
        let size = size.clamp(1, Self::SIZE + 1).next_multiple_of(16);
        let tail = (allocations.values().next_back().copied().unwrap_or(self.start), self.start + Self::SIZE);
        let gaps = [self.start].into_iter().chain(allocations.values().copied()).zip(allocations.keys().copied());
        let Some((start, _)) = [tail].into_iter().chain(gaps).find(|(start, end)| end - start >= size) else {
            return 0;
        };
        allocations.insert(start, start + size);
        start
    }

    fn free(&self, address: u64) -> Result<(), Cause> {
        if address != 0 && self.allocations.lock().unwrap_or_else(PoisonError::into_inner).remove(&address).is_none() {
            fault!("{address:#x} is freed, but is not allocated");
        }
        Ok(())
    }
}
