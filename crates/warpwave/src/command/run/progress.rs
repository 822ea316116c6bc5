//! Shows how far a long run has come, if standard error is a terminal.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::command::tell;

const FIRST_AFTER: Duration = Duration::from_secs(1);
const THEN_EVERY: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[K";

pub struct Progress {
    blocks: u64,
    start: Instant,
    /// When, after the start, the line is next drawn. `None` without a terminal.
    due: Option<Mutex<Duration>>,
}

impl Progress {
    pub fn start(blocks: u64) -> Self {
        Self { blocks, start: Instant::now(), due: std::io::stderr().is_terminal().then(|| FIRST_AFTER.into()) }
    }

    pub fn show(&self, done: u64) {
        let Some(Ok(mut due)) = self.due.as_ref().map(Mutex::try_lock) else { return };
        let elapsed = self.start.elapsed();
        if elapsed >= *due {
            *due = elapsed + THEN_EVERY;
            let left = elapsed.as_secs_f64() * (self.blocks - done) as f64 / done as f64;
            tell(&format!("{ERASE_LINE}{done} of {} blocks, about {left:.0} s left", self.blocks));
        }
    }

    pub fn clear(self) {
        if self.due.is_some_and(|due| due.into_inner().is_ok_and(|due| due > FIRST_AFTER)) {
            tell(ERASE_LINE);
        }
    }
}
