//! Exports, interpolation and rays.

use warpwave_amd_isa::Opcode as O;

use crate::intrinsics::row::{Graphics::*, Recipe::Graphics};

rows! {
    ROWS:
    "exp" "i32#target i32#enable W W W W i1#done i1#vm" ORDERED Graphics(Export, O::exp);
    "exp.compr" "i32#target i32#enable H H i1#done i1#vm" ORDERED Graphics(CompressedExport, O::exp);
    "exp.row" "i32#target i32#enable W W W W i1#done i32:m0" ORDERED Graphics(RowExport, O::exp);

    "interp.mov" "f32 = i32# i32#channel i32#attribute i32:m0" BY_LANE Graphics(Interpolate, O::v_interp_mov_f32);
    "interp.p1" "f32 = f32 i32#channel i32#attribute i32:m0" BY_LANE Graphics(Interpolate, O::v_interp_p1_f32);
    "interp.p2" "f32 = f32:tied f32 i32#channel i32#attribute i32:m0" BY_LANE Graphics(Interpolate, O::v_interp_p2_f32);
    "interp.p1.f16" "f32 = f32 i32#channel i32#attribute i1#high i32:m0" BY_LANE
        Graphics(Interpolate, O::v_interp_p1ll_f16);
    "interp.p2.f16" "f16 = f32 f32 i32#channel i32#attribute i1#high i32:m0" BY_LANE
        Graphics(Interpolate, O::v_interp_p2_legacy_f16);
    "interp.p2.f16" "f16 = f32 f32 i32#channel i32#attribute i1#high i32:m0" BY_LANE
        Graphics(Interpolate, O::v_interp_p2_f16);

    "lds.param.load" "f32 = i32#channel i32#attribute i32:m0" PARAMETER Graphics(Interpolate, O::lds_param_load);
    "lds.direct.load" "W = i32:m0" QUAD_LOAD Graphics(Interpolate, O::lds_direct_load);
    "interp.inreg.p10" "f32 = f32 f32 f32" BY_LANE Graphics(Interpolate, O::v_interp_p10_f32);
    "interp.inreg.p2" "f32 = f32 f32 f32" BY_LANE Graphics(Interpolate, O::v_interp_p2_inreg_f32);
    "interp.inreg.p10.f16" "f32 = f32 f32 f32 i1#high" BY_LANE Graphics(Interpolate, O::v_interp_p10_f16_f32);
    "interp.inreg.p2.f16" "f16 = f32 f32 f32 i1#high" BY_LANE Graphics(Interpolate, O::v_interp_p2_f16_f32);
    "interp.p10.rtz.f16" "f32 = f32 f32 f32 i1#high" BY_LANE Graphics(Interpolate, O::v_interp_p10_rtz_f16_f32);
    "interp.p2.rtz.f16" "f16 = f32 f32 f32 i1#high" BY_LANE Graphics(Interpolate, O::v_interp_p2_rtz_f16_f32);

    "image.bvh.intersect.ray" "v4i32 = i32 f32 v3f32 v3f32 v3f32 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh_intersect_ray);
    "image.bvh.intersect.ray" "v4i32 = i32 f32 v3f32 v3f16 v3f16 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh_intersect_ray);
    "image.bvh.intersect.ray" "v4i32 = i64 f32 v3f32 v3f32 v3f32 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh64_intersect_ray);
    "image.bvh.intersect.ray" "v4i32 = i64 f32 v3f32 v3f16 v3f16 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh64_intersect_ray);
    "image.bvh.dual.intersect.ray" "v10i32 v3f32 v3f32 = i64 f32 i8 v3f32 v3f32 v2i32 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh_dual_intersect_ray);
    "image.bvh8.intersect.ray" "v10i32 v3f32 v3f32 = i64 f32 i8 v3f32 v3f32 i32 v4i32:resource" LOAD
        Graphics(Ray, O::image_bvh8_intersect_ray);
}
