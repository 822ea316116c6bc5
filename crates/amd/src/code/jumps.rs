//! Turns the exits of blocks into jump instructions.
//!
//! Each jump first gets one word. If any then falls short of its target, those become far jumps that would fall short
//! with every jump a far one, which settles the matter in one more sweep.

use cranelift_entity::{EntityRef, SecondaryMap};
use warpwave_amd_isa::{Features, Inline, Isa, Opcode, Operand, Register};
use warpwave_amd_mir::{BlockId, Exit, Function, Test};
use warpwave_ir::{Result, bail};

use super::{Code, WORD};

/// Reading the counter, adding the two halves of which one is a literal, and setting it.
fn far_bytes(isa: Isa) -> usize {
    let (extensions, waits) =
        (usize::from(isa.has(Features::UNSIGNED_PC)), 3 * usize::from(isa.has(Features::SGPR_HAZARD)));
    (5 + extensions + waits) * WORD
}

struct Jump {
    offset: usize,
    /// The outcome of a test that takes the jump.
    condition: Option<(Test, bool)>,
    target: BlockId,
}

impl Jump {
    /// How many bytes more it takes as a far jump. The word that is there already then skips that, on a condition.
    fn growth(&self, isa: Isa) -> usize {
        far_bytes(isa) - if self.condition.is_some() { 0 } else { WORD }
    }
}

pub(super) struct Jumps {
    isa: Isa,
    /// For each block, the last that the code after it runs into before it meets an instruction.
    falls_to: SecondaryMap<BlockId, usize>,
    /// For each block and then for the end, its offset and how many jumps are before it.
    starts: Vec<(usize, usize)>,
    jumps: Vec<Jump>,
}

impl Jumps {
    pub fn new(function: &Function) -> Self {
        let (mut falls_to, mut reached) = (SecondaryMap::new(), function.blocks.len());
        for (id, block) in function.blocks.iter().rev() {
            falls_to[id] = reached;
            let falls = matches!(block.exit, Exit::Jump(target) if id < target && target.index() <= reached);
            if !(falls && block.insts.is_empty()) {
                reached = id.index();
            }
        }
        Self {
            isa: function.target.isa,
            falls_to,
            starts: Vec::with_capacity(function.blocks.len()),
            jumps: Vec::new(),
        }
    }

    pub fn start_block(&mut self, code: &Code) {
        self.starts.push((code.bytes.len(), self.jumps.len()));
    }

    pub fn end_block(&mut self, code: &mut Code, id: BlockId, exit: Exit) {
        let reached = self.falls_to[id];
        let follows = |target: BlockId| id < target && target.index() <= reached;
        let mut add = |condition, target| {
            if !follows(target) {
                self.jumps.push(Jump { offset: code.bytes.len(), condition, target });
                code.bytes.extend([0; WORD]);
            }
        };
        match exit {
            Exit::None => {}
            Exit::Jump(target) => add(None, target),
            Exit::Branch(test, [yes, no]) => {
                // If neither follows, a loop's back edge should be the one that takes a single jump.
                let on_true = follows(no) || !follows(yes) && yes < no;
                let (taken, other) = if on_true { (yes, no) } else { (no, yes) };
                add(Some((test, on_true)), taken);
                add(None, other);
            }
        }
    }

    pub fn finish(self, code: &mut Code, pair: Option<Register>) -> Result<()> {
        let mut shifts = self.shifts(|_| false);
        let falls_short = |shifts: &[usize], index| i16::try_from(self.distance(shifts, index) / WORD as i64).is_err();
        if (0..self.jumps.len()).any(|index| falls_short(&shifts, index)) {
            let widest = self.shifts(|_| true);
            shifts = self.shifts(|index| falls_short(&widest, index));
        }

        let old = std::mem::take(&mut code.bytes);
        code.bytes.reserve(old.len() + shifts[self.jumps.len()]);
        let mut copied = 0;
        for (index, jump) in self.jumps.iter().enumerate() {
            code.bytes.extend_from_slice(&old[copied..jump.offset]);
            copied = jump.offset + WORD;
            let distance = self.distance(&shifts, index);
            match pair {
                _ if shifts[index] == shifts[index + 1] => near(code, jump.condition, distance)?,
                Some(pair) => far(code, jump.condition, distance, pair)?,
                None => bail!("a jump over {} bytes has no registers left for its address", distance.abs()),
            }
        }
        code.bytes.extend_from_slice(&old[copied..]);
        if shifts[self.jumps.len()] > 0 {
            let references = code.references.iter_mut().map(|reference| &mut reference.offset);
            for offset in references.chain(code.locs.iter_mut().map(|(offset, _)| offset)) {
                *offset += shifts[self.jumps.partition_point(|jump| jump.offset < *offset)];
            }
        }
        Ok(())
    }

    /// How far each jump moves if these become far ones, and last how far the end does.
    fn shifts(&self, is_far: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut shifts = Vec::with_capacity(self.jumps.len() + 1);
        shifts.push(0);
        for (index, jump) in self.jumps.iter().enumerate() {
            shifts.push(shifts[index] + if is_far(index) { jump.growth(self.isa) } else { 0 });
        }
        shifts
    }

    /// In bytes, from the end of the jump's first word.
    fn distance(&self, shifts: &[usize], index: usize) -> i64 {
        let (start, jumps_before) = self.starts[self.jumps[index].target.index()];
        (start + shifts[jumps_before]) as i64 - (self.jumps[index].offset + shifts[index] + WORD) as i64
    }
}

fn near(code: &mut Code, condition: Option<(Test, bool)>, distance: i64) -> Result<()> {
    let opcode = match condition {
        None => Opcode::s_branch,
        Some((Test::Scc, true)) => Opcode::s_cbranch_scc1,
        Some((Test::Scc, false)) => Opcode::s_cbranch_scc0,
        Some((Test::AnyLane, true)) => Opcode::s_cbranch_execnz,
        Some((Test::AnyLane, false)) => Opcode::s_cbranch_execz,
    };
    code.scalar(opcode, &[], &[Operand::Immediate((distance / WORD as i64) as u16)])
}

fn far(code: &mut Code, condition: Option<(Test, bool)>, mut distance: i64, pair: Register) -> Result<()> {
    if let Some((test, outcome)) = condition {
        near(code, Some((test, !outcome)), far_bytes(code.isa) as i64)?;
        distance -= WORD as i64;
    }
    let Some(high) = Inline::integer(distance >> 32) else { bail!("the function is too large to jump across") };
    let waits = code.isa.has(Features::SGPR_HAZARD);
    code.add_to_counter(pair, [Operand::Literal, Operand::Inline(high)], distance as u32, waits)?;
    code.await_scalar_results(waits)?;
    code.scalar(Opcode::s_setpc_b64, &[], &[Operand::Register(pair)])
}
