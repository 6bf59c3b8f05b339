//! Settings, and the layers that they come from: defaults, the profile, the player's file, the environment.

mod environment;
mod file;
mod overrides;
mod table;

pub use environment::find_misspelt_variables;
pub use file::SettingsFile;
pub(crate) use overrides::Entries;
pub use overrides::Overrides;
pub use serde_json::Value;
pub use table::{GyroAim, LinkMode, Settings, TABLE};

use crate::text;

/// The prefix of every environment variable. A profile can declare a second one.
pub const VARIABLE_PREFIX: &str = "PADFEEL_";

/// One row of the [`TABLE`].
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// Its name in files, and its field in [`Settings`].
    pub key: &'static str,
    /// Its environment variable, after the prefix.
    pub variable: &'static str,
    /// The heading that it is listed under.
    pub group: &'static str,
    /// What it does.
    pub about: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Who may set it.
    pub scope: Scope,
}

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// On or off.
    Switch(SwitchText),
    /// A number, clamped to its range.
    Number {
        /// The least value.
        min: f64,
        /// The greatest value.
        max: f64,
        /// One nudge in the panel. From 1 up, the setting is a whole number.
        step: f64,
    },
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Any text.
    Text,
}

/// Which values of its environment variable turn a switch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchText {
    /// On by default; any text that starts with `0` turns it off.
    UnlessLeadingZero,
    /// Off by default; any text that starts with `1` turns it on.
    LeadingOne,
    /// Only `1`.
    ExactlyOne,
    /// Any value at all.
    Present,
}

/// Who may set a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Anyone, and the panel shows it.
    Live,
    /// Anyone, but the panel leaves it out.
    Start,
    /// Only the player, never a profile: it opens files or ports, scripts input or touches game memory.
    Launch,
}

impl Setting {
    /// The setting called `key`.
    pub fn find(key: &str) -> Result<&'static Self, String> {
        let keys = TABLE.iter().map(|setting| setting.key);
        TABLE.iter().find(|setting| setting.key == key).ok_or_else(|| text::unknown("setting", key, keys))
    }

    /// The value that `text` stands for, within the setting's range.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let word = text.trim().to_lowercase();
        match self.kind {
            Kind::Switch(_) => match word.as_str() {
                "true" | "on" | "yes" | "1" => Ok(true.into()),
                "false" | "off" | "no" | "0" => Ok(false.into()),
                _ => Err(format!("`{}` takes true or false", self.key)),
            },
            Kind::Number { min, max, step } => match word.parse::<f64>() {
                Ok(number) if !number.is_nan() && step >= 1.0 => Ok((number.clamp(min, max) as u32).into()),
                Ok(number) if !number.is_nan() => Ok(number.clamp(min, max).into()),
                _ => Err(format!(
                    "`{}` takes a number from {min} to {max}, with a point for decimals",
                    self.key
                )),
            },
            Kind::Choice(words) if words.contains(&word.as_str()) => Ok(word.into()),
            Kind::Choice(words) => Err(text::unknown("value", &word, words.iter().copied())),
            // Taken as it is, a path would name some other file.
            Kind::Text if text.contains(char::REPLACEMENT_CHARACTER) => {
                Err(format!("`{}` takes text in UTF-8", self.key))
            }
            Kind::Text => Ok(if text.is_empty() { Value::Null } else { text.into() }),
        }
    }

    /// Whether only the value at the start of a session counts.
    pub fn requires_restart(&self) -> bool {
        table::RESTART_KEYS.contains(&self.key)
    }

    /// Like [`parse`](Self::parse), with a warning if the value is not the number that `text` says.
    fn parse_with_warning(&self, text: &str) -> Result<(Value, Option<String>), String> {
        let (value, key, text) = (self.parse(text)?, self.key, text.trim());
        let warning = match (self.kind, text.parse::<f64>(), value.as_f64()) {
            (Kind::Number { min, max, .. }, Ok(given), Some(used)) if !(min..=max).contains(&given) => {
                Some(format!("`{key}` takes {min} to {max}, so {text} is clamped to {used}"))
            }
            (Kind::Number { .. }, Ok(given), Some(used)) if given != used => {
                Some(format!("`{key}` takes a whole number, so {text} is rounded down to {used}"))
            }
            _ => None,
        };
        Ok((value, warning))
    }
}

impl Settings {
    /// The value of `setting`; null where it is unset.
    pub fn get(&self, setting: &Setting) -> Value {
        self.to_value()[setting.key].take()
    }

    /// These settings with `overrides` on top.
    #[must_use]
    pub fn with(&self, overrides: &Overrides) -> Self {
        let mut values = self.to_value();
        for (key, value) in overrides.iter() {
            values[key] = value.clone();
        }
        serde_json::from_value(values).expect("overrides hold only values that their settings take")
    }

    /// The values of the settings that [require a restart](Setting::requires_restart).
    pub fn get_restart_values(&self) -> Overrides {
        let mut values = self.to_value();
        Overrides(table::RESTART_KEYS.into_iter().map(|key| (key, values[key].take())).collect())
    }

    fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("settings are plain values")
    }
}

#[cfg(test)]
mod tests;
