//! The checks behind `padfeel doctor`. Each tries the very thing that a game's session would.

#[cfg(target_os = "linux")]
mod linux;
mod pad;

use std::io::{self, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

use crate::{install, look};
#[cfg(target_os = "linux")]
pub use linux::UDEV_RULE;

pub enum Health {
    Good,
    /// padfeel works, but not at its best.
    Limited {
        fix: String,
    },
    Broken {
        fix: String,
    },
}

pub struct Finding {
    pub subject: &'static str,
    pub health: Health,
    pub text: String,
}

impl Finding {
    pub fn good(subject: &'static str, text: impl Into<String>) -> Self {
        Self { subject, health: Health::Good, text: text.into() }
    }

    pub fn limited(subject: &'static str, text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { subject, health: Health::Limited { fix: fix.into() }, text: text.into() }
    }

    pub fn broken(subject: &'static str, text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { subject, health: Health::Broken { fix: fix.into() }, text: text.into() }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (mark, colour, fix) = match &self.health {
            Health::Good => ("ok", AnsiColor::Green, None),
            Health::Limited { fix } => ("note", AnsiColor::Yellow, Some(fix)),
            Health::Broken { fix } => ("FAIL", AnsiColor::Red, Some(fix)),
        };
        let (style, bold) = (colour.on_default(), Style::new().bold());
        for (index, line) in self.text.lines().enumerate() {
            let (mark, subject) = if index == 0 { (mark, self.subject) } else { ("", "") };
            writeln!(out, "{style}{mark:4}{style:#}  {subject:12}  {}", look::printable(line))?;
        }
        fix.map_or(Ok(()), |fix| writeln!(out, "{:18}  {bold}Fix:{bold:#} {}", "", look::printable(fix)))
    }
}

/// Passes on each finding as it is made.
pub fn examine(game: Option<&Path>, found: &mut dyn FnMut(Finding)) {
    #[cfg(target_os = "linux")]
    [linux::sound_server(), linux::keys()].into_iter().chain(linux::closed_pads()).for_each(&mut *found);
    match game.map(install::inspect) {
        Some(Ok(findings)) => findings.into_iter().for_each(&mut *found),
        Some(Err(error)) => {
            found(Finding::broken("Game", format!("{error:#}"), "Name a Windows game's .exe."))
        }
        None => {}
    }
    pad::examine(found);
}
