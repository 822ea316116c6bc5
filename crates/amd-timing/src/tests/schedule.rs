use cranelift_entity::EntityRef;
use warpwave_amd_isa::Opcode;
use warpwave_amd_mir::{Bank, Block, Budget, Classes, Function, Inst, Memories, Operand, Role};
use warpwave_ir::GlobalId;

use super::machine;
use crate::schedule;

/// A function of one block.
struct Program(Function, Vec<Inst>);

impl Program {
    fn new() -> Self {
        let mut function = Function::new(GlobalId::new(0), machine("gfx1100").0, Role::Kernel);
        function.budget = Budget { sgprs: 100, vgprs: 256, waves: 16 };
        Self(function, Vec::new())
    }

    fn op(&mut self, bank: Bank, opcode: Opcode, src: &[Operand]) -> Operand {
        let result = self.0.new_regs(bank, 1).into();
        self.1.push(Inst::machine(opcode, &[result], src));
        result
    }

    fn vector(&mut self, opcode: Opcode, src: &[Operand]) -> Operand {
        self.op(Bank::Vector, opcode, src)
    }

    fn load(&mut self, address: Operand, offset: i32) -> Operand {
        let result = self.vector(Opcode::ds_load_b32, &[address]);
        self.access(offset);
        result
    }

    fn store(&mut self, address: Operand, offset: i32, data: Operand) {
        self.1.push(Inst::machine(Opcode::ds_store_b32, &[], &[address, data]));
        self.access(offset);
    }

    fn access(&mut self, offset: i32) {
        let inst = self.1.last_mut().unwrap();
        (inst.modifiers.offset, inst.memories) = (offset, Memories::LDS);
    }

    fn scheduled(mut self) -> Vec<Inst> {
        let block = self.0.blocks.push(Block { insts: self.1, ..Block::default() });
        schedule(&mut self.0);
        std::mem::take(&mut self.0.blocks[block].insts)
    }
}

fn offsets(insts: &[Inst]) -> Vec<i32> {
    insts.iter().filter(|inst| !inst.memories.is_empty()).map(|inst| inst.modifiers.offset).collect()
}

#[test]
fn a_load_passes_only_the_stores_that_it_cannot_read() {
    for (loaded, expected) in [(8, [0, 8, 4, 12]), (6, [0, 4, 6, 12])] {
        let mut program = Program::new();
        let address = program.vector(Opcode::v_mov_b32, &[Operand::ZERO]);
        let first = program.load(address, 0);
        program.store(address, 4, first);
        let second = program.load(address, loaded);
        program.store(address, 12, second);
        assert_eq!(offsets(&program.scheduled()), expected);
    }
}

#[test]
fn loads_that_all_come_first_are_spread_out() {
    let mut program = Program::new();
    let address = program.vector(Opcode::v_mov_b32, &[Operand::ZERO]);
    let values: Vec<_> = (0..100).map(|index| program.load(address, 4 * index)).collect();
    let sum = values.into_iter().reduce(|sum, value| program.vector(Opcode::v_add_f32, &[sum, value])).unwrap();
    program.store(address, 0, sum);
    let in_flight = program.scheduled().into_iter().scan(0, |count, inst| {
        *count +=
            i32::from(inst.opcode() == Some(Opcode::ds_load_b32)) - i32::from(inst.opcode() == Some(Opcode::v_add_f32));
        Some(*count)
    });
    assert!((4..=56).contains(&in_flight.max().unwrap()));
}

#[test]
fn nothing_comes_between_a_carry_and_its_reader() {
    let mut program = Program::new();
    let mut values = [Operand::ONES; 3];
    for index in 0..12 {
        let low = program.op(Bank::Scalar, Opcode::s_add_u32, &[values[index % 3], Operand::ONES]);
        values[index % 3] = program.op(Bank::Scalar, Opcode::s_addc_u32, &[low, Operand::ZERO]);
    }
    for pair in program.scheduled().chunks(2) {
        assert_eq!(pair[1].src[0], pair[0].dst[0]);
    }
}

#[test]
fn a_scheduling_barrier_holds_only_its_classes() {
    for (held, is_early) in [(Classes::LDS_READ | Classes::VECTOR, false), (Classes::LDS_WRITE | Classes::VECTOR, true)]
    {
        let mut program = Program::new();
        let address = program.vector(Opcode::v_mov_b32, &[Operand::ZERO]);
        let inverse = program.vector(Opcode::v_not_b32, &[address]);
        let reversed = program.vector(Opcode::v_bfrev_b32, &[inverse]);
        program.1.push(Inst::scheduling_barrier(held));
        let loaded = program.load(address, 0);
        let sum = program.vector(Opcode::v_xor_b32, &[reversed, loaded]);
        program.store(address, 0, sum);
        let order = program.scheduled();
        let place = |opcode| order.iter().position(|inst| inst.opcode() == Some(opcode));
        assert_eq!(place(Opcode::ds_load_b32) < place(Opcode::v_bfrev_b32), is_early);
    }
}

#[test]
fn work_goes_before_the_wait_for_a_load_of_an_earlier_block() {
    let mut program = Program::new();
    let address = program.vector(Opcode::v_mov_b32, &[Operand::ZERO]);
    let loaded = program.vector(Opcode::scratch_load_b32, &[address]);
    let first = Block { insts: std::mem::take(&mut program.1), ..Block::default() };
    let first = program.0.blocks.push(first);
    program.store(address, 0, loaded);
    let square = program.vector(Opcode::v_mul_f32, &[address, address]);
    let power = program.vector(Opcode::v_mul_f32, &[square, square]);
    program.store(address, 4, power);
    let second = Block { insts: program.1, lane_predecessors: [first].into_iter().collect(), ..Block::default() };
    let second = program.0.blocks.push(second);
    schedule(&mut program.0);
    let opcodes: Vec<_> = program.0.blocks[second].insts.iter().filter_map(Inst::opcode).collect();
    assert_eq!(opcodes[..2], [Opcode::v_mul_f32; 2]);
}
