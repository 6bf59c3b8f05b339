//! From stored samples to one or two planes of floats.

use super::{Encoding, Samples};
use crate::Frame;
use crate::downmix::STEREO_GAINS;

/// Float samples above this are garbage, and are left out.
const LOUDEST: f32 = 16.0;
/// Float samples below this would turn into slow denormal numbers.
const QUIETEST: f32 = 1e-12;

/// Decodes `bytes` of `source` times `gain` into the start of `left`, and of `right` unless the format is mono.
#[inline(always)]
pub(super) fn decode(source: &Samples, bytes: &[u8], gain: f32, left: &mut [f32], right: &mut [f32]) {
    let planes = (source.get_channel_gains(), left, right);
    let per_step = |bits: u32| gain / (1u32 << (bits - 1)) as f32;
    match source.format().encoding {
        Encoding::U8 => spread(bytes, planes, per_step(8), |[byte]| f32::from(byte) - 128.0),
        Encoding::I16 => spread(bytes, planes, per_step(16), |bytes| f32::from(i16::from_le_bytes(bytes))),
        Encoding::I24 => {
            spread(bytes, planes, per_step(32), |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32)
        }
        Encoding::I32 => spread(bytes, planes, per_step(32), |bytes| i32::from_le_bytes(bytes) as f32),
        Encoding::F32 => spread(bytes, planes, gain, |bytes| {
            let sample = f32::from_le_bytes(bytes);
            if (QUIETEST..LOUDEST).contains(&sample.abs()) { sample } else { 0.0 }
        }),
    }
}

#[inline(always)]
fn spread<const BYTES: usize>(
    bytes: &[u8],
    (channel_gains, left, right): (&[Frame], &mut [f32], &mut [f32]),
    scale: f32,
    read: impl Fn([u8; BYTES]) -> f32,
) {
    let samples = bytes.as_chunks::<BYTES>().0;
    let channels = channel_gains.len();
    if channels == 1 {
        for (out, &sample) in left.iter_mut().zip(samples) {
            *out = read(sample) * scale;
        }
    } else if channel_gains == STEREO_GAINS {
        for ((left, right), frame) in left.iter_mut().zip(right).zip(samples.as_chunks::<2>().0) {
            (*left, *right) = (read(frame[0]) * scale, read(frame[1]) * scale);
        }
    } else {
        for ((left, right), frame) in left.iter_mut().zip(right).zip(samples.chunks_exact(channels)) {
            (*left, *right) = (0.0, 0.0);
            for (&sample, [to_left, to_right]) in frame.iter().zip(channel_gains) {
                *left += read(sample) * scale * to_left;
                *right += read(sample) * scale * to_right;
            }
        }
    }
}
