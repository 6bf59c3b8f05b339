//! One install or uninstall at a time in a game's directory. The lock leaves no file, even after a kill.

use std::fs::File;
use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Waits for the lock, which is held until the returned file is closed.
pub fn lock_directory(directory: &Path) -> Result<File> {
    let mut has_logged = false;
    loop {
        let advice = if cfg!(windows) { "; run this as administrator" } else { "" };
        let describe_failure = || format!("cannot lock {}{advice}", directory.display());
        if let Some(lock) = try_lock_directory(directory).with_context(describe_failure)? {
            return Ok(lock);
        }
        if !std::mem::replace(&mut has_logged, true) {
            log::info!("waiting for another install or uninstall in {}", directory.display());
        }
        thread::sleep(POLL_INTERVAL);
    }
}

#[cfg(not(windows))]
fn try_lock_directory(directory: &Path) -> io::Result<Option<File>> {
    let file = File::open(directory)?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Ok(None),
        result => Ok(result.map(|()| Some(file))?),
    }
}

/// Windows cannot lock a directory, so this opens an unshared file that is deleted when it is closed.
#[cfg(windows)]
fn try_lock_directory(directory: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.open(directory.join("padfeel-install.lock")) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        file => file.map(Some),
    }
}
