//! Probes for `llvm.nvvm.*`: each is a function that passes its parameters on, and returns the result.
//!
//! Every form is tried on the first processor that has it, with each value of each constant. One form of each row is
//! tried on the last processor too, or on each one if some in between lack it. The PTX version is the least that we
//! accept, so llc checks that as well.

use std::collections::{BTreeMap, HashSet};

use warpwave_ptx::{IntrinsicForm, Processor, intrinsic_rows};

use super::{Probe, Suite, call_in_function, ptx_code};
use crate::Result;

/// What stands for a constant that has many values, where it is in range.
const TYPICAL: u64 = 32;

/// Names that ptxas takes earlier than llc does, with the processor and the PTX version that llc waits for.
const LATE_IN_LLC: &[(&str, u32, u32)] = &[
    ("nvvm.vote.", 0, 60),
    ("nvvm.prefetch.", 90, 80),
    ("nvvm.prefetchu.", 90, 80),
    ("nvvm.f2f16.rn.satfinite", 80, 0),
    ("nvvm.f2f16.rz.satfinite", 80, 0),
    ("nvvm.mma.xor.popc.m8n8k128", 80, 0),
    ("nvvm.mbarrier.arrive.scope.cta.space.cta", 0, 80),
    ("nvvm.mbarrier.arrive.drop.scope.cta.space.cta", 0, 80),
];

/// A processor's name and a PTX version.
type Target = (&'static str, u32);

pub fn suites() -> Result<Vec<Suite>> {
    let mut targets = BTreeMap::<Target, Vec<Probe>>::new();
    for row in intrinsic_rows()? {
        let mut seen = HashSet::new();
        for form in row.iter().filter(|form| llc_has_it(form)) {
            let able = targets_of(form);
            let (&first, later) = able.split_first().ok_or_else(|| format!("no processor has {}", form.name))?;
            let least: Vec<_> = form.params.iter().map(|param| param.1.as_ref().map(|range| *range.start())).collect();
            let runs_to_the_end = Processor::ALL.iter().rev().nth(later.len()).is_some_and(|cpu| cpu.name() == first.0);
            let others = if runs_to_the_end { &later[later.len().saturating_sub(1)..] } else { later };
            for &target in [first].iter().chain(if seen.insert(able.clone()) { others } else { &[] }) {
                targets.entry(target).or_default().push(probe(form, &least));
            }
            // Some constants ask for more than their intrinsic does.
            let richest = if form.name.contains("tensormap") { "sm_103a" } else { "sm_100a" };
            let target = if able.iter().any(|target| target.0 == richest) { (richest, 88) } else { first };
            targets.entry(target).or_default().extend(variations(form, &least).map(|values| probe(form, &values)));
        }
    }
    let suite = |((cpu, version), probes)| Suite {
        label: format!("{cpu} ptx{version}"),
        flags: vec!["-mtriple=nvptx64-nvidia-cuda".to_owned(), format!("-mcpu={cpu}"), format!("-mattr=+ptx{version}")],
        llc_flags: &[],
        probes,
    };
    Ok(targets.into_iter().map(suite).collect())
}

/// llc wants a handle's variable by name, and cannot split a vector of eight lanes that `ldu` gives.
fn llc_has_it(form: &IntrinsicForm) -> bool {
    let is_wide_load = form.name.contains(".ldu.") && form.results[0].starts_with("<8 x");
    !is_wide_load && !form.name.contains(".texsurf.handle")
}

fn targets_of(form: &IntrinsicForm) -> Vec<Target> {
    let late = LATE_IN_LLC.iter().find(|entry| form.name.contains(entry.0));
    let (sm, version) = late.map_or((0, 0), |&(_, sm, version)| (sm, version));
    let processors = Processor::ALL.iter().filter(|cpu| cpu.sm() >= sm);
    processors.filter_map(|&cpu| Some((cpu.name(), form.ptx_version(cpu)?.max(version)))).collect()
}

/// Lists of constants that each differ from `least` in one place.
fn variations(form: &IntrinsicForm, least: &[Option<u64>]) -> impl Iterator<Item = Vec<Option<u64>>> {
    let ranges = form.params.iter().enumerate().filter_map(|(index, param)| Some((index, param.1.clone()?)));
    ranges.flat_map(move |(index, range)| {
        let values = if *range.end() < TYPICAL { range.start() + 1..=*range.end() } else { TYPICAL..=TYPICAL };
        values.filter(move |value| range.contains(value)).map(move |value| {
            let mut constants = least.to_vec();
            constants[index] = Some(value);
            constants
        })
    })
}

fn probe(form: &IntrinsicForm, constants: &[Option<u64>]) -> Probe {
    let (mut params, mut arguments) = (Vec::new(), Vec::new());
    for (index, ((ty, _), constant)) in form.params.iter().zip(constants).enumerate() {
        params.push(format!("{ty} %a{index}"));
        arguments.push(constant.map_or_else(|| params[index].clone(), |value| format!("{ty} {value}")));
    }
    let (label, function) = call_in_function(&form.name, &form.results, &params, &arguments);
    Probe { label, function, is_guess: false, compare: Box::new(ptx_code::difference) }
}
