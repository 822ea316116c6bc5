//! Watches a compilation: times its stages, and keeps the IR after those that the caller names.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use warpwave_ir::{GlobalId, Module};
use warpwave_lower::note_stage;
use warpwave_printer::print;

use crate::suggest::unknown;
use crate::{Error, ErrorKind, Kernel, Options, Output, Stage};

/// The stages that leave a whole module to print.
const MODULE_PASSES: &[&str] = &["read", "link", "reflect", "inline", "optimize"];
const ALL: &str = "all";

pub(crate) struct Recorder<'a> {
    options: &'a Options,
    record: Mutex<Record>,
}

struct Record {
    /// When the last stage of the whole module ended.
    module_clock: Instant,
    /// When each thread last ended a pass of a function, since then.
    thread_clocks: Vec<(ThreadId, Instant)>,
    stages: Vec<Stage>,
    /// With the function that each is of, since threads take them in any order.
    printed: Vec<(Option<GlobalId>, String)>,
}

impl Record {
    fn charge(&mut self, name: &'static str, since: Instant, until: Instant) {
        let time = until - since;
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.time += time,
            None => self.stages.push(Stage { name, time }),
        }
    }
}

fn passes() -> impl Iterator<Item = &'static str> + Clone {
    let middle = warpwave_optimize::PASSES.iter().filter(|pass| !warpwave_ptx::PASSES.contains(pass));
    let amd = warpwave_amd::PASSES.iter().filter(|pass| !warpwave_ptx::PASSES.contains(pass));
    MODULE_PASSES.iter().chain(middle).chain(warpwave_ptx::PASSES).chain(amd).copied()
}

impl<'a> Recorder<'a> {
    pub fn new(options: &'a Options) -> Self {
        let record =
            Record { module_clock: Instant::now(), thread_clocks: Vec::new(), stages: Vec::new(), printed: Vec::new() };
        Self { options, record: Mutex::new(record) }
    }

    pub fn check_pass_names(&self) -> Result<(), Error> {
        let Some(name) =
            self.options.print_after.iter().find(|&name| name != ALL && !passes().any(|pass| pass == name))
        else {
            return Ok(());
        };
        let mut error = Error::new(ErrorKind::Options, unknown("pass", name, passes()));
        error.context = format!("\n  the passes are: {}", passes().collect::<Vec<_>>().join(", "));
        Err(error)
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn prints(&self, pass: &str) -> bool {
        self.options.print_after.iter().any(|name| name == pass || name == ALL)
    }

    /// Ends a stage of the whole module, which began when any other last ended.
    pub fn after_stage(&self, name: &'static str) {
        note_stage(name);
        if self.options.measure {
            let (mut record, now) = (self.record(), Instant::now());
            let module_clock = std::mem::replace(&mut record.module_clock, now);
            let since = record.thread_clocks.drain(..).map(|(_, clock)| clock).fold(module_clock, Instant::max);
            record.charge(name, since, now);
        }
    }

    pub fn after_module_pass(&self, pass: &'static str, module: &Module) {
        if self.prints(pass) {
            self.record().printed.push((None, format!("; After {pass}\n{}\n", print(module))));
        }
        self.after_stage(pass);
    }

    pub fn after_function_pass(&self, pass: &'static str, id: GlobalId, print: impl FnOnce() -> String) {
        note_stage(pass);
        if self.prints(pass) {
            let text = format!("; After {pass}\n{}\n", print());
            self.record().printed.push((Some(id), text));
        }
        if self.options.measure {
            let (mut record, thread, now) = (self.record(), thread::current().id(), Instant::now());
            let own = record.thread_clocks.iter().position(|clock| clock.0 == thread);
            let since = own.map(|index| record.thread_clocks.swap_remove(index).1).unwrap_or(record.module_clock);
            record.thread_clocks.push((thread, now));
            record.charge(pass, since, now);
        }
    }

    pub fn finish(self, bytes: Vec<u8>, instructions: usize, kernels: Vec<Kernel>) -> Output {
        let mut record = self.record.into_inner().unwrap_or_else(PoisonError::into_inner);
        record.printed.sort_by_key(|(function, _)| *function);
        let trace = record.printed.into_iter().map(|(_, text)| text).collect();
        Output { bytes, instructions, kernels, stages: record.stages, trace }
    }
}
