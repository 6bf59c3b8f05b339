//! The pages that are one long list: the controls, and every counter of the report.

use padfeel_host::panel::ControlList;
use ratatui::prelude::*;
use serde_json::Value;

use super::screen::{ACCENT, pane, text};
use crate::look;

/// Narrower than this, a list is not split into columns.
const COLUMN_WIDTH: u16 = 37;

pub enum Entry {
    Heading(String),
    Row(String, String),
}

pub fn controls(lists: &[ControlList]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for ControlList { layer, rows } in lists {
        entries.push(Entry::Heading(format!("[{layer}]")));
        entries.extend(
            rows.iter().map(|(control, action)| Entry::Row(control.replace('_', " "), action.clone())),
        );
        entries.push(Entry::Heading(String::new()));
    }
    entries.push(Entry::Row("head".to_owned(), "never aims or moves".to_owned()));
    entries
}

pub fn counters(report: &Value) -> Vec<Entry> {
    fn flatten(name: &str, value: &Value) -> Vec<Entry> {
        match value.as_object() {
            Some(fields) => fields
                .iter()
                .flat_map(|(key, value)| flatten(format!("{name} {key}").trim_start(), value))
                .collect(),
            None => vec![Entry::Row(name.to_owned(), text(value))],
        }
    }
    flatten("", report)
}

/// Flows `entries` down as many columns as fit, from line `scroll` on, which is brought within the list.
pub fn draw(frame: &mut Frame, area: Rect, title: &str, entries: &[Entry], scroll: &mut usize) {
    let inner = pane(title).inner(area);
    let count = (inner.width / COLUMN_WIDTH).max(1);
    let columns = Layout::horizontal((0..count).map(|_| Constraint::Fill(1))).spacing(2).split(inner);
    let lines = lines(entries, columns.iter().map(|column| column.width.into()).min().unwrap_or(0));
    let height = usize::from(inner.height).max(1);
    let hidden = lines.len().saturating_sub(height * columns.len());
    *scroll = hidden.min(*scroll);

    for (lines, column) in lines[*scroll..].chunks(height).zip(columns.iter()) {
        frame.render_widget(Text::from(lines.to_vec()), *column);
    }
    let more = if *scroll < hidden { format!(" ↓ {} more ", hidden - *scroll) } else { String::new() };
    frame.render_widget(pane(title).title_bottom(Line::from(more).right_aligned()), area);
}

/// A value that does not fit beside its name goes on the lines below.
fn lines(entries: &[Entry], width: usize) -> Vec<Line<'static>> {
    let name_widths =
        entries.iter().map(|entry| if let Entry::Row(name, _) = entry { name.len() } else { 0 });
    let name_width = name_widths.max().unwrap_or(0).min(width * 2 / 3);
    let mut lines = Vec::new();
    for entry in entries {
        match entry {
            Entry::Heading(heading) => lines.push(look::printable(heading).fg(ACCENT).bold().into()),
            Entry::Row(name, value) => {
                let (name, value) =
                    (format!("{:name_width$} ", look::printable(name)).dim(), look::printable(value));
                if name.width() + value.chars().count() <= width {
                    lines.push(Line::from_iter([name, value.into()]));
                } else {
                    let letters: Vec<_> = value.chars().collect();
                    let parts = letters.chunks(width.saturating_sub(2).max(1));
                    lines.push(name.into());
                    lines.extend(parts.map(|part| format!("  {}", String::from_iter(part)).into()));
                }
            }
        }
    }
    lines
}
