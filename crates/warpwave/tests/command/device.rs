//! `warpwave run --device`, on a mock of the driver.

use std::process::Command;

use crate::Folder;
use crate::run::npy;

const MOCK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../cuda/mock/libcuda.rs");
const RUN: &str = "run --device --grid 1,1,20 --block 1,1,300";

#[test]
fn a_launch_goes_through_the_driver() {
    let folder = Folder::new("device");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", MOCK, "-o"]).arg(folder.0.join("libcuda.so.1"));
    assert!(rustc.status().unwrap().success());
    folder.write("x.npy", npy("<u4", "1,", &[4000]));
    folder.write("good.ptx", ".version 8.0");
    folder.write("bad.ptx", ".bad");

    let summary = |value: u32| format!("argument 0: 1 of 1 u32 changed; from [0]: {value}\n");
    let run = |words: &str| folder.succeed(&format!("{RUN} {words} x.npy i32:5"));
    assert_eq!(run("saxpy.ll -mcpu=sm_90 --shared 100000"), summary(4325));
    assert_eq!(run("good.ptx --link good.ptx --kernel add"), summary(4327));
    let times = "median 4007.50 us (min 4006.00, max 4009.00, 4 launches, Mock)\n";
    assert_eq!(run("good.ptx --time 4"), summary(4325) + times);

    let failures = [
        ("bad.ptx", 1, "mock error 218\nline 1: bad PTX"),
        ("good.ptx --link bad.ptx", 1, "mock error 218\nline 1: bad PTX"),
        ("good.ptx --kernel sub", 2, "the program has:\n  add"),
        ("good.ptx x.npy i64:5", 2, "parameter 1: at offset 8 (4 bytes)"),
        ("good.ptx --shared 300000 x.npy i32:5", 1, "300000 bytes of shared memory"),
        ("good.ptx null i32:5", 3, "mock error 700\n  in kernel add"),
    ];
    for (words, status, complaint) in failures {
        folder.fail(&format!("{RUN} {words}"), status, complaint);
    }
}

#[test]
fn a_missing_driver_is_named() {
    let folder = Folder::new("no-device");
    // It hides the real driver, if this machine has one.
    folder.write("libcuda.so.1", "");
    folder.fail(&format!("{RUN} saxpy.ll -mcpu=sm_90"), 1, "there is no NVIDIA driver");
}
