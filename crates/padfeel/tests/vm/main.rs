//! `padfeel run` under a real kernel, with virtual pads. This whole program runs inside `rigs/in-vm.sh`.
#![cfg(target_os = "linux")]

mod coil_waveform;
mod guest;
mod hid_pads;
#[path = "../launch/mod.rs"]
mod launch;
mod uhid;
mod uinput_pad;
mod xbox;
