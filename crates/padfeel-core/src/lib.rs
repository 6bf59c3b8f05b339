//! Pad in, game input out.
//!
//! A [`Profile`] and the [`Settings`] configure an [`Engine`], which turns [`Event`]s into [`Output`]s.
//!
//! Nothing here has a clock, a thread or a file: time is an argument, so any recording replays exactly.

#![forbid(unsafe_code)]

mod aim;
pub mod bindings;
pub mod dinput;
pub mod engine;
pub mod game;
pub mod head;
pub mod input;
pub mod memory;
pub mod menu;
pub mod pad;
pub mod profile;
pub mod recording;
pub mod script;
pub mod settings;
pub mod text;
pub mod wav;

pub use engine::{Engine, Event, FrameClock, Output};
pub use profile::Profile;
pub use settings::Settings;
