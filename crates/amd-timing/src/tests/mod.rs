//! Programs are assembly with `;` between instructions and `|` between blocks. A block may end with `to` and the
//! numbers of its targets. The instructions that a pass should add have a `+`, and those that it should remove a `-`.

mod gfx11;
mod graphics;
mod hazards;
mod schedule;
mod shrink;
mod waits;

use cranelift_entity::EntityRef;
use warpwave_amd_isa::{self as isa, Instruction, Isa, WaveSize};
use warpwave_amd_mir::{
    Block, BlockId, Counters, Exit, Function, Inst, Memories, Op, Operand, Role, Setting, Target, Test,
};
use warpwave_ir::GlobalId;

#[derive(Clone, Copy)]
struct Machine(Target, Role);

fn machine(name: &str) -> Machine {
    Machine(Target { xnack: Setting::Off, ..Target::new(Isa::named(name).unwrap()) }, Role::Kernel)
}

fn gfx1100_wave64() -> Machine {
    Machine(Target::new(Isa { wave: WaveSize::Wave64, ..Isa::named("gfx1100").unwrap() }), Role::Kernel)
}

fn from_instruction(instruction: &Instruction) -> Inst {
    let convert = |operand, constant: Option<u64>| match operand {
        isa::Operand::None => Operand::None,
        isa::Operand::Register(register) => Operand::Fixed(register),
        isa::Operand::Null => Operand::Null,
        isa::Operand::Special(special) => Operand::Special(special),
        isa::Operand::Immediate(value) => Operand::Immediate(value),
        isa::Operand::Inline(_) | isa::Operand::Literal => Operand::Constant(constant.unwrap() as u32),
    };
    let dst = instruction.dst.map(|operand| convert(operand, None));
    let src = [0, 1, 2, 3].map(|place| convert(instruction.src[place], instruction.constant(place)));
    let Instruction { opcode, encoding, modifiers, .. } = *instruction;
    let mut inst = Inst { encoding, modifiers, ..Inst::new(Op::Machine(opcode), &dst, &src) };
    if instruction.second_half().is_some_and(|second| second.has_literal()) {
        inst.src[Inst::DUAL_LITERAL] = Operand::Constant(instruction.literal);
    }
    if opcode.row().format().is_vector_memory() {
        inst.memories = Memories::GLOBAL;
    }
    inst
}

impl Machine {
    fn inst(self, text: &str) -> Inst {
        let pair = |first| [Operand::Fixed(isa::Register { file: isa::File::Scalar, first, dwords: 2 })];
        match text.split_once(' ').unwrap_or((text, "")) {
            ("wait", counters) => {
                Inst::new(Op::Wait(bitflags::parser::from_str::<Counters>(counters).unwrap()), &[], &[])
            }
            ("call", _) => Inst::new(Op::Call, &[], &pair(16)),
            ("return", _) => Inst::new(Op::Return, &[], &pair(30)),
            _ => {
                let assembly = self.0.isa.assemble(text).unwrap_or_else(|error| panic!("{text}: {error}"));
                from_instruction(&assembly.instructions[0].1)
            }
        }
    }

    /// Leaves out the instructions with this mark.
    fn parse(self, program: &str, without: char) -> Function {
        let mut function = Function::new(GlobalId::new(0), self.0, self.1);
        for text in program.split('|') {
            let mut block = Block::default();
            for line in text.split(';').map(str::trim).filter(|line| !line.starts_with(without)) {
                let line = line.trim_start_matches(['+', '-']);
                let Some(targets) = line.strip_prefix("to ") else {
                    block.insts.push(self.inst(line));
                    continue;
                };
                let targets: Vec<_> = targets.split(' ').map(|number| BlockId::new(number.parse().unwrap())).collect();
                block.exit = match targets[..] {
                    [target] => Exit::Jump(target),
                    _ => Exit::Branch(Test::Scc, [targets[0], targets[1]]),
                };
            }
            function.blocks.push(block);
        }
        function
    }

    fn print(self, function: &Function) -> String {
        let isa = self.0.isa;
        let line = |inst: &Inst| {
            let Ok(instruction) = inst.to_instruction(isa) else { return format!("{:?}; ", inst.op) };
            isa.encode(&instruction).unwrap_or_else(|error| panic!("{instruction:?}: {error:?}"));
            format!("{}; ", isa.display(&instruction))
        };
        let block = |block: &Block| format!("{}{:?} | ", block.insts.iter().map(line).collect::<String>(), block.exit);
        function.blocks.values().map(block).collect()
    }

    /// Each line of `programs` is one.
    #[track_caller]
    fn check(self, pass: fn(&mut Function), programs: &str) {
        for program in programs.lines().filter(|line| !line.trim().is_empty()) {
            let mut function = self.parse(program, '+');
            pass(&mut function);
            assert_eq!(self.print(&function), self.print(&self.parse(program, '-')));
        }
    }
}
