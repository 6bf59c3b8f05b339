//! Threads, files and devices: everything that the engine leaves to its host.

mod atomic_file;
mod dll_log;
#[cfg(any(target_os = "linux", windows))]
pub mod game;
mod game_profile;
#[cfg(target_os = "linux")]
pub mod launcher;
mod opentrack;
pub mod pad;
pub mod panel;
pub mod port;
#[cfg(all(windows, target_env = "gnu"))]
mod prng;
mod report;
mod session;
#[cfg(target_os = "linux")]
pub mod sound;

pub use atomic_file::{AtomicFile, TEMPORARY_FILE_PREFIX, check_replaceable, publish_file, replace_file};
pub use dll_log::is_dll_log;
pub use game_profile::{GAME_PROFILE_FILE, game_profile};
pub use session::{
    Config, ConfigError, Ear, Handle, InputSink, Session, SessionOptions, StartError, config_folder,
    read_start,
};
