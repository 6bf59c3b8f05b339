//! The player's settings file. An invalid line is reported and skipped, and every other line applies.

mod statement;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Overrides, Setting, TABLE};
use crate::text::{self, Mistake};
use statement::{Statement, split_statements};

const HAPTICS_KEY: &str = "haptics";

/// What a settings file says for one profile.
#[derive(Clone, Debug, Default)]
pub struct SettingsFile {
    /// The top level, and over it the table named after the profile.
    pub overrides: Overrides,
    /// The lines that were skipped.
    pub errors: Vec<Mistake>,
    /// Values that were clamped, and tables that do not apply but were probably meant to.
    pub warnings: Vec<Mistake>,
    /// The settings that a skipped line was meant to change.
    rejected_keys: Vec<&'static str>,
}

impl SettingsFile {
    /// Reads the first [`text::MAX_FILE_BYTES`] of `bytes`. `known_profiles` are the profiles that exist.
    ///
    /// A line that may be meant to turn `haptics` off does so, even if it is invalid or its table is in doubt.
    pub fn parse(bytes: &[u8], profile: &str, known_profiles: &[String]) -> Self {
        let source = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        let size_error = text::check_size(bytes.len()).err();
        let length =
            if size_error.is_some() { source.rfind('\n').map_or(0, |index| index + 1) } else { source.len() };
        let statements = split_statements(&source[..length]);
        let profile = text::plain_name(profile);
        let mut parser = Parser {
            has_profile_table: statements
                .iter()
                .any(|statement| statement.get_table_name().as_ref() == Some(&profile)),
            profile,
            known_profiles: known_profiles.iter().map(|name| text::plain_name(name)).collect(),
            ..Parser::default()
        };
        statements.iter().for_each(|statement| parser.read_statement(statement));
        if let Some(mut error) = size_error {
            error.line = source[..length].lines().count() + 1;
            error.message.push_str(", so it is ignored from here, and `haptics` is off");
            parser.file.errors.push(error);
            parser.disables_haptics = true;
        }
        parser.finish()
    }

    /// After an edit, keeps the `previous` value of each setting whose line has become invalid.
    pub fn inherit_from(&mut self, previous: &Self) {
        let is_new = |mistake: &Mistake| {
            previous.errors.iter().chain(&previous.warnings).all(|old| old.excerpt != mistake.excerpt)
        };
        // A line can be damaged beyond recognition.
        let may_have_lost_haptics =
            self.overrides.get(HAPTICS_KEY).is_none() && self.errors.iter().chain(&self.warnings).any(is_new);
        for key in self.rejected_keys.iter().copied().chain(may_have_lost_haptics.then_some(HAPTICS_KEY)) {
            if let Some(value) =
                previous.overrides.get(key).filter(|&value| key != HAPTICS_KEY || value == false)
            {
                self.overrides.0.insert(key, value.clone());
            }
        }
    }
}

/// The table that a statement belongs to.
#[derive(Clone, Default)]
struct Section {
    /// `None` for the top level.
    name: Option<String>,
    /// Whether its header is damaged or misspelt, so that it may have been meant for this profile.
    is_doubtful: bool,
}

#[derive(Default)]
struct Parser {
    profile: String,
    known_profiles: Vec<String>,
    has_profile_table: bool,
    section: Section,
    tables: BTreeMap<Option<String>, Overrides>,
    /// The table and key of each skipped line that applies with this profile.
    rejections: Vec<(Option<String>, &'static str)>,
    disables_haptics: bool,
    file: SettingsFile,
}

impl Parser {
    fn read_statement(&mut self, statement: &Statement) {
        // A profile's name alone on a line is a header without its brackets.
        let bare_name = text::plain_name(statement.get_code().trim_matches(|c: char| !c.is_alphanumeric()));
        let is_bare_header = statement.entries.is_err() && bare_name == self.profile;
        let table_name = statement.get_table_name().or(is_bare_header.then_some(bare_name));
        if let Some(name) = table_name.clone() {
            self.read_header(statement, name);
        }
        let section = self.section.clone();
        match &statement.entries {
            Ok(_) if table_name.is_some() => {}
            Ok(entries) => {
                for (key, value) in entries {
                    match value.as_table().filter(|_| section.name.is_none()) {
                        // An inline table, or a dotted key such as `halo.strength`.
                        Some(table) => {
                            let section = self.open_section(statement, key.get_ref().clone());
                            for (inner_key, value) in table {
                                self.read_entry(statement, &section, (inner_key, key.span()), value);
                            }
                        }
                        None => self.read_entry(statement, &section, (key.get_ref(), key.span()), value),
                    }
                }
            }
            Err(error) => {
                self.file.errors.push(error.clone());
                statement.guess_keys().for_each(|key| self.reject_key(statement, &section, key));
            }
        }
    }

    fn read_header(&mut self, statement: &Statement, name: String) {
        let is_plain_table = |value: &toml::Value| value.as_table().is_some_and(toml::Table::is_empty);
        let is_valid = statement.entries.as_ref().is_ok_and(|entries| entries.values().all(is_plain_table));
        if !is_valid && statement.entries.is_ok() {
            let message = "a table is named after one profile, such as `[halo]`";
            self.file.errors.push(statement.locate(0..statement.text.len(), message));
        }
        if is_valid || name == self.profile || self.known_profiles.contains(&name) {
            self.section = self.open_section(statement, name);
        } else {
            self.section.is_doubtful = true;
        }
    }

    fn open_section(&mut self, statement: &Statement, name: String) -> Section {
        let span = 0..statement.text.len();
        if name == "settings" {
            let message = "`[settings]` belongs in a profile; here, remove this line and keep those below it";
            self.file.errors.push(statement.locate(span, message));
            return Section::default();
        }
        let advice = self.find_stray_table_advice(&name);
        self.file.warnings.extend(advice.as_ref().map(|advice| {
            statement
                .locate(span, format!("this table applies only with a profile called `{name}`; {advice}"))
        }));
        Section { name: Some(name), is_doubtful: advice.is_some() }
    }

    /// The fix for a table that does not apply, but was probably meant to. Any other may be for another game.
    fn find_stray_table_advice(&self, name: &str) -> Option<String> {
        const FOR_EVERY_GAME: [&str; 5] = ["all", "default", "general", "global", "padfeel"];
        // `doom3` is a sequel, not a typing error.
        let strip_number = |name: &str| name.replace(|c: char| c.is_ascii_digit() || c == '_', "");
        let is_sequel =
            name.contains(|c: char| c.is_ascii_digit()) && strip_number(name) == strip_number(&self.profile);
        let headings = TABLE.iter().map(|setting| setting.group).chain(FOR_EVERY_GAME);
        if name == self.profile || self.known_profiles.iter().any(|known| known == name) {
            None
        } else if headings.map(text::plain_name).any(|heading| heading == name) {
            Some("settings for every game go at the top, above any table".to_owned())
        } else {
            let is_similar = strsim::normalized_damerau_levenshtein(name, &self.profile) > 0.5;
            (is_similar && !self.has_profile_table && !is_sequel)
                .then(|| format!("did you mean `[{}]`?", self.profile))
        }
    }

    fn read_entry(
        &mut self,
        statement: &Statement,
        section: &Section,
        (key, span): (&str, Range<usize>),
        value: &toml::Value,
    ) {
        let table = self.tables.entry(section.name.clone()).or_default();
        let parsed = Setting::find(key).and_then(|setting| match table.get(key) {
            Some(_) => Err(format!("`{key}` is given twice; remove one")),
            None if key == "profile" && section.name.is_some() => {
                Err("`profile` selects the table, so it goes at the top, above any table".to_owned())
            }
            None => Ok((setting.key, setting.parse_toml(value)?)),
        });
        match parsed {
            Ok((HAPTICS_KEY, _)) if section.is_doubtful => self.reject_key(statement, section, key),
            Ok((key, (value, warning))) => {
                table.0.insert(key, value);
                self.file.warnings.extend(warning.map(|warning| statement.locate(span, warning)));
            }
            Err(message) => {
                self.file.errors.push(statement.locate(span, message));
                self.reject_key(statement, section, key);
            }
        }
    }

    /// Notes which setting a skipped line was meant for, where `key` may be misspelt.
    fn reject_key(&mut self, statement: &Statement, section: &Section, key: &str) {
        if !section.is_doubtful && section.name.as_ref().is_some_and(|name| *name != self.profile) {
            return;
        }
        let code = statement.get_code().to_lowercase();
        let value = code.split_once(&key.to_lowercase()).map_or("", |(_, value)| value);
        let switch = Setting::find(HAPTICS_KEY)
            .and_then(|setting| setting.parse(value.trim_matches(|c| "=:\"',;{} \t".contains(c))));
        // `haptics.enabled = false` is meant for `haptics`, but `haptics_strength = 2` is not.
        let mentions_haptics =
            code.replace(' ', "").contains("haptic") || section.name.as_deref() == Some(HAPTICS_KEY);
        let intended_key = text::find_similar(key, TABLE.iter().map(|setting| (setting.key, setting.key)))
            .or((mentions_haptics && switch == Ok(false.into())).then_some(HAPTICS_KEY));
        let Some(intended_key) = intended_key else { return };
        self.rejections.push((section.name.clone(), intended_key));
        let says_on = switch == Ok(true.into());
        if intended_key == HAPTICS_KEY && !says_on && !std::mem::replace(&mut self.disables_haptics, true) {
            let message = "`haptics` is off until this line or its table is corrected";
            self.file.warnings.push(statement.locate(0..statement.text.len(), message));
        }
    }

    fn finish(mut self) -> SettingsFile {
        let [mut overrides, for_profile] =
            [None, Some(self.profile)].map(|name| self.tables.remove(&name).unwrap_or_default());
        // A valid line decides, unless it is at the top level and the skipped one would have overridden it.
        self.rejections.retain(|(table_name, key)| {
            for_profile.get(key).is_none() && (table_name.is_some() || overrides.get(key).is_none())
        });
        overrides.0.extend(for_profile.0);
        overrides.0.extend(self.disables_haptics.then_some((HAPTICS_KEY, false.into())));
        SettingsFile {
            overrides,
            rejected_keys: self.rejections.into_iter().map(|(_, key)| key).collect(),
            ..self.file
        }
    }
}
