//! Finds the files of anti-cheat systems, which take a DLL beside the game for a cheat.

use std::iter;
use std::path::{Path, PathBuf};

use super::folder::Folder;

/// How their files and folders begin, in lower case and with letters and digits only.
const BEGINNINGS: &[&str] = &[
    "anticheat",
    "battleye",
    "beclient",
    "beservice",
    "blackcipher",
    "easyanticheat",
    "eaanticheat",
    "equ8",
    "faceit",
    "gameguard",
    "hshield",
    "mhyprot",
    "pbcldll",
    "pbsvdll",
    "pnkbstr",
    "punkbuster",
    "startprotectedgame",
    "vgksys",
    "x3xem",
    "xigncode",
];

/// Folders that games keep their executable in, below their own.
const INNER_FOLDERS: &[&str] =
    &["bin", "bin32", "bin64", "binaries", "system", "win32", "win64", "x64", "x86"];

/// Looks in `folder`, in the folders directly inside it, and upwards as far as the game's own.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let is_inner = |folder: &Path| INNER_FOLDERS.contains(&plain_name(folder).as_str());
    // Unreal games keep theirs in GAME/PROJECT/Binaries/Win64.
    let is_project =
        |folder: &Path| folder.join("Binaries").is_dir() && folder.with_file_name("Engine").is_dir();
    let upwards = iter::successors(Some(folder), |folder| {
        folder.parent().filter(|_| is_inner(folder) || is_project(folder))
    });
    let inside = entries(folder).filter(|entry| entry.is_dir());
    let mut candidates = upwards.map(Path::to_owned).chain(inside).flat_map(|folder| entries(&folder));
    candidates.find(|entry| BEGINNINGS.iter().any(|beginning| plain_name(entry).starts_with(beginning)))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    Folder::open(folder)
        .into_iter()
        .flat_map(|Folder { path, names }| names.into_iter().map(move |name| path.join(name)))
}

fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
