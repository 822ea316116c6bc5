//! One function from a few sources to a destination and a lane mask.

use std::convert::identity;

use warpwave_amd_isa::{
    Condition, Encoding, Generation, Implicit, Instruction, Isa, Kind, Modifiers, Opcode, Operand, Options, Select,
    Switches, Type, Unused,
};
use warpwave_float::F16;

use super::lanes::{Column, Form, Function, Work, function};
use super::operand::{Denormals, Destination, Field, Origin, Source, is_signed};
use super::shuffle::Shuffle;
use super::{convert, float, integer};
use crate::wave::{Wave, slot};

pub struct Part {
    pub sources: [Option<Source>; 3],
    flags_from: Origin,
    function: Function,
    form: Form,
    pub destination: Option<Destination>,
    flags_to: Operand,
    writes_exec: bool,
    /// The source whose zero gives an infinity that is no overflow.
    pole: Option<usize>,
}

impl Part {
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let (row, neg) = (instruction.row(), instruction.modifiers.neg);
        let destination = destination(isa, instruction);
        let flags_from = match row.src[2] {
            Type::Mask => instruction.src[2],
            _ if row.implicit.contains(Implicit::READS_VCC) => Operand::vcc(isa.wave),
            _ => Operand::None,
        };
        Some(Self {
            sources: [0, 1, 2].map(|index| source(instruction, index)),
            flags_from: Origin::new(flags_from, Type::Mask, instruction.literal),
            function: function_of(instruction.opcode)?,
            form: Form {
                features: isa.processor.features,
                bits: Field::of(row.dst[0], false).bits,
                clamp: instruction.has(Switches::CLAMP),
                condition: match row.kind {
                    Kind::Compare(condition) | Kind::ScalarCompare(condition) => condition,
                    _ => Condition::False,
                },
                truth_table: instruction.modifiers.offset as u8,
                fp8: convert::fp8_formats(isa),
                signed: [neg & 1 != 0, neg & 2 != 0],
            },
            destination,
            flags_to: instruction.dst[usize::from(row.dst[0] != Type::Mask)],
            writes_exec: row.implicit.contains(Implicit::WRITES_EXEC),
            pole: match instruction.opcode {
                Opcode::v_div_fixup_f16 | Opcode::v_div_fixup_legacy_f16 => Some(1),
                _ => (row.kind == Kind::Transcendental).then_some(0),
            },
        })
    }

    /// Returns the lanes that write, and the flags.
    #[inline]
    fn compute(&self, shuffle: Option<&Shuffle>, wave: &Wave, work: &mut Work, results: &mut Column) -> (u64, u64) {
        for (source, column) in self.sources.iter().zip(&mut work.sources) {
            if let Some(source) = source {
                source.read(wave, work.lanes.clone(), column);
            }
        }
        let writing = match (shuffle, &self.sources[0]) {
            (Some(shuffle), Some(source)) => shuffle.apply(&mut work.sources[0], wave.exec(), source.extract(0)),
            _ => wave.exec(),
        };
        (work.flags, work.form) = (self.flags_from.uniform(wave), self.form);
        let flags = (self.function)(work, results);
        if let Some(destination) = &self.destination {
            if work.mode.fp16_overflow() && destination.ty == Type::F16 {
                self.limit_overflow(work, results);
            }
            destination.finish(work, results);
        }
        (writing, flags)
    }

    /// For a float instruction of the scalar unit, which computes what one lane would. Gives the result and the flag.
    pub fn compute_once(&self, wave: &Wave) -> (u64, bool) {
        let mut work = Work { sources: [[0; 64]; 3], flags: 0, lanes: 0..1, form: self.form, mode: wave.mode };
        let mut results = [0; 64];
        let (_, flags) = self.compute(None, wave, &mut work, &mut results);
        (results[0], flags != 0)
    }

    /// Makes the infinities that come from rounding the largest finite f16, and leaves the exact ones.
    #[cold]
    fn limit_overflow(&self, work: &Work, results: &mut Column) {
        for lane in work.lanes.clone() {
            let mut sources = self.sources.iter().flatten().zip(&work.sources);
            let exact = sources.any(|(source, column)| source.is_infinite(column[lane]))
                || self.pole.is_some_and(|source| F16.is_zero(work.sources[source][lane]));
            results[lane] -= u64::from(F16.is_infinite(results[lane]) && !exact);
        }
    }
}

pub fn run(parts: &[Part], shuffle: Option<&Shuffle>, wave: &mut Wave) {
    let read = if shuffle.is_some() { wave.all_lanes() } else { wave.exec() };
    let lanes = read.trailing_zeros() as usize % 64..64 - read.leading_zeros() as usize;
    let mut work = Work { sources: [[0; 64]; 3], flags: 0, lanes, form: parts[0].form, mode: wave.mode };
    run_all(parts, shuffle, wave, &mut work);
}

/// The last part's results wait on the stack while the others run, so all read before any writes.
fn run_all(parts: &[Part], shuffle: Option<&Shuffle>, wave: &mut Wave, work: &mut Work) {
    let [others @ .., part] = parts else { return };
    let mut results = [0; 64];
    let (writing, flags) = part.compute(shuffle, wave, work, &mut results);
    let flags = flags & writing;
    if !others.is_empty() {
        run_all(others, shuffle, wave, work);
    }
    if let Some(destination) = &part.destination {
        destination.write(wave, &results, writing);
    }
    wave.write_scalar(part.flags_to, flags);
    if part.writes_exec {
        wave.set_exec(flags);
    }
}

fn function_of(opcode: Opcode) -> Option<Function> {
    let ty = if is_mix(opcode) { Type::F32 } else { opcode.row().src[0] };
    match opcode.row().kind {
        Kind::Compare(_) if is_signed(ty) => {
            Some(function!(i64, lane = identity, |a, b| lane.form.condition.holds(Some(a.cmp(&b)))))
        }
        Kind::Compare(_) if !ty.is_float() => {
            Some(function!(u64, lane = identity, |a, b| lane.form.condition.holds(Some(a.cmp(&b)))))
        }
        _ => integer::function(opcode).or_else(|| convert::function(opcode)).or_else(|| float::function(opcode, ty)),
    }
}

fn is_mix(opcode: Opcode) -> bool {
    opcode.row().placements[0].options.contains(Options::MIX)
}

/// For sources and results alike.
fn denormals(opcode: Opcode) -> Denormals {
    match opcode {
        Opcode::v_rcp_f32 | Opcode::v_rcp_iflag_f32 | Opcode::v_rsq_f32 | Opcode::v_sqrt_f32 => Denormals::Flush,
        _ if opcode.row().is_pseudo_scalar() && opcode.row().src[0] == Type::F32 => Denormals::Flush,
        Opcode::v_exp_f32 | Opcode::v_log_f32 => Denormals::Flush,
        Opcode::v_mad_f16 | Opcode::v_mad_legacy_f16 | Opcode::v_mac_f16 => Denormals::Flush,
        Opcode::v_mad_f32 | Opcode::v_mac_f32 | Opcode::v_mad_legacy_f32 => Denormals::Flush,
        Opcode::v_madmk_f32 | Opcode::v_madak_f32 => Denormals::Flush,
        Opcode::v_madmk_f16 | Opcode::v_madak_f16 => Denormals::Flush,
        _ => Denormals::ByMode,
    }
}

fn source(instruction: &Instruction, index: usize) -> Option<Source> {
    let Instruction { opcode, ref modifiers, .. } = *instruction;
    let row = opcode.row();
    let has = |mask: u8| mask >> index & 1 != 0;
    let (operand, ty, high) = match row.src[index] {
        Type::None if index == 2 && row.implicit.contains(Implicit::READS_DST) => {
            (instruction.dst[0], row.dst[0], modifiers.op_sel & Modifiers::DST_HIGH != 0)
        }
        Type::None | Type::Mask => return None,
        _ if opcode == Opcode::s_cvt_hi_f32_f16 => (instruction.src[index], Type::F16, true),
        _ if is_mix(opcode) && !has(modifiers.op_sel_hi) => (instruction.src[index], Type::F32, false),
        ty => (instruction.src[index], ty, has(modifiers.op_sel)),
    };
    let field = match instruction.encoding {
        Encoding::Sdwa(sdwa) if index < 2 => Field::selected(sdwa.src[index], ty),
        _ if modifiers.op_sel != 0 && matches!(opcode, Opcode::v_cvt_f32_fp8 | Opcode::v_cvt_f32_bf8) => {
            let byte = row.byte_selections().iter().position(|&bits| bits == modifiers.op_sel)?;
            Field::selected(Select::NAMES[byte].0, ty)
        }
        _ if high && matches!(opcode, Opcode::v_cvt_pk_f32_fp8 | Opcode::v_cvt_pk_f32_bf8) => {
            Field::selected(Select::Word1, ty)
        }
        _ => Field::of(ty, high),
    };
    let sign = |mask: u8, bits: u32| u64::from(has(mask)) << (bits - 1);
    let (cleared, inverted) = match (ty, Field::of(ty, false).bits) {
        (Type::PkF16 | Type::PkBF16, _) => {
            let both = |mask| sign(mask, 16) | sign(mask, 32);
            let packed = row.default_op_sel_hi() != 0;
            let high = if packed { modifiers.neg_hi } else { modifiers.neg };
            (both(modifiers.abs), sign(modifiers.neg, 16) | sign(high, 32))
        }
        _ if row.kind == Kind::Dot && !ty.is_float() => (0, 0),
        (_, bits) => (sign(modifiers.abs, bits), sign(modifiers.neg, bits)),
    };
    let origin = Origin::new(operand, ty, instruction.literal);
    let mut source = Source::new(origin, ty, field, has(modifiers.sext)).with_signs(cleared, inverted);
    let keeps = row.kind == Kind::Class || matches!(opcode, Opcode::v_div_fmas_f32 | Opcode::v_div_fmas_f64);
    source.denormals = if keeps { Denormals::Keep } else { denormals(opcode) };
    source.widens = is_mix(opcode) && ty == Type::F16;
    Some(source)
}

fn destination(isa: Isa, instruction: &Instruction) -> Option<Destination> {
    let Instruction { opcode, ref modifiers, .. } = *instruction;
    let ty = if opcode.row().is_pseudo_scalar() { opcode.row().src[0] } else { opcode.row().dst[0] };
    let register = instruction.dst[0].register().filter(|_| ty != Type::Mask)?;
    let high = modifiers.op_sel & Modifiers::DST_HIGH != 0
        || matches!(opcode, Opcode::v_fma_mixhi_f16 | Opcode::v_mad_mixhi_f16);
    // On gfx9, only the instructions that can write the high half keep it when they write the low one.
    let selects_half = |options: Options| options.intersects(Options::OP_SEL | Options::MIX);
    let keeps = high || isa.generation() > Generation::Gfx9 || selects_half(opcode.row().placements[0].options);
    let (field, rest) = match (opcode, instruction.encoding) {
        (Opcode::v_cvt_pk_fp8_f32 | Opcode::v_cvt_pk_bf8_f32, _) => (Field::of(Type::U16, high), Unused::Preserve),
        (_, Encoding::Sdwa(sdwa)) if sdwa.dst != Select::Dword => (Field::selected(sdwa.dst, ty), sdwa.unused),
        _ => (Field::of(ty, high), if keeps { Unused::Preserve } else { Unused::Pad }),
    };
    Some(Destination { slot: slot(register), ty, field, rest, omod: modifiers.omod, denormals: denormals(opcode) })
}
