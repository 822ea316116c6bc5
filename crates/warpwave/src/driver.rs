//! The stages of a compilation, in order.

use std::num::NonZero;

use warpwave_amd::{Format, Stage};
use warpwave_ir::{GlobalId, Module};
use warpwave_lower::{Target, inline, link, merge, remove_unreached, runtime_library};
use warpwave_printer::print_function;
use warpwave_reader::{ReadOptions, read, read_library};
use warpwave_verifier::{verify, verify_on};

use crate::diagnostic::Input;
use crate::recorder::Recorder;
use crate::target::{self, Cpu};
use crate::{Error, ErrorKind, FileType, Kernel, Options, Output, amd, archive, nvidia, nvvm};

enum BackEnd {
    Nvidia(warpwave_ptx::Options),
    Amd(warpwave_amd::Options),
}

/// The output, and its kernels.
type Generated = warpwave_ir::Result<(Vec<u8>, Vec<Kernel>)>;

pub(crate) struct Driver<'a> {
    input: Input<'a>,
    options: &'a Options,
    recorder: Recorder<'a>,
}

impl<'a> Driver<'a> {
    pub fn new(bytes: &'a [u8], options: &'a Options) -> Self {
        let name = options.input_name.as_deref().unwrap_or("<input>");
        let read_options = ReadOptions { triple: options.triple.as_deref(), data_layout: None };
        Self { input: Input { name, bytes, options: read_options }, options, recorder: Recorder::new(options) }
    }

    pub fn compile(self) -> Result<Output, Error> {
        self.recorder.check_pass_names()?;
        match self.options.file_type {
            FileType::Assembly | FileType::Object | FileType::Hsaco | FileType::Loadable => self.generate_code(),
            FileType::Llvm if self.options.middle_end => self.print_optimized(),
            FileType::Llvm => self.print(),
        }
    }

    /// Only reads and verifies.
    pub fn check(mut self) -> Result<(), Error> {
        self.read_for_back_end().map(drop)
    }

    pub fn describe_abi(mut self) -> Result<String, Error> {
        let text = match self.read_for_back_end()? {
            (module, _, BackEnd::Nvidia(_)) => warpwave_ptx::describe_abi(&module),
            (module, _, BackEnd::Amd(back_end)) => warpwave_amd::describe_abi(module, &back_end),
        };
        text.map_err(|error| self.input.explain(error))
    }

    fn generate_code(mut self) -> Result<Output, Error> {
        let (mut module, cpu, back_end) = self.read_for_back_end()?;
        let instructions = count_instructions(&module);
        self.complete(&mut module, Some(cpu))?;
        self.optimize(&mut module, &back_end)?;
        let threads = self.threads(&module);
        let compiled = match back_end {
            BackEnd::Nvidia(back_end) => self.generate_ptx(module, &warpwave_ptx::Options { threads, ..back_end }),
            BackEnd::Amd(back_end) => self.generate_amd(module, &warpwave_amd::Options { threads, ..back_end }),
        };
        let (bytes, kernels) = compiled.map_err(|error| self.input.explain(error))?;
        self.recorder.after_stage("assemble");
        Ok(self.recorder.finish(bytes, instructions, kernels))
    }

    fn generate_ptx(&self, module: Module, back_end: &warpwave_ptx::Options) -> Generated {
        let compiled = warpwave_ptx::compile(module, back_end, &|pass, module, id, function| {
            self.recorder.after_function_pass(pass, id, || print_function(module, id, function));
        })?;
        Ok((compiled.text.into_bytes(), compiled.kernels.into_iter().map(Kernel::of_ptx).collect()))
    }

    fn generate_amd(&self, module: Module, back_end: &warpwave_amd::Options) -> Generated {
        let compiled = warpwave_amd::compile(module, back_end, &|pass, module, id, stage| {
            self.recorder.after_function_pass(pass, id, || match stage {
                Stage::Neutral(function) => print_function(module, id, function),
                Stage::Machine(function) => format!("@{}:\n{function}", module[id].name),
            });
        })?;
        Ok((compiled.bytes, compiled.kernels.into_iter().map(Kernel::of_amd).collect()))
    }

    /// Without libraries, the module is printed as it was read.
    fn print(self) -> Result<Output, Error> {
        // Printing needs no processor, so it need not be one that there is a back end for.
        if !self.options.cpu.as_ref().is_some_and(|name| name.starts_with("gfx")) {
            self.given_cpu()?;
        }
        let mut module = self.read()?;
        self.verify(&module)?;
        let instructions = count_instructions(&module);
        if !self.options.libraries.is_empty() {
            let cpu = self.given_cpu().ok().flatten().or_else(|| Cpu::of_module(&module, self.options)?.ok());
            self.complete(&mut module, cpu)?;
        }
        Ok(self.finish_text(&module, instructions))
    }

    fn print_optimized(mut self) -> Result<Output, Error> {
        let (mut module, cpu, back_end) = self.read_for_back_end()?;
        let instructions = count_instructions(&module);
        self.complete(&mut module, Some(cpu))?;
        self.optimize(&mut module, &back_end)?;
        Ok(self.finish_text(&module, instructions))
    }

    fn finish_text(self, module: &Module, instructions: usize) -> Output {
        let text = warpwave_printer::print(module);
        self.recorder.after_stage("print");
        self.recorder.finish(text.into_bytes(), instructions, Vec::new())
    }

    fn optimize(&self, module: &mut Module, back_end: &BackEnd) -> Result<(), Error> {
        if !self.options.middle_end {
            return Ok(());
        }
        let explain = |error| self.input.explain(error);
        let target: &dyn Target = match back_end {
            BackEnd::Nvidia(back_end) => warpwave_ptx::inform_optimizer(module, back_end),
            BackEnd::Amd(back_end) => &warpwave_amd::inform_optimizer(module, back_end).map_err(explain)?,
        };
        let options = warpwave_optimize::Options {
            target,
            is_whole_program: matches!(back_end, BackEnd::Amd(amd) if amd.format == Format::Linked),
            threads: self.threads(module),
            observe: &|pass, module, id, function| {
                self.recorder.after_function_pass(pass, id, || print_function(module, id, function));
            },
        };
        warpwave_optimize::optimize(module, &options).map_err(explain)?;
        self.recorder.after_module_pass("optimize", module);
        Ok(())
    }

    fn given_cpu(&self) -> Result<Option<Cpu>, Error> {
        self.options.cpu.as_deref().map(|name| Cpu::from_name(name, self.options, ErrorKind::Options)).transpose()
    }

    fn read(&self) -> Result<Module, Error> {
        let mut module = read(self.input.bytes, &self.input.options).map_err(|error| self.input.explain(error))?;
        if let Some(arch) = &self.options.arch {
            module.triple.replace_range(..target::arch(&module.triple).len(), arch);
        }
        self.recorder.after_module_pass("read", &module);
        Ok(module)
    }

    fn verify(&self, module: &Module) -> Result<(), Error> {
        verify_on(module, self.threads(module)).map_err(|error| self.input.explain(error))?;
        self.recorder.after_stage("verify");
        Ok(())
    }

    fn read_for_back_end(&mut self) -> Result<(Module, Cpu, BackEnd), Error> {
        let (given, options) = (self.given_cpu()?, self.options);
        self.input.options.data_layout =
            Some(given.map_or(nvidia::data_layout(options), |cpu| cpu.data_layout(options)));
        let mut module = self.read()?;
        target::check_triple(&module.triple)?;
        let missing =
            || Err(Error::new(ErrorKind::Options, "no processor: give -mcpu, as no function has a `target-cpu`"));
        let cpu = given.map(Ok).or_else(|| Cpu::of_module(&module, self.options)).unwrap_or_else(missing)?;
        // Reading depends on the layout, which was a guess if only the module names the processor.
        if self.input.options.data_layout.replace(cpu.data_layout(options)) != Some(cpu.data_layout(options)) {
            module = self.read()?;
        }
        cpu.settle_triple(&mut module.triple)?;
        let back_end = match cpu {
            Cpu::Nvidia(processor) => BackEnd::Nvidia(nvidia::back_end_options(options, processor)?),
            Cpu::Amd(processor) => BackEnd::Amd(amd::back_end_options(options, processor)?),
        };
        self.verify(&module)?;
        Ok((module, cpu, back_end))
    }

    /// Gives the module the definitions that it lacks, and takes away those that it does not need.
    fn complete(&self, module: &mut Module, cpu: Option<Cpu>) -> Result<(), Error> {
        let explain = |error| self.input.explain(error);
        let mut linked = self.link(module)?;
        linked.extend(link_runtime(module)?);
        self.recorder.after_module_pass("link", module);
        match cpu {
            Some(Cpu::Nvidia(processor)) => {
                nvvm::set_attributes(module, self.options);
                nvidia::reflect(module, self.options, processor).map_err(explain)?;
            }
            Some(Cpu::Amd(processor)) => {
                let back_end = amd::back_end_options(self.options, processor)?;
                warpwave_amd::configure_libraries(module, &linked, &back_end).map_err(explain)?;
            }
            None => {}
        }
        self.recorder.after_module_pass("reflect", module);
        // The middle end inlines by itself.
        if self.options.middle_end {
            return Ok(());
        }
        remove_unreached(module);
        if inline(module, if self.options.unoptimized { &[] } else { &linked }) {
            remove_unreached(module);
        }
        self.recorder.after_module_pass("inline", module);
        Ok(())
    }

    fn link(&self, module: &mut Module) -> Result<Vec<GlobalId>, Error> {
        let Options { libraries, more_modules, .. } = self.options;
        if libraries.is_empty() && more_modules.is_empty() {
            return Ok(Vec::new());
        }
        let (triple, layout) = (module.triple.clone(), module.types.data_layout().text().to_owned());
        let options = ReadOptions { triple: None, data_layout: Some(&layout) };
        let explain = |name: &str, bytes: &[u8], error| Input { name, bytes, options }.explain(error);
        let check = |other: Module| {
            if !target::are_compatible(&other.triple, &triple) {
                warpwave_ir::bail!("the library is for `{}`, and the module for `{triple}`", other.triple);
            }
            verify(&other).map(|()| other)
        };
        for other in more_modules {
            let merged = read(other.bytes(), &options).and_then(check).and_then(|other| merge(module, &other));
            merged.map_err(|error| explain(&other.name, other.bytes(), error))?;
        }
        let libraries = libraries.iter().map(archive::modules).collect::<Result<Vec<_>, _>>()?.concat();
        link(module, libraries.len(), |index, wanted| check(read_library(libraries[index].1, &options, wanted)?))
            .map_err(|(index, error)| explain(&libraries[index].0, libraries[index].1, error))
    }

    /// Asking the system for its cores takes as long as compiling a small kernel, so it is asked only when that matters.
    fn threads(&self, module: &Module) -> usize {
        match self.options.threads {
            0 if module.bodies.values().flatten().nth(1).is_none() || count_instructions(module) < 2000 => 1,
            0 => std::thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        }
    }
}

/// Our own routines come last, so that anyone else's win.
fn link_runtime(module: &mut Module) -> Result<Vec<GlobalId>, Error> {
    let (text, layout) = (runtime_library(module), module.types.data_layout().text().to_owned());
    let options = ReadOptions { triple: None, data_layout: Some(&layout) };
    if text.is_empty() {
        return Ok(Vec::new());
    }
    link(module, 1, |_, _| read(text.as_bytes(), &options))
        .map_err(|(_, error)| Error::new(ErrorKind::Internal, error.message()))
}

fn count_instructions(module: &Module) -> usize {
    module.bodies.values().flatten().flat_map(|body| body.blocks.values()).map(Vec::len).sum()
}
