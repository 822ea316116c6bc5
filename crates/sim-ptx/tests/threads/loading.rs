use crate::{HEADER, check, check_refused, launch_modules, module};

const VARIABLES: &str = "
    .file 1 \"a;b.cu\"
    .global .align 4 .u32 table[2][2] = {{1, 2}, {3 * (4 + 1), -1}};
    .const .f32 halves[] = {0.5, 0f40000000, 1e-1};
    .global .u64 pointers[2] = {table+8, generic(halves)+4};
    .global .align 8 .u8 packed[8] = {0xFF(table+4), 0xFF00(table+4), 0xFF0000(table+4), 0xFF000000(table+4),
        0xFF00000000(table+4), 0xFF0000000000(table+4), 0xFF000000000000(table+4), 0xFF00000000000000(table+4)};
    .section .debug_str { $L__name: .b8 65, 0 }";

const SCOPES: &str = "
    .loc 1 2 3, function_name $L__name, inlined_at 1 1 1
    { .reg.b32 %r0, n; .reg .pred p; mov.b32 n, 3;
      again: add.u32 %r0, n, 0; sub.u32 n, n, 1; setp.eq.u32 p, n, 0; @!p bra again; mov.b32 %r1, %r0; }
    { bra.uni again; trap; /* a comment */ again: }
    { .reg .v2 .b32 v; mov.v2.b32 v, {010, WARP_SZ}; add .u32 %r2, v.x, v.y; }
    add.u32 %r0, %r0, %r1; add.u32 %r0, %r0, %r2;";

#[test]
fn initialisers_hold_numbers_and_addresses() {
    check(VARIABLES, "ld.global.u64 %d1, [pointers]; ld.global.u32 %r0, [%d1];", 1, |_| 15);
    check(VARIABLES, "ld.global.u64 %d1, [pointers+8]; ld.u32 %r0, [%d1];", 1, |_| 2f32.to_bits());
    check(VARIABLES, "ld.global.u64 %d1, [packed]; ld.u32 %r0, [%d1+-4];", 1, |_| 1);
    check(VARIABLES, "mov.u32 %r1, halves+4; ld.const.u32 %r0, [%r1+4];", 1, |_| 0.1f32.to_bits());
}

#[test]
fn scopes_have_their_own_registers_and_labels() {
    check("", SCOPES, 2, |_| 41);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_skipped() {
    let text = format!("\u{feff}{}", module(VARIABLES, SCOPES).replace('\n', "\r\n"));
    assert_eq!(launch_modules(&[&text], 1).1, [41]);
}

#[test]
fn errors_point_at_their_cause() {
    let text = format!("{HEADER}.entry test() {{\n\tmov.b32 a b;\n}}");
    check_refused(&[&text], 1, "a.ptx:5:12: expected `,` or `;`\n mov.b32 a b;\n           ^");
    for (body, message) in [
        ("frobnicate.b32 %r0;", "frobnicate.b32: this instruction is not simulated"),
        ("ld.global.odd.u32 %r0, [%out];", ".odd is not simulated"),
        ("mov.b32 %r8, 0;", "%r8 is not a register"),
        ("mov.b64 %d1, %r0;", "too narrow"),
        ("mov.b32 %r0, 1, 2;", "too many operands"),
        ("{ inner: } bra inner;", "there is no label inner"),
        ("mov.b32 %r0, 1/0;", "cannot be evaluated"),
    ] {
        check_refused(&[&module("", body)], 1, message);
    }
}

#[test]
fn damaged_text_never_panics() {
    let text = module(VARIABLES, SCOPES);
    for at in 0..text.len() {
        let damage = ["", "é", "{", "99999999999", "(", "\"", "-"][at % 7];
        launch_modules(&[&text[..at]], 1);
        launch_modules(&[&format!("{}{damage}{}", &text[..at], &text[at + 1..]).replace("@!p bra again", "")], 1);
    }
    check_refused(&[&module("", &"{".repeat(100_000))], 1, "too deeply");
    check_refused(&[&module("", &format!("mov.b32 %r0, {}", "(".repeat(100_000)))], 1, "too deeply");
}

#[test]
fn the_strongest_definition_wins_and_internal_ones_stay_apart() {
    let user = module(
        ".weak .global .u32 x = 1; .global .u32 own = 10; .common .global .u32 room[1];
        .extern .func (.param .b32 r) other();",
        "{ .param .b32 r; call (r), other; ld.param.u32 %r0, [r]; }
        ld.global.u32 %r1, [x]; ld.global.u32 %r2, [own]; ld.global.u32 %r3, [room+4];
        add.u32 %r0, %r0, %r1; add.u32 %r0, %r0, %r2; add.u32 %r0, %r0, %r3;",
    );
    let library = format!(
        "{HEADER}.visible .global .u32 x = 2; .global .u32 own = 300; .common .global .u32 room[2];
        .func (.param .b32 r) get() {{ .reg .b32 v; ld.global.u32 v, [own]; st.param.b32 [r], v; }}
        .visible .func (.param .b32 r) other(); .alias other, get;"
    );
    assert_eq!(launch_modules(&[&user, &library], 1).1, [312]);
    check_refused(&[&user], 1, "other is not defined");
    check_refused(&[&user, &library, &library], 1, "another module defines");
}

#[test]
fn only_what_the_kernel_reaches_must_be_defined() {
    let items = ".extern .func missing(); .global .u64 table = missing; .func unused() { call missing; frobnicate; }";
    check(items, "", 1, |_| 0);
    check_refused(&[&module(items, "ld.global.u64 %d1, [table];")], 1, "missing is not defined");
}

#[test]
fn launches_keep_to_their_bounds() {
    let kernel = |bound: &str| format!("{HEADER}.entry test(.param .u64 out) {bound} {{ ret; }}");
    assert!(launch_modules(&[&kernel(".maxntid 8, 8")], 64).0.result.is_ok());
    check_refused(&[&kernel(".maxntid 8, 8")], 65, "at most 64 threads");
    check_refused(&[&kernel(".reqntid 64")], 32, "needs a block of [64, 1, 1]");
    check_refused(&[&kernel("")], 1025, "too large");
    check_refused(&[&module(".shared .b8 huge[232448];", "mov.u32 %r0, huge;")], 1, "bytes of shared memory");
}
