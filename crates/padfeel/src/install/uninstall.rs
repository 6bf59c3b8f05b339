//! Undoes an install, whether or not it finished.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use padfeel_host::{GAME_PROFILE_FILE, TEMPORARY_FILE_PREFIX, is_dll_log};

use super::folder::{CORE, Folder, LOG, forwarder_places};
use super::lock::lock_directory;
use super::profile::{self, ProfileState};
use super::record::{Move, RECORD, Record};
use crate::interrupt::defer_termination;

/// Restores the directory of `game`, which may be the directory itself. Returns a line for each change.
pub fn uninstall(game: &Path) -> Result<Vec<String>> {
    ensure!(game.exists(), "there is no {}", game.display());
    let directory = if game.is_dir() { Folder::open(game)? } else { Folder::of(game)? }.path;
    let _lock = lock_directory(&directory)?;
    defer_termination(|_| restore_directory(&directory))
}

/// The caller holds the lock of `directory`.
pub(super) fn restore_directory(directory: &Path) -> Result<Vec<String>> {
    let folder = Folder::open(directory)?;
    let record = Record::read_or_recover(&folder)?;
    let mut changes = Vec::new();
    let remove_file = |name: &str| folder.remove(name).map(|()| format!("removed {name}"));

    // padfeel.dll goes first: Windows refuses that while the game runs, and then nothing has changed.
    for name in [CORE.to_owned()].into_iter().chain(forwarder_places()) {
        for spelling in folder.list_spellings(&name).into_iter().filter(|spelling| folder.is_ours(spelling)) {
            changes.push(remove_file(spelling)?);
        }
    }
    for Move { from, to } in record.moves.iter().rev() {
        let folder = Folder::open(directory)?;
        match (folder.find(to), folder.find(from)) {
            (None, _) => {}
            (Some(to), Some(from)) => {
                changes.push(format!("kept {to} under that name, as there is a {from}"))
            }
            (Some(to), None) => {
                folder.rename(to, from)?;
                changes.push(format!("renamed {to} back to {from}"));
            }
        }
    }
    for name in folder.list_spellings(GAME_PROFILE_FILE) {
        match profile::get_state(&folder, name, &record) {
            ProfileState::Reproducible => changes.push(remove_file(name)?),
            ProfileState::OnlyCopy => {
                changes.push(format!("kept {name}, which may be the only copy of your profile"))
            }
            ProfileState::UserWritten if changes.is_empty() => {}
            ProfileState::UserWritten => {
                changes.push(format!("kept {name}, which you have written or edited"))
            }
        }
    }
    if let Some(path) = folder.find_virtual_store_log().filter(|path| is_dll_log(path)) {
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        changes.push(format!("removed {}", path.display()));
    }
    // A killed install can leave a temporary file, whose suffix is six random characters, beside its record.
    let is_leftover = |name: &&str| {
        let suffix = name.strip_prefix(TEMPORARY_FILE_PREFIX).unwrap_or_default();
        suffix.len() == 6
            && suffix.chars().all(|c| c.is_ascii_alphanumeric())
            && folder.find(RECORD).is_some()
            && directory.join(name).is_file()
    };
    let leftovers = folder.names.iter().map(String::as_str).filter(is_leftover);
    let log = folder.find(LOG).filter(|name| is_dll_log(&directory.join(name)));
    for name in leftovers.chain(log).chain(folder.find(RECORD)) {
        changes.push(remove_file(name)?);
    }
    Ok(changes)
}
