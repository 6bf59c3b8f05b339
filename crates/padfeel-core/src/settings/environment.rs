//! Settings from environment variables.

use super::{Kind, Overrides, Setting, SwitchText, TABLE, VARIABLE_PREFIX, Value};
use crate::text;

impl Overrides {
    /// Reads the variables that `lookup` finds under padfeel's prefix, or else under the profile's.
    ///
    /// Also returns a message for each value that is ignored, clamped, or read by a rule that it may not intend.
    pub fn from_environment(
        profile_prefix: Option<&str>,
        lookup: impl Fn(&str) -> Option<String>,
    ) -> (Self, Vec<String>) {
        let (mut overrides, mut messages) = (Self::default(), Vec::new());
        for setting in TABLE {
            let names =
                profile_prefix.into_iter().chain([VARIABLE_PREFIX]).map(|p| [p, setting.variable].concat());
            for (text, name) in names.filter_map(|name| Some((lookup(&name)?, name))) {
                match setting.parse_variable(&text) {
                    Ok((value, warning)) => {
                        overrides.0.insert(setting.key, value);
                        messages.extend(warning.map(|warning| format!("{name}: {warning}")));
                    }
                    Err(error) => messages.push(format!("{name} is ignored: {error}")),
                }
            }
        }
        (overrides, messages)
    }
}

impl Setting {
    fn parse_variable(&self, text: &str) -> Result<(Value, Option<String>), String> {
        let Kind::Switch(rule) = self.kind else { return self.parse_with_warning(text) };
        let literal = self.parse(text);
        let (is_on, explanation) = match rule {
            SwitchText::UnlessLeadingZero if text.starts_with('0') => (false, "a leading 0 turns it off"),
            SwitchText::LeadingOne if text.starts_with('1') => (true, "a leading 1 turns it on"),
            SwitchText::UnlessLeadingZero | SwitchText::LeadingOne => return Ok((literal?, None)),
            SwitchText::ExactlyOne => (text == "1", "only 1 turns it on"),
            SwitchText::Present if text.is_empty() => return Ok((true.into(), None)),
            SwitchText::Present => (true, "any value turns it on"),
        };
        let warning = (literal != Ok(is_on.into()))
            .then(|| format!("{text:?} sets `{}` to {is_on}, because {explanation}", self.key));
        Ok((is_on.into(), warning))
    }
}

/// A message for each of the variables `names` that sets nothing, but resembles a setting's variable or key.
pub fn find_misspelt_variables(
    profile_prefix: Option<&str>,
    names: impl IntoIterator<Item = String>,
) -> Vec<String> {
    let describe_variable = |name: String| {
        let upper_case = name.to_uppercase();
        let mut prefixes = [VARIABLE_PREFIX].into_iter().chain(profile_prefix);
        let (prefix, suffix) =
            prefixes.find_map(|prefix| Some((prefix, upper_case.strip_prefix(prefix)?)))?;
        let candidates =
            TABLE.iter().flat_map(|setting| [(setting.variable, setting), (setting.key, setting)]);
        let expected = [prefix, text::find_similar(suffix, candidates)?.variable].concat();
        // Windows ignores the letter case of a variable's name.
        let is_correct = expected == if cfg!(windows) { upper_case } else { name.clone() };
        (!is_correct).then(|| format!("{name} is ignored: the variable is {expected}"))
    };
    names.into_iter().filter_map(describe_variable).collect()
}
