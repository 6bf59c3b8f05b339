//! The live detector, run over a file, and the ways to show what it found.

mod export;
pub mod output;
pub mod plot;
pub mod summary;
pub mod trigger;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use padfeel_haptics::detect::{Detector, DetectorKind, MAX_BLOCK_FRAMES, Tuning, VoiceTap};
use padfeel_haptics::downmix::Downmix;
use padfeel_haptics::{Frame, Pulse};
use serde::Serialize;

use crate::sound::SoundFile;
use trigger::Trigger;

/// A pulse, before strength and pacing.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct TimedPulse {
    /// The end of the last sample that the detector had read when it decided.
    pub time_s: f64,
    #[serde(flatten)]
    pub pulse: Pulse,
}

/// What `--json` prints.
#[derive(Debug, Serialize)]
pub struct Analysis {
    version: u32,
    pub file: String,
    pub duration_s: f64,
    pub sample_rate_hz: u32,
    pub channels: usize,
    pub voices: usize,
    pub detector: DetectorKind,
    pub sensitivity: f32,
    pub pulses: Vec<TimedPulse>,
}

/// What the detector hears.
pub struct Scene {
    pub mix: SoundFile,
    /// One positional voice in each channel.
    pub voices: Option<SoundFile>,
    /// The indices of the channels of `voices` that play on the listener.
    pub own_voices: Vec<usize>,
    pub trigger: Trigger,
}

impl Scene {
    /// Reads the scene to its end, and shows each block of the mix to `overhear`.
    pub fn analyze(
        &mut self,
        kind: DetectorKind,
        tuning: Tuning,
        overhear: impl FnMut(&[Frame]),
    ) -> Result<Analysis> {
        let format = self.mix.format();
        let rate_hz = f64::from(format.sample_rate_hz);
        if let Some(voices) = &self.voices {
            let voice_rate_hz = voices.format().sample_rate_hz;
            ensure!(
                voice_rate_hz == format.sample_rate_hz,
                "{} is at {voice_rate_hz} Hz and {} at {rate_hz} Hz: resample one to match the other",
                voices.name(),
                self.mix.name()
            );
        }
        let voice_count = self.voices.as_ref().map_or(0, |voices| voices.format().channels);
        if let Some(index) = self.own_voices.iter().find(|&&index| index >= voice_count) {
            bail!("--own-voices names channel {}, but --voices has {voice_count}", index + 1);
        }
        let mut detector = kind.build(format.sample_rate_hz, voice_count);
        detector.set_tuning(tuning);

        let (pulses, frames) = self.play_to(detector.as_mut(), overhear)?;
        ensure!(frames > 0, "{} holds no sound", self.mix.name());
        Ok(Analysis {
            version: 1,
            file: self.mix.name().to_owned(),
            duration_s: frames as f64 / rate_hz,
            sample_rate_hz: format.sample_rate_hz,
            channels: format.channels,
            voices: voice_count,
            detector: kind,
            sensitivity: tuning.sensitivity,
            pulses,
        })
    }

    /// Returns the pulses, and the number of frames.
    fn play_to(
        &mut self,
        detector: &mut dyn Detector,
        mut overhear: impl FnMut(&[Frame]),
    ) -> Result<(Vec<TimedPulse>, u64)> {
        let format = self.mix.format();
        let rate_hz = f64::from(format.sample_rate_hz);
        let mut downmix = Downmix::new(format.channels, format.speakers);
        let mut presses = self.trigger.presses_s().iter().map(|press| to_frames(press, rate_hz)).peekable();
        let mut pulses = Vec::new();
        let (mut position, mut voice_frame_count) = (0, 0);
        while let mix @ [_, ..] = self.mix.peek()? {
            // A block ends wherever the trigger moves, which makes its timing exact to the sample.
            while presses.next_if(|press| press.end <= position).is_some() {}
            let (held, until) = match presses.peek() {
                Some(press) if press.start <= position => (true, press.end),
                Some(press) => (false, press.start),
                None => (false, u64::MAX),
            };
            detector.set_trigger(held);
            let mut frames =
                ((until - position).min(MAX_BLOCK_FRAMES as u64) as usize).min(mix.len() / format.channels);
            if let Some(voices) = &mut self.voices
                && !voices.peek()?.is_empty()
            {
                frames = hear_voices(detector, voices, &self.own_voices, frames)?;
                voice_frame_count += frames as u64;
            }
            let block = downmix.apply(&mix[..frames * format.channels]);
            detector.hear_mix(block, &mut |found| {
                pulses.push(TimedPulse { time_s: found.frame as f64 / rate_hz, pulse: found.pulse });
            });
            overhear(block);
            self.mix.consume(frames);
            position += frames as u64;
        }
        if let Some(voices) = &mut self.voices {
            if voice_frame_count < position {
                let end_s = voice_frame_count as f64 / rate_hz;
                log::warn!(
                    "{} ends at {end_s:.2} s, before {}, and is silent after that",
                    voices.name(),
                    self.mix.name()
                );
            } else if !voices.peek()?.is_empty() {
                log::warn!(
                    "{} is longer than {}, and the rest is not analyzed",
                    voices.name(),
                    self.mix.name()
                );
            }
        }
        Ok((pulses, position))
    }
}

/// A press lasts at least one frame, so that the briefest tap is seen.
fn to_frames(press_s: &Range<f64>, rate_hz: f64) -> Range<u64> {
    let [start, end] = [press_s.start, press_s.end].map(|time_s| (time_s * rate_hz).round() as u64);
    start..end.max(start.saturating_add(1))
}

/// Passes up to `frames` of each audible voice, and returns how many.
fn hear_voices(
    detector: &mut dyn Detector,
    voices: &mut SoundFile,
    own_voices: &[usize],
    frames: usize,
) -> Result<usize> {
    let count = voices.format().channels;
    let interleaved = voices.peek()?;
    let frames = frames.min(interleaved.len() / count);
    let samples = &mut [0.0; MAX_BLOCK_FRAMES][..frames];
    for slot in audible_channels(&interleaved[..frames * count], count) {
        for (sample, frame) in samples.iter_mut().zip(interleaved.chunks_exact(count)) {
            *sample = frame[slot];
        }
        detector.hear_voice(VoiceTap { slot, samples, pan: 0.0, own: own_voices.contains(&slot) });
    }
    voices.consume(frames);
    Ok(frames)
}

/// Most voices are silent most of the time, and this finds them without taking the frames apart.
fn audible_channels(interleaved: &[f32], count: usize) -> impl Iterator<Item = usize> {
    // Several frames side by side fill a vector, however few the channels.
    let mut heard = vec![0; count * 64_usize.div_ceil(count)];
    for row in interleaved.chunks(heard.len()) {
        heard.iter_mut().zip(row).for_each(|(bits, sample)| *bits |= sample.abs().to_bits());
    }
    (0..count).filter(move |&channel| heard[channel..].iter().step_by(count).any(|&bits| bits != 0))
}

#[cfg(test)]
mod tests {
    use padfeel_haptics::detect::{Detection, VoiceTrace};

    use super::*;
    use crate::sound::tests::{open, wav};

    /// Notes the frames in which the trigger was held, and those in which each voice sounded.
    #[derive(Default)]
    struct Witness {
        frames: usize,
        held: bool,
        held_frames: Vec<usize>,
        voice_frames: Vec<(usize, usize, bool)>,
    }

    impl Detector for Witness {
        fn set_tuning(&mut self, _: Tuning) {}

        fn restart_voice(&mut self, _: usize) {}

        fn trace_voice(&self, _: usize) -> VoiceTrace {
            VoiceTrace::default()
        }

        fn set_trigger(&mut self, held: bool) {
            self.held = held;
        }

        fn hear_voice(&mut self, tap: VoiceTap<'_>) {
            let loud = (self.frames..).zip(tap.samples).filter(|(_, sample)| **sample != 0.0);
            self.voice_frames.extend(loud.map(|(frame, _)| (tap.slot, frame, tap.own)));
        }

        fn hear_mix(&mut self, mix: &[Frame], _: &mut dyn FnMut(Detection)) {
            assert!(mix.len() <= MAX_BLOCK_FRAMES);
            self.held_frames.extend((self.frames..).take(mix.len()).filter(|_| self.held));
            self.frames += mix.len();
        }
    }

    #[test]
    fn surround_channels_have_the_gains_of_live_detection() {
        let mix = open(wav(6, 16, &[0, 0, 0, 0, 1 << 14, 1 << 13])).unwrap();
        let mut scene = Scene { mix, voices: None, own_voices: Vec::new(), trigger: Trigger::default() };
        let mut frames = Vec::new();
        scene.play_to(&mut Witness::default(), |block| frames.extend_from_slice(block)).unwrap();
        assert_eq!(frames, [[0.5, 0.25]]);
    }

    #[test]
    fn the_trigger_and_sixty_four_voices_line_up_with_the_mix_to_the_sample() {
        let mut voices = vec![0; 64 * 1500];
        (voices[64 * 3 + 1], voices[64 * 1234 + 63]) = (1, 1);
        let mut scene = Scene {
            mix: open(wav(2, 16, &[0; 2 * 2000])).unwrap(),
            voices: Some(open(wav(64, 16, &voices)).unwrap()),
            own_voices: vec![63],
            trigger: Trigger::parse("down_s,up_s\n0.1,0.100375\n0.2,0.2\n9,10\n").unwrap(),
        };
        let mut witness = Witness::default();
        assert_eq!(scene.play_to(&mut witness, |_| {}).unwrap().1, 2000);
        assert_eq!(witness.held_frames, [800, 801, 802, 1600]);
        assert_eq!(witness.voice_frames, [(1, 3, false), (63, 1234, true)]);
    }
}
