//! Finds where each pointer into an alloca points, and which allocas qualify.

use cranelift_entity::EntityRef;
use warpwave_ir::{Cfg, Flags, Function, Op, Types, Value};

/// Beyond these sizes, in bytes, taking an access apart would cost more than the memory does.
pub(super) const LARGEST_VALUE: u64 = 256;
const LARGEST_TRANSFER: u64 = 1024;

#[derive(Clone, Copy)]
struct Place {
    slot: u32,
    offset: i32,
}

struct Slot {
    size: u64,
    qualifies: bool,
    /// Its address is stored into another slot.
    held_by: Option<u32>,
}

pub(super) struct Pointers {
    places: Vec<Option<Place>>,
    slots: Vec<Slot>,
    /// The loads, stores and transfers that touch any slot, in reverse postorder.
    pub accesses: Vec<Value>,
}

impl Pointers {
    pub fn find(types: &Types, function: &Function) -> Self {
        let mut pointers = Self { places: vec![None; function.value_count()], slots: Vec::new(), accesses: Vec::new() };
        let cfg = Cfg::new(function);
        for &value in cfg.order().iter().flat_map(|&block| &function.blocks[block]) {
            pointers.visit(types, function, value);
        }
        // What a phi takes along a back edge was not known when it was visited.
        for &phi in cfg.order().iter().flat_map(|&block| function.phis(block)) {
            function.operands(phi).iter().for_each(|&operand| pointers.disqualify(operand));
        }
        pointers
    }

    fn visit(&mut self, types: &Types, function: &Function, value: Value) {
        let (inst, operands) = (&function[value], function.operands(value));
        if let Op::Alloca(..) = inst.op
            && let Some(size) = function.const_bits(operands[0]).filter(|&size| size <= i32::MAX as u64)
        {
            self.places[value.index()] = Some(Place { slot: self.slots.len() as u32, offset: 0 });
            self.slots.push(Slot { size, qualifies: true, held_by: None });
        }
        if operands.iter().all(|&operand| self.place(operand).is_none()) {
            return;
        }
        let is_plain = !inst.flags.contains(Flags::VOLATILE);
        match (inst.op, operands) {
            (Op::AddrSpaceCast, &[base]) => self.places[value.index()] = self.place(base),
            (Op::PtrAdd, &[base, bytes]) if let Some(place) = self.moved(base, function.const_signed(bytes)) => {
                self.places[value.index()] = Some(place);
            }
            (Op::Load(_), &[address]) if is_plain => {
                self.access(value, &[address], types.store_size(inst.ty), LARGEST_VALUE)
            }
            (Op::Store(_), &[address, stored]) if is_plain => {
                self.access(value, &[address], types.store_size(function.ty(stored)), LARGEST_VALUE);
                self.disqualify(stored);
                if let (Some(held), Some(holder)) = (self.place(stored), self.place(address)) {
                    self.slots[held.slot as usize].held_by = Some(holder.slot);
                }
            }
            (Op::Transfer { .. }, &[to, from, length]) if is_plain => {
                self.access(value, &[to, from], function.const_bits(length).unwrap_or(u64::MAX), LARGEST_TRANSFER);
            }
            _ if inst.op.marks_lifetime() => {}
            _ => operands.iter().for_each(|&operand| self.disqualify(operand)),
        }
    }

    #[inline]
    fn place(&self, value: Value) -> Option<Place> {
        *self.places.get(value.index())?
    }

    fn moved(&self, base: Value, bytes: Option<i64>) -> Option<Place> {
        let place = self.place(base)?;
        Some(Place { offset: place.offset.checked_add(bytes?.try_into().ok()?)?, ..place })
    }

    fn access(&mut self, access: Value, addresses: &[Value], size: u64, largest: u64) {
        self.accesses.push(access);
        for &address in addresses {
            if let Some(Place { slot, offset }) = self.place(address) {
                let slot = &mut self.slots[slot as usize];
                slot.qualifies &= size <= largest && offset >= 0 && offset as u64 + size <= slot.size;
            }
        }
    }

    fn disqualify(&mut self, pointer: Value) {
        if let Some(place) = self.place(pointer) {
            self.slots[place.slot as usize].qualifies = false;
        }
    }

    /// Where `pointer` points, if that is into an alloca that qualifies. All of them lie far apart on one line.
    #[inline]
    pub fn position(&self, pointer: Value) -> Option<u64> {
        let place = self.place(pointer).filter(|place| self.slots[place.slot as usize].qualifies)?;
        Some(u64::from(place.slot) << 32 | u64::from(place.offset as u32))
    }

    pub fn any_qualifies(&self) -> bool {
        self.slots.iter().any(|slot| slot.qualifies)
    }

    /// Whether an alloca that qualifies holds the address of another.
    pub fn frees_an_address(&self) -> bool {
        self.slots.iter().filter_map(|slot| slot.held_by).any(|holder| self.slots[holder as usize].qualifies)
    }
}
