//! Times the simulators on a kernel that is all arithmetic, on one thread.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Result, process};

const KERNEL: &str = "examples/logistic.ll";
const THREADS: usize = 256;
const ROUNDS: usize = 50_000;
const AMD_PROCESSORS: [&str; 2] = ["gfx942", "gfx1100"];
const FOR_AMD: [(&str, &str); 3] = [
    ("nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa"),
    ("ptx_kernel", "amdgpu_kernel"),
    ("nvvm.read.ptx.sreg.tid", "amdgcn.workitem.id"),
];

/// `scratch` is a folder for the files that it makes.
pub fn run(warpwave: &Path, scratch: &Path) -> Result<()> {
    fs::create_dir_all(scratch)?;
    let [ir, input] = ["k.ll", "x.npy"].map(|name| scratch.join(name));
    fs::write(&input, input_file())?;
    let time = |cpu: &str, program: &Path| -> Result<()> {
        let mut command = Command::new(warpwave);
        command.arg("run").arg(program).args(["-mcpu", cpu, "-j1", "--grid=1", &format!("--block={THREADS}")]);
        command.args([OsStr::new(&format!("i32:{ROUNDS}")), OsStr::new("f32:3.75"), input.as_os_str()]);
        let seconds = process::best(&mut command)?.time.as_secs_f64();
        let statistics = String::from_utf8(command.arg("--stats").stdout(Stdio::piped()).output()?.stdout)?;
        let count = statistics.lines().find_map(|line| line.strip_prefix("thread-instructions: "));
        let count: f64 = count.ok_or("the statistics have no thread-instructions")?.parse()?;
        println!("simulator: {:.0} million thread-instructions a second for {cpu}", count / seconds / 1e6);
        Ok(())
    };
    let kernel = fs::read_to_string(crate::root().join(KERNEL))?;
    fs::write(&ir, &kernel)?;
    time("sm_90", &ir)?;
    fs::write(&ir, FOR_AMD.iter().fold(kernel, |text, (old, new)| text.replace(old, new)))?;
    AMD_PROCESSORS.iter().try_for_each(|cpu| time(cpu, &ir))
}

/// A NumPy file with a float between 0 and 1 for each thread.
fn input_file() -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({THREADS},)}}\n");
    let data: Vec<_> = (1..=THREADS).flat_map(|index| (index as f32 / (2 * THREADS) as f32).to_le_bytes()).collect();
    [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes(), &data].concat()
}
