//! A silent copy of the buffers that another mixer plays, heard just ahead of that mixer's play cursors.
//!
//! Games write their sound up to seconds early, so the time of a write says nothing about when it is heard.
//! A [`Shadow`] is told each call that the game makes, and plays the same voices in a [`Mixer`] of its own,
//! holding each one a fixed lead ahead of the real cursor. A pulse is then due at the moment it is detected,
//! and sound that is overwritten or stopped before that moment is never heard at all. A game's whole mix is
//! heard further ahead still, as `foresight` explains.
//!
//! The mixing is the [`Playback`]'s, which needs nothing of the shadow, so the game's calls go on meanwhile.

mod buffer;
mod chase;
mod foresight;
mod poll;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use crate::mixer::{Format, MixerControl, MixerError, Samples, Vantage, VoiceParams};
use crate::{Exchange, Frame, Listener, Mixer};
use buffer::Buffer;
use foresight::Foresight;
pub use poll::CursorPoll;

/// The rate that the [`Listener`] must have.
pub const SAMPLE_RATE_HZ: u32 = 48_000;
/// How often [`Shadow::steer`] should be called while anything plays.
pub const TICK: Duration = Duration::from_millis(2);
/// The copy lives in the game's address space, which is small in a 32-bit game.
pub const MAX_TOTAL_BYTES: usize = 256 << 20;
/// One buffer is one allocation, which a fragmented address space must have room for.
pub const MAX_BUFFER_BYTES: usize = 32 << 20;

/// Asking for a cursor takes the real mixer's lock, so it is done less often than a tick.
const POLL_PERIOD_S: f64 = 0.005;
/// Sound that is older than this when its turn comes, as after a suspend, is skipped.
const MAX_LAG_S: f64 = 0.15;
const MAX_FRAMES: usize = (MAX_LAG_S * SAMPLE_RATE_HZ as f64) as usize + 1;

/// The caller's name for a buffer, such as its address.
pub type BufferId = usize;

/// Why [`Shadow::add`] refused a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ShadowError {
    #[error("its {0} bytes exceed the limit of {mebibytes} MiB for one buffer", mebibytes = MAX_BUFFER_BYTES >> 20)]
    BufferLimit(usize),
    #[error("its {0} bytes would exceed the limit of {mebibytes} MiB for all buffers", mebibytes = MAX_TOTAL_BYTES >> 20)]
    TotalLimit(usize),
    #[error(transparent)]
    Mixer(#[from] MixerError),
}

/// When a change to a 3D setting takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apply {
    /// At once.
    Now,
    /// At the next [`Shadow::commit`].
    Deferred,
}

/// A value, and what it will be once deferred changes are committed.
#[derive(Clone, Copy, Debug, Default)]
struct Staged<T> {
    current: T,
    next: T,
}

impl<T: Copy> Staged<T> {
    fn change(&mut self, apply: Apply, change: impl Fn(&mut T)) {
        change(&mut self.next);
        if apply == Apply::Now {
            change(&mut self.current);
        }
    }

    fn commit(&mut self) {
        self.current = self.next;
    }
}

/// The shadow of one sound device. Calls about a buffer that it does not have do nothing.
///
/// Wherever a cursor is passed, it is the real buffer's play cursor in bytes.
#[derive(Debug)]
pub struct Shadow {
    control: MixerControl,
    buffers: BTreeMap<BufferId, Buffer>,
    /// The buffers that the real mixer plays.
    playing: Vec<BufferId>,
    vantage: Staged<Vantage>,
    total_bytes: usize,
    last_steer: Option<Duration>,
    was_idle: bool,
    /// Time that has passed and is not yet rendered, because a stream's sound for it has not been written.
    owed_s: f64,
    since_poll_s: f64,
    is_stalled: bool,
    foresight: Foresight,
    /// How much of what has been rendered is void: replaced or stopped by the game, or too long ago.
    withdrawn_s: f64,
}

/// What a [`Playback`] is to render next.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    frames: usize,
    /// By how much its end comes before its time.
    early_s: f64,
    withdrawn_s: f64,
}

/// The mixer in which a [`Shadow`]'s voices play.
#[derive(Debug)]
pub struct Playback {
    mixer: Mixer,
    block: Vec<Frame>,
}

impl Playback {
    /// Lets `listener` hear what [`Shadow::steer`] has just given. Returns whether it posted a pulse.
    pub fn render(&mut self, now: Duration, listener: &mut Listener, stretch: Stretch) -> bool {
        listener.hold(stretch.early_s as f32, stretch.withdrawn_s as f32);
        // A pulse can fall due while a stream has nothing new.
        self.mixer.render(now, listener, &mut self.block[..stretch.frames]) | listener.post_if_due(now)
    }
}

impl Shadow {
    /// A shadow with no buffers, and its playback.
    pub fn new() -> (Self, Playback) {
        let (control, mut mixer) = Mixer::new(SAMPLE_RATE_HZ).expect("the rate is one that a mixer takes");
        mixer.set_own_lift(false);
        let shadow = Self {
            control,
            buffers: BTreeMap::new(),
            playing: Vec::new(),
            vantage: Staged::default(),
            total_bytes: 0,
            last_steer: None,
            was_idle: true,
            owed_s: 0.0,
            since_poll_s: 0.0,
            is_stalled: false,
            foresight: Foresight::new(),
            withdrawn_s: 0.0,
        };
        (shadow, Playback { mixer, block: vec![[0.0; 2]; MAX_FRAMES] })
    }
}

/// What the game does.
impl Shadow {
    /// Adds a silent, stopped buffer, in place of any with the same name. `channel_mask` is as for
    /// [`Samples::with_channel_mask`].
    pub fn add(
        &mut self,
        id: BufferId,
        format: Format,
        channel_mask: u32,
        bytes: usize,
        params: VoiceParams,
    ) -> Result<(), ShadowError> {
        self.remove(id);
        if bytes > MAX_BUFFER_BYTES {
            return Err(ShadowError::BufferLimit(bytes));
        }
        if bytes > MAX_TOTAL_BYTES - self.total_bytes {
            return Err(ShadowError::TotalLimit(bytes));
        }
        self.insert(id, Buffer::new(Samples::new(format, bytes)?.with_channel_mask(channel_mask), params));
        self.total_bytes += bytes;
        Ok(())
    }

    /// Adds a buffer that shares the memory of `original` and starts with its settings.
    pub fn duplicate(&mut self, id: BufferId, original: BufferId) {
        self.remove(id);
        if let Some(duplicate) = self.buffers.get(&original).map(Buffer::duplicate) {
            self.insert(id, duplicate);
        }
    }

    fn insert(&mut self, id: BufferId, buffer: Buffer) {
        self.buffers.insert(id, buffer);
        if self.buffers.len() > 1 {
            self.foresight.forgo();
        }
    }

    /// Forgets a buffer. Its cursor is never asked for again.
    pub fn remove(&mut self, id: BufferId) {
        self.stop(id);
        self.total_bytes -=
            self.buffers.remove(&id).and_then(|buffer| Arc::into_inner(buffer.bytes)).unwrap_or(0);
        self.control.collect();
    }

    /// Whether there is such a buffer.
    pub fn contains(&self, id: BufferId) -> bool {
        self.buffers.contains_key(&id)
    }

    /// Whether there is such a buffer, and it plays.
    pub fn is_playing(&self, id: BufferId) -> bool {
        self.buffers.get(&id).is_some_and(|buffer| buffer.looping().is_some())
    }

    /// Copies in what the game wrote: each part is an offset and the bytes from there.
    /// `cursor` is needed only for a buffer that [plays](Self::is_playing).
    pub fn write(&mut self, id: BufferId, parts: &[(usize, &[u8])], cursor: Option<usize>) {
        if let Some(replaced_s) = self.buffers.get_mut(&id).and_then(|buffer| buffer.write(parts, cursor)) {
            self.foresight.back_off();
            self.withdrawn_s += replaced_s;
        }
    }

    /// Starts a buffer that was stopped at `cursor`, as a new sound.
    pub fn start(&mut self, id: BufferId, cursor: usize, looping: bool) {
        self.stop(id);
        if self.buffers.get_mut(&id).is_some_and(|buffer| buffer.start(&mut self.control, cursor, looping)) {
            self.playing.push(id);
        }
    }

    /// Changes the looping of a buffer that was playing already, at `cursor`.
    pub fn play_on(&mut self, id: BufferId, cursor: usize, looping: bool) {
        if !self.buffers.get_mut(&id).is_some_and(|buffer| buffer.play_on(&mut self.control, looping)) {
            self.start(id, cursor, looping);
        }
    }

    /// Moves the cursor. In a buffer that plays, a new sound begins there.
    pub fn seek(&mut self, id: BufferId, cursor: usize) {
        if let Some(looping) = self.buffers.get(&id).and_then(Buffer::looping) {
            self.start(id, cursor, looping);
        }
    }

    /// Stops a buffer.
    pub fn stop(&mut self, id: BufferId) {
        if self.buffers.get_mut(&id).is_some_and(Buffer::stop) {
            self.playing.retain(|&playing| playing != id);
            self.withdrawn_s = f64::INFINITY;
        }
    }

    /// Changes how a buffer sounds.
    pub fn change(&mut self, id: BufferId, apply: Apply, change: impl Fn(&mut VoiceParams)) {
        if let Some(buffer) = self.buffers.get_mut(&id) {
            buffer.params.change(apply, change);
        }
    }

    /// Gives a 3D buffer its position. Until then it counts as [unplaced](crate::mixer::Placement::Unplaced).
    pub fn place(&mut self, id: BufferId, apply: Apply, position: [f32; 3]) {
        if let Some(buffer) = self.buffers.get_mut(&id) {
            buffer.params.change(apply, |params| params.position = position);
            buffer.placed.change(apply, |placed| *placed = true);
        }
    }

    /// Changes the game's listener.
    pub fn change_vantage(&mut self, apply: Apply, change: impl Fn(&mut Vantage)) {
        self.vantage.change(apply, change);
    }

    /// Applies every deferred change.
    pub fn commit(&mut self) {
        self.vantage.commit();
        for buffer in self.buffers.values_mut() {
            buffer.params.commit();
            buffer.placed.commit();
        }
    }
}

/// What the listening thread does. Nothing here allocates or frees.
impl Shadow {
    /// How many buffers play. With none, [`Shadow::steer`] can be called less often.
    pub fn playing(&self) -> usize {
        self.playing.len()
    }

    /// Lists in `poll` the buffers whose cursors the next [`Shadow::steer`] needs. The game's calls may go on in
    /// between: the cursor of a buffer that they restart or write to is ignored.
    pub fn begin_poll(&mut self, now: Duration, poll: &mut CursorPoll) {
        let elapsed_s = now.saturating_sub(self.last_steer.unwrap_or(now)).as_secs_f64();
        poll.reset(self.since_poll_s + elapsed_s >= POLL_PERIOD_S || self.is_stalled, &self.playing);
        self.each_playing(|buffer| buffer.is_poll_current = true);
    }

    /// Readies the voices for the time since the last call, and returns what the [`Playback`] must render before
    /// the next.
    ///
    /// Pulses come early by the exchange's actuator delay.
    pub fn steer(&mut self, now: Duration, exchange: &Exchange, poll: &CursorPoll) -> Stretch {
        let elapsed_s = now.saturating_sub(self.last_steer.replace(now).unwrap_or(now)).as_secs_f64();
        self.foresight.recover(elapsed_s);
        let is_mix = self.playing.first().is_some_and(|id| self.buffers[id].is_like_a_mix());
        let foresight_s = if is_mix { self.foresight.seconds() } else { 0.0 };
        let decision_s = foresight_s.max(exchange.detector().typical_delay().as_secs_f64());
        // A sound waits half a tick, on average, for the block that holds it.
        let lead_s = (exchange.actuator_delay() + TICK / 2).as_secs_f64() + decision_s;

        // What ends an idle wait is a new sound, which had no part in that wait.
        let ends_wait = self.was_idle && !self.playing.is_empty();
        self.was_idle = self.playing.is_empty();
        let longest_s = if ends_wait { TICK.as_secs_f64() } else { MAX_LAG_S };
        self.owed_s += elapsed_s;
        if self.owed_s > longest_s {
            (self.owed_s, self.withdrawn_s) = (TICK.as_secs_f64(), f64::INFINITY);
        }
        self.since_poll_s += elapsed_s;
        self.each_playing(|buffer| buffer.pass(elapsed_s));
        if poll.is_due {
            self.follow_cursors(lead_s, poll);
        }

        let mut ready_s = self.owed_s;
        self.each_playing(|buffer| ready_s = ready_s.min(buffer.prepare(lead_s)));
        let frames = ((ready_s * f64::from(SAMPLE_RATE_HZ)) as usize).min(MAX_FRAMES);
        let rendered_s = frames as f64 / f64::from(SAMPLE_RATE_HZ);
        self.owed_s -= rendered_s;
        self.each_playing(|buffer| buffer.count_as_read(rendered_s));
        self.control.set_vantage(self.vantage.current);
        Stretch {
            frames,
            early_s: foresight_s - self.owed_s,
            withdrawn_s: std::mem::take(&mut self.withdrawn_s),
        }
    }

    fn follow_cursors(&mut self, lead_s: f64, poll: &CursorPoll) {
        let (buffers, owed_s) = (&mut self.buffers, self.owed_s);
        for &(id, cursor) in &poll.cursors {
            if let Some(buffer) = buffers.get_mut(&id).filter(|buffer| buffer.is_poll_current) {
                buffer.follow(cursor, lead_s - owed_s);
            }
        }
        self.playing.retain(|id| buffers[id].looping().is_some());

        // The device's clock may stall or leap, and our time follows it. The voice that is furthest on tells
        // that best, as the others are new ones catching up. A cursor that stands still counts only if all do.
        let dues = self.playing.iter().filter_map(|id| self.buffers[id].due(lead_s));
        let due = dues.min_by(|a, b| a.is_still.cmp(&b.is_still).then(a.span_s.end.total_cmp(&b.span_s.end)));
        let due_s = due.map_or(owed_s..owed_s, |due| due.span_s);
        self.is_stalled = due_s.end < owed_s;
        self.owed_s = owed_s.clamp(due_s.start, due_s.end).max(0.0);

        let (lead_s, elapsed_s) = (lead_s - self.owed_s, std::mem::take(&mut self.since_poll_s));
        self.each_playing(|buffer| buffer.steer(lead_s, elapsed_s));
    }

    fn each_playing(&mut self, mut visit: impl FnMut(&mut Buffer)) {
        for id in &self.playing {
            visit(self.buffers.get_mut(id).expect("a buffer stops before it is removed"));
        }
    }
}
