mod random;

use warpwave_interpreter::Argument;

use crate::harness::Optimized;

const EDGES: [i64; 9] = [0, 1, -1, 5, 31, 100, 0x1234_5678, i32::MAX as i64, i32::MIN as i64];

/// Optimises a function of `%x` and `%y` that returns `%r`, and checks it on numbers near the edges.
fn optimize(ty: &str, result: &str, body: &str) -> Optimized {
    let body = body.replace("; ", "\n");
    let optimized = Optimized::new(&format!("define {result} @f({ty} %x, {ty} %y) {{\n{body}\nret {result} %r\n}}"));
    let pairs = EDGES.iter().flat_map(|&x| EDGES.map(|y| [x, y].map(|number| Argument::Bits(number as u128))));
    assert!(pairs.filter(|arguments| optimized.check(arguments)).count() > 0);
    optimized
}

/// The operations that are left, without the return.
#[track_caller]
fn assert_becomes(ty: &str, result: &str, body: &str, expected: &str) {
    let optimized = optimize(ty, result, body);
    let function = optimized.function();
    let left = function.instructions().map(|value| function.op(value).keyword().trim_start_matches("llvm."));
    assert_eq!(left.filter(|&keyword| keyword != "ret").collect::<Vec<_>>().join(" "), expected);
}

#[test]
fn integer_idioms_shrink() {
    for (body, expected) in [
        ("%a = add i32 %x, %y; %b = add i32 %y, %x; %r = sub i32 %a, %b", ""),
        ("%a = add i32 %x, 3; %b = add i32 %y, 4; %r = add i32 %a, %b", "add add"),
        ("%a = mul i32 %x, 5; %b = shl i32 %x, 1; %r = add i32 %a, %b", "mul"),
        ("%a = mul nsw i32 %x, 12; %r = sdiv i32 %a, 4", "mul"),
        ("%a = and i32 %x, 255; %r = srem i32 %a, 16", "and"),
        ("%c = icmp slt i32 %x, %y; %r = select i1 %c, i32 %y, i32 %x", "smax"),
        ("%c = icmp slt i32 %x, 0; %n = sub i32 0, %x; %r = select i1 %c, i32 %n, i32 %x", "abs"),
        ("%c = icmp slt i32 %x, %y; %z = zext i1 %c to i32; %r = shl i32 %z, 3", "icmp select"),
        (
            "%c = icmp eq i32 %x, 0; %n = call i32 @llvm.ctlz.i32(i32 %x, i1 true); %r = select i1 %c, i32 32, i32 %n",
            "ctlz",
        ),
        ("%a = call i32 @llvm.bitreverse.i32(i32 %x); %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)", "cttz"),
        ("%a = shl i32 %x, 7; %b = lshr i32 %x, 25; %r = xor i32 %b, %a", "fshl"),
        (
            "%n = and i32 %y, 31; %m = sub i32 0, %y; %k = and i32 %m, 31; %a = lshr i32 %x, %n; %b = shl i32 %x, %k
             %r = or i32 %a, %b",
            "fshr",
        ),
        (
            "%a = shl i32 %x, 24; %b = lshr i32 %x, 24; %c = shl i32 %x, 8; %d = and i32 %c, 16711680
             %e = lshr i32 %x, 8; %f = and i32 %e, 65280; %g = or i32 %a, %d; %h = or i32 %g, %f; %r = or i32 %h, %b",
            "bswap",
        ),
        ("%a = sext i32 %x to i64; %b = sext i32 %y to i64; %c = mul i64 %a, %b; %r = trunc i64 %c to i32", "mul"),
    ] {
        assert_becomes("i32", "i32", body, expected);
    }
}

#[test]
fn conditions_shrink() {
    for (body, expected) in [
        ("%a = icmp sge i32 %x, 0; %b = icmp slt i32 %x, 10; %r = select i1 %a, i1 %b, i1 false", "icmp"),
        ("%a = icmp slt i32 %x, %y; %b = icmp eq i32 %y, %x; %r = or i1 %a, %b", "icmp"),
        ("%a = add nsw i32 %x, 1; %r = icmp sgt i32 %a, %x", ""),
        ("%a = add i32 %x, 1; %r = icmp sgt i32 %a, %x", "add icmp"),
        ("%a = sext i32 %x to i64; %b = sext i32 %y to i64; %r = icmp ult i64 %a, %b", "icmp"),
        ("%a = icmp slt i32 %x, 0; %b = icmp slt i32 %y, 0; %r = select i1 %a, i1 %b, i1 false", "icmp icmp select"),
    ] {
        assert_becomes("i32", "i1", body, expected);
    }
}

#[test]
fn floats_change_only_as_far_as_their_flags_allow() {
    for (body, expected) in [
        ("%r = fadd float %x, -0.0", ""),
        ("%r = fadd float %x, 0.0", "fadd"),
        ("%r = fadd nsz float %x, 0.0", ""),
        ("%r = fmul float %x, 0.0", "fmul"),
        (
            "%c = fcmp olt float %y, 0.0; %s = select i1 %c, float -1.0, float 1.0; %r = fmul float %x, %s",
            "fcmp fneg select",
        ),
        ("%r = fdiv float %x, 4.0", "fmul"),
        ("%r = fdiv float %x, 3.0", "fdiv"),
        ("%a = fadd float %x, 1.0; %r = fadd float %a, 2.0", "fadd fadd"),
        ("%a = fdiv float 1.0, 3.0; %r = call float @llvm.sqrt.f32(float %a)", ""),
        ("%a = fpext float %x to double; %b = fmul double %a, 1.5; %r = fptrunc double %b to float", "fmul"),
        (
            "%a = fpext float %x to double; %b = fmul double %a, 0.1; %r = fptrunc double %b to float",
            "fpext fmul fptrunc",
        ),
    ] {
        assert_becomes("float", "float", body, expected);
    }
}

#[test]
fn denormal_constants_fold_only_where_they_are_kept() {
    for (attribute, left) in [("", 0), (r#""denormal-fp-math-f32"="preserve-sign""#, 1), ("strictfp", 1)] {
        let body = "%r = fmul float 0x3810000000000000, 0.5\nret float %r";
        assert_eq!(Optimized::new(&format!("define float @f() {attribute} {{\n{body}\n}}")).count("fmul"), left);
    }
}

#[test]
fn a_range_from_a_flag_ends_when_the_value_stands_for_one_without_it() {
    let body = "%a = and i32 %x, 2147483647; %b = add nsw i32 %a, 9; %c = ashr i32 %b, 3; %d = sdiv i32 %c, 3
                %e = add i32 %a, 9; %f = ashr i32 %e, 3; %g = sdiv i32 %f, 3
                %t = icmp eq i32 %y, 0; %r = select i1 %t, i32 %d, i32 %g";
    assert_eq!(optimize("i32", "i32", body).count("sdiv"), 1);
}

#[test]
fn a_dominating_test_decides_later_ones() {
    let body = "entry:; %c = icmp ult i32 %x, 100; br i1 %c, label %in, label %out
                in:; %n = icmp slt i32 %x, 0; %s = select i1 %n, i32 %y, i32 %x; %q = sdiv i32 %y, %s; br label %out
                out:; %p = phi i32 [%q, %in], [1, %entry]; %m = icmp slt i32 %x, 0; %r = select i1 %m, i32 7, i32 %p";
    let optimized = optimize("i32", "i32", body);
    assert_eq!((optimized.count("icmp"), optimized.count("select")), (2, 1));
}

#[test]
fn a_counter_keeps_its_sign_and_an_idle_phi_goes() {
    let body = "entry:; %n = and i32 %x, 63; br label %loop
                loop:; %i = phi i32 [0, %entry], [%j, %loop]; %k = phi i32 [%y, %entry], [%k, %loop]
                %s = phi i32 [0, %entry], [%r, %loop]; %q = srem i32 %i, 3; %t = xor i32 %s, %k; %r = add i32 %t, %q
                %j = add nsw i32 %i, 1; %c = icmp slt i32 %j, %n; br i1 %c, label %loop, label %out
                out:";
    assert_eq!(optimize("i32", "i32", body).count("srem"), 0);
}

#[test]
fn members_are_followed_through_phis() {
    let body = "entry:; %c = icmp eq i32 %y, 0; br i1 %c, label %out, label %some
                some:; %q = udiv i32 %x, %y; %a = insertvalue {i32, i8} zeroinitializer, i32 %q, 0; br label %out
                out:; %p = phi {i32, i8} [zeroinitializer, %entry], [%a, %some]; %r = extractvalue {i32, i8} %p, 1";
    assert_becomes("i32", "i8", body, "");
}
