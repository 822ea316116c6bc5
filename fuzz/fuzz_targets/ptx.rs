//! The simulator's parser and decoder of PTX.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(program) = warpwave_sim_ptx::Program::load(&[("fuzz.ptx", &text)], &mut warpwave_sim::Memory::default()) {
        program.kernel_names().into_iter().for_each(|name| _ = program.kernel(name));
    }
});
