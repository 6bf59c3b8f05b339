//! Summing streams that arrive separately, pause at will and may run on different clocks.

use std::time::Duration;

use padfeel_haptics::Frame;

use super::tap::MAX_READ_FRAMES;
use super::{MAX_TAPS, SAMPLE_RATE_HZ};

/// A stream that has sent nothing for this long is paused, and the others stop waiting for it. It is longer
/// than PipeWire's largest default quantum.
const PAUSED_AFTER: Duration = Duration::from_millis(50);
/// A stream that stays this far ahead of the others for a whole second has a faster clock.
const DRIFT_FRAMES: usize = 256;

#[derive(Clone, Copy)]
struct Lane {
    /// How much of the sum this stream has been added to.
    frames: usize,
    last_sound: Duration,
}

/// The sum of the streams, handed on as soon as all that are playing have their part in it.
pub struct Blend {
    /// Silent beyond the longest lane.
    sum: Box<[Frame]>,
    lanes: [Option<Lane>; MAX_TAPS],
    /// The frames handed on in the current second, and the least that was left waiting during it.
    second: (usize, usize),
}

impl Default for Blend {
    fn default() -> Self {
        let sum = vec![[0.0; 2]; 2 * MAX_READ_FRAMES].into();
        Self { sum, lanes: [None; MAX_TAPS], second: (0, usize::MAX) }
    }
}

impl Blend {
    /// Adds the next sound of one stream.
    pub fn add(&mut self, lane: usize, now: Duration, sound: impl ExactSizeIterator<Item = Frame>) {
        let start = self.lanes[lane].map_or(0, |lane| lane.frames);
        let frames = (start + sound.len()).min(self.sum.len());
        for (sum, [left, right]) in self.sum[start..].iter_mut().zip(sound) {
            *sum = [sum[0] + left, sum[1] + right];
        }
        self.lanes[lane] = Some(Lane { frames, last_sound: now });
    }

    /// Stops waiting for a stream that has ended.
    pub fn close(&mut self, lane: usize) {
        if let Some(lane) = &mut self.lanes[lane] {
            lane.last_sound = Duration::ZERO;
        }
    }

    /// Hands `take` what is complete, if anything is.
    pub fn drain(&mut self, now: Duration, take: impl FnOnce(&[Frame])) {
        let lanes = || self.lanes.iter().flatten();
        let longest = lanes().map(|lane| lane.frames).max().unwrap_or(0);
        let playing = lanes().filter(|lane| now < lane.last_sound + PAUSED_AFTER);
        let complete = playing.map(|lane| lane.frames).min().unwrap_or(longest);
        if complete > 0 {
            take(&self.sum[..complete]);
        }

        let mut done = complete;
        self.second = (self.second.0 + complete, self.second.1.min(longest - complete));
        if let (handed_on, least_waiting) = self.second
            && handed_on >= SAMPLE_RATE_HZ as usize
        {
            done += if least_waiting >= DRIFT_FRAMES { least_waiting } else { 0 };
            self.second = (0, usize::MAX);
        }
        self.sum.copy_within(done..longest, 0);
        self.sum[longest - done..longest].fill([0.0; 2]);
        for lane in self.lanes.iter_mut().flatten() {
            lane.frames = lane.frames.saturating_sub(done);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    const START: Duration = Duration::from_secs(1);

    fn drained(blend: &mut Blend, now: Duration) -> Vec<f32> {
        let mut left = Vec::new();
        blend.drain(now, |mix| left.extend(mix.iter().map(|frame| frame[0])));
        left
    }

    #[test]
    fn one_stream_is_handed_on_at_once() {
        let mut blend = Blend::default();
        blend.add(3, START, repeat_n([0.5; 2], 3));
        assert_eq!(drained(&mut blend, START), [0.5; 3]);
        assert_eq!(drained(&mut blend, START), [0.0; 0]);
    }

    #[test]
    fn shots_are_still_heard_when_the_music_stream_pauses() {
        let mut blend = Blend::default();
        blend.add(0, START, repeat_n([1.0; 2], 4));
        blend.add(1, START, repeat_n([2.0; 2], 2));
        assert_eq!(drained(&mut blend, START), [3.0; 2]);
        blend.add(0, START + PAUSED_AFTER, repeat_n([4.0; 2], 1));
        assert_eq!(drained(&mut blend, START + PAUSED_AFTER), [1.0, 1.0, 4.0]);
    }

    #[test]
    fn lag_does_not_build_up_between_streams_on_different_clocks() {
        let mut blend = Blend::default();
        let mut now = START;
        for cycle in 0..60 * 187 {
            now += Duration::from_micros(5333);
            blend.add(0, now, repeat_n([1.0; 2], 256));
            blend.add(1, now, repeat_n([1.0; 2], 256 + usize::from(cycle % 4 == 0)));
            assert_eq!(drained(&mut blend, now), [2.0; 256]);
            assert!(blend.lanes[1].unwrap().frames < 2 * DRIFT_FRAMES);
        }
    }
}
