//! Living in someone else's process: loading, chaining, failing and leaving.

use std::fs;

use serde_json::json;

use crate::rig::{Game, compile, widths};

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn every_export_is_there_by_name_and_by_ordinal() {
    for width in widths() {
        let run = Game::new(width, "routes").run(&["exports"]);
        assert!(run.log.contains("dsound.dll forwards to"), "{run}");
        assert!(!run.log.contains("ERROR") && !run.log.contains("WARN"), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_game_runs_when_padfeel_dll_is_damaged() {
    for width in widths() {
        let game = Game::new(width, "routes");
        fs::write(game.dir().join("padfeel.dll"), "cut short").unwrap();
        let run = game.run(&["sound-by-name", "input-by-name", "sound-by-com"]);
        assert!(run.log.contains("cannot load padfeel.dll"), "{run}");
        assert!(run.report.is_null(), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_log_goes_to_the_temporary_folder_when_it_cannot_be_beside_the_game() {
    for width in widths() {
        let game = Game::new(width, "routes");
        // Permissions would not stop a superuser.
        fs::create_dir(game.dir().join("padfeel.log")).unwrap();
        let run = game.run(&["temporary-folder-above", "sound-by-name"]);
        let temporary = game.dir().with_file_name("padfeel.log");
        assert!(fs::read_to_string(temporary).unwrap().contains("attached directsound"), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_game_goes_on_after_a_panic() {
    for width in widths() {
        let steps = ["sound-by-name", "input-by-name", "panic", "sound-by-name", "input-by-com"];
        let run = Game::new(width, "routes").run(&steps);
        assert!(run.log.contains("provoked by a test; passing through"), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_is_tapped_by_export_by_ordinal_and_by_com() {
    for width in widths() {
        let game = Game::new(width, "routes");
        let run = game.run(&["input-by-name", "sound-by-name", "unload", "sound-by-ordinal", "input-by-com"]);
        let attached = &run.report["attached"];
        assert_eq!(attached["directsound"], json!(["DirectSoundCreate8", "DirectSoundCreate"]), "{run}");
        assert_eq!(attached["directinput"], json!(["DirectInput8Create", "COM"]), "{run}");
        assert!(!run.log.contains("ERROR") && !run.log.contains("exit"), "{run}");

        game.add(&compile(width, "routes", &["-shared"]), "eax.dll");
        for steps in [["load-dsound", "sound-by-com"], ["load-dinput8", "sound-by-library"]] {
            let run = game.run(&steps);
            assert_eq!(run.report["attached"]["directsound"], json!(["COM"]), "{run}");
        }
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_game_runs_with_a_broken_profile_and_the_log_points_at_the_line() {
    for width in widths() {
        let game = Game::new(width, "routes");
        fs::write(game.dir().join("padfeel.toml"), "[gameplay]\na = \"spcae\"\n").unwrap();
        let run = game.run(&["sound-by-name", "input-by-name", "input-by-com"]);
        assert!(run.log.contains("passing through") && run.log.contains("padfeel.toml, line 2"), "{run}");
        assert!(run.report.is_null(), "{run}");

        let game = game.env("PADFEEL_PROFILE", "fps");
        assert_eq!(game.run(&["sound-by-name"]).report["profile"], "fps");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn another_mod_with_the_same_dll_name_keeps_working() {
    for width in widths() {
        let game = Game::new(width, "routes");
        let other_mod = compile(width, "chained", &["-shared", "-Wl,--kill-at"]);
        game.add(&other_mod, "dinput8Hooked.dll");
        game.add(&other_mod, "dsoundHooked.dll");
        // The mod lacks the export at that ordinal, so the system's DLL answers.
        let run = game.run(&["input-by-name", "sound-by-name", "sound-by-ordinal"]);
        assert_eq!(run.stdout, "the mod made DirectInput\nthe mod made DirectSound\n", "{run}");
        let attached = &run.report["attached"];
        assert_eq!(attached["directsound"], json!(["DirectSoundCreate8", "DirectSoundCreate"]), "{run}");
        assert!(attached["chain"]["dsound.dll"].as_str().unwrap().ends_with("dsoundHooked.dll"), "{run}");

        let run = game.run(&["load-dsound", "sound-by-com", "input-by-com"]);
        assert_eq!(run.stdout, "the mod's factory made DirectSound\n", "{run}");
        assert_eq!(run.report["attached"]["directsound"], json!(["COM"]), "{run}");

        game.add(&compile(width, "chained", &["-shared", "-Wl,--kill-at", "-DLOADER"]), "dinput8.dll");
        game.add(&width.dlls().join("dinput8.dll"), "dinput8Hooked.dll");
        let run = game.run(&["input-by-name"]);
        assert_eq!(run.stdout, "the mod made DirectInput\n", "{run}");
        assert_eq!(run.report["attached"]["directinput"], json!(["DirectInput8Create"]), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn dllmain_loads_no_dll_and_a_chained_mod_still_starts_before_a_game_that_imports_it() {
    for width in widths() {
        let other_mod = compile(width, "chained", &["-shared", "-Wl,--kill-at"]);
        let game = Game::new(width, "routes");
        game.add(&other_mod, "dsoundHooked.dll");
        let run = game.run(&["load-dsound", "expect-only-forwarder", "sound-by-com"]);
        assert_eq!(run.report["attached"]["directsound"], json!(["COM"]), "{run}");

        let game = Game::new(width, "imports");
        game.add(&other_mod, "dinput8Hooked.dll");
        game.run(&[]);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_object_with_a_copied_vtable_gets_the_methods_of_its_own_class() {
    for width in widths() {
        let steps = ["load-dsound", "sound-by-copied-vtable", "input-by-copied-vtable"];
        let run = Game::new(width, "routes").run(&steps);
        assert_eq!(run.report["attached"]["directsound"], json!(["COM"]), "{run}");
        assert_eq!(run.report["attached"]["directinput"], json!(["COM"]), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_padfeel_log_that_padfeel_did_not_write_is_left_unchanged() {
    // Long enough that a log of padfeel's would be truncated.
    let notes = "the player's notes\n".repeat(5000);
    for width in widths() {
        let game = Game::new(width, "routes");
        fs::write(game.dir().join("padfeel.log"), &notes).unwrap();
        assert!(game.run(&["temporary-folder-above", "sound-by-name"]).log == notes);
        let fallback_log = fs::read_to_string(game.dir().with_file_name("padfeel.log")).unwrap();
        assert!(fallback_log.contains("attached directsound"), "{fallback_log}");

        fs::write(game.dir().join("padfeel.dll"), "cut short").unwrap();
        assert!(game.run(&["sound-by-name"]).log == notes);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn each_run_appends_to_the_log_until_it_is_long() {
    for width in widths() {
        let game = Game::new(width, "routes");
        game.run(&["sound-by-name"]);
        let log = game.run(&["sound-by-name"]).log;
        assert_eq!(log.matches("attached directsound").count(), 2, "{log}");
        fs::write(game.dir().join("padfeel.log"), log.repeat(200)).unwrap();
        assert_eq!(game.run(&["sound-by-name"]).log.matches("attached directsound").count(), 1);
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_log_and_the_report_say_that_self_gain_db_has_no_effect() {
    for width in widths() {
        let game = Game::new(width, "routes").env("PADFEEL_SELF_GAIN_DB", "6");
        let running = game.spawn(&["sound-by-name", "wait-for-quit"]);
        running.wait_until(|run| run.log.contains("`self_gain_db` = 6.0 has no effect"));
        fs::write(game.dir().join("quit"), "").unwrap();
        let run = running.finish();
        assert!(run.report["inapplicable_settings"]["self_gain_db"].is_string(), "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_dll_name_resolves_to_the_forwarder_right_after_padfeel_has_used_the_system_dll() {
    for width in widths() {
        let game = Game::new(width, "routes");
        for first_step in ["load-dinput8", "sound-device-id"] {
            let run = game.run(&[first_step, "sound-by-name"]);
            assert_eq!(
                run.report["attached"]["directsound"],
                json!(["DirectSoundCreate8"]),
                "{first_step}\n{run}"
            );
        }
    }
}
