//! Line tables, as the simulators read them when a kernel faults.

use warpwave::{Argument, ErrorKind, FileType, Launch};
use warpwave_code_object::{CodeObject, RelocationKind, SymbolKind};

use crate::setup::{Setup, configurations};

const MODULE: &str = include_str!("lines.ll");

/// For each store of the module but the last, its place and those of its callers.
const STORES: [&[&str]; 9] = [
    &["/src/main.cu:3:4"],
    &["/include/put.h:22:5", "/include/put.h:32:7", "/src/main.cu:4:6"],
    &["/include/put.h:22:5", "/include/put.h:32:7", "/src/main.cu:5"],
    &["/include/put.h:22:5", "/include/put.h:32:7", "/src/main.cu:41:2"],
    &[],
    &["/src/main.cu:8:6"],
    &["/src/main.cu:52:1", "/src/main.cu:51:3", "/src/main.cu:51:3", "/src/main.cu:9:6"],
    &["/src/main.cu:53:1", "/src/main.cu:51:3", "/src/main.cu:9:6"],
    &["/src/main.cu"],
];
const STORE_IN_ODD_FILE: usize = STORES.len();

fn compile(setup: &Setup, module: &str) -> Vec<u8> {
    setup.compile(&[module], FileType::Loadable).remove(0)
}

/// The source places in the message of the fault that this store has, or without one in that of the race.
fn blamed(code: &[u8], store: Option<usize>) -> Vec<String> {
    let indices = (0..=STORE_IN_ODD_FILE).map(|index| u32::from(Some(index) == store));
    let mut indices: Vec<_> = indices.flat_map(u32::to_le_bytes).collect();
    let launch = Launch::new([1; 3], [if store.is_some() { 1 } else { 128 }, 1, 1]).races(true);
    let error = warpwave::run(code, &launch, &mut [Argument::Buffer(&mut [0; 4]), Argument::Buffer(&mut indices)]);
    let error = error.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    let place = |line: &str| Some(line.strip_prefix("  from ").or(line.strip_prefix("  inlined at "))?.to_owned());
    error.to_string().lines().filter_map(place).collect()
}

fn without_locations(module: &str) -> String {
    let strip = |line: &str| match line.split_once(" !dbg ") {
        Some((header, _)) if line.ends_with('{') => format!("{header} {{\n"),
        Some((instruction, _)) => format!("{}\n", instruction.trim_end_matches(',')),
        None => format!("{line}\n"),
    };
    module.lines().map(strip).collect()
}

/// The lines of PTX's functions but for `.loc`, or the code and the data of a code object.
fn loaded(code: &[u8]) -> Vec<Vec<u8>> {
    if let Ok(object) = CodeObject::parse(code) {
        let sections = object.sections.iter().filter(|section| section.executable || section.name == ".rodata");
        return sections.map(|section| section.data.to_vec()).collect();
    }
    let lines = code.split(|&byte| byte == b'\n').take_while(|line| !line.starts_with(b".file"));
    lines.filter(|line| !line.is_empty() && !line.starts_with(b"\t.loc ")).map(Vec::from).collect()
}

#[test]
fn faults_and_races_name_their_line_and_its_callers() {
    for setup in configurations() {
        let code = compile(&setup, MODULE);
        for (store, expected) in STORES.into_iter().enumerate() {
            assert_eq!(blamed(&code, Some(store)), expected, "store {store}, {setup:?}");
        }
        let odd = if setup.is_amd { "/\"é\\ }/odd.h:70:2" } else { "/%22%C3%A9\\ }/odd.h:70:2" };
        assert_eq!(blamed(&code, Some(STORE_IN_ODD_FILE)), [odd], "{setup:?}");
        assert_eq!(blamed(&code, None), ["/src/main.cu:11:5"], "{setup:?}");
    }
}

#[test]
fn locations_change_no_instruction() {
    // Sums that one call brings may share a packed instruction, whatever their lines.
    let sums = "define internal <2 x float> @sums(<2 x float> %a, <2 x float> %b) alwaysinline !dbg !90 {
          %a.0 = extractelement <2 x float> %a, i32 0
          %a.1 = extractelement <2 x float> %a, i32 1
          %b.0 = extractelement <2 x float> %b, i32 0
          %b.1 = extractelement <2 x float> %b, i32 1
          %low = fadd float %a.0, %b.0, !dbg !DILocation(line: 81, scope: !90)
          %high = fadd float %a.1, %b.1, !dbg !DILocation(line: 82, scope: !90)
          %half = insertelement <2 x float> poison, float %low, i32 0
          %both = insertelement <2 x float> %half, float %high, i32 1
          ret <2 x float> %both
        }
        define void @add(ptr %to, ptr %from) !dbg !91 {
          %a = load <2 x float>, ptr %to
          %b = load <2 x float>, ptr %from
          %sums = call <2 x float> @sums(<2 x float> %a, <2 x float> %b), !dbg !DILocation(line: 86, scope: !91)
          store <2 x float> %sums, ptr %to
          ret void
        }
        !90 = distinct !DISubprogram(name: \"sums\", file: !3, line: 80, unit: !0)
        !91 = distinct !DISubprogram(name: \"add\", file: !3, line: 85, unit: !0)";
    let module = [MODULE, sums].concat();
    for setup in configurations().into_iter().chain([Setup::new("gfx942")]) {
        let [with, without] = [&module, &without_locations(&module)].map(|module| compile(&setup, module));
        assert!(with.len() > without.len() && loaded(&with) == loaded(&without), "{setup:?}");
    }
}

#[test]
fn a_module_that_asks_for_no_debug_information_gets_none() {
    for setup in ["sm_90", "gfx942"].map(Setup::new) {
        let code = compile(&setup, &MODULE.replace("FullDebug", "NoDebug"));
        assert!(code == compile(&setup, &without_locations(MODULE)), "{setup:?}");
        assert!(!code.windows(5).any(|bytes| bytes == b".file" || bytes == b"debug"));
    }
}

#[test]
fn ptx_names_inlined_functions_only_if_its_version_can() {
    let [old, new] = ["sm_80", "sm_90"].map(|cpu| Setup::new(cpu).assembly(&[MODULE]).remove(0));
    assert!(old.contains(".version 7.0\n.target sm_80\n") && !old.contains("inlined_at") && !old.contains(".section"));
    assert!(new.contains("\n.target sm_90\n"));
    let (_, rest) = new.split_once(" 22 5, function_name ").unwrap();
    let label = rest.split(',').next().unwrap();
    let name = b"_Z3putPii".map(|byte| format!("{byte},")).concat();
    assert!(new.contains(&format!("\n{label}:\n\t.b8 {name}0\n")), "{new}");
}

#[test]
fn a_relocatable_object_counts_from_its_sections() {
    let file = Setup::new("gfx1100").compile(&[MODULE], FileType::Object).remove(0);
    let object = CodeObject::parse(&file).unwrap();
    let mut sizes = Vec::new();
    for relocation in &object.relocations {
        if object.sections[relocation.section.unwrap()].name.starts_with(".debug") {
            assert_eq!(relocation.symbol.unwrap().kind, SymbolKind::Section);
            sizes.push(relocation.kind);
        }
    }
    assert!(sizes.contains(&RelocationKind::Abs32) && sizes.contains(&RelocationKind::Abs64));
}

#[test]
fn amd_assembly_has_directives() {
    let text = Setup::new("gfx942").assembly(&[MODULE]).remove(0);
    for expected in ["\t.file 1 \"/include/put.h\"\n", r#""/\042\303\251\134 }/odd.h""#, "\t.loc 1 22 5\n"] {
        assert!(text.contains(expected), "no {expected:?} in\n{text}");
    }
}

#[test]
fn lines_move_with_the_code_after_a_far_jump() {
    let padding = "%skips = icmp eq ptr %data, null
        br i1 %skips, label %rest, label %pad
      pad:
        call void asm sideeffect \".fill 40000, 4, 0xbf800000\", \"\"()
        br label %rest
      rest:
        %index.0 =";
    let code = compile(&Setup::new("gfx942"), &MODULE.replace("%index.0 =", padding));
    assert_eq!([blamed(&code, Some(0)), blamed(&code, Some(7))], [STORES[0], STORES[7]]);
}

#[test]
fn a_scope_may_lack_its_file_and_a_column_be_too_large() {
    let module = MODULE.replace("\"kernel\", file: !3,", "\"kernel\",").replace("3, column: 4", "3, column: 70000");
    for setup in ["sm_90", "gfx942"].map(Setup::new) {
        assert_eq!(blamed(&compile(&setup, &module), Some(0)), ["<unknown>:3"]);
    }
}

#[test]
fn the_deepest_inlining_keeps_its_inner_frames() {
    let call = |id| format!("!{} = !DILocation(line: {id}, scope: !14, inlinedAt: !{id})\n", id + 1);
    let calls: String = (22..1000).map(call).collect();
    let module = MODULE.replace("inlinedAt: !22)", "inlinedAt: !1000)") + &calls;
    for setup in ["sm_90", "gfx942"].map(Setup::new) {
        let code = compile(&setup, &module);
        let places = blamed(&code, Some(6));
        assert_eq!((places.len(), &*places[0], &*places[1]), (128, "/src/main.cu:52:1", "/src/main.cu:999"));
        assert_eq!(blamed(&code, Some(7)), STORES[7]);
    }
}

#[test]
fn damaged_line_tables_do_not_hide_a_fault() {
    let code = compile(&Setup::new("gfx942"), MODULE);
    let object = CodeObject::parse(&code).unwrap();
    let sections = object.sections.iter().filter(|section| section.name.starts_with(".debug"));
    let offsets = sections.flat_map(|section| section.data).map(|byte| code.element_offset(byte).unwrap());
    let lost = offsets.step_by(3).filter(|&offset| {
        let mut damaged = code.clone();
        damaged[offset] ^= 0xff;
        blamed(&damaged, Some(1)) != STORES[1]
    });
    assert!(lost.count() > 0);
}
