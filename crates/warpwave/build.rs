//! Shortens the command's start, which is a good part of a small compilation's time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        // Its tables hold thousands of pointers, which the loader would adjust at every start.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder linked in, libc is the only library to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    }
}
