//! The interpreter against answers worked out by hand, and against the host's arithmetic.

use warpwave_interpreter::Argument::{Bits, Buffer};
use warpwave_interpreter::{Argument, Fault, Interpreter, Outcome, assert_refines};
use warpwave_ir::{Access, Align, Function, Inst, Module, Narrow, Op, Type};

fn read(text: &str) -> Module {
    let text = format!("target datalayout = \"e-p3:32:32-i64:64\"\n{text}");
    warpwave_reader::read(text.as_bytes(), &Default::default()).unwrap_or_else(|error| panic!("{error}: {text}"))
}

fn run(text: &str, arguments: &[Argument]) -> Result<Outcome, Fault> {
    Interpreter::new(&read(text)).with_step_limit(10_000).run("f", arguments)
}

/// Each row has a type, instructions that compute `%r` with `;` between them, and the scalars of `%r`.
#[track_caller]
fn check(rows: &[(&str, &str, &[Option<u128>])]) {
    for (ty, instructions, expected) in rows {
        let text = format!("define {ty} @f() {{\n{}\nret {ty} %r\n}}", instructions.replace(';', "\n"));
        assert_eq!(run(&text, &[]).unwrap().results(), *expected, "{instructions}");
    }
}

#[test]
fn integers() {
    check(&[
        ("i5", "%r = sdiv i5 -7, 2", &[Some(29)]),
        ("i5", "%r = srem i5 -7, 2", &[Some(31)]),
        ("i200", "%a = shl i200 -1, 199; %r = ashr i200 %a, 100", &[Some(u128::MAX << 99)]),
        ("i1", "%r = icmp slt i1 true, false", &[Some(1)]),
        ("i12", "%r = call i12 @llvm.fshl.i12(i12 291, i12 1110, i12 16)", &[Some(0x234)]),
        ("i12", "%r = call i12 @llvm.fshr.i12(i12 291, i12 1110, i12 4)", &[Some(0x345)]),
        ("i48", "%r = call i48 @llvm.bswap.i48(i48 258)", &[Some(0x0201 << 32)]),
        ("i7", "%r = call i7 @llvm.bitreverse.i7(i7 3)", &[Some(0x60)]),
        ("i33", "%r = call i33 @llvm.ctlz.i33(i33 4, i1 true)", &[Some(30)]),
        ("i8", "%r = call i8 @llvm.sshl.sat.i8(i8 -100, i8 1)", &[Some(0x80)]),
        ("i8", "%r = call i8 @llvm.usub.sat.i8(i8 3, i8 4)", &[Some(0)]),
        ("i2", "%r = call i2 @llvm.scmp.i2.i8(i8 -1, i8 1)", &[Some(3)]),
        ("{ i8, i1 }", "%r = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 64, i8 2)", &[Some(0x80), Some(1)]),
        ("i8", "%r = call i8 @llvm.vector.reduce.smin.v3i8(<3 x i8> <i8 1, i8 -2, i8 3>)", &[Some(0xFE)]),
        ("i6", "%r = bitcast <3 x i2> <i2 1, i2 2, i2 3> to i6", &[Some(0b11_10_01)]),
        (
            "<2 x i8>",
            "%r = shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <2 x i32> <i32 1, i32 poison>",
            &[Some(2), None],
        ),
        (
            "ptr addrspace(3)",
            "%r = getelementptr { i8, i64 }, ptr addrspace(3) null, i8 -1, i32 1",
            &[Some(0xFFFF_FFF8)],
        ),
    ]);
}

#[test]
fn poison_and_undef() {
    check(&[
        ("i8", "%r = add nsw i8 127, 1", &[None]),
        ("i8", "%r = add nuw i8 127, 1", &[Some(128)]),
        ("i8", "%r = shl i8 1, 8", &[None]),
        ("i8", "%r = lshr exact i8 3, 1", &[None]),
        ("i8", "%r = or disjoint i8 3, 1", &[None]),
        ("i8", "%r = trunc nsw i16 128 to i8", &[None]),
        ("i8", "%r = and i8 poison, 0", &[None]),
        ("i8", "%a = freeze i8 poison; %r = and i8 %a, 0", &[Some(0)]),
        ("i8", "%a = shl i16 undef, 8; %b = or i16 %a, 5; %r = trunc i16 %b to i8", &[Some(5)]),
        ("i8", "%r = select i1 true, i8 1, i8 poison", &[Some(1)]),
        ("i8", "%r = fptoui float 256.0 to i8", &[None]),
        ("i8", "%r = fptoui float -0.5 to i8", &[Some(0)]),
        ("float", "%r = fdiv ninf float 1.0, 0.0", &[None]),
        ("i1", "%a = fdiv float 0.0, 0.0; %r = fcmp uno float %a, %a", &[Some(1)]),
        ("i32", "%a = fdiv float 0.0, 0.0; %r = bitcast float %a to i32", &[None]),
    ]);
}

#[test]
fn floats() {
    check(&[
        ("half", "%r = fptrunc double 0x3FF0020000000001 to half", &[Some(0x3C01)]),
        ("bfloat", "%r = fadd bfloat 0xR3F80, 0xR3B80", &[Some(0x3F80)]),
        ("half", "%r = uitofp i200 65520 to half", &[Some(0x7C00)]),
        ("fp128", "%a = fpext float 2.25 to fp128; %r = call fp128 @llvm.sqrt.f128(fp128 %a)", &[Some(0x3FFF8 << 108)]),
        ("float", "%r = call float @llvm.minimum.f32(float 0.0, float -0.0)", &[Some(1 << 31)]),
        ("float", "%r = call float @llvm.maxnum.f32(float 0x7FF8000000000000, float 1.0)", &[Some(0x3F80_0000)]),
        ("float", "%r = call float @llvm.ldexp.f32.i32(float 1.5, i32 -149)", &[Some(2)]),
        ("i8", "%r = call i8 @llvm.fptosi.sat.i8.f32(float 0xFFF0000000000000)", &[Some(0x80)]),
        ("i1", "%r = call i1 @llvm.is.fpclass.f16(half 0xH8001, i32 16)", &[Some(1)]),
        ("{ half, i32 }", "%r = call { half, i32 } @llvm.frexp.f16.i32(half 6.0)", &[Some(0x3A00), Some(3)]),
        ("{ half, i32 }", "%r = call { half, i32 } @llvm.frexp.f16.i32(half 0.0)", &[Some(0), Some(0)]),
        ("{ half, half }", "%r = call { half, half } @llvm.modf.f16(half -2.0)", &[Some(0x8000), Some(0xC000)]),
    ]);
}

/// Compares float operations of one type with the host's, on numbers of every magnitude.
macro_rules! agrees_with_the_host {
    ($test:ident, $float:ident, $bits:ident, $name:literal) => {
        #[test]
        fn $test() {
            let operations: [(&str, fn($float, $float, $float) -> $float); 11] = [
                ("fadd T %a, %b", |a, b, _| a + b),
                ("fmul T %a, %b", |a, b, _| a * b),
                ("fdiv T %a, %b", |a, b, _| a / b),
                ("frem T %a, %b", |a, b, _| a % b),
                ("call T @llvm.fma(T %a, T %b, T %c)", $float::mul_add),
                ("call T @llvm.sqrt(T %a)", |a, _, _| a.sqrt()),
                ("call T @llvm.floor(T %a)", |a, _, _| a.floor()),
                ("call T @llvm.round(T %a)", |a, _, _| a.round()),
                ("call T @llvm.rint(T %a)", |a, _, _| a.round_ties_even()),
                ("sitofp i128 %n to T", |a, _, _| a as i128 as $float),
                ("uitofp i128 %n to T", |a, _, _| a as i128 as u128 as $float),
            ];
            let mut random = fastrand::Rng::with_seed(1);
            let mut number = || match random.u8(..4) {
                0 => $float::from_bits(random.$bits(..)),
                1 => $float::from_bits(random.$bits(..64)),
                2 => [0.0, -0.0, $float::INFINITY, $float::MAX, $float::NAN][random.usize(..5)],
                _ => $float::from(random.i16(..)) / [2.0, 7.0][random.usize(..2)],
            };
            for (instruction, host) in operations {
                let text = format!("define T @f(T %a, T %b, T %c) {{ %n = call i128 @llvm.fptosi.sat(T %a) %r = {instruction} ret T %r }}");
                let module = read(&text.replace('T', $name));
                for _ in 0..300 {
                    let [a, b, c] = [number(), number(), number()];
                    let outcome = Interpreter::new(&module).run("f", &[a, b, c].map(|value| Bits(value.to_bits().into())));
                    let (found, expected) = ($float::from_bits(outcome.unwrap().result().unwrap() as $bits), host(a, b, c));
                    let same = found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
                    assert!(same, "{instruction} of {a:e}, {b:e}, {c:e} gives {found:e}, not {expected:e}");
                }
            }
        }
    };
}

agrees_with_the_host!(single_precision, f32, u32, "float");
agrees_with_the_host!(double_precision, f64, u64, "double");

#[test]
fn memory_globals_and_atomics() {
    let outcome = run(
        "@table = constant [2 x i16] [i16 258, i16 772]
        @link = global ptr getelementptr (i16, ptr @table, i64 1)
        @shared = addrspace(3) global i8 5
        define { i8, i1 } @f(ptr %out) {
          %from = load ptr, ptr @link
          call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %from, i32 2, i1 false)
          %generic = addrspacecast ptr addrspace(3) @shared to ptr
          %old = atomicrmw udec_wrap ptr %generic, i8 3 monotonic
          call void @llvm.masked.store.v3i8.p0(<3 x i8> splat (i8 9), ptr %out, <3 x i1> <i1 0, i1 0, i1 1>)
          %pair = cmpxchg ptr addrspace(3) @shared, i8 3, i8 %old monotonic monotonic
          ret { i8, i1 } %pair
        }",
        &[Buffer(vec![0; 4])],
    );
    let outcome = outcome.unwrap();
    assert_eq!(outcome.results(), [Some(3), Some(1)]);
    assert_eq!((outcome.buffer(0), outcome.variable("shared")), (vec![4, 3, 9, 0], Some(vec![5])));
}

#[test]
fn faults() {
    for (instructions, cause) in [
        ("%x = load i64, ptr %p, align 1", "of an object of 4 bytes"),
        ("%a = alloca i64, align 4; store i64 0, ptr %a, align 8", "alignment"),
        ("%a = addrspacecast ptr addrspace(3) @c to ptr; store i8 0, ptr %a", "constant"),
        (
            "%a = addrspacecast ptr addrspace(3) @c to ptr addrspace(1); %x = load i8, ptr addrspace(1) %a",
            "address space 3",
        ),
        ("%a = call ptr @leak(); store i8 0, ptr %a", "of an object"),
        ("%x = sdiv i8 -128, -1", "overflows"),
        ("call void @llvm.trap()", "trapped"),
        ("br label %l; l:; br label %l; m:", "steps"),
        ("call void @f(ptr %p)", "nested calls"),
        ("call void @unknown()", "nothing answers"),
    ] {
        let text = format!(
            "@c = addrspace(3) constant i8 0
            declare void @unknown()
            define ptr @leak() {{ %a = alloca i8 ret ptr %a }}
            define void @f(ptr %p) {{ {} ret void }}",
            instructions.replace(';', "\n")
        );
        let fault = run(&text, &[Buffer(vec![0; 4])]).unwrap_err();
        assert!(fault.to_string().contains(cause), "{instructions}: {fault}");
    }
}

#[test]
fn calls_and_control() {
    let module = read(
        "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        define i64 @sum(ptr byval(i32) %count, ...) {
        entry:
          %list = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          %byte = va_arg ptr %list, i8
          %n = load i32, ptr %count
          store i32 0, ptr %count
          br label %loop
        loop:
          %i = phi i32 [ %n, %entry ], [ %left, %loop ]
          %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
          %next = va_arg ptr %list, i64
          %more = add i64 %sum, %next
          %left = sub i32 %i, 1
          switch i32 %left, label %loop [ i32 0, label %done ]
        done:
          ret i64 %more
        }
        define i64 @f(ptr %count) {
          %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          store i32 %thread, ptr %count
          %callee = freeze ptr @sum
          %r = call i64 (ptr, ...) %callee(ptr byval(i32) %count, i8 1, i64 30, i64 12, i64 500)
          ret i64 %r
        }",
    );
    let hook = |name: &str, _: &[u128]| name.ends_with("tid.x").then(|| vec![2]);
    let outcome = Interpreter::new(&module).with_hook(&hook).run("f", &[Buffer(vec![0; 4])]).unwrap();
    assert_eq!((outcome.result(), outcome.buffer(0)), (Some(42), vec![2, 0, 0, 0]));
}

#[test]
fn legal_form_refines_its_source() {
    let module = read("define <2 x i8> @f(ptr %p) { %v = load <2 x i8>, ptr %p ret <2 x i8> %v }");
    let mut legal = Function::default();
    let (entry, address) = (legal.add_block(), legal.add_param(Type::PTR));
    let access = Access { narrow: Some(Narrow::S8), ..Access::plain(Align::natural(2)) };
    let load = legal.create_tuple(Inst::new(Op::Load(access), Type::VOID), &[address], &[Type::I32; 2]);
    legal.blocks[entry].push(load);
    legal.append(entry, Inst::new(Op::Return, Type::VOID), &legal.parts(load).collect::<Vec<_>>());
    let (after, arguments) = ((&module, module.find_global("f").unwrap(), &legal), [Buffer(vec![1, 0x80])]);
    assert_eq!(Interpreter::from(after).run("f", &arguments).unwrap().results(), [Some(1), Some(0xFFFF_FF80)]);
    assert!(assert_refines(&module, after, "f", &arguments));
}

#[test]
fn a_pass_may_choose_only_what_was_open() {
    let compare = |before: &str, after: &str| {
        let [before, after] = [before, after]
            .map(|value| read(&format!("define void @f(ptr %p) {{ %v = {value} store float %v, ptr %p ret void }}")));
        std::panic::catch_unwind(|| assert_refines(&before, &after, "f", &[Buffer(vec![0; 4])])).ok()
    };
    assert_eq!(compare("fadd float 1.0, 1.0", "fmul float 1.0, 2.0"), Some(true));
    assert_eq!(compare("fadd float 1.0, 1.0", "fmul float 1.0, 1.0"), None);
    assert_eq!(compare("fneg float poison", "fneg float 1.0"), Some(true));
    assert_eq!(compare("fneg float -0.0", "freeze float undef"), None);
    assert_eq!(compare("fdiv float 0.0, 0.0", "bitcast i32 -1 to float"), Some(true));
    assert_eq!(compare("fdiv float 0.0, 0.0", "fdiv float 1.0, 0.0"), None);
    assert_eq!(compare("load float, ptr undef", "fneg float 1.0"), Some(false));
}
