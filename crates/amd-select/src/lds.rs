//! Gives the variables in LDS their addresses.
//!
//! A variable that a function names has one address in all the kernels that reach it, so it is a constant there too.
//! Those come first, the most widely shared lowest, and each kernel's own follow. The dynamic variables, which are
//! external and have no size, all start where a kernel's static memory ends.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{Align, ConstantKind, Error, Function, GlobalId, Module, Op, Result, bail};

use crate::{CallGraph, Unit, is_entry, space};

/// The widest access, and so the most alignment that is of use.
const USEFUL_ALIGN: u64 = 16;

#[derive(Clone, Copy, Default)]
struct Segment {
    bytes: u64,
    /// What the dynamic variables that the kernel reaches need, if there are any.
    dynamic: Option<Align>,
    shares_dynamic: bool,
}

#[derive(Default)]
pub(crate) struct LdsLayout {
    segments: SecondaryMap<GlobalId, Segment>,
    /// The addresses that hold in every kernel.
    common: SecondaryMap<GlobalId, Option<u64>>,
    /// By kernel and variable.
    own: FxHashMap<(GlobalId, GlobalId), u64>,
    /// Where dynamic memory starts for the kernels whose callees name it.
    common_dynamic: u64,
}

impl LdsLayout {
    pub fn new(module: &mut Module, graph: &CallGraph) -> Result<Self> {
        let variables: Vec<GlobalId> = module.globals.keys().filter(|&id| is_in_lds(module, id)).collect();
        variables.iter().for_each(|&id| raise_alignment(module, id));
        let (module, mut layout) = (&*module, Self::default());
        let kernels: Vec<GlobalId> = graph.bottom_up().iter().copied().filter(|&id| is_entry(&module[id])).collect();
        kernels.iter().for_each(|&kernel| layout.segments[kernel].bytes = reserved_bytes(module, kernel));
        if variables.is_empty() {
            return Ok(layout);
        }
        let mut named = SecondaryMap::<GlobalId, Vec<GlobalId>>::new();
        for (id, body) in module.bodies.iter().filter_map(|(id, body)| Some((id, body.as_deref()?))) {
            named[id] = named_variables(module, body);
            named[id].iter().try_for_each(|&variable| check_uninitialized(module, variable))?;
        }
        let mut is_common = SecondaryMap::<GlobalId, bool>::new();
        let callable = graph.bottom_up().iter().filter(|&&id| !is_entry(&module[id]));
        callable.flat_map(|&id| &named[id]).for_each(|&variable| is_common[variable] = true);
        variables.iter().for_each(|&id| is_common[id] |= absolute_address(module, id).is_some());
        let common = variables.into_iter().filter(|&id| is_common[id]).collect();
        layout.place_common(module, common, || find_users(module, graph, &kernels, &named));
        for &kernel in &kernels {
            layout.place_own(module, kernel, named[kernel].iter().copied().filter(|&id| !is_common[id]).collect());
        }
        layout.place_dynamic(&kernels);
        Ok(layout)
    }

    fn place_common(&mut self, module: &Module, mut variables: Vec<GlobalId>, users: impl FnOnce() -> Users) {
        if variables.is_empty() {
            return;
        }
        let users = users();
        variables
            .sort_by_key(|&id| (absolute_address(module, id).is_none(), Reverse(users[id].len()), rank(module, id)));
        for variable in variables {
            let (size, align) = shape(module, variable);
            let free = users[variable].iter().map(|&kernel| self.segments[kernel].bytes).max().unwrap_or(0);
            let address = absolute_address(module, variable)
                .or_else(|| (!is_dynamic(module, variable)).then(|| align.round_up(free)));
            self.common[variable] = address;
            for &kernel in &users[variable] {
                let segment = &mut self.segments[kernel];
                segment.bytes = segment.bytes.max(address.map_or(0, |address| address.saturating_add(size)));
                segment.dynamic = segment.dynamic.max(is_dynamic(module, variable).then_some(align));
                segment.shares_dynamic |= address.is_none();
            }
        }
    }

    fn place_own(&mut self, module: &Module, kernel: GlobalId, mut variables: Vec<GlobalId>) {
        variables.sort_by_key(|&id| rank(module, id));
        let segment = &mut self.segments[kernel];
        for variable in variables {
            let (size, align) = shape(module, variable);
            if is_dynamic(module, variable) {
                segment.dynamic = segment.dynamic.max(Some(align));
            } else {
                let address = align.round_up(segment.bytes);
                self.own.insert((kernel, variable), address);
                segment.bytes = address.saturating_add(size);
            }
        }
    }

    fn place_dynamic(&mut self, kernels: &[GlobalId]) {
        let sharing = || kernels.iter().map(|&kernel| self.segments[kernel]).filter(|segment| segment.shares_dynamic);
        let align = sharing().filter_map(|segment| segment.dynamic).max().unwrap_or_default();
        self.common_dynamic = align.round_up(sharing().map(|segment| segment.bytes).max().unwrap_or(0));
        for &kernel in kernels {
            let segment = &mut self.segments[kernel];
            let own = segment.dynamic.unwrap_or_default().round_up(segment.bytes);
            segment.bytes = if segment.shares_dynamic { self.common_dynamic } else { own };
        }
    }

    /// Fails for the first kernel that needs more than the limit.
    pub fn check(&self, module: &Module, limit: u32) -> Result<()> {
        match self.segments.iter().find(|(_, segment)| segment.bytes > limit.into()) {
            Some((kernel, Segment { bytes, .. })) => {
                let message = format!("the kernel needs {bytes} bytes of LDS, and the limit is {limit}");
                Err(Error::new(message).inside(&module[kernel].name).at_origin(module[kernel].origin))
            }
            None => Ok(()),
        }
    }
}

impl Unit<'_> {
    /// The size of a kernel's static LDS; zero for any other function.
    pub fn lds_bytes(&self, kernel: GlobalId) -> u32 {
        self.lds.segments[kernel].bytes as u32
    }

    pub fn uses_dynamic_lds(&self, kernel: GlobalId) -> bool {
        self.lds.segments[kernel].dynamic.is_some()
    }

    /// Where a variable lies for a function that names it.
    pub(crate) fn lds_address(&self, function: GlobalId, variable: GlobalId) -> u32 {
        let lds = &self.lds;
        let dynamic = if is_entry(&self.module[function]) { lds.segments[function].bytes } else { lds.common_dynamic };
        lds.common[variable].or_else(|| lds.own.get(&(function, variable)).copied()).unwrap_or(dynamic) as u32
    }
}

/// For each variable, the kernels that reach it.
type Users = SecondaryMap<GlobalId, Vec<GlobalId>>;

fn find_users(
    module: &Module,
    graph: &CallGraph,
    kernels: &[GlobalId],
    named: &SecondaryMap<GlobalId, Vec<GlobalId>>,
) -> Users {
    let is_pointed_to = |&id: &GlobalId| graph[id].is_address_taken && !is_entry(&module[id]);
    let pointed_to: Vec<GlobalId> = graph.bottom_up().iter().copied().filter(is_pointed_to).collect();
    let (mut users, mut seen_from) = (Users::new(), SecondaryMap::<GlobalId, Option<GlobalId>>::new());
    for &kernel in kernels {
        let (mut pending, mut unknown) = (vec![kernel], &pointed_to[..]);
        while let Some(id) = pending.pop() {
            if seen_from[id].replace(kernel) == Some(kernel) {
                continue;
            }
            if is_in_lds(module, id) {
                users[id].push(kernel);
            }
            pending.extend(graph[id].callees.iter().chain(&named[id]));
            if graph[id].calls_unknown() {
                pending.extend(std::mem::take(&mut unknown));
            }
        }
    }
    users
}

pub(crate) fn is_in_lds(module: &Module, id: GlobalId) -> bool {
    module[id].space == space::LDS && module[id].variable().is_some()
}

fn is_dynamic(module: &Module, variable: GlobalId) -> bool {
    module[variable].is_declaration() && shape(module, variable).0 == 0
}

fn shape(module: &Module, variable: GlobalId) -> (u64, Align) {
    let global = &module[variable];
    let size = if module.types.is_sized(global.value_type) { module.types.size(global.value_type) } else { 0 };
    (size, global.align.unwrap_or_else(|| module.types.align(global.value_type)))
}

/// The order that leaves the least padding.
fn rank(module: &Module, variable: GlobalId) -> impl Ord + use<> {
    let (size, align) = shape(module, variable);
    (Reverse(align), !size.is_multiple_of(align.bytes()))
}

/// As far as that costs no padding, so that wider accesses become possible.
fn raise_alignment(module: &mut Module, variable: GlobalId) {
    let (size, align) = shape(module, variable);
    let is_free = size != 0 && absolute_address(module, variable).is_none();
    let raised = if is_free { Align::natural(USEFUL_ALIGN).at_offset(size) } else { align };
    module.globals[variable].align = Some(align.max(raised));
}

fn absolute_address(module: &Module, variable: GlobalId) -> Option<u64> {
    let range = module.metadata.attachment(module[variable].metadata, "absolute_symbol")?;
    let [Some(low), Some(high)] = *module.metadata.items(range) else { return None };
    module.metadata_number(low).filter(|low| low.checked_add(1) == module.metadata_number(high))
}

/// What a front end that lays out LDS itself has set aside.
fn reserved_bytes(module: &Module, kernel: GlobalId) -> u64 {
    let range = module.function_attributes(kernel).function.text("amdgpu-lds-size");
    range.and_then(|range| range.split(',').next()?.trim().parse().ok()).unwrap_or(0)
}

fn check_uninitialized(module: &Module, id: GlobalId) -> Result<()> {
    let initializer = module[id].variable().and_then(|variable| variable.initializer);
    if initializer.is_some_and(|value| !matches!(module[value].kind, ConstantKind::Undef | ConstantKind::Poison)) {
        bail!("@{} is in LDS, which cannot have an initial value", module[id].name);
    }
    Ok(())
}

/// The variables in LDS that a body names, also within constants.
fn named_variables(module: &Module, body: &Function) -> Vec<GlobalId> {
    let (mut symbols, mut constants, mut seen) = (Vec::new(), Vec::new(), rustc_hash::FxHashSet::default());
    for &operand in body.instructions().flat_map(|value| body.operands(value)) {
        match body.op(operand) {
            Op::Global(symbol) if is_in_lds(module, symbol) => symbols.push(symbol),
            Op::Constant(constant) => constants.push(constant),
            _ => {}
        }
    }
    while let Some(constant) = constants.pop() {
        match &module[constant].kind {
            ConstantKind::Global(symbol) if is_in_lds(module, *symbol) => symbols.push(*symbol),
            kind => constants.extend(kind.operands().iter().filter(|&&operand| seen.insert(operand))),
        }
    }
    symbols.sort_unstable();
    symbols.dedup();
    symbols
}
