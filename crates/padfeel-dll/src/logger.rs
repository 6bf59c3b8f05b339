//! `padfeel.log`: beside the game, or in the temporary directory if it cannot be written there.

use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use log::{LevelFilter, Log, Metadata, Record};
use padfeel_host::is_dll_log;

use crate::module;

/// A trace left on for weeks must not fill the disk.
const MAX_BYTES: usize = 16 << 20;

struct Logger {
    file: File,
    start: Instant,
    bytes: AtomicUsize,
}

pub fn start() {
    static LOGGER: OnceLock<Option<Logger>> = OnceLock::new();
    // This takes the loader lock, so it comes before the `OnceLock`'s.
    let game_directory = module::own_folder();
    let logger = LOGGER.get_or_init(|| {
        let file = create(&game_directory).or_else(|_| create(&env::temp_dir())).ok()?;
        Some(Logger { file, start: Instant::now(), bytes: AtomicUsize::new(0) })
    });
    if logger.as_ref().is_some_and(|logger| log::set_logger(logger).is_ok()) {
        log::set_max_level(LevelFilter::Info);
        let game = env::current_exe().unwrap_or_default();
        log::info!("padfeel {}, {}-bit, in {}", env!("CARGO_PKG_VERSION"), usize::BITS, game.display());
    }
}

/// Appends, because a forwarder may have logged already, and a game's launcher may share the file. An earlier
/// run's lines go once they would take up a noticeable part of the limit.
fn create(directory: &Path) -> io::Result<File> {
    let path = directory.join("padfeel.log");
    if path.exists() && !is_dll_log(&path) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    if path.metadata().is_ok_and(|old| old.len() > MAX_BYTES as u64 / 256) {
        File::create(&path)?;
    }
    OpenOptions::new().append(true).create(true).open(path)
}

impl Log for Logger {
    fn enabled(&self, _: &Metadata) -> bool {
        self.bytes.load(Ordering::Relaxed) < MAX_BYTES
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let seconds = self.start.elapsed().as_secs_f64();
            let line = format!("{:5} {seconds:8.3} {}\r\n", record.level(), record.args());
            self.bytes.fetch_add(line.len(), Ordering::Relaxed);
            // A full disk must not stop the game.
            let _ = (&self.file).write_all(line.as_bytes());
        }
    }

    fn flush(&self) {}
}
