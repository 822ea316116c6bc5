//! Makes a code object from assembly and a descriptor, and launches it.

use warpwave_amd_isa::{Features, Generation, Isa, Opcode, WaveSize};
use warpwave_code_object::{self as object, CodeObject, Descriptor, Field, KernelMetadata, Place, Section, Segment};
use warpwave_code_object::{Relocation, Symbol, SymbolKind};
use warpwave_sim::{Argument, Failure, Fault, Grid, Launch, Memory, Stats};
use warpwave_sim_amd::Program;

/// The addresses of the segments. The descriptor is at 0.
pub const TEXT: u64 = 0x1000;
pub const DATA: u64 = 0x8000;

/// Leaves the buffer's address in `s[20:21]`, and four times the thread's index in `v1`.
const PROLOGUE: &str = "s_load_b64 s[20:21], s[0:1], 0; v_lshlrev_b32 v1, 2, v0";

/// Stores `v2` in the thread's word of the buffer.
pub const STORE: &str = "global_store_b32 v1, v2, s[20:21]";

/// A kernel whose first argument is a buffer of words.
#[derive(Clone)]
pub struct Test {
    pub isa: Isa,
    /// Instructions between semicolons, named as their opcodes are.
    pub text: String,
    pub descriptor: Descriptor,
    pub metadata: KernelMetadata,
    pub relocations: Vec<Relocation<'static>>,
    pub grid: Grid,
    pub buffer: Vec<u32>,
    pub more_arguments: Vec<Argument>,
}

pub fn argument(kind: &str, offset: u32, size: u32) -> object::Argument {
    object::Argument { offset, size, kind: kind.to_owned(), ..Default::default() }
}

pub fn symbol(name: &str, value: u64, kind: SymbolKind, place: Place) -> Symbol<'_> {
    Symbol { name, value, size: 0, kind, place, weak: false }
}

fn opcode(line: &str) -> Option<Opcode> {
    Opcode::all().find(|opcode| line.split_whitespace().next() == Some(opcode.row().name))
}

impl Test {
    /// One block of four threads, with 1 KiB of LDS and 64 bytes of stack, for each `Isa` that has the instructions.
    /// Those of scratch also need the hardware to set `flat_scratch`.
    pub fn each(text: &str) -> Vec<Self> {
        let fits = |isa: &Isa| text.split(';').filter_map(opcode).all(|opcode| opcode.name_on(isa.processor).is_some());
        let has_stack = |isa: &Isa| isa.has(Features::ARCHITECTED_SCRATCH) || !text.contains("scratch_");
        let tests: Vec<_> = Isa::distinct().filter(fits).filter(has_stack).map(|isa| Self::new(isa, text)).collect();
        assert!(!tests.is_empty(), "no processor has all of {text}");
        tests
    }

    pub fn on(processor: &str, text: &str) -> Self {
        Self::new(Isa::named(processor).unwrap(), text)
    }

    pub fn new(isa: Isa, text: &str) -> Self {
        let metadata = KernelMetadata {
            name: "k".to_owned(),
            symbol: "k.kd".to_owned(),
            arguments: vec![argument("global_buffer", 0, 8)],
            kernarg_size: 64,
            ..Default::default()
        };
        let test = Self {
            isa,
            text: format!("{PROLOGUE}; {text}; s_endpgm"),
            descriptor: Descriptor::default(),
            metadata,
            relocations: Vec::new(),
            grid: Grid { blocks: [1; 3], threads: [4, 1, 1], shared: 0 },
            buffer: vec![0; 4],
            more_arguments: Vec::new(),
        };
        test.with(&[
            (Field::EntryOffset, TEXT),
            (Field::Wave32, (isa.wave == WaveSize::Wave32).into()),
            (Field::VgprGranules, 3),
            (Field::AccumGranules, 3),
            (Field::SgprGranules, 5),
            (Field::KernargPointer, 1),
            (Field::UserSgprCount, 2),
            (Field::GroupSegmentSize, 1024),
            (Field::PrivateSegment, 1),
            (Field::PrivateSegmentSize, 64),
        ])
    }

    /// It has work-group ids in trap temporaries, and signed offsets into the stack.
    pub fn is_gfx12(&self) -> bool {
        self.isa.generation() == Generation::Gfx12
    }

    pub fn with(mut self, fields: &[(Field, u64)]) -> Self {
        fields.iter().for_each(|&(field, value)| self.descriptor.set(field, value));
        self
    }

    pub fn buffer(mut self, words: &[u32]) -> Self {
        self.buffer = words.to_vec();
        self
    }

    /// With a word of buffer for each.
    pub fn threads(mut self, count: u32) -> Self {
        self.grid.threads = [count, 1, 1];
        self.buffer(&vec![0; count as usize])
    }

    /// Waits after every instruction, since waits and hazards have their own tests.
    fn assemble(&self) -> Vec<u8> {
        let line = |line: &str| match opcode(line) {
            Some(opcode) => {
                let mut line = line.replacen(opcode.row().name, opcode.name_on(self.isa.processor).unwrap(), 1);
                if self.is_gfx12() && opcode.row().format().is_vector_memory() {
                    line = line.replace(" glc", " th:TH_ATOMIC_RETURN").replace("s[20:23], 0", "s[20:23], null");
                }
                format!("{line}\ns_waitcnt 0\ns_nop 7\n")
            }
            None => format!("{line}\n"),
        };
        let text: String = self.text.split(';').map(line).collect();
        self.isa.assemble(&text).unwrap_or_else(|error| panic!("{error} in\n{text}")).bytes
    }

    fn load(&self, memory: &mut Memory) -> Result<Program, Failure> {
        let (code, descriptor) = (self.assemble(), self.descriptor.to_bytes());
        let segment = |address, data| Segment { address, size: 0x1000, data, ..Default::default() };
        let mut object = CodeObject {
            linked: true,
            flags: self.isa.processor.elf_machine.into(),
            segments: vec![
                segment(0, &descriptor[..]),
                Segment { executable: true, size: DATA - TEXT, ..segment(TEXT, &code) },
                Segment { writable: true, ..segment(DATA, &[7]) },
            ],
            sections: vec![Section { data: &descriptor, ..Default::default() }],
            symbols: vec![
                symbol("k.kd", 0, SymbolKind::Object, Place::Section(0)),
                symbol("k", TEXT, SymbolKind::Function, Place::Section(1)),
            ],
            relocations: self.relocations.clone(),
            ..Default::default()
        };
        object.metadata.kernels.push(self.metadata.clone());
        Program::load_object(&object, memory).map_err(|cause| Failure::Input(cause.to_string()))
    }

    /// With races reported.
    pub fn launch(&self) -> Result<(Vec<u32>, Stats), Failure> {
        let mut memory = Memory::default();
        let program = self.load(&mut memory)?;
        let mut arguments = vec![Argument::Buffer(self.buffer.iter().flat_map(|word| word.to_le_bytes()).collect())];
        arguments.extend(self.more_arguments.iter().cloned());
        let launch =
            Launch { grid: self.grid, max_steps: 20_000, races: true, timed: true, host_threads: 2, progress: &|_| {} };
        let outcome = warpwave_sim::launch(&mut program.kernel("k")?, &mut memory, &launch, &mut arguments);
        outcome.result?;
        let Argument::Buffer(bytes) = &arguments[0] else { unreachable!() };
        Ok((bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(), outcome.stats))
    }

    #[track_caller]
    pub fn run(&self) -> Vec<u32> {
        self.launch().unwrap_or_else(|failure| panic!("{}: {failure}", self.name())).0
    }

    #[track_caller]
    pub fn gives(&self, words: &[u32]) {
        assert_eq!(self.run(), words, "{}", self.name());
    }

    #[track_caller]
    pub fn faults(&self, cause: &str) -> Fault {
        match self.launch() {
            Err(Failure::Fault(fault)) if fault.cause.contains(cause) => *fault,
            other => panic!("{} should fault with `{cause}`, and gives {other:?}", self.name()),
        }
    }

    #[track_caller]
    pub fn is_refused(&self, reason: &str) {
        match self.launch() {
            Err(Failure::Input(message)) if message.contains(reason) => {}
            other => panic!("{} should be refused with `{reason}`, and gives {other:?}", self.name()),
        }
    }

    fn name(&self) -> String {
        format!("`{}` on {} {:?}", self.text, self.isa.processor.name, self.isa.wave)
    }
}
