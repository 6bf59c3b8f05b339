//! The default detector: a small network that tells the player's shots and nearby blasts from everything else.
//!
//! Every 2 ms, `hop` and `voices` hand new sound to `hearing`. When `gate` sees an onset, `features` lays out what
//! was heard beside what `rhythm`, `weapon` and `repeats` remember of earlier shots, `network` screens and judges it,
//! and `verdict` turns the judgement into a pulse. The scripts in `training/` fit the weights by running this same code.

mod bands;
mod features;
mod gate;
mod hearing;
mod history;
mod hop;
mod lanes;
mod network;
mod pitch;
mod repeats;
mod rhythm;
mod templates;
#[cfg(test)]
mod tests;
mod verdict;
mod voices;
mod weapon;
mod whiten;

use fearless_simd::{Level, Simd, dispatch};

use self::features::Features;
use self::gate::Gate;
use self::hearing::Hearing;
use self::hop::{HOP_S, Hopper};
pub use self::network::{WEIGHT_BYTES, WIDTHS, Weights};
use self::repeats::{Attention, Repeats};
use self::rhythm::Rhythm;
use self::verdict::{Onset, Verdict};
use self::voices::{Voices, pool};
use self::weapon::Weapon;
use super::{Detection, Detector, Tuning, VoiceTap, VoiceTrace};
use crate::{Frame, Pulse, PulseKind};

static TRAINED: Weights = Weights(*include_bytes!("weights.bin"));

/// Sounds closer together than this are one event.
const SHORTEST_GAP_S: f32 = 0.025;
/// A codec smears a bang ahead of itself by up to this much, and two blasts so close feel like one anyway.
const SHORTEST_BLAST_GAP_S: f32 = 0.06;
const SHORTEST_IMPACT_GAP_S: f32 = 0.07;

/// Nothing is felt unless the screen gives it these log-odds.
const LEAST_PROMISE: f32 = -1.0;

/// One run of the network, for training to learn from.
pub struct Look<'a> {
    /// How many frames of the mix had been read.
    pub frame: u64,
    /// The network's inputs. Those left off the end are zero.
    pub features: &'a [f32],
    /// The network's outputs.
    pub outputs: &'a [f32],
}

/// The default detector. It hears a mix alone, or a mix and its positional voices.
pub struct Learnt<'w> {
    weights: &'w Weights,
    level: Level,
    tuning: Tuning,
    frame: u64,
    hopper: Hopper,
    voices: Voices,
    hearing: Box<Hearing>,
    gate: Gate,
    rhythm: Rhythm,
    weapon: Weapon,
    repeats: Box<Repeats>,
    features: Features,
    since_impact_s: f32,
}

impl Learnt<'static> {
    /// A detector for sound at this rate, with voice slots below `max_voices`.
    pub fn new(sample_rate_hz: u32, max_voices: usize) -> Self {
        Self::with_weights(sample_rate_hz, max_voices, &TRAINED)
    }
}

impl<'w> Learnt<'w> {
    /// The same with other weights, such as those being trained.
    pub fn with_weights(sample_rate_hz: u32, max_voices: usize, weights: &'w Weights) -> Self {
        let hopper = Hopper::new(sample_rate_hz);
        Self {
            weights,
            level: Level::new(),
            tuning: Tuning::default(),
            frame: 0,
            voices: Voices::new(max_voices, hopper.hop_frames()),
            hopper,
            hearing: Box::new(Hearing::new()),
            gate: Gate::new(),
            rhythm: Rhythm::new(),
            weapon: Weapon::default(),
            repeats: Box::new(Repeats::new()),
            features: Features::new(),
            since_impact_s: SHORTEST_IMPACT_GAP_S,
        }
    }

    /// [`Detector::hear_mix`], which also shows each run of the network to `watch`.
    pub fn watch_mix(
        &mut self,
        mix: &[Frame],
        report: &mut dyn FnMut(Detection),
        watch: &mut dyn FnMut(Look<'_>),
    ) {
        dispatch!(self.level, simd => self.hear_hops(simd, mix, report, watch));
    }

    #[inline(always)]
    fn hear_hops<S: Simd>(
        &mut self,
        simd: S,
        mut mix: &[Frame],
        report: &mut dyn FnMut(Detection),
        watch: &mut dyn FnMut(Look<'_>),
    ) {
        while !mix.is_empty() {
            let part;
            (part, mix) = mix.split_at(self.hopper.missing_frames().min(mix.len()));
            self.frame += part.len() as u64;
            let Some(hop) = self.hopper.push(simd, part) else { return };

            self.hearing.hear(simd, &hop, self.voices.pool(simd));
            self.rhythm.advance();
            self.weapon.advance(simd, &self.hearing);
            let firing = self.rhythm.is_firing();
            let attention = match (firing && !self.hearing.is_silent(), self.weapon.is_plain_in_voices()) {
                (false, _) => Attention::None,
                (true, true) => Attention::Recording,
                (true, false) => Attention::Comparing,
            };
            if let Some(age_hops) = self.repeats.hear(simd, &hop, attention) {
                self.rhythm.confirm_shot(age_hops as f32 * HOP_S);
            }
            self.since_impact_s = (self.since_impact_s + HOP_S).min(SHORTEST_IMPACT_GAP_S);
            if !self.gate.opens(&self.hearing, &self.repeats, firing)
                || self.rhythm.since_pulse_s() < SHORTEST_GAP_S
            {
                continue;
            }
            let features = &mut self.features;
            features.gather(simd, &self.hearing, &self.rhythm, &self.weapon, &self.repeats);
            let screened = self.weights.screen(simd, &features.runs, features.length);
            let promising = screened.promise > LEAST_PROMISE;
            // The screen knows nothing of lesser impacts.
            if !promising && !self.tuning.wants_impacts() {
                continue;
            }
            let outputs = screened.finish(simd);
            let features = &features.runs.as_flattened()[..features.length];
            watch(Look { frame: self.frame, features, outputs: &outputs });
            let shot_possible = firing || self.hearing.pools.peak(simd, 0..8)[pool::OWN] > 0.0;
            let blast_possible =
                self.hearing.has_background() && self.rhythm.since_blast_s() > SHORTEST_BLAST_GAP_S;
            let verdict = Verdict::read(&outputs, shot_possible, blast_possible);
            if let Some(pulse) = self.decide(simd, verdict, promising) {
                let is_voice_onset = self.hearing.pools.peak(simd, 0..8)[pool::UNFELT] > 0.0;
                report(Detection { frame: self.frame, age_s: verdict.age_s, pulse, is_voice_onset });
            }
        }
    }

    /// Sensitivity only filters what is reported, so turning it up adds pulses and never moves one.
    #[inline(always)]
    fn decide<S: Simd>(&mut self, simd: S, verdict: Verdict, promising: bool) -> Option<Pulse> {
        let sensitivity = self.tuning.sensitivity;
        let is_impact = self.tuning.wants_impacts()
            && verdict.impact > 1.6 - 1.2 * sensitivity
            && self.since_impact_s.min(self.rhythm.since_pulse_s()) >= SHORTEST_IMPACT_GAP_S;
        let is_wary = self.weapon.is_voiced() || self.rhythm.has_burst_lapsed();
        let kind = verdict.felt(is_wary).filter(|_| promising).or(is_impact.then_some(PulseKind::Impact))?;
        match kind {
            PulseKind::Shot => {
                self.repeats.note_shot(verdict.age_hops(), self.rhythm.awaits_first_shot());
                self.rhythm.note_shot(verdict.age_s);
            }
            PulseKind::Blast => self.rhythm.note_blast(verdict.age_s),
            PulseKind::Impact => self.since_impact_s = 0.0,
        }
        if kind != PulseKind::Impact {
            self.weapon.note(kind, verdict.age_hops());
            self.voices.note_pulse();
            self.repeats.note_pulse();
        }
        let onset = Onset::measure(simd, &self.hearing, verdict.age_hops());
        let too_faint =
            kind == PulseKind::Blast && sensitivity < 0.5 && onset.prominence <= 1.0 - 2.0 * sensitivity;
        (!too_faint).then(|| verdict.pulse(kind, onset))
    }
}

impl Detector for Learnt<'_> {
    fn set_tuning(&mut self, tuning: Tuning) {
        self.hearing.has_voices &= tuning.voice_onsets;
        self.tuning = tuning;
    }

    fn set_trigger(&mut self, held: bool) {
        self.rhythm.set_trigger(held);
    }

    fn restart_voice(&mut self, slot: usize) {
        self.voices.restart(slot);
    }

    fn trace_voice(&self, slot: usize) -> VoiceTrace {
        self.voices.trace(slot)
    }

    fn set_instruction_set(&mut self, level: Level) {
        self.level = level;
    }

    fn hear_voice(&mut self, tap: VoiceTap<'_>) {
        if self.tuning.voice_onsets {
            let (missing_frames, hop_frames) = (self.hopper.missing_frames(), self.hopper.hop_frames());
            dispatch!(self.level, simd => self.voices.hear(simd, tap, missing_frames, hop_frames));
        }
    }

    fn hear_mix(&mut self, mix: &[Frame], report: &mut dyn FnMut(Detection)) {
        self.watch_mix(mix, report, &mut |_| {});
    }
}
