//! Probe modes: named scripts that press fixed buttons at fixed frames.

use std::collections::BTreeMap;

use super::ScriptText;

/// Name, pad sequence, key sequence. Modes that know a game's screens are in its profile.
const BUILT_IN: [(&str, &str, &str); 6] = [
    ("neutral", "", ""),
    ("dpad", "300:305:D,360:365:U,420:425:R,480:485:L", ""),
    ("cross", "300:305:A", ""),
    ("down", "300:305:D", ""),
    ("enter", "", "300:305:1C"),
    ("back", "300:305:A,420:425:B", ""),
];

/// The mode called `name`, from the profile's `[probes]` or else the built-in ones.
pub fn probe_mode(name: &str, from_profile: &BTreeMap<String, ScriptText>) -> Option<ScriptText> {
    let own = from_profile.iter().find(|mode| mode.0.eq_ignore_ascii_case(name)).map(|mode| mode.1.clone());
    own.or_else(|| {
        let &(_, pad, keys) = BUILT_IN.iter().find(|mode| mode.0.eq_ignore_ascii_case(name))?;
        Some(ScriptText { pad: pad.into(), keys: keys.into(), ..ScriptText::default() })
    })
}

/// The name of every mode.
pub fn probe_mode_names(from_profile: &BTreeMap<String, ScriptText>) -> Vec<&str> {
    BUILT_IN.iter().map(|mode| mode.0).chain(from_profile.keys().map(String::as_str)).collect()
}
