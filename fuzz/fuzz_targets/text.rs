//! The reader of LLVM text, with the upgrades and the verifier.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !warpwave_reader::is_bitcode(bytes) {
        _ = warpwave_reader::read(bytes, &Default::default()).and_then(|module| warpwave_verifier::verify(&module));
    }
});
