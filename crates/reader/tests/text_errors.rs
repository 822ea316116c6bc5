//! What the text reader says about wrong input, and where it points.

use warpwave_reader::{ReadOptions, read};

/// The error must be at the `→` in `marked`.
#[track_caller]
fn assert_error(marked: &str, complaint: &str) {
    let Err(error) = read(marked.replace('→', "").as_bytes(), &ReadOptions::default()) else {
        panic!("accepted: {marked}");
    };
    assert!(error.message().contains(complaint), "{marked}: {error}");
    assert_eq!(error.site().origin.position(), marked.find('→'), "{marked}: {error}");
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_error("", "empty");
    assert_error("//\n// Generated\n//\n→.version 8.0\n", "looks like PTX");
    assert_error("→#include <cuda.h>\n", "CUDA source");
    assert_error("/* saxpy */\n→__global__ void saxpy() {}", "CUDA source");
    assert_error("→\x7FELF\x02", "ELF");
    assert_error("→hello", "expected the next definition");
}

#[test]
fn errors_at_the_top_level_point_at_their_token() {
    for (text, complaint) in [
        ("@a = global i8 0 →@a = global i8 1", "`@a` is defined twice"),
        ("@a = global ptr →@b", "`@b` is not defined"),
        ("@a = global ptr →@b @b = addrspace(1) global i8 0", "has type `ptr addrspace(1)`, but is used as `ptr`"),
        ("@a = global i8 0 →0", "expected the next definition"),
        ("@a = global →%t zeroinitializer", "not a defined type"),
        ("%t = type →{ [2 x %t] }", "contains itself"),
        ("@a = global →i65536 0", "1 to 65535 bits"),
        ("@a = global <→4096 x i8> undef", "1 to 4095 lanes"),
        ("@a = global ptr addrspace(→65536) null", "address spaces"),
        ("@a = global [1 x i8] [i8 1, →i8 2]", "too many members"),
        ("@a = global [2 x i8] →[i8 1]", "too few members"),
        ("@a = global { i8 } { →i16 1 }", "must have type `i8`"),
        ("@a = global float →0x3FB999999999999A", "not a constant of type `float`"),
        ("@a = global float →1", "not a constant of type `float`"),
        ("@a = global i8 →null", "expected a value of type `i8`"),
        ("@a = global i8 0, align →3", "power of two"),
        ("@a = global →x86_fp80 undef", "not supported on GPUs"),
        ("@a = global <→vscale x 2 x i8> undef", "scalable"),
        ("@a = →ifunc void (), ptr null", "not supported on GPUs"),
        ("attributes #0 = { nounwind →speedy }", "expected an attribute"),
        ("target datalayout = →\"E\"", "big-endian"),
        ("!named = !{→!0}", "`!0` is not defined"),
        ("define void @f() →{ ret void", "never closed"),
    ] {
        assert_error(text, complaint);
    }
}

#[test]
fn errors_in_bodies_point_at_their_token() {
    for (body, complaint) in [
        ("%a = add i64 →%x, 1", "`%x` has type `i32`, but is used as `i64`"),
        ("%a = add i8 →%b, 1 %b = add i32 1, 1", "`%b` has type `i32`, but is used as `i8`"),
        ("%a = add i32 %x, →%y", "`%y` is not defined"),
        ("→%x = add i32 1, 1", "defined twice"),
        ("→%0 = add i32 1, 1", "out of order"),
        ("br label →%nowhere", "not a defined block"),
        ("%a = add i32 1, 1 →next:", "expected a terminator"),
        ("%a = →mult i32 1, 1", "`mult` is not an instruction"),
        ("%a = add →exact i32 1, 1", "expected a type"),
        ("→%a = store i32 1, ptr null", "no result"),
        ("%a = →extractvalue { i8 } undef, 1", "cannot take these operands"),
        ("call void →@g()", "`@g` is not defined"),
        ("call void @f(i32 1) [ →\"deopt\"() ]", "operand bundle"),
        ("→indirectbr ptr null, []", "not supported on GPUs"),
        ("br i1 true, label %b, label %b b: →%a = phi i32 [ 1, %0 ], [ 2, %0 ]", "two values for one predecessor"),
    ] {
        assert_error(&format!("define void @f(i32 %x) {{ {body}\n ret void }}"), complaint);
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(5000), close.repeat(5000));
    let chain = (0..5000).map(|number| format!("%t{number} = type {{ %t{} }}\n", number + 1)).collect::<String>();
    for text in [
        format!("@a = external global {}", nest("[1 x ", "i8", "]")),
        format!("@a = external global {}", nest("{ [1 x ", "i8", "] }")),
        format!("@a = global i8 {}", nest("add (i8 ", "1", ", i8 1)")),
        format!("!named = !{{{}}}", nest("!{", "", "}")),
        chain + "%t5000 = type { i8 }",
    ] {
        let error = read(text.as_bytes(), &ReadOptions::default()).err().unwrap();
        assert!(error.message().contains("nest"), "{error}");
    }
}

const SAMPLE: &str = r#"target triple = "nvptx64-nvidia-cuda"
%pair = type { i32, [2 x half]* }
$c = comdat any
@table = linkonce_odr addrspace(1) constant [2 x i64] [i64 -1, i64 ptrtoint (ptr @alias to i64)], comdat($c), align 8
@alias = alias i8, getelementptr inbounds (i8, ptr @text, i64 1)
@text = private global { [2 x i8], fp128, i99 } { [2 x i8] c"a\00", fp128 1.5e+3, i99 s0xF0 }
define void @k(%pair* byval %p, <2 x float> nofpclass(nan) %v, i32 range(i32 0, 8) %n) #0 !dbg !2 {
entry:
  %slot = alloca i64, i32 %n, align 8
  call void @llvm.lifetime.start.p0i8(i64 8, ptr %slot)
  call void @llvm.memcpy.p0i8.p0i8.i32(ptr %slot, ptr %p, i32 8, i32 4, i1 false)
  switch i32 %n, label %loop [ i32 1, label %loop ], !dbg !3
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ]
  %pair = call { i32, i1 } @llvm.nvvm.vote.sync(i32 -1, i32 %i, i1 true)
  %next = extractvalue { i32, i1 } %pair, 0
  %old = cmpxchg weak ptr %slot, i32 %i, i32 1 syncscope("block") acq_rel monotonic
  %w = shufflevector <2 x float> %v, <2 x float> splat (float +nan(0x1)), <2 x i32> <i32 0, i32 poison>
  %r = call i64 @llvm.nvvm.rotate.b64(i64 1, i32 %i)
  %s = call i32 @llvm.amdgcn.atomic.inc.i32.p0(ptr %slot, i32 1, i32 2, i32 0, i1 false)
  %h = tail call half asm sideeffect "mov.b16 $0, $1;", "=h,h"(half 0xH3C00)
  %done = fcmp fast olt half %h, 1.0e-1
  br i1 %done, label %0, label %loop, !llvm.loop !4
0:
  ret void
}
attributes #0 = { memory(read, argmem: readwrite) "a"="b" }
!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1, !"maxntidy", i32 4, !"align", i32 65544, !"grid_constant", !{i32 1}}
!1 = !DIFile(filename: "k.cu", directory: "")
!2 = distinct !DISubprogram(name: "k", file: !1, line: 1)
!3 = !DILocation(line: 2, column: 3, scope: !DILexicalBlock(scope: !2, file: !1))
!4 = distinct !{!4, !3}
"#;

#[test]
fn damaged_text_never_panics() {
    read(SAMPLE.as_bytes(), &ReadOptions::default()).unwrap();
    let words: Vec<&str> = SAMPLE.split_inclusive([' ', '(', ')', ',', '\n']).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let (mut damaged, at) = (words.clone(), random.usize(..words.len()));
        let other = words[random.usize(..words.len())];
        match random.u8(..4) {
            0 => damaged[at] = "",
            1 => damaged[at] = other,
            2 => damaged.insert(at, other),
            _ => damaged.truncate(at + 1),
        }
        let mut bytes = damaged.concat().into_bytes();
        if random.bool() {
            let at = random.usize(..bytes.len());
            bytes[at] ^= 1 << random.u8(..8);
        }
        if let Err(error) = read(&bytes, &ReadOptions::default()) {
            assert!(error.site().origin.position().is_some_and(|position| position <= bytes.len()), "{error}");
        }
    }
}
