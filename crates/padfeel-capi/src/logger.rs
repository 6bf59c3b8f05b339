//! Where padfeel's messages go in a C program.

use std::ffi::{CString, c_char, c_void};
use std::io::{self, Write};
use std::sync::{PoisonError, RwLock};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::pointers::UserPointer;

/// Takes one line, without its line break. `is_warning` is false for plain news and for a profile's watches.
/// Any thread but the audio thread may run it, and it may not call padfeel.
pub type PadfeelLog = Option<unsafe extern "C" fn(user: *mut c_void, is_warning: bool, line: *const c_char)>;

struct Logger(RwLock<(PadfeelLog, UserPointer)>);

static LOGGER: Logger = Logger(RwLock::new((None, UserPointer(std::ptr::null_mut()))));

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Info && metadata.target().starts_with("padfeel")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        match &*self.0.read().unwrap_or_else(PoisonError::into_inner) {
            (Some(log), user) => {
                let line = CString::new(record.args().to_string().replace('\0', " ")).unwrap_or_default();
                // SAFETY: the program promised that any thread may run this, until it sets another.
                unsafe { log(user.0, record.level() <= Level::Warn, line.as_ptr()) }
            }
            (None, _) => drop(writeln!(io::stderr(), "padfeel: {}", record.args())),
        }
    }

    fn flush(&self) {}
}

pub(crate) fn start() {
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

/// Sends every port's messages to `log`, or with NULL to standard error, where they go at first.
/// `log` and `user` are kept until the next call of this returns.
///
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn padfeel_set_log(log: PadfeelLog, user: *mut c_void) {
    *LOGGER.0.write().unwrap_or_else(PoisonError::into_inner) = (log, UserPointer(user));
}
