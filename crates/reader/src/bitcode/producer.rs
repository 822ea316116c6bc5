//! Who wrote the bitcode, and what to say when that is a later LLVM than we know.

use std::fmt::Display;

use warpwave_ir::{Error, Result};

use super::record::{Record, text};
use super::stream::Cursor;

const NAME: u64 = 1;
const EPOCH: u64 = 2;

const NEWEST_LLVM: u32 = 24;
const ADVICE: &str = "give the module as text (from llvm-dis, or clang -S -emit-llvm)";

/// Such as `LLVM23.1.3`, `LLVM22.1.2-rust-1.95.0-stable` or `zig 0.17.1`. Empty if the bitcode does not say.
#[derive(Default)]
pub struct Producer(String);

impl Producer {
    /// Refuses a later LLVM outright, since that may give a known record a new meaning. Text spells its changes out.
    pub fn read(mut cursor: Cursor) -> Result<Self> {
        let (mut producer, mut record, mut is_later_epoch) = (Self::default(), Record::default(), false);
        while cursor.next_record(&mut record)? {
            match record.code {
                NAME => producer = Self(text(&record.fields)),
                EPOCH => is_later_epoch = record.reader().next()? != 0,
                _ => {}
            }
        }
        if is_later_epoch || producer.llvm_major().is_some_and(|major| major > NEWEST_LLVM) {
            let writer = producer.name();
            return Err(Error::new(format!(
                "the bitcode is from {writer}, and only that of LLVM {NEWEST_LLVM} or older can be read; {ADVICE}"
            )));
        }
        Ok(producer)
    }

    fn llvm_major(&self) -> Option<u32> {
        self.0.strip_prefix("LLVM")?.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
    }

    fn name(&self) -> String {
        match self.0.strip_prefix("LLVM") {
            Some(version) => format!("LLVM {}", version.escape_debug()),
            None if self.0.is_empty() => "an unknown writer".to_owned(),
            None => format!("{:?}", self.0),
        }
    }

    #[cold]
    pub fn unknown(&self, what: impl Display) -> Error {
        Error::new(format!("unknown {what} in bitcode from {}; {ADVICE}", self.name()))
    }

    #[cold]
    pub fn unknown_record(&self, kind: &str, code: u64) -> Error {
        self.unknown(format_args!("{kind} record {code}"))
    }
}
