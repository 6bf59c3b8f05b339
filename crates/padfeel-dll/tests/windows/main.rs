//! The DLLs inside Windows programs, under Wine: `cargo xtask test windows`.
#![cfg(unix)]

mod buffers;
mod dinput;
mod exit;
mod install;
mod launcher;
mod menus;
mod pads;
mod panel;
mod process;
mod rig;
mod sound;
