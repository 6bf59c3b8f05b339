//! One layer of settings.

use std::collections::BTreeMap;

use toml::Spanned;

use super::{Scope, Setting, SettingsFile, VARIABLE_PREFIX, Value};
use crate::text::{self, Mistake};

/// A TOML table whose keys remember where they stand.
pub(crate) type Entries = BTreeMap<Spanned<String>, toml::Value>;

/// Checked values for some of the settings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(pub(super) BTreeMap<&'static str, Value>);

impl Overrides {
    /// Sets `key` from text, as a person would type it. A number that has to be clamped is logged.
    pub fn set(&mut self, key: &str, text: &str) -> Result<(), String> {
        let setting = Setting::find(key)?;
        let (value, warning) = setting.parse_with_warning(text)?;
        warning.inspect(|warning| log::warn!("{warning}"));
        self.0.insert(setting.key, value);
        Ok(())
    }

    /// The value of `key`, if it is set.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Unsets each key for which `keep` returns false.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Value) -> bool) {
        self.0.retain(|key, value| keep(key, value));
    }

    /// Each key that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        self.0.iter().map(|(key, value)| (*key, value))
    }

    /// Reads text in the syntax of a [`SettingsFile`], but fails at its first invalid line. Warnings are logged.
    pub fn from_file(source: &str, profile: &str) -> Result<Self, Mistake> {
        let file = SettingsFile::parse(source.as_bytes(), profile, &[]);
        file.warnings.iter().for_each(|warning| log::warn!("settings, {warning}"));
        file.errors.into_iter().next().map_or(Ok(file.overrides), Err)
    }

    /// Reads a profile's `[settings]`, which may not reach files, ports, scripts or game memory. Also returns a
    /// warning for each value that was clamped.
    pub(crate) fn from_profile(source: &str, entries: Entries) -> Result<(Self, Vec<Mistake>), Mistake> {
        let (mut overrides, mut warnings) = (Self::default(), Vec::new());
        for (key, value) in entries {
            let locate = |message| Mistake::at(source, key.span(), message);
            let setting = Setting::find(key.get_ref()).map_err(locate)?;
            if setting.scope == Scope::Launch {
                return Err(locate(format!(
                    "a profile cannot set `{}`; the player can, with {VARIABLE_PREFIX}{}",
                    setting.key, setting.variable
                )));
            }
            let (value, warning) = setting.parse_toml(&value).map_err(locate)?;
            overrides.0.insert(setting.key, value);
            warnings.extend(warning.map(locate));
        }
        Ok((overrides, warnings))
    }
}

impl Setting {
    pub(super) fn parse_toml(&self, value: &toml::Value) -> Result<(Value, Option<String>), String> {
        let text = match value {
            // "C:\temp\report.json" is valid TOML, with a tab and a carriage return in it.
            toml::Value::String(text)
                if text.trim().contains(char::is_control) && !self.key.ends_with("_script") =>
            {
                return Err(text::BACKSLASH_ADVICE.to_owned());
            }
            toml::Value::String(text) => text.clone(),
            toml::Value::Integer(number) => number.to_string(),
            toml::Value::Float(number) => number.to_string(),
            toml::Value::Boolean(on) => on.to_string(),
            other => return Err(format!("`{}` takes one value, not this {}", self.key, other.type_str())),
        };
        self.parse_with_warning(&text)
    }
}
