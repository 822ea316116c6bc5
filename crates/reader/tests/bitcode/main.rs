//! The bitcode reader, on modules assembled from the text beside them.

mod newer;

use warpwave_ir::{Loc, Module};
use warpwave_printer::print;
use warpwave_reader::{ReadOptions, read, read_library};

const CURRENT: &[u8] = include_bytes!("current.bc");
const TYPED: &[u8] = include_bytes!("typed.bc");
const DEBUG: &[u8] = include_bytes!("debug.bc");
const DEBUG_CALLS: &[u8] = include_bytes!("debug-calls.bc");

fn module(bytes: &[u8]) -> Module {
    read(bytes, &ReadOptions::default()).unwrap()
}

fn printed(bytes: &[u8]) -> String {
    print(&module(bytes))
}

fn error(bytes: &[u8]) -> String {
    read(bytes, &ReadOptions::default()).err().expect("the input is accepted").to_string()
}

#[test]
fn bitcode_reads_as_its_text_does() {
    assert_eq!(printed(CURRENT), printed(include_bytes!("current.ll")));
    assert_eq!(printed(DEBUG), printed(include_bytes!("debug.ll")));
}

#[test]
fn typed_pointers_supply_missing_types() {
    let text = printed(TYPED);
    for expected in [
        "call void @copies(ptr sret(%outer) %0, ptr byval(%inner) %1)",
        "(ptr elementtype(i32) %2, i32 3)",
        "%4 = atomicrmw add ptr addrspace(1) %0, i64 %8 seq_cst, align 8",
        "@bytes = global ptr @node",
        "memory(none, argmem: readwrite)",
    ] {
        assert!(text.contains(expected), "no `{expected}` in\n{text}");
    }
    let without_hint = |text: String| text.replace(" elementtype(i32)", "");
    assert_eq!(without_hint(text), without_hint(printed(include_bytes!("typed.ll"))));
}

#[test]
fn debug_information_becomes_locations() {
    fn describe(module: &Module, loc: Loc) -> String {
        let Some(location) = module.source.get(loc) else { return "-".to_owned() };
        let (scope, caller) = (&module.source.scopes[location.scope], describe(module, location.inlined_at));
        format!("{} {}:{}:{} {caller}", scope.name, scope.file, location.line, location.column)
    }
    for module in [DEBUG, DEBUG_CALLS].map(module) {
        let body = module.bodies[module.find_global("outer").unwrap()].as_ref().unwrap();
        let places: Vec<_> = body.instructions().map(|value| describe(&module, body[value].site.loc)).collect();
        let inlined = "inner part.h:3:9 outer main.c:13:7 -";
        assert_eq!(places, ["outer main.c:12:5 -", inlined, inlined, "-", "outer part.h:40:1 -"]);
        let load = body.instructions().next().unwrap();
        assert!(module.metadata.attachment(body[load].metadata, "range").is_some());
    }
}

#[test]
fn a_library_has_only_the_bodies_that_are_reached() {
    let module = read_library(CURRENT, &ReadOptions::default(), &["other_name"]).unwrap();
    let defined = module.globals.iter().filter(|(_, global)| global.function().is_some_and(|info| info.defined));
    let names: Vec<_> = defined.map(|(id, global)| (global.name.as_str(), module.bodies[id].is_some())).collect();
    assert_eq!(names, [("leaf", true), ("through_variable", true)]);
}

#[test]
fn a_wrapper_and_padding_change_nothing() {
    let header = [0x0B17_C0DE, 0, 20, CURRENT.len() as u32, 0].map(u32::to_le_bytes).concat();
    assert_eq!(printed(&[&header, CURRENT, &[0xFF; 16]].concat()), printed(CURRENT));
    assert_eq!(printed(&[CURRENT, &[0; 30]].concat()), printed(CURRENT));
    assert_eq!(error(&header), "the bitcode is damaged: it is shorter than its wrapper says");
}

#[test]
fn truncated_bitcode_is_refused() {
    let names_end = CURRENT.windows(4).rposition(|bytes| bytes == b"flow").unwrap();
    for len in 4..names_end {
        assert!(error(&CURRENT[..len]).starts_with("the bitcode is damaged"), "at {len} bytes");
    }
}

#[test]
fn damaged_bitcode_gives_an_error_or_a_module() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut messages = Vec::new();
    for (fixture, rounds) in [(CURRENT, 1000), (TYPED, 400), (DEBUG, 400), (newer::LLVM_24, 400)] {
        for _ in 0..rounds {
            let mut bytes = fixture.to_vec();
            bytes[random.usize(4..fixture.len())] ^= 1 << random.u8(..8);
            let result = read(&bytes, &ReadOptions::default()).and_then(|module| warpwave_verifier::verify(&module));
            messages.extend(result.err().map(|error| error.to_string()));
        }
    }
    for expected in ["in @arithmetic: the bitcode is damaged", "in bitcode from LLVM 22"] {
        assert!(messages.iter().any(|message| message.contains(expected)), "no message has `{expected}`");
    }
}
