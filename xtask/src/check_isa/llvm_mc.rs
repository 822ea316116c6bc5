//! Assembles and disassembles many instructions in one run of llvm-mc.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use warpwave_amd_isa::Isa;

use crate::Result;

/// Follows each instruction, so that the answers stay in step when one fails or gives several lines.
const MARKER: &str = "s_nop 0x5a5a";
const MARKER_BYTES: [u8; 4] = 0xbf80_5a5a_u32.to_le_bytes();

/// What llvm-mc makes of one instruction, or its complaint.
pub type Answer<T> = std::result::Result<T, String>;

pub struct LlvmMc<'a> {
    pub program: &'a str,
    pub isa: Isa,
}

impl LlvmMc<'_> {
    pub fn assemble(&self, instructions: &[String]) -> Result<Vec<Answer<Vec<u8>>>> {
        let bytes = |line: String| {
            let list = line.split_once("encoding: [").and_then(|(_, list)| list.strip_suffix(']'));
            let byte = |text: &str| u8::from_str_radix(text.strip_prefix("0x")?, 16).ok();
            list.and_then(|list| list.split(',').map(byte).collect()).ok_or_else(|| line.clone())
        };
        let answers = self.run("--show-encoding", instructions, MARKER)?;
        Ok(answers.into_iter().map(|answer| answer.and_then(bytes)).collect())
    }

    /// The first instruction in each run of bytes.
    pub fn disassemble(&self, instructions: &[Vec<u8>]) -> Result<Vec<Answer<String>>> {
        // Brackets keep an instruction from taking the bytes of the next line.
        let block = |bytes: &[u8]| format!("{bytes:?}").replace('[', "[ ").replace(']', " ]");
        let lines: Vec<_> = instructions.iter().map(|bytes| block(bytes)).collect();
        self.run("--disassemble", &lines, &block(&MARKER_BYTES))
    }

    fn run(&self, action: &str, lines: &[String], marker: &str) -> Result<Vec<Answer<String>>> {
        let input: String = lines.iter().flat_map(|line| [line, "\n", marker, "\n"]).collect();
        let mut child = Command::new(self.program)
            .args(["-triple=amdgcn-amd-amdhsa", action])
            .arg(format!("-mcpu={}", self.isa.processor.name))
            .arg(format!("-mattr=+wavefrontsize{}", self.isa.wave.lanes()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {}: {error}", self.program))?;
        // llvm-mc reads all of its input before it writes.
        child.stdin.take().ok_or("there is no pipe")?.write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        let (stdout, stderr) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        let printed: Vec<_> = stdout.lines().map(str::trim).filter(|line| !line.starts_with('.')).collect();
        let groups: Vec<_> = printed.split(|line| line.starts_with(MARKER)).collect();
        if groups.len() != lines.len() + 1 {
            let stopped_at = lines.get(groups.len() - 1).map_or("the end", String::as_str);
            return Err(format!("{} {action} stopped at {stopped_at} ({})", self.program, output.status).into());
        }
        let complaints: HashMap<_, _> = stderr.lines().filter_map(complaint).collect();
        let answer = |index: usize| match groups[index].first() {
            // Some image instructions have two spaces after the mnemonic.
            Some(line) => Ok(line.replacen("  v", " v", 1)),
            None => Err(complaints.get(&index).copied().unwrap_or("no output").to_owned()),
        };
        Ok((0..lines.len()).map(answer).collect())
    }
}

/// The index of the instruction that a line of standard error is about, and what it says.
fn complaint(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.strip_prefix("<stdin>:")?.split_once(':')?;
    Some((number.parse::<usize>().ok()? / 2, rest.split_once(' ')?.1))
}
