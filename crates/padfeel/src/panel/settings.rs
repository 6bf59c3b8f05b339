//! The list of settings that can be changed in play.

use padfeel_core::settings::{Kind, Scope, Setting, TABLE, Value};
use ratatui::prelude::*;
use ratatui::widgets::{Row, Table, TableState};

use super::attachment::Attachment;
use super::cycle;
use super::screen::{ACCENT, pane};

/// What players come for goes on top, and the rest follows in the manual's order.
const FIRST: [&str; 6] = ["strength", "sensitivity", "look_scale", "invert_look", "gyro_aim", "head_pointer"];

pub fn live() -> impl Iterator<Item = &'static Setting> {
    let rest = TABLE.iter().filter(|setting| setting.scope == Scope::Live && !FIRST.contains(&setting.key));
    FIRST.into_iter().filter_map(|key| Setting::find(key).ok()).chain(rest)
}

/// The text of the value that is `steps` from `value`.
pub fn nudged(setting: &Setting, value: &Value, steps: isize) -> String {
    match setting.kind {
        Kind::Switch(_) => (*value != true).to_string(),
        Kind::Number { min, max, step } => {
            let number = value.as_f64().map_or(min, |number| number + step * steps as f64);
            // Rounding keeps 0.1 + 0.2 out of the player's file.
            ((number.clamp(min, max) * 1e6).round() / 1e6 + 0.0).to_string()
        }
        Kind::Choice(words) => {
            cycle(words, words.iter().position(|word| value == word).unwrap_or(0), steps).to_string()
        }
        Kind::Text => value.as_str().unwrap_or_default().to_owned(),
    }
}

pub fn draw(frame: &mut Frame, area: Rect, attachment: &Attachment, selected: usize) {
    let rows = live().enumerate().map(|(index, setting)| {
        let value = match attachment.get_inapplicable_reason(setting) {
            Some(_) => "n/a".to_owned(),
            None => shown(setting, &attachment.value(setting).unwrap_or_default()),
        };
        let value = if index == selected { format!("◂ {value} ▸") } else { format!("{value}  ") };
        Row::new([Line::from(setting.key.replace('_', " ")), Line::from(value).right_aligned()])
    });
    let place = Line::from(format!(" {}/{} ", selected + 1, live().count())).right_aligned();
    let table = Table::new(rows, [Constraint::Fill(1), Constraint::Length(12)])
        .row_highlight_style(Style::new().fg(ACCENT).reversed())
        .block(pane("Settings").title_bottom(place));
    frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(selected));
}

fn shown(setting: &Setting, value: &Value) -> String {
    match (value, setting.kind) {
        (Value::Null, _) => "auto".to_owned(),
        (Value::Bool(on), _) => if *on { "on" } else { "off" }.to_owned(),
        (Value::String(word), _) => word.clone(),
        (_, Kind::Number { step, .. }) => {
            format!("{:.*}", (-step.log10()).ceil().max(0.0) as usize, value.as_f64().unwrap_or_default())
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use padfeel_core::Settings;

    use super::*;

    #[test]
    fn every_setting_can_be_nudged_to_another_valid_value() {
        for setting in live().filter(|setting| !matches!(setting.kind, Kind::Choice([_]))) {
            let value = Settings::default().get(setting);
            let both_ways = [-1, 1].map(|steps| setting.parse(&nudged(setting, &value, steps)).unwrap());
            assert!(both_ways.iter().any(|nudged| *nudged != value), "{}", setting.key);
        }
    }

    #[test]
    fn nudges_give_round_numbers_and_stop_at_the_limit() {
        let strength = Setting::find("strength").unwrap();
        assert_eq!(nudged(strength, &1.1.into(), 1), "1.15");
        assert_eq!(nudged(strength, &0.0.into(), -1), "0");
    }
}
