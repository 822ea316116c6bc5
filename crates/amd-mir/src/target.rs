//! What a function is compiled for, and the sizes and limits of that hardware.

use warpwave_amd_isa::{Features, Generation, Isa, Register, WaveSize};
use warpwave_ir::Contract;

use crate::{Bank, Operand};

/// A mode that code may require to be on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting {
    /// The processor has no such mode.
    #[default]
    Unsupported,
    /// The code runs either way.
    Any,
    Off,
    On,
}

impl Setting {
    pub fn may_be_on(self) -> bool {
        matches!(self, Self::Any | Self::On)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub isa: Isa,
    pub hardware: &'static Hardware,
    pub xnack: Setting,
    pub sramecc: Setting,
    /// A work-group stays on one compute unit, where it could otherwise use the two of a work-group processor.
    pub cu_mode: bool,
    /// The waves of a work-group may be on different compute units.
    pub split_groups: bool,
    pub contract: Contract,
    /// False at `-O0`.
    pub optimize: bool,
}

#[derive(Debug)]
pub struct Hardware {
    /// How many SGPRs there are to name.
    pub sgprs: u32,
    /// The SGPRs of a SIMD, if its waves share them, and how many each wave needs besides those that it names.
    pub simd_sgprs: Option<u32>,
    pub extra_sgprs: u32,
    /// How many different scalar values a vector instruction can read.
    pub constant_bus: u32,
    /// The dwords of vector registers in a SIMD, and in the unit that they are handed out in.
    pub simd_dwords: u32,
    pub granule_dwords: u32,
    /// The most waves in a SIMD.
    pub waves: u32,
    /// The most LDS that a work-group can have.
    pub lds_bytes: u32,
    /// Whether arithmetic on `double` is about as quick as on `float`.
    pub has_fast_doubles: bool,
    /// The most stack that the lanes of a wave can have together.
    pub wave_stack_bytes: u32,
}

const CDNA3: Hardware = Hardware {
    sgprs: 102,
    simd_sgprs: Some(800),
    extra_sgprs: 6,
    constant_bus: 1,
    simd_dwords: 512 * 64,
    granule_dwords: 8 * 64,
    waves: 8,
    lds_bytes: 64 << 10,
    has_fast_doubles: true,
    wave_stack_bytes: 0x1fff << 10,
};

const CDNA4: Hardware = Hardware { lds_bytes: 160 << 10, ..CDNA3 };
const VEGA20: Hardware = Hardware { simd_dwords: 256 * 64, granule_dwords: 4 * 64, waves: 10, ..CDNA3 };
const VEGA: Hardware = Hardware { has_fast_doubles: false, ..VEGA20 };

const RDNA3: Hardware = Hardware {
    sgprs: 106,
    simd_sgprs: None,
    extra_sgprs: 2,
    constant_bus: 2,
    simd_dwords: 1024 * 32,
    granule_dwords: 16 * 32,
    waves: 16,
    lds_bytes: 64 << 10,
    has_fast_doubles: false,
    wave_stack_bytes: 0x7fff << 8,
};

const RDNA2: Hardware = Hardware { wave_stack_bytes: 0x1fff << 10, ..RDNA3 };
const LARGE_RDNA3: Hardware = Hardware { simd_dwords: 1536 * 32, granule_dwords: 24 * 32, ..RDNA3 };
const RDNA4: Hardware = Hardware { wave_stack_bytes: 0x3_ffff << 8, ..LARGE_RDNA3 };

impl Target {
    /// With every mode at its default.
    pub fn new(isa: Isa) -> Self {
        let (hardware, modes) = match isa.generation() {
            Generation::Gfx9 if isa.has(Features::CDNA4) => (&CDNA4, Setting::Any),
            Generation::Gfx9 if isa.has(Features::CDNA2) => (&CDNA3, Setting::Any),
            Generation::Gfx9 if isa.has(Features::GFX906) => (&VEGA20, Setting::Any),
            Generation::Gfx9 => (&VEGA, Setting::Any),
            Generation::Gfx10 => (&RDNA2, Setting::Unsupported),
            Generation::Gfx12 => (&RDNA4, Setting::Unsupported),
            Generation::Gfx11 if isa.has(Features::EXTRA_VGPRS) => (&LARGE_RDNA3, Setting::Unsupported),
            Generation::Gfx11 => (&RDNA3, Setting::Unsupported),
        };
        let (cu_mode, contract) = (!isa.has(Features::WAVE32), Contract::On);
        let sramecc = if isa.has(Features::SRAMECC) { Setting::Any } else { Setting::Unsupported };
        Self { isa, hardware, xnack: modes, sramecc, cu_mode, split_groups: false, contract, optimize: true }
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.isa.has(features)
    }

    /// Whether the accumulation registers are a file of their own, which only vector registers lead to.
    pub fn has_separate_agprs(&self) -> bool {
        self.has(Features::AGPRS) && !self.has(Features::SHARED_AGPRS)
    }

    /// The number of registers that hold a bit for each lane.
    #[inline]
    pub fn mask_dwords(&self) -> u8 {
        self.isa.wave.mask_dwords()
    }

    /// The one of the two that suits a mask, such as `s_and_b32` or `s_and_b64`.
    #[inline]
    pub fn for_mask<T>(&self, wave32: T, wave64: T) -> T {
        if self.isa.wave == WaveSize::Wave32 { wave32 } else { wave64 }
    }

    #[inline]
    pub fn exec(&self) -> Operand {
        Operand::Fixed(Register { file: Bank::Scalar, first: Register::EXEC, dwords: self.mask_dwords() })
    }

    #[inline]
    pub fn vcc(&self) -> Register {
        Register { file: Bank::Scalar, first: Register::VCC, dwords: self.mask_dwords() }
    }

    /// Whether the stack is reached through a buffer, a dword at a time.
    #[inline]
    pub fn has_stack_buffer(&self) -> bool {
        !self.has(Features::ARCHITECTED_SCRATCH)
    }

    /// How far a lane's address is shifted in the registers of the frame. With a buffer they count the whole wave's bytes.
    #[inline]
    pub fn stack_shift(&self) -> u32 {
        if self.has_stack_buffer() { self.isa.wave.lanes().ilog2() } else { 0 }
    }

    /// What the first register of a tuple must be a multiple of. An operand's place in its group is such a multiple too.
    #[inline]
    pub fn alignment(&self, bank: Bank, dwords: u8) -> u8 {
        match bank {
            Bank::Scalar => dwords.next_power_of_two().min(4),
            _ if self.has(Features::ALIGNED_VGPRS) => dwords.min(2),
            _ => 1,
        }
    }

    /// The most vector and accumulation registers that each of so many waves in a SIMD can have.
    pub fn vgprs_for(&self, waves: u32) -> u32 {
        let Hardware { simd_dwords, granule_dwords, .. } = *self.hardware;
        let files = if self.has(Features::SHARED_AGPRS) { 2 } else { 1 };
        (simd_dwords / waves.max(1) / granule_dwords * granule_dwords / self.isa.wave.lanes()).min(files * 256)
    }

    /// The most SGPRs that each of so many waves in a SIMD can name.
    pub fn sgprs_for(&self, waves: u32) -> u32 {
        let Hardware { sgprs, simd_sgprs, extra_sgprs, .. } = *self.hardware;
        simd_sgprs.map_or(sgprs, |total| sgprs.min(total / waves.max(1) / 16 * 16 - extra_sgprs))
    }

    /// How many SIMDs the waves of a work-group are spread over.
    pub fn simds(&self) -> u32 {
        if self.cu_mode && self.has(Features::WAVE32) { 2 } else { 4 }
    }

    /// How many waves fit in a SIMD when each work-group has so many waves and so much LDS.
    pub fn waves_for_groups(&self, group_waves: u32, lds_bytes: u32) -> u32 {
        const BARRIERS: u32 = 16;
        let (units, slots) = (if self.cu_mode { 1 } else { 2 }, self.hardware.waves * self.simds());
        let groups = if group_waves > 1 { (slots / group_waves).min(units * BARRIERS) } else { slots };
        let groups = groups.min(units * self.hardware.lds_bytes / lds_bytes.max(1));
        (groups * group_waves).div_ceil(self.simds()).clamp(1, self.hardware.waves)
    }

    /// How many waves with so many vector and accumulation registers fit in a SIMD.
    pub fn waves_for(&self, vgprs: u32) -> u32 {
        let Hardware { simd_dwords, granule_dwords, waves, .. } = *self.hardware;
        waves.min(simd_dwords / (vgprs.max(1) * self.isa.wave.lanes()).next_multiple_of(granule_dwords))
    }
}
