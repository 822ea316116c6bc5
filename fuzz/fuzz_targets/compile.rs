//! The whole compiler. The length picks the processor, and whether to optimise.

#![no_main]

const TARGETS: [(&str, &str); 3] =
    [("sm_90", "nvptx64-nvidia-cuda"), ("gfx942", "amdgcn-amd-amdhsa"), ("gfx1100", "amdgcn-amd-amdhsa")];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (cpu, triple) = TARGETS[bytes.len() % TARGETS.len()];
    let options = warpwave::Options::new().cpu(cpu).triple(triple).optimize(bytes.len().is_multiple_of(2)).threads(1);
    _ = warpwave::compile(bytes, &options.file_type(warpwave::FileType::Loadable));
});
