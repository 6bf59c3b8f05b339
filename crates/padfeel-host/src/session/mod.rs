//! One running padfeel: the engine, and the threads that join it to a pad, a game and its files.
//!
//! | Thread | Job |
//! |---|---|
//! | `padfeel-device` | Reads the pads, steps the engine and passes input to the [`InputSink`]. |
//! | `padfeel-haptics` | Writes to the pad, so that a slow write never delays input. |
//! | `padfeel-files` | Reloads the profile and settings; writes the report, recording and WAV file. |
//! | `padfeel-opentrack` | Receives head poses, if a port is set. |
//! | `padfeel-panel` | Answers `padfeel panel`. |
//! | The caller's audio thread | Runs the detector in an [`Ear`], and wakes the device thread for a pulse. |

mod alarm;
mod config;
mod device;
mod ear;
mod files;
mod handle;
mod inapplicable;
mod outlet;
mod settings;
mod writer;

use std::ops::Deref;
use std::path::PathBuf;
use std::time::Duration;

use padfeel_core::settings::Overrides;

use crate::pad::{self, OpenPads};
pub use config::{Config, ConfigError, config_folder, read_start};
pub use ear::Ear;
pub use handle::Handle;
pub(crate) use handle::lock;
pub use outlet::InputSink;
pub use writer::ActuatorPort;

/// How long [`Session::stop`] waits for a device that does not answer.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// How to start a [`Session`]. The default is haptics alone, on the system's pads.
#[derive(Default)]
pub struct SessionOptions {
    /// A profile's name or file. Without one, the `profile` setting decides.
    pub profile: Option<String>,
    /// The profile to use where neither of those names one.
    pub fallback_profile: Option<String>,
    /// The player's settings, in place of `settings.toml` in the [`config_folder`].
    pub settings_file: Option<PathBuf>,
    /// Settings that win over the files and the environment.
    pub settings: Overrides,
    /// Where the game's input goes.
    pub sink: Option<Box<dyn InputSink>>,
    /// The pads, in place of the system's or the `probe_input_file` setting's.
    pub pads: Option<OpenPads>,
    /// Whether other programs lose sight of the pads while the game has focus and the pad drives it by keys.
    pub hide_pads: bool,
}

/// A running session. Dropping it releases every key, stops the motors and writes the last report.
///
/// It derefs to a [`Handle`], which other threads clone.
pub struct Session(Handle);

impl Session {
    /// Starts the threads, without waiting for them. Only a profile that cannot be read is an error: whatever
    /// else is missing is logged, and the rest works.
    pub fn start(options: SessionOptions) -> Result<Self, StartError> {
        Self::with_config(Config::load(&options)?, options)
    }

    pub(crate) fn with_config(config: Config, options: SessionOptions) -> Result<Self, StartError> {
        let settings = config.settings();
        let session = Self(Handle::new(config, options.sink)?);
        session.bind_opentrack_port_or_warn(&settings);
        let pads = options.pads.unwrap_or_else(|| Box::new(pad::open_default));
        session.spawn("padfeel-haptics", writer::run)?;
        session.spawn("padfeel-device", move |session| device::run(session, pads, options.hide_pads))?;
        session.spawn("padfeel-files", files::run)?;
        session.spawn("padfeel-panel", crate::panel::serve)?;
        Ok(session)
    }

    /// A handle for another thread.
    pub fn handle(&self) -> Handle {
        self.0.clone()
    }

    /// Does what dropping does. Later calls do nothing.
    pub fn stop(&self) {
        self.stop_within(STOP_TIMEOUT);
    }

    /// Stops, waiting at most `timeout` for the threads: a process that is exiting may have ended them already.
    pub fn stop_within(&self, timeout: Duration) {
        self.0.stop(timeout);
    }
}

impl Deref for Session {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.0
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Why a session did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The profile cannot be used.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The system has no thread or file descriptor to spare.
    #[error("cannot start padfeel's threads: {0}")]
    System(#[from] std::io::Error),
}
