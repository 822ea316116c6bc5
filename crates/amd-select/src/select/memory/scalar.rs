//! Loads by the scalar unit. Those of a block that read neighbouring dwords are done together, where the first stands.

use std::ops::Range;

use warpwave_amd_isa::{Instruction, Opcode};
use warpwave_amd_mir::{Bank, Counters, Inst, Memories, Operand};
use warpwave_ir::{Access, Function, GlobalId, Module, Narrow, Op, Result, Value};
use warpwave_lower::KnownBitsCache;

use super::address::{Offsets, split_offset, strip_global_offset, strip_offset};
use super::opcodes::{Path, SCALAR_LOADS};
use super::unwritten::Unwritten;
use super::{Plan, Selector, State, is_invariant, is_plain, moved_bytes};
use crate::intrinsics::{Buffer, Recipe};
use crate::select::Words;
use crate::select::intrinsic::MAX_SCALAR_OFFSET;
use crate::{Flow, Unit};

const WIDEST: i64 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    /// How many calls of the block come before it.
    epoch: u32,
    base: Value,
    offset: i64,
    /// From the start of its first dword.
    skipped: u8,
    bytes: u8,
    load: Value,
}

impl Member {
    /// For a call that reads whole dwords at a constant offset in a buffer. Its base is a part of the descriptor.
    fn of_buffer(unit: &Unit, function: &Function, flow: &Flow, load: Value) -> Option<Self> {
        let definition = unit.intrinsics.of(function, load)?;
        let (Recipe::Buffer(Buffer::ScalarLoad), &[_, base, .., offset, policy]) =
            (definition.row.recipe, function.operands(load))
        else {
            return None;
        };
        let (offset, bits) = (function.const_signed(offset)?, unit.module.types.bits(definition.result));
        let fits = (0..=i64::from(MAX_SCALAR_OFFSET) - WIDEST).contains(&offset) && offset % 4 == 0;
        let is_dwords = matches!(definition.result.element().width(), 32 | 64) && i64::from(bits / 8) <= WIDEST;
        (fits && is_dwords && function.const_bits(policy) == Some(0) && flow.is_uniform(load)).then_some(Self {
            epoch: 0,
            base,
            offset,
            skipped: 0,
            bytes: (bits / 8) as u8,
            load,
        })
    }

    /// The parts of the descriptor, if it reads a buffer.
    fn buffer<'a>(&self, unit: &Unit, function: &'a Function) -> Option<&'a [Value]> {
        function.operands(self.load).get(unit.intrinsics.of(function, self.load)?.params[0].parts.clone())
    }

    /// The offsets of the dwords that it touches.
    fn span(&self) -> Range<i64> {
        let start = self.offset.wrapping_sub(self.skipped.into());
        start..start.wrapping_add((self.skipped + self.bytes).next_multiple_of(4).into())
    }
}

#[derive(Default)]
pub(super) struct Runs {
    members: Vec<Member>,
    /// The members of each run, until it has been selected.
    runs: Vec<Range<usize>>,
}

impl State {
    pub(super) fn plan_scalar_loads(
        &mut self,
        unit: &Unit,
        id: GlobalId,
        function: &Function,
        flow: &Flow,
        unwritten: &Unwritten,
    ) {
        let segment = function.params.last().copied().filter(|_| unit.module[id].is_kernel());
        let (module, mut known_bits) = (unit.module, KnownBitsCache::default());
        for &block in flow.order() {
            let (first, mut epoch) = (self.runs.members.len(), 0);
            for &load in &function.blocks[block] {
                let access = match function.op(load) {
                    Op::Load(access) if can_be_scalar(module, function, flow, unwritten, load, access) => access,
                    Op::Call(_) if !function.callee(load).is_some_and(|callee| module[callee].is_intrinsic()) => {
                        epoch += 1;
                        continue;
                    }
                    Op::Call(_) => {
                        self.runs.members.extend(Member::of_buffer(unit, function, flow, load));
                        continue;
                    }
                    _ => continue,
                };
                let (base, offset) = strip_global_offset(function, function.operand(load, 0));
                let bytes = moved_bytes(module, function, load, access) as u8;
                let skipped = match access.align.bytes() {
                    4.. => 0,
                    _ if Some(base) == segment || is_dword_aligned(module, function, &mut known_bits, base) => {
                        offset.rem_euclid(4) as u8
                    }
                    _ => continue,
                };
                // The rest of a narrow value's dword may be written.
                if bytes < 4 && skipped + bytes <= 4 && is_invariant(function, load) || bytes >= 4 && skipped == 0 {
                    self.runs.members.push(Member { epoch, base, offset, skipped, bytes, load });
                }
            }
            self.runs.members[first..].sort_unstable_by_key(|member| (member.buffer(unit, function), *member));
            self.form_runs(unit, function, first);
        }
    }

    /// Cuts the members from `next` on into runs without gaps.
    fn form_runs(&mut self, unit: &Unit, function: &Function, mut next: usize) {
        let Runs { members, runs } = &mut self.runs;
        while let Some(first) = members.get(next) {
            let (start, mut span) = (next, first.span());
            let joins = |member: &Member, span: &Range<i64>| {
                (member.epoch, member.base) == (first.epoch, first.base)
                    && member.buffer(unit, function) == first.buffer(unit, function)
                    && (span.start..=span.end).contains(&member.span().start)
                    && (0..=WIDEST).contains(&member.span().end.wrapping_sub(span.start))
            };
            while let Some(member) = members.get(next).filter(|member| next == start || joins(member, &span)) {
                span.end = span.end.max(member.span().end);
                self.plans[member.load] = Plan::Scalar(runs.len() as u32);
                next += 1;
            }
            runs.push(start..next);
        }
    }
}

fn can_be_scalar(
    module: &Module,
    function: &Function,
    flow: &Flow,
    unwritten: &Unwritten,
    load: Value,
    access: Access,
) -> bool {
    let pointer = function.operand(load, 0);
    flow.is_uniform(pointer)
        && is_plain(function, load, access)
        && Path::of(function.ty(pointer).space()).is_ok_and(|path| path == Path::Global)
        && (is_invariant(function, load)
            || unwritten.contains(load)
            || module.metadata.attachment(function[load].metadata, "amdgpu.noclobber").is_some())
}

/// Also true of what intrinsics give, such as the address of the dispatch packet.
fn is_dword_aligned(module: &Module, function: &Function, known_bits: &mut KnownBitsCache, base: Value) -> bool {
    let is_input = |name: &str| name.starts_with("llvm.amdgcn.") && name.ends_with(".ptr");
    function.callee(base).is_some_and(|callee| is_input(&module[callee].name))
        || known_bits.get(module, function, base).trailing_zeros() >= 2
}

impl Selector<'_> {
    pub(super) fn scalar_run(&mut self, run: u32) -> Result<()> {
        let range = std::mem::take(&mut self.memory.runs.runs[run as usize]);
        let members = &self.memory.runs.members[range.clone()];
        let Some(&first) = members.first() else { return Ok(()) };
        let start = first.span().start;
        let bytes = members.iter().map(|member| member.span().end.wrapping_sub(start)).max().unwrap_or(0);
        let words = match first.buffer(self.unit, self.function) {
            Some(descriptor) => self.buffer_words(descriptor, start as u32, bytes as u32)?,
            None => {
                let may_change = members.iter().any(|member| !is_invariant(self.function, member.load));
                self.memory.read_early[first.base] |= may_change;
                self.scalar_words(first.base, start, bytes, may_change)?
            }
        };
        for index in range {
            let member = self.memory.runs.members[index];
            let mut words = words[member.span().start.wrapping_sub(start) as usize / 4..].iter().copied();
            for part in self.function.parts(member.load) {
                let low = words.next().unwrap_or_default();
                let high = if self.dwords(self.function.ty(part)) == 2 { words.next() } else { None };
                let low = if member.bytes < 4 { self.scalar_field(low, &member) } else { low };
                self.bind_words(part, [low, high.unwrap_or_default()]);
            }
        }
        Ok(())
    }

    /// Loads whole dwords, in the fewest instructions that read nothing else.
    fn scalar_words(&mut self, base: Value, start: i64, bytes: i64, may_change: bool) -> Result<Words> {
        // The hardware cuts each term of the address to a multiple of four.
        let ((base, index), odd) = (self.base_and_index(base, 2)?, start & 3);
        let (mut words, mut done) = (Words::new(), 0);
        while done < bytes {
            let (log2, offset) = (((bytes - done) / 4).ilog2(), start.wrapping_add(done));
            let (far, near) = split_offset(offset & !3, &Offsets::of(&self.target).scalar);
            let base = self.advance(base, far + odd);
            let is_triple = bytes - done == 12 && self.has(Opcode::s_load_b96);
            let mut inst =
                Inst::machine(if is_triple { Opcode::s_load_b96 } else { SCALAR_LOADS[log2 as usize] }, &[], &[]);
            inst.src[Instruction::BASE] = self.gather(Bank::Scalar, &base);
            inst.src[Instruction::SCALAR_OFFSET] = index.unwrap_or_default();
            inst.modifiers.offset = near as i32;
            inst.memories.set(Memories::GLOBAL, may_change);
            let data = self.emit_inst(inst)[0];
            words.extend((0..data.dwords()).map(|index| data.word(index)));
            done += 4 * i64::from(data.dwords());
        }
        Ok(words)
    }

    fn scalar_field(&mut self, word: Operand, member: &Member) -> Operand {
        let (shift, bits) = (8 * u32::from(member.skipped), 8 * u32::from(member.bytes));
        let narrow = if let Op::Load(access) = self.function.op(member.load) { access.narrow } else { None };
        let opcode = if narrow.is_some_and(Narrow::is_signed) { Opcode::s_bfe_i32 } else { Opcode::s_bfe_u32 };
        if narrow.is_none() && shift == 0 {
            word
        } else {
            self.emit(opcode, &[word, Operand::Constant(bits << 16 | shift)])
        }
    }

    /// A write could overtake a scalar load, which takes another way to memory.
    pub(super) fn await_scalar_reads(&mut self, pointer: Value) {
        if self.memory.read_early[strip_offset(self.function, pointer).0] {
            self.wait_for(Counters::SCALAR_LOADS);
        }
    }
}
