use warpwave_interpreter::Argument;
use warpwave_ir::{Block, Op};

use crate::harness::Optimized;

/// Optimises the body of a function of a buffer and two numbers, and compares its runs on small numbers.
fn optimized(body: &str) -> Optimized {
    let optimized = Optimized::new(&format!("define i32 @f(ptr %p, i32 %x, i32 %y) {{\nentry:\n{body}\n}}"));
    let numbers = [-1, 0, 1, 2, 3, 4, 5, 7, 9, 33, i32::MIN, i32::MAX].map(|number| Argument::Bits(number as u128));
    let pairs = numbers.iter().flat_map(|x| numbers.iter().map(move |y| (x, y)));
    let check = |&(x, y): &(&Argument, &Argument)| {
        optimized.check(&[Argument::Buffer((1..=16).collect()), x.clone(), y.clone()])
    };
    assert!(pairs.filter(check).count() > 0);
    optimized
}

/// How many branches and switches are left.
fn choices(optimized: &Optimized) -> usize {
    let function = optimized.function();
    function.blocks.keys().filter(|&block| function.successors(block).len() > 1).count()
}

fn block_of(optimized: &Optimized, keyword: &str) -> Block {
    let function = optimized.function();
    let holds = |block: &Block| function.blocks[*block].iter().any(|&value| function.op(value).keyword() == keyword);
    function.blocks.keys().find(holds).unwrap()
}

fn is_in_entry(optimized: &Optimized, keyword: &str) -> bool {
    block_of(optimized, keyword) == warpwave_ir::Function::ENTRY
}

/// `arm` defines `%v`, and runs where `%y` is not zero.
fn triangle(arm: &str) -> String {
    format!(
        "%c = icmp ne i32 %y, 0
         br i1 %c, label %arm, label %end
         arm: {arm}
         br label %end
         end: %r = phi i32 [%v, %arm], [%x, %entry]
         ret i32 %r"
    )
}

/// A switch on `%x` that gives each case its number, and the others 9.
fn table(cases: &[(i32, i32)]) -> String {
    let each = |write: &dyn Fn(usize, (i32, i32)) -> String| -> String {
        cases.iter().enumerate().map(|(index, &case)| write(index, case)).collect()
    };
    format!(
        "switch i32 %x, label %end [{}]\n{}end: %r = phi i32 [9, %entry]{}\nret i32 %r",
        each(&|index, case| format!(" i32 {}, label %c{index}", case.0)),
        each(&|index, _| format!("c{index}: br label %end\n")),
        each(&|index, case| format!(", [{}, %c{index}]", case.1)),
    )
}

#[test]
fn a_path_to_unreachable_goes_but_one_to_a_trap_stays() {
    let guarded = |statement: &str| {
        optimized(&format!(
            "%c = icmp eq i32 %x, 3
             br i1 %c, label %bad, label %good
             good: ret i32 %y
             bad: {statement}
             br label %never
             never: unreachable
             }}
             declare void @llvm.trap()
             define void @g() {{ ret void"
        ))
    };
    assert_eq!(choices(&guarded("store i32 1, ptr %p")), 0);
    assert_eq!(choices(&guarded("call void @llvm.trap()")), 1);
}

#[test]
fn loop_hints_follow_the_back_edge() {
    let optimized = Optimized::new(
        "define void @f(ptr %p) {
           br label %head
         head:
           %v = load volatile i32, ptr %p
           %c = icmp eq i32 %v, 0
           br i1 %c, label %latch, label %end
         latch:
           br label %head, !llvm.loop !0
         end:
           ret void
         }
         !0 = distinct !{!0, !1}
         !1 = !{!\"llvm.loop.unroll.disable\"}",
    );
    assert!(optimized.text().lines().any(|line| line.contains("br i1") && line.contains("!llvm.loop")));
}

const STATUS: &str = "%c = icmp sgt i32 %x, 2
    br i1 %c, label %fail, label %work
    fail: store volatile i32 1, ptr %p
    br label %test
    work: %q = udiv i32 %x, %y
    br label %test
    test: %status = phi i32 [7, %fail], [0, %work]
    %result = phi i32 [%y, %fail], [%q, %work]
    EXTRA
    switch i32 %status, label %other [i32 0, label %good i32 7, label %bad]
    good: store volatile i32 %result, ptr %p
    ret i32 %result
    bad: ret i32 -1
    other: store volatile i32 2, ptr %p
    ret i32 5";

#[test]
fn a_status_code_leads_straight_to_its_case() {
    let optimized = optimized(&STATUS.replace("EXTRA", ""));
    assert_eq!((choices(&optimized), optimized.count("store")), (1, 2));
}

#[test]
fn a_convergent_call_is_never_copied_moved_or_merged() {
    const DECLARATION: &str = "declare i32 @vote(i32) convergent nounwind willreturn memory(none)";
    let build = |body: &str| {
        Optimized::new(&format!("define i32 @f(ptr %p, i32 %x, i32 %y) {{\nentry:\n{body}\n}}\n{DECLARATION}"))
    };
    let threaded = build(&STATUS.replace("EXTRA", "%v = call i32 @vote(i32 %x)\nstore i32 %v, ptr %p"));
    assert_eq!((threaded.count("call"), choices(&threaded)), (1, 2));
    assert_eq!(choices(&build(&triangle("%v = call i32 @vote(i32 %x)"))), 1);
    let both = build(
        "%early = call i32 @vote(i32 %y)
         %c = icmp eq i32 %y, 0
         br i1 %c, label %a, label %b
         a: %u = call i32 @vote(i32 %x)
         store i32 %early, ptr %p
         ret i32 %u
         b: %v = call i32 @vote(i32 %x)
         ret i32 %v",
    );
    assert_eq!(both.count("call"), 3);
    assert!(is_in_entry(&both, "call"));
}

/// Lanes take turns in the loop, and each turn's vote must see only its own.
#[test]
fn threading_leaves_a_convergent_call_in_its_loop() {
    let optimized = Optimized::new(
        "declare i1 @turn(i32) convergent
         declare void @vote() convergent
         define void @f(i32 %x) {
           br label %head
         head:
           %mine = call i1 @turn(i32 %x)
           br i1 %mine, label %work, label %latch
         work:
           call void @vote()
           br label %latch
         latch:
           %done = phi i1 [true, %work], [false, %head]
           br i1 %done, label %end, label %head
         end:
           ret void
         }",
    );
    assert_eq!(choices(&optimized), 2);
}

#[test]
fn a_range_that_a_predecessor_tested_decides_a_branch() {
    let after = |test: &str| {
        optimized(&format!(
            "%c = icmp sgt i32 %x, 3
             br i1 %c, label %a, label %join
             a: store volatile i32 1, ptr %p
             br label %join
             join: %d = icmp {test}
             br i1 %d, label %b, label %end
             b: store volatile i32 2, ptr %p
             br label %end
             end: ret i32 0"
        ))
    };
    assert_eq!(choices(&after("sge i32 %x, 4")), 1);
    assert_eq!(choices(&after("ugt i32 %x, 4")), 2);
}

#[test]
fn only_what_is_cheap_and_harmless_is_speculated() {
    let branches = |arm: &str| choices(&optimized(&triangle(arm)));
    assert_eq!(branches("%s = shl nsw i32 %x, %y\n%v = udiv i32 %s, 3"), 0);
    assert_eq!(branches("%v = udiv i32 %x, %y"), 1);
    assert_eq!(branches("%a = getelementptr i8, ptr %p, i32 4\n%v = load i32, ptr %a"), 1);
    assert_eq!(branches("%v = add i32 %x, %y\nstore i32 %v, ptr %p"), 1);
    let long: String = (0..20).map(|step| format!("%s{} = mul i32 %s{step}, %s{step}\n", step + 1)).collect();
    assert_eq!(branches(&format!("%s0 = xor i32 %x, %y\n{long}%v = xor i32 %s20, %y")), 1);
}

#[test]
fn two_conditions_merge_without_letting_poison_in() {
    let optimized = optimized(
        "%c = icmp ult i32 %y, 32
         br i1 %c, label %second, label %end
         second: %bits = lshr i32 %x, %y
         %d = trunc i32 %bits to i1
         br i1 %d, label %then, label %end
         then: store i32 0, ptr %p
         br label %end
         end: ret i32 0",
    );
    assert_eq!(choices(&optimized), 1);
}

#[test]
fn common_loads_and_stores_leave_both_arms() {
    let optimized = optimized(
        "%c = icmp slt i32 %x, %y
         br i1 %c, label %a, label %b
         a: %u = load i32, ptr %p
         %s = add nsw i32 %u, %x
         store i32 %s, ptr %p
         ret i32 0
         b: %v = load i32, ptr %p
         %t = xor i32 %v, %y
         store i32 %t, ptr %p
         ret i32 0",
    );
    assert_eq!((choices(&optimized), optimized.count("load"), optimized.count("store")), (0, 1, 1));
}

#[test]
fn a_switch_that_chooses_numbers_needs_no_branch() {
    let line = [(-1, 20), (0, 17), (1, 14), (2, 11), (3, 8), (4, 5)];
    let packed = [(0, 3), (1, 1), (2, 4), (4, 1), (5, 5), (7, 2)];
    let sparse = [(-1, -70000), (33, 12345), (i32::MAX, 1)];
    for (cases, most_selects) in [(&line[..], 1), (&packed, 1), (&sparse, 3)] {
        let optimized = optimized(&table(cases));
        assert_eq!(choices(&optimized), 0);
        assert!(optimized.count("select") <= most_selects);
    }
    let large: Vec<_> = (0..40).map(|case| (case * 3, case * case * 1001)).collect();
    assert_eq!(optimized(&table(&large)).count("switch"), 1);
}

#[test]
fn cases_with_one_target_become_a_test() {
    for cases in [&[2, 3, 4, 5][..], &[-1, 1, 4, 7, 33], &[i32::MIN, 9]] {
        let cases: String = cases.iter().map(|case| format!(" i32 {case}, label %member")).collect();
        let optimized = optimized(&format!(
            "switch i32 %x, label %end [{cases}]
             member: store i32 0, ptr %p
             br label %end
             end: ret i32 0"
        ));
        assert_eq!((optimized.count("switch"), choices(&optimized)), (0, 1));
    }
}

#[test]
fn work_sinks_into_its_arm_but_no_load_passes_a_store() {
    let with = |between: &str| {
        optimized(&format!(
            "%old = load i32, ptr %p
             %product = mul i32 %x, %x
             {between}
             {}",
            triangle("%sum = add i32 %old, %product\n%v = udiv i32 %sum, %y")
        ))
    };
    let (free, blocked) = (with(""), with("store i32 %y, ptr %p"));
    assert!(!is_in_entry(&free, "mul") && !is_in_entry(&free, "load"));
    assert!(!is_in_entry(&blocked, "mul") && is_in_entry(&blocked, "load"));
}

#[test]
fn nothing_sinks_into_a_loop() {
    let optimized = optimized(
        "%product = mul i32 %x, %x
         br label %head
         head: %left = load volatile i8, ptr %p
         %more = icmp ne i8 %left, 0
         br i1 %more, label %body, label %end
         body: store volatile i32 %product, ptr %p
         store volatile i8 0, ptr %p
         br label %head
         end: ret i32 0",
    );
    let (function, home) = (optimized.function(), block_of(&optimized, "mul"));
    assert!(!function.blocks[home].iter().any(|&value| matches!(function.op(value), Op::Store(_))));
}
