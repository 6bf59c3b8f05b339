//! Menus and game memory, in a 32-bit stand-in for Halo: with the DLLs, and under the Linux launcher.

use std::process::Command;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::rig::{Game, Run, Running, Width, compile, take_the_screen};

const AT_HALOS_ADDRESS: &str = "-Wl,--image-base=0x400000,--disable-dynamicbase";
const UNDER_LAUNCHER: [&str; 6] = ["run", "--profile", "halo", "--", "wine", "halo.exe"];
const HALO_PROFILE: &str = include_str!("../../../padfeel-core/profiles/halo.toml");

fn stand_in(defines: &[&str]) -> Game {
    let exe = compile(Width::X86, "stand_in", &[&[AT_HALOS_ADDRESS], defines].concat());
    let game = Game::without_padfeel(&exe);
    game.add(&exe, "halo.exe");
    game
}

fn with_dlls(defines: &[&str]) -> Game {
    stand_in(defines).with_padfeel(Width::X86)
}

fn with_writes_allowed(game: Game) -> Game {
    game.env("HALO_A10_GAMEPAD", "1").env("HALO_A10_AUTOPLAY", "1").env("HALO_CTLLOG", "1")
}

/// What the stand-in has printed, without padfeel's own lines.
fn events(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter(|line| !line.contains("padfeel")).collect()
}

/// A player, with the mailbox for a pad.
struct Player<'a> {
    game: &'a Game,
    running: Running<'a>,
    sequence: u64,
}

impl<'a> Player<'a> {
    fn at_main_menu(game: &'a Game, running: Running<'a>) -> Self {
        let mut player = Self { game, running, sequence: 0 };
        player.hold_until(json!({}), "main menu");
        player.wait_for_menu(true);
        player
    }

    fn hold_while(&mut self, mut pad: Value, waiting: impl Fn(&Run) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while waiting(&self.running.so_far()) {
            assert!(Instant::now() < deadline, "gave up while holding {pad}\n{}", self.running.so_far());
            self.sequence += 1;
            pad["sequence"] = self.sequence.into();
            pad["issued_at_ms"] = (SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64).into();
            pad["timeout_ms"] = 2000.into();
            fs::write(self.game.dir().join("next.json"), pad.to_string()).unwrap();
            fs::rename(self.game.dir().join("next.json"), self.game.dir().join("pad.json")).unwrap();
            thread::sleep(Duration::from_millis(25));
        }
    }

    fn hold_until(&mut self, pad: Value, event: &str) {
        self.hold_while(pad, |run| !events(run).contains(&event));
    }

    fn wait_for_menu(&mut self, active: bool) {
        self.hold_while(json!({}), |run| {
            run.report["menu_active"] != active || run.report["focused"] != true
        });
    }

    fn let_go_and_finish(self) -> Run {
        fs::remove_file(self.game.dir().join("pad.json")).unwrap();
        self.running.finish()
    }

    fn play_pause_and_quit(mut self) {
        self.hold_until(json!({"buttons": ["A"]}), "campaign");
        self.wait_for_menu(false);
        self.hold_until(json!({"sticks": {"ly": 1}}), "walk");
        self.hold_until(json!({"triggers": {"rt": 1}}), "fire");
        self.hold_until(json!({"buttons": ["MENU"]}), "paused");
        self.wait_for_menu(true);
        self.hold_until(json!({"dpad": ["up"]}), "row 2");
        // The launcher forgets a game that has gone, so its last report may not name it.
        assert_eq!(self.running.so_far().report["executable"], "same_version");
        self.hold_until(json!({"buttons": ["A"]}), "quit");
        let run = self.let_go_and_finish();
        assert_eq!(
            events(&run),
            ["main menu", "campaign", "walk", "fire", "paused", "row 2", "quit"],
            "{run}"
        );
        assert_eq!(run.report["memory_writes"], 0, "{run}");
    }
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_pad_alone_goes_from_launch_to_play_pause_and_quit() {
    let _screen = take_the_screen();
    let game = with_writes_allowed(with_dlls(&[]))
        .env("PADFEEL_PROBE_INPUT_FILE", "pad.json")
        .env("PADFEEL_PROFILE", "halo");
    Player::at_main_menu(&game, game.spawn_program("halo.exe", &[])).play_pause_and_quit();
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_pad_alone_goes_from_launch_to_play_pause_and_quit_under_the_launcher() {
    let _screen = take_the_screen();
    let game = stand_in(&[]).env("PADFEEL_PROBE_INPUT_FILE", "pad.json");
    Player::at_main_menu(&game, game.spawn_padfeel(&UNDER_LAUNCHER)).play_pause_and_quit();
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_game_that_confines_the_cursor_gets_motion_and_clicks_under_the_launcher() {
    let _screen = take_the_screen();
    let game = Game::without_padfeel(&compile(Width::X86, "clipped_cursor", &[]))
        .env("PADFEEL_PROBE_INPUT_FILE", "pad.json");
    let running = game.spawn_padfeel(&["run", "--profile", "fps", "--", "wine", "game.exe"]);
    let mut player = Player { game: &game, running, sequence: 0 };
    player.hold_until(json!({}), "clipped");
    player.hold_until(json!({"sticks": {"rx": 1}}), "moved to the edge");
    player.hold_until(json!({"triggers": {"rt": 1}}), "clicked");
    player.let_go_and_finish();
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn taps_click_the_intended_rows_with_no_profile_named() {
    let _screen = take_the_screen();
    let game = with_dlls(&[]).env("HALO_TAPSEQ", "100:0.4:0.54, 100:0.95:0.05, 100:0.6:0.63");
    let run = game.spawn_program("halo.exe", &[]).finish();
    assert_eq!(events(&run), ["main menu", "settings", "missed", "quit"], "{run}");
    let frame_count =
        run.report["pointer_frames"].as_u64().unwrap_or_else(|| panic!("no `pointer_frames`\n{run}"));
    assert!(
        (3..=3 * 4).contains(&frame_count),
        "expected at most three frames and a click for each tap\n{run}"
    );
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_head_points_and_the_trigger_clicks_under_the_launcher() {
    let _screen = take_the_screen();
    // The launcher times a click by the clock, so a state read can miss it in a game that has stalled.
    let game = stand_in(&["-DBUFFERED_CLICKS"]).env("PADFEEL_PROBE_INPUT_FILE", "pad.json");
    let game = game.env("HALO_GAZE_POINTER", "1").env("HALO_SIM_HEAD", "0,-5");
    let mut player = Player::at_main_menu(&game, game.spawn_padfeel(&UNDER_LAUNCHER));
    player.hold_until(json!({"triggers": {"rt": 1}}), "quit");
    assert_eq!(events(&player.let_go_and_finish()), ["main menu", "quit"]);
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_different_executable_gets_no_read_and_no_write() {
    let _screen = take_the_screen();
    let game = with_writes_allowed(with_dlls(&["-DANOTHER_GAME"])).env("PADFEEL_PROFILE", "halo");
    let run = game
        .env("HALO_PADSEQ", "100:105:A")
        .env("HALO_PROBE_FRAMES", "120")
        .spawn_program("halo.exe", &[])
        .finish();
    assert_eq!(
        events(&run),
        ["main menu", "jump"],
        "the menu flag is set, but is not padfeel's to read\n{run}"
    );
    assert_eq!((&run.report["memory_reads"], &run.report["memory_writes"]), (&json!(0), &json!(0)));
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn an_exact_executable_is_written_on_request_and_survives_a_wild_pointer() {
    let _screen = take_the_screen();
    let game =
        with_writes_allowed(with_dlls(&[])).env("HALO_PADSEQ", "100:105:A").env("HALO_PROBE_FRAMES", "130");
    let hash = Command::new("sha256sum").arg("halo.exe").current_dir(game.dir()).output().unwrap().stdout;
    let listed = format!("sha256 = [\"{}\", ", String::from_utf8_lossy(&hash[..64]));
    fs::write(game.dir().join("padfeel.toml"), HALO_PROFILE.replace("sha256 = [", &listed)).unwrap();
    let run = game.spawn_program("halo.exe", &[]).finish();
    assert_eq!(events(&run), ["main menu", "difficulty 2", "campaign", "button 7 does 7"], "{run}");
    assert!(run.log.contains("[ctl] frame=60 disabled=0 header=255"), "{run}");
    assert!(run.report["memory_errors"].as_u64() > Some(0), "{run}");
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn the_probe_command_finds_the_cursor_and_measures_its_curve() {
    let _screen = take_the_screen();
    let run = stand_in(&[]).spawn_padfeel(&["probe", "--wait", "1", "--", "wine", "halo.exe"]).finish();
    for line in ["cursor = [\"i32[base + 0x318F84]\", \"i32[base + 0x318F88]\"]", "size = [640, 480]"] {
        assert!(run.stdout.contains(line), "{run}");
    }
    assert!(run.stdout.contains("8:11 12:19 16:28 32:80 64:257 96:529"), "{run}");
}
