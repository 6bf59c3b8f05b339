//! Messages for the player, on standard error.

use std::io::Write;

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::look;

struct Logger;

/// Shows errors, warnings and notes, and more for each `--verbose`.
pub fn start(verbosity: u8) {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(match verbosity {
            0 => LevelFilter::Info,
            1 => LevelFilter::Debug,
            _ => LevelFilter::Trace,
        });
    }
}

impl Log for Logger {
    /// Libraries' messages are not written for players, so they need `--verbose`.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("padfeel") || log::max_level() > LevelFilter::Info
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let (label, style) = match record.level() {
            Level::Error => ("error: ", AnsiColor::Red.on_default().bold()),
            Level::Warn => ("warning: ", AnsiColor::Yellow.on_default().bold()),
            Level::Info => ("", Style::new()),
            Level::Debug | Level::Trace => ("debug: ", Style::new().dimmed()),
        };
        // Messages quote files' names and contents, and some point into a file over several lines.
        let lines: Vec<_> = record.args().to_string().lines().map(look::printable).collect();
        // One write, as the game shares this stream. A message that cannot be shown must stop nothing.
        let mut stream = anstream::stderr();
        // Stripping escape codes would split the write.
        let style = if stream.current_choice() == ColorChoice::Never { Style::new() } else { style };
        let line = format!("padfeel: {style}{label}{style:#}{}\n", lines.join("\n"));
        let _ = stream.write_all(line.as_bytes());
    }

    fn flush(&self) {}
}
