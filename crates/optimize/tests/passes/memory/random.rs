//! Random programs of accesses through pointers that overlap, with branches and loops around them.

use std::fmt::Write;

use fastrand::Rng;

const TYPES: [(&str, u32); 6] = [("i32", 32), ("i32", 32), ("i8", 8), ("i16", 16), ("i64", 64), ("<2 x i32>", 64)];

/// Every base has 32 bytes behind it.
const START: &str = "
    %hash = alloca i32\n%a = alloca [48 x i8], align 8\n%b = alloca [48 x i8], align 8
    %c = alloca [48 x i8], align 8\n%held = alloca [2 x ptr]
    store i32 %n, ptr %hash
    call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %q, i64 48, i1 false)
    call void @llvm.memset.p0.i64(ptr %b, i8 3, i64 48, i1 false)
    call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %r, i64 48, i1 false)
    %shift = shl nuw nsw i32 %n, 2\n%near = getelementptr i8, ptr %p, i32 %shift
    store ptr %b, ptr %held\n%second = getelementptr ptr, ptr %held, i32 1\nstore ptr %near, ptr %second
    %odd = and i32 %n, 1\n%which = getelementptr ptr, ptr %held, i32 %odd\n%loaded = load ptr, ptr %which
    %large = icmp ugt i32 %n, 1\n%either = select i1 %large, ptr %a, ptr %c\n";
const BASES: [&str; 8] = ["%p", "%near", "%r", "%a", "%b", "%c", "%loaded", "%either"];

struct Program {
    rng: Rng,
    text: String,
    names: u32,
    /// Few, so that accesses meet.
    bases: Vec<String>,
    /// Numbers from 0 to 3 that are defined here.
    indices: Vec<String>,
}

impl Program {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn value(&mut self, definition: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {definition}"));
        name
    }

    fn address(&mut self) -> String {
        let mut address = self.rng.choice(&self.bases).unwrap().clone();
        if self.rng.u8(..4) == 0 {
            let (index, step) = (self.rng.choice(&self.indices).unwrap().clone(), self.rng.u8(..2));
            let index = self.value(format!("add nsw i32 {index}, {step}"));
            address = self.value(format!("getelementptr i32, ptr {address}, i32 {index}"));
        }
        let offset = self.rng.choice([0, 0, 0, 4, 4, 2, 8]).unwrap();
        self.value(format!("getelementptr i8, ptr {address}, i64 {offset}"))
    }

    fn hash(&mut self) -> String {
        self.value("load i32, ptr %hash".to_owned())
    }

    fn condition(&mut self) -> String {
        let (hash, bit) = (self.hash(), 1 << self.rng.u8(..6));
        let bit = self.value(format!("and i32 {hash}, {bit}"));
        self.value(format!("icmp eq i32 {bit}, 0"))
    }

    fn convert(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if from == to {
            "bitcast"
        } else if from < to {
            "zext"
        } else {
            "trunc"
        };
        self.value(format!("{cast} i{from} {value} to i{to}"))
    }

    fn access(&mut self) {
        let (address, (ty, bits), length) = (self.address(), self.rng.choice(TYPES).unwrap(), 1 + self.rng.u8(..8));
        match self.rng.u8(..24) {
            0..10 => {
                let loaded = self.value(format!("load {ty}, ptr {address}, align 1"));
                let loaded = self.value(format!("bitcast {ty} {loaded} to i{bits}"));
                let high = self.value(format!("lshr i{bits} {loaded}, {}", bits / 2));
                let mixed = self.value(format!("add i{bits} {loaded}, {high}"));
                let (word, hash) = (self.convert(mixed, bits, 32), self.hash());
                let scaled = self.value(format!("mul i32 {hash}, 33"));
                let sum = self.value(format!("add i32 {scaled}, {word}"));
                self.line(format!("store i32 {sum}, ptr %hash"));
            }
            10..19 => {
                let hash = self.hash();
                let number = self.convert(hash, 32, bits);
                let stored = self.value(format!("bitcast i{bits} {number} to {ty}"));
                self.line(format!("store {ty} {stored}, ptr {address}, align 1"));
            }
            19 | 20 => {
                let source = self.address();
                let loaded = self.value(format!("load {ty}, ptr {source}, align 1"));
                self.line(format!("store {ty} {loaded}, ptr {address}, align 1"));
            }
            21 => {
                self.line(format!("call void @llvm.memset.p0.i64(ptr {address}, i8 {length}, i64 {length}, i1 false)"))
            }
            22 => {
                let source = self.address();
                self.line(format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr {address}, ptr {source}, i64 {length}, i1 false)"
                ));
            }
            _ => {
                let base = self.rng.choice(&self.bases).unwrap().clone();
                self.line(format!("call void @bump(ptr {base})"));
            }
        }
    }

    /// Afterwards, a phi of addresses is one more base.
    fn branch(&mut self, depth: u32) {
        let (condition, name) = (self.condition(), self.name());
        self.line(format!("br i1 {condition}, label %{name}.0, label %{name}.1"));
        let [first, second] = [0, 1].map(|side| {
            self.line(format!("{name}.{side}:"));
            self.statements(depth + 1);
            self.line(format!("br label %{name}.end{side}\n{name}.end{side}:\nbr label %{name}"));
            self.rng.choice(&self.bases).unwrap().clone()
        });
        self.line(format!("{name}:"));
        let phi = self.value(format!("phi ptr [{first}, %{name}.end0], [{second}, %{name}.end1]"));
        self.bases.push(phi);
    }

    fn repeat(&mut self, depth: u32) {
        let (name, last) = (self.name(), self.rng.choice(["2", "%low"]).unwrap());
        self.line(format!("br label %{name}.start\n{name}.start:\nbr label %{name}\n{name}:"));
        let counter = self.value(format!("phi i32 [0, %{name}.start], [%{name}.next, %{name}.latch]"));
        self.indices.push(counter.clone());
        self.statements(depth + 1);
        if self.rng.u8(..3) == 0 {
            let condition = self.condition();
            self.line(format!("br i1 {condition}, label %{name}.exit, label %{name}.rest\n{name}.rest:"));
            self.statements(depth + 1);
        }
        self.indices.pop();
        self.line(format!("br label %{name}.latch\n{name}.latch:\n%{name}.next = add i32 {counter}, 1"));
        let more = self.value(format!("icmp ult i32 {counter}, {last}"));
        self.line(format!("br i1 {more}, label %{name}, label %{name}.exit\n{name}.exit:"));
    }

    fn statements(&mut self, depth: u32) {
        let bases = self.bases.len();
        for _ in 0..if depth == 0 { 10 } else { self.rng.u8(..4) } {
            match self.rng.u8(..8) {
                0 if depth < 3 => self.branch(depth),
                1 if depth < 3 => self.repeat(depth),
                _ => self.access(),
            }
        }
        self.bases.truncate(bases);
    }
}

#[test]
fn random_programs_keep_their_meaning() {
    for seed in 0..crate::harness::seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let bases = (0..rng.u8(1..4)).map(|_| rng.choice(BASES).unwrap().to_owned()).collect();
        let text = format!("{START}%low = and i32 %n, 3\n");
        let mut program = Program { rng, text, names: 0, bases, indices: vec!["%low".to_owned()] };
        program.statements(0);
        let hash = program.hash();
        super::optimized(&format!("{}ret i32 {hash}", program.text));
    }
}
