//! Address spaces, constant offsets and merged accesses.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::Argument;
use warpwave_ir::DataLayout;

use crate::harness::{Optimized, random_buffer};

/// Loads and stores in any order, through pointers that may or may not be the same.
#[test]
fn random_accesses_keep_their_order() {
    let mut merged = 0;
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let (ty, size) =
            random.choice([("i8", 1), ("i16", 2), ("half", 2), ("i32", 4), ("float", 4), ("i64", 8)]).unwrap();
        let mut text = format!(
            "define void @f(ptr %a, ptr noalias %b, i64 %gap) {{\n  %c = getelementptr i8, ptr %a, i64 %gap\n  %v0 = load {ty}, ptr %b\n"
        );
        let (mut loaded, mut accesses) = (1, 1);
        for burst in 0..6 {
            let (base, stores) = (random.choice(["a", "a", "b", "c"]).unwrap(), random.bool());
            let mut slots: Vec<usize> = (0..random.choice([2, 4, 8]).unwrap()).collect();
            random.shuffle(&mut slots);
            for slot in slots {
                let base = if random.u8(0..8) == 0 { "c" } else { base };
                let (pointer, align) = (format!("%p{burst}_{slot}"), 1 << ((slot * size) | 16).trailing_zeros());
                writeln!(text, "  {pointer} = getelementptr {ty}, ptr %{base}, i32 {slot}").unwrap();
                if stores != (random.u8(0..8) == 0) {
                    writeln!(text, "  store {ty} %v{}, ptr {pointer}, align {align}", random.usize(0..loaded)).unwrap();
                } else {
                    writeln!(text, "  %v{loaded} = load {ty}, ptr {pointer}, align {align}").unwrap();
                    loaded += 1;
                }
                accesses += 1;
            }
        }
        let optimized = Optimized::new(&(text + "  ret void\n}"));
        for gap in [0, 16] {
            assert!(optimized.check(&[
                random_buffer(&mut random, 80),
                random_buffer(&mut random, 80),
                Argument::Bits(gap)
            ]));
        }
        merged += usize::from(optimized.count("load") + optimized.count("store") < accesses / 2);
    }
    assert!(merged > 20, "{merged}");
}

fn neighbours(flags: &str) -> Optimized {
    Optimized::new(&format!(
        "define i32 @f(ptr %base, i32 %i) {{
           %next = add {flags} i32 %i, 1
           %p = getelementptr i32, ptr %base, i32 %i
           %q = getelementptr i32, ptr %base, i32 %next
           %x = load i32, ptr %p, align 8
           %y = load i32, ptr %q, align 4
           %difference = sub i32 %x, %y
           ret i32 %difference
         }}"
    ))
}

#[test]
fn an_index_gives_up_its_constant_only_if_it_cannot_wrap() {
    for (flags, loads) in [("nsw", 1), ("nuw", 2), ("", 2)] {
        let optimized = neighbours(flags);
        assert!(optimized.check(&[random_buffer(&mut Rng::with_seed(1), 32), Argument::Bits(2)]));
        assert_eq!(optimized.count("load"), loads, "{flags}");
    }
}

#[test]
fn spaces_flow_around_loops_and_stop_where_they_mix() {
    let text = "
        @tile = addrspace(3) global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
        define i32 @f(ptr %out, i1 %which) {
        entry:
          %slot = alloca i32
          store i32 9, ptr %slot
          br label %loop
        loop:
          %p = phi ptr [ addrspacecast (ptr addrspace(3) @tile to ptr), %entry ], [ %next, %loop ]
          %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
          %x = load i32, ptr %p
          %total = add i32 %sum, %x
          %next = getelementptr i32, ptr %p, i64 1
          %done = icmp eq ptr %next, getelementptr (i32, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 4)
          br i1 %done, label %exit, label %loop
        exit:
          %either = select i1 %which, ptr %p, ptr %slot
          %y = load i32, ptr %either
          store i32 %y, ptr %out
          ret i32 %total
        }";
    for layout in [DataLayout::NVPTX64, DataLayout::NVPTX64_SHORT_POINTERS] {
        let optimized = Optimized::with_layout(text, layout);
        for which in [0, 1] {
            assert!(optimized.check(&[Argument::Buffer(vec![0; 4]), Argument::Bits(which)]));
        }
        let function = &optimized.function;
        let spaces =
            |keyword| optimized.all(keyword).into_iter().map(|access| function.ty(function.operand(access, 0)).space());
        assert_eq!(spaces("load").collect::<Vec<_>>(), [3, 0]);
        assert_eq!(spaces("store").collect::<Vec<_>>(), [5, 0]);
    }
}

#[test]
fn allocas_share_memory_unless_their_lifetimes_meet() {
    let optimized = Optimized::new(
        "define i32 @f(i1 %again) {
         entry:
           %whole = alloca i32
           %first = alloca i32
           %second = alloca i64
           call void @llvm.lifetime.start.p0(ptr %whole)
           store i32 100, ptr %whole
           call void @llvm.lifetime.start.p0(ptr %first)
           store i32 20, ptr %first
           %x = load i32, ptr %first
           call void @llvm.lifetime.end.p0(ptr %first)
           br i1 %again, label %more, label %exit
         more:
           call void @llvm.lifetime.start.p0(ptr %second)
           store i64 3, ptr %second
           call void @llvm.lifetime.end.p0(ptr %second)
           br label %exit
         exit:
           %y = load i32, ptr %whole
           %sum = add i32 %x, %y
           ret i32 %sum
         }",
    );
    assert!(optimized.check(&[Argument::Bits(1)]));
    assert_eq!(optimized.count("alloca"), 2);
}
