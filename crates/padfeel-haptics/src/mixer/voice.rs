//! The game's handle on one voice.

use std::sync::Arc;

use super::published::Published;
use super::transport::Transport;
use super::{Samples, VoiceParams};

/// What the two halves of the mixer share of one voice.
#[derive(Debug)]
pub(super) struct Shared {
    pub samples: Samples,
    pub transport: Transport,
    pub params: Published<VoiceParams>,
}

/// One reading of some [`Samples`], with its own position and volume.
///
/// There can be any number; only those that play take up room in the mixer. Start one with
/// [`MixerControl::play`](super::MixerControl::play), always on the same mixer. Dropping it stops it.
#[derive(Debug)]
pub struct Voice {
    pub(super) shared: Arc<Shared>,
    params: VoiceParams,
}

impl Voice {
    /// A stopped voice at frame 0.
    pub fn new(samples: Samples, params: VoiceParams) -> Self {
        let shared = Shared { samples, transport: Transport::default(), params: Published::new(params) };
        Self { shared: Arc::new(shared), params }
    }

    /// What it plays. Clone this to make a second voice on the same memory.
    pub fn samples(&self) -> &Samples {
        &self.shared.samples
    }

    /// How it sounds.
    pub fn params(&self) -> VoiceParams {
        self.params
    }

    /// Applies, all at once, from the next block on.
    pub fn set_params(&mut self, params: VoiceParams) {
        if params != self.params {
            self.params = params;
            self.shared.params.write(params);
        }
    }

    /// Stops where it is.
    pub fn stop(&self) {
        self.shared.transport.stop();
    }

    /// Whether it plays. One that does not loop stops at its end, and goes back to frame 0.
    pub fn is_playing(&self) -> bool {
        self.shared.transport.state().playing()
    }

    /// Whether it plays and loops.
    pub fn is_looping(&self) -> bool {
        self.shared.transport.state().looping()
    }

    /// The next frame to be rendered.
    pub fn position(&self) -> usize {
        self.shared.transport.state().frame() as usize
    }

    /// Moves to `frame`, modulo the length. The detector hears the same sound going on.
    pub fn set_position(&self, frame: usize) {
        self.shared.transport.seek((frame % self.samples().frames()) as u32);
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        self.stop();
    }
}
