//! Compiles the functions of a frozen module on several threads.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};
use std::thread;

use warpwave_ir::{Function, GlobalId, Result};

/// With less work than this, a thread costs more to start than it saves.
const VALUES_PER_THREAD: usize = 2000;

/// Gives the results in the order of the sources, or the first error, whatever the number of threads.
pub fn compile_each<T: Send>(
    sources: Vec<(GlobalId, Box<Function>)>,
    threads: usize,
    compile: &(dyn Fn(GlobalId, Box<Function>) -> Result<T> + Sync),
) -> Result<Vec<T>> {
    let values: usize = sources.iter().map(|(_, source)| source.value_count()).sum();
    let threads = threads.min(sources.len()).min(values / VALUES_PER_THREAD);
    if threads > 1 {
        in_parallel(sources, threads, compile).into_iter().map(|(_, result)| result).collect()
    } else {
        sources.into_iter().map(|(id, source)| compile(id, source)).collect()
    }
}

/// Starts with the largest functions, so that the threads finish together. The results are in the order of their ids.
fn in_parallel<T: Send>(
    mut sources: Vec<(GlobalId, Box<Function>)>,
    threads: usize,
    compile: &(dyn Fn(GlobalId, Box<Function>) -> Result<T> + Sync),
) -> Vec<(GlobalId, Result<T>)> {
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
