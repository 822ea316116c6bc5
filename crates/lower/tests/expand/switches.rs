use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument::Bits;
use warpwave_ir::{IntPredicate, Op};

use crate::harness::{Case, Mock, layout, sample};

/// Target 0 is the default, and the block where the others meet. Target 1 has a phi of its own.
fn switch(ty: &str, cases: &[(u128, u32)], is_complete: bool) -> String {
    let mut list = String::new();
    cases.iter().for_each(|(value, target)| write!(list, "{ty} u0x{value:X}, label %to{target} ").unwrap());
    let edges = |wanted| cases.iter().filter(|case| case.1 == wanted).count();
    let from_entry = |count| "[%quotient, %entry], ".repeat(count);
    let default = if is_complete { "never" } else { "to0" };
    format!(
        "define i128 @f({ty} %a, i128 %b) {{
         entry:
           %quotient = udiv i128 1000, %b
           switch {ty} %a, label %{default} [{list}]
         never: unreachable
         to3: br label %to0
         to2: br label %to1
         to1:
           %first = phi i128 {} [2, %to2]
           %sum = add i128 %first, 10
           br label %to0
         to0:
           %r = phi i128 {} [%sum, %to1], [3, %to3]
           ret i128 %r
         }}",
        from_entry(edges(1)),
        from_entry(edges(0) + usize::from(!is_complete)),
    )
}

#[test]
fn random_switches() {
    let mut rng = Rng::with_seed(1);
    for round in 0..300 {
        let ty = ["i1", "i3", "i8", "i32", "i64", "i128"][round % 6];
        let all = u128::MAX >> (128 - layout(ty).0);
        let (mut cases, mut value, mut target) = (Vec::new(), 0u128, 1);
        for _ in 0..rng.usize(1..20) {
            value = if rng.u8(..4) == 0 { sample(&mut rng, ty) } else { value.wrapping_add(rng.u128(1..3)) & all };
            target = if rng.bool() { rng.u32(..4) } else { target };
            if cases.iter().all(|&(known, _)| known != value) {
                cases.push((value, target));
            }
        }
        let around = cases.iter().flat_map(|&(value, _)| [value.wrapping_sub(1), value, value.wrapping_add(1)]);
        let case = Case::new(Mock::Rich, &switch(ty, &cases, rng.bool()));
        case.check(around.map(|value| vec![Bits(value), Bits(3)]));
    }
}

#[test]
fn known_bits_rule_cases_out() {
    let cases = [(0, 1), (1, 3), (2, 2), (3, 1), (4, 3), (255, 2)];
    let text = switch("i8", &cases, false).replace("switch i8 %a", "%low = and i8 %a, 3\nswitch i8 %low");
    let case = Case::new(Mock::Rich, &text);
    case.check((0..8).map(|value| vec![Bits(value), Bits(3)]));
    assert_eq!(case.count(|op| op == Op::ICmp(IntPredicate::Eq)), 3, "two of the switch, one of the division");
}

#[test]
fn ranges_and_unreachable_defaults_save_tests() {
    let cases: Vec<(u128, u32)> = (10..30).map(|value| (value, if value < 20 { 1 } else { 3 })).collect();
    let branches = |cases, is_complete| {
        Case::new(Mock::Rich, &switch("i32", cases, is_complete)).count(|op| matches!(op, Op::Branch(_)))
    };
    let of_the_division = branches(&[], false);
    assert_eq!([false, true].map(|is_complete| branches(&cases, is_complete) - of_the_division), [2, 1]);
}
