//! A mixer and a listener on a simulated clock.

use std::sync::Arc;
use std::time::Duration;

use padfeel_haptics::mixer::{
    Encoding, Format, MAX_VOICES, MixerControl, Placement, Samples, Voice, VoiceParams,
};
use padfeel_haptics::{DetectorKind, Exchange, Frame, Heard, Listener, Mixer};

pub struct Rig {
    pub exchange: Arc<Exchange>,
    pub control: MixerControl,
    pub mixer: Mixer,
    pub listener: Listener,
    pub block_frames: usize,
    /// Every pulse so far, taken after each block.
    pub pulses: Vec<Heard>,
    frames: u64,
}

impl Rig {
    pub fn new(detector: DetectorKind, sample_rate_hz: u32, block_frames: usize) -> Self {
        let exchange = Arc::new(Exchange::default());
        exchange.set_detector(detector);
        let (control, mixer) = Mixer::new(sample_rate_hz).unwrap();
        let listener = Listener::new(Arc::clone(&exchange), sample_rate_hz, MAX_VOICES);
        Self { exchange, control, mixer, listener, block_frames, pulses: Vec::new(), frames: 0 }
    }

    /// 48 kHz in blocks of 512.
    pub fn standard(detector: DetectorKind) -> Self {
        Self::new(detector, 48_000, 512)
    }

    #[must_use = "a voice stops when it is dropped"]
    pub fn play(&mut self, samples: &Samples, params: VoiceParams, looping: bool) -> Voice {
        let voice = Voice::new(samples.clone(), params);
        self.control.play(&voice, looping).unwrap();
        voice
    }

    pub fn render_frames(&mut self, frames: usize) -> Vec<Frame> {
        let mut mix = vec![[0.0; 2]; frames];
        for block in mix.chunks_mut(self.block_frames) {
            let now = self.advance(block.len());
            self.mixer.render(now, &mut self.listener, block);
            self.pulses.extend(self.exchange.take_pulse(now));
        }
        mix
    }

    fn advance(&mut self, frames: usize) -> Duration {
        self.frames += frames as u64;
        Duration::from_secs(self.frames) / self.listener.sample_rate_hz()
    }
}

/// A voice `distance` units to the listener's right.
pub fn at_distance(distance: f32) -> VoiceParams {
    VoiceParams {
        placement: Placement::World,
        position: [distance, 0.0, 0.0],
        max_distance: 1000.0,
        ..VoiceParams::default()
    }
}

pub fn float_samples(sample_rate_hz: u32, channels: usize, samples: &[f32]) -> Samples {
    let format = Format { encoding: Encoding::F32, channels, sample_rate_hz };
    Samples::from_bytes(format, &samples.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>())
        .unwrap()
}

impl Rig {
    /// Renders up to `seconds` after the start.
    pub fn render_until(&mut self, seconds: f64) {
        let frames = (seconds * f64::from(self.listener.sample_rate_hz())) as u64;
        self.render_frames(frames.saturating_sub(self.frames) as usize);
    }

    /// Lets the listener hear a finished mix, with no voices.
    pub fn hear(&mut self, mix: &[Frame]) {
        for block in mix.chunks(self.block_frames) {
            let now = self.advance(block.len());
            self.listener.hear_mix(now, block);
            self.pulses.extend(self.exchange.take_pulse(now));
        }
    }

    /// When each pulse was posted, in seconds.
    pub fn times(&self) -> Vec<f64> {
        self.pulses.iter().map(|heard| heard.at.as_secs_f64()).collect()
    }
}
