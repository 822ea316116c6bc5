//! Links, answers queries, inlines and drops definitions, and runs what is left.

use warpwave_interpreter::{Argument, Interpreter, assert_refines};
use warpwave_ir::{Linkage, Module, Op};
use warpwave_lower::{answer_queries, inline, link, merge, remove_unreached};
use warpwave_verifier::verify;

fn parse(text: &str) -> Module {
    let module = warpwave_reader::read(text.as_bytes(), &Default::default()).unwrap();
    verify(&module).unwrap();
    module
}

fn linked(text: &str, libraries: &[&str]) -> Module {
    let mut module = parse(text);
    link(&mut module, libraries.len(), |index, _| Ok(parse(libraries[index]))).unwrap();
    verify(&module).unwrap();
    module
}

/// Inlines, and checks that `@f(i32)` keeps its meaning.
fn inlined(text: &str) -> Module {
    let (before, mut after) = (parse(text), parse(text));
    inline(&mut after, &[]);
    remove_unreached(&mut after);
    verify(&after).unwrap();
    assert!((0..6).all(|n| assert_refines(&before, &after, "f", &[Argument::Bits(n)])));
    after
}

fn run(module: &Module, n: u128) -> Option<u128> {
    Interpreter::new(module).run("f", &[Argument::Bits(n)]).unwrap().result()
}

fn definitions(module: &Module) -> Vec<&str> {
    let mut names: Vec<_> =
        module.globals.values().filter(|global| !global.is_declaration()).map(|global| &*global.name).collect();
    names.sort_unstable();
    names
}

const CALLS_G: &str = "declare i32 @g(i32)\n define i32 @f(i32 %n) { %r = call i32 @g(i32 %n)\n ret i32 %r }\n";

#[test]
fn only_what_is_needed_comes_in_and_clashes_are_renamed() {
    let own = "%T = type { i8 }\n @table = internal global %T { i8 1 }\n define i32 @hook() { ret i32 100 }";
    let library = "
        %T = type { i32, ptr }
        @seven = constant i32 7
        @table = internal constant [2 x %T] [%T { i32 1, ptr null }, %T { i32 2, ptr @seven }]
        define i32 @hook() { ret i32 200 }
        define i32 @unused() { ret i32 0 }
        define i32 @g(i32 %n) {
          %field = getelementptr %T, ptr @table, i32 %n, i32 1
          %p = load ptr, ptr %field, !note !0
          %a = load atomic i32, ptr %p syncscope(\"block\") monotonic, align 4
          %b = call i32 @hook()
          %sum = add i32 %a, %b
          ret i32 %sum
        }
        !0 = distinct !{!0, ptr @seven}";
    let module = linked(&format!("{CALLS_G}{own}"), &[library]);
    assert_eq!(run(&module, 1), Some(107));
    assert_eq!(definitions(&module), ["f", "g", "hook", "seven", "table", "table.1"]);
    assert_eq!(module[module.find_global("g").unwrap()].linkage, Linkage::Internal);
}

#[test]
fn libraries_that_need_each_other_share_their_state() {
    let first = "
        @state = internal global i32 0
        declare i32 @other()
        define i32 @peek() { %v = load i32, ptr @state\n ret i32 %v }
        define i32 @g(i32 %n) { store i32 %n, ptr @state\n %r = call i32 @other()\n ret i32 %r }";
    let second = "declare i32 @peek()\n define i32 @other() { %v = call i32 @peek()\n ret i32 %v }";
    assert_eq!(run(&linked(CALLS_G, &[first, second]), 5), Some(5));
    assert_eq!(run(&linked(CALLS_G, &[second, first]), 6), Some(6));
}

#[test]
fn a_variable_in_another_space_is_an_error() {
    let mut module = parse("@v = external addrspace(3) global i32");
    let (_, error) = link(&mut module, 1, |_, _| Ok(parse("@v = addrspace(1) global i32 0"))).unwrap_err();
    assert_eq!(error.message(), "@v is in address space 1 here, and in 3 in the module");
}

#[test]
fn an_answer_removes_the_path_not_taken() {
    let mut module = parse(
        r#"@key = private addrspace(4) constant [4 x i8] c"abc\00"
        declare i32 @ask(ptr)
        define internal i32 @slow() { ret i32 0 }
        define i32 @f(i32 %n) {
          %answer = call i32 @ask(ptr addrspacecast (ptr addrspace(4) @key to ptr))
          %old = icmp slt i32 %answer, 3
          br i1 %old, label %fallback, label %done
        fallback:
          %slow = call i32 @slow()
          br label %done
        done:
          %r = phi i32 [ %answer, %0 ], [ %slow, %fallback ]
          ret i32 %r
        }"#,
    );
    answer_queries(&mut module, &["ask"], |key| key.len() as i64).unwrap();
    remove_unreached(&mut module);
    verify(&module).unwrap();
    assert_eq!((run(&module, 0), definitions(&module)), (Some(3), vec!["f"]));
}

#[test]
fn what_the_outside_can_reach_stays() {
    let mut module = parse(
        r#"@used = internal global i32 0
        @in_asm = internal global i32 0
        @dead = internal global ptr @dead_too
        @llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
        define internal void @dead_too() { store i32 0, ptr @dead
          ret void }
        define internal ptx_kernel void @kernel() { call void asm "st.u32 [in_asm], 1;", ""()
          ret void }"#,
    );
    remove_unreached(&mut module);
    verify(&module).unwrap();
    assert_eq!(definitions(&module), ["in_asm", "kernel", "llvm.used", "used"]);
}

#[test]
fn returns_merge_and_by_value_arguments_are_copied() {
    let module = inlined(
        "define internal i32 @bump(ptr byval(i32) align 4 %p) alwaysinline {
          %own = alloca i32
          %v = load i32, ptr %p
          store i32 %v, ptr %own
          store i32 99, ptr %p
          switch i32 %v, label %big [ i32 0, label %small  i32 2, label %small ]
        small:
          ret i32 50
        big:
          %w = load i32, ptr %own
          ret i32 %w
        }
        define i32 @f(i32 %n) {
          %x = alloca i32
          store i32 %n, ptr %x
          %first = call i32 @bump(ptr byval(i32) align 4 %x)
          %late = alloca i32
          br label %loop
        loop:
          %sum = phi i32 [ %first, %0 ], [ %next, %loop ]
          %step = call i32 @bump(ptr byval(i32) align 4 %x)
          %next = add i32 %sum, %step
          %more = icmp ult i32 %next, 120
          br i1 %more, label %loop, label %done
        done:
          ret i32 %next
        }",
    );
    assert_eq!(definitions(&module), ["f"]);
    let body = module.bodies[module.find_global("f").unwrap()].as_ref().unwrap();
    let entry = &body.blocks[warpwave_ir::Function::ENTRY];
    assert_eq!(entry.iter().filter(|&&value| matches!(body.op(value), Op::Alloca(..))).count(), 4);
}

#[test]
fn invoked_and_endless_callees_are_inlined() {
    let module = inlined(
        "declare i32 @personality(...)
        define linkonce_odr i32 @same(i32 %n) alwaysinline { ret i32 %n }
        define internal i32 @never() alwaysinline { unreachable }
        define i32 @f(i32 %n) personality ptr @personality {
          %r = invoke i32 @same(i32 %n) to label %normal unwind label %cleanup
        normal:
          %huge = icmp ugt i32 %r, 100
          br i1 %huge, label %stop, label %done
        stop:
          %none = call i32 @never()
          br label %done
        cleanup:
          %exception = landingpad i32 cleanup
          br label %done
        done:
          %result = phi i32 [ %r, %normal ], [ %none, %stop ], [ 9, %cleanup ]
          ret i32 %result
        }",
    );
    assert_eq!(definitions(&module), ["f"]);
}

#[test]
fn recursion_and_dynamic_stacks_stay_calls() {
    let module = inlined(
        "define internal i32 @down(i32 %n) alwaysinline {
          %zero = icmp eq i32 %n, 0
          br i1 %zero, label %stop, label %on
        on:
          %less = sub i32 %n, 1
          %r = call i32 @down(i32 %less)
          ret i32 %r
        stop:
          ret i32 4
        }
        define internal void @grow(i32 %n) alwaysinline { %p = alloca i8, i32 %n\n ret void }
        define i32 @f(i32 %n) { call void @grow(i32 %n)\n %r = call i32 @down(i32 %n)\n ret i32 %r }",
    );
    assert_eq!(definitions(&module), ["down", "f", "grow"]);
}

#[test]
fn doubling_at_every_level_stays_bounded() {
    let level = |n: u32| {
        format!("define void @f{n}() alwaysinline {{ call void @f{0}()\n call void @f{0}()\n ret void }}\n", n + 1)
    };
    let mut module = parse(&((0..60).map(level).collect::<String>() + "declare void @f60()"));
    assert!(inline(&mut module, &[]));
    assert!(module.bodies.values().flatten().map(|body| body.value_count()).sum::<usize>() < 300_000);
}

#[test]
fn merged_modules_keep_their_symbols_and_the_strong_definition_wins() {
    let mut module = parse(
        "@n = internal constant i32 1
         define weak i32 @g() { ret i32 10 }
         define linkonce_odr i32 @h() { ret i32 300 }
         define i32 @f() { %g = call i32 @g()  %n = load i32, ptr @n  %r = add i32 %g, %n  ret i32 %r }",
    );
    let other = parse(
        "@n = internal constant i32 20
         define linkonce_odr i32 @h() { ret i32 400 }
         define i32 @g() { %h = call i32 @h()  %n = load i32, ptr @n  %r = add i32 %h, %n  ret i32 %r }
         define void @unused() { ret void }",
    );
    merge(&mut module, &other).unwrap();
    verify(&module).unwrap();
    assert!(assert_refines(&parse("define i32 @f() { ret i32 321 }"), &module, "f", &[]));
    assert_eq!(module[module.find_global("unused").unwrap()].linkage, Linkage::External);
    assert_eq!(merge(&mut module, &other).unwrap_err().message(), "@g is defined in two modules");
}
