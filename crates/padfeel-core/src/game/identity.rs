//! Whether an executable is the one that a profile's addresses belong to.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::memory::Memory;

/// How sure padfeel is of the executable, and so what it may do with its memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recognition {
    /// Nothing is read or written.
    #[default]
    Unknown,
    /// The same name and version, perhaps patched: memory may be read.
    SameVersion,
    /// The same bytes: memory may also be written, if the player allows it.
    Exact,
}

/// A SHA-256 hash, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct FileHash(String);

impl FileHash {
    /// The hash of a file's contents.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// Its 64 digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for FileHash {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        let digits = digits.trim().to_ascii_lowercase();
        let valid = digits.len() == 64 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        valid.then_some(Self(digits)).ok_or("expected 64 hexadecimal digits, as `sha256sum` prints them")
    }
}

/// Text that only one version of a game has at one address.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VersionText {
    /// The text.
    pub text: String,
    /// Where it is once the game is loaded.
    pub address: u64,
}

/// A profile's `[executable]` section.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Identity {
    /// The file's name, in any letter case.
    pub name: String,
    /// The builds that the addresses are known to fit.
    pub sha256: Vec<FileHash>,
    /// The smallest that a patched copy can be, in bytes.
    pub min_size: usize,
    /// What a patched copy is recognised by.
    pub version: Option<VersionText>,
}

impl Identity {
    /// Whether any executable can match.
    pub fn is_given(&self) -> bool {
        !self.sha256.is_empty() || self.version.is_some()
    }

    /// Judges an executable by its file alone.
    pub fn recognise(&self, file_name: &str, bytes: &[u8]) -> Recognition {
        let has_version = |version: &VersionText| {
            !version.text.is_empty() && memchr::memmem::find(bytes, version.text.as_bytes()).is_some()
        };
        if bytes.len() < self.min_size {
            Recognition::Unknown
        } else if !self.sha256.is_empty() && self.sha256.contains(&FileHash::of(bytes)) {
            Recognition::Exact
        } else if self.name.eq_ignore_ascii_case(file_name) && self.version.as_ref().is_some_and(has_version)
        {
            Recognition::SameVersion
        } else {
            Recognition::Unknown
        }
    }

    /// Whether the version text is where it belongs. Another edition may have the same text elsewhere.
    pub(super) fn is_loaded_in(&self, memory: &dyn Memory) -> bool {
        self.version.as_ref().is_none_or(|version| {
            let mut found = vec![0; version.text.len()];
            memory.read(version.address, &mut found).is_ok() && found == version.text.as_bytes()
        })
    }
}

/// A running executable, judged against one profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Executable {
    pub(super) judged_by: Identity,
    pub(super) recognition: Recognition,
    pub(super) image: Range<u64>,
}

impl Executable {
    /// The executable whose file holds `bytes` and which is loaded at `image`. This hashes the file.
    pub fn new(identity: &Identity, file_name: &str, bytes: &[u8], image: Range<u64>) -> Self {
        Self { judged_by: identity.clone(), recognition: identity.recognise(file_name, bytes), image }
    }

    /// How well it matches the profile.
    pub fn recognition(&self) -> Recognition {
        self.recognition
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_exact_and_the_name_with_the_version_text_is_the_same_version() {
        let abc = "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD".to_owned();
        let version = Some(VersionText { text: "v1".into(), address: 0 });
        let identity =
            Identity { name: "game.exe".into(), sha256: vec![abc.try_into().unwrap()], min_size: 3, version };
        assert_eq!(identity.recognise("renamed.exe", b"abc"), Recognition::Exact);
        assert_eq!(identity.recognise("GAME.EXE", b"..v1.."), Recognition::SameVersion);
        for (name, bytes) in [("game.exe", "..v2.."), ("other.exe", "..v1.."), ("game.exe", "v1")] {
            assert_eq!(identity.recognise(name, bytes.as_bytes()), Recognition::Unknown);
        }
        assert_eq!(Identity::default().recognise("", b""), Recognition::Unknown);
    }
}
