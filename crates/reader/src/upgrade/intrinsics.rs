//! Replaces the calls of intrinsics that LLVM 22 spells differently or no longer has.
//!
//! The declarations alone decide what needs a rule, so the bodies of an up-to-date module are never visited.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use warpwave_ir::{Error, Function, GlobalId, GlobalKind, Intrinsic, Module, Op, Result, Type, Types};

use super::old_call::{Declarations, OldCall, Rule};
use super::{amdgcn, generic, nvvm};

/// What a declaration says, with the name's `llvm.`, `llvm.nvvm.` or `llvm.amdgcn.` taken off.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub name: &'a str,
    pub result: Type,
    pub params: &'a [Type],
}

impl Declared<'_> {
    /// Whether the name is one of these, with or without more words after it.
    pub fn is(&self, stems: &[&str]) -> bool {
        stems
            .iter()
            .filter_map(|stem| self.name.strip_prefix(stem))
            .any(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

pub(super) fn upgrade(module: &mut Module) -> Result<EntitySet<GlobalId>> {
    let rules = find_rules(module);
    let mut replaced = EntitySet::new();
    replaced.extend(rules.iter().filter_map(|(id, rule)| rule.map(|_| id)));
    if replaced.is_empty() {
        return Ok(replaced);
    }
    let mut declarations = Declarations::new(module, |id| rules[id].is_none());
    for id in module.globals.keys() {
        if let Some(mut function) = module.bodies[id].take() {
            replace_calls(module, &mut function, &rules, &mut declarations)
                .map_err(|error| error.inside(&module[id].name))?;
            module.bodies[id] = Some(function);
        }
    }
    Ok(replaced)
}

/// Also tells each declaration that needs no rule which generic intrinsic it is.
fn find_rules(module: &mut Module) -> SecondaryMap<GlobalId, Option<Rule>> {
    let (mut rules, mut names) = (SecondaryMap::new(), FxHashSet::default());
    for (id, global) in module.globals.iter_mut() {
        if let GlobalKind::Function(info) = &mut global.kind
            && !info.defined
            && global.name.starts_with("llvm.")
            && let Some((result, params, _)) = module.types.signature(global.value_type)
        {
            info.intrinsic = generic_intrinsic(&global.name);
            // Text may call one undeclared name with several signatures.
            let repeated = !names.insert(global.name.as_str());
            let misspelled = || repeated || current_name(&module.types, &global.name, result, params) != global.name;
            let respell: Rule = |call| Ok(call.again_as(&call.name()));
            rules[id] = rule(&global.name, result, params, info.intrinsic).or_else(|| misspelled().then_some(respell));
        }
    }
    rules
}

fn rule(name: &str, result: Type, params: &[Type], intrinsic: Option<Intrinsic>) -> Option<Rule> {
    let under = |prefix| name.strip_prefix(prefix).map(|name| Declared { name, result, params });
    match (under("llvm.nvvm."), under("llvm.amdgcn."), intrinsic) {
        (Some(declared), ..) => nvvm::rule(declared),
        (_, Some(declared), _) => amdgcn::rule(declared),
        (.., Some(intrinsic)) => generic::signature_rule(intrinsic, params.len()),
        _ => generic::name_rule(under("llvm.")?),
    }
}

pub(super) fn generic_intrinsic(name: &str) -> Option<Intrinsic> {
    // `llvm.memcpy.element.unordered.atomic` and its like only begin as a known name does.
    Intrinsic::from_name(name).filter(|_| !name.contains(".element.unordered.atomic"))
}

/// The name with the suffixes that LLVM 22 gives it.
pub(super) fn current_name(types: &Types, name: &str, result: Type, params: &[Type]) -> String {
    match generic_intrinsic(name) {
        Some(intrinsic) if intrinsic.signature().len() == "r:".len() + params.len() => {
            intrinsic.mangled_name(types, result, params)
        }
        Some(_) => name.to_owned(),
        None => name.split('.').map(without_pointee).collect::<Vec<_>>().join("."),
    }
}

/// `p3i8` becomes `p3`, and `v2p1f32` becomes `v2p1`. Any other word stays.
fn without_pointee(word: &str) -> &str {
    fn after_number(text: &str, letter: char) -> Option<&str> {
        let digits = text.strip_prefix(letter)?;
        Some(digits.trim_start_matches(|digit: char| digit.is_ascii_digit())).filter(|rest| rest.len() < digits.len())
    }
    match after_number(after_number(word, 'v').unwrap_or(word), 'p') {
        Some(pointee) if pointee.starts_with(['i', 'f', 'b', 'v', 'a', 'p']) => &word[..word.len() - pointee.len()],
        _ => word,
    }
}

fn replace_calls(
    module: &mut Module,
    function: &mut Function,
    rules: &SecondaryMap<GlobalId, Option<Rule>>,
    declarations: &mut Declarations,
) -> Result<()> {
    let rule_for = |op| if let Op::Global(id) = op { rules[id].map(|rule| (id, rule)) } else { None };
    if function.values().all(|value| rule_for(function.op(value)).is_none()) {
        return Ok(());
    }
    for block in function.blocks.keys() {
        for value in std::mem::take(&mut function.blocks[block]) {
            let inst = function[value];
            let mut operands = function.operands(value).iter().map(|&operand| rule_for(function.op(operand)));
            let callee = if let Op::Call(call) = inst.op { operands.next().flatten().zip(Some(call)) } else { None };
            if let Some((id, _)) = operands.flatten().next() {
                return Err(Error::new(format!("the intrinsic `{}` has no address", module[id].name)).at(inst.site));
            }
            let Some(((callee, rule), call)) = callee else {
                function.blocks[block].push(value);
                continue;
            };
            let arguments = function.operands(value)[1..].to_vec();
            let attributes = module[call.attributes].clone();
            let old = OldCall { module, function, declarations, block, inst, call, callee, arguments, attributes };
            old.replace(value, rule).map_err(|error| error.at(inst.site))?;
        }
    }
    Ok(())
}
