//! Reads the command line as llc does: one dash or two, and `=` or a space before a value.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::{FileType, Options};

use crate::command::flags::{FLAGS, Flag, IGNORED, Takes};
use crate::command::{Failure, files, report, run};
use crate::suggest::unknown;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Action {
    #[default]
    Compile,
    Run,
    Disasm,
    Abi,
    Targets,
    Completions,
    Help,
    RunHelp,
    Version,
}

#[derive(Default)]
pub struct Command {
    pub action: Action,
    pub options: Options,
    pub file_type: FileType,
    pub libraries: Vec<PathBuf>,
    pub output: Option<PathBuf>,
    pub report: Option<report::Format>,
    /// 0 is one for each core.
    pub threads: usize,
    pub run: run::flags::Settings,
    input: Option<PathBuf>,
}

impl Command {
    pub fn parse(self, arguments: impl Iterator<Item = OsString>) -> Result<Self, Failure> {
        let (mut command, mut arguments) = (self, arguments.peekable());
        command.action = match arguments.peek().and_then(|first| first.to_str()) {
            Some("run") => Action::Run,
            Some("abi") => Action::Abi,
            Some("targets") => Action::Targets,
            Some("completions") => Action::Completions,
            Some("disasm") => Action::Disasm,
            _ => Action::Compile,
        };
        arguments.next_if(|_| command.action != Action::Compile);
        let mut flags_ended = false;
        while let Some(argument) = arguments.next() {
            if flags_ended || argument == files::STANDARD || !argument.as_encoded_bytes().starts_with(b"-") {
                command.set_input(argument)?;
            } else if argument == "--" {
                flags_ended = true;
            } else {
                command.apply_flag(as_text(&argument)?, &mut arguments)?;
            }
        }
        if command.action == Action::Run && command.input.is_none() {
            return Err(Failure::usage("`warpwave run` needs a file; `warpwave run --help` says more"));
        }
        if command.action == Action::Disasm && command.input.is_none() {
            return Err(Failure::usage("`warpwave disasm` needs a file"));
        }
        if command.action == Action::Completions && command.input.is_none() {
            return Err(Failure::usage("`warpwave completions` needs a shell: bash, zsh or fish"));
        }
        command.options = command.options.file_type(command.file_type);
        Ok(command)
    }

    pub fn runs(&self) -> bool {
        matches!(self.action, Action::Run | Action::RunHelp)
    }

    fn flags(&self) -> impl Iterator<Item = &'static Flag> + use<> {
        let (own, refused) = if self.runs() { (run::flags::FLAGS, run::flags::REFUSED) } else { Default::default() };
        own.iter().chain(FLAGS).filter(move |flag| !refused.contains(&flag.name()))
    }

    fn set_input(&mut self, path: OsString) -> Result<(), Failure> {
        if self.action == Action::Targets {
            return Err(Failure::usage("`warpwave targets` takes no input"));
        }
        if self.action == Action::Disasm && self.input.is_some() {
            return Err(Failure::usage("`warpwave disasm` takes one file"));
        }
        if self.runs() && self.input.is_some() {
            self.run.arguments.push(path);
            return Ok(());
        }
        let Some(first) = self.input.replace(path.into()) else { return Ok(()) };
        let (first, second) = (first.display(), self.input_path().display());
        Err(Failure::usage(format!("two inputs, `{first}` and `{second}`; a library goes after --link")))
    }

    fn apply_flag(&mut self, written: &str, rest: &mut impl Iterator<Item = OsString>) -> Result<(), Failure> {
        let dashes = if written.starts_with("--") { "--" } else { "-" };
        let (name, attached) = split_flag(&written[dashes.len()..]);
        let mut value = || {
            let value = attached.map(OsString::from).or_else(|| rest.next());
            value.ok_or_else(|| Failure::usage(format!("{dashes}{name} needs a value")))
        };
        if let Some(&(_, has_value)) = IGNORED.iter().find(|(known, _)| *known == name) {
            return if has_value { value().map(drop) } else { Ok(()) };
        }
        let Some(flag) = self.flags().find(|flag| flag.name() == name) else {
            let names = self.flags().map(|flag| flag.name()).chain(IGNORED.iter().map(|(name, _)| *name));
            let known = names.map(|name| format!("{dashes}{name}"));
            return Err(Failure::usage(unknown("flag", &format!("{dashes}{name}"), known)));
        };
        let (valid, given) = match flag.takes {
            Takes::Path(apply) => return value().map(|path| apply(self, path.into())),
            Takes::Value(apply) => {
                let value = as_text(&value()?)?.to_owned();
                (apply(self, &value), value)
            }
            Takes::Optional(apply) => (apply(self, attached), attached.unwrap_or_default().to_owned()),
        };
        valid.ok_or_else(|| Failure::usage(format!("`{given}` is not valid in {}", flag.usage)))
    }

    pub fn set(&mut self, change: impl FnOnce(Options) -> Options) -> Option<()> {
        self.options = change(std::mem::take(&mut self.options));
        Some(())
    }

    pub fn input_path(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new(files::STANDARD))
    }

    /// llc's default is `NAME.s` or `NAME.o`. LLVM text goes to standard output instead, as `NAME.ll` may be the input.
    pub fn output_path(&self) -> PathBuf {
        let input = self.input_path();
        let extension = match self.file_type {
            FileType::Object => "o",
            FileType::Hsaco => "hsaco",
            _ => "s",
        };
        match &self.output {
            Some(output) => output.clone(),
            None if files::is_standard(input) || self.file_type == FileType::Llvm => files::STANDARD.into(),
            None if input.extension().is_some_and(|end| end == "ll" || end == "bc") => input.with_extension(extension),
            None => input.with_added_extension(extension),
        }
    }
}

/// A flag's name, and its value if that is in the same word. A number may follow a single letter directly, as in `-O3`.
fn split_flag(flag: &str) -> (&str, Option<&str>) {
    match (flag.split_once('='), flag.as_bytes()) {
        (_, [b'O' | b'j', b'0'..=b'9', ..]) => (&flag[..1], Some(&flag[1..])),
        (Some((name, value)), _) => (name, Some(value)),
        (None, _) => (flag, None),
    }
}

fn as_text(word: &OsStr) -> Result<&str, Failure> {
    let complain = || format!("`{}` is not UTF-8; such a file name must be a word of its own", word.display());
    word.to_str().ok_or_else(|| Failure::usage(complain()))
}
