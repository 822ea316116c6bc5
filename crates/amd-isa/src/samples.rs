//! Sample instructions, for checking the table against another assembler.

use crate::layout::{DATA, DST, SRC0, SRC1, SRC2, SRC3};
use crate::{
    Dpp, DppControl, Dual, Encoding, Features, File, Format, Implicit, Inline, Instruction, Isa, Kind, Modifiers, Omod,
    Opcode, Operand, Register, Sdwa, Select, Switches, Type, Unused,
};

impl Isa {
    /// Valid instructions for each row that the processor has, in each of its encodings: a plain one, and then ones
    /// that differ from it in an operand or a modifier.
    pub fn samples(self) -> impl Iterator<Item = Instruction> {
        Opcode::all().flat_map(move |opcode| self.samples_of(opcode))
    }

    pub fn samples_of(self, opcode: Opcode) -> Vec<Instruction> {
        let mut samples = self.dual_samples(opcode);
        for encoding in encodings(self, opcode).into_iter().filter(|&encoding| self.has_encoding(opcode, encoding)) {
            let needed = [Switches::empty(), Switches::GDS, Switches::GLC];
            let plain = needed.map(|switches| self.plain_sample(opcode, encoding, switches));
            if let Some(plain) = plain.into_iter().find(|plain| self.encode(plain).is_ok()) {
                samples.push(plain);
                samples.extend(self.operand_variants(&plain).into_iter().chain(self.modifier_variants(&plain)));
            }
        }
        samples.retain(|sample| self.encode(sample).is_ok());
        samples
    }

    fn plain_sample(self, opcode: Opcode, encoding: Encoding, switches: Switches) -> Instruction {
        let mut sample = Instruction::new(opcode, encoding, &[], &[]);
        sample.modifiers.switches = switches;
        self.needed_settings(&mut sample);
        self.fill(&mut sample);
        sample
    }

    /// Gives each operand registers of its own, but for those that share a field.
    fn fill(self, sample: &mut Instruction) {
        let (row, format) = (sample.row(), sample.row().format());
        let shares_data =
            matches!(row.kind, Kind::Atomic(..)) && matches!(format, Format::Smem | Format::Mubuf | Format::Mimg);
        let only_agprs = matches!(row.kind, Kind::Mfma(_)) && !self.has(Features::SHARED_AGPRS);
        self.choose_scattering(sample);
        // Backwards, since the scalar base decides the size of the address.
        for place in (0..=SRC3).rev() {
            let (ty, dwords) = (self.operand_type(sample, place), self.operand_dwords(sample, place));
            let slot = if shares_data && place == DST { DATA } else { place };
            let (vector, scalar) = ([32, 0, 10, 20, 64, 0][slot], [16, 2, 4, 8, 12, 7][slot]);
            let (vector, scalar) = if format == Format::Exp {
                (place as u8, 0)
            } else if format == Format::Mimg {
                (vector, 4 * place as u8 + 4 * (place as u8 % 2))
            } else {
                (vector, scalar)
            };
            let is_base = place >= SRC2 && format.is_vector_memory();
            *sample.operand_mut(place) = match ty {
                Type::None => Operand::None,
                Type::K16 | Type::K32 => Operand::Literal,
                _ if ty.is_immediate() => Operand::Immediate(if ty == Type::Hwreg { 0x1881 } else { 1 }),
                _ if format == Format::Sopk && row.name.starts_with("s_waitcnt") => Operand::Null,
                _ if row.name.contains("_barrier") && format == Format::Sop1 && place == SRC0 => {
                    Operand::scalar(Register::M0, 1)
                }
                Type::Mask if !sample.encoding.is_e64() => Operand::vcc(self.wave),
                Type::Sgpr if place == SRC1 && row.src[0] == Type::Sgpr => Operand::scalar(Register::M0, 1),
                _ if only_agprs && matches!(place, DST | SRC2) => Operand::accumulator(vector, dwords),
                Type::Agpr => Operand::accumulator(vector, dwords),
                Type::Mask | Type::Sgpr => Operand::scalar(scalar, dwords),
                _ if is_base || row.is_pseudo_scalar() || format.is_scalar_alu() || format == Format::Smem => {
                    Operand::scalar(scalar, dwords)
                }
                _ => Operand::vector(vector, dwords),
            };
        }
        if format == Format::Scratch && self.encode(sample).is_err() {
            sample.src[Instruction::BASE] = Operand::None;
        }
        sample.literal = if sample.has_literal() { LITERAL } else { 0 };
    }

    fn operand_variants(self, plain: &Instruction) -> Vec<Instruction> {
        let row = plain.row();
        let changed = |change: &dyn Fn(&mut Instruction)| {
            let mut variant = *plain;
            change(&mut variant);
            variant
        };
        let to_accumulators = |variant: &mut Instruction| {
            for place in [DST, SRC1, SRC2] {
                if let Some(Register { file: File::Vector, first, dwords }) = variant.operands()[place].register() {
                    *variant.operand_mut(place) = Operand::accumulator(first, dwords);
                }
            }
        };
        let mut variants = vec![changed(&to_accumulators)];
        if plain.opcode.is_graphics() && row.format() != Format::Mubuf {
            variants.extend(self.graphics_variants(plain));
        } else if row.format().is_vector_alu() || row.format().is_scalar_alu() {
            // A second scalar source may be more than the constant bus carries.
            let is_alone = row.format().is_scalar_alu() || !plain.src.iter().any(|source| self.uses_bus(*source));
            let takes_constant = !row.implicit.intersects(Implicit::READS_M0 | Implicit::READS_VCC);
            if is_alone && takes_constant && !matches!(row.kind, Kind::Branch | Kind::Control) {
                variants.push(changed(&|v| v.src[0] = Operand::scalar(40, self.operand_dwords(plain, SRC0))));
                variants.push(changed(&|v| (v.src[0], v.literal) = (Operand::Literal, LITERAL)));
                variants.extend(Inline::integer(-3).map(|inline| changed(&|v| v.src[0] = Operand::Inline(inline))));
                if matches!(plain.encoding, Encoding::E64Dpp(_)) {
                    variants.push(changed(&|v| v.src[1] = Operand::scalar(40, 1)));
                }
            }
        } else {
            variants.push(changed(&|v| v.src[Instruction::ADDRESS] = Operand::None));
            variants.push(changed(&|v| (v.src[Instruction::SCALAR_OFFSET], v.modifiers.offset) = (Operand::None, 16)));
            variants.push(changed(&|v| {
                v.src[Instruction::BASE] = Operand::None;
                v.src[Instruction::ADDRESS] = Operand::vector(10, self.operand_dwords(v, SRC0));
            }));
        }
        variants.retain(|variant| variant != plain);
        variants
    }

    fn uses_bus(self, source: Operand) -> bool {
        source == Operand::Literal || source.is_in(File::Scalar)
    }

    fn modifier_variants(self, plain: &Instruction) -> Vec<Instruction> {
        let (base, allowed) = (plain.modifiers, self.allowed_modifiers(plain.opcode, plain.encoding));
        let lowest = |mask: u8| mask & mask.wrapping_neg();
        let halves = |place, bit| if self.names_half(plain.opcode, place) { bit } else { 0 };
        let op_sel = match plain.row().kind {
            _ if plain.row().has_index_key() => allowed.op_sel,
            Kind::Wmma(_) => 0b100,
            Kind::Dot => 0,
            _ if plain.opcode == Opcode::v_fmac_f16 => 1,
            _ if self.has(Features::UNNAMED_HALVES) => allowed.op_sel & 0b1001,
            _ if self.has(Features::TRUE16) && plain.row().format() != Format::Vop3p => {
                halves(SRC0, 1) | halves(DST, Modifiers::DST_HIGH)
            }
            _ => lowest(allowed.op_sel),
        };
        let mut all = vec![
            Modifiers { neg: lowest(allowed.neg), ..base },
            Modifiers { abs: lowest(allowed.abs), ..base },
            Modifiers { sext: lowest(allowed.sext), ..base },
            Modifiers { op_sel: op_sel & allowed.op_sel, ..base },
            Modifiers { omod: if allowed.omod == Omod::None { Omod::None } else { Omod::Mul4 }, ..base },
            Modifiers { cbsz: allowed.cbsz & 1, abid: allowed.abid & 1, blgp: allowed.blgp & 2, ..base },
            Modifiers { offset: allowed.offset & if plain.row().has_truth_table() { 0xca } else { 0x204 }, ..base },
        ];
        if plain.row().kind == Kind::Valu {
            all.push(Modifiers {
                op_sel_hi: base.op_sel_hi ^ lowest(allowed.op_sel_hi),
                neg_hi: allowed.neg_hi & 2,
                ..base
            });
        }
        let switches = allowed.switches.difference(Switches::ZERO_OFFSET).iter();
        // gfx12's atomics cascade only at the device's scope.
        let scope = |switch| {
            if switch == Switches::DLC && self.has(Features::TEMPORAL_HINTS) { Switches::SCOPE_DEV } else { switch }
        };
        all.extend(switches.map(|switch| Modifiers { switches: base.switches | switch | scope(switch), ..base }));
        all.extend(self.setting_variants(plain));
        let changed = all.into_iter().filter(|&modifiers| modifiers != base);
        let variants = changed.map(|modifiers| {
            let mut variant = Instruction { modifiers, ..*plain };
            self.fill(&mut variant);
            variant
        });
        variants.collect()
    }

    /// The instruction as each half, beside a move whose registers are in other banks.
    fn dual_samples(self, opcode: Opcode) -> Vec<Instruction> {
        if opcode.dual_number().is_none() {
            return Vec::new();
        }
        let half = self.plain_sample(opcode, Encoding::E32, Switches::empty());
        let mov =
            Instruction::new(Opcode::v_mov_b32, Encoding::E32, &[Operand::vector(1, 1)], &[Operand::vector(3, 1)]);
        let pair = |first: Instruction, second: Instruction| {
            let [a, b, c, _] = second.src;
            let encoding = Encoding::Dual(Dual { opcode: second.opcode, dst: second.dst[0], src: [a, b, c] });
            Instruction { encoding, literal: half.literal, ..first }
        };
        vec![pair(half, mov), pair(mov, half)]
    }
}

/// No inline constant in any type.
const LITERAL: u32 = 0x1234;

fn encodings(isa: Isa, opcode: Opcode) -> Vec<Encoding> {
    // LLVM's text for its long form is that of the short one.
    if opcode == Opcode::v_nop {
        return vec![Encoding::E32];
    }
    let control = if isa.has(Features::GCN) { DppControl::RowShr(5) } else { DppControl::RowShare(5) };
    let row = opcode.row();
    let has_dst_select = row.placements[0].selects_result();
    let sdwa = Sdwa {
        dst: if has_dst_select { Select::Word1 } else { Select::Dword },
        unused: if has_dst_select { Unused::Preserve } else { Unused::Pad },
        src: [Select::Byte1, if row.src[1] == Type::None { Select::Dword } else { Select::Word1 }],
    };
    let dpp16 = Dpp { row_mask: 0xa, bank_mask: 0x3, bound_ctrl: true, ..Dpp::new(control) };
    let dpp8 = Dpp::new(DppControl::Dpp8([7, 6, 5, 4, 3, 2, 1, 0]));
    let plain = [Encoding::Fixed, Encoding::E32, Encoding::E64, Encoding::Sdwa(sdwa), Encoding::Scaled([7, 9])];
    plain
        .into_iter()
        .chain([dpp16, dpp8].into_iter().flat_map(|dpp| [Encoding::E32Dpp(dpp), Encoding::E64Dpp(dpp)]))
        .collect()
}
