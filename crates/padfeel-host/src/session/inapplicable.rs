//! Settings that a front end cannot apply.

use std::time::Duration;

use padfeel_core::Settings;
use padfeel_core::settings::{Setting, Value};
use serde_json::json;

use super::handle::Handle;

impl Handle {
    /// Declares the settings that have no effect in this session, as pairs of a key and a reason. The report lists
    /// them under `inapplicable_settings`, and each value other than the default is logged. Call it once.
    pub fn declare_inapplicable_settings(&self, reasons: &'static [(&'static str, &'static str)]) {
        self.add_report_fields(
            || json!({ "inapplicable_settings": Value::from_iter(reasons.iter().copied()) }),
        );
        let mut previous = Settings::default();
        self.add_source(move |engine, _| {
            let current = engine.settings();
            if *current != previous {
                for (key, reason) in reasons {
                    let Ok(setting) = Setting::find(key) else { continue };
                    let value = current.get(setting);
                    if value != previous.get(setting) && value != Settings::default().get(setting) {
                        log::warn!("`{key}` = {value} has no effect: {reason}");
                    }
                }
                previous = current.clone();
            }
            Duration::MAX
        });
    }
}
