//! `padfeel panel` in tmux, attached to `padfeel run`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::thread;

use rustix::process::Signal;
use serde_json::json;

use crate::launch::{FilePad, Home, PADFEEL, Shell, wait_until};
use crate::{refusal, text};

const SETTINGS: &str = ".config/padfeel/settings.toml";

/// A terminal of 80 by 24 with the panel in it.
struct Terminal<'a>(&'a Home);

impl<'a> Terminal<'a> {
    /// The panel's environment differs from the game's, as it does when Steam starts the game.
    fn open(home: &'a Home, game: &Shell) -> Self {
        let terminal = Self(home);
        let script =
            r#"XDG_RUNTIME_DIR= HOME=/nowhere "$0" panel --pid "$1"; echo "ended with $?"; read line"#;
        terminal.tmux(&["new", "-d", "-x80", "-y24", "sh", "-c", script, PADFEEL, &game.pid().to_string()]);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = self.0.command("tmux");
        tmux.env("LANG", "C.UTF-8").args(["-u", "-S"]).arg(self.0.path("tmux")).args(args);
        text(&tmux.output().expect("this test needs tmux: run scripts/setup test").stdout)
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    fn screen(&self) -> String {
        self.tmux(&["capture-pane", "-p"])
    }

    /// Any run of spaces counts as one.
    #[track_caller]
    fn expect(&self, words: &str) {
        wait_until(words, || self.screen().split_whitespace().collect::<Vec<_>>().join(" ").contains(words));
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("{}", self.screen());
        }
        self.tmux(&["kill-server"]);
    }
}

fn start_game(home: &Home, settings: &str) -> (Shell, FilePad) {
    fs::create_dir_all(home.path(".config/padfeel")).unwrap();
    fs::write(home.path(SETTINGS), settings).unwrap();
    let pad = FilePad::at(home.path("pad.json"));
    let mut command = home.padfeel(&[]);
    (Shell::start(command.env("PADFEEL_PROBE_INPUT_FILE", "pad.json"), home.path("log")), pad)
}

#[test]
fn the_player_watches_tests_and_tunes_a_running_game() {
    let home = Home::new();
    let settings = "# Tuned for the sofa\nstrength = 1.0  # not too hard\nmin_interval_ms = 5000\n";
    let (mut game, pad) = start_game(&home, settings);
    let terminal = Terminal::open(&home, &game);
    terminal.expect("0 detected · 0 played");
    pad.hold(json!({ "triggers": { "lt": 0.75 } }));
    terminal.expect("LT ███████░░ 0.75");

    terminal.press(&["t", "t"]);
    for words in ["1 played", "state ready", "held 1 too fast for the link"] {
        terminal.expect(words);
    }

    terminal.press(&["Right", "Right", "Right"]);
    terminal.expect("Saved strength = 1.15");
    assert_eq!(home.read(SETTINGS), settings.replace("1.0", "1.15"));
    terminal.press(&["Down", "Down", "Down", "Down", "Down", "Space"]);
    terminal.expect("head pointer ◂ on ▸");
    terminal.expect("strength 1.15");
    terminal.expect("Saved head_pointer = true");
    terminal.press(&["d"]);
    terminal.expect("head pointer ◂ off ▸");

    terminal.press(&["Tab"]);
    terminal.expect("left stick gamepad");
    terminal.press(&["Tab"]);
    terminal.expect("controller_connected true");
    fs::write(home.path(SETTINGS), "strength = loud\n").unwrap();
    terminal.expect("The last good version is kept");

    assert!(game.finish().success());
    terminal.expect("Waiting for a game");
    terminal.press(&["q"]);
    terminal.expect("ended with 0");
}

#[test]
fn a_setting_that_run_cannot_apply_cannot_be_changed_in_the_panel() {
    let home = Home::new();
    let (game, _pad) = start_game(&home, "self_gain_db = 6\n");
    let terminal = Terminal::open(&home, &game);
    terminal.expect("0 played");
    terminal.press(&["Down"; 9]);
    terminal.expect("self gain db ◂ n/a ▸");
    terminal.press(&["Right"]);
    terminal.expect("`self_gain_db` has no effect");
    assert_eq!(home.read(SETTINGS), "self_gain_db = 6\n");
}

#[test]
fn a_change_that_cannot_be_saved_still_applies_and_loses_nothing() {
    let home = Home::new();
    let (game, _pad) = start_game(&home, "# mine\n");
    fs::set_permissions(home.path(SETTINGS), fs::Permissions::from_mode(0o444)).unwrap();
    let terminal = Terminal::open(&home, &game);
    terminal.expect("strength ◂ 1.00 ▸");
    terminal.press(&["Left"]);
    terminal.expect("applies, but is not saved");
    // The second change ends the first one's echo, so 0.95 is the session's own word.
    terminal.press(&["Down", "Left"]);
    terminal.expect("sensitivity ◂ 0.45 ▸");
    terminal.expect("strength 0.95");
    assert_eq!(home.read(SETTINGS), "# mine\n");
}

#[test]
fn the_link_is_private_and_quiet_and_outlives_no_game() {
    let home = Home::new();
    let (game, _pad) = start_game(&home, "");
    let folder = || Some(fs::read_dir(home.path("padfeel/sessions")).ok()?.next()?.ok()?.path());
    wait_until("the session has a folder", || {
        folder().is_some_and(|folder| folder.read_dir().unwrap().count() > 0)
    });
    let status = folder().unwrap().join("status.json");
    assert_eq!(folder().unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(!status.exists());

    Terminal::open(&home, &game).expect("0 played");
    wait_until("the session stops writing for nobody", || !status.exists());

    let terminal = Terminal::open(&home, &game);
    terminal.expect("0 played");
    game.signal(Signal::STOP);
    terminal.expect("not answering");
    game.signal(Signal::KILL);
    terminal.expect("Waiting for a game");
}

#[test]
fn without_a_terminal_the_panel_says_so() {
    assert!(refusal(&Home::new(), &["panel"]).contains("needs a terminal"));
}
