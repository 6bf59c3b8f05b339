//! Replacing a file so that readers see the old content or the new, and a failed write loses nothing.

mod platform;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempPath;

use crate::read_start;

/// How the name of every temporary file begins.
pub const TEMPORARY_FILE_PREFIX: &str = ".padfeel-";
/// How long to wait for a target that another process has open.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(5);
/// Short, because the next version soon follows.
const PUBLISH_TIMEOUT: Duration = Duration::from_millis(250);
const RETRY_INTERVAL: Duration = Duration::from_millis(5);
/// How much of an existing file [`check_replaceable`] reads.
const MAX_HEAD_BYTES: usize = 1 << 20;

/// Fails with `AlreadyExists` if `path` has content that padfeel did not write. Every output whose path the user
/// chooses goes through this. `is_own_output` decides from the first mebibyte of the file.
pub fn check_replaceable(path: &Path, is_own_output: impl FnOnce(&[u8]) -> bool) -> io::Result<()> {
    match read_start(path, MAX_HEAD_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
        Ok(head) if head.is_empty() || is_own_output(&head) => Ok(()),
        Ok(_) => Err(io::Error::new(
            ErrorKind::AlreadyExists,
            "it exists already, and is not an earlier output of this kind",
        )),
    }
}

/// Replaces a file that must survive a power cut, such as an installed DLL.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    AtomicFile::create_synced(path, content)?.commit()
}

/// Replaces a file that is rewritten often, such as a report, without waiting for the disk.
pub fn publish_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(content)?;
    file.commit_within(PUBLISH_TIMEOUT)
}

/// Edits a file that an editor may save at any moment. After a concurrent save, `edit` runs again on that version.
///
/// `edit` gets the first `max_bytes` of the content, or none for a missing file, and must reject a longer file.
pub(crate) fn update_file(
    path: &Path,
    max_bytes: usize,
    mut edit: impl FnMut(&[u8]) -> io::Result<Vec<u8>>,
) -> io::Result<()> {
    let start = Instant::now();
    while start.elapsed() < COMMIT_TIMEOUT {
        if let Some(original) = read_if_closed(path, max_bytes)? {
            let edited = edit(&original)?;
            let file = AtomicFile::create_synced(path, &edited)?;
            if read_if_closed(path, max_bytes)?.as_ref() == Some(&original)
                && file.compare_and_swap(&original, &edited)?
            {
                return Ok(());
            }
        }
        thread::sleep(RETRY_INTERVAL);
    }
    Err(io::Error::new(ErrorKind::ResourceBusy, "another program is writing it"))
}

/// Returns `None` while a process has `path` open for writing, and no bytes if it is missing.
fn read_if_closed(path: &Path, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
    if path.is_file() && platform::has_writer(path) {
        return Ok(None);
    }
    match read_start(path, max_bytes) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Some(Vec::new())),
        content => content.map(Some),
    }
}

/// A buffered draft that takes its target's place on [`commit`](Self::commit), and is deleted if dropped.
#[derive(Debug)]
pub struct AtomicFile {
    draft: BufWriter<File>,
    /// `None` for an anonymous file, which the kernel deletes even if the process is killed.
    draft_path: Option<TempPath>,
    target: PathBuf,
}

impl AtomicFile {
    /// Starts a draft beside `path`. A symbolic link stays a link, and a file keeps its permissions.
    pub fn create(path: &Path) -> io::Result<Self> {
        let target = if path.is_symlink() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let existing = fs::metadata(&target).ok();
        // Renaming would happily replace a device or a file that its owner has protected.
        match &existing {
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not an ordinary file")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
            }
            _ => {}
        }
        let (draft, draft_path) = match target.parent().and_then(platform::create_anonymous_file) {
            Some(file) => (file, None),
            None => create_sibling(&target, |path| File::create_new(path))
                .map(|(file, path)| (file, Some(path)))?,
        };
        if let Some(old) = existing {
            // Some file systems, such as a memory card's, have no permissions to keep.
            let _ = draft.set_permissions(old.permissions());
        }
        Ok(Self { draft: BufWriter::with_capacity(1 << 16, draft), draft_path, target })
    }

    fn create_synced(path: &Path, content: &[u8]) -> io::Result<Self> {
        let mut file = Self::create(path)?;
        file.write_all(content)?;
        file.flush()?;
        file.draft.get_ref().sync_all()?;
        Ok(file)
    }

    /// Puts the draft in place.
    pub fn commit(self) -> io::Result<()> {
        self.commit_within(COMMIT_TIMEOUT)
    }

    fn commit_within(self, timeout: Duration) -> io::Result<()> {
        let (mut draft_path, target) = self.close_draft()?;
        rename_within(&draft_path, &target, timeout)?;
        draft_path.disable_cleanup(true);
        Ok(())
    }

    /// Commits the draft, whose content is `edited`, only if the target's is `expected`. Returns whether it did.
    ///
    /// A comparison before a rename would miss a save between the two, so this compares the displaced file.
    fn compare_and_swap(self, expected: &[u8], edited: &[u8]) -> io::Result<bool> {
        let has_content = |path: &Path, content: &[u8]| {
            read_if_closed(path, content.len() + 1).is_ok_and(|actual| actual.as_deref() == Some(content))
        };
        let (mut spare_path, target) = self.close_draft()?;
        if !target.exists() && expected.is_empty() {
            return rename_exclusive(spare_path, &target);
        }
        match exchange_files(&spare_path, &target) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            result => result?,
        }
        if has_content(&spare_path, expected) {
            return Ok(true);
        }
        // From here `spare_path` may hold the user's version, which an error must not delete.
        spare_path.disable_cleanup(true);
        exchange_files(&spare_path, &target)?;
        if has_content(&spare_path, edited) {
            fs::remove_file(&spare_path)?;
        } else {
            // A second save replaced the draft, and is the newest version.
            rename_within(&spare_path, &target, COMMIT_TIMEOUT)?;
        }
        Ok(false)
    }

    /// Returns the paths of the complete draft and of the target.
    fn close_draft(self) -> io::Result<(TempPath, PathBuf)> {
        let file = self.draft.into_inner()?;
        let draft_path = match self.draft_path {
            Some(path) => path,
            None => create_sibling(&self.target, |path| platform::link_anonymous_file(&file, path))?.1,
        };
        Ok((draft_path, self.target))
    }
}

/// Calls `create` with an unused temporary name in the directory of `target`.
fn create_sibling<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    let directory = target.parent().ok_or(ErrorKind::InvalidInput)?;
    Ok(tempfile::Builder::new().prefix(TEMPORARY_FILE_PREFIX).make_in(directory, create)?.into_parts())
}

fn rename_within(source: &Path, target: &Path, timeout: Duration) -> io::Result<()> {
    let start = Instant::now();
    while let Err(error) = fs::rename(source, target) {
        // Windows and Wine refuse for as long as a reader or a virus scanner has either file open.
        if !platform::is_sharing_error(&error) || start.elapsed() > timeout {
            return Err(error);
        }
        thread::sleep(RETRY_INTERVAL);
    }
    Ok(())
}

/// Renames `source` unless `target` exists, and returns whether it did.
fn rename_exclusive(source: TempPath, target: &Path) -> io::Result<bool> {
    match source.persist_noclobber(target) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        result => Ok(result.map(|()| true)?),
    }
}

fn exchange_files(spare_path: &Path, target: &Path) -> io::Result<()> {
    platform::exchange_atomically(spare_path, target).or_else(|_| exchange_by_renames(spare_path, target))
}

/// For Windows and network file systems. `target` is missing for a moment, and a file created then is kept.
fn exchange_by_renames(spare_path: &Path, target: &Path) -> io::Result<()> {
    let (_, mut displaced) = create_sibling(target, |path| File::create_new(path).map(drop))?;
    rename_within(target, &displaced, COMMIT_TIMEOUT)?;
    displaced.disable_cleanup(true);
    let mut replacement = TempPath::try_from_path(spare_path)?;
    replacement.disable_cleanup(true);
    match rename_exclusive(replacement, target) {
        Ok(true) => rename_within(&displaced, spare_path, COMMIT_TIMEOUT),
        Ok(false) => fs::remove_file(&displaced).and(Err(ErrorKind::NotFound.into())),
        Err(error) => rename_within(&displaced, target, COMMIT_TIMEOUT).and(Err(error)),
    }
}

impl Write for AtomicFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.draft.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.draft.seek(to)
    }
}
