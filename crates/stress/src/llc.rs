//! Links a kernel from one compiler with its callees from the other.

use std::path::{Path, PathBuf};
use std::process::Command;

use warpwave::FileType;

use crate::compare::{Kind, Result, compile};
use crate::setup::Setup;

pub struct Peers {
    pub llc: PathBuf,
    pub lld: PathBuf,
}

/// A program's text as two modules: the callees, and the kernel with their declarations.
fn halves(text: &str, setup: &Setup) -> [String; 2] {
    // llc's callers put `inreg` arguments over the stack's descriptor, where there is one.
    let has_descriptor =
        setup.cpu.starts_with("gfx90") || setup.cpu.starts_with("gfx10") || setup.cpu == "gfx9-generic";
    let text = if has_descriptor { &text.replace(" inreg ", " ") } else { text };
    let (callees, kernel) = text.split_at(text.find("define KERNEL").unwrap_or(0));
    let declare = |line: &str| Some(format!("declare {}\n", line.strip_prefix("define ")?.strip_suffix(" {")?));
    // No linker raises a kernel's count of registers to that of its callees, so it claims all that they may use.
    let claim = match setup.cpu {
        "gfx908" | "gfx90a" | "gfx942" | "gfx950" | "gfx9-4-generic" => "~{v255},~{a255},~{s95}",
        _ => "~{v255},~{s95}",
    };
    let start =
        if setup.is_amd() { format!("b0:\n  call void asm sideeffect \"\", \"{claim}\"()") } else { "b0:".to_owned() };
    [callees.to_owned(), callees.lines().filter_map(declare).collect::<String>() + &kernel.replace("b0:", &start)]
}

impl Peers {
    /// Compiles the halves whose entry of `ours` is set with warpwave, and the others with llc. Files go into `folder`.
    pub fn build(&self, text: &str, setup: &Setup, ours: [bool; 2], folder: &Path) -> Result<Vec<Vec<u8>>> {
        let file_type = if setup.is_amd() { FileType::Object } else { FileType::Assembly };
        let mut code = Vec::new();
        for (half, is_ours) in halves(text, setup).iter().zip(ours) {
            code.push(if is_ours { compile(half, setup, file_type) } else { self.compile(half, setup, folder) }?);
        }
        if !setup.is_amd() {
            return Ok(code);
        }
        let objects = [write(folder, "callees.o", &code[0])?, write(folder, "kernel.o", &code[1])?];
        Ok(vec![output_of(Command::new(&self.lld).arg("-shared").args(objects), folder)?])
    }

    fn compile(&self, text: &str, setup: &Setup, folder: &Path) -> Result<Vec<u8>> {
        let mut llc = Command::new(&self.llc);
        llc.arg(write(folder, "half.ll", setup.spell(text).as_bytes())?).arg(format!("-mcpu={}", setup.cpu));
        llc.args(setup.flags.iter().filter(|flag| !["-O0", "--optimize"].contains(flag)));
        output_of(llc.arg(if setup.is_amd() { "-filetype=obj" } else { "-mattr=+ptx88" }), folder)
    }
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder.join(name);
    std::fs::write(&path, bytes).map(|()| path).map_err(|error| Kind::Invalid.because(error))
}

fn output_of(command: &mut Command, folder: &Path) -> Result<Vec<u8>> {
    let path = folder.join("output");
    let cause = match command.arg("-o").arg(&path).output() {
        Ok(output) if output.status.success() => {
            return std::fs::read(path).map_err(|error| Kind::Invalid.because(error));
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(Kind::Invalid.because(format!("{}: {cause}", command.get_program().display())))
}
