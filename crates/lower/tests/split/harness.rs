//! Mock targets, and the comparison of a module with its legal form.

use fastrand::Rng;
use warpwave_interpreter::{Argument, Interpreter, assert_refines};
use warpwave_ir::{
    DataLayout, Flags, Function, GlobalId, Intrinsic, Module, Narrow, Op, Ordering, Result, Type, Value,
};
use warpwave_lower::{Action, Target, canonicalize, expand, is_register, remove_dead, split};
use warpwave_reader::{ReadOptions, read};

/// The bytes of input that each operand has to itself.
pub const SLOT: usize = 128;
const TRIALS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mock {
    /// Has every operation on every register type.
    Rich,
    /// Widens whatever is narrower than a word, halves what it can of `i64`, and moves at most 8 bytes.
    Poor,
}

impl Target for Mock {
    fn action(&self, op: Op, result: Type, operand: Type, _: Flags) -> Action {
        use Intrinsic::*;
        let ty = if op == Op::Select { result } else { operand };
        match op {
            _ if *self == Self::Rich => Action::Legal,
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::FpExt | Op::FpTrunc => Action::Legal,
            _ if ty.is_vector() => Action::Split,
            Op::FpToSi | Op::FpToUi if result.width() < 32 && operand.width() > 16 => Action::Widen,
            Op::SiToFp | Op::UiToFp if operand.width() < 32 && result.width() > 16 => Action::Widen,
            _ if op.is_cast() => Action::Legal,
            Op::And | Op::Or | Op::Xor if ty == Type::I1 => Action::Legal,
            _ if matches!(ty.width(), 1 | 16) => Action::Widen,
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::Intrinsic(Fshl | Fshr) => Action::Legal,
            _ if ty == Type::I64 => Action::Split,
            _ => Action::Legal,
        }
    }

    fn widest_access(&self, _: u32) -> u32 {
        if *self == Self::Rich { 32 } else { 8 }
    }

    fn stack_space(&self) -> u32 {
        5
    }
}

pub fn parse(text: &str) -> Module {
    let options = ReadOptions { triple: None, data_layout: Some(DataLayout::NVPTX64_SHORT_POINTERS) };
    read(text.as_bytes(), &options).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn legalise(module: &Module, target: Mock, id: GlobalId) -> Result<Function> {
    let mut function = canonicalize(module, module.bodies[id].as_deref().unwrap())?;
    expand(module, &target, &mut function)?;
    let mut legal = split(module, &target, id, &function)?;
    remove_dead(module, &mut legal);
    legal.instructions().for_each(|value| assert_selectable(module, target, &legal, value));
    Ok(legal)
}

/// Checks an instruction against the target's table, but for the operations that every target is taken to have.
fn assert_selectable(module: &Module, target: Mock, function: &Function, value: Value) {
    let (inst, operands) = (function[value], function.operands(value));
    let types = operands.iter().copied().chain(function.parts(value)).map(|value| function.ty(value));
    assert!(types.clone().all(|ty| is_register(&Default::default(), ty)), "{inst:?}");
    match inst.op {
        Op::Load(access) | Op::Store(access) => {
            let bits = types.skip(1).map(|ty| access.narrow.map_or(module.types.bits(ty), Narrow::bits)).sum::<u32>();
            let widest = if access.ordering == Ordering::NotAtomic { target.widest_access(0) } else { 16 };
            assert!(bits.is_power_of_two() && (8..=8 * widest).contains(&bits), "{inst:?}");
            assert!(u64::from(bits / 8) <= access.align.bytes(), "{inst:?}");
        }
        op if op.is_float_binary() || matches!(op, Op::FCmp(_) | Op::Intrinsic(_)) => {
            assert_eq!(target.action(op, inst.ty, function.ty(operands[0]), inst.flags), Action::Legal, "{inst:?}");
        }
        _ => {}
    }
}

/// The legal form of `@f`.
pub fn legal_form(text: &str, target: Mock) -> Result<Function> {
    let module = parse(text);
    legalise(&module, target, module.find_global("f").unwrap())
}

/// Runs of random bytes, and of those that carries, signs and counts turn on.
fn random_bytes(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < len {
        let (kind, run) = (rng.usize(..8), 1 << rng.u32(..5));
        bytes.extend((0..run).map(|_| [0, 0, 0xFF, 0x80].get(kind).copied().unwrap_or_else(|| rng.u8(..))));
    }
    bytes.truncate(len);
    bytes
}

/// Compares `@f(ptr %in, ptr %out)` with its legal forms, on random input that `adjust` may change.
pub fn check_module(text: &str, adjust: impl Fn(&mut Rng, &mut [u8])) {
    let module = parse(text);
    let mut rng = Rng::with_seed(text.bytes().fold(0, |seed: u64, byte| seed.rotate_left(7) ^ u64::from(byte)));
    for target in [Mock::Rich, Mock::Poor] {
        // Shown only if the test fails.
        println!("{target:?}: {text}");
        let defined = module.globals.keys().filter(|&id| module.bodies[id].is_some());
        let bodies: Vec<_> = defined.map(|id| (id, legalise(&module, target, id).unwrap())).collect();
        let after = bodies.iter().fold(Interpreter::new(&module), |after, (id, body)| after.with_body(*id, body));
        let mut trial = || {
            let mut input = random_bytes(&mut rng, 4 * SLOT);
            if rng.usize(..4) == 0 {
                // Operands that differ in one byte at most.
                input.copy_within(..SLOT, SLOT);
                input[SLOT + rng.usize(..24)] = rng.u8(..);
            }
            adjust(&mut rng, &mut input);
            let output = random_bytes(&mut rng, 2 * SLOT);
            assert_refines(&module, &after, "f", &[Argument::Buffer(input), Argument::Buffer(output)])
        };
        assert_eq!((0..100 * TRIALS).filter(|_| trial()).take(TRIALS).count(), TRIALS, "too few runs were defined");
    }
}

/// A function that loads `%a`, `%b` and so on with these types, and stores the `%r` that `body` computes.
pub fn function(operands: &[&str], result: &str, body: &str) -> String {
    let mut text = String::from("define void @f(ptr %in, ptr %out) {\nentry:\n");
    for (index, (ty, name)) in operands.iter().zip('a'..).enumerate() {
        text += &format!("  %{name}.at = getelementptr i8, ptr %in, i64 {}\n", index * SLOT);
        text += &match ty.strip_prefix('i').and_then(|width| width.parse::<u32>().ok()) {
            // Truncation leaves junk in the register's spare bits.
            Some(width) => {
                let wide = (width + 1).next_multiple_of(64);
                format!("  %{name}.wide = load i{wide}, ptr %{name}.at, align 32\n")
                    + &format!("  %{name} = trunc i{wide} %{name}.wide to {ty}\n")
            }
            None => format!("  %{name} = load {ty}, ptr %{name}.at, align 32\n"),
        };
    }
    text + &format!("  {body}\n  store {result} %r, ptr %out, align 32\n  ret void\n}}\n")
}

pub fn check(operands: &[&str], result: &str, body: &str) {
    check_module(&function(operands, result, body), |_, _| {});
}

/// Overwrites `width` bits, from bit `start` on, with a small number.
pub fn set_bits(bytes: &mut [u8], start: usize, width: usize, number: usize) {
    for bit in 0..width {
        let (byte, mask) = (&mut bytes[(start + bit) / 8], 1 << ((start + bit) % 8));
        *byte = if bit < 32 && number >> bit & 1 == 1 { *byte | mask } else { *byte & !mask };
    }
}

/// A scalar if there are no lanes.
pub fn shape(lanes: usize, element: &str) -> String {
    if lanes == 0 { element.to_owned() } else { format!("<{lanes} x {element}>") }
}
