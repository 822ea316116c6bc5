use crate::{check, check_faults, launch_modules, module};

const FUNCTIONS: &str = "
    .func (.param .b32 result) sum(.param .b32 n) {
        .local .u32 kept; .reg .b32 a, b; .reg .pred p;
        ld.param.u32 a, [n]; st.local.u32 [kept], a; mov.u32 b, 0; setp.eq.u32 p, a, 0; sub.u32 a, a, 1;
        { .param .b32 x; .param .b32 y; st.param.b32 [x], a; @!p call (y), sum, (x); @!p ld.param.u32 b, [y]; }
        ld.local.u32 a, [kept]; add.u32 a, a, b; st.param.b32 [result], a; ret;
    }
    .func (.param .b32 result) twice(.param .b32 n) {
        .reg .b32 a; .reg .b64 at;
        mov.u64 at, n; ld.local.u32 a, [at]; add.u32 a, a, a; st.param.b32 [result], a;
    }
    .func (.param .b32 result) second(.param .align 4 .b8 rest[]) {
        .reg .b32 a; ld.param.u32 a, [rest+4]; st.param.b32 [result], a;
    }
    .func endless() { call endless; }
    .func greedy() { .local .b8 room[100000]; call greedy; }
    .global .u64 table[2] = {sum, twice};";

#[test]
fn each_lane_calls_its_own_function_to_its_own_depth() {
    let body = "and.b32 %r1, %t, 1; mov.u64 %d1, table; mad.wide.u32 %d1, %r1, 8, %d1; ld.global.u64 %d1, [%d1];
        { .param .b32 x; .param .b32 y; st.param.b32 [x], %t;
        prototype: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (y), %d1, (x), prototype; ld.param.u32 %r0, [y]; }";
    check(FUNCTIONS, body, 40, |t| if t % 2 == 0 { t * (t + 1) / 2 } else { 2 * t });
}

#[test]
fn a_parameter_without_a_size_takes_any_bytes() {
    let body = ".param .align 8 .b8 x[8]; .param .b32 y; st.param.v2.b32 [x], {1, %t}; call (y), second, (x);
        ld.param.u32 %r0, [y];";
    check(FUNCTIONS, body, 3, |t| t);
}

#[test]
fn a_branch_table_splits_the_warp() {
    let body = "rem.u32 %r1, %t, 3; targets: .branchtargets a, b, c; brx.idx %r1, targets;
        a: add.u32 %r0, %r0, 100; b: add.u32 %r0, %r0, 10; c: add.u32 %r0, %r0, 1;";
    check("", body, 32, |t| [111, 11, 1][t as usize % 3]);
}

#[test]
fn the_stack_grows_and_shrinks() {
    let grow = "stacksave.u64 %d1; alloca.u64 %d2, 20, 16; st.local.v4.u32 [%d2], {1, 2, 3, %t};";
    check("", &format!("{grow} ld.local.u32 %r0, [%d2+12];"), 2, |t| t);
    check_faults("", 1, &[(&format!("{grow} stackrestore.u64 %d1; ld.local.u32 %r0, [%d2];"), "outside the stack")]);
}

#[test]
fn wrong_calls_and_endless_runs_fault() {
    let rows = [
        ("call endless;", "calls nest more than"),
        ("call greedy;", "the stack overflows"),
        (
            ".param .b64 x; .param .b32 y; call (y), twice, (x);",
            "argument 0 of twice has 4 bytes, but the call gives it 8",
        ),
        (".param .b32 y; call (y), twice;", "twice has 1 arguments, but the call has 0"),
        ("prototype: .callprototype ()_ (); call %out, prototype;", "not the address of a function"),
        ("targets: .branchtargets a; brx.idx 1, targets; a:", "beyond the 1 branch targets"),
        ("again: bra again;", "--max-steps"),
        ("trap;", "trapped"),
    ];
    check_faults(FUNCTIONS, 1, &rows);
}

fn text(name: &str, text: &str) -> String {
    format!(".global .b8 {name}[] = {{{}0}};", text.bytes().map(|byte| format!("{byte}, ")).collect::<String>())
}

#[test]
fn vprintf_formats_as_c_does() {
    let rows = [
        ("%5d|%%", "s32", "-42", "  -42|%"),
        ("%-+5i|", "s32", "42", "+42  |"),
        ("%#010x", "u32", "255", "0x000000ff"),
        ("%.3hhu", "u32", "257", "001"),
        ("%llX", "u64", "-1", "FFFFFFFFFFFFFFFF"),
        ("%c", "u32", "65", "A"),
        ("%6.2s", "u64", "word", "    wo"),
        ("%08.2f", "f64", "-2.625", "-0002.62"),
        ("%.0f", "f64", "100.0", "100"),
        ("%E", "f64", "1234.5", "1.234500E+03"),
        ("%g", "f64", "100000.0", "100000"),
        ("%g", "f64", "0.000015", "1.5e-05"),
        ("%a", "f64", "12.0", "0x1.8p+3"),
        ("%05f", "f64", "0d7FF0000000000000", "  inf"),
    ];
    for (format, ty, value, expected) in rows {
        let body = format!(
            ".local .b64 list; .param .b64 a, b; .param .b32 count; st.local.{ty} [list], {value};
            cvta.local.u64 %d1, list; st.param.b64 [a], format; st.param.b64 [b], %d1; call (count), vprintf, (a, b);"
        );
        let outcome = launch_modules(&[&module(&(text("format", format) + &text("word", "word")), &body)], 1).0;
        assert_eq!(String::from_utf8_lossy(&outcome.output), expected, "{:?}", outcome.result);
    }
}

#[test]
fn a_failed_assertion_faults() {
    let body = ".param .b64 a, b, d, e; .param .b32 c; st.param.b64 [a], claim; st.param.b64 [b], file;
        st.param.b32 [c], 12; st.param.b64 [d], 0; call __assertfail, (a, b, c, d, e);";
    check_faults(&(text("claim", "x > 0") + &text("file", "k.cu")), 1, &[(body, "`x > 0` failed at k.cu:12")]);
}

#[test]
fn malloc_gives_each_thread_its_own_bytes() {
    let body = ".param .b64 size, at; st.param.b64 [size], 4; call (at), malloc, (size); ld.param.b64 %d1, [at];
        st.u32 [%d1], %t; bar.sync 0; ld.u32 %r0, [%d1]; call free, (at);";
    check("", body, 40, |t| t);
    check_faults("", 1, &[(&format!("{body} call free, (at);"), "is not allocated")]);
}
