//! Makes the [`Program`] of a function in SSA form. The function's tied operands are replaced by their copies.

use cranelift_entity::SecondaryMap;
use warpwave_amd_isa::{Access, Encoding, Features, Format, Implicit, Inline, Instruction, Kind, Opcode, Shape, Type};
use warpwave_amd_mir::{Bank, BlockId, Function, InlineAsm, Inst, Op, Operand, Reg, RegisterSet, Regs, Traits};
use warpwave_ir::{Result, bail};

use crate::program::{Accepts, Action, Demands, Program, Purpose, Value};

/// Instructions that have a shorter form if the result replaces one of these sources.
fn replaceable_sources(opcode: Opcode) -> &'static [usize] {
    match opcode {
        Opcode::v_fma_f32 | Opcode::v_mad_f32 | Opcode::v_fma_f64 | Opcode::v_fma_f16 | Opcode::v_dot2_f32_f16 => &[2],
        Opcode::s_add_i32 | Opcode::s_mul_i32 => &[0, 1],
        _ => &[],
    }
}

/// Whether the instruction writes some of its result before it has read all of its factors.
fn writes_early(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::v_qsad_pk_u16_u8 | Opcode::v_mqsad_pk_u16_u8 | Opcode::v_mqsad_u32_u8)
        || matches!(opcode.row().kind, Kind::Wmma(_))
        || matches!(opcode.row().kind, Kind::Scale(it) if it.count > 2 || it.count == 2 && it.is_stochastic)
}

fn accepts(inst: &Inst, kind: Kind, shares_agprs: bool) -> Accepts {
    match kind {
        _ if !inst.tied.is_none() => Accepts::None,
        Kind::Mfma(_) => Accepts::All,
        _ if !shares_agprs => Accepts::None,
        Kind::Load(_) => Accepts::Result,
        Kind::Store(Access { shape: Shape::Plain, .. }) => {
            Accepts::Use(inst.src[Instruction::ADDRESS].regs().is_some().into())
        }
        _ => Accepts::None,
    }
}

/// Whether a step stands for the instruction, which is dropped.
#[inline]
pub fn is_replaced(inst: &Inst) -> bool {
    inst.op == Op::Copy && inst.dst[0].regs().is_some()
}

/// Whether one instruction can copy the dword to a register of the bank.
pub fn is_settable(bank: Bank, source: Operand) -> bool {
    bank != Bank::Accumulator
        || source.constant().is_none_or(|bits| Inline::with_bits(bits.into(), Type::U32).is_some())
}

/// What a predecessor puts in the mailbox of a phi.
#[derive(Clone, Copy)]
struct Delivery {
    from: BlockId,
    phi: Regs,
    mailbox: Regs,
    source: Operand,
}

struct Builder {
    program: Program,
    shares_agprs: bool,
    /// How many of a block's deliveries have yet to read each value.
    readers: SecondaryMap<Reg, u32>,
    /// For the result of a phi, the index of the block's delivery to it, if that is still to be made.
    pending: SecondaryMap<Reg, Option<u32>>,
}

pub fn build(function: &mut Function) -> Result<Program> {
    let mut program = Program::default();
    let phis: usize = function.blocks.values().map(|block| block.phis.len()).sum();
    program.values.reserve(function.reg_count() + function.reg_count() / 8 + 2 * phis);
    for reg in function.regs() {
        program.values.push(Value::new(function.bank(reg), function.pin(reg).map_or(Purpose::Plain, Purpose::Pinned)));
    }
    let (mut mailboxes, mut deliveries) = (Vec::with_capacity(phis), Vec::with_capacity(2 * phis));
    for block in function.blocks.values() {
        for phi in &block.phis {
            let bank = program.bank(phi.dst);
            let mailbox = program.new_run(Value::new(bank, Purpose::Mailbox), phi.dst.dwords());
            mailboxes.push(mailbox);
            let sources = block.predecessors(bank).iter().zip(&phi.sources).filter(|edge| *edge.1 != Operand::Undef);
            deliveries.extend(sources.map(|(&from, &source)| Delivery { from, phi: phi.dst, mailbox, source }));
        }
    }
    deliveries.sort_by_key(|delivery| delivery.from);
    let insts: usize = function.blocks.values().map(|block| block.insts.len()).sum();
    program.reserve(insts + insts / 8 + phis + deliveries.len(), function.blocks.len());

    let shares_agprs = function.target.has(Features::SHARED_AGPRS);
    let (mut readers, mut pending) = (SecondaryMap::new(), SecondaryMap::new());
    if phis > 0 {
        readers.resize(function.reg_count());
        pending.resize(function.reg_count());
    }
    let mut builder = Builder { program, shares_agprs, readers, pending };
    let (mut mailboxes, mut deliveries) = (&mailboxes[..], &deliveries[..]);
    for (id, block) in &mut function.blocks {
        let (own, sent);
        (own, mailboxes) = mailboxes.split_at(block.phis.len());
        (sent, deliveries) = deliveries.split_at(deliveries.iter().take_while(|sent| sent.from == id).count());
        builder.program.push(Action::Enter, own.iter().copied(), []);
        block.phis.drain(..).zip(own).for_each(|(phi, &mailbox)| builder.copy(phi.dst, mailbox.into()));
        for inst in &mut block.insts {
            match inst.dst[0].regs() {
                Some(to) if is_replaced(inst) => builder.copy(to, inst.src[0]),
                _ => builder.inst(inst, &function.assemblies, &function.preserved)?,
            }
        }
        builder.deliver(sent);
        builder.program.push(Action::Leave, [], sent.iter().map(|delivery| delivery.mailbox));
    }
    Ok(builder.program)
}

impl Builder {
    fn copy(&mut self, to: Regs, from: Operand) {
        match from {
            Operand::Virtual(from) => self.program.push(Action::Copy, [to], [from]),
            _ if is_settable(self.program.bank(to), from) => self.program.push(Action::Set(from), [to], []),
            _ => {
                let between = self.program.new_run(Value::new(Bank::Vector, Purpose::Plain), to.dwords());
                self.copy(between, from);
                self.copy(to, between.into());
            }
        }
    }

    /// Fills the mailbox of a phi after the last read of that phi's result, so that the two can share a place.
    fn deliver(&mut self, deliveries: &[Delivery]) {
        let read = |delivery: &Delivery| delivery.source.regs().map(Regs::first);
        for (index, delivery) in (0..).zip(deliveries) {
            self.pending[delivery.phi.first()] = Some(index);
            read(delivery).inspect(|&source| self.readers[source] += 1);
        }
        for breaks_cycles in [false, true] {
            for delivery in deliveries {
                let mut next = Some(delivery.phi.first());
                while let Some(phi) = next.filter(|&phi| breaks_cycles || self.readers[phi] == 0)
                    && let Some(index) = self.pending[phi].take()
                {
                    let delivery = &deliveries[index as usize];
                    self.copy(delivery.mailbox, delivery.source);
                    next = read(delivery).inspect(|&source| self.readers[source] -= 1);
                }
            }
        }
    }

    #[inline]
    fn tie(&mut self, result: Operand, operand: &mut Operand) {
        let Some(result) = result.regs().filter(|_| !operand.is_none()) else { return };
        let dwords = operand.regs().unwrap_or(result).dwords();
        let tied = self.program.new_run(Value::new(self.program.bank(result), Purpose::Tied), dwords);
        self.copy(tied, std::mem::replace(operand, tied.into()));
        self.program.ties.push((result, tied));
    }

    fn clobber(&mut self, set: RegisterSet) -> Result<Option<u16>> {
        let sets = &mut self.program.clobbers;
        let index = sets.iter().position(|known| *known == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        });
        let Ok(index) = u16::try_from(index) else { bail!("inline assembly has too many different sets of clobbers") };
        Ok(Some(index))
    }

    fn inst(&mut self, inst: &mut Inst, assemblies: &[InlineAsm], preserved: &RegisterSet) -> Result<()> {
        let mut demands = Demands { early_clobber: inst.traits.contains(Traits::EARLY_CLOBBER), ..Demands::default() };
        self.tie(inst.dst[0], &mut inst.tied);
        if let Some(extra) = inst.extra.as_deref().filter(|extra| extra.clobbers != RegisterSet::EMPTY) {
            demands.clobbers = self.clobber(extra.clobbers)?;
        }
        match (inst.op, inst.extra.as_deref_mut()) {
            (Op::Machine(opcode), _) => {
                demands.early_clobber |= writes_early(opcode);
                let is_dense_matrix = matches!(opcode.row().kind, Kind::Mfma(_) | Kind::Wmma(_));
                demands.accumulates = is_dense_matrix && inst.src[2].regs().is_some() && inst.tied.is_none();
                demands.scales = if let Encoding::Scaled(scales) = inst.encoding { scales.len() as u8 } else { 0 };
                demands.accepts = accepts(inst, opcode.row().kind, self.shares_agprs);
                if opcode.row().implicit.contains(Implicit::WRITES_SRC) {
                    self.tie(inst.dst[1], &mut inst.src[0]);
                }
                demands.replays = match opcode.row().format() {
                    Format::Smem => Some(Bank::Scalar),
                    format => format.is_vector_memory().then_some(Bank::Vector),
                };
                self.hint(inst, opcode);
            }
            (Op::Asm(index), Some(extra)) => {
                demands.clobbers_early = true;
                for &(result, operand) in &assemblies[index as usize].ties {
                    self.tie(extra.results[result], &mut extra.operands[operand]);
                }
            }
            // The epilogue restores these before the jump.
            (Op::Return, _) => (demands.clobbers, demands.clobbers_early) = (self.clobber(*preserved)?, true),
            _ => {}
        }
        let (defs, uses) = (inst.results().filter_map(Operand::regs), inst.operands().filter_map(Operand::regs));
        self.program.push(Action::Inst(demands), defs, uses);
        Ok(())
    }

    fn hint(&mut self, inst: &Inst, opcode: Opcode) {
        let row = opcode.row();
        if row.format().is_e32() {
            let masks = inst.dst.iter().chain(&inst.src).zip(row.dst.iter().chain(&row.src));
            for mask in masks.filter(|place| *place.1 == Type::Mask).filter_map(|place| place.0.regs()) {
                self.program.values[mask.first()].likes_vcc = true;
            }
        }
        for &index in replaceable_sources(opcode) {
            if let (Some(result), Some(source)) = (inst.dst[0].regs(), inst.src[index].regs()) {
                self.program.hints.push((result.first(), source.first()));
            }
        }
    }
}
