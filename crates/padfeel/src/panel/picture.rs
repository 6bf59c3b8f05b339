//! The last few seconds: sound, trigger and pulses, with a letter under each pulse that was held back.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::Duration;

use padfeel_haptics::PulseKind;
use padfeel_haptics::exchange::{LEVEL_COUNT, LEVEL_PERIOD};
use padfeel_haptics::player::{Outcome, PulseRecord};
use padfeel_host::panel::Status;
use ratatui::prelude::*;
use ratatui::widgets::{Sparkline, SparklineBar};

use super::screen::pane;
use crate::look;

const LABEL_WIDTH: u16 = 8;
/// 30 dB below full scale: hiss is not blown up to look like sound.
const QUIETEST_TOP: u64 = 2048;

/// Each reason's letter, its counter in the report, and its meaning.
pub const REASONS: [(Outcome, char, &str, &str); 6] = [
    (Outcome::Rate, 'R', "held_rate", "too fast for the link"),
    (Outcome::Grace, 'G', "held_grace", "pad just connected"),
    (Outcome::Suspended, 'S', "held_suspended", "suspended after drops"),
    (Outcome::Disconnected, 'N', "held_disconnected", "no pad"),
    (Outcome::Muted, 'M', "held_muted", "off, or game not in focus"),
    (Outcome::Failed, 'F', "pulses_failed", "pad refused it"),
];

/// Columns are fixed to the session's clock, so that the picture scrolls and does not shimmer.
#[derive(Clone, Copy)]
struct Columns {
    count: usize,
    periods_each: usize,
    now: Duration,
}

impl Columns {
    fn of(self, time: Duration) -> Option<usize> {
        let number =
            |time: Duration| (time.as_millis() / LEVEL_PERIOD.as_millis()) as usize / self.periods_each;
        (self.count + number(time)).checked_sub(number(self.now) + 1).filter(|&column| column < self.count)
    }
}

pub fn draw(frame: &mut Frame, area: Rect, status: &Status, pulls: &VecDeque<RangeInclusive<Duration>>) {
    let report = &status.report;
    let counts = format!(" {} detected · {} played ", report["pulses_detected"], report["pulses_played"]);
    let block = pane("Sound and pulses").title_top(Line::from(counts).reset().bold().right_aligned());
    let [labels, lanes] =
        block.inner(area).layout(&Layout::horizontal([Constraint::Length(LABEL_WIDTH), Constraint::Fill(1)]));
    let rows = Layout::vertical([
        Constraint::Fill(1),
        Constraint::Length(1),
        Constraint::Fill(1),
        Constraint::Length(1),
    ]);
    for (label, area) in ["sound", "trigger", "pulses", "held"].into_iter().zip(labels.layout::<4>(&rows)) {
        frame.render_widget(
            label.dim(),
            Rect { y: area.y + area.height / 2, height: area.height.min(1), ..area },
        );
    }
    let [sound, trigger, pulses, held] = lanes.layout(&rows);
    let count = usize::from(lanes.width);
    let columns =
        Columns { count, periods_each: ((LEVEL_COUNT + count / 2) / count.max(1)).max(1), now: status.now };

    frame.render_widget(sound_lane(status, columns, sound.height).dark_gray(), sound);
    frame.render_widget(trigger_lane(pulls, columns).yellow(), trigger);

    let mut strongest = vec![None::<&PulseRecord>; count];
    let mut letters = vec![' '; count];
    for (column, record) in status.pulses.iter().filter_map(|record| Some((columns.of(record.at)?, record))) {
        let rank = |record: &PulseRecord| (record.outcome == Outcome::Played, record.pulse.intensity);
        if strongest[column].is_none_or(|other| rank(record) > rank(other)) {
            strongest[column] = Some(record);
        }
        if let Some((_, letter, ..)) = REASONS.iter().find(|reason| reason.0 == record.outcome) {
            letters[column] = *letter;
        }
    }
    frame.render_widget(Sparkline::default().data(strongest.into_iter().map(bar)).max(100), pulses);
    frame.render_widget(String::from_iter(&letters).yellow(), held);
    frame.render_widget(block.title_bottom(legend(&letters)), area);
}

/// Scaled to the loudest sound on show, since games play at any volume. Only true silence is blank.
fn sound_lane(status: &Status, columns: Columns, rows: u16) -> Sparkline<'static> {
    let mut peaks = vec![0_u64; columns.count];
    for (age, &level) in (0..).zip(status.levels.iter().rev()) {
        if let Some(column) = status.now.checked_sub(LEVEL_PERIOD * age).and_then(|time| columns.of(time)) {
            peaks[column] = peaks[column].max(level.into());
        }
    }
    let top = peaks.iter().copied().fold(QUIETEST_TOP, u64::max);
    let least_visible = top.div_ceil(8 * u64::from(rows.max(1)));
    Sparkline::default()
        .max(top)
        .data(peaks.iter().map(|&peak| if peak > 0 { peak.max(least_visible) } else { 0 }))
}

fn trigger_lane(pulls: &VecDeque<RangeInclusive<Duration>>, columns: Columns) -> String {
    let mut lane = vec![' '; columns.count];
    for pull in pulls {
        if let Some(end) = columns.of(*pull.end()) {
            lane.iter_mut()
                .take(end + 1)
                .skip(columns.of(*pull.start()).unwrap_or(0))
                .for_each(|cell| *cell = '━');
        }
    }
    String::from_iter(lane)
}

fn bar(record: Option<&PulseRecord>) -> SparklineBar {
    let Some(PulseRecord { pulse, outcome, .. }) = record else { return 0.into() };
    let colour = if *outcome == Outcome::Played { colour(pulse.kind) } else { Color::DarkGray };
    // Even a muted pulse shows.
    SparklineBar::from(((pulse.intensity * 100.0) as u64).max(10)).style(Style::new().fg(colour))
}

fn colour(kind: PulseKind) -> Color {
    Color::Indexed(anstyle::Ansi256Color::from_ansi(look::colour(kind)).index())
}

/// The colours, and the meaning of each letter that is on show.
fn legend(letters: &[char]) -> Line<'static> {
    let kinds = look::KINDS.map(|kind| format!(" ▮ {}", look::kind(kind)).fg(colour(kind)));
    let reasons = REASONS.iter().filter(|(_, letter, ..)| letters.contains(letter));
    let reasons = reasons.map(|(_, letter, _, meaning)| format!("  {letter} {meaning}").yellow());
    Line::from_iter(kinds.into_iter().chain(reasons).chain([" ".into()])).right_aligned()
}
