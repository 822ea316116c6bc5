//! The passes that take a function from source form to PTX.

use std::sync::OnceLock;

use warpwave_ir::{Function, GlobalId, Module, Result, Type};
use warpwave_lower::asm::Assemblies;
use warpwave_lower::{
    Growth, Target, canonicalize, compile_each, expand, guarded, infer_spaces, mark_global_pointers, remove_dead,
    separate_offsets, share_slots, split, sroa, vectorize,
};

use crate::Options;
use crate::address_taken::find_address_taken;
use crate::asm::DIALECT;
use crate::byval::lower_byval;
use crate::copies::copy_functions;
use crate::images::find_images;
use crate::lines::source_files;
use crate::module::{Variables, write_module};
use crate::names::Names;
use crate::nvvm::Intrinsics;
use crate::report::{KernelReport, report_kernels};
use crate::select::{Body, select};
use crate::space;
use crate::stack_atomics::mark_stack_atomics;
use crate::startup::add_startup_kernels;
use crate::unit::Unit;

/// Is shown each function after each pass, with the pass's name, on any thread.
pub type Observer<'a> = &'a (dyn Fn(&'static str, &Module, GlobalId, &Function) + Sync);

/// The names of the passes, in order.
pub const PASSES: &[&str] = &[
    "canonicalize",
    "byval",
    "sroa",
    "share-slots",
    "global-pointers",
    "infer-spaces",
    "expand",
    "split",
    "addresses",
    "vectorize",
    "remove-dead",
    "select",
];

fn compile_function(unit: &Unit, id: GlobalId, source: Box<Function>, observe: Observer) -> Result<Body> {
    let (module, options) = (unit.module, unit.options);
    let done = |pass: &'static str, function: &Function| observe(pass, module, id, function);

    let (mut function, before) = (canonicalize(module, &source)?, source.value_count());
    drop(source);
    done("canonicalize", &function);
    lower_byval(module, options, id, &mut function);
    done("byval", &function);
    if options.optimize {
        sroa(module, &mut function)?;
        done("sroa", &function);
    }
    share_slots(&mut function);
    done("share-slots", &function);
    if options.optimize {
        mark_global_pointers(module, id, &mut function, space::GLOBAL, space::PARAM);
        done("global-pointers", &function);
        infer_spaces(module, options, &mut function);
        done("infer-spaces", &function);
    }
    mark_stack_atomics(module, id, &mut function);
    expand(module, options, &mut function)?;
    done("expand", &function);
    function = split(module, options, id, &function)?;
    unit.growth.add(before, function.value_count())?;
    done("split", &function);
    if options.optimize {
        // ptxas numbers values too, but it is here that addresses must meet their common bases.
        let indices = [space::GENERIC, space::SHARED].map(|space| module.types.index_type(Type::pointer(space)));
        separate_offsets(module, &mut function, |ty| ty.is_pointer() || indices.contains(&ty))?;
        done("addresses", &function);
        vectorize(module, options, id, &mut function)?;
        done("vectorize", &function);
    }
    remove_dead(module, &mut function);
    done("remove-dead", &function);
    let body = select(unit, id, &function)?;
    done("select", &function);
    Ok(body)
}

pub struct Compiled {
    pub text: String,
    pub kernels: Vec<KernelReport>,
}

/// Writes what is known about the intrinsics into the module, and gives the answers to all other questions.
pub fn inform_optimizer<'a>(module: &mut Module, options: &'a Options) -> &'a dyn Target {
    Intrinsics::resolve(module, options);
    options
}

/// Compiles a verified module in source form. Neither the text nor the error depends on the number of threads.
pub fn compile(mut module: Module, options: &Options, observe: Observer) -> Result<Compiled> {
    options.check(options.processor.name(), 0, options.processor.least_ptx_version())?;
    add_startup_kernels(&mut module)?;
    copy_functions(&mut module, options);
    let images = find_images(&module);
    let (intrinsics, address_taken) = (Intrinsics::resolve(&mut module, options), find_address_taken(&module));
    let sources: Vec<_> = module.bodies.iter_mut().filter_map(|(id, body)| Some((id, body.take()?))).collect();
    let (names, assemblies) = (Names::new(&module), Assemblies::new(&module, &DIALECT));
    let has_tied_operands = module.inline_asm.keys().any(|id| assemblies.has_tied_operands(id));
    let unit = Unit {
        module: &module,
        options,
        names,
        intrinsics,
        assemblies,
        has_tied_operands,
        address_taken,
        images,
        source_files: source_files(&module),
        uses_clusters: OnceLock::new(),
        growth: Growth::default(),
    };
    let variables = Variables::new(&unit)?;
    let compile = |id, source| guarded(Some(&module[id]), || compile_function(&unit, id, source, observe));
    let bodies = compile_each(sources, options.threads, &compile)?;
    let kernels = report_kernels(&module, &bodies);
    Ok(Compiled { text: write_module(&unit, &variables, bodies)?, kernels })
}
