//! Assembly text, as LLVM's disassembler writes it.

use std::fmt::{self, Display, Formatter};

use crate::graphics::names::{CHANNELS, VERTICES};
use crate::immediate::{DelayAlu, Depctr, GPR_INDEX_NAMES, Hwreg, Sendmsg, Swizzle, Waitcnt};
use crate::layout::{self, ADDRESS, BASE, CARRY, DATA, DST, SRC0, SRC1, SRC2, SRC3};

use crate::rules::op_sel_bits;
use crate::{
    Dpp, DppControl, Encoding, Features, File, Format, Generation, Inline, Instruction, Isa, Kind, Opcode, Operand,
    Options, Placement, Register, Sdwa, Select, Special, Switches, Type, Unused,
};

impl Isa {
    /// The instruction's text. A branch shows its distance in dwords, as an unsigned number.
    pub fn display(self, instruction: &Instruction) -> impl Display {
        let row = instruction.row();
        Text {
            isa: self,
            instruction: *instruction,
            placement: row.placement(self.processor).unwrap_or(&row.placements[0]),
        }
    }

    /// The places among [`Instruction::operands`] in the order of the text. Those whose [`Isa::operand_type`] is
    /// `None` are left out of it, but for a buffer's address, which is `off`. A buffer or scalar atomic names its data
    /// and its result once.
    pub fn text_order(self, opcode: Opcode) -> &'static [usize] {
        let has_data = opcode.row().src[Instruction::DATA] != Type::None;
        match opcode.row().format() {
            Format::Smem if opcode.row().is_prefetch() => &[BASE, SRC3, DATA],
            Format::Smem if has_data => &[DATA, BASE, SRC3],
            Format::Mubuf | Format::Mimg if has_data => &[DATA, ADDRESS, BASE, SRC3],
            _ if opcode.row().src[0] == Type::Attribute => &[DST, SRC1, SRC0, SRC2],
            _ => &[DST, CARRY, SRC0, SRC1, SRC2, SRC3],
        }
    }

    /// The switches with their names, in the order of the text.
    pub fn switch_names(self, format: Format) -> &'static [(Switches, &'static str)] {
        use Switches as S;
        if self.has(Features::TEMPORAL_HINTS) {
            &[(S::TFE, "tfe")]
        } else if self.has(Features::SCOPE_BITS) && format != Format::Smem {
            &[(S::GLC, "sc0"), (S::SLC, "nt"), (S::SC1, "sc1"), (S::LDS, "lds"), (S::GDS, "gds")]
        } else if self.has(Features::CDNA2) {
            &[(S::GLC, "glc"), (S::SLC, "slc"), (S::SC1, "scc"), (S::LDS, "lds"), (S::GDS, "gds")]
        } else {
            &[(S::GLC, "glc"), (S::SLC, "slc"), (S::DLC, "dlc"), (S::LDS, "lds"), (S::TFE, "tfe"), (S::GDS, "gds")]
        }
    }

    /// The pairs of scalar registers that have names, by their first.
    pub fn named_pairs(self) -> &'static [(u8, &'static str)] {
        let all = &[(Register::VCC, "vcc"), (Register::EXEC, "exec"), (102, "flat_scratch"), (104, "xnack_mask")];
        if self.generation() == Generation::Gfx9 { all } else { &all[..2] }
    }

    pub fn display_register(self, register: Register) -> impl Display {
        fmt::from_fn(move |f| {
            let Register { file, first, dwords } = register;
            let pair = self.named_pairs().iter().find(|pair| pair.0 == first & !1 && dwords <= 2);
            let (prefix, first) = match (file, pair) {
                (File::Vector, _) => ("v", first),
                (File::Accumulator, _) => ("a", first),
                (_, Some((_, name))) if dwords == 2 => return f.write_str(name),
                (_, Some((_, name))) => return write!(f, "{name}_{}", if first % 2 == 0 { "lo" } else { "hi" }),
                _ if first == Register::M0 => return f.write_str("m0"),
                _ if first >= Register::TTMP => ("ttmp", first - Register::TTMP),
                _ => ("s", first),
            };
            match dwords {
                0 | 1 => write!(f, "{prefix}{first}"),
                _ => write!(f, "{prefix}[{first}:{}]", u32::from(first) + u32::from(dwords) - 1),
            }
        })
    }
}

pub(crate) struct Text {
    pub isa: Isa,
    pub instruction: Instruction,
    pub placement: &'static Placement,
}

impl Display for Text {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(second) = self.instruction.second_half() {
            self.dual_half(f)?;
            f.write_str(" :: ")?;
            return Text { instruction: second, ..*self }.dual_half(f);
        }
        if let Encoding::Scaled(scales) = self.instruction.encoding {
            return self.scaled(f, scales);
        }
        write!(f, "{}{}", self.placement.name, self.suffix())?;
        if self.placement.format == Format::Exp {
            self.export_target(f)?;
        }
        self.operands(f)?;
        match self.placement.format {
            Format::Exp | Format::Ldsdir | Format::Mimg => self.graphics_modifiers(f),
            Format::Vinterp => {
                self.vector_modifiers(f)?;
                write!(f, " wait_exp:{}", self.instruction.modifiers.setting)
            }
            Format::Vop3p => self.packed_modifiers(f),
            format if format.is_vector_alu() => self.vector_modifiers(f),
            _ => self.memory_modifiers(f),
        }?;
        match self.instruction.encoding {
            Encoding::E32Dpp(dpp) | Encoding::E64Dpp(dpp) => self.dpp(f, dpp),
            Encoding::Sdwa(sdwa) => self.sdwa(f, sdwa),
            _ => Ok(()),
        }
    }
}

impl Text {
    fn dual_half(&self, f: &mut Formatter) -> fmt::Result {
        let name = self.instruction.opcode.name_on(self.isa.processor).unwrap_or(self.instruction.row().name);
        write!(f, "v_dual_{}", name.trim_start_matches("v_"))?;
        let mut half = Text { instruction: self.instruction, ..*self };
        if half.instruction.opcode == Opcode::v_cndmask_b32 {
            half.instruction.src[2] = Operand::None;
        }
        half.operands(f)
    }

    fn scaled(&self, f: &mut Formatter, [a, b]: [u8; 2]) -> fmt::Result {
        let modifiers = self.instruction.modifiers;
        write!(f, "v_mfma_scale_{}", self.placement.name.trim_start_matches("v_mfma_"))?;
        self.operands(f)?;
        write!(f, ", v{a}, v{b}")?;
        if modifiers.op_sel != 0 {
            write_mask(f, "op_sel", modifiers.op_sel, 0b111)?;
        }
        write_mask(f, "op_sel_hi", modifiers.op_sel_hi, 0b111)?;
        write_number(f, "cbsz", modifiers.cbsz.into())?;
        write_number(f, "blgp", modifiers.blgp.into())
    }

    fn suffix(&self) -> &'static str {
        let Placement { format, options, .. } = *self.placement;
        let has_both = format.is_e32() && !options.contains(Options::E32_ONLY);
        match self.instruction.encoding {
            Encoding::E32 if has_both => "_e32",
            // LLVM prints both sizes of `v_nop` alike, and would read that back as the short one.
            Encoding::E64 if format.is_e32() => "_e64",
            Encoding::E32Dpp(_) if format != Format::Vopc => "_dpp",
            Encoding::E64Dpp(_) => "_e64_dpp",
            Encoding::Sdwa(_) => "_sdwa",
            _ => "",
        }
    }

    fn operands(&self, f: &mut Formatter) -> fmt::Result {
        let (instruction, row) = (&self.instruction, self.instruction.row());
        let mut separator = " ";
        for &place in self.isa.text_order(instruction.opcode) {
            let (operand, ty) = (instruction.operands()[place], self.isa.operand_type(instruction, place));
            let is_omitted = match ty {
                Type::None if row.format() == Format::Scratch => place != ADDRESS,
                Type::None => !(row.format() == Format::Mubuf && place == ADDRESS && row.kind != Kind::Cache),
                Type::Optional => operand == Operand::Immediate(0),
                _ => operand.is_none() && row.format().is_vector_alu(),
            };
            if !is_omitted {
                f.write_str(std::mem::replace(&mut separator, ", "))?;
                match (row.format(), place) {
                    (_, ADDRESS) if matches!(instruction.encoding, Encoding::Scattered(_)) => self.scattered_address(f),
                    (Format::Smem, SRC3) => self.scalar_offsets(f),
                    (_, SRC0..) if row.format().is_vector_alu() => self.modified(f, place),
                    _ => self.operand(f, place),
                }?;
            }
        }
        Ok(())
    }

    fn scalar_offsets(&self, f: &mut Formatter) -> fmt::Result {
        let offset = self.instruction.modifiers.offset;
        let hex = format_args!("{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs());
        let has_register = !self.instruction.src[Instruction::SCALAR_OFFSET].is_none();
        let shows_zero = self.isa.generation() >= Generation::Gfx12;
        if self.instruction.row().is_prefetch() {
            write!(f, "{hex}, ")?;
            return if has_register { self.operand(f, SRC3) } else { f.write_str("null") };
        }
        if !has_register {
            let is_null = offset == 0 && self.isa.generation() > Generation::Gfx9 && !shows_zero;
            return if is_null { f.write_str("null") } else { f.write_fmt(hex) };
        }
        self.operand(f, SRC3)?;
        if offset != 0 || shows_zero || self.instruction.has(Switches::ZERO_OFFSET) {
            write!(f, " offset:{hex}")
        } else {
            Ok(())
        }
    }

    /// A source with its `neg`, `abs` and `sext`.
    fn modified(&self, f: &mut Formatter, place: usize) -> fmt::Result {
        let (modifiers, index) = (self.instruction.modifiers, place - SRC0);
        let is_listed = self.placement.format == Format::Vop3p && !self.placement.options.contains(Options::MIX);
        let has = |mask: u8| mask >> index & 1 != 0 && !is_listed;
        let is_constant = match self.instruction.src[index] {
            Operand::Literal => !looks_inline(self.instruction.literal, self.instruction.row().src[index]),
            source => matches!(source, Operand::Inline(_)),
        };
        let (open, close) = match (has(modifiers.neg), has(modifiers.abs)) {
            _ if has(modifiers.sext) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            (true, false) if is_constant => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        f.write_str(open)?;
        self.operand(f, place)?;
        f.write_str(close)
    }

    fn operand(&self, f: &mut Formatter, place: usize) -> fmt::Result {
        let constant_type = || self.instruction.row().constant_type(place.saturating_sub(SRC0));
        match self.instruction.operands()[place] {
            Operand::None => f.write_str("off"),
            Operand::Null => f.write_str("null"),
            Operand::Register(register) => {
                self.isa.display_register(register).fmt(f)?;
                let is_named =
                    self.isa.names_half(self.instruction.opcode, place) && !self.isa.has(Features::UNNAMED_HALVES);
                if register.file != File::Vector || !is_named {
                    return Ok(());
                }
                let is_high =
                    |&(half, bit): &(usize, u8)| half == place && self.instruction.modifiers.op_sel & bit != 0;
                f.write_str(if layout::HALVES.iter().any(is_high) { ".h" } else { ".l" })
            }
            Operand::Special(special) => {
                Special::NAMES.iter().filter(|entry| entry.0 == special).try_for_each(|entry| f.write_str(entry.1))
            }
            Operand::Inline(inline) => write_inline(f, inline, constant_type()),
            Operand::Literal => match Inline::with_bits(self.instruction.literal.into(), Type::U32) {
                Some(inline) if self.placement.format == Format::Sopk => write_inline(f, inline, Type::U32),
                _ => write_literal(f, self.instruction.literal, constant_type()),
            },
            Operand::Immediate(bits) => self.immediate(f, bits, constant_type()),
        }
    }

    fn immediate(&self, f: &mut Formatter, bits: u16, ty: Type) -> fmt::Result {
        let generation = self.isa.generation();
        match ty {
            Type::Waitcnt => Waitcnt::decode(generation, bits).write(f, generation),
            Type::Depctr => Depctr::write(f, bits),
            Type::DelayAlu => DelayAlu::write(f, bits),
            Type::Hwreg => Hwreg::decode(bits).write(f, generation),
            Type::Sendmsg => Sendmsg::write(f, generation, bits),
            Type::GprIndex if bits < 16 => {
                let names = (0..).zip(GPR_INDEX_NAMES).filter(|(bit, _)| bits >> bit & 1 != 0);
                write!(f, "gpr_idx({})", list(names.map(|(_, name)| name)))
            }
            Type::Attribute => write!(f, "attr{}.{}", bits / 4, CHANNELS[usize::from(bits % 4)]),
            Type::Vertex if let Some(name) = VERTICES.get(usize::from(bits)) => f.write_str(name),
            Type::Label | Type::Optional => write!(f, "{bits}"),
            Type::Signed if Inline::integer((bits as i16).into()).is_some() => write!(f, "{}", bits as i16),
            Type::Count if bits <= 64 => write!(f, "{bits}"),
            _ => write!(f, "{bits:#x}"),
        }
    }

    fn vector_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let modifiers = self.instruction.modifiers;
        if self.instruction.row().swaps_lanes() {
            write_number(f, "bound_ctrl", (modifiers.op_sel >> 1).into())?;
            return write_number(f, "fi", (modifiers.op_sel & 1).into());
        }
        match modifiers.offset {
            table @ ..=10 => write_number(f, "bitop3", table),
            table => write!(f, " bitop3:{table:#x}"),
        }?;
        let is_dpp_compare = self.placement.format == Format::Vopc && self.instruction.encoding.dpp().is_some();
        let shown = match self.instruction.opcode {
            Opcode::v_cndmask_b16 => 0,
            opcode if is_dpp_compare || self.isa.writes_only_exec(opcode.row()) => opcode.row().source_mask(),
            opcode => op_sel_bits(opcode),
        };
        self.switches(f, &[(Switches::HIGH, "high")])?;
        if self.placement.options.contains(Options::BYTE_SEL) {
            let byte = self.instruction.row().byte_selections().iter().position(|&bits| bits == modifiers.op_sel);
            write_number(f, "byte_sel", byte.unwrap_or(0) as i32)?;
        } else if self.instruction.encoding.is_e64() && modifiers.op_sel & shown != 0 {
            write_mask(f, "op_sel", modifiers.op_sel, shown)?;
        }
        self.switches(f, &[(Switches::CLAMP, "clamp")])?;
        f.write_str(["", " mul:2", " mul:4", " div:2"][modifiers.omod as usize])
    }

    fn packed_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let (modifiers, row) = (self.instruction.modifiers, self.instruction.row());
        for (name, value) in [("cbsz", modifiers.cbsz), ("abid", modifiers.abid), ("blgp", modifiers.blgp)] {
            write_number(f, name, value.into())?;
        }
        let neg = if self.placement.options.contains(Options::MIX) { 0 } else { modifiers.neg };
        let (index_key, op_sel) = if row.has_index_key() { (modifiers.op_sel, 0) } else { (0, modifiers.op_sel) };
        write_number(f, "index_key", index_key.into())?;
        let masks = [
            ("op_sel", op_sel, 0),
            ("op_sel_hi", modifiers.op_sel_hi, row.default_op_sel_hi()),
            (if self.isa.negates_by_blgp(row) { "neg" } else { "neg_lo" }, neg, 0),
            ("neg_hi", modifiers.neg_hi, 0),
        ];
        for (name, mask, _) in masks.into_iter().filter(|(_, mask, default)| mask != default) {
            write_mask(f, name, mask, row.source_mask())?;
        }
        self.switches(f, &[(Switches::CLAMP, "clamp")])
    }

    fn memory_modifiers(&self, f: &mut Formatter) -> fmt::Result {
        let offset = self.instruction.modifiers.offset;
        if self.instruction.opcode.is_graphics() {
            self.buffer_format(f)?;
        }
        self.switches(f, &[(Switches::IDXEN, "idxen"), (Switches::OFFEN, "offen")])?;
        match Swizzle::decode(offset as u16).filter(|_| self.instruction.opcode == Opcode::ds_swizzle_b32) {
            Some(swizzle) if offset != 0 => write!(f, " offset:{swizzle}")?,
            _ if self.placement.format == Format::Smem => {}
            _ if self.instruction.row().has_two_offsets() => {
                write_number(f, "offset0", offset & 0xff)?;
                write_number(f, "offset1", offset >> 8)?;
            }
            _ => write_number(f, "offset", offset)?,
        }
        self.cache_policy(f)
    }

    /// With the switches that follow it.
    pub(crate) fn cache_policy(&self, f: &mut Formatter) -> fmt::Result {
        if self.isa.has(Features::TEMPORAL_HINTS) {
            self.instruction.modifiers.switches.write_policy(f, self.instruction.row().hint_names())?;
        }
        let format = self.placement.format;
        self.switches(
            f,
            self.isa.switch_names(format).iter().filter(|entry| format != Format::Mimg || entry.0 != Switches::TFE),
        )
    }

    pub(crate) fn switches(
        &self,
        f: &mut Formatter,
        names: impl IntoIterator<Item = &'static (Switches, &'static str)>,
    ) -> fmt::Result {
        names.into_iter().filter(|entry| self.instruction.has(entry.0)).try_for_each(|(_, name)| write!(f, " {name}"))
    }

    fn dpp(&self, f: &mut Formatter, dpp: Dpp) -> fmt::Result {
        match dpp.control {
            DppControl::QuadPerm(lanes) => write!(f, " quad_perm:[{}]", list((0..4).map(|i| lanes >> (2 * i) & 3))),
            DppControl::RowShl(amount) => write!(f, " row_shl:{amount}"),
            DppControl::RowShr(amount) => write!(f, " row_shr:{amount}"),
            DppControl::RowRor(amount) => write!(f, " row_ror:{amount}"),
            DppControl::RowShare(lane) if self.isa.generation() == Generation::Gfx9 => {
                write!(f, " row_newbcast:{lane}")
            }
            DppControl::RowShare(lane) => write!(f, " row_share:{lane}"),
            DppControl::RowXmask(mask) => write!(f, " row_xmask:{mask}"),
            DppControl::Dpp8(lanes) => write!(f, " dpp8:[{}]", list(lanes.iter())),
            plain => DppControl::PLAIN.iter().filter(|entry| entry.0 == plain).try_for_each(|e| write!(f, " {}", e.2)),
        }?;
        if !matches!(dpp.control, DppControl::Dpp8(_)) {
            write!(f, " row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask)?;
        }
        write_number(f, "bound_ctrl", dpp.bound_ctrl.into())?;
        write_number(f, "fi", dpp.fetch_inactive.into())
    }

    fn sdwa(&self, f: &mut Formatter, sdwa: Sdwa) -> fmt::Result {
        let name = |select: Select| Select::NAMES[select as usize].1;
        if self.placement.selects_result() {
            write!(f, " dst_sel:{} dst_unused:{}", name(sdwa.dst), Unused::NAMES[sdwa.unused as usize].1)?;
        }
        let mut sources = (0..2).filter(|&i| !self.instruction.src[i].is_none());
        sources.try_for_each(|i| write!(f, " src{i}_sel:{}", name(sdwa.src[i])))
    }
}

fn write_inline(f: &mut Formatter, inline: Inline, ty: Type) -> fmt::Result {
    match (inline.as_integer(), inline.float_text()) {
        (Some(value), _) => write!(f, "{value}"),
        _ if matches!(ty, Type::I16 | Type::U16) => write!(f, "{:#x}", inline.bits(Type::F16)),
        (_, Some("0.15915494")) if ty.is_64_bit() => f.write_str("0.15915494309189532"),
        (_, text) => f.write_str(text.unwrap_or_default()),
    }
}

/// A literal that an assembler would make an inline constant is marked.
fn write_literal(f: &mut Formatter, literal: u32, ty: Type) -> fmt::Result {
    match ty {
        _ if looks_inline(literal, ty) => write!(f, "lit({literal:#x})"),
        Type::I16 | Type::U16 | Type::F16 | Type::BF16 => write!(f, "{:#x}", literal as u16),
        _ => write!(f, "{literal:#x}"),
    }
}

fn looks_inline(literal: u32, ty: Type) -> bool {
    let (bits, ty) = match ty {
        Type::K16 | Type::K32 => return false,
        Type::F16 | Type::BF16 => (u64::from(literal as u16), ty),
        Type::I16 | Type::U16 => (literal.into(), Type::U32),
        Type::I64 => (literal.into(), ty),
        _ => (ty.literal_bits(literal), ty),
    };
    Inline::with_bits(bits, ty).is_some()
}

/// Writes nothing for zero.
fn write_number(f: &mut Formatter, name: &str, value: i32) -> fmt::Result {
    if value == 0 { Ok(()) } else { write!(f, " {name}:{value}") }
}

/// Writes those bits of `mask` that are in `shown`.
fn write_mask(f: &mut Formatter, name: &str, mask: u8, shown: u8) -> fmt::Result {
    write!(f, " {name}:[{}]", list((0..4).filter(|bit| shown >> bit & 1 != 0).map(|bit| mask >> bit & 1)))
}

fn list(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().enumerate().try_for_each(|(i, item)| write!(f, "{}{item}", if i == 0 { "" } else { "," }))
    })
}
