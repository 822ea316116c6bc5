//! The registers that an allocated instruction touches, and what it does with each.

use bitflags::bitflags;
use warpwave_amd_isa::{
    self as isa, Encoding, File, Implicit, Kind, Opcode, Register, Special, Switches, Type, Unused,
};
use warpwave_amd_mir::{Inst, Op, Operand, Target};

use crate::slots::Span;

bitflags! {
    /// Accumulation registers count as vector registers.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Roles: u16 {
        const VECTOR_RESULT = 1 << 0;
        const SCALAR_RESULT = 1 << 1;
        /// Any vector source but an addend.
        const SOURCE = 1 << 2;
        /// What a dot or matrix product is added to.
        const ADDEND = 1 << 3;
        /// Besides `SOURCE`: the data of a store, if it is so wide that it is read after the store has issued.
        const LATE_DATA = 1 << 4;
        /// A scalar source that has none of the roles below, or only `MASK`.
        const SCALAR = 1 << 5;
        /// A bit for each lane. Alone, it is a carry.
        const MASK = 1 << 6;
        const LANE = 1 << 7;
        /// Read as `vccz` or `execz`.
        const ZERO_TEST = 1 << 8;
        /// The next three are read without being named.
        const EXEC = 1 << 9;
        const VCC = 1 << 10;
        const M0 = 1 << 11;
        /// What `s_getreg` or `s_setreg` names.
        const HARDWARE = 1 << 12;

        const RESULT = Self::VECTOR_RESULT.bits() | Self::SCALAR_RESULT.bits();
        const VECTOR_READ = Self::SOURCE.bits() | Self::ADDEND.bits();
        const READ = !Self::RESULT.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub span: Span,
    pub roles: Roles,
}

/// Where a call puts the address to return to.
const RETURN_ADDRESS: Span = Span::scalar(30, 2);

/// A buffer for the uses of one instruction at a time.
pub struct Uses {
    list: Vec<Use>,
    mask_dwords: u8,
}

impl Uses {
    pub fn new(target: &Target) -> Self {
        Self { list: Vec::with_capacity(16), mask_dwords: target.mask_dwords() }
    }

    /// The arguments and results of calls and returns are left out, since the jump itself does not touch them.
    pub fn of(&mut self, inst: &Inst) -> &[Use] {
        self.list.clear();
        match inst.op {
            Op::Machine(opcode) => self.machine(opcode, inst),
            Op::Asm(_) => self.assembly(inst),
            Op::Entry | Op::Wait(_) => {}
            Op::Call | Op::Return | Op::Address { .. } | Op::Copy => {
                self.plain(inst.dst[0].fixed(), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT);
                self.plain(inst.src[0].fixed(), Roles::SOURCE, Roles::SCALAR);
                if inst.op == Op::Call {
                    self.add(RETURN_ADDRESS, Roles::SCALAR_RESULT);
                }
            }
        }
        &self.list
    }

    #[inline]
    fn add(&mut self, span: impl Into<Span>, roles: Roles) {
        self.list.push(Use { span: span.into(), roles });
    }

    #[inline]
    fn plain(&mut self, register: Option<Register>, vector: Roles, scalar: Roles) {
        if let Some(register) = register {
            self.add(register, if register.file == File::Scalar { scalar } else { vector });
        }
    }

    fn machine(&mut self, opcode: Opcode, inst: &Inst) {
        self.half(opcode, inst.dst[0].fixed(), &inst.src, &inst.encoding);
        self.plain(inst.dst[1].fixed(), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT);
        if let Encoding::Dual(second) = inst.encoding {
            let [a, b, c] = second.src.map(|source| source.register().map_or(Operand::None, Operand::Fixed));
            self.half(second.opcode, second.dst.register(), &[a, b, c, Operand::None], &Encoding::E32);
        }
        if let Some(register) = hardware_register(inst) {
            self.add(Span::other(register.id), Roles::HARDWARE);
        }
        self.implicit(opcode.row().implicit, inst.modifiers.switches);
        if let Some(extra) = &inst.extra {
            extra.operands.iter().for_each(|operand| self.plain(operand.fixed(), Roles::SOURCE, Roles::MASK));
            extra
                .results
                .iter()
                .for_each(|result| self.plain(result.fixed(), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT));
        }
    }

    /// An instruction, or a half of a dual one.
    #[inline(always)]
    fn half(&mut self, opcode: Opcode, dst: Option<Register>, src: &[Operand; 4], encoding: &Encoding) {
        let row = opcode.row();
        for (place, source) in src.iter().enumerate() {
            let &Operand::Fixed(register) = source else {
                match source {
                    Operand::Special(Special::Vccz) => self.add(Span::VCC, Roles::ZERO_TEST),
                    Operand::Special(Special::Execz) => self.add(Span::EXEC, Roles::ZERO_TEST),
                    _ => {}
                }
                continue;
            };
            let roles = match (register.file, row.kind, place) {
                (File::Scalar, ..) => scalar_roles(opcode, place),
                (_, Kind::Dot | Kind::Mfma(_) | Kind::Wmma(_), 2) if !row.has_index_key() => Roles::ADDEND,
                (_, Kind::Store(_) | Kind::Atomic(..), isa::Instruction::DATA)
                    if register.dwords > 2 && src[isa::Instruction::SCALAR_OFFSET].fixed().is_none() =>
                {
                    Roles::SOURCE | Roles::LATE_DATA
                }
                _ => Roles::SOURCE,
            };
            self.add(register, roles);
        }
        if row.implicit.contains(Implicit::WRITES_SRC) {
            self.plain(src[0].fixed(), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT);
        }
        let reads_dst = row.implicit.contains(Implicit::READS_DST)
            || matches!(encoding, Encoding::Sdwa(sdwa) if sdwa.unused == Unused::Preserve);
        let (vector, scalar) = match row.kind {
            _ if !reads_dst => (Roles::empty(), Roles::empty()),
            // A load into one half leaves the other where it is.
            Kind::Load(_) => (Roles::empty(), Roles::empty()),
            Kind::Dot | Kind::Smfmac(_) | Kind::Wmma(_) => (Roles::ADDEND, Roles::SCALAR),
            _ => (Roles::SOURCE, Roles::SCALAR),
        };
        self.plain(dst, vector | Roles::VECTOR_RESULT, scalar | Roles::SCALAR_RESULT);
    }

    #[inline]
    fn implicit(&mut self, implicit: Implicit, switches: Switches) {
        if implicit.intersects(Implicit::READS_EXEC | Implicit::IGNORES_EXEC) {
            self.add(Span::EXEC, Roles::EXEC);
        }
        if implicit.contains(Implicit::WRITES_EXEC) {
            self.add(Span::EXEC, Roles::SCALAR_RESULT);
        }
        if implicit.contains(Implicit::READS_VCC) {
            self.add(Span::scalar(Register::VCC, self.mask_dwords), Roles::VCC | Roles::MASK);
        }
        if implicit.contains(Implicit::READS_M0) || switches.intersects(Switches::LDS | Switches::GDS) {
            self.add(Span::M0, Roles::M0);
        }
        if implicit.contains(Implicit::WRITES_M0) {
            self.add(Span::M0, Roles::SCALAR_RESULT);
        }
    }

    /// The text may use its operands in any way.
    fn assembly(&mut self, inst: &Inst) {
        let scalar = Roles::SCALAR | Roles::LANE;
        inst.operands().for_each(|operand| self.plain(operand.fixed(), Roles::VECTOR_READ, scalar));
        inst.results().for_each(|result| self.plain(result.fixed(), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT));
        self.implicit(Implicit::READS_EXEC | Implicit::READS_M0, Switches::empty());
        let Some(extra) = inst.extra.as_deref().filter(|extra| extra.clobbers != Default::default()) else { return };
        for file in [File::Scalar, File::Vector, File::Accumulator] {
            for first in extra.clobbers.numbers(file) {
                self.plain(Some(Register { file, first, dwords: 1 }), Roles::VECTOR_RESULT, Roles::SCALAR_RESULT);
            }
        }
    }
}

#[inline]
fn scalar_roles(opcode: Opcode, place: usize) -> Roles {
    let row = opcode.row();
    match (opcode, row.src[place]) {
        (Opcode::v_readlane_b32 | Opcode::v_writelane_b32, _) if place == 1 => Roles::LANE,
        (_, Type::Mask) if row.dst[1] == Type::Mask => Roles::MASK,
        (_, Type::Mask) => Roles::SCALAR | Roles::MASK,
        _ => Roles::SCALAR,
    }
}

/// The number in a place that takes one.
#[inline]
pub fn immediate(operand: Operand) -> u16 {
    match operand {
        Operand::Immediate(value) => value,
        Operand::Constant(bits) => bits as u16,
        _ => 0,
    }
}

/// An instruction whose only operand is a number.
pub fn control(opcode: Opcode, number: u16) -> Inst {
    Inst::machine(opcode, &[], &[Operand::Immediate(number)])
}

/// What `s_getreg` or `s_setreg` names.
#[inline]
pub fn hardware_register(inst: &Inst) -> Option<isa::immediate::Hwreg> {
    (inst.row()?.src[0] == Type::Hwreg).then(|| isa::immediate::Hwreg::decode(immediate(inst.src[0])))
}
