//! The processors and flags that the tests run with.

use warpwave::{FileType, Options};
use warpwave_sim::{Argument, Failure, Grid, Kernel, Launch, Memory};

#[derive(Clone, Debug)]
pub struct Setup {
    pub options: Options,
    pub is_amd: bool,
}

/// Tests for both vendors are written with NVIDIA's names.
const AMD_NAMES: [(&str, &str); 3] = [
    ("ptx_kernel", "amdgpu_kernel"),
    ("llvm.nvvm.read.ptx.sreg.tid.", "llvm.amdgcn.workitem.id."),
    (
        "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
        "fence syncscope(\"workgroup\") release
         call void @llvm.amdgcn.s.barrier()
         fence syncscope(\"workgroup\") acquire",
    ),
];

impl Setup {
    pub fn new(cpu: &str) -> Self {
        let (options, is_amd) = (Options::new().cpu(cpu).threads(1), cpu.starts_with("gfx"));
        Self { options: if is_amd { options.triple("amdgcn-amd-amdhsa") } else { options }, is_amd }
    }

    pub fn with(self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options), ..self }
    }

    /// A text for each module of PTX, or one code object.
    pub fn compile(&self, modules: &[&str], file_type: FileType) -> Vec<Vec<u8>> {
        let compile = |ir: &str, options: Options| {
            let output = warpwave::compile(ir.as_bytes(), &options.file_type(file_type));
            output.unwrap_or_else(|error| panic!("{error}\n{self:?}\n{ir}")).into_bytes()
        };
        if !self.is_amd {
            return modules.iter().map(|ir| compile(ir, self.options.clone())).collect();
        }
        let rename = |ir: &str| AMD_NAMES.iter().fold(ir.to_owned(), |ir, (old, new)| ir.replace(old, new));
        let options = modules[1..].iter().fold(self.options.clone(), |options, ir| options.link("library", rename(ir)));
        vec![compile(&rename(modules[0]), options)]
    }

    pub fn assembly(&self, modules: &[&str]) -> Vec<String> {
        self.compile(modules, FileType::Assembly).into_iter().map(|text| String::from_utf8(text).unwrap()).collect()
    }
}

/// Between them they take most of the back end's paths.
pub fn nvidia_configurations() -> Vec<Setup> {
    let unoptimized = Setup::new("sm_90").with(|options| options.opt_level(0));
    let short_pointers = Setup::new("sm_80").with(|options| options.short_pointers(true));
    vec![Setup::new("sm_90"), unoptimized, short_pointers, Setup::new("sm_52")]
}

const GFX9: [&str; 7] = ["gfx942", "gfx900", "gfx950", "gfx908", "gfx9-4-generic", "gfx90a", "gfx906"];
const RDNA: [&str; 8] =
    ["gfx1100", "gfx1201", "gfx1030", "gfx1151", "gfx10-3-generic", "gfx1102", "gfx11-generic", "gfx12-generic"];

/// Processors take turns, by the name of the test. `WARPWAVE_TEST_CPU` chooses one of them for every test.
pub fn in_turn(cpus: &[&'static str], skipped: usize) -> &'static str {
    let turn: usize = std::thread::current().name().unwrap_or_default().bytes().map(usize::from).sum();
    let chosen = std::env::var("WARPWAVE_TEST_CPU").unwrap_or_default();
    cpus.iter().find(|&&cpu| cpu == chosen).unwrap_or(&cpus[(turn + skipped) % cpus.len()])
}

pub fn amd_configurations() -> Vec<Setup> {
    let unoptimized = Setup::new(in_turn(&GFX9, 1)).with(|options| options.opt_level(0));
    let wave64 = Setup::new(in_turn(&RDNA, 1)).with(|options| options.features("+wavefrontsize64"));
    vec![Setup::new(in_turn(&GFX9, 0)), unoptimized, Setup::new(in_turn(&RDNA, 0)), wave64]
}

pub fn configurations() -> Vec<Setup> {
    let middle_end = Setup::new(in_turn(&["sm_90", "gfx942", "gfx1100"], 0)).with(|options| options.optimize(true));
    [nvidia_configurations(), amd_configurations(), vec![middle_end]].concat()
}

/// Compiles and links the modules, and runs the only kernel, looking for races. Gives the buffers.
pub fn run(modules: &[&str], setup: &Setup, [blocks, threads]: [u32; 2], mut arguments: Vec<Argument>) -> Vec<Vec<u8>> {
    let grid = Grid { blocks: [blocks, 1, 1], threads: [threads, 1, 1], shared: 0 };
    let launch = Launch { grid, max_steps: 1_000_000, races: true, timed: false, host_threads: 1, progress: &|_| () };
    let mut start = |kernel: &mut dyn Kernel, memory: &mut Memory| {
        warpwave_sim::launch(kernel, memory, &launch, &mut arguments).result
    };
    let mut load_and_start = |memory: &mut Memory| -> Result<(), Failure> {
        if setup.is_amd {
            let program = warpwave_sim_amd::Program::load(&setup.compile(modules, FileType::Hsaco)[0], memory)?;
            return start(&mut program.kernel(program.kernel_names()[0])?, memory);
        }
        let texts = setup.assembly(modules);
        let named: Vec<_> = texts.iter().map(|text| ("PTX", text.as_str())).collect();
        let program = warpwave_sim_ptx::Program::load(&named, memory)?;
        let name = program.kernel_names().into_iter().next().unwrap().to_owned();
        start(&mut program.kernel(&name)?, memory)
    };
    if let Err(failure) = load_and_start(&mut Memory::default()) {
        panic!("{failure}\n{setup:?}\n{}\n{}", modules.concat(), setup.assembly(modules).concat());
    }
    let buffer = |argument| if let Argument::Buffer(bytes) = argument { Some(bytes) } else { None };
    arguments.into_iter().filter_map(buffer).collect()
}
