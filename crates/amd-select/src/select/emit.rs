//! Appends instructions, and makes their operands legal.

use warpwave_amd_isa::{
    self as isa, Access, Encoding, Features, Format, Implicit, Inline, Instruction, Modifiers, Opcode, Options,
    Register, Row, Shape, Type,
};
use warpwave_amd_mir::{Bank, Inst, Operand, Traits};

use super::Selector;
use super::copies::split;

/// What a source's place takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Any,
    Vector,
    VectorOrInline,
    ScalarRegister,
    ScalarOrInline,
    /// Any operand that is the same in all lanes.
    Uniform,
    /// An immediate, or the literal that the instruction always has.
    Word,
}

fn place(row: &Row, encoding: Encoding, index: usize, dwords: u8) -> Place {
    let (format, ty) = (row.format(), row.src[index]);
    match (format, ty) {
        (_, Type::K16 | Type::K32) => Place::Word,
        _ if ty.is_immediate() => Place::Word,
        (Format::Smem | Format::Sopk, _) | (_, Type::Mask) => Place::ScalarRegister,
        _ if format.is_scalar_alu() => Place::Uniform,
        (Format::Mubuf, _) if index == Instruction::SCALAR_OFFSET => Place::ScalarOrInline,
        (Format::Mimg, _) if index == Instruction::SAMPLER => Place::ScalarRegister,
        _ if format == Format::Vinterp || row.src[0] == Type::Attribute => Place::Vector,
        _ if format.is_vector_memory() && index == Instruction::BASE => Place::ScalarRegister,
        (_, Type::Sgpr) => Place::ScalarOrInline,
        (_, Type::Vgpr | Type::Agpr) => Place::Vector,
        _ if row.kind.matrix().is_some() && index == 2 => Place::VectorOrInline,
        _ if !format.is_vector_alu() || row.kind.matrix().is_some() || dwords > row.widest_scalar_source() => {
            Place::Vector
        }
        _ if encoding.dpp().is_some() && index < 2 || encoding == Encoding::E32 && index > 0 => Place::Vector,
        _ => Place::Any,
    }
}

/// The bits that a place of this type is to read from a constant.
fn constant_bits(operand: Operand, ty: Type) -> Option<u64> {
    match operand {
        Operand::Constant(bits) if ty.is_64_bit() => Some(bits as i32 as u64),
        Operand::Constant(bits) => Some(bits.into()),
        Operand::HighHalf(bits) => Some(u64::from(bits) << 32),
        _ => None,
    }
}

/// Whether an operand is a constant that needs no literal in a place of this type.
pub(super) fn is_inline(operand: Operand, ty: Type) -> bool {
    constant_bits(operand, ty).is_some_and(|bits| Inline::with_bits(bits, ty).is_some())
}

/// How a source can be encoded, if it is a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    NoConstant,
    Inline,
    Literal(u32),
    Register,
}

/// Rewrites a constant source so that it is inline if it can be.
fn fit_constant(inst: &mut Inst, row: &Row, index: usize) -> Fit {
    let (ty, options, bit) = (row.constant_type(index), row.placements[0].options, 1 << index);
    let Some(mut bits) = constant_bits(inst.src[index], ty) else { return Fit::NoConstant };
    let modifiers = &mut inst.modifiers;
    let reads_high_word = ty == Type::PkF32 && (modifiers.op_sel | modifiers.op_sel_hi) & bit != 0;
    if bits != 0 && (reads_high_word || options.contains(Options::MIX)) {
        return Fit::Register;
    }
    if ty.is_16_bit() && row.kind.matrix().is_none() {
        bits = (if modifiers.op_sel & bit != 0 { bits >> 16 } else { bits }) & 0xffff;
        modifiers.op_sel &= !bit;
        inst.src[index] = Operand::Constant(bits as u32);
    }
    if Inline::with_bits(bits, ty).is_some() {
        return Fit::Inline;
    }
    let is_splat = matches!(ty, Type::PkF16 | Type::PkI16) && bits >> 16 == bits & 0xffff;
    if is_splat && options.contains(Options::PACKED) && row.kind == isa::Kind::Valu {
        let halves = [bits as u16 as u32, bits as i16 as u32].map(Operand::Constant);
        if let Some(&half) = halves.iter().find(|&&half| is_inline(half, ty)) {
            (modifiers.op_sel, modifiers.op_sel_hi) = (modifiers.op_sel & !bit, modifiers.op_sel_hi & !bit);
            inst.src[index] = half;
            return Fit::Inline;
        }
    }
    let literal = if ty == Type::F64 { bits >> 32 } else { bits } as u32;
    // Generations disagree on how a negative literal extends to 64 bits.
    let extends = ty.literal_bits(literal) == bits && (ty == Type::F64 || !ty.is_64_bit() || literal as i32 >= 0);
    if extends && ty != Type::PkF32 { Fit::Literal(literal) } else { Fit::Register }
}

/// The scalar values that an instruction reads.
struct Bus {
    room: u32,
    registers: [Operand; 4],
    literal: Option<u32>,
}

impl Bus {
    fn take(&mut self) -> bool {
        let has_room = self.room > 0;
        self.room -= u32::from(has_room);
        has_room
    }

    fn take_register(&mut self, index: usize, operand: Operand) -> bool {
        let fits = self.registers.contains(&operand) || self.take();
        if fits {
            self.registers[index] = operand;
        }
        fits
    }

    fn take_literal(&mut self, literal: u32) -> bool {
        if self.literal.is_none() && self.take() {
            self.literal = Some(literal);
        }
        self.literal == Some(literal)
    }
}

impl Selector<'_> {
    /// Forgets what was only known inside the last block.
    pub(super) fn start_block(&mut self) {
        self.start_copies();
        self.scc = None;
        self.facts.block_start = self.out.reg_count();
    }

    /// Whether the processor has an instruction.
    #[inline]
    pub(super) fn has(&self, opcode: Opcode) -> bool {
        opcode.row().placement(self.target.isa.processor).is_some()
    }

    /// Appends an instruction as it is.
    #[inline]
    pub(super) fn push(&mut self, inst: Inst) {
        if inst.implicit().contains(Implicit::WRITES_SCC) {
            self.scc = None;
        }
        self.insts.push(inst.at(self.site));
    }

    /// Appends a machine instruction, and gives its results. Each destination that is `None` but has a type gets new
    /// registers. A source that its place cannot take is commuted or copied: constants, `Undef`, scalars beyond the
    /// constant bus, and a uniform vector in a scalar place. What this adds keeps `scc`.
    pub(super) fn emit_inst(&mut self, mut inst: Inst) -> [Operand; 2] {
        if let Some(opcode) = inst.opcode() {
            let dwords = self.place_dwords(&inst, opcode);
            if !self.reads_only_vector_words(&inst, opcode.row()) {
                self.legalize_sources(&mut inst, opcode, &dwords[2..]);
            }
            self.has_foldable_dpp |= inst.encoding.dpp().is_some_and(|dpp| dpp.bound_ctrl);
            self.add_results(&mut inst, opcode, &dwords[..2]);
        }
        let results = inst.dst;
        self.push(inst);
        results
    }

    /// As `emit_inst`, without modifiers, for the first result.
    pub(super) fn emit(&mut self, opcode: Opcode, sources: &[Operand]) -> Operand {
        self.emit_inst(Inst::machine(opcode, &[], sources))[0]
    }

    /// The commonest kind of instruction, which is legal as it is.
    #[inline]
    fn reads_only_vector_words(&self, inst: &Inst, row: &Row) -> bool {
        row.format().is_vector_alu()
            && inst.src.iter().zip(row.src).all(|(&source, ty)| self.is_vector_word(source, ty))
    }

    /// For a place of a vector instruction. An empty one counts too.
    #[inline]
    fn is_vector_word(&self, source: Operand, ty: Type) -> bool {
        match source {
            Operand::Virtual(regs) if regs.dwords() == 1 => {
                self.out.bank(regs.first()) == Bank::Vector && !matches!(ty, Type::Mask | Type::Sgpr)
            }
            _ => source.is_none(),
        }
    }

    /// The size of each destination, and then of each source.
    fn place_dwords(&self, inst: &Inst, opcode: Opcode) -> [u8; 6] {
        let (row, isa) = (opcode.row(), self.target.isa);
        if !row.format().is_vector_memory() && !row.implicit.contains(Implicit::WRITES_EXEC) && !row.chooses_elements()
        {
            return [row.dst[0], row.dst[1], row.src[0], row.src[1], row.src[2], row.src[3]]
                .map(|ty| ty.dwords(isa.wave));
        }
        let present = inst.src.map(|source| if source.is_none() { isa::Operand::None } else { isa::Operand::Null });
        let shape = Instruction { modifiers: inst.modifiers, ..Instruction::new(opcode, inst.encoding, &[], &present) };
        std::array::from_fn(|place| isa.operand_dwords(&shape, place))
    }

    fn add_results(&mut self, inst: &mut Inst, opcode: Opcode, dwords: &[u8]) {
        let row = opcode.row();
        let bank = |ty| match ty {
            Type::Mask | Type::Sgpr => Bank::Scalar,
            _ if row.format().is_scalar_alu() || row.format() == Format::Smem => Bank::Scalar,
            _ => Bank::Vector,
        };
        for ((dst, ty), &dwords) in inst.dst.iter_mut().zip(row.dst).zip(dwords) {
            if dst.is_none() && dwords != 0 {
                *dst = self.out.new_regs(bank(ty), dwords).into();
            }
        }
        if let isa::Kind::Load(Access { bytes: bytes @ ..4, signed: false, shape: Shape::Plain }) = row.kind {
            self.facts.limit(inst.dst[0], (1 << (8 * bytes)) - 1);
        }
        inst.tied = match inst.tied {
            Operand::None => Operand::None,
            tied @ Operand::Virtual(_) => self.in_bank(bank(row.dst[0]), tied, dwords[0]),
            // The instruction overwrites it, so there is nothing to share.
            tied => self.copy_words(bank(row.dst[0]), &split(tied, dwords[0], dwords[0] > 2)),
        };
        let writes_early = match opcode {
            Opcode::v_qsad_pk_u16_u8 | Opcode::v_mqsad_pk_u16_u8 | Opcode::v_mqsad_u32_u8 => true,
            Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32 => self.target.has(Features::WIDE_MAD_BUG),
            _ => false,
        };
        if writes_early {
            inst.traits |= Traits::EARLY_CLOBBER;
        }
    }

    fn legalize_sources(&mut self, inst: &mut Inst, opcode: Opcode, dwords: &[u8]) {
        let row = opcode.row();
        let mut fits = [Fit::NoConstant; 4];
        for (index, fit) in fits.iter_mut().enumerate() {
            match inst.src[index] {
                Operand::Undef if dwords[index] <= 2 && row.format() != Format::Ds => inst.src[index] = Operand::ZERO,
                Operand::Constant(_) | Operand::HighHalf(_) => {}
                _ => continue,
            }
            *fit = fit_constant(inst, row, index);
        }
        self.choose_order(inst, row, &mut fits);
        let mut bus = self.bus(inst, opcode);
        // Bits of the sources that can be in either bank. They get what the others leave of the bus.
        let mut free = 0;
        for (index, &fit) in fits.iter().enumerate() {
            let (source, dwords) = (inst.src[index], dwords[index]);
            if matches!(source, Operand::None | Operand::Tied | Operand::Immediate(_))
                || row.format().is_vector_alu() && self.is_vector_word(source, row.src[index])
            {
                continue;
            }
            inst.src[index] = match (place(row, inst.encoding, index, dwords), fit) {
                (Place::Word, _) => {
                    bus.take_literal(source.constant().unwrap_or_default());
                    source
                }
                // gfx12 has no room for a constant in a buffer's scalar offset.
                (Place::ScalarOrInline, Fit::Inline)
                    if row.format().is_vector_memory() && self.target.has(Features::GFX12) =>
                {
                    if source == Operand::ZERO { Operand::Null } else { self.in_bank(Bank::Scalar, source, dwords) }
                }
                (Place::Any | Place::VectorOrInline | Place::ScalarOrInline | Place::Uniform, Fit::Inline) => source,
                (Place::Any, _) if !self.out.is_vector(source) => {
                    free |= 1 << index;
                    source
                }
                (Place::VectorOrInline, Fit::Literal(_) | Fit::Register) if row.constant_type(index) != Type::F64 => {
                    self.gather(Bank::Vector, &split(source, dwords, true))
                }
                (Place::Any | Place::Vector | Place::VectorOrInline, _) => self.in_bank(Bank::Vector, source, dwords),
                (Place::Uniform, Fit::Literal(literal)) if bus.take_literal(literal) => source,
                (Place::Uniform, _) if matches!(source, Operand::Special(_)) => source,
                (Place::ScalarRegister | Place::ScalarOrInline | Place::Uniform, _) => {
                    let register = self.in_bank(Bank::Scalar, source, dwords);
                    let fits = bus.take_register(index, register) || opcode != Opcode::v_writelane_b32;
                    if fits { register } else { self.lane_in_m0(register) }
                }
            };
        }
        if free != 0 {
            self.share_bus(inst, &mut bus, free, fits, dwords);
        }
    }

    /// A lane's number in `m0` does not count against the bus.
    fn lane_in_m0(&mut self, lane: Operand) -> Operand {
        let m0 = Operand::Fixed(Register { file: Bank::Scalar, first: Register::M0, dwords: 1 });
        self.push(Inst::machine(Opcode::s_mov_b32, &[m0], &[lane]));
        m0
    }

    fn bus(&self, inst: &Inst, opcode: Opcode) -> Bus {
        let room = match opcode {
            Opcode::v_lshlrev_b64 | Opcode::v_lshrrev_b64 | Opcode::v_ashrrev_i64 => 1,
            _ if inst.encoding == Encoding::Fixed => 4,
            _ => self.target.hardware.constant_bus,
        };
        let implicit = opcode.row().implicit.intersects(Implicit::READS_VCC | Implicit::READS_M0);
        Bus { room: room - u32::from(implicit), registers: [Operand::None; 4], literal: None }
    }

    /// Takes the 32-bit encoding if only that has room for a literal, and puts a vector register in its second place.
    fn choose_order(&self, inst: &mut Inst, row: &Row, fits: &mut [Fit; 4]) {
        let is_literal = |index: usize| matches!(fits[index], Fit::Literal(_));
        let is_vector = |index: usize| self.out.is_vector(inst.src[index]);
        let swaps = is_vector(0) && !is_vector(1) && !inst.src[1].is_none();
        if inst.encoding == Encoding::E64 {
            let isa = self.target.isa;
            let shortens = is_literal(usize::from(swaps))
                && !self.target.has(Features::E64_LITERAL)
                && (swaps || is_vector(1) || inst.src[1].is_none())
                && inst.modifiers == Modifiers::default()
                && inst.src[2].is_none()
                && !row.dst.contains(&Type::Mask)
                && inst.opcode().is_some_and(|opcode| isa.has_encoding(opcode, Encoding::E32));
            if !shortens || swaps && !inst.commute(isa) {
                return;
            }
            inst.encoding = Encoding::E32;
        } else if inst.encoding != Encoding::E32 || !swaps || !inst.commute(self.target.isa) {
            return;
        }
        if swaps {
            fits.swap(0, 1);
        }
    }

    /// Leaves on the bus the sources that would cost the most to copy to vector registers, and copies the others.
    fn share_bus(&mut self, inst: &mut Inst, bus: &mut Bus, mut free: u8, fits: [Fit; 4], dwords: &[u8]) {
        let takes_literal =
            inst.encoding == Encoding::E32 || inst.encoding == Encoding::E64 && self.target.has(Features::E64_LITERAL);
        while free != 0 {
            let mut index = free.trailing_zeros() as usize;
            if free.count_ones() > 1 {
                let cost = |&index: &usize| {
                    let source = inst.src[index];
                    let is_copied = self.has_copy(Bank::Vector, &split(source, dwords[index], false));
                    let uses = inst.src.iter().filter(|&&other| other == source).count();
                    (!is_copied, dwords[index], uses, fits[index] == Fit::NoConstant)
                };
                index = (0..4).rev().filter(|index| free >> index & 1 != 0).max_by_key(cost).unwrap_or(index);
            }
            free &= !(1 << index);
            let (source, dwords) = (inst.src[index], dwords[index]);
            inst.src[index] = match fits[index] {
                Fit::NoConstant if source == Operand::Null || bus.take_register(index, source) => source,
                Fit::Literal(literal) if takes_literal && bus.take_literal(literal) => source,
                Fit::Literal(_) | Fit::Register if bus.room > 0 => {
                    let register = self.in_bank(Bank::Scalar, source, dwords);
                    bus.take_register(index, register);
                    register
                }
                _ => self.in_bank(Bank::Vector, source, dwords),
            };
        }
    }
}
