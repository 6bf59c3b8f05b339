//! The commands that need no game, run as a user runs them.
#![cfg(target_os = "linux")]

mod analyze;
mod demo;
mod doctor;
mod help;
mod install;
#[path = "../launch/mod.rs"]
mod launch;
mod memory_switches;
mod outputs;
mod panel;
mod profile;
mod released;
mod replay;
mod report;

use std::process::Output;

use launch::{Home, PADFEEL};

fn padfeel(home: &Home, args: &[&str]) -> Output {
    home.command(PADFEEL).args(args).output().unwrap()
}

/// What a command that must succeed prints.
#[track_caller]
fn printed(home: &Home, args: &[&str]) -> String {
    let output = padfeel(home, args);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

/// What a command that must fail says.
#[track_caller]
fn refusal(home: &Home, args: &[&str]) -> String {
    let output = padfeel(home, args);
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stderr)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
