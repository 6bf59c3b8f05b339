//! How periodic the sound is. A voice or a note has a pitch; a shot or a blast has none.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hop::{HOP_SAMPLES, Hop};
use super::lanes::{FAINT, LANES, Lanes};

/// Pitch is judged at 6 kHz.
const DECIMATION: usize = 4;
const NEW_SAMPLES: usize = HOP_SAMPLES / DECIMATION;

/// Periods run from 96 samples (62 Hz) down to 17; a higher pitch shows at a multiple of its period.
const LONGEST_PERIOD: usize = 96;
const PERIOD_VECTORS: usize = 5;

/// What each hop keeps of the correlations, for memories of 6 and 20 ms.
const KEPT: [f32; 2] = [0.72, 0.9];

pub struct Pitch {
    samples: [f32; LONGEST_PERIOD + NEW_SAMPLES],
    previous: f32,
    correlations: [[Lanes; PERIOD_VECTORS]; 2],
    energies: [f32; 2],
}

impl Pitch {
    pub fn new() -> Self {
        let samples = [0.0; LONGEST_PERIOD + NEW_SAMPLES];
        Self { samples, previous: 0.0, correlations: Default::default(), energies: [FAINT; 2] }
    }

    #[inline(always)]
    pub fn hear<S: Simd>(&mut self, simd: S, hop: &Hop) {
        self.samples.copy_within(NEW_SAMPLES.., 0);
        for (out, [a, b, c, d]) in self.samples[LONGEST_PERIOD..].iter_mut().zip(hop.mid.as_chunks().0) {
            // The difference keeps a bass line from drowning the voice.
            let sum = (a + b) + (c + d);
            *out = sum - std::mem::replace(&mut self.previous, sum);
        }
        let mut products = [f32x16::splat(simd, FAINT * FAINT); PERIOD_VECTORS];
        let mut energy = FAINT;
        for index in 0..NEW_SAMPLES {
            let sample = self.samples[LONGEST_PERIOD + index];
            energy += sample * sample;
            for (vector, product) in products.iter_mut().enumerate() {
                let earlier = f32x16::from_slice(simd, &self.samples[index + vector * LANES..][..LANES]);
                *product = earlier.mul_add(sample, *product);
            }
        }
        for (memory, kept) in KEPT.into_iter().enumerate() {
            self.energies[memory] = self.energies[memory] * kept + energy;
            for (correlation, product) in self.correlations[memory].iter_mut().zip(products) {
                *correlation = Lanes::of(correlation.load(simd).mul_add(kept, product));
            }
        }
    }

    /// For each memory, the best correlation among long periods and among short ones, and the worst of all.
    #[inline(always)]
    pub fn periodicity<S: Simd>(&self, simd: S) -> [f32; 6] {
        let mut found = [0.0; 6];
        for (memory, [a, b, c, d, e]) in self.correlations.iter().enumerate() {
            let (a, b, c, d, e) = (a.load(simd), b.load(simd), c.load(simd), d.load(simd), e.load(simd));
            let worst = a.min(b).min(c).min(d).min(e).reduce_min();
            for (index, value) in
                [a.max(b).max(c).reduce_max(), d.max(e).reduce_max(), -worst].into_iter().enumerate()
            {
                found[3 * memory + index] = (value / self.energies[memory]).clamp(0.0, 1.2);
            }
        }
        found
    }
}
