//! Reading the files that people write: any common encoding, any letter case, and errors that point at the line.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

/// The largest profile or settings file. Real ones are a few kilobytes.
pub const MAX_FILE_BYTES: usize = 256 * 1024;

/// The text of a file: UTF-8, or whatever its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text of a profile or settings file, from its first [`MAX_FILE_BYTES`] bytes and one more.
pub fn decode_whole(bytes: &[u8]) -> Result<Cow<'_, str>, Mistake> {
    check_size(bytes.len()).map(|()| decode(bytes))
}

pub(crate) fn check_size(bytes: usize) -> Result<(), Mistake> {
    let too_large =
        || Mistake::at("", 0..0, format!("the file is larger than {} KiB", MAX_FILE_BYTES / 1024));
    (bytes <= MAX_FILE_BYTES).then_some(()).ok_or_else(too_large)
}

/// What is wrong in a file, and where. It prints with the offending line underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// What is wrong, and the fix where one is known.
    pub message: String,
    /// Counted from 1.
    pub line: usize,
    pub(crate) excerpt: String,
}

impl Mistake {
    /// A mistake in the bytes `span` of `source`.
    pub fn at(source: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        const EXCERPT_CHARS: usize = 160;
        let (before, rest) = source.split_at(source.floor_char_boundary(span.start));
        let lead = before.rsplit('\n').next().unwrap_or_default();
        let rest = rest.lines().next().unwrap_or_default();
        // Control characters from a stranger's file must not reach the terminal.
        let shown = lead.chars().chain(rest.chars()).map(|c| if c.is_control() { ' ' } else { c });
        let shown: String = shown.take(EXCERPT_CHARS).collect();
        let indent = " ".repeat(lead.chars().count().min(EXCERPT_CHARS));
        let marked = rest[..rest.floor_char_boundary(span.len())].chars().count();
        let underline = "^".repeat(marked.clamp(1, EXCERPT_CHARS));
        Self {
            message: message.into().replace(char::is_control, " "),
            line: before.matches('\n').count() + 1,
            excerpt: if shown.is_empty() { shown } else { format!("\n    {shown}\n    {indent}{underline}") },
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}{}", self.line, self.message, self.excerpt)
    }
}

impl std::error::Error for Mistake {}

/// A name as padfeel spells it: `Left-Stick` and `left stick` are both `left_stick`.
pub fn plain_name(name: &str) -> String {
    let words: Vec<_> = name.split([' ', '-', '_']).filter(|word| !word.is_empty()).collect();
    words.join("_").replace("_+", "+").replace("+_", "+").to_lowercase()
}

/// Says that `name` is no known `what`, and which one was probably meant.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 30;
    let known: Vec<_> = known.into_iter().collect();
    let name: String = name.chars().take(64).collect();
    let plain = plain_name(&name);
    let likeness = |known: &str| {
        let known = plain_name(known);
        let is_part = plain.len() > 1 && known.split('_').any(|word| word == plain);
        strsim::normalized_damerau_levenshtein(&known, &plain) + if is_part { 0.5 } else { 0.0 }
    };
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) >= 0.5 => format!("unknown {what} `{name}`; did you mean `{best}`?"),
        Some(_) if known.len() <= LISTED => {
            format!("unknown {what} `{name}`; use one of {}", known.join(", "))
        }
        Some(_) => format!("unknown {what} `{name}`; the manual lists them all"),
        None => format!("unknown {what} `{name}`; none is defined"),
    }
}

/// The value of the candidate whose name is nearest to `name`, if they differ by no more than a typing error.
pub(crate) fn find_similar<'a, T>(
    name: &str,
    candidates: impl IntoIterator<Item = (&'a str, T)>,
) -> Option<T> {
    const MIN_SIMILARITY: f64 = 0.7;
    const MAX_NAME_BYTES: usize = 64;
    let name = plain_name(&name[..name.floor_char_boundary(MAX_NAME_BYTES)]);
    let scored = candidates
        .into_iter()
        .map(|(known, value)| (strsim::normalized_damerau_levenshtein(&plain_name(known), &name), value));
    scored
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, value)| value)
}

/// Parses TOML, with every key taken as its [`plain_name`].
pub fn from_toml<T: DeserializeOwned>(source: &str) -> Result<T, Mistake> {
    from_value(source, Spanned::new(0..0, DeValue::Table(plain_table(source)?.into_inner())))
}

/// The TOML in `source` with [`plain_name`]s for keys, each still knowing where it stands.
fn plain_table(source: &str) -> Result<Spanned<DeTable<'_>>, Mistake> {
    check_size(source.len())?;
    let mut table = DeTable::parse(source).map_err(|error| {
        let span = error.span().unwrap_or_default();
        Mistake::at(source, span.clone(), typing_slip(source, span.start).unwrap_or(error.message()))
    })?;
    use_plain_names(table.get_mut(), source)?;
    Ok(table)
}

/// Reads a part of the [`plain_table`] of `source`.
fn from_value<T: DeserializeOwned>(source: &str, value: Spanned<DeValue<'_>>) -> Result<T, Mistake> {
    T::deserialize(ValueDeserializer::from(value)).map_err(|error| {
        Mistake::at(source, error.span().unwrap_or_default(), with_suggestion(error.message()))
    })
}

pub(crate) const BACKSLASH_ADVICE: &str =
    r"a backslash between double quotes is an escape; write a path as 'C:\Games'";

/// The cause of a syntax error at byte `at`, for the common slips that the parser's own words do not explain.
fn typing_slip(source: &str, at: usize) -> Option<&'static str> {
    let (before, rest) = source.split_at(source.floor_char_boundary(at));
    let (before, rest) = (before.rsplit('\n').next()?, rest.split(['\n', '#']).next()?);
    let has = |letters: &[char]| before.contains(letters) || rest.contains(letters);
    let is_digit = |letter: char| letter.is_ascii_digit();
    let is_in_name = !before.contains(['=', '"', '\'', '[']) && rest.contains('=');
    if has(&['\u{A0}']) {
        Some("this line has a no-break space, as text from a web page may; type its spaces again")
    } else if has(&['“', '”', '„', '‘', '’']) {
        Some("these quotes are curly; use straight ones")
    } else if before.contains('"') && before.contains('\\') {
        Some(BACKSLASH_ADVICE)
    } else if before.ends_with(is_digit)
        && rest.strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit))
    {
        Some("write a number with a point for decimals, and nothing between thousands")
    } else if is_in_name && (rest.starts_with('+') || before.trim_start().ends_with(' ')) {
        Some("a name with a space or a `+` in it goes in quotes")
    } else {
        None
    }
}

/// Serde lists the names that it expected in backquotes, after the one that it found.
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(name) if message.starts_with("unknown field") => unknown("name", name, names),
        Some(name) if message.starts_with("unknown variant") => unknown("value", name, names),
        _ => message.to_owned(),
    }
}

fn use_plain_names(table: &mut DeTable<'_>, source: &str) -> Result<(), Mistake> {
    fn descend(value: &mut DeValue<'_>, source: &str) -> Result<(), Mistake> {
        match value {
            DeValue::Table(table) => use_plain_names(table, source),
            DeValue::Array(items) => items.iter_mut().try_for_each(|item| descend(item.get_mut(), source)),
            _ => Ok(()),
        }
    }
    for (key, mut value) in std::mem::take(table) {
        descend(value.get_mut(), source)?;
        let name = plain_name(key.get_ref());
        if table.insert(Spanned::new(key.span(), name.clone().into()), value).is_some() {
            return Err(Mistake::at(source, key.span(), format!("`{name}` is given twice; remove one")));
        }
    }
    Ok(())
}
