use warpwave_interpreter::Argument::{Bits, Buffer};

use crate::harness::Optimized;

/// A function of about `length` instructions that no rule shortens.
fn long_function(header: &str, length: usize) -> String {
    let steps: String = (0..length / 2)
        .map(|step| format!("%m{step} = mul i32 %v{step}, %v{step}\n%v{} = add i32 %m{step}, %y\n", step + 1))
        .collect();
    format!("define {header} {{\n{steps}ret i32 %v{}\n}}\n", length / 2)
}

#[test]
fn a_small_function_is_inlined_and_dropped() {
    let optimized = Optimized::new(
        "define linkonce_odr i32 @twice(i32 %x) noinline optnone {
           %y = add i32 %x, %x
           ret i32 %y
         }
         define i32 @f(i32 %x) {
           %y = call i32 @twice(i32 %x)
           %z = call i32 @twice(i32 %y)
           ret i32 %z
         }",
    );
    assert!(optimized.check(&[Bits(21)]));
    assert_eq!(optimized.count("call"), 0);
    assert_eq!(optimized.text().matches("define").count(), 1);
}

#[test]
fn a_large_function_is_inlined_only_into_its_one_caller() {
    let callee = long_function("internal i32 @long(i32 %v0, i32 %y)", 1000);
    for (second, calls) in [("add i32 %a, 1", 0), ("call i32 @long(i32 %a, i32 %x)", 2)] {
        let optimized = Optimized::new(&format!(
            "{callee}define i32 @f(i32 %x) {{\n%a = call i32 @long(i32 %x, i32 %x)\n%b = {second}\nret i32 %b\n}}"
        ));
        assert!(optimized.check(&[Bits(3)]));
        assert_eq!(optimized.count("call"), calls);
    }
}

#[test]
fn a_long_chain_of_calls_with_branches_collapses() {
    let link = |level: usize| {
        format!(
            "define internal i32 @g{level}(i32 %x) {{
               %stop = icmp eq i32 %x, {level}
               br i1 %stop, label %done, label %on
             on:
               %y = call i32 @g{}(i32 %x)
               %z = add i32 %y, 3
               ret i32 %z
             done:
               ret i32 1
             }}\n",
            level + 1
        )
    };
    let chain: String = (0..50).map(link).collect();
    let optimized = Optimized::new(&format!(
        "{chain}define internal i32 @g50(i32 %x) {{\nret i32 %x\n}}
         define i32 @f(i32 %x) {{\n%y = call i32 @g0(i32 %x)\nret i32 %y\n}}"
    ));
    assert!([0, 7, 49, 500].into_iter().all(|x| optimized.check(&[Bits(x)])));
    assert_eq!(optimized.count("call"), 0);
}

#[test]
fn a_function_that_is_passed_down_is_inlined_with_a_stack_of_its_own() {
    let optimized = Optimized::new(
        "define internal i32 @apply(ptr %g, i32 %x) {
           %kept = alloca i32
           store volatile i32 %x, ptr %kept
           %y = call i32 %g(i32 %x)
           %again = load volatile i32, ptr %kept
           %sum = add i32 %y, %again
           ret i32 %sum
         }
         define internal i32 @inner(i32 %x) {
           %y = mul i32 %x, 7
           ret i32 %y
         }
         define internal i32 @outer(i32 %x) {
           %next = add i32 %x, 100
           %y = call i32 @apply(ptr @inner, i32 %next)
           ret i32 %y
         }
         define i32 @f(i32 %x) {
           %y = call i32 @apply(ptr @outer, i32 %x)
           ret i32 %y
         }",
    );
    assert!(optimized.check(&[Bits(5)]));
    assert_eq!(optimized.count("call"), 0);
}

#[test]
fn a_constant_argument_reaches_a_recursive_function() {
    let source = |second: u32| {
        format!(
            "define internal i32 @power(i32 %base, i32 %n) {{
               %stop = icmp eq i32 %n, 0
               br i1 %stop, label %done, label %on
             on:
               %less = sub i32 %n, 1
               %y = call i32 @power(i32 %base, i32 %less)
               %z = udiv i32 %y, %base
               ret i32 %z
             done:
               ret i32 -1
             }}
             define i32 @f(i32 %n) {{
               %a = call i32 @power(i32 4, i32 %n)
               %b = call i32 @power(i32 {second}, i32 2)
               %sum = add i32 %a, %b
               ret i32 %sum
             }}"
        )
    };
    for (second, divides) in [(4, false), (5, true)] {
        let optimized = Optimized::new(&source(second));
        assert!(optimized.check(&[Bits(3)]));
        assert_eq!(optimized.text().contains("udiv"), divides);
    }
}

#[test]
fn equal_calls_merge_only_if_they_change_nothing() {
    for (statement, calls) in [("", 1), ("store i32 %x, ptr %p", 2)] {
        let optimized = Optimized::new(&format!(
            "define i32 @g(ptr %p, i32 %x) noinline {{\n{statement}\n%y = mul i32 %x, %x\nret i32 %y\n}}
             define i32 @f(ptr %p, i32 %x) {{
               %a = call i32 @g(ptr %p, i32 %x)
               %b = call i32 @g(ptr %p, i32 %x)
               %sum = add i32 %a, %b
               ret i32 %sum
             }}"
        ));
        assert!(optimized.check(&[Buffer(vec![0; 4]), Bits(9)]));
        assert_eq!(optimized.count("call"), calls);
    }
}

#[test]
fn a_callee_with_another_denormal_mode_stays_a_call() {
    let optimized = Optimized::new(
        r#"define internal float @g(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
             %y = fmul float %x, %x
             ret float %y
           }
           define float @f(float %x) {
             %y = call float @g(float %x)
             ret float %y
           }"#,
    );
    assert_eq!(optimized.count("call"), 1);
}

#[test]
fn an_internal_variable_that_is_only_read_becomes_constant() {
    for (statement, is_constant) in [("", true), ("store i32 %x, ptr %at", false)] {
        let optimized = Optimized::new(&format!(
            "@table = internal global [2 x i32] [i32 5, i32 6]
             define i32 @f(i32 %x) {{
               %at = getelementptr i32, ptr @table, i32 %x
               %y = load i32, ptr %at
               {statement}
               ret i32 %y
             }}"
        ));
        assert!(optimized.check(&[Bits(1)]));
        assert_eq!(optimized.text().contains("internal constant"), is_constant);
    }
}

#[test]
fn inlined_code_keeps_its_source_lines() {
    let optimized = Optimized::new(
        r#"define internal i32 @g(i32 %x) !dbg !2 {
             %y = mul i32 %x, %x, !dbg !DILocation(line: 11, column: 3, scope: !2)
             ret i32 %y
           }
           define i32 @f(i32 %x) !dbg !3 {
             %y = call i32 @g(i32 %x), !dbg !DILocation(line: 22, column: 5, scope: !3)
             ret i32 %y
           }
           !1 = !DIFile(filename: "a.cu", directory: "/")
           !2 = distinct !DISubprogram(name: "g", file: !1, line: 10)
           !3 = distinct !DISubprogram(name: "f", file: !1, line: 20)"#,
    );
    let text = optimized.text();
    assert!(text.lines().any(|line| line.contains("line: 11, column: 3") && line.contains("inlinedAt")));
    assert!(text.contains("line: 22, column: 5"));
}
