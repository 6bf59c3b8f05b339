//! The panel's link, from Linux to a DLL under Wine.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use padfeel_host::panel::{Client, Request, Status};

use crate::rig::{Game, widths};

/// Tells this test's game from the others in the same prefix.
const MARK: u32 = 1234;
const SETTINGS: &str = "AppData/Roaming/padfeel/settings.toml";

#[track_caller]
fn wait_for<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

fn status(client: &mut Client) -> Option<Status> {
    client.send(&Request::Watch).ok()?;
    client.status().ok()?
}

#[test]
#[ignore = "needs Wine: cargo xtask test windows"]
fn a_linux_terminal_watches_and_tunes_a_game_under_wine() {
    let prefix = fs::canonicalize(env::var_os("WINEPREFIX").unwrap()).unwrap();
    for width in widths() {
        let game = Game::new(width, "routes").env("PADFEEL_HOLD_MS", MARK.to_string());
        fs::write(game.dir().join("padfeel.toml"), "").unwrap();
        let running = game.spawn(&["sound-by-name", "wait-for-quit"]);
        let mut client = wait_for("the game's session", || {
            let folders = Client::sessions(None).into_iter().filter(|folder| folder.starts_with(&prefix));
            let mut clients = folders.filter_map(|folder| Client::attach(&folder).ok());
            clients.find_map(|mut client| (status(&mut client)?.settings.hold_ms == MARK).then_some(client))
        });
        assert_eq!(client.folder().metadata().unwrap().permissions().mode() & 0o777, 0o700);

        let mut last_answer = Ok(String::new());
        // Aim is saved under this game's own name, so the other games in the prefix are not disturbed.
        let mut set_look_scale = |text: Option<&str>, expected: f64| {
            client.send(&Request::Set { key: "look_scale".into(), text: text.map(Into::into) }).unwrap();
            let answer =
                wait_for("the answer", || status(&mut client)?.saved.filter(|new| *new != last_answer));
            assert!(answer.is_ok(), "{answer:?}");
            last_answer = answer;
            wait_for("the change", || {
                status(&mut client).filter(|status| status.settings.look_scale == expected)
            });
            let users = prefix.join("drive_c/users").read_dir().unwrap().map(|user| user.unwrap().path());
            users.filter_map(|user| fs::read_to_string(user.join(SETTINGS)).ok()).collect::<String>()
        };
        let saved = set_look_scale(Some("77.5"), 77.5);
        assert!(saved.contains("jeux_vidéo_(2003)") && saved.contains("look_scale = 77.5"), "{saved}");
        assert!(!set_look_scale(None, 25.0).contains("77.5"));

        fs::write(game.dir().join("quit"), "").unwrap();
        running.finish();
        wait_for("the session's end", || {
            (!Client::sessions(None).contains(&client.folder().into())).then_some(())
        });
    }
}
