//! Lofelt's and Meta's `.haptic`: one amplitude envelope, with an emphasis at each pulse.

use std::io::Write;
use std::iter::once;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Analysis, List, Stroke, round_to_microseconds, strokes};

/// Times must ascend, so even a jump takes this long.
const ATTACK_S: f64 = 0.001;

#[derive(Serialize)]
struct Clip<A, F> {
    version: Value,
    metadata: Value,
    signals: Signals<A, F>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Signals<A, F> {
    Continuous { envelopes: Envelopes<A, F> },
}

#[derive(Serialize)]
struct Envelopes<A, F> {
    amplitude: A,
    frequency: F,
}

#[derive(Clone, Copy, Serialize)]
struct Amplitude {
    time: f64,
    amplitude: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    emphasis: Option<Emphasis>,
}

#[derive(Clone, Copy, Serialize)]
struct Emphasis {
    amplitude: f32,
    frequency: f32,
}

#[derive(Clone, Copy, Serialize)]
struct Frequency {
    time: f64,
    frequency: f32,
}

pub fn write(out: &mut impl Write, analysis: &Analysis) -> Result<()> {
    let strokes = strokes(&analysis.pulses);
    let first_s = analysis.pulses.first().map_or(0.0, |first| first.time_s);
    let last_s = strokes.clone().last().map_or(0.0, |last| last.silent_s);
    let amplitude = once(point(0.0, 0.0))
        .chain((first_s > 2.0 * ATTACK_S).then(|| point(first_s - ATTACK_S, 0.0)))
        .chain(strokes.clone().flat_map(points))
        .chain(once(point(analysis.duration_s.max(last_s + ATTACK_S), 0.0)));
    let frequency = once(Frequency { time: 0.0, frequency: 0.5 }).chain(strokes.flat_map(pitches));
    let clip = Clip {
        version: json!({ "major": 1, "minor": 0, "patch": 0 }),
        metadata: json!({ "editor": "padfeel", "source": analysis.file }),
        signals: Signals::Continuous {
            envelopes: Envelopes { amplitude: List(amplitude), frequency: List(frequency) },
        },
    };
    Ok(serde_json::to_writer(out, &clip)?)
}

fn point(time_s: f64, amplitude: f32) -> Amplitude {
    Amplitude { time: round_to_microseconds(time_s), amplitude, emphasis: None }
}

/// The last moment before the next pulse's attack, if the two are far enough apart to have one.
fn handover_s(stroke: &Stroke) -> Option<f64> {
    Some(stroke.next_s - ATTACK_S)
        .filter(|&time_s| time_s.is_finite() && time_s > stroke.timed.time_s + ATTACK_S)
}

fn points(stroke: Stroke) -> impl Iterator<Item = Amplitude> + Clone {
    let emphasis = Some(Emphasis { amplitude: stroke.peak, frequency: stroke.timed.pulse.sharpness });
    let peak = Amplitude { emphasis, ..point(stroke.timed.time_s, stroke.peak) };
    let silence = (stroke.silent_s < stroke.next_s - 2.0 * ATTACK_S).then(|| point(stroke.silent_s, 0.0));
    once(peak).chain(silence).chain(handover_s(&stroke).map(|time_s| point(time_s, stroke.level_at(time_s))))
}

fn pitches(stroke: Stroke) -> impl Iterator<Item = Frequency> + Clone {
    let times_s = once(stroke.timed.time_s).chain(handover_s(&stroke));
    times_s.map(move |time_s| Frequency {
        time: round_to_microseconds(time_s),
        frequency: stroke.timed.pulse.sharpness,
    })
}
