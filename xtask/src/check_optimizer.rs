//! Compares the instructions that kernels execute after `--optimize` with those after `opt -O3` and llc.
//!
//! A case is a folder with a `kernel.cpp` that is both CUDA and HIP, its buffers, and a `case.json` that says how to
//! launch it. Each is copied to the output folder with the IR that clang gives when its passes are off.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Result, USAGE, build_release, geometric_mean, root};

const CPUS: [&str; 3] = ["sm_90", "gfx942", "gfx1100"];
/// On the geometric mean, for each vendor.
const MOST_RATIO: f64 = 1.05;
const CLANG_FLAGS: &str = "-std=c++20 -w -O2 -Xclang -disable-llvm-passes --cuda-device-only -S -emit-llvm \
    -ffp-contract=off -Xclang -fbfloat16-excess-precision=none -Xclang -ffloat16-excess-precision=none";

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let mut folder = || -> Result<PathBuf> { Ok(std::path::absolute(arguments.next().ok_or(USAGE)?)?) };
    let (cases, out) = (folder()?, folder()?);
    let warpwave = arguments.next().map_or_else(|| build_release(&root()), |path| Ok(std::path::absolute(path)?))?;
    let mut folders: Vec<PathBuf> = fs::read_dir(&cases)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    folders.retain(|folder| folder.join("kernel.cpp").exists());
    folders.sort();
    let mut ratios = [Vec::new(), Vec::new()];
    for from in &folders {
        let name = from.file_name().unwrap_or_default();
        let case = Case::copy(from, out.join(name), &cases)?;
        for cpu in CPUS.into_iter().filter(|&cpu| case.spec["targets"].get(cpu).is_some()) {
            // A case that llc gets wrong has nothing to compare with.
            if case.spec["llc_wrong"].is_null() && case.spec["targets"][cpu]["llc_wrong"].is_null() {
                let ratio =
                    case.ratio(&warpwave, cpu).map_err(|error| format!("{}, {cpu}: {error}", name.display()))?;
                println!("{ratio:.3} {}.{cpu}", name.display());
                ratios[usize::from(cpu.starts_with("gfx"))].push(ratio);
            }
        }
    }
    let [ptx, amd] = ratios.clone().map(geometric_mean);
    println!(
        "executed instructions: {ptx:.3} on {} PTX cases, {amd:.3} on {} AMD ones",
        ratios[0].len(),
        ratios[1].len()
    );
    if ptx <= MOST_RATIO && amd <= MOST_RATIO {
        Ok(())
    } else {
        Err(format!("a mean is not within {MOST_RATIO}").into())
    }
}

struct Case {
    folder: PathBuf,
    spec: Value,
}

impl Case {
    fn copy(from: &Path, folder: PathBuf, headers: &Path) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "npy" || extension == "cpp") {
                fs::write(folder.join(entry.file_name()), fs::read(entry.path())?)?;
            }
        }
        let mut case = Self { folder, spec: serde_json::from_slice(&fs::read(from.join("case.json"))?)? };
        let targets = case.spec["targets"].take();
        case.spec["targets"] = json!({});
        for (cpu, target) in CPUS.into_iter().filter_map(|cpu| Some((cpu, targets.get(cpu)?))) {
            let language = match cpu.starts_with("gfx") {
                true => "-x hip -nogpuinc -nogpulib",
                false => "-x cuda -nocudainc -nocudalib --cuda-feature=+ptx78",
            };
            let flags = format!("{language} {CLANG_FLAGS} --offload-arch={cpu} kernel.cpp -o {cpu}.ll");
            case.call(Command::new("clang-22").arg("-I").arg(headers), &flags)?;
            case.spec["targets"][cpu] = target.clone();
            case.spec["targets"][cpu]["ir"] = format!("{cpu}.ll").into();
        }
        fs::write(case.folder.join("case.json"), case.spec.to_string())?;
        Ok(case)
    }

    /// Runs a program in the case's folder, and gives its output.
    fn call(&self, command: &mut Command, words: &str) -> Result<String> {
        let output = command.args(words.split_whitespace()).current_dir(&self.folder).output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).trim().into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    fn ratio(&self, warpwave: &Path, cpu: &str) -> Result<f64> {
        self.call(&mut Command::new("opt-22"), &format!("-O3 -mcpu={cpu} {cpu}.ll -o optimized.bc"))?;
        if cpu.starts_with("gfx") {
            self.call(&mut Command::new("llc-22"), &format!("-O3 -mcpu={cpu} -filetype=obj optimized.bc -o llc.o"))?;
            self.call(&mut Command::new("ld.lld-22"), "-shared llc.o -o llc.out")?;
        } else {
            self.call(&mut Command::new("llc-22"), &format!("-O3 -mcpu={cpu} optimized.bc -o llc.out"))?;
        }
        let ours = self.executed(warpwave, cpu, &format!("{cpu}.ll -mcpu={cpu} --optimize"))?;
        Ok(ours / self.executed(warpwave, cpu, "llc.out")?)
    }

    fn executed(&self, warpwave: &Path, cpu: &str, code: &str) -> Result<f64> {
        let field = |key: &str, between: &str| {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            match self.spec["targets"][cpu].get(key).unwrap_or(&self.spec[key]) {
                Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(between),
                Value::Null => "0".to_owned(),
                single => text(single),
            }
        };
        let launch = ["kernel", "grid", "block", "shared"].map(|key| format!("--{key} {}", field(key, ","))).join(" ");
        let stats =
            self.call(&mut Command::new(warpwave), &format!("run {code} {launch} --stats {}", field("args", " ")))?;
        Ok(stats.lines().find_map(|line| line.strip_prefix("instructions: ")).ok_or("there is no count")?.parse()?)
    }
}
