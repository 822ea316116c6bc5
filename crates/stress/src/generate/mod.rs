//! Makes a kernel from a seed. Its behaviour is defined, and what it writes is the same for both vendors' layouts.
//!
//! Each kernel draws on a few types and a random part of each table of operations, since the faults that need several
//! of one thing to meet would hardly show in an even mixture.

mod calls;
mod control;
mod floats;
mod integers;
mod memory;
mod types;
mod values;

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

use crate::program::{self, Block, FIXED, Function, Inputs, Program, Step};
use calls::Signature;
use memory::{AREA_BYTES, Table};
use types::{BFLOAT, DOUBLE, FLOAT, HALF, Number, QUAD, Space, Type, int};

const ROWS: usize = 6;
/// A wave of 64, and part of another.
const MOST_THREADS: usize = 70;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Everything,
    /// Calls that only pass values, of the types for which llc's convention is sound.
    Signatures,
}

struct Generator {
    rng: Rng,
    subject: Subject,
    /// Decides which rows of the tables of operations this kernel uses.
    taste: u64,
    palette: Vec<Number>,
    spaces: Vec<Space>,
    program: Program,
    signatures: Vec<Signature>,
    names: u32,
    scope: Scope,
}

/// The function that is being made.
#[derive(Default)]
struct Scope {
    variables: Vec<Variable>,
    /// The constants and the parameters that are surely the same in all threads.
    uniform_inputs: Vec<(Number, String)>,
    tables: Vec<Table>,
    areas: Vec<Space>,
    /// The start of the entry block, which grows as steps need memory.
    prologue: String,
    /// Of the present step.
    text: String,
    /// Whether the present step may use only what threads agree on until they part.
    is_uniform: bool,
}

#[derive(Clone)]
struct Variable {
    ty: Type,
    initial: String,
    is_uniform: bool,
    /// Only its loop may set it.
    is_counter: bool,
}

pub fn generate(seed: u64, subject: Subject) -> Program {
    let mut rng = Rng::with_seed(seed);
    let threads = [rng.usize(1..=MOST_THREADS), 32, 64, MOST_THREADS][rng.usize(..4)];
    let (rows, run) = (vec![Vec::new(); ROWS], [1, 1, 8, 32][rng.usize(..4)]);
    let threads = (0..threads).map(|_| rng.usize(..ROWS)).flat_map(|row| vec![row; run]).take(threads).collect();
    let program = Program { inputs: Inputs { rows, threads, ..Inputs::default() }, ..Program::default() };
    let (taste, scope) = (rng.u64(..), Scope::default());
    let (palette, spaces, signatures) = Default::default();
    let mut generator = Generator { rng, subject, taste, palette, spaces, program, signatures, names: 0, scope };
    generator.choose_materials();
    let callees = if subject == Subject::Signatures { 3 } else { generator.pick(&[0, 0, 0, 1, 1, 2]) };
    (0..callees).for_each(|_| generator.add_callee());
    generator.add_kernel();
    generator.program
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).cloned()
    }

    /// Mostly one of the rows that this kernel has a taste for.
    fn favourite<T: Clone>(&mut self, table: &[T]) -> T {
        let taste = self.taste.rotate_left(table.len() as u32 * 7);
        let tries = [(); 3].map(|()| self.rng.usize(..table.len()));
        table[tries.into_iter().find(|row| taste >> (row % 64) & 1 == 1).unwrap_or(tries[0])].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn choose_materials(&mut self) {
        self.palette = (0..self.rng.usize(1..5)).map(|_| self.new_number()).collect();
        self.palette.push(int(32));
        let others = [Space::Shared, Space::Private, Space::Generic].into_iter().filter(|_| self.rng.bool());
        self.spaces = others.chain([Space::Global]).collect();
        if self.subject == Subject::Signatures {
            self.palette = (0..12).map(|_| self.new_number()).collect();
            self.spaces.retain(|&space| space != Space::Shared);
        }
        for row in &mut self.program.inputs.rows {
            row.extend((0..AREA_BYTES).map(|_| self.rng.u8(..)));
        }
    }

    fn new_number(&mut self) -> Number {
        let odd = int(self.rng.u32(2..=130));
        let lane = match self.rng.u8(..40) {
            0 => self.pick(&[QUAD, int(160), int(256)]),
            1..5 => odd,
            5..8 => self.pick(&[int(1), int(1), int(24), int(48), int(128), int(128)]),
            8..28 => self.pick(&[int(8), int(16), int(32), int(64)]),
            _ => self.pick(&[HALF, HALF, BFLOAT, FLOAT, FLOAT, FLOAT, DOUBLE, DOUBLE]),
        };
        let lanes = self.pick(&[1, 2, 2, 2, 3, 3, 4, 4, 5, 8, 16, 32]);
        let is_sound = self.subject == Subject::Everything || [8, 16, 32, 64].contains(&lane.bits);
        let fits = lane.bits * lanes <= 256 || lane.bits == 32 && self.one_in(4);
        Number { lanes: (is_sound && fits && self.one_in(3)).then_some(lanes), ..lane }
    }

    fn number(&mut self) -> Number {
        self.palette[self.rng.usize(..self.palette.len())]
    }

    /// Any type but a pointer.
    fn data_type(&mut self, depth: u32) -> Type {
        let least = usize::from(self.subject == Subject::Signatures);
        match self.rng.u8(..8) {
            0 if depth > 0 => Type::Array(self.pick(&[least, 1, 2, 2, 3, 3, 5]), Box::new(self.data_type(depth - 1))),
            1 if depth > 0 => {
                let members = (0..self.pick(&[least, 1, 2, 2, 3, 3, 4])).map(|_| self.data_type(depth - 1)).collect();
                Type::Struct { members, is_packed: self.one_in(4) }
            }
            _ => self.number().into(),
        }
    }

    fn any_type(&mut self) -> Type {
        if self.one_in(8) { Type::Pointer(self.space()) } else { self.data_type(2) }
    }

    fn space(&mut self) -> Space {
        self.spaces[self.rng.usize(..self.spaces.len())]
    }

    fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }

    /// Adds an instruction to the present step, and gives its name.
    fn op(&mut self, instruction: String) -> String {
        let name = self.name("%t");
        self.effect(format!("{name} = {instruction}"));
        name
    }

    fn effect(&mut self, instruction: String) {
        _ = writeln!(self.scope.text, "  {instruction}");
    }

    fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.scope.text, &mut self.scope.prologue);
        let made = make(self);
        std::mem::swap(&mut self.scope.text, &mut self.scope.prologue);
        made
    }

    fn finish_step(&mut self, sets: Vec<(usize, String)>) -> Step {
        self.scope.is_uniform = false;
        Step { text: std::mem::take(&mut self.scope.text), sets }
    }

    fn add_variable(&mut self, ty: Type, initial: String, is_uniform: bool) -> usize {
        self.scope.variables.push(Variable { ty, initial, is_uniform, is_counter: false });
        self.scope.variables.len() - 1
    }

    /// Gives the steps that set them. They all live to the function's end.
    fn add_variables(&mut self, count: Range<usize>) -> Vec<Step> {
        let (count, uniform_share) = (self.rng.usize(count), self.rng.u32(..4));
        let add = |_| {
            let ty = self.any_type();
            self.scope.is_uniform = !matches!(ty, Type::Pointer(_)) && self.rng.u32(..4) < uniform_share;
            let (initial, value) = match ty {
                Type::Pointer(space) => (self.area(space), self.pointer(space, 1)),
                Type::Number(number) if !self.one_in(4) => ("zeroinitializer".to_owned(), self.input(number)),
                _ => ("zeroinitializer".to_owned(), self.value(&ty, 1)),
            };
            let variable = self.add_variable(ty, initial, self.scope.is_uniform);
            self.finish_step(vec![(variable, value)])
        };
        (0..count).map(add).collect()
    }

    fn finish_function(&mut self, header: String, mut blocks: Vec<Block>) {
        let scope = std::mem::take(&mut self.scope);
        blocks[0].steps.insert(0, Step { text: scope.prologue, sets: Vec::new() });
        let lower = |Variable { ty, initial, .. }| program::Variable { ty: ty.to_string(), initial };
        let variables = scope.variables.into_iter().map(lower).collect();
        self.program.functions.push(Function { header, variables, blocks });
    }

    fn add_kernel(&mut self) {
        let mut header = "define KERNEL void @kernel(ptr addrspace(1) %rows, ptr addrspace(1) ".to_owned();
        header += self.pick(&["noalias readonly %common", "noalias readonly %common", "%common"]);
        // llc declares a kernel's odd-width parameter with a type that PTX lacks.
        let count = if self.subject == Subject::Signatures { 0 } else { self.rng.u8(..5) };
        for _ in 0..count {
            let ty = Some(self.number()).filter(|ty| ty.total_bits() <= 128).unwrap_or(int(32));
            let name = self.name("%k");
            _ = write!(header, ", {ty} {name}");
            self.program.inputs.values.push(ty.random_bytes(&mut self.rng));
            self.scope.uniform_inputs.push((ty, name));
        }
        let blocks = match self.subject {
            Subject::Signatures => self.call_each(),
            Subject::Everything => {
                let has_pressure = self.one_in(16);
                let first = self.add_variables(if has_pressure { 20..90 } else { 2..8 });
                let blocks = self.pick(&[1, 4, 6, 8, 12, 20]);
                self.body(first, blocks, &None)
            }
        };
        let bytes = self.program.inputs.rows[0].len().next_multiple_of(16);
        self.program.inputs.rows.iter_mut().for_each(|row| row.resize(bytes, 0));
        self.program.inputs.common.push(0);
        let thread = format!("  %id = call i32 THREAD(){FIXED}\n");
        let row = format!("  %row = getelementptr inbounds [{bytes} x i8], ptr addrspace(1) %rows, i32 %id{FIXED}\n");
        self.scope.prologue.insert_str(0, &(thread + &row));
        self.finish_function(header + ") #0", blocks);
    }
}
