//! Sample memory that a game may write while it plays.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::MixerError;
use crate::Frame;
use crate::downmix::compute_channel_gains;

/// The sample rates that a voice may have.
pub const VOICE_RATES_HZ: std::ops::RangeInclusive<u32> = 100..=200_000;
/// The most channels that a voice may have. Those past two are folded into stereo.
pub const MAX_CHANNELS: usize = 8;
/// The largest sample buffer, which is DirectSound's limit too.
pub const MAX_SAMPLE_BYTES: usize = 0x0FFF_FFFF;

/// A 32-bit processor moves these whole too, through its vector registers.
const WORD: usize = size_of::<u64>();
const LINE_WORDS: usize = 64 / WORD;

/// How one sample is stored. All are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Unsigned, with silence at 128.
    U8,
    /// Signed 16-bit.
    I16,
    /// Signed, in three bytes.
    I24,
    /// Signed 32-bit.
    I32,
    /// Floating point, with full scale at ±1.
    F32,
}

impl Encoding {
    /// The size of one sample.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I16 => 2,
            Self::I24 => 3,
            Self::I32 | Self::F32 => 4,
        }
    }

    fn silence(self) -> u64 {
        if self == Self::U8 { u64::from_ne_bytes([0x80; WORD]) } else { 0 }
    }
}

/// The layout of a sample buffer. Channels are interleaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// How one sample is stored.
    pub encoding: Encoding,
    /// From 1 to [`MAX_CHANNELS`].
    pub channels: usize,
    /// Within [`VOICE_RATES_HZ`].
    pub sample_rate_hz: u32,
}

impl Format {
    /// The size of one sample of every channel.
    pub const fn frame_bytes(self) -> usize {
        self.encoding.bytes() * self.channels
    }
}

/// A sound, or a ring that a game streams sounds through. Clones share the memory.
///
/// Any thread may write at any time. The bytes are kept in atomic words, so the audio thread needs no lock.
#[derive(Clone, Debug)]
pub struct Samples {
    format: Format,
    channel_gains: [Frame; MAX_CHANNELS],
    len_bytes: usize,
    frames: usize,
    words: Arc<Vec<AtomicU64>>,
}

impl Samples {
    /// `len_bytes` of silence. Bytes after the last whole frame are kept but never played.
    pub fn new(format: Format, len_bytes: usize) -> Result<Self, MixerError> {
        if !(1..=MAX_CHANNELS).contains(&format.channels) {
            return Err(MixerError::Channels(format.channels));
        }
        if !VOICE_RATES_HZ.contains(&format.sample_rate_hz) {
            return Err(MixerError::VoiceRate(format.sample_rate_hz));
        }
        if !(format.frame_bytes()..=MAX_SAMPLE_BYTES).contains(&len_bytes) {
            return Err(MixerError::Size(len_bytes));
        }
        // A 32-bit game can be short of address space, and a plain allocation that failed would abort it.
        let mut words = Vec::new();
        words.try_reserve_exact(len_bytes.div_ceil(WORD)).map_err(|_| MixerError::OutOfMemory(len_bytes))?;
        words.resize_with(len_bytes.div_ceil(WORD), || AtomicU64::new(format.encoding.silence()));
        let (frames, words) = (len_bytes / format.frame_bytes(), Arc::new(words));
        Ok(Self { format, channel_gains: Default::default(), len_bytes, frames, words }.with_channel_mask(0))
    }

    /// Assigns the channels to the speakers of a WAV `channel_mask`. The default, 0, is the usual layout.
    #[must_use]
    pub fn with_channel_mask(mut self, channel_mask: u32) -> Self {
        for (index, gains) in compute_channel_gains(self.format.channels, channel_mask).enumerate() {
            self.channel_gains[index] = gains;
        }
        self
    }

    #[inline]
    pub(super) fn get_channel_gains(&self) -> &[Frame] {
        &self.channel_gains[..self.format.channels]
    }

    /// A buffer that holds `bytes`.
    pub fn from_bytes(format: Format, bytes: &[u8]) -> Result<Self, MixerError> {
        let samples = Self::new(format, bytes.len())?;
        samples.write(0, bytes).map(|()| samples)
    }

    /// The layout.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size in bytes.
    pub fn len_bytes(&self) -> usize {
        self.len_bytes
    }

    /// The size in whole frames.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Copies `bytes` in at `offset`. They must fit: a write does not wrap.
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<(), MixerError> {
        self.check(offset, bytes.len())?;
        let (head, rest) = bytes.split_at(bytes.len().min(offset.wrapping_neg() % WORD));
        let (whole, tail) = rest.as_chunks::<WORD>();
        self.write_within_word(offset, head);
        let store =
            |(word, bytes): (&AtomicU64, &[u8; WORD])| word.store(u64::from_ne_bytes(*bytes), Relaxed);
        // A line at a time, because the compiler does not unroll such a loop for 32-bit processors.
        let (lines, words) = self.words[offset.div_ceil(WORD)..][..whole.len()].as_chunks::<LINE_WORDS>();
        let (new_lines, new_words) = whole.as_chunks::<LINE_WORDS>();
        lines.iter().zip(new_lines).for_each(|(line, new)| line.iter().zip(new).for_each(store));
        words.iter().zip(new_words).for_each(store);
        self.write_within_word(offset + bytes.len() - tail.len(), tail);
        Ok(())
    }

    /// Fills `bytes` with what was written from `offset` on.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<(), MixerError> {
        self.check(offset, bytes.len())?;
        let load = |word: &AtomicU64| word.load(Relaxed).to_ne_bytes();
        let (head, rest) = bytes.split_at_mut(bytes.len().min(offset.wrapping_neg() % WORD));
        let (whole, tail) = rest.as_chunks_mut::<WORD>();
        if !head.is_empty() {
            head.copy_from_slice(&load(&self.words[offset / WORD])[offset % WORD..][..head.len()]);
        }
        let words = &self.words[offset.div_ceil(WORD)..];
        whole.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = load(word));
        if !tail.is_empty() {
            tail.copy_from_slice(&load(&words[whole.len()])[..tail.len()]);
        }
        Ok(())
    }

    /// Whether these frames, and their neighbours in the same words, are all silence.
    #[inline]
    pub(super) fn is_silent(&self, frames: Range<usize>) -> bool {
        let silence = self.format.encoding.silence();
        let union =
            |words: &[AtomicU64]| words.iter().fold(0, |union, word| union | word.load(Relaxed) ^ silence);
        let (groups, rest) = self.words_of(&frames).as_chunks::<LINE_WORDS>();
        groups.iter().all(|group| union(group) == 0) && union(rest) == 0
    }

    /// Asks the processor for these frames ahead of their use. It cannot foresee hundreds of streams by itself.
    #[inline(always)]
    pub(super) fn prefetch(&self, frames: Range<usize>) {
        let words = self.words_of(&(frames.start.min(self.frames)..frames.end.min(self.frames)));
        for line in 0..=words.len().div_ceil(LINE_WORDS) {
            prefetch_index::prefetch_index(words, line * LINE_WORDS);
        }
    }

    /// These frames' bytes, by way of `scratch`.
    #[inline]
    pub(super) fn fetch<'a>(&self, frames: Range<usize>, scratch: &'a mut [u64]) -> &'a [u8] {
        scratch.iter_mut().zip(self.words_of(&frames)).for_each(|(copy, word)| *copy = word.load(Relaxed));
        let frame_bytes = self.format.frame_bytes();
        &bytemuck::cast_slice(scratch)[frames.start * frame_bytes % WORD..][..frames.len() * frame_bytes]
    }

    #[inline]
    fn words_of(&self, frames: &Range<usize>) -> &[AtomicU64] {
        let frame_bytes = self.format.frame_bytes();
        &self.words[frames.start * frame_bytes / WORD..(frames.end * frame_bytes).div_ceil(WORD)]
    }

    fn write_within_word(&self, offset: usize, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.words[offset / WORD].update(Relaxed, Relaxed, |word| {
                let mut merged = word.to_ne_bytes();
                merged[offset % WORD..][..bytes.len()].copy_from_slice(bytes);
                u64::from_ne_bytes(merged)
            });
        }
    }

    fn check(&self, offset: usize, len: usize) -> Result<(), MixerError> {
        let fits = offset.checked_add(len).is_some_and(|end| end <= self.len_bytes);
        if fits { Ok(()) } else { Err(MixerError::OutOfBounds { offset, len, size: self.len_bytes }) }
    }
}
