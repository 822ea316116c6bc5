//! Aliases, constructors and destructors in PTX.

use warpwave_sim::{Argument, Grid, Launch, Memory};
use warpwave_sim_ptx::Program;

use crate::setup::{Setup, nvidia_configurations};
use crate::{check_nvidia, check_on, words};

#[test]
fn calls_and_addresses_go_through_aliases() {
    let globals = "
        @table = addrspace(1) global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
        @whole = alias [4 x i32], ptr addrspace(1) @table
        @third = weak alias i32, getelementptr (i32, ptr addrspace(1) @whole, i32 2)
        @generic = internal alias i32, addrspacecast (ptr addrspace(1) @third to ptr)
        @tile = internal addrspace(3) global [64 x i32] undef
        @row = internal alias i32, getelementptr (i32, ptr addrspace(3) @tile, i32 8)
        @pointers = global [2 x ptr] [ptr @again, ptr @generic]
        @triple = alias i32 ({ i32, i32 }), ptr @f
        @again = internal alias i32 ({ i32, i32 }), ptr @triple
        @feeble = weak alias i32 ({ i32, i32 }), ptr @f
        define internal i32 @f({ i32, i32 } %pair) noinline {
          %x = extractvalue { i32, i32 } %pair, 1
          %y = mul i32 %x, 3
          ret i32 %y
        }";
    let body = "
        %pair = insertvalue { i32, i32 } zeroinitializer, i32 %t, 1
        %a = call i32 @again({ i32, i32 } %pair)
        %b = call i32 @feeble({ i32, i32 } %pair)
        %callee = load volatile ptr, ptr @pointers
        %c = call i32 %callee({ i32, i32 } %pair)
        %address = load volatile ptr, ptr getelementptr (ptr, ptr @pointers, i32 1)
        %d = load i32, ptr %address
        %e = load i32, ptr addrspace(1) @third
        %mine = getelementptr i32, ptr addrspace(3) @row, i32 %t
        store volatile i32 %t, ptr addrspace(3) %mine
        %index = add i32 %t, 8
        %same = getelementptr i32, ptr addrspace(3) @tile, i32 %index
        %g = load volatile i32, ptr addrspace(3) %same
        %ab = add i32 %a, %b
        %cd = add i32 %c, %d
        %eg = add i32 %e, %g
        %abcd = add i32 %ab, %cd
        %sum = add i32 %abcd, %eg
        ret i32 %sum";
    check_nvidia(globals, body, |t| 10 * t + 60);
}

#[test]
fn another_module_calls_an_alias() {
    let library = "
        @strong = alias i32 (i32), ptr @f
        @feeble = weak alias i32 (i32), ptr @f
        define internal i32 @f(i32 %x) {
          %y = add i32 %x, 7
          ret i32 %y
        }";
    let body = "%a = call i32 @strong(i32 %t)\n%b = call i32 @feeble(i32 %a)\nret i32 %b";
    let modules = ["declare i32 @strong(i32)\ndeclare i32 @feeble(i32)", library];
    check_on(&nvidia_configurations(), &modules, body, |t| t + 14);
}

/// Runs the kernels in turn, and gives the digits that the functions of `module` have appended to `@log`.
fn log_after(module: &str, setup: &Setup, kernels: &[&str]) -> u32 {
    let append = |digit| {
        format!(
            "define internal void @append.{digit}() {{
              %old = load i32, ptr @log
              %shifted = mul i32 %old, 10
              %new = add i32 %shifted, {digit}
              store i32 %new, ptr @log
              ret void
            }}\n"
        )
    };
    let source = format!(
        "@log = internal global i32 0
        {module}
        {}
        define ptx_kernel void @read(ptr %out) {{
          %log = load i32, ptr @log
          store i32 %log, ptr %out
          ret void
        }}",
        (1..=4).map(append).collect::<String>()
    );
    let (texts, mut memory) = (setup.assembly(&[&source]), Memory::default());
    let program = Program::load(&[("PTX", &texts[0])], &mut memory).unwrap();
    let grid = Grid { blocks: [1; 3], threads: [1; 3], shared: 0 };
    let launch = Launch { grid, max_steps: 10_000, races: false, timed: false, host_threads: 1, progress: &|_| () };
    let mut run = |name, arguments: &mut [Argument]| {
        warpwave_sim::launch(&mut program.kernel(name).unwrap(), &mut memory, &launch, arguments).result.unwrap()
    };
    kernels.iter().for_each(|name| run(name, &mut []));
    let mut out = [Argument::Buffer(vec![0; 4])];
    run("read", &mut out);
    let [Argument::Buffer(bytes)] = &out else { unreachable!() };
    words(bytes)[0]
}

const LISTS: &str = "
    %entry = type { i32, ptr, ptr }
    @llvm.global_ctors = appending global [4 x %entry] [
      %entry { i32 65535, ptr @append.3, ptr null }, %entry { i32 101, ptr @append.1, ptr null },
      %entry { i32 101, ptr @append.2, ptr null }, %entry { i32 101, ptr @append.2, ptr null }]
    @llvm.global_dtors = appending global [2 x %entry] [
      %entry { i32 1, ptr @append.1, ptr null }, %entry { i32 2, ptr @append.4, ptr null }]";

#[test]
fn constructors_and_destructors_run_by_priority() {
    for setup in nvidia_configurations() {
        assert_eq!(log_after(LISTS, &setup, &["nvptx$device$init", "nvptx$device$fini"]), 122_341);
    }
}

#[test]
fn a_runtime_finds_the_constructors_and_sets_the_bounds() {
    let setup = Setup::new("sm_80");
    let module = format!(
        "{LISTS}
        @__init_array_start = addrspace(1) global ptr addrspace(1) @gathered
        @__init_array_end = addrspace(1) global ptr addrspace(1) getelementptr (ptr, ptr addrspace(1) @gathered, i32 2)
        @gathered = addrspace(1) global [2 x ptr] [ptr @append.4, ptr @append.3]"
    );
    assert_eq!(log_after(&module, &setup, &["nvptx$device$init"]), 43);

    let source = "
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @f, ptr null }]
        define void @f() { ret void }";
    let text = &setup.assembly(&[source])[0];
    let object = text.lines().find(|line| line.starts_with(".visible .const .align 8 .u64 __init_array_object_f_"));
    assert!(object.is_some_and(|line| line.ends_with("_101 = f;")), "{text}");
}
