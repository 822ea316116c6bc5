//! Runs one wave of a graphics shader. The caller stands in for the hardware that starts it and takes its outputs.

use std::ops::Range;

use warpwave_amd_isa::{Features, Instruction, Isa, Operand, Register, Switches, WaveSize};
use warpwave_sim::{Accessor, Cause, Failure, Fault, Junk, Memory, SharedMemory, fault};

use crate::code::Code;
use crate::control::Flow;
use crate::hardware::Hardware;
use crate::memory::{Ports, Stack, scratch};
use crate::mode::Mode;
use crate::program::{Program, input_error};
use crate::strict::{Accesses, Monitor};
use crate::wave::{Declared, Wave, slot};

const VGPRS: u16 = 256;

/// What a wave starts with. All other registers and memory hold junk.
#[derive(Clone, Debug)]
pub struct ShaderStart {
    pub wave: WaveSize,
    pub exec: u64,
    /// From `s0` on.
    pub sgprs: Vec<u32>,
    /// From `v0` on, each from its first lane on.
    pub vgprs: Vec<Vec<u32>>,
    /// The `MODE` register.
    pub mode: u32,
    /// The first bytes of LDS, where a pixel shader finds its parameters.
    pub lds: Vec<u8>,
    /// For each lane.
    pub stack_bytes: u32,
    pub max_steps: u64,
}

impl ShaderStart {
    /// With all lanes, denormals kept, and the modes that shaders have by default.
    pub fn new(wave: WaveSize) -> Self {
        let (sgprs, vgprs, lds) = Default::default();
        Self { wave, exec: u64::MAX, sgprs, vgprs, mode: 0x1f0, lds, stack_bytes: 16 << 10, max_steps: 1 << 20 }
    }

    /// What a driver passes on where the stack is reached through a buffer: its descriptor, and the wave's offset.
    pub fn scratch(isa: Isa) -> ([u32; 4], u32) {
        (scratch::descriptor(isa), scratch::WAVE_OFFSET)
    }
}

/// What a wave leaves.
#[derive(Clone, Debug, Default)]
pub struct ShaderEnd {
    /// Whether it ran past the shader's last instruction, where a driver puts an epilogue, and did not end.
    pub falls_through: bool,
    pub exec: u64,
    pub sgprs: Vec<u32>,
    /// Each with all of its lanes.
    pub vgprs: Vec<Vec<u32>>,
    /// The operand of each `s_sendmsg` to the graphics pipeline, with `m0`.
    pub messages: Vec<(u16, u32)>,
    pub exports: Vec<Export>,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub target: u8,
    pub is_done: bool,
    pub exec: u64,
    /// All lanes of each source that is enabled. In a compressed export, two channels share a source.
    pub channels: [Option<Vec<u32>>; 4],
}

impl Export {
    fn new(instruction: &Instruction, wave: &Wave) -> Self {
        let lanes = |register| wave.vector[slot(register)][..wave.lanes()].to_vec();
        let (target, is_done) = (instruction.modifiers.setting, instruction.has(Switches::DONE));
        Self {
            target,
            is_done,
            exec: wave.exec(),
            channels: instruction.src.map(|source| source.register().map(lanes)),
        }
    }
}

impl Program {
    pub fn run_shader(&self, name: &str, start: &ShaderStart, memory: &Memory) -> Result<ShaderEnd, Failure> {
        let function = self.functions.iter().find(|function| function.0 == name);
        let (_, addresses) = function.ok_or_else(|| input_error(format!("there is no shader {name}")))?;
        let isa = Isa::new(self.processor, start.wave)
            .ok_or_else(|| input_error(format!("{} has no waves of 32", self.processor.name)))?;
        let agprs = if isa.has(Features::AGPRS) { VGPRS } else { 0 };
        let declared = Declared { sgprs: Hardware::of(isa).sgprs, vgprs: VGPRS, agprs };
        let code = Code::decode(isa, declared, self.pieces.iter());
        let mut shader = Shader::new(&code, start).map_err(input_error)?;
        if let Err(cause) = shader.run(addresses, start.max_steps, memory, self.xnack) {
            let (place, instruction) = code.describe(shader.next);
            let (kernel, thread) = (name.to_owned(), [cause.lane().unwrap_or(0), 0, 0]);
            let source = self.lines.find_source(code.address_of(shader.next));
            let fault = Fault { kernel, block: [0; 3], thread, instruction, place, source, cause: cause.to_string() };
            return Err(Failure::Fault(Box::new(fault)));
        }
        Ok(shader.finish())
    }
}

struct Shader<'a> {
    code: &'a Code<'a>,
    wave: Wave,
    lds: SharedMemory,
    stack: Stack,
    /// The index of the next step.
    next: usize,
    end: ShaderEnd,
}

impl<'a> Shader<'a> {
    fn new(code: &'a Code<'a>, start: &ShaderStart) -> Result<Self, Cause> {
        let (isa, lanes, mut junk) = (code.isa, start.wave.lanes(), Junk::new(0));
        if start.sgprs.len() > code.declared.sgprs.into() || start.vgprs.len() > VGPRS.into() {
            fault!("a wave has {} SGPRs and {VGPRS} VGPRs", code.declared.sgprs);
        }
        let mut wave = Wave::of_junk(isa, code.declared, None, &mut junk);
        wave.mode = Mode(start.mode);
        wave.scalar[..start.sgprs.len()].copy_from_slice(&start.sgprs);
        for (register, values) in wave.vector.iter_mut().zip(&start.vgprs) {
            register.iter_mut().zip(values).for_each(|(lane, &value)| *lane = value);
        }
        wave.scalar[usize::from(Register::EXEC) + 1] = 0;
        wave.set_exec(start.exec);
        let mut lds = SharedMemory::new(Hardware::of(isa).lds_bytes as usize, &mut junk, lanes, lanes, false);
        lds.write(Accessor { thread: 0, atomic: false }, 0, &start.lds)?;
        let stack = Stack::new(start.stack_bytes.next_multiple_of(4), junk.word());
        Ok(Self { code, wave, lds, stack, next: 0, end: ShaderEnd::default() })
    }

    fn run(&mut self, own: &Range<u64>, max_steps: u64, global: &Memory, xnack: bool) -> Result<(), Cause> {
        let Self { code, wave, lds: shared, stack, next, end } = self;
        let (mut monitor, accesses) = (Monitor::new(code.isa, xnack, false), Accesses::default());
        let mut ports = Ports { global, shared, stack, accesses, first_thread: 0, guessing: false };
        // Another function may start where the shader ends, and only a call leads there.
        let (mut address, mut is_inside) = (own.start, true);
        for time in 1..=max_steps {
            if is_inside && address == own.end {
                end.falls_through = true;
                return monitor.check_results();
            }
            *next = code.step_at(address)?;
            let step = code.steps[*next].as_ref().map_err(Cause::clone)?;
            let immediate = if let Operand::Immediate(value) = step.instruction.src[0] { Some(value) } else { None };
            let flow = step.issue(wave, &mut monitor, &mut ports, time)?;
            is_inside = own.contains(&address) && (immediate.is_some() || !matches!(flow, Flow::Jump(_)));
            address = if let Flow::Jump(target) = flow { target } else { code.address_of(*next + 1) };
            match flow {
                Flow::End => return Ok(()),
                Flow::NotSimulated => fault!("the instruction is not simulated"),
                Flow::Message => end.messages.push((immediate.unwrap_or(0), wave.m0())),
                Flow::Export => end.exports.push(Export::new(&step.instruction, wave)),
                _ => {}
            }
        }
        fault!("the wave has not ended after {max_steps} instructions")
    }

    fn finish(self) -> ShaderEnd {
        let Self { wave, end, .. } = self;
        let vgprs = wave.vector[..VGPRS.into()].iter().map(|lanes| lanes[..wave.lanes()].to_vec()).collect();
        ShaderEnd { exec: wave.exec(), sgprs: wave.scalar[..wave.declared.sgprs.into()].to_vec(), vgprs, ..end }
    }
}
