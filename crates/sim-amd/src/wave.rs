//! A wave's registers, and how operands read and write them.

use warpwave_amd_isa::{File, Instruction, Isa, Operand, Register, Special, WaveSize};
use warpwave_sim::Junk;

use crate::mode::Mode;

/// One vector register. A wave of 32 uses the first half.
pub type Lanes = [u32; 64];

/// Room for every run of registers that an instruction can name, declared or not.
pub const FILE_SIZE: usize = 256 + 32;

/// The VGPRs, then the AGPRs: see [`slot`].
pub type VectorFile = Box<[Lanes; 2 * FILE_SIZE]>;

/// Where flat addresses mean LDS, and where the lane's own stack. Each window is 4 GiB wide.
pub const SHARED_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

/// How many registers of each file the kernel's descriptor gives a wave.
#[derive(Clone, Copy, Debug)]
pub struct Declared {
    /// Those that can be named `s0` and up.
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
}

pub struct Wave {
    pub isa: Isa,
    pub declared: Declared,
    /// As [`File::Scalar`] numbers them, so with `vcc`, `m0` and `exec`.
    pub scalar: [u32; FILE_SIZE],
    pub vector: VectorFile,
    pub scc: bool,
    pub mode: Mode,
    /// Where it is a pair of hardware registers.
    pub flat_scratch: [u32; 2],
}

/// Where in [`Wave::vector`] the first of these VGPRs or AGPRs is.
#[inline]
pub fn slot(register: Register) -> usize {
    usize::from(register.first) + if register.file == File::Accumulator { FILE_SIZE } else { 0 }
}

/// The lanes whose bit is set, in rising order.
#[inline]
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % 64);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// One word of junk is enough for a register, whose lanes then differ by a stride.
pub fn fill_with_junk(lanes: &mut [u32], junk: &mut Junk) {
    // Junk has these bits set, so that no byte of it is zero.
    const SET: u32 = 0x1010_1010;
    let word = junk.word();
    let (mut value, stride) = (word as u32, (word >> 32) as u32);
    for lane in lanes {
        *lane = value | SET;
        value = value.wrapping_add(stride);
    }
}

impl Wave {
    /// A wave whose declared registers hold junk. `spare` is a file to use again.
    pub fn of_junk(isa: Isa, declared: Declared, spare: Option<VectorFile>, junk: &mut Junk) -> Self {
        let mut vector = spare.unwrap_or_else(|| Box::new([[0; 64]; _]));
        for (first, count) in [(0, declared.vgprs), (FILE_SIZE, declared.agprs)] {
            for register in &mut vector[first..][..count.into()] {
                fill_with_junk(&mut register[..isa.wave.lanes() as usize], junk);
            }
        }
        let mut scalar = [0; FILE_SIZE];
        fill_with_junk(&mut scalar, junk);
        Self { isa, declared, scalar, vector, scc: junk.word() >> 63 != 0, mode: Mode::default(), flat_scratch: [0; 2] }
    }

    #[inline]
    pub fn lanes(&self) -> usize {
        self.isa.wave.lanes() as usize
    }

    /// A bit for each lane that the wave has.
    #[inline]
    pub fn all_lanes(&self) -> u64 {
        if self.isa.wave == WaveSize::Wave32 { u32::MAX.into() } else { u64::MAX }
    }

    #[inline]
    pub fn pair(&self, first: u8) -> u64 {
        u64::from(self.scalar[usize::from(first)]) | u64::from(self.scalar[usize::from(first) + 1]) << 32
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.pair(Register::EXEC) & self.all_lanes()
    }

    #[inline]
    pub fn set_exec(&mut self, mask: u64) {
        self.write_scalar(Operand::exec(self.isa.wave), mask);
    }

    #[inline]
    pub fn vcc(&self) -> u64 {
        self.pair(Register::VCC) & self.all_lanes()
    }

    #[inline]
    pub fn m0(&self) -> u32 {
        self.scalar[usize::from(Register::M0)]
    }

    /// A source that is the same in all lanes: one or two scalar registers, a constant, or a state of the wave. An
    /// absent one is zero.
    #[inline]
    pub fn read_scalar(&self, instruction: &Instruction, source: usize) -> u64 {
        match instruction.src[source] {
            Operand::Register(register) => self.read_register(register),
            Operand::Special(special) => {
                let wide = instruction.row().src[source].is_64_bit();
                self.special(special) & if wide { u64::MAX } else { u32::MAX.into() }
            }
            _ => instruction.constant(source).unwrap_or(0),
        }
    }

    /// The first one or two of these scalar registers.
    #[inline]
    pub fn read_register(&self, Register { first, dwords, .. }: Register) -> u64 {
        if dwords == 1 { self.scalar[usize::from(first)].into() } else { self.pair(first) }
    }

    pub fn special(&self, special: Special) -> u64 {
        match special {
            Special::SharedBase => SHARED_APERTURE,
            Special::SharedLimit => SHARED_APERTURE | u64::from(u32::MAX),
            Special::PrivateBase => PRIVATE_APERTURE,
            Special::PrivateLimit => PRIVATE_APERTURE | u64::from(u32::MAX),
            Special::Vccz => (self.vcc() == 0).into(),
            // No waves overlap.
            Special::PopsExitingWaveId => 0,
            Special::Execz => (self.exec() == 0).into(),
            Special::Scc => self.scc.into(),
        }
    }

    /// Writes one or two scalar registers, or nothing if the destination is `null` or absent.
    #[inline]
    pub fn write_scalar(&mut self, destination: Operand, value: u64) {
        if let Operand::Register(Register { first, dwords, .. }) = destination {
            self.scalar[usize::from(first)] = value as u32;
            if dwords > 1 {
                self.scalar[usize::from(first) + 1] = (value >> 32) as u32;
            }
        }
    }

    /// Writes the lanes in `mask` of the vector register at `slot`.
    #[inline]
    pub fn write_lanes(&mut self, slot: usize, values: &Lanes, mask: u64) {
        let register = &mut self.vector[slot];
        if mask == u64::MAX {
            *register = *values;
        } else if mask == u32::MAX.into() {
            register[..32].copy_from_slice(&values[..32]);
        } else {
            lanes_of(mask).for_each(|lane| register[lane] = values[lane]);
        }
    }
}
