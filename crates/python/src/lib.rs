//! `warpwave._native`: plain values in and out, for the typed package in `python/` to wrap. All work is done without
//! the interpreter's lock.

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::exceptions::PyException;
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedBytes;
    use warpwave::{Argument, Error, ErrorKind, FileType, Launch, Options};

    // Its arguments are the kind, the whole diagnostic, the cause, and the line and column.
    pyo3::create_exception!(warpwave._native, Failure, PyException);

    type Named = (String, PyBackedBytes);

    fn failure(error: Error) -> PyErr {
        let kind = match error.kind() {
            ErrorKind::Input => "input",
            ErrorKind::Options => "options",
            ErrorKind::Fault => "fault",
            _ => "internal",
        };
        Failure::new_err((kind, error.to_string(), error.message().to_owned(), error.position()))
    }

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.add("Failure", module.py().get_type::<Failure>())?;
        module.add("VERSION", warpwave::VERSION)?;
        module.add("NVVM_VERSION", warpwave::nvvm::VERSION)?;
        module.add("NVVM_IR_VERSION", warpwave::nvvm::IR_VERSION)
    }

    /// Gives the output and its report. The output is what a driver loads, unless a flag says otherwise.
    #[pyfunction]
    fn compile(py: Python, input: Named, flags: Vec<String>, libraries: Vec<Named>) -> PyResult<(Vec<u8>, String)> {
        let options = Options::new().input_name(input.0).file_type(FileType::Loadable).measure(true);
        let options = libraries.into_iter().fold(options, |options, (name, content)| options.link(name, content));
        let options = flags.iter().try_fold(options, |options, flag| options.flag(flag)).map_err(failure)?;
        let output = py.detach(|| warpwave::compile(&input.1, &options)).map_err(failure)?;
        let report = output.report_json();
        Ok((output.into_bytes(), report))
    }

    #[derive(FromPyObject)]
    #[pyo3(from_item_all)]
    struct Settings {
        kernel: Option<String>,
        grid: [u32; 3],
        block: [u32; 3],
        shared: u32,
        races: bool,
        cycles: bool,
        max_steps: u64,
    }

    /// Each argument's bytes afterwards, what was printed, the instructions and the cycles.
    type Ran = (Vec<Vec<u8>>, Vec<u8>, u64, Option<u64>);

    /// Each argument comes with whether it is a buffer.
    #[pyfunction]
    fn run(
        py: Python,
        code: PyBackedBytes,
        settings: Settings,
        arguments: Vec<(PyBackedBytes, bool)>,
    ) -> PyResult<Ran> {
        let Settings { kernel, grid, block, shared, races, cycles, max_steps } = settings;
        let launch = Launch::new(grid, block).shared_bytes(shared).races(races).cycles(cycles).max_steps(max_steps);
        let launch = kernel.into_iter().fold(launch, Launch::kernel);
        py.detach(|| {
            let mut copies: Vec<Vec<u8>> = arguments.iter().map(|(bytes, _)| bytes.to_vec()).collect();
            let mut passed: Vec<_> = (copies.iter_mut().zip(&arguments))
                .map(
                    |(bytes, &(_, is_buffer))| if is_buffer { Argument::Buffer(bytes) } else { Argument::Value(bytes) },
                )
                .collect();
            let outcome = warpwave::run(&code, &launch, &mut passed).map_err(failure)?;
            Ok((copies, outcome.printed, outcome.instructions, outcome.cycles))
        })
    }

    /// As libNVVM: verifies the modules, or compiles them and gives PTX. Each comes with whether it is lazy.
    #[pyfunction]
    fn nvvm(py: Python, modules: Vec<(Named, bool)>, options: Vec<String>, compiles: bool) -> PyResult<Vec<u8>> {
        py.detach(|| {
            let (mut program, options) =
                (warpwave::nvvm::Program::default(), Vec::from_iter(options.iter().map(String::as_str)));
            modules.iter().for_each(|((name, content), is_lazy)| program.add(name, content.to_vec(), *is_lazy));
            if compiles { program.compile(&options) } else { program.verify(&options).map(|()| Vec::new()) }
                .map_err(failure)
        })
    }

    #[pyfunction]
    fn targets() -> Vec<&'static str> {
        warpwave::targets().map(|target| target.name()).collect()
    }

    /// The command. It takes its own name first, and gives the exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| warpwave::command::main(arguments.into_iter(), |_, _| {}))
    }
}
