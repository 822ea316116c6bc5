//! Conversions to and from floats of 8, 6 and 4 bits, whose last source is a scale: `nearest(count, from, to)`.

use crate::{Conversion, Element, Element::*};

const fn nearest(count: u8, from: Element, to: Element) -> Conversion {
    Conversion { count, from, to, is_stochastic: false }
}

const fn random(count: u8, from: Element, to: Element) -> Conversion {
    Conversion { count, from, to, is_stochastic: true }
}

rows! {
    from super::vector::END;

    v_cvt_scalef32_pk_fp8_f32 [U32] [F32 F32 F32] Scale(nearest(2, F32, Fp8)) {READS_DST} => CDNA4 Vop3 565 NEG OP_SEL;
    v_cvt_scalef32_pk_bf8_f32 [U32] [F32 F32 F32] Scale(nearest(2, F32, Bf8)) {READS_DST} => CDNA4 Vop3 566 NEG OP_SEL;
    v_cvt_scalef32_sr_fp8_f32 [U32] [F32 U32 F32] Scale(random(1, F32, Fp8)) {READS_DST} => CDNA4 Vop3 567 NEG OP_SEL;
    v_cvt_scalef32_sr_bf8_f32 [U32] [F32 U32 F32] Scale(random(1, F32, Bf8)) {READS_DST} => CDNA4 Vop3 568 NEG OP_SEL;
    v_cvt_scalef32_pk_f32_fp8 [PkF32] [U32 F32] Scale(nearest(2, Fp8, F32)) => CDNA4 Vop3 569 NEG OP_SEL;
    v_cvt_scalef32_pk_f32_bf8 [PkF32] [U32 F32] Scale(nearest(2, Bf8, F32)) => CDNA4 Vop3 570 NEG OP_SEL;
    v_cvt_scalef32_f32_fp8 [F32] [U32 F32] Scale(nearest(1, Fp8, F32)) => CDNA4 Vop3 571 NEG OP_SEL;
    v_cvt_scalef32_f32_bf8 [F32] [U32 F32] Scale(nearest(1, Bf8, F32)) => CDNA4 Vop3 572 NEG OP_SEL;
    v_cvt_scalef32_pk_fp4_f32 [U32] [F32 F32 F32] Scale(nearest(2, F32, Fp4)) {READS_DST} => CDNA4 Vop3 573 NEG OP_SEL;
    v_cvt_scalef32_sr_pk_fp4_f32 [U32] [PkF32 U32 F32] Scale(random(2, F32, Fp4)) {READS_DST} =>
        CDNA4 Vop3 574 NEG OP_SEL;
    v_cvt_scalef32_pk_f32_fp4 [PkF32] [U32 F32] Scale(nearest(2, Fp4, F32)) => CDNA4 Vop3 575 NEG OP_SEL;
    v_cvt_scalef32_pk_fp8_f16 [U32] [PkF16 F32] Scale(nearest(2, F16, Fp8)) {READS_DST} => CDNA4 Vop3 576 NEG OP_SEL;
    v_cvt_scalef32_pk_bf8_f16 [U32] [PkF16 F32] Scale(nearest(2, F16, Bf8)) {READS_DST} => CDNA4 Vop3 577 NEG OP_SEL;
    v_cvt_scalef32_sr_fp8_f16 [U32] [F16 U32 F32] Scale(random(1, F16, Fp8)) {READS_DST} => CDNA4 Vop3 578 NEG OP_SEL;
    v_cvt_scalef32_sr_bf8_f16 [U32] [F16 U32 F32] Scale(random(1, F16, Bf8)) {READS_DST} => CDNA4 Vop3 579 NEG OP_SEL;
    v_cvt_scalef32_pk_fp8_bf16 [U32] [PkBF16 F32] Scale(nearest(2, BF16, Fp8)) {READS_DST} => CDNA4 Vop3 580 NEG OP_SEL;
    v_cvt_scalef32_pk_bf8_bf16 [U32] [PkBF16 F32] Scale(nearest(2, BF16, Bf8)) {READS_DST} => CDNA4 Vop3 581 NEG OP_SEL;
    v_cvt_scalef32_sr_fp8_bf16 [U32] [BF16 U32 F32] Scale(random(1, BF16, Fp8)) {READS_DST} =>
        CDNA4 Vop3 582 NEG OP_SEL;
    v_cvt_scalef32_sr_bf8_bf16 [U32] [BF16 U32 F32] Scale(random(1, BF16, Bf8)) {READS_DST} =>
        CDNA4 Vop3 583 NEG OP_SEL;
    v_cvt_scalef32_pk_f16_fp8 [PkF16] [U32 F32] Scale(nearest(2, Fp8, F16)) => CDNA4 Vop3 584 NEG OP_SEL;
    v_cvt_scalef32_pk_f16_bf8 [PkF16] [U32 F32] Scale(nearest(2, Bf8, F16)) => CDNA4 Vop3 585 NEG OP_SEL;
    v_cvt_scalef32_f16_fp8 [F16] [U32 F32] Scale(nearest(1, Fp8, F16)) {READS_DST} => CDNA4 Vop3 586 NEG OP_SEL;
    v_cvt_scalef32_f16_bf8 [F16] [U32 F32] Scale(nearest(1, Bf8, F16)) {READS_DST} => CDNA4 Vop3 587 NEG OP_SEL;
    v_cvt_scalef32_pk_fp4_f16 [U32] [PkF16 F32] Scale(nearest(2, F16, Fp4)) {READS_DST} => CDNA4 Vop3 588 NEG OP_SEL;
    v_cvt_scalef32_pk_fp4_bf16 [U32] [PkBF16 F32] Scale(nearest(2, BF16, Fp4)) {READS_DST} => CDNA4 Vop3 589 NEG OP_SEL;
    v_cvt_scalef32_sr_pk_fp4_f16 [U32] [PkF16 U32 F32] Scale(random(2, F16, Fp4)) {READS_DST} =>
        CDNA4 Vop3 590 NEG OP_SEL;
    v_cvt_scalef32_sr_pk_fp4_bf16 [U32] [PkBF16 U32 F32] Scale(random(2, BF16, Fp4)) {READS_DST} =>
        CDNA4 Vop3 591 NEG OP_SEL;
    v_cvt_scalef32_pk_f16_fp4 [PkF16] [U32 F32] Scale(nearest(2, Fp4, F16)) => CDNA4 Vop3 592 NEG OP_SEL;
    v_cvt_scalef32_pk_bf16_fp4 [PkBF16] [U32 F32] Scale(nearest(2, Fp4, BF16)) => CDNA4 Vop3 593 NEG OP_SEL;
    v_cvt_scalef32_2xpk16_fp6_f32 [B192] [B512 B512 F32] Scale(nearest(32, F32, Fp6)) => CDNA4 Vop3 594;
    v_cvt_scalef32_2xpk16_bf6_f32 [B192] [B512 B512 F32] Scale(nearest(32, F32, Bf6)) => CDNA4 Vop3 595;
    v_cvt_scalef32_sr_pk32_fp6_f32 [B192] [B1024 U32 F32] Scale(random(32, F32, Fp6)) => CDNA4 Vop3 596;
    v_cvt_scalef32_sr_pk32_bf6_f32 [B192] [B1024 U32 F32] Scale(random(32, F32, Bf6)) => CDNA4 Vop3 597;
    v_cvt_scalef32_pk32_f32_fp6 [B1024] [B192 F32] Scale(nearest(32, Fp6, F32)) => CDNA4 Vop3 598;
    v_cvt_scalef32_pk32_f32_bf6 [B1024] [B192 F32] Scale(nearest(32, Bf6, F32)) => CDNA4 Vop3 599;
    v_cvt_scalef32_pk32_fp6_f16 [B192] [B512 F32] Scale(nearest(32, F16, Fp6)) => CDNA4 Vop3 600;
    v_cvt_scalef32_pk32_fp6_bf16 [B192] [B512 F32] Scale(nearest(32, BF16, Fp6)) => CDNA4 Vop3 601;
    v_cvt_scalef32_pk32_bf6_f16 [B192] [B512 F32] Scale(nearest(32, F16, Bf6)) => CDNA4 Vop3 602;
    v_cvt_scalef32_pk32_bf6_bf16 [B192] [B512 F32] Scale(nearest(32, BF16, Bf6)) => CDNA4 Vop3 603;
    v_cvt_scalef32_sr_pk32_fp6_f16 [B192] [B512 U32 F32] Scale(random(32, F16, Fp6)) => CDNA4 Vop3 604;
    v_cvt_scalef32_sr_pk32_fp6_bf16 [B192] [B512 U32 F32] Scale(random(32, BF16, Fp6)) => CDNA4 Vop3 605;
    v_cvt_scalef32_sr_pk32_bf6_f16 [B192] [B512 U32 F32] Scale(random(32, F16, Bf6)) => CDNA4 Vop3 606;
    v_cvt_scalef32_sr_pk32_bf6_bf16 [B192] [B512 U32 F32] Scale(random(32, BF16, Bf6)) => CDNA4 Vop3 607;
    v_cvt_scalef32_pk32_f16_fp6 [B512] [B192 F32] Scale(nearest(32, Fp6, F16)) => CDNA4 Vop3 608;
    v_cvt_scalef32_pk32_bf16_fp6 [B512] [B192 F32] Scale(nearest(32, Fp6, BF16)) => CDNA4 Vop3 609;
    v_cvt_scalef32_pk32_f16_bf6 [B512] [B192 F32] Scale(nearest(32, Bf6, F16)) => CDNA4 Vop3 610;
    v_cvt_scalef32_pk32_bf16_bf6 [B512] [B192 F32] Scale(nearest(32, Bf6, BF16)) => CDNA4 Vop3 611;
    v_cvt_scalef32_pk_bf16_fp8 [PkBF16] [U32 F32] Scale(nearest(2, Fp8, BF16)) => CDNA4 Vop3 617 NEG OP_SEL;
    v_cvt_scalef32_pk_bf16_bf8 [PkBF16] [U32 F32] Scale(nearest(2, Bf8, BF16)) => CDNA4 Vop3 618 NEG OP_SEL;
}
