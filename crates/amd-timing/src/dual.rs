//! Pairs independent vector instructions into dual ones (VOPD), after `shrink`.
//!
//! An instruction that can be a half looks a few places ahead for a partner whose registers are in other banks. The
//! pair goes where the first was if the second can move up, and else where the second was if the first can move down.

use warpwave_amd_isa::{
    self as isa, Dual, Encoding, Features, File, Implicit, Isa, Kind, Modifiers, Register, WaveSize,
};
use warpwave_amd_mir::{Function, Inst, Op, Operand, Traits};

use crate::forward::edit;
use crate::shrink::{is_vgpr, literal};
use crate::slots::SlotSet;
use crate::uses::{Roles, Use, Uses};

/// How far apart the two can be.
const WINDOW: usize = 12;
/// The halves share a port for each source and one for the result. A port serves each of so many banks once.
const BANKS: [u8; 4] = [4, 4, 2, 2];

pub fn pair_duals(function: &mut Function) {
    let target = function.target;
    if !target.has(Features::VOPD) || target.isa.wave != WaveSize::Wave32 {
        return;
    }
    let mut pairing = Pairing { isa: target.isa, bus: target.hardware.constant_bus, uses: Uses::new(&target) };
    let (mut halves, mut gone) = (Vec::new(), Vec::new());
    for block in function.blocks.values_mut() {
        halves.clear();
        halves.extend(block.insts.iter().map(|inst| Half::of(inst, target.isa)));
        for first in 0..halves.len() {
            let end = halves.len().min(first + WINDOW);
            gone.extend(pairing.pair(&mut block.insts[first..end], &mut halves[first..end]).map(|index| first + index));
        }
        gone.sort_unstable();
        edit(&mut block.insts, gone.drain(..).map(|index| (index, None)));
    }
}

/// What decides whether two instructions fit together.
#[derive(Clone, Copy)]
struct Half {
    /// The vector register at each port.
    ports: [Option<u8>; 4],
    can_be_first: bool,
    can_commute: bool,
    /// On gfx12, the second of two moves reads through a port of its own.
    is_free_move: bool,
    literal: Option<u32>,
    scalars: [Option<Register>; 2],
}

impl Half {
    #[inline]
    fn of(inst: &Inst, isa: Isa) -> Option<Self> {
        let opcode = inst.opcode().filter(|_| inst.encoding == Encoding::E32)?;
        let (number, row) = (opcode.dual_number()?, opcode.row());
        let is_plain = inst.modifiers == Modifiers::default() && inst.traits.is_empty() && inst.extra.is_none();
        if !is_plain || matches!(inst.src[0], Operand::Special(_)) {
            return None;
        }
        let third = if row.implicit.contains(Implicit::READS_DST) { inst.dst[0] } else { inst.src[2] };
        let in_file = |operand: Operand, file| operand.fixed().filter(|register| register.file == file);
        let commuted = warpwave_amd_mir::commuted(opcode, isa).filter(|_| is_vgpr(inst.src[0]) && is_vgpr(inst.src[1]));
        Some(Self {
            ports: [inst.src[0], inst.src[1], third, inst.dst[0]].map(|port| Some(in_file(port, File::Vector)?.first)),
            can_be_first: number < 16,
            can_commute: commuted.is_some_and(|opcode| opcode.dual_number().is_some()),
            is_free_move: opcode == isa::Opcode::v_mov_b32 && isa.has(Features::GFX12),
            literal: inst.src.iter().zip(row.src).find_map(|(&operand, ty)| literal(operand, ty)),
            scalars: [inst.src[0], inst.src[2]].map(|operand| in_file(operand, File::Scalar)),
        })
    }

    fn avoids_banks_of(&self, other: &Self) -> bool {
        let mut ports =
            self.ports.iter().zip(other.ports).zip(BANKS).skip(usize::from(self.is_free_move && other.is_free_move));
        ports.all(|((own, other), banks)| own.zip(other).is_none_or(|(own, other)| (own ^ other) & (banks - 1) != 0))
    }

    /// Which of the two must be commuted, if they fit together.
    fn fit(&self, other: &Self, bus: u32) -> Option<[bool; 2]> {
        let commuted = |half: &Self| {
            let [a, b, c, result] = half.ports;
            Some(Self { ports: [b, a, c, result], ..*half }).filter(|half| half.can_commute)
        };
        let swaps = match () {
            _ if !self.can_be_first && !other.can_be_first => return None,
            _ if self.avoids_banks_of(other) => [false, false],
            _ if commuted(self).is_some_and(|own| own.avoids_banks_of(other)) => [true, false],
            _ if commuted(other).is_some_and(|other| other.avoids_banks_of(self)) => [false, true],
            _ => return None,
        };
        let scalars = [self.scalars, other.scalars];
        let scalars = scalars.as_flattened();
        let distinct = (0..scalars.len()).filter(|&i| scalars[i].is_some() && !scalars[..i].contains(&scalars[i]));
        let values = distinct.count() as u32 + u32::from(self.literal.or(other.literal).is_some());
        (values <= bus && self.literal.zip(other.literal).is_none_or(|(own, other)| own == other)).then_some(swaps)
    }
}

/// The registers of some instructions.
#[derive(Default)]
struct Footprint {
    touched: SlotSet,
    written: SlotSet,
}

impl Footprint {
    fn add(&mut self, uses: &[Use]) {
        for used in uses {
            self.touched.insert(used.span);
            if used.roles.intersects(Roles::RESULT) {
                self.written.insert(used.span);
            }
        }
    }

    /// Whether an instruction with these uses can move across them.
    fn is_independent_of(&self, uses: &[Use]) -> bool {
        let conflicting = |used: &Use| if used.roles.intersects(Roles::RESULT) { &self.touched } else { &self.written };
        !uses.iter().any(|used| conflicting(used).overlaps(used.span))
    }
}

struct Pairing {
    isa: Isa,
    bus: u32,
    uses: Uses,
}

impl Pairing {
    /// Pairs the first instruction, if it can. Gives the index of the place that is left over.
    fn pair(&mut self, insts: &mut [Inst], halves: &mut [Option<Half>]) -> Option<usize> {
        let first = halves[0]?;
        let (mut between, mut seen) = (Footprint::default(), 1);
        for second in 1..insts.len() {
            let Some(swaps) = halves[second].and_then(|half| first.fit(&half, self.bus)) else { continue };
            for inst in &insts[seen..second] {
                let is_control = inst.row().map_or(inst.op != Op::Entry, |row| row.kind == Kind::Control);
                if is_control || inst.traits.contains(Traits::BARRIER) {
                    return None;
                }
                between.add(self.uses.of(inst));
            }
            seen = second;
            let uses = self.uses.of(&insts[second]);
            let result = insts[0].dst[0].fixed()?.into();
            if uses.iter().any(|used| used.span.overlaps(result)) {
                continue;
            }
            let (kept, left_over) = match between.is_independent_of(uses) {
                true => (0, second),
                false if between.is_independent_of(self.uses.of(&insts[0])) => (second, 0),
                false => continue,
            };
            insts[kept] = self.join([&insts[0], &insts[second]], swaps, first.can_be_first)?;
            // It stands for nothing until it is removed.
            insts[left_over] = Inst::new(Op::Entry, &[], &[]);
            halves[second] = None;
            return Some(left_over);
        }
        None
    }

    fn join(&self, pair: [&Inst; 2], swaps: [bool; 2], in_order: bool) -> Option<Inst> {
        let mut pair = pair.map(Inst::clone);
        pair.iter_mut().zip(swaps).filter(|(_, swaps)| *swaps).for_each(|(inst, _)| _ = inst.commute(self.isa));
        let [a, b] = pair;
        let (mut first, second) = if in_order { (a, b) } else { (b, a) };
        let isa::Instruction { opcode, dst: [dst, _], src: [a, b, c, _], literal, .. } =
            second.to_instruction(self.isa).ok()?;
        first.encoding = Encoding::Dual(Dual { opcode, dst, src: [a, b, c] });
        if [a, b, c].contains(&isa::Operand::Literal) {
            first.src[Inst::DUAL_LITERAL] = Operand::Constant(literal);
        }
        Some(first)
    }
}
