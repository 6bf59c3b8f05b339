//! Follows every positional voice through the coming block, ahead of its mix.

use super::hop::{Clock, HOP_UNIT, plausible, sums};
use super::judge::Rise;
use super::onset::{Follower, Shape};
use crate::detect::{MAX_BLOCK_FRAMES, VoiceTap, VoiceTrace};

const MAX_BLOCK_HOPS: usize = MAX_BLOCK_FRAMES / HOP_UNIT + 1;

#[derive(Clone, Copy, Debug, Default)]
struct Voice {
    follower: Follower,
    /// The magnitudes so far in the hop under way.
    sum: f32,
    pan: f32,
    own: bool,
    heard: bool,
    ringing: bool,
    loudest: f32,
    rises: u32,
}

#[derive(Debug)]
pub(super) struct Voices {
    hop_frames: usize,
    voices: Vec<Voice>,
    /// The slots whose envelopes have not died away.
    ringing: Vec<usize>,
    /// The loudest rise that ends in each hop of the coming block.
    pub rises: [Option<Rise>; MAX_BLOCK_HOPS],
}

impl Voices {
    pub fn new(clock: Clock, count: usize) -> Self {
        Self {
            hop_frames: clock.hop_frames,
            voices: vec![Voice::default(); count],
            ringing: Vec::with_capacity(count),
            rises: [None; MAX_BLOCK_HOPS],
        }
    }

    pub fn restart(&mut self, slot: usize) {
        let voice = &mut self.voices[slot];
        *voice = Voice { ringing: voice.ringing, ..Voice::default() };
    }

    pub fn trace(&self, slot: usize) -> VoiceTrace {
        let Voice { loudest, rises, .. } = self.voices[slot];
        VoiceTrace { slot, loudest, rises }
    }

    /// `phase` is how many frames of the block's first hop came before it.
    pub fn hear(&mut self, tap: VoiceTap<'_>, phase: usize, shape: Shape) {
        let voice = &mut self.voices[tap.slot];
        (voice.pan, voice.own, voice.heard) = (tap.pan, tap.own, true);
        if !std::mem::replace(&mut voice.ringing, true) {
            self.ringing.push(tap.slot);
        }
        self.follow(tap.slot, tap.samples, phase, shape);
    }

    /// Lets the voices that were left out of this block die away.
    pub fn end_block(&mut self, frames: usize, phase: usize, shape: Shape) {
        for index in (0..self.ringing.len()).rev() {
            let slot = self.ringing[index];
            let heard = std::mem::take(&mut self.voices[slot].heard);
            if !heard {
                self.follow(slot, &[0.0; MAX_BLOCK_FRAMES][..frames], phase, shape);
            }
            let voice = &mut self.voices[slot];
            if voice.follower.rest() && !heard && voice.sum == 0.0 {
                voice.ringing = false;
                self.ringing.swap_remove(index);
            }
        }
    }

    fn follow(&mut self, slot: usize, mut samples: &[f32], phase: usize, shape: Shape) {
        let magnitude = |samples: &[f32]| sums(samples, f32::abs).iter().sum::<f32>();
        let mut voice = self.voices[slot];
        let (mut missing, per_frame) = (self.hop_frames - phase, 1.0 / self.hop_frames as f32);
        for rise in &mut self.rises {
            let Some((hop, rest)) = samples.split_at_checked(missing) else { break };
            let level = plausible((voice.sum + magnitude(hop)) * per_frame, voice.follower.level());
            if let Some(onset) = voice.follower.step(level, &shape) {
                voice.rises = voice.rises.wrapping_add(1);
                if rise.is_none_or(|other| onset.level > other.onset.level) {
                    *rise = Some(Rise { onset, pan: voice.pan, own: voice.own });
                }
            }
            voice.loudest = voice.loudest.max(voice.follower.level());
            (samples, missing, voice.sum) = (rest, self.hop_frames, 0.0);
        }
        voice.sum += magnitude(samples);
        self.voices[slot] = voice;
    }
}
