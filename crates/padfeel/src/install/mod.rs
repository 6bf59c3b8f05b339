//! Puts the DLLs beside a Windows game, and takes them away again.
//!
//! Nothing of anyone else's is overwritten. Another mod's DLL is renamed to `NAMEHooked.dll`, which is where
//! ours passes its calls. A [`Record`] of that is written before anything changes, so even an install that was
//! cut short can be undone.

mod anti_cheat;
mod executable;
mod folder;
mod inspect;
mod lock;
mod profile;
mod record;
#[cfg(test)]
mod tests;
mod uninstall;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use padfeel_host::GAME_PROFILE_FILE;

use crate::interrupt::defer_termination;
use executable::Width;
use folder::{CORE, FORWARDERS, Folder, forwarder_places, hooked};
pub use inspect::{WINE_OVERRIDE, inspect};
use lock::lock_directory;
pub use profile::GameProfile;
use record::{Move, RECORD, Record};
pub use uninstall::uninstall;

/// How to install.
#[derive(Default)]
pub struct Options {
    /// The folder that holds `windows-x86` and `windows-x64`.
    pub dlls: Option<PathBuf>,
    pub profile: Option<GameProfile>,
    pub despite_anti_cheat: bool,
    /// Whether to replace a user's profile, and DLLs whose architecture another program needs.
    pub force: bool,
}

/// Installs, or brings an install up to date. Returns a line for each file that had to make way.
pub fn install(game: &Path, options: &Options) -> Result<Vec<String>> {
    let width = Width::of_game(game)?;
    let folder = Folder::of(game)?;
    if let Some(file) = anti_cheat::find(&folder.path).filter(|_| !options.despite_anti_cheat) {
        bail!(
            "nothing was installed, because {} belongs to an anti-cheat system, which may ban players for a \
             DLL in the game. If you only play offline, add --despite-anti-cheat",
            file.display()
        );
    }
    let source = find_dlls(options.dlls.as_deref(), width)?;
    let read = |name: &str| -> Result<Vec<u8>> {
        let path = source.join(name);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_right = folder::is_padfeel(&bytes) && Width::of_dll(&bytes) == Some(width);
        ensure!(is_right, "{} is not padfeel's {width} DLL", path.display());
        Ok(bytes)
    };

    let _lock = lock_directory(&folder.path)?;
    let folder = Folder::open(&folder.path)?;
    let managed_names = [CORE, RECORD].into_iter().chain(options.profile.as_ref().map(|_| GAME_PROFILE_FILE));
    for name in managed_names.map(str::to_owned).chain(forwarder_places()) {
        if let [first, second, ..] = folder.list_spellings(&name)[..] {
            bail!(
                "nothing was installed, because {first} and {second} are the same name to the game; move one away"
            );
        }
    }
    let mut record = Record::read_or_recover(&folder)?;
    let is_first = folder.find(CORE).is_none();
    ensure!(
        is_first || folder.is_ours(CORE),
        "the folder has a {CORE} that is not this one; move it away first"
    );
    let mut files = vec![(CORE.to_owned(), read(CORE)?)];
    let mut moves = Vec::new();
    for forwarder in FORWARDERS {
        let name = folder.place_for(forwarder);
        if let Some(other) = folder.find(&name).filter(|_| !folder.is_ours(&name)) {
            let to = hooked(&name);
            ensure!(
                folder.find(&to).is_none(),
                "{other} cannot be chained, because {to} is taken; move one away"
            );
            moves.push(Move { from: other.to_owned(), to });
        }
        files.push((name, read(forwarder)?));
    }
    if let Some(profile) = &options.profile
        && folder.read(GAME_PROFILE_FILE).as_deref() != Some(profile.source.as_bytes())
    {
        ensure!(
            options.force || profile.can_replace_existing(&folder, &record),
            "the folder has a {GAME_PROFILE_FILE} of yours; move it away, leave out --profile, or add --force to replace it"
        );
        profile.add_to_record(&mut record);
        files.push((GAME_PROFILE_FILE.to_owned(), profile.source.clone().into_bytes()));
    }
    let width_change = check_width_change(&folder, width, options.force)?;

    record.moves.extend(moves.iter().cloned());
    defer_termination(|_| {
        record.write(&folder)?;
        let changes = carry_out(&folder, &moves, &files);
        if changes.is_err() && is_first {
            let _the_first_error_says_more = uninstall::restore_directory(&folder.path);
        }
        Ok(width_change.into_iter().chain(changes?).collect())
    })
}

/// Describes the replacement of DLLs of the other architecture. A program of that architecture cannot load the new
/// ones, so it is an error while the directory has such a program, unless `force` is set.
fn check_width_change(folder: &Folder, width: Width, force: bool) -> Result<Option<String>> {
    let installed_width = folder.read(CORE).and_then(|bytes| Width::of_dll(&bytes));
    let Some(old_width) = installed_width.filter(|&old_width| old_width != width) else { return Ok(None) };
    let needs_old_dlls = |name: &&String| {
        name.to_ascii_lowercase().ends_with(".exe")
            && Width::of_game(&folder.path.join(name)).is_ok_and(|width| width == old_width)
    };
    if let Some(program) = folder.names.iter().find(needs_old_dlls).filter(|_| !force) {
        bail!(
            "nothing was installed, because the folder has the {old_width} DLLs, and {program} cannot load \
             {width} ones. Add --force to replace them"
        );
    }
    Ok(Some(format!("Replaced the {old_width} DLLs with {width} ones.")))
}

fn carry_out(folder: &Folder, moves: &[Move], files: &[(String, Vec<u8>)]) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for Move { from, to } in moves {
        folder.rename(from, to)?;
        changes.push(format!("Renamed {from} to {to}."));
    }
    let folder = Folder::open(&folder.path)?;
    for (name, bytes) in files {
        folder.write_file(name, bytes).with_context(|| {
            format!("cannot write {}; is the game running?", folder.path.join(name).display())
        })?;
    }
    Ok(changes)
}

/// The DLLs are beside the program in an archive, under `lib` or `share` in a package, and in `dist` in a checkout.
fn find_dlls(named: Option<&Path>, width: Width) -> Result<PathBuf> {
    let places = match named {
        Some(named) => vec![named.to_owned(), named.join("..")],
        None => {
            let program = env::current_exe().context("cannot tell where padfeel is")?;
            [".", "../lib/padfeel", "../share/padfeel", "../dist"]
                .map(|place| program.with_file_name(place))
                .into()
        }
    };
    let name = width.folder_name();
    places.iter().map(|place| place.join(name)).find(|folder| folder.is_dir()).with_context(|| {
        format!(
            "cannot find the folder {name}, with the {width} DLLs. It comes with padfeel's packages, and `cargo \
             xtask dist` builds it. Say where it is with --dlls"
        )
    })
}
