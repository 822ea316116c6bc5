//! Attribute groups, each for one function, result or parameter, and the lists that combine them.

use rustc_hash::FxHashMap;
use warpwave_ir::{
    AsmId, Attribute, AttributeKind, AttributeList, AttributeSet, Attributes, Effects, Result, Type, bail,
};

use super::Reader;
use super::record::{Fields, Record, damaged, lookup, lookup_optional};
use super::stream::Block;
use crate::normal::{ANY, bare_key, denormal_attributes, normalize, old_memory_attribute};

const LIST: u64 = 2;
const GROUP: u64 = 3;

const RESULT_SLOT: u32 = 0;
const FUNCTION_SLOT: u32 = u32::MAX;

const IN_ALLOCA: u64 = 38;
const PREALLOCATED: u64 = 65;
const MEMORY: u64 = 86;
const RANGE: u64 = 92;
const CAPTURES: u64 = 102;
const DENORMAL_MODES: u64 = 106;
/// Up to here, whatever [`kind`] leaves out is known to be a mere hint.
const LAST_KNOWN_KIND: u64 = 109;

fn kind(number: u64) -> Option<AttributeKind> {
    use AttributeKind::*;
    Some(match number {
        1 => Align,
        2 => AlwaysInline,
        3 => ByVal,
        4 => InlineHint,
        5 => InReg,
        6 => MinSize,
        7 => Naked,
        8 => Nest,
        9 => NoAlias,
        10 => NoBuiltin,
        11 => NoCapture,
        12 => NoDuplicate,
        14 => NoInline,
        17 => NoReturn,
        18 => NoUnwind,
        19 => OptSize,
        20 => ReadNone,
        21 => ReadOnly,
        22 => Returned,
        23 => ReturnsTwice,
        24 => SignExt,
        25 => AlignStack,
        29 => StructRet,
        34 => ZeroExt,
        35 => Builtin,
        36 => Cold,
        37 => OptNone,
        39 => NonNull,
        41 => Dereferenceable,
        42 => DereferenceableOrNull,
        43 => Convergent,
        48 => NoRecurse,
        52 => WriteOnly,
        53 => Speculatable,
        54 => StrictFp,
        60 => ImmArg,
        61 => WillReturn,
        62 => NoFree,
        63 => NoSync,
        66 => NoMerge,
        67 => NullPointerIsValid,
        68 => NoUndef,
        69 => ByRef,
        70 => MustProgress,
        71 => NoCallback,
        77 => ElementType,
        87 => NoFpClass,
        _ => return None,
    })
}

fn old_memory(number: u64) -> Option<Attribute> {
    old_memory_attribute(match number {
        20 => "readnone",
        21 => "readonly",
        45 => "argmemonly",
        49 => "inaccessiblememonly",
        50 => "inaccessiblemem_or_argmemonly",
        52 => "writeonly",
        _ => return None,
    })
}

/// Two bits for each kind of memory. Before LLVM 21 there were three kinds, with all other memory in `errno`'s place.
/// The kinds that follow these belong to other targets.
fn memory(field: u64) -> Attribute {
    let [arguments, inaccessible, errno, other] =
        std::array::from_fn(|index| Effects::from_bits_truncate((field >> (2 * index)) as u8) & ANY);
    Attribute::Memory { arguments, inaccessible, other: errno | other }
}

/// Before LLVM 12, these took their type from the pointer that they stood on.
fn lacks_type(attribute: &Attribute) -> bool {
    matches!(attribute, Attribute::Plain(AttributeKind::ByVal | AttributeKind::StructRet))
}

struct Group {
    /// The result, the function, or a parameter counted from 1.
    slot: u32,
    attributes: AttributeSet,
    /// About the memory that a copy takes.
    size: usize,
}

#[derive(Default)]
pub struct AttributeTable {
    groups: FxHashMap<u64, Group>,
    /// Each list, and whether an attribute in it lacks its type.
    lists: Vec<(Attributes, bool)>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_attributes(&mut self, block: Block<'a>) -> Result<()> {
        let (mut cursor, mut record) = (block.enter(&self.block_info), Record::default());
        while cursor.next_record(&mut record)? {
            match record.code {
                GROUP => self.read_group(record.reader())?,
                LIST => self.read_list(&record.fields)?,
                code => return Err(self.unknown_record("attribute", code)),
            }
        }
        Ok(())
    }

    fn read_group(&mut self, mut fields: Fields) -> Result<()> {
        let size = size_of::<Attribute>() * fields.0.len() / 8;
        let (id, slot) = (fields.next()?, fields.next()? as u32);
        let mut attributes = AttributeSet::default();
        while let Some(form) = fields.optional() {
            if let (0, FUNCTION_SLOT, Some(memory)) = (form, slot, fields.0.first().copied().and_then(old_memory)) {
                attributes.0.push(memory);
                fields.next()?;
            } else if let (1, [DENORMAL_MODES, ..]) = (form, fields.0) {
                let [_, modes] = fields.array()?;
                let mode = |index: u32| (modes >> (2 * index) & 3) as usize;
                attributes.0.extend(denormal_attributes([mode(0), mode(1)], [mode(2), mode(3)]));
            } else {
                attributes.0.extend(self.read_attribute(form, &mut fields)?);
            }
        }
        normalize(&mut attributes);
        self.attributes.groups.insert(id, Group { slot, attributes, size });
        Ok(())
    }

    /// `None` for an attribute that we drop.
    fn read_attribute(&self, form: u64, fields: &mut Fields) -> Result<Option<Attribute>> {
        Ok(match form {
            0 | 1 | 5..=8
                if let Some(&number) = fields.0.first()
                    && number > LAST_KNOWN_KIND =>
            {
                return Err(self.producer.unknown(format_args!("attribute {number}")));
            }
            0 | 5 | 6 if matches!(fields.0.first(), Some(&(IN_ALLOCA | PREALLOCATED))) => {
                bail!("`inalloca` and `preallocated` are not supported")
            }
            0 | 5 => kind(fields.next()?).map(Attribute::Plain),
            1 => match fields.array()? {
                [MEMORY, value] => Some(memory(value)),
                [CAPTURES, value] => (value == 0).then_some(Attribute::Plain(AttributeKind::NoCapture)),
                // Zero says nothing. Zig writes `align 0`.
                [_, 0] => None,
                [number, value] => kind(number).map(|kind| Attribute::Number(kind, value)),
            },
            3 => Some(bare_key(fields.terminated_text()?)),
            4 => Some(Attribute::Text(fields.terminated_text()?, fields.terminated_text()?)),
            6 => {
                let [number, ty] = fields.array()?;
                kind(number).map(|kind| self.types.get(ty).map(|ty| Attribute::Typed(kind, ty))).transpose()?
            }
            7 => {
                let [number, bits] = fields.array()?;
                let range = fields.range(bits)?.filter(|_| number == RANGE);
                range.map(|[low, high]| Attribute::Range { ty: Type::int(bits as u32), low, high })
            }
            8 => {
                let [_, count, bits] = fields.array()?;
                (0..count).try_for_each(|_| fields.range(bits).map(drop))?;
                None
            }
            _ => return Err(self.unknown_record("attribute", form)),
        })
    }

    fn read_list(&mut self, groups: &[u64]) -> Result<()> {
        let mut list = AttributeList::default();
        for id in groups {
            let group = self.attributes.groups.get(id).ok_or_else(|| damaged("an attribute group is not defined"))?;
            self.spend(group.size)?;
            let set = match group.slot {
                _ if group.attributes.0.is_empty() => continue,
                FUNCTION_SLOT => &mut list.function,
                RESULT_SLOT => &mut list.result,
                slot => self.param_attributes(&mut list, slot as usize - 1)?,
            };
            set.0.extend_from_slice(&group.attributes.0);
        }
        let lacks_types = list.params.iter().flat_map(|set| &set.0).any(lacks_type);
        self.attributes.lists.push((self.module.intern_attributes(list), lacks_types));
        Ok(())
    }

    fn param_attributes<'l>(&self, list: &'l mut AttributeList, index: usize) -> Result<&'l mut AttributeSet> {
        if let Some(gap) = index.checked_sub(list.params.len()) {
            self.spend(gap.saturating_mul(size_of::<AttributeSet>()))?;
            list.params.resize_with(index + 1, Default::default);
        }
        Ok(&mut list.params[index])
    }

    /// The list that a field names, on a function or call whose type has the id `signature`.
    #[inline]
    pub(super) fn attribute_list(&mut self, field: u64, signature: u64) -> Result<Attributes> {
        match lookup_optional(&self.attributes.lists, field, "attribute list")? {
            None => Ok(Attributes::NONE),
            Some(&(attributes, false)) => Ok(attributes),
            Some(&(attributes, true)) => self.with_pointee_types(attributes, signature),
        }
    }

    fn with_pointee_types(&mut self, attributes: Attributes, signature: u64) -> Result<Attributes> {
        let mut list = self.module[attributes].clone();
        for (index, set) in list.params.iter_mut().enumerate() {
            self.spend(size_of_val(set) + size_of_val(&*set.0))?;
            for attribute in set.0.iter_mut().filter(|attribute| lacks_type(attribute)) {
                if let Attribute::Plain(kind) = *attribute {
                    *attribute = Attribute::Typed(kind, self.param_pointee(signature, index)?);
                }
            }
        }
        Ok(self.module.intern_attributes(list))
    }

    /// Gives `elementtype` to the indirect operands of inline assembly, which lacked it before LLVM 14.
    pub(super) fn with_element_types(
        &mut self,
        attributes: Attributes,
        signature: u64,
        asm: AsmId,
    ) -> Result<Attributes> {
        let constraints = &self.module.inline_asm[asm].constraints;
        if !constraints.contains('*') {
            return Ok(attributes);
        }
        let mut list = self.module[attributes].clone();
        let takes_argument = |item: &&str| item.contains('*') || !item.starts_with(['=', '~', '!']);
        for (index, item) in constraints.split(',').filter(takes_argument).enumerate() {
            if item.contains('*') && !list.param(index).has(AttributeKind::ElementType) {
                let attribute = Attribute::Typed(AttributeKind::ElementType, self.param_pointee(signature, index)?);
                let set = self.param_attributes(&mut list, index)?;
                set.0.push(attribute);
                normalize(set);
            }
        }
        Ok(self.module.intern_attributes(list))
    }

    fn param_pointee(&self, signature: u64, index: usize) -> Result<Type> {
        let pointer = *lookup(self.types.params(signature)?, index as u64, "type for parameter")?;
        self.types.get(self.types.pointee(pointer)?)
    }
}
