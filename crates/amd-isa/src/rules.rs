//! Which encodings, operands and modifiers an instruction can have. Rules that the encoding does not impose, such as
//! the limit on scalar sources and the alignment of vector tuples, are left to the crate's users.

use crate::layout::{ADDRESS, BASE, DATA, DST, HALVES, SRC0, SRC1, SRC2, SRC3};
use crate::{
    Access, Atomic, Dpp, DppControl, Element, EncodeError, Encoding, Features, File, Format, Generation, Implicit,
    Instruction, Isa, Kind, Matrix, Modifiers, Omod, Opcode, Operand, Options, Placement, Register, Row, Select, Shape,
    Switches, Type, Unused, WaveSize, policy,
};

/// The DS instructions that cannot have `gds`.
const NEVER_GLOBAL: [Opcode; 4] =
    [Opcode::ds_nop, Opcode::ds_permute_b32, Opcode::ds_bpermute_b32, Opcode::ds_bvh_stack_rtn_b32];

impl Isa {
    /// The type of the operand at `place` among [`Instruction::operands`]: the row's, adapted to the processor and to
    /// the instruction's switches and scalar base. `Type::None` where there is no operand.
    pub fn operand_type(self, instruction: &Instruction, place: usize) -> Type {
        self.operand_types(instruction)[place]
    }

    #[inline]
    pub(crate) fn operand_types(self, instruction: &Instruction) -> [Type; 6] {
        let row @ Row { dst, src, .. } = instruction.row();
        let adapted = |place, ty| self.adapted_type(instruction, row, place, ty);
        [adapted(DST, dst[0]), dst[1], adapted(ADDRESS, src[0]), adapted(SRC1, src[1]), src[2], src[3]]
    }

    #[inline(always)]
    fn adapted_type(self, instruction: &Instruction, row: &Row, place: usize, ty: Type) -> Type {
        match (row.format(), place) {
            _ if ty == Type::None => ty,
            (Format::Vopc, DST) if self.writes_only_exec(row) => Type::None,
            (Format::Global, ADDRESS) if !instruction.src[Instruction::BASE].is_none() => Type::U32,
            (Format::Scratch, ADDRESS)
                if self.has(Features::EARLY_GFX9) && !instruction.src[Instruction::BASE].is_none() =>
            {
                Type::None
            }
            (Format::Vop3p, SRC0 | SRC1) if row.chooses_elements() => {
                match if place == SRC0 { instruction.modifiers.cbsz } else { instruction.modifiers.blgp } {
                    0 | 1 => ty,
                    2 | 3 => Type::B192,
                    4 => Type::B128,
                    _ => Type::None,
                }
            }
            (Format::Mubuf, ADDRESS) => match (instruction.has(Switches::IDXEN), instruction.has(Switches::OFFEN)) {
                (true, true) => Type::U64,
                (false, false) => Type::None,
                _ => Type::U32,
            },
            (Format::Ds, _) => ty,
            (_, DST) if matches!(row.kind, Kind::Atomic(..)) && !instruction.has(Switches::GLC) => Type::None,
            (_, DST) if instruction.has(Switches::LDS) => Type::None,
            _ => ty,
        }
    }

    /// The number of registers of the operand at `place`.
    pub fn operand_dwords(self, instruction: &Instruction, place: usize) -> u8 {
        self.dwords_as(instruction, place, self.operand_type(instruction, place))
    }

    #[inline]
    fn dwords_as(self, instruction: &Instruction, place: usize, ty: Type) -> u8 {
        let dwords = match ty {
            Type::Texels => instruction.texel_dwords(),
            Type::Coordinates => self.first_part_dwords(instruction),
            _ => ty.dwords(self.wave),
        };
        dwords + u8::from(place == DST && instruction.has(Switches::TFE))
    }

    pub(crate) fn writes_only_exec(self, row: &Row) -> bool {
        row.format() == Format::Vopc
            && row.implicit.contains(Implicit::WRITES_EXEC)
            && self.generation() > Generation::Gfx9
    }

    /// Whether a vector register in the operand at `place` is written with `.l` or `.h`.
    pub fn names_half(self, opcode: Opcode, place: usize) -> bool {
        let row = opcode.row();
        let ty = if place < SRC0 { row.dst[place] } else { row.src[place - SRC0] };
        self.has(Features::TRUE16) && ty.is_16_bit() && row.format().is_vector_alu() && row.format() != Format::Vop3p
    }

    /// Whether the processor has the instruction in this encoding.
    pub fn has_encoding(self, opcode: Opcode, encoding: Encoding) -> bool {
        let Some(placement @ Placement { format, options, .. }) = opcode.row().placement(self.processor) else {
            return false;
        };
        let has_e64 = format.is_vector_alu() && (!options.contains(Options::E32_ONLY) || opcode == Opcode::v_nop);
        let has_dpp = |dpp| options.contains(Options::DPP) && self.has_dpp(opcode.row(), dpp);
        match encoding {
            Encoding::Fixed => !format.is_vector_alu(),
            Encoding::E32 => format.is_e32() && !options.contains(Options::DUAL_ONLY),
            Encoding::E64 => has_e64,
            Encoding::Scattered(_) => *format == Format::Mimg && self.generation() > Generation::Gfx9,
            Encoding::E32Dpp(dpp) => format.is_e32() && has_dpp(dpp),
            Encoding::E64Dpp(dpp) => has_e64 && self.has(Features::E64_DPP) && has_dpp(dpp),
            Encoding::Sdwa(sdwa) => {
                let selects_result = sdwa.dst != Select::Dword || sdwa.unused != Unused::Pad;
                let can_select_result = placement.selects_result();
                options.contains(Options::SDWA) && self.has(Features::SDWA) && (can_select_result || !selects_result)
            }
            Encoding::Scaled(_) => opcode.row().chooses_elements(),
            Encoding::Dual(second) => {
                self.has(Features::VOPD)
                    && self.wave == WaveSize::Wave32
                    && opcode.dual_number().is_some_and(|number| number < 16)
                    && second.opcode.dual_number().is_some()
            }
        }
    }

    fn has_dpp(self, row: &Row, dpp: Dpp) -> bool {
        use DppControl::*;
        let is_gfx9 = self.generation() == Generation::Gfx9;
        let is_wide = row.src[0].is_64_bit() || matches!(row.dst[0], Type::F64 | Type::U64);
        let has_control = match dpp.control {
            RowShare(_) => !self.has(Features::GCN),
            _ if is_wide => false,
            WaveShl | WaveRol | WaveShr | WaveRor | RowBcast15 | RowBcast31 => is_gfx9,
            RowXmask(_) => !is_gfx9,
            Dpp8(_) => self.has(Features::DPP8) && Dpp { fetch_inactive: false, ..dpp } == Dpp::new(dpp.control),
            _ => true,
        };
        has_control && !(is_gfx9 && dpp.fetch_inactive)
    }

    /// Every modifier that the instruction can have in this encoding, with all of its bits set. The encoder also
    /// refuses those that the generation has no field for.
    pub fn allowed_modifiers(self, opcode: Opcode, encoding: Encoding) -> Modifiers {
        let row = opcode.row();
        let Some(placement) = row.placement(self.processor) else { return Modifiers::default() };
        match encoding {
            Encoding::Fixed | Encoding::Scattered(_) => self.memory_modifiers(opcode, placement),
            Encoding::Scaled(_) => {
                Modifiers { op_sel: 3, op_sel_hi: 3, ..packed_modifiers(row, placement.options, self) }
            }
            _ if placement.format == Format::Vop3p => packed_modifiers(row, placement.options, self),
            _ => self.vector_modifiers(opcode, placement.options, encoding),
        }
    }

    fn memory_modifiers(self, opcode: Opcode, placement: &Placement) -> Modifiers {
        let row = opcode.row();
        let cache = Switches::GLC | Switches::SLC | Switches::DLC | Switches::SC1 | Switches::SCOPE_SYS;
        let mut switches = match (placement.format, row.kind) {
            (Format::Exp | Format::Ldsdir | Format::Mimg, _) => return self.graphics_modifiers(row, placement, cache),
            (Format::Smem, Kind::Cache | Kind::Other) => Switches::ZERO_OFFSET,
            (Format::Smem, _) => cache | Switches::ZERO_OFFSET,
            (Format::Ds, _) if NEVER_GLOBAL.contains(&opcode) => Switches::empty(),
            (Format::Ds, _) if placement.options.contains(Options::GDS_ONLY) => Switches::GDS,
            (Format::Ds, _) if self.has(Features::GDS) => Switches::GDS,
            (Format::Mubuf, Kind::Cache) if self.has(Features::SCOPE_BITS) => Switches::GLC | Switches::SC1,
            (Format::Mubuf, Kind::Cache) => Switches::empty(),
            (Format::Mubuf, Kind::Load(_)) if !opcode.is_graphics() => {
                cache | Switches::OFFEN | Switches::IDXEN | Switches::TFE
            }
            (Format::Mubuf, Kind::Atomic(..)) if self.has(Features::GFX10) => {
                Switches::GLC | Switches::SLC | Switches::OFFEN | Switches::IDXEN
            }
            (Format::Mubuf, _) => cache | Switches::OFFEN | Switches::IDXEN,
            (Format::Flat | Format::Scratch | Format::Global, _) => cache,
            _ => Switches::empty(),
        };
        if opcode.is_graphics() && !self.has(Features::SCOPE_BITS) {
            switches.remove(Switches::SC1);
        }
        switches.set(Switches::LDS, placement.options.contains(Options::LDS));
        if matches!(row.kind, Kind::Atomic(_, ty) if ty.is_float()) && self.has(Features::EARLY_GFX9) {
            switches.remove(Switches::SC1);
        }
        if placement.options.contains(Options::NO_RETURN) {
            switches.remove(Switches::GLC);
        }
        let has_offset = match placement.format {
            Format::Ds => opcode != Opcode::ds_nop,
            format => !format.is_scalar_alu() && row.source_mask() != 0,
        };
        Modifiers { switches, offset: -i32::from(has_offset), ..Modifiers::default() }
    }

    fn vector_modifiers(self, opcode: Opcode, options: Options, encoding: Encoding) -> Modifiers {
        let row = opcode.row();
        let values = row.sources_where(|ty| !matches!(ty, Type::None | Type::Mask));
        let floats = match options {
            _ if options.contains(Options::NEG_BITS) => values,
            _ if options.contains(Options::NEG) => row.sources_where(Type::is_float),
            _ => 0,
        };
        let is_sdwa = matches!(encoding, Encoding::Sdwa(_));
        let mut allowed = Modifiers { offset: if row.has_truth_table() { 0xff } else { 0 }, ..Modifiers::default() };
        if !matches!(encoding, Encoding::E32 | Encoding::Dual(_)) {
            (allowed.neg, allowed.abs) = (floats, floats);
            allowed.sext = if is_sdwa && !options.contains(Options::SOURCE_SDWA) { values & !floats } else { 0 };
        }
        if is_sdwa || encoding.is_e64() {
            allowed.switches.set(Switches::CLAMP, is_sdwa || options.contains(Options::CLAMP));
            if options.contains(Options::OMOD) && (!is_sdwa || row.dst[0].is_float()) {
                allowed.omod = Omod::Div2;
            }
        }
        allowed.switches.set(Switches::HIGH, row.src[0] == Type::Attribute && row.format() == Format::Vop3);
        let halves = HALVES.iter().filter(|half| self.names_half(opcode, half.0)).fold(0, |mask, half| mask | half.1);
        let halves = if self.has(Features::UNNAMED_HALVES) { 0 } else { halves };
        allowed.op_sel = match encoding {
            _ if !encoding.is_e64() => halves,
            _ if row.swaps_lanes() => op_sel_bits(opcode),
            _ if options.contains(Options::BYTE_SEL) => row.byte_selections()[3],
            _ if !options.contains(Options::OP_SEL) => 0,
            _ if opcode == Opcode::v_fmac_f16 => op_sel_bits(opcode),
            _ if halves != 0 && (row.kind == Kind::Dot || row.format() != Format::Vop3 || row.src[2] == Type::Mask) => {
                halves
            }
            _ => op_sel_bits(opcode),
        };
        allowed
    }

    /// Whether `neg` is encoded in the place of `blgp`.
    pub fn negates_by_blgp(self, row: &Row) -> bool {
        matches!(row.kind, Kind::Mfma(matrix) if matrix.a == Element::F64) && self.has(Features::CDNA3)
    }

    /// Checks all that does not depend on the layout of the fields.
    pub(crate) fn check(
        self,
        instruction: &Instruction,
        placement: &Placement,
        types: &[Type; 6],
    ) -> Result<(), EncodeError> {
        let have = instruction.modifiers;
        let allowed =
            if have.are_none() { have } else { self.allowed_modifiers(instruction.opcode, instruction.encoding) };
        let masks =
            |m: Modifiers| u64::from_le_bytes([m.neg, m.abs, m.sext, m.op_sel, m.op_sel_hi, m.neg_hi, m.blgp, 0]);
        let is_always_returning = matches!(instruction.row().kind, Kind::Atomic(Atomic::ClampedSub, _))
            && self.generation() < Generation::Gfx12;
        if masks(have) & !masks(allowed) != 0
            || !allowed.switches.contains(have.switches)
            || have.omod != Omod::None && allowed.omod == Omod::None
            || have.offset & !allowed.offset != 0
            || placement.options.contains(Options::GDS_ONLY) && !instruction.has(Switches::GDS)
            || is_always_returning && !instruction.has(Switches::GLC)
        {
            return Err(EncodeError::Modifier);
        }
        let operands = instruction.operands();
        let misfit = (0..operands.len()).find(|&place| !self.fits(instruction, place, operands[place], types[place]));
        misfit.map_or(Ok(()), |place| Err(EncodeError::Operand(place)))
    }

    #[inline]
    fn fits(self, instruction: &Instruction, place: usize, operand: Operand, ty: Type) -> bool {
        let row = instruction.row();
        match (operand, ty) {
            (_, Type::None) => operand.is_none(),
            (_, Type::K16 | Type::K32) => operand == Operand::Literal,
            _ if ty.is_immediate() => matches!(operand, Operand::Immediate(_)),
            (Operand::None, _) if row.format() == Format::Exp => true,
            // LLVM writes a sample whose result is not wanted so.
            (Operand::None, Type::Texels) => place == DST && row.src[Instruction::SAMPLER] != Type::None,
            (Operand::None, _) if place == ADDRESS && self.has(Features::EARLY_GFX9) => false,
            (Operand::None, _) => matches!(
                (row.format(), place),
                (Format::Scratch, ADDRESS | BASE) | (Format::Global, BASE) | (Format::Smem, SRC3)
            ),
            (Operand::Immediate(_), _) => false,
            (Operand::Register(register), _) if register.dwords != self.dwords_as(instruction, place, ty) => false,
            (Operand::Register(register), _) if register.file != File::Scalar => {
                let takes_agprs = !row.format().is_vector_alu() && self.has(Features::SHARED_AGPRS)
                    || matches!(row.kind, Kind::Mfma(_) | Kind::Smfmac(_));
                register.range().end <= 256
                    && match register.file {
                        File::Accumulator => self.has(Features::AGPRS) && (ty == Type::Agpr || takes_agprs),
                        _ => !matches!(ty, Type::Agpr | Type::Sgpr | Type::Mask) && !row.is_pseudo_scalar(),
                    }
            }
            _ => self.fits_scalar(instruction, place, operand, ty),
        }
    }

    /// For any operand that is the same in all lanes.
    fn fits_scalar(self, instruction: &Instruction, place: usize, operand: Operand, ty: Type) -> bool {
        let row = instruction.row();
        if row.kind.matrix().is_some() {
            return place == SRC2 && ty != Type::Vgpr && matches!(operand, Operand::Inline(_));
        }
        let takes_scalar = self.has(Features::DPP_SCALAR_SOURCE) && row.format() != Format::Vop3p;
        let is_dpp_source = place == SRC1 && instruction.encoding.dpp().is_some() && !takes_scalar;
        let is_wide = ty.dwords(self.wave) > row.widest_scalar_source() && row.format().is_vector_alu();
        let is_swapped = row.implicit.contains(Implicit::WRITES_SRC);
        if matches!(ty, Type::Vgpr | Type::Agpr)
            || row.format() == Format::Vinterp
            || is_dpp_source
            || is_wide
            || is_swapped
        {
            return false;
        }
        let is_indexed =
            matches!(instruction.opcode, Opcode::s_movrels_b32 | Opcode::s_movrels_b64 | Opcode::s_movrelsd_2_b32);
        match operand {
            Operand::Register(Register { first: Register::EXEC, .. }) if row.format() == Format::Global => false,
            Operand::Register(_) if row.dst[0] == Type::Agpr && !self.has(Features::SHARED_AGPRS) => false,
            Operand::Register(register) => is_scalar_tuple(register),
            Operand::Null => self.generation() > Generation::Gfx9 && ty.dwords(self.wave) <= 2,
            _ if place < SRC0 || ty == Type::Mask || is_indexed => false,
            Operand::Literal => match instruction.encoding {
                Encoding::Fixed => row.format().is_scalar_alu(),
                Encoding::E32 | Encoding::Dual(_) => true,
                Encoding::E64 => self.has(Features::E64_LITERAL) && !instruction.opcode.is_graphics(),
                _ => false,
            },
            _ => !(row.format() == Format::Smem && place == DATA),
        }
    }
}

/// Whether the registers are aligned, and all of one sort.
#[inline]
pub(crate) fn is_scalar_tuple(register: Register) -> bool {
    let end = match register.first {
        ..Register::VCC => Register::VCC,
        Register::VCC..Register::TTMP => Register::TTMP,
        Register::TTMP..Register::M0 => Register::M0,
        Register::M0 => Register::M0 + 1,
        Register::EXEC..=127 => 128,
        _ => return false,
    };
    register.first.is_multiple_of(register.dwords.min(4).next_power_of_two()) && register.range().end <= end.into()
}

/// The bits that VOP3's `op_sel` has in assembly.
pub(crate) fn op_sel_bits(opcode: Opcode) -> u8 {
    match opcode {
        Opcode::v_permlane16_b32
        | Opcode::v_permlanex16_b32
        | Opcode::v_permlane16_var_b32
        | Opcode::v_permlanex16_var_b32 => 0b0011,
        Opcode::v_fmac_f16 | Opcode::v_cvt_sr_fp8_f32 | Opcode::v_cvt_sr_bf8_f32 => 0b1111,
        Opcode::v_cvt_scalef32_pk_fp4_f16 | Opcode::v_cvt_scalef32_pk_fp4_bf16 => 0b1111,
        _ if opcode.row().swaps_lanes() => 0b0011,
        _ => opcode.row().source_mask() | Modifiers::DST_HIGH,
    }
}

fn packed_modifiers(row: &Row, options: Options, isa: Isa) -> Modifiers {
    let sources_if = |option| if options.intersects(option) { row.source_mask() } else { 0 };
    let (neg, op_sel) = (sources_if(Options::NEG), sources_if(Options::PACKED | Options::MIX));
    let mut allowed = Modifiers { neg, op_sel, op_sel_hi: op_sel, ..Modifiers::default() };
    *(if options.contains(Options::MIX) { &mut allowed.abs } else { &mut allowed.neg_hi }) = neg;
    allowed.switches.set(Switches::CLAMP, options.contains(Options::CLAMP));
    match row.kind {
        Kind::Mfma(_) if isa.negates_by_blgp(row) => Modifiers { neg: 7, cbsz: 7, abid: 15, ..allowed },
        Kind::Mfma(_) if row.chooses_elements() => Modifiers { blgp: 7, cbsz: 7, ..allowed },
        Kind::Mfma(_) => Modifiers { blgp: 7, cbsz: 7, abid: 15, ..allowed },
        Kind::Smfmac(_) => Modifiers { cbsz: 7, abid: 15, ..allowed },
        Kind::Wmma(matrix) if row.has_index_key() => {
            // `op_sel` picks the part of the register that holds a lane's indices.
            let keys = match (matrix.a, matrix.k) {
                (Element::Iu4, 32) => 2,
                (_, k) => 64 / k * isa.wave.mask_dwords(),
            };
            let (op_sel, neg) = (keys - 1, neg & 0b011);
            Modifiers { op_sel, neg, neg_hi: if matrix.result == Element::I32 { 0 } else { neg }, ..allowed }
        }
        // Only the addend of a product of 8-bit floats has modifiers.
        Kind::Wmma(Matrix { a: Element::Fp8 | Element::Bf8, .. }) => Modifiers { neg: 0b100, neg_hi: 0b100, ..allowed },
        Kind::Dot if row.src[0] == Type::U32 && row.src[2] == Type::F32 => {
            Modifiers { neg: 0b100, neg_hi: 0b100, ..allowed }
        }
        _ => allowed,
    }
}

impl Placement {
    /// Whether SDWA has `dst_sel` and `dst_unused`.
    pub(crate) fn selects_result(&self) -> bool {
        self.format != Format::Vopc && !self.options.contains(Options::SOURCE_SDWA)
    }
}

impl Row {
    /// Whether a DS instruction has `offset0` and `offset1`.
    pub fn has_two_offsets(&self) -> bool {
        matches!(
            self.kind,
            Kind::Load(Access { shape: Shape::Pair | Shape::Pair64, .. })
                | Kind::Store(Access { shape: Shape::Pair | Shape::Pair64, .. })
                | Kind::Atomic(Atomic::SwapPair | Atomic::SwapPair64, _)
        )
    }

    /// The most dwords of a vector instruction's source that can be the same in all lanes.
    pub fn widest_scalar_source(&self) -> u8 {
        if let Kind::Scale(_) = self.kind { 1 } else { 2 }
    }

    /// Whether `op_sel` is written as `fi` and `bound_ctrl`.
    pub(crate) fn swaps_lanes(&self) -> bool {
        self.implicit.contains(Implicit::WRITES_SRC) && !self.placements[0].options.contains(Options::E32_ONLY)
    }

    /// Whether the vector unit computes one value, from a scalar into a scalar.
    pub fn is_pseudo_scalar(&self) -> bool {
        self.kind == Kind::Transcendental && self.dst[0] == Type::Sgpr
    }

    /// Whether it is a sparse WMMA, whose `op_sel` is written `index_key`.
    pub fn has_index_key(&self) -> bool {
        matches!(self.kind, Kind::Wmma(_)) && self.src[2] == Type::Vgpr
    }

    /// The `op_sel` for each `byte_sel`: of the source of a conversion to f32, or else of the destination.
    pub fn byte_selections(&self) -> [u8; 4] {
        if self.dst[0] == Type::F32 { [0, 2, 1, 3] } else { [0, 4, 8, 12] }
    }

    /// A scalar prefetch is written with its base, its offset, its offset register and its length.
    pub(crate) fn is_prefetch(&self) -> bool {
        self.kind == Kind::Cache && self.src[Instruction::DATA] == Type::Count
    }

    pub(crate) fn hint_names(&self) -> &'static [(u8, &'static str)] {
        policy::hint_names(self.kind, self.src[Instruction::DATA] != Type::None)
    }
}
