//! Turns a panic into an error that says how far the compilation had come.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use warpwave_ir::{Error, Global, Result};

thread_local! {
    static LAST_STAGE: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Notes that this thread has finished a stage.
pub fn note_stage(name: &'static str) {
    LAST_STAGE.set(Some(name));
}

/// `subject` is the function that is worked on, if there is one. It gets the blame for other errors too.
pub fn guarded<T>(subject: Option<&Global>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = LAST_STAGE.take();
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let stage = LAST_STAGE.replace(outer);
    let result = outcome.unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let function = subject.map(|global| format!(" of @{}", global.name)).unwrap_or_default();
        let stage = stage.map_or("in the first stage".to_owned(), |stage| format!("in the stage after `{stage}`"));
        Err(Error::internal(format!("internal error {stage}{function}: {}", cause.unwrap_or("no cause is known"))))
    });
    result.map_err(|error| subject.into_iter().fold(error, |error, global| global.blame()(error)))
}

#[cfg(test)]
mod tests {
    use warpwave_ir::Global;

    use super::{guarded, note_stage};

    #[test]
    fn a_panic_names_the_function_and_the_stage() {
        let function = Global { name: "f".to_owned(), ..Global::vacant(0) };
        let work = || {
            note_stage("split");
            panic!("lost {}", 7)
        };
        let error = guarded::<()>(Some(&function), work).unwrap_err();
        assert!(error.is_internal());
        assert_eq!(error.message(), "internal error in the stage after `split` of @f: lost 7");
    }
}
