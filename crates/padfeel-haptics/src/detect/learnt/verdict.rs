//! Reads the network's outputs: whether something began just now, what, and how it should feel.

use fearless_simd::prelude::*;

use super::hearing::Hearing;
use super::hop::HOP_S;
use super::lanes::{FAINT, doublings_of};
use crate::{Pulse, PulseKind};

/// A pulse later than this after its sound would not be felt as part of it.
const OLDEST_S: f32 = 0.048;

/// How sure the network must be. It pays to wait for more sound, except when a pulse can still be prompt and when it
/// is about to be too late.
#[derive(Clone, Copy)]
struct Sureness {
    prompt: f32,
    waiting: f32,
    last_chance: f32,
}

const SURE_OF_SHOT: Sureness = Sureness { prompt: 0.83, waiting: 0.98, last_chance: 0.55 };
/// For when a real shot would be plain, so that a guess is likely to be wrong.
const WARY_OF_SHOT: Sureness = Sureness { prompt: 0.96, waiting: 0.98, last_chance: 0.6 };
const SURE_OF_BLAST: Sureness = Sureness { prompt: 0.98, waiting: 0.95, last_chance: 0.6 };
/// Few blasts are bright, and many loud clicks and steps are, so those get no benefit of the doubt.
const WARY_OF_BLAST: Sureness = Sureness { last_chance: SURE_OF_BLAST.waiting, ..SURE_OF_BLAST };
const BRIGHT: f32 = 0.5;

/// It is the last chance when the sound is this likely to be 32 to 48 ms old.
const LAST_CHANCE: f32 = 0.4;

/// A sound that stands 30 dB above what came before is as prominent as can be.
const FULL_PROMINENCE_DOUBLINGS: f32 = 10.0;

/// The network's opinion of the newest sound that has not been felt yet.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The chances that it is the player's shot, a nearby blast, or some other impact.
    shot: f32,
    blast: f32,
    pub impact: f32,
    /// How long ago it began.
    pub age_s: f32,
    /// The chances that it is under 6 ms old, and that it is nearly too old to be felt.
    fresh: f32,
    late: f32,
    /// How bright and how long it will turn out to be, from 0 to 1.
    brightness: f32,
    length: f32,
}

impl Verdict {
    /// The outputs are the log-odds of the three kinds against nothing, the root of the age, brightness, length,
    /// and the log-odds of its being late and fresh.
    pub fn read(outputs: &[f32], shot_possible: bool, blast_possible: bool) -> Self {
        let [shot, blast, impact, late, fresh] =
            [0, 1, 2, 6, 7].map(|kind| outputs[kind].clamp(-30.0, 30.0).exp());
        let (shot, blast) = (shot * f32::from(shot_possible), blast * f32::from(blast_possible));
        let total = 1.0 + shot + blast + impact;
        let [root_age, brightness, length] = [3, 4, 5].map(|index| outputs[index].clamp(0.0, 1.0));
        let age_s = root_age * root_age * OLDEST_S;
        Self {
            shot: shot / total,
            blast: blast / total,
            impact: impact / total,
            age_s,
            fresh: fresh / (1.0 + fresh),
            late: late / (1.0 + late),
            brightness,
            length,
        }
    }

    pub fn age_hops(&self) -> usize {
        (self.age_s / HOP_S) as usize + 1
    }

    /// A shot or a blast, if the network is sure enough of one.
    pub fn felt(&self, is_wary: bool) -> Option<PulseKind> {
        let (kind, sure) = if self.shot > self.blast {
            (PulseKind::Shot, if is_wary { WARY_OF_SHOT } else { SURE_OF_SHOT })
        } else {
            (PulseKind::Blast, if self.brightness > BRIGHT { WARY_OF_BLAST } else { SURE_OF_BLAST })
        };
        let if_prompt = between((sure.waiting, sure.prompt), self.fresh.sqrt());
        let if_late = between((sure.waiting, sure.last_chance), (self.late / LAST_CHANCE).min(1.0));
        (self.shot + self.blast > if_prompt.min(if_late)).then_some(kind)
    }

    pub fn pulse(&self, kind: PulseKind, onset: Onset) -> Pulse {
        let (intensity, sharpness, body_s) = match kind {
            PulseKind::Shot => ((0.55, 0.92), (0.2, 1.0), (0.02, 0.16)),
            PulseKind::Blast => ((0.88, 1.0), (0.0, 0.5), (0.25, 0.8)),
            PulseKind::Impact => ((0.15, 0.45), (0.1, 0.9), (0.0, 0.08)),
        };
        Pulse {
            kind,
            intensity: between(intensity, onset.prominence),
            sharpness: between(sharpness, self.brightness),
            pan: onset.pan,
            body_s: between(body_s, self.length),
        }
    }
}

fn between((from, to): (f32, f32), share: f32) -> f32 {
    from + (to - from) * share
}

/// What a sound added to the mix.
#[derive(Clone, Copy)]
pub struct Onset {
    /// How far it stands above what came before, from 0 to 1.
    pub prominence: f32,
    pan: f32,
}

impl Onset {
    #[inline(always)]
    pub fn measure<S: Simd>(simd: S, hearing: &Hearing, age_hops: usize) -> Self {
        let (during, before) = (0..age_hops, age_hops + 2..age_hops + 18);
        let now = hearing.mid.mean(simd, during.clone()) + hearing.side.mean(simd, during.clone());
        let background = hearing.mid.mean(simd, before.clone()) + hearing.side.mean(simd, before.clone());
        let floor = now.reduce_sum() * 1e-4 + FAINT;

        // Each band has a say as far as the new sound fills it.
        let share = (now - background).max(0.0) / (now + floor);
        let say = share * share * share;
        let lean = (hearing.lean.mean(simd, during) - hearing.lean.mean(simd, before) * (-share + 1.0))
            / (now + floor);
        let balance = (2.0 * (lean * say).reduce_sum() / (say.reduce_sum() + 1e-3)).clamp(-1.0, 1.0);

        let rise = (now * say).reduce_sum() / ((background * say).reduce_sum() + floor);
        Self {
            prominence: (doublings_of(rise.max(1.0)) / FULL_PROMINENCE_DOUBLINGS).min(1.0),
            // The quieter side has 1 - |pan| of the louder side's energy.
            pan: 2.0 * balance / (1.0 + balance.abs()),
        }
    }
}
