//! Reads the real play cursors without access to the [`Shadow`](super::Shadow), so that its lock can be released.

use super::BufferId;
use crate::mixer::MAX_VOICES;

/// A real buffer can outlast its voice, so more buffers than voices may be playing.
const CAPACITY: usize = 2 * MAX_VOICES;

/// One reading of the real play cursors. Only [`CursorPoll::default`] allocates.
#[derive(Debug)]
pub struct CursorPoll {
    /// Whether this tick reads the cursors.
    pub(super) is_due: bool,
    /// Each buffer's play cursor in bytes, or `None` if it has stopped.
    pub(super) cursors: Vec<(BufferId, Option<usize>)>,
}

impl Default for CursorPoll {
    fn default() -> Self {
        Self { is_due: false, cursors: Vec::with_capacity(CAPACITY) }
    }
}

impl CursorPoll {
    pub(super) fn reset(&mut self, is_due: bool, playing: &[BufferId]) {
        self.is_due = is_due;
        self.cursors.clear();
        if is_due {
            self.cursors.extend(playing.iter().take(CAPACITY).map(|&id| (id, None)));
        }
    }

    /// Calls `get_cursor` for each buffer that [`Shadow::begin_poll`](super::Shadow::begin_poll) listed. It returns
    /// `None` for a buffer that has stopped.
    pub fn read_cursors(&mut self, mut get_cursor: impl FnMut(BufferId) -> Option<usize>) {
        for (id, cursor) in &mut self.cursors {
            *cursor = get_cursor(*id);
        }
    }
}
