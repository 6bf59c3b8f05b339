//! Splits a settings file into statements that are parsed one by one, so that an error stays on its own line.

use std::ops::Range;

use crate::settings::{Entries, Setting};
use crate::text::{self, Mistake};

/// The most lines of an array or an inline table.
const MAX_BRACKETED_LINES: usize = 100;

/// A table header or a key with its value. Only a multi-line value has more than one line.
pub struct Statement<'a> {
    pub text: &'a str,
    /// The number of lines before it.
    line_offset: usize,
    pub entries: Result<Entries, Mistake>,
}

pub fn split_statements(source: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut rest, mut line_offset) = (Vec::new(), source, 0);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let (text, entries) = match text::from_toml(line) {
            Ok(entries) => (line, Ok(entries)),
            Err(mistake) => parse_multi_line(line, rest)
                .map_or((line, Err(Mistake { line: line_offset + 1, ..mistake })), |(text, entries)| {
                    (text, Ok(entries))
                }),
        };
        statements.push(Statement { text, line_offset, entries });
        line_offset += text.lines().count();
        rest = &rest[text.len()..];
    }
    statements
}

/// Extends `line`, with which `rest` starts, to the first line that could close its value.
fn parse_multi_line<'a>(line: &str, rest: &'a str) -> Option<(&'a str, Entries)> {
    let value = line.split_once('=')?.1.trim_start();
    let delimiters = [
        ("'''", "'''", usize::MAX),
        ("\"\"\"", "\"\"\"", usize::MAX),
        ("[", "]", MAX_BRACKETED_LINES),
        ("{", "}", MAX_BRACKETED_LINES),
    ];
    let (_, closing, max_lines) = delimiters.into_iter().find(|(opening, ..)| value.starts_with(opening))?;
    // An unterminated string must not swallow the settings between it and the next string.
    let is_setting = |line: &str| {
        text::from_toml::<Entries>(line)
            .is_ok_and(|entries| entries.keys().any(|key| Setting::find(key.get_ref()).is_ok()))
    };
    let is_string = value.starts_with(['"', '\'']);
    let can_continue = |line: &&str| !is_string || !is_setting(line);
    let mut length = line.len();
    rest[length..].split_inclusive('\n').take(max_lines).take_while(can_continue).find(|next_line| {
        length += next_line.len();
        next_line.contains(closing)
    })?;
    Some((&rest[..length], text::from_toml(&rest[..length]).ok()?))
}

impl Statement<'_> {
    /// A message about the bytes `span` of this statement.
    pub fn locate(&self, span: Range<usize>, message: impl Into<String>) -> Mistake {
        let mistake = Mistake::at(self.text, span, message);
        Mistake { line: self.line_offset + mistake.line, ..mistake }
    }

    /// The first line, without its comment.
    pub fn get_code(&self) -> &str {
        self.text.split(['#', '\n']).next().unwrap_or_default().trim()
    }

    /// The name of the table, if this is a header, even one with a syntax error.
    pub fn get_table_name(&self) -> Option<String> {
        let code = self.get_code();
        if !(code.starts_with('[') || code.ends_with(']') && !code.contains('=')) {
            return None;
        }
        Some(match self.entries.iter().flat_map(Entries::keys).next() {
            Some(name) => name.get_ref().clone(),
            None => text::plain_name(
                code.trim_start_matches('[').split(']').next()?.trim_matches(['"', '\'', ' ']),
            ),
        })
    }

    /// The words that could be keys in a line with a syntax error: the first, and each one before an `=`.
    pub fn guess_keys(&self) -> impl Iterator<Item = &str> {
        let split_words = |text| {
            str::split(text, |c: char| !c.is_alphanumeric() && c != '_' && c != '-')
                .filter(|word| !word.is_empty())
        };
        let code = self.get_code();
        let first_word = split_words(code).next().filter(|_| self.get_table_name().is_none());
        first_word
            .into_iter()
            .chain(code.rsplit('=').skip(1).filter_map(move |text| split_words(text).next_back()))
    }
}
