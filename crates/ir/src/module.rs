//! A module: its symbols and the tables that their bodies share.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{
    AttributeKind, AttributeList, Attributes, ConstId, Constant, ConstantKind, Effects, Flags, Function, Global,
    GlobalId, Inst, Metadata, MetadataId, MetadataTable, Op, Ordering, SourceMap, SyncScope, Type, Types, Value, id,
};

id!(AsmId, "asm");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: String,
    pub constraints: String,
    pub side_effects: bool,
    pub align_stack: bool,
}

#[derive(Clone)]
pub struct Module {
    pub source_filename: String,
    /// Empty when the module has none.
    pub triple: String,
    /// Module-level assembly, a newline after each line.
    pub asm: String,
    pub types: Types,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub bodies: SecondaryMap<GlobalId, Option<Box<Function>>>,
    pub constants: PrimaryMap<ConstId, Constant>,
    pub inline_asm: PrimaryMap<AsmId, InlineAsm>,
    pub metadata: MetadataTable,
    pub source: SourceMap,
    attribute_lists: Vec<AttributeList>,
    attribute_ids: FxHashMap<AttributeList, Attributes>,
    sync_scopes: Vec<String>,
}

impl Default for Module {
    fn default() -> Self {
        Self {
            source_filename: String::new(),
            triple: String::new(),
            asm: String::new(),
            types: Types::default(),
            globals: PrimaryMap::new(),
            bodies: SecondaryMap::new(),
            constants: PrimaryMap::new(),
            inline_asm: PrimaryMap::new(),
            metadata: MetadataTable::default(),
            source: SourceMap::default(),
            attribute_lists: vec![AttributeList::default()],
            attribute_ids: [(AttributeList::default(), Attributes::NONE)].into_iter().collect(),
            sync_scopes: vec!["singlethread".to_owned(), String::new()],
        }
    }
}

impl Module {
    pub fn add_constant(&mut self, ty: Type, kind: ConstantKind) -> ConstId {
        self.constants.push(Constant { ty, kind })
    }

    /// The leaf that stands for a constant in a function.
    #[inline]
    pub fn constant_op(&self, id: ConstId) -> Op {
        match self[id].kind {
            ConstantKind::Bits(bits) => Op::Const(bits),
            ConstantKind::Undef => Op::Undef,
            ConstantKind::Poison => Op::Poison,
            ConstantKind::Global(global) => Op::Global(global),
            _ => Op::Constant(id),
        }
    }

    pub fn intern_attributes(&mut self, list: AttributeList) -> Attributes {
        if let Some(&known) = self.attribute_ids.get(&list) {
            return known;
        }
        let id = Attributes(self.attribute_lists.len() as u32);
        self.attribute_lists.push(list.clone());
        self.attribute_ids.insert(list, id);
        id
    }

    /// `None` once there are too many scopes. The system scope's name is empty.
    pub fn intern_sync_scope(&mut self, name: &str) -> Option<SyncScope> {
        let index = self.sync_scopes.iter().position(|known| known == name).unwrap_or(self.sync_scopes.len());
        let scope = SyncScope(u8::try_from(index).ok()?);
        if index == self.sync_scopes.len() {
            self.sync_scopes.push(name.to_owned());
        }
        Some(scope)
    }

    pub fn sync_scope_name(&self, scope: SyncScope) -> &str {
        &self.sync_scopes[usize::from(scope.0)]
    }

    /// Removes symbols that nothing uses any more. The others keep their order and get new ids.
    pub fn retain_globals(&mut self, keep: impl Fn(GlobalId) -> bool) {
        let (mut new_ids, mut bodies) = (SecondaryMap::new(), std::mem::take(&mut self.bodies));
        for (old, global) in std::mem::take(&mut self.globals).into_iter().filter(|&(id, _)| keep(id)) {
            let new = self.globals.push(global);
            (new_ids[old], self.bodies[new]) = (Some(new), bodies[old].take());
        }
        self.bodies.values_mut().flatten().for_each(|function| function.renumber_globals(|id| new_ids[id]));
        for constant in self.constants.values_mut() {
            if let ConstantKind::Global(id) = constant.kind {
                constant.kind = new_ids[id].map_or(ConstantKind::Poison, ConstantKind::Global);
            }
        }
    }

    /// Searches every symbol: build a map to look up many.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.globals.iter().find(|(_, global)| global.name == name).map(|(id, _)| id)
    }

    /// The attributes of a function; none for any other symbol.
    pub fn function_attributes(&self, id: GlobalId) -> &AttributeList {
        &self[self[id].function().map_or(Attributes::NONE, |info| info.attributes)]
    }

    /// The integer that a metadata node holds.
    pub fn metadata_number(&self, id: MetadataId) -> Option<u64> {
        let Metadata::Constant(constant) = self.metadata.nodes[id] else { return None };
        if let ConstantKind::Bits(bits) = self[constant].kind { Some(bits) } else { None }
    }

    /// The value of an entry of `llvm.module.flags`.
    pub fn flag(&self, name: &str) -> Option<MetadataId> {
        self.metadata.named("llvm.module.flags").iter().find_map(|&flag| match *self.metadata.items(flag) {
            [_, Some(key), value] if self.metadata.string(key) == Some(name) => value,
            _ => None,
        })
    }

    /// What an instruction does besides giving its result.
    #[inline]
    pub fn effects(&self, function: &Function, value: Value) -> Effects {
        self.effects_of(function, &function[value], function.operands(value))
    }

    /// As [`Module::effects`], for an instruction that is not in the function yet.
    #[inline]
    pub fn effects_of(&self, function: &Function, inst: &Inst, operands: &[Value]) -> Effects {
        const ORDERED: Effects = Effects::READ.union(Effects::WRITE).union(Effects::OTHER);
        match inst.op {
            Op::Load(access) | Op::Store(access)
                if inst.flags.contains(Flags::VOLATILE) || access.ordering != Ordering::NotAtomic =>
            {
                ORDERED
            }
            Op::Load(_) => Effects::READ,
            Op::Store(_) => Effects::WRITE,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(..) | Op::VaArg | Op::LandingPad { .. } => ORDERED,
            Op::Intrinsic(_) | Op::Call(_) if inst.flags.contains(Flags::VOLATILE) => ORDERED,
            Op::Intrinsic(intrinsic) => intrinsic.effects(),
            Op::Transfer { .. } => ORDERED,
            Op::Call(call) if inst.flags.contains(Flags::VOLATILE) => {
                ORDERED | self.call_effects(function.op(operands[0]), call.attributes)
            }
            Op::Call(call) => self.call_effects(function.op(operands[0]), call.attributes),
            op if op.is_terminator() => Effects::OTHER,
            _ => Effects::empty(),
        }
    }

    fn call_effects(&self, callee: Op, attributes: Attributes) -> Effects {
        let site = &self[attributes].function;
        let mut convergent = site.has(AttributeKind::Convergent);
        let mut effects = site.effects();
        match callee {
            Op::Global(id) if let Some(info) = self[id].function() => {
                if let Some(known) = info.effects.or(info.intrinsic.map(|intrinsic| intrinsic.effects())) {
                    return known;
                }
                let declared = &self[info.attributes].function;
                convergent |= declared.has(AttributeKind::Convergent);
                effects &= declared.effects();
            }
            Op::Asm(id) if self.inline_asm[id].side_effects => effects |= Effects::OTHER,
            Op::Asm(_) => effects -= Effects::OTHER,
            _ => {}
        }
        if convergent { effects | Effects::CONVERGENT } else { effects }
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl Index<ConstId> for Module {
    type Output = Constant;

    #[inline]
    fn index(&self, id: ConstId) -> &Constant {
        &self.constants[id]
    }
}

impl Index<Attributes> for Module {
    type Output = AttributeList;

    #[inline]
    fn index(&self, id: Attributes) -> &AttributeList {
        &self.attribute_lists[id.0 as usize]
    }
}
