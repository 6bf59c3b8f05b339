//! When fire was held, from a CSV as people and spreadsheets save it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};

use crate::look::{self, printable};

/// Room for about a million presses.
const MAX_BYTES: u64 = 16 << 20;
/// Each cell of a row takes memory, however empty.
const MAX_LINE_BYTES: usize = 64 << 10;
/// The comma comes late, because it is also a decimal mark.
const SEPARATORS: [u8; 5] = *b";\t|, ";
/// How far down the header may be.
const MAX_TITLE_ROWS: usize = 100;

#[derive(Debug, Default)]
pub struct Trigger {
    presses_s: Vec<Range<f64>>,
    /// The rows that were skipped or merged, or could have been read another way.
    warnings: Vec<String>,
}

impl Trigger {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
            ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a workbook; save the sheet as CSV");
            Self::parse(&padfeel_core::text::decode(&bytes))
        };
        let trigger = read().with_context(|| format!("cannot read {}", path.display()))?;
        trigger.warnings.iter().for_each(|warning| log::warn!("{}: {warning}", path.display()));
        Ok(trigger)
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let has_rows = text.split(['\r', '\n']).all(|line| line.len() <= MAX_LINE_BYTES);
        ensure!(has_rows, "it has a line longer than {} KiB", MAX_LINE_BYTES >> 10);
        let Some(table) = Table::find(text)? else {
            log::warn!("the trigger file is empty");
            return Ok(Self::default());
        };
        let decimal_mark = table.decimal_mark();
        let mut presses_s = Vec::new();
        // The line of the first row of each kind, and the number of such rows.
        let mut row_counts = BTreeMap::new();
        for (kind, row) in table.classify_rows() {
            if kind.is_press() {
                let press = table.press(&row, decimal_mark);
                presses_s.push(press.with_context(|| format!("line {}", line_of(text, &row)))?);
            }
            row_counts.entry(kind).or_insert_with(|| (line_of(text, &row), 0)).1 += 1;
        }
        let describe_rows = |(kind, (line, count)): (RowKind, _)| {
            Some(format!("{} from line {line}: {}", look::count(count, "row"), kind.get_warning()?))
        };
        let mut warnings: Vec<_> = row_counts.into_iter().filter_map(describe_rows).collect();
        let row_count = presses_s.len();
        presses_s.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
        presses_s.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        if let merged_count @ 1.. = row_count - presses_s.len() {
            warnings.push(format!("{}: merged with an overlapping pull", look::count(merged_count, "row")));
        }
        Ok(Self { presses_s, warnings })
    }

    /// In order, and never overlapping.
    pub fn presses_s(&self) -> &[Range<f64>] {
        &self.presses_s
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RowKind {
    Press,
    /// A press whose label, such as `#1`, starts as a comment does.
    LabelledPress,
    /// A title, a header or a comment, with no time in it.
    Annotation,
    AboveHeader,
    CommentedOut,
    WithoutTimes,
}

impl RowKind {
    fn is_press(self) -> bool {
        matches!(self, Self::Press | Self::LabelledPress)
    }

    fn get_warning(self) -> Option<&'static str> {
        match self {
            Self::Press | Self::Annotation => None,
            Self::LabelledPress => Some("read as pulls, with `#` as part of a label and not as a comment"),
            Self::AboveHeader => Some("skipped, as times above the header"),
            Self::CommentedOut => Some("skipped, as times in a comment"),
            Self::WithoutTimes => Some("skipped, with no time in down_s and up_s"),
        }
    }
}

/// Where the times are in a file.
struct Table<'a> {
    text: &'a str,
    separator: u8,
    first_row: usize,
    down: usize,
    up: usize,
    width: usize,
}

impl<'a> Table<'a> {
    /// Finds the header, or else takes a file of two bare columns. A blank file has no table.
    fn find(text: &'a str) -> Result<Option<Self>> {
        let headed = SEPARATORS.into_iter().find_map(|separator| {
            records(text, separator).take(MAX_TITLE_ROWS).enumerate().find_map(|(index, row)| {
                let (down, up) = find_time_columns(&row)?;
                Some(Self { text, separator, first_row: index + 1, down, up, width: row.len() })
            })
        });
        let bare = || {
            SEPARATORS.into_iter().find_map(|separator| {
                let row = records(text, separator).find(|row| !is_comment(row))?;
                let is_press = row.len() == 2 && row.iter().all(is_time);
                is_press.then_some(Self { text, separator, first_row: 0, down: 0, up: 1, width: 2 })
            })
        };
        let table = headed.or_else(bare);
        ensure!(
            table.is_some() || records(text, b',').all(|row| is_comment(&row)),
            "it has no header with down_s and up_s"
        );
        Ok(table)
    }

    fn classify_rows(&self) -> impl Iterator<Item = (RowKind, StringRecord)> {
        records(self.text, self.separator)
            .enumerate()
            .map(|(index, row)| (self.classify_row(index, &row), row))
    }

    fn classify_row(&self, index: usize, row: &StringRecord) -> RowKind {
        let has_time = [self.down, self.up].into_iter().filter_map(|column| row.get(column)).any(is_time);
        let has_label_column = self.down != 0 && self.up != 0;
        let is_note = row.len() == 1 && row[0].starts_with(char::is_alphabetic);
        if index < self.first_row {
            if has_time { RowKind::AboveHeader } else { RowKind::Annotation }
        } else if is_comment(row) && has_time {
            if has_label_column { RowKind::LabelledPress } else { RowKind::CommentedOut }
        } else if is_comment(row) || find_time_columns(row).is_some() {
            RowKind::Annotation
        } else if is_note || !row.as_slice().contains(|c: char| c.is_numeric() || c == '#') {
            RowKind::WithoutTimes
        } else {
            RowKind::Press
        }
    }

    /// The file's decimal mark, unless it only has times such as `1,234`, which could be either.
    fn decimal_mark(&self) -> Option<char> {
        let mut commas = false;
        for (_, row) in self.classify_rows().filter(|(kind, _)| kind.is_press()) {
            for cell in [self.down, self.up].into_iter().filter_map(|column| row.get(column)) {
                match (seconds(cell, '.'), seconds(cell, ',')) {
                    (Some(_), None) => return Some('.'),
                    (None, Some(_)) => return Some(','),
                    _ => commas |= cell.contains(','),
                }
            }
        }
        // Spreadsheets that write decimal commas separate with semicolons.
        if commas { (self.separator == b';').then_some(',') } else { Some('.') }
    }

    fn press(&self, row: &StringRecord, decimal_mark: Option<char>) -> Result<Range<f64>> {
        ensure!(row.len() <= self.width, "there are more values than columns; write times as 2.5, not 2,5");
        let time_s = |cell: &str| {
            let shown = || printable(&cell.chars().take(40).collect::<String>());
            if decimal_mark.is_none() && cell.contains(',') {
                bail!("the comma in \"{}\" could mark decimals or thousands; write a decimal point", shown());
            }
            seconds(cell, decimal_mark.unwrap_or('.'))
                .with_context(|| format!("\"{}\" is not a time in seconds", shown()))
        };
        let cell = |column| row.get(column).filter(|cell| !cell.is_empty());
        let down_s = time_s(cell(self.down).context("down_s is missing")?)?;
        let up_s = time_s(cell(self.up).context("up_s is missing")?)?;
        ensure!(down_s <= up_s, "the trigger comes up at {up_s} s, before it goes down at {down_s} s");
        Ok(down_s..up_s)
    }
}

/// The rows that are not blank, trimmed and without empty cells at the end.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    // Reading valid UTF-8 from memory, in rows of any length, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).filter_map(move |row| {
        let cells = row
            .iter()
            .map(|cell| cell.trim_matches(|c: char| c.is_whitespace() || "\"'\u{FEFF}\u{1A}".contains(c)));
        let mut cells: Vec<_> = cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        let mut tidy = StringRecord::from(cells);
        tidy.set_position(row.position().cloned());
        Some(tidy)
    })
}

fn find_time_columns(row: &StringRecord) -> Option<(usize, usize)> {
    let find_column = |name| row.iter().position(|cell| is_heading(cell, name));
    find_column("down").zip(find_column("up"))
}

fn is_comment(row: &StringRecord) -> bool {
    row[0].starts_with('#') && !is_formula_error(&row[0])
}

fn is_time(cell: &str) -> bool {
    seconds(cell, '.').or(seconds(cell, ',')).is_some()
}

fn is_formula_error(cell: &str) -> bool {
    cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' '))
}

/// The reader's own line count stops before any blank lines above a row.
fn line_of(text: &str, row: &StringRecord) -> usize {
    let after_previous = &text[row.position().map_or(0, |position| position.byte() as usize)..];
    text[..text.len() - after_previous.trim_start_matches(['\r', '\n']).len()].matches('\n').count() + 1
}

/// Accepts `down_s`, `Down (s)`, `DOWN` and the like.
fn is_heading(cell: &str, name: &str) -> bool {
    let letters = cell.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase();
    matches!(letters.strip_prefix(name), Some("" | "s" | "sec" | "seconds"))
}

/// Reads `2.5`, `2.5 s` or `1,002.5`, or the same with a decimal comma.
fn seconds(cell: &str, decimal_mark: char) -> Option<f64> {
    let number = cell.trim_end_matches('s').trim_end();
    let (whole, fraction) =
        number.split_once(decimal_mark).map_or((number, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<_> = whole.split([',', '.', ' ', '\u{A0}', '\u{202F}', '\'', '’']).collect();
    if let [first, thousands @ ..] = groups.as_slice()
        && !thousands.is_empty()
        && (first.starts_with('0')
            || !(1..=3).contains(&first.len())
            || thousands.iter().any(|group| group.len() != 3))
    {
        return None;
    }
    let plain = groups.concat() + &fraction.map(|digits| format!(".{digits}")).unwrap_or_default();
    plain.parse().ok().filter(|time_s: &f64| time_s.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn error(text: &str) -> String {
        format!("{:#}", Trigger::parse(text).unwrap_err())
    }

    #[test]
    fn a_file_saved_by_a_spreadsheet_or_typed_gives_the_same_presses() {
        for text in [
            "down_s,up_s\n1.5,2.125\n1003,1004.25\n",
            "1.5,2.125\r\n1003,1004.25",
            "sep=;\r\nMy fight\r\n\r\nDown (s);Up (s);\r\n1,5;2,125;\r\n;;\r\n1.003;1.004,25;\r\n",
            "# taken live\nweapon,UP_S,Down_S\n\"rifle, long\",\"1,004.25\",1003\nrifle, 2.125 s, 1.5\nThe end",
            "down_s\tup_s\n1.5\t2\n1.75\t2.125\ndown_s\tup_s\n1.003E+03\t1004.25\n",
            "down_s  up_s\n   1.5  2.125\n  1003  1004.25\n",
        ] {
            assert_eq!(Trigger::parse(text).unwrap().presses_s, [1.5..2.125, 1003.0..1004.25], "{text}");
        }
    }

    #[test]
    fn a_label_that_starts_with_a_hash_sign_does_not_hide_its_row() {
        let trigger = Trigger::parse("pull,down_s,up_s\n#1,1,2\n# a comment\n# 2,3,4\n").unwrap();
        assert_eq!(trigger.presses_s, [1.0..2.0, 3.0..4.0]);
        assert!(error("pull,down_s,up_s\n#1,1,soon\n").contains("line 2"));
    }

    #[test]
    fn every_skipped_or_merged_row_gets_a_warning() {
        for (text, expected) in [
            ("down_s,up_s\n#3,4\n1,2\n", "1 row from line 2: skipped, as times in a comment"),
            ("3,4\ndown_s,up_s\n1,2\n", "1 row from line 1: skipped, as times above the header"),
            (
                "down_s,up_s\n1,2\nn/a,n/a\nrifle 3 4\n",
                "2 rows from line 3: skipped, with no time in down_s and up_s",
            ),
            ("down_s,up_s\n1,2\n1.5,2\n", "1 row: merged with an overlapping pull"),
            ("My fight\n# a comment\ndown_s,up_s\n1,2\ndown_s,up_s\n", ""),
        ] {
            let trigger = Trigger::parse(text).unwrap();
            assert_eq!(trigger.presses_s, std::slice::from_ref(&(1.0..2.0)));
            assert_eq!(trigger.warnings.concat(), expected);
        }
    }

    #[test]
    fn a_file_with_no_presses_is_fine() {
        for text in ["", "\n", "down_s,up_s\r\n"] {
            assert!(Trigger::parse(text).unwrap().presses_s.is_empty());
        }
    }

    #[test]
    fn what_cannot_be_read_for_certain_is_named_with_its_line() {
        assert_eq!(error("down_s,up_s\r\n\r\n1,soon\r\n"), "line 3: \"soon\" is not a time in seconds");
        assert!(error("down_s,up_s\n3,2\n").contains("before it goes down"));
        assert!(error("down_s,up_s\n1,5,2,5\n").contains("more values than columns"));
        assert!(error("down_s,up_s\n\"1,234\",\"1,235\"\n").contains("decimals or thousands"));
        assert!(error("down_s,up_s\n#DIV/0!,2\n").contains("not a time"));
        assert!(error("down_s,up_s\n1,NaN\n").contains("not a time"));
        assert!(error("down_ms,up_ms\n1000,2000\n").contains("no header"));
        assert!(error(&",".repeat(100_000)).contains("longer than 64 KiB"));
    }

    proptest! {
        #[test]
        fn any_text_gives_ordered_presses_or_an_error(body in "[0-9]{1,2}([-.,;\"# eé\t\r\n]{1,2}[0-9]{0,3}){0,12}") {
            for text in [body.clone(), format!("down_s,up_s\n{body}")] {
                let presses = Trigger::parse(&text).unwrap_or_default().presses_s;
                prop_assert!(presses.is_sorted_by(|press, next| press.end < next.start));
                prop_assert!(presses.iter().all(|press| press.start <= press.end));
            }
        }
    }
}
