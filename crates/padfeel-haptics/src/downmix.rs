//! The surround-to-stereo downmix that every audio source passes through before detection.

use std::f32::consts::FRAC_1_SQRT_2;

use crate::Frame;

/// The speakers on each side, as bits of a WAV channel mask. The rest are centred.
const LEFT_SPEAKERS: u32 = 0x1 | 0x10 | 0x40 | 0x200 | 0x1000 | 0x8000;
const RIGHT_SPEAKERS: u32 = 0x2 | 0x20 | 0x80 | 0x400 | 0x4000 | 0x2_0000;

/// Yields the left and right gain of each of `channel_count` channels.
///
/// `channel_mask` is a `WAVEFORMATEXTENSIBLE` speaker mask; 0 selects the usual layout for `channel_count`. Unlike
/// a downmix for listening, this keeps the LFE channel and does not attenuate the surround channels, so a sound's
/// direction does not change its level. A channel that the mask does not name is centred.
pub fn compute_channel_gains(channel_count: usize, channel_mask: u32) -> impl Iterator<Item = Frame> {
    let channel_mask = match (channel_mask, channel_count) {
        (0, 4) => 0x33,
        (0, 5) => 0x37,
        (0, 7) => 0x70F,
        (0, 8) => 0x63F,
        (0, _) => u32::MAX,
        _ => channel_mask,
    };
    let speakers = (0..u32::BITS).map(|bit| 1 << bit).filter(move |speaker| channel_mask & speaker != 0);
    speakers.chain(std::iter::repeat(0)).take(channel_count).map(move |speaker| match speaker {
        _ if channel_count == 1 => [1.0; 2],
        _ if speaker & LEFT_SPEAKERS != 0 => [1.0, 0.0],
        _ if speaker & RIGHT_SPEAKERS != 0 => [0.0, 1.0],
        _ => [FRAC_1_SQRT_2; 2],
    })
}

/// Converts interleaved samples to stereo frames, with the gains of [`compute_channel_gains`].
#[derive(Debug)]
pub struct Downmix {
    gains: Vec<Frame>,
    frames: Vec<Frame>,
}

impl Downmix {
    /// A downmix of `channel_count` channels, which must not be 0, laid out as `channel_mask` says.
    pub fn new(channel_count: usize, channel_mask: u32) -> Self {
        Self { gains: compute_channel_gains(channel_count, channel_mask).collect(), frames: Vec::new() }
    }

    /// Returns the whole frames of `interleaved` as stereo. Allocates for a block longer than any before it.
    pub fn apply<'a>(&'a mut self, interleaved: &'a [f32]) -> &'a [Frame] {
        let (gains, frames) = (&self.gains[..], &mut self.frames);
        // With a constant channel count, the compiler unrolls and vectorises the common layouts.
        match gains.len() {
            2 if gains == STEREO_GAINS => return interleaved.as_chunks().0,
            1 => mix_channels(&gains[..1], interleaved, frames),
            4 => mix_channels(&gains[..4], interleaved, frames),
            6 => mix_channels(&gains[..6], interleaved, frames),
            8 => mix_channels(&gains[..8], interleaved, frames),
            _ => mix_channels(gains, interleaved, frames),
        }
        frames
    }
}

/// The gains of a left and a right channel, which need no arithmetic.
pub(crate) const STEREO_GAINS: [Frame; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[inline(always)]
fn mix_channels(gains: &[Frame], interleaved: &[f32], frames: &mut Vec<Frame>) {
    frames.resize(interleaved.len() / gains.len(), [0.0; 2]);
    for (output, input) in frames.iter_mut().zip(interleaved.chunks_exact(gains.len())) {
        *output = (input.iter().zip(gains))
            .fold([0.0; 2], |sum, (sample, gain)| [sum[0] + sample * gain[0], sum[1] + sample * gain[1]]);
    }
}
