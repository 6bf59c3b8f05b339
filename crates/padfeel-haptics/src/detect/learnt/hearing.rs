//! What has been heard: the last 128 ms in detail, and the last minute in outline.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::bands::{Bands, Energies};
use super::history::{HISTORY_HOPS, History};
use super::hop::{HOP_S, Hop};
use super::lanes::{FAINT, LANES, Lanes, doublings};
use super::pitch::Pitch;
use super::voices::pool;

/// Sound enters the outline this late, so that an event is never compared with itself.
const OUTLINE_AGE: usize = 28;
/// The outline moves once in this many hops.
const OUTLINE_HOPS: usize = 8;
const OUTLINE_S: f32 = OUTLINE_HOPS as f32 * HOP_S;

/// After this much silence the filters have rung down, and are left alone.
const RUNG_DOWN_HOPS: u32 = 128;

/// Energy below this, about 90 dB under full scale, is never a sound's onset.
pub const INAUDIBLE: f32 = 1e-9;

/// Lanes of [`Hearing::novelty`].
pub mod novelty {
    /// By how many doublings the bands stand, on average, above their recent peaks.
    pub const OVER_PEAK: usize = 0;
    /// The same, over their recent means.
    pub const OVER_MEAN: usize = 1;
    /// [`OVER_PEAK`] of the side channel.
    pub const SIDE: usize = 2;
    /// The energy of all bands together.
    pub const ENERGY: usize = 3;
}

/// Means and slowly falling peaks of sixteen energies, over several spans of time.
#[derive(Default)]
pub struct Outline {
    /// Over 0.4, 3 and 20 s, or since sound began if that is shorter.
    pub means: [Lanes; 3],
    /// Falling 12, 2 and 0.25 dB a second.
    pub peaks: [Lanes; 3],
}

impl Outline {
    const MEAN_S: [f32; 3] = [0.4, 3.0, 20.0];
    const PEAK_KEPT: [f32; 3] = [0.9568, 0.99266, 0.99908];

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, mean: f32x16<S>, peak: f32x16<S>, heard_s: f32) {
        for (slow, span_s) in self.means.iter_mut().zip(Self::MEAN_S) {
            let before = slow.load(simd);
            *slow = Lanes::of((mean + FAINT - before).mul_add(OUTLINE_S / span_s.min(heard_s), before));
        }
        for (slow, kept) in self.peaks.iter_mut().zip(Self::PEAK_KEPT) {
            *slow = Lanes::of((slow.load(simd) * kept).max(peak + FAINT));
        }
    }
}

pub struct Hearing {
    bands: Bands,
    pub pitch: Pitch,
    pub mid: History,
    pub side: History,
    pub lean: History,
    pub pools: History,
    pub novelty: History,
    pub band_outline: Outline,
    pub pool_outline: Outline,
    pub novelty_outline: Outline,
    /// How long it is since the first sound, up to a minute.
    pub heard_s: f32,
    /// Whether any positional voice has sounded.
    pub has_voices: bool,
    mid_peak: Lanes,
    mid_mean: Lanes,
    side_peak: Lanes,
    silent_hops: u32,
    hops_until_background: usize,
    outline_phase: usize,
}

impl Hearing {
    pub fn new() -> Self {
        Self {
            bands: Bands::new(),
            pitch: Pitch::new(),
            mid: History::new(),
            side: History::new(),
            lean: History::new(),
            pools: History::new(),
            novelty: History::new(),
            band_outline: Outline::default(),
            pool_outline: Outline::default(),
            novelty_outline: Outline::default(),
            heard_s: 0.0,
            has_voices: false,
            mid_peak: Lanes::default(),
            mid_mean: Lanes::default(),
            side_peak: Lanes::default(),
            silent_hops: 0,
            hops_until_background: HISTORY_HOPS,
            outline_phase: 0,
        }
    }

    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, hop: &Hop, pools: Lanes) {
        self.silent_hops = if hop.silent { self.silent_hops.saturating_add(1) } else { 0 };
        self.hops_until_background =
            if hop.silent { 0 } else { self.hops_until_background.saturating_sub(1) };
        let mut energies = Energies::default();
        if self.silent_hops < RUNG_DOWN_HOPS {
            energies = self.bands.measure(simd, hop);
            self.pitch.hear(simd, hop);
        }
        self.mid.push(energies.mid);
        self.side.push(energies.side);
        self.lean.push(energies.lean);
        self.pools.push(pools);
        self.has_voices |= pools.0[pool::ALL] > INAUDIBLE;
        let novelty = self.measure_novelty(simd);
        self.novelty.push(novelty);

        self.outline_phase = (self.outline_phase + 1) % OUTLINE_HOPS;
        if self.outline_phase == 0 {
            self.follow_outlines(simd);
        }
    }

    /// Whether there is anything to compare with. Sound that was under way when listening began did not begin then.
    pub fn has_background(&self) -> bool {
        self.hops_until_background == 0
    }

    /// Whether the last 128 ms hold nothing at all.
    pub fn is_silent(&self) -> bool {
        self.silent_hops >= HISTORY_HOPS as u32
    }

    #[inline(always)]
    fn measure_novelty<S: Simd>(&mut self, simd: S) -> Lanes {
        // An attack takes a hop or two, so each hop is compared with what came before those.
        let (old_mid, old_side) = (self.mid.at(3).load(simd) + FAINT, self.side.at(3).load(simd) + FAINT);
        let mid_peak = old_mid.max(self.mid_peak.load(simd) * 0.94);
        let side_peak = old_side.max(self.side_peak.load(simd) * 0.94);
        let mid_mean = self.mid_mean.load(simd).mul_add(0.88, old_mid * 0.12);
        (self.mid_peak, self.side_peak) = (Lanes::of(mid_peak), Lanes::of(side_peak));
        self.mid_mean = Lanes::of(mid_mean);

        let (mid, side) = (self.mid.at(0).load(simd), self.side.at(0).load(simd));
        let energy = (mid + side).reduce_sum();
        let floor = energy * 1e-4 + INAUDIBLE;
        let mut measured = Lanes::default();
        measured.0[novelty::OVER_PEAK] = mean_rise(mid, mid_peak + floor);
        measured.0[novelty::OVER_MEAN] = mean_rise(mid, mid_mean + floor);
        measured.0[novelty::SIDE] = mean_rise(side, side_peak + floor);
        measured.0[novelty::ENERGY] = energy;
        measured
    }

    #[inline(always)]
    fn follow_outlines<S: Simd>(&mut self, simd: S) {
        let ages = OUTLINE_AGE..OUTLINE_AGE + OUTLINE_HOPS;
        let bands = self.mid.mean(simd, ages.clone()) + self.side.mean(simd, ages.clone());
        if self.heard_s == 0.0 && bands.reduce_sum() < INAUDIBLE {
            return;
        }
        self.heard_s = (self.heard_s + OUTLINE_S).min(60.0);
        self.band_outline.follow(simd, bands, bands, self.heard_s);
        let pools = self.pools.mean(simd, ages.clone());
        self.pool_outline.follow(simd, pools, pools, self.heard_s);
        let (mean, peak) = (self.novelty.mean(simd, ages.clone()), self.novelty.peak(simd, ages));
        self.novelty_outline.follow(simd, mean, peak, self.heard_s);
    }
}

#[inline(always)]
fn mean_rise<S: Simd>(now: f32x16<S>, before: f32x16<S>) -> f32 {
    doublings((now / before).max(1.0)).reduce_sum() / LANES as f32
}
