mod random;

use warpwave_interpreter::Argument;
use warpwave_ir::{Cfg, Dominators};
use warpwave_lower::Loops;

use crate::harness::Optimized;

/// `for (i = 0; i < bound; i++) body`, where the body makes `%more` of `%sum` and may leave to `%done`.
fn counted(bound: &str, hint: &str, body: &str) -> Optimized {
    Optimized::new(&format!(
        "declare void @barrier() convergent
         declare void @once() noduplicate
         define i32 @f(ptr %p, i32 %n) {{
         entry:
           %array = alloca [64 x i32]
           br label %head
         head:
           %i = phi i32 [0, %entry], [%next, %latch]
           %sum = phi i32 [1, %entry], [%more, %latch]
           %goes = icmp slt i32 %i, {bound}
           br i1 %goes, label %body, label %done
         body:
           %at = getelementptr inbounds i32, ptr %p, i32 %i
           {body}
           br label %latch
         latch:
           %next = add nsw i32 %i, 1
           br label %head, !llvm.loop !0
         done:
           ret i32 %sum
         }}
         !0 = distinct !{{!0, !{{{hint}}}}}"
    ))
}

const HASH: &str = "%x = load i32, ptr %at\n %y = mul i32 %sum, 33\n %more = xor i32 %x, %y";

fn loops(optimized: &Optimized) -> usize {
    let cfg = Cfg::new(optimized.function());
    Loops::natural(&cfg, &Dominators::new(&cfg)).headers().len()
}

fn check(optimized: &Optimized, counts: impl IntoIterator<Item = u128>) {
    let bytes: Vec<u8> = (0..4096).map(|index| (index * 7 % 253) as u8).collect();
    for count in counts {
        assert!(optimized.check(&[Argument::Buffer(bytes.clone()), Argument::Bits(count)]));
    }
}

#[test]
fn hints_and_counts_decide_the_copies() {
    for (bound, hint, wanted_loops, loads) in [
        ("12", "", 0, 12),
        ("12", r#"!"llvm.loop.unroll.disable""#, 1, 1),
        ("12", r#"!"llvm.loop.unroll.count", i32 1"#, 1, 1),
        ("12", r#"!"llvm.loop.unroll.count", i32 5"#, 1, 5),
        ("1000", "", 1, 10),
        ("400", r#"!"llvm.loop.unroll.full""#, 0, 400),
        ("%n", "", 2, 9),
        ("%n", r#"!"llvm.loop.unroll.count", i32 2"#, 1, 3),
        ("%n", r#"!"llvm.loop.unroll.count", i32 3"#, 1, 3),
        ("%n", r#"!"llvm.loop.unroll.runtime.disable""#, 1, 1),
    ] {
        let optimized = counted(bound, hint, HASH);
        assert_eq!((loops(&optimized), optimized.count("load")), (wanted_loops, loads), "{bound} {hint}");
        check(&optimized, [0, 1, 7, 8, 9, 16, 23]);
    }
}

#[test]
fn growth_is_bounded_even_when_asked_for() {
    for hint in [r#"!"llvm.loop.unroll.full""#, r#"!"llvm.loop.unroll.count", i32 -1"#] {
        let optimized = counted("2000000000", hint, HASH);
        assert!(loops(&optimized) == 1 && optimized.count("load") < 8192);
    }
}

#[test]
fn a_remainder_is_marked_as_rolled() {
    assert!(counted("%n", "", HASH).text().contains("llvm.loop.unroll.disable"));
}

#[test]
fn a_constant_bound_with_another_exit_is_unrolled() {
    let body = format!("{HASH}\n %found = icmp eq i32 %i, %n\n br i1 %found, label %done, label %on\n on:");
    let optimized = counted("6", "", &body);
    assert_eq!(loops(&optimized), 0);
    check(&optimized, 0..8);
}

#[test]
fn unrolling_frees_a_private_array() {
    let body = "%slot = getelementptr inbounds i32, ptr %array, i32 %i
        store i32 %sum, ptr %slot
        %half = lshr i32 %i, 1
        %earlier = getelementptr inbounds i32, ptr %array, i32 %half
        %old = load i32, ptr %earlier
        %x = load i32, ptr %at
        %y = mul i32 %sum, %old
        %z = sub i32 %y, %n
        %more = xor i32 %x, %z";
    let optimized = counted("64", "", body);
    assert_eq!((loops(&optimized), optimized.count("alloca")), (0, 0));
    check(&optimized, [3]);
}

#[test]
fn a_convergent_call_gets_no_remainder_and_a_unique_one_no_copy() {
    assert_eq!(counted("%n", "", &format!("{HASH}\n call void @barrier()")).count("call"), 1);
    assert_eq!(counted("4", "", &format!("{HASH}\n call void @barrier()")).count("call"), 4);
    assert_eq!(counted("4", "", &format!("{HASH}\n call void @once()")).count("call"), 1);
}

#[test]
fn a_loop_that_only_counts_becomes_a_formula() {
    let optimized = counted("%n", "", "%more = add i32 %sum, 7");
    assert_eq!(loops(&optimized), 0);
    check(&optimized, [0, 1, 2, 100, u32::MAX.into()]);
}

#[test]
fn a_loop_that_may_not_end_stays() {
    for (attribute, wanted) in [("", 1), ("mustprogress", 0)] {
        let optimized = Optimized::new(&format!(
            "define void @f(i32 %n) {attribute} {{
             entry:
               br label %head
             head:
               %i = phi i32 [0, %entry], [%next, %head]
               %next = add i32 %i, 2
               %goes = icmp ne i32 %next, %n
               br i1 %goes, label %head, label %done
             done:
               ret void
             }}"
        ));
        assert_eq!(loops(&optimized).min(1), wanted);
    }
}

#[test]
fn a_strided_address_gets_a_pointer_unless_its_index_may_wrap() {
    for (flag, has_pointer) in [("nsw", true), ("", false)] {
        let body = format!(
            "%index = mul {flag} i32 %i, %n
             %cell = getelementptr inbounds i32, ptr %p, i32 %index
             %x = load i32, ptr %cell
             %more = xor i32 %x, %sum"
        );
        let optimized = counted("20", r#"!"llvm.loop.unroll.disable""#, &body);
        assert_eq!(optimized.text().contains("phi ptr"), has_pointer);
        check(&optimized, [0, 1, 13]);
    }
}

#[test]
fn a_cycle_with_two_entries_does_not_hide_other_loops() {
    let optimized = Optimized::new(
        "define i32 @f(ptr %p, i32 %n) {
         entry:
           br label %head
         head:
           %i = phi i32 [0, %entry], [%next, %head]
           store volatile i32 %i, ptr %p
           %next = add i32 %i, 1
           %goes = icmp ult i32 %next, 3
           br i1 %goes, label %head, label %fork
         fork:
           %odd = trunc i32 %n to i1
           br i1 %odd, label %left, label %right
         left:
           %a = phi i32 [%n, %fork], [%d, %right]
           %b = mul i32 %a, 3
           br label %right
         right:
           %c = phi i32 [%n, %fork], [%b, %left]
           %d = add i32 %c, 1
           %small = icmp ult i32 %d, 100
           br i1 %small, label %left, label %done
         done:
           ret i32 %d
         }",
    );
    assert_eq!(optimized.count("store"), 3);
    check(&optimized, 0..4);
}
