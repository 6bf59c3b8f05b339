//! The sound server, PipeWire or PulseAudio, through the PulseAudio protocol that both speak.

mod capture;
mod connection;
mod inventory;
mod playback;

pub use capture::{Capture, SoundFilter};
pub use connection::{Connection, SoundError};
pub use inventory::{Card, Properties, Sink};
pub use playback::{Playback, PlaybackOptions};
pub use pulseaudio::protocol::ChannelPosition;
