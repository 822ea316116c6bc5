//! Turns moves of single dwords into instructions, and joins neighbours that one instruction can move. All keep `scc`.

use warpwave_amd_isa::{Encoding, Inline, Opcode, Register, Type};
use warpwave_amd_mir::{Bank, Inst, Operand};
use warpwave_ir::Site;

use crate::stack::{Stack, added};

/// Where a spilled dword is kept.
#[derive(Clone, Copy)]
pub enum Home {
    Register(Register),
    Lane(Register, u32),
    /// At this offset in the frame.
    Memory(u64),
    /// One lane's dword at this offset.
    MemoryLane(u64, u32),
}

/// Scalars on the stack pass through a vector register that is borrowed for the whole wave, so none need be free.
#[derive(Clone, Copy)]
pub struct Window {
    pub saved_exec: Register,
    /// The offset at which the register's own value waits.
    pub parking: u64,
}

impl Window {
    const REGISTER: Register = Register { file: Bank::Vector, first: 0, dwords: 1 };
}

#[derive(Clone, Copy)]
enum Move {
    Copy(Register, Operand),
    Load(Register, u64),
    Store(Register, u64),
    /// The window shows this offset, and has to be closed.
    Show {
        window: Window,
        offset: u64,
        is_changed: bool,
    },
}

impl Move {
    /// The two moves that it takes, if a separate accumulation register is on one side and no vector one on the other.
    fn over(self, bridge: Register) -> Option<[Move; 2]> {
        let is_direct =
            |from: Operand| from.constant().is_some() || from.fixed().is_some_and(|r| r.file == Bank::Vector);
        let into = |to| Move::Copy(to, bridge.into());
        match self {
            Move::Copy(to, from) if to.file == Bank::Accumulator && !is_direct(from) => {
                Some([Move::Copy(bridge, from), into(to)])
            }
            Move::Load(to, offset) if to.file == Bank::Accumulator => Some([Move::Load(bridge, offset), into(to)]),
            Move::Store(from, offset) if from.file == Bank::Accumulator => {
                Some([Move::Copy(bridge, from.into()), Move::Store(bridge, offset)])
            }
            _ => None,
        }
    }
}

pub struct Mover {
    stack: Stack,
    bridge: Option<Register>,
    window: Option<Window>,
    has_wide_vector_move: bool,
    /// The last move, which the next may still widen.
    open: Option<Move>,
    code: Vec<Inst>,
    /// The moves get the site of the instruction before them.
    site: Site,
}

impl Mover {
    pub fn new(stack: Stack, bridge: Option<Register>, window: Option<Window>) -> Self {
        let has_wide_vector_move = Opcode::v_mov_b64.row().placement(stack.target.isa.processor).is_some();
        Self { stack, bridge, window, has_wide_vector_move, open: None, code: Vec::new(), site: Site::default() }
    }

    pub fn start_block(&mut self, capacity: usize, site: Site) {
        (self.code, self.site) = (Vec::with_capacity(capacity), site);
    }

    pub fn finish_block(&mut self) -> Vec<Inst> {
        self.flush();
        std::mem::take(&mut self.code)
    }

    #[inline]
    pub fn push(&mut self, inst: Inst) {
        if self.open.is_some() {
            self.flush();
        }
        self.site = inst.site;
        self.code.push(inst);
    }

    #[inline]
    pub fn copy(&mut self, to: Register, from: Operand) {
        let dword = |index| Register { first: to.first + index, dwords: 1, ..to };
        let copy = |index| Move::Copy(dword(index), from.word(index));
        match from {
            Operand::Undef => {}
            Operand::Fixed(from) if from.file == to.file && from.first == to.first => {}
            Operand::Fixed(from) if from.overlaps(to) && from.first < to.first => {
                (0..to.dwords).rev().for_each(|index| self.add(copy(index)));
            }
            Operand::Special(_) => self.add(Move::Copy(to, from)),
            _ => (0..to.dwords).for_each(|index| self.add(copy(index))),
        }
    }

    pub fn load(&mut self, to: Register, home: Home) {
        match home {
            Home::Register(from) => self.copy(to, from.into()),
            Home::Lane(from, lane) => self.push(cross_lanes(Opcode::v_readlane_b32, to, from, lane).at(self.site)),
            Home::Memory(offset) => self.add(Move::Load(to, offset)),
            Home::MemoryLane(offset, lane) => {
                self.in_window(offset, cross_lanes(Opcode::v_readlane_b32, to, Window::REGISTER, lane));
            }
        }
    }

    pub fn store(&mut self, from: Register, home: Home) {
        match home {
            Home::Register(to) => self.copy(to, from.into()),
            Home::Lane(to, lane) => self.push(cross_lanes(Opcode::v_writelane_b32, to, from, lane).at(self.site)),
            Home::Memory(offset) => self.add(Move::Store(from, offset)),
            Home::MemoryLane(offset, lane) => {
                self.in_window(offset, cross_lanes(Opcode::v_writelane_b32, Window::REGISTER, from, lane));
            }
        }
    }

    /// Leaves the window open for the next scalar at that offset.
    fn in_window(&mut self, offset: u64, inst: Inst) {
        let window = self.window.expect("scalars on the stack have a window");
        let is_changed = inst.dst[0] == Window::REGISTER.into();
        match &mut self.open {
            Some(Move::Show { offset: shown, is_changed: was_changed, .. }) if *shown == offset => {
                *was_changed |= is_changed;
            }
            _ => {
                self.flush();
                let start = self.code.len();
                let exec = self.stack.target.exec();
                self.move_mask(window.saved_exec.into(), exec);
                self.move_mask(exec, Operand::ONES);
                self.stack.store(&mut self.code, Window::REGISTER, window.parking);
                self.stack.load(&mut self.code, Window::REGISTER, offset);
                self.set_sites(start);
                self.open = Some(Move::Show { window, offset, is_changed });
            }
        }
        self.code.push(inst.at(self.site));
    }

    fn move_mask(&mut self, to: Operand, from: Operand) {
        self.code.push(added(self.stack.target.for_mask(Opcode::s_mov_b32, Opcode::s_mov_b64), &[to], &[from]));
    }

    fn add(&mut self, next: Move) {
        if let Some(halves) = self.bridge.and_then(|bridge| next.over(bridge)) {
            for half in halves {
                self.flush();
                self.open = Some(half);
            }
            return self.flush();
        }
        let joined = self.open.and_then(|open| self.join(open, next));
        if joined.is_none() {
            self.flush();
        }
        self.open = joined.or(Some(next));
    }

    /// The registers with one more dword, if that is the next and they can be one operand of at most `most` dwords.
    fn widen(&self, run: Register, next: Register, most: u8) -> Option<Register> {
        let wider = Register { dwords: run.dwords + next.dwords, ..run };
        let is_aligned = run.first.is_multiple_of(self.stack.target.alignment(run.file, wider.dwords));
        let follows = next.file == run.file && next.range().start == run.range().end;
        (follows && is_aligned && wider.dwords <= most).then_some(wider)
    }

    fn join(&self, open: Move, next: Move) -> Option<Move> {
        let access = |data: Register, offset: u64, next, next_offset| {
            self.widen(data, next, 4).filter(|_| next_offset == offset + 4 * u64::from(data.dwords))
        };
        match (open, next) {
            (Move::Load(to, offset), Move::Load(next, at)) => Some(Move::Load(access(to, offset, next, at)?, offset)),
            (Move::Store(from, offset), Move::Store(next, at)) => {
                Some(Move::Store(access(from, offset, next, at)?, offset))
            }
            (Move::Copy(to, low), Move::Copy(next, high))
                if to.file == Bank::Scalar || to.file == Bank::Vector && self.has_wide_vector_move =>
            {
                let from = match (low, high) {
                    (Operand::Fixed(low), Operand::Fixed(high)) if low.file != Bank::Accumulator => {
                        self.widen(low, high, 2)?.into()
                    }
                    (Operand::Constant(low), Operand::Constant(high)) => {
                        let bits = u64::from(high) << 32 | u64::from(low);
                        let is_literal = bits <= i32::MAX as u64;
                        Operand::constant64(bits)
                            .filter(|_| is_literal || Inline::with_bits(bits, Type::U64).is_some())?
                    }
                    _ => return None,
                };
                Some(Move::Copy(self.widen(to, next, 2)?, from))
            }
            _ => None,
        }
    }

    fn flush(&mut self) {
        let Some(open) = self.open.take() else { return };
        let start = self.code.len();
        match open {
            Move::Copy(to, from) => self.code.push(copy(to, from)),
            Move::Load(to, offset) => self.stack.load(&mut self.code, to, offset),
            Move::Store(from, offset) => self.stack.store(&mut self.code, from, offset),
            Move::Show { window, offset, is_changed } => {
                if is_changed {
                    self.stack.store(&mut self.code, Window::REGISTER, offset);
                }
                self.stack.load(&mut self.code, Window::REGISTER, window.parking);
                self.move_mask(self.stack.target.exec(), window.saved_exec.into());
            }
        }
        self.set_sites(start);
    }

    fn set_sites(&mut self, start: usize) {
        self.code[start..].iter_mut().for_each(|inst| inst.site = self.site);
    }
}

fn cross_lanes(opcode: Opcode, to: Register, from: Register, lane: u32) -> Inst {
    added(opcode, &[to.into()], &[from.into(), Operand::Constant(lane)])
}

fn copy(to: Register, from: Operand) -> Inst {
    let is_from_accumulator = from.fixed().is_some_and(|from| from.file == Bank::Accumulator);
    let (opcode, encoding) = match (to.file, to.dwords, is_from_accumulator) {
        (Bank::Scalar, 1, _) => (Opcode::s_mov_b32, Encoding::Fixed),
        (Bank::Scalar, ..) => (Opcode::s_mov_b64, Encoding::Fixed),
        (Bank::Vector, _, true) => (Opcode::v_accvgpr_read_b32, Encoding::E64),
        (Bank::Vector, 1, _) => (Opcode::v_mov_b32, Encoding::E32),
        (Bank::Vector, ..) => (Opcode::v_mov_b64, Encoding::E32),
        (Bank::Accumulator, _, true) => (Opcode::v_accvgpr_mov_b32, Encoding::E32),
        (Bank::Accumulator, ..) => (Opcode::v_accvgpr_write_b32, Encoding::E64),
    };
    Inst { encoding, ..added(opcode, &[to.into()], &[from]) }
}
