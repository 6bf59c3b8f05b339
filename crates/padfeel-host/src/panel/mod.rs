//! The link between a running session and `padfeel panel`.
//!
//! Each session has a private folder. A panel drops requests into it, and while they keep coming the session
//! keeps a status file there. Files need no port, and they are the one thing that a DLL under Wine shares with
//! a Linux terminal.

mod client;
mod folder;
mod save;
mod server;

use std::time::Duration;

pub use client::{Client, LinkError};
use padfeel_core::Settings;
pub use padfeel_core::bindings::ControlList;
use padfeel_core::pad::Snapshot;
use padfeel_haptics::player::PulseRecord;
use serde::{Deserialize, Serialize};
pub(crate) use server::serve;

/// The version of the folder's files.
const FORMAT: u32 = 1;

/// What a panel asks of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Keep the status fresh for a while. Every other request does this too.
    Watch,
    /// Play the test pulse.
    TestPulse,
    /// Take the head's present pose as straight ahead.
    Recentre,
    /// Change a live setting, and save it.
    Set {
        /// Its name in the settings file.
        key: String,
        /// Its value as a person would type it, or `None` to go back to the default.
        text: Option<String>,
    },
}

/// All that a panel shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// The version of this layout.
    pub format: u32,
    /// The session's clock.
    pub now: Duration,
    /// The session's report, as in the report file.
    pub report: serde_json::Value,
    /// The settings in force.
    pub settings: Settings,
    /// The pad's newest state.
    pub pad: Option<Snapshot>,
    /// The sound's recent peaks, oldest first, with full scale at `u16::MAX`.
    pub levels: Vec<u16>,
    /// The recent pulses, and what became of each.
    pub pulses: Vec<PulseRecord>,
    /// The profile's bindings.
    pub controls: Vec<ControlList>,
    /// What became of the latest change of a setting.
    pub saved: Option<Result<String, String>>,
}
