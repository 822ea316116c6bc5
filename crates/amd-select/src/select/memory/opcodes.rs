//! The instruction for each access, by the path that it takes to memory.

use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Memories, Target};
use warpwave_ir::{Result, RmwOp, Type, bail};

use crate::space;

/// A family of vector memory instructions. The tables have a column for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Path {
    Flat,
    Global,
    Lds,
    Scratch,
    /// To the stack through its buffer, which interleaves the lanes' dwords.
    Swizzled,
}

impl Path {
    /// As in LLVM, a space that means nothing else is global.
    pub fn of(space: u32) -> Result<Self> {
        Ok(match space {
            space::FLAT => Self::Flat,
            space::LDS => Self::Lds,
            space::PRIVATE => Self::Scratch,
            space::REGION | space::BUFFER_FAT..=space::BUFFER_STRIDED => {
                bail!("access to address space {space} is not supported")
            }
            _ => Self::Global,
        })
    }

    /// The most dwords that one instruction moves.
    pub fn dwords(self) -> usize {
        if self == Self::Swizzled { 1 } else { 4 }
    }

    pub fn memories(self) -> Memories {
        [Memories::all(), Memories::GLOBAL, Memories::LDS, Memories::PRIVATE, Memories::PRIVATE][self as usize]
    }
}

macro_rules! opcodes {
    ($($($name:ident)*;)*) => { [$([$(Opcode::$name),*]),*] };
}

/// How much a load or store moves, and where that is in the register. The tables have a row for each.
#[derive(Clone, Copy)]
pub(super) enum Width {
    Byte,
    Short,
    Dword,
    Dwords2,
    Dwords3,
    Dwords4,
    /// A load extends its sign; a store takes it from the high half.
    OtherByte,
    OtherShort,
}

const LOADS: [[Opcode; 5]; 8] = opcodes! {
    flat_load_u8 global_load_u8 ds_load_u8 scratch_load_u8 buffer_load_u8;
    flat_load_u16 global_load_u16 ds_load_u16 scratch_load_u16 buffer_load_u16;
    flat_load_b32 global_load_b32 ds_load_b32 scratch_load_b32 buffer_load_b32;
    flat_load_b64 global_load_b64 ds_load_b64 scratch_load_b64 buffer_load_b64;
    flat_load_b96 global_load_b96 ds_load_b96 scratch_load_b96 buffer_load_b96;
    flat_load_b128 global_load_b128 ds_load_b128 scratch_load_b128 buffer_load_b128;
    flat_load_i8 global_load_i8 ds_load_i8 scratch_load_i8 buffer_load_i8;
    flat_load_i16 global_load_i16 ds_load_i16 scratch_load_i16 buffer_load_i16;
};

/// They leave the low half of their register as it is.
pub(super) const HIGH_LOADS: [Opcode; 5] = opcodes! {
    flat_load_d16_hi_b16 global_load_d16_hi_b16 ds_load_u16_d16_hi scratch_load_d16_hi_b16 buffer_load_d16_hi_b16;
}[0];

const STORES: [[Opcode; 5]; 8] = opcodes! {
    flat_store_b8 global_store_b8 ds_store_b8 scratch_store_b8 buffer_store_b8;
    flat_store_b16 global_store_b16 ds_store_b16 scratch_store_b16 buffer_store_b16;
    flat_store_b32 global_store_b32 ds_store_b32 scratch_store_b32 buffer_store_b32;
    flat_store_b64 global_store_b64 ds_store_b64 scratch_store_b64 buffer_store_b64;
    flat_store_b96 global_store_b96 ds_store_b96 scratch_store_b96 buffer_store_b96;
    flat_store_b128 global_store_b128 ds_store_b128 scratch_store_b128 buffer_store_b128;
    flat_store_d16_hi_b8 global_store_d16_hi_b8 ds_store_b8_d16_hi scratch_store_d16_hi_b8 buffer_store_d16_hi_b8;
    flat_store_d16_hi_b16 global_store_d16_hi_b16 ds_store_b16_d16_hi scratch_store_d16_hi_b16 buffer_store_d16_hi_b16;
};

impl Width {
    pub fn of(bytes: u32, is_signed: bool) -> Result<Self> {
        Ok(match bytes {
            1 | 2 if is_signed => Self::high(bytes),
            1 => Self::Byte,
            2 => Self::Short,
            4 => Self::Dword,
            8 => Self::Dwords2,
            12 => Self::Dwords3,
            16 => Self::Dwords4,
            _ => bail!("no instruction moves {bytes} bytes"),
        })
    }

    pub fn high(bytes: u32) -> Self {
        if bytes == 1 { Self::OtherByte } else { Self::OtherShort }
    }

    pub fn load(self, path: Path) -> Opcode {
        LOADS[self as usize][path as usize]
    }

    pub fn store(self, path: Path) -> Opcode {
        STORES[self as usize][path as usize]
    }
}

/// By the logarithm of their dwords.
pub(super) const SCALAR_LOADS: [Opcode; 5] =
    [Opcode::s_load_b32, Opcode::s_load_b64, Opcode::s_load_b128, Opcode::s_load_b256, Opcode::s_load_b512];

/// Loads and then stores; of one dword and then of two; with offsets in elements and then in 64 of them.
pub(super) const PAIRS: [[Opcode; 2]; 4] = opcodes! {
    ds_load_2addr_b32 ds_load_2addr_stride64_b32;
    ds_load_2addr_b64 ds_load_2addr_stride64_b64;
    ds_store_2addr_b32 ds_store_2addr_stride64_b32;
    ds_store_2addr_b64 ds_store_2addr_stride64_b64;
};

/// `None` is `cmpxchg`.
type Operation = Option<RmwOp>;

macro_rules! atomics {
    ($($operation:expr, $ty:ident: $($name:ident)*;)*) => { &[$(($operation, Type::$ty, [$(Opcode::$name),*])),*] };
}

/// Flat, global, LDS, and LDS with a result. The first entry whose instruction the processor has applies.
const ATOMICS: &[(Operation, Type, [Opcode; 4])] = {
    use RmwOp::*;
    atomics! {
        None, I32: flat_atomic_cmpswap_b32 global_atomic_cmpswap_b32 ds_cmpstore_b32 ds_cmpstore_rtn_b32;
        None, I64: flat_atomic_cmpswap_b64 global_atomic_cmpswap_b64 ds_cmpstore_b64 ds_cmpstore_rtn_b64;
        None, I32: flat_atomic_cmpswap_b32 global_atomic_cmpswap_b32 ds_cmpst_b32 ds_cmpst_rtn_b32;
        None, I64: flat_atomic_cmpswap_b64 global_atomic_cmpswap_b64 ds_cmpst_b64 ds_cmpst_rtn_b64;
        Some(Xchg), I32: flat_atomic_swap_b32 global_atomic_swap_b32 ds_storexchg_rtn_b32 ds_storexchg_rtn_b32;
        Some(Xchg), I64: flat_atomic_swap_b64 global_atomic_swap_b64 ds_storexchg_rtn_b64 ds_storexchg_rtn_b64;
        Some(Add), I32: flat_atomic_add_u32 global_atomic_add_u32 ds_add_u32 ds_add_rtn_u32;
        Some(Add), I64: flat_atomic_add_u64 global_atomic_add_u64 ds_add_u64 ds_add_rtn_u64;
        Some(Sub), I32: flat_atomic_sub_u32 global_atomic_sub_u32 ds_sub_u32 ds_sub_rtn_u32;
        Some(Sub), I64: flat_atomic_sub_u64 global_atomic_sub_u64 ds_sub_u64 ds_sub_rtn_u64;
        Some(And), I32: flat_atomic_and_b32 global_atomic_and_b32 ds_and_b32 ds_and_rtn_b32;
        Some(And), I64: flat_atomic_and_b64 global_atomic_and_b64 ds_and_b64 ds_and_rtn_b64;
        Some(Or), I32: flat_atomic_or_b32 global_atomic_or_b32 ds_or_b32 ds_or_rtn_b32;
        Some(Or), I64: flat_atomic_or_b64 global_atomic_or_b64 ds_or_b64 ds_or_rtn_b64;
        Some(Xor), I32: flat_atomic_xor_b32 global_atomic_xor_b32 ds_xor_b32 ds_xor_rtn_b32;
        Some(Xor), I64: flat_atomic_xor_b64 global_atomic_xor_b64 ds_xor_b64 ds_xor_rtn_b64;
        Some(Max), I32: flat_atomic_max_i32 global_atomic_max_i32 ds_max_i32 ds_max_rtn_i32;
        Some(Max), I64: flat_atomic_max_i64 global_atomic_max_i64 ds_max_i64 ds_max_rtn_i64;
        Some(Min), I32: flat_atomic_min_i32 global_atomic_min_i32 ds_min_i32 ds_min_rtn_i32;
        Some(Min), I64: flat_atomic_min_i64 global_atomic_min_i64 ds_min_i64 ds_min_rtn_i64;
        Some(UMax), I32: flat_atomic_max_u32 global_atomic_max_u32 ds_max_u32 ds_max_rtn_u32;
        Some(UMax), I64: flat_atomic_max_u64 global_atomic_max_u64 ds_max_u64 ds_max_rtn_u64;
        Some(UMin), I32: flat_atomic_min_u32 global_atomic_min_u32 ds_min_u32 ds_min_rtn_u32;
        Some(UMin), I64: flat_atomic_min_u64 global_atomic_min_u64 ds_min_u64 ds_min_rtn_u64;
        Some(UIncWrap), I32: flat_atomic_inc_u32 global_atomic_inc_u32 ds_inc_u32 ds_inc_rtn_u32;
        Some(UIncWrap), I64: flat_atomic_inc_u64 global_atomic_inc_u64 ds_inc_u64 ds_inc_rtn_u64;
        Some(UDecWrap), I32: flat_atomic_dec_u32 global_atomic_dec_u32 ds_dec_u32 ds_dec_rtn_u32;
        Some(UDecWrap), I64: flat_atomic_dec_u64 global_atomic_dec_u64 ds_dec_u64 ds_dec_rtn_u64;
        Some(USubCond), I32: flat_atomic_cond_sub_u32 global_atomic_cond_sub_u32 ds_cond_sub_u32 ds_cond_sub_rtn_u32;
        Some(USubSat), I32: flat_atomic_sub_clamp_u32 global_atomic_csub_u32 ds_sub_clamp_u32 ds_sub_clamp_rtn_u32;
        Some(FAdd), F32: flat_atomic_add_f32 global_atomic_add_f32 ds_add_f32 ds_add_rtn_f32;
        Some(FAdd), F64: flat_atomic_add_f64 global_atomic_add_f64 ds_add_f64 ds_add_rtn_f64;
        Some(FMax), F32: flat_atomic_max_f32 global_atomic_max_f32 ds_max_f32 ds_max_rtn_f32;
        Some(FMax), F64: flat_atomic_max_f64 global_atomic_max_f64 ds_max_f64 ds_max_rtn_f64;
        Some(FMin), F32: flat_atomic_min_f32 global_atomic_min_f32 ds_min_f32 ds_min_rtn_f32;
        Some(FMin), F64: flat_atomic_min_f64 global_atomic_min_f64 ds_min_f64 ds_min_rtn_f64;
        Some(FAdd), F16X2: flat_atomic_pk_add_f16 global_atomic_pk_add_f16 ds_pk_add_f16 ds_pk_add_rtn_f16;
        Some(FAdd), BF16X2: flat_atomic_pk_add_bf16 global_atomic_pk_add_bf16 ds_pk_add_bf16 ds_pk_add_rtn_bf16;
    }
};

pub(super) fn atomic(target: &Target, operation: Operation, ty: Type, path: Path, returns: bool) -> Option<Opcode> {
    let column = match path {
        Path::Scratch | Path::Swizzled => return None,
        Path::Lds => path as usize + usize::from(returns),
        _ => path as usize,
    };
    let mut opcodes = ATOMICS.iter().filter(|entry| (entry.0, entry.1) == (operation, ty)).map(|entry| entry.2[column]);
    opcodes.find(|opcode| opcode.row().placement(target.isa.processor).is_some())
}
