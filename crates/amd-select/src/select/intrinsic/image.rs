//! Accesses to images, and intersections of rays.

use smallvec::SmallVec;
use warpwave_amd_isa::{
    Arguments, Dimension, Encoding, Features, Generation, Image, Instruction, Kind, Opcode, Register, Switches,
};
use warpwave_amd_mir::{Bank, Extra, Inst, Operand, Traits};
use warpwave_ir::{Result, Type, Value};

use crate::intrinsics::{Call, Role};
use crate::select::{Selector, Words};

/// The selectors of `v_perm_b32` that join the low halves of two words, the high ones, and a high one with a low one.
const LOW_HALVES: u32 = 0x0504_0100;
const HIGH_HALVES: u32 = 0x0706_0302;
const HIGH_THEN_LOW: u32 = 0x0504_0302;

/// Where a ray's origin and direction are, if the instruction changes them.
const RAY_REGISTERS: [Register; 2] =
    [Register { file: Bank::Vector, first: 0, dwords: 3 }, Register { file: Bank::Vector, first: 3, dwords: 3 }];

/// The lowest `count` of the bits that are set.
fn lowest_bits(mask: u8, count: u32) -> u8 {
    (0..4).map(|bit| mask & 1 << bit).filter(|&bit| bit != 0).take(count as usize).sum()
}

impl Selector<'_> {
    pub(super) fn image_access(&mut self, call: Call, opcode: Opcode, dimension: u8) -> Result<()> {
        let (shape, Some(image)) = (Dimension::ALL[usize::from(dimension)], opcode.row().image()) else {
            return Ok(());
        };
        let mut inst = self.cached_access(call, self.with_gradients(call, opcode)?);
        let is_narrow = self.has_halves(call, Role::Coordinate);
        let (generation, switches) = (self.target.isa.generation(), &mut inst.modifiers.switches);
        let has_sampler = call.with_role(Role::Sampler).next().is_some();
        let always_counts_texels = !has_sampler && (generation < Generation::Gfx12 || image.is_sampled());
        switches.set(Switches::UNORM, always_counts_texels || call.immediate_for(Role::Unnormalized) != 0);
        switches.set(Switches::LAYERED, generation == Generation::Gfx9 && shape.is_layered);
        switches.set(Switches::A16, is_narrow);
        inst.modifiers.setting = if generation == Generation::Gfx9 { 0 } else { dimension };

        let mut address = self.words_with_role(call, Role::Source)?;
        let gradients: SmallVec<[Value; 6]> = call.with_role(Role::Gradient).collect();
        for direction in gradients.chunks(shape.axes.into()) {
            self.append_packed(call, direction, &mut address)?;
        }
        self.append_packed(call, &call.with_role(Role::Coordinate).collect::<SmallVec<[_; 6]>>(), &mut address)?;
        self.place_address(&mut inst, &address);
        for (place, role) in [(Instruction::BASE, Role::Resource), (Instruction::SAMPLER, Role::Sampler)] {
            let words = self.words_with_role(call, role)?;
            inst.src[place] = self.gather(Bank::Scalar, &words);
        }
        match opcode.row().kind {
            Kind::Load(_) => self.image_load(call, inst, image),
            _ if call.immediate_for(Role::TexFail) != 0 => Err(call.error(self.module, "cannot report a failure")),
            Kind::Store(_) => self.image_store(call, inst),
            _ => self.image_atomic(call, inst),
        }
    }

    fn has_halves(&self, call: Call, role: Role) -> bool {
        call.definition.params.iter().any(|param| param.role == role && param.ty.width() == 16)
    }

    /// The instruction that takes the call's type of gradients. On gfx9 they are as wide as the coordinates.
    fn with_gradients(&self, call: Call, opcode: Opcode) -> Result<Opcode> {
        let are_halves = self.has_halves(call, Role::Gradient);
        if self.target.isa.generation() == Generation::Gfx9 {
            let has_any = opcode.row().image().is_some_and(|image| image.arguments.contains(Arguments::GRADIENTS));
            if has_any && are_halves != self.has_halves(call, Role::Coordinate) {
                return Err(call.error(self.module, "needs gradients of its coordinates' type before gfx10"));
            }
            return Ok(opcode);
        }
        let is_narrow_form = |other: &Opcode| other.row().name.strip_suffix("_g16") == Some(opcode.row().name);
        let mut later = (opcode.index() as u16..).map_while(Opcode::from_index);
        Ok(are_halves.then(|| later.find(is_narrow_form)).flatten().unwrap_or(opcode))
    }

    /// Halves go two to a word.
    fn append_packed(&mut self, call: Call, values: &[Value], words: &mut Words) -> Result<()> {
        let are_halves = values.first().is_some_and(|&first| self.function.ty(first).width() == 16);
        for group in values.chunks(1 + usize::from(are_halves)) {
            words.push(if let &[low, high] = group {
                self.build_pair(call.value, low, high)
            } else {
                self.word(group[0])
            }?);
        }
        Ok(())
    }

    /// Scatters the address over the extra operands, unless it has to be one tuple or is one already.
    fn place_address(&mut self, inst: &mut Inst, mut words: &[Operand]) {
        let isa = self.target.isa;
        let is_whole = isa.has_whole_addresses() && self.as_tuple(Bank::Vector, words).is_some();
        let Some(opcode) = inst.opcode().filter(|_| !is_whole && isa.generation() > Generation::Gfx9) else {
            inst.src[Instruction::ADDRESS] = self.gather(Bank::Vector, words);
            return;
        };
        let shape = Instruction { modifiers: inst.modifiers, ..Instruction::new(opcode, Encoding::Fixed, &[], &[]) };
        let mut parts = isa.address_parts(&shape).map(|dwords| {
            let part = words.split_off(..usize::from(dwords)).unwrap_or_default();
            self.gather(Bank::Vector, part)
        });
        inst.src[Instruction::ADDRESS] = parts.next().unwrap_or_default();
        let operands: Vec<_> = parts.collect();
        inst.extra = (!operands.is_empty()).then(|| Box::new(Extra { operands, ..Extra::default() }));
    }

    /// How many channels the data have, and whether they are halves.
    fn channels(&self, call: Call, inst: &Inst) -> Result<(u32, bool)> {
        let (ty, isa) = (call.definition.data_type(&self.module.types), self.target.isa);
        let converts = |opcode| isa.allowed_modifiers(opcode, Encoding::Fixed).switches.contains(Switches::D16);
        match (ty.lanes(), self.module.types.bits(ty.element())) {
            _ if ty == Type::VOID => Ok((4, false)),
            (lanes @ ..=4, 32) => Ok((lanes, false)),
            (lanes @ ..=4, 16) if inst.opcode().is_some_and(converts) => Ok((lanes, true)),
            _ => Err(call.error(self.module, "cannot move a value of this type")),
        }
    }

    /// Loads only the channels that are used.
    fn image_load(&mut self, call: Call, mut inst: Inst, image: Image) -> Result<()> {
        let ((lanes, are_halves), asked) =
            (self.channels(call, &inst)?, self.bounded(call, Role::Mask, 15, "a dmask")?);
        let reports = self.report_failures(call, &mut inst, image)?;
        let parts: SmallVec<[Value; 5]> = self.function.parts(call.value).collect();
        let has_status = call.definition.result.is_compound();
        let (data, status) = parts.split_at(parts.len() - usize::from(has_status));
        let is_discarded = call.definition.result == Type::VOID;
        let is_by_channel = !are_halves && !image.gathers() && !is_discarded;
        let channel = |index: usize| lowest_bits(asked, index as u32 + 1) - lowest_bits(asked, index as u32);
        let dmask = match () {
            _ if image.gathers() && asked.count_ones() > 1 => {
                return Err(call.error(self.module, "gathers one channel"));
            }
            _ if image.gathers() => asked,
            _ if is_by_channel => (0..data.len()).filter(|&i| !self.flow.users(data[i]).is_empty()).map(channel).sum(),
            _ => lowest_bits(asked, lanes),
        };
        if dmask == 0 && !reports {
            self.bind_parts(parts.into_iter().filter(|_| !is_discarded), std::iter::repeat(Operand::Undef));
            return Ok(());
        }
        inst.modifiers.dmask = if dmask == 0 { lowest_bits(asked, 1).max(1) } else { dmask };
        inst.modifiers.switches.set(Switches::D16, are_halves);
        let channels = if image.gathers() { 4 } else { inst.modifiers.dmask.count_ones() as u8 };
        let dwords = if are_halves { channels.div_ceil(2) } else { channels };
        // gfx9 checks the range of a gather's registers as if it did not pack halves.
        let room = if image.gathers() && self.target.has(Features::GCN) { 4 } else { dwords } + u8::from(reports);
        inst.dst[0] = self.out.new_regs(Bank::Vector, room).into();
        if is_discarded {
            inst.traits |= Traits::ORDERED;
            self.emit_inst(inst);
            return Ok(());
        } else if reports {
            inst.tied = self.zeros(room);
        }
        let result = self.emit_with_flags(inst, self.function[call.value].flags, false);
        let word = |index: usize| match channel(index) {
            bit if is_by_channel && dmask & bit != 0 => result.word((dmask & (bit - 1)).count_ones() as u8),
            _ if !is_by_channel && index < dwords.into() => result.word(index as u8),
            _ => Operand::Undef,
        };
        self.bind_parts(data.iter().copied(), (0..).map(word));
        self.bind_parts(
            status.iter().copied(),
            [if reports { result.word(dwords) } else { Operand::ZERO }].into_iter(),
        );
        Ok(())
    }

    /// What the registers of a load hold beforehand if it may fail, and so leave them.
    pub(super) fn zeros(&mut self, dwords: u8) -> Operand {
        self.copy_words(Bank::Vector, &Words::from_elem(Operand::ZERO, dwords.into()))
    }

    /// Sets `tfe` and `lwe`, and tells whether a word follows the data.
    fn report_failures(&self, call: Call, inst: &mut Inst, image: Image) -> Result<bool> {
        let control = self.bounded(call, Role::TexFail, 3, "a failure control")?;
        if control != 0 && (self.target.has(Features::SHARED_AGPRS) || call.definition.result == Type::VOID) {
            return Err(
                call.error(self.module, &format!("cannot report a failure on {}", self.target.isa.processor.name))
            );
        }
        // From gfx12 on, only a sample has a level to warn of.
        let warns = image.is_sampled() || self.target.isa.generation() < Generation::Gfx12;
        inst.modifiers.switches.set(Switches::TFE, control & 1 != 0);
        inst.modifiers.switches.set(Switches::LWE, control & 2 != 0 && warns);
        Ok(control != 0)
    }

    fn image_store(&mut self, call: Call, mut inst: Inst) -> Result<()> {
        let ((_, are_halves), dmask) = (self.channels(call, &inst)?, self.bounded(call, Role::Mask, 15, "a dmask")?);
        let (mut data, channels) = (self.words_with_role(call, Role::Data)?, dmask.count_ones().max(1) as usize);
        data.resize(if are_halves { channels.div_ceil(2) } else { channels }, Operand::Undef);
        inst.modifiers.dmask = dmask;
        inst.modifiers.switches.set(Switches::D16, are_halves);
        inst.src[Instruction::DATA] = self.gather(Bank::Vector, &data);
        self.emit_with_flags(inst, self.function[call.value].flags, true);
        Ok(())
    }

    fn image_atomic(&mut self, call: Call, mut inst: Inst) -> Result<()> {
        let words = self.words_with_role(call, Role::Data)?;
        let (data, returns) = (self.gather(Bank::Vector, &words), !self.flow.users(call.value).is_empty());
        inst.modifiers.dmask = (1 << words.len()) - 1;
        inst.modifiers.switches.set(Switches::GLC, returns);
        inst.src[Instruction::DATA] = data;
        if returns {
            (inst.src[Instruction::DATA], inst.tied) = (Operand::Tied, data);
        }
        self.finish(call, inst);
        Ok(())
    }

    pub(super) fn intersect_ray(&mut self, call: Call, opcode: Opcode) -> Result<()> {
        let (mut inst, mut address) = (self.cached_access(call, opcode), self.words_with_role(call, Role::Source)?);
        if call.definition.params[3].ty.element() == Type::F16 {
            self.pack_directions(&mut address);
            inst.modifiers.switches |= Switches::A16;
        }
        let moves_ray = call.definition.params[2].ty == Type::I8;
        if moves_ray {
            address[3] = self.extend(address[3], 8, false);
        }
        self.place_address(&mut inst, &address);
        let resource = self.words_with_role(call, Role::Resource)?;
        inst.src[Instruction::BASE] = self.gather(Bank::Scalar, &resource);
        let mut moved = Vec::new();
        if let Some(extra) = inst.extra.as_deref_mut().filter(|_| moves_ray) {
            for (part, register) in extra.operands[1..].iter_mut().zip(RAY_REGISTERS) {
                *part = self.pin(register, &[0, 1, 2].map(|index| part.word(index)));
                extra.results.push(self.out.new_pinned(register).into());
            }
            moved.clone_from(&extra.results);
        }
        let words = |tuple: Operand| (0..tuple.dwords()).map(move |index| tuple.word(index));
        let result = self.emit_inst(inst)[0];
        let moved: Words = moved.into_iter().flat_map(words).collect();
        let moved = if moves_ray { self.copy_words(Bank::Vector, &moved) } else { Operand::None };
        self.bind_parts(self.function.parts(call.value), words(result).chain(words(moved)));
        Ok(())
    }

    /// Puts the direction and its inverse, which end the address, in three words: after each other on gfx10, and
    /// later in turns.
    fn pack_directions(&mut self, address: &mut Words) {
        let start = address.len() - 4;
        let [xy, z, inverse_xy, inverse_z] = std::array::from_fn(|index| address[start + index]);
        let is_interleaved = self.target.isa.generation() > Generation::Gfx10;
        let mut join = |low, high, bytes| self.emit(Opcode::v_perm_b32, &[high, low, Operand::Constant(bytes)]);
        let packed = if is_interleaved {
            [join(xy, inverse_xy, LOW_HALVES), join(xy, inverse_xy, HIGH_HALVES), join(z, inverse_z, LOW_HALVES)]
        } else {
            [xy, join(z, inverse_xy, LOW_HALVES), join(inverse_xy, inverse_z, HIGH_THEN_LOW)]
        };
        address.truncate(start);
        address.extend(packed);
    }
}
