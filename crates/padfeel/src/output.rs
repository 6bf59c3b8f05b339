//! Writing a command's output files: all complete or none, and never over a file of the user's.

use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use padfeel_host::{AtomicFile, check_replaceable};

use crate::interrupt::defer_termination;

/// The `--force` option of the commands that write files.
#[derive(Clone, Copy, clap::Args)]
pub struct Overwrite {
    /// Also replace files that are not an earlier output of this command
    #[arg(long)]
    force: bool,
}

/// One file that a command writes.
pub trait Output {
    fn get_path(&self) -> &Path;

    /// Whether the existing file, which begins with `head`, is an earlier version of this output.
    fn is_earlier_version(&self, head: &[u8]) -> bool;

    fn write_content(&self, writer: &mut OutputWriter) -> Result<()>;
}

/// An output whose content is in memory.
pub struct BufferedOutput {
    pub path: PathBuf,
    pub content: Vec<u8>,
    /// Bytes that every version contains. With `None`, only a file with the same content is an earlier version.
    pub marker: Option<&'static [u8]>,
}

impl Output for BufferedOutput {
    fn get_path(&self) -> &Path {
        &self.path
    }

    fn is_earlier_version(&self, head: &[u8]) -> bool {
        match self.marker {
            Some(marker) => memchr::memmem::find(head, marker).is_some(),
            None => padfeel_host::read_start(&self.path, self.content.len() + 1)
                .is_ok_and(|existing| existing == self.content),
        }
    }

    fn write_content(&self, writer: &mut OutputWriter) -> Result<()> {
        Ok(writer.write_all(&self.content)?)
    }
}

impl Overwrite {
    /// Fails if `path` cannot be written, or holds a file that neither `is_earlier_version` nor `--force` permits.
    pub fn check_path(self, path: &Path, is_earlier_version: impl FnOnce(&[u8]) -> bool) -> Result<()> {
        AtomicFile::create(path).with_context(|| describe_failure(path))?;
        let result = if self.force { Ok(()) } else { check_replaceable(path, is_earlier_version) };
        let add_advice = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => anyhow!("{error}; choose another name, or add --force to replace it"),
            _ => error.into(),
        };
        result.map_err(add_advice).with_context(|| describe_failure(path))
    }

    /// Writes every output before it commits the first, so an error or a signal leaves the directory as it was.
    pub fn save_outputs(self, outputs: &[impl Output]) -> Result<()> {
        let check_outputs = || {
            outputs.iter().try_for_each(|output| {
                self.check_path(output.get_path(), |head| output.is_earlier_version(head))
            })
        };
        defer_termination(|is_interrupted| {
            check_outputs()?;
            let mut drafts = Vec::new();
            for output in outputs {
                let write_draft = || {
                    let mut writer =
                        OutputWriter { file: AtomicFile::create(output.get_path())?, is_interrupted };
                    output.write_content(&mut writer)?;
                    writer.flush()?;
                    anyhow::Ok(writer.file)
                };
                drafts.push(write_draft().with_context(|| describe_failure(output.get_path()))?);
            }
            // Another program may have created one of the files during a long write.
            check_outputs()?;
            outputs.iter().zip(drafts).try_for_each(|(output, draft)| {
                draft.commit().with_context(|| describe_failure(output.get_path()))
            })
        })
    }
}

fn describe_failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A draft whose writes fail once a termination signal is pending.
pub struct OutputWriter<'a> {
    file: AtomicFile,
    is_interrupted: &'a dyn Fn() -> bool,
}

impl Write for OutputWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.is_interrupted)() {
            return Err(io::Error::other("a signal ended the command"));
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for OutputWriter<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
