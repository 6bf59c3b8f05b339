//! `padfeel analyze`, on one sound in every form.
//!
//! The files in `sounds/` are [`bangs`] at 22,050 Hz in mono, encoded by `ffmpeg -i bangs.wav bangs.ogg` and so on.

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use hound::{SampleFormat, WavSpec, WavWriter};
use serde_json::Value;

use crate::launch::{Home, PADFEEL};
use crate::{padfeel, printed, refusal, text};

const BANGS_S: [f64; 3] = [0.6, 1.3, 2.0];
const LENGTH_S: f64 = 2.5;
const TRIGGER: &str = "down_s,up_s\n0.57,0.7\n1.27,1.4\n1.97,2.1\n";
const COMPRESSED: [(&str, &[u8]); 3] = [
    ("bangs.flac", include_bytes!("sounds/bangs.flac")),
    ("bangs.mp3", include_bytes!("sounds/bangs.mp3")),
    ("bangs.ogg", include_bytes!("sounds/bangs.ogg")),
];

/// Decaying clusters of tones below 4 kHz, which are the same sound at every rate.
fn bangs(time_s: f64) -> f64 {
    let Some(t) = BANGS_S.iter().map(|start_s| time_s - start_s).find(|t| (0.0..0.2).contains(t)) else {
        return 0.0;
    };
    let crack: f64 = (1..=16).map(f64::from).map(|n| (TAU * 60.0 * n.powf(1.5) * t + n * n).sin()).sum();
    0.5 * (TAU * 60.0 * t).sin() * (-25.0 * t).exp() + 0.05 * crack * (-40.0 * t).exp()
}

fn write_wav(home: &Home, name: &str, sample_rate: u32, bits_per_sample: u16, channels: u16) {
    let spec = WavSpec { channels, sample_rate, bits_per_sample, sample_format: SampleFormat::Int };
    let mut wav = WavWriter::create(home.path(name), spec).unwrap();
    for frame in 0..(LENGTH_S * f64::from(sample_rate)) as u32 {
        let sample = bangs(f64::from(frame) / f64::from(sample_rate)) * f64::from(1 << (bits_per_sample - 2));
        (0..channels).for_each(|channel| {
            wav.write_sample(if channel < 2 { sample.round() as i32 } else { 0 }).unwrap()
        });
    }
    wav.finalize().unwrap();
}

fn home() -> Home {
    let home = Home::new();
    write_wav(&home, "bangs.wav", 22_050, 16, 1);
    fs::write(home.path("fire.csv"), TRIGGER).unwrap();
    home
}

#[track_caller]
fn assert_feels(json: &str, bangs_s: &[f64]) {
    let report: Value = serde_json::from_str(json).unwrap();
    let pulses = report["pulses"].as_array().unwrap();
    assert_eq!(pulses.len(), bangs_s.len(), "{json}");
    for (pulse, bang_s) in pulses.iter().zip(bangs_s) {
        assert!((-0.005..0.03).contains(&(pulse["time_s"].as_f64().unwrap() - bang_s)), "{json}");
        assert!(pulse["intensity"].as_f64() > Some(0.0) && pulse["sharpness"].is_f64(), "{json}");
    }
}

/// Tests of decoding use the classic detector, whose answers do not move when the learnt one is retrained.
const CLASSIC: [&str; 5] = ["--trigger", "fire.csv", "--json", "--detector", "classic"];

fn analyze(home: &Home, file: &str) -> String {
    printed(home, &[&["analyze", file][..], &CLASSIC].concat())
}

#[test]
fn every_rate_depth_and_layout_gives_the_same_pulses() {
    let home = home();
    for (rate_hz, bits, channels) in [(8000, 8, 1), (44_100, 16, 2), (48_000, 24, 8), (192_000, 32, 2)] {
        write_wav(&home, "une fusillade d'été.WAV", rate_hz, bits, channels);
        assert_feels(
            &printed(&home, &["analyze", "une fusillade d'été.WAV", "--trigger", "fire.csv", "--json"]),
            &BANGS_S,
        );
    }
}

#[test]
fn flac_mp3_and_vorbis_give_the_same_pulses_whatever_they_are_called() {
    let home = home();
    for (_, bytes) in COMPRESSED {
        fs::write(home.path("sound.wav"), bytes).unwrap();
        assert_feels(&analyze(&home, "sound.wav"), &BANGS_S);
        assert_feels(&printed(&home, &["analyze", "sound.wav", "--trigger", "fire.csv", "--json"]), &BANGS_S);
    }
}

#[test]
fn joined_files_are_heard_to_the_end() {
    let home = home();
    for (name, bytes) in &COMPRESSED[1..] {
        fs::write(home.path(name), bytes.repeat(2)).unwrap();
        let report: Value = serde_json::from_str(&analyze(&home, name)).unwrap();
        assert!(report["duration_s"].as_f64() > Some(2.0 * LENGTH_S - 0.2), "{report}");
    }
}

#[test]
fn a_wav_piped_with_no_length_gives_the_same_pulses() {
    let home = home();
    let mut wav = fs::read(home.path("bangs.wav")).unwrap();
    wav[4..8].fill(0xFF);
    wav[40..44].fill(0xFF);
    let mut command = home.command(PADFEEL);
    command.args(["analyze", "-"]).args(CLASSIC).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    wav.chunks(999).for_each(|piece| child.stdin.as_mut().unwrap().write_all(piece).unwrap());
    assert_feels(&text(&child.wait_with_output().unwrap().stdout), &BANGS_S);
}

#[test]
fn a_file_cut_short_gives_what_it_has_and_says_so() {
    let home = home();
    let wav = fs::read(home.path("bangs.wav")).unwrap();
    for whole in [&wav[..], COMPRESSED[0].1, COMPRESSED[1].1] {
        fs::write(home.path("cut"), &whole[..(whole.len() * 7 / 10) | 1]).unwrap();
        let output = padfeel(&home, &[&["analyze", "cut"][..], &CLASSIC].concat());
        assert_feels(&text(&output.stdout), &BANGS_S[..2]);
        assert!(text(&output.stderr).contains("cut is cut short"));
    }
}

#[test]
fn inputs_that_do_not_cover_the_same_time_get_a_warning() {
    let home = home();
    let wav = fs::read(home.path("bangs.wav")).unwrap();
    fs::write(home.path("short.wav"), &wav[..wav.len() / 2]).unwrap();
    fs::write(home.path("outside.csv"), "down_s,up_s\n-2,-1\n1,2\n9,10\n").unwrap();
    for (args, expected) in [
        (["bangs.wav", "--voices", "short.wav"], "short.wav ends at 1.25 s"),
        (["short.wav", "--voices", "bangs.wav"], "bangs.wav is longer than short.wav"),
        (["bangs.wav", "--trigger", "outside.csv"], "1 pull starting before the sound begins"),
        (["bangs.wav", "--trigger", "outside.csv"], "1 pull starting after the sound ends"),
    ] {
        let output = padfeel(&home, &[&["analyze"], &args[..]].concat());
        assert!(output.status.success() && text(&output.stderr).contains(expected), "{output:?}");
    }
}

#[test]
fn what_cannot_be_used_is_refused_with_the_cause() {
    let home = home();
    write_wav(&home, "slow.wav", 500, 16, 1);
    write_wav(&home, "voices.wav", 8000, 16, 4);
    fs::write(home.path("empty.wav"), "").unwrap();
    File::create(home.path("huge.csv")).unwrap().set_len(1 << 32).unwrap();
    for (args, cause) in [
        (&["missing.wav"][..], "cannot open missing.wav"),
        (&["empty.wav"], "it is empty"),
        (&["fire.csv"], "padfeel reads WAV, FLAC, Ogg Vorbis and MP3"),
        (&["slow.wav"], "sample rate is 500 Hz"),
        (&["bangs.wav", "--voices", "voices.wav"], "resample"),
        (&["bangs.wav", "--trigger", "huge.csv"], "larger than 16 MiB"),
        (&["bangs.wav", "--export", "clip.mp3"], ".ahap, .haptic or .wav"),
        (&["bangs.wav", "--plot", "nowhere/plot.svg"], "cannot write nowhere/plot.svg"),
    ] {
        let message = refusal(&home, &[&["analyze"], args].concat());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_output_overwrites_an_input_under_any_name() {
    let home = home();
    let before = fs::read(home.path("bangs.wav")).unwrap();
    fs::hard_link(home.path("bangs.wav"), home.path("twin.wav")).unwrap();
    std::os::unix::fs::symlink("fire.csv", home.path("link.svg")).unwrap();
    for output in [["--export", "./bangs.wav"], ["--export", "twin.wav"], ["--plot", "link.svg"]] {
        let args = [&["analyze", "bangs.wav", "--trigger", "fire.csv"][..], &output].concat();
        assert!(refusal(&home, &args).contains("is an input"));
    }
    let mut redirected = home.command(PADFEEL);
    redirected
        .args(["analyze", "-", "--export", "bangs.wav"])
        .stdin(File::open(home.path("bangs.wav")).unwrap());
    assert!(!redirected.output().unwrap().status.success());
    assert_eq!(
        (fs::read(home.path("bangs.wav")).unwrap(), home.read("fire.csv")),
        (before, TRIGGER.to_owned())
    );
}

#[test]
fn one_run_gives_the_summary_the_plot_and_every_export() {
    let home = home();
    let name = "<b>R&D\x1b.wav";
    fs::rename(home.path("bangs.wav"), home.path(name)).unwrap();
    let outputs = ["--plot", "p.svg", "--export", "e.ahap", "--export", "e.HAPTIC", "--export", "e.wav"];
    let summary = printed(&home, &[&["analyze", name, "--trigger", "fire.csv"][..], &outputs].concat());
    assert!(summary.contains("3 pulses") && summary.contains("0:02.5, 22.05 kHz mono"), "{summary}");

    let plot = home.read("p.svg");
    assert!(plot.contains("&lt;b&gt;R&amp;D\u{FFFD}.wav"));
    assert_eq!([r#"<rect class="trigger""#, "<title>"].map(|mark| plot.matches(mark).count()), [3, 3]);
    assert_eq!(home.read("e.ahap").matches("HapticTransient").count(), 3);
    assert_eq!(home.read("e.HAPTIC").matches("emphasis").count(), 3);
    assert_eq!(hound::WavReader::open(home.path("e.wav")).unwrap().duration(), 120_000);
}
