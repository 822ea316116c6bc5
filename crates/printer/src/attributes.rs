//! Attributes, sorted within each set, and their numbered groups.

use warpwave_ir::{Attribute, AttributeKind, AttributeSet, Effects};

use crate::Printer;
use crate::spelling::{number, quoted};

/// The words of `nofpclass` with their masks, each before those that it includes.
const FLOAT_CLASSES: [(&str, u64); 16] = [
    ("all", 0x3FF),
    ("nan", 0x003),
    ("snan", 0x001),
    ("qnan", 0x002),
    ("inf", 0x204),
    ("ninf", 0x004),
    ("pinf", 0x200),
    ("zero", 0x060),
    ("nzero", 0x020),
    ("pzero", 0x040),
    ("sub", 0x090),
    ("nsub", 0x010),
    ("psub", 0x080),
    ("norm", 0x108),
    ("nnorm", 0x008),
    ("pnorm", 0x100),
];

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Inline,
    Group,
}

impl Printer<'_> {
    /// The attributes of a parameter or a result, with a space before each.
    pub fn attributes(&mut self, set: &AttributeSet) {
        self.attributes_in(set, Place::Inline);
    }

    /// A space and the group's number, unless the set is empty.
    pub fn attribute_group(&mut self, set: &AttributeSet) {
        if !set.0.is_empty() {
            let group = self.capture(|this| this.attributes_in(set, Place::Group));
            let number = self.attribute_groups.number(group);
            put!(self, " #{number}");
        }
    }

    pub fn attribute_group_definitions(&mut self) {
        for (number, group) in self.attribute_groups.items().iter().enumerate() {
            put!(self, "attributes #{number} = {{{group} }}\n");
        }
    }

    fn attributes_in(&mut self, set: &AttributeSet, place: Place) {
        let mut sorted: Vec<_> = set.0.iter().collect();
        sorted.sort_by_key(|attribute| match attribute {
            Attribute::Plain(kind) => (0, kind.keyword()),
            Attribute::Typed(kind, _) => (1, kind.keyword()),
            Attribute::Number(kind, _) => (2, kind.keyword()),
            Attribute::Memory { .. } => (3, ""),
            Attribute::Range { .. } => (4, ""),
            Attribute::Text(key, _) => (5, key.as_str()),
        });
        for attribute in sorted {
            self.text(" ");
            self.attribute(attribute, place);
        }
    }

    fn attribute(&mut self, attribute: &Attribute, place: Place) {
        use AttributeKind::{Align, AlignStack, NoCapture, NoFpClass};
        match *attribute {
            Attribute::Plain(NoCapture) => self.text("captures(none)"),
            Attribute::Plain(kind) => self.text(kind.keyword()),
            Attribute::Number(kind @ (Align | AlignStack), bytes) if place == Place::Group => {
                put!(self, "{}={bytes}", kind.keyword());
            }
            Attribute::Number(Align, bytes) => put!(self, "align {bytes}"),
            Attribute::Number(NoFpClass, mask) => put!(self, "nofpclass({})", float_classes(mask).join(" ")),
            Attribute::Number(kind, value) => put!(self, "{}({value})", kind.keyword()),
            Attribute::Typed(kind, ty) => {
                put!(self, "{}(", kind.keyword());
                self.ty(ty);
                self.text(")");
            }
            Attribute::Memory { arguments, inaccessible, other } => {
                put!(self, "memory({}", access(other));
                for (location, effects) in [("argmem", arguments), ("inaccessiblemem", inaccessible)] {
                    if effects != other {
                        put!(self, ", {location}: {}", access(effects));
                    }
                }
                self.text(")");
            }
            Attribute::Range { ty, low, high } => {
                // A range takes numbers even for `i1`.
                let ty = ty.element();
                let bound =
                    |bits: u64| if ty.width() == 1 { bits.to_string() } else { number(ty, &[bits]).to_string() };
                put!(self, "range({ty:?} {}, {})", bound(low), bound(high));
            }
            Attribute::Text(ref key, ref value) if value.is_empty() => put!(self, "{}", quoted(key)),
            Attribute::Text(ref key, ref value) => put!(self, "{}={}", quoted(key), quoted(value)),
        }
    }
}

fn float_classes(mut mask: u64) -> Vec<&'static str> {
    let mut words = Vec::new();
    for (word, classes) in FLOAT_CLASSES {
        if mask & classes == classes {
            mask &= !classes;
            words.push(word);
        }
    }
    words
}

fn access(effects: Effects) -> &'static str {
    match (effects.contains(Effects::READ), effects.contains(Effects::WRITE)) {
        (false, false) => "none",
        (true, false) => "read",
        (false, true) => "write",
        (true, true) => "readwrite",
    }
}
