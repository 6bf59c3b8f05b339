//! Builds with Cargo and asks it where the products are, since the layout of its build directory is private.

use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_metadata::Message;
use xshell::Cmd;

/// The files that one Cargo command built or found up to date.
pub struct Artifacts(pub Vec<PathBuf>);

impl Artifacts {
    /// Runs `command`, which is a `cargo build` or a `cargo test --no-run`.
    pub fn build(command: Cmd) -> Result<Self> {
        let messages = command.arg("--message-format=json-render-diagnostics").read()?;
        let mut paths = Vec::new();
        for message in Message::parse_stream(messages.as_bytes()) {
            if let Message::CompilerArtifact(artifact) = message? {
                paths.extend(artifact.filenames.into_iter().map(PathBuf::from));
            }
        }
        Ok(Self(paths))
    }

    /// The path of the artifact called `file_name`.
    pub fn find_file(&self, file_name: &str) -> Result<PathBuf> {
        let path = self.0.iter().find(|path| path.ends_with(file_name));
        path.cloned().with_context(|| format!("Cargo reported no artifact called {file_name}"))
    }
}
