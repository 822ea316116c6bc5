//! Runs assembly on a bare wave.

mod arithmetic;
mod division;
mod lanes;
mod matrix;

use warpwave_amd_isa::{Encoding, Format, Instruction, Isa, Opcode, Operand, Processor, Type, WaveSize};
use warpwave_sim::Cause;

use super::Operation;
use crate::mode::Mode;
use crate::wave::{Declared, FILE_SIZE, Wave};

/// As kernels start: denormals kept, `dx10_clamp` and `ieee`.
const USUAL: u32 = 0x3f0;

fn wave_of(isa: Isa) -> Wave {
    let mut wave = Wave {
        flat_scratch: [0; 2],
        isa,
        declared: Declared { sgprs: 100, vgprs: 128, agprs: 128 },
        scalar: [0; FILE_SIZE],
        vector: vec![[0; 64]; 2 * FILE_SIZE].try_into().unwrap(),
        scc: false,
        mode: Mode(USUAL),
    };
    wave.set_exec(u64::MAX);
    wave
}

fn cdna() -> Wave {
    wave_of(Isa::named("gfx942").unwrap())
}

fn rdna() -> Wave {
    wave_of(Isa::named("gfx1100").unwrap())
}

fn wide_rdna() -> Wave {
    wave_of(Isa::new(Processor::named("gfx1100").unwrap(), WaveSize::Wave64).unwrap())
}

impl Wave {
    fn try_run(&mut self, text: &str) -> Result<(), Cause> {
        let assembly = self.isa.assemble(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assembly.instructions.iter().try_for_each(|(_, instruction)| {
            Operation::new(self.isa, instruction).expect(text).execute(instruction, self)
        })
    }

    fn run(&mut self, text: &str) -> &mut Self {
        self.try_run(text).unwrap();
        self
    }

    /// Fills `v[first:first+1]`.
    fn fill(&mut self, first: usize, value: impl Fn(usize) -> u64) -> &mut Self {
        self.vector[first] = std::array::from_fn(|lane| value(lane) as u32);
        self.vector[first + 1] = std::array::from_fn(|lane| (value(lane) >> 32) as u32);
        self
    }

    fn value(&self, first: usize, lane: usize) -> u64 {
        u64::from(self.vector[first][lane]) | u64::from(self.vector[first + 1][lane]) << 32
    }
}

/// The instruction with a register in each place.
fn plain(isa: Isa, opcode: Opcode) -> Instruction {
    let operand = |ty: Type| match ty {
        Type::None => Operand::None,
        Type::Mask | Type::Sgpr => Operand::scalar(0, ty.dwords(isa.wave)),
        _ => Operand::vector(0, ty.dwords(isa.wave)),
    };
    Instruction::new(opcode, Encoding::E64, &opcode.row().dst.map(operand), &opcode.row().src.map(operand))
}

fn vector_opcodes(isa: Isa) -> impl Iterator<Item = Opcode> {
    let format = move |opcode: &Opcode| opcode.row().placement(isa.processor).map(|placement| placement.format);
    // Interpolation is simulated with shaders.
    let is_arithmetic = |format: Format| format.is_vector_alu() && format != Format::Vinterp;
    Opcode::all().filter(move |opcode| format(opcode).is_some_and(is_arithmetic))
}

#[test]
fn few_rows_are_not_simulated() {
    let missing = |wave: Wave| -> Vec<_> {
        let isa = wave.isa;
        vector_opcodes(isa).filter(|&opcode| Operation::new(isa, &plain(isa, opcode)).is_none()).collect()
    };
    assert_eq!(missing(rdna()), []);
    assert_eq!(
        missing(cdna()),
        [
            Opcode::v_screen_partition_4se_b32,
            Opcode::v_exp_legacy_f32,
            Opcode::v_log_legacy_f32,
            Opcode::v_cvt_sr_fp8_f32,
            Opcode::v_cvt_sr_bf8_f32,
        ]
    );
}

/// Also shows that no row overflows or panics on extreme values, in any mode.
#[test]
fn inactive_lanes_keep_their_values() {
    const EDGES: [u32; 8] = [0, 1, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x7f80_7c00, 0x7ff0_0000, 0x8000_8000];
    let mut random = fastrand::Rng::with_seed(1);
    for isa in Isa::distinct() {
        let mut wave = wave_of(isa);
        for opcode in vector_opcodes(isa) {
            let mut instruction = plain(isa, opcode);
            for (index, source) in instruction.src.iter_mut().enumerate() {
                if let Operand::Register(register) = source {
                    register.first = 4 * index as u8;
                }
            }
            let Some(operation) = Operation::new(isa, &instruction) else { continue };
            for register in &mut wave.vector[..12] {
                register.fill_with(|| EDGES.get(random.usize(..12)).copied().unwrap_or(random.u32(..)));
            }
            wave.mode = Mode(random.u32(..) & !(1 << Mode::GPR_INDEXING));
            wave.set_exec(random.u64(..) & !0x20);
            let lane_5 = |wave: &Wave| wave.vector[..12].iter().map(|register| register[5]).collect::<Vec<_>>();
            let before = lane_5(&wave);
            operation.execute(&instruction, &mut wave).unwrap();
            if opcode.row().kind.matrix().is_none() && opcode != Opcode::v_writelane_b32 {
                assert_eq!(lane_5(&wave), before, "{opcode:?}");
            }
        }
    }
}
