//! The routines that are supplied where a module only declares them, and the arithmetic of `fp128`.

use crate::{Setup, check, check_on};

const TEXT: &[u8] = b"abcabcabd\0ab\xffabcabcabcabcabcabcabcabcabcabcabc\0\0\0\0";

/// `%text` is `TEXT`, `%own` is that from byte `%t` on, and `%n` is a length that varies.
fn check_text(declaration: &str, body: &str, expected: impl Fn(&[u8], usize) -> u32) {
    let escaped: String = TEXT.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let globals = format!("declare {declaration}\n@text = addrspace(1) global [{} x i8] c\"{escaped}\"", TEXT.len());
    let start = "%text = addrspacecast ptr addrspace(1) @text to ptr
        %own = getelementptr i8, ptr %text, i32 %t
        %short = urem i32 %t, 11
        %n = zext i32 %short to i64\n";
    let (setups, body) = ([Setup::new("sm_80"), Setup::new("gfx1100")], start.to_owned() + &body.replace(';', "\n"));
    check_on(&setups, &[&globals], &body, |t| expected(&TEXT[t as usize..], t as usize % 11));
}

fn string(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap()
}

#[test]
fn comparisons() {
    let sign = "; %s = call i32 @llvm.scmp(i32 %r, i32 0); ret i32 %s";
    let call = |name: &str, more: &str| format!("%r = call i32 @{name}(ptr %own, ptr %text{more}){sign}");
    check_text("i32 @memcmp(ptr, ptr, i64)", &call("memcmp", ", i64 %n"), |own, n| own[..n].cmp(&TEXT[..n]) as u32);
    check_text("i32 @strcmp(ptr, ptr)", &call("strcmp", ""), |own, _| string(own).cmp(string(TEXT)) as u32);
    check_text("i32 @strncmp(ptr, ptr, i64)", &call("strncmp", ", i64 %n"), |own, n| {
        string(&own[..n]).cmp(string(&TEXT[..n])) as u32
    });
}

#[test]
fn searches() {
    let narrow = "; %s = trunc i64 %r to i32; ret i32 %s";
    check_text("i64 @strlen(ptr)", &format!("%r = call i64 @strlen(ptr %own){narrow}"), |own, _| {
        string(own).len() as u32
    });
    let bounded = format!("%r = call i64 @strnlen(ptr %own, i64 %n){narrow}");
    check_text("i64 @strnlen(ptr, i64)", &bounded, |own, n| string(&own[..n]).len() as u32);

    let place = "; %p = ptrtoint ptr %r to i32; %q = ptrtoint ptr %own to i32; %at = sub i32 %p, %q
        %none = icmp eq ptr %r, null; %s = select i1 %none, i32 -1, i32 %at; ret i32 %s";
    let find = |bytes: &[u8], wanted| bytes.iter().position(|&byte| byte == wanted).map_or(u32::MAX, |at| at as u32);
    let call = format!("%r = call ptr @memchr(ptr %own, i32 511, i64 %n){place}");
    check_text("ptr @memchr(ptr, i32, i64)", &call, |own, n| find(&own[..n], 0xff));
    let call = format!("%r = call ptr @strchr(ptr %own, i32 100){place}");
    check_text("ptr @strchr(ptr, i32)", &call, |own, _| find(string(own), b'd'));
}

#[test]
fn copies() {
    let around = |call: &str| {
        format!(
            "%slot = alloca [64 x i8]; store i128 -1, ptr %slot, align 1; %r = {call}
             %at = getelementptr i8, ptr %r, i32 2; %s = load i32, ptr %at, align 1; ret i32 %s"
        )
    };
    let word = |bytes: &[u8]| u32::from_le_bytes([bytes, &[0xff; 6]].concat()[2..6].try_into().unwrap());
    for name in ["memcpy", "memmove"] {
        let call = around(&format!("call ptr @{name}(ptr %slot, ptr %own, i64 %n)"));
        check_text(&format!("ptr @{name}(ptr, ptr, i64)"), &call, |own, n| word(&own[..n]));
    }
    let call = around("call ptr @memset(ptr %slot, i32 263, i64 %n)");
    check_text("ptr @memset(ptr, i32, i64)", &call, |_, n| word(&vec![7; n]));
    let call = around("call ptr @strcpy(ptr %slot, ptr %own)");
    check_text("ptr @strcpy(ptr, ptr)", &call, |own, _| word(&own[..=string(own).len()]));
    let call = around("call ptr @strncpy(ptr %slot, ptr %own, i64 %n)");
    check_text("ptr @strncpy(ptr, ptr, i64)", &call, |own, n| word(&[string(&own[..n]), &[0; 11]].concat()[..n]));
}

#[test]
fn anyone_elses_definition_wins() {
    let (own, body) = (
        "define i64 @strlen(ptr %p) { ret i64 5 }",
        "%r = call i64 @strlen(ptr %memory)
        %s = trunc i64 %r to i32
        ret i32 %s",
    );
    check(own, body, |_| 5);
    let linked = Setup::new("sm_90").with(|options| options.link("own", own));
    check_on(&[linked], &["declare i64 @strlen(ptr)"], body, |_| 5);
}

#[test]
fn wide_integers_and_fp128() {
    let declarations = "declare i128 @__udivti3(i128, i128)
        declare fp128 @__floatuntitf(i128)
        declare fp128 @__multf3(fp128, fp128)
        declare double @__trunctfdf2(fp128)
        declare i128 @__fixdfti(double)";
    let body = "%n = zext i32 %t to i128
        %large = shl i128 %n, 100
        %third = call i128 @__udivti3(i128 %large, i128 3)
        %x = call fp128 @__floatuntitf(i128 %third)
        %square = call fp128 @__multf3(fp128 %x, fp128 %x)
        %root = call fp128 @llvm.sqrt(fp128 %square)
        %sum = fadd fp128 %root, %x
        %half = fdiv fp128 %sum, 0xL00000000000000004000000000000000
        %double = call double @__trunctfdf2(fp128 %half)
        %whole = call i128 @__fixdfti(double %double)
        %top = lshr i128 %whole, 48
        %r = trunc i128 %top to i32
        ret i32 %r";
    check(declarations, body, |t| (((u128::from(t) << 100) / 3) as f64 as u128 >> 48) as u32);
}

#[test]
fn complex_products_and_quotients() {
    const INF: f32 = f32::INFINITY;
    const NAN: f32 = f32::NAN;
    let cases: [(&str, [f32; 4], [f32; 2]); 9] = [
        ("mul", [1.0, 2.0, 3.0, 4.0], [-5.0, 10.0]),
        ("mul", [INF, NAN, 2.0, -1.0], [INF, -INF]),
        ("mul", [NAN, 1.0, 2.0, 3.0], [NAN, NAN]),
        ("div", [-5.0, 10.0, 3.0, 4.0], [1.0, 2.0]),
        ("div", [4.0, 0.0, 2f32.powi(100), 2f32.powi(100)], [2f32.powi(-99), -2f32.powi(-99)]),
        ("div", [1.0, -1.0, 0.0, 0.0], [INF, -INF]),
        ("div", [INF, NAN, 1.0, 1.0], [INF, -INF]),
        ("div", [1.0, 2.0, INF, NAN], [0.0, 0.0]),
        ("div", [0.0, 0.0, 0.0, 0.0], [NAN, NAN]),
    ];
    let forms =
        [("s", "float", "{ float, float }"), ("s", "float", "[2 x i32]"), ("d", "double", "{ double, double }")];
    for ((operation, operands, expected), (letter, ty, result)) in
        cases.iter().flat_map(|case| forms.map(|form| (case, form)))
    {
        let number = |x: &f32| format!("{ty} {:#018X}", f64::from(*x).to_bits());
        let (name, operands) = (format!("@__{operation}{letter}c3"), operands.each_ref().map(number).join(", "));
        let body = format!(
            "%z = call {result} {name}({operands})
             %slot = alloca {result}
             store {result} %z, ptr %slot
             %which = and i32 %t, 1
             %at = getelementptr {ty}, ptr %slot, i32 %which
             %part = load {ty}, ptr %at
             %single = {} {ty} %part to float
             %nan = fcmp uno float %single, 0.0
             %bits = bitcast float %single to i32
             %r = select i1 %nan, i32 1, i32 %bits
             ret i32 %r",
            if ty == "float" { "bitcast" } else { "fptrunc" }
        );
        let declaration = format!("declare {result} {name}({ty}, {ty}, {ty}, {ty})");
        let bits = expected.map(|part| if part.is_nan() { 1 } else { part.to_bits() });
        check_on(&[Setup::new("sm_80"), Setup::new("gfx942")], &[&declaration], &body, |t| bits[t as usize % 2]);
    }
}
