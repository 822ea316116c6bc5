//! The routines that front ends call without defining them, as IR text for the linker.
//!
//! One is supplied only where the module declares it with the type that it has here.

mod complex;
mod strings;

use warpwave_ir::Module;

/// Its parameters are `%a` to `%d`, and it returns the `%r` of its body, whose lines end with `;`.
struct Routine {
    result: String,
    parameters: Vec<&'static str>,
    body: String,
}

/// Routines of one instruction: the name, the result, the parameters and the operation.
#[rustfmt::skip]
const OPERATIONS: &[(&str, &str, &[&str], &str)] = &[
    ("__multi3", "i128", &["i128"; 2], "mul"),
    ("__divti3", "i128", &["i128"; 2], "sdiv"), ("__udivti3", "i128", &["i128"; 2], "udiv"),
    ("__modti3", "i128", &["i128"; 2], "srem"), ("__umodti3", "i128", &["i128"; 2], "urem"),
    ("__addtf3", "fp128", &["fp128"; 2], "fadd"), ("__subtf3", "fp128", &["fp128"; 2], "fsub"),
    ("__multf3", "fp128", &["fp128"; 2], "fmul"), ("__divtf3", "fp128", &["fp128"; 2], "fdiv"),
];

/// How the names of conversions start, before the two types.
const CONVERSIONS: &[(&str, &str)] = &[
    ("__floatun", "uitofp"),
    ("__float", "sitofp"),
    ("__fixuns", "fptoui"),
    ("__fix", "fptosi"),
    ("__extend", "fpext"),
    ("__trunc", "fptrunc"),
];

/// By size.
const INTEGERS: &[(&str, &str)] = &[("si", "i32"), ("di", "i64"), ("ti", "i128")];
const FLOATS: &[(&str, &str)] = &[("hf", "half"), ("sf", "float"), ("df", "double"), ("tf", "fp128")];

/// Empty if the module needs none.
pub fn runtime_library(module: &Module) -> String {
    let mut text = String::new();
    for global in module.globals.values().filter(|global| global.function().is_some() && global.is_declaration()) {
        let (name, declared) = (global.name.as_str(), || module.types.display(global.value_type).to_string());
        let found = strings::routine(name).or_else(|| operation(name)).or_else(|| conversion(name));
        let Some(Routine { result, parameters, body }) = found.or_else(|| complex::routine(name, declared)) else {
            continue;
        };
        if declared() == format!("{result} ({})", parameters.join(", ")) {
            let named: Vec<_> = parameters.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
            let (named, body) = (named.join(", "), body.replace(';', "\n"));
            text += &format!("define {result} @{name}({named}) nounwind {{\nentry:\n{body}\nret {result} %r\n}}\n");
        }
    }
    text
}

fn operation(name: &str) -> Option<Routine> {
    let &(_, result, parameters, operation) = OPERATIONS.iter().find(|row| row.0 == name)?;
    let body = format!("%r = {operation} {result} %a, %b");
    Some(Routine { result: result.to_owned(), parameters: parameters.into(), body })
}

fn conversion(name: &str) -> Option<Routine> {
    let (types, operation) = CONVERSIONS.iter().find_map(|&(start, cast)| Some((name.strip_prefix(start)?, cast)))?;
    let (sources, results, end) = match operation {
        "uitofp" | "sitofp" => (INTEGERS, FLOATS, ""),
        "fptoui" | "fptosi" => (FLOATS, INTEGERS, ""),
        _ => (FLOATS, FLOATS, "2"),
    };
    let (from, to) = types.strip_suffix(end)?.split_at_checked(2)?;
    let [from, to] = [(sources, from), (results, to)].map(|(kinds, own)| kinds.iter().position(|kind| kind.0 == own));
    let is_valid = match operation {
        "fpext" => from? < to?,
        "fptrunc" => from? > to?,
        _ => true,
    };
    let (from, to) = (sources[from?].1, results[to?].1);
    is_valid.then(|| Routine {
        result: to.to_owned(),
        parameters: vec![from],
        body: format!("%r = {operation} {from} %a to {to}"),
    })
}
