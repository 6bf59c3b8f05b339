//! Where sessions keep their folders, and how a panel finds them.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, process};

use tempfile::TempDir;

pub const STATUS_FILE: &str = "status.json";
pub const REQUEST_EXTENSION: &str = "request";
/// Open and locked for as long as the session lives.
const LOCK_FILE: &str = "padfeel-session.lock";
/// A younger folder may be about to be locked.
const SWEEP_AGE: Duration = Duration::from_secs(60);

/// A session's folder, which is removed when this is dropped.
pub struct Folder {
    // Closed first, as Windows removes no folder with an open file in it.
    _lock: File,
    folder: TempDir,
}

impl Folder {
    /// Makes a folder, and clears away those of sessions that were killed.
    pub fn create() -> io::Result<Self> {
        let root = roots().find(|root| fs::create_dir_all(root).is_ok());
        let root = root.ok_or_else(|| io::Error::other("there is no runtime or cache folder to write in"))?;
        let is_old = |folder: &Path| started(folder).elapsed().is_ok_and(|age| age > SWEEP_AGE);
        for dead in entries(&root).filter(|folder| is_old(folder) && is_locked(folder) == Some(false)) {
            let _ = fs::remove_dir_all(dead);
        }
        let folder = tempfile::Builder::new().prefix(&name_prefix(process::id())).tempdir_in(root)?;
        make_private(folder.path())?;
        let lock = File::create_new(folder.path().join(LOCK_FILE))?;
        lock.lock()?;
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The folders of this user's running sessions, or of one process's, newest first.
pub fn running(pid: Option<u32>) -> Vec<PathBuf> {
    let nearby = roots().flat_map(|root| entries(&root)).filter(|folder| is_locked(folder) == Some(true));
    let prefix = pid.map(name_prefix).unwrap_or_default();
    let is_wanted =
        |folder: &PathBuf| folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
    let mut folders: Vec<_> = nearby.chain(held_open()).filter(is_wanted).collect();
    folders.sort_by_cached_key(|folder| {
        (std::cmp::Reverse(started(folder)), folder.file_name().map(ToOwned::to_owned))
    });
    // A link or a container can give one folder two paths.
    folders.dedup_by(|a, b| a.file_name() == b.file_name());
    folders
}

/// Windows keeps a user's application data private already, but Wine does not.
pub fn make_private(folder: &Path) -> io::Result<()> {
    cfg_select! {
        unix => fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700)),
        _ => fs::metadata(folder).map(drop),
    }
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name_prefix(pid: u32) -> String {
    format!("{pid}-")
}

/// The runtime folder is in memory, but not every login has one.
fn roots() -> impl Iterator<Item = PathBuf> {
    let variables: &[_] =
        if cfg!(windows) { &["LOCALAPPDATA"] } else { &["XDG_RUNTIME_DIR", "XDG_CACHE_HOME"] };
    let named =
        variables.iter().filter_map(env::var_os).map(PathBuf::from).filter(|folder| folder.is_absolute());
    named
        .chain(env::home_dir().map(|home| home.join(".cache")))
        .map(|folder| folder.join("padfeel").join("sessions"))
}

fn is_locked(folder: &Path) -> Option<bool> {
    let lock = File::open(folder.join(LOCK_FILE)).ok()?;
    match lock.try_lock_shared() {
        Ok(()) => Some(false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}

fn started(folder: &Path) -> SystemTime {
    fs::metadata(folder.join(LOCK_FILE)).and_then(|lock| lock.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// Finds sessions in any Wine prefix, container or environment, by the lock files that processes hold open.
/// Wine's server holds those of every Windows program.
#[cfg(target_os = "linux")]
fn held_open() -> Vec<PathBuf> {
    use std::os::unix::fs::MetadataExt;

    let owner = |process: &Path| fs::metadata(process).map(|process| process.uid()).ok();
    let user = owner(Path::new("/proc/self"));
    let mut folders = Vec::new();
    for process in entries(Path::new("/proc")).filter(|process| owner(process) == user) {
        let name = fs::read_to_string(process.join("comm")).unwrap_or_default();
        let is_wine = name.starts_with("wineserver");
        if !is_wine && !name.starts_with("padfeel") {
            continue;
        }
        let open_files = entries(&process.join("fd")).filter_map(|descriptor| fs::read_link(descriptor).ok());
        for mut folder in open_files.filter(|file| file.ends_with(LOCK_FILE)) {
            folder.pop();
            if !folder.is_dir() {
                // In a Flatpak, the path means something only from the process's own root.
                folder = process.join("root").join(folder.strip_prefix("/").unwrap_or(&folder));
            }
            // Another panel may have the file open just to test its lock. Wine's locks are of another kind.
            if is_wine || is_locked(&folder) == Some(true) {
                folders.push(folder);
            }
        }
    }
    folders
}

#[cfg(not(target_os = "linux"))]
fn held_open() -> Vec<PathBuf> {
    Vec::new()
}
