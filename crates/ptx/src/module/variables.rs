//! Declares and defines variables.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use warpwave_ir::{Align, Global, GlobalId, Linkage, Module, Result, Variable, bail};
use warpwave_lower::{Image, LinkTimeValue};

use super::{Text, linkage_directive};
use crate::space::{self, home};
use crate::unit::{Unit, annotation, is_directive};

/// What `nvvm.annotations` may say of a variable.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Plain,
    Managed,
    Texture,
    Surface,
    Sampler,
}

pub struct Variables<'a> {
    unit: &'a Unit<'a>,
    /// Each variable comes after those whose addresses it holds, except in a cycle.
    pub order: Vec<GlobalId>,
    images: SecondaryMap<GlobalId, Option<Image>>,
    roles: SecondaryMap<GlobalId, Role>,
    /// The variables that are named before their definitions.
    early: SecondaryMap<GlobalId, bool>,
}

impl<'a> Variables<'a> {
    pub fn new(unit: &'a Unit<'a>) -> Result<Self> {
        let (images, early) = Default::default();
        let roles = read_roles(unit.module);
        let mut variables = Self { unit, order: Vec::new(), images, roles, early };
        let mut total = 0;
        for (id, global) in &unit.module.globals {
            let Some(variable) = global.variable() else { continue };
            let image = checked_image(unit.module, global, variable).map_err(global.blame())?;
            total += image.as_ref().map_or(0, |image| image.bytes.len() as u64);
            if total > Image::MAX_BYTES {
                let message =
                    format!("the module's variables need {total} bytes, and the limit is {}", Image::MAX_BYTES);
                return Err(global.blame()(warpwave_ir::Error::new(message)));
            }
            variables.images[id] = image;
        }
        variables.sort();
        Ok(variables)
    }

    /// The symbols whose addresses a variable holds.
    pub fn references(&self, id: GlobalId) -> impl Iterator<Item = GlobalId> {
        self.image(id).addresses.iter().filter_map(|address| address.value.symbol)
    }

    fn sort(&mut self) {
        #[derive(Clone, Copy, Default, PartialEq)]
        enum State {
            #[default]
            New,
            Open,
            Done,
        }
        let mut states = SecondaryMap::<GlobalId, State>::new();
        let mut stack: Vec<_> = self.unit.module.globals.keys().rev().map(|id| (id, State::Open)).collect();
        while let Some((id, next)) = stack.pop() {
            match (states[id], next) {
                _ if self.images[id].is_none() => continue,
                (State::New, _) => {
                    stack.push((id, State::Done));
                    stack.extend(self.references(id).map(|target| (target, State::Open)));
                }
                (State::Open, State::Done) => self.order.push(id),
                (State::Open, _) => self.early[id] = true,
                (State::Done, _) => continue,
            }
            states[id] = next;
        }
    }

    /// Declares the variables that cycles of addresses name too early.
    pub(super) fn declare_early(&self, out: &mut Text) -> Result<()> {
        for &id in self.order.iter().filter(|&&id| self.early[id]) {
            out.text.push_str(".extern ");
            self.declarator(out, id)?;
            out.text.push_str(";\n");
        }
        Ok(())
    }

    pub(super) fn define(&self, out: &mut Text, id: GlobalId) -> Result<()> {
        let global = &self.unit.module[id];
        out.text.push_str(match global.linkage {
            Linkage::Common if home(global) == space::GLOBAL && self.unit.options.has(0, 50) => ".common ",
            // What was declared `.extern` cannot turn out to be private.
            linkage if linkage.is_local() && self.early[id] => ".weak ",
            _ => linkage_directive(global),
        });
        let (name, image) = (&self.unit.names[id], self.image(id));
        match self.roles[id] {
            Role::Texture => _ = write!(out.text, ".global .texref {name}"),
            Role::Surface => _ = write!(out.text, ".global .surfref {name}"),
            Role::Sampler => _ = write!(out.text, ".global .samplerref {name}{}", sampler_fields(global, image)),
            Role::Plain | Role::Managed => {
                self.declarator(out, id)?;
                self.initial_value(out, id)?;
            }
        }
        out.text.push_str(";\n");
        Ok(())
    }

    fn image(&self, id: GlobalId) -> &Image {
        static EMPTY: Image = Image { bytes: Vec::new(), addresses: Vec::new() };
        self.images[id].as_ref().unwrap_or(&EMPTY)
    }

    fn align(&self, id: GlobalId) -> Align {
        let global = &self.unit.module[id];
        global.align.unwrap_or(self.unit.module.types.align(global.value_type))
    }

    /// The size of the elements that a variable is written in, and their number unless it is a scalar.
    fn elements(&self, id: GlobalId) -> (usize, Option<u64>) {
        let ty = self.unit.module[id].value_type;
        let (size, addresses) = (self.unit.module.types.size(ty), &self.image(id).addresses);
        let whole = addresses.iter().all(|address| address.size == 8 && address.offset.is_multiple_of(8));
        match size {
            1 | 2 | 4 | 8 if ty.is_scalar() && whole => (size as usize, None),
            _ if !addresses.is_empty() && whole && size.is_multiple_of(8) => (8, Some(size / 8)),
            // No other module declares it, so it can have the elements that are quickest to write and to assemble.
            _ if addresses.is_empty()
                && !self.image(id).bytes.is_empty()
                && self.unit.module[id].linkage.is_local() =>
            {
                let element = self.align(id).at_offset(size).bytes().min(8);
                (element as usize, Some(size / element))
            }
            _ => (1, Some(size)),
        }
    }

    fn declarator(&self, out: &mut Text, id: GlobalId) -> Result<()> {
        let global = &self.unit.module[id];
        out.text.push_str(space::qualifier(home(global))?);
        if self.roles[id] == Role::Managed {
            out.text.push_str(" .attribute(.managed)");
        }
        let (element, count) = self.elements(id);
        let letter = if count.is_some() && self.image(id).addresses.is_empty() { 'b' } else { 'u' };
        _ = write!(out.text, " .align {} .{letter}{} {}", self.align(id).bytes(), 8 * element, &self.unit.names[id]);
        match count {
            Some(0) if linkage_directive(global) == ".extern " => out.text.push_str("[]"),
            Some(count) => _ = write!(out.text, "[{}]", count.max(1)),
            None => {}
        }
        Ok(())
    }

    fn initial_value(&self, out: &mut Text, id: GlobalId) -> Result<()> {
        let (image, (element, count)) = (self.image(id), self.elements(id));
        if image.bytes.is_empty() {
            return Ok(());
        }
        if element == 1 && !image.addresses.is_empty() {
            out.require(self.unit.options, "an initial value with an unaligned or narrow address", 0, 71)?;
        }
        out.text.push_str(if count.is_some() { " = {" } else { " = " });
        let mut addresses = image.addresses.iter().peekable();
        for (offset, chunk) in (0..).step_by(element).zip(image.bytes.chunks(element)) {
            out.text.push_str(if offset > 0 { ", " } else { "" });
            addresses.next_if(|address| address.offset + address.size <= offset);
            match addresses.peek().filter(|address| address.offset <= offset) {
                Some(address) if element == 8 => out.text.push_str(&self.address(address.value)?),
                Some(address) => {
                    let mask = 0xFFu64 << (8 * (offset - address.offset));
                    _ = write!(out.text, "0x{mask:X}({})", self.address(address.value)?);
                }
                None => {
                    let number = chunk.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
                    out.text.push_str(itoa::Buffer::new().format(number));
                }
            }
        }
        out.text.push_str(if count.is_some() { "}" } else { "" });
        Ok(())
    }

    fn address(&self, value: LinkTimeValue) -> Result<String> {
        let Some(symbol) = value.symbol else { return Ok(value.offset.to_string()) };
        let name = &self.unit.names[symbol];
        if matches!(self.unit.module[symbol].space, space::SHARED | space::LOCAL) {
            bail!("an initial value cannot hold the address of `{name}`, which is in shared or local memory");
        }
        let base = if value.generic { format!("generic({name})") } else { name.to_owned() };
        Ok(if value.offset == 0 { base } else { format!("{base}+{}", value.offset) })
    }
}

/// Nothing for a variable that holds no data.
fn checked_image(module: &Module, global: &Global, variable: &Variable) -> Result<Option<Image>> {
    if is_directive(global) {
        return Ok(None);
    }
    if variable.thread_local {
        bail!("PTX has no thread-local storage");
    }
    if global.linkage == Linkage::Appending {
        bail!("PTX has no appending linkage");
    }
    let image = variable.initializer.map_or(Ok(Image::default()), |id| Image::new(module, id, |_| 0))?;
    match home(global) {
        space::GLOBAL | space::CONST => Ok(Some(image)),
        space::SHARED | space::LOCAL if image.bytes.is_empty() => Ok(Some(image)),
        space::SHARED | space::LOCAL => bail!("a variable in shared or local memory cannot have an initial value"),
        other => bail!("PTX has no variables in address space {other}"),
    }
}

fn read_roles(module: &Module) -> SecondaryMap<GlobalId, Role> {
    let mut roles = SecondaryMap::new();
    for &node in module.metadata.named("nvvm.annotations") {
        let Some((id, pairs)) = annotation(module, node) else { continue };
        for key in pairs.iter().step_by(2).filter_map(|&key| module.metadata.string(key?)) {
            roles[id] = match key {
                "managed" => Role::Managed,
                "texture" => Role::Texture,
                "surface" => Role::Surface,
                "sampler" => Role::Sampler,
                _ => continue,
            };
        }
    }
    roles
}

/// A sampler's initial value has its addressing mode in bits 0 to 2, whether coordinates are normalised in bit 3, and
/// its filter in bits 4 and 5.
fn sampler_fields(global: &Global, image: &Image) -> String {
    if global.is_declaration() {
        return String::new();
    }
    let bits = image.bytes.first().copied().unwrap_or(0);
    let mode = match bits & 7 {
        1 => "clamp_to_border",
        2 => "clamp_to_edge",
        4 => "mirror",
        _ => "wrap",
    };
    let filter = if bits >> 4 & 3 == 1 { "linear" } else { "nearest" };
    let coordinates = if bits & 8 == 0 { ", force_unnormalized_coords = 1" } else { "" };
    format!(
        " = {{ addr_mode_0 = {mode}, addr_mode_1 = {mode}, addr_mode_2 = {mode}, filter_mode = {filter}{coordinates} }}"
    )
}
