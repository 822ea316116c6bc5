//! The records that declare functions, variables and aliases.

use warpwave_ir::{
    CallConv, Comdat, ComdatKind, ConstantKind, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Result, Type,
    UnnamedAddr, Variable, Visibility, bail, name,
};

use super::Reader;
use super::record::{Fields, Record, alignment, damaged, lookup, lookup_optional, text};
use super::stream::Block;
use super::types::address_space;

#[derive(Default)]
pub struct SymbolTables<'a> {
    /// Absent in the first version of the format, which libdevice still has: there a block of its own gives the names.
    pub strings: Option<&'a [u8]>,
    pub sections: Vec<String>,
    comdats: Vec<Comdat>,
    /// Initialisers, aliasees and personalities, which are read after their symbols.
    awaited: Vec<(GlobalId, u64)>,
    /// The functions that have a body, in the order of those.
    pub defined: Vec<GlobalId>,
}

/// The fields that every kind of symbol has, each in another place.
#[derive(Default)]
struct Properties {
    linkage: u64,
    visibility: u64,
    unnamed_addr: u64,
    dso_local: u64,
    align: u64,
    section: u64,
    comdat: u64,
    /// The constant that it waits for, counted from 1.
    constant: u64,
}

fn linkage(number: u64) -> Result<Linkage> {
    Ok(match number {
        0 | 5 | 6 | 15 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 | 13 | 14 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        1 | 16 => Linkage::Weak,
        10 | 17 => Linkage::WeakOdr,
        4 | 18 => Linkage::LinkOnce,
        11 | 19 => Linkage::LinkOnceOdr,
        _ => return Err(damaged("a symbol's linkage is not valid")),
    })
}

pub fn convention(field: u64) -> CallConv {
    CallConv(field as u16 & 0x3FF)
}

impl<'a> Reader<'a> {
    fn symbol_name(&self, fields: &mut Fields) -> Result<String> {
        let Some(strings) = self.symbols.strings else { return Ok(String::new()) };
        let (start, len) = (fields.index()?, fields.index()?);
        let bytes = strings.get(start..).and_then(|rest| rest.get(..len));
        let bytes = bytes.ok_or_else(|| damaged("a name lies outside the string table"))?;
        self.spend(len)?;
        Ok(name::from_bytes(bytes))
    }

    pub(super) fn read_comdat(&mut self, mut fields: Fields) -> Result<()> {
        let name = self.symbol_name(&mut fields)?;
        let kind = *lookup(ComdatKind::ALL, fields.next()?.wrapping_sub(1), "kind of comdat")?;
        let name = if self.symbols.strings.is_some() { name } else { fields.counted_text()? };
        self.symbols.comdats.push(Comdat { name, kind });
        Ok(())
    }

    /// Reads a symbol's name, then the rest of its record with `read`.
    pub(super) fn read_symbol(
        &mut self,
        mut fields: Fields,
        read: fn(&mut Self, Fields) -> Result<Global>,
    ) -> Result<()> {
        let name = self.symbol_name(&mut fields)?;
        let global = read(self, fields).map_err(|error| error.inside(&name))?;
        self.constants.add_global(self.module.globals.next_key(), global.space);
        self.module.globals.push(Global { name, ..global });
        Ok(())
    }

    pub(super) fn variable(&mut self, mut fields: Fields) -> Result<Global> {
        let [ty, bits, constant, linkage, align, section] = fields.array()?;
        let [visibility, thread_local, unnamed_addr, external, _storage_class, comdat, attributes, dso_local] =
            std::array::from_fn(|_| fields.or_zero());
        let (value_type, space) = match bits & 2 {
            0 => (self.types.get(self.types.pointee(ty)?)?, self.types.get(ty)?.space()),
            _ => (self.types.get(ty)?, address_space(bits >> 2)?),
        };
        let variable = Variable {
            initializer: None,
            constant: bits & 1 != 0,
            thread_local: thread_local != 0,
            externally_initialized: external != 0,
            attributes: self.attribute_list(attributes, ty)?,
        };
        let properties = Properties { linkage, visibility, unnamed_addr, dso_local, align, section, comdat, constant };
        self.symbol(GlobalKind::Variable(variable), value_type, space, &properties)
    }

    pub(super) fn function(&mut self, mut fields: Fields) -> Result<Global> {
        let [ty, conv, is_declaration, linkage, attributes, align, section, visibility] = fields.array()?;
        let [_collector, unnamed_addr, prologue, _storage_class, comdat, prefix, constant, dso_local, space] =
            std::array::from_fn(|_| fields.or_zero());
        let ty = if self.types.get(ty)?.is_pointer() { self.types.pointee(ty)? } else { ty };
        let signature = self.types.get(ty)?;
        if self.module.types.signature(signature).is_none() {
            return Err(damaged("a function does not have a function type"));
        }
        if prologue != 0 || prefix != 0 {
            bail!("`prefix` and `prologue` data are not supported");
        }
        if is_declaration == 0 {
            self.symbols.defined.push(self.module.globals.next_key());
        }
        let info = FunctionInfo::new(convention(conv), self.attribute_list(attributes, ty)?, is_declaration == 0);
        let properties = Properties { linkage, visibility, unnamed_addr, dso_local, align, section, comdat, constant };
        self.symbol(GlobalKind::Function(info), signature, address_space(space)?, &properties)
    }

    pub(super) fn alias(&mut self, mut fields: Fields) -> Result<Global> {
        let [ty, space, aliasee, linkage] = fields.array()?;
        let [visibility, _storage_class, _thread_local, unnamed_addr, dso_local] =
            std::array::from_fn(|_| fields.or_zero());
        let (constant, space) = (aliasee.saturating_add(1), address_space(space)?);
        let properties = Properties { linkage, visibility, unnamed_addr, dso_local, constant, ..Properties::default() };
        let kind = GlobalKind::Alias(self.module.add_constant(Type::pointer(space), ConstantKind::Poison));
        self.symbol(kind, self.types.get(ty)?, space, &properties)
    }

    fn symbol(&mut self, kind: GlobalKind, value_type: Type, space: u32, fields: &Properties) -> Result<Global> {
        const UNNAMED_ADDR: [UnnamedAddr; 2] = [UnnamedAddr::Global, UnnamedAddr::Local];
        let mut global = Global::new(String::new(), kind, value_type, space);
        global.linkage = linkage(fields.linkage)?;
        if !global.linkage.is_local() {
            global.visibility = *lookup(Visibility::ALL, fields.visibility, "visibility")?;
        }
        let is_hidden = global.visibility != Visibility::Default && global.linkage != Linkage::ExternWeak;
        global.dso_local = fields.dso_local != 0 || global.linkage.is_local() || is_hidden;
        global.unnamed_addr = lookup_optional(&UNNAMED_ADDR, fields.unnamed_addr, "kind of `unnamed_addr`")?.copied();
        global.align = alignment(fields.align)?;
        global.section = lookup_optional(&self.symbols.sections, fields.section, "section")?.cloned();
        global.comdat = lookup_optional(&self.symbols.comdats, fields.comdat, "comdat")?.cloned();
        self.spend(global.section.as_ref().map_or(0, String::len))?;
        self.spend(global.comdat.as_ref().map_or(0, |comdat| comdat.name.len()))?;
        if let Some(constant) = fields.constant.checked_sub(1) {
            self.symbols.awaited.push((self.module.globals.next_key(), constant));
        }
        Ok(global)
    }

    /// The names of a module that has no string table.
    pub(super) fn read_symbol_names(&mut self, block: Block<'a>) -> Result<()> {
        const SYMBOL: u64 = 1;
        const SYMBOL_WITH_OFFSET: u64 = 3;
        let (mut cursor, mut record) = (block.enter(&self.block_info), Record::default());
        while cursor.next_record(&mut record)? {
            if matches!(record.code, SYMBOL | SYMBOL_WITH_OFFSET) {
                let mut fields = record.reader();
                let id = self.constants.global(fields.next()?)?;
                fields.take(usize::from(record.code == SYMBOL_WITH_OFFSET))?;
                self.module.globals[id].name = text(fields.0);
            }
        }
        Ok(())
    }

    /// Gives symbols the constants that they wait for.
    pub(super) fn complete_symbols(&mut self) -> Result<()> {
        for &(id, constant) in &self.symbols.awaited {
            let constant = self.constants.in_module(constant, &mut self.module);
            let constant = constant.map_err(|error| error.inside(&self.module[id].name))?;
            match &mut self.module.globals[id].kind {
                GlobalKind::Function(info) => info.personality = Some(constant),
                GlobalKind::Variable(variable) => variable.initializer = Some(constant),
                GlobalKind::Alias(aliasee) => *aliasee = constant,
            }
        }
        Ok(())
    }
}
