//! Static libraries in GNU's format, as lists of members.
//!
//! Dates, owners and modes are not kept, so the same members always give the same archive.

use std::borrow::Cow;
use std::io::{self, Cursor};

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, ObjectReader, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::Malformed;
pub use crate::bare::INDEX_MEMBER;

pub struct Member<'a> {
    pub name: String,
    pub bytes: Cow<'a, [u8]>,
}

pub fn read(bytes: &[u8]) -> Result<Vec<Member<'_>>, Malformed> {
    let file = ArchiveFile::parse(bytes).map_err(|_| Malformed("this is not an archive".into()))?;
    if file.is_thin() {
        return Err(Malformed("a thin archive can be linked, but not listed or changed".into()));
    }
    let members = file.members().map(|member| {
        let member = member?;
        let name = str::from_utf8(member.name()).map_err(|_| Malformed("a member's name is not UTF-8".into()))?;
        Ok(Member { name: name.into(), bytes: member.data(bytes)?.into() })
    });
    members.collect()
}

/// The library's own way to list names panics at a damaged one.
const READER: ObjectReader = ObjectReader { get_symbols: defined_names, ..DEFAULT_OBJECT_READER };

/// Returns whether the member is an object.
fn defined_names(member: &[u8], each: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<bool> {
    let Ok(file) = object::File::parse(member) else { return Ok(false) };
    for symbol in file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
        each(symbol.name_bytes().map_err(|error| io::Error::other(Malformed::from(error).0))?)?;
    }
    Ok(true)
}

/// The archive, with an index of the names that its objects define.
pub fn write(members: &[Member]) -> io::Result<Vec<u8>> {
    let members = members.iter().map(|it| NewArchiveMember::new(&it.bytes, &READER, it.name.clone()));
    let mut out = Cursor::new(Vec::new());
    write_archive_to_stream(&mut out, &members.collect::<Vec<_>>(), ArchiveKind::Gnu, false, None)?;
    Ok(out.into_inner())
}
