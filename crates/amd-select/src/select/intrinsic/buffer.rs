//! Accesses through a buffer's descriptor, and loads straight into LDS.

use warpwave_amd_isa::{Features, Implicit, Instruction, Opcode, Options, Switches};
use warpwave_amd_mir::{Bank, Inst, Memories, Operand};
use warpwave_ir::{Flags, Result, Type, Value};

use crate::intrinsics::{Buffer, Call, Role};
use crate::select::{Selector, Words};

/// The most that the offset field of a buffer instruction holds.
const MAX_OFFSET: u32 = 0xfff;
/// What the offset field of a scalar load holds in every generation.
pub(in crate::select) const MAX_SCALAR_OFFSET: u32 = 0xf_ffff;

/// For each number of dwords that is a power of two.
const SCALAR_LOADS: [Opcode; 5] = [
    Opcode::s_buffer_load_b32,
    Opcode::s_buffer_load_b64,
    Opcode::s_buffer_load_b128,
    Opcode::s_buffer_load_b256,
    Opcode::s_buffer_load_b512,
];

/// The size in bytes, the instruction for a buffer, and the two for global memory: its own, and a load with `lds`.
const LDS_LOADS: [(u32, [Opcode; 3]); 5] = [
    (1, [Opcode::buffer_load_u8, Opcode::global_load_lds_u8, Opcode::global_load_u8]),
    (2, [Opcode::buffer_load_u16, Opcode::global_load_lds_u16, Opcode::global_load_u16]),
    (4, [Opcode::buffer_load_b32, Opcode::global_load_lds_b32, Opcode::global_load_b32]),
    (12, [Opcode::buffer_load_b96, Opcode::global_load_lds_b96, Opcode::global_load_b96]),
    (16, [Opcode::buffer_load_b128, Opcode::global_load_lds_b128, Opcode::global_load_b128]),
];

impl Selector<'_> {
    pub(super) fn buffer_access(&mut self, call: Call, access: Buffer) -> Result<()> {
        let opcode = match access {
            Buffer::ScalarLoad => return self.scalar_buffer_load(call),
            Buffer::ToLds => self.lds_loads(call)?[0],
            _ => access
                .opcode(self.moved_type(call, access), &self.module.types)
                .ok_or_else(|| call.error(self.module, "cannot move a value of this type"))?,
        };
        let (mut inst, data) = (self.buffer_inst(call, opcode, 0)?, self.words_with_role(call, Role::Data)?);
        let data = self.gather(Bank::Vector, &data);
        inst.src[Instruction::DATA] = data;
        inst.modifiers.setting = self.bounded(call, Role::Setting, 127, "a format")?;
        match access {
            Buffer::Atomic(_) => {
                let returns = opcode == Opcode::buffer_atomic_csub_u32 || !self.flow.users(call.value).is_empty();
                inst.modifiers.switches.set(Switches::GLC, returns);
                inst.modifiers.switches &= self.target.isa.allowed_modifiers(opcode, inst.encoding).switches;
                if returns {
                    inst.dst[0] = self.out.new_regs(Bank::Vector, data.dwords()).into();
                    (inst.src[Instruction::DATA], inst.tied) = (Operand::Tied, data);
                }
            }
            Buffer::ToLds => {
                inst.modifiers.switches |= Switches::LDS;
                inst.memories |= Memories::LDS;
                self.set_m0(call.argument(1))?;
            }
            // Where the status tells of a fault, nothing else is written.
            Buffer::Load | Buffer::LoadFormat if call.definition.result.is_compound() => {
                inst.modifiers.switches |= Switches::TFE;
                let dwords = opcode.row().dst[0].dwords(self.target.isa.wave) + 1;
                inst.tied = self.zeros(dwords);
            }
            _ if opcode.row().implicit.contains(Implicit::READS_DST) => inst.tied = Operand::Undef,
            _ => {}
        }
        let flags = if matches!(access, Buffer::Atomic(_)) { Flags::empty() } else { self.function[call.value].flags };
        let result = self.emit_with_flags(
            inst,
            flags,
            matches!(access, Buffer::Store | Buffer::StoreFormat | Buffer::StoreTyped),
        );
        self.bind_parts(self.function.parts(call.value), (0..result.dwords()).map(|index| result.word(index)));
        Ok(())
    }

    pub(super) fn words_with_role(&mut self, call: Call, role: Role) -> Result<Words> {
        self.lane_words(call.with_role(role))
    }

    /// An access, without its data, at so many bytes past where the call says.
    fn buffer_inst(&mut self, call: Call, opcode: Opcode, bytes: u32) -> Result<Inst> {
        let mut inst = self.cached_access(call, opcode);
        let mut address = self.words_with_role(call, Role::Index)?;
        inst.modifiers.switches.set(Switches::IDXEN, !address.is_empty());
        for value in call.with_role(Role::Address) {
            let (mut offset, constant) = self.with_offset(value, MAX_OFFSET)?;
            let constant = (constant as u32 + bytes).wrapping_add(call.immediate_for(Role::Offset));
            if constant <= MAX_OFFSET && call.immediate_for(Role::Size) == 0 {
                inst.modifiers.offset = constant as i32;
            } else {
                // The field moves the place in LDS too, so only the call's own offset may be in it.
                (offset, inst.modifiers.offset) =
                    (self.word(value)?, (bytes + call.immediate_for(Role::Offset)) as i32);
            }
            if offset != Operand::ZERO {
                inst.modifiers.switches |= Switches::OFFEN;
                address.push(offset);
            }
        }
        inst.src[Instruction::ADDRESS] = self.gather(Bank::Vector, &address);
        let resource = self.words_with_role(call, Role::Resource)?;
        inst.src[Instruction::BASE] = self.gather(Bank::Scalar, &resource);
        let scalar_offset = self.words_with_role(call, Role::ScalarOffset)?;
        inst.src[Instruction::SCALAR_OFFSET] = scalar_offset.first().copied().unwrap_or(Operand::ZERO);
        Ok(inst)
    }

    /// An access to global memory with the call's cache policy.
    pub(super) fn cached_access(&self, call: Call, opcode: Opcode) -> Inst {
        let (mut inst, policy) = (Inst::machine(opcode, &[], &[]), call.immediate_for(Role::CachePolicy));
        let third = if self.target.has(Features::CDNA2) { (4, Switches::SC1) } else { (2, Switches::DLC) };
        for (bit, switch) in [(0, Switches::GLC), (1, Switches::SLC), third] {
            inst.modifiers.switches.set(switch, policy >> bit & 1 != 0);
        }
        if self.target.has(Features::TEMPORAL_HINTS) {
            inst.modifiers.switches |= Switches::scope(policy as u8 >> 3 & 3);
        } else if self.target.has(Features::GCN) {
            inst.modifiers.switches -= Switches::DLC;
        }
        inst.traits = call.definition.row.behaviour.traits;
        inst.memories.set(Memories::GLOBAL, !call.definition.row.behaviour.effects.is_empty());
        inst
    }

    fn scalar_buffer_load(&mut self, call: Call) -> Result<()> {
        let (ty, offset) = (call.definition.result, call.argument(1));
        let bits = self.module.types.bits(ty);
        if !bits.is_multiple_of(32) || !(32..=512).contains(&bits) || self.module.types.bits(ty.element()) < 8 {
            return Err(call.error(self.module, "cannot load a value of this type"));
        }
        let (dwords, mut words) = ((bits / 32).next_power_of_two(), Words::new());
        if self.function.parts(call.value).all(|part| self.flow.is_uniform(part)) {
            let mut inst = self.cached_access(call, SCALAR_LOADS[dwords.ilog2() as usize]);
            inst.modifiers.switches -=
                if self.target.has(Features::TEMPORAL_HINTS) { Switches::DLC } else { Switches::SLC | Switches::SC1 };
            match self.word(offset)? {
                Operand::Constant(bytes @ ..=MAX_SCALAR_OFFSET) => inst.modifiers.offset = bytes as i32,
                word => inst.src[Instruction::SCALAR_OFFSET] = word,
            }
            let resource = self.words_with_role(call, Role::Resource)?;
            inst.src[Instruction::BASE] = self.gather(Bank::Scalar, &resource);
            self.finish(call, inst);
            return Ok(());
        }
        let opcode =
            [Opcode::buffer_load_b32, Opcode::buffer_load_b64, Opcode::buffer_load_b96, Opcode::buffer_load_b128];
        for start in (0..bits / 8).step_by(16) {
            let inst = self.buffer_inst(call, opcode[(bits / 8 - start).min(16) as usize / 4 - 1], start)?;
            let [loaded, _] = self.emit_inst(inst);
            words.extend((0..loaded.dwords()).map(|index| loaded.word(index)));
        }
        self.bind_parts(self.function.parts(call.value), words.into_iter());
        Ok(())
    }

    /// Scalar loads of some dwords at a constant offset. One more may be read, since a buffer checks its bounds.
    pub(in crate::select) fn buffer_words(&mut self, descriptor: &[Value], start: u32, bytes: u32) -> Result<Words> {
        let (descriptor, mut words) = (self.words_of(descriptor)?, Words::new());
        let descriptor = self.gather(Bank::Scalar, &descriptor);
        while let left @ 1.. = (bytes / 4).saturating_sub(words.len() as u32) {
            let mut inst = Inst::machine(SCALAR_LOADS[(left + u32::from(left > 1)).ilog2() as usize], &[], &[]);
            (inst.src[Instruction::BASE], inst.modifiers.offset) = (descriptor, start as i32 + 4 * words.len() as i32);
            let [data, _] = self.emit_inst(inst);
            words.extend((0..data.dwords()).map(|index| data.word(index)));
        }
        Ok(words)
    }

    /// The type that an access moves: for a load of a vector, up to the last lane that is used.
    fn moved_type(&self, call: Call, access: Buffer) -> Type {
        let ty = call.definition.data_type(&self.module.types);
        let is_plain = matches!(access, Buffer::Load) && !self.function[call.value].flags.contains(Flags::VOLATILE);
        if !is_plain || ty != call.definition.result || !ty.is_vector() || ty.width() != 32 {
            return ty;
        }
        match self.function.parts(call.value).rposition(|part| !self.flow.users(part).is_empty()) {
            Some(last @ 1..) => ty.vector(last as u32 + 1),
            _ => ty.element(),
        }
    }

    fn lds_loads(&self, call: Call) -> Result<[Opcode; 3]> {
        if call.immediate_for(Role::Offset) > MAX_OFFSET {
            return Err(call.error(self.module, &format!("has an offset above {MAX_OFFSET}")));
        }
        let found = LDS_LOADS.iter().find(|entry| entry.0 == call.immediate_for(Role::Size));
        let found = found.map(|entry| entry.1).filter(|opcodes| self.options_of(opcodes[0]).contains(Options::LDS));
        found.ok_or_else(|| call.error(self.module, "must load 1, 2 or 4 bytes, or on gfx950 12 or 16"))
    }

    pub(super) fn global_to_lds(&mut self, call: Call) -> Result<()> {
        let [_, own, plain] = self.lds_loads(call)?;
        let mut inst = self.cached_access(call, if self.has(own) { own } else { plain });
        inst.modifiers.switches.set(Switches::LDS, !self.has(own));
        [inst.src[Instruction::ADDRESS], inst.src[Instruction::BASE]] =
            match self.base_and_index(call.argument(0), 0)? {
                (base, Some(index)) => [index, self.gather(Bank::Scalar, &base)],
                (address, None) => [self.gather(Bank::Vector, &address), Operand::None],
            };
        inst.modifiers.offset = call.immediate_for(Role::Offset) as i32;
        inst.memories |= Memories::LDS;
        self.set_m0(call.argument(1))?;
        self.emit_with_flags(inst, self.function[call.value].flags, false);
        Ok(())
    }
}
