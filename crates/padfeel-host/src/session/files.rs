//! The files thread. A file that cannot be written is logged once, and never stops the game.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use padfeel_core::wav::StereoWav;
use padfeel_haptics::{Capture, Listener};
use serde_json::Value;

use super::config::Config;
use super::handle::{Handle, lock};
use crate::{check_replaceable, publish_file};

/// Twice for each report.
const PERIOD: Duration = Duration::from_millis(500);
const REPORT_CONFLICT: &str = "it holds something else; give the report a file of its own";

/// The files that a session writes.
pub(super) struct Files {
    /// The value of the `report` setting that `report` was resolved from.
    report_setting: Option<String>,
    report: Option<PathBuf>,
    report_fails: bool,
    /// The recording and the WAV file, which the report may not replace.
    output_paths: Vec<PathBuf>,
    recording: Option<(PathBuf, File)>,
    /// The WAV file and its length, until there is a listener to capture from.
    wanted_wav: Option<(PathBuf, Duration)>,
    wav: Option<Wav>,
}

struct Wav {
    path: PathBuf,
    capture: Capture,
    writer: StereoWav<File>,
}

pub(super) fn run(session: &Handle) {
    let mut report_is_due = true;
    session.wait_until_ready(PERIOD);
    loop {
        reload(session);
        lock(&session.0.files).write(session, report_is_due);
        report_is_due = !report_is_due;
        if !session.sleep(PERIOD) {
            return;
        }
    }
}

fn reload(session: &Handle) {
    let mut config = lock(&session.0.config);
    if config.reload_profile() | config.reload_settings() {
        session.apply_config(&mut config);
    }
}

impl Files {
    pub fn open(config: &Config) -> Self {
        let settings = config.settings();
        let absolute = |path: Option<String>| path::absolute(path?).ok();
        let recording = absolute(settings.record).and_then(|path| create(&path).map(|file| (path, file)));
        let wav_length = Duration::from_secs_f64(settings.audio_capture_seconds);
        let wanted_wav = absolute(settings.audio_capture_wav).map(|path| (path, wav_length));
        let paths = recording.iter().map(|file| &file.0).chain(wanted_wav.iter().map(|file| &file.0));
        let output_paths = paths.cloned().collect();
        let mut files = Self {
            report_setting: None,
            report: None,
            report_fails: false,
            output_paths,
            recording,
            wanted_wav,
            wav: None,
        };
        files.update_report_path(config);
        files
    }

    /// Follows the `report` setting. A relative path is resolved only when it changes, as a game may change directory.
    fn update_report_path(&mut self, config: &Config) {
        let setting = config.settings().report;
        if setting == self.report_setting {
            return;
        }
        let reserved_paths: Vec<_> =
            config.inputs().iter().chain(&self.output_paths).map(|path| true_name(path)).collect();
        self.report = setting.as_ref().and_then(|path| path::absolute(path).ok()).filter(|path| {
            let is_free = !reserved_paths.contains(&true_name(path));
            if !is_free {
                complain(path, REPORT_CONFLICT);
            }
            is_free
        });
        (self.report_setting, self.report_fails) = (setting, false);
    }

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    pub fn capture_from(&mut self, listener: &mut Listener) {
        let Some((path, length)) = self.wanted_wav.take() else { return };
        let Some(file) = create(&path) else { return };
        match StereoWav::start(file, listener.sample_rate_hz()) {
            Ok(writer) => self.wav = Some(Wav { path, capture: listener.capture(length), writer }),
            Err(error) => complain(&path, error),
        }
    }

    /// Writes all that is left, and the last report.
    pub fn finish(&mut self, session: &Handle) {
        self.write(session, true);
        (self.report, self.recording, self.wav) = (None, None, None);
    }

    fn write(&mut self, session: &Handle, with_report: bool) {
        // Taken even after the file has failed, or it would pile up in the engine.
        let recorded = lock(&session.0.engine).take_recording();
        self.recording.take_if(|(path, file)| {
            file.write_all(&recorded).map_err(|error| complain(path, error)).is_err()
        });
        self.wav.take_if(|wav| {
            wav.write().map_err(|error| complain(&wav.path, error)).is_err() || wav.capture.is_finished()
        });

        if !with_report {
            return;
        }
        self.update_report_path(&lock(&session.0.config));
        if let Some(path) = &self.report {
            let outcome = publish_report(path, &session.report());
            if let (false, Err(error)) =
                (std::mem::replace(&mut self.report_fails, outcome.is_err()), outcome)
            {
                complain(path, error);
            }
        }
    }
}

impl Wav {
    /// Also brings the header up to date, so the file is whole whenever padfeel is killed.
    fn write(&mut self) -> io::Result<()> {
        self.writer.write(&self.capture.drain().collect::<Vec<_>>())?;
        self.writer.flush()
    }
}

fn create(path: &Path) -> Option<File> {
    File::create_new(path).map_err(|error| complain(path, error)).ok()
}

/// Checks before each write, because the game may create a file of the same name at any time.
fn publish_report(path: &Path, report: &Value) -> io::Result<()> {
    let is_report = |head: &[u8]| {
        let fields: Value = serde_json::from_slice(head).unwrap_or_default();
        ["uptime_s", "pulses_played", "haptic_writes"].iter().all(|name| fields.get(name).is_some())
    };
    match check_replaceable(path, is_report) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(io::Error::other(REPORT_CONFLICT)),
        result => result.and_then(|()| publish_file(path, format!("{report:#}\n").as_bytes())),
    }
}

fn true_name(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

fn complain(path: &Path, why: impl Display) {
    log::warn!("cannot write {}: {why}", path.display());
}
