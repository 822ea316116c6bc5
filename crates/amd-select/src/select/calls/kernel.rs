//! The start of a kernel: its inputs, and the arguments that it uses, in few scalar loads.

use warpwave_amd_isa::{Features, Instruction, Opcode, Register};
use warpwave_amd_mir::{Inst, Op as MachineOp, Operand, Traits};
use warpwave_ir::{Result, Type, Value};
use warpwave_lower::Part;

use super::{registers_of, split_params};
use crate::convention::{Signature, sgprs, vgpr};
use crate::select::Selector;
use crate::select::integer::Alu;
use crate::{Input, KernelLayout};

/// The widest first, with their sizes in dwords.
const LOADS: [(Opcode, usize); 5] = [
    (Opcode::s_load_b512, 16),
    (Opcode::s_load_b256, 8),
    (Opcode::s_load_b128, 4),
    (Opcode::s_load_b64, 2),
    (Opcode::s_load_b32, 1),
];
/// The runtime aligns a segment to so many dwords, so a load may run on to the next such boundary.
const SEGMENT_ALIGN: usize = 4;
const MAX_LOAD_OFFSET: usize = (1 << 20) - 1;

/// The dwords of the segment that are used, in order, and where each is.
struct Dwords(Vec<(usize, Operand)>);

impl Dwords {
    fn get(&self, index: usize) -> Operand {
        self.0.binary_search_by_key(&index, |entry| entry.0).map_or(Operand::Undef, |found| self.0[found].1)
    }
}

impl Selector<'_> {
    pub(super) fn enter_kernel(&mut self, signature: &Signature) -> Result<()> {
        let layout = self.unit.kernel_layout(self.id)?;
        let (params, base) = split_params(self.function, signature)?;
        let mut used: Vec<(Value, Part)> = Vec::new();
        for (argument, placed) in signature.arguments.arguments.iter().zip(&layout.arguments) {
            for index in argument.parts.clone().filter(|&index| !self.flow.users(params[index]).is_empty()) {
                let part = signature.arguments.parts[index];
                used.push((params[index], Part { bit_offset: part.bit_offset + u64::from(placed.offset) * 8, ..part }));
            }
        }
        let covered = |part: Part| part.bit_offset / 32..(part.bit_offset + u64::from(part.bits)).div_ceil(32);
        let indices = used.iter().flat_map(|entry| covered(entry.1));
        let mut dwords = Dwords(indices.map(|index| (index as usize, Operand::None)).collect());
        dwords.0.dedup();

        let preloaded = self.receive_kernel_inputs(&layout, &mut dwords);
        let segment = self.calls.inputs[Input::KernargPointer as usize];
        self.bind(base, if segment.is_none() { Operand::ZERO } else { segment });
        self.load_dwords(segment, &mut dwords.0[preloaded..], layout.segment_bytes.div_ceil(4) as usize);
        used.into_iter().try_for_each(|(param, part)| self.bind_argument(param, part, &dwords))
    }

    /// Appends the entry. Gives how many of the dwords were preloaded.
    fn receive_kernel_inputs(&mut self, layout: &KernelLayout, dwords: &mut Dwords) -> usize {
        let is_packed = self.target.has(Features::PACKED_IDS);
        let ids = (0..layout.workitem_dimensions()).map(|axis| vgpr(if is_packed { 0 } else { axis }));
        let scalars = Input::ALL.into_iter().filter_map(|input| Some((input, layout.register(input)?)));
        let inputs: Vec<(Input, Register)> = scalars.chain(Input::WORKITEM_IDS.into_iter().zip(ids)).collect();
        let mut registers: Vec<_> = registers_of(&inputs).into_iter().map(|register| (register, false)).collect();

        let (input_count, preloaded) = (registers.len(), layout.preloaded.unwrap_or(sgprs(0, 0)));
        let count = dwords.0.partition_point(|entry| entry.0 < preloaded.dwords.into());
        for (position, &(index, _)) in dwords.0[..count].iter().enumerate() {
            let is_paired =
                index % 2 == 0 && dwords.0[position + 1..count].first().is_some_and(|next| next.0 == index + 1);
            registers.push((sgprs(preloaded.first + index as u8, 1), is_paired));
        }
        let copies = self.push_defining(Inst::new(MachineOp::Entry, &[], &[]), &registers);
        self.bind_inputs(&inputs, &copies);
        dwords.0.iter_mut().zip(&copies[input_count..]).for_each(|(entry, &copy)| entry.1 = copy);
        (self.calls.hidden_offset, self.out.frame.scratch_inputs) = (layout.hidden_offset, layout.scratch);
        count
    }

    fn load_dwords(&mut self, segment: Operand, mut dwords: &mut [(usize, Operand)], segment_dwords: usize) {
        while let Some(&(first, _)) = dwords.first() {
            let within = |end: usize| dwords.iter().take_while(|entry| entry.0 < end).count();
            // Pointers must land in aligned pairs. Unused dwords cost registers only until the load is done.
            let start = first & !1;
            let is_worthwhile = |&&(_, size): &&(Opcode, usize)| {
                let count = within(start + size);
                count > within(start + size / 2)
                    && count > 1
                    && 2 * count >= size
                    && start + size <= segment_dwords.next_multiple_of(SEGMENT_ALIGN)
            };
            let (start, (opcode, size)) =
                LOADS.iter().find(is_worthwhile).map_or((first, LOADS[4]), |&load| (start, load));
            let (count, mut load) = (within(start + size), Inst::machine(opcode, &[], &[]));
            load.src[Instruction::BASE] = segment;
            if 4 * start > MAX_LOAD_OFFSET {
                load.src[Instruction::SCALAR_OFFSET] = Operand::Constant(4 * start as u32);
            } else {
                load.modifiers.offset = 4 * start as i32;
            }
            // A load that faults is run again.
            load.traits.set(Traits::EARLY_CLOBBER, self.target.xnack.may_be_on() && size > 1);
            let loaded = self.emit_inst(load)[0];
            let (done, rest) = dwords.split_at_mut(count);
            done.iter_mut().for_each(|entry| entry.1 = loaded.word((entry.0 - start) as u8));
            dwords = rest;
        }
    }

    fn bind_argument(&mut self, param: Value, part: Part, dwords: &Dwords) -> Result<()> {
        let (first, shift) = ((part.bit_offset / 32) as usize, (part.bit_offset % 32) as u32);
        let mut words = self.blank_words(param)?;
        for (index, word) in words.iter_mut().enumerate().take(part.bits.div_ceil(32) as usize) {
            let low = dwords.get(first + index);
            *word = if shift + (part.bits - 32 * index as u32).min(32) <= 32 {
                self.alu_constant(Alu::LShr, low, shift)
            } else {
                let pair = self.join([low, dwords.get(first + index + 1)]);
                self.emit(Opcode::s_lshr_b64, &[pair, Operand::Constant(shift)]).word(0)
            };
        }
        if part.ty == Type::I1 {
            let mask = self.mask_from_bit(words[0], false);
            self.bind(param, mask);
        } else {
            self.bind_words(param, words);
        }
        Ok(())
    }
}
