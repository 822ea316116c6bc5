//! What the loader and the memory units need to know about each generation.

use warpwave_amd_isa::{Features, Generation, Isa};
use warpwave_code_object::{Descriptor, Field};

use crate::wave::Declared;

pub const MAX_BLOCK_THREADS: u32 = 1024;

pub struct Hardware {
    pub lds_bytes: u32,
    /// The most scratch that one wave can have.
    pub wave_scratch_bytes: u32,
    /// How many SGPRs there are to name.
    pub sgprs: u16,
    /// How many of the SGPRs that a descriptor counts go to `vcc`, `flat_scratch` and `xnack_mask`. `None` where every
    /// wave has them all.
    reserved_sgprs: Option<u16>,
    /// The dwords of vector registers in one granule of the descriptor's count, and in one SIMD.
    granule_dwords: u32,
    simd_dwords: u32,
    /// The SIMDs of a compute unit. A work-group processor has twice as many.
    simds: u32,
    /// Registers with ECC are written whole, so a `d16` load clears the other half.
    pub d16_clears: bool,
    /// The lanes among which `ds_permute_b32` and `ds_bpermute_b32` move data.
    pub permute_lanes: usize,
}

const RDNA3: Hardware = Hardware {
    lds_bytes: 64 << 10,
    wave_scratch_bytes: 0x7fff << 8,
    sgprs: 106,
    reserved_sgprs: None,
    granule_dwords: 8 * 32,
    simd_dwords: 1024 * 32,
    simds: 2,
    d16_clears: false,
    permute_lanes: 32,
};

const CDNA2: Hardware = Hardware {
    lds_bytes: 64 << 10,
    wave_scratch_bytes: 0x1fff << 10,
    sgprs: 102,
    reserved_sgprs: Some(6),
    granule_dwords: 8 * 64,
    simd_dwords: 512 * 64,
    simds: 4,
    d16_clears: true,
    permute_lanes: 64,
};
const VEGA20: Hardware = Hardware { granule_dwords: 4 * 64, simd_dwords: 256 * 64, ..CDNA2 };

impl Hardware {
    pub fn of(isa: Isa) -> &'static Self {
        match isa.generation() {
            Generation::Gfx9 if isa.has(Features::CDNA4) => &Self { lds_bytes: 160 << 10, ..CDNA2 },
            Generation::Gfx9 if isa.has(Features::CDNA2) => &CDNA2,
            Generation::Gfx9 if isa.has(Features::SRAMECC) => &VEGA20,
            Generation::Gfx9 => &Self { d16_clears: false, ..VEGA20 },
            Generation::Gfx10 => &Self { wave_scratch_bytes: 0x1fff << 10, ..RDNA3 },
            Generation::Gfx12 => &Self { simd_dwords: 1536 * 32, wave_scratch_bytes: 0x3_ffff << 8, ..RDNA3 },
            Generation::Gfx11 if isa.has(Features::EXTRA_VGPRS) => &Self { simd_dwords: 1536 * 32, ..RDNA3 },
            Generation::Gfx11 => &RDNA3,
        }
    }

    fn wave_dwords(&self, descriptor: &Descriptor) -> u32 {
        (descriptor.get(Field::VgprGranules) as u32 + 1) * self.granule_dwords
    }

    pub fn declared(&self, isa: Isa, descriptor: &Descriptor) -> Declared {
        let count = |field, granule| (descriptor.get(field) as u16 + 1) * granule;
        let all = (self.wave_dwords(descriptor) / isa.wave.lanes()) as u16;
        let (vgprs, agprs) = if isa.has(Features::SHARED_AGPRS) {
            let vgprs = count(Field::AccumGranules, 4).min(all);
            (vgprs, all - vgprs)
        } else {
            (all, if isa.has(Features::AGPRS) { all } else { 0 })
        };
        // `flat_scratch` lies beyond the other two. Without it, the descriptor does not tell whether they are in use.
        let has_all = isa.has(Features::ARCHITECTED_SCRATCH) || descriptor.has(Field::FlatScratchInit);
        let numbered = |reserved| count(Field::SgprGranules, 8) - if has_all { reserved } else { 0 };
        let sgprs = self.reserved_sgprs.map_or(self.sgprs, numbered);
        Declared { sgprs: sgprs.min(self.sgprs), vgprs: vgprs.min(256), agprs: agprs.min(256) }
    }

    /// How many waves of one block the vector registers have room for.
    pub fn resident_waves(&self, descriptor: &Descriptor) -> u32 {
        let simds = self.simds << descriptor.get(Field::WorkgroupProcessorMode);
        simds * (self.simd_dwords / self.wave_dwords(descriptor))
    }
}
