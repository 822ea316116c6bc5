//! The ways in which a run goes wrong.

use std::fmt;

/// Why an instruction faults, in lower case and without a final full stop. It is one word wide, so that results stay
/// cheap in the simulators' inner loops.
#[derive(Clone, Debug)]
pub struct Cause(Box<Detail>);

#[derive(Clone, Debug)]
struct Detail {
    text: String,
    lane: Option<u32>,
}

impl Cause {
    #[cold]
    pub fn new(text: impl Into<String>) -> Self {
        Self(Box::new(Detail { text: text.into(), lane: None }))
    }

    /// Blames one lane of the warp or wave, unless a callee has already blamed one.
    #[must_use]
    pub fn in_lane(mut self, lane: u32) -> Self {
        self.0.lane.get_or_insert(lane);
        self
    }

    pub fn lane(&self) -> Option<u32> {
        self.0.lane
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

/// Returns a [`Cause`] with a formatted text.
#[macro_export]
macro_rules! fault {
    ($($format:tt)*) => { return Err($crate::Cause::new(format!($($format)*)).into()) };
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kernel: String,
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// The instruction as text, and where it stands: a line of PTX, or a function and an offset.
    pub instruction: String,
    pub place: String,
    /// Its place in the source, then those of the calls that it was inlined into. Empty without line tables.
    pub source: Vec<String>,
    pub cause: String,
}

/// `file:line:column`, without the numbers that are 0, which stands for unknown.
pub fn source_place(file: &str, line: u64, column: u64) -> String {
    let file = file.replace(char::is_control, "?");
    match (line, column) {
        (0, _) => file,
        (_, 0) => format!("{file}:{line}"),
        _ => format!("{file}:{line}:{column}"),
    }
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The program or its launch is wrong, or uses something that is not simulated.
    Input(String),
    Fault(Box<Fault>),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Input(message) => f.write_str(message),
            Self::Fault(fault) => {
                let Fault { kernel, block, thread, instruction, place, source, cause } = &**fault;
                write!(
                    f,
                    "{cause}\n  in kernel {kernel}, block {block:?}, thread {thread:?}\n  at {place}: {instruction}"
                )?;
                let relations = std::iter::once("from").chain(std::iter::repeat("inlined at"));
                relations.zip(source).try_for_each(|(relation, place)| write!(f, "\n  {relation} {place}"))
            }
        }
    }
}

impl std::error::Error for Failure {}
