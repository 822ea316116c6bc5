//! Runs functions before and after `sroa`.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_interpreter::{Argument, assert_refines};
use warpwave_ir::{Function, Op};
use warpwave_lower::{canonicalize, sroa};
use warpwave_verifier::{Form, verify, verify_function};

const PRELUDE: &str = r#"target triple = "nvptx64-nvidia-cuda"
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
"#;

/// Checks `@f(ptr %memory, i32 %n)` on several inputs, and returns what became of it.
fn promoted(body: &str) -> Function {
    let text = format!("{PRELUDE}define void @f(ptr %memory, i32 %n) {{\n{body}\n}}");
    let module = warpwave_reader::read(text.as_bytes(), &Default::default()).expect(&text);
    verify(&module).expect(&text);
    let id = module.find_global("f").unwrap();
    let mut function = canonicalize(&module, module.bodies[id].as_ref().unwrap()).unwrap();
    sroa(&module, &mut function).unwrap();
    verify_function(&module, id, &function, Form::Canonical).expect(&text);
    let mut rng = Rng::with_seed(1);
    for n in [0, 1, 2, 3, 0x5A5A, 0xC3E7] {
        let memory = Argument::Buffer((0..2048).map(|_| rng.u8(..)).collect());
        assert!(assert_refines(&module, (&module, id, &function), "f", &[memory, Argument::Bits(n)]), "{text}");
    }
    function
}

fn count(function: &Function, test: impl Fn(Op) -> bool) -> usize {
    function.instructions().filter(|&value| test(function.op(value))).count()
}

fn allocas(function: &Function) -> usize {
    count(function, |op| matches!(op, Op::Alloca(..)))
}

#[test]
fn a_loop_gets_only_the_phis_that_are_read() {
    let function = promoted(
        "%i = alloca i32
         %scratch = alloca i32
         store i32 0, ptr %i
         br label %loop
        loop:
         %old = load i32, ptr %i
         store i32 %old, ptr %scratch
         %again = load i32, ptr %scratch
         %new = add i32 %again, 1000
         store i32 %new, ptr %i
         %more = icmp ult i32 %new, %n
         br i1 %more, label %loop, label %done
        done:
         %last = load i32, ptr %i
         store i32 %last, ptr %memory
         ret void",
    );
    assert_eq!((allocas(&function), count(&function, |op| matches!(op, Op::Phi(_)))), (0, 1));
}

#[test]
fn addresses_held_in_allocas_are_followed() {
    let function = promoted(
        "%x = alloca i32
         %holder = alloca { i64, ptr }
         %copy = alloca { i64, ptr }
         %field = getelementptr i8, ptr %holder, i64 8
         store ptr %x, ptr %field
         call void @llvm.memmove.p0.p0.i64(ptr %copy, ptr %holder, i64 16, i1 false)
         %whole = getelementptr i8, ptr %copy, i64 8
         %p = load ptr, ptr %whole
         %local = addrspacecast ptr %p to ptr addrspace(5)
         store i32 %n, ptr addrspace(5) %local
         %value = load i32, ptr %x
         store i32 %value, ptr %memory
         ret void",
    );
    assert_eq!(function.instructions().count(), 2);
}

#[test]
fn memory_stays_where_it_is_needed() {
    let uses = [
        "%bit = and i32 %n, 1\n %p = getelementptr i32, ptr %a, i32 %bit\n store i32 7, ptr %p",
        "store volatile i32 7, ptr %a",
        "%old = atomicrmw add ptr %a, i32 %n monotonic",
        "%odd = trunc i32 %n to i1\n %p = select i1 %odd, ptr %a, ptr %memory\n store i32 7, ptr %p",
        "%low = and i32 %n, 7\n %size = zext i32 %low to i64
         call void @llvm.memset.p0.i64(ptr %a, i8 9, i64 %size, i1 false)",
    ];
    for used in uses {
        let body = format!(
            "%a = alloca i64\n store i64 3, ptr %a\n {used}\n %v = load i64, ptr %a\n store i64 %v, ptr %memory\n ret void"
        );
        assert_eq!(allocas(&promoted(&body)), 1, "{used}");
    }
}

const TYPES: &[(&str, u32)] = &[
    ("i8", 1),
    ("i16", 2),
    ("half", 2),
    ("i24", 3),
    ("i32", 4),
    ("float", 4),
    ("<2 x half>", 4),
    ("<3 x i8>", 3),
    ("i64", 8),
    ("ptr", 8),
    ("i128", 16),
    ("<3 x float>", 12),
    ("<8 x i16>", 16),
    ("<2 x ptr>", 16),
    ("{ i16, {}, [3 x i16], double }", 16),
];
const SLOT_SIZE: u32 = 32;

/// Random accesses of three allocas, in blocks that branch forwards and backwards.
struct Program {
    rng: Rng,
    text: String,
    names: u32,
    /// Offsets are multiples of it.
    grain: u32,
}

impl Program {
    fn value(&mut self, definition: String) -> String {
        self.names += 1;
        writeln!(self.text, "%v{} = {definition}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn address(&mut self, size: u32) -> String {
        let (base, room) =
            [("a", SLOT_SIZE), ("b", SLOT_SIZE), ("c", SLOT_SIZE), ("memory", 1024)][self.rng.usize(..4)];
        let offset = self.rng.u32(..=room - size) / self.grain * self.grain;
        self.value(format!("getelementptr i8, ptr %{base}, i64 {offset}"))
    }

    fn access(&mut self) {
        let (ty, size) = TYPES[self.rng.usize(..TYPES.len())];
        let (from, to) = (self.address(size), self.address(size));
        let line = match self.rng.u32(..9) {
            0 | 1 => format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)"),
            2 => {
                let byte = ["0", "-85", "%byte"][self.rng.usize(..3)];
                format!("call void @llvm.memset.p0.i64(ptr {to}, i8 {byte}, i64 {size}, i1 false)")
            }
            3 => {
                let wide = self.value(format!("load i8, ptr {from}"));
                let bit = self.value(format!("trunc i8 {wide} to i1"));
                writeln!(self.text, "store i1 {bit}, ptr %flag").unwrap();
                format!("store i8 {wide}, ptr {to}")
            }
            _ => format!("store {ty} {}, ptr {to}, align 1", self.value(format!("load {ty}, ptr {from}, align 1"))),
        };
        writeln!(self.text, "{line}").unwrap();
    }

    /// Each block uses up a bit of `%fuel`, and leaves when none is left.
    fn block(&mut self, index: u32, count: u32) {
        writeln!(self.text, "b{index}:").unwrap();
        (0..self.rng.u32(..4)).for_each(|_| self.access());
        let fuel = self.value("load i32, ptr %fuel".to_owned());
        let less = self.value(format!("lshr i32 {fuel}, 1"));
        let flag = self.value("load i1, ptr %flag".to_owned());
        let (odd, empty) =
            (self.value(format!("trunc i32 {fuel} to i1")), self.value(format!("icmp eq i32 {fuel}, 0")));
        let way = self.value(format!("xor i1 {odd}, {flag}"));
        let (first, second) = (self.rng.u32(..count), self.rng.u32(..count));
        writeln!(self.text, "store i32 {less}, ptr %fuel\n br i1 {empty}, label %done, label %on{index}").unwrap();
        writeln!(self.text, "on{index}:\n br i1 {way}, label %b{first}, label %b{second}").unwrap();
    }
}

#[test]
fn random_programs_keep_their_meaning() {
    let copy = |to: &str, from: &str| {
        format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {SLOT_SIZE}, i1 false)\n")
    };
    for seed in 0..200 {
        let mut program = Program { rng: Rng::with_seed(seed), text: String::new(), names: 0, grain: 1 << (seed % 4) };
        program.text += "%fuel = alloca i32\n %flag = alloca i1\n store i32 %n, ptr %fuel\n store i1 0, ptr %flag\n";
        program.text += "%byte = trunc i32 %n to i8\n";
        for (slot, offset) in [("%a", 1024), ("%b", 1100), ("%c", 1200)] {
            program.text += &format!("{slot} = alloca [{SLOT_SIZE} x i8], align 8\n");
            program.text += &format!("{slot}.home = getelementptr i8, ptr %memory, i64 {offset}\n");
            program.text += &copy(slot, &format!("{slot}.home"));
        }
        program.text += "br label %b0\n";
        let count = program.rng.u32(1..8);
        (0..count).for_each(|index| program.block(index, count));
        program.text += "done:\n";
        program.text.extend(["%a", "%b", "%c"].map(|slot| copy(&format!("{slot}.home"), slot)));
        assert_eq!(allocas(&promoted(&(program.text + "ret void"))), 0, "seed {seed}");
    }
}
