//! Finds the modules in a folder, and how to compile each.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

pub struct Module {
    /// The path below the folder.
    pub name: String,
    pub path: PathBuf,
    pub cpu: String,
    pub flags: Vec<String>,
    pub needs_libdevice: bool,
}

impl Module {
    pub fn is_amd(&self) -> bool {
        self.cpu.starts_with("gfx")
    }

    /// Makes PTX or an object, with llc or with warpwave.
    pub fn command(&self, compiler: &Path, input: &Path, level: &str, output: &Path) -> Command {
        let mut command = Command::new(compiler);
        command.arg(input).args([level, "-mcpu", &self.cpu, "-o"]).arg(output).args(&self.flags);
        command.args(self.is_amd().then_some("-filetype=obj"));
        command
    }
}

pub fn find(root: &Path, default_cpu: &str) -> io::Result<Vec<Module>> {
    let (mut modules, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let manifest = fs::read_to_string(folder.join("manifest.tsv")).unwrap_or_default();
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let (path, file) = (entry.path(), entry.file_name().display().to_string());
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else if file.ends_with(".ll") || file.ends_with(".bc") {
                let cpu = cell(&manifest, &file, "cpu").or(cpu_in_name(&file)).unwrap_or(default_cpu).to_owned();
                let flags =
                    cell(&manifest, &file, "flags").unwrap_or_default().split_whitespace().map(str::to_owned).collect();
                let name = path.strip_prefix(root).unwrap_or(&path).display().to_string();
                let needs_libdevice = cell(&manifest, &file, "needs") == Some("libdevice");
                modules.push(Module { name, path, cpu, flags, needs_libdevice });
            }
        }
    }
    modules.sort_by(|first, second| first.name.cmp(&second.name));
    Ok(modules)
}

/// A dash stands for an empty cell.
fn cell<'a>(manifest: &'a str, file: &str, column: &str) -> Option<&'a str> {
    let mut rows = manifest.lines().map(|row| row.split('\t'));
    let headings = rows.next()?;
    let index = |name| headings.clone().position(|heading| heading == name);
    let (files, wanted) = (index("file")?, index(column)?);
    rows.find(|row| row.clone().nth(files) == Some(file))?.nth(wanted).filter(|&cell| cell != "-")
}

fn cpu_in_name(file: &str) -> Option<&str> {
    file.split('.').skip(1).find(|part| part.starts_with("sm_") || part.starts_with("gfx"))
}

#[cfg(test)]
mod tests {
    use super::{cell, cpu_in_name};

    #[test]
    fn processors_and_flags_are_found() {
        let manifest = "file\tcpu\tflags\na.ll\tsm_80\t-\nb.bc\tsm_90\t-O1 -j2\n";
        assert_eq!([cell(manifest, "a.ll", "cpu"), cell(manifest, "a.ll", "flags")], [Some("sm_80"), None]);
        assert_eq!([cell(manifest, "b.bc", "flags"), cell(manifest, "c.ll", "cpu")], [Some("-O1 -j2"), None]);
        assert_eq!([cpu_in_name("scan.sm_90a.bc"), cpu_in_name("sm_count.ll")], [Some("sm_90a"), None]);
    }
}
