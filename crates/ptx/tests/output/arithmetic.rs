use warpwave_ptx::{Contract, Options};

use crate::{instructions, options, ptx};

/// `header` is the function's from its result type on, and `body` defines `%r`.
#[track_caller]
fn check_with(options: &Options, header: &str, body: &str, expected: &[&str]) {
    let result = header.split_once(" @").unwrap().0;
    let text = ptx(&format!("define {header} {{\n{}\nret {result} %r\n}}", body.replace(';', "\n")), options).unwrap();
    assert_eq!(instructions(&text), expected);
}

#[track_caller]
fn check(header: &str, body: &str, expected: &[&str]) {
    check_with(&options("sm_90"), header, body, expected);
}

#[test]
fn products_fold_into_their_users() {
    let body = "%p = mul i32 %a, %b; %r = add i32 %p, %c";
    check("i32 @f(i32 %a, i32 %b, i32 %c)", body, &["mad.lo.s32 r0, a0, a1, a2;"]);
    let body = "%x = zext i32 %a to i64; %y = zext i32 %b to i64; %r = mul i64 %x, %y";
    check("i64 @f(i32 %a, i32 %b)", body, &["mul.wide.u32 rd0, a0, a1;"]);
}

#[test]
fn a_factor_that_does_not_fit_keeps_the_product_wide() {
    let body = "%x = sext i32 %a to i64; %r = shl i64 %x, 31";
    check("i64 @f(i32 %a)", body, &["cvt.s64.s32 rd0, a0;", "shl.b64 rd1, rd0, 31;"]);
}

#[test]
fn fields_and_halves_take_one_instruction() {
    check("i32 @f(i32 %a)", "%s = lshr i32 %a, 5; %r = and i32 %s, 7", &["bfe.u32 r0, a0, 5, 3;"]);
    check("i32 @f(i32 %a)", "%s = shl i32 %a, 20; %r = ashr i32 %s, 25", &["bfe.s32 r0, a0, 5, 7;"]);
    check("i32 @f(i64 %a)", "%s = lshr i64 %a, 32; %r = trunc i64 %s to i32", &["mov.b64 {r0, r1}, a0;"]);
    let body = "%x = zext i32 %a to i64; %y = zext i32 %b to i64; %h = shl i64 %x, 32; %r = or i64 %h, %y";
    check("i64 @f(i32 %a, i32 %b)", body, &["mov.b64 rd0, {a1, a0};"]);
}

#[test]
fn wide_sums_use_the_carry() {
    let expected = ["add.s64 rd0, a0, a2;", "add.cc.u64 rd1, a0, a2;", "addc.u64 rd2, a1, a3;"];
    check("i128 @f(i128 %a, i128 %b)", "%r = add i128 %a, %b", &expected);
}

#[test]
fn a_wide_funnel_shift_picks_three_words() {
    let expected = [
        "mov.b64 {r0, r1}, a1;",
        "mov.b64 {r2, r3}, a0;",
        "shf.l.wrap.b32 r4, r0, r1, 8;",
        "shf.l.wrap.b32 r5, r1, r2, 8;",
        "mov.b64 rd6, {r4, r5};",
    ];
    check("i64 @f(i64 %a, i64 %b)", "%r = call i64 @llvm.fshl.i64(i64 %a, i64 %b, i64 40)", &expected);
}

#[test]
fn contraction_follows_the_flags_and_the_option() {
    let fused = &["fma.rn.f32 r0, a0, a1, a2;"][..];
    let apart = &["mul.rn.f32 r0, a0, a1;", "add.rn.f32 r1, r0, a2;"][..];
    let cases = [
        (Contract::On, "", apart),
        (Contract::On, "contract", fused),
        (Contract::Fast, "", fused),
        (Contract::Off, "contract", apart),
    ];
    for (contract, flag, expected) in cases {
        let body = format!("%p = fmul {flag} float %a, %b; %r = fadd {flag} float %p, %c");
        check_with(
            &Options { contract, ..options("sm_90") },
            "float @f(float %a, float %b, float %c)",
            &body,
            expected,
        );
    }
}

#[test]
fn division_is_exact_unless_the_flags_say_otherwise() {
    let header = "float @f(float %a, float %b)";
    check(header, "%r = fdiv arcp float %a, %b", &["div.rn.f32 r0, a0, a1;"]);
    check(header, "%r = fdiv afn float %a, %b", &["div.approx.f32 r0, a0, a1;"]);
    check(header, "%r = fdiv float 1.0, %a", &["rcp.rn.f32 r0, a0;"]);
    let flushing = format!("{header} \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"");
    check(&flushing, "%r = fdiv float %a, %b", &["div.rn.ftz.f32 r0, a0, a1;"]);
}

#[test]
fn bfloat_arithmetic_depends_on_the_processor() {
    let (header, body) = ("bfloat @f(bfloat %a, bfloat %b)", "%r = fsub bfloat %a, %b");
    check(header, body, &["sub.rn.bf16 rs0, a0, a1;"]);
    check_with(&options("sm_80"), header, body, &["mov.b16 rs0, 49024;", "fma.rn.bf16 rs1, a1, rs0, a0;"]);
}

#[test]
fn a_pair_is_rounded_at_once_with_its_high_lane_first() {
    let body = "%r = fptrunc <2 x float> %a to <2 x half>";
    check("<2 x half> @f(<2 x float> %a)", body, &["cvt.rn.f16x2.f32 r0, a1, a0;"]);
}

#[test]
fn saturation_takes_nan_to_zero() {
    let expected = ["cvt.rzi.s32.f64 r0, a0;", "setp.num.f64 p1, a0, a0;", "selp.b32 r2, r0, 0, p1;"];
    check("i32 @f(double %a)", "%r = call i32 @llvm.fptosi.sat.i32.f64(double %a)", &expected);
}

#[test]
fn phis_that_swap_go_through_a_third_register() {
    let source = "
        define i32 @f(i32 %a, i32 %b) {
        entry:
          br label %loop
        loop:
          %x = phi i32 [ %a, %entry ], [ %y, %loop ]
          %y = phi i32 [ %b, %entry ], [ %x, %loop ]
          %more = icmp slt i32 %x, %y
          br i1 %more, label %loop, label %done, !llvm.loop !0
        done:
          ret i32 %x
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    let expected = [
        ".pragma \"nounroll\";",
        "setp.lt.s32 p0, a0, a1;",
        "@!p0 bra $L__BB2;",
        "mov.b32 r1, a0;",
        "mov.b32 a0, a1;",
        "mov.b32 a1, r1;",
        "bra.uni $L__BB1;",
    ];
    assert_eq!(instructions(&ptx(source, &options("sm_90")).unwrap()), expected);
}

#[test]
fn a_loops_variables_need_no_copies() {
    let source = "
        define i32 @f(i32 %a, i32 %b) {
        entry:
          br label %loop
        loop:
          %x = phi i32 [ %a, %entry ], [ %product, %loop ]
          %y = phi i32 [ %b, %entry ], [ %next, %loop ]
          %product = mul i32 %x, %y
          %next = add i32 %y, -1
          %more = icmp sgt i32 %next, 0
          br i1 %more, label %loop, label %done
        done:
          ret i32 %product
        }";
    let expected = ["mul.lo.s32 a0, a0, a1;", "add.s32 a1, a1, -1;", "setp.gt.s32 p0, a1, 0;", "@p0 bra $L__BB1;"];
    assert_eq!(instructions(&ptx(source, &options("sm_90")).unwrap()), expected);
}

#[test]
fn an_extended_product_is_wide_only_if_it_cannot_wrap() {
    let body = |flags| format!("%p = mul {flags} i32 %a, 33\n%r = sext i32 %p to i64");
    check("i64 @f(i32 %a)", &body("nsw"), &["mul.wide.s32 rd0, a0, 33;"]);
    check("i64 @f(i32 %a)", &body("nuw"), &["mul.lo.s32 r0, a0, 33;", "cvt.s64.s32 rd1, r0;"]);
}

#[test]
fn a_scaled_index_is_one_instruction_only_on_request() {
    let source = "define ptr @f(ptr %p, i32 %i) {\n%r = getelementptr i32, ptr %p, i32 %i\nret ptr %r\n}";
    let mut options = options("sm_90");
    assert_eq!(instructions(&ptx(source, &options).unwrap()), ["mul.wide.s32 rd0, a1, 4;", "add.s64 rd1, a0, rd0;"]);
    options.wide_multiply_add = true;
    assert_eq!(instructions(&ptx(source, &options).unwrap()), ["mad.wide.s32 rd0, a1, 4, a0;"]);
}

#[test]
fn constrained_operations_are_plain_ones_unless_they_round_another_way() {
    let sum = |rounding: &str| {
        format!(
            r#"%r = call float @llvm.experimental.constrained.fadd.f32(float %a, float %b, metadata !"round.{rounding}", metadata !"fpexcept.strict")"#
        )
    };
    check("float @f(float %a, float %b)", &sum("dynamic"), &["add.rn.f32 r0, a0, a1;"]);
    let source = format!("define float @f(float %a, float %b) {{\n{}\nret float %r\n}}", sum("upward"));
    crate::assert_fails(ptx(&source, &options("sm_90")), "round.upward");
}
