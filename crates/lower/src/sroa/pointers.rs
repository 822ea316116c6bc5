//! Finds where each pointer into an alloca points, and which allocas qualify.

use cranelift_entity::EntityRef;
use warpwave_ir::{Cfg, Flags, Function, Op, Type, Types, Value};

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
    /// The scalar type of all its accesses, if they are all at its start. `void` once they are not.
    only_type: Option<Type>,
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
            self.slots.push(Slot { size, qualifies: true, held_by: None, only_type: None });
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
            (Op::Load(_), &[address]) if is_plain => self.access_as(types, value, address, inst.ty),
            (Op::Store(_), &[address, stored]) if is_plain => {
                self.access_as(types, value, address, function.ty(stored));
                self.disqualify(stored);
                if let (Some(held), Some(holder)) = (self.place(stored), self.place(address)) {
                    self.slots[held.slot as usize].held_by = Some(holder.slot);
                }
            }
            (Op::Transfer { .. }, &[to, from, length]) if is_plain => {
                let size = function.const_bits(length).filter(|&size| size <= LARGEST_TRANSFER);
                self.accesses.push(value);
                [to, from].into_iter().for_each(|address| self.reach(address, size, Type::VOID));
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

    fn access_as(&mut self, types: &Types, access: Value, address: Value, ty: Type) {
        self.accesses.push(access);
        let size = Some(types.store_size(ty)).filter(|&size| size <= LARGEST_VALUE);
        self.reach(address, size, if ty.is_compound() || ty.is_vector() { Type::VOID } else { ty });
    }

    /// Without a size, the access is too large.
    fn reach(&mut self, address: Value, size: Option<u64>, scalar: Type) {
        let Some(Place { slot, offset }) = self.place(address) else { return };
        let slot = &mut self.slots[slot as usize];
        slot.qualifies &= size.is_some_and(|size| offset >= 0 && offset as u64 + size <= slot.size);
        let is_as_before = offset == 0 && slot.only_type.is_none_or(|known| known == scalar);
        slot.only_type = Some(if is_as_before { scalar } else { Type::VOID });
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

    /// The position and type of each alloca that qualifies and is one plain variable, as most are.
    pub fn scalars(&self) -> impl Iterator<Item = (u64, Type)> {
        let qualified = (0u64..).zip(&self.slots).filter(|(_, slot)| slot.qualifies);
        qualified.filter_map(|(index, slot)| Some((index << 32, slot.only_type.filter(|&ty| ty != Type::VOID)?)))
    }

    pub fn is_scalar(&self, position: u64) -> bool {
        self.slots[(position >> 32) as usize].only_type != Some(Type::VOID)
    }

    pub fn any_qualifies(&self) -> bool {
        self.slots.iter().any(|slot| slot.qualifies)
    }

    /// Whether an alloca that qualifies holds the address of another.
    pub fn frees_an_address(&self) -> bool {
        self.slots.iter().filter_map(|slot| slot.held_by).any(|holder| self.slots[holder as usize].qualifies)
    }
}
