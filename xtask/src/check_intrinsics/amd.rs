//! Probes for `llvm.amdgcn.*`: each is a function that passes its parameters on, and returns the result.

use warpwave_amd_isa::Isa;
use warpwave_amd_select::{IntrinsicForm, IntrinsicParam, IntrinsicRow, intrinsic_rows};

use super::{Probe, Suite, amd_code, call_in_function};

/// The constants that a role is tried with, where 0 and 1 will not do. An entry for `name:role` comes first.
const CONSTANTS: &[(&str, [u32; 2])] = &[
    ("fcmp:", [1, 12]),
    // For narrower elements, llc names more registers than an assembler takes.
    ("mfma.scale:cbsz", [1, 1]),
    ("mfma.scale:blgp", [0, 1]),
    ("mfma.scale:x", [1, 2]),
    ("bitop3:offset", [0xca, 0x96]),
    ("abid", [0, 2]),
    ("mfma.scale:blgp", [0, 1]),
    ("blgp", [0, 3]),
    ("icmp:", [32, 36]),
    ("mov.dpp8:control", [0o1234_5670, 0o7654_3210]),
    ("control", [0x111, 0x1b]),
    ("rows", [0xf, 0x5]),
    ("banks", [0xf, 0x3]),
    ("counter", [5, 1 << 24 | 5]),
    ("release", [1, 1]),
    ("size", [4, 2]),
    ("offset", [0, 24]),
    ("byte", [0, 3]),
    ("atomic:policy", [1, 0x12]),
    ("image.store:dmask", [0xf, 0xf]),
    ("policy", [1, 0x16]),
    ("gather4:dmask", [1, 4]),
    ("msaa.load:dmask", [1, 4]),
    ("dmask", [0xf, 0xd]),
    ("target", [0, 12]),
    ("enable", [0xf, 0x3]),
    ("attribute", [0, 33]),
    ("channel", [0, 3]),
    ("format", [1, 22]),
];

/// Where we differ on purpose, by some text of the suite's label and of the call.
const EXCEPTIONS: &[(&str, &str)] = &[
    // Libraries ask for the low half of a mask in code for waves of 32.
    ("size64", "i32 @llvm.amdgcn.ballot("),
    ("size64", "i32 @llvm.amdgcn.fcmp("),
    ("size64", "inverse.ballot(i32"),
    // Only Mesa passes it.
    ("", "implicit.buffer.ptr"),
    // It adds nothing, so we leave it out.
    ("size32", "mbcnt.hi"),
    // llc loses the bytes that the instruction keeps.
    ("", "cvt.scalef32.sr.pk.fp4"),
    // llc crashes.
    ("", "fdot2c.f32.bf16"),
    ("gfx1030 wavefrontsize64", "wave.shuffle"),
    // On RDNA we loop over the lanes of a wave of 64.
    ("generic wavefrontsize64", "wave.shuffle"),
    // llc prints `scc` for these, but their encoding has no such bit.
    ("gfx90a", "buffer.atomic.f"),
    // llc raises priorities there in functions and pixel shaders that export nothing, too.
    ("gfx11-generic", "s.setprio"),
    ("gfx115", "s.setprio"),
    // llc names more registers than an assembler takes.
    ("gfx9", "x half> @llvm.amdgcn.image.gather4"),
    // It needs a function without a result.
    ("", ".chain.arg"),
    // LLVM has no such overload, or cannot select it.
    ("", "i32 } @llvm.amdgcn.raw.ptr.buffer.load.format"),
    ("", "i32 } @llvm.amdgcn.image.getresinfo"),
    ("", "half>, i32 } @llvm.amdgcn.image.gather4"),
    // It has another name there, and we take both.
    ("gfx12", "image.atomic.fm"),
    ("gfx10", ".flt."),
    // It is of a later release of LLVM.
    ("", "asyncmark"),
];

/// Only a shader may call these, or their instruction names its stage.
const FOR_SHADERS: [&str; 6] = [".lds.param", ".lds.direct", ".ds.ordered.swap", ".kill", ".wqm.demote", ".init.exec"];
const SHADER: &str = "define amdgpu_ps";

/// These have so many rows that the processors of a generation share them out.
const SHARED_OUT: [&str; 4] = [".image.", "buffer.load", "buffer.store", "buffer.atomic"];

/// One processor for each set of features, and the other size of wave for the first of each generation.
fn families() -> Vec<Isa> {
    let mut families = Vec::<Isa>::new();
    for isa in Isa::all() {
        let is_default = isa.wave == isa.processor.default_wave();
        let is_alike = |seen: &Isa| {
            let is_kin = seen.processor.features == isa.processor.features || !is_default;
            (seen.generation(), seen.wave) == (isa.generation(), isa.wave) && is_kin
        };
        if !families.iter().any(is_alike) {
            families.push(isa);
        }
    }
    families
}

fn has_turn(families: &[Isa], isa: Isa, index: usize, row: &IntrinsicRow) -> bool {
    // The processors differ in their atomic operations on floats.
    if !SHARED_OUT.iter().any(|part| row.name.contains(part)) || row.name.contains("buffer.atomic.f") {
        return true;
    }
    let has_it =
        |other: &&Isa| other.generation() == isa.generation() && row.processors().any(|p| p == other.processor);
    let takers: Vec<_> = families.iter().filter(has_it).collect();
    !takers.is_empty() && *takers[index % takers.len()] == isa
}

pub fn suites() -> impl Iterator<Item = Suite> {
    let (rows, families) = (intrinsic_rows(), families());
    families.clone().into_iter().flat_map(move |isa| {
        let (cpu, wave) = (isa.processor.name, format!("wavefrontsize{}", isa.wave.lanes()));
        let label = format!("{cpu} {wave}");
        let own = rows.iter().enumerate().filter(|&(index, row)| has_turn(&families, isa, index, row));
        let mut probes: Vec<_> = own.flat_map(|(index, row)| probes(row, index, isa)).collect();
        probes.retain(|probe| !EXCEPTIONS.iter().any(|entry| label.contains(entry.0) && probe.label.contains(entry.1)));
        let (shaders, functions) = probes.into_iter().partition(|probe| probe.function.starts_with(SHADER));
        [("amdhsa", functions), ("amdpal", shaders)].map(|(system, probes)| Suite {
            label: label.clone(),
            flags: vec![format!("-mtriple=amdgcn-amd-{system}"), format!("-mcpu={cpu}"), format!("-mattr=+{wave}")],
            llc_flags: &["-amdgpu-atomic-optimizer-strategy=None"],
            probes,
        })
    })
}

fn probes(row: &IntrinsicRow, turn: usize, isa: Isa) -> Vec<Probe> {
    let forms: Vec<_> = row.forms.iter().filter(|form| form.processors.contains(&isa.processor)).collect();
    let has_constants = forms.iter().flat_map(|form| &form.params).any(|param| param.is_immediate);
    // The forms take turns with the two sets of constants.
    let (first, count) = match has_constants {
        _ if row.name.contains(".image.") => (turn % (2 * forms.len()).max(1), 1),
        true => (0, forms.len().max(2)),
        false => (0, forms.len()),
    };
    let probe = |(index, form): (usize, &&IntrinsicForm)| {
        let ((call, function), opcode) = (function(&row.name, form, index + index / 2), form.opcode);
        let is_shader = FOR_SHADERS.iter().any(|part| row.name.contains(part));
        let function = if is_shader { function.replacen("define", SHADER, 1) } else { function };
        let compare = Box::new(move |ours: &str, theirs: &str| amd_code::difference(isa, opcode, ours, theirs));
        Probe { label: call, function, is_guess: row.forms.len() > 1 || row.name.contains(".ds.ordered."), compare }
    };
    forms.iter().cycle().enumerate().skip(first).take(count).map(probe).collect()
}

/// The call, and the function around it.
fn function(name: &str, form: &IntrinsicForm, variant: usize) -> (String, String) {
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    for (index, param) in form.params.iter().enumerate() {
        let ty = format!("{:?}", param.ty);
        if param.role == "texfail" {
            arguments.push(format!("{ty} {}", form.results.len().saturating_sub(1)));
        } else if param.is_immediate {
            arguments.push(format!("{ty} {}", constant(name, param, (variant + index) % 2)));
        } else {
            params.push(format!("{ty} {}%a{index}", if param.is_scalar { "inreg " } else { "" }));
            arguments.push(format!("{ty} %a{index}"));
        }
    }
    // A descriptor that is a pointer goes with another name.
    let has_pointer = form.params.iter().any(|param| param.role == "resource" && param.ty.is_pointer());
    let name =
        if has_pointer { name.replace(".raw.", ".raw.ptr.").replace(".struct.", ".struct.ptr.") } else { name.into() };
    let results: Vec<_> = form.results.iter().map(|ty| format!("{ty:?}")).collect();
    call_in_function(&name, &results, &params, &arguments)
}

fn constant(name: &str, param: &IntrinsicParam, variant: usize) -> u32 {
    let applies = |key: &str| match key.split_once(':') {
        Some((part, role)) => role == param.role && name.contains(part),
        None => key == param.role,
    };
    let found = CONSTANTS.iter().find(|entry| applies(entry.0));
    found.map_or([0, 1], |entry| entry.1)[variant]
}
