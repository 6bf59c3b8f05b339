//! What an install changed, kept in the game's folder for `uninstall`.

use anyhow::{Context, Result, ensure};
use padfeel_core::text;
use padfeel_host::GAME_PROFILE_FILE;
use serde::{Deserialize, Serialize};

use super::folder::{CORE, Folder, forwarder_places, hooked};
use super::profile::{self, GameProfile, ProfileOrigin};

pub const RECORD: &str = "padfeel-install.json";
const FORMAT: u32 = 1;

/// Our own DLLs are not listed: they are known by their content, however they got there.
#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// Other mods' DLLs that made way, oldest first.
    pub moves: Vec<Move>,
    /// The hash of the profile as it was written, if one was.
    pub profile_sha256: Option<String>,
    pub profile_origin: Option<ProfileOrigin>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

impl Default for Record {
    fn default() -> Self {
        Self { format: FORMAT, moves: Vec::new(), profile_sha256: None, profile_origin: None }
    }
}

impl Record {
    pub fn read_or_recover(folder: &Folder) -> Result<Self> {
        // An unreadable file would pass for another mod's DLL, or for a missing record.
        for name in [CORE, RECORD].map(str::to_owned).into_iter().chain(forwarder_places()) {
            folder.check_readable(&name)?;
        }
        let Some(bytes) = folder.read(RECORD) else { return Ok(Self::recover(folder)) };
        let path = folder.path.join(RECORD);
        let fields: serde_json::Value = serde_json::from_str(&text::decode(&bytes)).unwrap_or_default();
        ensure!(
            fields["format"].as_u64() <= Some(FORMAT.into()),
            "{} was written by a newer padfeel",
            path.display()
        );
        let Ok(record) = serde_json::from_value::<Self>(fields) else {
            log::warn!("{} is damaged, so the changes to undo are inferred from the files", path.display());
            return Ok(Self::recover(folder));
        };
        // The folder may have come from a stranger, whose record must not move other files.
        ensure!(
            record.moves.iter().all(Move::is_in_a_chain),
            "{} lists files that padfeel never moves; delete it, and try again",
            path.display()
        );
        Ok(record)
    }

    /// Infers a record from the files: another mod's DLL that one of ours passes its calls to had that one's name.
    fn recover(folder: &Folder) -> Self {
        let mut record = Self::default();
        let is_installed = folder.is_ours(CORE) || folder.find(RECORD).is_some();
        for from in forwarder_places() {
            let to = hooked(&from);
            let was_taken_over = folder.is_ours(&from) || is_installed && folder.find(&from).is_none();
            if was_taken_over && folder.find(&to).is_some() && !folder.is_ours(&to) {
                record.moves.push(Move { from, to });
            }
        }
        if let Some(content) =
            folder.read(GAME_PROFILE_FILE).filter(|content| is_installed && profile::is_bundled(content))
        {
            GameProfile { source: text::decode(&content).into_owned(), path: None }
                .add_to_record(&mut record);
        }
        record
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        folder.write_file(RECORD, &serde_json::to_vec_pretty(self)?).with_context(|| {
            let fix = if cfg!(windows) {
                "run this as administrator"
            } else {
                "make it and its directory writable"
            };
            format!(
                "nothing was installed, because {} cannot be written to; {fix}",
                folder.path.join(RECORD).display()
            )
        })
    }
}

impl Move {
    fn is_in_a_chain(&self) -> bool {
        forwarder_places().any(|place| place.eq_ignore_ascii_case(&self.from) && hooked(&place) == self.to)
    }
}
