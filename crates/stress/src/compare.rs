//! Runs a kernel in the interpreter and in a simulator, and compares what they write.

use warpwave::{FileType, Options};
use warpwave_interpreter::{self as interpreter, Interpreter, Outcome};
use warpwave_sim::{Argument, Failure, Grid, Kernel, Launch, Memory};

use crate::program::Inputs;
use crate::setup::Setup;

const MOST_INTERPRETED: u64 = 1_000_000;
const MOST_SIMULATED: u64 = 200_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The program is malformed or its behaviour undefined, which is the generator's fault.
    Invalid,
    Refused,
    Faulted,
    Wrong,
}

#[derive(Debug)]
pub struct Disagreement {
    pub kind: Kind,
    pub message: String,
}

impl Disagreement {
    /// Shrinking keeps to what is alike, so that it drifts neither to another bug nor to IR that is rightly refused.
    pub fn is_like(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.message.split(' ').take(2));
        self.kind == other.kind && (self.kind != Kind::Refused || own.eq(others))
    }
}

pub type Result<T> = std::result::Result<T, Disagreement>;

impl Kind {
    pub fn because(self, cause: impl ToString) -> Disagreement {
        Disagreement { kind: self, message: cause.to_string() }
    }
}

/// What the kernel must make of each row.
pub fn interpret(text: &str, inputs: &Inputs) -> Result<Vec<Outcome>> {
    let ir = Setup::plain("sm_90").spell(text);
    let module = warpwave_reader::read(ir.as_bytes(), &Default::default())
        .and_then(|module| warpwave_verifier::verify(&module).map(|()| module))
        .map_err(|error| Kind::Invalid.because(error.message()))?;
    let interpreter = Interpreter::new(&module).with_hook(&|_, _| Some(vec![0])).with_step_limit(MOST_INTERPRETED);
    let bits = |bytes: &Vec<u8>| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    let run = |row: &Vec<u8>| {
        let buffers = [row, &inputs.common].map(|bytes| interpreter::Argument::Buffer(bytes.clone()));
        let values = inputs.values.iter().map(|bytes| interpreter::Argument::Bits(bits(bytes)));
        match interpreter.run("kernel", &buffers.into_iter().chain(values).collect::<Vec<_>>()) {
            Ok(outcome) if outcome.relied_on_undefined() => Err(Kind::Invalid.because("undefined bits steer it")),
            outcome => outcome.map_err(|fault| Kind::Invalid.because(fault)),
        }
    };
    inputs.rows.iter().map(run).collect()
}

pub fn compile(text: &str, setup: &Setup, file_type: FileType) -> Result<Vec<u8>> {
    let options = Options::new().cpu(setup.cpu).file_type(file_type).threads(1);
    let options = setup.flags.iter().try_fold(options, |options, flag| options.flag(flag));
    let output = options.and_then(|options| warpwave::compile(setup.spell(text).as_bytes(), &options));
    output.map(warpwave::Output::into_bytes).map_err(|error| Kind::Refused.because(error.message()))
}

/// `code` is one code object, or modules of PTX.
pub fn simulate(code: &[Vec<u8>], setup: &Setup, inputs: &Inputs, expected: &[Outcome]) -> Result<()> {
    let rows = load_and_launch(code, setup, inputs).map_err(|failure| Kind::Faulted.because(failure))?;
    for (thread, (row, &index)) in rows.chunks(inputs.rows[0].len()).zip(&inputs.threads).enumerate() {
        if let Some(difference) = expected[index].buffer_difference(0, row) {
            return Err(Kind::Wrong.because(format!("thread {thread}: {difference}")));
        }
    }
    Ok(())
}

fn load_and_launch(code: &[Vec<u8>], setup: &Setup, inputs: &Inputs) -> std::result::Result<Vec<u8>, Failure> {
    let mut memory = Memory::default();
    if setup.is_amd() {
        let program = warpwave_sim_amd::Program::load(&code[0], &mut memory)?;
        return launch(&mut program.kernel("kernel")?, &mut memory, inputs);
    }
    let texts: Vec<_> = code.iter().map(|text| String::from_utf8_lossy(text)).collect();
    let named: Vec<_> = texts.iter().map(|text| ("PTX", text.as_ref())).collect();
    launch(&mut warpwave_sim_ptx::Program::load(&named, &mut memory)?.kernel("kernel")?, &mut memory, inputs)
}

fn launch(kernel: &mut dyn Kernel, memory: &mut Memory, inputs: &Inputs) -> std::result::Result<Vec<u8>, Failure> {
    let rows = inputs.threads.iter().map(|&index| &inputs.rows[index][..]).collect::<Vec<_>>().concat();
    let mut arguments = vec![Argument::Buffer(rows), Argument::Buffer(inputs.common.clone())];
    for (value, parameter) in inputs.values.iter().zip(&kernel.parameters()[2..]) {
        let mut padded = value.clone();
        padded.resize(parameter.size as usize, 0);
        arguments.push(Argument::Bytes(padded));
    }
    let grid = Grid { blocks: [1; 3], threads: [inputs.threads.len() as u32, 1, 1], shared: 0 };
    let launch =
        Launch { grid, max_steps: MOST_SIMULATED, races: false, timed: false, host_threads: 1, progress: &|_| () };
    warpwave_sim::launch(kernel, memory, &launch, &mut arguments).result?;
    let (Argument::Buffer(rows) | Argument::Bytes(rows)) = arguments.swap_remove(0);
    Ok(rows)
}
