//! The passes that take a function from source form to PTX, and the threads that run them.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};
use std::thread;

use warpwave_ir::{Function, GlobalId, Module, Result};
use warpwave_lower::{
    canonicalize, expand, infer_spaces, remove_dead, separate_offsets, share_slots, split, sroa, vectorize,
};

use crate::Options;
use crate::address_taken::find_address_taken;
use crate::asm::Assemblies;
use crate::byval::lower_byval;
use crate::copies::copy_functions;
use crate::global_pointers::mark_global_pointers;
use crate::module::{Variables, write_module};
use crate::names::Names;
use crate::nvvm::Intrinsics;
use crate::select::{Body, select};
use crate::unit::{Unit, blame};

/// Is shown each function after each pass, with the pass's name, on any thread.
pub type Observer<'a> = &'a (dyn Fn(&str, &Module, GlobalId, &Function) + Sync);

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

/// With less work than this, a thread costs more to start than it saves.
const VALUES_PER_THREAD: usize = 2000;

fn compile_function(unit: &Unit, id: GlobalId, source: Box<Function>, observe: Observer) -> Result<Body> {
    let (module, options) = (unit.module, unit.options);
    let done = |pass: &str, function: &Function| observe(pass, module, id, function);

    let mut function = canonicalize(module, &source)?;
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
        mark_global_pointers(module, id, &mut function);
        done("global-pointers", &function);
        infer_spaces(module, options, &mut function);
        done("infer-spaces", &function);
    }
    expand(module, options, &mut function)?;
    done("expand", &function);
    function = split(module, options, id, &function)?;
    done("split", &function);
    if options.optimize {
        separate_offsets(module, &mut function)?;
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

/// Compiles a verified module in source form. Neither the text nor the error depends on the number of threads.
pub fn compile(mut module: Module, options: &Options, observe: Observer) -> Result<String> {
    options.check(options.processor.name(), 0, options.processor.least_ptx_version())?;
    copy_functions(&mut module, options);
    let (intrinsics, address_taken) = (Intrinsics::resolve(&mut module, options), find_address_taken(&module));
    let sources: Vec<_> = module.bodies.iter_mut().filter_map(|(id, body)| Some((id, body.take()?))).collect();
    let (names, assemblies) = (Names::new(&module), Assemblies::new(&module));
    let unit = Unit { module: &module, options, names, intrinsics, assemblies, address_taken };
    let variables = Variables::new(&unit)?;
    let compile = |id, source| compile_function(&unit, id, source, observe).map_err(blame(&module[id]));

    let values: usize = sources.iter().map(|(_, source)| source.value_count()).sum();
    let threads = options.threads.min(sources.len()).min(values / VALUES_PER_THREAD);
    let bodies: Result<Vec<Body>> = if threads > 1 {
        in_parallel(sources, threads, &compile).into_iter().map(|(_, body)| body).collect()
    } else {
        sources.into_iter().map(|(id, source)| compile(id, source)).collect()
    };
    write_module(&unit, &variables, bodies?)
}

/// Starts with the largest functions, so that the threads finish together. The results are in the order of their ids.
fn in_parallel(
    mut sources: Vec<(GlobalId, Box<Function>)>,
    threads: usize,
    compile: &(dyn Fn(GlobalId, Box<Function>) -> Result<Body> + Sync),
) -> Vec<(GlobalId, Result<Body>)> {
    sources.sort_by_key(|(_, source)| Reverse(source.value_count()));
    let (queue, results) = (Mutex::new(sources.into_iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        while let Some((id, source)) = next() {
            let body = compile(id, source);
            results.lock().unwrap_or_else(PoisonError::into_inner).push((id, body));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot start, the others do its share.
            _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|&(id, _)| id);
    results
}
