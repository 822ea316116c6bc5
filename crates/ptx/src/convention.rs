//! The parameter convention: how each argument and result is declared. Definitions, declarations, calls, prototypes
//! and `describe_abi` all take it from here.

use std::fmt::{self, Write};

use warpwave_ir::{
    Align, Attachments, AttributeKind, AttributeList, AttributeSet, Call, GlobalId, Module, Result, Type, bail,
};

use crate::images::Images;
use crate::space;

const MAX_ALIGN: u64 = 128;
/// What byte arrays are aligned to when every caller is known, so that they move in whole vectors.
const INTERNAL_ALIGN: u64 = 16;
/// Calls copy arguments without a loop, and no processor has a stack this large.
const MAX_BYTES: u64 = 1 << 20;

/// An argument or a result.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// For `byval`, the type that the pointer points to.
    pub ty: Type,
    pub by_value: bool,
    pub shape: Shape,
    /// A slot of no bytes is not declared.
    pub size: u64,
    pub align: Align,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// An array that holds the value's memory image.
    Bytes,
    /// A device function's `<N x i1>` of up to four lanes. It is declared as one byte but travels in a 32-bit register,
    /// where each lane has a byte.
    Flags,
    /// A device function's scalar. An integer narrower than the slot is extended, if `signed` says how.
    Untyped { signed: Option<bool> },
    /// A kernel's scalar. A pointer says what it points to.
    Typed { pointee_align: Align },
    /// An OpenCL kernel's image or sampler, with its type in PTX. Its value is a handle.
    Opaque(&'static str),
    /// The same, declared as a pointer to that type.
    Handle(&'static str),
}

pub struct Signature {
    pub result: Slot,
    /// A variadic function has one more, which points to the further arguments.
    pub params: Vec<Slot>,
    pub kernel: bool,
}

struct Rules<'a> {
    module: &'a Module,
    kernel: bool,
    least_align: Align,
}

impl Signature {
    pub fn of_function(module: &Module, id: GlobalId, address_taken: bool, images: &Images) -> Result<Self> {
        let global = &module[id];
        let internal = global.linkage.is_local() && !address_taken;
        let least_align = if internal { Align::natural(INTERNAL_ALIGN) } else { Align::ONE };
        let rules = Rules { module, kernel: global.is_kernel(), least_align };
        let mut signature = rules.signature(global.value_type, module.function_attributes(id))?;
        for (index, slot) in signature.params.iter_mut().enumerate().filter(|(_, slot)| slot.ty == Type::I64) {
            slot.shape = images.get(&(id, index)).copied().unwrap_or(slot.shape);
        }
        Ok(signature)
    }

    /// For a call that does not know its callee. `!callalign` lists `index << 16 | alignment`, with 0 for the result.
    pub fn of_call(module: &Module, call: Call, metadata: Attachments) -> Result<Self> {
        let rules = Rules { module, kernel: false, least_align: Align::ONE };
        let mut signature = rules.signature(call.signature, &module[call.attributes])?;
        let items = module.metadata.attachment(metadata, "callalign").map_or(&[][..], |id| module.metadata.items(id));
        for entry in items.iter().filter_map(|&item| module.metadata_number(item?)) {
            let slot = match (entry >> 16).checked_sub(1) {
                Some(index) => signature.params.get_mut(index as usize),
                None => Some(&mut signature.result),
            };
            if let (Some(slot), Some(align)) = (slot, Align::from_bytes(entry & 0xFFFF))
                && matches!(slot.shape, Shape::Bytes | Shape::Flags)
                && !slot.by_value
            {
                slot.align = align;
            }
        }
        Ok(signature)
    }

    /// Writes `(result) name(params)`. A prototype has no name.
    pub fn declare(&self, text: &mut String, name: Option<&str>) {
        if self.result.size > 0 {
            _ = write!(text, "({}) ", self.result.declaration(if name.is_some() { "func_retval0" } else { "_" }));
        }
        _ = write!(text, "{}(", name.unwrap_or("_ "));
        let mut separator = "";
        for (index, slot) in self.params.iter().enumerate().filter(|(_, slot)| slot.size > 0) {
            _ = match name {
                Some(name) => write!(text, "{separator}\n\t{}", slot.declaration(format_args!("{name}_param_{index}"))),
                None => write!(text, "{separator} {}", slot.declaration('_')),
            };
            separator = ",";
        }
        text.push_str(if name.is_some() && !separator.is_empty() { "\n)" } else { ")" });
    }

    /// Where each parameter of a kernel starts in the buffer that the host fills.
    pub fn offsets(&self) -> impl Iterator<Item = (u64, &Slot)> {
        self.params.iter().scan(0, |end, slot| {
            let start = if slot.size > 0 { slot.align.round_up(*end) } else { *end };
            *end = start + slot.size;
            Some((start, slot))
        })
    }
}

impl Rules<'_> {
    fn signature(&self, ty: Type, attributes: &AttributeList) -> Result<Signature> {
        let Some((result, params, variadic)) = self.module.types.signature(ty) else {
            bail!("{} is not the type of a function", self.module.types.display(ty));
        };
        // Nothing can receive a kernel's result.
        let result = self.slot(if self.kernel { Type::VOID } else { result }, &attributes.result)?;
        let mut slots = Vec::with_capacity(params.len() + 1);
        for (index, &param) in params.iter().enumerate() {
            slots.push(self.slot(param, attributes.param(index))?);
        }
        if variadic {
            slots.push(self.slot(Type::PTR, &AttributeSet::default())?);
        }
        Ok(Signature { result, params: slots, kernel: self.kernel })
    }

    fn slot(&self, ty: Type, attributes: &AttributeSet) -> Result<Slot> {
        let types = &self.module.types;
        let pointee = attributes.ty(AttributeKind::ByVal);
        let (ty, by_value) = (pointee.unwrap_or(ty), pointee.is_some());
        if ty != Type::VOID && !types.is_sized(ty) {
            bail!("a value of type {} cannot pass between functions", types.display(ty));
        }
        if !by_value && ty.is_scalar() && types.bits(ty) <= 64 && !matches!(ty, Type::F16 | Type::BF16) {
            return Ok(self.scalar(ty, attributes));
        }
        let size = types.size(ty);
        if size > MAX_BYTES {
            bail!("a parameter or result of {size} bytes is over the limit of {MAX_BYTES}");
        }
        let natural = types.align(ty).min(Align::natural(MAX_ALIGN)).max(self.least_align);
        let align = match attributes.number(AttributeKind::AlignStack).and_then(Align::from_bytes) {
            Some(given) if self.kernel || !by_value => given,
            _ if by_value => natural.max(attributes.align().unwrap_or_default()),
            _ => natural,
        };
        let flags = !self.kernel && !by_value && ty.is_vector() && ty.element() == Type::I1 && ty.lanes() <= 4;
        Ok(Slot { ty, by_value, shape: if flags { Shape::Flags } else { Shape::Bytes }, size, align })
    }

    fn scalar(&self, ty: Type, attributes: &AttributeSet) -> Slot {
        let size = self.module.types.store_size(ty).next_power_of_two();
        let (shape, size) = if self.kernel {
            (Shape::Typed { pointee_align: attributes.align().unwrap_or_default() }, size)
        } else {
            let signed = attributes.has(AttributeKind::SignExt);
            let extended = signed || attributes.has(AttributeKind::ZeroExt);
            (Shape::Untyped { signed: extended.then_some(signed) }, size.max(4))
        };
        Slot { ty, by_value: false, shape, size, align: Align::natural(size) }
    }
}

impl Slot {
    pub fn declaration(&self, name: impl fmt::Display) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let bits = 8 * self.size;
            match self.shape {
                Shape::Bytes | Shape::Flags => {
                    write!(f, ".param .align {} .b8 {name}[{}]", self.align.bytes(), self.size)
                }
                Shape::Opaque(kind) => write!(f, ".param {kind} {name}"),
                Shape::Handle(kind) => write!(f, ".param .u64 .ptr {kind} {name}"),
                Shape::Untyped { .. } => write!(f, ".param .b{bits} {name}"),
                Shape::Typed { pointee_align } if self.ty.is_pointer() => {
                    let space = match self.ty.space() {
                        space::GLOBAL => " .global",
                        space::SHARED => " .shared",
                        space::CONST => " .const",
                        space::LOCAL => " .local",
                        _ => "",
                    };
                    write!(f, ".param .u{bits} .ptr{space} .align {} {name}", pointee_align.bytes())
                }
                Shape::Typed { .. } => write!(f, ".param .{}{bits} {name}", if self.ty.is_float() { 'f' } else { 'u' }),
            }
        })
    }
}
