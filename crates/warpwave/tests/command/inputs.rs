//! Files as people really save them, files of the wrong kind, and outputs that cannot be written.

use crate::Folder;

const BITCODE: &[u8] = include_bytes!("../inputs/redux.bc");
const LIBRARY: &[u8] = include_bytes!("../inputs/seven.bc");

/// As `ar` writes it, without an index.
fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let member = |&(name, bytes): &(&str, &[u8])| {
        let header = format!("{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, bytes.len());
        [header.as_bytes(), bytes, &b"\n"[..bytes.len() % 2]].concat()
    };
    b"!<arch>\n".iter().copied().chain(members.iter().flat_map(member)).collect()
}

#[test]
fn line_ends_marks_and_scripts_change_nothing() {
    let folder = Folder::new("saved");
    let saved = |text: &str| [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()];
    let ptx = folder.succeed("saxpy.ll -mcpu=sm_90 -o -");
    for variant in saved(&folder.read("saxpy.ll")) {
        folder.write("ядро-核.ll", variant);
        assert_eq!(folder.succeed("ядро-核.ll -mcpu=sm_90 -o -"), ptx);
    }
    for variant in saved(&ptx) {
        folder.write("saved.ptx", variant);
        folder.fail("run saved.ptx --grid 1 --block 1", 2, "parameter 0");
    }
}

#[test]
fn bitcode_may_have_a_wrapper_and_padding() {
    let folder = Folder::new("wrapped");
    let compile = |bytes: &[u8]| {
        folder.write("k.bc", bytes);
        folder.succeed("k.bc -mcpu=sm_90 -o -")
    };
    let wrapper = [0x0B17_C0DE, 0, 20, BITCODE.len() as u32, 0].map(u32::to_le_bytes).concat();
    let clean = compile(BITCODE);
    for (before, after) in
        [(&wrapper[..], &[][..]), (&wrapper, &[0; 12]), (&[], &[0; 3]), (&[], &[0; 4096]), (&[], b"\r\n")]
    {
        assert_eq!(compile(&[before, BITCODE, after].concat()), clean);
    }
}

#[test]
fn a_library_may_be_an_archive() {
    let folder = Folder::new("archive");
    folder.write("k.ll", "declare i32 @seven()\ndefine i32 @f() { %n = call i32 @seven()\nret i32 %n }");
    let whole = archive(&[("notes.txt", b"odd"), ("redux.bc", BITCODE), ("seven.bc", LIBRARY)]);
    folder.write("lib.a", &whole);
    assert!(folder.succeed("k.ll -mcpu=sm_90 --link lib.a -o -").contains(", 7;"));
    folder.fail("lib.a -mcpu=sm_90", 1, "an archive, which only a library may be");
    let refused = [
        (archive(&[("a.o", b"\x7fELF")]), "lib.a: error: the archive holds no bitcode"),
        (archive(&[("seven.bc", &LIBRARY[..60])]), "lib.a(seven.bc): error: "),
        (whole[..whole.len() - 9].to_vec(), "the archive is damaged"),
    ];
    for (bytes, complaint) in refused {
        folder.write("lib.a", bytes);
        folder.fail("k.ll -mcpu=sm_90 --link lib.a", 1, complaint);
    }
}

#[test]
fn other_kinds_of_file_are_named() {
    let folder = Folder::new("kinds");
    let (ir, ptx) = (folder.read("saxpy.ll"), folder.succeed("saxpy.ll -mcpu=sm_90 -o -"));
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
    let files = [
        (utf16(&format!("\u{feff}{ir}"), u16::to_le_bytes), "UTF-16"),
        (utf16(&ir, u16::to_le_bytes), "UTF-16"),
        (utf16(&ir, u16::to_be_bytes), "UTF-16"),
        (ptx.into(), "PTX"),
        (b"/* A licence\n * of two lines. */\n// More.\n#include <math.h>\n".into(), "C, C++ or CUDA source"),
        (b"float twice(float x) { return 2 * x; }".into(), "C, C++ or CUDA source"),
        (b"import triton\n".into(), "Python"),
        (b"\x1f\x8b\x08\x00".into(), "compressed"),
        (b"target triple = \"x86_64-unknown-linux-gnu\"".into(), "x86_64"),
        (Vec::new(), "empty"),
    ];
    for (bytes, kind) in files {
        folder.write("wrong.ll", bytes);
        folder.fail("wrong.ll -mcpu=sm_90", 1, kind);
    }
}

/// A limit on the size of files fails a write half way, as a full disk does, and sends a signal in the middle of it.
#[cfg(target_os = "linux")]
#[test]
fn a_write_that_is_cut_short_leaves_nothing() {
    let folder = Folder::new("cut");
    folder.write("out.s", "old");
    for (signal, status) in [("trap '' XFSZ", Some(1)), (":", None)] {
        let script = format!("ulimit -c 0; ulimit -f 1; {signal}; exec \"$0\" saxpy.ll -mcpu=sm_90 -o out.s");
        let mut shell = std::process::Command::new("sh");
        let done = shell.args(["-c", &script, env!("CARGO_BIN_EXE_warpwave")]).current_dir(&folder.0).output().unwrap();
        assert_eq!((done.status.code(), folder.read("out.s").as_str(), folder.file_count()), (status, "old", 3));
    }
    folder.fail("saxpy.ll -mcpu=sm_90 -o /dev/full", 1, "No space left");
}
