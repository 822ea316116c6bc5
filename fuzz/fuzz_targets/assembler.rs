//! The assembler of AMD's inline assembly. The length picks the processor.

#![no_main]

use warpwave_amd_isa::{Isa, PROCESSORS};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let processor = &PROCESSORS[bytes.len() % PROCESSORS.len()];
    _ = Isa { processor, wave: processor.default_wave() }.assemble(&String::from_utf8_lossy(bytes));
});
