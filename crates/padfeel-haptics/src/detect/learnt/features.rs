//! Lays out what the network sees. Levels are ratios of two energies, so the game's volume drops out.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hearing::{Hearing, INAUDIBLE, novelty};
use super::lanes::{LANES, Lanes, doublings, doublings_of};
use super::network::RUN;
use super::repeats::{Repeats, matches};
use super::rhythm::{RHYTHM_FEATURES, Rhythm};
use super::voices::pool;
use super::weapon::Weapon;

/// Spans of age, in hops: fine for the attack, coarse for what came before.
const MID_SPANS: [Range<usize>; 9] = [0..1, 1..2, 2..3, 3..5, 5..8, 8..13, 13..19, 19..27, 27..42];
const SIDE_SPANS: [Range<usize>; 3] = [0..3, 3..13, 19..42];
const NOVELTY_SPANS: [Range<usize>; 8] = [0..1, 1..2, 2..4, 4..7, 7..12, 12..18, 18..26, 26..64];
const MATCH_SPANS: [Range<usize>; 4] = [0..1, 1..3, 3..6, 6..12];
const POOL_SPANS: [Range<usize>; 7] = [0..1, 1..2, 2..4, 4..8, 8..14, 14..25, 25..64];

const SPECTRA: usize = MID_SPANS.len() + SIDE_SPANS.len() + 6;
const NOVELTY_FEATURES: usize = 3 * NOVELTY_SPANS.len() + 8;
const REPEAT_FEATURES: usize = MATCH_SPANS.len() * matches::COUNT + 5;
const MIX_FEATURES: usize =
    SPECTRA * LANES + NOVELTY_FEATURES + LANES + 13 + RHYTHM_FEATURES + REPEAT_FEATURES;
const VOICE_FEATURES: usize = (POOL_SPANS.len() + 3) * pool::COUNT + 4;

/// How many numbers the network reads.
pub const FEATURES: usize = MIX_FEATURES + VOICE_FEATURES;
const _: () = assert!(MIX_FEATURES.is_multiple_of(2) && FEATURES.is_multiple_of(2), "it reads them in pairs");

/// Anything 50 dB under the present level counts as nothing.
const FLOOR_SHARE: f32 = 1e-5;
/// Doublings of energy are scaled by this, so that 12 dB is 1.
const PER_DOUBLING: f32 = 0.25;

/// For this long after the first sound, its level counts against this one, about 30 dB under full scale.
const COLD_S: f32 = 4.0;
const COLD_LEVEL: f32 = 1e-3;

#[repr(align(64))]
pub struct Features {
    /// Of which the first `length` count.
    pub runs: [[f32; RUN]; FEATURES.div_ceil(RUN)],
    pub length: usize,
}

impl Features {
    pub fn new() -> Self {
        Self { runs: [[0.0; _]; _], length: 0 }
    }

    /// Without voices, the list stops short; the rest counts as zero.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        hearing: &Hearing,
        rhythm: &Rhythm,
        weapon: &Weapon,
        repeats: &Repeats,
    ) {
        self.length = 0;
        let attack = hearing.novelty.mean(simd, 0..2)[novelty::ENERGY];
        let body = hearing.novelty.mean(simd, 0..12)[novelty::ENERGY];
        let level = attack.max(body) + INAUDIBLE;

        self.put_spectra(simd, hearing, weapon, level);
        self.put_novelty(simd, hearing);
        self.put_levels(simd, hearing, weapon, level);
        self.put(&hearing.pitch.periodicity(simd));
        let (timers, timings) = rhythm.features();
        self.put(&timers);
        self.put(timings.as_flattened());
        for span in MATCH_SPANS {
            self.put(&(repeats.matches.peak(simd, span).sqrt() * 4.0).as_slice()[..matches::COUNT]);
        }
        self.put(&[
            repeats.last_fit * 3.0,
            repeats.usual_fit * 3.0,
            repeats.trust() * 2.0,
            repeats.last_rise / 2.0,
            f32::from(weapon.is_plain_in_voices()),
        ]);
        debug_assert_eq!(self.length, MIX_FEATURES);
        if hearing.has_voices {
            self.put_voices(simd, hearing, weapon, level);
            debug_assert_eq!(self.length, FEATURES);
        }
    }

    #[inline(always)]
    fn put(&mut self, values: &[f32]) {
        self.runs.as_flattened_mut()[self.length..][..values.len()].copy_from_slice(values);
        self.length += values.len();
    }

    #[inline(always)]
    fn put_ratios<S: Simd>(&mut self, ratios: f32x16<S>, count: usize) {
        self.put(&(doublings(ratios) * PER_DOUBLING).min(4.0).as_slice()[..count]);
    }

    #[inline(always)]
    fn put_spectra<S: Simd>(&mut self, simd: S, hearing: &Hearing, weapon: &Weapon, level: f32) {
        let floor = level * FLOOR_SHARE;
        let recent = hearing.mid.mean(simd, 4..28) + floor;
        let per_recent = f32x16::splat(simd, 1.0) / recent;
        for span in MID_SPANS {
            self.put_ratios((hearing.mid.mean(simd, span) + floor) * per_recent, LANES);
        }
        for span in SIDE_SPANS {
            let (side, mid) = (hearing.side.mean(simd, span.clone()), hearing.mid.mean(simd, span) + floor);
            self.put_ratios((side / mid).mul_add(8.0, 0.06), LANES);
        }
        self.put_ratios(recent * (100.0 / level), LANES);
        self.put_ratios((hearing.mid.peak(simd, 24..64) + floor) * per_recent, LANES);
        let outline = &hearing.band_outline;
        for slow in [&outline.means[0], &outline.peaks[1]] {
            self.put_ratios((slow.load(simd) + floor) * per_recent, LANES);
        }

        // The last shot as it would sound now, and how far that is from what does sound.
        let (attack, body) = (weapon.attack.load(simd) + recent, weapon.body.load(simd));
        self.put_ratios(attack * per_recent, LANES);
        self.put_ratios((body + recent) * per_recent, LANES);
        let before = hearing.mid.mean(simd, 14..28) + floor;
        self.put(&[
            mean_distance(hearing.mid.mean(simd, 0..2) + floor, attack),
            mean_distance(hearing.mid.mean(simd, 0..4) + floor, attack),
            mean_distance(hearing.mid.mean(simd, 0..8) + floor, body + before),
        ]);
    }

    #[inline(always)]
    fn put_novelty<S: Simd>(&mut self, simd: S, hearing: &Hearing) {
        for span in NOVELTY_SPANS {
            self.put(&hearing.novelty.peak(simd, span).sqrt().as_slice()[..novelty::ENERGY]);
        }
        let outline = &hearing.novelty_outline;
        for slow in [&outline.means[0], &outline.means[1], &outline.peaks[0], &outline.peaks[1]] {
            self.put(&slow.load(simd).sqrt().as_slice()[..novelty::SIDE]);
        }
    }

    #[inline(always)]
    fn put_levels<S: Simd>(&mut self, simd: S, hearing: &Hearing, weapon: &Weapon, level: f32) {
        let (bands, totals) = (&hearing.band_outline, &hearing.novelty_outline);
        let levels = Lanes([
            hearing.novelty.at(0).0[novelty::ENERGY],
            hearing.novelty.mean(simd, 1..4)[novelty::ENERGY],
            hearing.novelty.mean(simd, 4..12)[novelty::ENERGY],
            hearing.novelty.mean(simd, 12..26)[novelty::ENERGY],
            hearing.novelty.mean(simd, 26..64)[novelty::ENERGY],
            totals.means[0].0[novelty::ENERGY],
            totals.means[1].0[novelty::ENERGY],
            totals.means[2].0[novelty::ENERGY],
            totals.peaks[0].0[novelty::ENERGY],
            totals.peaks[1].0[novelty::ENERGY],
            totals.peaks[2].0[novelty::ENERGY],
            bands.peaks[2].0[..3].iter().sum(),
            bands.peaks[2].0[10..].iter().sum(),
            known_or(weapon.energy, level),
            known_or(weapon.usual_energy, level),
            known_or(weapon.usual_blast_energy, level),
        ]);
        self.put_ratios(levels.load(simd).mul_add(1.0 / level, 1e-4), LANES);
        self.put(&[
            f32::from(weapon.energy > 0.0),
            f32::from(weapon.usual_blast_energy > 0.0),
            doublings_of(hearing.heard_s.min(16.0) + 0.25) / 2.0,
            // The only absolute level. The first sounds have nothing else to be compared with.
            (1.0 - hearing.heard_s / COLD_S).max(0.0) * (doublings_of(level / COLD_LEVEL) * PER_DOUBLING),
        ]);
    }

    #[inline(always)]
    fn put_voices<S: Simd>(&mut self, simd: S, hearing: &Hearing, weapon: &Weapon, level: f32) {
        // An empty pool reads zero.
        let per_floor = 1.0 / (level * 3e-3);
        for span in POOL_SPANS {
            self.put_ratios(hearing.pools.mean(simd, span).mul_add(per_floor, 1.0), pool::COUNT);
        }
        let outline = &hearing.pool_outline;
        for slow in [&outline.means[1], &outline.peaks[1], &outline.peaks[2]] {
            self.put_ratios(slow.load(simd).mul_add(per_floor, 1.0), pool::COUNT);
        }
        let unfelt = hearing.pools.peak(simd, 0..3)[pool::UNFELT] + INAUDIBLE;
        let against = |energy: f32| (doublings_of(unfelt / known_or(energy, unfelt)) * 0.5).clamp(-4.0, 4.0);
        let usual = (doublings_of(weapon.usual_voice_energy * per_floor + 1.0) * PER_DOUBLING).min(4.0);
        self.put(&[1.0, against(weapon.voice_energy), against(weapon.usual_voice_energy), usual]);
    }
}

#[inline(always)]
fn known_or(energy: f32, otherwise: f32) -> f32 {
    if energy > 0.0 { energy } else { otherwise }
}

#[inline(always)]
fn mean_distance<S: Simd>(heard: f32x16<S>, expected: f32x16<S>) -> f32 {
    (doublings(heard / expected).abs().reduce_sum() / (2 * LANES) as f32).min(4.0)
}
