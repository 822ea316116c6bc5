//! Reads our line tables with NVIDIA's and LLVM's tools, and compares what those show with the input's locations.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use warpwave_code_object::{CodeObject, Place, SymbolKind};
use warpwave_ir::{Location, SourceFiles};
use warpwave_reader::ReadOptions;

use crate::corpus::{self, Module};
use crate::{Result, USAGE, build_release, find_llvm_tool, root};

const TEST_MODULE: &str = "crates/warpwave/tests/values/lines.ll";
/// PTX without and with `inlined_at`, and code for each size of wave.
const TEST_TARGETS: [(&str, &str); 4] = [
    ("sm_80", "nvptx64-nvidia-cuda"),
    ("sm_90", "nvptx64-nvidia-cuda"),
    ("gfx942", "amdgcn-amd-amdhsa"),
    ("gfx1201", "amdgcn-amd-amdhsa"),
];

/// A file's name without its directory, which each tool spells in its own way, and a line.
type Frame = (String, u64);
/// The innermost first.
type Frames = Vec<Frame>;

struct Checker {
    warpwave: PathBuf,
    ptxas: PathBuf,
    nvdisasm: PathBuf,
    scratch: PathBuf,
}

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let (mut folder, mut warpwave, mut ptxas, mut nvdisasm) = (None, None, "ptxas".into(), "nvdisasm".into());
    while let Some(argument) = arguments.next() {
        let mut program = || arguments.next().map(PathBuf::from).ok_or(USAGE);
        match argument.as_str() {
            "--warpwave" => warpwave = Some(program()?),
            "--ptxas" => ptxas = program()?,
            "--nvdisasm" => nvdisasm = program()?,
            _ if folder.is_none() && !argument.starts_with('-') => folder = Some(PathBuf::from(argument)),
            _ => return Err(USAGE.into()),
        }
    }
    let warpwave = warpwave.map_or_else(|| build_release(&root()), Ok)?;
    let checker = Checker { warpwave, ptxas, nvdisasm, scratch: std::env::current_exe()?.with_file_name("lines") };
    fs::create_dir_all(&checker.scratch)?;
    let mut modules = checker.test_modules()?;
    modules.extend(folder.map_or(Ok(Vec::new()), |folder| corpus::find(&folder, "sm_90"))?);
    let (mut checked, mut failed) = (0, 0);
    for module in &modules {
        // Only text can be stripped of its locations here.
        let Some(text) = fs::read_to_string(&module.path).ok().filter(|text| text.contains(", !dbg ")) else {
            continue;
        };
        checked += 1;
        if let Err(error) = checker.check(module, &text) {
            println!("{}: {error}", module.name);
            failed += 1;
        }
    }
    println!("the line tables of {} of {checked} modules are right", checked - failed);
    if failed == 0 { Ok(()) } else { Err("some line tables are wrong".into()) }
}

impl Checker {
    fn test_modules(&self) -> Result<Vec<Module>> {
        let write = |(cpu, triple): (&str, &str)| {
            let (name, flags) = (format!("test.{cpu}.ll"), vec![format!("-mtriple={triple}")]);
            let path = self.scratch.join(&name);
            let module = Module { name, path, cpu: cpu.to_owned(), flags, needs_libdevice: false };
            let kernel = if module.is_amd() { "amdgpu_kernel" } else { "ptx_kernel" };
            fs::write(&module.path, fs::read_to_string(root().join(TEST_MODULE))?.replace("ptx_kernel", kernel))?;
            Ok(module)
        };
        TEST_TARGETS.into_iter().map(write).collect()
    }

    fn compile(&self, module: &Module, input: &Path, file_type: &str, name: &str) -> Result<PathBuf> {
        let path = self.scratch.join(name);
        output(module.command(&self.warpwave, input, "-O3", &path).arg(format!("-filetype={file_type}")))?;
        Ok(path)
    }

    fn check(&self, module: &Module, text: &str) -> Result<()> {
        let (stripped, file_type) = (self.scratch.join("stripped.ll"), if module.is_amd() { "obj" } else { "asm" });
        fs::write(&stripped, without_locations(text))?;
        let with = self.compile(module, &module.path, file_type, "with")?;
        if instructions(&with)? != instructions(&self.compile(module, &stripped, file_type, "without")?)? {
            return Err("the locations change the instructions".into());
        }
        let shown = if module.is_amd() { self.amd_frames(module, &with)? } else { self.ptx_frames(module, &with)? };
        let mut known = frames_of_input(text)?;
        if !module.is_amd() {
            // ptxas keeps one frame of a call that is inlined in itself.
            let merged = |frames: &Frames| frames.chunk_by(Frame::eq).map(|same| same[0].clone()).collect();
            known.extend(known.iter().map(merged).collect::<Vec<Frames>>());
        }
        let names_calls = module.is_amd() || fs::read_to_string(&with)?.contains("inlined_at");
        let is_known = |frames: &Frames| match names_calls {
            true => is_made_of(frames, &known),
            false => known.iter().any(|known| known.starts_with(frames)),
        };
        if let Some(frames) = shown.iter().find(|frames| !is_known(frames)) {
            return Err(format!("the tools show {frames:?}, which is not in the input").into());
        }
        let least_depth = if names_calls && known.iter().any(|frames| frames.len() > 1) { 2 } else { 1 };
        if !known.is_empty() && shown.iter().all(|frames| frames.len() < least_depth) {
            return Err(format!("the tools show no instruction with {least_depth} frames").into());
        }
        Ok(())
    }

    fn ptx_frames(&self, module: &Module, ptx: &Path) -> Result<Vec<Frames>> {
        let cubin = ptx.with_extension("cubin");
        let flags = ["-lineinfo", "--compile-only", "-arch", &module.cpu, "-o"];
        output(Command::new(&self.ptxas).args(flags).arg(&cubin).arg(ptx))?;
        // Each frame has a line: `//## File "a.py", line 5 inlined at "b.py", line 9`, and last one without a call.
        let listing = output(Command::new(&self.nvdisasm).args(["-gi", "-c"]).arg(&cubin))?;
        let (mut all, mut frames) = (Vec::new(), Frames::new());
        for line in listing.lines().filter_map(|line| line.trim().strip_prefix("//## File \"")) {
            let (path, rest) = line.split_once("\", line ").ok_or("nvdisasm shows a file without a line")?;
            frames.push(frame(path, rest.split(' ').next().unwrap_or(rest).parse()?));
            all.extend((!rest.contains("inlined at")).then(|| std::mem::take(&mut frames)));
        }
        Ok(all)
    }

    /// Every way to a linked file must give the frames that the object has.
    fn amd_frames(&self, module: &Module, object: &Path) -> Result<Vec<Frames>> {
        let [assembled, linked, relinked] = ["assembled", "linked", "relinked"].map(|name| self.scratch.join(name));
        let assembly = self.compile(module, &module.path, "asm", "assembly")?;
        let triple = module.flags.iter().find_map(|flag| flag.strip_prefix("-mtriple=")).unwrap_or("amdgcn-amd-amdhsa");
        let flags = ["-filetype=obj", "-triple", triple, "-mcpu", &module.cpu, "-o"];
        let text = fs::read_to_string(&assembly)?;
        let wave64 = text.lines().next().is_some_and(|line| line.ends_with("64")).then_some("-mattr=+wavefrontsize64");
        output(llvm("llvm-mc")?.args(wave64).args(flags).arg(&assembled).arg(assembly))?;
        output(llvm("ld.lld")?.args(["-shared", "-o"]).arg(&linked).arg(object))?;
        output(llvm("ld.lld")?.args(["-shared", "-o"]).arg(&relinked).arg(&assembled))?;
        let mut others = vec![relinked];
        // Our linker leaves no symbol open.
        if CodeObject::parse(&fs::read(object)?)?.symbols.iter().all(|symbol| symbol.place != Place::Undefined) {
            others.push(self.compile(module, &module.path, "hsaco", "hsaco")?);
        }
        output(llvm("llvm-dwarfdump")?.arg("--verify").args([object, &assembled, &linked]).args(&others))?;
        let expected = symbolize(&linked)?;
        for other in others {
            if symbolize(&other)? != expected {
                return Err(format!("{} and {} differ in their lines", linked.display(), other.display()).into());
            }
        }
        Ok(expected)
    }
}

fn llvm(name: &str) -> Result<Command> {
    Ok(Command::new(find_llvm_tool(name).ok_or_else(|| format!("{name} is not installed"))?))
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let done = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    let [text, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if done.status.success() { Ok(text) } else { Err(format!("{program} fails:\n{errors}{text}").into()) }
}

fn frame(path: &str, line: u64) -> Frame {
    (path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned(), line)
}

/// The frames of each word of each function, in the order of their names. An unknown line has none.
fn symbolize(linked: &Path) -> Result<Vec<Frames>> {
    let file = fs::read(linked)?;
    let mut functions = CodeObject::parse(&file)?.symbols;
    functions.retain(|symbol| symbol.kind == SymbolKind::Function);
    functions.sort_by_key(|symbol| symbol.name);
    let words = functions.iter().flat_map(|symbol| (symbol.value..symbol.value + symbol.size).step_by(4));
    let addresses = linked.with_extension("addresses");
    fs::write(&addresses, words.map(|address| format!("{address:#x}\n")).collect::<String>())?;
    let flags = ["--output-style=GNU", "--addresses", "--functions=none", "--obj"];
    let listing = output(llvm("llvm-symbolizer")?.args(flags).arg(linked).stdin(fs::File::open(addresses)?))?;
    let mut all = Vec::<Frames>::new();
    for line in listing.lines() {
        match (line.rsplit_once(':'), all.last_mut()) {
            (Some((path, line)), Some(frames)) => frames.push(frame(path, line.parse()?)),
            _ => all.push(Frames::new()),
        }
    }
    all.iter_mut().filter(|frames| matches!(frames[..], [(_, 0)])).for_each(Vec::clear);
    Ok(all)
}

/// The frames of each location, and the start of each function.
fn frames_of_input(text: &str) -> Result<BTreeSet<Frames>> {
    let source = warpwave_reader::read(text.as_bytes(), &ReadOptions::default()).map_err(|it| it.to_string())?.source;
    let Some(files) = SourceFiles::new(&source) else { return Ok(BTreeSet::new()) };
    let own = |it: Location| frame(&files.paths[files.position(&it).file as usize - 1], it.line.into());
    let frames = |it| std::iter::successors(Some(it), |it: &Location| source.get(it.inlined_at).copied()).map(own);
    let starts = source.scopes.keys().map(|scope| source.start_of(scope));
    Ok(source.iter().map(|(_, &location)| location).chain(starts).map(|it| frames(it).collect()).collect())
}

/// Our inliner joins the frames of a location to those of a call.
fn is_made_of(frames: &[Frame], known: &BTreeSet<Frames>) -> bool {
    let splits_at = |length| known.contains(&frames[..length]) && is_made_of(&frames[length..], known);
    frames.is_empty() || (1..=frames.len()).any(splits_at)
}

fn without_locations(text: &str) -> String {
    let mut pieces = text.split(" !dbg !");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |mut stripped, piece| {
        stripped.truncate(stripped.trim_end_matches(',').len());
        let inline = piece.strip_prefix("DILocation(").and_then(|fields| fields.split_once(')'));
        stripped + inline.map_or(piece.trim_start_matches(|c: char| c.is_ascii_digit()), |(_, rest)| rest)
    })
}

/// The sections of an object that hold code, or the lines of PTX's functions but for `.loc`.
fn instructions(path: &Path) -> Result<Vec<Vec<u8>>> {
    let file = fs::read(path)?;
    if CodeObject::is_elf(&file) {
        let sections = CodeObject::parse(&file)?.sections;
        return Ok(sections.iter().filter(|section| section.executable).map(|section| section.data.into()).collect());
    }
    let lines = file.split(|&byte| byte == b'\n').take_while(|line| !line.starts_with(b".file"));
    Ok(lines.filter(|line| !line.is_empty() && !line.starts_with(b"\t.loc ")).map(Vec::from).collect())
}
