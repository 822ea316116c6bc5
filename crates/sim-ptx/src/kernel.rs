//! A kernel: what it can reach, its shared memory, and the limits on its launch.

use rustc_hash::FxHashSet;
use warpwave_sim::{Block, Cause, Failure, Grid, Memory, Parameter, fault};

use crate::decode::{Code, Context, decode};
use crate::memory::Bank;
use crate::program::Program;
use crate::runtime::{Heap, Routine};
use crate::syntax::{Bounds, Function, Operand, Symbol, Variable};
use crate::types::Space;

const MAX_THREADS: u32 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// The most that any generation has.
const MAX_SHARED: u64 = 227 << 10;

pub struct Kernel<'a> {
    pub program: &'a Program<'a>,
    /// The index of its function.
    pub entry: usize,
    /// For each function of the program that it can reach.
    pub codes: Vec<Option<Code<'a>>>,
    /// Where dynamic shared memory starts.
    static_shared: u64,
    uses_heap: bool,
    pub heap: Heap,
    pub parameters: Bank,
    pub parameter_addresses: Vec<u64>,
}

/// The symbols that a kernel can reach, in the order in which they were found.
#[derive(Default)]
struct Reach {
    symbols: Vec<Symbol>,
    seen: FxHashSet<Symbol>,
    uses_heap: bool,
}

impl Reach {
    fn of(program: &Program, entry: usize) -> Result<Self, Failure> {
        let (mut reach, mut done) = (Self::default(), 0);
        reach.add(Symbol::Function(entry));
        while let Some(&symbol) = reach.symbols.get(done) {
            done += 1;
            match symbol {
                Symbol::Function(index) => {
                    let Function { module, body, .. } = &program.functions[index];
                    let operands = body.instructions.iter().flat_map(|instruction| &instruction.operands);
                    operands.for_each(|operand| reach.scan(program, *module, operand));
                }
                Symbol::Variable(index) => {
                    let Variable { module, relocations, .. } = &program.variables[index];
                    for name in relocations.iter().map(|relocation| relocation.name) {
                        let undefined = || program.variable_error(index, format_args!("{name} is not defined"));
                        reach.add(program.resolve(*module, name).ok_or_else(undefined)?);
                    }
                }
            }
        }
        Ok(reach)
    }

    fn add(&mut self, symbol: Symbol) {
        if self.seen.insert(symbol) {
            self.symbols.push(symbol);
        }
    }

    fn scan(&mut self, program: &Program, module: usize, operand: &Operand) {
        match operand {
            Operand::Variable(index) => self.add(Symbol::Variable(*index)),
            Operand::Name(name) => match program.resolve(module, name) {
                Some(symbol) => self.add(symbol),
                None => self.uses_heap |= Routine::named(name).is_some_and(Routine::uses_heap),
            },
            Operand::Sum(inner, _) | Operand::Address(inner) => self.scan(program, module, inner),
            Operand::List(elements) => elements.iter().for_each(|element| self.scan(program, module, element)),
            _ => {}
        }
    }

    /// Places the shared variables. Gives the address at which all those without a size lie, after the others.
    fn place_shared(&self, program: &Program, addresses: &mut [u64]) -> Result<u64, Failure> {
        let (mut end, mut dynamic, mut dynamic_align) = (0u64, Vec::new(), 1);
        for &symbol in &self.symbols {
            let Symbol::Variable(index) = symbol else { continue };
            match program.variables[index] {
                Variable { space: Space::Shared, size: Some(size @ 1..), align, .. } => {
                    addresses[index] = end.next_multiple_of(align);
                    end = addresses[index].saturating_add(size);
                    if end > MAX_SHARED {
                        return Err(program.variable_error(index, "there is not enough shared memory for this"));
                    }
                }
                Variable { space: Space::Shared, align, .. } => {
                    dynamic.push(index);
                    dynamic_align = align.max(dynamic_align).max(16);
                }
                Variable { space: Space::Local, .. } => {
                    return Err(program.variable_error(index, "a .local variable outside a function is not simulated"));
                }
                _ => {}
            }
        }
        end = end.next_multiple_of(dynamic_align);
        dynamic.into_iter().for_each(|index| addresses[index] = end);
        Ok(end)
    }
}

impl<'a> Kernel<'a> {
    pub fn new(program: &'a Program<'a>, entry: usize) -> Result<Self, Failure> {
        let (reach, mut addresses) = (Reach::of(program, entry)?, program.addresses.clone());
        let static_shared = reach.place_shared(program, &mut addresses)?;
        let mut codes: Vec<_> = program.functions.iter().map(|_| None).collect();
        for &symbol in &reach.symbols {
            if let Symbol::Function(index) = symbol {
                let function = &program.functions[index];
                codes[index] = Some(decode(function, Context { program, function, addresses: &addresses })?);
            }
        }
        Ok(Self {
            program,
            entry,
            codes,
            static_shared,
            uses_heap: reach.uses_heap,
            heap: Heap::default(),
            parameters: Bank::new(Space::Param),
            parameter_addresses: Vec::new(),
        })
    }

    fn function(&self) -> &'a Function<'a> {
        &self.program.functions[self.entry]
    }

    fn check_grid(&self, grid: &Grid) -> Result<(), Cause> {
        let (name, Bounds { most_threads, required_threads, cluster }) = (self.function().name, self.function().bounds);
        let (Grid { blocks, threads, .. }, count) = (*grid, grid.threads_per_block());
        let exceeds = |sizes: [u32; 3], limits: [u32; 3]| sizes.iter().zip(limits).any(|(&size, limit)| size > limit);
        if count > MAX_THREADS || exceeds(threads, MAX_BLOCK) {
            fault!(
                "a block of {threads:?} is too large: the limits are {MAX_BLOCK:?} and {MAX_THREADS} threads in all"
            );
        }
        if exceeds(blocks, MAX_GRID) {
            fault!("a grid of {blocks:?} is too large: the limits are {MAX_GRID:?}");
        }
        if let Some(required) = required_threads.filter(|&required| required != threads) {
            fault!("kernel {name} needs a block of {required:?} (.reqntid), not {threads:?}");
        }
        let most = most_threads.map_or(MAX_THREADS, |threads| Grid { threads, ..*grid }.threads_per_block());
        if count > most {
            fault!("kernel {name} takes at most {most} threads in a block (.maxntid), not {count}");
        }
        if cluster.is_some_and(|cluster| cluster != [1; 3]) {
            fault!("kernel {name} needs clusters of several blocks, which are not simulated");
        }
        Ok(())
    }

    fn place(&mut self, grid: &Grid, arguments: &[Vec<u8>], memory: &mut Memory) -> Result<u32, Cause> {
        let shared = self.static_shared + u64::from(grid.shared);
        if shared > MAX_SHARED {
            fault!("the kernel needs {shared} bytes of shared memory, and a block can have {MAX_SHARED}");
        }
        (self.parameters, self.parameter_addresses) = (Bank::new(Space::Param), Vec::new());
        for (parameter, bytes) in self.function().parameters.iter().zip(arguments) {
            let name = format!("parameter {}", parameter.name);
            let address = self.parameters.allocate(name, bytes.len() as u64, parameter.align)?;
            self.parameters.initialize(address, bytes)?;
            self.parameter_addresses.push(address);
        }
        if std::mem::take(&mut self.uses_heap) {
            self.heap = Heap::new(memory)?;
        }
        Ok(shared as u32)
    }
}

impl warpwave_sim::Kernel for Kernel<'_> {
    fn name(&self) -> &str {
        self.function().name
    }

    fn parameters(&self) -> Vec<Parameter> {
        let text = self.program.file(self.function().module).text;
        let describe = |parameter: &Variable| Parameter {
            size: parameter.size.unwrap_or(0).try_into().unwrap_or(u32::MAX),
            description: text[parameter.span.clone()].to_owned(),
        };
        self.function().parameters.iter().map(describe).collect()
    }

    fn prepare(&mut self, grid: &Grid, arguments: &[Vec<u8>], memory: &mut Memory) -> Result<u32, Failure> {
        let shared = self.check_grid(grid).and_then(|()| self.place(grid, arguments, memory));
        shared.map_err(|cause| Failure::Input(cause.to_string()))
    }

    fn lockstep(&self) -> u32 {
        1
    }

    fn needs_order(&self) -> bool {
        self.codes.iter().flatten().any(|code| code.needs_order)
    }

    fn run_block(&self, block: &mut Block) -> Result<(), Failure> {
        crate::run::run_block(self, block)
    }
}
