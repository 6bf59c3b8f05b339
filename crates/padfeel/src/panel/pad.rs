//! The pad as it is held right now, and how its link is doing.

use padfeel_core::pad::{Button, Snapshot};
use ratatui::prelude::*;
use ratatui::widgets::{Paragraph, Wrap};
use serde_json::Value;

use super::picture::REASONS;
use super::screen::{ACCENT, pane, text};
use crate::look;

pub const HEIGHT: u16 = STICK_ROWS as u16 + 2;
const STICK_ROWS: usize = 5;
const STICK_COLUMNS: usize = 9;

const BUTTON_ROWS: [&[(Button, &str)]; 3] = [
    &[
        (Button::A, "A"),
        (Button::B, "B"),
        (Button::X, "X"),
        (Button::Y, "Y"),
        (Button::DpadLeft, "←"),
        (Button::DpadUp, "↑"),
        (Button::DpadDown, "↓"),
        (Button::DpadRight, "→"),
    ],
    &[
        (Button::LeftShoulder, "LB"),
        (Button::RightShoulder, "RB"),
        (Button::LeftThumb, "L3"),
        (Button::RightThumb, "R3"),
        (Button::Touchpad, "touch"),
    ],
    &[(Button::Back, "back"), (Button::Home, "home"), (Button::Start, "start")],
];

pub fn draw(frame: &mut Frame, area: Rect, pad: Option<Snapshot>, report: &Value) {
    let Some(pad) = pad else {
        let advice =
            Paragraph::new("No pad. Plug one in at any time; `padfeel doctor` says why one is not seen.");
        return frame.render_widget(advice.wrap(Wrap { trim: true }).block(pane("Pad")), area);
    };
    let battery = report["battery_percent"].as_u64().map(|percent| format!(", battery {percent}%"));
    let link = format!(" {}{} ", text(&report["controller"]["link"]), battery.unwrap_or_default());
    // Only a game that reads through DirectInput has the first two.
    let input = match ["keyboard_events", "gamepad_reads"].map(|key| report[key].as_u64().unwrap_or(0)) {
        [0, 0] => format!(" {} keys sent ", report["presses"]),
        [events, reads] => format!(" {events} menu events · {reads} pad reads "),
    };
    let block = pane(&text(&report["controller"]["name"]))
        .title_top(Line::from(link).reset().right_aligned())
        .title_bottom(Line::from(input).right_aligned());
    let widths = [
        Constraint::Length(STICK_COLUMNS as u16),
        Constraint::Length(STICK_COLUMNS as u16),
        Constraint::Fill(1),
    ];
    let [left, right, buttons] = block.inner(area).layout(&Layout::horizontal(widths).spacing(2));
    frame.render_widget(block, area);
    frame.render_widget(stick(pad.left_stick), left);
    frame.render_widget(stick(pad.right_stick), right);

    let lamp = |button, name: &'static str| {
        if pad.buttons.contains(button) { name.fg(ACCENT).reversed() } else { name.dim() }
    };
    let triggers =
        [(Button::LeftTrigger, "LT", pad.left_trigger), (Button::RightTrigger, "RT", pad.right_trigger)];
    let triggers = triggers.map(|(button, name, pull)| {
        Line::from_iter([lamp(button, name), format!(" {} {pull:.2}", look::bar(pull, 9)).into()])
    });
    let rows = BUTTON_ROWS
        .map(|row| row.iter().flat_map(|&(button, name)| [lamp(button, name), " ".into()]).collect());
    frame.render_widget(Text::from_iter(triggers.into_iter().chain(rows)), buttons);
}

/// A dot on a cross.
fn stick([x, y]: [f32; 2]) -> Text<'static> {
    let cell = |axis: f32, cells: usize| ((axis + 1.0) / 2.0 * (cells - 1) as f32).round() as usize;
    let dot = (cell(x, STICK_COLUMNS), cell(-y, STICK_ROWS));
    let symbol = |column, row| match (column == STICK_COLUMNS / 2, row == STICK_ROWS / 2) {
        _ if (column, row) == dot => "●".fg(ACCENT),
        (true, true) => "┼".dark_gray(),
        (true, false) => "│".dark_gray(),
        (false, true) => "─".dark_gray(),
        (false, false) => " ".into(),
    };
    (0..STICK_ROWS)
        .map(|row| (0..STICK_COLUMNS).map(|column| symbol(column, row)).collect::<Line>())
        .collect()
}

pub fn draw_link(frame: &mut Frame, area: Rect, report: &Value) {
    let count = |key: &str| report[key].as_u64().unwrap_or(0) as usize;
    let row = |label: &str, value: String| Line::from_iter([format!("{label:<7}").dim(), value.into()]);
    let pacing = match (report["suspension_left_s"].as_f64(), count("min_interval_ms")) {
        (Some(left_s), _) if left_s > 0.0 => format!("suspended for {left_s:.0} s more"),
        _ if report["guard_enabled"] == false => "guard off".to_owned(),
        (_, 0) => "every pulse".to_owned(),
        (_, interval_ms) => format!("{interval_ms} ms between pulses"),
    };
    let held = REASONS.iter().filter(|(_, _, key, _)| count(key) > 0);
    let held: Vec<_> = held.map(|(_, _, key, meaning)| format!("{} {meaning}", count(key))).collect();
    let drops = format!(
        "{}, {} after pulses, {}",
        count("disconnects"),
        count("disconnects_after_pulses"),
        look::count(count("suspensions"), "suspension")
    );
    let rows = vec![
        row("state", text(&report["haptics_state"])),
        row("held", if held.is_empty() { "none".to_owned() } else { held.join(", ") }),
        row("drops", drops),
        row("pacing", pacing),
        row("route", text(&report["haptics_route"])),
    ];
    frame.render_widget(Paragraph::new(rows).block(pane("Link")), area);
}
