//! Joins two lanes of a `float` vector's sum, product or `fma` in one packed instruction.
//!
//! It needs selected code without dead instructions. Legal form has split vectors into scalars, but the lanes of one
//! operation still stand together and have its origin. A packed operand is an aligned pair of registers, so two lanes are
//! joined only if that costs no copy: each operand is in a pair already, or in registers that belong to no group and
//! can be renamed into one, wherever they are defined.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use warpwave_amd_isa::{Encoding, Modifiers, Opcode, Type};
use warpwave_amd_mir::{Bank, BlockId, Function, Inst, Operand, Reg, Regs};

use crate::select::emit::is_inline;

/// How many instructions after a lane its neighbour is looked for.
const WINDOW: usize = 4;

/// How many literals stay in registers for later instructions of their block.
const REMEMBERED_LITERALS: usize = 8;

/// An instruction as one half of a packed one.
#[derive(Clone, Copy)]
struct Lane {
    packed: Opcode,
    result: Reg,
    sources: [Operand; 3],
    neg: u8,
}

impl Lane {
    fn of(inst: &Inst) -> Option<Self> {
        let (packed, neg) = match inst.opcode()? {
            Opcode::v_add_f32 => (Opcode::v_pk_add_f32, 0),
            Opcode::v_sub_f32 => (Opcode::v_pk_add_f32, 0b10),
            Opcode::v_subrev_f32 => (Opcode::v_pk_add_f32, 0b01),
            Opcode::v_mul_f32 => (Opcode::v_pk_mul_f32, 0),
            Opcode::v_fma_f32 | Opcode::v_fmaak_f32 | Opcode::v_fmamk_f32 => (Opcode::v_pk_fma_f32, 0),
            _ => return None,
        };
        let is_plain = matches!(inst.encoding, Encoding::E32 | Encoding::E64)
            && Modifiers { neg: 0, ..inst.modifiers } == Modifiers::default();
        let (result, [a, b, c, _]) = (inst.dst[0].regs()?.first(), inst.src);
        is_plain.then_some(Self { packed, result, sources: [a, b, c], neg: neg ^ inst.modifiers.neg })
    }
}

/// How the two lanes' sources in one place become one operand.
#[derive(Clone, Copy, PartialEq)]
enum Union {
    /// Nothing, or an inline constant.
    Constant(Operand),
    Literal(u32),
    /// A pair, and the index in it of each lane's register.
    Paired(Regs, [u8; 2]),
    /// Registers of no group, which may be the same one.
    Loose([Reg; 2]),
}

struct Packer<'a> {
    function: &'a mut Function,
    renamed: SecondaryMap<Reg, PackedOption<Reg>>,
    /// The block of each definition that the sweep has passed.
    homes: SecondaryMap<Reg, PackedOption<BlockId>>,
    block: BlockId,
    literals: Vec<(u32, Regs)>,
    out: Vec<Inst>,
}

pub(crate) fn pack_floats(function: &mut Function) {
    if !function.target.optimize || Opcode::v_pk_fma_f32.row().placement(function.target.isa.processor).is_none() {
        return;
    }
    if !function.blocks.values().any(|block| (0..block.insts.len()).any(|at| neighbour(&block.insts[at..]).is_some())) {
        return;
    }
    let (renamed, homes, literals, out) = Default::default();
    let mut packer = Packer { function, renamed, homes, block: Function::ENTRY, literals, out };
    for block in packer.function.blocks.keys() {
        packer.sweep(block);
    }
    packer.rename();
}

/// The first instruction and a later one as lanes, and the index of the later, if the first can move down to it.
fn neighbour(insts: &[Inst]) -> Option<([Lane; 2], usize)> {
    let (first, rest) = insts.split_first()?;
    let low = Lane::of(first)?;
    // Source locations must not count, since line tables never change the code.
    let has_same_origin = |inst: &&Inst| inst.site.origin == first.site.origin;
    for (index, inst) in rest.iter().take(WINDOW).take_while(has_same_origin).enumerate() {
        if inst.operands().any(|operand| operand == first.dst[0]) || !inst.traits.is_empty() {
            break;
        }
        if let Some(high) = Lane::of(inst).filter(|high| high.packed == low.packed) {
            return Some(([low, high], index + 1));
        }
    }
    None
}

impl Packer<'_> {
    fn sweep(&mut self, block: BlockId) {
        self.block = block;
        self.literals.clear();
        for reg in self.function.blocks[block].phis.iter().flat_map(|phi| phi.dst.iter()) {
            self.homes[reg] = block.into();
        }
        let mut insts = std::mem::take(&mut self.function.blocks[block].insts);
        let mut at = 0;
        while at < insts.len() {
            let Some((lanes, distance)) = neighbour(&insts[at..]).filter(|found| self.unions(found.0).is_some()) else {
                self.append(insts[at].clone());
                at += 1;
                continue;
            };
            insts[at + 1..at + distance].iter().for_each(|between| self.append(between.clone()));
            let packed = self.join(lanes).at(insts[at].site);
            self.append(packed);
            at += distance + 1;
        }
        insts.clear();
        self.function.blocks[block].insts = std::mem::replace(&mut self.out, insts);
    }

    fn append(&mut self, inst: Inst) {
        for reg in inst.results().filter_map(Operand::regs).flat_map(Regs::iter) {
            let reg = self.current(reg);
            self.homes[reg] = self.block.into();
        }
        self.out.push(inst);
    }

    fn current(&self, reg: Reg) -> Reg {
        self.renamed[reg].expand().unwrap_or(reg)
    }

    fn is_loose(&self, reg: Reg) -> bool {
        self.function.group(reg).dwords() == 1 && self.function.pin(reg).is_none()
    }

    fn union(&self, low: Operand, high: Operand) -> Option<Union> {
        let regs = match (low, high) {
            (Operand::Virtual(low), Operand::Virtual(high)) => [low, high].map(|regs| self.current(regs.first())),
            _ if low != high => return None,
            (Operand::Constant(bits), _) if !is_inline(low, Type::F32) => return Some(Union::Literal(bits)),
            (Operand::Constant(_) | Operand::None, _) => return Some(Union::Constant(low)),
            _ => return None,
        };
        if regs.iter().all(|&reg| self.is_loose(reg)) {
            return (self.function.bank(regs[0]) == self.function.bank(regs[1])).then_some(Union::Loose(regs));
        }
        let group = self.function.group(regs[0]);
        let start = (regs[0].as_u32() - group.first().as_u32()) as u8 & !1;
        let pair = (start + 2 <= group.dwords()).then(|| Regs::new(group.at(start), 2))?;
        let [low, high] = regs.map(|reg| pair.iter().position(|member| member == reg));
        // A register that neither lane reads is an operand too, so its definition must dominate.
        let is_defined = |member: Reg| {
            let home = self.homes[member];
            regs.contains(&member) || home.is_some() && (home == self.homes[regs[0]] || home == self.block.into())
        };
        pair.iter().all(is_defined).then_some(Union::Paired(pair, [low? as u8, high? as u8]))
    }

    fn unions(&self, [low, high]: [Lane; 2]) -> Option<[Union; 3]> {
        let [a, b, c] = [0, 1, 2].map(|index| self.union(low.sources[index], high.sources[index]));
        let unions = [a?, b?, c?];
        let is_scalar = |union| match union {
            Union::Constant(_) => false,
            Union::Literal(_) => true,
            Union::Paired(pair, _) => self.function.bank(pair.first()) == Bank::Scalar,
            Union::Loose([reg, _]) => self.function.bank(reg) == Bank::Scalar,
        };
        let clash = |(a, b): (Union, Union)| match (a, b) {
            _ if a == b => false,
            (Union::Loose(a), Union::Loose(b)) if a.iter().any(|reg| b.contains(reg)) => true,
            _ => is_scalar(a) && is_scalar(b),
        };
        let has_clash = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| (unions[a], unions[b])).into_iter().any(clash);
        (!has_clash && self.is_loose(low.result) && self.is_loose(high.result)).then_some(unions)
    }

    fn join(&mut self, [low, high]: [Lane; 2]) -> Inst {
        let result = self.unite([low.result, high.result]);
        let mut inst = Inst::machine(low.packed, &[result.into()], &[]);
        inst.modifiers = Modifiers { neg: low.neg, neg_hi: high.neg, ..Modifiers::default() };
        for index in 0..3 {
            let (operand, members) = match self.union(low.sources[index], high.sources[index]) {
                Some(Union::Paired(pair, members)) => (pair.into(), members),
                Some(Union::Loose(regs)) => (self.unite(regs).into(), [0, u8::from(regs[0] != regs[1])]),
                Some(Union::Literal(bits)) => (self.literal(bits).into(), [0, 0]),
                _ => (low.sources[index], [0, 0]),
            };
            inst.src[index] = operand;
            inst.modifiers.op_sel |= members[0] << index;
            inst.modifiers.op_sel_hi |= members[1] << index;
        }
        inst
    }

    /// Renames two registers to a new pair. If they are the same, the pair's second is undefined.
    fn unite(&mut self, regs: [Reg; 2]) -> Regs {
        let pair = self.function.new_regs(self.function.bank(regs[0]), 2);
        for (old, new) in regs.into_iter().zip(pair.iter()).rev() {
            (self.renamed[old], self.homes[new]) = (new.into(), self.homes[old]);
        }
        if regs[0] == regs[1] {
            self.append(Inst::copy(pair.at(1), Operand::Undef));
        }
        pair
    }

    fn literal(&mut self, bits: u32) -> Regs {
        if let Some(known) = self.literals.iter().rev().take(REMEMBERED_LITERALS).find(|known| known.0 == bits) {
            return known.1;
        }
        let pair = self.function.new_regs(Bank::Scalar, 2);
        self.append(Inst::copy(pair.at(0), Operand::Constant(bits)));
        self.append(Inst::copy(pair.at(1), Operand::Undef));
        self.literals.push((bits, pair));
        pair
    }

    fn rename(self) {
        let renamed = |regs: Regs| self.renamed[regs.first()].expand().map_or(regs, |new| Regs::new(new, 1));
        let rename = |operand: &mut Operand| *operand = operand.regs().map_or(*operand, |regs| renamed(regs).into());
        for block in self.function.blocks.values_mut() {
            for phi in &mut block.phis {
                phi.dst = renamed(phi.dst);
                phi.sources.iter_mut().for_each(rename);
            }
            for inst in &mut block.insts {
                inst.results_mut().for_each(rename);
                inst.operands_mut().for_each(rename);
            }
        }
    }
}
