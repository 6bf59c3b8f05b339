//! What stands between a game and its DLLs.

use std::path::Path;

use anyhow::Result;
use padfeel_host::{Config, SessionOptions, game_profile};

use super::folder::{CORE, FORWARDERS, Folder, LOG, hooked};
use super::{Width, anti_cheat};
use crate::doctor::Finding;

/// Wine ignores a DLL beside the game unless it is told to prefer it.
pub const WINE_OVERRIDE: &str = "WINEDLLOVERRIDES=\"dinput8,dsound=n,b\"";

/// Checks the folder of `game`. It is an error only if that is no Windows game.
pub fn inspect(game: &Path) -> Result<Vec<Finding>> {
    let (width, folder) = (Width::of_game(game)?, Folder::of(game)?);
    let places = [CORE.to_owned()].into_iter().chain(FORWARDERS.map(|name| folder.place_for(name)));
    let mut findings: Vec<_> = places.map(|name| dll(&folder, &name, width)).collect();
    let redirected_log = folder.find_virtual_store_log();
    let log_paths: Vec<_> =
        folder.find(LOG).map(|name| folder.path.join(name)).into_iter().chain(redirected_log).collect();
    findings.extend(log_paths.iter().map(|path| Finding::good("Log", path.display().to_string())));
    if cfg!(unix) && log_paths.is_empty() && folder.is_ours(CORE) {
        let fix =
            format!("Start it with {WINE_OVERRIDE}; in Steam's launch options, put %command% after that.");
        findings.push(Finding::limited("Wine", "the game has not loaded the DLLs yet", fix));
    }
    findings.push(profile(game));
    findings.extend(never_loads(&folder, game));
    findings.extend(anti_cheat::find(&folder.path).map(|file| {
        let text = format!("{} belongs to an anti-cheat system", file.display());
        Finding::limited("Anti-cheat", text, "Run `padfeel uninstall` on the game before you play online.")
    }));
    Ok(findings)
}

fn dll(folder: &Folder, name: &str, width: Width) -> Finding {
    const FIX: &str = "Run `padfeel install` on the game.";
    match folder.read(name) {
        None => Finding::broken("DLLs", format!("{name} is not beside the game"), FIX),
        Some(_) if !folder.is_ours(name) => Finding::broken("DLLs", format!("{name} is not padfeel's"), FIX),
        Some(bytes) if Width::of_dll(&bytes) != Some(width) => {
            Finding::broken("DLLs", format!("{name} is not {width}, as the game is"), FIX)
        }
        Some(_) => Finding::good(
            "DLLs",
            match folder.find(&hooked(name)) {
                Some(next) => format!("{name} is in place, {width}, and passes its calls on to {next}"),
                None => format!("{name} is in place, {width}"),
            },
        ),
    }
}

fn profile(game: &Path) -> Finding {
    let Some(name) = game_profile(game) else {
        return Finding::good(
            "Profile",
            "none, so haptics and an analogue pad. `--profile fps` gives keys and mouse",
        );
    };
    match Config::load(&SessionOptions { profile: Some(name.clone()), ..SessionOptions::default() }) {
        Ok(config) => Finding::good("Profile", format!("{name}: {}", config.profile().title)),
        Err(error) => Finding::broken(
            "Profile",
            error.to_string(),
            "Mend the profile; until then the game runs without padfeel.",
        ),
    }
}

/// A game that reaches both APIs through COM alone, or uses neither, gives the DLLs no way in.
fn never_loads(folder: &Folder, game: &Path) -> Option<Finding> {
    let loads_one = |name: &str| folder.mentions(name, &["dinput8", "dsound"]);
    let is_library = |name: &&String| name.to_ascii_lowercase().ends_with(".dll");
    let is_in_chain = |name: &str| {
        ["dinput8", "dsound", "padfeel"].iter().any(|start| name.to_ascii_lowercase().starts_with(start))
    };
    if loads_one(&game.file_name()?.to_string_lossy()) {
        None
    } else if folder.find("SDL2.dll").is_some() {
        Some(Finding::limited(
            "Game",
            "the game is built on SDL2, which by default loads neither DLL",
            // Proton and recent Wine drop the first variable, and pass the second on under the first's name.
            "Start it with the variables SDL_AUDIODRIVER=directsound and WINESDL_AUDIODRIVER=directsound.",
        ))
    } else if folder.names.iter().filter(is_library).any(|name| !is_in_chain(name) && loads_one(name)) {
        None
    } else {
        Some(Finding::limited(
            "Game",
            "the program does not seem to use DirectInput 8 or DirectSound",
            "If it is a launcher, install for the game that it starts.",
        ))
    }
}
