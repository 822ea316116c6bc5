//! What the text reader makes of valid modules.

use warpwave_ir::{CallConv, ConstantKind, DataLayout, Flags, Function, Module, Op};
use warpwave_reader::{ReadOptions, read};

fn module(text: &str) -> Module {
    read(text.as_bytes(), &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn body<'a>(module: &'a Module, name: &str) -> &'a Function {
    module.bodies[module.find_global(name).unwrap()].as_deref().unwrap()
}

fn initializer(typed_constant: &str) -> ConstantKind {
    let module = module(&format!("@g = global {typed_constant}"));
    module[module[module.find_global("g").unwrap()].variable().unwrap().initializer.unwrap()].kind.clone()
}

#[track_caller]
fn assert_same(written: &str, plain: &str) {
    assert_eq!(warpwave_printer::print(&module(written)), warpwave_printer::print(&module(plain)));
}

#[test]
fn scalar_literals_have_their_bits() {
    for (literal, bits) in [
        ("i1 true", 1),
        ("i8 -1", 0xFF),
        ("i33 -2", 0x1_FFFF_FFFE),
        ("i64 -9223372036854775808", 1 << 63),
        ("i32 u0x8000", 0x8000),
        ("i32 s0x8000", 0xFFFF_8000),
        ("i128 7", 7),
        ("float 1.5", 0x3FC0_0000),
        ("float -0.000000e+00", 0x8000_0000),
        ("float 1.000000e-01", 0x3DCC_CCCD),
        // Just above a tie between two floats, which rounding through a double would land on.
        ("float 1.00000005960464477539063", 0x3F80_0001),
        ("float 0x3FB99999A0000000", 0x3DCC_CCCD),
        ("float 0x36A0000000000000", 1),
        ("float 0x7FF0000020000000", 0x7F80_0001),
        ("float 0xFFF8000000000000", 0xFFC0_0000),
        ("float f0x3FB8AA3B", 0x3FB8_AA3B),
        ("float -inf", 0xFF80_0000),
        ("float +qnan", 0x7FC0_0000),
        ("float +nan(0x3F0000)", 0x7FFF_0000),
        ("float -snan(0x1)", 0xFF80_0001),
        ("float +0x1.8p+1", 0x4040_0000),
        ("double 0x1", 1),
        ("double 1.0e+308", 1e308f64.to_bits()),
        ("half 0xH3C00", 0x3C00),
        ("half 1.000000e-01", 0x2E66),
        ("half 0x7FF0000000000000", 0x7C00),
        ("bfloat 0xR3F80", 0x3F80),
        ("bfloat +nan(0x3F)", 0x7FFF),
        ("bfloat -2.0", 0xC000),
    ] {
        assert_eq!(initializer(literal), ConstantKind::Bits(bits), "{literal}");
    }
}

#[test]
fn wide_literals_have_their_limbs() {
    for (literal, limbs) in [
        ("i128 18446744073709551616", [0, 1]),
        ("i100 -2", [!1, (1 << 36) - 1]),
        ("fp128 0xL00000000000000013FFF000000000000", [1, 0x3FFF << 48]),
        ("fp128 f0x3FFF0000000000000000000000000001", [1, 0x3FFF << 48]),
        ("fp128 2.0", [0, 0x4000 << 48]),
    ] {
        assert_eq!(initializer(literal), ConstantKind::Wide(limbs.into()), "{literal}");
    }
}

#[test]
fn aggregates_take_their_most_compact_form() {
    assert_eq!(initializer("[2 x i16] [i16 1, i16 258]"), ConstantKind::Data([1, 0, 2, 1].into()));
    assert_eq!(initializer(r#"[4 x i8] c"a\\\FF\00""#), ConstantKind::Data([b'a', b'\\', 0xFF, 0].into()));
    assert_eq!(initializer("<2 x i32> <i32 5, i32 5>"), ConstantKind::Bits(5));
    assert_eq!(initializer("<8 x half> splat (half 1.0)"), ConstantKind::Bits(0x3C00));
    assert_eq!(initializer("<{ i8, ptr }> <{ i8 0, ptr null }>"), ConstantKind::Bits(0));
    assert_eq!(initializer("[2 x i8] [i8 undef, i8 undef]"), ConstantKind::Undef);
    assert!(matches!(initializer("<2 x i1> <i1 true, i1 false>"), ConstantKind::Aggregate(_)));
}

#[test]
fn expressions_that_llvm_has_removed_are_read() {
    let address = "i64 ptrtoint (ptr @g to i64)";
    let select = format!("i64 select (i1 icmp ult ({address}, i64 9), i64 udiv exact ({address}, i64 4), i64 0)");
    assert!(matches!(initializer(&select), ConstantKind::Expr { op: Op::Select, .. }));
    let member = initializer("i8 extractvalue ({ i8, i8 } { i8 1, i8 2 }, 1)");
    assert!(matches!(member, ConstantKind::Expr { op: Op::ExtractValue, operands, .. } if operands.len() == 2));
}

#[test]
fn typed_pointers_become_opaque() {
    assert_same(
        "%list = type { %pair*, void (%list)*, [2 x %list] addrspace(1)* }
         %pair = type { %list, <2 x i8*> }
         @keep = global i8* bitcast (void (%pair*, %list*)* @f to i8*)
         define void @f(%pair* sret %out, %list* dereferenceable(8) byval align 8 %in) { ret void }",
        "%list = type { ptr, ptr, ptr addrspace(1) }
         %pair = type { %list, <2 x ptr> }
         @keep = global ptr @f
         define void @f(ptr sret(%pair) %out, ptr byval(%list) align 8 dereferenceable(8) %in) { ret void }",
    );
}

#[test]
fn blocks_are_in_the_order_of_their_definitions() {
    let text = "define i32 @f(i32) {
                  br label %last
                2:
                  %sum = add nsw i32 %late, %0
                  ret i32 %sum
                last:
                  %late = freeze i32 %0
                  br label %2
                }";
    let module = module(text);
    let function = body(&module, "f");
    let blocks: Vec<_> = function.blocks.keys().collect();
    assert_eq!(function.successors(blocks[0]), [blocks[2]]);
    let sum = function.blocks[blocks[1]][0];
    assert_eq!(function.operands(sum), [function.blocks[blocks[2]][0], function.params[0]]);
    assert_eq!(function[sum].site.origin.position(), text.find("%sum"));
    assert_eq!(function[sum].flags, Flags::NSW);
}

#[test]
fn older_and_newer_attributes_mean_the_same() {
    assert_same(
        r#"declare void @f(i8* nocapture readonly) argmemonly #0
           declare void @g() denormal_fpenv(preservesign|ieee, float: dynamic) uwtable(sync)
           attributes #0 = { readonly alignstack=8 "a"="b" sspstrong }"#,
        r#"declare void @f(ptr readonly captures(none)) "a"="b" memory(argmem: read) alignstack(8)
           declare void @g() "denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="dynamic,dynamic""#,
    );
}

#[test]
fn calls_and_invokes_keep_their_conventions() {
    let module = module(
        "declare cc 300 void @g()
         define ptx_kernel void @f() personality ptr null {
           call cc300 void @g()
           invoke amdgpu_gfx void @g() to label %done unwind label %pad
         pad:
           %thrown = landingpad { ptr, i32 } cleanup catch ptr null
           resume { ptr, i32 } %thrown
         done:
           ret void
         }",
    );
    let function = body(&module, "f");
    let conventions = function.instructions().filter_map(|value| match function.op(value) {
        Op::Call(call) => Some(call.conv),
        _ => None,
    });
    assert_eq!(conventions.collect::<Vec<_>>(), [CallConv(300), CallConv::AMDGPU_GFX]);
    assert!(module[module.find_global("f").unwrap()].is_kernel());
}

#[test]
fn alignments_default_to_those_of_the_layout() {
    assert_same(
        r#"target triple = "nvptx64-nvidia-cuda"
           define void @f(ptr %p) {
             %slot = alloca { i8, i8 }
             %wide = load i128, ptr %p
             atomicrmw add ptr %p, i16 1 monotonic
             ret void
           }"#,
        r#"target triple = "nvptx64-nvidia-cuda"
           define void @f(ptr %p) {
             %slot = alloca { i8, i8 }, i32 1, align 8
             %wide = load i128, ptr %p, align 16
             %old = atomicrmw add ptr %p, i16 1 monotonic, align 2
             ret void
           }"#,
    );
}

#[test]
fn options_override_the_target() {
    let text = br#"target triple = "amdgpu9.42-amd-amdhsa""#;
    let own = read(text, &ReadOptions::default()).unwrap();
    assert_eq!((&*own.triple, own.types.data_layout().text()), ("amdgcn-amd-amdhsa", DataLayout::AMDGCN));
    let other = read(text, &ReadOptions { triple: Some("nvptx64"), data_layout: Some("e-p3:16:16") }).unwrap();
    assert_eq!((&*other.triple, other.types.data_layout().pointer_bits(3)), ("nvptx64", 16));
}

#[test]
fn what_has_no_bearing_on_the_code_is_dropped() {
    assert_same(
        "\u{FEFF}; a comment with a { and a \"\r\n\
         define i32 @\"\\66\"(i32 %\"x y\") { /* } */\r\n\
           #dbg_value(i32 %\"x y\", !1, !DIExpression(DW_OP_deref), !2)\r\n\
           call void @llvm.dbg.value(metadata i32 %\"x y\", metadata !1, metadata !DIExpression()) #7, !dbg !2\r\n\
           call void @llvm.assume(i1 true) [ \"align\"(ptr null, i64 8) ] ; }\r\n\
           ret i32 %\"x\\20y\"\r\n\
           uselistorder i32 %\"x y\", { 1, 0 }\r\n\
         }\r\n\
         declare void @llvm.dbg.value(metadata, metadata, metadata)\r\n\
         !1 = !DILocalVariable(name: \")\")\r\n\
         !2 = !DILocation(line: 1, scope: !1)\r\n\
         ^0 = module: (path: \"a.o\", hash: (0, 0, 0, 0, 0))",
        "define i32 @f(i32 %x) { call void @llvm.assume(i1 true) ret i32 %x }",
    );
}

#[test]
fn locations_lead_to_their_files() {
    let module = module(
        r#"define float @f(ptr %p) !dbg !2 {
             %x = load float, ptr %p, !invariant.load !{}, !dbg !5, !note !7
             ret float %x, !dbg !DILocation(line: 9, column: 1, scope: !3)
           }
           !0 = !DIFile(filename: "a.cu", directory: "/src")
           !1 = !DIFile(filename: "b.h", directory: "/include")
           !2 = distinct !DISubprogram(name: "f", scope: null, file: !0, line: 3, spFlags: DISPFlagA | DISPFlagB)
           !3 = distinct !DILexicalBlock(scope: !2, file: !0, line: 4, column: 2)
           !4 = !DILexicalBlockFile(scope: !3, file: !1, discriminator: 0)
           !5 = !DILocation(line: 20, column: 7, scope: !4, inlinedAt: !6)
           !6 = distinct !DILocation(line: 5, scope: !2)
           !7 = distinct !{!7, null, !"text", i32 3}"#,
    );
    let (function, source) = (body(&module, "f"), &module.source);
    let [load, ret] = function.blocks[Function::ENTRY][..] else { panic!("expected two instructions") };
    let inner = source.get(function[load].site.loc).unwrap();
    let outer = source.get(inner.inlined_at).unwrap();
    assert_eq!((inner.line, inner.column, &*source.scopes[inner.scope].file), (20, 7, "b.h"));
    assert_eq!((outer.line, &*source.scopes[outer.scope].directory), (5, "/src"));
    assert_eq!(source.scopes[inner.scope].parent, Some(outer.scope));
    assert_eq!(source.get(function[ret].site.loc).unwrap().scope, outer.scope);
    assert_eq!(function[load].flags, Flags::INVARIANT);
    let note = module.metadata.attachment(function[load].metadata, "note").unwrap();
    assert_eq!(module.metadata.items(note)[..2], [Some(note), None]);
}

#[test]
fn long_chains_of_metadata_need_no_stack() {
    const LEN: usize = 20_000;
    let mut text = format!("define void @f() {{ ret void, !dbg !{LEN}, !note !{} }}\n", 2 * LEN);
    text += "!0 = distinct !DISubprogram(name: \"f\")\n";
    for number in 1..=LEN {
        text += &format!("!{number} = !DILocation(line: {number}, scope: !0, inlinedAt: !{})\n", number - 1);
        text += &format!("!{} = !{{!{}}}\n", LEN + number, LEN + number - 1);
    }
    assert_eq!(module(&text).source.iter().count(), LEN);
}
