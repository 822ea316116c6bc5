//! `warpwave run` on the simulator.

use std::fs;

use crate::Folder;

/// A NumPy file of 32-bit elements, laid out as the command writes them.
pub fn npy(dtype: &str, shape: &str, words: &[u32]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let data = words.iter().flat_map(|word| word.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(format!("{header:117}\n").into_bytes()).chain(data).collect()
}

fn floats(values: [f32; 4]) -> Vec<u8> {
    npy("<f4", "2,2,", &values.map(f32::to_bits))
}

const KERNELS: &str = r#"
    @cell = addrspace(3) global i32 undef
    @format = constant [9 x i8] c"block %d\00"
    declare i32 @vprintf(ptr, ptr)

    define ptx_kernel void @spin() {
      br label %again
    again:
      br label %again
    }
    define ptx_kernel void @race() {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      store i32 %t, ptr addrspace(3) @cell
      ret void
    }
    define ptx_kernel void @speak() {
      %values = alloca i32
      %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
      store i32 %block, ptr %values
      call i32 @vprintf(ptr @format, ptr %values)
      ret void
    }"#;

fn folder(name: &str) -> Folder {
    let folder = Folder::new(name);
    folder.write("x.npy", floats([1.0, 2.0, 3.0, 4.0]));
    folder.write("kernels.ll", KERNELS);
    folder
}

const SAXPY: &str = "run saxpy.ll -mcpu=sm_90 --grid 2 --block 3";

#[test]
fn a_run_describes_and_saves_its_buffers() {
    let folder = folder("run-saves");
    folder.succeed("saxpy.ll -mcpu=sm_80 -o misnamed.ll");
    for file in ["saxpy.ll -mcpu=sm_90 -O0", "- -mcpu=sm_90", "misnamed.ll --kernel saxpy -j1"] {
        let summary = folder.succeed(&format!("run {file} --grid 2 --block 3,1 i32:3 f32:-0.5 x.npy x.npy --save a/b"));
        assert_eq!(summary, "argument 3: 3 of 4 f32 changed; from [0]: 0.5 1.0 1.5 4.0\n");
        let saved = ["a/b/arg2.npy", "a/b/arg3.npy"].map(|name| fs::read(folder.0.join(name)).unwrap());
        assert_eq!(saved, [floats([1.0, 2.0, 3.0, 4.0]), floats([0.5, 1.0, 1.5, 4.0])]);
        fs::remove_dir_all(folder.0.join("a")).unwrap();
    }
}

#[test]
fn statistics_add_up_and_do_not_depend_on_the_threads() {
    let folder = folder("run-statistics");
    let [one, two] =
        [1, 2].map(|threads| folder.succeed(&format!("{SAXPY} -j{threads} --stats u32:0 f32:0 null null")));
    let figures = |start: &str| -> u64 {
        let lines = one.lines().filter(|line| line.starts_with(start));
        lines.map(|line| line.split_once(": ").unwrap().1.parse::<u64>().unwrap()).sum()
    };
    assert_eq!(one, two);
    assert_eq!(figures("instructions:"), figures("  "));
    assert_eq!(figures("instructions:") * 3, figures("thread-instructions:"));
    assert!(figures("cycles:") > figures("instructions:"));
}

#[test]
fn printed_text_comes_in_the_order_of_the_blocks() {
    let printed = folder("run-prints").succeed("run kernels.ll -mcpu=sm_90 --kernel speak --grid 1,3 --block 1 -j3");
    assert_eq!(printed, "block 0block 1block 2\n");
}

#[test]
fn a_function_can_come_from_a_library_or_from_ptx() {
    let folder = folder("run-links");
    folder.write("library.ll", "define i32 @seven() { ret i32 7 }");
    folder.write(
        "main.ll",
        "declare i32 @seven()
         define ptx_kernel void @k(ptr %p) { %v = call i32 @seven() store i32 %v, ptr %p ret void }",
    );
    folder.write("out.npy", npy("<i4", "1,", &[0]));
    folder.succeed("-mcpu=sm_90 library.ll");
    folder.succeed("-mcpu=sm_90 main.ll");
    let line = |files: &str| format!("run {files} -mcpu=sm_90 --grid 1 --block 1 out.npy");
    for files in ["main.ll --link library.ll", "main.ll --link library.s", "main.s --link library.s"] {
        assert_eq!(folder.succeed(&line(files)), "argument 0: 1 of 1 i32 changed; from [0]: 7\n");
    }
    folder.fail(&line("main.s --link library.ll"), 1, "cannot link library.ll");
    folder.fail(&line("main.s"), 1, "seven");
    folder.fail(&line("library.s"), 1, "no kernel");
}

#[test]
fn wrong_arguments_list_the_parameters() {
    let folder = folder("run-arguments");
    folder.write("bad.npy", "text");
    let cases = [
        ("i32:1", 2, "takes 4 arguments, not 1"),
        ("i64:1 f32:1 null null", 2, "argument 0 of saxpy has 8 bytes, not 4"),
        ("i32:1 x.npy null null", 2, "argument 1 of saxpy has 8 bytes, not 4"),
        ("u32:-1 f32:1 null null", 2, "out of its type's range"),
        ("1 f32:1 null null", 2, "TYPE:VALUE"),
        ("i32:1 f32:1 none.npy null", 1, "cannot read none.npy"),
        ("i32:1 f32:1 bad.npy null", 1, "not a NumPy file"),
    ];
    for (arguments, status, complaint) in cases {
        folder.fail(&format!("{SAXPY} {arguments}"), status, complaint);
        folder.fail(&format!("{SAXPY} {arguments}"), status, "\n  parameter 3: ");
    }
}

#[test]
fn wrong_runs_have_a_status_and_a_message() {
    let folder = folder("run-failures");
    folder.write("bad.ptx", "/* PTX */ // by its content\n.version 8.0\n.nonsense");
    folder.write("bad.hsaco", "\x7fELF");
    let cases = [
        ("", 2, "needs a file"),
        ("saxpy.ll --block 0", 2, "--block X[,Y,Z]"),
        ("saxpy.ll --grid 1,1,1,1", 2, "--grid X[,Y,Z]"),
        ("saxpy.ll --race", 2, "did you mean `--races`?"),
        ("saxpy.ll -o x", 2, "unknown flag"),
        ("saxpy.ll --time 3", 2, "needs --device"),
        ("saxpy.ll --device --stats", 2, "do not go with --device"),
        ("kernels.ll", 2, "\n  spin\n  race\n  speak"),
        ("kernels.ll --kernel spam", 2, "no kernel `spam`"),
        ("kernels.ll --kernel race --block 2000", 1, "threads"),
        ("missing.ptx", 1, "cannot read missing.ptx"),
        ("bad.ll", 1, "bad.ll:1:1"),
        ("bad.ptx", 1, "bad.ptx:3"),
        ("bad.hsaco", 1, "error: "),
        ("kernels.ll --kernel race --save bad.ll", 1, "cannot create bad.ll"),
    ];
    for (words, status, complaint) in cases {
        folder.fail(format!("run -mcpu=sm_90 --grid 1 --block 1 {words}").trim_end(), status, complaint);
    }
    folder.fail("run saxpy.ll --grid 1", 2, "needs --grid and --block");
    assert!(folder.succeed("run --help").contains("--max-steps N"));
}

#[test]
fn a_fault_says_where_it_happened_and_saves_nothing() {
    let folder = folder("run-faults");
    let line = format!("{SAXPY} --save out i32:5 f32:1 x.npy x.npy");
    for part in ["offset 16 is outside argument 2", "kernel saxpy, block [1, 0, 0], thread [1, 0, 0]", "ld.global"] {
        folder.fail(&line, 3, part);
    }
    assert!(!folder.0.join("out").exists());
    let kernels = "run kernels.ll -mcpu=sm_90 --grid 1 --block 2 --kernel";
    folder.fail(&format!("{kernels} spin --max-steps 1000"), 3, "1000");
    folder.succeed(&format!("{kernels} race"));
    folder.fail(&format!("{kernels} race --races"), 3, "a write by thread 0 and a write by thread 1");
}
