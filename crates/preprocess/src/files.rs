//! How the preprocessor gets at files. It does no I/O itself.

use std::borrow::Cow;
use std::io;

use base::text::Utf16;

/// A file's contents, which live as long as the [`Files`] that read them.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub path: &'a str,
    pub text: &'a [u8],
    /// Equal for two paths to one file, for `#pragma once`.
    pub identity: (u64, u64),
    /// Seconds since 1970, for `__TIMESTAMP__`.
    pub modified: i64,
}

pub trait Files {
    /// Reads a whole file. `Ok(None)` means that there is none, and a search goes on to the next folder.
    fn read(&self, path: &str) -> io::Result<Option<File<'_>>>;

    /// Keeps text that the preprocessor made for as long as the files live.
    fn keep(&self, text: &[u8]) -> &[u8];

    /// What the local clock shows at a time, or now, for `__DATE__` and its kin. Both are in seconds since 1970.
    fn local_time(&self, time: Option<i64>) -> i64 {
        time.unwrap_or(0)
    }
}

impl<'a> File<'a> {
    /// The text as [`base::text::plain`] makes it.
    pub fn plain_text(self, files: &'a dyn Files) -> Result<&'a [u8], Utf16> {
        Ok(match base::text::plain(self.text)? {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => files.keep(&text),
        })
    }
}
