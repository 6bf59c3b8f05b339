//! A value that one thread replaces and another reads without ever waiting.

use std::marker::PhantomData;

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::sync::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{AtomicU32, fence};

const MAX_WORDS: usize = 20;

/// A sequence lock whose reader gives up instead of retrying: it keeps its old value for one more block.
#[derive(Debug)]
pub(super) struct Published<T> {
    /// Odd during a write.
    version: AtomicU32,
    words: [AtomicU32; MAX_WORDS],
    value: PhantomData<T>,
}

/// The version of a reader that has read nothing yet.
pub(super) const UNREAD: u32 = 1;

impl<T: NoUninit + CheckedBitPattern> Published<T> {
    pub fn new(value: T) -> Self {
        const { assert!(size_of::<T>() <= 4 * MAX_WORDS && align_of::<T>() == 4) };
        let published = Self {
            version: AtomicU32::new(0),
            words: std::array::from_fn(|_| AtomicU32::new(0)),
            value: PhantomData,
        };
        published.write(value);
        published
    }

    /// Only one thread at a time may write.
    pub fn write(&self, value: T) {
        let version = self.version.load(Relaxed);
        self.version.store(version.wrapping_add(1), Relaxed);
        fence(Release);
        for (word, &bits) in self.words.iter().zip(bytemuck::cast_slice::<T, u32>(&[value])) {
            word.store(bits, Relaxed);
        }
        self.version.store(version.wrapping_add(2), Release);
    }

    /// The value, if it is newer than `seen` and not being written. Brings `seen` up to date.
    #[inline]
    pub fn read_newer(&self, seen: &mut u32) -> Option<T> {
        let version = self.version.load(Acquire);
        if version == *seen || version % 2 == 1 {
            return None;
        }
        let mut bits = [0; MAX_WORDS];
        let bits = &mut bits[..size_of::<T>() / 4];
        bits.iter_mut().zip(&self.words).for_each(|(bits, word)| *bits = word.load(Relaxed));
        fence(Acquire);
        if self.version.load(Relaxed) != version {
            return None;
        }
        *seen = version;
        bytemuck::checked::try_from_bytes(bytemuck::cast_slice(bits)).ok().copied()
    }
}
