//! The whole screen, and the pieces that its parts share.

use padfeel_host::panel::Status;
use ratatui::layout::Constraint::{Fill, Length, Max};
use ratatui::prelude::*;
use ratatui::widgets::{Block, BorderType, Padding, Paragraph, Tabs, Wrap};
use serde_json::Value;
use strum::VariantArray;

use super::attachment::Attachment;
use super::{Page, Panel, lists, pad, picture, settings};
use crate::look;

pub const ACCENT: Color = Color::Cyan;

const WAITING: &str = "Waiting for a game.\n\n\
                       Start one with `padfeel run -- GAME`, or one that has padfeel's DLLs beside it.\n\
                       `padfeel demo` shows here too.";

pub fn draw(frame: &mut Frame, panel: &mut Panel) {
    let [header, body, help, keys] =
        frame.area().layout(&Layout::vertical([Length(1), Fill(1), Length(2), Length(1)]));
    frame.render_widget(key_line(panel), keys);
    frame.render_widget(
        Paragraph::new(help_line(panel)).wrap(Wrap { trim: true }),
        help.inner(Margin::new(1, 0)),
    );
    let Some(attachment @ Attachment { status: Some(status), .. }) = &panel.attachment else {
        let waiting = Paragraph::new(if panel.attachment.is_some() { "Attaching…" } else { WAITING });
        return frame
            .render_widget(waiting.wrap(Wrap { trim: true }).block(pane("padfeel")), header.union(body));
    };

    let [title, tabs] = header.layout(&Layout::horizontal([Fill(1), Length(28)]));
    frame.render_widget(title_line(panel, status), title);
    let pages = Tabs::new(Page::VARIANTS.iter().map(Page::to_string)).select(panel.page as usize);
    frame.render_widget(pages.highlight_style(Style::new().fg(ACCENT).bold().underlined()), tabs);

    let entries = match panel.page {
        Page::Tune => return draw_tuning(frame, body, attachment, status, panel.selected),
        Page::Controls => lists::controls(&status.controls),
        Page::Counters => lists::counters(&status.report),
    };
    lists::draw(frame, body, &panel.page.to_string(), &entries, &mut panel.scroll);
}

fn draw_tuning(frame: &mut Frame, area: Rect, attachment: &Attachment, status: &Status, selected: usize) {
    let picture_height = area.height.saturating_sub(2 * pad::HEIGHT).clamp(8, 14);
    let [top, bottom] = area.layout(&Layout::vertical([Length(picture_height), Fill(1)]));
    let [left, right] = bottom.layout(&Layout::horizontal([Max(34), Fill(1)]));
    let [upper_right, lower_right] = right.layout(&Layout::vertical([Length(pad::HEIGHT), Fill(1)]));
    picture::draw(frame, top, status, &attachment.pulls);
    settings::draw(frame, left, attachment, selected);
    pad::draw(frame, upper_right, status.pad, &status.report);
    pad::draw_link(frame, lower_right, &status.report);
}

fn title_line(panel: &Panel, status: &Status) -> Line<'static> {
    let report = &status.report;
    let place = match (report["focused"] == true, report["menu_active"] == true) {
        (false, _) => "no focus",
        (true, true) => "in a menu",
        (true, false) => "in play",
    };
    let which = match (panel.session_index(), panel.sessions.len()) {
        (Some(index), count @ 2..) => format!("game {}/{count} · ", index + 1),
        _ => String::new(),
    };
    let clock = look::clock(status.now.as_secs_f64(), 0);
    let facts = format!("  {which}profile {} · {place} · {clock}", text(&report["profile"]));
    Line::from_iter([" padfeel".fg(ACCENT).bold(), facts.into()])
}

/// The most urgent thing to say, or else what the chosen setting does.
fn help_line(panel: &Panel) -> Line<'static> {
    let status = panel.attachment.as_ref().and_then(|attachment| attachment.status.as_ref());
    let problem = status.and_then(|status| status.report["config_error"].as_str()?.lines().next());
    let about = settings::live().nth(panel.selected).filter(|_| status.is_some() && panel.page == Page::Tune);
    match (&panel.notice, problem) {
        (Some(Err(error)), _) => look::printable(error).red().into(),
        _ if panel.attachment.as_ref().is_some_and(|attachment| !attachment.is_answering()) => {
            "The game is not answering. It may be frozen or suspended.".red().into()
        }
        (Some(Ok(news)), _) => look::printable(news).green().into(),
        (None, Some(problem)) => {
            format!("The last good version is kept: {}", look::printable(problem)).red().into()
        }
        (None, None) => about.map_or("", |setting| setting.about).into(),
    }
}

fn key_line(panel: &Panel) -> Line<'static> {
    let (attached, tuning) =
        (panel.attachment.is_some(), panel.attachment.is_some() && panel.page == Page::Tune);
    let keys = [
        ("↑↓←→", "tune", tuning),
        ("↑↓", "scroll", attached && !tuning),
        ("d", "default", tuning),
        ("t", "test pulse", attached),
        ("r", "recentre", attached),
        ("Tab", "page", attached),
        ("n", "next game", panel.sessions.len() > 1),
        ("q", "quit", true),
    ];
    let shown = keys.into_iter().filter(|key| key.2);
    shown.flat_map(|(key, action, _)| [format!(" {key}").fg(ACCENT), format!(" {action} ").dim()]).collect()
}

pub fn pane(title: &str) -> Block<'static> {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(Color::DarkGray);
    block.padding(Padding::horizontal(1)).title(format!(" {title} ").reset().bold())
}

/// A value of the report, fit for the screen.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => "–".to_owned(),
        Value::String(text) => look::printable(text),
        Value::Number(number) if number.is_f64() => format!("{:.2}", number.as_f64().unwrap_or_default()),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => look::printable(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use padfeel_core::pad::Snapshot;
    use padfeel_haptics::Pulse;
    use padfeel_haptics::player::{Outcome, PulseRecord};
    use padfeel_host::panel::Client;
    use proptest::prelude::*;
    use ratatui::backend::TestBackend;
    use serde_json::json;

    use super::*;

    fn screen(page: Page, width: u16, height: u16) -> String {
        let folder = tempfile::tempdir().unwrap();
        let mut attachment = Attachment::new(Client::attach(folder.path()).unwrap());
        let record =
            |at_ms, outcome| PulseRecord { at: Duration::from_millis(at_ms), pulse: Pulse::TEST, outcome };
        attachment.pulls.push_back(Duration::ZERO..=Duration::from_secs(9));
        attachment.status = Some(Status {
            now: Duration::from_secs(9),
            report: json!({ "controller": { "name": "Pad\x1b[2J", "link": "wireless" }, "battery_percent": 80 }),
            pad: Some(Snapshot { left_stick: [1.0, -1.0], ..Snapshot::default() }),
            levels: vec![200; 256],
            pulses: vec![
                record(1000, Outcome::Rate),
                record(8000, Outcome::Grace),
                record(9000, Outcome::Played),
            ],
            ..Status::default()
        });
        let mut panel = Panel { attachment: Some(attachment), page, scroll: 1000, ..Panel::default() };
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| draw(frame, &mut panel)).unwrap();
        terminal.backend().to_string()
    }

    #[test]
    fn a_pulse_that_was_held_back_is_explained_while_it_is_in_the_picture() {
        let screen = screen(Page::Tune, 80, 24);
        assert!(screen.lines().any(|line| line.contains("│ held ") && line.contains(" G ")), "{screen}");
        assert!(screen.contains("G pad just connected") && !screen.contains("R too fast"), "{screen}");
        assert!(screen.contains("wireless, battery 80%"), "{screen}");
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn every_page_draws_at_any_size_and_keeps_a_pad_s_name_as_text(
            page in prop::sample::select(Page::VARIANTS),
            width in prop_oneof![1..16u16, 1..300u16],
            height in prop_oneof![0..8u16, 0..60u16],
        ) {
            prop_assert!(!screen(page, width, height).contains('\x1b'));
        }
    }
}
