//! Links the command at a fixed address. Its tables hold thousands of pointers, which the loader would otherwise adjust
//! at every start, and that takes a good part of a small compilation's time.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
