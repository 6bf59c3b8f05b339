//! An analysis in words.

use std::io::{self, Write};

use anstyle::Style;

use super::{Analysis, TimedPulse};
use crate::look;

const MAX_ROWS: usize = 20;

pub fn write(out: &mut impl Write, analysis: &Analysis) -> io::Result<()> {
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    writeln!(out, "{bold}{}{bold:#}: {}\n", look::printable(&analysis.file), sound(analysis))?;
    if !analysis.pulses.is_empty() {
        writeln!(out, "{dim}       time  kind    intensity        sharpness  side{dim:#}")?;
        for TimedPulse { time_s, pulse } in analysis.pulses.iter().take(MAX_ROWS) {
            let colour = look::colour(pulse.kind).on_default();
            writeln!(
                out,
                "{:>11}  {colour}{:<6}  {}{colour:#} {:.2}  {:<9.2}  {}",
                look::clock(*time_s, 3),
                look::kind(pulse.kind),
                look::bar(pulse.intensity, 10),
                pulse.intensity,
                pulse.sharpness,
                look::side(pulse.pan),
            )?;
        }
        if let more @ 1.. = analysis.pulses.len().saturating_sub(MAX_ROWS) {
            writeln!(out, "{dim}{:>11}  and {more} more; --json lists them all{dim:#}", "…")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{bold}{}{bold:#}", totals(analysis))
}

/// For example "0:30.0, 48 kHz stereo, 8 voices, classic detector".
pub fn sound(analysis: &Analysis) -> String {
    let channels = match analysis.channels {
        1 => "mono".to_owned(),
        2 => "stereo".to_owned(),
        count => format!("in {count} channels"),
    };
    let voices = if analysis.voices > 0 {
        format!(", {}", look::count(analysis.voices, "voice"))
    } else {
        String::new()
    };
    let rate_khz = f64::from(analysis.sample_rate_hz) / 1000.0;
    format!(
        "{}, {rate_khz} kHz {channels}{voices}, {} detector",
        look::clock(analysis.duration_s, 1),
        analysis.detector
    )
}

/// For example "13 pulses: 12 shots, 1 blast".
pub fn totals(analysis: &Analysis) -> String {
    let kinds = look::kinds(analysis.pulses.iter().map(|timed| timed.pulse.kind));
    match analysis.pulses.len() {
        0 => "No pulses".to_owned(),
        count => format!("{}: {kinds}", look::count(count, "pulse")),
    }
}
