//! A pad that is steered by a JSON file, for tests and for other programs.
//!
//! Each command is a lease: a writer that stops or crashes leaves the pad at rest.

use std::time::Duration;

use serde::Deserialize;

use super::{Button, Snapshot};
use crate::text;

/// The largest command.
pub const MAX_COMMAND_BYTES: usize = 16_384;
/// The largest integer that every JSON writer keeps exact.
const MAX_EXACT: f64 = ((1u64 << 53) - 1) as f64;
/// How far ahead of ours the writer's clock may be.
const CLOCK_SLACK_MS: f64 = 250.0;

/// In order of number.
const BUTTON_NAMES: [&str; 13] = [
    "A",
    "B",
    "X",
    "Y",
    "LSHOULDER",
    "RSHOULDER",
    "LTRIGGER",
    "RTRIGGER",
    "LTHUMB",
    "RTHUMB",
    "MENU",
    "OPTIONS",
    "HOME",
];
const DPAD_NAMES: [&str; 4] = ["up", "down", "left", "right"];

/// Why a command was not obeyed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// There is no file.
    #[error("the file is missing")]
    Missing,
    /// The file is not a command.
    #[error("{0}")]
    Malformed(String),
    /// The command is not newer than one already seen.
    #[error("`sequence` must rise with each new command; the last was {0}")]
    OldSequence(u64),
    /// The command ran out before it was read, or is dated in the future.
    #[error("`issued_at_ms` is {0} ms ago, outside the command's timeout")]
    OutOfTime(i64),
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Command {
    sequence: f64,
    issued_at_ms: f64,
    #[serde(default = "default_timeout_ms")]
    timeout_ms: f64,
    #[serde(default)]
    buttons: Vec<String>,
    #[serde(default)]
    sticks: Sticks,
    #[serde(default)]
    triggers: Triggers,
    #[serde(default)]
    dpad: Vec<String>,
    #[serde(default)]
    snapshot: bool,
}

fn default_timeout_ms() -> f64 {
    500.0
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sticks {
    lx: f32,
    ly: f32,
    rx: f32,
    ry: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Triggers {
    lt: f32,
    rt: f32,
}

/// The state of the file-steered pad, which is always connected.
#[derive(Debug, Default)]
pub struct Mailbox {
    last: Option<Command>,
    lease: Option<(Snapshot, Duration)>,
    snapshot_wanted: bool,
}

impl Mailbox {
    /// Takes what the file holds at `now`, which is `unix_ms` by the wall clock.
    ///
    /// A rejection puts the pad at rest. Reading the same command again never renews its lease.
    pub fn read(&mut self, now: Duration, unix_ms: u64, contents: Option<&[u8]>) -> Result<(), Rejection> {
        self.accept(now, unix_ms, contents).inspect_err(|_| self.lease = None)
    }

    /// The pad as it is at `now`.
    pub fn pad(&self, now: Duration) -> Snapshot {
        self.lease.filter(|&(_, until)| now < until).map(|(pad, _)| pad).unwrap_or_default()
    }

    /// Whether a command has asked for a snapshot since the last call.
    pub fn take_snapshot_request(&mut self) -> bool {
        std::mem::take(&mut self.snapshot_wanted)
    }

    fn accept(&mut self, now: Duration, unix_ms: u64, contents: Option<&[u8]>) -> Result<(), Rejection> {
        let (command, pad) = parse(contents.ok_or(Rejection::Missing)?).map_err(Rejection::Malformed)?;
        match &self.last {
            Some(last) if *last == command => return Ok(()),
            Some(last) if last.sequence >= command.sequence => {
                return Err(Rejection::OldSequence(last.sequence as u64));
            }
            _ => {}
        }
        let command = self.last.insert(command);
        let age_ms = unix_ms as f64 - command.issued_at_ms;
        if !(-CLOCK_SLACK_MS..command.timeout_ms).contains(&age_ms) {
            return Err(Rejection::OutOfTime(age_ms as i64));
        }
        self.lease =
            Some((pad, now + Duration::from_secs_f64((command.timeout_ms - age_ms.max(0.0)) / 1000.0)));
        self.snapshot_wanted |= command.snapshot;
        Ok(())
    }
}

fn parse(contents: &[u8]) -> Result<(Command, Snapshot), String> {
    if contents.len() > MAX_COMMAND_BYTES {
        return Err(format!("the file is larger than {MAX_COMMAND_BYTES} bytes"));
    }
    let text = text::decode(contents).to_lowercase();
    if !text.trim_start().starts_with('{') {
        return Err("expected a JSON object".to_owned());
    }
    let command: Command = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    let Command { sticks: Sticks { lx, ly, rx, ry }, triggers: Triggers { lt, rt }, .. } = command;
    let check = |name: &str, value: f64, min: f64, max: f64| {
        (min..=max).contains(&value).then_some(()).ok_or_else(|| format!("`{name}` takes {min} to {max}"))
    };
    check("sequence", command.sequence, 1.0, MAX_EXACT)?;
    check("issued_at_ms", command.issued_at_ms, 1.0, MAX_EXACT)?;
    check("timeout_ms", command.timeout_ms, 20.0, 2000.0)?;
    [lx, ly, rx, ry].into_iter().try_for_each(|value| check("sticks", value.into(), -1.0, 1.0))?;
    [lt, rt].into_iter().try_for_each(|value| check("triggers", value.into(), 0.0, 1.0))?;
    if command.sequence.fract() != 0.0 {
        return Err("`sequence` takes a whole number".to_owned());
    }

    let button = |names: &[&str], first: Button, name: &String| {
        let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        let index =
            index.ok_or_else(|| format!("unknown button {name:?}; use one of {}", names.join(", ")))?;
        Ok(Button::ALL[first as usize + index])
    };
    let buttons = command.buttons.iter().map(|name| button(&BUTTON_NAMES, Button::A, name));
    let dpad = command.dpad.iter().map(|name| button(&DPAD_NAMES, Button::DpadUp, name));
    let buttons: super::Buttons = buttons.chain(dpad).collect::<Result<_, String>>()?;
    let opposites = [[Button::DpadUp, Button::DpadDown], [Button::DpadLeft, Button::DpadRight]];
    if opposites.iter().any(|pair| pair.iter().all(|&button| buttons.contains(button))) {
        return Err("`dpad` cannot hold opposite directions".to_owned());
    }
    let pad = Snapshot {
        buttons,
        left_stick: [lx, ly],
        right_stick: [rx, ry],
        left_trigger: if buttons.contains(Button::LeftTrigger) { 1.0 } else { lt },
        right_trigger: if buttons.contains(Button::RightTrigger) { 1.0 } else { rt },
        ..Snapshot::default()
    };
    Ok((command, pad.sanitised()))
}

#[cfg(test)]
mod tests;
