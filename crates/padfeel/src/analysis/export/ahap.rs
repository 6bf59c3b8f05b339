//! Apple's AHAP: a transient for each pulse, and continuous events for its body.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Analysis, List, Stroke, TAP_S, round_to_microseconds, strokes};

/// A body fades in steps, because a parameter curve would also scale the transients that follow it.
const STEP_S: f64 = 0.05;
const SHORTEST_STEP_S: f64 = 0.005;

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct Clip<Pattern> {
    version: f32,
    metadata: Value,
    pattern: Pattern,
}

#[derive(Clone, Serialize)]
enum Entry {
    #[serde(rename_all = "PascalCase")]
    Event {
        time: f64,
        event_type: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        event_duration: Option<f64>,
        event_parameters: [Parameter; 2],
    },
}

#[derive(Clone, Serialize)]
struct Parameter {
    #[serde(rename = "ParameterID")]
    id: &'static str,
    #[serde(rename = "ParameterValue")]
    value: f32,
}

pub fn write(out: &mut impl Write, analysis: &Analysis) -> Result<()> {
    let metadata = json!({ "Project": "padfeel", "Description": analysis.file });
    let pattern = List(strokes(&analysis.pulses).flat_map(events));
    Ok(serde_json::to_writer(out, &Clip { version: 1.0, metadata, pattern })?)
}

fn events(stroke: Stroke) -> impl Iterator<Item = Entry> + Clone {
    let (start_s, pulse) = (stroke.timed.time_s, stroke.timed.pulse);
    let event = move |time_s, duration_s: Option<f64>, intensity| Entry::Event {
        time: round_to_microseconds(time_s),
        event_type: if duration_s.is_some() { "HapticContinuous" } else { "HapticTransient" },
        event_duration: duration_s.map(round_to_microseconds),
        event_parameters: [
            Parameter { id: "HapticIntensity", value: intensity },
            Parameter { id: "HapticSharpness", value: pulse.sharpness },
        ],
    };
    // The transient itself covers a tap's length.
    let end_s = stroke.silent_s.min(stroke.next_s);
    let body = (0..)
        .map(move |step| start_s + TAP_S + STEP_S * f64::from(step))
        .take_while(move |&time_s| time_s + SHORTEST_STEP_S < end_s)
        .map(move |time_s| {
            let duration_s = STEP_S.min(end_s - time_s);
            event(time_s, Some(duration_s), stroke.level_at(time_s + duration_s / 2.0))
        });
    std::iter::once(event(start_s, None, pulse.intensity)).chain(body)
}
