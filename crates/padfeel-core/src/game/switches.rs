//! The warning for game memory switches that cannot take effect.

use crate::Settings;
use crate::settings::TABLE;

/// Logs which game memory switches are on but have no effect because of `reason`. Returns whether any is on.
pub fn warn_of_unused_switches(settings: &Settings, reason: &str) -> bool {
    let enabled =
        TABLE.iter().filter(|setting| setting.group == "Game memory" && settings.get(setting) == true);
    let names: Vec<_> = enabled.map(|setting| format!("`{}` ({})", setting.key, setting.variable)).collect();
    if !names.is_empty() {
        log::warn!("no effect from {}: {reason}", names.join(", "));
    }
    !names.is_empty()
}
