//! Probes for `llvm.amdgcn.*`: each is a function that passes its parameters on, and returns the result.

use warpwave_amd_isa::Isa;
use warpwave_amd_select::{IntrinsicForm, IntrinsicParam, IntrinsicRow, intrinsic_rows};

use super::{Probe, Suite, amd_code, call_in_function};

/// The constants that a role is tried with, where 0 and 1 will not do. An entry for `name:role` comes first.
const CONSTANTS: &[(&str, [u32; 2])] = &[
    ("fcmp:", [1, 12]),
    ("abid", [0, 2]),
    ("blgp", [0, 3]),
    ("icmp:", [32, 36]),
    ("mov.dpp8:control", [0o1234_5670, 0o7654_3210]),
    ("control", [0x111, 0x1b]),
    ("rows", [0xf, 0x5]),
    ("banks", [0xf, 0x3]),
    ("counter", [1 << 24, 1 << 24 | 5]),
    ("release", [1, 1]),
    ("size", [4, 2]),
    ("offset", [0, 24]),
    ("byte", [0, 3]),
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

/// Where we differ on purpose, by the size of the wave and some text of the call.
const EXCEPTIONS: &[(u32, &str)] = &[
    // Libraries ask for the low half of a mask in code for waves of 32.
    (64, "i32 @llvm.amdgcn.ballot("),
    (64, "i32 @llvm.amdgcn.fcmp("),
    (64, "inverse.ballot(i32"),
    // It adds nothing, so we leave it out.
    (32, "mbcnt.hi"),
];
/// Those of later releases of LLVM.
const NEWER: &str = "asyncmark";

pub fn suites() -> impl Iterator<Item = Suite> {
    let rows = intrinsic_rows();
    let mut seen = Vec::new();
    let is_new = move |isa: &Isa| {
        let family = (isa.processor.features, isa.wave);
        !seen.contains(&family) && {
            seen.push(family);
            true
        }
    };
    Isa::all().filter(is_new).map(move |isa| {
        let (cpu, wave) = (isa.processor.name, format!("wavefrontsize{}", isa.wave.lanes()));
        Suite {
            label: format!("{cpu} {wave}"),
            flags: vec!["-mtriple=amdgcn-amd-amdhsa".to_owned(), format!("-mcpu={cpu}"), format!("-mattr=+{wave}")],
            llc_flags: &["-amdgpu-atomic-optimizer-strategy=None"],
            probes: rows.iter().flat_map(|row| probes(row, isa)).collect(),
        }
    })
}

fn probes(row: &IntrinsicRow, isa: Isa) -> Vec<Probe> {
    let forms: Vec<_> = row.forms.iter().filter(|form| form.processors.contains(&isa.processor)).collect();
    let has_constants = forms.iter().flat_map(|form| &form.params).any(|param| param.is_immediate);
    // The forms take turns with the two sets of constants.
    let count = if has_constants { forms.len().max(2) } else { forms.len() };
    let probe = |(index, form): (usize, &&IntrinsicForm)| {
        let ((call, function), opcode) = (function(&row.name, form, index + index / 2), form.opcode);
        let compare = Box::new(move |ours: &str, theirs: &str| amd_code::difference(isa, opcode, ours, theirs));
        Probe { label: call, function, is_guess: row.forms.len() > 1, compare }
    };
    let is_excepted = |call: &str| {
        call.contains(NEWER) || EXCEPTIONS.iter().any(|&(lanes, text)| lanes == isa.wave.lanes() && call.contains(text))
    };
    forms.iter().cycle().take(count).enumerate().map(probe).filter(|probe| !is_excepted(&probe.label)).collect()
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
