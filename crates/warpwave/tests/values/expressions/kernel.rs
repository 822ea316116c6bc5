//! Builds a kernel one instruction at a time, beside the value that each thread must get from it.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;
use num_bigint::{BigInt, Sign};
use warpwave_sim::Argument;

use super::types::{Element, Type};

const THREADS: usize = 16;

/// The bits, unsigned. `None` where the IR allows more than one result.
pub type Lane = Option<BigInt>;

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub ty: Type,
    /// Those of the first thread, then those of the second, and so on.
    lanes: Rc<[Lane]>,
}

impl Value {
    pub fn of_thread(&self, thread: usize) -> &[Lane] {
        &self.lanes[thread * self.ty.count()..][..self.ty.count()]
    }

    pub fn packed(&self, thread: usize) -> Lane {
        let lanes: Option<Vec<_>> = self.of_thread(thread).iter().map(Option::as_ref).collect();
        Some(self.ty.pack(lanes?.into_iter()))
    }

    pub fn is_always(&self, wanted: impl Fn(&BigInt) -> bool) -> bool {
        self.lanes.iter().all(|lane| lane.as_ref().is_some_and(&wanted))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub struct Kernel {
    pub rng: Rng,
    body: String,
    values: Vec<Value>,
    /// Each thread's row of the buffer has a slot for each input and each result.
    row_len: usize,
    inputs: Vec<(usize, Value)>,
    results: Vec<(usize, Value)>,
}

impl Kernel {
    pub fn new(rng: Rng) -> Self {
        Self { rng, body: String::new(), values: Vec::new(), row_len: 0, inputs: Vec::new(), results: Vec::new() }
    }

    pub fn choose<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// An earlier value, a new input or a constant.
    pub fn operand(&mut self, ty: Type) -> Value {
        let earlier: Vec<_> = self.values.iter().filter(|value| value.ty == ty).cloned().collect();
        match self.rng.u8(..8) {
            0..4 if !earlier.is_empty() => self.choose(&earlier[earlier.len().saturating_sub(4)..]),
            4 => {
                let bits = ty.element.random(&mut self.rng);
                self.splat(ty, &bits)
            }
            5 => {
                let lanes = (0..ty.count()).map(|_| ty.element.random(&mut self.rng)).collect();
                self.constant(ty, lanes)
            }
            _ => self.input(ty),
        }
    }

    pub fn operands<const N: usize>(&mut self, ty: Type) -> [Value; N] {
        std::array::from_fn(|_| self.operand(ty))
    }

    pub fn splat(&self, ty: Type, bits: &BigInt) -> Value {
        self.constant(ty, vec![bits.clone(); ty.count()])
    }

    fn constant(&self, ty: Type, lanes: Vec<BigInt>) -> Value {
        let typed = |bits| format!("{} {}", Type { lanes: None, ..ty }, ty.element.constant(bits));
        let name = match ty.lanes {
            Some(_) => format!("<{}>", lanes.iter().map(typed).collect::<Vec<_>>().join(", ")),
            None => ty.element.constant(&lanes[0]),
        };
        Value { name, ty, lanes: lanes.iter().cycle().take(THREADS * ty.count()).cloned().map(Some).collect() }
    }

    fn input(&mut self, ty: Type) -> Value {
        let ((offset, address), mut rng) = (self.slot(ty), self.rng.fork());
        let value = self.define(ty, &format!("load {ty}, {address}"), |_, _| Some(ty.element.random(&mut rng)));
        self.inputs.push((offset, value.clone()));
        value
    }

    /// The offset of a new slot, and its address with an alignment.
    fn slot(&mut self, ty: Type) -> (usize, String) {
        let (offset, align) = (self.row_len, self.choose(&[1, 2, 4, 16, 16, 16]));
        self.row_len += ty.bits().div_ceil(8).next_multiple_of(16);
        let offset_in_row = offset + align % 16;
        self.row_len += 16;
        self.body += &format!("  %at{offset} = getelementptr i8, ptr %row, i32 {offset_in_row}\n");
        (offset_in_row, format!("ptr %at{offset}, align {align}"))
    }

    /// Adds an instruction whose value is not compared, and gives its name.
    pub fn line(&mut self, instruction: &str) -> String {
        let name = format!("%v{}", self.body.len());
        self.body += &format!("  {name} = {instruction}\n");
        name
    }

    fn define(&mut self, ty: Type, instruction: &str, mut lane: impl FnMut(usize, usize) -> Lane) -> Value {
        let lanes = (0..THREADS * ty.count()).map(|index| lane(index / ty.count(), index % ty.count()));
        let value =
            Value { lanes: lanes.map(|bits| Some(ty.element.wrap(bits?))).collect(), name: self.line(instruction), ty };
        self.values.push(value.clone());
        value
    }

    /// Adds an instruction, given each lane of each thread. Some results are seen only through their users, which
    /// leaves the compiler free to fuse them.
    pub fn add(&mut self, ty: Type, instruction: &str, lane: impl FnMut(usize, usize) -> Lane) -> Value {
        let value = self.define(ty, instruction, lane);
        if self.rng.u8(..4) > 0 {
            let (offset, address) = self.slot(ty);
            self.body += &format!("  store {value}, {address}\n");
            self.results.push((offset, value.clone()));
        }
        value
    }

    /// Adds an instruction that works on each lane by itself.
    pub fn map(
        &mut self,
        ty: Type,
        instruction: &str,
        operands: &[Value],
        model: impl Fn(&[&BigInt]) -> Lane,
    ) -> Value {
        self.add(ty, instruction, |thread, lane| {
            let lanes: Option<Vec<_>> = operands.iter().map(|value| value.of_thread(thread)[lane].as_ref()).collect();
            model(&lanes?)
        })
    }

    /// As [`Self::map`], for an instruction or, if `name` has `llvm.` before it, an intrinsic of the operands' type.
    pub fn apply(&mut self, name: &str, operands: &[Value], model: impl Fn(&[&BigInt]) -> Lane) -> Value {
        let ty = operands[0].ty;
        let instruction = match name.strip_prefix("llvm.") {
            Some(_) => {
                let flag = if ["llvm.abs", "llvm.ctlz", "llvm.cttz"].contains(&name) { ", i1 false" } else { "" };
                let arguments: Vec<_> = operands.iter().map(Value::to_string).collect();
                format!("call {ty} @{name}.{}({}{flag})", ty.suffix(), arguments.join(", "))
            }
            None => {
                let names: Vec<_> = operands.iter().map(|operand| operand.name.as_str()).collect();
                format!("{name} {ty} {}", names.join(", "))
            }
        };
        self.map(ty, &instruction, operands, model)
    }

    /// Compares two new operands, and selects by the result.
    pub fn compare(&mut self, ty: Type, comparison: &str, holds: impl Fn(&BigInt, &BigInt) -> bool) {
        let ([a, b], [c, d]) = (self.operands(ty), self.operands(ty));
        let (instruction, pair) = (format!("{comparison} {a}, {}", b.name), [a, b]);
        let truth = self.map(ty.of(Element::Integer(1)), &instruction, &pair, |x| Some(holds(x[0], x[1]).into()));
        let [a, b] = if self.rng.bool() { pair } else { [c, d] };
        let instruction = format!("select {truth}, {a}, {b}");
        self.map(ty, &instruction, &[truth, a, b], |x| Some(x[if x[0].bit(0) { 1 } else { 2 }].clone()));
    }

    pub fn check(mut self) {
        for setups in [crate::nvidia_configurations(), crate::amd_configurations()] {
            let setup = self.choose(&setups);
            self.check_on(&setup);
        }
    }

    fn check_on(&self, setup: &crate::Setup) {
        let row_len = self.row_len;
        let ir = format!(
            "define ptx_kernel void @kernel(ptr %buffer) {{
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %row = getelementptr [{row_len} x i8], ptr %buffer, i32 %t
{}  ret void
}}",
            self.body
        );
        let mut buffer = vec![0; THREADS * row_len];
        for (thread, row) in buffer.chunks_mut(row_len).enumerate() {
            for (offset, input) in &self.inputs {
                let bytes = input.packed(thread).unwrap().to_bytes_le().1;
                row[*offset..][..bytes.len()].copy_from_slice(&bytes);
            }
        }
        let buffer = crate::run(&[&ir], setup, [1, THREADS as u32], vec![Argument::Buffer(buffer)]).remove(0);
        for (offset, result) in &self.results {
            for (thread, row) in buffer.chunks(row_len).enumerate() {
                let packed = BigInt::from_bytes_le(Sign::Plus, &row[*offset..][..result.ty.bits().div_ceil(8)]);
                for (lane, wanted) in result.of_thread(thread).iter().enumerate() {
                    let (got, element) = (result.ty.lane(&packed, lane), result.ty.element);
                    let agrees = |wanted: &BigInt| got == *wanted || element.is_nan(&got) && element.is_nan(wanted);
                    let context = || format!("{setup:?}\n{ir}\n{}", self.describe(thread));
                    assert!(wanted.as_ref().is_none_or(agrees), "lane {lane} of {result} is {got:x}\n{}", context());
                }
            }
        }
    }

    fn describe(&self, thread: usize) -> String {
        let show = |lane: &Lane| lane.as_ref().map_or(" ?".to_owned(), |bits| format!(" {bits:x}"));
        let line = |value: &Value| {
            format!("{value} should be{}\n", value.of_thread(thread).iter().map(show).collect::<String>())
        };
        self.values.iter().map(line).collect()
    }
}
