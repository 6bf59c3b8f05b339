//! The panel's end of the link.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, process};

use serde::Deserialize;

use super::folder::{self, REQUEST_EXTENSION, STATUS_FILE};
use super::{FORMAT, Request, Status};
use crate::publish_file;

/// Why a session cannot be shown or told.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    /// Its folder cannot be used.
    #[error("cannot reach the game's padfeel: {0}")]
    Io(#[from] io::Error),
    /// It writes a status that this version does not read.
    #[error("the game runs another version of padfeel; use the panel that came with it")]
    OtherVersion,
}

/// Talks to one running session.
#[derive(Debug)]
pub struct Client {
    folder: PathBuf,
    requests_sent: u64,
}

impl Client {
    /// The folders of this user's running sessions, newest first: launchers, and DLLs on Windows or under Wine.
    /// With a `pid`, only that process's.
    pub fn sessions(pid: Option<u32>) -> Vec<PathBuf> {
        folder::running(pid)
    }

    /// Attaches to one of the [`sessions`](Self::sessions). Send [`Request::Watch`] twice a second from then on.
    pub fn attach(folder: &Path) -> Result<Self, LinkError> {
        folder::make_private(folder)?;
        Ok(Self { folder: folder.to_owned(), requests_sent: 0 })
    }

    /// The session's folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Leaves a request for the session, which takes them in order.
    pub fn send(&mut self, request: &Request) -> Result<(), LinkError> {
        self.requests_sent += 1;
        // Watches share one name, so they do not pile up while a game is frozen.
        let number = if *request == Request::Watch { 0 } else { self.requests_sent };
        let path = self.folder.join(format!("{}-{number:020}.{REQUEST_EXTENSION}", process::id()));
        Ok(publish_file(&path, &serde_json::to_vec(request).map_err(io::Error::from)?)?)
    }

    /// The newest status, or `None` until the session has noticed the panel.
    pub fn status(&self) -> Result<Option<Status>, LinkError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let json = match fs::read(self.folder.join(STATUS_FILE)) {
            // Windows denies access for the moment in which the file is replaced.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
                return Ok(None);
            }
            json => json?,
        };
        match serde_json::from_slice(&json) {
            Ok(Version { format: FORMAT }) => {
                serde_json::from_slice(&json).map_err(|_| LinkError::OtherVersion)
            }
            _ => Err(LinkError::OtherVersion),
        }
    }
}
