//! LLVM 23 and 24, and those that are still to come.

use super::{error, module, printed};

const TEXT: &str = include_str!("newer.ll");
const LLVM_23: &[u8] = include_bytes!("newer-23.bc");
pub const LLVM_24: &[u8] = include_bytes!("newer-24.bc");

fn assert_has(input: &[u8], parts: &[&str]) {
    warpwave_verifier::verify(&module(input)).unwrap();
    let text = printed(input);
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

fn with_bit_flipped(bytes: &[u8], bit: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}

#[test]
fn bitcode_reads_as_its_text_does() {
    assert_eq!(printed(LLVM_23), printed(TEXT.as_bytes()));
    assert_eq!(printed(LLVM_24), printed(TEXT.as_bytes()));
}

#[test]
fn attributes_keep_their_meaning() {
    let module = module(LLVM_24);
    let text = |function, key| module.function_attributes(module.find_global(function).unwrap()).function.text(key);
    let denormals = |function| ["denormal-fp-math", "denormal-fp-math-f32"].map(|key| text(function, key));
    assert_eq!(denormals("bytes"), [Some("preserve-sign,dynamic"), Some("positive-zero,ieee")]);
    assert_eq!(denormals("conversions"), [None, Some("preserve-sign,preserve-sign")]);
    assert_eq!(denormals("lanes"), [Some("preserve-sign,preserve-sign"), None]);
    assert_eq!(text("lanes", "uniform-work-group-size"), Some("true"));
    assert_eq!(text("lanes", "target-features"), Some("-xnack,+tgsplit"));
}

#[test]
fn the_triple_names_the_processor() {
    for (version, processor) in
        [("9.0a", "gfx90a"), ("11.00", "gfx1100"), ("10.3", "gfx10-3-generic"), ("12", "gfx12-generic")]
    {
        let text = TEXT.replace("amdgpu9.42", &format!("amdgpu{version}"));
        assert_has(text.as_bytes(), &["\"amdgcn-amd-amdhsa\"", &format!("\"target-cpu\"=\"{processor}\"")]);
    }
}

#[test]
fn bytes_become_integers() {
    let parts = [
        "global i128 18446744073709551617",
        "global i64 ptrtoint (ptr addrspace(1) @word to i64)",
        "inttoptr i64 %",
        "ptrtoint <2 x ptr> %1 to <2 x i64>",
        "store i16 7",
    ];
    assert_has(LLVM_23, &parts);
}

#[test]
fn elementwise_atomics_go_lane_by_lane() {
    let text = printed(LLVM_23);
    let atomics = text.lines().filter_map(|line| line.split_once("atomicrmw ")).map(|(_, rest)| rest);
    let unnumbered: Vec<_> = atomics
        .map(|rest| rest.split(' ').filter(|word| !word.starts_with('%')).collect::<Vec<_>>().join(" "))
        .collect();
    let expected = [
        "volatile add ptr i32 monotonic, align 8",
        "volatile add ptr i32 monotonic, align 4",
        "fadd ptr <2 x half> monotonic, align 4",
    ];
    assert_eq!(unnumbered, expected);
    let copy = b"define void @copy(ptr %p) {
        %v = load atomic elementwise <2 x i16>, ptr %p acquire, align 2
        store atomic elementwise <2 x i16> %v, ptr %p release, align 2
        ret void
    }";
    assert_has(copy, &["load atomic i16", "store atomic i16", "getelementptr inbounds i16, ptr %0, i32 1"]);
}

#[test]
fn atomics_that_llvm_22_cannot_express_are_refused_by_name() {
    assert!(
        error(TEXT.replace("elementwise fadd", "fmaximumnum").as_bytes()).contains("`fmaximumnum` is not supported")
    );
}

#[test]
fn a_later_llvm_is_refused_by_its_version() {
    // The lowest bit of the `4` in the producer's name.
    const VERSION_BIT: usize = 164;
    assert_eq!(
        error(&with_bit_flipped(LLVM_24, VERSION_BIT)),
        "the bitcode is from LLVM 25.0.0git, and only that of LLVM 24 or older can be read; \
         give the module as text (from llvm-dis, or clang -S -emit-llvm)"
    );
}

#[test]
fn an_unknown_attribute_is_refused() {
    let read = |bit| warpwave_reader::read(&with_bit_flipped(LLVM_24, bit), &Default::default()).err();
    let expected = "unknown attribute 111 in bitcode from LLVM 24.0.0git; give the module as text";
    assert!((32..4000).filter_map(read).any(|error| error.to_string().starts_with(expected)));
}
