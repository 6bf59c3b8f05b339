//! The processor time and memory of a whole session, its watchdog included.

use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::json;

use crate::launch::*;

const SPAN: Duration = Duration::from_secs(15);

fn cpu_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    stats.map(|stat| Duration::from_nanos(stat.split(' ').next().unwrap().parse().unwrap())).sum()
}

/// The cost of `game`'s padfeel while `play` is called ten times a second.
fn cost_of(home: &Home, game: &mut Shell, mut play: impl FnMut(usize)) -> String {
    let processes = [game.pid(), home.find_watchdog()];
    let used = || processes.map(cpu_time).iter().sum::<Duration>();
    thread::sleep(Duration::from_secs(2));
    let (start, used_before) = (Instant::now(), used());
    for tick in 0..SPAN.as_millis() as usize / 100 {
        play(tick);
        thread::sleep(Duration::from_millis(100));
    }
    let percent = 100.0 * (used() - used_before).div_duration_f64(start.elapsed());
    let memory_mib = processes.map(resident_kib).iter().sum::<u64>() as f64 / 1024.0;
    format!("{percent:.2}% of a core, {memory_mib:.1} MiB")
}

pub fn measure() {
    let home = Home::new();
    let mut server = sound_server(&home, PIPEWIRE);
    let display = start_display(&home, &mut server);
    let start = |with_pad: bool, sound: bool| {
        let mut padfeel = home.command(PADFEEL);
        padfeel.args(["run", "--profile", "fps", "--"]).env("DISPLAY", &display);
        padfeel.envs(with_pad.then_some(("PADFEEL_PROBE_INPUT_FILE", "pad.json")));
        let _from_the_last_run = fs::remove_file(home.path("log"));
        let mut game = Shell::start(&mut padfeel, home.path("log"));
        game.tell("xev -geometry 320x240 -event expose >/dev/null &");
        if sound {
            game.tell(&format!("'{}' game 60 >/dev/null &", env::current_exe().unwrap().display()));
        }
        let streams = format!("{} {}", u8::from(sound), u8::from(with_pad));
        let count = "echo $(pactl list short sink-inputs | wc -l) $(pactl list short source-outputs | wc -l)";
        wait_until("the game plays, and is heard if there is a pad", || game.ask(count) == streams);
        assert_eq!(game.log().contains("no pad found"), !with_pad, "unplug every pad for this benchmark");
        game
    };

    let pad = FilePad::at(home.path("pad.json"));
    let fight = |tick: usize| {
        let angle = tick as f32 / 3.0;
        let sticks =
            json!({ "lx": angle.cos(), "ly": angle.sin(), "rx": 0.8 * angle.sin(), "ry": 0.3 * angle.cos() });
        pad.hold(json!({ "sticks": sticks, "triggers": { "rt": u8::from(tick % 10 < 7) } }));
    };
    println!(
        "| In combat: both sticks moving, firing, keys by XTEST | {} | |",
        cost_of(&home, &mut start(true, true), fight)
    );
    println!("| No pad, the game playing sound | {} | |", cost_of(&home, &mut start(false, true), |_| ()));
    println!("| No pad, the game silent | {} | |", cost_of(&home, &mut start(false, false), |_| ()));

    let [ours, plain] = [&[PADFEEL, "run", "--profile", "fps", "--", "true"][..], &["true"]].map(|words| {
        let once = |_| {
            let start = Instant::now();
            assert!(
                home.command(words[0])
                    .args(&words[1..])
                    .env("DISPLAY", &display)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            start.elapsed().as_secs_f64() * 1e3
        };
        crate::percentile(&(0..11).map(once).collect::<Vec<_>>(), 0.5)
    });
    println!(
        "| Start and end of a game that exits at once | {ours:.1} ms | without padfeel: {plain:.1} ms |"
    );
}
