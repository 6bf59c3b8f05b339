//! The session, with its real threads and files, between a scripted pad and a sink that takes notes.

mod device;
mod faults;
mod files;
mod game;
mod head;
mod pad_reuse;
mod report;
mod rig;
mod settings;
mod writer;
