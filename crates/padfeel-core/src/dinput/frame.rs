//! Finds the game's frames in the order of its reads: a frame begins when a read comes round again.

use std::time::Duration;

/// A game that reads until nothing is left comes back at once; its next frame takes longer than this.
const DRAIN_TIME: Duration = Duration::from_millis(1);

/// One way of reading one device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Read {
    State(u64),
    Buffer(u64),
}

#[derive(Default)]
pub(super) struct FrameFinder {
    this_frame: Vec<Read>,
    /// The last read, if the game may repeat it to fetch more, and until when.
    unfinished: Option<(Read, Duration)>,
}

impl FrameFinder {
    pub fn begins_frame(&mut self, read: Read, now: impl FnOnce() -> Duration) -> bool {
        if self.unfinished.take().is_some_and(|(last, until)| last == read && now() <= until) {
            return false;
        }
        let begins = self.this_frame.is_empty() || self.this_frame.contains(&read);
        if begins {
            self.this_frame.clear();
        }
        self.this_frame.push(read);
        begins
    }

    /// A buffered read gave records. If it was a peek, or gave all that it asked for, the game is sure to return.
    pub fn gave_records(&mut self, read: Read, sure_to_return: bool, now: impl FnOnce() -> Duration) {
        let until = if sure_to_return { Duration::MAX } else { now().saturating_add(DRAIN_TIME) };
        self.unfinished = Some((read, until));
    }

    pub fn forget(&mut self, this: u64) {
        self.this_frame.retain(|read| ![Read::State(this), Read::Buffer(this)].contains(read));
    }
}
