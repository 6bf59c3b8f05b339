//! Which files the commands replace, and what an interrupted one leaves behind.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::launch::{Home, PADFEEL, wait_until};
use crate::{printed, refusal};

fn write_silence(home: &Home, name: &str, sample_rate: u32, channels: u16, frame_count: u32) {
    let spec = hound::WavSpec {
        channels,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(home.path(name), spec).unwrap();
    (0..frame_count * u32::from(channels)).for_each(|_| writer.write_sample(0_i16).unwrap());
    writer.finalize().unwrap();
}

fn create_home() -> Home {
    let home = Home::new();
    fs::write(home.path("in.flac"), include_bytes!("sounds/bangs.flac")).unwrap();
    fs::create_dir(home.path("out")).unwrap();
    home
}

#[test]
fn a_user_file_is_replaced_only_with_force_and_an_earlier_output_always() {
    let analyze = |option, path| vec!["analyze", "in.flac", option, path];
    for (path, args) in [
        ("out/in.wav", analyze("--export", "out/in.wav")),
        ("out/in.ahap", analyze("--export", "out/in.ahap")),
        ("out/in.haptic", analyze("--export", "out/in.haptic")),
        ("out/in.svg", analyze("--plot", "out/in.svg")),
        ("out/firefight.csv", vec!["demo", "--save", "out"]),
        ("out/padfeel-run.1", vec!["man", "out"]),
    ] {
        let home = create_home();
        fs::write(home.path(path), "notes on padfeel").unwrap();
        let message = refusal(&home, &args);
        assert!(message.contains(path) && message.contains("--force"), "{message}");
        assert_eq!(home.read(path), "notes on padfeel");
        assert_eq!(home.path("out").read_dir().unwrap().count(), 1, "{path}");

        printed(&home, &[&args[..], &["--force"]].concat());
        assert_ne!(fs::read(home.path(path)).unwrap(), b"notes on padfeel");
        // A shorter input gives other content, which must still replace the earlier output.
        write_silence(&home, "in.flac", 8000, 1, 800);
        printed(&home, &args);
    }
}

#[test]
fn a_wav_without_the_software_chunk_is_replaced_only_if_it_has_the_exported_samples() {
    let home = create_home();
    let args = ["analyze", "in.flac", "--sensitivity", "1", "--export", "in.wav", "--plot", "out/in.svg"];
    write_silence(&home, "in.wav", 48_000, 2, 120_000);
    refusal(&home, &args);
    assert_eq!(home.path("out").read_dir().unwrap().count(), 0);

    printed(&home, &[&args[..], &["--force"]].concat());
    let export = fs::read(home.path("in.wav")).unwrap();
    let data_offset = export.windows(4).position(|id| id == b"data").unwrap();
    fs::write(home.path("in.wav"), [&export[..36], &export[data_offset..]].concat()).unwrap();
    printed(&home, &args);
    assert!(fs::read(home.path("in.wav")).unwrap() == export);
}

#[test]
fn a_signal_during_an_export_leaves_no_file() {
    let home = create_home();
    write_silence(&home, "long.wav", 1000, 1, 600_000);
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL] {
        // `env` resets signals that the test runner's parent ignores.
        let mut command = home.command("env");
        command.args(["--default-signal", PADFEEL, "analyze", "long.wav", "--export", "out/coils.wav"]);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        wait_until("the export has begun", || {
            let mut descriptors = fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
            descriptors.any(|descriptor| {
                fs::read_link(descriptor.path()).is_ok_and(|path| path.starts_with(home.path("out")))
                    && fs::metadata(descriptor.path()).is_ok_and(|metadata| metadata.len() > 0)
            })
        });
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(home.path("out").read_dir().unwrap().count(), 0, "{signal:?}");
    }
}
