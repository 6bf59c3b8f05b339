//! Ten minutes of random play with faults, for leaks and for anything that sticks.

use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::Signal;
use serde_json::json;

use crate::desktop::Desktop;
use crate::launch::*;

const LENGTH: Duration = Duration::from_secs(600);
const BUTTONS: [&str; 8] = ["A", "B", "X", "Y", "LSHOULDER", "RSHOULDER", "LTHUMB", "RTHUMB"];

#[test]
#[ignore = "takes ten minutes: cargo xtask soak"]
fn nothing_leaks_or_sticks() {
    let mut desktop = Desktop::start(&["--profile", "fps", "--record", "soak.padfeel"]);
    let mut server = sound_server(&desktop.home, PIPEWIRE);
    desktop.game.tell(&format!("while :; do {PLAY_BANGS} 2>/dev/null; sleep 0.2; done &"));
    fs::create_dir_all(desktop.home.path(".config/padfeel")).unwrap();
    let pid = desktop.game.pid();
    let count = |what: &str| fs::read_dir(format!("/proc/{pid}/{what}")).unwrap().count();

    let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
    let mut footprints = Vec::new();
    while start.elapsed() < LENGTH {
        desktop.focus(desktop.game_window);
        for _ in 0..100 {
            let mut axis = || 2.0 * random.f32() - 1.0;
            let sticks = json!({ "lx": axis(), "ly": axis(), "rx": axis(), "ry": axis() });
            let buttons = random.choose_multiple(BUTTONS, 2);
            desktop
                .pad
                .hold(json!({ "sticks": sticks, "buttons": buttons, "triggers": { "rt": random.f32() } }));
            thread::sleep(Duration::from_millis(random.u64(20..200)));
        }
        match footprints.len() % 4 {
            0 => {
                server.finish();
                server = sound_server(&desktop.home, PIPEWIRE);
            }
            1 => drop(server.ask("pactl set-default-sink quad")),
            2 => {
                let settings = format!("strength = {}\n", 0.5 + random.f32());
                fs::write(desktop.home.path(".config/padfeel/settings.toml"), settings).unwrap();
            }
            _ => {
                desktop.game.signal(Signal::STOP);
                thread::sleep(Duration::from_secs(2));
                desktop.game.signal(Signal::CONT);
            }
        }
        // The detector has learnt the bangs as the player's gun, so with fire released they are someone else's.
        desktop.pad.hold(json!({ "buttons": ["A"], "triggers": { "rt": 1 } }));
        desktop.home.wait_for_more("pulses_played", 1);
        desktop.focus(desktop.other_window);
        desktop.wait_for_release();
        footprints.push((resident_kib(pid), count("fd"), count("task")));
    }

    desktop.game.signal(Signal::TERM);
    desktop.game.finish();
    let report = desktop.home.report();
    let (early, last) = (footprints[4], footprints[footprints.len() - 1]);
    println!("{} faults; KiB, files and threads: {early:?} early, {last:?} at the end", footprints.len());
    println!("{} presses, {} pulses played", report["presses"], report["pulses_played"]);
    assert_eq!(report["presses"], report["releases"]);
    // A file is open for a moment with each report and each reading of the pad.
    assert!(last.0 < early.0 + 2048 && last.1 <= early.1 + 2 && last.2 == early.2, "{footprints:?}");
    assert!(
        desktop.home.command(PADFEEL).args(["replay", "soak.padfeel"]).output().unwrap().status.success()
    );
}
