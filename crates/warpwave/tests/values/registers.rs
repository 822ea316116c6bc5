//! Seeded random programs with more live values than their budgets of registers hold, and kernels that must not spill.
//!
//! `WARPWAVE_ROUNDS=N` runs N times as many programs.

use std::fmt::Write;

use fastrand::Rng;
use warpwave_sim::Argument;

use crate::{Setup, THREADS, check, check_amd, run, words};

/// The variables that differ between threads come first.
enum Step {
    /// `first = first * factor ^ second`.
    Mix(usize, usize, u32),
    Set(usize, u32),
    Swap(usize, usize),
    /// The two become the halves of their product.
    Multiply(usize, usize),
    /// Four variables go to four others, through memory.
    Tuple([usize; 4], [usize; 4]),
    /// `first = first + 3 * second`, in a function that overwrites many registers.
    Call(usize, usize),
    If(usize, Vec<Step>, Vec<Step>),
    /// Runs once or twice.
    Loop(usize, Vec<Step>),
}

struct Generator {
    rng: Rng,
    varying: usize,
    variables: usize,
    has_calls: bool,
}

impl Generator {
    /// Under a branch that is not uniform, the uniform variables are only read.
    fn steps(&mut self, depth: u32, is_uniform: bool) -> Vec<Step> {
        (0..self.rng.u32(2..12 - 3 * depth)).map(|_| self.step(depth, is_uniform)).collect()
    }

    fn step(&mut self, depth: u32, is_uniform: bool) -> Step {
        let rng = &mut self.rng;
        let writes_uniform = is_uniform && rng.bool();
        let written = if writes_uniform { self.varying..self.variables } else { 0..self.varying };
        let [first, other] = [(); 2].map(|()| rng.usize(written.clone()));
        let second = rng.usize(written.start..self.variables);
        match rng.u32(..if depth < 3 { 14 } else { 9 }) {
            0 => Step::Set(first, rng.u32(..) >> rng.u32(..32)),
            1 | 2 => Step::Swap(first, other),
            3 => Step::Multiply(first, other),
            4 => {
                Step::Tuple([(); 4].map(|()| rng.usize(..self.variables)), [(); 4].map(|()| rng.usize(..self.varying)))
            }
            5 if self.has_calls => Step::Call(rng.usize(..self.varying), second),
            9..12 => Step::If(first, self.steps(depth + 1, writes_uniform), self.steps(depth + 1, writes_uniform)),
            12.. => Step::Loop(first, self.steps(depth + 1, writes_uniform)),
            _ => Step::Mix(first, second, rng.u32(..) | 1),
        }
    }
}

fn evaluate(steps: &[Step], variables: &mut [u32]) {
    for step in steps {
        match *step {
            Step::Mix(first, second, factor) => {
                variables[first] = variables[first].wrapping_mul(factor) ^ variables[second]
            }
            Step::Set(variable, value) => variables[variable] = value,
            Step::Swap(first, second) => variables.swap(first, second),
            Step::Multiply(first, second) => {
                let product = u64::from(variables[first]) * u64::from(variables[second]);
                (variables[first], variables[second]) = (product as u32, (product >> 32) as u32);
            }
            Step::Tuple(from, to) => {
                to.into_iter().zip(from.map(|i| variables[i])).for_each(|(i, value)| variables[i] = value)
            }
            Step::Call(first, second) => {
                variables[first] = variables[first].wrapping_add(variables[second].wrapping_mul(3))
            }
            Step::If(variable, ref then, ref otherwise) => {
                evaluate(if variables[variable] & 4 != 0 { then } else { otherwise }, variables);
            }
            Step::Loop(variable, ref body) => (0..=variables[variable] & 1).for_each(|_| evaluate(body, variables)),
        }
    }
}

fn digest(variables: &[u32]) -> u32 {
    variables.iter().fold(0, |sum, &value| sum.wrapping_mul(3) ^ value)
}

/// Writes the variables as stack slots, which the compiler turns into phis.
#[derive(Default)]
struct Writer {
    text: String,
    names: u32,
}

impl Writer {
    fn line(&mut self, text: String) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn value(&mut self, text: String) -> String {
        self.names += 1;
        self.line(format!("%n{} = {text}", self.names));
        format!("%n{}", self.names)
    }

    fn get(&mut self, variable: usize) -> String {
        self.value(format!("load i32, ptr addrspace(5) %v{variable}"))
    }

    fn set(&mut self, variable: usize, expression: String) {
        let value = self.value(expression);
        self.line(format!("store i32 {value}, ptr addrspace(5) %v{variable}"));
    }

    fn digest(&mut self, variables: usize) -> String {
        (0..variables).fold("0".into(), |sum, variable| {
            let (tripled, value) = (self.value(format!("mul i32 {sum}, 3")), self.get(variable));
            self.value(format!("xor i32 {tripled}, {value}"))
        })
    }

    fn steps(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        let label = format!("b{}", self.names);
        match *step {
            Step::Mix(first, second, factor) => {
                let [left, right] = [first, second].map(|variable| self.get(variable));
                let product = self.value(format!("mul i32 {left}, {factor}"));
                self.set(first, format!("xor i32 {product}, {right}"));
            }
            Step::Set(variable, value) => self.set(variable, format!("or i32 {value}, 0")),
            Step::Swap(first, second) => {
                let [left, right] = [first, second].map(|variable| self.get(variable));
                self.line(format!(
                    "store i32 {right}, ptr addrspace(5) %v{first}\nstore i32 {left}, ptr addrspace(5) %v{second}"
                ));
            }
            Step::Multiply(first, second) => {
                let narrow = [first, second].map(|variable| self.get(variable));
                let [left, right] = narrow.map(|value| self.value(format!("zext i32 {value} to i64")));
                let product = self.value(format!("mul i64 {left}, {right}"));
                let high = self.value(format!("lshr i64 {product}, 32"));
                self.set(first, format!("trunc i64 {product} to i32"));
                self.set(second, format!("trunc i64 {high} to i32"));
            }
            Step::Tuple(from, to) => {
                let tuple = from.into_iter().enumerate().fold("poison".into(), |tuple, (lane, variable)| {
                    let value = self.get(variable);
                    self.value(format!("insertelement <4 x i32> {tuple}, i32 {value}, i32 {lane}"))
                });
                self.line(format!("store volatile <4 x i32> {tuple}, ptr addrspace(1) %mine"));
                let tuple = self.value("load volatile <4 x i32>, ptr addrspace(1) %mine".into());
                for (lane, variable) in to.into_iter().enumerate() {
                    self.set(variable, format!("extractelement <4 x i32> {tuple}, i32 {lane}"));
                }
            }
            Step::Call(first, second) => {
                let [left, right] = [first, second].map(|variable| self.get(variable));
                self.set(first, format!("call i32 @callee(i32 {left}, i32 {right})"));
            }
            Step::If(variable, ref then, ref otherwise) => {
                let value = self.get(variable);
                self.line(format!("%{label}.bit = and i32 {value}, 4\n%{label}.test = icmp ne i32 %{label}.bit, 0"));
                self.line(format!("br i1 %{label}.test, label %{label}.then, label %{label}.else"));
                for (name, arm) in [("then", then), ("else", otherwise)] {
                    self.line(format!("{label}.{name}:"));
                    self.steps(arm);
                    self.line(format!("br label %{label}.end"));
                }
                self.line(format!("{label}.end:"));
            }
            Step::Loop(variable, ref body) => {
                let value = self.get(variable);
                self.line(format!("%{label}.last = and i32 {value}, 1\nbr label %{label}.start\n{label}.start:"));
                self.line(format!("br label %{label}\n{label}:"));
                self.line(format!("%{label}.i = phi i32 [0, %{label}.start], [%{label}.next, %{label}.latch]"));
                self.steps(body);
                self.line(format!("br label %{label}.latch\n{label}.latch:\n%{label}.next = add i32 %{label}.i, 1"));
                self.line(format!("%{label}.done = icmp eq i32 %{label}.i, %{label}.last"));
                self.line(format!("br i1 %{label}.done, label %{label}.end, label %{label}\n{label}.end:"));
            }
        }
    }
}

fn module(generator: &mut Generator, steps: &[Step]) -> String {
    let mut writer = Writer::default();
    for variable in 0..generator.variables {
        writer.line(format!("%v{variable} = alloca i32, addrspace(5)"));
        let address = writer.value(format!("getelementptr i32, ptr addrspace(4) %inputs, i32 {variable}"));
        let input = writer.value(format!("load i32, ptr addrspace(4) {address}"));
        writer.set(variable, format!("add i32 {input}, {}", if variable < generator.varying { "%t" } else { "0" }));
    }
    writer.steps(steps);
    let result = writer.digest(generator.variables);
    let rng = &mut generator.rng;
    let budget = format!("\"amdgpu-num-vgpr\"=\"{}\" \"amdgpu-num-sgpr\"=\"{}\"", rng.u32(8..50), rng.u32(24..70));
    let (inlining, frame_bytes) =
        (if rng.bool() { "alwaysinline" } else { "noinline" }, [4, 4090, 9000][rng.usize(..3)]);
    // What a callee overwrites is known only if no other definition can take its place.
    let linkage = if rng.bool() { "internal" } else { "weak_odr hidden" };
    format!(
        "define {linkage} i32 @callee(i32 %x, i32 %y) noinline {{
          call void asm sideeffect \"v_mov_b32 v2, 0\\0Av_mov_b32 v39, 0\\0As_mov_b32 s0, 0\", \"~{{v2}},~{{v39}},~{{s0}}\"()
          %tripled = mul i32 %y, 3
          %sum = add i32 %x, %tripled
          ret i32 %sum
        }}
        define internal i32 @body(i32 %t, ptr addrspace(1) %mine, ptr addrspace(4) inreg %inputs) {inlining} {budget} {{
          %frame = alloca [{frame_bytes} x i8], addrspace(5)
          store volatile i8 0, ptr addrspace(5) %frame
          {}
          ret i32 {result}
        }}
        define amdgpu_kernel void @kernel(ptr addrspace(1) %memory, ptr addrspace(4) %inputs) {budget} {{
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %memory, i32 %t
          %result = call i32 @body(i32 %t, ptr addrspace(1) %mine, ptr addrspace(4) inreg %inputs)
          store i32 %result, ptr addrspace(1) %mine
          ret void
        }}",
        writer.text
    )
}

#[test]
fn values_survive_any_budget() {
    let rounds: u64 = std::env::var("WARPWAVE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let wave64 = Setup::new("gfx1100").with(|options| options.features("+wavefrontsize64"));
    let setups = [Setup::new("gfx942"), Setup::new("gfx1100"), wave64];
    for seed in 0..24 * rounds {
        let mut rng = Rng::with_seed(seed);
        let (varying, uniform, has_calls) = (rng.usize(2..60), rng.usize(2..60), rng.bool());
        let inputs: Vec<u32> = (0..varying + uniform).map(|_| rng.u32(..)).collect();
        let mut generator = Generator { rng, varying, variables: inputs.len(), has_calls };
        let steps = generator.steps(0, true);
        let expected = |thread: u32| {
            let mut variables = inputs.clone();
            variables[..varying].iter_mut().for_each(|variable| *variable = variable.wrapping_add(thread));
            evaluate(&steps, &mut variables);
            digest(&variables)
        };
        let buffers = [vec![0; 16 * THREADS as usize], inputs.iter().flat_map(|input| input.to_le_bytes()).collect()];
        let (ir, setup) = (module(&mut generator, &steps), &setups[seed as usize % setups.len()]);
        let results = words(&run(&[&ir], setup, [1, THREADS], buffers.map(Argument::Buffer).into())[0]);
        assert!(results.into_iter().step_by(4).eq((0..THREADS).map(expected)), "seed {seed}\n{ir}");
    }
}

/// Runs a loop that carries so many words, each mixed with a later one, and gives the loop's assembly.
fn crowded_loop(setup: &Setup, words: usize, attributes: &str, callee: &str) -> String {
    let steps = (0..words).map(|index| Step::Mix(index, (index + 5) % words, 3));
    let steps = [Step::Loop(0, steps.chain((!callee.is_empty()).then_some(Step::Call(1, 2))).collect())];
    let mut writer = Writer::default();
    for variable in 0..words {
        writer.line(format!("%v{variable} = alloca i32, addrspace(5)"));
        writer.set(variable, format!("mul i32 %t, {}", 2 * variable + 1));
    }
    writer.steps(&steps);
    let result = writer.digest(words);
    let ir = format!(
        "{callee}
        define amdgpu_kernel void @kernel(ptr addrspace(1) %results) {attributes} {{
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          {}
          %slot = getelementptr i32, ptr addrspace(1) %results, i32 %t
          store i32 {result}, ptr addrspace(1) %slot
          ret void
        }}",
        writer.text
    );
    let expected = (0..THREADS).map(|thread| {
        let mut variables: Vec<u32> = (0..words as u32).map(|index| thread * (2 * index + 1)).collect();
        evaluate(&steps, &mut variables);
        digest(&variables)
    });
    let results = run(&[&ir], setup, [1, THREADS], vec![Argument::Buffer(vec![0; 4 * THREADS as usize])]);
    assert_eq!(crate::words(&results[0]), expected.collect::<Vec<_>>());
    setup.assembly(&[&ir]).concat()
}

#[test]
fn phis_in_memory_move_in_wide_accesses() {
    const WORDS: usize = 160;
    for setup in [Setup::new("gfx942"), Setup::new("gfx1100")] {
        let text = crowded_loop(&setup, WORDS, "\"amdgpu-waves-per-eu\"=\"8\" \"amdgpu-num-vgpr\"=\"64\"", "");
        let accesses = text.matches("scratch_").count();
        assert!((WORDS / 4..2 * WORDS).contains(&accesses), "{accesses} accesses\n{text}");
    }
}

#[test]
fn values_stay_in_the_registers_that_a_callee_leaves_alone() {
    for (linkage, spills) in [("internal", false), ("weak_odr hidden", true)] {
        let callee = format!(
            "define {linkage} i32 @callee(i32 %x, i32 %y) noinline {{
              %tripled = mul i32 %y, 3
              %sum = add i32 %x, %tripled
              ret i32 %sum
            }}"
        );
        let text = crowded_loop(&Setup::new("gfx942"), 100, "", &callee);
        assert_eq!(text.contains("scratch_store"), spills, "{text}");
    }
}

#[test]
fn guarded_loads_overlap_unless_one_needs_the_other() {
    for (index, waits) in [("%t", 1), ("%scaled", 2)] {
        let guarded = |name: &str, before: &str, bit: u32, index: &str| {
            format!(
                "%{name}.bit = and i32 %t, {bit}
                %{name}.skips = icmp eq i32 %{name}.bit, 0
                br i1 %{name}.skips, label %{name}.end, label %{name}.load
                {name}.load:
                %{name}.slot = getelementptr i32, ptr addrspace(1) %table, i32 {index}
                %{name}.word = load i32, ptr addrspace(1) %{name}.slot
                br label %{name}.end
                {name}.end:
                %{name} = phi i32 [0, %{before}], [%{name}.word, %{name}.load]"
            )
        };
        let ir = format!(
            "define amdgpu_kernel void @kernel(ptr addrspace(1) %results, ptr addrspace(1) %table) {{
            entry:
              %t = call i32 @llvm.amdgcn.workitem.id.x()
              {}
              %scaled = mul i32 %first, 3
              {}
              %result = xor i32 %scaled, %second
              %slot = getelementptr i32, ptr addrspace(1) %results, i32 %t
              store i32 %result, ptr addrspace(1) %slot
              ret void
            }}",
            guarded("first", "entry", 1, "%t"),
            guarded("second", "first.end", 2, index)
        );
        let expected = (0..THREADS).map(|t| {
            let scaled = 3 * (t & 1) * (t + 7);
            scaled ^ ((t >> 1 & 1) * (7 + if waits == 1 { t } else { scaled }))
        });
        let buffers = [vec![0; 4 * THREADS as usize], (7..4 * THREADS + 32).flat_map(u32::to_le_bytes).collect()];
        let setup = Setup::new("gfx1100");
        let results = run(&[&ir], &setup, [1, THREADS], buffers.map(Argument::Buffer).into());
        assert_eq!(words(&results[0]), expected.collect::<Vec<_>>());
        let text = setup.assembly(&[&ir]).concat();
        assert_eq!(text.matches("vmcnt(0)").count(), waits, "{text}");
    }
}

#[test]
fn a_phi_outlives_the_constant_that_replaces_it() {
    let body = "%last = and i32 %t, 1
          %bit = and i32 %t, 4
          %skips = icmp ne i32 %bit, 0
          br i1 %skips, label %end, label %loop
        loop:
          %old = phi i32 [%t, %entry], [1000, %loop]
          %i = phi i32 [0, %entry], [%next, %loop]
          %next = add i32 %i, 1
          %done = icmp eq i32 %i, %last
          br i1 %done, label %end, label %loop
        end:
          %result = phi i32 [7, %entry], [%old, %loop]
          ret i32 %result";
    check("", body, |t| [t, 1000, 7, 7][(t & 1 | t >> 1 & 2) as usize]);
}

/// The pointers' upper halves come from a special register, and leave the loop through a scalar phi's vector copy.
#[test]
fn a_uniform_phi_leaves_a_loop_that_some_lanes_skip() {
    let body = "%slot = alloca i32, addrspace(5)
          store i32 %t, ptr addrspace(5) %slot
          %first = addrspacecast ptr addrspace(5) %slot to ptr
          %again = addrspacecast ptr addrspace(5) %slot to ptr
          %zero = load i32, ptr addrspace(4) @zero
          br label %outer
        latch:
          switch i32 %zero, label %outer [i32 1, label %inner  i32 2, label %middle  i32 4, label %middle]
        outer:
          %round = phi i32 [0, %entry], [%round, %latch]
          br label %middle
        middle:
          %enters = icmp ult i32 %t, 9
          br i1 %enters, label %inner, label %end
        inner:
          %pointer = phi ptr [%first, %middle], [%again, %latch]
          %is_done = icmp eq i32 %round, 0
          br i1 %is_done, label %exit, label %latch
        exit:
          br label %end
        end:
          %last = phi ptr [%first, %middle], [%pointer, %exit]
          %result = load i32, ptr %last
          ret i32 %result";
    check_amd("@zero = addrspace(4) externally_initialized global i32 0", body, |t| t);
}

/// A loop adds `2 * n` to every element of the `n`th of so many tiles, three times. Then each thread stores the sum of all.
fn matrix_loop(tiles: u32) -> String {
    let each = |line: &dyn Fn(u32) -> String| (1..=tiles).map(line).collect::<Vec<_>>().join("\n");
    let phis = each(&|n| format!("%old{n} = phi <16 x float> [zeroinitializer, %entry], [%new{n}, %loop]"));
    let products = each(&|n| {
        format!(
            "%new{n} = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float 1.0, float {n}.0, <16 x float> %old{n}, \
             i32 0, i32 0, i32 0)"
        )
    });
    let sums =
        each(&|n| format!("%sum{n} = call float @llvm.vector.reduce.fadd(float %sum{}, <16 x float> %new{n})", n - 1));
    format!(
        "define amdgpu_kernel void @kernel(ptr addrspace(1) %results) \"amdgpu-flat-work-group-size\"=\"64,64\" {{
        entry:
          %t = call i32 @llvm.amdgcn.workitem.id.x()
          %sum0 = uitofp i32 %t to float
          br label %loop
        loop:
          %i = phi i32 [0, %entry], [%next, %loop]
          {phis}
          {products}
          %next = add i32 %i, 1
          %done = icmp eq i32 %next, 3
          br i1 %done, label %end, label %loop
        end:
          {sums}
          %slot = getelementptr float, ptr addrspace(1) %results, i32 %t
          store float %sum{tiles}, ptr addrspace(1) %slot
          ret void
        }}"
    )
}

#[test]
fn accumulators_stay_in_place() {
    let setup = Setup::new("gfx942");
    for (tiles, needs_agprs) in [(4, false), (24, true)] {
        let ir = matrix_loop(tiles);
        let results = words(&run(&[&ir], &setup, [1, 64], vec![Argument::Buffer(vec![0; 256])])[0]);
        let sums = (0..64).map(|thread| ((thread + 48 * tiles * (tiles + 1)) as f32).to_bits());
        assert_eq!(results, sums.collect::<Vec<_>>());

        let text = setup.assembly(&[&ir]).concat();
        let body = &text[text.find("v_mfma").unwrap()..text.rfind("s_cbranch").unwrap()];
        assert!(!body.contains("v_accvgpr") && !body.contains("v_mov_b64") && !text.contains("scratch_load"), "{text}");
        assert_eq!(body.contains("a["), needs_agprs, "{text}");
    }
}

#[test]
fn a_vector_beyond_the_budget_can_be_indexed() {
    for (file, lane) in [("vgpr", "%t"), ("sgpr", "%index")] {
        let function = format!(
            r#"define i32 @pick(i32 %t, i32 inreg %index) noinline "amdgpu-num-{file}"="30" {{
              %vector = insertelement <32 x i32> splat (i32 1), i32 {lane}, i32 %index
              %sum = call i32 @llvm.vector.reduce.add(<32 x i32> %vector)
              ret i32 %sum
            }}"#
        );
        let body = "%sum = call i32 @pick(i32 %t, i32 inreg 5)  ret i32 %sum";
        check_amd(&function, body, |t| 31 + if file == "vgpr" { t } else { 5 });
    }
}

#[test]
fn a_call_has_room_beside_its_scalar_arguments() {
    let functions = r#"define i32 @sum(<32 x i32> inreg %vector, i32 %t) noinline {
          %sum = call i32 @llvm.vector.reduce.add(<32 x i32> %vector)
          %result = add i32 %sum, %t
          ret i32 %result
        }
        define i32 @caller(i32 %t, ptr inreg %callee) noinline "amdgpu-num-sgpr"="24" {
          %result = call i32 %callee(<32 x i32> inreg splat (i32 2), i32 %t)
          ret i32 %result
        }"#;
    check_amd(functions, "%result = call i32 @caller(i32 %t, ptr inreg @sum)  ret i32 %result", |t| t + 64);
}

/// Defines so many scalars before `middle`, which gives `%sum0`, and folds them into that behind it.
fn scalars_around(count: u32, middle: &str) -> String {
    let mut steps = String::new();
    for n in 0..count {
        _ = writeln!(steps, r#"%s{n} = call i32 asm sideeffect "s_mov_b32 $0, {n}", "=s"()"#);
    }
    steps += middle;
    for n in 0..count {
        let add = r#"call i32 asm sideeffect "v_lshl_add_u32 $0, $1, 1, $2", "=v,s,v""#;
        _ = write!(steps, "\n%part{n} = {add}(i32 %s{n}, i32 %sum{n})  %sum{} = mul i32 %part{n}, 3", n + 1);
    }
    steps + &format!("\nret i32 %sum{count}")
}

fn fold_scalars(count: u32, first: u32) -> u32 {
    (0..count).fold(first, |sum, n| sum.wrapping_add(2 * n).wrapping_mul(3))
}

const FEW_REGISTERS: &str = r#"noinline "amdgpu-num-vgpr"="16" "amdgpu-num-sgpr"="36""#;

#[test]
fn spilled_scalars_leave_room_for_an_instruction() {
    let middle = r#"%wide = call <6 x i32> asm sideeffect "", "=v,0"(<6 x i32> splat (i32 1))
        %sum0 = call i32 @llvm.vector.reduce.add(<6 x i32> %wide)"#;
    let function = format!("define i32 @crowded() {FEW_REGISTERS} {{ {} }}", scalars_around(380, middle));
    check_amd(&function, "%sum = call i32 @crowded()  ret i32 %sum", |_| fold_scalars(380, 6));
}

/// The caller's other lanes keep values in every register meanwhile.
#[test]
fn scalars_beyond_the_lanes_that_calls_preserve_go_to_the_stack() {
    let steps = scalars_around(1100, "%sum0 = call i32 @next(i32 %t)");
    let functions = format!(
        "define weak i32 @next(i32 %t) noinline {{ %next = add i32 %t, 1  ret i32 %next }}
        define i32 @crowded(i32 %t) {FEW_REGISTERS} {{ {steps} }}"
    );
    let body = "%kept = mul i32 %t, 7
          %is_odd = trunc i32 %t to i1
          br i1 %is_odd, label %odd, label %end
        odd:
          %sum = call i32 @crowded(i32 %t)
          br label %end
        end:
          %result = phi i32 [%kept, %entry], [%sum, %odd]
          ret i32 %result";
    check_amd(&functions, body, |t| if t % 2 == 1 { fold_scalars(1100, t + 1) } else { 7 * t });
}

/// The frame is too large for an instruction's offset, and arguments pin the scalar registers of the budget.
#[test]
fn scalars_are_spilled_where_assembly_overwrites_every_vector_register() {
    let clobbers: String = (0..256).map(|n| format!(",~{{v{n}}}")).collect();
    let middle = format!(
        r#"%array = alloca [2000 x i32], addrspace(5)
        %place = getelementptr i32, ptr addrspace(5) %array, i32 %t
        %given = extractelement <30 x i32> %pinned, i32 29
        store volatile i32 %given, ptr addrspace(5) %place
        call void asm sideeffect "v_mov_b32 v0, 0", "~{{memory}}{clobbers}"()
        %sum0 = load volatile i32, ptr addrspace(5) %place"#
    );
    let steps = scalars_around(100, &middle);
    let function = format!("define i32 @crowded(i32 %t, <30 x i32> inreg %pinned) {FEW_REGISTERS} {{ {steps} }}");
    let body = "%sum = call i32 @crowded(i32 %t, <30 x i32> inreg splat (i32 5))  ret i32 %sum";
    check_amd(&function, body, |_| fold_scalars(100, 5));
}

#[test]
fn a_scalar_budget_yields_to_an_instruction() {
    let words: Vec<_> = (0..16).map(|n| format!("i32 {}", n * n)).collect();
    let globals = format!(
        r#"@squares = addrspace(4) externally_initialized global <16 x i32> <{}>
        define i32 @crowded() noinline "amdgpu-num-sgpr"="12" {{
          %all = load <16 x i32>, ptr addrspace(4) @squares
          %kept = call <16 x i32> asm "", "=s,0"(<16 x i32> %all)
          %again = call <16 x i32> asm "", "=s,0,s"(<16 x i32> %all, <16 x i32> %kept)
          %sum = call i32 @llvm.vector.reduce.add(<16 x i32> %again)
          ret i32 %sum
        }}"#,
        words.join(", ")
    );
    check_amd(&globals, "%sum = call i32 @crowded()  ret i32 %sum", |_| 1240);
}

/// The division's negation starts with `0 - 0`, whose carry is used.
#[test]
fn a_carry_out_of_constants_is_kept() {
    let body = "%wide = zext i32 %t to i122
        %shifted = shl i122 %wide, 42
        %divisor = or i122 %shifted, 4398046511104
        %quotient = sdiv i122 %shifted, %divisor
        %low = trunc i122 %quotient to i32
        ret i32 %low";
    check("", body, |t| t % 2);
}

#[test]
fn operands_beyond_the_budget_are_an_error() {
    let ir = "define amdgpu_kernel void @kernel() \"amdgpu-num-vgpr\"=\"24\" {
      %wide = call <32 x i32> asm sideeffect \"; $0\", \"=v\"()
      ret void
    }";
    let error = warpwave::compile(ir.as_bytes(), &Setup::new("gfx1100").options).err().unwrap().to_string();
    assert!(error.contains("needs at least 32 VGPRs") && error.contains("the limit is 24"), "{error}");
}

#[test]
fn a_named_register_stretches_the_budget() {
    let body = r#"
          %far = call i32 asm "v_accvgpr_write_b32 $0, $1", "={a140},{v130}"(i32 %t)
          ret i32 %far"#;
    crate::check_on(&[Setup::new("gfx942")], &[""], body, |t| t);
}
