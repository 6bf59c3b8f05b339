//! The audio thread's end of a port.

use std::time::Duration;

use padfeel_haptics::detect::{MAX_BLOCK_FRAMES, VoiceTap};
use padfeel_haptics::mixer::{MAX_VOICES, Mixer, MixerError, OUTPUT_RATES_HZ};
use padfeel_haptics::{Frame, Listener};

use super::stepper::Clock;
use super::{Port, PortError, Runner};
use crate::Ear;

/// Hears one stream of sound, in blocks of any length. No method allocates, locks or logs.
pub struct Audio(Hearing);

enum Hearing {
    Threads(Ear),
    Steps(Listener, Clock),
}

impl Port {
    /// An end for sound at this rate. `max_voices` is 0 for a finished mix, the number of slots for taps from
    /// the port's own mixer, and [`MAX_VOICES`] for padfeel's.
    pub fn audio(&self, sample_rate_hz: u32, max_voices: usize) -> Result<Audio, PortError> {
        if !OUTPUT_RATES_HZ.contains(&sample_rate_hz) {
            return Err(MixerError::OutputRate(sample_rate_hz).into());
        }
        if max_voices > MAX_VOICES {
            return Err(MixerError::TooManyVoices.into());
        }
        Ok(Audio(match &self.runner {
            Runner::Threads(session) => Hearing::Threads(session.ear(sample_rate_hz, max_voices)),
            Runner::Steps(stepper) => {
                let exchange = stepper.with_engine(|engine, _| engine.exchange().clone());
                Hearing::Steps(Listener::new(exchange, sample_rate_hz, max_voices), stepper.clock.clone())
            }
        }))
    }
}

impl Audio {
    /// Takes the next block of the finished mix.
    pub fn listen(&mut self, mix: &[Frame]) {
        self.with_listener(|listener, now| listener.hear_mix(now, mix));
    }

    /// Like [`listen`](Self::listen), for 16-bit sound.
    pub fn listen_i16(&mut self, mix: &[[i16; 2]]) {
        let mut frames = [[0.0; 2]; MAX_BLOCK_FRAMES];
        for block in mix.chunks(MAX_BLOCK_FRAMES) {
            for (float, &sample) in frames.as_flattened_mut().iter_mut().zip(block.as_flattened()) {
                *float = f32::from(sample) / 32_768.0;
            }
            self.listen(&frames[..block.len()]);
        }
    }

    /// Takes the next block of the mix, with each positional voice's part in it, which finds shots better.
    /// A voice that is left out was silent, and one that is shorter than the mix is ignored.
    ///
    /// ```
    /// # use padfeel_host::port::{Port, PortOptions, VoiceTap};
    /// # let port = Port::stepped(PortOptions::default())?;
    /// # let (rifle, mix) = ([0.0; 1024], [[0.0; 2]; 1024]);
    /// let mut audio = port.audio(44_100, 32)?;
    /// audio.listen_with_voices(&mix, [VoiceTap { slot: 3, samples: &rifle, pan: 0.0, own: true }]);
    /// # Ok::<(), padfeel_host::port::PortError>(())
    /// ```
    pub fn listen_with_voices<'a, Taps>(&mut self, mix: &[Frame], taps: Taps)
    where
        Taps: IntoIterator<Item = VoiceTap<'a>, IntoIter: Clone>,
    {
        let taps = taps.into_iter().filter(|tap| tap.samples.len() >= mix.len());
        for (block, start) in mix.chunks(MAX_BLOCK_FRAMES).zip((0..).step_by(MAX_BLOCK_FRAMES)) {
            self.with_listener(|listener, now| {
                for tap in taps.clone() {
                    listener.hear_voice(VoiceTap { samples: &tap.samples[start..][..block.len()], ..tap });
                }
                listener.hear_mix(now, block)
            });
        }
    }

    /// Says that the voice in `slot` starts a new sound with the next block.
    pub fn restart_voice(&mut self, slot: usize) {
        self.with_listener(|listener, _| {
            listener.restart_voice(slot);
            false
        });
    }

    /// Fills `out` from padfeel's own [`mixer`](super::mixer), which has this end's rate, and hears each voice.
    ///
    /// ```
    /// use padfeel_host::port::mixer::{Encoding, Format, MAX_VOICES, Mixer, Samples, Voice, VoiceParams};
    /// # let port = padfeel_host::port::Port::stepped(Default::default())?;
    ///
    /// let (mut control, mut mixer) = Mixer::new(48_000)?;
    /// let mut audio = port.audio(48_000, MAX_VOICES)?;
    /// let format = Format { encoding: Encoding::U8, channels: 1, sample_rate_hz: 11_025 };
    /// let voice = Voice::new(Samples::from_bytes(format, &[160; 500])?, VoiceParams::default());
    /// control.play(&voice, false)?;
    ///
    /// let mut out = [[0.0; 2]; 256];
    /// audio.render(&mut mixer, &mut out);
    /// assert_eq!(out[0], [0.25; 2]);
    /// # Ok::<(), padfeel_host::port::PortError>(())
    /// ```
    pub fn render(&mut self, mixer: &mut Mixer, out: &mut [Frame]) {
        self.with_listener(|listener, now| mixer.render(now, listener, out));
    }

    fn with_listener(&mut self, work: impl FnOnce(&mut Listener, Duration) -> bool) {
        match &mut self.0 {
            Hearing::Threads(ear) => ear.with_listener(work),
            Hearing::Steps(listener, clock) => _ = work(listener, clock.now()),
        }
    }
}
