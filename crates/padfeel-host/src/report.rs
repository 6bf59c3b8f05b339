//! Putting a report together from the counters of each part.

use padfeel_core::dinput::Counters;
use serde_json::{Value, json};

/// The fields of all `parts`, with later ones winning. Every way in has the same counters: those of a part that
/// it lacks, such as DirectInput under the launcher, stay at zero.
pub(crate) fn join(parts: impl IntoIterator<Item = Value>) -> Value {
    let devices = json!({
        "haptic_writes": 0,
        "haptic_failures": 0,
        "haptic_resets": 0,
        "haptic_stops": 0,
        "controller_captures": 0,
        "controller_reuses": 0,
        "controller_reuse_us": 0,
        "controller_sequence": 0,
    });
    let parts = [json!(Counters::default()), devices].into_iter().chain(parts);
    parts.flat_map(|part| if let Value::Object(fields) = part { fields } else { <_>::default() }).collect()
}
