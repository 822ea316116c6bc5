//! Drops the definitions that nothing outside the module can reach. They stay as declarations that nothing uses, so
//! that no id changes.
//!
//! It works on source form, and stops searching as soon as every symbol in doubt has been found.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use warpwave_ir::{
    AttributeKind, CallConv, ConstId, ConstantKind, FunctionInfo, Global, GlobalId, GlobalKind, Linkage, Module, Op,
    Variable,
};

pub fn remove_unreached(module: &mut Module) {
    let (doubted, roots): (Vec<GlobalId>, _) = module.globals.keys().partition(|&id| is_discardable(module, id));
    if doubted.is_empty() {
        return;
    }
    let mut search = Search {
        module,
        unreached: SecondaryMap::new(),
        unreached_count: doubted.len(),
        seen_constants: SecondaryMap::new(),
        globals: roots,
        constants: Vec::new(),
    };
    doubted.iter().for_each(|&id| search.unreached[id] = true);
    search.run();
    search.reach_from_assembly(&doubted);
    let unreached = search.unreached;
    for id in doubted.into_iter().filter(|&id| unreached[id]) {
        undefine(module, id);
    }
}

/// Assembly can name a symbol in its text.
pub fn words_of_assembly(module: &Module) -> impl Iterator<Item = &str> {
    let texts = module.inline_asm.values().map(|asm| &asm.text).chain([&module.asm]);
    texts.flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')).filter(|word| !word.is_empty())
}

/// The host finds kernels, and the variables that it initialises, by name, whatever their linkage. It may look for a
/// `linkonce_odr` symbol too, so of those only the functions that are meant to be inlined go.
fn is_discardable(module: &Module, id: GlobalId) -> bool {
    let global = &module[id];
    let known_to_host = global.is_kernel() || global.variable().is_some_and(|variable| variable.externally_initialized);
    match global.linkage {
        _ if known_to_host => false,
        Linkage::Internal | Linkage::Private | Linkage::AvailableExternally => true,
        Linkage::LinkOnceOdr => module.function_attributes(id).function.has(AttributeKind::AlwaysInline),
        _ => false,
    }
}

fn undefine(module: &mut Module, id: GlobalId) {
    let global = &module[id];
    let (conv, attributes) =
        global.function().map_or((CallConv::C, Default::default()), |info| (info.conv, info.attributes));
    let kind = match module.types.signature(global.value_type) {
        Some(_) => GlobalKind::Function(FunctionInfo::new(conv, attributes, false)),
        None => GlobalKind::Variable(Variable::default()),
    };
    let global = &mut module.globals[id];
    let declaration = Global::new(std::mem::take(&mut global.name), kind, global.value_type, global.space);
    *global = Global { is_dropped: true, ..declaration };
    module.bodies[id] = None;
}

struct Search<'a> {
    module: &'a Module,
    unreached: SecondaryMap<GlobalId, bool>,
    unreached_count: usize,
    seen_constants: SecondaryMap<ConstId, bool>,
    /// Reached, and yet to be looked into.
    globals: Vec<GlobalId>,
    constants: Vec<ConstId>,
}

impl Search<'_> {
    fn run(&mut self) {
        while self.unreached_count > 0 {
            if let Some(id) = self.constants.pop() {
                self.look_into_constant(id);
            } else if let Some(id) = self.globals.pop() {
                self.look_into_global(id);
            } else {
                break;
            }
        }
    }

    fn reach(&mut self, id: GlobalId) {
        if std::mem::take(&mut self.unreached[id]) {
            self.unreached_count -= 1;
            self.globals.push(id);
        }
    }

    fn look_into_constant(&mut self, id: ConstId) {
        if std::mem::replace(&mut self.seen_constants[id], true) {
            return;
        }
        match &self.module[id].kind {
            ConstantKind::Global(global) => self.reach(*global),
            ConstantKind::Aggregate(operands) | ConstantKind::Expr { operands, .. } => self.constants.extend(operands),
            _ => {}
        }
    }

    fn look_into_global(&mut self, id: GlobalId) {
        self.constants.extend(match &self.module[id].kind {
            GlobalKind::Function(info) => info.personality,
            GlobalKind::Variable(variable) => variable.initializer,
            GlobalKind::Alias(target) => Some(*target),
        });
        let Some(body) = &self.module.bodies[id] else { return };
        for &operand in body.instructions().flat_map(|value| body.operands(value)) {
            match body.op(operand) {
                Op::Global(global) => self.reach(global),
                Op::Constant(constant) => self.constants.push(constant),
                _ => {}
            }
        }
    }

    fn reach_from_assembly(&mut self, doubted: &[GlobalId]) {
        let module = self.module;
        if self.unreached_count == 0 {
            return;
        }
        let by_name: FxHashMap<&str, GlobalId> = doubted.iter().map(|&id| (module[id].name.as_str(), id)).collect();
        words_of_assembly(module).filter_map(|word| by_name.get(word)).for_each(|&id| self.reach(id));
        self.run();
    }
}
