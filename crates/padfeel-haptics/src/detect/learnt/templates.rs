//! The waveforms of a few earlier shots, and how well the newest sound fits each.
//!
//! Every sample is tried as a shot's start. That is the detector's costliest work, so it is done in 16-bit fixed point.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use super::hop::HOP_SAMPLES;
use super::lanes::{FAINT, LANES, Lanes};

pub const TEMPLATES: usize = 4;

/// A template is compared in stages, of these hops: the first is quick, and the last is sure.
pub const STAGE_HOPS: [Range<usize>; STAGES] = [0..2, 2..6, 6..14];
pub const STAGES: usize = 3;
pub const TEMPLATE_HOPS: usize = STAGE_HOPS[STAGES - 1].end;
pub const TEMPLATE_SAMPLES: usize = TEMPLATE_HOPS * HOP_SAMPLES;

const LONGEST_STAGE_HOPS: usize = 8;
/// The sound that the longest stage spans, from each of a hop's starts.
const WINDOW_SAMPLES: usize = (LONGEST_STAGE_HOPS + 1) * HOP_SAMPLES;

/// Templates and windows are scaled to this length as vectors, so that no sample and no product of two overflows.
const FIXED_NORM: f32 = 32_000.0;

/// A number for each template, at each of a hop's starts.
type AtEachStart<T> = [[T; HOP_SAMPLES]; TEMPLATES];

#[repr(align(64))]
pub struct Templates {
    /// The products up to the end of each stage but the last, for the last few hops.
    partial: [[AtEachStart<f32>; LONGEST_STAGE_HOPS]; STAGES - 1],
    /// Two samples to a word, the templates side by side, and what one step of each is worth.
    pairs: [[i32; TEMPLATES]; TEMPLATE_SAMPLES / 2],
    steps: [f32; TEMPLATES],
    hop: usize,
}

impl Templates {
    pub fn new() -> Self {
        Self { partial: [[[[0.0; _]; _]; _]; _], pairs: [[0; _]; _], steps: [0.0; _], hop: 0 }
    }

    /// Takes the start of `sound` as a template.
    pub fn set(&mut self, index: usize, sound: &[f32]) {
        let sound = &sound[..TEMPLATE_SAMPLES];
        let step = (sound.iter().map(|sample| sample * sample).sum::<f32>() + FAINT).sqrt() / FIXED_NORM;
        for (pairs, [first, second]) in self.pairs.iter_mut().zip(sound.as_chunks().0) {
            pairs[index] = (first / step) as i32 & 0xffff | ((second / step) as i32) << 16;
        }
        self.steps[index] = step;
    }

    /// Drops the comparisons under way, because the sound to come does not follow on.
    pub fn interrupt(&mut self) {
        self.partial = [[[[0.0; _]; _]; _]; _];
    }

    /// Takes the sound so far, a hop longer than last time. Returns each template's best product with a sound whose
    /// stage ended in that hop: the templates side by side, one stage after another.
    #[inline(always)]
    pub fn compare<S: Simd>(&mut self, simd: S, sound: &[f32]) -> Lanes {
        self.hop = (self.hop + 1) % LONGEST_STAGE_HOPS;
        let (window, window_step) = fixed_pairs(simd, &sound[sound.len() - WINDOW_SAMPLES - 1..]);
        let mut best = Lanes::default();
        // Last stage first, so that each reads the earlier stage's products before they are overwritten.
        for (stage, hops) in STAGE_HOPS.into_iter().enumerate().rev() {
            let pairs = &self.pairs[hops.start * HOP_SAMPLES / 2..hops.end * HOP_SAMPLES / 2];
            let began = (self.hop + LONGEST_STAGE_HOPS - hops.len()) % LONGEST_STAGE_HOPS;
            for (index, added) in correlate(simd, pairs, &window).iter().enumerate() {
                let mut most = f32x16::splat(simd, 0.0);
                for starts in [0..LANES, LANES..2 * LANES, 2 * LANES..HOP_SAMPLES] {
                    let added: f32x16<S> = i32x16::from_slice(simd, &added[starts.clone()]).to_float();
                    let mut products = added * (window_step * self.steps[index]);
                    if let Some(earlier) = stage.checked_sub(1) {
                        products +=
                            f32x16::from_slice(simd, &self.partial[earlier][began][index][starts.clone()]);
                    }
                    if let Some(partial) = self.partial.get_mut(stage) {
                        products.store_slice(&mut partial[self.hop][index][starts]);
                    }
                    most = most.max(products);
                }
                best.0[stage * TEMPLATES + index] = most.reduce_max();
            }
        }
        best
    }
}

/// Each sample of `sound` but the first, in one word with the sample before it, and what one step is worth.
#[inline(always)]
fn fixed_pairs<S: Simd>(simd: S, sound: &[f32]) -> ([i32; WINDOW_SAMPLES], f32) {
    let mut energy = f32x16::splat(simd, 0.0);
    for samples in sound[1..].as_chunks::<LANES>().0 {
        let samples = f32x16::load_array_ref(simd, samples);
        energy = samples.mul_add(samples, energy);
    }
    let step = (energy.reduce_sum() + FAINT).sqrt() / FIXED_NORM;
    let mut pairs = [0; WINDOW_SAMPLES];
    for (start, pairs) in (0..).step_by(LANES).zip(pairs.as_chunks_mut::<LANES>().0) {
        let before: i32x16<S> = (f32x16::from_slice(simd, &sound[start..][..LANES]) * step.recip()).to_int();
        let now: i32x16<S> = (f32x16::from_slice(simd, &sound[start + 1..][..LANES]) * step.recip()).to_int();
        (before & 0xffff | now << 16).store_array(pairs);
    }
    (pairs, step)
}

/// The products of each template with the stretches of `window` that end in its last hop.
#[inline(always)]
fn correlate<S: Simd>(
    simd: S,
    templates: &[[i32; TEMPLATES]],
    window: &[i32; WINDOW_SAMPLES],
) -> AtEachStart<i32> {
    // The sums have to stay in registers, of which only the widest instruction set has more than sixteen.
    let lanes = S::i32s::LEN;
    let span = if lanes == LANES { HOP_SAMPLES } else { 2 * lanes };
    let window = &window[WINDOW_SAMPLES - HOP_SAMPLES - 2 * (templates.len() - 1)..];
    let mut products = [[0; HOP_SAMPLES]; TEMPLATES];
    for start in (0..HOP_SAMPLES).step_by(span) {
        let mut sums = [[S::i32s::splat(simd, 0); HOP_SAMPLES / LANES]; TEMPLATES];
        for (pair, words) in templates.iter().enumerate() {
            let heard = &window[start + 2 * pair..][..span];
            for (sums, &word) in sums.iter_mut().zip(words) {
                let samples: S::i16s = S::i32s::splat(simd, word).bitcast();
                for (sum, heard) in sums.iter_mut().zip(heard.chunks_exact(lanes)) {
                    *sum +=
                        S::i32s::from_slice(simd, heard).bitcast::<S::i16s>().pairwise_dot_product(samples);
                }
            }
        }
        for (products, sums) in products.iter_mut().zip(sums) {
            for (products, sum) in products[start..][..span].chunks_exact_mut(lanes).zip(sums) {
                sum.store_slice(products);
            }
        }
    }
    products
}
