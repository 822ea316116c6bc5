//! Finds the instructions that do an intrinsic's work, in a form that the choice of registers does not change.
//!
//! They are those with the row's opcode, and the accesses to memory other than the stack. An operand is known by where
//! its value was when the function began, as far as copies alone have moved it.

use std::collections::HashMap;

use warpwave_amd_isa::{
    Encoding, File, Generation, Implicit, Instruction, Isa, Modifiers, Opcode, Operand, Register, Sdwa, Select,
};

const STACK_POINTER: Operand = Operand::Register(Register { file: File::Scalar, first: 32, dwords: 1 });
const COPIES: [Opcode; 7] = [
    Opcode::s_mov_b32,
    Opcode::s_mov_b64,
    Opcode::v_mov_b32,
    Opcode::v_mov_b64,
    Opcode::v_readfirstlane_b32,
    Opcode::v_accvgpr_read_b32,
    Opcode::v_accvgpr_write_b32,
];

/// Parts of the names of instructions that add to their destination, and of those that have a third source for that.
const ACCUMULATING: [(&str, &str); 7] = [
    ("dot2acc", "dot2"),
    ("dot2c", "dot2"),
    ("dot4c", "dot4"),
    ("dot8c", "dot8"),
    ("v_fmac", "v_fma"),
    ("v_mac", "v_mad"),
    ("mad_legacy_f16", "mad_f16"),
];

/// A name that the forms of one operation share.
fn operation(opcode: Opcode) -> String {
    ACCUMULATING.iter().fold(format!("{opcode:?}"), |name, (form, shared)| name.replace(form, shared))
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Entry(File, usize),
    Constant(u64),
    Computed,
}

struct Step<'a> {
    text: &'a str,
    inst: Instruction,
    /// Of each dword of each source, and then of what the destination held if that is read.
    sources: Vec<Vec<Origin>>,
}

pub fn difference(isa: Isa, opcode: Option<Opcode>, ours: &str, theirs: &str) -> Option<String> {
    let (ours, theirs) = (steps(isa, opcode, ours), steps(isa, opcode, theirs));
    let covers = |all: &[Step], some: &[Step]| some.iter().all(|step| all.iter().any(|other| step.agrees(other)));
    let text = |steps: &[Step]| steps.iter().map(|step| step.text).collect::<Vec<_>>().join("; ");
    let agree = covers(&ours, &theirs) && covers(&theirs, &ours);
    (!agree).then(|| format!("\n  ours: {}\n  llc:  {}", text(&ours), text(&theirs)))
}

fn steps(isa: Isa, opcode: Option<Opcode>, assembly: &str) -> Vec<Step<'_>> {
    let (mut steps, mut origins) = (Vec::new(), Origins::default());
    let lines = assembly.lines().map(|line| line.split(';').next().unwrap_or_default().trim());
    for text in lines.filter(|line| !line.starts_with('.')).take_while(|line| !line.starts_with("s_setpc")) {
        let Some(&(_, inst)) = isa.assemble(text).unwrap_or_default().instructions.first() else { continue };
        let format = inst.row().format();
        let is_access = !format.is_scalar_alu() && !format.is_vector_alu() && !inst.src.contains(&STACK_POINTER);
        let is_copy = COPIES.contains(&inst.opcode) && inst.encoding.dpp().is_none();
        if is_access
            || Some(operation(inst.opcode)) == opcode.map(operation) && !(is_copy && inst.opcode == Opcode::v_mov_b32)
        {
            let mut sources: Vec<_> = (0..inst.src.len()).map(|index| origins.of_source(&inst, index)).collect();
            if inst.row().implicit.contains(Implicit::READS_DST) && !is_access {
                sources.truncate(inst.src.iter().take_while(|&&source| source != Operand::None).count());
                sources.push(origins.of(inst.dst[0]));
            }
            // gfx9 does not encode the size of an image's address, so a disassembly cannot show it.
            if inst.row().image().is_some() && isa.generation() == Generation::Gfx9 {
                sources[Instruction::ADDRESS].truncate(1);
            }
            if let Encoding::Scaled(scales) = inst.encoding {
                sources.extend(scales.map(|number| origins.of(Operand::vector(number, 1))));
            }
            steps.push(Step { text, inst, sources });
        }
        origins.execute(&inst);
    }
    steps
}

impl Step<'_> {
    fn agrees(&self, other: &Step) -> bool {
        let form = |inst: &Instruction| {
            let mut selects = if let Encoding::Sdwa(sdwa) = inst.encoding { sdwa } else { Sdwa::default() };
            // A conversion from 8 bits reads the first byte anyway.
            if selects.src[0] == Select::Byte0 && operation(inst.opcode).ends_with('8') {
                selects.src[0] = Select::Dword;
            }
            let plain = Instruction::new(inst.opcode, inst.encoding, &[], &[]).modifiers;
            let modifiers = Modifiers { op_sel_hi: inst.modifiers.op_sel_hi ^ plain.op_sel_hi, ..inst.modifiers };
            (operation(inst.opcode), modifiers, inst.encoding.dpp(), selects)
        };
        let may_equal = |(&a, &b): (&Origin, &Origin)| a == b || a == Origin::Computed || b == Origin::Computed;
        // The encoding of gfx9 does not say how long an image's address is, so we print its least length.
        let is_image = self.inst.row().image().is_some();
        let mut sources = self.sources.iter().zip(&other.sources);
        form(&self.inst) == form(&other.inst)
            && sources.all(|(a, b)| (a.len() == b.len() || is_image) && a.iter().zip(b).all(may_equal))
    }
}

/// Has an entry for each register that has been written.
#[derive(Default)]
struct Origins(HashMap<(File, usize), Origin>);

impl Origins {
    fn of(&self, operand: Operand) -> Vec<Origin> {
        let Some(register) = operand.register() else { return Vec::new() };
        let origin = |number| *self.0.get(&(register.file, number)).unwrap_or(&Origin::Entry(register.file, number));
        register.range().map(origin).collect()
    }

    fn of_source(&self, inst: &Instruction, index: usize) -> Vec<Origin> {
        inst.constant(index).map_or_else(|| self.of(inst.src[index]), |bits| vec![Origin::Constant(bits)])
    }

    fn execute(&mut self, inst: &Instruction) {
        let mut written = Vec::new();
        for half in [Some(*inst), inst.second_half()].into_iter().flatten() {
            let is_copy = COPIES.contains(&half.opcode) && half.encoding.dpp().is_none();
            let copied = if is_copy { self.of_source(&half, 0) } else { Vec::new() };
            for register in half.dst.iter().filter_map(|operand| operand.register()) {
                let origins = copied.iter().copied().chain(std::iter::repeat(Origin::Computed));
                written.extend(register.range().map(|number| (register.file, number)).zip(origins));
            }
        }
        self.0.extend(written);
    }
}
