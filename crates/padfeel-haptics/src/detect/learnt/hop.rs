//! Cuts sound at any rate into hops of 2 ms, and brings each to 24 kHz mid and side.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::LANES;
use crate::Frame;

pub const HOP_S: f32 = 0.002;
pub const HOP_SAMPLES: usize = 48;
pub const RATE_HZ: f32 = HOP_SAMPLES as f32 / HOP_S;

/// Samples outside these sizes are not sound, and count as zero.
const QUIETEST: f32 = 1e-7;
pub const LOUDEST: f32 = 8.0;

/// Rates are halved until they are at most this.
const HIGHEST_UNHALVED_HZ: u32 = 36_000;

/// Two milliseconds of sound.
pub struct Hop {
    pub mid: [f32; HOP_SAMPLES],
    /// Positive towards the right.
    pub side: [f32; HOP_SAMPLES],
    pub silent: bool,
}

/// Gathers frames until they make a [`Hop`].
pub struct Hopper {
    frames: Box<[Frame]>,
    filled: usize,
    halvings: u32,
    /// The last frame of the previous hop, after halving.
    previous: Frame,
    /// For each sample of a hop: the frame just after it, and the share of the frame before.
    taps: [(usize, f32); HOP_SAMPLES],
}

impl Hopper {
    pub fn new(sample_rate_hz: u32) -> Self {
        let halvings = sample_rate_hz.div_ceil(HIGHEST_UNHALVED_HZ).next_power_of_two().ilog2();
        let halved = (((sample_rate_hz >> halvings) as f32 * HOP_S).round() as usize).max(1);
        let taps = std::array::from_fn(|sample| {
            let end = (sample + 1) * halved;
            let frame = end.div_ceil(HOP_SAMPLES);
            (frame - 1, (frame * HOP_SAMPLES - end) as f32 / HOP_SAMPLES as f32)
        });
        Self {
            frames: vec![[0.0; 2]; halved << halvings].into(),
            filled: 0,
            halvings,
            previous: [0.0; 2],
            taps,
        }
    }

    /// How many frames of input make a hop.
    pub fn hop_frames(&self) -> usize {
        self.frames.len()
    }

    /// How many frames the present hop still lacks.
    pub fn missing_frames(&self) -> usize {
        self.frames.len() - self.filled
    }

    /// Takes at most [`Self::missing_frames`], and returns the hop if they complete it.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, frames: &[Frame]) -> Option<Hop> {
        self.frames[self.filled..][..frames.len()].copy_from_slice(frames);
        self.filled += frames.len();
        if self.filled < self.frames.len() {
            return None;
        }
        self.filled = 0;
        let frames = self.resample();

        let mut hop = Hop { mid: [0.0; HOP_SAMPLES], side: [0.0; HOP_SAMPLES], silent: true };
        let mut peak = f32x16::splat(simd, 0.0);
        for (index, pairs) in frames.as_flattened().as_chunks::<{ 2 * LANES }>().0.iter().enumerate() {
            let (first, second) = pairs.split_at(LANES);
            let (left, right) =
                f32x16::from_slice(simd, first).deinterleave(f32x16::from_slice(simd, second));
            let (left, right) = (sound_only(simd, left), sound_only(simd, right));
            peak = peak.max(left.abs().max(right.abs()));
            ((right + left) * 0.5).store_slice(&mut hop.mid[index * LANES..][..LANES]);
            ((right - left) * 0.5).store_slice(&mut hop.side[index * LANES..][..LANES]);
        }
        hop.silent = peak.reduce_max() == 0.0;
        Some(hop)
    }

    #[inline(always)]
    fn resample(&mut self) -> [Frame; HOP_SAMPLES] {
        let mut resampled = [[0.0; 2]; HOP_SAMPLES];
        // 48 kHz, by far the commonest rate, needs one halving and nothing else.
        if let Ok(frames) = <&[Frame; 2 * HOP_SAMPLES]>::try_from(&*self.frames) {
            for (out, pair) in resampled.iter_mut().zip(frames.as_chunks::<2>().0) {
                *out = blend(pair[0], pair[1], 0.5);
            }
            return resampled;
        }
        let mut length = self.frames.len();
        for _ in 0..self.halvings {
            length /= 2;
            for index in 0..length {
                self.frames[index] = blend(self.frames[2 * index], self.frames[2 * index + 1], 0.5);
            }
        }
        for (out, &(frame, share)) in resampled.iter_mut().zip(&self.taps) {
            let before = if frame == 0 { self.previous } else { self.frames[frame - 1] };
            *out = blend(self.frames[frame], before, share);
        }
        self.previous = self.frames[length - 1];
        resampled
    }
}

#[inline(always)]
fn blend(from: Frame, to: Frame, share: f32) -> Frame {
    [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share]
}

#[inline(always)]
fn sound_only<S: Simd>(simd: S, samples: f32x16<S>) -> f32x16<S> {
    let size = samples.abs();
    (size.simd_gt(QUIETEST) & size.simd_lt(LOUDEST)).select(samples, f32x16::splat(simd, 0.0))
}
