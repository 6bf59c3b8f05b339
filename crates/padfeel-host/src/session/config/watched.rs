//! A file that is read again whenever it is edited.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};
use std::time::{Duration, SystemTime};

use padfeel_core::text::MAX_FILE_BYTES;

/// An editor may write a file in several steps, so a change is left alone for this long.
const SETTLE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Watched {
    pub path: PathBuf,
    /// What was wrong with it when it was last read.
    pub error: Option<String>,
    /// Its time and length then.
    stamp: Option<(SystemTime, u64)>,
    /// Whether it was missing or empty at the previous poll.
    was_empty: bool,
}

impl Watched {
    /// The path is made absolute because a game may change its folder.
    pub fn new(path: &Path) -> Self {
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self { path, stamp: None, error: None, was_empty: false }
    }

    /// Reads up to one byte more than [`MAX_FILE_BYTES`].
    pub fn read_content(&mut self) -> io::Result<Vec<u8>> {
        self.stamp = self.current_stamp();
        read_start(&self.path, MAX_FILE_BYTES + 1)
    }

    /// Reads the file if it has changed and its writer has finished. An editor may rename or truncate a file before
    /// it writes it, so a missing or empty one counts only at the second poll.
    pub fn read_if_edited(&mut self) -> Option<io::Result<Vec<u8>>> {
        let stamp = self.current_stamp();
        let is_empty = stamp.is_none_or(|(_, length)| length == 0);
        let was_empty = std::mem::replace(&mut self.was_empty, is_empty);
        let is_recent = stamp.is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age < SETTLE));
        if stamp == self.stamp || is_recent || is_empty && !was_empty {
            return None;
        }
        let content = read_start(&self.path, MAX_FILE_BYTES + 1);
        (self.current_stamp() == stamp).then(|| {
            self.stamp = stamp;
            content
        })
    }

    fn current_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = fs::metadata(&self.path).ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

/// The first `limit` bytes of a regular file. Anything else, such as a pipe, could block for ever.
pub fn read_start(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit as u64) as usize);
    File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
