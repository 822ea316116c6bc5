//! What libNVVM's programs and options mean. The library with its C interface and the Python package both stand on
//! this, which is no part of the interface.

use warpwave_ir::{Attribute, Module};

use crate::driver::Driver;
use crate::options::Library;
use crate::suggest::unknown;
use crate::{Error, ErrorKind, FpContract, Options, without_panics};

/// Of libNVVM's interface; then the major and minor versions of the IR and of its debug information.
pub const VERSION: [i32; 2] = [2, 0];
/// See [`VERSION`].
pub const IR_VERSION: [i32; 4] = [2, 0, 3, 2];

const NO_LTO: &str = "warpwave writes PTX, and cannot write NVIDIA's LTO-IR: leave out -gen-lto. \
    In Numba, give `lto=False` to `cuda.jit`, and `output=\"ptx\"` to `cuda.compile`";

/// `None` if the value is not valid.
type Setter = fn(Options, &str) -> Option<Options>;

#[rustfmt::skip]
const OPTIONS: &[(&str, Setter)] = &[
    ("-arch", |options, arch| Some(options.cpu(format!("sm_{}", arch.strip_prefix("compute_")?)))),
    ("-opt", |options, level| choice(level, "3").map(|is_on| options.optimize(is_on).opt_level(is_on.into()))),
    ("-fma", |options, fuses| Some(options.fp_contract(if choice(fuses, "1")? { FpContract::Fast } else { FpContract::Off }))),
    ("-ftz", |options, flushes| Some(Options { flushes_denormals: choice(flushes, "1")?, ..options })),
    ("-prec-div", |options, exact| Some(Options { approximates_division: !choice(exact, "1")?, ..options })),
    ("-prec-sqrt", |options, exact| Some(options.reflect("__CUDA_PREC_SQRT", choice(exact, "1")?.into()))),
    ("-maxreg", |options, count| Some(Options { most_registers: Some(count.parse().ok()?), ..options })),
    // Line tables are written whenever the IR has locations.
    ("-g", without_value),
    ("-generate-line-info", without_value),
    ("-numba-debug", without_value),
    // These tune libNVVM's own passes.
    ("-jump-table-density", any_number),
    ("-split-compile", any_number),
];

fn choice(value: &str, yes: &str) -> Option<bool> {
    (value == yes || value == "0").then_some(value == yes)
}

fn without_value(options: Options, value: &str) -> Option<Options> {
    value.is_empty().then_some(options)
}

fn any_number(options: Options, value: &str) -> Option<Options> {
    value.parse::<u32>().ok().map(|_| options)
}

fn parse(words: &[&str]) -> Result<Options, Error> {
    let defaults = ["-arch=compute_52", "-opt=3", "-fma=1", "-prec-sqrt=1"];
    let options = defaults.iter().chain(words).try_fold(Options::new(), |options, word| {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        match OPTIONS.iter().find(|option| option.0 == name) {
            Some((_, set)) => set(options, value).ok_or_else(|| format!("`{value}` is not valid for {name}")),
            None if name == "-gen-lto" => Err(NO_LTO.to_owned()),
            None => Err(unknown("option", name, OPTIONS.iter().map(|option| option.0))),
        }
    });
    let options = options.map_err(|message| Error::new(ErrorKind::Options, message))?;
    let flushes = options.flushes_denormals;
    Ok(options.reflect("__CUDA_FTZ", flushes.into()))
}

/// Modules that become one piece of PTX.
#[derive(Clone, Default)]
pub struct Program {
    modules: Vec<Library>,
    libraries: Vec<Library>,
}

impl Program {
    /// A lazy module gives only the definitions that the others lack.
    pub fn add(&mut self, name: &str, mut content: Vec<u8>, is_lazy: bool) {
        // Clients often count the zero at the end of a text.
        while !warpwave_reader::is_bitcode(&content) && content.pop_if(|last| *last == 0).is_some() {}
        let name = if name.is_empty() { "<unnamed>" } else { name }.to_owned();
        let list = if is_lazy { &mut self.libraries } else { &mut self.modules };
        list.push(Library { name, content: std::sync::Arc::new(content) });
    }

    /// Whether it has only lazy modules.
    pub fn is_empty(&self) -> bool {
        self.modules.is_empty()
    }

    /// Checks the options, and each module that is not lazy.
    pub fn verify(&self, options: &[&str]) -> Result<(), Error> {
        let options = parse(options)?;
        let check = |module: &Library| Driver::new(module.bytes(), &options.clone().input_name(&module.name)).check();
        without_panics(|| self.modules.iter().try_for_each(check))
    }

    /// Gives PTX.
    pub fn compile(&self, options: &[&str]) -> Result<Vec<u8>, Error> {
        let options = parse(options)?;
        let (first, others) = self.modules.split_first().ok_or(Error::new(ErrorKind::Input, "there is no module"))?;
        let options = Options { more_modules: others.to_vec(), libraries: self.libraries.clone(), ..options };
        Ok(crate::compile(first.bytes(), &options.input_name(&first.name))?.into_bytes())
    }
}

/// Writes the options that LLVM has as attributes onto the functions.
pub(crate) fn set_attributes(module: &mut Module, options: &Options) {
    if !options.flushes_denormals && options.most_registers.is_none() {
        return;
    }
    for id in module.globals.keys() {
        if module.bodies[id].is_none() {
            continue;
        }
        let mut list = module.function_attributes(id).clone();
        if options.flushes_denormals {
            list.function.set(Attribute::Text("denormal-fp-math-f32".into(), "preserve-sign,preserve-sign".into()));
        }
        if let Some(count) = options.most_registers
            && module[id].is_kernel()
            && list.function.text("nvvm.maxnreg").is_none()
        {
            list.function.set(Attribute::Text("nvvm.maxnreg".into(), count.to_string()));
        }
        let attributes = module.intern_attributes(list);
        module.globals[id].function_mut().into_iter().for_each(|info| info.attributes = attributes);
    }
}
