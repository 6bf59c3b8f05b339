//! padfeel.exe, installing the real DLLs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use crate::rig::{Game, compile, stage, widths};

fn files(game: &Game) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(game.dir()).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_modded_game_runs_with_padfeel_after_install_and_is_as_it_was_after_uninstall() {
    for width in widths() {
        let game = Game::without_padfeel(&compile(width, "routes", &[]));
        game.add(&compile(width, "chained", &["-shared", "-Wl,--kill-at", "-DLOADER"]), "dinput8.dll");
        game.add(&compile(width, "chained", &["-shared", "-Wl,--kill-at"]), "DSound.dll");
        let before = files(&game);
        let padfeel = |arguments| game.spawn_program(stage().join("padfeel.exe"), arguments).finish();

        padfeel(&["install", "game.exe", "--profile", "fps"]);
        let run = game.run(&["input-by-name", "sound-by-name"]);
        assert_eq!(run.stdout, "the mod made DirectInput\nthe mod made DirectSound\n", "{run}");
        assert_eq!(run.report["attached"]["directinput"][0], "DirectInput8Create", "{run}");
        assert_eq!(run.report["attached"]["directsound"][0], "DirectSoundCreate8", "{run}");
        assert_eq!(run.report["profile"], *game.dir().file_name().unwrap().to_string_lossy(), "{run}");

        padfeel(&["uninstall", "game.exe"]);
        assert!(files(&game) == before, "{:?}", files(&game).keys());
    }
}
