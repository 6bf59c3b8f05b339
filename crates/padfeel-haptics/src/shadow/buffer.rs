//! The shadow of one sound buffer.

use std::sync::Arc;

use super::chase::{Chase, Due};
use super::{MAX_LAG_S, Staged};
use crate::mixer::{MixerControl, Placement, Samples, VOICE_RATES_HZ, Voice, VoiceParams};

#[derive(Debug)]
pub(super) struct Buffer {
    voice: Voice,
    pub params: Staged<VoiceParams>,
    /// Whether the game has given it a position.
    pub placed: Staged<bool>,
    /// The size of the samples. Duplicates share this, so that the last to go accounts for them.
    pub bytes: Arc<usize>,
    /// Present while the real buffer plays.
    chase: Option<Chase>,
    /// Whether the game has moved the voice since it was last steered, perhaps into a block that was under way.
    is_moved: bool,
    /// False once a call of the game's has given a cursor that may be newer than the poll in progress.
    pub is_poll_current: bool,
}

impl Buffer {
    pub fn new(samples: Samples, params: VoiceParams) -> Self {
        Self {
            bytes: samples.len_bytes().into(),
            voice: Voice::new(samples, params),
            params: Staged { current: params, next: params },
            placed: Staged::default(),
            chase: None,
            is_moved: false,
            is_poll_current: false,
        }
    }

    pub fn duplicate(&self) -> Self {
        let voice = Voice::new(self.voice.samples().clone(), self.params.current);
        Self { voice, bytes: self.bytes.clone(), chase: None, ..*self }
    }

    /// Whether it loops, if it plays.
    pub fn looping(&self) -> Option<bool> {
        self.chase.map(|chase| chase.looping)
    }

    /// Whether it plays as a game's whole mix would.
    pub fn is_like_a_mix(&self) -> bool {
        self.looping() == Some(true) && self.params.current.placement == Placement::Flat
    }

    /// Returns whether the mixer had room for it.
    pub fn start(&mut self, control: &mut MixerControl, cursor: usize, looping: bool) -> bool {
        let frame = self.frame_at(cursor);
        self.is_poll_current = false;
        self.hand_over(self.rate_hz());
        self.move_to(frame);
        let chase = Chase::new(frame, self.voice.samples().frames(), looping);
        self.chase = control.play(&self.voice, looping).ok().map(|()| chase);
        self.chase.is_some()
    }

    /// Returns whether the voice could simply go on.
    pub fn play_on(&mut self, control: &mut MixerControl, looping: bool) -> bool {
        let Some(chase) = &mut self.chase else { return false };
        let is_unchanged = std::mem::replace(&mut chase.looping, looping) == looping;
        // Being ahead, the voice may be past the end that the change is about.
        is_unchanged
            || self.voice.is_playing() && chase.left() > 0.0 && control.play(&self.voice, looping).is_ok()
    }

    /// Returns whether it was playing.
    pub fn stop(&mut self) -> bool {
        self.voice.stop();
        self.chase.take().is_some()
    }

    /// Returns by how many seconds the voice went back, if the write replaced sound that it had been through.
    pub fn write(&mut self, parts: &[(usize, &[u8])], cursor: Option<usize>) -> Option<f64> {
        let frame = cursor.map(|cursor| self.frame_at(cursor));
        let (samples, rate_hz) = (self.voice.samples(), self.rate_hz());
        let (frame_bytes, length) = (samples.format().frame_bytes(), samples.frames() as f64);
        if let (Some(chase), Some(frame)) = (&mut self.chase, frame) {
            chase.observe(frame, rate_hz);
            self.is_poll_current = false;
        }
        let had_read = self.chase.map(|chase| chase.read);
        for &(offset, bytes) in parts.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            if let Some(chase) = &mut self.chase {
                let start = chase.note_write(offset / frame_bytes, bytes.len() / frame_bytes);
                // New sound between the cursor and the voice is still to be played, so the voice goes back for it.
                // A write that straddles the cursor reaches there from the lap before.
                for start in [start - length, start] {
                    let byte_at =
                        |position: f64| ((position - start) as usize * frame_bytes).min(bytes.len());
                    let (from, to) = (byte_at(chase.played), byte_at(chase.read));
                    let passed = bytes.get(from..to).unwrap_or_default();
                    if let Some(changed) = first_change(samples, offset + from, passed) {
                        chase.read = start + ((from + changed) / frame_bytes) as f64;
                    }
                    // A voice that trails the cursor skips what a refill replaces, or it would play that a lap early.
                    if first_change(samples, offset + to, bytes.get(to..from).unwrap_or_default()).is_some() {
                        chase.read = start + (from / frame_bytes) as f64;
                    }
                }
            }
            let _refused_if_out_of_bounds = samples.write(offset, bytes);
        }
        let (chase, had_read) =
            self.chase.zip(had_read).filter(|(chase, had_read)| chase.read != *had_read)?;
        // Only now is the sound there, for a block that is under way.
        self.move_to(chase.frame());
        (chase.read < had_read).then(|| (had_read - chase.read) / rate_hz)
    }

    fn move_to(&mut self, frame: usize) {
        self.voice.set_position(frame);
        self.is_moved = true;
    }

    pub fn pass(&mut self, elapsed_s: f64) {
        let rate_hz = self.rate_hz();
        let Some(chase) = &mut self.chase else { return };
        chase.pass(elapsed_s, rate_hz);
        if std::mem::take(&mut self.is_moved) && self.voice.is_playing() {
            chase.read_on_to(self.voice.position());
        }
    }

    /// Takes a reading of the real cursor, which is `None` if the real buffer has stopped.
    pub fn follow(&mut self, cursor: Option<usize>, lead_s: f64) {
        let (frame, rate_hz) = (cursor.map(|cursor| self.frame_at(cursor)), self.rate_hz());
        let Some(chase) = &mut self.chase else { return };
        let Some(frame) = frame else {
            // A short sound can be over before the voice has been through it.
            if chase.looping || chase.left() > MAX_LAG_S * rate_hz {
                self.voice.stop();
            }
            self.chase = None;
            return;
        };
        chase.observe(frame, rate_hz);
        if chase.jump(lead_s, rate_hz) {
            if chase.looping || chase.left() > 0.0 {
                self.voice.set_position(chase.frame());
            } else {
                self.voice.stop();
            }
        }
    }

    /// `None` once the voice has reached the end of its sound.
    pub fn due(&self, lead_s: f64) -> Option<Due> {
        self.chase.filter(|_| self.voice.is_playing()).map(|chase| chase.due(lead_s, self.rate_hz()))
    }

    pub fn steer(&mut self, lead_s: f64, elapsed_s: f64) {
        let rate_hz = self.rate_hz();
        self.chase.iter_mut().for_each(|chase| chase.steer(lead_s, rate_hz, elapsed_s));
    }

    /// Hands the voice its settings for the next block, and returns how long that block can be.
    pub fn prepare(&mut self, lead_s: f64) -> f64 {
        let Some(chase) = self.chase else { return f64::INFINITY };
        let rate_hz = playable(self.rate_hz() * chase.speed(lead_s, self.rate_hz()));
        self.hand_over(rate_hz);
        chase.written() / rate_hz
    }

    fn hand_over(&mut self, rate_hz: f64) {
        let mut params = VoiceParams { frequency_hz: rate_hz as f32, ..self.params.current };
        if params.placement == Placement::World && !self.placed.current {
            params.placement = Placement::Unplaced;
        }
        self.voice.set_params(params);
    }

    pub fn count_as_read(&mut self, seconds: f64) {
        let frames = seconds * f64::from(self.voice.params().frequency_hz);
        self.chase.iter_mut().for_each(|chase| chase.read += frames);
    }

    /// The rate at which the real buffer plays.
    fn rate_hz(&self) -> f64 {
        let (set_hz, own_hz) =
            (self.params.current.frequency_hz, self.voice.samples().format().sample_rate_hz);
        playable(if set_hz > 0.0 { set_hz.into() } else { own_hz.into() })
    }

    fn frame_at(&self, cursor: usize) -> usize {
        let samples = self.voice.samples();
        cursor / samples.format().frame_bytes() % samples.frames()
    }
}

fn playable(rate_hz: f64) -> f64 {
    rate_hz.clamp((*VOICE_RATES_HZ.start()).into(), (*VOICE_RATES_HZ.end()).into())
}

/// The index of the first of `new` that differs from what `samples` holds from `offset` on.
fn first_change(samples: &Samples, offset: usize, new: &[u8]) -> Option<usize> {
    const CHUNK: usize = 256;
    (0..).step_by(CHUNK).zip(new.chunks(CHUNK)).find_map(|(at, new)| {
        let old = &mut [0; CHUNK][..new.len()];
        samples.read(offset + at, old).ok().filter(|()| old != new)?;
        Some(at + old.iter().zip(new).position(|(old, new)| old != new)?)
    })
}
