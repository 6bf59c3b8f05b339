//! Buffered data.

use std::collections::VecDeque;

/// Games may ask for any buffer size; no more records than this are kept.
const MAX_RECORDS: u32 = 65_536;

/// One `DIDEVICEOBJECTDATA`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// The control's place in the game's data format.
    pub offset: u32,
    /// Its new value.
    pub data: u32,
    /// When it changed.
    pub time_ms: u32,
    /// The same for changes that happened together, and higher for later ones.
    pub sequence: u32,
    /// What the game attached to the control, or all ones.
    pub app_data: u64,
}

impl Record {
    /// The 64-bit layout. The 32-bit and DirectX 3 layouts are its first 20 and 16 bytes.
    pub(super) fn to_bytes(self) -> [u8; 24] {
        let mut bytes = [0; 24];
        for (field, value) in bytes.chunks_mut(4).zip([self.offset, self.data, self.time_ms, self.sequence]) {
            field.copy_from_slice(&value.to_le_bytes());
        }
        bytes[16..].copy_from_slice(&self.app_data.to_le_bytes());
        bytes
    }
}

/// As on Windows, a buffer of size N holds N - 1 records, and overflow drops the oldest.
#[derive(Default)]
pub(super) struct Queue {
    pub size: u32,
    pub records: VecDeque<Record>,
    pub overflowed: bool,
}

impl Queue {
    pub fn push(&mut self, record: Record) {
        if self.size == 0 {
            return;
        }
        self.records.push_back(record);
        if self.records.len() > self.capacity() {
            self.records.pop_front();
            self.overflowed = true;
        }
    }

    pub fn is_half_full(&self) -> bool {
        self.records.len() * 2 >= self.capacity()
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.overflowed = false;
    }

    fn capacity(&self) -> usize {
        self.size.saturating_sub(1).min(MAX_RECORDS) as usize
    }
}
