//! A voice mixer with DirectSound's semantics, which lets the detector hear each voice before the mix.
//!
//! ```
//! use std::time::Duration;
//!
//! use padfeel_haptics::Listener;
//! use padfeel_haptics::mixer::{Encoding, Format, MAX_VOICES, Mixer, Samples, Voice, VoiceParams};
//!
//! let (mut control, mut mixer) = Mixer::new(48_000)?;
//! let mut listener = Listener::new(Default::default(), 48_000, MAX_VOICES);
//!
//! // On the game's thread.
//! let format = Format { encoding: Encoding::U8, channels: 1, sample_rate_hz: 22_050 };
//! let voice = Voice::new(Samples::from_bytes(format, &[192; 100])?, VoiceParams::default());
//! control.play(&voice, false)?;
//!
//! // On the audio thread.
//! let mut block = [[0.0; 2]; 512];
//! mixer.render(Duration::ZERO, &mut listener, &mut block);
//! assert_eq!((block[0], voice.is_playing()), ([0.5; 2], false));
//! # Ok::<(), padfeel_haptics::mixer::MixerError>(())
//! ```

mod decode;
mod kernels;
mod own;
mod playing;
mod published;
mod samples;
mod space;
mod transport;
mod voice;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

pub use fearless_simd::Level as InstructionSet;
use fearless_simd::{Simd, dispatch};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::detect::MAX_BLOCK_FRAMES;
use crate::{Exchange, Frame, Listener};
use playing::{Playing, Scene, Workspace};
use published::{Published, UNREAD};
pub use samples::{Encoding, Format, MAX_CHANNELS, MAX_SAMPLE_BYTES, Samples, VOICE_RATES_HZ};
pub use space::{Beyond, Placement, SILENT_MB, Vantage, VoiceParams};
use transport::Listing;
use voice::Shared;
pub use voice::Voice;

/// How many voices can play at once.
pub const MAX_VOICES: usize = 768;
/// The sample rates that a mixer can render at.
pub const OUTPUT_RATES_HZ: RangeInclusive<u32> = 8_000..=384_000;
/// How long after the trigger a sound that begins can still be the player's shot.
const FIRE_LAG_S: f32 = 0.25;

/// Every instruction set that this processor has, from the least, for tests and benchmarks to go through.
pub fn instruction_sets() -> Vec<InstructionSet> {
    let best = InstructionSet::new();
    let between: [Option<InstructionSet>; _] = cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => {
            [best.as_sse4_2().map(InstructionSet::Sse4_2), best.as_avx2().map(InstructionSet::Avx2)]
        }
        _ => { [] }
    };
    let mut sets: Vec<_> =
        [InstructionSet::baseline()].into_iter().chain(between.into_iter().flatten()).collect();
    sets.push(best);
    sets.dedup_by_key(|set| std::mem::discriminant(set));
    sets
}

/// Why the mixer refused something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum MixerError {
    #[error("cannot mix at {0} Hz: the rate must be within {OUTPUT_RATES_HZ:?}")]
    OutputRate(u32),
    #[error("cannot play samples at {0} Hz: the rate must be within {VOICE_RATES_HZ:?}")]
    VoiceRate(u32),
    #[error("cannot play {0} channels: a voice has 1 to {MAX_CHANNELS}")]
    Channels(usize),
    #[error("cannot keep {0} bytes of samples: a buffer holds from one frame to {MAX_SAMPLE_BYTES} bytes")]
    Size(usize),
    #[error("there is no memory for {0} bytes of samples")]
    OutOfMemory(usize),
    #[error("{len} bytes at offset {offset} do not fit in a buffer of {size}")]
    OutOfBounds { offset: usize, len: usize, size: usize },
    #[error("at most {MAX_VOICES} voices can play at once")]
    TooManyVoices,
}

/// The game's half of the mixer. All allocating and freeing happens here.
#[derive(Debug)]
pub struct MixerControl {
    started: Producer<Arc<Shared>>,
    finished: Consumer<Arc<Shared>>,
    /// How many voices are in the two queues and the audio half together, which is why none can overflow.
    lent: usize,
    vantage: Arc<Published<Vantage>>,
}

impl MixerControl {
    /// Plays `voice` from its position, as a new sound. If it plays already, only its looping changes.
    pub fn play(&mut self, voice: &Voice, looping: bool) -> Result<(), MixerError> {
        self.collect();
        let listing = voice.shared.transport.play(looping, self.lent < MAX_VOICES);
        if listing.ok_or(MixerError::TooManyVoices)? == Listing::Needed {
            self.started.push(Arc::clone(&voice.shared)).map_err(|_| MixerError::TooManyVoices)?;
            self.lent += 1;
        }
        Ok(())
    }

    /// Moves the listener, from the next block on.
    pub fn set_vantage(&mut self, vantage: Vantage) {
        self.vantage.write(vantage);
    }

    /// Frees the memory of voices that were dropped while they played. [`MixerControl::play`] does this too.
    pub fn collect(&mut self) {
        while self.finished.pop().is_ok() {
            self.lent -= 1;
        }
    }
}

/// The audio thread's half of the mixer. Rendering never allocates, frees, locks or waits.
#[derive(Debug)]
pub struct Mixer {
    instruction_set: InstructionSet,
    started: Consumer<Arc<Shared>>,
    finished: Producer<Arc<Shared>>,
    vantage: Arc<Published<Vantage>>,
    vantage_seen: u32,
    lifts_own_voices: bool,
    trigger_presses_seen: Option<u32>,
    fire_left_s: f32,
    scene: Scene,
    voices: Vec<Playing>,
    free_slots: Vec<usize>,
    workspace: Box<Workspace>,
}

impl Mixer {
    /// Both halves of a mixer that renders stereo at `sample_rate_hz`.
    pub fn new(sample_rate_hz: u32) -> Result<(MixerControl, Self), MixerError> {
        if !OUTPUT_RATES_HZ.contains(&sample_rate_hz) {
            return Err(MixerError::OutputRate(sample_rate_hz));
        }
        let ((start, started), (finish, finished)) =
            (RingBuffer::new(MAX_VOICES), RingBuffer::new(MAX_VOICES));
        let vantage = Arc::new(Published::new(Vantage::default()));
        let control = MixerControl { started: start, finished, lent: 0, vantage: Arc::clone(&vantage) };
        let mixer = Self {
            instruction_set: InstructionSet::new(),
            started,
            finished: finish,
            vantage,
            vantage_seen: UNREAD,
            lifts_own_voices: true,
            trigger_presses_seen: None,
            fire_left_s: 0.0,
            scene: Scene {
                sample_rate_hz,
                vantage: Vantage::default(),
                head_yaw_rad: 0.0,
                moved: false,
                own_lift: 1.0,
                firing: false,
            },
            voices: Vec::with_capacity(MAX_VOICES),
            free_slots: (0..MAX_VOICES).rev().collect(),
            workspace: Box::new(Workspace::new(sample_rate_hz)),
        };
        Ok((control, mixer))
    }

    /// Turns the lift of the player's own weapon off or on. A mix that only shadows what the player hears has none.
    pub fn set_own_lift(&mut self, lift: bool) {
        self.lifts_own_voices = lift;
    }

    /// Renders with these vector instructions instead of the best that the processor has.
    pub fn set_instruction_set(&mut self, instruction_set: InstructionSet) {
        self.instruction_set = instruction_set;
    }

    /// Fills `out`, of any length, and lets `listener` hear each positional voice and the mix.
    ///
    /// The listener should have this mixer's rate and [`MAX_VOICES`] slots. Returns whether it posted a pulse.
    pub fn render(&mut self, now: Duration, listener: &mut Listener, out: &mut [Frame]) -> bool {
        let (mut posted, mut frames_left) = (false, out.len());
        for block in out.chunks_mut(MAX_BLOCK_FRAMES) {
            self.begin_block(listener.exchange(), block.len());
            dispatch!(self.instruction_set, simd => self.render_block(simd, listener, block));
            frames_left -= block.len();
            posted |= listener.hear_block(now, block, frames_left);
        }
        posted
    }

    fn begin_block(&mut self, exchange: &Exchange, frames: usize) {
        while let Ok(shared) = self.started.pop() {
            self.voices.extend(self.free_slots.pop().map(|slot| Playing::new(shared, slot)));
        }
        let scene = &mut self.scene;
        let (vantage, head_yaw_rad) = (self.vantage.read_newer(&mut self.vantage_seen), exchange.head_yaw());
        scene.moved =
            vantage.is_some_and(|vantage| vantage != scene.vantage) || head_yaw_rad != scene.head_yaw_rad;
        (scene.vantage, scene.head_yaw_rad) = (vantage.unwrap_or(scene.vantage), head_yaw_rad);
        scene.own_lift = if self.lifts_own_voices { 10f32.powf(exchange.self_gain_db() / 20.0) } else { 1.0 };
        if exchange.trigger_since(&mut self.trigger_presses_seen) {
            self.fire_left_s = FIRE_LAG_S;
        }
        scene.firing = self.fire_left_s > 0.0;
        self.fire_left_s = (self.fire_left_s - frames as f32 / scene.sample_rate_hz as f32).max(0.0);
    }

    #[inline(always)]
    fn render_block<S: Simd>(&mut self, simd: S, listener: &mut Listener, out: &mut [Frame]) {
        let padded = out.len().next_multiple_of(kernels::LANES);
        self.workspace.mix.0.iter_mut().for_each(|plane| plane[..padded].fill(0.0));
        let mut index = 0;
        while let Some(voice) = self.voices.get_mut(index) {
            if voice.render(simd, &self.scene, out.len(), &mut self.workspace, listener)
                || !voice.shared.transport.unlist()
            {
                index += 1;
            } else {
                let Playing { shared, slot, .. } = self.voices.swap_remove(index);
                self.free_slots.push(slot);
                let _never_full = self.finished.push(shared);
            }
        }
        let [left, right] = &self.workspace.mix.0;
        kernels::limit(left, right, out);
    }
}
