//! `padfeel.h`: the C interface over [`padfeel_host::port`].
//!
//! The doc comments here are the header's. A test checks that `include/padfeel.h` is current.
#![expect(clippy::missing_safety_doc, reason = "the top of the header gives the one rule for pointers")]

// The header follows this order.
mod status;

mod port;

mod audio;

mod voice;

mod input;

mod menu;

mod guest;

#[cfg(unix)]
mod exit;
mod handles;
mod logger;
mod pointers;
#[cfg(test)]
mod tests;

pub use audio::*;
pub use guest::*;
pub use input::*;
pub use logger::*;
pub use menu::*;
pub use port::*;
pub use status::*;
pub use voice::*;
