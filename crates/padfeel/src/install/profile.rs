//! The profile that an install copies beside the game, and when that copy may be replaced or removed.

use std::fs;
use std::path::PathBuf;

use padfeel_core::game::FileHash;
use padfeel_core::profile::BUNDLED;
use padfeel_core::text;
use padfeel_host::{GAME_PROFILE_FILE, read_start};
use serde::{Deserialize, Serialize};

use super::folder::Folder;
use super::record::Record;

/// The bundled profiles of the first release, whose records have no [`ProfileOrigin`].
const FIRST_RELEASE_SHA256: [&str; 4] = [
    "3ec2f703b2d17d964dcd16431964e2ae3bdefe247b8f069d760243bc348ae131",
    "a2ff606d133af3f262f09a11945ff67e1513f20db533fbea907d6901cc8f1c60",
    "58f3214f5007e32c3c620d8947bb987a5c8625949528abdacc3562004c6154e0",
    "b486dc84da0b68641835c4cf92dbc46f3124ff8dc2f34509166170096a36df61",
];

/// The profile that `--profile` names.
pub struct GameProfile {
    pub source: String,
    /// `None` for a bundled profile.
    pub path: Option<PathBuf>,
}

/// Where the installed profile was copied from.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProfileOrigin {
    Bundled,
    File(String),
}

/// What deleting a profile beside the game would lose.
#[derive(PartialEq)]
pub enum ProfileState {
    /// An unedited copy of a bundled profile, or of a file that still has the same text.
    Reproducible,
    /// An unedited copy of a user's file that has since been changed, moved or deleted.
    OnlyCopy,
    UserWritten,
}

impl GameProfile {
    /// Whether the directory has no profile, a reproducible one, or an earlier copy of this one's file.
    pub(super) fn can_replace_existing(&self, folder: &Folder, record: &Record) -> bool {
        folder.find(GAME_PROFILE_FILE).is_none_or(|name| match get_state(folder, name, record) {
            ProfileState::Reproducible => true,
            ProfileState::OnlyCopy => record.profile_origin == Some(self.get_origin()),
            ProfileState::UserWritten => false,
        })
    }

    pub(super) fn add_to_record(&self, record: &mut Record) {
        record.profile_sha256 = Some(FileHash::of(self.source.as_bytes()).as_str().to_owned());
        record.profile_origin = Some(self.get_origin());
    }

    fn get_origin(&self) -> ProfileOrigin {
        self.path.as_ref().map_or(ProfileOrigin::Bundled, |path| {
            ProfileOrigin::File(fs::canonicalize(path).as_ref().unwrap_or(path).display().to_string())
        })
    }
}

pub fn is_bundled(content: &[u8]) -> bool {
    BUNDLED.iter().any(|(_, source)| source.as_bytes() == content)
        || FIRST_RELEASE_SHA256.contains(&FileHash::of(content).as_str())
}

/// The state of the file `name`, which is a spelling of [`GAME_PROFILE_FILE`].
pub fn get_state(folder: &Folder, name: &str, record: &Record) -> ProfileState {
    let is_recorded =
        |content: &Vec<u8>| Some(FileHash::of(content).as_str()) == record.profile_sha256.as_deref();
    let Some(content) = folder.read(name).filter(is_recorded) else { return ProfileState::UserWritten };
    let is_reproducible = match &record.profile_origin {
        Some(ProfileOrigin::Bundled) => true,
        Some(ProfileOrigin::File(path)) => {
            read_start(path.as_ref(), text::MAX_FILE_BYTES).is_ok_and(|original| text::decode(&original).as_bytes() == content)
                // The original may have become a link to the copy.
                && !same_file::is_same_file(path, folder.path.join(name)).unwrap_or(true)
        }
        None => false,
    };
    if is_reproducible || is_bundled(&content) { ProfileState::Reproducible } else { ProfileState::OnlyCopy }
}
