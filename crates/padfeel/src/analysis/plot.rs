//! An SVG picture of the sound, the trigger and the pulses, whose size does not grow with the file's length.

use std::io::{self, Write};

use padfeel_haptics::{Frame, peak};

use super::trigger::Trigger;
use super::{Analysis, TimedPulse, summary};
use crate::look;

const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 330.0;
const LEFT: f64 = 76.0;
/// The width of the lanes, and so the most columns that are drawn.
const COLUMNS: usize = 900;

struct Lane {
    name: &'static str,
    top: f64,
    height: f64,
}

const SOUND: Lane = Lane { name: "Sound", top: 62.0, height: 110.0 };
const TRIGGER: Lane = Lane { name: "Trigger", top: 180.0, height: 16.0 };
const PULSES: Lane = Lane { name: "Pulses", top: 204.0, height: 96.0 };

const STYLE: &str = "text{font:13px sans-serif;fill:#57606a}.title{font-size:16px;font-weight:bold;fill:#1f2328}\
                     .lane{fill:#f3f5f7}.grid{stroke:#d8dee4}.sound{fill:#7d8896}.trigger{fill:#e3a008}\
                     .shot{fill:#0b7fc2}.blast{fill:#d1342f}.impact{fill:#8250df}";

/// The peaks of a sound of unknown length, in columns that merge in pairs whenever there are too many.
pub struct Outline {
    peaks: Vec<f32>,
    column_frames: usize,
    frames_in_last: usize,
}

impl Outline {
    pub fn new() -> Self {
        Self { peaks: vec![0.0], column_frames: 1, frames_in_last: 0 }
    }

    pub fn hear(&mut self, mut frames: &[Frame]) {
        while !frames.is_empty() {
            if self.frames_in_last == self.column_frames {
                if self.peaks.len() == 8 * COLUMNS {
                    self.peaks = self.peaks.chunks(2).map(peak).collect();
                    self.column_frames *= 2;
                }
                self.peaks.push(0.0);
                self.frames_in_last = 0;
            }
            let (column, rest) = frames.split_at(frames.len().min(self.column_frames - self.frames_in_last));
            let last = self.peaks.len() - 1;
            self.peaks[last] = self.peaks[last].max(peak(column.as_flattened()));
            self.frames_in_last += column.len();
            frames = rest;
        }
    }

    /// One height for each drawn column, where the loudest is 1.
    fn heights(&self) -> impl Iterator<Item = f64> {
        let loudest = peak(&self.peaks).max(f32::MIN_POSITIVE);
        (0..COLUMNS).map(move |column| {
            let [start, end] = [column, column + 1].map(|column| column * self.peaks.len() / COLUMNS);
            f64::from(peak(&self.peaks[start..end.max(start + 1)]) / loudest)
        })
    }
}

/// Whether `head` is the start of a file from [`write`]. A drawing program that saves it changes the first line.
pub fn is_plot(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    text.starts_with(r#"<svg xmlns="http://www.w3.org/2000/svg" width=""#)
        && [r#"<rect class="lane" "#, r#"<rect class="blast" "#].iter().all(|element| text.contains(element))
}

pub fn write(
    out: &mut impl Write,
    analysis: &Analysis,
    outline: &Outline,
    trigger: &Trigger,
) -> io::Result<()> {
    let title =
        look::printable(&analysis.file).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}">
<style>{STYLE}</style>
<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#fff"/>
<text class="title" x="{LEFT}" y="26">{title}</text>
<text x="{LEFT}" y="47">{}. {}.</text>"##,
        summary::sound(analysis),
        summary::totals(analysis),
    )?;
    for (index, kind) in look::KINDS.map(look::kind).iter().enumerate() {
        let x = WIDTH - 214.0 + 64.0 * index as f64;
        write!(out, r#"<rect class="{kind}" x="{x}" y="37" width="10" height="10"/>"#)?;
        writeln!(out, r#"<text x="{}" y="47">{kind}</text>"#, x + 15.0)?;
    }
    for Lane { name, top, height } in [SOUND, TRIGGER, PULSES] {
        write!(out, r#"<rect class="lane" x="{LEFT}" y="{top}" width="{COLUMNS}" height="{height}"/>"#)?;
        writeln!(
            out,
            r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#,
            LEFT - 10.0,
            top + height / 2.0 + 4.0
        )?;
    }
    let mut lanes = Lanes { out, duration_s: analysis.duration_s };
    lanes.time_axis()?;
    lanes.sound(outline)?;
    lanes.trigger(trigger)?;
    lanes.pulses(&analysis.pulses)?;
    writeln!(lanes.out, "</svg>")
}

struct Lanes<W> {
    out: W,
    duration_s: f64,
}

impl<W: Write> Lanes<W> {
    fn x(&self, time_s: f64) -> f64 {
        LEFT + (time_s / self.duration_s).clamp(0.0, 1.0) * COLUMNS as f64
    }

    fn time_axis(&mut self) -> io::Result<()> {
        const STEPS_S: [f64; 16] =
            [0.01, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1200.0, 1800.0];
        let least_s = self.duration_s / 12.0;
        let step_s =
            STEPS_S.into_iter().find(|&step| step >= least_s).unwrap_or((least_s / 3600.0).ceil() * 3600.0);
        let decimals = (-step_s.log10()).ceil().max(0.0) as usize;
        let bottom = PULSES.top + PULSES.height + 4.0;
        for tick in 0..=(self.duration_s / step_s) as u32 {
            let time_s = f64::from(tick) * step_s;
            let (x, label) = (self.x(time_s), look::clock(time_s, decimals));
            write!(self.out, r#"<path class="grid" d="M{x:.1} {}V{bottom}"/>"#, SOUND.top)?;
            writeln!(
                self.out,
                r#"<text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#,
                bottom + 14.0
            )?;
        }
        Ok(())
    }

    fn sound(&mut self, outline: &Outline) -> io::Result<()> {
        let reach = SOUND.height / 2.0;
        let heights: Vec<_> = outline.heights().map(|height| (height * (reach - 2.0)).max(0.3)).collect();
        let upper = heights.iter().enumerate().map(|(column, height)| (column, -height));
        let lower = heights.iter().copied().enumerate().rev();
        write!(
            self.out,
            r#"<polygon class="sound" transform="translate({} {})" points=""#,
            LEFT + 0.5,
            SOUND.top + reach
        )?;
        for (x, y) in upper.chain(lower) {
            write!(self.out, "{x},{y:.1} ")?;
        }
        writeln!(self.out, r#""/>"#)
    }

    fn trigger(&mut self, trigger: &Trigger) -> io::Result<()> {
        let presses = trigger.presses_s();
        let presses = &presses[..presses.partition_point(|press| press.start < self.duration_s)];
        let spans: Vec<_> = presses
            .chunk_by(|press, next| self.x(next.start) - self.x(press.end) < 1.0)
            .map(|run| (self.x(run[0].start), self.x(run[run.len() - 1].end)))
            .collect();
        for (start, end) in spans {
            let (Lane { top, height, .. }, width) = (TRIGGER, (end - start).max(1.0));
            writeln!(
                self.out,
                r#"<rect class="trigger" x="{start:.1}" y="{top}" width="{width:.1}" height="{height}"/>"#
            )?;
        }
        Ok(())
    }

    /// A bar as high as the strongest pulse of each column, with a slope for its body.
    fn pulses(&mut self, pulses: &[TimedPulse]) -> io::Result<()> {
        let strongest: Vec<_> = pulses
            .chunk_by(|a, b| self.x(a.time_s).floor() == self.x(b.time_s).floor())
            .filter_map(|column| column.iter().max_by(|a, b| a.pulse.intensity.total_cmp(&b.pulse.intensity)))
            .collect();
        let floor = PULSES.top + PULSES.height;
        for TimedPulse { time_s, pulse } in strongest {
            let (x, kind) = (self.x(*time_s), look::kind(pulse.kind));
            let height = f64::from(pulse.intensity) * (PULSES.height - 4.0);
            let body = (self.x(time_s + f64::from(pulse.body_s)) - x - 1.5).max(0.0);
            writeln!(
                self.out,
                r#"<path class="{kind}" d="M{x:.1} {floor}v-{height:.1}h1.5q0 {height:.1} {body:.1} {height:.1}z"><title>{} {kind} {:.2}</title></path>"#,
                look::clock(*time_s, 3),
                pulse.intensity,
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(24))]

        #[test]
        fn one_click_is_drawn_at_its_time(length in 1000..60_000usize, place in 0.0..1f64, block in 1..600usize) {
            let mut frames = vec![[0.0; 2]; length];
            frames[(place * length as f64) as usize][1] = -0.5;
            let mut outline = Outline::new();
            frames.chunks(block).for_each(|block| outline.hear(block));
            let column = outline.heights().position(|height| height == 1.0).unwrap();
            prop_assert!((column as f64 + 0.5 - place * COLUMNS as f64).abs() < 2.0);
            prop_assert!(outline.peaks.len() <= 8 * COLUMNS);
        }
    }
}
