//! Memory of three kinds: slots for inputs and results, areas of bytes that any type may read and write, and typed tables.

use std::fmt::Write;

use super::types::{DOUBLE, FLOAT, Number, Space, Type, int};
use super::{Generator, MOST_THREADS};
use crate::program::FIXED;

/// A thread has an area in each space. That in global memory is the start of its row.
pub const AREA_BYTES: u32 = 96;
/// What a pointer may reach. It is aligned to 16.
const WINDOW_BYTES: u32 = 64;
const INTEGER_ATOMICS: [&str; 15] = [
    "xchg",
    "add",
    "sub",
    "and",
    "nand",
    "or",
    "xor",
    "max",
    "min",
    "umax",
    "umin",
    "uinc_wrap",
    "udec_wrap",
    "usub_cond",
    "usub_sat",
];

#[derive(Clone)]
pub struct Table {
    name: String,
    space: Space,
    len: u32,
    element: Type,
}

/// Appends a slot to a buffer, and gives its offset.
fn append(buffer: &mut Vec<u8>, align: u32, bytes: Vec<u8>) -> usize {
    let offset = buffer.len().next_multiple_of(align as usize);
    buffer.resize(offset, 0xEE);
    buffer.extend(bytes);
    offset
}

impl Generator {
    fn alignment(&mut self, bytes: u32) -> u32 {
        if self.one_in(6) { self.pick(&[1, 2, 4, 8, 16]) } else { bytes.next_power_of_two().min(16) }
    }

    /// A new slot in each row, or in the constant buffer, as the operand of an access.
    fn slot(&mut self, ty: Number, is_common: bool) -> String {
        let (align, inputs) = (self.alignment(ty.bytes()), &mut self.program.inputs);
        let buffers = if is_common { std::slice::from_mut(&mut inputs.common) } else { &mut inputs.rows[..] };
        let offset = buffers.iter_mut().fold(0, |_, buffer| append(buffer, align, ty.random_bytes(&mut self.rng)));
        let base = if is_common { "%common" } else { "%row" };
        let address = self.op(format!("getelementptr inbounds i8, ptr addrspace(1) {base}, i32 {offset}"));
        format!("ptr addrspace(1) {address}, align {align}")
    }

    pub(super) fn input(&mut self, ty: Number) -> String {
        if self.scope.is_uniform || self.one_in(8) {
            return self.uniform_input(ty);
        }
        let slot = self.slot(ty, false);
        self.op(format!("load {ty}, {slot}"))
    }

    pub(super) fn uniform_input(&mut self, ty: Number) -> String {
        match self.scope.uniform_inputs.iter().find(|input| input.0 == ty) {
            Some((_, name)) if self.rng.bool() => name.clone(),
            _ => {
                let slot = self.slot(ty, true);
                self.op(format!("load {ty}, {slot}"))
            }
        }
    }

    /// Makes a value part of the kernel's result.
    pub(super) fn observe(&mut self, ty: &Type, value: &str) {
        match *ty {
            Type::Number(number) => {
                let slot = self.slot(number, false);
                self.effect(format!("store {number} {value}, {slot}"));
            }
            Type::Pointer(space) => {
                let first = self.op(format!("load i32, {space} {value}"));
                self.observe(&int(32).into(), &first);
            }
            _ => {
                for (index, member) in ty.members().into_iter().enumerate() {
                    let part = self.op(format!("extractvalue {ty} {value}, {index}"));
                    self.observe(member, &part);
                }
            }
        }
    }

    /// Observes the areas that will not outlive the function.
    pub(super) fn observe_areas(&mut self) {
        for space in self.scope.areas.clone().into_iter().filter(|&space| space != Space::Generic) {
            let (area, ty) = (self.area(space), Number { lanes: Some(AREA_BYTES / 4), ..int(32) });
            let content = self.op(format!("load {ty}, {space} {area}, align 16"));
            self.observe(&ty.into(), &content);
        }
    }

    pub(super) fn area(&mut self, space: Space) -> String {
        let name = match space {
            Space::Shared => "%shared",
            Space::Private => "%private",
            Space::Generic => "%generic",
            Space::Global | Space::Constant => return "%row".to_owned(),
        };
        if !self.scope.areas.contains(&space) {
            self.scope.areas.push(space);
            self.in_prologue(|this| this.make_area(space, name));
        }
        name.to_owned()
    }

    fn make_area(&mut self, space: Space, name: &str) {
        let bytes = format!("[{AREA_BYTES} x i8]");
        match space {
            Space::Private => self.effect(format!("{name} = alloca {bytes}, align 16 PRIVATE_SPACE")),
            Space::Shared => {
                let all =
                    format!("@shared = internal addrspace(3) global [{MOST_THREADS} x {bytes}] poison, align 16\n");
                if !self.program.globals.contains(&all) {
                    self.program.globals += &all;
                }
                self.effect(format!("%thread = call i32 THREAD(){FIXED}"));
                self.effect(format!("{name} = getelementptr {bytes}, {space} @shared, i32 %thread{FIXED}"));
            }
            _ => return self.effect(format!("{name} = addrspacecast {} %row to ptr", Space::Global)),
        }
        let operands = format!("{space} align 16 {name}, {} align 16 %row", Space::Global);
        self.effect(format!("call void @llvm.memcpy({operands}, i32 {AREA_BYTES}, i1 false)"));
    }

    pub(super) fn pointer(&mut self, space: Space, depth: u32) -> String {
        match self.rng.u8(..6) {
            0 if depth > 0 => {
                let (condition, yes, no) = (self.condition(int(1), 1), self.pointer(space, 0), self.pointer(space, 0));
                self.op(format!("select i1 {condition}, {space} {yes}, {space} {no}"))
            }
            1 => {
                let (area, index) = (self.area(space), self.index((AREA_BYTES - WINDOW_BYTES) / 16 + 1, 0));
                self.op(format!("getelementptr inbounds [16 x i8], {space} {area}, i32 {index}"))
            }
            2 | 3 if space == Space::Generic => {
                let from = self.space();
                let pointer = self.pointer(from, depth.saturating_sub(1));
                let cast = match from {
                    Space::Generic => "bitcast",
                    Space::Private => "PRIVATE_CAST",
                    _ => "addrspacecast",
                };
                self.op(format!("{cast} {from} {pointer} to ptr"))
            }
            _ => self.variable(&Type::Pointer(space)).unwrap_or_else(|| self.area(space)),
        }
    }

    /// A typed pointer to so many bytes in an area.
    fn address(&mut self, bytes: u32, align: u32, depth: u32) -> String {
        let (space, places) = (self.space(), (WINDOW_BYTES - bytes) / align + 1);
        let (base, first) = (self.pointer(space, depth.min(1)), self.rng.u32(..places));
        let flags = self.pick(&["", "inbounds", "inbounds nuw"]);
        let address = match self.rng.u8(..5) {
            0 | 1 => self.op(format!("getelementptr {flags} i8, {space} {base}, i64 {}", first * align)),
            2 => {
                let index = self.index(places - first, depth);
                let index = self.op(format!("add nuw nsw i32 {index}, {first}"));
                let cast = self.pick(&["sext", "zext", "zext nneg"]);
                let index = self.op(format!("{cast} i32 {index} to i64"));
                self.op(format!("getelementptr {flags} [{align} x i8], {space} {base}, i64 {index}"))
            }
            3 => {
                let index = self.index(first + 1, depth);
                let (index, flags) = (self.op(format!("sub nsw i32 0, {index}")), flags.trim_end_matches("nuw"));
                let end = self.op(format!("getelementptr {flags} i8, {space} {base}, i32 {}", first * align));
                self.op(format!("getelementptr {flags} [{align} x i8], {space} {end}, i32 {index}"))
            }
            _ => {
                // The sum is in bounds, but its first part need not be.
                let (index, detour) = (self.index(places, depth), self.pick(&[4, -8, 255, 4096, -5000, 1 << 24]));
                let index = self.op(format!("sub nsw i32 {index}, {detour}"));
                let outside = self.op(format!("getelementptr [{align} x i8], {space} {base}, i32 {index}"));
                self.op(format!("getelementptr [{align} x i8], {space} {outside}, i32 {detour}"))
            }
        };
        format!("{space} {address}")
    }

    /// The operand of an access to an area. A type with spare bits would leave them undefined.
    fn place(&mut self, ty: Number, depth: u32) -> Option<String> {
        let align = self.alignment(ty.bytes());
        let fits = ty.bytes() <= WINDOW_BYTES && ty.total_bits().is_multiple_of(8) && !self.scope.is_uniform;
        fits.then(|| format!("{}, align {align}", self.address(ty.bytes(), align, depth)))
    }

    fn volatility(&mut self) -> &'static str {
        if self.one_in(12) { "volatile " } else { "" }
    }

    pub(super) fn read_area(&mut self, ty: Number, depth: u32) -> Option<String> {
        let (place, volatile) = (self.place(ty, depth)?, self.volatility());
        let value = self.op(format!("load {volatile}{ty}, {place}"));
        Some(self.without_nans(ty, value))
    }

    pub(super) fn write_area(&mut self) {
        let (ty, volatile) = (self.number(), self.volatility());
        let value = self.operand_or_constant(ty, 2);
        let value = self.without_nans(ty, value);
        if let Some(place) = self.place(ty, 1) {
            self.effect(format!("store {volatile}{ty} {value}, {place}"));
        }
    }

    pub(super) fn transfer(&mut self) {
        let (most, align) = (self.rng.u32(1..=WINDOW_BYTES / 2), self.pick(&[1, 2, 4, 8, 16]));
        let mut aligned = || self.address(most, align, 0).replace(" %", &format!(" align {align} %"));
        let (to, from) = (aligned(), aligned());
        let length = self.index(most + 1, 0);
        let (name, source) = if self.one_in(3) {
            ("memset", format!("i8 {}", self.operand_or_constant(int(8), 0)))
        } else {
            ("memmove", from)
        };
        self.effect(format!("call void @llvm.{name}({to}, {source}, i32 {length}, i1 false)"));
    }

    pub(super) fn atomic(&mut self) {
        let ty = self.pick(&[int(8), int(16), int(32), int(32), int(64), FLOAT, DOUBLE]);
        let place = format!("{}, align {}", self.address(ty.bytes(), ty.bytes(), 0), ty.bytes());
        let (address, align) = place.split_once(", align").unwrap_or_default();
        let order = self.pick(&["monotonic", "monotonic", "acquire", "seq_cst"]);
        let old = if ty.format.is_some() {
            // Some of these flush denormal numbers.
            let [old, new] = self.pair(int(16), 0).map(|small| self.op(format!("sitofp i16 {small} to {ty}")));
            self.effect(format!("store {ty} {old}, {place}"));
            let name = self.pick(&["xchg", "fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum"]);
            self.op(format!("atomicrmw {name} {address}, {ty} {new} {order}, align{align}"))
        } else if self.one_in(4) {
            let ([other, new], present) =
                (self.pair(ty, 0), self.op(format!("load atomic {ty}, {address} {order}, align{align}")));
            let hits = self.condition(ty, 1);
            let expected = self.select(ty, &hits, &present, &other);
            let both =
                self.op(format!("cmpxchg {address}, {ty} {expected}, {ty} {new} {order} monotonic, align{align}"));
            return self.observe(&Type::Struct { members: vec![ty.into(), int(1).into()], is_packed: false }, &both);
        } else {
            let (name, new) = (self.pick(&INTEGER_ATOMICS), self.operand_or_constant(ty, 0));
            self.op(format!("atomicrmw {name} {address}, {ty} {new} {order}, align{align}"))
        };
        if !self.one_in(3) {
            self.observe(&ty.into(), &old);
        }
    }

    /// A stack slot that holds `value` from the function's start.
    pub(super) fn alloca(&mut self, ty: &Type, value: &str) -> String {
        self.in_prologue(|this| {
            let name = this.op(format!("alloca {ty} PRIVATE_SPACE"));
            this.effect(format!("store {ty} {value}, {} {name}", Space::Private));
            name
        })
    }

    fn table(&mut self, element: &Type, space: Space) -> Table {
        let suits = |table: &&Table| table.element == *element && table.space == space;
        if let Some(table) = self.scope.tables.iter().find(suits) {
            return table.clone();
        }
        let len =
            if matches!(element, Type::Number(ty) if ty.bytes() <= 8) { self.pick(&[1, 2, 3, 4, 8, 17]) } else { 2 };
        let ty = Type::Array(len as usize, Box::new(element.clone()));
        let content = ty.random_constant(&mut self.rng);
        let name = if space == Space::Private { self.alloca(&ty, &content) } else { self.name("@table") };
        if let Some(space) = space.to_string().strip_prefix("ptr ") {
            _ = writeln!(self.program.globals, "{name} = internal {space} constant {ty} {content}");
        }
        let table = Table { name, space, len, element: element.clone() };
        self.scope.tables.push(table.clone());
        table
    }

    fn entry(&mut self, element: &Type, space: Space, depth: u32) -> String {
        let Table { name, len, .. } = self.table(element, space);
        let index = self.index(len, depth);
        let address =
            self.op(format!("getelementptr inbounds [{len} x {element}], {space} {name}, i32 0, i32 {index}"));
        format!("{space} {address}")
    }

    pub(super) fn read_table(&mut self, ty: &Type, depth: u32) -> String {
        let spaces = [Space::Constant, Space::Global, Space::Private, Space::Private];
        let space = self.pick(&spaces[..if self.scope.is_uniform { 2 } else { 4 }]);
        let entry = self.entry(ty, space, depth);
        self.op(format!("load {ty}, {entry}"))
    }

    pub(super) fn write_table(&mut self) {
        let ty = self.pick_any(&self.scope.tables.clone()).map_or_else(|| self.data_type(1), |table| table.element);
        let (value, entry) = (self.value(&ty, 1), self.entry(&ty, Space::Private, 0));
        self.effect(format!("store {ty} {value}, {entry}"));
    }
}
