//! How times, counts and pulses are shown, the same in every command.

use std::path::Path;

use anstyle::AnsiColor;
use padfeel_haptics::PulseKind;

pub const KINDS: [PulseKind; 3] = [PulseKind::Shot, PulseKind::Blast, PulseKind::Impact];

/// Minutes and seconds, with hours when there are any.
pub fn clock(time_s: f64, decimals: usize) -> String {
    let ticks_per_s = 10_u64.pow(decimals as u32);
    let ticks = (time_s * ticks_per_s as f64).round() as u64;
    let (seconds, fraction) = (ticks / ticks_per_s, ticks % ticks_per_s);
    let fraction = if decimals > 0 { format!(".{fraction:0decimals$}") } else { String::new() };
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}{fraction}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}{fraction}"),
    }
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A level from 0 to 1.
pub fn bar(level: f32, width: usize) -> String {
    let filled = (level.clamp(0.0, 1.0) * width as f32).round() as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// A level from 0 to 1, as the height of one character.
pub fn column(level: f32) -> char {
    ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((level * 8.0) as usize).min(7)]
}

/// For example "12 shots, 1 blast".
pub fn kinds(pulses: impl Iterator<Item = PulseKind> + Clone) -> String {
    let counts = KINDS.into_iter().filter_map(|wanted| {
        let found = pulses.clone().filter(|&kind| kind == wanted).count();
        (found > 0).then(|| count(found, kind(wanted)))
    });
    counts.collect::<Vec<_>>().join(", ")
}

pub fn kind(kind: PulseKind) -> &'static str {
    match kind {
        PulseKind::Shot => "shot",
        PulseKind::Blast => "blast",
        PulseKind::Impact => "impact",
    }
}

pub fn colour(kind: PulseKind) -> AnsiColor {
    match kind {
        PulseKind::Shot => AnsiColor::Cyan,
        PulseKind::Blast => AnsiColor::Red,
        PulseKind::Impact => AnsiColor::Magenta,
    }
}

pub fn side(pan: f32) -> &'static str {
    match pan {
        ..-0.25 => "left",
        0.25.. => "right",
        _ => "centre",
    }
}

/// Text from a file or a device, without the characters that would command a terminal or break XML.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}

/// A file's name, as [`printable`] text.
pub fn path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_minutes_and_hours() {
        assert_eq!(clock(2.0635, 2), "0:02.06");
        assert_eq!(clock(59.96, 1), "1:00.0");
        assert_eq!(clock(3599.7, 0), "1:00:00");
    }
}
