//! A game's folder, with names matched in any letter case, as Windows and Wine match them.

use std::path::{self, Component, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use memchr::memmem;
use padfeel_host::{read_start, replace_file};

pub const CORE: &str = "padfeel.dll";
pub const FORWARDERS: [&str; 2] = ["dinput8.dll", "dsound.dll"];
pub const LOG: &str = "padfeel.log";

/// How much of a program is searched for names.
const MAX_SEARCH_BYTES: usize = 64 << 20;

/// The names in the folder when it was opened.
pub struct Folder {
    pub path: PathBuf,
    pub names: Vec<String>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        names.sort();
        Ok(Self { path: path.to_owned(), names })
    }

    /// The folder that `file` is in.
    pub fn of(file: &Path) -> Result<Self> {
        Self::open(path::absolute(file)?.parent().context("name the game's .exe")?)
    }

    /// The name as it is spelt here.
    pub fn find(&self, name: &str) -> Option<&str> {
        let spellings = self.list_spellings(name);
        spellings.iter().find(|known| **known == name).or(spellings.first()).copied()
    }

    /// Every name here that equals `name` apart from letter case. Linux allows more than one.
    pub fn list_spellings(&self, name: &str) -> Vec<&str> {
        self.names.iter().map(String::as_str).filter(|known| known.eq_ignore_ascii_case(name)).collect()
    }

    /// The log that Windows redirected, as it does for a program from before Vista in a protected directory.
    pub fn find_virtual_store_log(&self) -> Option<PathBuf> {
        let mut path = PathBuf::from(env::var_os("LOCALAPPDATA")?).join("VirtualStore");
        let directory = fs::canonicalize(&self.path).ok()?;
        path.extend(directory.components().filter(|component| matches!(component, Component::Normal(_))));
        Some(path.join(LOG)).filter(|path| path.is_file())
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        read_start(&self.path.join(self.find(name)?), MAX_SEARCH_BYTES).ok()
    }

    /// Fails if `name` is a file that cannot be opened.
    pub fn check_readable(&self, name: &str) -> Result<()> {
        let paths = self.list_spellings(name).into_iter().map(|spelling| self.path.join(spelling));
        for path in paths.filter(|path| path.is_file()) {
            fs::File::open(&path)
                .with_context(|| format!("nothing was changed, because {} cannot be read", path.display()))?;
        }
        Ok(())
    }

    /// Replaces `name`. A link is replaced too, as writing through it would change a file outside the directory.
    pub fn write_file(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let path = self.path.join(self.find(name).unwrap_or(name));
        if path.is_symlink() {
            fs::remove_file(&path)?;
        }
        replace_file(&path, content)
    }

    pub fn is_ours(&self, name: &str) -> bool {
        self.read(name).is_some_and(|bytes| is_padfeel(&bytes))
    }

    /// Whether the program `name` has one of `words` in it, in any letter case, as narrow or wide text.
    pub fn mentions(&self, name: &str, words: &[&str]) -> bool {
        let mut bytes = self.read(name).unwrap_or_default();
        bytes.make_ascii_lowercase();
        words.iter().map(|word| word.to_ascii_lowercase()).any(|word| {
            let wide: Vec<u8> = word.encode_utf16().flat_map(u16::to_le_bytes).collect();
            [word.as_bytes(), &wide].iter().any(|needle| memmem::find(&bytes, needle).is_some())
        })
    }

    /// The name that our `forwarder` takes. An ASI loader needs to keep its own, and goes on to ours by itself.
    pub fn place_for(&self, forwarder: &str) -> String {
        let next = hooked(forwarder);
        if self.mentions(forwarder, &[&next]) && !self.is_ours(forwarder) {
            next
        } else {
            forwarder.to_owned()
        }
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        let path = self.path.join(from);
        fs::rename(&path, self.path.join(to)).with_context(|| format!("cannot rename {}", path.display()))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        fs::remove_file(&path)
            .with_context(|| format!("cannot remove {}; is the game running?", path.display()))
    }
}

/// Every name that one of our forwarders can have.
pub fn forwarder_places() -> impl Iterator<Item = String> {
    FORWARDERS.into_iter().flat_map(|name| [name.to_owned(), hooked(name)])
}

/// The DLL that `name` passes its calls to.
pub fn hooked(name: &str) -> String {
    name.replace(".dll", "Hooked.dll")
}

/// All three DLLs name the export through which they meet.
pub fn is_padfeel(dll: &[u8]) -> bool {
    memmem::find(dll, b"padfeel_attach").is_some()
}
