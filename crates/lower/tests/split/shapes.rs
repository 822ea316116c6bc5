//! Moving lanes and members about: vectors, aggregates, constants, phis and freezes.

use fastrand::Rng;
use warpwave_ir::Op;

use crate::harness::{Mock, SLOT, check, check_module, function, legal_form, set_bits, shape};

const ELEMENTS: [&str; 10] = ["i1", "i5", "i8", "i16", "half", "bfloat", "float", "ptr", "i72", "fp128"];
pub const AGGREGATES: [&str; 7] = [
    "{}",
    "{ i1, i8, i16, float, i64 }",
    "<{ i8, i64, half, i32, <2 x half> }>",
    "[7 x i8]",
    "[3 x { half, {}, i24 }]",
    "{ double, i32, float, ptr addrspace(3), [0 x i32], i128 }",
    "{ <3 x i16>, <9 x i1>, <3 x bfloat> }",
];

pub fn vectors() -> impl Iterator<Item = (usize, &'static str, String)> {
    [1, 2, 5].into_iter().flat_map(|lanes| ELEMENTS.map(|element| (lanes, element, shape(lanes, element))))
}

#[test]
fn lanes_at_constant_indices() {
    for (lanes, element, ty) in vectors() {
        for index in [0, lanes / 2, lanes - 1] {
            check(&[&ty], element, &format!("%r = extractelement {ty} %a, i32 {index}"));
            check(&[&ty, element], &ty, &format!("%r = insertelement {ty} %a, {element} %b, i64 {index}"));
            let other = (index + 1) % lanes;
            let chain = format!(
                "%v = insertelement {ty} %a, {element} %b, i32 {index}
                %x = extractelement {ty} %v, i32 {other}
                %y = extractelement {ty} %v, i32 {index}
                %w = insertelement {ty} poison, {element} %x, i32 {index}
                %r = insertelement {ty} %w, {element} %y, i32 {other}"
            );
            check(&[&ty, element], &ty, &chain);
        }
    }
}

#[test]
fn lanes_at_dynamic_indices() {
    for (lanes, element, ty) in vectors() {
        for width in [3, 64] {
            let index = format!("i{width}");
            let in_range = |rng: &mut Rng, input: &mut [u8]| set_bits(&mut input[SLOT..], 0, width, rng.usize(..lanes));
            let extract = format!("%r = extractelement {ty} %a, {index} %b");
            check_module(&function(&[&ty, &index], element, &extract), in_range);
            let insert = format!("%r = insertelement {ty} %a, {element} %c, {index} %b");
            check_module(&function(&[&ty, &index, element], &ty, &insert), in_range);
        }
    }
}

#[test]
fn shuffles() {
    let mut rng = Rng::with_seed(1);
    for (lanes, element, ty) in vectors() {
        for count in [1, 2, 3, 4, 7] {
            let start = rng.usize(..2 * lanes);
            let index = |lane: usize| match rng.usize(..6) {
                0 => "i32 poison".to_owned(),
                1 => format!("i32 {}", rng.usize(..2 * lanes)),
                _ => format!("i32 {}", (start + lane) % (2 * lanes)),
            };
            let mask = (0..count).map(index).collect::<Vec<_>>().join(", ");
            let body = format!("%r = shufflevector {ty} %a, {ty} %b, <{count} x i32> <{mask}>");
            check(&[&ty, &ty], &shape(count, element), &body);
        }
    }
}

#[test]
fn bitcasts() {
    let families: [&[&str]; 4] = [
        &["i16", "half", "bfloat", "<2 x i8>", "<16 x i1>", "<1 x i16>", "<1 x half>"],
        &["i32", "float", "<2 x half>", "<2 x bfloat>", "<2 x i16>", "<4 x i8>", "<8 x i4>"],
        &["i48", "<3 x half>", "<6 x i8>", "<2 x i24>", "<3 x i16>", "<16 x i3>"],
        &["i128", "fp128", "<2 x double>", "<4 x float>", "<8 x half>", "<16 x i8>", "<128 x i1>"],
    ];
    for family in families {
        for (from, to) in family.iter().flat_map(|from| family.iter().map(move |to| (from, to))) {
            check(&[from], to, &format!("%r = bitcast {from} %a to {to}"));
        }
    }
}

#[test]
fn selects_phis_and_freezes() {
    for ty in vectors().map(|(.., ty)| ty).chain(AGGREGATES.into_iter().chain(ELEMENTS).map(str::to_owned)) {
        check(&[&ty, &ty, "i1"], &ty, &format!("%r = select i1 %c, {ty} %a, {ty} %b"));
        let swaps = format!(
            "br label %loop
            loop:
            %x = phi {ty} [ %a, %entry ], [ %y, %loop ]
            %y = phi {ty} [ zeroinitializer, %entry ], [ %x, %loop ]
            %i = phi i3 [ %b, %entry ], [ %next, %loop ]
            %next = add i3 %i, 1
            %again = icmp ne i3 %next, 0
            br i1 %again, label %loop, label %exit
            exit:
            %r = freeze {ty} %x"
        );
        check(&[&ty, "i3"], &ty, &swaps);
    }
    for (lanes, _, ty) in vectors() {
        let mask = shape(lanes, "i1");
        check(&[&ty, &ty, &mask], &ty, &format!("%r = select {mask} %c, {ty} %a, {ty} %b"));
    }
}

#[test]
fn a_frozen_value_depends_on_no_undef() {
    let text = "define i8 @f(i1 %c, i8 %x) {
        entry: br i1 %c, label %side, label %join
        side: br label %join
        join:
          %either = phi i8 [ undef, %entry ], [ %x, %side ]
          %first = freeze i8 %either
          %second = freeze i8 poison
          %r = add i8 %first, %second
          ret i8 %r
        }";
    let legal = legal_form(text, Mock::Rich).unwrap();
    let mut operands = legal.instructions().flat_map(|value| legal.operands(value));
    assert!(operands.all(|&operand| !matches!(legal.op(operand), Op::Undef | Op::Poison)));
}

#[test]
fn members() {
    let ty = "{ i8, [2 x { {}, i128, <3 x half> }], {}, i1 }";
    let members =
        [("0", "i8"), ("1, 0, 0", "{}"), ("1, 1", "{ {}, i128, <3 x half> }"), ("1, 0, 1", "i128"), ("3", "i1")];
    for (path, member) in members {
        check(&[ty], member, &format!("%r = extractvalue {ty} %a, {path}"));
        check(&[ty, member], ty, &format!("%r = insertvalue {ty} %a, {member} %b, {path}"));
    }
}

#[test]
fn a_long_aggregate_survives_insertions_into_it() {
    let body = "%first = insertvalue [100 x i8] %a, i8 %b, 3
        %second = insertvalue [100 x i8] %first, i8 %c, 4
        %third = insertvalue [100 x i8] %second, i8 %c, 3
        %kept = extractvalue [100 x i8] %second, 3
        %r = insertvalue [100 x i8] %third, i8 %kept, 99";
    check(&["[100 x i8]", "i8", "i8"], "[100 x i8]", body);
}

#[test]
fn constants() {
    let constants = [
        ("i200", "-123456789012345678901234567890"),
        ("fp128", "0xL0123456789ABCDEF4000111122223333"),
        ("<3 x i100>", "splat (i100 77)"),
        ("<7 x i8>", "splat (i8 -3)"),
        ("<5 x half>", "<half 1.0, half 2.0, half 3.0, half 3.0, half 5.0>"),
        ("[5 x i8]", "c\"words\""),
        (
            "{ <3 x i16>, [2 x double] }",
            "{ <3 x i16> <i16 1, i16 undef, i16 3>, [2 x double] [double 1.0, double 2.0] }",
        ),
        ("{ i1, <2 x half>, <3 x i8> }", "{ i1 true, <2 x half> <half 1.0, half 2.0>, <3 x i8> splat (i8 9) }"),
        ("{ <2 x i3>, {}, i65 }", "{ <2 x i3> <i3 1, i3 2>, {} zeroinitializer, i65 -1 }"),
    ];
    for (ty, constant) in constants {
        check(&[ty, "i1"], ty, &format!("%r = select i1 %b, {ty} %a, {ty} {constant}"));
    }
}

#[test]
fn vectors_of_addresses() {
    let body = "%p = getelementptr i16, ptr %in, <3 x i5> %a
        %q = getelementptr i32, <3 x ptr> %p, i64 2
        %r = icmp ult <3 x ptr> %q, %p";
    check(&["<3 x i5>"], "<3 x i1>", body);
}

#[test]
fn too_many_parts_are_an_error() {
    let text = "define void @f(ptr %p) { store [1000000000000 x i8] zeroinitializer, ptr %p\n ret void }";
    assert!(legal_form(text, Mock::Rich).unwrap_err().message().contains("more than 65536 registers"));
}
