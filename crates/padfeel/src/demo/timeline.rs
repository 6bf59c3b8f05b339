//! The demo's picture: one row a scene, with what is heard beside what is felt.

use std::io::{self, Write};

use anstyle::Style;
use padfeel_haptics::Pulse;

use super::firefight::{BLOCK_MS, SCENE_MS, SCENES};
use crate::look;

const COLUMN_MS: u32 = 80;
const COLUMNS: usize = (SCENE_MS / COLUMN_MS) as usize;
const TITLE_WIDTH: usize = 24;
const DIM: Style = Style::new().dimmed();

pub struct Timeline<W> {
    out: W,
    /// Whether a row is redrawn as it grows, or only printed when it is whole.
    animated: bool,
    peaks: [f32; COLUMNS],
    pulses: Vec<(usize, Pulse)>,
}

impl<W: Write> Timeline<W> {
    pub fn start(mut out: W, animated: bool) -> io::Result<Self> {
        writeln!(out, "\n{DIM}{:TITLE_WIDTH$} {:COLUMNS$}  felt{DIM:#}", "", "heard")?;
        Ok(Self { out, animated, peaks: [0.0; COLUMNS], pulses: Vec::new() })
    }

    /// Adds the block that starts `at_ms` into the script.
    pub fn add(&mut self, at_ms: u32, peak: f32, pulses: impl IntoIterator<Item = Pulse>) -> io::Result<()> {
        let column = (at_ms % SCENE_MS / COLUMN_MS) as usize;
        self.peaks[column] = self.peaks[column].max(peak);
        self.pulses.extend(pulses.into_iter().map(|pulse| (column, pulse)));

        let (title, end_ms) = (SCENES[(at_ms / SCENE_MS) as usize].title, at_ms + BLOCK_MS);
        if end_ms.is_multiple_of(SCENE_MS) {
            let verdict = look::kinds(self.pulses.iter().map(|(_, pulse)| pulse.kind));
            let verdict = if verdict.is_empty() { format!("{DIM}nothing{DIM:#}") } else { verdict };
            writeln!(self.out, "{}  {verdict}", self.row(title, COLUMNS))?;
            (self.peaks, self.pulses) = Default::default();
        } else if self.animated && end_ms.is_multiple_of(COLUMN_MS) {
            write!(self.out, "{}\r", self.row(title, column + 1))?;
            self.out.flush()?;
        }
        Ok(())
    }

    fn row(&self, title: &str, columns: usize) -> String {
        let heard: String = self.peaks[..columns].iter().map(|peak| look::column(peak.powf(0.7))).collect();
        let felt: String = (0..columns).map(|column| self.felt(column)).collect();
        format!("{title:TITLE_WIDTH$} {heard:COLUMNS$}  {felt}")
    }

    /// The strongest pulse in `column`, or what is left there of an earlier one's body.
    fn felt(&self, column: usize) -> String {
        let levels = self.pulses.iter().filter_map(|&(start, pulse)| {
            let age_s = (column.checked_sub(start)? as u32 * COLUMN_MS) as f32 / 1000.0;
            let left = if start == column { 1.0 } else { 1.0 - age_s / pulse.body_s };
            (left > 0.0).then_some((pulse.intensity * left, look::colour(pulse.kind).on_default()))
        });
        match levels.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((level, colour)) => format!("{colour}{}{colour:#}", look::column(level)),
            None => format!("{DIM}·{DIM:#}"),
        }
    }
}
