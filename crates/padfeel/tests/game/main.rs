//! `padfeel run` with real programs: a shell, sound servers, an X server and OpenArena.
#![cfg(target_os = "linux")]

mod confinement;
mod desktop;
mod focus;
mod helpers;
#[path = "../launch/mod.rs"]
mod launch;
mod lifetime;
mod openarena;
mod soak;
mod sound;
