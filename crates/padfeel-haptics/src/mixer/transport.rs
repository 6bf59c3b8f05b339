//! Whether a voice plays, and where, in one atomic word that both halves of the mixer change.

use crate::sync::AtomicU64;
use crate::sync::Ordering::{AcqRel, Acquire};

const FRAME: u64 = u32::MAX as u64;
const PLAYING: u64 = 1 << 32;
const LOOPING: u64 = 1 << 33;
/// The audio half holds the voice, or is about to.
const LISTED: u64 = 1 << 34;
/// Requests that the audio half has not seen yet.
const STARTED: u64 = 1 << 35;
const SOUGHT: u64 = 1 << 36;

#[derive(Debug, Default)]
pub(super) struct Transport(AtomicU64);

/// The transport at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) struct State(u64);

impl State {
    pub fn frame(self) -> u32 {
        (self.0 & FRAME) as u32
    }

    pub fn playing(self) -> bool {
        self.0 & PLAYING != 0
    }

    pub fn looping(self) -> bool {
        self.0 & LOOPING != 0
    }

    /// Whether a new sound has started since the last block.
    pub fn started(self) -> bool {
        self.0 & STARTED != 0
    }

    /// Whether [`State::frame`] replaces the audio half's own position.
    pub fn sought(self) -> bool {
        self.0 & SOUGHT != 0
    }
}

/// What [`Transport::play`] leaves for its caller to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Listing {
    /// Nothing: the audio half holds the voice.
    Held,
    /// Hand the voice to the audio half.
    Needed,
}

/// The control half's side.
impl Transport {
    pub fn state(&self) -> State {
        State(self.0.load(Acquire))
    }

    /// Plays, unless that needs a listing and there is no `room` for one. A playing voice only changes its looping.
    pub fn play(&self, looping: bool, room: bool) -> Option<Listing> {
        let play = |word: u64| {
            let start = if word & PLAYING == 0 { STARTED | SOUGHT } else { 0 };
            let looping = if looping { LOOPING } else { 0 };
            (room || word & LISTED != 0).then_some(word & !LOOPING | PLAYING | LISTED | looping | start)
        };
        let before = self.0.try_update(AcqRel, Acquire, play).ok()?;
        Some(if before & LISTED == 0 { Listing::Needed } else { Listing::Held })
    }

    pub fn stop(&self) {
        self.0.fetch_and(!(PLAYING | LOOPING), AcqRel);
    }

    pub fn seek(&self, frame: u32) {
        self.0.update(AcqRel, Acquire, |word| word & !FRAME | SOUGHT | u64::from(frame));
    }
}

/// The audio half's side. Each call makes one attempt; what a race defeats is done a block later.
impl Transport {
    /// The state, with its requests now counted as seen.
    #[inline]
    pub fn begin_block(&self) -> State {
        let word = self.0.load(Acquire);
        State(if word & (STARTED | SOUGHT) == 0 {
            word
        } else {
            self.0.fetch_and(!(STARTED | SOUGHT), AcqRel)
        })
    }

    /// Publishes the position, or with `None` that the sound has ended, unless a request came in since `began`.
    #[inline]
    pub fn end_block(&self, began: State, frame: Option<u32>) {
        let before = began.0 & !(STARTED | SOUGHT);
        let after = frame.map_or(LISTED, |frame| before & !FRAME | u64::from(frame));
        let _requested = self.0.compare_exchange(before, after, AcqRel, Acquire);
    }

    /// Lets go of a voice that does not play. Fails where it has been started again.
    pub fn unlist(&self) -> bool {
        let word = self.0.load(Acquire);
        word & PLAYING == 0 && self.0.compare_exchange(word, word & !LISTED, AcqRel, Acquire).is_ok()
    }
}
