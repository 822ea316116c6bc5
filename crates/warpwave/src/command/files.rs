//! Reads inputs, and writes the output so that a failure leaves no trace.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

#[cfg(unix)]
use nix::sys::signal::{SigSet, SigmaskHow};

use crate::command::{Failure, INPUT_IS_WRONG};

/// The name of standard input and output.
pub const STANDARD: &str = "-";
/// Linux gives up on a chain of symbolic links at this length.
const MOST_LINKS: usize = 40;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == STANDARD
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// Reads IR or code.
pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    read_up_to(path, warpwave_reader::MAX_BYTES)
}

/// The limit also ends a pipe or a device that never would.
pub fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>, Failure> {
    let take = |source: &mut dyn Read, expected: u64| {
        let mut bytes = Vec::new();
        if expected <= most {
            bytes.try_reserve_exact(expected as usize)?;
            if source.take(most + 1).read_to_end(&mut bytes)? as u64 <= most {
                return Ok(bytes);
            }
        }
        Err(io::Error::other(format!("it has more than {most} bytes")))
    };
    let from_file = |file: fs::File| take(&mut &file, file.metadata()?.len());
    let read = if is_standard(path) { take(&mut io::stdin(), 0) } else { fs::File::open(path).and_then(from_file) };
    read.map_err(|error| Failure::new(INPUT_IS_WRONG, format!("cannot read {}: {error}", path.display())))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written = if is_standard(path) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else {
        replaceable_file(path).map_or_else(|| fs::write(path, bytes), |(file, old)| replace(&file, old, bytes))
    };
    match written {
        // A reader such as `head` has had all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        _ => written.map_err(|error| Failure::new(INPUT_IS_WRONG, format!("cannot write {}: {error}", path.display()))),
    }
}

/// Where `path` leads, with the permissions of the file there if there is one. Devices, pipes and open descriptors
/// such as `/dev/stdout` cannot be replaced.
fn replaceable_file(path: &Path) -> Option<(PathBuf, Option<fs::Permissions>)> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::symlink_metadata(&path) {
            _ if path.starts_with("/proc") || path.starts_with("/dev/fd") => return None,
            Ok(link) if link.is_symlink() => path = path.with_file_name(fs::read_link(&path).ok()?),
            Ok(old) => return old.is_file().then(|| (path, Some(old.permissions()))),
            Err(_) => return Some((path, None)),
        }
    }
    None
}

/// Writes beside the file and renames, so that no reader ever sees a part of the output.
fn replace(path: &Path, permissions: Option<fs::Permissions>, bytes: &[u8]) -> io::Result<()> {
    #[cfg(unix)]
    let _held = HeldSignals::new();
    let (partial, mut file) = match create_beside(path) {
        Ok(created) => created,
        // A file may be writable in a folder that is not.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return fs::write(path, bytes),
        Err(error) => return Err(error),
    };
    let written = file.write_all(bytes).and_then(|()| permissions.map_or(Ok(()), |old| file.set_permissions(old)));
    drop(file);
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| _ = fs::remove_file(&partial))
}

/// While it lives, signals wait, so that an interrupt leaves no temporary file behind.
#[cfg(unix)]
struct HeldSignals(nix::Result<SigSet>);

#[cfg(unix)]
impl HeldSignals {
    fn new() -> Self {
        Self(SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK))
    }
}

#[cfg(unix)]
impl Drop for HeldSignals {
    fn drop(&mut self) {
        _ = self.0.and_then(|before| before.thread_set_mask());
    }
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, fs::File)> {
    let mut attempt = 0;
    loop {
        let partial = path.with_file_name(format!(".warpwave-{}-{attempt}", std::process::id()));
        match fs::File::create_new(&partial) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|file| (partial, file)),
        }
    }
}
