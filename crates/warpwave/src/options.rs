//! What the caller chooses.

use std::fmt;
use std::sync::Arc;

use warpwave_ir::Contract;

/// What a compilation gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// The processor's assembly language: PTX for NVIDIA.
    #[default]
    Assembly,
    /// A relocatable AMD code object, for a linker.
    Object,
    /// A linked AMD code object, which the runtime loads.
    Hsaco,
    /// What the processor's driver loads: PTX for NVIDIA, a linked code object for AMD.
    Loadable,
    /// The module as LLVM 22 text, with its own data layout. It needs no processor.
    Llvm,
}

/// When a multiplication and an addition may fuse, and so round once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FpContract {
    /// Always.
    Fast,
    /// Where the IR allows it.
    #[default]
    On,
    /// Only in `llvm.fma`.
    Off,
}

impl FpContract {
    pub(crate) fn for_back_end(self) -> Contract {
        match self {
            Self::Fast => Contract::Fast,
            Self::On => Contract::On,
            Self::Off => Contract::Off,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Library {
    pub name: String,
    pub content: Arc<dyn AsRef<[u8]> + Send + Sync>,
}

impl Library {
    pub fn bytes(&self) -> &[u8] {
        (*self.content).as_ref()
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// How to compile. The defaults are llc's. Values are checked when they are used, by [`compile`](crate::compile).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) input_name: Option<String>,
    pub(crate) cpu: Option<String>,
    pub(crate) triple: Option<String>,
    pub(crate) arch: Option<String>,
    pub(crate) features: Vec<String>,
    pub(crate) file_type: FileType,
    pub(crate) unoptimized: bool,
    pub(crate) middle_end: bool,
    pub(crate) fp_contract: FpContract,
    pub(crate) short_pointers: bool,
    pub(crate) wide_multiply_add: bool,
    pub(crate) code_object_version: Option<u32>,
    pub(crate) libraries: Vec<Library>,
    pub(crate) reflections: Vec<(String, i32)>,
    pub(crate) threads: usize,
    pub(crate) print_after: Vec<String>,
    pub(crate) measure: bool,
    /// The program is named `llc`, so a missing or retired NVIDIA processor means the oldest one.
    pub(crate) stands_in_for_llc: bool,
    // Only libNVVM's interface sets the rest.
    /// They join the input whole.
    pub(crate) more_modules: Vec<Library>,
    pub(crate) flushes_denormals: bool,
    pub(crate) approximates_division: bool,
    pub(crate) most_registers: Option<u32>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies a flag of the command line, for a caller that has llc's already. Its value must be in the same word.
    ///
    /// ```
    /// let options = warpwave::Options::new().flag("-mcpu=sm_90")?.flag("-O3")?.flag("--optimize")?;
    /// assert!(options.flag("-mcpus=sm_90").unwrap_err().message().contains("did you mean `-mcpu`?"));
    /// # Ok::<(), warpwave::Error>(())
    /// ```
    pub fn flag(self, flag: &str) -> Result<Self, crate::Error> {
        crate::command::apply_flag(self, flag)
    }

    /// What messages call the input.
    pub fn input_name(self, name: impl Into<String>) -> Self {
        Self { input_name: Some(name.into()), ..self }
    }

    /// The processor, one of [`targets`](crate::targets). Without it, the functions' `target-cpu` serves.
    pub fn cpu(self, name: impl Into<String>) -> Self {
        Self { cpu: Some(name.into()), ..self }
    }

    /// Replaces the module's target triple.
    pub fn triple(self, triple: impl Into<String>) -> Self {
        Self { triple: Some(triple.into()), ..self }
    }

    /// Replaces the architecture, which is the first part of the triple.
    pub fn arch(self, arch: impl Into<String>) -> Self {
        Self { arch: Some(arch.into()), ..self }
    }

    /// Adds features, spelled as for llc's `-mattr`: `+ptx88` asks for PTX 8.8, `+wavefrontsize64` for waves of 64.
    pub fn features(mut self, list: &str) -> Self {
        self.features.extend(list.split(',').filter(|feature| !feature.is_empty()).map(str::to_owned));
        self
    }

    /// What to give.
    pub fn file_type(self, file_type: FileType) -> Self {
        Self { file_type, ..self }
    }

    /// Level 0 turns the optional optimisations off. Levels from 1 up are alike; the default is 2.
    pub fn opt_level(self, level: u8) -> Self {
        Self { unoptimized: level == 0, ..self }
    }

    /// Runs a middle end first, in place of `opt -O3`, for IR that has not been optimised.
    pub fn optimize(self, middle_end: bool) -> Self {
        Self { middle_end, ..self }
    }

    /// When a multiplication and an addition may fuse.
    pub fn fp_contract(self, fp_contract: FpContract) -> Self {
        Self { fp_contract, ..self }
    }

    /// Gives pointers to NVIDIA's shared, constant and local memory 32 bits.
    pub fn short_pointers(self, short_pointers: bool) -> Self {
        Self { short_pointers, ..self }
    }

    /// Writes PTX's `mad.wide` for a scaled index too, in place of `mul.wide` and `add`.
    pub fn wide_multiply_add(self, wide_multiply_add: bool) -> Self {
        Self { wide_multiply_add, ..self }
    }

    /// The version of an AMD code object, 4, 5 or 6, unless the module states its own. The default is 6.
    pub fn code_object_version(self, version: u32) -> Self {
        Self { code_object_version: Some(version), ..self }
    }

    /// Adds a library, such as libdevice, from which the module takes the definitions that it lacks. It is text, bitcode
    /// or an archive of bitcode.
    /// `name` is for messages. Clones of these options share the content.
    ///
    /// ```
    /// let library = "define i32 @seven() { ret i32 7 }  define i32 @eight() { ret i32 8 }";
    /// let ir = "declare i32 @seven()  define i32 @f() { %n = call i32 @seven()  ret i32 %n }";
    /// let options = warpwave::Options::new().cpu("sm_90").link("numbers.ll", library);
    /// let ptx = String::from_utf8(warpwave::compile(ir.as_bytes(), &options)?.into_bytes())?;
    /// assert!(ptx.contains(", 7;") && !ptx.contains("eight"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn link(mut self, name: impl Into<String>, content: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        self.libraries.push(Library { name: name.into(), content: Arc::new(content) });
        self
    }

    /// Makes `__nvvm_reflect(key)` give `value`.
    pub fn reflect(mut self, key: impl Into<String>, value: i32) -> Self {
        self.reflections.push((key.into(), value));
        self
    }

    /// The most threads that compile functions. The default, 0, is one for each core. The output does not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps the IR after a pass, or after `all`, for [`Output::trace`](crate::Output::trace). The passes and their
    /// names may change.
    pub fn print_after(mut self, pass: impl Into<String>) -> Self {
        self.print_after.push(pass.into());
        self
    }

    /// Times each stage, for [`Output::stages`](crate::Output::stages).
    pub fn measure(self, measure: bool) -> Self {
        Self { measure, ..self }
    }
}
