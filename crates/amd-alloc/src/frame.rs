//! Adds the prologue and the epilogues, once the allocator has settled the frame and the registers.
//!
//! A function saves the preserved registers that it writes. Scalar ones go to lanes of a vector register, which is
//! itself saved for the whole wave, as are those that the allocator spills to. The saves lie above the rest of the
//! frame and are addressed from the caller's stack pointer, so they need no frame pointer, and no register but `vcc`.

use warpwave_amd_isa::{File, Opcode, Register};
use warpwave_amd_mir::{Frame, Function, Inst, Op, Operand, RegisterSet, Role, Target};
use warpwave_ir::{Result, bail};

use crate::chain::finish_chain_calls;
use crate::scratch::attach_buffer;
use crate::stack::{Stack, added};

const MAX_FRAME_BYTES: u64 = 1 << 30;

pub fn build_frame(function: &mut Function) -> Result<()> {
    let bytes = function.frame.bytes.max(function.frame.align.bytes());
    let limit = MAX_FRAME_BYTES >> function.target.stack_shift();
    if bytes > limit {
        bail!("the stack frame needs {bytes} bytes, and the limit is {limit}");
    }
    let mut prologue = if function.role == Role::Kernel { Vec::new() } else { save_and_restore(function) };
    if function.role != Role::Callable {
        prologue.extend(start_stack(function));
    }
    prepend(function, prologue);
    if function.target.has_stack_buffer() {
        let setup = attach_buffer(function);
        prepend(function, setup);
    }
    finish_chain_calls(function);
    Ok(())
}

fn prepend(function: &mut Function, code: Vec<Inst>) {
    let entry = &mut function.blocks[Function::ENTRY].insts;
    let start = entry.iter().take_while(|inst| inst.op == Op::Entry).count();
    entry.splice(start..start, code);
}

fn start_stack(kernel: &mut Function) -> Vec<Inst> {
    if !kernel.reserved.overlaps(Frame::STACK_POINTER) {
        return Vec::new();
    }
    let frame = &mut kernel.frame;
    frame.bytes = frame.align.max(Frame::stack_align()).round_up(frame.bytes);
    let top = Operand::Constant(Stack::scaled(&kernel.target, frame.bytes));
    let (pointer, mut entry) = (Frame::STACK_POINTER.into(), kernel.blocks[Function::ENTRY].insts.iter_mut());
    match entry.find(|inst| frame.starts_late && inst.dst[0] == pointer) {
        Some(start) => {
            start.src[0] = top;
            Vec::new()
        }
        None => vec![added(Opcode::s_mov_b32, &[pointer], &[top])],
    }
}

/// Adds the epilogues, and gives the prologue.
fn save_and_restore(function: &mut Function) -> Vec<Inst> {
    let saves = Saves::new(function);
    let (target, frame) = (function.target, &mut function.frame);
    let has_frame_pointer = frame.base == Some(Frame::FRAME_POINTER);
    let top = if has_frame_pointer { frame.align.max(Frame::stack_align()).round_up(saves.end) } else { saves.end };
    frame.bytes = top + frame.padding();

    let (mut prologue, taken) = (Vec::new(), function.preserved | function.reserved);
    let base = frame.base.map(|_| Frame::STACK_POINTER);
    saves.save(&mut prologue, stack_beside(target, base, function.blocks[Function::ENTRY].insts.first(), taken));
    if has_frame_pointer {
        move_pointers(&mut prologue, &target, frame, top);
    }
    for block in function.blocks.values_mut() {
        let Some(last) = block.insts.pop_if(|last| last.op == Op::Return) else { continue };
        if let Some(base) = frame.incoming_base().filter(|_| has_frame_pointer) {
            block.insts.push(added(Opcode::s_mov_b32, &[Frame::STACK_POINTER.into()], &[base.into()]));
        }
        saves.restore(&mut block.insts, stack_beside(target, base, Some(&last), taken));
        block.insts.push(last);
    }
    prologue
}

fn move_pointers(code: &mut Vec<Inst>, target: &Target, frame: &Frame, top: u64) {
    let [stack, base, incoming] = [Frame::STACK_POINTER, Frame::FRAME_POINTER, Frame::BASE_POINTER].map(Operand::Fixed);
    if frame.is_realigned() {
        let low = Stack::scaled(target, frame.align.bytes()) - 1;
        code.extend([
            added(Opcode::s_mov_b32, &[incoming], &[stack]),
            added(Opcode::s_add_i32, &[base], &[stack, Operand::Constant(low)]),
            added(Opcode::s_and_b32, &[base], &[base, Operand::Constant(!low)]),
        ]);
    } else {
        code.push(added(Opcode::s_mov_b32, &[base], &[stack]));
    }
    code.push(added(Opcode::s_add_i32, &[stack], &[base, Operand::Constant(Stack::scaled(target, top))]));
}

/// The caller's stack, with a spare register that is free at an entry or a return.
fn stack_beside(target: Target, base: Option<Register>, inst: Option<&Inst>, mut taken: RegisterSet) -> Stack {
    let operands = inst.into_iter().flat_map(|inst| inst.results().chain(inst.operands()));
    operands.filter_map(Operand::fixed).for_each(|register| taken.insert(register));
    let first = (!taken).numbers(File::Scalar).next().unwrap_or(Register::M0);
    Stack { target, base, spare: Register { file: File::Scalar, first, dwords: 1 } }
}

/// Scalar registers in the lanes of a vector register.
struct Carrier {
    register: Register,
    scalars: Vec<u8>,
    /// Where the register's own value is kept.
    offset: u64,
    /// Where the scalars wait, if the body needs the register too.
    parked: Option<u64>,
}

#[derive(Default)]
struct Saves {
    active_lanes: Vec<(Register, u64)>,
    all_lanes: Vec<(Register, u64)>,
    carriers: Vec<Carrier>,
    /// Like the other offsets, from the caller's stack pointer.
    end: u64,
}

impl Saves {
    fn new(function: &Function) -> Self {
        let (frame, usage) = (&function.frame, Usage::of(function));
        let mut saves = Self { end: frame.bytes.next_multiple_of(4) + frame.padding(), ..Self::default() };
        if !usage.returns {
            return saves;
        }
        let mut saved = usage.written;
        [frame.base, frame.incoming_base()].into_iter().flatten().for_each(|register| saved.insert(register));
        let saved = saved & function.preserved & !frame.lane_spills;
        saves.active_lanes = saves.place_runs(&function.target, saved);
        saves.all_lanes = saves.place_runs(&function.target, frame.lane_spills);

        let scalars: Vec<u8> =
            saved.numbers(File::Scalar).filter(|&number| number != Frame::STACK_POINTER.first).collect();
        let mut free = usage.free_vgprs(function);
        for scalars in scalars.chunks(function.target.isa.wave.lanes() as usize) {
            let (own, offset) = (free.next(), saves.reserve(1));
            let register = Register { file: File::Vector, first: own.unwrap_or(0), dwords: 1 };
            let parked = own.is_none().then(|| saves.reserve(1));
            saves.carriers.push(Carrier { register, scalars: scalars.to_vec(), offset, parked });
        }
        saves
    }

    fn reserve(&mut self, dwords: u8) -> u64 {
        self.end += 4 * u64::from(dwords);
        self.end - 4 * u64::from(dwords)
    }

    /// The vector and accumulation registers of a set, in tuples that one access can move.
    fn place_runs(&mut self, target: &Target, set: RegisterSet) -> Vec<(Register, u64)> {
        let mut runs: Vec<Register> = Vec::new();
        for file in [File::Vector, File::Accumulator].into_iter().filter(|&file| set.bits(file) != [0; 4]) {
            for first in set.numbers(file) {
                let is_followed = |run: &Register| run.file == file && run.range().end == first.into();
                let can_grow = |run: &Register| run.dwords < 4 && run.first.is_multiple_of(target.alignment(file, 2));
                match runs.last_mut() {
                    Some(run) if is_followed(run) && can_grow(run) => run.dwords += 1,
                    _ => runs.push(Register { file, first, dwords: 1 }),
                }
            }
        }
        runs.into_iter().map(|run| (run, self.reserve(run.dwords))).collect()
    }

    fn save(&self, code: &mut Vec<Inst>, stack: Stack) {
        self.in_whole_wave(code, &stack.target, |code| {
            self.all_lanes.iter().for_each(|&(run, offset)| stack.store(code, run, offset));
            for carrier in &self.carriers {
                stack.store(code, carrier.register, carrier.offset);
                for (scalar, lane) in carrier.lanes() {
                    code.push(added(Opcode::v_writelane_b32, &[carrier.register.into()], &[scalar, lane]));
                }
                if let Some(parked) = carrier.parked {
                    stack.store(code, carrier.register, parked);
                    stack.load(code, carrier.register, carrier.offset);
                }
            }
        });
        self.active_lanes.iter().for_each(|&(run, offset)| stack.store(code, run, offset));
    }

    fn restore(&self, code: &mut Vec<Inst>, stack: Stack) {
        self.active_lanes.iter().for_each(|&(run, offset)| stack.load(code, run, offset));
        self.in_whole_wave(code, &stack.target, |code| {
            for carrier in &self.carriers {
                if let Some(parked) = carrier.parked {
                    stack.store(code, carrier.register, carrier.offset);
                    stack.load(code, carrier.register, parked);
                }
                for (scalar, lane) in carrier.lanes() {
                    code.push(added(Opcode::v_readlane_b32, &[scalar], &[carrier.register.into(), lane]));
                }
                stack.load(code, carrier.register, carrier.offset);
            }
            self.all_lanes.iter().for_each(|&(run, offset)| stack.load(code, run, offset));
        });
    }

    fn in_whole_wave(&self, code: &mut Vec<Inst>, target: &Target, body: impl FnOnce(&mut Vec<Inst>)) {
        if self.all_lanes.is_empty() && self.carriers.is_empty() {
            return;
        }
        let (enable, active) = (target.for_mask(Opcode::s_or_saveexec_b32, Opcode::s_or_saveexec_b64), target.vcc());
        code.push(added(enable, &[active.into()], &[Operand::ONES]));
        body(code);
        code.push(added(target.for_mask(Opcode::s_mov_b32, Opcode::s_mov_b64), &[target.exec()], &[active.into()]));
    }
}

impl Carrier {
    /// Each scalar register, and its lane.
    fn lanes(&self) -> impl Iterator<Item = (Operand, Operand)> {
        let scalars = self.scalars.iter().map(|&first| Register { file: File::Scalar, first, dwords: 1 }.into());
        scalars.zip((0..).map(Operand::Constant))
    }
}

#[derive(Default)]
struct Usage {
    /// With what callees and assembly overwrite.
    written: RegisterSet,
    /// What instructions name.
    named: RegisterSet,
    received: RegisterSet,
    returns: bool,
}

impl Usage {
    fn of(function: &Function) -> Self {
        let mut usage = Self::default();
        for inst in function.blocks.values().flat_map(|block| &block.insts) {
            let set = if inst.op == Op::Entry { &mut usage.received } else { &mut usage.named };
            inst.results().filter_map(Operand::fixed).for_each(|register| set.insert(register));
            match (inst.op, &inst.extra) {
                (Op::Return, _) => usage.returns = true,
                (Op::Call, Some(extra)) => usage.written |= extra.clobbers,
                (_, Some(extra)) => usage.named |= extra.clobbers,
                _ => {}
            }
        }
        usage.written |= usage.named;
        usage
    }

    /// Those that keep their value throughout the body, and that the budget has room for.
    fn free_vgprs(&self, function: &Function) -> impl Iterator<Item = u8> + use<> {
        let agprs = self.named.numbers(File::Accumulator).next_back().map_or(0, |last| u32::from(last) + 1);
        let limit = function.budget.vgprs.saturating_sub(agprs.next_multiple_of(4));
        let free = !(self.written | self.received | function.reserved | function.frame.lane_spills);
        free.numbers(File::Vector).take_while(move |&number| u32::from(number) < limit)
    }
}
