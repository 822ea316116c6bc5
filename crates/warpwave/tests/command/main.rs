//! The command, as a shell sees it.

mod amd;
#[cfg(target_os = "linux")]
mod device;
mod disasm;
mod inputs;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod llc;
mod run;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// An empty folder but for `saxpy.ll`, which is also standard input, and `bad.ll`.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        fs::copy(Path::new(EXAMPLES).join("saxpy.ll"), path.join("saxpy.ll")).unwrap();
        fs::write(path.join("bad.ll"), "define").unwrap();
        Self(path)
    }

    /// The exit status, standard output and standard error.
    fn run(&self, line: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpwave"));
        command.args(line.split(' ')).current_dir(&self.0).stdin(fs::File::open(self.0.join("saxpy.ll")).unwrap());
        // A test may put a mock of the CUDA driver here.
        command.env("LD_LIBRARY_PATH", &self.0);
        let done = command.output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
    }

    fn succeed(&self, line: &str) -> String {
        let (status, output, errors) = self.run(line);
        assert_eq!((status, errors.as_str()), (0, ""), "{line}");
        output
    }

    fn fail(&self, line: &str, status: i32, complaint: &str) {
        let (found, _, errors) = self.run(line);
        assert!(found == status && errors.contains(complaint), "{line}: exit {found}: {errors}");
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }
}

#[test]
fn every_example_compiles() {
    let folder = Folder::new("examples");
    for path in fs::read_dir(EXAMPLES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let is_amd = path.to_string_lossy().ends_with(".gfx942.ll");
        let (cpu, kernel) = if is_amd { ("gfx942", ".amdhsa_kernel") } else { ("sm_90", ".visible .entry") };
        fs::copy(path, folder.0.join("example.ll")).unwrap();
        for level in ["-O0", "-O3"] {
            assert!(folder.succeed(&format!("example.ll -mcpu={cpu} {level} -o -")).contains(kernel));
        }
    }
}

#[test]
fn llc_spellings_agree() {
    let folder = Folder::new("spellings");
    let expected = folder.succeed("-mcpu=sm_90 saxpy.ll -o -");
    let lines = [
        "--mcpu sm_90",
        "- --mcpu=sm_90 -O=3 -j2 --filetype asm",
        "-O 1 -mcpu sm_90 -o=- -j 1 -march=nvptx64 -mtriple nvptx64-nvidia-cuda -mattr=+sm_90,+ptx78 -- saxpy.ll",
        "-mcpu=sm_90 -nvptx-sched4reg -relocation-model pic -nvptx-short-ptr=false -asm-verbose=0",
    ];
    lines.into_iter().for_each(|line| assert_eq!(folder.succeed(line), expected, "{line}"));
}

#[test]
fn the_default_output_is_named_as_llc_names_it() {
    let folder = Folder::new("names");
    fs::copy(folder.0.join("saxpy.ll"), folder.0.join("crate.o")).unwrap();
    folder.succeed("-mcpu=sm_90 saxpy.ll");
    folder.succeed("-mcpu=sm_90 crate.o");
    assert!(folder.read("saxpy.s").contains(".entry saxpy") && folder.read("crate.o.s").contains(".entry saxpy"));
    assert!(folder.succeed("-filetype=llvm saxpy.ll").contains("define ptx_kernel void @saxpy"));
    assert_eq!(folder.file_count(), 5);
}

#[test]
fn failures_have_a_status_and_a_message_and_leave_files_alone() {
    let folder = Folder::new("failures");
    fs::write(folder.0.join("old.ptx"), "old").unwrap();
    let cases = [
        ("-mpcu=sm_90", 2, "did you mean `-mcpu`?"),
        ("--lnk x", 2, "did you mean `--link`?"),
        ("-mcpu=sm90", 2, "did you mean `sm_90`?"),
        ("-mcpu=sm_90 -mattr=+pxt88", 2, "did you mean `ptx88`?"),
        ("-mcpu=sm_90 --print-after=inlin", 2, "did you mean `inline`?"),
        ("-mcpu=sm_90 -O4", 2, "-O 0|1|2|3"),
        ("-mcpu", 2, "needs a value"),
        ("saxpy.ll", 2, "no processor"),
        ("saxpy.ll bad.ll", 2, "two inputs"),
        ("-mcpu=sm_90 bad.ll", 1, "bad.ll:1:1: error: "),
        ("-mcpu=sm_90 missing.ll", 1, "cannot read missing.ll"),
        ("-mcpu=sm_90 -mtriple=nvptx-nvidia-cuda", 1, "32-bit"),
        ("-mcpu=sm_90 -mtriple=x86_64-linux-gnu", 1, "not that of a supported GPU"),
        ("-mcpu=gfx943", 2, "did you mean `gfx942`?"),
        ("-mcpu=sm_90 -filetype=obj", 1, "not supported"),
    ];
    for (line, status, complaint) in cases {
        for output in ["old.ptx", "new.ptx"] {
            folder.fail(&format!("-o {output} {line}"), status, complaint);
        }
    }
    assert_eq!((folder.read("old.ptx").as_str(), folder.file_count()), ("old", 3));
}

#[cfg(unix)]
#[test]
fn output_goes_through_links_and_into_devices() {
    let folder = Folder::new("links");
    std::os::unix::fs::symlink("target.ptx", folder.0.join("link.ptx")).unwrap();
    for cpu in ["sm_80", "sm_90"] {
        folder.succeed(&format!("-mcpu={cpu} -o link.ptx"));
        assert!(folder.0.join("link.ptx").is_symlink() && folder.read("target.ptx").contains(cpu));
    }
    assert_eq!(folder.succeed("-mcpu=sm_90 -o /dev/stdout"), folder.read("target.ptx"));
    assert_eq!(folder.succeed("-mcpu=sm_90 -o /dev/null"), "");
}

#[test]
fn the_command_describes_itself_and_its_work() {
    let folder = Folder::new("descriptions");
    assert!(folder.succeed("--help").contains("--link FILE"));
    assert_eq!(folder.succeed("--version"), format!("warpwave {}\n", env!("CARGO_PKG_VERSION")));
    assert!(folder.succeed("targets").lines().any(|line| line.starts_with("sm_90a ") && line.contains("wgmma")));
    assert!(folder.succeed("abi saxpy.ll -mcpu=sm_90").contains("saxpy"));
    assert!(folder.run("-mcpu=sm_90 --report").2.starts_with("16 IR instructions in"));
    assert!(folder.run("-mcpu=sm_90 --report=json").2.starts_with("{\"instructions\":16,"));
}

#[test]
fn completions_know_the_flags_and_their_values() {
    let folder = Folder::new("completions");
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.succeed(&format!("completions {shell}"));
        assert!(["gfx942", "asm obj hsaco llvm", "max-steps", "disasm"].iter().all(|word| script.contains(word)));
    }
}
