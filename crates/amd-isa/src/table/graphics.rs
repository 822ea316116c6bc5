//! Exports, interpolation and typed buffers. An instruction that reads an attribute has it as its first source, and
//! finds the primitive's parameters in LDS through `m0`.

use super::bytes;
use crate::Shape::Formatted;

rows! {
    from super::buffer::END;

    exp [] [Vgpr Vgpr Vgpr Vgpr] Other => GCN Exp 0, GFX10 Exp 0, GFX11 Exp 0, GFX12 Exp 0 "export";

    v_interp_p1_f32 [F32] [Attribute F32] Valu {READS_M0} => GCN Vintrp 0 FLOAT, GFX10 Vintrp 0 FLOAT;
    v_interp_p2_f32 [F32] [Attribute F32] Valu {READS_M0 READS_DST} => GCN Vintrp 1 FLOAT, GFX10 Vintrp 1 FLOAT;
    v_interp_mov_f32 [F32] [Attribute Vertex] Valu {READS_M0} => GCN Vintrp 2 FLOAT, GFX10 Vintrp 2 FLOAT;
    v_interp_p1ll_f16 [F32] [Attribute F32] Valu {READS_M0} => GCN Vop3 0x274 FLOAT, GFX10 Vop3 0x342 FLOAT;
    v_interp_p1lv_f16 [F32] [Attribute F32 F16] Valu {READS_M0} => GCN Vop3 0x275 FLOAT, GFX10 Vop3 0x343 FLOAT;
    v_interp_p2_legacy_f16 [F16] [Attribute F32 F32] Valu {READS_M0} => GCN Vop3 0x276 NEG CLAMP;
    v_interp_p2_f16 [F16] [Attribute F32 F32] Valu {READS_M0} => GCN Vop3 0x277 NEG CLAMP, GFX10 Vop3 0x35a NEG CLAMP;

    lds_param_load [F32] [Attribute] Parameter {READS_M0} => GFX11 Ldsdir 0, GFX12 Ldsdir 0 "ds_param_load";
    lds_direct_load [F32] [] Parameter {READS_M0} => GFX11 Ldsdir 1, GFX12 Ldsdir 1 "ds_direct_load";
    v_interp_p10_f32 [F32] [F32 F32 F32] Valu => GFX11 Vinterp 0 NEG CLAMP, GFX12 Vinterp 0 NEG CLAMP;
    v_interp_p2_inreg_f32 [F32] [F32 F32 F32] Valu =>
        GFX11 Vinterp 1 "v_interp_p2_f32" NEG CLAMP, GFX12 Vinterp 1 "v_interp_p2_f32" NEG CLAMP;
    v_interp_p10_f16_f32 [F32] [F16 F32 F16] Valu => GFX11 Vinterp 2 NEG CLAMP OP_SEL, GFX12 Vinterp 2 NEG CLAMP OP_SEL;
    v_interp_p2_f16_f32 [F16] [F16 F32 F32] Valu => GFX11 Vinterp 3 NEG CLAMP OP_SEL, GFX12 Vinterp 3 NEG CLAMP OP_SEL;
    v_interp_p10_rtz_f16_f32 [F32] [F16 F32 F16] Valu =>
        GFX11 Vinterp 4 NEG CLAMP OP_SEL, GFX12 Vinterp 4 NEG CLAMP OP_SEL;
    v_interp_p2_rtz_f16_f32 [F16] [F16 F32 F32] Valu =>
        GFX11 Vinterp 5 NEG CLAMP OP_SEL, GFX12 Vinterp 5 NEG CLAMP OP_SEL;

    tbuffer_load_format_x [U32] [U64 None B128 U32] Load(bytes(4, Formatted)) =>
        GFX9 Mubuf 240, GFX10 Mubuf 240, GFX11 Mubuf 240, GFX12 Mubuf 128;
    tbuffer_load_format_xy [U64] [U64 None B128 U32] Load(bytes(8, Formatted)) =>
        GFX9 Mubuf 241, GFX10 Mubuf 241, GFX11 Mubuf 241, GFX12 Mubuf 129;
    tbuffer_load_format_xyz [B96] [U64 None B128 U32] Load(bytes(12, Formatted)) =>
        GFX9 Mubuf 242, GFX10 Mubuf 242, GFX11 Mubuf 242, GFX12 Mubuf 130;
    tbuffer_load_format_xyzw [B128] [U64 None B128 U32] Load(bytes(16, Formatted)) =>
        GFX9 Mubuf 243, GFX10 Mubuf 243, GFX11 Mubuf 243, GFX12 Mubuf 131;
    tbuffer_store_format_x [] [U64 U32 B128 U32] Store(bytes(4, Formatted)) =>
        GFX9 Mubuf 244, GFX10 Mubuf 244, GFX11 Mubuf 244, GFX12 Mubuf 132;
    tbuffer_store_format_xy [] [U64 U64 B128 U32] Store(bytes(8, Formatted)) =>
        GFX9 Mubuf 245, GFX10 Mubuf 245, GFX11 Mubuf 245, GFX12 Mubuf 133;
    tbuffer_store_format_xyz [] [U64 B96 B128 U32] Store(bytes(12, Formatted)) =>
        GFX9 Mubuf 246, GFX10 Mubuf 246, GFX11 Mubuf 246, GFX12 Mubuf 134;
    tbuffer_store_format_xyzw [] [U64 B128 B128 U32] Store(bytes(16, Formatted)) =>
        GFX9 Mubuf 247, GFX10 Mubuf 247, GFX11 Mubuf 247, GFX12 Mubuf 135;
    tbuffer_load_d16_format_x [U32] [U64 None B128 U32] Load(bytes(2, Formatted)) {READS_DST} =>
        GFX9 Mubuf 248 "tbuffer_load_format_d16_x", GFX10 Mubuf 248 "tbuffer_load_format_d16_x",
        GFX11 Mubuf 248, GFX12 Mubuf 136;
    tbuffer_load_d16_format_xy [U32] [U64 None B128 U32] Load(bytes(4, Formatted)) {READS_DST} =>
        GFX9 Mubuf 249 "tbuffer_load_format_d16_xy", GFX10 Mubuf 249 "tbuffer_load_format_d16_xy",
        GFX11 Mubuf 249, GFX12 Mubuf 137;
    tbuffer_load_d16_format_xyz [U64] [U64 None B128 U32] Load(bytes(6, Formatted)) {READS_DST} =>
        GFX9 Mubuf 250 "tbuffer_load_format_d16_xyz", GFX10 Mubuf 250 "tbuffer_load_format_d16_xyz",
        GFX11 Mubuf 250, GFX12 Mubuf 138;
    tbuffer_load_d16_format_xyzw [U64] [U64 None B128 U32] Load(bytes(8, Formatted)) {READS_DST} =>
        GFX9 Mubuf 251 "tbuffer_load_format_d16_xyzw", GFX10 Mubuf 251 "tbuffer_load_format_d16_xyzw",
        GFX11 Mubuf 251, GFX12 Mubuf 139;
    tbuffer_store_d16_format_x [] [U64 U32 B128 U32] Store(bytes(2, Formatted)) =>
        GFX9 Mubuf 252 "tbuffer_store_format_d16_x", GFX10 Mubuf 252 "tbuffer_store_format_d16_x",
        GFX11 Mubuf 252, GFX12 Mubuf 140;
    tbuffer_store_d16_format_xy [] [U64 U32 B128 U32] Store(bytes(4, Formatted)) =>
        GFX9 Mubuf 253 "tbuffer_store_format_d16_xy", GFX10 Mubuf 253 "tbuffer_store_format_d16_xy",
        GFX11 Mubuf 253, GFX12 Mubuf 141;
    tbuffer_store_d16_format_xyz [] [U64 U64 B128 U32] Store(bytes(6, Formatted)) =>
        GFX9 Mubuf 254 "tbuffer_store_format_d16_xyz", GFX10 Mubuf 254 "tbuffer_store_format_d16_xyz",
        GFX11 Mubuf 254, GFX12 Mubuf 142;
    tbuffer_store_d16_format_xyzw [] [U64 U64 B128 U32] Store(bytes(8, Formatted)) =>
        GFX9 Mubuf 255 "tbuffer_store_format_d16_xyzw", GFX10 Mubuf 255 "tbuffer_store_format_d16_xyzw",
        GFX11 Mubuf 255, GFX12 Mubuf 143;
}
