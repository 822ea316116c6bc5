//! Image instructions. The sources are the address, the data, the image's descriptor and the sampler's. Rows are
//! grouped by their operands and kind. A load or store names its operation, and what its address holds besides the
//! coordinates.

use crate::{Access, Arguments, Atomic::*, Image, ImageOperation::*, Shape, Type::*};

macro_rules! access {
    ($operation:expr $(; $($argument:ident)+)?) => {{
        let arguments = Arguments::empty()$($(.union(Arguments::$argument))+)?;
        Access { bytes: 16, signed: false, shape: Shape::Image(Image { operation: $operation, arguments }) }
    }};
}

macro_rules! images {
    (
        atomics $atomic_dst:tt $atomic_src:tt {
            $($atomic:ident $operation:tt => $($atomic_needs:ident $code:literal $($other:literal)?),+;)*
        }
        $($dst:tt $src:tt $kind:ident {
            $($name:ident $access:tt => $($needs:ident $number:literal $($alias:literal)?),+;)*
        })*
    ) => {
        rows! {
            from super::graphics::END;
            $($($name $dst $src $kind(access! $access) => $($needs Mimg $number $($alias)?),+;)*)*
            $($atomic $atomic_dst $atomic_src Atomic $operation => $($atomic_needs Mimg $code $($other)?),+;)*
        }
    };
}

images! {
    atomics [Texels] [Coordinates Texels B256] {
        image_atomic_swap (Swap, U32) => EARLY_GFX9 16, GFX10 15, GFX11 10, GFX12 10;
        image_atomic_cmpswap (CompareSwap, U32) => EARLY_GFX9 17, GFX10 16, GFX11 11, GFX12 11;
        image_atomic_add (Add, U32) => EARLY_GFX9 18, GFX10 17, GFX11 12, GFX12 12 "image_atomic_add_uint";
        image_atomic_sub (Sub, U32) => EARLY_GFX9 19, GFX10 18, GFX11 13, GFX12 13 "image_atomic_sub_uint";
        image_atomic_smin (Min, I32) => EARLY_GFX9 20, GFX10 20, GFX11 14, GFX12 14 "image_atomic_min_int";
        image_atomic_umin (Min, U32) => EARLY_GFX9 21, GFX10 21, GFX11 15, GFX12 15 "image_atomic_min_uint";
        image_atomic_smax (Max, I32) => EARLY_GFX9 22, GFX10 22, GFX11 16, GFX12 16 "image_atomic_max_int";
        image_atomic_umax (Max, U32) => EARLY_GFX9 23, GFX10 23, GFX11 17, GFX12 17 "image_atomic_max_uint";
        image_atomic_and (And, U32) => EARLY_GFX9 24, GFX10 24, GFX11 18, GFX12 18;
        image_atomic_or (Or, U32) => EARLY_GFX9 25, GFX10 25, GFX11 19, GFX12 19;
        image_atomic_xor (Xor, U32) => EARLY_GFX9 26, GFX10 26, GFX11 20, GFX12 20;
        image_atomic_inc (Inc, U32) => EARLY_GFX9 27, GFX10 27, GFX11 21, GFX12 21 "image_atomic_inc_uint";
        image_atomic_dec (Dec, U32) => EARLY_GFX9 28, GFX10 28, GFX11 22, GFX12 22 "image_atomic_dec_uint";
        image_atomic_fcmpswap (CompareSwap, F32) => GFX10 29;
        image_atomic_fmin (Min, F32) => GFX10 30, GFX12 132 "image_atomic_min_flt";
        image_atomic_fmax (Max, F32) => GFX10 31, GFX12 133 "image_atomic_max_flt";
        image_atomic_add_flt (Add, F32) => GFX12 131;
        image_atomic_pk_add_f16 (Add, PkF16) => GFX12 134;
        image_atomic_pk_add_bf16 (Add, PkBF16) => GFX12 135;
    }
    [Texels] [Coordinates None B256] Load {
        image_load (Texel) => EARLY_GFX9 0, GFX10 0, GFX11 0, GFX12 0;
        image_load_mip (Texel; LEVEL) => EARLY_GFX9 1, GFX10 1, GFX11 1, GFX12 1;
        image_load_pck (Packed) => EARLY_GFX9 2, GFX10 2, GFX11 2, GFX12 2;
        image_load_pck_sgn (Packed) => EARLY_GFX9 3, GFX10 3, GFX11 3, GFX12 3;
        image_load_mip_pck (Packed; LEVEL) => EARLY_GFX9 4, GFX10 4, GFX11 4, GFX12 4;
        image_load_mip_pck_sgn (Packed; LEVEL) => EARLY_GFX9 5, GFX10 5, GFX11 5, GFX12 5;
        image_get_resinfo (Size) => EARLY_GFX9 14, GFX10 14, GFX11 23, GFX12 23;
        image_msaa_load_x (Texel) => GFX10 128 "image_msaa_load";
        image_msaa_load (Fragments) => GFX11 24, GFX12 24;
    }
    [] [Coordinates Texels B256] Store {
        image_store (Texel) => EARLY_GFX9 8, GFX10 8, GFX11 6, GFX12 6;
        image_store_mip (Texel; LEVEL) => EARLY_GFX9 9, GFX10 9, GFX11 7, GFX12 7;
        image_store_pck (Packed) => EARLY_GFX9 10, GFX10 10, GFX11 8, GFX12 8;
        image_store_mip_pck (Packed; LEVEL) => EARLY_GFX9 11, GFX10 11, GFX11 9, GFX12 9;
    }
    [Texels] [Coordinates None B256 B128] Load {
        image_sample (Sample) => EARLY_GFX9 32, GFX10 32, GFX11 27, GFX12 27;
        image_sample_cl (Sample; LEVEL) => GCN 33, GFX10 33, GFX11 64, GFX12 64;
        image_sample_d (Sample; GRADIENTS) => GCN 34, GFX10 34, GFX11 28, GFX12 28;
        image_sample_d_cl (Sample; GRADIENTS LEVEL) => GCN 35, GFX10 35, GFX11 65, GFX12 65;
        image_sample_l (Sample; LEVEL) => GCN 36, GFX10 36, GFX11 29, GFX12 29;
        image_sample_b (Sample; BIAS) => GCN 37, GFX10 37, GFX11 30, GFX12 30;
        image_sample_b_cl (Sample; BIAS LEVEL) => GCN 38, GFX10 38, GFX11 66, GFX12 66;
        image_sample_lz (Sample) => GCN 39, GFX10 39, GFX11 31, GFX12 31;
        image_sample_c (Sample; COMPARE) => GCN 40, GFX10 40, GFX11 32, GFX12 32;
        image_sample_c_cl (Sample; COMPARE LEVEL) => GCN 41, GFX10 41, GFX11 67, GFX12 67;
        image_sample_c_d (Sample; COMPARE GRADIENTS) => GCN 42, GFX10 42, GFX11 33, GFX12 33;
        image_sample_c_d_cl (Sample; COMPARE GRADIENTS LEVEL) => GCN 43, GFX10 43, GFX11 68, GFX12 68;
        image_sample_c_l (Sample; COMPARE LEVEL) => GCN 44, GFX10 44, GFX11 34, GFX12 34;
        image_sample_c_b (Sample; BIAS COMPARE) => GCN 45, GFX10 45, GFX11 35, GFX12 35;
        image_sample_c_b_cl (Sample; BIAS COMPARE LEVEL) => GCN 46, GFX10 46, GFX11 69, GFX12 69;
        image_sample_c_lz (Sample; COMPARE) => GCN 47, GFX10 47, GFX11 36, GFX12 36;
        image_sample_o (Sample; OFFSET) => GCN 48, GFX10 48, GFX11 37, GFX12 37;
        image_sample_cl_o (Sample; OFFSET LEVEL) => GCN 49, GFX10 49, GFX11 70, GFX12 70;
        image_sample_d_o (Sample; OFFSET GRADIENTS) => GCN 50, GFX10 50, GFX11 38, GFX12 38;
        image_sample_d_cl_o (Sample; OFFSET GRADIENTS LEVEL) => GCN 51, GFX10 51, GFX11 71, GFX12 71;
        image_sample_l_o (Sample; OFFSET LEVEL) => GCN 52, GFX10 52, GFX11 39, GFX12 39;
        image_sample_b_o (Sample; OFFSET BIAS) => GCN 53, GFX10 53, GFX11 40, GFX12 40;
        image_sample_b_cl_o (Sample; OFFSET BIAS LEVEL) => GCN 54, GFX10 54, GFX11 72, GFX12 72;
        image_sample_lz_o (Sample; OFFSET) => GCN 55, GFX10 55, GFX11 41, GFX12 41;
        image_sample_c_o (Sample; OFFSET COMPARE) => GCN 56, GFX10 56, GFX11 42, GFX12 42;
        image_sample_c_cl_o (Sample; OFFSET COMPARE LEVEL) => GCN 57, GFX10 57, GFX11 73, GFX12 73;
        image_sample_c_d_o (Sample; OFFSET COMPARE GRADIENTS) => GCN 58, GFX10 58, GFX11 43, GFX12 43;
        image_sample_c_d_cl_o (Sample; OFFSET COMPARE GRADIENTS LEVEL) => GCN 59, GFX10 59, GFX11 74, GFX12 74;
        image_sample_c_l_o (Sample; OFFSET COMPARE LEVEL) => GCN 60, GFX10 60, GFX11 44, GFX12 44;
        image_sample_c_b_o (Sample; OFFSET BIAS COMPARE) => GCN 61, GFX10 61, GFX11 45, GFX12 45;
        image_sample_c_b_cl_o (Sample; OFFSET BIAS COMPARE LEVEL) => GCN 62, GFX10 62, GFX11 75, GFX12 75;
        image_sample_c_lz_o (Sample; OFFSET COMPARE) => GCN 63, GFX10 63, GFX11 46, GFX12 46;
        image_gather4 (Gather) => GCN 64, GFX10 64, GFX11 47, GFX12 47;
        image_gather4_cl (Gather; LEVEL) => GCN 65, GFX10 65, GFX11 96, GFX12 96;
        image_gather4h (Gather) => GCN 66, GFX10 97, GFX11 144, GFX12 144;
        image_gather4_l (Gather; LEVEL) => GCN 68, GFX10 68, GFX11 48, GFX12 48;
        image_gather4_b (Gather; BIAS) => GCN 69, GFX10 69, GFX11 49, GFX12 49;
        image_gather4_b_cl (Gather; BIAS LEVEL) => GCN 70, GFX10 70, GFX11 97, GFX12 97;
        image_gather4_lz (Gather) => GCN 71, GFX10 71, GFX11 50, GFX12 50;
        image_gather4_c (Gather; COMPARE) => GCN 72, GFX10 72, GFX11 51, GFX12 51;
        image_gather4_c_cl (Gather; COMPARE LEVEL) => GCN 73, GFX10 73, GFX11 98, GFX12 98;
        image_gather4_c_l (Gather; COMPARE LEVEL) => GCN 76, GFX10 76, GFX11 99, GFX12 99;
        image_gather4_c_b (Gather; BIAS COMPARE) => GCN 77, GFX10 77, GFX11 100, GFX12 100;
        image_gather4_c_b_cl (Gather; BIAS COMPARE LEVEL) => GCN 78, GFX10 78, GFX11 101, GFX12 101;
        image_gather4_c_lz (Gather; COMPARE) => GCN 79, GFX10 79, GFX11 52, GFX12 52;
        image_gather4_o (Gather; OFFSET) => GCN 80, GFX10 80, GFX11 53, GFX12 53;
        image_gather4_cl_o (Gather; OFFSET LEVEL) => GCN 81, GFX10 81;
        image_gather4_l_o (Gather; OFFSET LEVEL) => GCN 84, GFX10 84;
        image_gather4_b_o (Gather; OFFSET BIAS) => GCN 85, GFX10 85;
        image_gather4_b_cl_o (Gather; OFFSET BIAS LEVEL) => GCN 86, GFX10 86;
        image_gather4_lz_o (Gather; OFFSET) => GCN 87, GFX10 87, GFX11 54, GFX12 54;
        image_gather4_c_o (Gather; OFFSET COMPARE) => GCN 88, GFX10 88;
        image_gather4_c_cl_o (Gather; OFFSET COMPARE LEVEL) => GCN 89, GFX10 89;
        image_gather4_c_l_o (Gather; OFFSET COMPARE LEVEL) => GCN 92, GFX10 92;
        image_gather4_c_b_o (Gather; OFFSET BIAS COMPARE) => GCN 93, GFX10 93;
        image_gather4_c_b_cl_o (Gather; OFFSET BIAS COMPARE LEVEL) => GCN 94, GFX10 94;
        image_gather4_c_lz_o (Gather; OFFSET COMPARE) => GCN 95, GFX10 95, GFX11 55, GFX12 55;
        image_get_lod (Level) => GCN 96, GFX10 96, GFX11 56, GFX12 56;
        image_sample_cd (Sample; GRADIENTS) => GCN 104, GFX10 104;
        image_sample_cd_cl (Sample; GRADIENTS LEVEL) => GCN 105, GFX10 105;
        image_sample_c_cd (Sample; COMPARE GRADIENTS) => GCN 106, GFX10 106;
        image_sample_c_cd_cl (Sample; COMPARE GRADIENTS LEVEL) => GCN 107, GFX10 107;
        image_sample_cd_o (Sample; OFFSET GRADIENTS) => GCN 108, GFX10 108;
        image_sample_cd_cl_o (Sample; OFFSET GRADIENTS LEVEL) => GCN 109, GFX10 109;
        image_sample_c_cd_o (Sample; OFFSET COMPARE GRADIENTS) => GCN 110, GFX10 110;
        image_sample_c_cd_cl_o (Sample; OFFSET COMPARE GRADIENTS LEVEL) => GCN 111, GFX10 111;
        image_sample_d_g16 (Sample; GRADIENTS G16) => GFX10 162, GFX11 57, GFX12 57;
        image_sample_d_cl_g16 (Sample; GRADIENTS G16 LEVEL) => GFX10 163, GFX11 95, GFX12 95;
        image_sample_c_d_g16 (Sample; COMPARE GRADIENTS G16) => GFX10 170, GFX11 58, GFX12 58;
        image_sample_c_d_cl_g16 (Sample; COMPARE GRADIENTS G16 LEVEL) => GFX10 171, GFX11 84, GFX12 84;
        image_sample_d_o_g16 (Sample; OFFSET GRADIENTS G16) => GFX10 178, GFX11 59, GFX12 59;
        image_sample_d_cl_o_g16 (Sample; OFFSET GRADIENTS G16 LEVEL) => GFX10 179, GFX11 85, GFX12 85;
        image_sample_c_d_o_g16 (Sample; OFFSET COMPARE GRADIENTS G16) => GFX10 186, GFX11 60, GFX12 60;
        image_sample_c_d_cl_o_g16 (Sample; OFFSET COMPARE GRADIENTS G16 LEVEL) => GFX10 187, GFX11 86, GFX12 86;
        image_sample_cd_g16 (Sample; GRADIENTS G16) => GFX10 232;
        image_sample_cd_cl_g16 (Sample; GRADIENTS G16 LEVEL) => GFX10 233;
        image_sample_c_cd_g16 (Sample; COMPARE GRADIENTS G16) => GFX10 234;
        image_sample_c_cd_cl_g16 (Sample; COMPARE GRADIENTS G16 LEVEL) => GFX10 235;
        image_sample_cd_o_g16 (Sample; OFFSET GRADIENTS G16) => GFX10 236;
        image_sample_cd_cl_o_g16 (Sample; OFFSET GRADIENTS G16 LEVEL) => GFX10 237;
        image_sample_c_cd_o_g16 (Sample; OFFSET COMPARE GRADIENTS G16) => GFX10 238;
        image_sample_c_cd_cl_o_g16 (Sample; OFFSET COMPARE GRADIENTS G16 LEVEL) => GFX10 239;
    }
    [B128] [Coordinates None B128] Load {
        image_bvh_intersect_ray (Ray([1, 1, 3, 3, 3])) => GFX10 230, GFX11 25, GFX12 25;
        image_bvh64_intersect_ray (Ray([2, 1, 3, 3, 3])) => GFX10 231, GFX11 26, GFX12 26;
    }
    [B320] [Coordinates None B128] Load {
        image_bvh_dual_intersect_ray (Ray([2, 2, 3, 3, 2])) => GFX12 128;
        image_bvh8_intersect_ray (Ray([2, 2, 3, 3, 1])) => GFX12 129;
    }
}
