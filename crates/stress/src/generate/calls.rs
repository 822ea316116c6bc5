//! Functions with random signatures, and direct, indirect, variadic and tail calls of them.

use super::types::{DOUBLE, Number, Space, Type, int, list};
use super::{Generator, Subject};
use crate::program::Block;

#[derive(Clone)]
enum Parameter {
    Value(Type, &'static str),
    /// `inreg`, whose argument must be the same in all threads.
    Uniform(Number),
    ByValue(Type),
    /// `%row` or `%common`.
    Buffer(&'static str),
}

#[derive(Clone)]
pub struct Signature {
    convention: &'static str,
    result: Option<Type>,
    result_attribute: &'static str,
    parameters: Vec<Parameter>,
    /// What a variadic function reads.
    further: Option<Vec<Number>>,
    /// Of the functions that have it.
    names: Vec<String>,
}

impl Parameter {
    fn ty(&self) -> String {
        match self {
            Self::Value(ty, _) => ty.to_string(),
            Self::Uniform(ty) => ty.to_string(),
            Self::ByValue(_) => Space::Private.to_string(),
            Self::Buffer(_) => Space::Global.to_string(),
        }
    }

    fn with(&self, value: &str) -> String {
        match self {
            Self::Value(ty, attribute) => format!("{ty} {attribute}{value}"),
            Self::Uniform(ty) => format!("{ty} inreg {value}"),
            Self::ByValue(ty) => format!("{} byval({ty}) {value}", self.ty()),
            Self::Buffer(_) => format!("{} {value}", self.ty()),
        }
    }
}

impl Signature {
    fn result_type(&self) -> String {
        self.result.as_ref().map_or("void".to_owned(), Type::to_string)
    }

    fn start(&self) -> String {
        format!("{}{}{}", self.convention, self.result_attribute, self.result_type())
    }
}

impl Generator {
    fn extension(&mut self, ty: &Type) -> &'static str {
        let is_narrow = matches!(ty, Type::Number(Number { bits: ..32, format: None, lanes: None }));
        if is_narrow { self.pick(&["", "signext ", "zeroext "]) } else { "" }
    }

    fn signature(&mut self) -> Signature {
        let is_subject = self.subject == Subject::Signatures;
        let count = self.pick(if is_subject { &[2, 5, 9, 20, 40] } else { &[0, 1, 2, 2, 3, 4, 6, 20] });
        let parameter = |_| match (self.rng.u8(..12), self.any_type(), self.number()) {
            (0, _, ty) if ty.total_bits() <= 128 => Parameter::Uniform(ty),
            (1, ..) => Parameter::ByValue(Type::Struct {
                members: vec![self.data_type(1), self.number().into()],
                is_packed: false,
            }),
            (_, ty, _) => Parameter::Value(ty.clone(), self.extension(&ty)),
        };
        let mut parameters: Vec<_> = (0..count).map(parameter).collect();
        for name in ["%row", "%common"] {
            parameters.insert(self.rng.usize(..=parameters.len()), Parameter::Buffer(name));
        }
        // A pointer into the callee's frame would dangle.
        let may_leave = |ty: &Type| !matches!(ty, Type::Pointer(Space::Private | Space::Generic));
        let result = match self.pick_any(&self.signatures.clone()) {
            Some(earlier) if self.one_in(3) => earlier.result,
            _ => Some(self.any_type()).filter(|ty| may_leave(ty) && !self.one_in(6)),
        };
        let result_attribute = result.as_ref().map_or("", |ty| self.extension(ty));
        let further = (0..self.rng.u8(..4)).map(|_| self.pick(&[int(32), int(64), DOUBLE])).collect();
        // llc cannot select `va_arg` for AMD.
        let further = (self.one_in(10) && !is_subject).then_some(further);
        let convention = if further.is_none() && self.one_in(4) { "fastcc " } else { "" };
        Signature { convention, result, result_attribute, parameters, further, names: Vec::new() }
    }

    pub(super) fn add_callee(&mut self) {
        let mut signature = self.signature();
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            signature.names.push(self.name("@f"));
            self.define(&signature);
        }
        self.signatures.push(signature);
    }

    /// Defines the last of the signature's names.
    fn define(&mut self, signature: &Signature) {
        let mut declared: Vec<_> = signature.parameters.iter().map(|parameter| self.receive(parameter)).collect();
        if let Some(further) = &signature.further {
            declared.push("...".to_owned());
            self.receive_further(further);
        }
        let mut first = vec![self.finish_step(Vec::new())];
        let (blocks, linkage, inlining) = if self.subject == Subject::Signatures {
            let mut block = Block { steps: first, ..Block::default() };
            self.leave(&mut block, &signature.result);
            (vec![block], "", "noinline")
        } else {
            first.extend(self.add_variables(0..3));
            let count = self.pick(&[1, 1, 3, 5]);
            let inlining = self.pick(&["", "noinline", "noinline", "alwaysinline"]);
            (self.body(first, count, &signature.result), self.pick(&["", "internal "]), inlining)
        };
        let (start, name) = (signature.start(), &signature.names[signature.names.len() - 1]);
        self.finish_function(format!("define {linkage}{start} {name}({}) {inlining} #0", list(declared)), blocks);
    }

    /// Observes a parameter or makes it a variable, and gives its declaration.
    fn receive(&mut self, parameter: &Parameter) -> String {
        let name = self.name("%a");
        let (ty, value) = match parameter {
            Parameter::Buffer(name) => return parameter.with(name),
            Parameter::Value(ty, _) => (ty.clone(), name.clone()),
            Parameter::Uniform(ty) => ((*ty).into(), name.clone()),
            Parameter::ByValue(ty) => self.in_prologue(|this| {
                let value = this.op(format!("load {ty}, {} {name}", Space::Private));
                if this.rng.bool() {
                    this.effect(format!("store volatile {ty} zeroinitializer, {} {name}", Space::Private));
                }
                (ty.clone(), value)
            }),
        };
        if self.subject == Subject::Signatures || self.one_in(3) {
            self.observe(&ty, &value);
        } else {
            self.add_variable(ty, value, matches!(parameter, Parameter::Uniform(_)));
        }
        parameter.with(&name)
    }

    fn receive_further(&mut self, types: &[Number]) {
        let slot = self.in_prologue(|this| this.op("alloca ptr, align 8 PRIVATE_SPACE".to_owned()));
        let list = self.op(format!("PRIVATE_CAST {} {slot} to ptr", Space::Private));
        self.effect(format!("call void @llvm.va_start(ptr {list})"));
        for &ty in types {
            let value = self.op(format!("va_arg ptr {list}, {ty}"));
            self.observe(&ty.into(), &value);
        }
        self.effect(format!("call void @llvm.va_end(ptr {list})"));
    }

    /// An argument or a result.
    pub(super) fn passed(&mut self, ty: &Type) -> String {
        match (self.subject, ty) {
            (Subject::Everything, _) => {
                let depth = self.pick(&[0, 0, 0, 1]);
                self.value(ty, depth)
            }
            (Subject::Signatures, &Type::Number(number)) => self.input(number),
            (Subject::Signatures, &Type::Pointer(space)) => self.area(space),
            (Subject::Signatures, _) => {
                (0..).zip(ty.members()).fold("zeroinitializer".to_owned(), |whole, (index, member)| {
                    let value = self.passed(member);
                    self.op(format!("insertvalue {ty} {whole}, {member} {value}, {index}"))
                })
            }
        }
    }

    /// Gives the result, if there is one.
    fn call(&mut self, signature: &Signature, marker: &str) -> Option<String> {
        let (mut arguments, mut copied) = (Vec::new(), Vec::new());
        for parameter in &signature.parameters {
            let value = match parameter {
                Parameter::Value(ty, _) => self.passed(ty),
                Parameter::Uniform(ty) => self.uniform_input(*ty),
                Parameter::Buffer(name) => (*name).to_owned(),
                Parameter::ByValue(ty) => {
                    let (slot, value) = (self.alloca(ty, "zeroinitializer"), self.passed(ty));
                    self.effect(format!("store {ty} {value}, {} {slot}", Space::Private));
                    copied.push((ty, slot.clone()));
                    slot
                }
            };
            arguments.push(parameter.with(&value));
        }
        for &ty in signature.further.iter().flatten() {
            arguments.push(format!("{ty} {}", self.passed(&ty.into())));
        }
        let callee = match &signature.names[..] {
            [first, second] => {
                self.scope.is_uniform = self.rng.bool();
                let any = self.input(int(32));
                let is_first = self.op(format!("trunc i32 {any} to i1"));
                self.scope.is_uniform = false;
                self.op(format!("select i1 {is_first}, ptr {first}, ptr {second}"))
            }
            names => names[0].clone(),
        };
        let types = list(signature.parameters.iter().map(Parameter::ty));
        let types = if signature.further.is_some() { format!(" ({types}, ...)") } else { String::new() };
        let call = format!("{marker}call {}{types} {callee}({})", signature.start(), list(arguments));
        let result = signature.result.is_some().then(|| self.op(call.clone()));
        if result.is_none() {
            self.effect(call);
        }
        for (ty, slot) in copied {
            let original = self.op(format!("load {ty}, {} {slot}", Space::Private));
            self.observe(ty, &original);
        }
        result
    }

    pub(super) fn call_any(&mut self) -> Vec<(usize, String)> {
        let Some(signature) = self.pick_any(&self.signatures.clone()) else { return Vec::new() };
        let Some((value, ty)) = self.call(&signature, "").zip(signature.result) else { return Vec::new() };
        let variable = self.pick_any(&self.settable(|own| *own == ty));
        if variable.is_none() {
            self.observe(&ty, &value);
        }
        variable.map(|variable| (variable, value)).into_iter().collect()
    }

    /// Perhaps calls an earlier function that cannot see this one's frame, and gives the `ret` of its result.
    pub(super) fn tail_call(&mut self, result: &Option<Type>) -> Option<String> {
        let sees_frame = |parameter: &Parameter| {
            matches!(
                parameter,
                Parameter::ByValue(_) | Parameter::Value(Type::Pointer(Space::Private | Space::Generic), _)
            )
        };
        let suits =
            |signature: &&Signature| signature.result == *result && !signature.parameters.iter().any(sees_frame);
        let signature = self.signatures.iter().find(suits).cloned().filter(|_| !self.one_in(3))?;
        let value = self.call(&signature, "tail ");
        Some(format!("ret {} {}", signature.result_type(), value.unwrap_or_default()))
    }

    /// The body of a kernel that calls each function once, while other values are live.
    pub(super) fn call_each(&mut self) -> Vec<Block> {
        let mut block = Block { terminator: "ret void".to_owned(), ..Block::default() };
        let live: Vec<_> = (0..self.rng.usize(..50)).map(|_| self.input(int(32))).collect();
        block.steps.push(self.finish_step(Vec::new()));
        for signature in self.signatures.clone() {
            if let Some((value, ty)) = self.call(&signature, "").zip(signature.result) {
                self.observe(&ty, &value);
            }
            block.steps.push(self.finish_step(Vec::new()));
        }
        live.iter().for_each(|value| self.observe(&int(32).into(), value));
        block.steps.push(self.finish_step(Vec::new()));
        vec![block]
    }
}
