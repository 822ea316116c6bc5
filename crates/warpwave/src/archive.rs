//! Takes the modules out of a library that is an archive, as `ar` and rustc write them.

use object::read::archive::ArchiveFile;
use warpwave_reader::is_bitcode;

use crate::options::Library;
use crate::{Error, ErrorKind};

/// The name and the bytes of each module: the library itself, or those of its members that are bitcode.
pub(crate) fn modules(library: &Library) -> Result<Vec<(String, &[u8])>, Error> {
    let bytes = library.bytes();
    if ![object::archive::MAGIC, object::archive::THIN_MAGIC].iter().any(|magic| bytes.starts_with(magic)) {
        return Ok(vec![(library.name.clone(), bytes)]);
    }
    let refuse = |cause: String| {
        let mut error = Error::new(ErrorKind::Input, cause);
        error.file = Some(library.name.clone());
        error
    };
    let damaged = |cause| refuse(format!("the archive is damaged: {cause}"));
    let archive = ArchiveFile::parse(bytes).map_err(damaged)?;
    if archive.is_thin() {
        return Err(refuse("a thin archive only names its members; link those".to_owned()));
    }
    let mut modules = Vec::new();
    for member in archive.members() {
        let member = member.map_err(damaged)?;
        let content = member.data(bytes).map_err(damaged)?;
        if is_bitcode(content) {
            modules.push((format!("{}({})", library.name, String::from_utf8_lossy(member.name())), content));
        }
    }
    if modules.is_empty() { Err(refuse("the archive holds no bitcode".to_owned())) } else { Ok(modules) }
}
