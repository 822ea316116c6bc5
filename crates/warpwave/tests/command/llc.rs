//! The command under llc's name.

use std::process::Command;

use super::Folder;

/// Standard output, or standard error if the command fails.
fn run_as(folder: &Folder, name: &str, line: &str) -> Result<String, String> {
    let link = folder.0.join(name);
    if !link.exists() {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_warpwave"), &link).unwrap();
    }
    let done = Command::new(link).args(line.split(' ')).current_dir(&folder.0).output().unwrap();
    let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if done.status.success() { Ok(output) } else { Err(errors) }
}

#[test]
fn the_version_has_what_build_scripts_look_for() {
    let folder = Folder::new("llc-version");
    for name in ["llc", "llc-22", "llc-18.1"] {
        let version = run_as(&folder, name, "--version").unwrap();
        assert!(version.contains("\n  LLVM version 22.") && version.contains("warpwave"), "{version}");
        let (_, targets) = version.split_once("Registered Targets:\n").unwrap();
        assert!(targets.lines().filter_map(|line| line.split_whitespace().next()).eq(["amdgcn", "nvptx64"]));
    }
    assert!(run_as(&folder, "llcompile", "--version").unwrap().starts_with("warpwave 0"));
    assert!(run_as(&folder, "llc", "-march=nvptx64 -mattr=help").unwrap().contains("sm_90a"));
}

#[test]
fn the_lines_of_rusts_bitcode_linker_work() {
    let folder = Folder::new("llc-linker");
    folder.write("kernel.optimized.o", folder.read("saxpy.ll"));
    let cases = [
        ("--mcpu sm_80", ".version 7.0\n.target sm_80"),
        ("--mcpu sm_70 --mattr=+ptx32,+ptx65,+ptx70,+sm_20,+sm_37,+sm_70", ".version 7.0\n.target sm_70"),
        ("--mcpu sm_80 --mattr=", ".target sm_80"),
        ("--mcpu sm_30", ".target sm_50"),
        ("-O2", ".target sm_50"),
    ];
    for (flags, header) in cases {
        run_as(&folder, "llc", &format!("{flags} kernel.optimized.o -o kernel.ptx")).unwrap();
        assert!(folder.read("kernel.ptx").contains(header), "{flags}");
    }
}

#[test]
fn only_ptx_has_a_default_processor() {
    let folder = Folder::new("llc-default");
    folder.write("old.ll", "define void @f() \"target-cpu\"=\"sm_30\" { ret void }");
    folder.write("plain.ll", "define void @f() { ret void }");
    for line in ["old.ll -o -", "-march=nvptx64 plain.ll -o -"] {
        assert!(run_as(&folder, "llc", line).unwrap().contains(".target sm_50"), "{line}");
    }
    assert!(run_as(&folder, "llc", "-march=amdgcn plain.ll").unwrap_err().contains("no processor"));
    folder.fail("old.ll", 1, "sm_30");
}
