//! What only some of the gfx9 processors have.

use crate::amd_intrinsics::{Machine, check, refusal};

const GFX900: Machine = ("gfx900", 64);
const GFX908: Machine = ("gfx908", 64);
const GFX90A: Machine = ("gfx90a", 64);
const GFX950: Machine = ("gfx950", 64);

#[test]
fn an_accumulator_is_loaded_carried_round_a_loop_and_read() {
    let body = "%first = load <16 x i32>, ptr addrspace(1) %memory
        br label %again
      again:
        %round = phi i32 [0, %entry], [%next, %again]
        %sum = phi <16 x i32> [%first, %entry], [%more, %again]
        %more = call <16 x i32> @.mfma.i32.32x32x8i8(i32 u0x01010101, i32 u0x02020202, <16 x i32> %sum, i32 0, i32 0, i32 0)
        %next = add i32 %round, 1
        %done = icmp eq i32 %next, 3
        br i1 %done, label %end, label %again
      end:
        %item = and i32 %t, 15
        %r = extractelement <16 x i32> %more, i32 %item";
    check(&[GFX908, GFX90A], body, |t, _| 1000 + t % 16 + 3 * 8 * 2);
    assert!(refusal(GFX950, body).contains("mfma.i32.32x32x8i8"));
}

#[test]
fn a_scaled_product_takes_a_byte_of_each_scale() {
    // Ones of 8 bits times twos of 4, scaled by 4 and by a half.
    let body = "%sum = call <4 x float> @.mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> splat (i32 u0x38383838),
            <8 x i32> splat (i32 u0x44444444), <4 x float> splat (float 5.0), i32 0, i32 4,
            i32 1, i32 u0x8100, i32 2, i32 u0x7e0000)
        %last = extractelement <4 x float> %sum, i32 3
        %r = fptoui float %last to i32";
    check(&[GFX950], body, |_, _| 5 + 128 * 2 * 4 / 2);
}

#[test]
fn runs_of_lanes_change_places() {
    for run in [16, 32] {
        let body = format!(
            "%other = add i32 %t, 1000
             %both = call {{ i32, i32 }} @.permlane{run}.swap(i32 %t, i32 %other, i1 false, i1 false)
             %first = extractvalue {{ i32, i32 }} %both, 0
             %second = extractvalue {{ i32, i32 }} %both, 1
             %high = shl i32 %second, 16
             %kept = add i32 %high, %other
             %r = add i32 %kept, %first"
        );
        let both = |t: u32| if t & run == 0 { t | (t + run) << 16 } else { (1000 + t - run) | (1000 + t) << 16 };
        check(&[GFX950], &body, |t, _| both(t) + 1000 + t);
    }
}

#[test]
fn logic_follows_its_truth_table() {
    let body = "%b = mul i32 %t, 77
        %c = mul i32 %t, 1234567
        %chosen = call i32 @.bitop3(i32 %t, i32 %b, i32 %c, i32 u0xca)
        %mixed = xor i32 %chosen, %b
        %r = and i32 %mixed, %c";
    check(&[GFX950], body, |t, _| ((t & (t * 77) | !t & (t * 1234567)) ^ (t * 77)) & (t * 1234567));
}

#[test]
fn scaled_floats_convert_both_ways() {
    let start = "%small = and i32 %t, 3\n%whole = shl i32 8, %small\n%x = uitofp i32 %whole to float";
    for round_trip in [
        "%packed = call i32 @.cvt.scalef32.pk.fp4.f32(i32 -1, float 0.0, float %x, float 16.0, i32 2)
         %back = call <2 x float> @.cvt.scalef32.pk.f32.fp4(i32 %packed, float 32.0, i32 2)
         %y = extractelement <2 x float> %back, i32 1",
        "%halves = call <2 x i16> @.cvt.scalef32.pk.fp8.f32(<2 x i16> poison, float 0.0, float %x, float 16.0, i1 true)
         %packed = bitcast <2 x i16> %halves to i32
         %y = call float @.cvt.scalef32.f32.fp8(i32 %packed, float 32.0, i32 3)",
        "%odd = insertelement <16 x float> zeroinitializer, float %x, i32 2
         %packed = call <6 x i32> @.cvt.scalef32.2xpk16.fp6.f32(<16 x float> zeroinitializer, <16 x float> %odd, float 16.0)
         %back = call <32 x float> @.cvt.scalef32.pk32.f32.fp6(<6 x i32> %packed, float 32.0)
         %y = extractelement <32 x float> %back, i32 5",
    ] {
        check(&[GFX950], &format!("{start}\n{round_trip}\n%r = fptoui float %y to i32"), |t, _| 16 << (t % 4));
    }
}

/// Waits until the work-group's accesses are done.
const SYNC: &str = r#"fence syncscope("agent") seq_cst
    call void @.s.barrier()"#;

#[test]
fn a_load_transposes_halves() {
    let body = format!(
        "%own = getelementptr i16, ptr addrspace(3) @lds, i32 %t
         %short = trunc i32 %t to i16
         store i16 %short, ptr addrspace(3) %own
         {SYNC}
         %lane = and i32 %t, 15
         %row = getelementptr i64, ptr addrspace(3) @lds, i32 %lane
         %column = call <4 x i16> @.ds.read.tr16.b64(ptr addrspace(3) %row)
         %last = extractelement <4 x i16> %column, i32 3
         %r = zext i16 %last to i32"
    );
    check(&[GFX950], &body, |t, _| 48 + t % 16);
}

#[test]
fn loads_go_straight_to_lds() {
    for (machines, bytes) in [(&[GFX900, GFX90A, GFX950][..], 4), (&[GFX950], 16)] {
        let body = format!(
            "%from = getelementptr [{bytes} x i8], ptr addrspace(1) %memory, i32 %t
             %loads = icmp ult i32 %t, 32
             br i1 %loads, label %load, label %read
           load:
             call void @.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @lds, i32 {bytes}, i32 0, i32 0)
             br label %read
           read:
             {SYNC}
             %word = and i32 %t, 31
             %at = getelementptr i32, ptr addrspace(3) @lds, i32 %word
             %r = load i32, ptr addrspace(3) %at"
        );
        check(machines, &body, |t, _| 1000 + t % 32);
    }
}
