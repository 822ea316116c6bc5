//! Aliases, constructors and destructors, and what the versions of a code object put after a kernel's arguments.

use warpwave::FileType;
use warpwave_sim::{Argument, Grid, Launch, Memory};

use crate::{Setup, check_amd, check_on, words};

#[test]
fn calls_go_through_aliases_of_every_linkage() {
    let globals = "
        define internal i32 @scaled(i32 inreg %factor) noinline {
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %product = mul i32 %t, %factor
          ret i32 %product
        }
        @strong = alias i32 (i32), ptr @scaled
        @chained = internal alias i32 (i32), ptr @strong
        @weak = weak alias i32 (i32), ptr @chained
        @table = constant [2 x ptr] [ptr @chained, ptr @weak]";
    let body = "
          %a = call i32 @chained(i32 inreg 3)
          %b = call i32 @weak(i32 inreg 50)
          %odd = and i32 %t, 1
          %entry = getelementptr ptr, ptr @table, i32 %odd
          %callee = load volatile ptr, ptr %entry
          %c = call i32 %callee(i32 inreg 700)
          %ab = add i32 %a, %b
          %sum = add i32 %ab, %c
          ret i32 %sum";
    check_amd(globals, body, |t| 753 * t);
}

#[test]
fn an_alias_with_an_offset_is_a_part_of_its_variable() {
    for (space, initial) in [(1, "zeroinitializer"), (3, "poison")] {
        let pointer = format!("ptr addrspace({space})");
        let globals = format!(
            "@all = addrspace({space}) global [64 x i32] {initial}
             @tail = alias [60 x i32], getelementptr (i32, {pointer} @all, i32 4)
             @same = weak alias [60 x i32], {pointer} @tail
             define void @put(i32 %t) noinline {{
               %slot = getelementptr i32, {pointer} getelementptr (i32, {pointer} @same, i32 2), i32 %t
               store i32 %t, {pointer} %slot
               ret void
             }}"
        );
        let body = format!(
            "call void @put(i32 %t)
             call void @sync()
             %a = load i32, {pointer} getelementptr (i32, {pointer} @all, i32 15)
             %index = add i32 %t, 2
             %slot = getelementptr i32, {pointer} @tail, i32 %index
             %b = load i32, {pointer} %slot
             %sum = add i32 %a, %b
             ret i32 %sum"
        );
        check_amd(&globals, &body, |t| 9 + t);
    }
}

#[test]
fn constructors_run_by_priority_and_destructors_against_it() {
    let append = |digit| {
        format!(
            "define internal void @append{digit}() {{
               %old = load i32, ptr addrspace(1) @digits
               %shifted = mul i32 %old, 10
               %new = add i32 %shifted, {digit}
               store i32 %new, ptr addrspace(1) @digits
               ret void
             }}\n"
        )
    };
    let list = |name, entries: [(u32, &str); 3]| {
        let entries =
            entries.map(|(rank, name)| format!("{{ i32, ptr, ptr }} {{ i32 {rank}, ptr @{name}, ptr null }}"));
        format!(
            "@llvm.global_{name} = appending addrspace(1) global [3 x {{ i32, ptr, ptr }}] [{}]\n",
            entries.join(",")
        )
    };
    let module = (1..=6).map(append).collect::<String>()
        + &list("ctors", [(9, "append2"), (9, "third"), (1, "append1")])
        + &list("dtors", [(1, "append6"), (7, "append5"), (7, "append4")])
        + "@third = alias void (), ptr @append3
           @digits = addrspace(1) global i32 0
           define amdgpu_kernel void @read(ptr %out) {
             %digits = load i32, ptr addrspace(1) @digits
             store i32 %digits, ptr %out
             ret void
           }";
    let grid = Grid { blocks: [1; 3], threads: [1; 3], shared: 0 };
    let launch = Launch { grid, max_steps: 1000, races: false, timed: false, host_threads: 1, progress: &|_| () };
    for cpu in ["gfx942", "gfx1030"] {
        let mut memory = Memory::default();
        let object = Setup::new(cpu).compile(&[&module], FileType::Hsaco).remove(0);
        let program = warpwave_sim_amd::Program::load(&object, &mut memory).unwrap();
        let mut start = |name, arguments: &mut [Argument]| {
            warpwave_sim::launch(&mut program.kernel(name).unwrap(), &mut memory, &launch, arguments).result.unwrap();
        };
        for (kernel, expected) in [("amdgcn.device.init", 123), ("amdgcn.device.fini", 123_456)] {
            let mut out = [Argument::Buffer(vec![0; 4])];
            start(kernel, &mut []);
            start("read", &mut out);
            assert!(matches!(&out[0], Argument::Buffer(bytes) if words(bytes) == [expected]), "{cpu} {kernel}");
        }
    }
}

#[test]
fn version_4_has_its_own_hidden_arguments() {
    let ir = r#"
        declare void @outside()
        define amdgpu_kernel void @k(i8 %a) "amdgpu-no-default-queue" "amdgpu-implicitarg-num-bytes"="48" {
          call void @outside()
          ret void
        }"#;
    let setup = Setup::new("gfx1100").with(|options| options.code_object_version(4));
    let expected = "
  hidden_global_offset_z: at offset 24
  hidden_hostcall_buffer: at offset 32
  hidden_none: at offset 40
  hidden_completion_action: at offset 48
  dispatch.ptr";
    let description = warpwave::abi(ir.as_bytes(), &setup.options).unwrap();
    assert!(description.contains(expected), "{description}");
    assert!(!setup.assembly(&[ir])[0].contains("dynamic_stack"));
}

#[test]
fn version_4_sets_a_stack_aside_for_recursion() {
    let sum = "
        define i32 @sum(i32 %n) {
          %is_last = icmp eq i32 %n, 0
          br i1 %is_last, label %last, label %more
        more:
          %less = sub i32 %n, 1
          %rest = call i32 @sum(i32 %less)
          %all = add i32 %rest, %n
          ret i32 %all
        last:
          %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          %global_offset = load i32, ptr addrspace(4) %hidden
          ret i32 %global_offset
        }";
    let setups = ["gfx942", "gfx1030"].map(|cpu| Setup::new(cpu).with(|options| options.code_object_version(4)));
    check_on(&setups, &[sum], "%all = call i32 @sum(i32 %t) ret i32 %all", |t| (0..=t).sum());
}
