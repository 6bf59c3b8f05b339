//! A stream to the sound server's default output.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use padfeel_haptics::Frame;
use padfeel_host::sound::{ChannelPosition, Playback, PlaybackOptions};

use crate::demo::RATE_HZ;

/// Pulses lead the speakers by this much, which is about what a motor takes to start.
const LATENCY: Duration = Duration::from_millis(40);
/// Time enough for a sleeping output to wake.
const STALL_LIMIT: Duration = Duration::from_secs(2);

pub struct Output {
    playback: Playback,
    mix: Vec<Frame>,
    frames_written: usize,
}

impl Output {
    pub fn start(mix: Vec<Frame>) -> Result<Self> {
        let playback = Playback::open(&PlaybackOptions {
            name: "padfeel demo",
            sink: None,
            channels: &[ChannelPosition::FrontLeft, ChannelPosition::FrontRight],
            sample_rate_hz: RATE_HZ,
            latency: LATENCY,
        })?;
        Ok(Self { playback, mix, frames_written: 0 })
    }

    /// Waits until the server has taken the mix up to `at`, and returns that it keeps the time.
    pub fn feed_until(&mut self, at: Duration) -> Result<bool> {
        let (wanted, began) = ((at.as_secs_f64() * f64::from(RATE_HZ)) as usize, Instant::now());
        while self.frames_written <= wanted {
            ensure!(began.elapsed() < STALL_LIMIT, "the sound server asks for no more");
            self.playback.serve(STALL_LIMIT, |samples| {
                let rest = self.mix.get(self.frames_written..).unwrap_or_default().as_flattened();
                samples.iter_mut().zip(rest).for_each(|(sample, mixed)| *sample = *mixed);
                self.frames_written += samples.len() / 2;
            })?;
        }
        Ok(true)
    }
}
