//! The main job, on a real game: walk, turn and fire from the pad, and feel the shots.

use std::{env, fs};

use serde_json::json;

use crate::launch::*;

struct Game {
    /// A shell beside the game, with its display and its sound server.
    beside: Shell,
    log: String,
}

impl Game {
    fn console(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into_owned()
    }

    fn lines_with(&self, text: &str) -> usize {
        self.console().lines().filter(|line| line.contains(text)).count()
    }

    /// The game's own word on where the player stands, and faces in degrees.
    fn view(&mut self) -> ([f32; 2], f32) {
        let earlier = self.lines_with(") : ");
        self.beside.ask("xdotool key F5");
        wait_until("the game logs its view", || self.lines_with(") : ") > earlier);
        let console = self.console();
        let line = console.lines().rfind(|line| line.contains(") : ")).unwrap();
        let words = line.rsplit_once('(').unwrap().1.split([' ', ')', ':']);
        let numbers: Vec<f32> = words.filter_map(|word| word.parse().ok()).collect();
        ([numbers[0], numbers[1]], numbers[3])
    }
}

#[test]
#[ignore = "needs OpenArena: cargo xtask test game"]
fn the_pad_walks_turns_and_fires_and_only_the_games_shots_are_felt() {
    let home = Home::new();
    write_bangs(&home);
    let program = env::var_os("INSTALLED_PROGRAM").unwrap_or(PADFEEL.into());
    std::os::unix::fs::symlink(program, home.path("padfeel")).unwrap();
    let mut rig = home.command(rig_script("with-openarena.sh"));
    rig.env("GAME_WRAP", "./padfeel --verbose run --profile fps --").env("GAME_ARGS", "+bind F6 s_volume 0");
    rig.env("PADFEEL_REPORT", "report.json").env("PADFEEL_PROBE_INPUT_FILE", "pad.json");
    let mut beside = Shell::start(&mut rig, home.path("log"));
    let mut game = Game { log: beside.ask("echo $GAME_LOG"), beside };
    let pad = FilePad::at(home.path("pad.json"));
    wait_until("the game is in play", || {
        home.report()["focused"] == true && home.report()["menu_active"] == false
    });

    let ([x, y], _) = game.view();
    // The spawn point is random and may face a wall, so the walk is a curve.
    pad.hold(json!({ "sticks": { "ly": 1, "rx": -0.4 } }));
    wait_until(
        "the player has walked",
        || matches!(game.view(), ([to_x, to_y], _) if (to_x - x).hypot(to_y - y) > 40.0),
    );
    pad.hold(json!({}));
    wait_until("the player has stopped turning", || game.view().1 == game.view().1);

    let (_, yaw) = game.view();
    pad.hold(json!({ "sticks": { "rx": 0.4 } }));
    wait_until("the player has turned right", || {
        (30.0..150.0).contains(&(yaw - game.view().1).rem_euclid(360.0))
    });
    pad.hold(json!({}));

    let played = home.fresh_report()["pulses_played"].as_u64().unwrap();
    pad.hold(json!({ "triggers": { "rt": 1 } }));
    wait_until("forty shots are fired", || game.lines_with("machgf") >= 40);
    pad.hold(json!({}));
    wait_until("the trigger is released", || home.report()["firing"] == false);
    let pulse_count = home.fresh_report()["pulses_played"].as_u64().unwrap() - played;
    let shot_count = game.lines_with("machgf");
    println!("{shot_count} shots, {pulse_count} pulses played");
    let ratio = pulse_count as f64 / shot_count as f64;
    assert!((0.8..=1.2).contains(&ratio), "{pulse_count} pulses for {shot_count} shots");
    let last_rumble =
        |game: &Game| game.console().lines().rfind(|line| line.contains("rumble: ")).unwrap().to_owned();
    wait_until("the motors stop", || last_rumble(&game).ends_with("low 0.00, high 0.00"));

    // The map has sounds of its own, so the game is turned down: any pulse now would be the other program's.
    game.beside.ask("xdotool key F6");
    home.wait_for_more("frames_heard", 48_000);
    let detected = home.count("pulses_detected");
    game.beside.tell(&format!("{PLAY_BANGS} &"));
    wait_until("the bangs play", || game.beside.ask("pactl list short sink-inputs | wc -l") == "2");
    home.wait_for_more("frames_heard", 3 * 48_000);
    assert_eq!(home.count("pulses_detected"), detected);

    // The console frees the cursor, as other games' menus do.
    game.beside.ask("xdotool key shift+Escape");
    wait_until("the menu layer is in force", || home.report()["menu_active"] == true);
}
