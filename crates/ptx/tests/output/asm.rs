use warpwave_ir::Result;

use crate::{assert_fails, instructions, options, ptx, wrap};

fn asm(result: &str, text: &str, constraints: &str, arguments: &[&str]) -> Result<String> {
    let function = wrap(result, &format!("asm sideeffect \"{text}\", \"{constraints}\""), arguments);
    ptx(&format!("@table = addrspace(3) global [4 x i32] undef\n{function}"), &options("sm_90"))
}

#[track_caller]
fn check(result: &str, text: &str, constraints: &str, arguments: &[&str], expected: &[&str]) {
    assert_eq!(instructions(&asm(result, text, constraints, arguments).unwrap()), expected);
}

#[test]
fn operands_that_fit_their_registers_are_not_copied() {
    let (constraints, arguments) = ("=&r,=d,f,l,r|n,~{memory}", ["float _", "ptr _", "<2 x half> _"]);
    check("{ i32, double }", "op $0, ${1}, ${2:r}, [$3], $4;", constraints, &arguments, &["op r0, rd1, a0, [a1], a2;"]);
}

#[test]
fn a_tied_input_starts_in_its_output() {
    check("i32", "op $0, $1;", "=r,0", &["i32 7"], &["mov.b32 r0, 7;", "op r0, r0;"]);
    check("i32", "op $0;", "=r,0", &["i32 poison"], &["op r0;"]);
    check("i32", "op $0, $2;", "=r,0,r", &["i32 _", "i32 %a0"], &["mov.b32 r0, a0;", "op r0, a0;"]);
}

#[test]
fn constants_and_symbols_are_written_in_place() {
    let element = "ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @table, i32 2)";
    let arguments = ["i8 255", "i32 42", "float 1.0", element];
    check("void", "op $0, ${1:n}, $2, $3;", "n,ri,i,i", &arguments, &["op -1, -42, 0f3F800000, table+8;"]);
}

#[test]
fn parts_are_gathered_and_scattered() {
    let expected = ["mov.b128 rq0, {a0, a1};", "op rq1, rq0;", "mov.b128 {rd2, rd3}, rq1;"];
    let lines = instructions(&asm("i128", "op $0, $1;", "=q,q", &["i128 _"]).unwrap());
    assert_eq!(lines[..3], expected);
    check("void", "op $0;", "l", &["<2 x float> _"], &["mov.b64 rd0, {a0, a1};", "op rd0;"]);
}

#[test]
fn values_are_resized_to_their_registers() {
    check("void", "op $0;", "l", &["i32 _"], &["cvt.u64.u32 rd0, a0;", "op rd0;"]);
    check("void", "op $0;", "r", &["ptr _"], &["cvt.u32.u64 r0, a0;", "op r0;"]);
    check("void", "op $0;", "h", &["i8 _"], &["cvt.u16.u32 rs0, a0;", "and.b16 rs0, rs0, 255;", "op rs0;"]);
    check("void", "op $0;", "b", &["i32 _"], &["and.b32 r0, a0, 1;", "setp.ne.b32 p1, r0, 0;", "op p1;"]);
    check("i64", "op $0;", "=r", &[], &["op r0;", "cvt.u64.u32 rd1, r0;"]);
}

#[test]
fn indirect_operands_go_through_memory() {
    let source = "define void @f(ptr addrspace(1) %p) {
        %q = getelementptr i8, ptr addrspace(1) %p, i64 4
        call void asm \"op $0, $1;\", \"=*r,*m\"(ptr addrspace(1) elementtype(i16) %p, ptr addrspace(1) elementtype(i32) %q)
        ret void
    }";
    assert_eq!(instructions(&ptx(source, &options("sm_90")).unwrap()), ["op r0, [a0+4];", "st.global.b16 [a0], r0;"]);
}

#[test]
fn escapes_are_replaced() {
    check("void", "a$$b $(ptx$|other $0$) {x|y} ${:comment}", "n", &["i32 1"], &["a$b ptx {x|y} //"]);
}

#[test]
fn each_call_has_a_number_of_its_own() {
    let call = "call void asm sideeffect \"L${:uid}: bra L${:uid};\", \"\"()\n";
    let source = ["f", "g"].map(|name| format!("define void @{name}() {{\n{call}{call}ret void\n}}\n")).concat();
    let text = ptx(&source, &options("sm_90")).unwrap();
    let mut labels: Vec<_> = text.lines().filter_map(|line| line.trim().split_once(": bra ")).collect();
    assert!(labels.iter().all(|(label, target)| *target == format!("{label};")));
    labels.sort();
    labels.dedup();
    assert_eq!(labels.len(), 4);
}

#[test]
fn malformed_assembly_is_an_error() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &str, &[&str], &str)] = &[
        ("void", "op $1;", "r", &["i32 _"], "names operand $1"),
        ("void", "op $x;", "", &[], "no operand number"),
        ("void", "op ${0;", "r", &["i32 _"], "with no `}`"),
        ("void", "op $(a;", "", &[], "with no `$)`"),
        ("void", "op ${0:z};", "r", &["i32 _"], "unknown modifier"),
        ("void", "op ${0:n};", "r", &["i32 _"], "does not suit"),
        ("void", "op $0;", "v", &["i32 _"], "constraint 'v'"),
        ("void", "op $0;", "{eax}", &["i32 _"], "constraint '{eax}'"),
        ("void", "op $0;", "n", &["i32 _"], "not the constant"),
        ("void", "op $0;", "r", &["<4 x i32> _"], "does not fit"),
        ("void", "op;", "r,r", &["i32 _"], "do not match"),
        ("void", "op;", "r,0", &["i32 _", "i32 _"], "does not tie"),
        ("i32", "op;", "=r,0,0", &["i32 _", "i32 _"], "two inputs"),
    ];
    for (result, text, constraints, arguments, cause) in cases {
        assert_fails(asm(result, text, constraints, arguments), cause);
    }
}
