//! The vector loops, written once for every instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};

use crate::Frame;

/// The widest vector. The loops work on whole vectors, so every buffer has this much room to spare.
pub(super) const LANES: usize = 16;

/// One source frame, in the 32.32 fixed point of positions and steps.
pub(super) const ONE: u64 = 1 << 32;
/// Within one vector, positions are 8.24 fixed point.
const LANE_ONE: u32 = 1 << 24;

/// Catmull-Rom resampling: `out[i]` is `source` at `1 + fraction + i * step`.
///
/// `out` is a whole number of [`LANES`], and `source` goes on for `LANES + 4` frames after the last position.
#[inline(always)]
pub(super) fn resample<S: Simd>(simd: S, source: &[f32], fraction: u32, step: u64, out: &mut [f32]) {
    // For four lanes, shuffles save nothing.
    if step <= ONE && S::f32s::LEN > 4 {
        resample_by_shuffle(simd, source, fraction, step, out);
    } else {
        resample_by_transpose(simd, source, fraction, step, out);
    }
}

/// When upsampling, each tap of a group of outputs lies within as many frames of the source, and a shuffle picks it.
#[inline(always)]
fn resample_by_shuffle<S: Simd>(simd: S, source: &[f32], fraction: u32, step: u64, out: &mut [f32]) {
    let lanes = S::f32s::LEN;
    // Only the widest vectors have an instruction that shuffles across all of their lanes.
    let reach = if lanes == LANES { lanes } else { 4 };
    let to_group = |lane: usize| (lane - lane % reach) as u64 * step;
    let offsets = S::u32s::from_fn(simd, |lane| (((lane % reach) as u64 * step) >> 8) as u32);
    let mut fractions = S::u32s::from_fn(simd, |lane| to_group(lane) as u32) + fraction;
    let mut position = u64::from(fraction);
    for out in out.chunks_exact_mut(lanes) {
        let within = offsets + (fractions >> 8);
        let bytes = ((within >> 24) * 0x0404_0404 + 0x0302_0100).to_bytes();
        let mut windows = [[0.0; LANES]; 4];
        for lane in (0..lanes).step_by(reach) {
            let frames = window(source, position + to_group(lane), reach + 3);
            for (tap, window) in windows.iter_mut().enumerate() {
                window[lane..][..reach].copy_from_slice(&frames[tap..][..reach]);
            }
        }
        let mut taps = [S::f32s::splat(simd, 0.0); 4];
        for (tap, window) in taps.iter_mut().zip(&windows) {
            let window = S::f32s::from_slice(simd, &window[..lanes]);
            *tap = if reach == lanes {
                window.swizzle_dyn(bytes)
            } else {
                window.swizzle_dyn_within_blocks(bytes)
            };
        }
        let between = (within & (LANE_ONE - 1)).bitcast::<S::i32s>().to_float::<S::f32s>();
        catmull_rom(taps, between * (1.0 / LANE_ONE as f32)).store_slice(out);
        position += lanes as u64 * step;
        fractions += (lanes as u64 * step) as u32;
    }
}

/// `length` frames from `position` on. The limit is never reached, but is cheaper than the bounds checks that it spares.
#[inline(always)]
fn window(source: &[f32], position: u64, length: usize) -> &[f32] {
    assert!(source.len() >= length);
    let start = ((position >> 32) as usize).min(source.len() - length);
    &source[start..start + length]
}

/// At any step, each output's four taps are one load, and four such rows transpose into a vector for each tap.
#[inline(always)]
fn resample_by_transpose<S: Simd>(simd: S, source: &[f32], fraction: u32, step: u64, out: &mut [f32]) {
    let mut fractions = u32x4::from_fn(simd, |lane| (lane as u64 * step) as u32) + fraction;
    let mut position = u64::from(fraction);
    for out in out.as_chunks_mut::<4>().0 {
        let row = |lane: u64| window(source, position + lane * step, 4);
        let (low, high) = f32x4::from_slice(simd, row(0)).interleave(f32x4::from_slice(simd, row(2)));
        let (odd_low, odd_high) = f32x4::from_slice(simd, row(1)).interleave(f32x4::from_slice(simd, row(3)));
        let ((before, from), (to, after)) = (low.interleave(odd_low), high.interleave(odd_high));
        let between = (fractions >> 8).cast_signed().to_float::<f32x4<S>>();
        catmull_rom([before, from, to, after], between * (1.0 / LANE_ONE as f32)).store_array(out);
        position += 4 * step;
        fractions += (4 * step) as u32;
    }
}

#[inline(always)]
fn catmull_rom<S: Simd, V: SimdFloat<S, Element = f32>>([before, from, to, after]: [V; 4], t: V) -> V {
    let slope = to - before;
    let rise = to - from;
    let cubic = rise.mul_add(-3.0, after - before);
    let square = rise.mul_sub(2.0, slope + cubic);
    cubic.mul_add(t, square).mul_add(t, slope).mul_add(t * 0.5, from)
}

/// Adds `samples` times `gain` to `mix`, in whole vectors.
#[inline(always)]
pub(super) fn accumulate<S: Simd>(simd: S, samples: &[f32], gain: f32, mix: &mut [f32]) {
    for (mix, samples) in mix.chunks_exact_mut(S::f32s::LEN).zip(samples.chunks_exact(S::f32s::LEN)) {
        S::f32s::from_slice(simd, samples).mul_add(gain, S::f32s::from_slice(simd, mix)).store_slice(mix);
    }
}

/// Interleaves two planes through a limiter that is linear up to 0.9 and never passes 1.
#[inline(always)]
pub(super) fn limit(left: &[f32], right: &[f32], out: &mut [Frame]) {
    const KNEE: f32 = 0.9;
    const ROOM: f32 = 1.0 - KNEE;
    let limit = |sample: f32| {
        let over = (sample.abs() - KNEE).max(0.0);
        (sample.abs().min(KNEE) + ROOM * over / (ROOM + over)).copysign(sample)
    };
    for ((frame, &left), &right) in out.iter_mut().zip(left).zip(right) {
        *frame = [limit(left), limit(right)];
    }
}
