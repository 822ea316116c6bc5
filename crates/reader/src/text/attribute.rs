//! Attributes. Those of one call or declaration gather in a flat list, which is looked up whole, so that a list seen
//! before costs no allocation.

use rustc_hash::FxHashMap;
use warpwave_ir::{Align, Attribute, AttributeKind, AttributeList, Attributes, ConstantKind, Effects, Result, Type};

use super::lexer::Token;
use super::names::{Name, Table};
use super::{Parser, error_at};
use crate::normal::{ANY, DENORMAL_MODES, NONE, bare_key, denormal_attributes, normalize, old_memory_attribute};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Function,
    Result,
    Param(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Item {
    Attribute(Place, Attribute),
    Group(usize),
}

#[derive(Default)]
struct Group {
    /// A group may be defined in several parts.
    positions: Vec<usize>,
    items: Vec<Item>,
}

#[derive(Default)]
pub(super) struct State<'a> {
    group_names: Table<'a, usize>,
    groups: Vec<Group>,
    pending: Vec<Item>,
    lists: FxHashMap<Vec<Item>, Attributes>,
}

impl<'a> State<'a> {
    pub fn declare_group(&mut self, name: Name<'a>, position: usize) {
        let index = self.group_names.get(&name).unwrap_or_else(|| {
            self.group_names.insert(name, self.groups.len());
            self.groups.push(Group::default());
            self.groups.len() - 1
        });
        self.groups[index].positions.push(position);
    }

    fn pending_list(&self) -> AttributeList {
        let mut list = AttributeList::default();
        let items = self.pending.iter().flat_map(|item| match item {
            Item::Group(index) => &self.groups[*index].items[..],
            Item::Attribute(..) => std::slice::from_ref(item),
        });
        for item in items {
            let Item::Attribute(place, attribute) = item else { continue };
            let set = match *place {
                Place::Function => &mut list.function,
                Place::Result => &mut list.result,
                Place::Param(index) => list.param_mut(index),
            };
            set.0.push(attribute.clone());
        }
        [&mut list.function, &mut list.result].into_iter().chain(&mut list.params).for_each(normalize);
        list
    }
}

/// Hints that the IR does not keep.
#[rustfmt::skip]
fn is_dropped(word: &str) -> bool {
    matches!(word,
        "allocalign" | "allockind" | "allocptr" | "allocsize" | "coro_elide_safe" | "coro_only_destroy_when_complete"
        | "dead_on_return" | "dead_on_unwind" | "disable_sanitizer_instrumentation" | "flatten" | "fn_ret_thunk_extern"
        | "hot" | "hybrid_patchable" | "initializes" | "jumptable" | "nocf_check" | "nocreateundeforpoison"
        | "nodivergencesource" | "noext" | "nofreeobj" | "noimplicitfloat" | "noipa" | "nonlazybind" | "nooutline"
        | "noprofile" | "noredzone" | "nosanitize_bounds" | "nosanitize_coverage" | "optdebug" | "optforfuzzing"
        | "presplitcoroutine" | "safestack" | "sanitize_address" | "sanitize_alloc_token" | "sanitize_hwaddress"
        | "sanitize_memory" | "sanitize_memtag" | "sanitize_numerical_stability" | "sanitize_realtime"
        | "sanitize_realtime_blocking" | "sanitize_thread" | "sanitize_type" | "shadowcallstack" | "skipprofile"
        | "speculative_load_hardening" | "ssp" | "sspreq" | "sspstrong" | "swiftasync" | "swifterror" | "swiftself"
        | "uwtable" | "vscale_range" | "writable")
}

fn float_classes(word: &str) -> Option<u64> {
    const SINGLE: [&str; 10] = ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    Some(match word {
        "all" => 0x3FF,
        "nan" => 0x3,
        "inf" => 0x204,
        "norm" => 0x108,
        "sub" => 0x90,
        "zero" => 0x60,
        _ => 1 << SINGLE.iter().position(|&class| class == word)?,
    })
}

impl Parser<'_> {
    pub(super) fn define_attribute_groups(&mut self) -> Result<()> {
        for index in 0..self.attributes.groups.len() {
            for position in std::mem::take(&mut self.attributes.groups[index].positions) {
                self.lex.seek(position);
                self.lex.expect(b'{')?;
                self.attribute_set(Place::Function)?;
                if !self.lex.is(b'}') {
                    return Err(self.lex.expected("an attribute"));
                }
            }
            self.attributes.groups[index].items = std::mem::take(&mut self.attributes.pending);
        }
        Ok(())
    }

    /// Interns the attributes parsed since the last time.
    pub(super) fn take_attributes(&mut self) -> Attributes {
        let state = &mut self.attributes;
        if state.pending.is_empty() {
            return Attributes::NONE;
        }
        let id = state.lists.get(&state.pending).copied().unwrap_or_else(|| {
            let id = self.module.intern_attributes(state.pending_list());
            state.lists.insert(state.pending.clone(), id);
            id
        });
        state.pending.clear();
        id
    }

    /// Parses attributes up to the first token that is not one.
    #[inline]
    pub(super) fn attribute_set(&mut self, place: Place) -> Result<()> {
        loop {
            let token = self.lex.token;
            match token {
                Token::Word if self.keyword_attribute(place)? => {}
                Token::String => {
                    let key = self.lex.string()?;
                    let attribute =
                        if self.lex.eat(b'=') { Attribute::Text(key, self.lex.string()?) } else { bare_key(key) };
                    self.add_attribute(place, attribute);
                }
                // As in LLVM, a group that is never defined is empty.
                Token::Group if place == Place::Function => {
                    let group = self.attributes.group_names.get(&self.lex.name());
                    self.attributes.pending.extend(group.map(Item::Group));
                }
                _ => return Ok(()),
            }
        }
    }

    fn add_attribute(&mut self, place: Place, attribute: Attribute) {
        self.attributes.pending.push(Item::Attribute(place, attribute));
    }

    /// Parses an attribute, if the word starts one.
    fn keyword_attribute(&mut self, place: Place) -> Result<bool> {
        let word = self.lex.spelling();
        let attribute = match word {
            _ if place == Place::Function
                && let Some(memory) = self.lex.eat_keyword(old_memory_attribute) =>
            {
                Some(memory)
            }
            // A function's own alignment is no attribute, though a group may hold it.
            "align" if place == Place::Function => {
                if !self.lex.peek().is(b'=') {
                    return Ok(false);
                }
                self.lex.advance();
                self.attribute_number().map(|_| None)?
            }
            _ if let Some(kind) = self.lex.eat_keyword(AttributeKind::from_keyword) => {
                Some(self.attribute_of_kind(kind)?)
            }
            "memory" => Some(self.memory_attribute()?),
            "range" => self.range_attribute()?,
            "captures" => {
                self.lex.advance();
                let nothing = self.lex.peek().word() == "none" && self.lex.peek().peek().is(b')');
                self.lex.skip_group(b'(')?;
                nothing.then_some(Attribute::Plain(AttributeKind::NoCapture))
            }
            "denormal_fpenv" => self.denormal_attributes(place).map(|()| None)?,
            "inalloca" | "preallocated" => return Err(self.lex.unsupported()),
            _ if is_dropped(word) => {
                self.lex.advance();
                if self.lex.is(b'(') {
                    self.lex.skip()?;
                }
                None
            }
            _ => return Ok(false),
        };
        if let Some(attribute) = attribute {
            self.add_attribute(place, attribute);
        }
        Ok(true)
    }

    fn attribute_of_kind(&mut self, kind: AttributeKind) -> Result<Attribute> {
        use AttributeKind::*;
        let position = self.lex.start;
        Ok(match kind {
            Align | AlignStack => {
                Attribute::Number(kind, checked_alignment(self.attribute_number()?, position)?.bytes())
            }
            Dereferenceable | DereferenceableOrNull => Attribute::Number(kind, self.attribute_number()?),
            NoFpClass => Attribute::Number(kind, self.float_class_mask()?),
            ByRef | ByVal | ElementType | StructRet => Attribute::Typed(kind, self.attribute_type(kind)?),
            _ => Attribute::Plain(kind),
        })
    }

    /// `8`, `=8` or `(8)`.
    fn attribute_number(&mut self) -> Result<u64> {
        let bracketed = !self.lex.eat(b'=') && self.lex.eat(b'(');
        let number = self.lex.unsigned()?;
        if bracketed {
            self.lex.expect(b')')?;
        }
        Ok(number)
    }

    /// Before LLVM 12 the type could be left to the typed pointer.
    fn attribute_type(&mut self, kind: AttributeKind) -> Result<Type> {
        let pointee = self.types.pointee;
        if !self.lex.eat(b'(') {
            return pointee.ok_or_else(|| self.lex.expected(&format!("the type of `{}`", kind.keyword())));
        }
        let ty = self.any_type()?;
        self.types.pointee = pointee;
        self.lex.expect(b')')?;
        Ok(ty)
    }

    fn float_class_mask(&mut self) -> Result<u64> {
        if self.lex.peek().token == Token::Number {
            return Ok(self.attribute_number()? & 0x3FF);
        }
        self.lex.expect(b'(')?;
        let mut mask = 0;
        while !self.lex.eat(b')') {
            mask |= self.lex.expect_keyword("a class of floats", float_classes)?;
        }
        Ok(mask)
    }

    /// Passes the `name:` that may start an item of an attribute. Empty when there is none.
    fn item_label(&mut self) -> String {
        if self.lex.token == Token::Label {
            return self.lex.name().text();
        }
        if !self.lex.peek().is(b':') {
            return String::new();
        }
        let word = self.lex.word();
        self.lex = self.lex.peek().peek();
        word.to_owned()
    }

    /// A location that the IR does not tell apart adds its effects to the one it was split from.
    fn memory_attribute(&mut self) -> Result<Attribute> {
        self.lex.advance();
        let [mut arguments, mut inaccessible, mut other] = [NONE; 3];
        self.list(*b"()", |parser| {
            let (position, location) = (parser.lex.start, parser.item_label());
            let effects = parser.lex.expect_keyword("`none`, `read`, `write` or `readwrite`", |word| match word {
                "none" => Some(NONE),
                "read" => Some(Effects::READ),
                "write" => Some(Effects::WRITE),
                "readwrite" => Some(ANY),
                _ => None,
            })?;
            match location.as_str() {
                "" => [arguments, inaccessible, other] = [effects; 3],
                "argmem" => arguments = effects,
                "inaccessiblemem" => inaccessible = effects,
                "errnomem" => other |= effects,
                _ if location.starts_with("target_mem") => inaccessible |= effects,
                _ => return Err(parser.lex.error_about(position, "is not a kind of memory")),
            }
            Ok(())
        })?;
        Ok(Attribute::Memory { arguments, inaccessible, other })
    }

    fn range_attribute(&mut self) -> Result<Option<Attribute>> {
        self.lex.advance();
        self.lex.expect(b'(')?;
        let (ty, low) = self.ty().and_then(|ty| Ok((ty, self.number(ty)?)))?;
        self.lex.expect(b',')?;
        let high = self.number(ty)?;
        self.lex.expect(b')')?;
        Ok(match (low, high) {
            (ConstantKind::Bits(low), ConstantKind::Bits(high)) if ty.width() <= 64 => {
                Some(Attribute::Range { ty, low, high })
            }
            _ => None,
        })
    }

    /// `denormal_fpenv(output|input, float: output|input)`.
    fn denormal_attributes(&mut self, place: Place) -> Result<()> {
        let mode = |parser: &mut Self| {
            parser.lex.expect_keyword("a denormal mode", |word| DENORMAL_MODES.iter().position(|mode| mode.0 == word))
        };
        let (mut general, mut float) = (None, None);
        self.lex.advance();
        self.list(*b"()", |parser| {
            let position = parser.lex.start;
            let modes = match parser.item_label().as_str() {
                "" => &mut general,
                "float" => &mut float,
                _ => return Err(parser.lex.error_about(position, "has no denormal mode of its own")),
            };
            let output = mode(parser)?;
            *modes = Some([output, if parser.lex.eat(b'|') { mode(parser)? } else { output }]);
            Ok(())
        })?;
        let general = general.unwrap_or_default();
        denormal_attributes(general, float.unwrap_or(general)).for_each(|modes| self.add_attribute(place, modes));
        Ok(())
    }

    /// Parses `align N`, if that comes next.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Option<Align>> {
        if !self.lex.eat_word("align") {
            return Ok(None);
        }
        let position = self.lex.start;
        checked_alignment(self.attribute_number()?, position).map(Some)
    }
}

fn checked_alignment(bytes: u64, position: usize) -> Result<Align> {
    Align::from_bytes(bytes).ok_or_else(|| error_at(position, "an alignment must be a power of two, up to 2^32"))
}
