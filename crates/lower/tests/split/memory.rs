//! Loads, stores and atomic operations.

use warpwave_interpreter::{Argument, Interpreter};
use warpwave_ir::{Flags, Op};

use crate::harness::{Mock, check, check_module, legal_form, legalise, parse};
use crate::shapes::{AGGREGATES, vectors};

fn copy(ty: &str, from: usize, to: usize) -> String {
    format!(
        "define void @f(ptr %in, ptr %out) {{
          %from = getelementptr i8, ptr %in, i64 {from}
          %to = getelementptr i8, ptr %out, i64 {to}
          %value = load volatile {ty}, ptr %from, align {from}
          store {ty} %value, ptr %to, align {to}
          ret void
        }}"
    )
}

#[test]
fn every_type_at_every_alignment() {
    let scalars =
        ["i1", "i7", "i16", "i24", "i32", "i40", "i64", "i96", "i130", "half", "double", "ptr", "<16 x half>"];
    for ty in vectors().map(|(.., ty)| ty).chain(AGGREGATES.into_iter().chain(scalars).map(str::to_owned)) {
        for (from, to) in [(1, 32), (2, 4), (4, 1), (8, 2), (32, 8)] {
            check_module(&copy(&ty, from, to), |_, _| {});
        }
    }
}

#[test]
fn accesses_are_as_few_as_can_be() {
    let cases = [
        ("<16 x i8>", 16, "i32 i32 i32 i32"),
        ("[4 x half]", 8, "i32 i32"),
        ("<4 x half>", 8, "<2 x half> <2 x half>"),
        ("<3 x float>", 16, "float float, float"),
        ("<8 x double>", 32, "double double double double, double double double double"),
        ("{ i64, float, i32 }", 16, "i32 i32 float i32"),
        ("{ i8, double }", 8, "i32, double"),
        ("i56", 8, "i32, i32, i32"),
    ];
    for (ty, align, expected) in cases {
        let legal = legal_form(&copy(ty, align, align), Mock::Rich).unwrap();
        let loads: Vec<_> = legal.instructions().filter(|&value| matches!(legal.op(value), Op::Load(_))).collect();
        assert!(loads.iter().all(|&load| legal[load].flags.contains(Flags::VOLATILE)));
        let types = |&load| legal.parts(load).map(|part| format!("{:?}", legal.ty(part))).collect::<Vec<_>>().join(" ");
        assert_eq!(loads.iter().map(types).collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn a_boolean_is_stored_as_zero_or_one() {
    let module = parse("define void @f(ptr %p, i32 %x) { %c = trunc i32 %x to i1\n store i1 %c, ptr %p\n ret void }");
    let id = module.find_global("f").unwrap();
    let legal = legalise(&module, Mock::Rich, id).unwrap();
    for (bits, byte) in [(0xFE, 0), (0xFF, 1)] {
        let arguments = [Argument::Buffer(vec![9, 9]), Argument::Bits(bits)];
        assert_eq!(Interpreter::from((&module, id, &legal)).run("f", &arguments).unwrap().buffer(0), [byte, 9]);
    }
}

#[test]
fn atomic_operations() {
    for ty in ["i8", "i16", "i32", "ptr", "i128"] {
        check(&[], ty, &format!("%r = load atomic {ty}, ptr %in acquire, align 16"));
        check(&[ty, ty], ty, &format!("%r = atomicrmw xchg ptr %in, {ty} %b monotonic, align 16"));
        let stored = format!("store atomic {ty} %b, ptr %in release, align 16\n%r = load {ty}, ptr %in");
        check(&[ty, ty], ty, &stored);
        let exchange = format!("%r = cmpxchg ptr %in, {ty} %b, {ty} %c seq_cst monotonic, align 16");
        check(&[ty, ty, ty], &format!("{{ {ty}, i1 }}"), &exchange);
    }
}

#[test]
fn an_atomic_access_is_never_split() {
    let text = "define i128 @f(ptr %p) { %r = load atomic i128, ptr %p monotonic, align 16\n ret i128 %r }";
    let legal = legal_form(text, Mock::Rich).unwrap();
    let loads = legal.instructions().filter(|&value| matches!(legal.op(value), Op::Load(_)));
    assert_eq!(loads.map(|load| legal.parts(load).len()).collect::<Vec<_>>(), [2]);
}
