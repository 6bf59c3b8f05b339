//! Two envelope detectors: sharp rises in each positional voice, and transients in the bass of the mix.

mod hop;
mod judge;
mod onset;
mod thump;
mod voices;
mod volume;

use super::{Detection, Detector, DetectorKind, Tuning, VoiceTap, VoiceTrace};
use crate::{Frame, Pulse};
use hop::{Clock, plausible, settle, sums};
use judge::{Judge, Rise};
use onset::{Follower, Onset, Shape};
use thump::ThumpFollower;
use voices::Voices;
use volume::Volume;

/// After this long without a positional voice, the game counts as one that mixes its own sound.
const VOICES_REMEMBERED_S: f32 = 10.0;

/// Drums are often the loudest thing yet heard, so the bass threshold follows the volume down only after 12 dB.
const THUMP_HEADROOM: f32 = 4.0;

pub(super) struct Classic {
    clock: Clock,
    shape: Shape,
    voice_onsets: bool,
    frames_read: u64,
    hop: MixHop,
    voices: Voices,
    voices_remembered_hops: u32,
    mix_follower: Follower,
    /// The level in the left and the right ear.
    ears: [f32; 2],
    ear_pole: f32,
    thumps: ThumpFollower,
    volume: Volume,
    judge: Judge,
    world_scale: f32,
}

/// The part of the mix's current hop that has been read.
#[derive(Debug, Default)]
struct MixHop {
    frames: usize,
    sum: f32,
    magnitudes: [f32; 2],
}

impl MixHop {
    fn add(&mut self, mix: &[Frame]) {
        let (signed, magnitudes) =
            (sums(mix.as_flattened(), |sample| sample), sums(mix.as_flattened(), f32::abs));
        self.frames += mix.len();
        self.sum += signed[0] + signed[1];
        self.magnitudes = [self.magnitudes[0] + magnitudes[0], self.magnitudes[1] + magnitudes[1]];
    }
}

impl Classic {
    pub fn new(sample_rate_hz: u32, max_voices: usize) -> Self {
        let (clock, tuning) = (Clock::new(sample_rate_hz), Tuning::default());
        Self {
            clock,
            shape: Shape::new(clock),
            voice_onsets: tuning.voice_onsets,
            frames_read: 0,
            hop: MixHop::default(),
            voices: Voices::new(clock, max_voices),
            voices_remembered_hops: 0,
            mix_follower: Follower::default(),
            ears: [0.0; 2],
            ear_pole: clock.pole(0.005),
            thumps: ThumpFollower::new(clock),
            volume: Volume::new(clock),
            judge: Judge::new(clock, tuning.sensitivity),
            world_scale: 1.0,
        }
    }

    /// Decides on a whole hop of the mix, and the loudest rise of a voice in it. Also returns whether the
    /// pulse is for that rise.
    fn end_hop(&mut self, voice_rise: Option<Rise>) -> Option<(Pulse, bool)> {
        let has_voice_rise = voice_rise.is_some();
        let hop = std::mem::take(&mut self.hop);
        let (per_frame, volume) = (1.0 / hop.frames as f32, self.volume.get());
        let levels = [0, 1].map(|ear| plausible(hop.magnitudes[ear] * per_frame, self.ears[ear]));
        self.ears = [0, 1].map(|ear| settle(self.ears[ear] + self.ear_pole * (levels[ear] - self.ears[ear])));
        let level = 0.5 * (levels[0] + levels[1]);
        self.volume.step(level);
        self.judge.tick();
        self.voices_remembered_hops = self.voices_remembered_hops.saturating_sub(1);

        // Music rises too, so a rise in the mix counts only under fire, and only where there are no voices to go by.
        let onset = self.mix_follower.step(level, &self.shape.at_volume(volume));
        let onset =
            onset.filter(|_| self.voice_onsets && self.voices_remembered_hops == 0 && self.judge.firing());
        // The mix's crest is mostly other sounds, so it says nothing about this one.
        let rise = voice_rise.or(onset.map(|onset| Rise {
            onset: Onset { crest: 0.0, ..onset },
            pan: self.pan(),
            own: false,
        }));
        let rise = rise.and_then(|rise| self.judge.rise(rise, volume));
        let thump_scale = (THUMP_HEADROOM * volume).min(1.0) * self.world_scale;
        let thump = self.thumps.step(0.5 * hop.sum * per_frame, thump_scale);
        let thump = thump.map(|thump| self.judge.thump(thump, self.pan(), volume));
        let strongest = thump.into_iter().chain(rise).max_by(|a, b| a.intensity.total_cmp(&b.intensity))?;
        Some((self.judge.space(strongest)?, has_voice_rise && rise.is_some()))
    }

    /// Undoes the mixer's pan law.
    fn pan(&self) -> f32 {
        let [left, right] = self.ears.map(|level| level * level);
        (right - left) / left.max(right).max(f32::MIN_POSITIVE)
    }
}

impl Detector for Classic {
    fn set_tuning(&mut self, tuning: Tuning) {
        (self.judge.sensitivity, self.voice_onsets) = (tuning.sensitivity, tuning.voice_onsets);
        self.world_scale = self.judge.world_scale();
    }

    fn set_trigger(&mut self, held: bool) {
        self.judge.trigger_held = held;
    }

    fn restart_voice(&mut self, slot: usize) {
        self.voices.restart(slot);
    }

    fn trace_voice(&self, slot: usize) -> VoiceTrace {
        self.voices.trace(slot)
    }

    fn hear_voice(&mut self, tap: VoiceTap<'_>) {
        if self.voice_onsets {
            self.voices.hear(tap, self.hop.frames, self.shape.at_volume(self.volume.get()));
            self.voices_remembered_hops = self.clock.hops(VOICES_REMEMBERED_S);
        }
    }

    fn hear_mix(&mut self, mut mix: &[Frame], report: &mut dyn FnMut(Detection)) {
        self.voices.end_block(mix.len(), self.hop.frames, self.shape.at_volume(self.volume.get()));
        self.mix_follower.rest();
        for index in 0.. {
            let (part, rest) = mix.split_at(mix.len().min(self.clock.hop_frames - self.hop.frames));
            self.hop.add(part);
            self.frames_read += part.len() as u64;
            if self.hop.frames < self.clock.hop_frames {
                break;
            }
            let voice_rise = self.voices.rises[index].take();
            if let Some((pulse, is_voice_onset)) = self.end_hop(voice_rise) {
                let age_s = DetectorKind::Classic.typical_delay().as_secs_f32();
                report(Detection { frame: self.frames_read, age_s, pulse, is_voice_onset });
            }
            mix = rest;
        }
    }
}
