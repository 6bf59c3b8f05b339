//! From a shot in the game's sound to padfeel's write to the motors.
//!
//! A shot first waits in the game's own buffer, for the speakers as for the pad. The server asks for more as it
//! takes sound from that buffer, which tells the game when the shot was mixed.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{env, thread};

use padfeel_host::sound::{ChannelPosition, Playback, PlaybackOptions};
use serde_json::json;

use crate::launch::*;
use crate::{percentile, summary};

const SERVERS: [(&str, &str); 2] = [("PipeWire", PIPEWIRE), ("PulseAudio", PULSEAUDIO)];
const RATE_HZ: u32 = 48_000;
/// No multiple of a block, so shots fall at every place in one.
const SHOT_PERIOD_FRAMES: usize = 14_447;
/// The first shots come while the capture starts and the detector settles.
const WARM_UP_SHOTS: usize = 5;
const MISSED_AFTER_MS: f64 = 200.0;

fn unix_ms() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1e3
}

/// Plays shots over a quiet chord through the smallest buffer that the server gives, and logs each as it writes it.
pub fn play_the_game(seconds: usize) {
    let mut noise = fastrand::Rng::with_seed(7);
    let time = |frame: usize| frame as f32 / RATE_HZ as f32;
    let shot: Vec<_> =
        (0..SHOT_PERIOD_FRAMES).map(|frame| 0.8 * bang(3.0 * time(frame), &mut noise)).collect();
    let tone = |hertz: f32, frame| 0.02 * (std::f32::consts::TAU * hertz * time(frame)).sin();
    let chord: Vec<f32> = (0..RATE_HZ as usize)
        .map(|frame| [220.0, 277.0, 330.0].map(|hertz| tone(hertz, frame)).iter().sum())
        .collect();

    let (channels, latency) = (&[ChannelPosition::Mono], Duration::from_millis(5));
    let options =
        PlaybackOptions { name: "stand-in game", sink: None, channels, sample_rate_hz: RATE_HZ, latency };
    let mut playback = Playback::open(&options).unwrap();
    let (mut frame, mut buffer_frames) = (0, None);
    while frame < seconds * RATE_HZ as usize {
        let fill = |samples: &mut [f32]| {
            let buffer_frames = *buffer_frames.get_or_insert(samples.len());
            for sample in samples {
                if frame % SHOT_PERIOD_FRAMES == 0 {
                    println!("shot written at {}", unix_ms());
                } else if frame % SHOT_PERIOD_FRAMES == buffer_frames {
                    println!("shot mixed at {}", unix_ms());
                }
                *sample = shot[frame % shot.len()] + chord[frame % chord.len()];
                frame += 1;
            }
        };
        playback.serve(Duration::from_secs(1), fill).unwrap();
    }
}

/// When each thing happened to one shot, in Unix milliseconds.
#[derive(Default)]
struct Shot {
    written: f64,
    mixed: Option<f64>,
    felt: Option<f64>,
}

fn fire(server: &str, detector: Option<&str>, seconds: usize) -> Vec<Shot> {
    let home = Home::new();
    let _server = sound_server(&home, server);
    let pad = FilePad::at(home.path("pad.json"));
    pad.hold(json!({ "triggers": { "rt": 1 } }));
    let mut padfeel = home.padfeel(&[]);
    padfeel.env("PADFEEL_PROBE_INPUT_FILE", "pad.json").env("DISPLAY", "not a display");
    // With a virtual pad, the game is otherwise closed after half an hour. This is the most that it can have.
    padfeel.env("PADFEEL_PROBE_LIVE_SECONDS", "3600");
    padfeel.envs(detector.map(|name| ("PADFEEL_DETECTOR", name)));
    let (log, writer) = std::io::pipe().unwrap();
    padfeel.arg(env::current_exe().unwrap()).args(["game", &seconds.to_string()]).stdin(Stdio::null());
    let mut child = padfeel.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(padfeel);

    let (mut shots, mut level) = (Vec::<Shot>::new(), 0.0);
    for line in BufReader::new(log).lines().map_while(Result::ok) {
        let now = unix_ms();
        let after = |words: &str| line.split_once(words).map(|(_, rest)| rest);
        if let Some(time) = after("shot written at ") {
            shots.push(Shot { written: time.parse().unwrap(), ..Shot::default() });
        } else if let Some((time, shot)) = after("shot mixed at ").zip(shots.last_mut()) {
            shot.mixed = time.parse().ok();
        } else if let Some((levels, shot)) = after("virtual rumble: ").zip(shots.last_mut()) {
            let sum = levels.split([' ', ',']).filter_map(|word| word.parse::<f32>().ok()).sum();
            if sum > std::mem::replace(&mut level, sum) && now < shot.written + MISSED_AFTER_MS {
                shot.felt.get_or_insert(now);
            }
        }
    }
    assert!(child.wait().unwrap().success());
    let played_s = shots.len() * SHOT_PERIOD_FRAMES / RATE_HZ as usize;
    assert!(played_s >= seconds * 99 / 100, "the game ended after {played_s} s");
    shots.split_off(WARM_UP_SHOTS)
}

fn describe(shots: &[Shot], start: fn(&Shot) -> Option<f64>) -> String {
    let delays: Vec<_> = shots.iter().filter_map(|shot| Some(shot.felt? - start(shot)?)).collect();
    assert!(!delays.is_empty(), "no shot was felt");
    let tenth = delays.len().div_ceil(10);
    let drift = percentile(&delays[delays.len() - tenth..], 0.5) - percentile(&delays[..tenth], 0.5);
    format!("{}; drift {drift:+.2} ms; {} of {} shots", summary(&delays), delays.len(), shots.len())
}

pub fn measure() {
    for (name, server) in SERVERS {
        let runs = [None, Some("classic")].map(|detector| fire(server, detector, 30));
        let row = |from: &str, start| {
            let [ours, classic] = runs.each_ref().map(|shots| describe(shots, start));
            println!("| {from} to the rumble write | {ours} | `classic`: {classic} |");
        };
        row(&format!("{name} mixing a shot"), |shot| shot.mixed);
        row(&format!("The game's write of a shot, through its buffer in {name},"), |shot| Some(shot.written));
    }
}

pub fn measure_drift(seconds: usize) {
    let runs = SERVERS.map(|(name, server)| (name, thread::spawn(move || fire(server, None, seconds))));
    for (name, run) in runs {
        let figures = describe(&run.join().unwrap(), |shot| shot.mixed);
        println!("| {name} mixing a shot to the rumble write, for {seconds} s | {figures} | |");
    }
}
