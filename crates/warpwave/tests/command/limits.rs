//! Inputs that are deep, long or that ask for much: each compiles or is refused, on a small stack and in little memory.
//!
//! The stack has 256 KiB if `WARPWAVE` names an optimised build. An unoptimised one's frames are several times as large.

use std::process::Command;

use crate::Folder;

/// An empty `complaint` means that it compiles.
fn check_with(flags: &str, ir: &str, complaint: &str) {
    let folder = Folder::new(&std::thread::current().name().unwrap_or_default().replace(':', "_"));
    folder.write("big.ll", ir);
    let (program, stack) =
        std::env::var("WARPWAVE").map_or((env!("CARGO_BIN_EXE_warpwave").into(), 1024), |it| (it, 256));
    let script = format!("ulimit -s {stack}; ulimit -v 1500000; exec \"$0\" big.ll -j1 -o out {flags}");
    let done = Command::new("sh").args(["-c", &script, &program]).current_dir(&folder.0).output().unwrap();
    let errors = String::from_utf8_lossy(&done.stderr);
    let is_expected =
        errors.lines().next().unwrap_or_default().contains(complaint) && !errors.contains("internal error");
    assert!(
        is_expected && done.status.code() == Some((!complaint.is_empty()).into()),
        "{flags}: {}: {errors}",
        done.status
    );
}

/// `body` is that of a function with the parameter `%p`.
fn check(globals: &str, body: &str, complaint: &str) {
    let ir = format!("{globals}\ndefine void @f(ptr addrspace(1) %p) {{\n{body}\nret void\n}}");
    check_with("-mcpu=sm_90 --optimize", &ir, complaint);
    check_with("-mcpu=gfx942 -filetype=hsaco", &ir, complaint);
}

fn copy(ty: &str) -> String {
    format!("%v = load volatile {ty}, ptr addrspace(1) %p\nstore volatile {ty} %v, ptr addrspace(1) %p")
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inside + &close.repeat(depth)
}

/// A line for each number below `count`, in which `#` is that number and `^` the next.
fn lines(count: usize, pattern: &str) -> String {
    (0..count)
        .map(|index| pattern.replace('#', &index.to_string()).replace('^', &(index + 1).to_string()) + "\n")
        .collect()
}

#[test]
fn types_and_constants_nest_up_to_a_limit() {
    for (depth, complaint) in [(120, ""), (20_000, "deep")] {
        check("", &copy(&nest("[1 x ", "i32", "]", depth)), complaint);
        check(&format!("{}%t{depth} = type {{ i32 }}", lines(depth, "%t# = type { %t^ }")), &copy("%t0"), complaint);
        let address = nest("getelementptr (i8, ptr addrspace(1) ", "@g", ", i32 1)", depth);
        let store = format!("store ptr addrspace(1) {address}, ptr addrspace(1) %p");
        check(&format!("@g = addrspace(1) global ptr addrspace(1) {address}"), &store, complaint);
    }
}

#[test]
fn chains_of_any_length_take_no_stack() {
    const COUNT: usize = 3000;
    let last = format!("@a{COUNT} = addrspace(1) global i32 3");
    let load = "load volatile i32, ptr addrspace(1) @a0";
    check(&(lines(COUNT, "@a# = internal addrspace(1) global ptr addrspace(1) @a^") + &last), load, "");
    check(&format!("!named = !{{!0}}\n{}!{COUNT} = !{{}}", lines(COUNT, "!# = !{!^}")), "", "");
    let callers = lines(COUNT, "define internal void @f#() { call void @f^()\nret void }");
    check(&format!("{callers}define void @f{COUNT}() {{ ret void }}"), "call void @f0()", "");
    check("", &format!("br label %b0\n{}b{COUNT}:", lines(COUNT, "b#: br label %b^")), "");
    for (ty, step) in
        [("i32", "add i32 %v#, #"), ("float", "fneg float %v#"), ("ptr", "getelementptr i8, ptr %v#, i32 #")]
    {
        let steps = lines(COUNT, &format!("%v^ = {step}"));
        check(
            "",
            &format!("%v0 = load {ty}, ptr addrspace(1) %p\n{steps}store {ty} %v{COUNT}, ptr addrspace(1) %p"),
            "",
        );
    }
}

#[test]
fn widths_and_counts_have_limits() {
    check("", &copy("i65536"), "65535");
    check("", &copy("<4096 x i8>"), "4095");
    check("", &copy("[4294967296 x i32]"), "65536");
    check("", &copy("[4294967296 x [4294967296 x {}]]"), "");
    check("@g = addrspace(1) global [4294967296 x i32] zeroinitializer", "", "");
}

#[test]
fn a_short_module_cannot_ask_for_a_huge_output() {
    let mostly_zeros = "{ [70000000 x i32], i8 } { [70000000 x i32] zeroinitializer, i8 1 }";
    check(&format!("@g = addrspace(1) global {mostly_zeros}"), "", "268435456");
    let ir = lines(3, r#"define void @f#() { call void asm sideeffect ".fill 4000000, 4, 0", ""()  ret void }"#);
    check_with("-mcpu=gfx942 -filetype=obj", &ir, "times as long as its IR");
}

#[test]
fn a_huge_file_is_not_read() {
    let folder = Folder::new("huge");
    std::fs::File::create(folder.0.join("huge.ll")).unwrap().set_len(1 << 31).unwrap();
    folder.fail("huge.ll -mcpu=sm_90", 1, "more than 1073741824 bytes");
    std::fs::remove_file(folder.0.join("huge.ll")).unwrap();
}

#[test]
fn the_simulators_refuse_huge_variables() {
    let folder = Folder::new("huge-variable");
    for (cpu, kernel) in [("sm_90", "ptx_kernel"), ("gfx942", "amdgpu_kernel")] {
        let variable = "@g = addrspace(1) global [4294967296 x i8] zeroinitializer";
        folder.write("k.ll", format!("{variable}\ndefine {kernel} void @k() {{ ret void }}"));
        folder.fail(&format!("run k.ll -mcpu={cpu} --grid 1 --block 1"), 1, "may have 1 GiB");
    }
}
