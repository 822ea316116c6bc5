//! The files in `printed/` are valid for LLVM 22 and are spelled as the printer spells them.

use warpwave_ir::{Access, Align, Function, GlobalId, Inst, Intrinsic, Module, Narrow, Op, Type};
use warpwave_lower::canonicalize;
use warpwave_printer::{print, print_function, print_instruction};

fn read(text: &str) -> Module {
    warpwave_reader::read(text.as_bytes(), &Default::default()).unwrap()
}

fn body<'m>(module: &'m Module, name: &str) -> (GlobalId, &'m Function) {
    let id = module.find_global(name).unwrap();
    (id, module.bodies[id].as_deref().unwrap())
}

fn first_of(function: &Function, keyword: &str) -> warpwave_ir::Value {
    function.instructions().find(|&value| function.op(value).keyword() == keyword).unwrap()
}

/// The text has these lines in this order, and prints again unchanged.
#[track_caller]
fn assert_prints(module: &Module, lines: &str) {
    let text = print(module);
    let mut printed = text.lines().map(str::trim);
    for line in lines.lines().map(str::trim) {
        assert!(printed.any(|candidate| candidate == line), "`{line}` is missing from:\n{text}");
    }
    assert_eq!(print(&read(&text)), text);
}

#[test]
fn printed_text_prints_as_itself() {
    let texts =
        [include_str!("printed/symbols.ll"), include_str!("printed/instructions.ll"), include_str!("printed/lines.ll")];
    for text in texts {
        let printed = print(&read(text));
        printed.lines().zip(text.lines()).for_each(|(printed, line)| assert_eq!(printed, line));
        assert_eq!(printed, text);
    }
}

/// The reader has shortcuts for the usual spacing, which must give what the long way gives.
#[test]
fn spacing_changes_nothing() {
    let words: Vec<String> = (0..2000).map(|index| format!("i16 {}", index * 9 - 999)).collect();
    let table = format!("@table = constant [2000 x i16] [{}]\n", words.join(", "));
    let holed = table.replace("i16 0,", "i16 undef,");
    for text in [include_str!("printed/instructions.ll"), include_str!("printed/lines.ll"), &table, &holed] {
        let space_out = |(index, part): (usize, &str)| match index % 2 {
            0 => part.replace(' ', "\t "),
            _ => part.to_owned(),
        };
        let spaced = text.split('"').enumerate().map(space_out).collect::<Vec<_>>().join("\"");
        assert_eq!(print(&read(&spaced)), print(&read(text)));
    }
    assert_prints(&read(&table), &table);
}

#[test]
fn dropped_expressions_become_instructions_where_they_are_used() {
    let module = read(
        "@g = global i8 0
        define { i8, i64 } @f(i1 %c) {
        entry:
          br i1 %c, label %other, label %join
        other:
          br label %join
        join:
          %x = phi i64 [ 1, %entry ], [ udiv (i64 8, i64 ptrtoint (ptr @g to i64)), %other ]
          ret { i8, i64 } { i8 1, i64 add (i64 mul (i64 ptrtoint (ptr @g to i64), i64 3), i64 2) }
        }",
    );
    assert_prints(
        &module,
        "2:
        %3 = udiv i64 8, ptrtoint (ptr @g to i64)
        br label %4
        %5 = phi i64 [ 1, %1 ], [ %3, %2 ]
        %6 = mul i64 ptrtoint (ptr @g to i64), 3
        %7 = add i64 %6, 2
        %8 = insertvalue { i8, i64 } poison, i8 1, 0
        %9 = insertvalue { i8, i64 } %8, i64 %7, 1
        ret { i8, i64 } %9",
    );
}

#[test]
fn a_generic_alloca_moves_to_the_stack_space() {
    let module = read("target datalayout = \"A5\"\ndefine ptr @f() { %slot = alloca i8, align 1 ret ptr %slot }");
    assert_prints(&module, "%1 = alloca i8, align 1, addrspace(5)\n%2 = addrspacecast ptr addrspace(5) %1 to ptr");
}

#[test]
fn canonical_form_is_spelled_as_llvm_has_it() {
    let mut module = read(
        "define <2 x i32> @f(ptr %p, i32 %a, <2 x i1> %m) {
          %q = getelementptr inbounds i32, ptr %p, i64 3
          call void @llvm.memset.p0.i32(ptr align 4 %q, i8 1, i32 %a, i1 true)
          %h = call i32 @llvm.smax.i32(i32 %a, i32 5)
          %x = cmpxchg ptr %p, i32 %h, i32 0 monotonic monotonic, align 4
          %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> %m, <2 x i32> <i32 1, i32 2>)
          %w = insertelement <2 x i32> <i32 7, i32 8>, i32 %a, i32 1
          %s = shufflevector <2 x i32> %v, <2 x i32> %w, <2 x i32> <i32 3, i32 0>
          ret <2 x i32> %s
        }",
    );
    let (id, source) = body(&module, "f");
    let mut function = canonicalize(&module, source).unwrap();
    let (maximum, exchange) = (first_of(&function, "llvm.smax"), first_of(&function, "cmpxchg"));
    function[maximum].op = Op::Intrinsic(Intrinsic::UMulHigh);
    function[exchange].ty = Type::I32;
    let (insertion, number) = (first_of(&function, "insertelement"), function.params[1]);
    function.redefine(insertion, Inst::new(Op::BuildVector, Type::I32.vector(2)), &[number, number]);
    module.bodies[id] = Some(Box::new(function));
    module.retain_globals(|other| other == id);
    let text = print(&module);
    for line in [
        "%4 = getelementptr inbounds i8, ptr %0, i64 12",
        "call void @llvm.memset.p0.i32(ptr align 4 %4, i8 1, i32 %1, i1 true)",
        "%7 = mul i64 %5, %6\n  %8 = lshr i64 %7, 32\n  %9 = trunc i64 %8 to i32",
        "%11 = extractvalue { i32, i1 } %10, 0",
        "%12 = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %0, <2 x i1> %2, <2 x i32> <i32 1, i32 2>)",
        "%13 = insertelement <2 x i32> poison, i32 %1, i32 0\n  %14 = insertelement <2 x i32> %13, i32 %1, i32 1",
        "%15 = shufflevector <2 x i32> %12, <2 x i32> %14, <2 x i32> <i32 3, i32 0>",
        "declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)",
    ] {
        assert!(text.contains(line), "`{line}` is missing from:\n{text}");
    }
    read(&text);
}

#[test]
fn legal_form_shows_parts_and_narrow_accesses() {
    let module = read("declare i32 @f(ptr)");
    let mut function = Function::default();
    let (entry, _deleted, address) = (function.add_block(), function.add_block(), function.add_param(Type::PTR));
    let access = Access { narrow: Some(Narrow::S8), ..Access::plain(Align::natural(2)) };
    let load = function.create_tuple(Inst::new(Op::Load(access), Type::VOID), &[address], &[Type::I32; 2]);
    function.blocks[entry].push(load);
    let second = function.parts(load).next_back().unwrap();
    let exit = function.append(entry, Inst::new(Op::Return, Type::VOID), &[second]);
    assert_eq!(
        print_function(&module, module.find_global("f").unwrap(), &function),
        "define i32 @f(ptr %0) {\n  %2 = load { i32, i32 }, ptr %0, align 2, narrow s8\n  ret i32 %2.1\n}\n"
    );
    assert_eq!(print_instruction(&module, &function, exit), "ret i32 %2.1");
}

#[test]
fn locations_that_llvm_would_refuse_are_mended() {
    let module = read(
        r#"define void @f() !dbg !0 {
          call void @f()
          fence seq_cst, !dbg !2
          ret void
        }
        define void @shares_a_subprogram() !dbg !0 {
          unreachable, !dbg !3
        }
        !0 = distinct !DISubprogram(name: "f")
        !1 = distinct !DISubprogram(name: "elsewhere")
        !2 = !DILocation(line: 7, scope: !1)
        !3 = !DILocation(line: 8, scope: !0)"#,
    );
    assert_prints(
        &module,
        r#"call void @f(), !dbg !1
        fence seq_cst
        define void @shares_a_subprogram() {
        unreachable
        !1 = !DILocation(line: 0, column: 0, scope: !0)
        !3 = !{i32 2, !"Debug Info Version", i32 3}"#,
    );
}

#[test]
fn long_chains_need_no_stack() {
    use warpwave_ir::{ConstantKind, Flags, Metadata};
    const LENGTH: usize = 50_000;
    let mut module = Module::default();
    let one = module.add_constant(Type::I32, ConstantKind::Bits(1));
    let sum = (0..LENGTH).fold(one, |sum, _| {
        module.add_constant(
            Type::I32,
            ConstantKind::Expr { op: Op::Add, flags: Flags::empty(), operands: [sum, one].into() },
        )
    });
    let nodes = &mut module.metadata.nodes;
    let innermost = nodes.push(Metadata::Constant(sum));
    let outermost = (0..LENGTH)
        .fold(innermost, |inner, _| nodes.push(Metadata::Tuple { items: vec![Some(inner)], distinct: false }));
    module.metadata.named.push(("chain".to_owned(), vec![outermost]));
    let text = print(&module);
    assert_eq!((text.matches("add (").count(), text.lines().count()), (LENGTH, LENGTH + 2));
}
