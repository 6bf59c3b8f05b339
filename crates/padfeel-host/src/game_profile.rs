//! Which profile a Windows game gets when the player names none.

use std::path::Path;

use padfeel_core::Profile;
use padfeel_core::game::Recognition;
use padfeel_core::profile::BUNDLED;

use crate::session::read_start;

/// The name of a game's own profile, in its folder.
pub const GAME_PROFILE_FILE: &str = "padfeel.toml";

/// No game that a bundled profile knows is larger, and hashing more would slow the start.
const MAX_EXECUTABLE_BYTES: usize = 16 << 20;

/// The file beside `executable` if there is one, or else the bundled profile that recognises it.
pub fn game_profile(executable: &Path) -> Option<String> {
    let own = executable.with_file_name(GAME_PROFILE_FILE);
    if own.exists() {
        return Some(own.to_string_lossy().into_owned());
    }
    let file_name = executable.file_name()?.to_string_lossy();
    let bytes = read_start(executable, MAX_EXECUTABLE_BYTES).ok()?;
    let mut profiles = BUNDLED.iter().filter_map(|(name, _)| Profile::bundled(name).ok());
    let recognises =
        |profile: &Profile| profile.executable.recognise(&file_name, &bytes) != Recognition::Unknown;
    profiles.find(recognises).map(|profile| profile.name)
}
