//! The reader and the loader of code objects, and the decoder of their instructions.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(program) = warpwave_sim_amd::Program::load(bytes, &mut warpwave_sim::Memory::default()) {
        program.kernel_names().into_iter().for_each(|name| _ = program.kernel(name));
    }
});
