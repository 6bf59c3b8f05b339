//! The haptics from outside: sounds go in, and pulses and commands come out. Every test starts from fresh state.

mod classic;
mod detection;
mod downmix;
mod exchange;
#[cfg(target_pointer_width = "64")]
mod interleavings;
mod learnt;
mod lifecycle;
mod link_guard;
mod mixing;
mod pad;
mod playing;
mod real_time;
mod resampling;
mod rig;
mod shadowing;
mod signals;

// What the source files that `interleavings` compiles expect of their crate.
#[cfg(target_pointer_width = "64")]
use {
    loom::sync::atomic as sync,
    padfeel_haptics::{Heard, MAX_PULSE_AGE, Pulse, PulseKind},
};
