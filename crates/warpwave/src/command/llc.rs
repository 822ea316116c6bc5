//! How the command presents itself when a link or a copy gives it llc's name.

use std::path::Path;

use crate::{VERSION, nvidia};

/// `llc`, `llc-22`, `llc22`, `llc-18.1` or `llc.exe`.
pub fn is_its_name(program: &Path) -> bool {
    let suffix = program.file_stem().and_then(|name| name.to_str()?.strip_prefix("llc"));
    suffix.is_some_and(|suffix| suffix.bytes().all(|byte| byte == b'-' || byte == b'.' || byte.is_ascii_digit()))
}

/// In llc's layout, since build scripts look for the first number, for `LLVM version` and for the name of a target.
pub fn version() -> String {
    format!(
        "\
warpwave, in place of llc:
  LLVM version 22.1.0
  warpwave {VERSION}
  Default target: {}

  Registered Targets:
    amdgcn  - AMD GCN GPUs
    nvptx64 - NVIDIA PTX 64-bit
",
        nvidia::TRIPLE
    )
}
