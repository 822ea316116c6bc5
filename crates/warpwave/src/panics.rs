//! Turns a panic into a message.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal error: {}", cause.unwrap_or("no cause is known"))
    })
}
