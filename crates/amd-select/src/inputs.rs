//! What functions read besides their arguments: the implicit inputs in registers, and the hidden arguments that follow
//! a kernel's own. A function needs what it or its callees read. Code outside the module may read anything that the
//! `amdgpu-no-*` attributes do not rule out.

use std::ops::{BitAnd, BitOr};

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Attribute, AttributeSet, Function, GlobalId, Module, Op, Type, Value};

use crate::call_graph::CallGraph;
use crate::is_entry;

macro_rules! inputs {
    ($($(#[$meta:meta])* $input:ident $intrinsic:literal $attribute:literal $dwords:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Input { $($(#[$meta])* $input,)* }

        impl Input {
            pub const ALL: [Self; [$($dwords),*].len()] = [$(Self::$input),*];

            /// The name of the intrinsic that reads it, after `llvm.amdgcn.`.
            pub fn name(self) -> &'static str {
                [$($intrinsic),*][self as usize]
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name { $($intrinsic => Some(Self::$input),)* _ => None }
            }

            /// By the attribute that rules it out, after `amdgpu-no-`.
            fn ruled_out_by(attribute: &str) -> Option<Self> {
                match attribute { $($attribute => Some(Self::$input),)* _ => None }
            }

            pub const fn dwords(self) -> u8 {
                [$($dwords),*][self as usize]
            }
        }
    };
}

inputs! {
    DispatchPointer "dispatch.ptr" "dispatch-ptr" 2;
    QueuePointer "queue.ptr" "queue-ptr" 2;
    /// Null outside kernels.
    KernargPointer "kernarg.segment.ptr" "kernarg-segment-ptr" 2;
    /// To the hidden arguments.
    ImplicitArgPointer "implicitarg.ptr" "implicitarg-ptr" 2;
    DispatchId "dispatch.id" "dispatch-id" 2;
    WorkgroupIdX "workgroup.id.x" "workgroup-id-x" 1;
    WorkgroupIdY "workgroup.id.y" "workgroup-id-y" 1;
    WorkgroupIdZ "workgroup.id.z" "workgroup-id-z" 1;
    LdsKernelId "lds.kernel.id" "lds-kernel-id" 1;
    /// To Mesa's rings, the first of which is scratch.
    BufferPointer "implicit.buffer.ptr" "implicit-buffer-ptr" 2;
    WorkitemIdX "workitem.id.x" "workitem-id-x" 1;
    WorkitemIdY "workitem.id.y" "workitem-id-y" 1;
    WorkitemIdZ "workitem.id.z" "workitem-id-z" 1;
}

impl Input {
    pub const WORKGROUP_IDS: [Self; 3] = [Self::WorkgroupIdX, Self::WorkgroupIdY, Self::WorkgroupIdZ];
    pub const WORKITEM_IDS: [Self; 3] = [Self::WorkitemIdX, Self::WorkitemIdY, Self::WorkitemIdZ];

    pub(crate) fn read_by(intrinsic: &str) -> Option<Self> {
        Self::named(intrinsic.strip_prefix("llvm.amdgcn.")?)
    }
}

/// A value that the runtime puts after a kernel's arguments, if the metadata asks for it.
#[derive(Clone, Copy, Debug)]
pub struct HiddenArgument {
    /// Its `.value_kind` in the metadata.
    pub kind: &'static str,
    pub offset: u32,
    pub size: u32,
    /// The attribute that rules it out, after `amdgpu-no-`.
    attribute: Option<&'static str>,
}

impl HiddenArgument {
    pub fn end(&self) -> u32 {
        self.offset + self.size
    }
}

const fn hidden(kind: &'static str, offset: u32, size: u32, attribute: Option<&'static str>) -> HiddenArgument {
    HiddenArgument { kind, offset, size, attribute }
}

/// With offsets from the first, as in code objects of versions 5 and 6.
const HIDDEN_ARGUMENTS: [HiddenArgument; 21] = [
    hidden("hidden_block_count_x", 0, 4, None),
    hidden("hidden_block_count_y", 4, 4, None),
    hidden("hidden_block_count_z", 8, 4, None),
    hidden("hidden_group_size_x", 12, 2, None),
    hidden("hidden_group_size_y", 14, 2, None),
    hidden("hidden_group_size_z", 16, 2, None),
    hidden("hidden_remainder_x", 18, 2, None),
    hidden("hidden_remainder_y", 20, 2, None),
    hidden("hidden_remainder_z", 22, 2, None),
    hidden("hidden_global_offset_x", 40, 8, None),
    hidden("hidden_global_offset_y", 48, 8, None),
    hidden("hidden_global_offset_z", 56, 8, None),
    hidden("hidden_grid_dims", 64, 2, None),
    hidden(PRINTF_BUFFER, 72, 8, None),
    hidden("hidden_hostcall_buffer", 80, 8, Some("hostcall-ptr")),
    hidden("hidden_multigrid_sync_arg", 88, 8, Some("multigrid-sync-arg")),
    hidden("hidden_heap_v1", 96, 8, Some("heap-ptr")),
    hidden("hidden_default_queue", 104, 8, Some("default-queue")),
    hidden("hidden_completion_action", 112, 8, Some("completion-action")),
    hidden("hidden_dynamic_lds_size", 120, 4, None),
    hidden("hidden_queue_ptr", 200, 8, Some("queue-ptr")),
];
const PRINTF_BUFFER: &str = "hidden_printf_buffer";

/// Version 4 has these slots instead. One that is ruled out is still listed, and `printf` takes the place of host calls.
const VERSION_4_ARGUMENTS: [HiddenArgument; 7] = [
    hidden("hidden_global_offset_x", 0, 8, None),
    hidden("hidden_global_offset_y", 8, 8, None),
    hidden("hidden_global_offset_z", 16, 8, None),
    hidden("hidden_hostcall_buffer", 24, 8, Some("hostcall-ptr")),
    hidden("hidden_default_queue", 32, 8, Some("default-queue")),
    hidden("hidden_completion_action", 40, 8, Some("completion-action")),
    hidden("hidden_multigrid_sync_arg", 48, 8, Some("multigrid-sync-arg")),
];

pub(crate) fn version_4_arguments(module: &Module, kernel: GlobalId) -> [HiddenArgument; 7] {
    let attributes = &module.function_attributes(kernel).function;
    VERSION_4_ARGUMENTS.map(|slot| match slot.attribute {
        Some("hostcall-ptr") if has_printf(module) => HiddenArgument { kind: PRINTF_BUFFER, ..slot },
        Some(name) if attributes.text(&format!("amdgpu-no-{name}")).is_some() => {
            HiddenArgument { kind: "hidden_none", ..slot }
        }
        _ => slot,
    })
}

fn has_printf(module: &Module) -> bool {
    !module.metadata.named("llvm.printf.fmts").is_empty()
}

/// A set of inputs and hidden arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs {
    registers: u16,
    hidden: u32,
}

impl Inputs {
    const ALL: Self = Self { registers: u16::MAX, hidden: u32::MAX };

    /// All that these attributes do not rule out.
    pub fn allowed_by(attributes: &AttributeSet) -> Self {
        let mut allowed = Self::ALL;
        for attribute in &attributes.0 {
            let Attribute::Text(key, _) = attribute else { continue };
            let Some(name) = key.strip_prefix("amdgpu-no-") else { continue };
            let input = Input::ruled_out_by(name);
            if let Some(input) = input {
                allowed.set(input, false);
            }
            // The queue's address is the only one that is of both kinds.
            if input.is_none_or(|input| input == Input::QueuePointer)
                && let Some(index) = HIDDEN_ARGUMENTS.iter().rposition(|argument| argument.attribute == Some(name))
            {
                allowed.hidden &= !(1 << index);
            }
        }
        if !allowed.has(Input::ImplicitArgPointer) {
            allowed.hidden = 0;
        }
        allowed
    }

    /// Those whose registers a function keeps free of arguments, given its attributes and those of a call. A
    /// work-group's id shares its register with that of its cluster.
    pub(crate) fn reserved_by(attributes: [&AttributeSet; 2]) -> Self {
        let mut reserved = Self::allowed_by(attributes[0]) & Self::allowed_by(attributes[1]);
        let keys = ["amdgpu-no-cluster-id-x", "amdgpu-no-cluster-id-y", "amdgpu-no-cluster-id-z"];
        for (input, key) in Input::WORKGROUP_IDS.into_iter().zip(keys) {
            reserved.set(input, reserved.has(input) || attributes.iter().all(|set| set.text(key).is_none()));
        }
        reserved
    }

    fn hidden_where(test: impl Fn(&HiddenArgument) -> bool) -> u32 {
        HIDDEN_ARGUMENTS.iter().rev().fold(0, |bits, argument| bits << 1 | u32::from(test(argument)))
    }

    #[inline]
    pub fn has(self, input: Input) -> bool {
        self.registers >> input as u16 & 1 != 0
    }

    pub fn set(&mut self, input: Input, present: bool) {
        self.registers = self.registers & !(1 << input as u16) | u16::from(present) << input as u16;
    }

    pub fn hidden_arguments(self) -> impl Iterator<Item = HiddenArgument> {
        (0..).zip(HIDDEN_ARGUMENTS).filter(move |(index, _)| self.hidden >> index & 1 != 0).map(|entry| entry.1)
    }
}

impl BitOr for Inputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { registers: self.registers | other.registers, hidden: self.hidden | other.hidden }
    }
}

impl BitAnd for Inputs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { registers: self.registers & other.registers, hidden: self.hidden & other.hidden }
    }
}

/// What each function needs, while the bodies are still in the module.
pub(crate) fn find_needs(module: &Module, graph: &CallGraph) -> SecondaryMap<GlobalId, Inputs> {
    let mut possible = Inputs::ALL;
    possible.set(Input::KernargPointer, false);
    if !has_printf(module) {
        possible.hidden = Inputs::hidden_where(|argument| argument.kind != PRINTF_BUFFER);
    }
    let allowed = |id: GlobalId| possible & Inputs::allowed_by(&module.function_attributes(id).function);
    let mut needs = SecondaryMap::<GlobalId, Inputs>::new();
    for (id, global) in module.globals.iter().filter(|(_, global)| global.function().is_some()) {
        let is_callable = !global.is_intrinsic() && !is_entry(global);
        if is_callable && (module.bodies[id].is_none() || global.linkage.is_interposable()) {
            needs[id] = allowed(id);
        }
    }
    for component in graph.components() {
        let mut all = Inputs::default();
        for &id in component {
            let (node, allowed) = (&graph[id], allowed(id));
            let own = own_needs(module, id, &node.intrinsics, allowed);
            let outside = node.external_callees.iter().fold(Inputs::default(), |all, &callee| all | needs[callee]);
            all = all | needs[id] | own | allowed & if node.calls_indirectly { allowed } else { outside };
            all = node.callees.iter().fold(all, |all, &callee| all | needs[callee]);
        }
        component.iter().for_each(|&id| needs[id] = all);
    }
    needs
}

fn own_needs(module: &Module, id: GlobalId, intrinsics: &[GlobalId], allowed: Inputs) -> Inputs {
    let mut needs = Inputs::default();
    for &intrinsic in intrinsics {
        match (Input::read_by(&module[intrinsic].name), module.bodies[id].as_deref()) {
            (Some(Input::KernargPointer), _) if !module[id].is_kernel() => {}
            (Some(input), Some(body)) => {
                needs.set(input, true);
                if input == Input::ImplicitArgPointer {
                    needs.hidden |= hidden_reads(module, body, intrinsic).unwrap_or(allowed.hidden);
                } else if input == Input::KernargPointer {
                    needs.hidden |= allowed.hidden;
                }
            }
            _ => {}
        }
    }
    needs
}

/// The hidden arguments that a function loads, if it uses the pointer from `intrinsic` only at known offsets.
fn hidden_reads(module: &Module, body: &Function, intrinsic: GlobalId) -> Option<u32> {
    let offset_of = |pointer: Value| match body.op(pointer) {
        Op::Gep(over) if body.callee(body.operand(pointer, 0)) == Some(intrinsic) => {
            Some(constant_offset(module, body, over, &body.operands(pointer)[1..]))
        }
        Op::PtrAdd if body.callee(body.operand(pointer, 0)) == Some(intrinsic) => {
            Some(body.const_bits(body.operand(pointer, 1)))
        }
        _ => (body.callee(pointer) == Some(intrinsic)).then_some(Some(0)),
    };
    let mut reads = 0;
    for value in body.instructions() {
        for &operand in body.operands(value).iter().filter(|&&operand| body.ty(operand).is_pointer()) {
            let Some(offset) = offset_of(operand) else { continue };
            match body.op(value) {
                Op::Gep(_) | Op::PtrAdd if body.callee(operand).is_some() && body.ty(value).is_pointer() => {}
                Op::Load(_) => {
                    let (start, end) = (offset?, offset?.saturating_add(module.types.store_size(body.ty(value))));
                    let overlaps =
                        |argument: &HiddenArgument| end > argument.offset.into() && start < argument.end().into();
                    reads |= Inputs::hidden_where(overlaps);
                }
                _ => return None,
            }
        }
    }
    Some(reads)
}

fn constant_offset(module: &Module, body: &Function, over: Type, indices: &[Value]) -> Option<u64> {
    let mut indices = indices.iter().map(|&index| u64::try_from(body.const_signed(index)?).ok());
    let start = (over, module.types.size(over).checked_mul(indices.next()??)?);
    let step = |(ty, offset): (Type, u64), index: Option<u64>| {
        let (member, inner) = module.types.member(ty, index?)?;
        Some((member, offset.checked_add(inner)?))
    };
    Some(indices.try_fold(start, step)?.1)
}
