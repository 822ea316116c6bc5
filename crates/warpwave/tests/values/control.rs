//! Control flow in which the threads of a warp part.

use crate::check;

#[test]
fn a_loop_with_two_exits_keeps_each_threads_values() {
    let body = "
          %start = add i32 %t, 1
          br label %loop
        loop:
          %n = phi i32 [ %start, %entry ], [ %next, %step ]
          %count = phi i32 [ 0, %entry ], [ %counted, %step ]
          %one = icmp eq i32 %n, 1
          br i1 %one, label %done, label %step
        step:
          %odd = trunc i32 %n to i1
          %half = lshr i32 %n, 1
          %triple = mul i32 %n, 3
          %grown = add i32 %triple, 1
          %next = select i1 %odd, i32 %grown, i32 %half
          %counted = add i32 %count, 1
          %large = icmp ugt i32 %next, 100
          br i1 %large, label %done, label %loop
        done:
          %result = phi i32 [ %count, %loop ], [ %next, %step ]
          ret i32 %result";
    check("", body, |t| {
        let path = std::iter::successors(Some(t + 1), |n| Some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 }));
        (0..).zip(path).find_map(|(count, n)| (n == 1).then_some(count).or((n > 100).then_some(n))).unwrap()
    });
}

#[test]
fn phis_change_at_once_and_keep_their_values_after_the_loop() {
    let body = "
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %a = phi i32 [ 1, %entry ], [ %b, %loop ]
          %b = phi i32 [ 2, %entry ], [ %c, %loop ]
          %c = phi i32 [ 3, %entry ], [ %a, %loop ]
          %flag = phi i1 [ false, %entry ], [ %flipped, %loop ]
          %flipped = xor i1 %flag, true
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %t
          br i1 %more, label %loop, label %done
        done:
          %chosen = select i1 %flag, i32 %a, i32 %c
          %high = shl i32 %i, 8
          %result = or i32 %high, %chosen
          ret i32 %result";
    check("", body, |t| t << 8 | (if t % 2 == 1 { t % 3 } else { (t + 2) % 3 } + 1));
}

#[test]
fn a_cycle_can_have_two_entries() {
    let body = "
          %odd = trunc i32 %t to i1
          br i1 %odd, label %add, label %double
        add:
          %x = phi i32 [ %t, %entry ], [ %doubled, %double ]
          %added = add i32 %x, 3
          br label %double
        double:
          %y = phi i32 [ %t, %entry ], [ %added, %add ]
          %doubled = shl i32 %y, 1
          %small = icmp ult i32 %doubled, 500
          br i1 %small, label %add, label %done
        done:
          ret i32 %doubled";
    let path = |t| std::iter::successors(Some(2 * (t + t % 2 * 3)), |x| Some(2 * (x + 3)));
    check("", body, |t| path(t).find(|&x| x >= 500).unwrap());
}

#[test]
fn switches_find_dense_sparse_and_wide_cases() {
    for (width, step) in [(8, 1), (32, 1), (32, 1000), (64, 1i128 << 33), (100, 1 << 70)] {
        let cases = (-6..20).filter(|case| case % 5 != 0);
        let arms: String = cases.clone().map(|case| format!("i{width} {}, label %case{case} ", case * step)).collect();
        let blocks: String =
            cases.clone().map(|case| format!("case{case}: ret i32 {}\n", case * case + case)).collect();
        let body = format!(
            "%centred = sub i32 %t, 10
             %wide = sext i32 %centred to i128
             %scaled = mul i128 %wide, {step}
             %key = trunc i128 %scaled to i{width}
             switch i{width} %key, label %default [ {arms} ]
             {blocks}
             default: ret i32 777"
        );
        let case = |t| cases.clone().find(|&case| case == i128::from(t) - 10);
        check("", &body, |t| case(t).map_or(777, |case| (case * case + case) as u32));
    }
}

#[test]
fn a_dense_switch_reaches_each_case_with_its_own_inputs() {
    for (ty, first) in [("i32", 0), ("i32", 3), ("i8", -9), ("i64", 1000)] {
        let case = |(step, label)| format!("{ty} {}, label %{label}\n", first + step);
        let targets = [(0, "a"), (1, "done"), (2, "b"), (3, "b"), (5, "c"), (6, "a"), (7, "loop"), (9, "done")];
        let body = format!(
            "
              br label %loop
            loop:
              %n = phi i32 [ %t, %entry ], [ %lower, %loop ]
              %x = phi i32 [ 100, %entry ], [ %y, %loop ]
              %y = phi i32 [ 200, %entry ], [ %x, %loop ]
              %lower = sub i32 %n, 1
              %wide = zext i32 %n to i128
              %narrow = trunc i128 %wide to {ty}
              %key = add {ty} %narrow, {}
              switch {ty} %key, label %other [ {} ]
            a:
              br label %done
            b:
              %sum = add i32 %x, %n
              br label %c
            c:
              %either = phi i32 [ %sum, %b ], [ %y, %loop ]
              br label %done
            other:
              br label %done
            done:
              %result = phi i32 [ %x, %a ], [ %either, %c ], [ 7, %loop ], [ 7, %loop ], [ %n, %other ]
              ret i32 %result",
            first - 2,
            targets.map(case).concat()
        );
        check("", &body, |t| match t {
            2 | 8 => 100,
            3 | 11 => 7,
            4 | 5 => 100 + t,
            7 | 9 => 200,
            _ => t,
        });
    }
}

#[test]
fn a_loops_two_exits_and_its_latch_each_copy_their_own_values() {
    let body = "
          %none = icmp eq i32 %t, 0
          br i1 %none, label %done, label %loop
        loop:
          %a = phi i32 [ 5, %entry ], [ %b, %latch ]
          %b = phi i32 [ %t, %entry ], [ %sum, %latch ]
          %sum = add i32 %a, %b
          %round = and i32 %sum, 7
          %early = icmp eq i32 %round, 0
          br i1 %early, label %done, label %latch
        latch:
          %more = icmp ult i32 %a, 60
          br i1 %more, label %loop, label %done
        done:
          %x = phi i32 [ 5, %entry ], [ %b, %loop ], [ %a, %latch ]
          %y = phi i32 [ %t, %entry ], [ %a, %loop ], [ %sum, %latch ]
          %high = shl i32 %x, 16
          %result = or i32 %high, %y
          ret i32 %result";
    check("", body, |t| {
        let mut pairs = std::iter::successors(Some((5, t)), |&(a, b)| Some((b, a + b)));
        let leave =
            |(a, b): (u32, u32)| ((a + b) % 8 == 0).then_some(b << 16 | a).or((a >= 60).then_some(a << 16 | (a + b)));
        if t == 0 { 5 << 16 } else { pairs.find_map(leave).unwrap() }
    });
}
