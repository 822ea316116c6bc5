//! What the rules need to know about an instruction: its kinds, and the roles of the registers that it touches.

use bitflags::bitflags;
use smallvec::SmallVec;
use warpwave_amd_isa::immediate::{Depctr, Hwreg};
use warpwave_amd_isa::{
    Element, Encoding, Features, File, Format, Implicit, Instruction, Isa, Kind, Modifiers, Opcode, Operand, Options,
    Register, Select, Special, Switches, Type, Unused,
};

bitflags! {
    /// The sets of instructions that hazard rules name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Kinds: u32 {
        const SALU = 1 << 0;
        const SMEM = 1 << 1;
        const VMEM = 1 << 2;
        const LDS = 1 << 3;
        /// The vector ALU instructions that are in none of the sets from here to `WMMA`.
        const PLAIN = 1 << 4;
        const TRANSCENDENTAL = 1 << 5;
        const DOT = 1 << 6;
        /// MFMA on elements narrower than f32, and SMFMAC.
        const XDL = 1 << 7;
        const SGEMM = 1 << 8;
        const DGEMM = 1 << 9;
        const WMMA = 1 << 10;
        const V_NOP = 1 << 11;
        const DPP = 1 << 12;
        /// `v_readlane_b32` and `v_readfirstlane_b32`.
        const READLANE = 1 << 13;
        const WRITELANE = 1 << 14;
        const PERMLANE = 1 << 15;
        const CMPX = 1 << 16;
        const FMA_F64 = 1 << 17;
        /// SDWA or `op_sel` places the result in a part of its register.
        const SHIFTS_RESULT = 1 << 18;
        const SETREG = 1 << 19;
        const GETREG = 1 << 20;
        const SETVSKIP = 1 << 21;
        /// Issues only once all vector ALU results have been written, as after `va_vdst(0)`.
        const DRAINS_VALU = 1 << 22;
        /// Calls and returns.
        const JUMP = 1 << 23;

        const MFMA = Self::XDL.bits() | Self::SGEMM.bits() | Self::DGEMM.bits();
        const VALU = Self::PLAIN.bits() | Self::TRANSCENDENTAL.bits() | Self::DOT.bits() | Self::MFMA.bits()
            | Self::WMMA.bits() | Self::V_NOP.bits();
        const VECTOR_MEMORY = Self::VMEM.bits() | Self::LDS.bits();
    }
}

bitflags! {
    /// What an instruction does with a register. AGPRs count as vector registers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Roles: u16 {
        const WRITES_VECTOR = 1 << 0;
        const WRITES_SCALAR = 1 << 1;
        /// Any vector source but `ADDEND`.
        const SOURCE = 1 << 2;
        /// What a dot or matrix product is added to.
        const ADDEND = 1 << 3;
        /// Also a source: more than 64 bits of data, which a store reads after it has issued.
        const WIDE_DATA = 1 << 4;
        /// Part of the register is merged with the result.
        const MERGED = 1 << 5;
        /// Any scalar source that is none of those below.
        const CONSTANT = 1 << 6;
        const CARRY_IN = 1 << 7;
        const LANE_SELECT = 1 << 8;
        /// Read as `vccz` or `execz`.
        const ZERO_FLAG = 1 << 9;
        /// The next three are read without being named.
        const EXEC = 1 << 10;
        const VCC = 1 << 11;
        const M0 = 1 << 12;
        /// Also a constant or a carry: a bit for each lane.
        const LANE_MASK = 1 << 13;
        /// Besides another role: the operand is only this half of its register.
        const LOW = 1 << 14;
        const HIGH = 1 << 15;

        const WRITES = Self::WRITES_VECTOR.bits() | Self::WRITES_SCALAR.bits();
        const READS_VECTOR = Self::SOURCE.bits() | Self::ADDEND.bits();
        const READS = !(Self::WRITES.bits() | Self::LOW.bits() | Self::HIGH.bits());
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub register: Register,
    pub roles: Roles,
}

impl Use {
    pub fn verb(self) -> &'static str {
        if self.roles.intersects(Roles::READS) { "read" } else { "written" }
    }
}

pub struct Facts {
    pub isa: Isa,
    pub instruction: Instruction,
    pub kinds: Kinds,
    /// Of both halves of a dual instruction.
    pub uses: SmallVec<[Use; 6]>,
}

impl Facts {
    pub fn new(isa: Isa, instruction: &Instruction) -> Self {
        let mut facts = Self { isa, instruction: *instruction, kinds: Kinds::empty(), uses: SmallVec::new() };
        for half in halves(instruction) {
            facts.kinds |= unit(&half) | specialities(&half);
            facts.add_sources(isa, &half);
            facts.add_destinations(isa, &half);
            facts.add_implicit(isa, &half);
        }
        facts
    }

    /// The registers that have any of these roles.
    pub fn registers(&self, roles: Roles) -> impl Iterator<Item = Register> {
        self.uses.iter().filter(move |used| used.roles.intersects(roles)).map(|used| used.register)
    }

    pub fn touches(&self, roles: Roles, register: Register) -> bool {
        self.registers(roles).any(|own| own.overlaps(register))
    }

    /// As [`Facts::touches`], but the two halves of a register are apart.
    pub fn shares(&self, roles: Roles, other: Use) -> bool {
        let mut own =
            self.uses.iter().filter(|own| own.roles.intersects(roles) && own.register.overlaps(other.register));
        own.any(|own| !(own.roles | other.roles).contains(Roles::LOW | Roles::HIGH))
    }

    /// How long a matrix instruction takes, in passes of four cycles.
    pub fn passes(&self) -> u8 {
        self.isa.matrix(self.instruction.opcode, &self.instruction.modifiers).map_or(1, |matrix| matrix.passes)
    }

    /// What `s_getreg` or `s_setreg` names.
    pub fn hardware_register(&self) -> Hwreg {
        let place = self.instruction.row().src.iter().position(|&ty| ty == Type::Hwreg);
        Hwreg::decode(place.and_then(|place| self.instruction.constant(place)).unwrap_or(0) as u16)
    }

    fn add(&mut self, operand: Operand, roles: Roles) {
        self.uses.extend(operand.register().map(|register| Use { register, roles }));
    }

    fn add_sources(&mut self, isa: Isa, instruction: &Instruction) {
        for (place, &operand) in instruction.src.iter().enumerate() {
            match operand {
                Operand::Special(Special::Vccz) => self.add(Operand::vcc(isa.wave), Roles::ZERO_FLAG),
                Operand::Special(Special::Execz) => self.add(Operand::exec(isa.wave), Roles::ZERO_FLAG),
                _ if operand.is_in(File::Scalar) => self.add(operand, scalar_roles(instruction, place)),
                _ => self.add(operand, vector_roles(instruction, place) | part(isa, instruction, Some(place))),
            }
        }
        if let Encoding::Scaled(scales) = instruction.encoding {
            scales.into_iter().for_each(|number| self.add(Operand::vector(number, 1), Roles::SOURCE));
        }
        if instruction.row().implicit.contains(Implicit::WRITES_SRC) {
            self.add(instruction.src[0], Roles::WRITES_VECTOR);
        }
    }

    fn add_destinations(&mut self, isa: Isa, instruction: &Instruction) {
        let row = instruction.row();
        let old_value = match (row.kind, instruction.encoding) {
            // A load into one half leaves the other alone, and does not read it.
            (Kind::Load(_), _) => Roles::empty(),
            (_, Encoding::Sdwa(sdwa)) if sdwa.unused == Unused::Preserve => Roles::MERGED,
            _ if !row.implicit.contains(Implicit::READS_DST) => Roles::empty(),
            _ if mixes(instruction) => Roles::MERGED,
            (Kind::Dot | Kind::Smfmac(_) | Kind::Wmma(_), _) => Roles::ADDEND,
            (Kind::Salu, _) => Roles::CONSTANT,
            _ => Roles::SOURCE,
        };
        let writes = if instruction.dst[0].is_in(File::Scalar) { Roles::WRITES_SCALAR } else { Roles::WRITES_VECTOR };
        self.add(instruction.dst[0], writes | old_value | part(isa, instruction, None));
        self.add(instruction.dst[1], Roles::WRITES_SCALAR);
    }

    fn add_implicit(&mut self, isa: Isa, instruction: &Instruction) {
        let (exec, m0) = (Operand::exec(isa.wave), Operand::scalar(Register::M0, 1));
        let mut implicit = instruction.row().implicit;
        if instruction.has(Switches::LDS) || instruction.has(Switches::GDS) {
            implicit |= Implicit::READS_M0;
        }
        // These use `m0` as any instruction uses a source, and need no wait state for it.
        let plain = matches!(instruction.opcode, Opcode::ds_append | Opcode::ds_consume)
            || implicit.contains(Implicit::WRITES_M0);
        for (flags, operand, roles) in [
            (Implicit::READS_EXEC | Implicit::IGNORES_EXEC, exec, Roles::EXEC),
            (Implicit::WRITES_EXEC, exec, Roles::WRITES_SCALAR),
            (Implicit::READS_VCC, Operand::vcc(isa.wave), Roles::VCC),
            (Implicit::READS_M0, m0, if plain { Roles::CONSTANT } else { Roles::M0 }),
            (Implicit::WRITES_M0, m0, Roles::WRITES_SCALAR),
        ] {
            if implicit.intersects(flags) {
                self.add(operand, roles);
            }
        }
    }
}

/// The instruction, and the second half of a dual one.
pub fn halves(instruction: &Instruction) -> impl Iterator<Item = Instruction> {
    std::iter::once(*instruction).chain(instruction.second_half())
}

/// Whether this is an `s_waitcnt_depctr` that waits until the counter is zero.
pub fn drains(instruction: &Instruction, counter: Depctr) -> bool {
    instruction.opcode == Opcode::s_waitcnt_depctr
        && instruction.constant(0).is_some_and(|bits| counter.get(bits as u16) == 0)
}

/// Whether this is a `v_fma_mix*`.
fn mixes(instruction: &Instruction) -> bool {
    instruction.row().placements[0].options.contains(Options::MIX)
}

/// The half of a vector register that a source, or else the destination, names.
fn part(isa: Isa, instruction: &Instruction, source: Option<usize>) -> Roles {
    let (row, modifiers) = (instruction.row(), instruction.modifiers);
    let (ty, bit) = source.map_or((row.dst[0], Modifiers::DST_HIGH), |place| (row.src[place], 1 << place));
    let has_halves = isa.has(Features::TRUE16) && ty.is_16_bit() && row.format().is_vector_alu();
    if !has_halves || mixes(instruction) && modifiers.op_sel_hi & bit == 0 {
        Roles::empty()
    } else if modifiers.op_sel & bit == 0 {
        Roles::LOW
    } else {
        Roles::HIGH
    }
}

fn scalar_roles(instruction: &Instruction, place: usize) -> Roles {
    let row = instruction.row();
    match (instruction.opcode, row.src[place]) {
        (Opcode::v_readlane_b32 | Opcode::v_writelane_b32, _) if place == 1 => Roles::LANE_SELECT,
        (_, Type::Mask) if row.dst[1] == Type::Mask => Roles::CARRY_IN | Roles::LANE_MASK,
        (_, Type::Mask) => Roles::CONSTANT | Roles::LANE_MASK,
        _ => Roles::CONSTANT,
    }
}

fn vector_roles(instruction: &Instruction, place: usize) -> Roles {
    let row = instruction.row();
    let wide = instruction.src[place].register().is_some_and(|register| register.dwords > 2);
    // A buffer store with its offset in an SGPR takes longer to issue, and has read its data by then.
    let late = row.format().is_vector_memory() && !instruction.src[Instruction::SCALAR_OFFSET].is_in(File::Scalar);
    match (row.kind, place) {
        (Kind::Dot | Kind::Mfma(_) | Kind::Wmma(_), 2) if !row.has_index_key() => Roles::ADDEND,
        (_, Instruction::DATA) if wide && late => Roles::SOURCE | Roles::WIDE_DATA,
        _ => Roles::SOURCE,
    }
}

/// The part of the processor that runs the instruction.
fn unit(instruction: &Instruction) -> Kinds {
    let row = instruction.row();
    match (row.format(), row.kind) {
        (Format::Smem, _) => Kinds::SMEM,
        (Format::Ds, _) => Kinds::LDS | Kinds::DRAINS_VALU,
        (Format::Exp | Format::Ldsdir, _) => Kinds::DRAINS_VALU,
        (format, _) if format.is_vector_memory() => Kinds::VMEM | Kinds::DRAINS_VALU,
        (format, _) if format.is_scalar_alu() => Kinds::SALU,
        (_, Kind::Transcendental) => Kinds::TRANSCENDENTAL,
        (_, Kind::Dot) => Kinds::DOT,
        (_, Kind::Mfma(matrix)) if matrix.a == Element::F64 => Kinds::DGEMM,
        (_, Kind::Mfma(matrix)) if matrix.a == Element::F32 => Kinds::SGEMM,
        (_, Kind::Mfma(_) | Kind::Smfmac(_)) => Kinds::XDL,
        (_, Kind::Wmma(_)) => Kinds::WMMA,
        _ if instruction.opcode == Opcode::v_nop => Kinds::V_NOP,
        _ => Kinds::PLAIN,
    }
}

fn specialities(instruction: &Instruction) -> Kinds {
    let row = instruction.row();
    let mut kinds = match instruction.opcode {
        Opcode::v_readlane_b32 | Opcode::v_readfirstlane_b32 => Kinds::READLANE,
        Opcode::v_writelane_b32 => Kinds::WRITELANE,
        Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 | Opcode::v_permlane64_b32 => Kinds::PERMLANE,
        Opcode::v_permlane16_swap_b32 | Opcode::v_permlane32_swap_b32 => Kinds::PERMLANE,
        Opcode::v_permlane16_var_b32 | Opcode::v_permlanex16_var_b32 => Kinds::PERMLANE,
        Opcode::v_fma_f64 | Opcode::v_fmac_f64 => Kinds::FMA_F64,
        Opcode::s_setreg_b32 | Opcode::s_setreg_imm32_b32 => Kinds::SETREG,
        Opcode::s_getreg_b32 => Kinds::GETREG,
        Opcode::s_setvskip => Kinds::SETVSKIP,
        Opcode::s_setpc_b64 | Opcode::s_swappc_b64 | Opcode::s_call_b64 => Kinds::JUMP,
        _ if drains(instruction, Depctr::VA_VDST) => Kinds::DRAINS_VALU,
        _ => Kinds::empty(),
    };
    kinds.set(Kinds::DPP, instruction.encoding.dpp().is_some());
    kinds.set(Kinds::CMPX, row.format().is_vector_alu() && row.implicit.contains(Implicit::WRITES_EXEC));
    kinds.set(Kinds::SHIFTS_RESULT, shifts_result(instruction));
    kinds
}

fn shifts_result(instruction: &Instruction) -> bool {
    /// The bits of `op_sel` with which a stochastic conversion picks the byte to write.
    const DST_BYTE: u8 = 0b1100;
    match (instruction.opcode, instruction.encoding) {
        (_, Encoding::Sdwa(sdwa)) => sdwa.dst != Select::Dword,
        (Opcode::v_cvt_sr_fp8_f32 | Opcode::v_cvt_sr_bf8_f32, _) => instruction.modifiers.op_sel & DST_BYTE != 0,
        _ => instruction.modifiers.op_sel & Modifiers::DST_HIGH != 0,
    }
}
