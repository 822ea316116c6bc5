//! Keeps a place that a loop loads and stores in a value instead.
//!
//! The place is loaded before the loop, so an access of it must be sure to run. The stores move to the exits only if
//! nothing else in the loop reads the place and one of them is sure to run, so no other thread sees a store that was
//! not there. The value lives in a new alloca until `sroa` builds its phis.

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Access, Align, Attachments, Block, Effects, Function, Inst, Module, Op, Result, Site, Type, Value};
use warpwave_lower::edges::funnel;
use warpwave_lower::sroa;

use super::alias::{Aliases, Touch};

/// How many places one loop keeps, and how large each may be.
const MOST_PLACES: usize = 64;
const MOST_BYTES: u32 = 16;

pub struct Loop<'a> {
    pub preheader: Block,
    pub touches: &'a [Touch],
    pub exits: &'a [(Block, Block)],
}

#[derive(Clone, Copy)]
struct Register {
    preheader: Block,
    address: Value,
    ty: Type,
    align: Align,
    site: Site,
    moves_stores: bool,
}

#[derive(Default)]
pub struct Registers {
    registers: Vec<Register>,
    /// The register that each load or store goes to.
    members: SecondaryMap<Value, Option<u32>>,
    /// The edges on which registers are stored.
    exits: Vec<((Block, Block), u32)>,
}

impl Registers {
    /// `access` is sure to run, and its address can be had before the loop. Returns whether it is needed there.
    pub fn consider(
        &mut self,
        module: &Module,
        function: &Function,
        aliases: &mut Aliases,
        the_loop: &Loop,
        access: Value,
    ) -> bool {
        let (Op::Load(how) | Op::Store(how)) = function.op(access) else { return false };
        let type_of = |access: Value| function.ty(*function.operands(access).get(1).unwrap_or(&access));
        let (place, ty) = (aliases.accessed_by(function, access), type_of(access));
        let is_full =
            self.registers.iter().rev().nth(MOST_PLACES - 1).is_some_and(|old| old.preheader == the_loop.preheader);
        if is_full || self.members[access].is_some() || !(1..=MOST_BYTES).contains(&place.bytes) || ty.is_compound() {
            return false;
        }
        let is_member = |touch: &Touch| {
            touch.place.is_some_and(|other| other.position_of(&place) == Some(0))
                && matches!(function.op(touch.by), Op::Load(_) | Op::Store(_))
                && type_of(touch.by) == ty
                && !module.effects(function, touch.by).contains(Effects::OTHER)
                && self.members[touch.by].is_none()
        };
        let members: Vec<&Touch> = the_loop.touches.iter().filter(|touch| is_member(touch)).collect();
        if members.iter().all(|member| member.effects == Effects::READ)
            || members.iter().all(|member| member.by != access)
        {
            return false;
        }
        let mut place = place;
        if members.iter().any(|member| function[member.by].metadata != place.metadata) {
            place.metadata = Attachments::NONE;
        }
        let others = the_loop.touches.iter().filter(|touch| !is_member(touch) && aliases.may_touch(touch, &place));
        let others = others.fold(Effects::empty(), |all, touch| all | touch.effects);
        let moves_stores = others.is_empty() && function.ty(access) == Type::VOID;
        if others.contains(Effects::WRITE)
            || !moves_stores && members.iter().all(|member| member.effects == Effects::WRITE)
        {
            return false;
        }
        let (index, address, site) = (self.registers.len() as u32, function.operand(access, 0), function[access].site);
        members.iter().for_each(|member| self.members[member.by] = Some(index));
        self.registers.push(Register {
            preheader: the_loop.preheader,
            address,
            ty,
            align: how.align,
            site,
            moves_stores,
        });
        self.exits.extend(the_loop.exits.iter().filter(|_| moves_stores).map(|&edge| (edge, index)));
        true
    }

    /// Returns whether it changed anything.
    pub fn apply(mut self, module: &Module, function: &mut Function) -> Result<bool> {
        if self.registers.is_empty() {
            return Ok(false);
        }
        let size = function.leaf(Op::Const(MOST_BYTES.into()), module.types.index_type(Type::PTR));
        let alloca = Inst::new(Op::Alloca(Type::I8, Align::ONE), Type::PTR);
        let slots: Vec<Value> = self.registers.iter().map(|_| function.create(alloca, &[size])).collect();
        for block in function.blocks.keys() {
            for value in std::mem::take(&mut function.blocks[block]) {
                let Some(index) = self.members[value].map(|index| index as usize) else {
                    function.blocks[block].push(value);
                    continue;
                };
                if let (&[address, stored], false) = (function.operands(value), self.registers[index].moves_stores) {
                    function.append(block, function[value], &[address, stored]);
                }
                function.operands_mut(value)[0] = slots[index];
                function.blocks[block].push(value);
            }
        }
        for (register, &slot) in self.registers.iter().zip(&slots) {
            register.copy(function, register.preheader, register.address, slot);
        }
        self.exits.sort_unstable();
        self.exits.dedup();
        for stores in self.exits.chunk_by(|first, second| first.0 == second.0) {
            let (from, to) = stores[0].0;
            let block = funnel(function, &[from], to);
            for &(_, index) in stores {
                let register = &self.registers[index as usize];
                register.copy(function, block, slots[index as usize], register.address);
            }
        }
        function.blocks[Function::ENTRY].splice(..0, slots);
        sroa(module, function)
    }
}

impl Register {
    /// At the end of `block`.
    fn copy(&self, function: &mut Function, block: Block, from: Value, to: Value) {
        let (terminator, access) = (function.blocks[block].pop(), Access::plain(self.align));
        let load = function.append(block, Inst::new(Op::Load(access), self.ty), &[from]);
        let store = function.append(block, Inst::new(Op::Store(access), Type::VOID), &[to, load]);
        (function[load].site, function[store].site) = (self.site, self.site);
        function.blocks[block].extend(terminator);
    }
}
