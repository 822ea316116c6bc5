use fastrand::Rng;
use warpwave_interpreter::{Argument, Interpreter, Outcome, assert_refines};
use warpwave_ir::{Flags, Function, GlobalId, Intrinsic, Module, Op, Result, RmwOp, Type};
use warpwave_lower::{Action, Target, canonicalize, expand};
use warpwave_reader::{ReadOptions, read};
use warpwave_verifier::{Form, verify, verify_function};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mock {
    /// Lacks whatever can be expanded.
    Bare,
    /// Has about what a GPU has.
    Rich,
}

pub const TARGETS: [Mock; 2] = [Mock::Bare, Mock::Rich];

impl Target for Mock {
    fn action(&self, op: Op, result: Type, operand: Type, flags: Flags) -> Action {
        use Intrinsic::*;
        let is_rich = *self == Mock::Rich;
        let is_short = |ty: Type| ty.element().is_float() && ty.width() == 16;
        let has = match op {
            Op::CmpXchg(..) => matches!(result.width(), 32 | 64 | 128),
            Op::AtomicRmw(RmwOp::Xchg | RmwOp::Add | RmwOp::And | RmwOp::Or, _) => is_rich && result == Type::I32,
            Op::AtomicRmw(..) | Op::FRem => false,
            Op::Load(_) | Op::Store(_) => result.width() <= 64,
            Op::FpExt | Op::FpTrunc => is_rich || !is_short(result) && !is_short(operand),
            _ if is_short(result) || is_short(operand) => false,
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::FNeg => is_rich,
            Op::Intrinsic(Trunc | Rint | Fma | Sqrt) => true,
            Op::Intrinsic(Exp2 | Log2 | Sin | Cos) => flags.contains(Flags::APPROXIMATE),
            Op::Intrinsic(Fshl | Fshr | ByteSwap | BitReverse) => is_rich && result == Type::I32,
            Op::Intrinsic(SMin | SMax | UMin | UMax | Abs | Ctlz | Ctpop | SMulHigh | UMulHigh) => is_rich,
            Op::Intrinsic(FAbs | CopySign | MinNum | MaxNum | FpToSiSat | FpToUiSat) => is_rich,
            Op::Intrinsic(_) => false,
            _ => true,
        };
        if has { Action::Legal } else { Action::Expand }
    }

    fn widest_access(&self, _: u32) -> u32 {
        if *self == Mock::Rich { 16 } else { 4 }
    }

    fn stack_space(&self) -> u32 {
        5
    }
}

/// A module with a function `@f`, and that function expanded.
pub struct Case {
    text: String,
    target: Mock,
    module: Module,
    id: GlobalId,
    expanded: Function,
}

impl Case {
    pub fn try_new(target: Mock, text: &str) -> Result<Self> {
        let options = ReadOptions { triple: Some("nvptx64-nvidia-cuda"), ..ReadOptions::default() };
        let module = read(text.as_bytes(), &options)?;
        verify(&module)?;
        let id = module.find_global("f").unwrap();
        let mut expanded = canonicalize(&module, module.bodies[id].as_ref().unwrap())?;
        expand(&module, &target, &mut expanded)?;
        verify_function(&module, id, &expanded, Form::Canonical)?;
        Ok(Self { text: text.to_owned(), target, module, id, expanded })
    }

    pub fn new(target: Mock, text: &str) -> Self {
        let case = Self::try_new(target, text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        for value in case.expanded.instructions() {
            assert!(case.is_done(value), "{:?} is left in\n{text}", case.expanded.op(value));
        }
        case
    }

    /// Whether an instruction is one that `split` or the target can take.
    fn is_done(&self, value: warpwave_ir::Value) -> bool {
        let inst = &self.expanded[value];
        let operand = self.expanded.operands(value).first().map_or(Type::VOID, |&first| self.expanded.ty(first));
        let has = |ty: Type| self.target.action(inst.op, ty, operand.element(), inst.flags) == Action::Legal;
        match inst.op {
            Op::Switch(_) | Op::Transfer { .. } => false,
            Op::Intrinsic(_) if inst.ty.element().is_int() && inst.ty.width() < 32 => has(Type::I32),
            Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Intrinsic(_) => has(inst.ty.element()),
            Op::UDiv
            | Op::SDiv
            | Op::URem
            | Op::SRem
            | Op::FRem
            | Op::FNeg
            | Op::FCmp(_)
            | Op::FpExt
            | Op::FpTrunc
            | Op::FpToSi
            | Op::FpToUi
            | Op::SiToFp
            | Op::UiToFp => has(inst.ty.element()) && inst.ty.width().max(operand.width()) <= 64,
            _ => true,
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = &warpwave_ir::Inst> {
        self.expanded.instructions().map(|value| &self.expanded[value])
    }

    pub fn count(&self, wanted: impl Fn(Op) -> bool) -> usize {
        self.operations().filter(|inst| wanted(inst.op)).count()
    }

    pub fn run(&self, arguments: &[Argument]) -> Outcome {
        Interpreter::new(&self.module).with_body(self.id, &self.expanded).run("f", arguments).unwrap()
    }

    /// Checks each list of arguments; at least one must have defined behaviour.
    pub fn check(&self, inputs: impl IntoIterator<Item = Vec<Argument>>) {
        // The test runner shows this only if the test fails, and then the last one is the culprit.
        println!("{:?}: {}", self.target, self.text);
        let refines = |arguments: &Vec<Argument>| {
            assert_refines(&self.module, (&self.module, self.id, &self.expanded), "f", arguments)
        };
        assert_ne!(inputs.into_iter().filter(refines).count(), 0);
    }
}

/// A function whose parameters are `%a`, `%b` and `%c`, and which returns the `%r` of its body.
pub fn function(result: &str, parameters: &[&str], body: &str) -> String {
    let parameters: Vec<String> =
        parameters.iter().zip("abc".chars()).map(|(ty, name)| format!("{ty} %{name}")).collect();
    format!("define {result} @f({}) {{\n{body}\nret {result} %r\n}}", parameters.join(", "))
}

/// Checks such a function on both targets. `WARPWAVE_TEST_ROUNDS` asks for more inputs.
pub fn check(result: &str, parameters: &[&str], body: &str) {
    let rounds = std::env::var("WARPWAVE_TEST_ROUNDS").map_or(20, |rounds| rounds.parse().unwrap());
    let text = function(result, parameters, body);
    let mut rng = Rng::with_seed(text.bytes().map(u64::from).sum());
    for target in TARGETS {
        let arguments = |_| parameters.iter().map(|ty| Argument::Bits(sample(&mut rng, ty))).collect();
        Case::new(target, &text).check((0..rounds).map(arguments));
    }
}

/// Checks a call of an intrinsic on all the parameters, and then on the `constants`.
pub fn check_call(result: &str, name: &str, parameters: &[&str], constants: &[&str]) {
    let variables = parameters.iter().zip("abc".chars()).map(|(ty, name)| format!("{ty} %{name}"));
    let arguments: Vec<String> = variables.chain(constants.iter().map(|&constant| constant.to_owned())).collect();
    check(result, parameters, &format!("%r = call {result} @llvm.{name}({})", arguments.join(", ")));
}

/// The lanes and the element type.
pub fn shape(ty: &str) -> (u32, &str) {
    let vector = ty.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.split_once(" x "));
    vector.map_or((1, ty), |(lanes, element)| (lanes.parse().unwrap(), element))
}

/// A type of the same shape with other elements.
pub fn with_element(ty: &str, element: &str) -> String {
    if ty.starts_with('<') { format!("<{} x {element}>", shape(ty).0) } else { element.to_owned() }
}

/// The width, and for a float the bits of its fraction.
pub fn layout(element: &str) -> (u32, Option<u32>) {
    match element {
        "half" => (16, Some(10)),
        "bfloat" => (16, Some(7)),
        "float" => (32, Some(23)),
        "double" => (64, Some(52)),
        "fp128" => (128, Some(112)),
        "ptr" => (64, None),
        _ => (element[1..].parse().unwrap(), None),
    }
}

pub fn sample(rng: &mut Rng, ty: &str) -> u128 {
    let (lanes, element) = shape(ty);
    let (width, fraction) = layout(element);
    (0..lanes).fold(0, |all, lane| {
        let bits = if let Some(fraction) = fraction { float(rng, width, fraction) } else { integer(rng, width) };
        all | bits << (lane * width)
    })
}

/// Favours the ends of the range, and numbers of few bits, which give carries and ties.
fn integer(rng: &mut Rng, width: u32) -> u128 {
    let [first, second] = [(); 2].map(|()| 1u128 << rng.u32(..width));
    let bits = match rng.u8(..8) {
        0 => rng.u128(..3),
        1 => (1 << (width - 1)) - rng.u128(..2),
        2 => rng.u128(..=u128::from(width)),
        3 => first - rng.u128(..2),
        4 => first | second | rng.u128(..2),
        5 => rng.u128(..=first),
        _ => rng.u128(..),
    };
    (if rng.u8(..4) == 0 { bits.wrapping_neg() } else { bits }) & u128::MAX >> (128 - width)
}

/// Favours zeros, subnormals, infinities, NaNs, and the exponents at which other types end.
fn float(rng: &mut Rng, width: u32, fraction: u32) -> u128 {
    let top = (1 << (width - 1 - fraction)) - 1;
    let limits = [-1074, -1022, -149, -133, -126, -24, -14, 7, 15, 31, 63, 127, 1023];
    let field = match rng.u8(..10) {
        0 => 0,
        1 => top - rng.i32(0..2),
        2 => rng.i32(0..=top),
        3 | 4 => top / 2 + limits[rng.usize(..limits.len())] + rng.i32(-2..=1),
        5 => top / 2 + rng.i32(0..130),
        _ => top / 2 + rng.i32(-2..6),
    };
    let bits = if rng.u8(..4) == 0 { 0 } else { integer(rng, fraction) };
    u128::from(rng.bool()) << (width - 1) | (field.clamp(0, top) as u128) << fraction | bits
}
