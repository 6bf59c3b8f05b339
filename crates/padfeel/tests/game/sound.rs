//! The game's sound is heard, and no other, on both sound servers.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::Value;

use crate::launch::*;

const SECOND_OF_FRAMES: u64 = 48_000;
const BANG_FRAMES: u64 = SECOND_OF_FRAMES * 8 / 10;
/// The manual's pause of 2 s, a server's restart, the wait for the next bang, and two reports at 1 s each.
const RESUME_TIMEOUT: Duration = Duration::from_secs(8);

struct Rig {
    game: Shell,
    server: Shell,
    home: Home,
}

impl Rig {
    fn start(server: &str) -> Self {
        Self::start_with(server, |_| ())
    }

    fn start_with(server: &str, adjust: impl FnOnce(&mut Command)) -> Self {
        let home = Home::new();
        let server = sound_server(&home, server);
        let mut padfeel = home.padfeel_alone(&[]);
        adjust(&mut padfeel);
        Self { game: Shell::start(&mut padfeel, home.path("log")), server, home }
    }

    /// A game whose bangs are being felt.
    fn banging(server: &str) -> Self {
        let mut rig = Self::start(server);
        rig.game.tell(&format!("{PLAY_BANGS} &"));
        rig.feels_bangs();
        rig
    }

    /// Checks that pulses start or resume in time, and that each of the next bangs then gives one.
    #[track_caller]
    fn feels_bangs(&self) {
        let start = Instant::now();
        self.home.wait_for_more("pulses_played", 1);
        assert!(start.elapsed() < RESUME_TIMEOUT, "the first pulse took {:?}", start.elapsed());
        let before = self.home.report();
        let get_increase =
            |report: &Value, field: &str| report[field].as_u64().unwrap() - before[field].as_u64().unwrap();
        wait_until("three bangs are heard", || {
            get_increase(&self.home.report(), "frames_heard") >= 3 * BANG_FRAMES
        });
        let after = self.home.report();
        let bang_count = get_increase(&after, "frames_heard") as f64 / BANG_FRAMES as f64;
        let pulse_count = get_increase(&after, "pulses_played");
        // Either end of the span may fall between a bang and its pulse.
        assert!((pulse_count as f64 - bang_count).abs() < 1.5, "{pulse_count} pulses for {bang_count} bangs");
    }

    #[track_caller]
    fn hears_streams(&self, count: u64) {
        wait_until(&format!("{count} streams are heard"), || self.home.report()["sound_streams"] == count);
    }
}

fn another_programs_sound_is_never_heard(server: &str) {
    let mut rig = Rig::start_with(server, |padfeel| {
        padfeel.env("PADFEEL_AUDIO_CAPTURE_WAV", "heard.wav").env("PADFEEL_AUDIO_CAPTURE_SECONDS", "300");
    });
    rig.server.tell(&format!("{PLAY_BANGS} &"));
    // Streams that end at once race with the tap that is being opened on them.
    rig.game.ask("for n in 1 2 3 4 5 6 7 8; do timeout 0.0$n pacat /dev/zero; done");
    rig.game.tell(&format!("{PLAY_SILENCE} &"));
    rig.home.wait_for_more("frames_heard", 2 * SECOND_OF_FRAMES);
    rig.game.tell("kill $!");
    rig.hears_streams(0);
    rig.home.fresh_report();
    assert_eq!(rig.server.ask("pactl list short sink-inputs | wc -l"), "1", "the bangs still play");
    assert!(rig.game.finish().success());

    assert_eq!(rig.home.count("pulses_detected"), 0);
    let mut heard = hound::WavReader::open(rig.home.path("heard.wav")).unwrap();
    assert!(u64::from(heard.duration()) >= 2 * SECOND_OF_FRAMES);
    assert!(heard.samples::<i16>().all(|sample| sample.unwrap() == 0));
}

fn haptics_go_on_when_the_output_device_changes_or_goes(server: &str) {
    let mut rig = Rig::banging(server);
    let stream = rig.server.ask("pactl list short sink-inputs | cut -f1");
    let sink = rig.server.ask("pactl load-module module-null-sink sink_name=headphones rate=44100");
    let move_stream = format!("pactl move-sink-input {stream} headphones && echo moved");
    wait_until("the stream moves", || rig.server.ask(&move_stream) == "moved");
    rig.feels_bangs();
    rig.server.ask(&format!("pactl unload-module {sink}"));
    rig.feels_bangs();
}

fn the_game_plays_on_and_is_felt_through_switches_between_stereo_and_surround(server: &str) {
    let mut rig = Rig::banging(server);
    let streams = "pactl list short sink-inputs | cut -f1";
    let stream = rig.server.ask(streams);
    // As a headset does when it connects.
    for pause_s in [0.1, 0.5, 0.55, 0.6] {
        rig.server.ask(&format!(
            "for sink in quad speakers; do pactl set-default-sink $sink; sleep {pause_s}; done"
        ));
    }
    for sink in ["quad", "speakers"].repeat(3) {
        rig.feels_bangs();
        rig.server.ask(&format!("pactl set-default-sink {sink}"));
    }
    rig.feels_bangs();
    assert_eq!(rig.server.ask(streams), stream);
}

fn haptics_go_on_after_switches_that_padfeel_slept_through(server: &str) {
    let mut rig = Rig::banging(server);
    rig.game.signal(Signal::STOP);
    rig.server.ask("for sink in quad speakers; do pactl set-default-sink $sink; sleep 0.5; done");
    rig.game.signal(Signal::CONT);
    rig.home.wait_for_more("frames_heard", SECOND_OF_FRAMES);
    rig.feels_bangs();
}

fn haptics_come_back_after_the_sound_server_restarts(server: &str) {
    let mut rig = Rig::start(server);
    rig.game.tell(&format!("while :; do {PLAY_BANGS} 2>/dev/null; sleep 0.2; done &"));
    rig.feels_bangs();
    rig.server.finish();
    rig.hears_streams(0);
    rig.server = sound_server(&rig.home, server);
    rig.feels_bangs();
}

fn a_game_is_heard_however_it_was_launched(server: &str) {
    let mut rig = Rig::start(server);
    rig.game.tell(&format!("{PLAY_SILENCE} &"));
    rig.hears_streams(1);
    let bare = "env -u PULSE_PROP -u PIPEWIRE_PROPS";
    let mut launches = vec![
        format!("{bare} {PLAY_BANGS}"),
        // As in Proton's container, where the game's process id means nothing to us.
        format!("unshare --map-root-user --pid --fork --kill-child {PLAY_BANGS}"),
    ];
    if server == PIPEWIRE {
        launches.extend(["pw-play bangs.wav".to_owned(), format!("{bare} pw-play bangs.wav")]);
    }
    for launch in launches {
        // The subshell ends at once, which leaves the player an orphan.
        let orphan = rig.game.ask(&format!("{launch} >/dev/null & echo $!"));
        rig.hears_streams(2);
        rig.feels_bangs();
        rig.game.tell(&format!("kill -KILL {orphan}"));
        rig.hears_streams(1);
    }
}

fn a_browser_is_heard_only_when_it_is_the_game(server: &str) {
    let mut rig = Rig::start(server);
    rig.game.ask("cp $(command -v paplay) firefox");
    let browse = "./firefox --playback --file-format --latency-msec=100 bangs.wav &";
    rig.game.tell(browse);
    rig.feels_bangs();
    rig.game.tell("kill $!");
    rig.hears_streams(0);

    rig.game.tell(&format!("{PLAY_SILENCE} &"));
    rig.hears_streams(1);
    let detected = rig.home.count("pulses_detected");
    rig.game.tell(browse);
    wait_until("both play", || rig.server.ask("pactl list short sink-inputs | wc -l") == "2");
    rig.home.wait_for_more("frames_heard", 2 * SECOND_OF_FRAMES);
    assert_eq!((rig.home.count("sound_streams"), rig.home.count("pulses_detected")), (1, detected));
}

fn a_stall_leaves_no_backlog_of_sound(server: &str) {
    let rig = Rig::banging(server);
    let before = rig.home.fresh_report();
    rig.game.signal(Signal::STOP);
    thread::sleep(Duration::from_secs(3));
    rig.game.signal(Signal::CONT);
    rig.feels_bangs();
    let after = rig.home.report();
    let gain = |field: &str| after[field].as_f64().unwrap() - before[field].as_f64().unwrap();
    let heard_s = gain("frames_heard") / SECOND_OF_FRAMES as f64;
    assert!(heard_s < gain("uptime_s") - 1.5, "heard {heard_s} s of {}", gain("uptime_s"));
}

#[test]
#[ignore = "needs a sound server: cargo xtask test game"]
fn past_the_stream_limit_the_first_stream_is_still_felt_and_the_limit_is_named() {
    let mut rig = Rig::banging(PULSEAUDIO);
    // One at a time: the server refuses connections beyond its listen backlog.
    for stream_count in 2..=17 {
        rig.game.tell(&format!("{PLAY_SILENCE} &"));
        wait_until("the stream plays", || {
            rig.server.ask("pactl list short sink-inputs | wc -l") == stream_count.to_string()
        });
    }
    wait_until("the limit is named", || rig.game.log().contains("more than 16 sound streams"));
    rig.home.wait_for_more("pulses_played", 2);
}

macro_rules! on_both_servers {
    ($($test:ident),+) => {
        on_both_servers!(pipewire PIPEWIRE: $($test),+);
        on_both_servers!(pulseaudio PULSEAUDIO: $($test),+);
    };
    ($module:ident $server:ident: $($test:ident),+) => {
        mod $module {
            $(#[test]
            #[ignore = "needs a sound server: cargo xtask test game"]
            fn $test() {
                super::$test(super::$server);
            })+
        }
    };
}

on_both_servers!(
    another_programs_sound_is_never_heard,
    haptics_go_on_when_the_output_device_changes_or_goes,
    the_game_plays_on_and_is_felt_through_switches_between_stereo_and_surround,
    haptics_go_on_after_switches_that_padfeel_slept_through,
    haptics_come_back_after_the_sound_server_restarts,
    a_game_is_heard_however_it_was_launched,
    a_browser_is_heard_only_when_it_is_the_game,
    a_stall_leaves_no_backlog_of_sound
);

#[test]
#[ignore = "needs a sound server: cargo xtask test game"]
fn a_game_that_outlives_its_launch_script_is_felt_to_its_end() {
    let home = Home::new();
    let _server = sound_server(&home, PULSEAUDIO);
    let mut padfeel = home.padfeel_alone(&[]);
    let script = format!("(timeout 7 {PLAY_BANGS}; touch ended) >/dev/null 2>&1 &");
    assert!(padfeel.args(["sh", "-c", &script]).output().unwrap().status.success());
    assert!(home.path("ended").exists() && home.count("pulses_detected") > 0);
}
