//! Writing long runs of zeros as holes, so that a huge array with few values costs neither time nor disk.

use std::fs::File;
use std::io::{self, Seek, Write};

/// The smallest hole.
const BLOCK: usize = 16 << 10;

struct Sparse<'f> {
    file: &'f File,
    /// Zeros that have been accepted but not yet passed over.
    skipped: i64,
}

/// Fills a new regular file.
pub fn fill(mut file: &File, contents: super::Contents) -> io::Result<()> {
    let mut sparse = Sparse { file, skipped: 0 };
    contents(&mut sparse)?;
    if sparse.skipped == 0 {
        Ok(())
    } else {
        file.stream_position().and_then(|end| file.set_len(end + sparse.skipped as u64))
    }
}

impl Write for Sparse<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        static ZEROS: [u8; 256] = [0; 256];
        let is_hole = |block: &[u8]| block.chunks(ZEROS.len()).all(|part| part == ZEROS);
        match bytes.chunks_exact(BLOCK).position(is_hole) {
            Some(0) => {
                self.skipped += BLOCK as i64;
                Ok(BLOCK)
            }
            first_hole => {
                if self.skipped > 0 {
                    self.file.seek_relative(std::mem::take(&mut self.skipped))?;
                }
                self.file.write(&bytes[..first_hole.map_or(bytes.len(), |index| index * BLOCK)])
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
