//! The engine as a player meets it: a profile and a pad go in, keys and pulses come out.

mod aim;
mod bindings;
mod frames;
mod haptics;
mod manual;
mod random_play;
mod replay;
mod rig;
mod simulation;
