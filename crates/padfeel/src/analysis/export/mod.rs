//! Pulses in the formats that other haptic tools play.

mod ahap;
mod lofelt;
mod wav;

use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Serialize, Serializer};

use super::{Analysis, TimedPulse};

/// The shortest pulse that a player of these formats makes felt.
const TAP_S: f64 = 0.03;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Ahap,
    Lofelt,
    Wav,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ahap") => Ok(Self::Ahap),
            Some("haptic") => Ok(Self::Lofelt),
            Some("wav") => Ok(Self::Wav),
            _ => bail!(
                "cannot tell what to export as {}: end its name with .ahap, .haptic or .wav",
                path.display()
            ),
        }
    }

    /// Whether the file at `path`, which begins with `head`, is an export in this format.
    pub fn is_earlier_export(self, path: &Path, head: &[u8], analysis: Option<&Analysis>) -> bool {
        let contains = |marker: &[u8]| memchr::memmem::find(head, marker).is_some();
        match self {
            Self::Ahap => contains(br#""Project":"padfeel""#),
            Self::Lofelt => contains(br#""editor":"padfeel""#),
            Self::Wav => {
                contains(wav::SOFTWARE_CHUNK)
                    || analysis.is_none_or(|analysis| wav::compare_samples(path, analysis).is_ok())
            }
        }
    }

    pub fn write(self, out: &mut (impl Write + Seek), analysis: &Analysis) -> Result<()> {
        match self {
            Self::Ahap => ahap::write(out, analysis),
            Self::Lofelt => lofelt::write(out, analysis),
            Self::Wav => wav::write(out, analysis),
        }
    }
}

/// One pulse's share of the single envelope that a clip has: a jump, then a straight fade until the next pulse.
#[derive(Clone, Copy, Debug)]
struct Stroke {
    timed: TimedPulse,
    peak: f32,
    /// When the fade would reach zero.
    silent_s: f64,
    next_s: f64,
}

impl Stroke {
    fn level_at(&self, time_s: f64) -> f32 {
        self.peak * ((self.silent_s - time_s) / (self.silent_s - self.timed.time_s)).clamp(0.0, 1.0) as f32
    }
}

/// A shot during a blast rides on the blast's body, and does not cut it short.
fn strokes(pulses: &[TimedPulse]) -> impl Iterator<Item = Stroke> + Clone {
    pulses.iter().enumerate().scan(None, |last: &mut Option<Stroke>, (index, &timed)| {
        let (carried, carried_until_s) =
            last.map_or((0.0, 0.0), |last| (last.level_at(timed.time_s), last.silent_s));
        *last = Some(Stroke {
            timed,
            peak: timed.pulse.intensity.max(carried),
            silent_s: (timed.time_s + f64::from(timed.pulse.body_s).max(TAP_S)).max(carried_until_s),
            next_s: pulses.get(index + 1).map_or(f64::INFINITY, |next| next.time_s),
        });
        *last
    })
}

fn round_to_microseconds(time_s: f64) -> f64 {
    (time_s * 1e6).round() / 1e6
}

/// A JSON list that is written as it is computed.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use padfeel_haptics::{Pulse, PulseKind};
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    /// Takes the gap before each pulse, its intensity and its body.
    fn analysis(pulses: &[(f64, f32, f32)]) -> Analysis {
        let mut time_s = 0.0;
        let pulses = pulses.iter().map(|&(gap_s, intensity, body_s)| {
            time_s += gap_s;
            TimedPulse {
                time_s,
                pulse: Pulse { kind: PulseKind::Blast, intensity, sharpness: 0.5, pan: 0.0, body_s },
            }
        });
        Analysis {
            pulses: pulses.collect(),
            version: 1,
            file: "test".into(),
            duration_s: time_s + 0.5,
            sample_rate_hz: 48_000,
            channels: 2,
            voices: 0,
            detector: Default::default(),
            sensitivity: 0.5,
        }
    }

    fn export(format: Format, analysis: &Analysis) -> Vec<u8> {
        let mut out = Cursor::new(Vec::new());
        format.write(&mut out, analysis).unwrap();
        out.into_inner()
    }

    fn pulses() -> impl Strategy<Value = Vec<(f64, f32, f32)>> {
        prop::collection::vec((prop_oneof![0.0001..0.003, 0.0001..1.5], 0.0..=1f32, 0.0..=1f32), 0..12)
    }

    #[test]
    fn a_shot_does_not_cut_a_blast_short() {
        let analysis = analysis(&[(1.0, 1.0, 0.5), (0.25, 0.2, 0.0)]);
        let shot = strokes(&analysis.pulses).last().unwrap();
        assert_eq!((shot.peak, shot.silent_s), (0.5, 1.5));
    }

    #[test]
    fn the_wav_is_silent_until_its_pulse_and_as_long_as_the_sound() {
        let bytes = export(Format::Wav, &analysis(&[(0.25, 1.0, 0.0)]));
        let mut reader = hound::WavReader::new(bytes.as_slice()).unwrap();
        assert_eq!(reader.duration(), 36_000);
        let first_frame = reader.samples::<i16>().position(|sample| sample.unwrap() != 0).unwrap() / 2;
        assert!((12_000..12_100).contains(&first_frame), "{first_frame}");
    }

    proptest! {
        #[test]
        fn a_haptic_clip_keeps_its_format_s_rules(pulses in pulses()) {
            let clip: Value = serde_json::from_slice(&export(Format::Lofelt, &analysis(&pulses))).unwrap();
            let points = clip["signals"]["continuous"]["envelopes"]["amplitude"].as_array().unwrap();
            let number = |value: &Value| value.as_f64().unwrap();
            prop_assert!(points.is_sorted_by(|a, b| number(&a["time"]) < number(&b["time"])));
            prop_assert!(points.iter().all(|point| (0.0..=1.0).contains(&number(&point["amplitude"]))));
            prop_assert_eq!(number(&points.last().unwrap()["amplitude"]), 0.0);
            let accents: Vec<_> = points.iter().filter(|point| !point["emphasis"].is_null()).collect();
            prop_assert_eq!(accents.len(), pulses.len());
            prop_assert!(accents.iter().all(|point| number(&point["emphasis"]["amplitude"]) >= number(&point["amplitude"])));
        }

        #[test]
        fn an_ahap_has_one_transient_a_pulse_in_order(pulses in pulses()) {
            let clip: Value = serde_json::from_slice(&export(Format::Ahap, &analysis(&pulses))).unwrap();
            let events: Vec<_> = clip["Pattern"].as_array().unwrap().iter().map(|entry| &entry["Event"]).collect();
            prop_assert!(events.is_sorted_by_key(|event| event["Time"].as_f64()));
            let (taps, bodies): (Vec<&Value>, Vec<_>) = events.iter().partition(|event| event["EventType"] == "HapticTransient");
            prop_assert_eq!(taps.len(), pulses.len());
            prop_assert!(bodies.iter().all(|event| event["EventDuration"].as_f64() > Some(0.0)));
        }
    }
}
