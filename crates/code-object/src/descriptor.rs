//! The 64 bytes that tell the hardware how to start a kernel's waves.

use std::ops::RangeInclusive;

const RSRC3: u32 = 44 * 8;
const RSRC1: u32 = 48 * 8;
const RSRC2: u32 = 52 * 8;
const PROPERTIES: u32 = 56 * 8;
const PRELOAD: u32 = 58 * 8;

macro_rules! fields {
    ($($(#[$meta:meta])* $field:ident $name:literal $start:expr, $bits:literal, $versions:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($(#[$meta])* $field,)* }

        impl Field {
            pub const ALL: &[Self] = &[$(Self::$field,)*];

            /// As in the assembler's `.amdhsa_` directive, where there is one that takes the field's value.
            pub fn name(self) -> &'static str {
                match self { $(Self::$field => $name,)* }
            }

            /// The first bit, and how many there are.
            fn bits(self) -> (u32, u32) {
                match self { $(Self::$field => ($start, $bits),)* }
            }

            /// The major versions that have the field: 9 for gfx942, 11 for gfx1100.
            pub fn versions(self) -> RangeInclusive<u8> {
                match self { $(Self::$field => $versions,)* }
            }
        }
    };
}

fields! {
    GroupSegmentSize "group_segment_fixed_size" 0, 32, 9..=12;
    PrivateSegmentSize "private_segment_fixed_size" 32, 32, 9..=12;
    KernargSize "kernarg_size" 64, 32, 9..=12;
    /// Signed, from the descriptor to the first instruction.
    EntryOffset "kernel_code_entry_byte_offset" 128, 64, 9..=12;

    /// One less than the index of the first AGPR, in fours.
    AccumGranules "granulated_accum_offset" RSRC3, 6, 9..=9;
    ThreadGroupSplit "tg_split" RSRC3 + 16, 1, 9..=9;
    SharedVgprCount "shared_vgpr_count" RSRC3, 4, 10..=11;
    InstructionPrefetch "inst_pref_size" RSRC3 + 4, 8, 11..=12;

    /// One less than the count, in granules that depend on the processor and the wave size.
    VgprGranules "granulated_workitem_vgpr_count" RSRC1, 6, 9..=12;
    /// One less than the count, in eights.
    SgprGranules "granulated_wavefront_sgpr_count" RSRC1 + 6, 4, 9..=9;
    RoundMode32 "float_round_mode_32" RSRC1 + 12, 2, 9..=12;
    RoundMode16And64 "float_round_mode_16_64" RSRC1 + 14, 2, 9..=12;
    DenormMode32 "float_denorm_mode_32" RSRC1 + 16, 2, 9..=12;
    DenormMode16And64 "float_denorm_mode_16_64" RSRC1 + 18, 2, 9..=12;
    Dx10Clamp "dx10_clamp" RSRC1 + 21, 1, 9..=11;
    RoundRobin "round_robin_scheduling" RSRC1 + 21, 1, 12..=12;
    IeeeMode "ieee_mode" RSRC1 + 23, 1, 9..=11;
    Fp16Overflow "fp16_overflow" RSRC1 + 26, 1, 9..=12;
    WorkgroupProcessorMode "workgroup_processor_mode" RSRC1 + 29, 1, 10..=12;
    MemoryOrdered "memory_ordered" RSRC1 + 30, 1, 10..=12;
    ForwardProgress "forward_progress" RSRC1 + 31, 1, 10..=12;

    PrivateSegment "enable_private_segment" RSRC2, 1, 9..=12;
    UserSgprCount "user_sgpr_count" RSRC2 + 1, 5, 9..=12;
    WorkgroupIdX "system_sgpr_workgroup_id_x" RSRC2 + 7, 1, 9..=12;
    WorkgroupIdY "system_sgpr_workgroup_id_y" RSRC2 + 8, 1, 9..=12;
    WorkgroupIdZ "system_sgpr_workgroup_id_z" RSRC2 + 9, 1, 9..=12;
    WorkgroupInfo "system_sgpr_workgroup_info" RSRC2 + 10, 1, 9..=12;
    /// One less than the number of dimensions whose work-item id is set up.
    WorkitemIds "system_vgpr_workitem_id" RSRC2 + 11, 2, 9..=12;
    InvalidOperationTrap "exception_fp_ieee_invalid_op" RSRC2 + 24, 1, 9..=12;
    DenormalSourceTrap "exception_fp_denorm_src" RSRC2 + 25, 1, 9..=12;
    DivisionByZeroTrap "exception_fp_ieee_div_zero" RSRC2 + 26, 1, 9..=12;
    OverflowTrap "exception_fp_ieee_overflow" RSRC2 + 27, 1, 9..=12;
    UnderflowTrap "exception_fp_ieee_underflow" RSRC2 + 28, 1, 9..=12;
    InexactTrap "exception_fp_ieee_inexact" RSRC2 + 29, 1, 9..=12;
    IntegerDivisionTrap "exception_int_div_zero" RSRC2 + 30, 1, 9..=12;

    PrivateSegmentBuffer "user_sgpr_private_segment_buffer" PROPERTIES, 1, 9..=10;
    DispatchPointer "user_sgpr_dispatch_ptr" PROPERTIES + 1, 1, 9..=12;
    QueuePointer "user_sgpr_queue_ptr" PROPERTIES + 2, 1, 9..=12;
    KernargPointer "user_sgpr_kernarg_segment_ptr" PROPERTIES + 3, 1, 9..=12;
    DispatchId "user_sgpr_dispatch_id" PROPERTIES + 4, 1, 9..=12;
    FlatScratchInit "user_sgpr_flat_scratch_init" PROPERTIES + 5, 1, 9..=10;
    PrivateSegmentSizeSgpr "user_sgpr_private_segment_size" PROPERTIES + 6, 1, 9..=12;
    Wave32 "wavefront_size32" PROPERTIES + 10, 1, 10..=12;
    DynamicStack "uses_dynamic_stack" PROPERTIES + 11, 1, 9..=12;

    /// How many dwords of the arguments arrive in SGPRs, and the first of them.
    PreloadLength "user_sgpr_kernarg_preload_length" PRELOAD, 7, 9..=9;
    PreloadOffset "user_sgpr_kernarg_preload_offset" PRELOAD + 7, 9, 9..=9;
}

impl Field {
    /// The fields that ask for user SGPRs, in the order of those registers, and how many each takes.
    pub const USER_SGPRS: [(Self, u32); 7] = [
        (Self::PrivateSegmentBuffer, 4),
        (Self::DispatchPointer, 2),
        (Self::QueuePointer, 2),
        (Self::KernargPointer, 2),
        (Self::DispatchId, 2),
        (Self::FlatScratchInit, 2),
        (Self::PrivateSegmentSizeSgpr, 1),
    ];

    /// The 64-bit word that holds the field, its shift there, and its mask before the shift.
    fn position(self) -> (usize, u32, u64) {
        let (start, bits) = self.bits();
        (start as usize / 64, start % 64, u64::MAX >> (64 - bits))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor([u64; 8]);

impl Descriptor {
    pub const SIZE: usize = 64;

    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        Self(std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index])))
    }

    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        std::array::from_fn(|index| self.0[index / 8].to_le_bytes()[index % 8])
    }

    /// The values of the first and second resource registers.
    pub fn resources(&self) -> [u32; 2] {
        [RSRC1, RSRC2].map(|start| (self.0[start as usize / 64] >> (start % 64)) as u32)
    }

    pub fn get(&self, field: Field) -> u64 {
        let (word, shift, mask) = field.position();
        self.0[word] >> shift & mask
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    /// Bits of `value` that the field has no room for are dropped.
    pub fn set(&mut self, field: Field, value: u64) {
        let (word, shift, mask) = field.position();
        self.0[word] = self.0[word] & !(mask << shift) | (value & mask) << shift;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_lie_where_the_hardware_reads_them() {
        let mut descriptor = Descriptor::default();
        descriptor.set(Field::EntryOffset, -2i64 as u64);
        descriptor.set(Field::DenormMode32, 3);
        descriptor.set(Field::UserSgprCount, 15);
        descriptor.set(Field::Wave32, 1);
        descriptor.set(Field::PreloadOffset, 3);
        let bytes = descriptor.to_bytes();
        assert_eq!(bytes[15..25], [0, 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0]);
        assert_eq!(bytes[48..60], [0, 0, 3, 0, 30, 0, 0, 0, 0, 4, 0x80, 1]);
        assert_eq!(Descriptor::from_bytes(&bytes), descriptor);
    }

    #[test]
    fn fields_of_one_version_do_not_overlap() {
        for version in 9..=12 {
            let mut descriptor = Descriptor::default();
            for &field in Field::ALL.iter().filter(|field| field.versions().contains(&version)) {
                assert!(!descriptor.has(field), "{field:?} on gfx{version}");
                descriptor.set(field, u64::MAX);
            }
        }
    }
}
