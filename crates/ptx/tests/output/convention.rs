use warpwave_ptx::describe_abi;

use crate::{assert_has, instructions, module, options, ptx};

fn sm_90(source: &str) -> String {
    ptx(source, &options("sm_90")).unwrap()
}

#[test]
fn each_type_has_its_declaration() {
    let cases = [
        ("i1", ".b32 NAME", ".u8 NAME"),
        ("i24", ".b32 NAME", ".u32 NAME"),
        ("double", ".b64 NAME", ".f64 NAME"),
        ("ptr addrspace(1) align 16", ".b64 NAME", ".u64 .ptr .global .align 16 NAME"),
        ("half", ".align 2 .b8 NAME[2]", ""),
        ("i128", ".align 16 .b8 NAME[16]", ""),
        ("<3 x float>", ".align 16 .b8 NAME[16]", ""),
        ("<4 x i1>", ".align 1 .b8 NAME[1]", ""),
        ("<64 x float>", ".align 128 .b8 NAME[256]", ""),
        ("{ i8, double } alignstack(32)", ".align 32 .b8 NAME[16]", ""),
        ("ptr byval({ i8, double }) align 2", ".align 8 .b8 NAME[16]", ""),
    ];
    for (ty, device, kernel) in cases {
        for (conv, declaration) in [("", device), ("ptx_kernel", if kernel.is_empty() { device } else { kernel })] {
            let text = sm_90(&format!("define {conv} void @f({ty} %a) {{\nret void\n}}"));
            assert_has(&text, &[&format!(".param {}\n", declaration.replace("NAME", "f_param_0"))]);
            assert!(!text.contains("ld.param"), "{text}");
        }
    }
}

#[test]
fn only_functions_whose_callers_are_known_have_raised_alignment() {
    let text = sm_90(
        "@table = global ptr @escapes
        define internal void @known({ i8, i8 } %a) { ret void }
        define internal void @escapes({ i8, i8 } %a) { ret void }
        define void @f() {
          call void @known({ i8, i8 } zeroinitializer)
          ret void
        }",
    );
    assert_has(
        &text,
        &[".align 16 .b8 known_param_0[2]", ".align 1 .b8 escapes_param_0[2]", ".align 16 .b8 %argument0"],
    );
}

#[test]
fn narrow_results_are_extended() {
    let returning =
        |ty: &str, how: &str| instructions(&sm_90(&format!("define {how} {ty} @f({ty} %a) {{\nret {ty} %a\n}}")));
    assert_eq!(returning("i8", "signext"), ["bfe.s32 r0, a0, 0, 8;"]);
    assert_eq!(returning("i16", "zeroext"), ["cvt.u32.u16 r0, a0;"]);
    assert_eq!(returning("i48", "signext"), ["bfe.s64 rd0, a0, 0, 48;"]);
}

#[test]
fn unaligned_fields_move_by_bytes() {
    let text = sm_90("define i16 @f(<{ i8, i16 }> %a) {\n%r = extractvalue <{ i8, i16 }> %a, 1\nret i16 %r\n}");
    assert_has(&text, &["[f_param_0+1];", ", 0, 8;", "[f_param_0+2];", ", 8, 8;"]);
    assert!(!text.contains("ld.param.b16"), "{text}");
}

#[test]
fn short_vectors_of_flags_have_a_byte_for_each_lane() {
    let text = sm_90("define <4 x i1> @f(<4 x i1> %a) {\nret <4 x i1> %a\n}");
    assert_has(&text, &["[f_param_0+3];", "st.param.b8 [func_retval0+3]"]);
}

#[test]
fn calls_that_do_not_know_their_callee_have_a_prototype() {
    let text = sm_90(
        "declare i32 @g(i32, ...)
        define void @f(ptr %p) {
          call i32 (i32, ...) @g(i32 1, double 2.0)
          call void @g(i64 1)
          call i8 %p({ i8, i8 } zeroinitializer), !callalign !0
          ret void
        }
        !0 = !{i32 65540}",
    );
    let expected = [
        ".param .b64 g_param_1",
        "call.uni (%result), g, (%argument0, %argument1);",
        ".callprototype _ ( .param .b64 _);",
        ".callprototype (.param .b32 _) _ ( .param .align 4 .b8 _[2]);",
    ];
    assert_has(&text, &expected);
}

#[test]
fn byval_parameters_are_copied_only_when_they_must_be() {
    let kernel = |attribute: &str, instruction: &str| {
        sm_90(&format!(
            "define ptx_kernel void @f(ptr byval([8 x i32]) {attribute} %table, i64 %i, ptr %out) {{
              %entry = getelementptr i32, ptr %table, i64 %i
              %x = load i32, ptr %entry
              store volatile i32 %x, ptr %out
              {instruction}
              ret void
            }}"
        ))
    };
    let escape = "store ptr %table, ptr %out";
    let uses = |text: String| [".local", "cvta.param"].map(|word| text.contains(word));
    assert_eq!(uses(kernel("", "")), [false, false]);
    assert_eq!(uses(kernel("", escape)), [true, false]);
    assert_eq!(uses(kernel("\"nvvm.grid_constant\"", escape)), [false, true]);
}

#[test]
fn kernels_have_their_launch_bounds() {
    let source = "define ptx_kernel void @f() \"nvvm.maxntid\"=\"64,2\" \"nvvm.cluster_dim\"=\"2,1,1\" { ret void }";
    assert_has(&sm_90(source), &[".entry f()\n.maxntid 64, 2\n.explicitcluster\n.reqnctapercluster 2, 1, 1\n{"]);
    assert_has(&ptx(source, &options("sm_80")).unwrap(), &[".maxntid 64, 2\n{"]);
}

#[test]
fn the_description_gives_places_and_offsets() {
    let source = "declare signext i8 @g({}, ...)\ndefine ptx_kernel void @k(i8 %a, double %b) { ret void }";
    let expected = "\
function g
  argument 0: {  } takes no space
  further arguments: ptr in .param .b64 g_param_1
  result: i8 in .param .b32 func_retval0, sign-extended
kernel k
  argument 0: i8 in .param .u8 k_param_0, at offset 0
  argument 1: double in .param .f64 k_param_1, at offset 8
";
    assert_eq!(describe_abi(&module(source).unwrap()).unwrap(), expected);
}
