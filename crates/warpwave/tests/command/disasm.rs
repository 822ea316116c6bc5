//! `warpwave disasm`, on a small code object that is built here.

use warpwave_amd_isa::{Isa, WaveSize};
use warpwave_code_object::{Descriptor, Field, Value};

use crate::Folder;

const CODE: &str = "
    1:  v_cmp_eq_u32 vcc, 7, v0
        s_cbranch_vccz 1b
        s_add_u32 s0, s0, table@rel32@lo+4
        s_branch 100
        .p2align 6
        .long 0xffffffff
        s_setpc_b64 s[30:31]";
const NAMES: &str = "\0.text\0.rodata\0k\0k.kd\0two words\0table\0";

/// Little-endian numbers, each with its size.
fn pack(fields: &[(u64, usize)]) -> Vec<u8> {
    fields.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
}

fn name(text: &str) -> u64 {
    NAMES.find(&format!("\0{text}\0")).map_or(0, |start| start as u64 + 1)
}

fn note() -> Vec<u8> {
    let map = |entries: &[(&str, Value)]| Value::Map(entries.iter().map(|(k, v)| ((*k).into(), v.clone())).collect());
    let kernel = map(&[
        (".args", Value::Array(Vec::new())),
        (".kernarg_segment_size", 8.into()),
        (".language", "OpenCL \"C\"\n".into()),
        (".name", "true".into()),
        (".reqd_workgroup_size", Value::Array(vec![64.into(), 1.into(), 1.into()])),
        (".symbol", "k.kd".into()),
    ]);
    let mut document = Vec::new();
    rmpv::encode::write_value(&mut document, &map(&[("amdhsa.kernels", Value::Array(vec![kernel]))])).unwrap();
    [pack(&[(7, 4), (document.len() as u64, 4), (32, 4)]), b"AMDGPU\0\0".to_vec(), document].concat()
}

/// A kernel with waves of 64, and a function. The file is linked if the code has an address.
fn code_object(machine: u64, text: u64) -> Vec<u8> {
    let isa = Isa { wave: WaveSize::Wave64, ..Isa::named("gfx1100").unwrap() };
    let mut descriptor = Descriptor::default();
    descriptor.set(Field::GroupSegmentSize, 512);
    descriptor.set(Field::VgprGranules, 2);
    let symbol = |text, info, section, value| pack(&[(name(text), 4), (info, 2), (section, 2), (value, 8), (0, 8)]);
    let relocation = |offset, kind, symbol| pack(&[(offset, 8), (kind, 4), (symbol, 4), (4, 8)]);
    let symbols = [
        vec![0; 24],
        symbol("k", 0x12, 1, text),
        symbol("two words", 0x12, 1, text + 64),
        symbol("k.kd", 0x11, 2, 0),
        symbol("table", 0x10, 0, 0),
    ];
    // The name, then the type, flags, address, link and info, and the contents of each section after the first.
    let sections = [
        (".text", [1, 6, text, 0, 0], isa.assemble(CODE).unwrap().bytes),
        (".rodata", [1, 2, 0, 0, 0], descriptor.to_bytes().to_vec()),
        ("", [3, 0, 0, 0, 0], NAMES.into()),
        ("", [2, 0, 0, 3, 0], symbols.concat()),
        ("", [4, 0, 0, 4, 1], relocation(text + 12, 10, 4)),
        ("", [4, 0, 0, 4, if text == 0 { 2 } else { 0 }], relocation(16, 5, 1)),
        ("", [7, 0, 0, 0, 0], note()),
    ];
    let count = 1 + sections.len() as u64;
    let mut file = b"\x7fELF\x02\x01\x01\x40\x04\0\0\0\0\0\0\0".to_vec();
    file.extend(pack(&[(if text == 0 { 1 } else { 3 }, 2), (224, 2), (1, 4), (0, 8), (0, 8), (64, 8), (machine, 4)]));
    file.extend(pack(&[(64, 2), (0, 4), (64, 2), (count, 2), (3, 2)]));
    file.extend([0; 64]);
    let mut contents = Vec::new();
    for (section, [kind, flags, address, link, info], bytes) in sections {
        let (offset, size) = (64 + 64 * count + contents.len() as u64, bytes.len().next_multiple_of(4) as u64);
        file.extend(pack(&[(name(section), 4), (kind, 4), (flags, 8), (address, 8), (offset, 8), (size, 8)]));
        file.extend(pack(&[(link, 4), (info, 4), (4, 8), (0, 8)]));
        contents.extend(bytes);
        contents.resize(contents.len().next_multiple_of(8), 0);
    }
    [file, contents].concat()
}

fn assert_has(listing: &str, lines: &str) {
    let squeeze = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(squeeze(listing).contains(&squeeze(lines)), "{lines}\nis not in\n{listing}");
}

#[test]
fn a_relocatable_object_shows_code_descriptors_and_metadata() {
    let folder = Folder::new("disasm-relocatable");
    folder.write("k.o", code_object(0x41, 0));
    let listing = folder.succeed("disasm k.o");
    let code = r#"
        ; A relocatable code object for gfx1100
            .amdhsa_code_object_version 6
            .section .text
        k:
        .L1_0:
            v_cmp_eq_u32_e32 vcc, 7, v0     ; 000000: 7c940087
            s_cbranch_vccz .L1_0            ; 000004: bfa3fffe
            s_add_u32 s0, s0, lit(0x0)      ; 000008: 8000ff00 00000000 R_AMDGPU_REL32_LO table+4
            s_branch 100                    ; 000010: bfa00064
            .fill 11, 4, 0xbf800000         ; 000014: s_nop 0
        "two words":
            .long 0xffffffff                ; 000040: ffffffff
            s_setpc_b64 s[30:31]            ; 000044: be80481e
        ; Relocations of data
        ; .rodata+0x10: R_AMDGPU_REL64 k+4
            .amdhsa_kernel k
                .amdhsa_next_free_vgpr 12
                .amdhsa_next_free_sgpr 8
                .amdhsa_group_segment_fixed_size 512"#;
    assert_has(&listing, code);
    let metadata = r#"
---
amdhsa.kernels:
  - .args: []
    .kernarg_segment_size: 8
    .language: "OpenCL \"C\"\x0a"
    .name: !str "true"
    .reqd_workgroup_size:
      - 64
      - 1
      - 1
    .symbol: k.kd
...
"#;
    assert!(listing.contains(metadata), "{listing}");
}

#[test]
fn a_linked_object_shows_addresses() {
    let folder = Folder::new("disasm-linked");
    folder.write("k.hsaco", code_object(0x41, 0x1800));
    assert_eq!(folder.succeed("disasm k.hsaco -o k.s"), "");
    for lines in ["A linked code object", "s_cbranch_vccz .L1_1800 ; 001804:", "; 0x10: R_AMDGPU_REL64 k+4"] {
        assert_has(&folder.read("k.s"), lines);
    }
}

#[test]
fn anything_else_is_refused() {
    let folder = Folder::new("disasm-refused");
    folder.write("other.o", code_object(0x33, 0));
    folder.write("cut.o", &code_object(0x41, 0)[..600]);
    folder.fail("disasm saxpy.ll", 1, "saxpy.ll: the file is not an AMD code object");
    folder.fail("disasm other.o", 1, "its processor (ELF machine 0x33) is not one of gfx");
    folder.fail("disasm cut.o", 1, "cut.o: the code object is damaged");
    folder.fail("disasm absent.o", 1, "cannot read absent.o");
    folder.fail("disasm", 2, "needs a file");
    folder.fail("disasm cut.o other.o", 2, "takes one file");
}

#[test]
fn damage_gives_a_listing_or_an_error() {
    let (folder, mut random) = (Folder::new("disasm-damaged"), fastrand::Rng::with_seed(1));
    for round in 0..200 {
        let mut file = code_object([0x41, 0x4c][round % 2], 0x1800);
        for _ in 0..3 {
            let start = random.usize(64..file.len() - 8);
            file[start..][..random.usize(1..=8)].fill([0xff, random.u8(..)][random.usize(..2)]);
        }
        folder.write("k.o", file);
        let (status, _, errors) = folder.run("disasm k.o");
        assert!(status == 0 || status == 1 && errors.starts_with("warpwave: error: k.o: "), "{round}: {errors}");
    }
}
