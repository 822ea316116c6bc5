//! Reads the program to run, and compiles it if it is IR. A file's content tells its kind.

use std::path::Path;

use crate::FileType;

use crate::command::parse::Command;
use crate::command::{Failure, INPUT_IS_WRONG, files};

pub enum Source {
    /// The name and the text of each module.
    Ptx(Vec<(String, String)>),
    CodeObject(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ptx,
    CodeObject,
    Ir,
}

struct File {
    name: String,
    bytes: Vec<u8>,
}

impl Source {
    pub fn read(command: &Command) -> Result<Self, Failure> {
        let mut main = File::read(command.input_path())?;
        let mut linked = command.libraries.iter().map(|path| File::read(path)).collect::<Result<Vec<_>, _>>()?;
        if main.kind() == Kind::Ir {
            let mut options = command.options.clone().input_name(&main.name).file_type(FileType::Loadable);
            for library in linked.extract_if(.., |file| file.kind() == Kind::Ir) {
                options = options.link(library.name, library.bytes);
            }
            let output = crate::compile(&main.bytes, &options)?;
            crate::command::tell_about(&output, command);
            main = File { name: format!("<{} compiled>", main.name), bytes: output.into_bytes() };
        }
        if let Some(odd) = linked.iter().find(|file| file.kind() != Kind::Ptx || main.kind() != Kind::Ptx) {
            let rule = "PTX takes PTX, IR takes IR or PTX, and a code object must be linked already";
            return Err(Failure::new(INPUT_IS_WRONG, format!("cannot link {} to {}: {rule}", odd.name, main.name)));
        }
        if main.kind() == Kind::CodeObject {
            return Ok(Self::CodeObject(main.bytes));
        }
        let text = |file: File| (file.name, String::from_utf8_lossy(&file.bytes).into_owned());
        Ok(Self::Ptx(std::iter::once(main).chain(linked).map(text).collect()))
    }
}

/// The modules as a loader takes them.
pub fn borrowed(modules: &[(String, String)]) -> Vec<(&str, &str)> {
    modules.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect()
}

impl File {
    fn read(path: &Path) -> Result<Self, Failure> {
        Ok(Self { name: files::name(path), bytes: files::read(path)? })
    }

    /// After its comments, PTX starts with a directive, which IR never does.
    fn kind(&self) -> Kind {
        let mut rest = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        loop {
            let (comment, end): (_, &[u8]) = match rest.trim_ascii_start() {
                [0x7f, b'E', b'L', b'F', ..] => return Kind::CodeObject,
                [b'.', ..] => return Kind::Ptx,
                [b'/', b'/', comment @ ..] => (comment, b"\n"),
                [b'/', b'*', comment @ ..] => (comment, b"*/"),
                _ => return Kind::Ir,
            };
            let length = comment.windows(end.len()).position(|window| window == end);
            rest = length.map_or(&[], |length| &comment[length + end.len()..]);
        }
    }
}
