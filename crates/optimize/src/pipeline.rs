//! The order of the passes.
//!
//! Callees come first, and get only the cheap passes, since most are inlined and seen again. The functions that are
//! left then get all of them, in parallel. Each pass takes and leaves canonical form, and tells whether it changed
//! anything that another could build on.

use warpwave_ir::{Function, GlobalId, Module, Result};
use warpwave_lower::{Target, canonicalize, compile_each, guarded, remove_dead, remove_unreached, sink};

use crate::{Context, calls, combine, flow, loops, memory};

/// Is shown each function after each pass, with the pass's name, on any thread.
pub type Observer<'a> = &'a (dyn Fn(&'static str, &Module, GlobalId, &Function) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub target: &'a dyn Target,
    /// Nothing will be linked with the output, so only the host can name its symbols.
    pub is_whole_program: bool,
    pub threads: usize,
    pub observe: Observer<'a>,
}

type Pass = fn(Context, &mut Function) -> Result<bool>;

macro_rules! passes {
    ($($constant:ident $name:literal $pass:expr,)*) => {
        /// The names of the passes.
        pub const PASSES: &[&str] = &["inline-calls", $($name,)*];
        $(const $constant: (&str, Pass) = ($name, $pass);)*
    };
}

passes! {
    PROMOTE "promote" memory::promote,
    COMBINE "combine" combine::combine,
    BRANCHES "branches" flow::clean_up,
    THREAD "thread" flow::thread_jumps,
    SELECTS "selects" flow::make_selects,
    FORWARD "forward" memory::forward,
    DEAD_STORES "dead-stores" memory::remove_dead_stores,
    ROTATE "rotate" loops::rotate,
    HOIST "hoist" memory::hoist,
    UNROLL "unroll" loops::unroll_fully,
    INDUCTION "induction" loops::rewrite_induction,
    UNROLL_PARTLY "unroll-partly" loops::unroll_partly,
    STRENGTH "strength" loops::reduce_strength,
    SINK "sink" |context, function| Ok(sink(context.module, function)),
    DEAD "dead" |context, function| {
        remove_dead(context.module, function);
        Ok(false)
    },
}

/// Each round can unroll the loops whose bounds the one before has freed from memory.
const UNROLL_ROUNDS: usize = 4;

/// Optimises a verified module in source form, and leaves it in canonical form.
pub fn optimize(module: &mut Module, options: &Options) -> Result<()> {
    calls::internalize(module, options.is_whole_program);
    remove_unreached(module);
    calls::inline(module, &|module, id, source| {
        let context = Context { module, target: options.target, id };
        let function = canonicalize(module, source)?;
        (options.observe)("inline-calls", module, id, &function);
        guarded(Some(&module[id]), || Pipeline { context, function, observe: options.observe }.early())
    })?;
    calls::propagate_arguments(module);
    calls::mark_constants(module);
    let sources = module.bodies.iter_mut().filter_map(|(id, body)| Some((id, body.take()?))).collect();
    let frozen = &*module;
    let finish = |id, function: Box<Function>| {
        let context = Context { module: frozen, target: options.target, id };
        let pipeline = Pipeline { context, function: *function, observe: options.observe };
        Ok((id, guarded(Some(&frozen[id]), || pipeline.late())?))
    };
    for (id, function) in compile_each(sources, options.threads, &finish)? {
        module.bodies[id] = Some(Box::new(function));
    }
    remove_unreached(module);
    Ok(())
}

struct Pipeline<'a> {
    context: Context<'a>,
    function: Function,
    observe: Observer<'a>,
}

impl Pipeline<'_> {
    /// Makes the function small enough to judge and to copy.
    fn early(mut self) -> Result<Function> {
        self.run(&[PROMOTE, COMBINE, DEAD, BRANCHES])?;
        if calls::has_indirect_call(&self.function) && self.run(&[FORWARD])? {
            self.run(&[COMBINE, DEAD])?;
        }
        self.compact()
    }

    fn late(mut self) -> Result<Function> {
        self.run(&[PROMOTE, FORWARD, COMBINE, DEAD, BRANCHES, THREAD, SELECTS, ROTATE, COMBINE, HOIST])?;
        for _ in 0..UNROLL_ROUNDS {
            if !self.run(&[UNROLL])? {
                break;
            }
            self.run(&[COMBINE, DEAD, BRANCHES, PROMOTE, COMBINE, BRANCHES])?;
        }
        self.run(&[FORWARD, COMBINE, DEAD_STORES, DEAD, BRANCHES, THREAD, SELECTS, INDUCTION, HOIST])?;
        if self.run(&[UNROLL_PARTLY])? {
            self.run(&[BRANCHES, FORWARD])?;
        }
        self.run(&[STRENGTH, COMBINE, DEAD, BRANCHES, SINK])?;
        self.compact()
    }

    fn run(&mut self, passes: &[(&'static str, Pass)]) -> Result<bool> {
        let mut has_changed = false;
        for &(name, pass) in passes {
            has_changed |= pass(self.context, &mut self.function)?;
            (self.observe)(name, self.context.module, self.context.id, &self.function);
        }
        Ok(has_changed)
    }

    /// A copy without the values that passes have dropped.
    fn compact(self) -> Result<Function> {
        canonicalize(self.context.module, &self.function)
    }
}
