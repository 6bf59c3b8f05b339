//! Flattens the spectrum of whatever is playing, so that no loud note outweighs the rest when waveforms are compared.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hop::HOP_SAMPLES;
use super::lanes::{FAINT, LANES, Lanes};

/// Each sample is predicted from this many before it, and only the error is kept.
const ORDER: usize = 8;
/// What each hop keeps of the spectrum so far: a memory of 30 ms.
const KEPT: f32 = 0.935;
const HOPS_BETWEEN_FITS: u32 = 4;
/// Nothing is lifted by more than about 25 dB.
const NOISE_SHARE: f32 = 0.003;

pub struct Whitener {
    /// Differences between samples: the end of the last hop, then this hop.
    changes: [f32; ORDER + HOP_SAMPLES],
    previous: f32,
    /// At each lag, in lanes that are yet to be summed.
    correlations: [Lanes; ORDER + 1],
    filter: [f32; ORDER + 1],
    hops_until_fit: u32,
}

impl Whitener {
    pub fn new() -> Self {
        Self {
            changes: [0.0; ORDER + HOP_SAMPLES],
            previous: 0.0,
            correlations: Default::default(),
            filter: [0.0; ORDER + 1],
            hops_until_fit: 0,
        }
    }

    /// Writes the whitened hop to `out`, and returns its energy.
    #[inline(always)]
    pub fn whiten<S: Simd>(&mut self, simd: S, samples: &[f32; HOP_SAMPLES], out: &mut [f32]) -> f32 {
        self.changes.copy_within(HOP_SAMPLES.., 0);
        for (change, &sample) in self.changes[ORDER..].iter_mut().zip(samples) {
            *change = sample - std::mem::replace(&mut self.previous, sample);
        }
        for lag in 0..=ORDER {
            let mut sum = self.correlations[lag].load(simd).mul_add(KEPT, FAINT * FAINT);
            for start in (0..HOP_SAMPLES).step_by(LANES) {
                sum = self.delayed(simd, start, 0).mul_add(self.delayed(simd, start, lag), sum);
            }
            self.correlations[lag] = Lanes::of(sum);
        }
        if self.hops_until_fit == 0 {
            let mut correlations = [0.0; ORDER + 1];
            for (sum, lanes) in correlations.iter_mut().zip(&self.correlations) {
                *sum = lanes.load(simd).reduce_sum();
            }
            (self.filter, self.hops_until_fit) = (prediction_error_filter(&correlations), HOPS_BETWEEN_FITS);
        }
        self.hops_until_fit -= 1;

        let mut energy = f32x16::splat(simd, 0.0);
        for start in (0..HOP_SAMPLES).step_by(LANES) {
            let mut error = f32x16::splat(simd, 0.0);
            for (lag, &weight) in self.filter.iter().enumerate() {
                error = self.delayed(simd, start, lag).mul_add(weight, error);
            }
            error.store_slice(&mut out[start..][..LANES]);
            energy = error.mul_add(error, energy);
        }
        energy.reduce_sum()
    }

    #[inline(always)]
    fn delayed<S: Simd>(&self, simd: S, start: usize, lag: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.changes[ORDER + start - lag..][..LANES])
    }
}

/// The Levinson-Durbin recursion.
fn prediction_error_filter(correlations: &[f32; ORDER + 1]) -> [f32; ORDER + 1] {
    let mut filter = [0.0; ORDER + 1];
    filter[0] = 1.0;
    let mut error = correlations[0] * (1.0 + NOISE_SHARE) + FAINT;
    for order in 1..=ORDER {
        let unexplained: f32 = (0..order).map(|lag| filter[lag] * correlations[order - lag]).sum();
        // A sudden sound can make the running correlations inconsistent.
        let reflection = (-unexplained / error).clamp(-0.95, 0.95);
        let before = filter;
        for lag in 1..=order {
            filter[lag] += reflection * before[order - lag];
        }
        error *= 1.0 - reflection * reflection;
    }
    filter
}
