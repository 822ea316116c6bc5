//! The library, as a program that embeds it sees it.

use warpwave::{ErrorKind, FileType, FpContract, Options, compile};

fn text(input: &str, options: &Options) -> String {
    String::from_utf8(compile(input.as_bytes(), options).unwrap().into_bytes()).unwrap()
}

fn sm_80() -> Options {
    Options::new().cpu("sm_80")
}

const MULTIPLY_ADD: &str = r#"define float @f(float %a, float %b) "target-cpu"="sm_86" {
  %product = fmul float %a, %b
  %sum = fadd float %product, %a
  ret float %sum
}"#;

const REFLECTING_LIBRARY: &str = r#"
@key = private constant [11 x i8] c"__CUDA_FTZ\00"
declare i32 @__nvvm_reflect(ptr)
declare float @llvm.nvvm.fmax.f(float, float)
declare float @llvm.nvvm.fmax.ftz.f(float, float)
define float @larger(float %a, float %b) alwaysinline {
  %ftz = call i32 @__nvvm_reflect(ptr @key)
  %exact = icmp eq i32 %ftz, 0
  br i1 %exact, label %keep, label %flush
keep:
  %kept = call float @llvm.nvvm.fmax.f(float %a, float %b)
  ret float %kept
flush:
  %flushed = call float @llvm.nvvm.fmax.ftz.f(float %a, float %b)
  ret float %flushed
}"#;

const CALLS_LARGER: &str = "declare float @larger(float, float)
define float @f(float %a, float %b) {
  %r = call float @larger(float %a, float %b)
  ret float %r
}
";

#[test]
fn the_processor_comes_from_the_options_or_the_module() {
    assert!(text(MULTIPLY_ADD, &sm_80().features("+ptx78,+ptx88")).contains(".version 8.8\n.target sm_80"));
    assert!(text(MULTIPLY_ADD, &Options::new()).contains(".version 7.1\n.target sm_86"));
    assert_eq!(compile(CALLS_LARGER.as_bytes(), &Options::new()).unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn every_listed_target_compiles() {
    for target in warpwave::targets() {
        let before = if target.name().starts_with("gfx") { "amdhsa--" } else { ".target " };
        assert!(text(MULTIPLY_ADD, &Options::new().cpu(target.name())).contains(&format!("{before}{}", target.name())));
    }
}

#[test]
fn contraction_is_the_callers_choice() {
    assert!(text(MULTIPLY_ADD, &sm_80()).contains("mul.rn.f32"));
    assert!(!text(MULTIPLY_ADD, &sm_80().fp_contract(FpContract::Fast)).contains("mul.rn.f32"));
}

#[test]
fn a_library_function_becomes_one_instruction() {
    let options = sm_80().link("maths.ll", REFLECTING_LIBRARY);
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 4, !\"nvvm-reflect-ftz\", i32 1}";
    let cases = [
        (text(CALLS_LARGER, &options), "max.f32"),
        (text(CALLS_LARGER, &options.clone().opt_level(0)), "max.f32"),
        (text(&format!("{CALLS_LARGER}{flag}"), &options), "max.ftz.f32"),
        (text(CALLS_LARGER, &options.reflect("__CUDA_FTZ", 1)), "max.ftz.f32"),
    ];
    for (ptx, instruction) in cases {
        assert!(ptx.contains(instruction) && ptx.matches("max.").count() == 1, "{ptx}");
        assert!(["larger", "reflect", "key", "bra"].iter().all(|leftover| !ptx.contains(leftover)), "{ptx}");
    }
}

#[test]
fn errors_in_text_show_the_line() {
    let cases = [
        ("define void @f() {\n  frobnicate\n}", 2),
        ("define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}", 2),
        ("declare void @llvm.nvvm.nothing()\ndefine void @f() {\n\tcall void @llvm.nvvm.nothing()\n  ret void\n}", 3),
    ];
    for (input, line) in cases {
        let error = compile(input.as_bytes(), &sm_80().input_name("k.ll")).unwrap_err();
        let (shown, (found, column)) =
            (input.lines().nth(line - 1).unwrap().replace('\t', " "), error.position().unwrap());
        assert_eq!((error.kind(), found), (ErrorKind::Input, line));
        assert_eq!(
            error.to_string(),
            format!("k.ll:{line}:{column}: error: {}\n{shown}\n{:>column$}", error.message(), "^")
        );
    }
}

#[test]
fn long_lines_are_clipped() {
    let input = format!("@table = global [999 x i8] [{}i8 oops, {}]", "i8 1, ".repeat(500), "i8 1, ".repeat(500));
    let message = compile(input.as_bytes(), &sm_80()).unwrap_err().to_string();
    let [_, shown, caret] = message.lines().collect::<Vec<_>>()[..] else { panic!("{message}") };
    assert!(shown.len() < 200 && shown[caret.len() - 1..].starts_with("oops"), "{message}");
}

#[test]
fn errors_in_a_library_name_it() {
    let error = |library| compile(CALLS_LARGER.as_bytes(), &sm_80().link("maths.ll", library)).unwrap_err().to_string();
    assert!(error("\nnonsense").starts_with("maths.ll:2:1: error: "));
    assert!(error("target triple = \"amdgcn-amd-amdhsa\"").starts_with("maths.ll: error: the library is for `amdgcn"));
}

#[test]
fn llvm_text_keeps_the_layout_of_any_target() {
    let input = "target datalayout = \"e-p:32:32-A5\"\ntarget triple = \"amdgcn-amd-amdhsa\"\n";
    let printed = text(input, &Options::new().file_type(FileType::Llvm));
    assert!(input.lines().all(|line| printed.contains(line)), "{printed}");
}

#[test]
fn stages_are_timed_and_printed_on_request() {
    let plain = compile(MULTIPLY_ADD.as_bytes(), &sm_80()).unwrap();
    let watched = compile(MULTIPLY_ADD.as_bytes(), &sm_80().measure(true).print_after("split")).unwrap();
    assert_eq!((plain.bytes(), plain.stages().len(), plain.trace()), (watched.bytes(), 0, ""));
    assert_eq!((watched.input_instructions(), watched.stages()[0].name), (3, "read"));
    assert!(watched.trace().starts_with("; After split\n") && watched.trace().contains("fmul"));
}

const REDUX: &[u8] = include_bytes!("inputs/redux.bc");

#[test]
fn errors_in_bitcode_show_the_instruction_and_its_source_line() {
    let message = compile(REDUX, &Options::new().cpu("sm_70").input_name("redux.bc")).unwrap_err().to_string();
    let [cause, instruction, source] = message.lines().collect::<Vec<_>>()[..] else { panic!("{message}") };
    assert!(cause.starts_with("redux.bc: error: ") && cause.contains("sm_80"), "{message}");
    assert!(
        instruction.starts_with("  in @total: ") && instruction.contains("@llvm.nvvm.redux.sync.add("),
        "{message}"
    );
    assert_eq!(source, "  from sum.cu:11:5");
}

#[test]
fn linked_and_inlined_code_keeps_its_source_lines() {
    let input = "declare i32 @twice(i32)\n@exported = global ptr @twice";
    let printed = text(input, &Options::new().file_type(FileType::Llvm).link("redux.bc", REDUX));
    let location = printed.lines().find(|line| line.contains("!DILocation(line: 11, column: 5")).expect(&printed);
    assert!(location.contains("inlinedAt") && printed.contains("!DILocation(line: 21, column: 9"), "{printed}");
}

#[test]
fn an_error_in_inlined_library_code_points_at_the_call() {
    let input = "declare i32 @twice(i32)\ndefine i32 @f() {\n  %r = call i32 @twice(i32 1)\n  ret i32 %r\n}";
    let error = compile(input.as_bytes(), &Options::new().cpu("sm_70").link("redux.bc", REDUX)).unwrap_err();
    assert_eq!(error.position().map(|(line, _)| line), Some(3));
}

#[test]
fn the_middle_end_prints_its_result_and_its_stages() {
    let ir = "define internal i32 @three() {
          ret i32 3
        }
        define i32 @f() {
          %slot = alloca i32
          %a = call i32 @three()
          store i32 %a, ptr %slot
          %b = load i32, ptr %slot
          %c = mul i32 %b, 14
          ret i32 %c
        }";
    let options = Options::new().cpu("sm_90").optimize(true).file_type(FileType::Llvm).print_after("promote");
    let output = compile(ir.as_bytes(), &options).unwrap();
    assert!(output.trace().starts_with("; After promote"));
    let text = String::from_utf8(output.into_bytes()).unwrap();
    assert!(text.contains("ret i32 42") && !text.contains("alloca") && !text.contains("define internal"), "{text}");
}

#[test]
fn the_optimized_module_has_no_trace_of_dropped_symbols_or_empty_features() {
    let ir = r#"@.str = private constant [2 x i8] c"a\00"
        define amdgpu_kernel void @k() { ret void }
        !names = !{!0}
        !0 = !{ptr @.str}"#;
    let options = Options::new().cpu("gfx1100").features("+cumode").optimize(true).file_type(FileType::Llvm);
    let text = String::from_utf8(compile(ir.as_bytes(), &options).unwrap().into_bytes()).unwrap();
    assert!(text.contains(r#""target-features"="+cumode""#) && !text.contains(".str"), "{text}");
}
